"""What lesson 8 says about its results."""

from functools import partial

import numpy as np
import pytest
from autograd import grad

from grading.authoring.installed import reference
from rl_helpers.dqn import Settings
from rl_helpers.features import CARTPOLE_SCALE, lattice, open_states
from rl_helpers.figures import approximation as figures
from rl_helpers.figures import fork
from rl_helpers.figures.approximation import LINE, curve
from rl_helpers.gridworld import FOUR_BY_THREE as WORLD
from rl_helpers.gridworld import SOUTH, WEST
from rl_helpers.judging.shared.cartpole import mean_return
from rl_helpers.networks import Adam, forward, new_network

ref = reference("08_function_approximation")
ONES = np.ones(4, dtype=int)


def error(values):
    return np.sqrt(np.mean((np.ravel(values) - curve(LINE)) ** 2))


def test_the_simple_rules_drop_the_pole():
    rng = np.random.default_rng(0)
    assert mean_return(lambda s: s[:, 2] > 0, 1000) == pytest.approx(40, abs=4)
    assert mean_return(lambda s: rng.integers(2, size=len(s)), 2000) == pytest.approx(22, abs=1.5)


def test_five_bins_are_enough_and_ten_are_mostly_unvisited():
    assert mean_return(lambda s: s / CARTPOLE_SCALE @ figures.GAINS > 0) == 500
    two, three, five = (figures.binned_return(ref.bin_index, bins) for bins in (2, 3, 5))
    assert max(two, three) < 300
    assert five > 490
    rows = ref.bin_index(figures.random_states(10_000), -ONES, ONES, 10 * ONES)
    assert len(set(rows)) < 700


def test_the_sizes_of_tables():
    assert round(4 * 2**50 / 1e12, -2) == 4500
    assert round(2**265 / 1e79) == 6


def test_three_features_fit_most_of_the_small_world():
    X, y = figures.move_data(WORLD, 0.9)
    phi = ref.fit_linear_values(X, y, 1.0, 1000)
    assert X.shape == (36, 3)
    assert phi == pytest.approx(np.linalg.solve(X.T @ X, X.T @ y), abs=1e-3)
    assert phi[2] < phi[1] < 0
    assert np.var(X @ phi - y) < 0.2 * np.var(y)
    corner = open_states(WORLD).index(WORLD.state(4, 1))
    assert [q.reshape(-1, 4)[corner].argmax() for q in (y, X @ phi)] == [WEST, SOUTH]
    assert 1e20 < abs(ref.fit_linear_values(X, y, 2.0, 1000)).max() < np.inf


def test_the_features_that_we_supply_are_those_of_the_optional_exercises():
    states = np.random.default_rng(0).normal(size=(200, 4))  # a third of the entries lie outside
    grid, bumps = (states, -ONES, ONES, np.array([4, 1, 3, 5])), (states, lattice(4, 4), 0.3)
    assert np.array_equal(figures.rows(*grid), ref.bin_index(*grid))
    assert np.allclose(figures.bumps(*bumps), ref.bump_features(*bumps))


def test_narrow_bumps_are_nearly_bins():
    narrow, wide = (ref.bump_features(LINE, lattice(5, 1), w).max(axis=1) for w in (0.08, 0.6))
    assert np.median(narrow) > 0.99
    assert wide.max() < 0.55


def test_bins_suffer_from_being_many_and_bumps_from_the_wrong_width():
    fits = partial(figures.curve_fits, ref.bin_index, ref.bump_features, ref.fit_linear_values)
    (few_bins, few_bumps), (bins, bumps) = fits(8, 0.2), fits(40, 0.2)
    assert np.mean(bins == 0) >= 0.5
    assert error(bins) > 4 * error(few_bins)
    assert abs(error(bumps) - error(few_bumps)) < 0.03
    wide, narrow = fits(40, 1.0)[1], fits(40, 0.04)[1]
    assert min(error(wide), error(narrow)) > 1.3 * error(bumps)

    states, targets = figures.curve_samples()
    misfits = [np.std(np.interp(states[:, 0], LINE[:, 0], f) - targets) for f in (narrow, bumps)]
    assert misfits[0] < misfits[1]


def test_one_hot_features_give_the_tabular_update():
    table, x = np.array([[0.09, 0.0], [0.5, 0.78]]), np.eye(2)
    new = ref.semi_gradient_step(table, x[0], 0, 0.0, x[1], False, 0.1, 0.9)
    assert new == pytest.approx(np.array([[0.1512, 0.0], [0.5, 0.78]]))


