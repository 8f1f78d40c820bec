"""What appendix A7 says about its results."""

from functools import cache, partial

import numpy as np
import pytest
from autograd import grad

from grading.authoring.installed import reference
from rl_helpers.dqn import Batch
from rl_helpers.figures import soft_control, warehouse
from rl_helpers.figures.warehouse import EXIT, GAMMA, MODEL, START, whereabouts
from rl_helpers.gridworld import EAST, SOUTH
from rl_helpers.judging.shared.descent import plain_descent
from rl_helpers.networks import new_network
from rl_helpers.pendulum import observations
from rl_helpers.sac import WAREHOUSE, Agent, Setup, new_networks

ref = reference("a7_maximum_entropy")
table = cache(partial(warehouse.settled, ref.soft_sweep))


def policy(beta):
    return ref.boltzmann(table(beta), beta)


def test_the_soft_maximum_is_bounded_and_never_moves_more_than_its_row():
    q, nudge = np.random.default_rng(0).normal(size=(2, 200, 4))
    v = ref.soft_values(q, 0.7)
    assert (q.max(axis=1) < v).all()
    assert (v < q.max(axis=1) + 0.7 * np.log(4)).all()
    assert (abs(ref.soft_values(q + nudge, 0.7) - v) <= abs(nudge).max(axis=1)).all()


def test_the_hall_is_taken_twenty_times_in_twenty_one():
    assert policy(0.02)[START, SOUTH] == pytest.approx(20 / 21, abs=0.01)
    arrivals = whereabouts(policy(0.2))[:, EXIT]
    assert np.flatnonzero(arrivals)[0] == 10
    assert arrivals @ np.arange(len(arrivals)) == pytest.approx(10, abs=0.15)
    assert whereabouts(policy(0.2))[:, WAREHOUSE.state(1, 4)].sum() > 0.9


def test_above_the_price_of_a_move_the_robot_lives_on_the_bonus():
    assert table(0.7)[START].max() < 0 < table(0.8)[START].min()
    assert policy(0.8)[WAREHOUSE.state(5, 1), EAST] < 1e-3
    assert policy(0.8)[WAREHOUSE.state(6, 2), SOUTH] < 1e-3
    assert whereabouts(policy(1.0))[:, EXIT].sum() < 1e-9


def test_each_policy_wins_at_its_own_game():
    rivals = warehouse.rivals(ref.soft_sweep, ref.boltzmann, 0.3).values()
    plain, soft = (
        np.array([ref.soft_policy_values(MODEL, p, GAMMA, beta)[START] for p in rivals])
        for beta in (0, 0.3)
    )
    assert plain[:2] == pytest.approx(-np.sum(GAMMA ** np.arange(10)))
    assert plain.max() - plain[-1] == pytest.approx(0.5, abs=0.1)
    assert soft.max() == soft[-1] == pytest.approx(ref.soft_values(table(0.3), 0.3)[START], 1e-4)
    *others, boltzmann = map(warehouse.arrival_past_a_pallet, rivals)
    assert max(others) + 0.1 < boltzmann
    assert 1 - boltzmann < (1 - max(others[:2])) / 2
    assert others[2] - others[0] < 0.02
    assert whereabouts(policy(0.3), WAREHOUSE.state(5, 1))[:, EXIT].sum() < 0.15


def test_without_the_bonus_in_its_values_the_robot_has_no_liking_for_the_hall():
    q, expected = table(0.02), (MODEL.P * MODEL.R).sum(axis=2)
    for _ in range(20):
        q = expected + GAMMA * MODEL.P @ ref.soft_policy_values(
            MODEL, ref.boltzmann(q, 0.1), GAMMA, 0
        )
    assert ref.boltzmann(q, 0.1)[START, SOUTH] == pytest.approx(0.5, abs=0.01)


def test_the_squashed_entropy_peaks_just_short_of_the_uniform():
    stds = np.linspace(0.1, 3, 59)
    entropies = [soft_control.squashed_entropy(ref.squashed_log_density, std) for std in stds]
    assert stds[np.argmax(entropies)] == pytest.approx(0.9, abs=0.06)
    assert np.log(2) - 0.02 < max(entropies) < np.log(2)
    assert entropies[0] < 0


@pytest.mark.parametrize("seed", range(2))
def test_one_bell_covers_both_peaks_or_keeps_to_the_nearer(seed):
    fit = partial(soft_control.fitted, ref.sac_actor_loss, rng=np.random.default_rng(seed))
    for start in (-0.6, 0.6):
        assert abs(fit(start, 1.0)[0]) < 0.15
        assert np.tanh(fit(start, 0.15)[0]) == pytest.approx(np.sign(start) / 2, abs=0.05)


def test_the_temperature_follows_the_units():
    parts = ref.sac_actor_loss, ref.draw, ref.tuned_temperature
    rng, scales = np.random.default_rng(1), np.array([1, 10, 100])
    runs = np.array([[*soft_control.thermostat(*parts, scale, rng)] for scale in scales])
    betas, entropies = runs[:, -50:].mean(axis=1).T
    assert entropies == pytest.approx(-1, abs=0.1)
    assert betas / scales == pytest.approx(betas[0], rel=0.2)


def test_the_update_contains_lesson_11s():
    dpg, rng = reference("11_deterministic_policy_gradient"), np.random.default_rng(0)
    theta = new_network([3, 4, 2], rng)
    phi, frozen = (new_networks(1, [4, 4, 1], rng) for _ in range(2))
    states, successors = rng.normal(size=(2, 6, 3))
    batch = Batch(
        states, rng.uniform(-1, 1, (6, 1)), rng.normal(size=6), successors, np.eye(6)[0] > 0
    )
    descend, z = partial(plain_descent, 0.01), np.zeros((6, 1))
    setup = Setup(ref.soft_actor, ref.soft_critics, descend, descend, 0.9, -1, 0.01, 0)
    new = ref.sac_update(Agent(theta, phi, frozen, 0.0), setup, batch, z, z)

    def actor(theta, states):
        return np.tanh(ref.soft_actor(theta, states)[0])

    def critic(*arguments):
        return ref.soft_critics(*arguments)[0]

    targets = dpg.dpg_targets(theta, frozen, actor, critic, batch, 0.9)
    phi = descend(phi, grad(dpg.dpg_critic_loss)(phi, critic, batch, targets))
    theta = descend(theta, grad(dpg.dpg_actor_loss)(theta, phi, actor, critic, batch))
    assert new.beta == 0
    for got, expected in zip(new.theta + new.phi, theta + phi):
        assert got[0] == pytest.approx(expected[0])


def test_sac_keeps_off_the_limits_and_swings_the_pendulum_up_sooner():
    states = observations(*np.random.default_rng(0).uniform(-3, 3, (2, 300)))

    def outcome(seed, soft):
        run = ref.train_pendulum(seed, soft, rounds=450)
        saturated = abs(np.tanh(ref.soft_actor(run[100].theta, states)[0])) > 0.99
        return soft_control.tested(ref.soft_actor, run[-1]), saturated.mean(), run[-1].beta

    soft, hard = (np.array([outcome(seed, kind) for seed in (3, 4)]).T for kind in (True, False))
    assert soft[0].min() > -250
    assert soft[0].mean() > hard[0].mean()
    assert soft[1].max() < 0.1 < 0.5 < hard[1].min()
    assert soft[2].max() < 0.3
