"""What appendix A6 says about its results."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import rel_entr, softmax

from grading.authoring.installed import reference
from rl_helpers.clinic import CLINIC, DOCTORS, PROPOSAL, every_record, treat
from rl_helpers.figures import offline
from rl_helpers.gridworld import EAST, WEST
from rl_helpers.judging import exact
from rl_helpers.judging.offline_learning import (
    mean_square_weight,
    modelled_q,
    modelled_worth,
    weighted_moments,
)
from rl_helpers.yard import DRIVERS, GAMMA, YARD, drive

ref = reference("a6_offline_learning")
LOG, _ = drive(20, np.random.default_rng(0))  # the one that the lesson shows
BEST = offline.promised(exact.optimum(YARD.mdp, GAMMA)[1])


def listed(weeks=5):
    records, chances = every_record(weeks=weeks)
    return records, chances, ref.importance_weights(*records[:2], PROPOSAL, DOCTORS)


def marks(patients=100, weeks=5, error=0.2):
    """The biases and the spreads of the ordinary, per-decision, robust and weighted estimates."""
    records, chances, w = listed(weeks)
    truth, q = modelled_worth(0, weeks), modelled_q(error, weeks)
    rows = [
        ref.exact_bias_and_variance(terms, chances, truth, patients)
        for terms in (
            ref.ordinary_terms(w, records.rewards, 1),
            ref.per_decision_terms(w, records.rewards, 1),
            ref.doubly_robust_terms(*records, w, PROPOSAL, q, 1),
        )
    ]
    mean, variance = weighted_moments(w[:, -1], records.rewards.sum(axis=1), chances, patients)
    biases, variances = np.transpose([*rows, (mean - truth, variance)])
    return biases, np.sqrt(variances)


def test_the_clinic_is_as_described():
    assert CLINIC.P[..., 1].tolist() == [[0.2, 0.7], [0.8, 0.9]]
    for policy, worth in [(DOCTORS, 2.436), (PROPOSAL, 3.293)]:
        records, chances = every_record(policy)
        assert (len(chances), chances.sum()) == pytest.approx((1024, 1))
        assert chances @ records.rewards.sum(axis=1) == pytest.approx(modelled_worth(0, 5, policy))
        assert modelled_worth(0, 5, policy) == pytest.approx(worth, abs=0.0005)


def test_ordinary_estimates_are_mostly_low_and_a_third_reject_the_proposal():
    states, actions, rewards = treat(200_000, np.random.default_rng(1))
    assert rewards.sum(axis=1).mean() == pytest.approx(2.436, abs=0.02)
    w = ref.importance_weights(states, actions, PROPOSAL, DOCTORS)
    estimates = ref.ordinary_terms(w, rewards, 1).reshape(-1, 100).mean(axis=1)
    assert np.mean(estimates < modelled_worth()) > 0.53
    assert 0.28 < np.mean(estimates < 2.436) < 0.39
    assert w.max() == pytest.approx(243)


def test_the_humps_count_the_patients_who_were_treated_as_the_proposal_prefers():
    (states, actions, rewards), chances, w = listed()
    matches = (actions == PROPOSAL.argmax(axis=1)[states[:, :-1]]).all(axis=1)
    assert chances @ matches == pytest.approx(0.01, abs=0.004)
    logs = offline.possible_logs(chances, 100, 4000)
    estimates, found = ref.ordinary_terms(w, rewards, 1)[logs].mean(axis=1), matches[logs].sum(1)
    assert estimates.mean() == pytest.approx(modelled_worth(), abs=0.12)
    for count, hump in enumerate([1.3, 2.9, 4.5]):
        assert np.mean(abs(estimates[found == count] - hump) < 0.8) > 0.75


def test_the_four_estimators_have_the_stated_errors():
    biases, spreads = marks()
    assert biases == pytest.approx([0, 0, 0, 0.07], abs=0.005)
    assert biases[:3] == pytest.approx(0, abs=1e-12)
    assert spreads == pytest.approx([1.84, 1.03, 0.50, 0.58], abs=0.005)
    assert modelled_worth(0.2) < modelled_worth(0, 5, DOCTORS)
    assert marks(error=0)[1][2] > 0.7 * spreads[2]
    hopeless_biases, hopeless_spreads = marks(error=1)
    assert hopeless_biases[2] == pytest.approx(0, abs=1e-12)
    assert hopeless_spreads[2] > spreads[1]
    for error in (0, 0.2):
        assert (marks(weeks=6, error=error)[1] > marks(error=error)[1]).all()
        assert marks(patients=10, error=error)[1].argmin() == 3
    assert marks(patients=1)[0][3] == pytest.approx(-0.857, abs=0.001)
    assert 0 < marks(patients=1000)[0][3] < 0.02


@pytest.mark.parametrize("patients", [1, 2, 3])
def test_the_weighted_moments_agree_with_listing_every_log(patients):
    records, chances, w = listed(weeks=2)
    logs = np.array([*product(range(16), repeat=patients)])
    found = np.array([ref.weighted_estimate(w[i], records.rewards[i], 1) for i in logs])
    p = chances[logs].prod(axis=1)
    moments = weighted_moments(w[:, -1], records.rewards.sum(axis=1), chances, patients)
    assert moments == pytest.approx((p @ found, p @ (found - p @ found) ** 2))


def test_each_week_halves_a_log_and_its_own_figure_flatters():
    _, chances, w = listed()
    assert mean_square_weight(5) == pytest.approx(chances @ w[:, -1] ** 2)
    assert 1000 / mean_square_weight(5) == pytest.approx(30, abs=3)
    assert 1.7 < mean_square_weight(11) / mean_square_weight(10) < 2.1
    rng = np.random.default_rng(1)
    functions = ref.importance_weights, ref.effective_sample_size
    sizes = np.median([offline.sample_sizes(*functions, rng) for _ in range(20)], axis=0)
    assert sizes[2] == pytest.approx(1000 / mean_square_weight(3), rel=0.15)
    assert sizes[-1] > 100 * 1000 / mean_square_weight(20)


def test_the_robust_estimator_is_biased_only_when_both_parts_are_wrong():
    biases = offline.robust_biases(ref.importance_weights, ref.doubly_robust_terms).ravel()
    assert biases[:3] == pytest.approx(0, abs=1e-12)
    assert abs(biases[3]) > 0.4


def test_logged_returns_average_to_the_drivers_value():
    log, returns = drive(2000, np.random.default_rng(1))
    firsts = np.roll(log.terminated, 1)
    assert returns[firsts].mean() == pytest.approx(offline.earned(DRIVERS), abs=1.5)
    assert exact.optimum(YARD.mdp, GAMMA)[1].min() == pytest.approx(offline.FLOOR)


def test_plain_sweeps_trust_the_untried_actions():
    q = offline.settled(ref.logged_sweep, LOG)
    tried = np.zeros(q.shape, dtype=bool)
    tried[LOG.states, LOG.actions] = True
    assert (q.max(axis=1)[~tried.all(axis=1)] == 0).all()
    assert offline.promised(q) > -sum(GAMMA**t for t in range(5))
    assert offline.earned(exact.sharing_ties(q)) < 2 * offline.earned(DRIVERS)


def test_the_penalty_does_what_the_text_says():
    def outcome(c):
        q = offline.settled(offline.cautious(ref.pessimistic_sweep, c), LOG)
        return offline.promised(q), offline.earned(exact.sharing_ties(q)), q

    assert outcome(0)[:2] == pytest.approx((-7.4, -12.8), abs=0.05)
    assert outcome(0)[0] > BEST
    along = np.isin(LOG.states, [YARD.state(4, 2), YARD.state(5, 2)]) & (LOG.actions == EAST)
    assert [YARD.cells[s][1] > 1 for s in LOG.next_states[along]] == [True] * 7
    above = YARD.state(6, 3)
    assert outcome(0)[2][above].argmax() == WEST
    slips = LOG.next_states[(LOG.states == above) & (LOG.actions == WEST)]
    assert slips.tolist() == [YARD.state(6, 2)]
    assert outcome(3)[0] < outcome(3)[1] == pytest.approx(-8.3, abs=0.05)
    assert outcome(10)[1] < -15
    assert (outcome(50)[2][YARD.state(*YARD.start)] == offline.FLOOR).all()


def test_the_tilted_policy_maximises_advantage_less_divergence():
    behaviour, advantages, tau = np.array([0.5, 0.3, 0.2]), np.array([-1.0, 2.0, -0.5]), 1.5
    best = minimize(
        lambda z: tau * rel_entr(softmax(z), behaviour).sum() - softmax(z) @ advantages, np.zeros(3)
    )
    actions = np.repeat(range(3), [5, 3, 2])
    policy = ref.advantage_weighted_policy(0 * actions, actions, advantages[actions], tau, 99, 1, 3)
    assert policy[0] == pytest.approx(softmax(best.x), abs=1e-4)


def test_the_contest_on_other_logs():
    methods = ref.logged_sweep, ref.pessimistic_sweep, ref.advantage_weighted_policy
    scores = offline.contest(*methods, range(200, 224))
    plain, floored, penalised, clone, awr = np.median([*scores.values()], axis=1)
    drivers = offline.earned(DRIVERS)
    assert (plain < drivers - 4).all()
    assert (floored[2:] > drivers).all()
    assert penalised[2:4].sum() > floored[2:4].sum() + 2
    assert penalised[-1] > BEST - 0.5
    assert clone == pytest.approx(drivers, abs=2)
    assert (awr > clone + 1).all()
    assert awr[-1] < BEST - 4