def test_the_full_gradient_halves_the_values_that_the_semi_gradient_finds():
    first, good, bad = np.eye(3)
    transitions = [
        (first, 0, good, False),
        (first, 0, bad, False),
        (good, 1, first, True),
        (bad, -1, first, True),
    ]

    def loss(v):
        return sum((x @ v - r - (not ends) * y @ v) ** 2 for x, r, y, ends in transitions)

    full, semi = np.zeros(3), np.zeros((3, 1))
    for _ in range(200):
        full = full - 0.1 * grad(loss)(full)
        steps = [ref.semi_gradient_step(semi, x, 0, *rest, 0.5, 1) for x, *rest in transitions]
        semi = np.mean(steps, axis=0)
    assert full == pytest.approx([0, 0.5, -0.5], abs=1e-6)
    assert semi[:, 0] == pytest.approx([0, 1, -1], abs=1e-6)


def test_the_runs_on_the_fork_settle_at_one_and_at_a_half():
    semi, full = (
        np.mean([fork.good_values(ref.semi_gradient_step, full, seed)[-50:] for seed in range(20)])
        for full in (False, True)
    )
    assert (semi, full) == pytest.approx((1, 0.5), abs=0.04)


def test_adam_moves_by_alpha_on_a_steady_gradient_and_hardly_at_all_on_a_wavering_one():
    adam, phi = Adam(0.1), np.zeros(3)
    for step in range(100):
        before, phi = phi, adam.descend(phi, np.array([1e-3, 1e3, (-1) ** step]))
    assert (before - phi)[:2] == pytest.approx(0.1, rel=1e-3)
    assert abs(before - phi)[2] < 0.01


def test_an_estimate_can_chase_its_own_target():
    phi, x = np.ones((1, 1)), np.ones(1)
    for _ in range(100):
        phi = ref.semi_gradient_step(phi, x, 0, 0.0, 2 * x, False, 0.1, 0.9)
    assert phi.item() > 1000


def fitted(loss, seed, steps):
    network, adam = new_network([1, 16, 1], np.random.default_rng(seed)), Adam(0.05)
    for _ in range(steps):
        network = adam.descend(network, grad(loss)(network, *figures.curve_samples()))
    return forward(network, LINE)


@pytest.mark.parametrize("seed", range(3))
def test_the_network_fits_the_curve_unless_the_loss_broadcasts(seed):
    early, late = (error(fitted(ref.network_fit_loss, seed, steps)) for steps in (20, 500))
    assert late < 0.2 < early
    flat = fitted(lambda network, x, y: np.mean((forward(network, x) - y) ** 2) / 2, seed, 300)
    assert flat == pytest.approx(figures.curve_samples()[1].mean(), abs=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_replay_prevents_forgetting(seed):
    latest, replayed = (
        forward(figures.fit_while_drifting(ref.network_fit_loss, replay, seed), LINE)
        for replay in (False, True)
    )
    assert latest[-1] == pytest.approx(curve(LINE)[-1], abs=0.25)
    assert error(latest) > 3 * error(replayed)


def greedy_returns(trainer, seeds):
    return [run.greedy_return for run in figures.train_on_cartpole({"": trainer}, seeds)[""]]


def test_bumps_beat_cells_on_cartpole():
    def agent(x, alpha, env, rng):
        start = np.zeros((256, 2))
        phi = ref.linear_q_learning(
            env, lambda s: x(s[None])[0], start, 10_000, alpha, 0.9, 0.3, rng
        )
        return lambda states: x(states) @ phi

    one_hot, bumps = np.eye(256), partial(ref.bump_features, centres=lattice(4, 4), width=0.3)
    table = greedy_returns(
        partial(agent, lambda s: one_hot[ref.bin_index(s, -ONES, ONES, 4 * ONES)], 0.3), 11
    )
    smooth = greedy_returns(partial(agent, bumps, 1.0), 11)
    assert np.median(smooth) > 2 * np.median(table)
    assert sorted(smooth)[-3] > 400


def test_dqn_needs_many_renewals_and_varies_from_seed_to_seed():
    def agent(copy_every, env, rng):
        settings = Settings(8000, 0.02, 0.95, 0.3, 8000, 128, 8, copy_every)
        return partial(forward, ref.train_dqn(env, new_network([4, 64, 2], rng), settings, rng))

    seldom, often = greedy_returns(partial(agent, 2000), 7), greedy_returns(partial(agent, 100), 9)
    assert np.median(often) > max(200, 1.5 * np.median(seldom))
    assert np.ptp(often) > 100
