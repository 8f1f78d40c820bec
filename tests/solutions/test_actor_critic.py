"""What lesson 10 says about its results."""

import numpy as np
import pytest
from autograd import grad
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from grading.authoring.installed import reference
from grading.inputs.policy_learning import slopes
from rl_helpers.figures import critics, exploration_noise
from rl_helpers.judging import exact
from rl_helpers.judging.shared.cartpole import greedy_return
from rl_helpers.networks import Adam
from rl_helpers.rollouts import cartpoles, run_episodes

ref = reference("10_actor_critic")
CHANCES, RETURNS = np.array([0.2, 0.5, 0.3]), np.array([65.0, 70.0, 75.0])
TRACES = critics.Enumeration(4)


def five(n, error):
    return critics.five_estimators(TRACES, ref.five_weights, n, error).T


def test_the_baseline_keeps_the_mean_and_cuts_the_variance():
    for baseline, variance in [(0, 3072.255), (70.5, 7.62)]:
        mean, got = ref.baseline_moments(CHANCES, RETURNS, baseline)
        assert mean == pytest.approx([-1.1, -0.25, 1.35])
        assert got == pytest.approx(variance)
    best = minimize_scalar(lambda b: ref.baseline_moments(CHANCES, RETURNS, b)[1])
    assert (best.x, best.fun) == pytest.approx((70.306452, 7.596774))


def test_a_rough_baseline_removes_nine_tenths_of_the_variance():
    none, low, high = (ref.baseline_moments(CHANCES, RETURNS, b)[1] for b in (0, 50, 90))
    assert max(low, high) < none / 10


def test_with_exact_critics_all_five_are_unbiased_and_the_baseline_removes_most_noise():
    bias, noise = five(1, 0)
    assert bias == pytest.approx(np.zeros(5), abs=1e-7)
    assert noise[3] < noise[2] < noise[0] / 2
    assert noise[1] < noise[0]


def test_a_wrong_critic_biases_only_the_rows_that_bootstrap():
    biases = np.array([five(n, 5)[0] for n in (1, 2, 3, 4)])
    assert biases[:, [0, 2]] == pytest.approx(np.zeros((4, 2)), abs=1e-7)
    assert (biases[0, [1, 3, 4]] > np.linalg.norm(TRACES.exact)).all()
    assert biases[1:, [1, 3]] == pytest.approx(np.zeros((3, 2)), abs=1e-7)
    assert five(4, 5)[:, [1, 3]] == pytest.approx(five(4, 5)[:, [0, 2]])


@pytest.mark.parametrize("n", [1, 8])
def test_without_a_baseline_runs_are_slower_and_differ_more_and_some_end_poorly(n):
    best = exact.optimum(critics.LONG_TRAIL, 0.9)[0][0]
    shares = {}
    for baseline in (True, False):
        runs = [
            critics.episodic_curve(ref.episodic_actor_critic, n, baseline, s) for s in range(20)
        ]
        shares[baseline] = np.array([(np.array(run) - run[0]) / (best - run[0]) for run in runs])
    assert shares[True].mean() > shares[False].mean() + 0.05
    assert shares[True].std(axis=0).mean() < shares[False].std(axis=0).mean()
    assert shares[False][:, -1].min() < 0.5


def test_the_entropy_bonus_has_the_right_gradient():
    logits = np.random.default_rng(0).normal(size=(3, 4))
    numerical = slopes(lambda z: ref.entropy_loss(z, 0.3), logits)
    assert grad(ref.entropy_loss)(logits, 0.3) == pytest.approx(numerical, abs=1e-8)


def test_the_entropy_bonus_frees_a_collapsed_policy_and_leads_to_the_boltzmann_policy():
    def last(beta, length=100):
        return exploration_noise.ascent(ref.entropy_loss, beta, length)[-1]

    assert last(0)[1] > 0.97
    assert last(0.1)[0] > 0.8
    assert last(1, 20)[2] == pytest.approx(0.2, abs=0.01)
    for beta in (0.3, 1):
        assert last(beta, 400) == pytest.approx(softmax(exploration_noise.REWARDS / beta), abs=1e-6)


def test_dirichlet_noise_is_uniform_on_average_and_lopsided_at_a_low_concentration():
    rng = np.random.default_rng(0)
    low, high = (
        np.array([ref.dirichlet_mixture(CHANCES, c, 1, rng) for _ in range(3000)])
        for c in (0.1, 10)
    )
    assert low.mean(axis=0) == pytest.approx(np.full(3, 1 / 3), abs=0.04)
    assert np.median(low.max(axis=1)) > 0.9
    assert np.median(high.max(axis=1)) < 0.5


def test_gae_is_an_average_of_the_n_step_advantages():
    rng = np.random.default_rng(0)
    rewards, values, ends = rng.normal(size=6), rng.normal(size=7), np.arange(6) == 5
    mixture = sum(
        0.3 * 0.7 ** (n - 1) * (ref.n_step_targets(rewards, values, True, n, 0.9) - values[:-1])
        for n in range(1, 100)
    )
    gae = ref.gae_advantages(rewards, values[:-1], values[1:], ends, ends & False, 0.9, 0.7)
    assert gae == pytest.approx(mixture)


def test_lambda_trades_bias_for_noise_and_larger_batches_prefer_more_of_it():
    lambdas = np.linspace(0, 1, 21)
    bias, noise = critics.lambda_trade(ref.gae_advantages, lambdas)
    assert (np.diff(bias) < 0).all()
    assert bias[-1] < 1e-7
    assert (np.diff(noise) > 0).all()
    small, middling, large = (lambdas[(bias**2 + noise**2 / M).argmin()] for M in (8, 64, 512))
    assert 0 == small < middling < large < 1


def test_cartpole_is_solved_but_a_run_can_slip_back():
    runs = [critics.cartpole_run(ref.actor_critic, ref.cartpole_setup, s) for s in range(11)]
    steps, returns = (np.array([run[i] for run in runs]) for i in (0, 1))
    solved = np.maximum.accumulate(returns, axis=1) >= critics.SOLVED
    needed = np.median(np.where(solved, steps, np.inf).min(axis=1))
    assert 25_000 <= needed <= 35_000
    assert (solved & (returns < critics.SOLVED)).any(axis=1).mean() > 0.25


def test_reinforce_needs_about_sixty_thousand_steps_to_solve_cartpole(monkeypatch):
    reinforce, played = reference("09_policy_gradients").reinforce, []

    def counted(envs, act):
        episodes = run_episodes(envs, act)
        played.extend(len(episode.rewards) for episode in episodes)
        return episodes

    def steps_needed(seed):
        played.clear()
        envs, rng = cartpoles(32, seed, max_steps=200), np.random.default_rng(seed)
        theta, adam = np.zeros((4, 2)), Adam(0.1)
        while greedy_return([(theta, 0)], episodes=16) < critics.SOLVED and sum(played) < 200_000:
            theta = reinforce(envs, theta, adam, 0.99, 1, rng)
        return sum(played)

    monkeypatch.setitem(reinforce.__globals__, "run_episodes", counted)
    assert np.median([*map(steps_needed, range(11))]) == pytest.approx(60_000, abs=10_000)
