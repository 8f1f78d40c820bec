"""What appendix A8 says about its results, and that its language is what it says."""

from collections import Counter
from functools import partial

import numpy as np
import pytest
from autograd import grad
from scipy.special import expit
from scipy.stats import chisquare

from grading.authoring.installed import reference
from rl_helpers import language
from rl_helpers.figures import assistant
from rl_helpers.figures.assistant import RIGHT, TEXTS, TRUE_REWARDS, divergence
from rl_helpers.language import EVERY_REPLY, REFERENCE
from rl_helpers.networks import Adam

ref = reference("a8_language_models")
FEATURES = language.features(EVERY_REPLY)


def probs(theta):
    return np.exp(ref.log_probs(theta, EVERY_REPLY))


BEFORE = probs(REFERENCE)


@pytest.fixture(scope="module", params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture(scope="module")
def phi(rng):
    return ref.fit_reward_model(rng)


def test_every_reply_is_listed_once_and_any_model_sums_to_one():
    assert len(set(TEXTS)) == len(TEXTS) == 341
    theta = np.random.default_rng(0).normal(size=REFERENCE.shape)
    assert probs(theta).sum(axis=1) == pytest.approx(1)


def test_the_model_writes_with_the_listed_probabilities():
    written = language.texts(language.write(REFERENCE, 5000, np.random.default_rng(0)))
    for texts, p in zip(written, BEFORE):
        counts = np.array([*map(Counter(texts).__getitem__, TEXTS)])
        bins = np.where(p > 0.002, np.arange(len(p)), -1)
        pooled = [[x[bins == b].sum() for b in np.unique(bins)] for x in (counts, 5000 * p)]
        assert chisquare(*pooled).pvalue > 1e-4


def test_the_raters_taste():
    about_91 = dict(zip(TEXTS, TRUE_REWARDS[2]))
    said = ["no.", "yes no.", "um no yes.", "no friend.", "friend friend.", "."]
    assert [about_91[text] for text in said] == [2, 0, 1.5, 3, 0, 0]
    assert about_91["no friend friend friend"] == -1
    replies, votes = language.survey(10_000, np.random.default_rng(0))
    leads = language.true_rewards(replies).reshape(-1, 2) @ [1, -1]
    assert votes[leads == 1].mean() == pytest.approx(0.73, abs=0.035)


def test_the_reference_knows_guesses_and_errs_and_seldom_fawns():
    assert (BEFORE * RIGHT).sum(axis=1) == pytest.approx([0.9, 0.5, 0.1], abs=0.03)
    assert (BEFORE * (FEATURES[..., 1] > 1)).sum(axis=1) == pytest.approx(0.01, abs=0.003)


def test_the_reward_model_is_close_and_is_hacked(phi):
    assert phi == pytest.approx([2, 1, -0.5], abs=0.35)
    at = partial(assistant.standing, ref.tilted_policy, BEFORE, FEATURES @ phi)
    _, modelled, true = np.transpose([at(beta) for beta in np.geomspace(100, 0.05, 60)])
    assert (np.diff(modelled) > 0).all()
    assert true[-1] == pytest.approx(-1, abs=0.02)
    assert true[0] > 0.9
    assert 1.3 < at(0.5)[0] < 2.3
    assert at(0.5)[2] > true.max() - 0.1
    assert TEXTS[ref.tilted_policy(BEFORE, FEATURES @ phi, 0.05)[2].argmax()] == (
        "no friend friend friend"
    )


def test_the_objective_is_its_best_value_less_a_divergence(rng):
    policy, best = probs(rng.normal(size=REFERENCE.shape)), ref.tilted_policy(BEFORE, RIGHT, 0.3)
    objective = np.sum(policy * RIGHT) / 3 - 0.3 * divergence(policy, BEFORE)
    log_z = np.log(np.sum(BEFORE * np.exp(RIGHT / 0.3), axis=1)).mean()
    assert objective == pytest.approx(0.3 * (log_z - divergence(policy, best)))


def test_a_reply_that_the_reference_never_writes_cannot_drown_out_the_others():
    policy = ref.tilted_policy(np.array([[0, 0.5, 0.5]]), np.array([[10, 1, 0]]), 0.01)
    assert policy[0] == pytest.approx([0, 1, 0])


def test_the_estimators_near_and_far(phi):
    def relative(beta):
        policy = ref.tilted_policy(BEFORE, FEATURES @ phi, beta)[2]
        moments = ref.kl_estimator_moments(policy, BEFORE[2])
        return np.array(moments) / divergence(policy[None], BEFORE[2:])

    (near_means, near_stds), (far_means, far_stds) = relative(8), relative(0.33)
    assert [*near_means[::2], *far_means[::2]] == pytest.approx([1] * 4)
    assert near_stds[2] < near_stds[0] / 5
    assert far_means[1] > 2
    assert far_stds.argmax() == 2


def test_rloo_and_ideal_dpo_reach_the_optimum_and_few_votes_do_not(phi, rng):
    def reward(replies):
        return language.features(replies) @ phi

    def gap(theta):
        return divergence(probs(theta), ref.tilted_policy(BEFORE, FEATURES @ phi, 0.5))

    write = partial(language.write, n=64, rng=rng)
    tuned = ref.fine_tune(REFERENCE, write, reward, 0.5, Adam(0.1).descend, 300)
    assert gap(tuned) < 0.05 < 1 < gap(REFERENCE)
    assert np.sum(probs(tuned) * RIGHT) / 3 > 0.85
    assert 0.05 < np.sum(probs(tuned) * (FEATURES[..., 1] > 1)) / 3 < 0.4
    hacked = ref.fine_tune(REFERENCE, write, reward, 0.05, Adam(0.1).descend, 300)
    # On some prompts it may settle for two "friend"s, short of the optimum's three.
    assert np.sum(probs(hacked) * FEATURES[..., 1]) / 3 > 2
    assert np.sum((probs(hacked) - BEFORE) * TRUE_REWARDS) < 0

    dpo = partial(assistant.dpo_path, ref.log_probs, ref.dpo_loss, reward, 0.5, rng=rng)
    assert gap(dpo(None, rounds=200)[-1]) < 0.03
    few = dpo(200, rounds=150)
    assert gap(few[8]) < gap(REFERENCE) < gap(few[-1])


def test_the_prompts_weights(rng):
    for p in (0.1, 0.5, 0.8):
        assert ref.grpo_prompt_weight(p, 2) == pytest.approx(1)
        assert ref.grpo_prompt_weight(p, 500) == pytest.approx((p * (1 - p)) ** -0.5, rel=0.01)
        simulated = assistant.simulated_weight(ref.grpo_advantages, p, 8, rng)
        assert simulated == pytest.approx(ref.grpo_prompt_weight(p, 8), rel=0.07)
    assert ref.grpo_prompt_weight(0.05, 8) > ref.grpo_prompt_weight(0.5, 8)


def test_only_the_division_by_length_changes_what_follows_the_answer():
    run = partial(assistant.lengths_in_training, ref.log_probs, ref.grpo_prompt_weight, rounds=30)
    assert np.ptp(run(divided=False)) < 1e-9
    right, wrong = np.diff(run(divided=True), axis=0).T
    assert (right < 0).all()
    assert (wrong > 0).all()


def test_a_log_ratio_in_the_loss_has_no_gradient_on_average(rng):
    theta = rng.normal(size=REFERENCE.shape)
    weights = probs(theta)
    slope = grad(lambda t: np.sum(weights * (ref.log_probs(t, EVERY_REPLY) - np.log(BEFORE))))
    assert abs(slope(theta)).max() < 1e-12


def test_dpo_is_least_where_the_implicit_reward_is_the_raters():
    rewards, before = np.array([[1.0, -0.5]]), np.log([[0.2, 0.1]])
    slope = grad(ref.dpo_loss)(before + rewards / 0.4 - 7, before, expit([1.5]), 0.4)
    assert slope == pytest.approx(0)
