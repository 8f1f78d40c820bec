"""Lesson 9: policy gradients."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import log_softmax, softmax
from scipy.stats import multivariate_normal

from grading.declare import RNG, Answer, Case, Fresh, Function, Learner, Mistake, Target
from grading.inputs.corners import (
    always,
    cancelling,
    cornered,
    far_below,
    magnified,
)
from grading.inputs.numbers import discount, values
from grading.inputs.policy_learning import (
    AVERAGED_FIRST,
    KNOWN_VARIANT,
    LOSS_SIGN,
    share_of_optimum,
    slopes,
    steep_trail,
)
from grading.inputs.untidy import untidy
from rl_helpers.checking.gradients import traceable, traced
from rl_helpers.harbour import Boats, Harbour
from rl_helpers.judging.policy_gradients import (
    mooring_return,
    one_or_all_traces,
    watched_gaussian,
    watched_reinforce,
)
from rl_helpers.judging.shared.softmax_policies import return_gradient, softmax_return
from rl_helpers.mdp import MDP
from rl_helpers.networks import Adam
from rl_helpers.worlds.batched import TabularEnvs
from rl_helpers.worlds.trail import loan, trail

Rng = np.random.Generator


def mask_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for n, A in [(1, 3), (2, 3), (4, 5)]:
        legal = np.array([rng.permutation(A) < rng.integers(2, A) for _ in range(n)])
        yield {"logits": values(rng, (n, A)), "legal": legal}
    yield {"logits": rng.integers(-3, 4, (4, 5)), "legal": legal}
    yield {"logits": values(rng, (4, 5)) + np.c_[[2000, 0, -2000, 900]], "legal": legal}
    yield {"logits": values(rng, (4, 5)) + 1500 * ~legal, "legal": legal}


def conditioned(logits: np.ndarray, legal: np.ndarray) -> np.ndarray:
    policy = np.zeros(logits.shape)
    for row, z, allowed in zip(policy, logits, legal):
        row[allowed] = softmax(z[allowed])
    return policy


MASKED = Function(
    "masked_softmax",
    cases=cornered(
        mask_cases,
        {
            "logits": np.array([[0.0, 1, -1], [3000, -6000, 2]]),
            "legal": np.array([[True, True, True], [False, True, False]]),
        },
        {"legal": always},
    ),
    oracle=conditioned,
    mistakes=[
        Mistake(
            "logit-of-zero",
            "You give the illegal actions a logit of 0. That is a weight of e⁰ = 1, so they can "
            "still be drawn.",
            {"-np.inf": "0"},
        ),
        Mistake(
            "not-renormalised",
            "The illegal actions have probability 0, but the rows no longer sum to 1. The legal "
            "actions must share what was taken away.",
            "return np.exp(log_softmax(logits)) * legal",
        ),
        Mistake(
            "masked-too-late",
            "This fails when an illegal action has much the largest logit: beside it, every legal "
            "weight rounds to 0. Mask before you subtract the maximum.",
            {"z - z.max": "z - logits.max"},
        ),
        Mistake(
            "overflow",
            "Your result is right for small logits, but the exponential overflows or vanishes for "
            "large ones. Shifting a row's logits changes none of its probabilities.",
            {" - z.max(axis=1, keepdims=True)": ""},
        ),
        Mistake(
            "one-maximum",
            "You subtract one maximum from the whole array, so a row of much smaller logits "
            "becomes 0/0. Each row needs its own.",
            {"z.max(axis=1, keepdims=True)": "z.max()"},
        ),
        Mistake(
            "infinity-in-integers",
            "This fails when the logits are integers, because an array of integers cannot hold "
            "−∞. Make a new array of floats.",
            {"z = np.where(legal, logits, -np.inf)": "z = logits.copy()\nz[~legal] = -np.inf"},
        ),
        Mistake(
            "mask-inverted",
            "You keep the illegal actions and drop the legal ones. `legal` is True where an "
            "action may be taken.",
            {"np.where(legal": "np.where(~legal"},
        ),
        Mistake(
            "shared-equally",
            "You share the illegal actions' probability equally among the legal ones. The legal "
            "ones should keep their proportions.",
            """
            p = np.exp(log_softmax(logits)) * legal
            return p + legal * (1 - p.sum(1, keepdims=True)) / legal.sum(1, keepdims=True)
            """,
        ),
    ],
    variants=[
        "from scipy.special import softmax\nreturn softmax(logits - 1e9 * ~legal, axis=1)",
        """
        rows = []
        for z, allowed in zip(logits, legal):
            top = max(z[allowed])
            e = [np.exp(x - top) if ok else 0 for x, ok in zip(z, allowed)]
            rows.append([x / sum(e) for x in e])
        return rows
        """,
    ],
)


def score_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for T, d, A in [(1, 2, 3), (4, 3, 2), (5, 2, 4), (3, 3, 3)]:
        features = rng.integers(-2, 3, (T, d)) if T == 5 else values(rng, (T, d), -2, 2)
        actions = rng.integers(A, size=T)
        yield {"theta": values(rng, (d, A), -1, 1), "features": features, "actions": actions}


SCORES = Function(
    "step_scores",
    cases=cornered(score_cases, {"features": magnified}),
    oracle=lambda theta, x, actions: slopes(
        lambda theta: log_softmax(x @ theta, axis=1)[range(len(x)), actions], theta
    ),
    mistakes=[
        Mistake(
            "no-normaliser",
            "You differentiate the chosen logit alone. Its log-probability also subtracts the "
            "logarithm of the softmax's denominator, in which every logit appears.",
            {" - policy": ""},
        ),
        Mistake(
            "chosen-column-only",
            "The chosen action's column is right, but the others are 0. Raising another action's "
            "logit makes the chosen one less likely.",
            {"[actions] - policy": "[actions] * (1 - policy)"},
        ),
        Mistake(
            "sign",
            "Your scores have the wrong sign: this is the gradient of −log π. A score points the "
            "way that makes the action more likely.",
            {"return features": "return -features"},
        ),
        Mistake(
            "chosen-probability",
            "You subtract the chosen action's probability in every column. Column b needs the "
            "probability of action b.",
            {" - policy": " - policy[np.arange(len(actions)), actions, None]"},
        ),
        Mistake(
            "gradient-of-probability",
            "This is the gradient of π itself. The score is that of log π.",
            {"return ": "by_logit *= policy[np.arange(len(actions)), actions, None]\nreturn "},
        ),
        Mistake(
            "log-probabilities",
            "You subtract log-probabilities where the formula has probabilities.",
            {"np.exp": ""},
        ),
        Mistake(
            "summed",
            "You return the score of the whole trace. Keep the steps apart, since they will get "
            "different weights.",
            {"features[:, :, None] * by_logit[:, None, :]": "features.T @ by_logit"},
        ),
        Mistake(
            "every-action-marked",
            "Each step gets a 1 for every action taken anywhere in the trace, as indexing with "
            "`[:, actions]` does. A step's row should mark its own action alone.",
            {"[actions] - policy": "[actions].max(axis=0) - policy"},
        ),
    ],
    variants=[
        """
        scores = []
        for x, a in zip(features, actions):
            p = np.exp(x @ theta) / np.exp(x @ theta).sum()
            score = -np.outer(x, p)
            score[:, a] += x
            scores.append(score)
        return scores
        """,
        """
        p = np.exp(log_softmax(np.einsum('ti,ib->tb', features, theta)))
        return np.einsum("ti,tb->tib", features, (actions[:, None] == range(len(p.T))) - p)
        """,
    ],
)


def estimator_cases(rng: Rng) -> Iterator[Case]:
    for T, d, A in [(2, 1, 2), (3, 2, 3), (5, 3, 2), (1, 2, 3)]:
        rewards = rng.choice([-4, -3, -1, 2, 5], T) if T == 5 else values(rng, T)
        scores = values(rng, (T, d, A), -1, 1)
        yield Case({"scores": scores, "rewards": rewards, "gamma": discount(rng)})
    note = "your estimator's mean over every trace of this MDP, against the exact gradient"
    short = trail(2, *values(rng, 3, 0.5, 6))
    for mdp, features, theta, gamma in [
        (loan(), np.ones((3, 1)), np.zeros((1, 2)), 0.5),
        (short, values(rng, (5, 3), -1, 1), values(rng, (3, 2), -1, 1), discount(rng)),
    ]:
        yield Case({"mdp": mdp, "features": features, "theta": theta, "gamma": gamma}, note)


def pairs_or_exact(past_too: bool, *case: Any) -> np.ndarray:
    """Each reward times each score or, for an MDP, the gradient by finite differences."""
    if isinstance(case[0], MDP):
        mdp, features, theta, gamma = case
        return features.T @ return_gradient(mdp, gamma, features @ theta)
    scores, rewards, gamma = case
    pairs = [(t, k) for t, k in np.ndindex(len(rewards), len(rewards)) if past_too or k >= t]
    return np.sum([gamma**k * rewards[k] * scores[t] for t, k in pairs], axis=0)


NO_DISCOUNT = "Your result is what one gets without γ. The objective is the discounted return."
STEP_MEAN = (
    "You average over the steps. The score of a trace is the sum of its steps' scores, and "
    "dividing by the length would make long episodes count for less."
)
OWN_REWARD = (
    "Each score is weighted by its own step's reward alone. An action must also answer for the "
    "rewards that it leads to later."
)
OWN_REWARD_CODE = "return np.tensordot(gamma ** np.arange(len(rewards)) * rewards, scores, 1)"

WHOLE = Function(
    "whole_return_gradient",
    cases=cornered(
        untidy(estimator_cases, "rewards"),
        {"gamma": 1.0, "rewards": cancelling},
        {"rewards": far_below},
    ),
    probe=one_or_all_traces,
    oracle=partial(pairs_or_exact, True),
    mistakes=[
        Mistake("no-discount", NO_DISCOUNT, {"(discounts @ rewards)": "rewards.sum()"}),
        Mistake(
            "gamma-off-by-one",
            "Your result is one factor of γ too small. The first reward is not discounted.",
            {"(discounts @": "(gamma * discounts @"},
        ),
        Mistake("mean-over-steps", STEP_MEAN, {"scores.sum": "scores.mean"}),
        Mistake("own-reward", OWN_REWARD, OWN_REWARD_CODE),
        Mistake(
            "discounts-reversed",
            "You discount the first reward most and the last not at all. A running sum "
            "G = r + γG has to go through the episode backwards.",
            {"discounts @": "discounts[::-1] @"},
        ),
        Mistake(
            "reward-to-go",
            "You weight each score only by the rewards from its step on. That is unbiased too, "
            "and comes next; here every score gets the whole return.",
            "return reward_to_go_gradient(scores, rewards, gamma)",
        ),
    ],
    variants=[
        "return sum(gamma**t * r for t, r in enumerate(rewards)) * sum(scores)",
        "return np.einsum('tib->ib', np.polyval(rewards[::-1], gamma) * scores).tolist()",
    ],
)

THREE_ACTIONS = Answer(
    "three_actions_by_hand",
    oracle=lambda: slopes(lambda z: log_softmax(z) @ [65, 70, 75] / 3, np.log([0.2, 0.5, 0.3])),
    tolerance=0.01,
    mistakes=[
        Mistake("summed", "That is the sum of the three estimates.", "return 23, -35, 12"),
        Mistake(
            "expected",
            "That is the exact gradient, in which each action counts by its probability. In this "
            "batch each counts for a third.",
            "return -1.1, -0.25, 1.35",
        ),
        Mistake(
            "own-logit-only",
            "You let each episode move only its own action's logit. A score has three components, "
            "and pushes the other two logits down.",
            "return 65 * 0.8 / 3, 70 * 0.5 / 3, 75 * 0.7 / 3",
        ),
        Mistake(
            "own-logit-summed",
            "You let each episode move only its own action's logit, and do not average. A score "
            "has three components, and pushes the other two logits down.",
            "return 65 * 0.8, 70 * 0.5, 75 * 0.7",
        ),
        Mistake(
            "no-normaliser",
            "You take the score to be the one-hot vector, without subtracting the probabilities.",
            "return 65 / 3, 70 / 3, 75 / 3",
        ),
    ],
    variants=[
        "return [7.67, -11.67, 4]",
        "return np.array([65, 70, 75]) @ (np.eye(3) - [0.2, 0.5, 0.3]) / 3",
    ],
)

TO_GO = Function(
    "reward_to_go_gradient",
    cases=cornered(
        untidy(estimator_cases, "rewards"),
        {"gamma": 1.0, "rewards": cancelling},
        {"rewards": magnified},
    ),
    probe=one_or_all_traces,
    oracle=partial(pairs_or_exact, False),
    mistakes=[
        Mistake("no-gamma-t", KNOWN_VARIANT, {"gamma**t * ": ""}),
        Mistake(
            "whole-return",
            "You weight every score by the whole return. That is unbiased, but noisier: an action "
            "should get no credit for rewards that came before it.",
            "return whole_return_gradient(scores, rewards, gamma)",
        ),
        Mistake(
            "whole-return-discounted",
            "You weight step t by γ^t times the whole return, G₀. It needs the return from step t "
            "on.",
            """
            discounts = gamma ** np.arange(len(rewards))
            return (discounts @ rewards) * np.tensordot(discounts, scores, 1)
            """,
        ),
        Mistake(
            "gamma-t-twice",
            "The factor γ^t is there twice. If you discount the rewards from step 0 before you sum "
            "them, the sum already is γ^t G_t.",
            {"gamma**t": "gamma ** (2 * t)"},
        ),
        Mistake("no-discount", NO_DISCOUNT, {"gamma**t * ": "", "gamma * to_go": "to_go"}),
        Mistake(
            "undiscounted-to-go",
            "The factor γ^t is there, but the rewards within G_t are not discounted.",
            {"gamma * to_go": "to_go"},
        ),
        Mistake("own-reward", OWN_REWARD, OWN_REWARD_CODE),
        Mistake(
            "weights-reversed",
            "Your weights are right, but in reverse order: the last step gets the whole return. "
            "After summing backwards, turn the result round again.",
            """
            discounted = gamma ** np.arange(len(rewards)) * rewards
            return np.tensordot(np.cumsum(discounted[::-1]), scores, 1)
            """,
        ),
        Mistake(
            "forwards",
            "Your running sum goes forwards, so each step is credited with the rewards before it. "
            "Start from the end.",
            {"reversed": ""},
        ),
        Mistake("mean-over-steps", STEP_MEAN, {"return estimate": "return estimate / len(scores)"}),
    ],
    variants=[
        """
        discounted = rewards * gamma ** np.arange(len(rewards))
        return (np.cumsum(discounted[::-1])[::-1, None, None] * scores).sum(0)
        """,
        "return sum(gamma**k * r * scores[: k + 1].sum(axis=0) for k, r in enumerate(rewards))",
    ],
)


def weight_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for lengths in [(2, 2), (4,), (3, 1, 2), (1, 5, 1, 3), rng.integers(2, 6, 3)]:
        times = np.concatenate([np.arange(T) for T in lengths])
        rewards = rng.integers(1, 6, 6) if len(times) == 6 else values(rng, len(times))
        yield {"rewards": rewards, "times": times, "gamma": discount(rng)}


def discounted_tails(rewards: np.ndarray, times: np.ndarray, gamma: float) -> list[float]:
    edges = [*np.flatnonzero(times == 0), len(times)]
    return [
        sum(gamma ** (k - start) * rewards[k] for k in range(i, end))
        for start, end in pairwise(edges)
        for i in range(start, end)
    ]


LEAK = {" if times[i] > 0 else 0.0": ""}
BATCH_CLOCK = {"gamma**times": "gamma ** np.arange(len(times))"}

WEIGHTS = Function(
    "reinforce_weights",
    cases=cornered(
        untidy(weight_cases, "rewards"),
        {"gamma": 1.0, "rewards": cancelling},
        {"rewards": magnified},
    ),
    oracle=discounted_tails,
    mistakes=[
        Mistake(
            "both-bugs",
            "Both bugs are still there. An episode's weights should not depend on what comes after "
            "it in the batch, nor on what comes before.",
            LEAK | BATCH_CLOCK,
        ),
        Mistake(
            "leak",
            "The factor γ^t is right now, but returns leak across the ends of episodes: a step is "
            "credited with the rewards of the next episode too.",
            LEAK,
        ),
        Mistake(
            "batch-clock",
            "The returns are right now, but later episodes get ever smaller weights. What is the t "
            "in γ^t?",
            BATCH_CLOCK,
        ),
        Mistake(
            "cut-one-step-early",
            "You clear the running sum before an episode's first step has used it, and then carry "
            "that step's reward into the episode before. Clear it one step later.",
            {"gamma * to_go": "gamma * to_go * (times[i] > 0)"} | LEAK,
        ),
        Mistake("no-gamma-t", KNOWN_VARIANT, {"gamma**times * ": ""}),
        Mistake(
            "whole-return",
            "Every step gets its episode's whole return. It should get only the rewards from that "
            "step on.",
            {"gamma**times * returns": "returns[np.arange(len(times)) - times]"},
        ),
    ],
    variants=[
        """
        pieces = np.split(rewards * gamma**times, np.flatnonzero(times == 0)[1:])
        return np.concatenate([piece[::-1].cumsum()[::-1] for piece in pieces])
        """,
        """
        weights, to_go = [], 0
        for r, t in zip(rewards[::-1], times[::-1]):
            to_go = r + gamma * to_go
            weights.insert(0, gamma**t * to_go)
            if t == 0:
                to_go = 0
        return weights
        """,
    ],
)


def loss_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for n, A, M, offset in [(3, 2, 2, 0), (5, 3, 2, 0), (4, 4, 1, 0), (7, 3, 3, 900)]:
        yield {
            "logits": values(rng, (n, A)) + offset,
            "actions": rng.permutation(np.arange(n) % A),
            "weights": values(rng, n, -1, 5),
            "n_episodes": M,
        }


EVERY_PAIR = (
    "Every weight multiplies every step's log-probability. That happens when shape (N, 1) meets "
    "shape (N,) and broadcasts to (N, N), or when the two are summed separately."
)

LOSS = Function(
    "reinforce_loss",
    cases=cornered(
        untidy(loss_cases, "logits", "weights"),
        lambda case: {"logits": lambda x: x - 40 * np.eye(x.shape[1])[case["actions"]]},
        lambda case: {"logits": lambda x: x - 900 * np.eye(x.shape[1])[case["actions"]]},
        {"weights": magnified},
    ),
    probe=traced,
    oracle=lambda logits, actions, weights, M: sum(
        -w * log_softmax(z)[a] / M for z, a, w in zip(logits, actions, weights)
    ),
    mistakes=[
        Mistake("sign", LOSS_SIGN, {"-np.sum": "np.sum"}),
        Mistake("averaged-first", AVERAGED_FIRST, {"* chosen": "* np.mean(chosen)"}),
        Mistake("column-against-row", EVERY_PAIR, {"* chosen": "* chosen[:, None]"}),
        Mistake(
            "all-rows",
            "`table[:, actions]` takes those columns from every row, and has shape (N, N). Step i "
            "needs one entry, from row i.",
            {"np.arange(len(actions))": ":"},
        ),
        Mistake(
            "mean-over-steps",
            "You divide by the number of steps, which depends on how the episodes went. The "
            "estimate is an average over episodes.",
            {"/ n_episodes": "/ len(actions)"},
        ),
        Mistake(
            "summed",
            "You add the episodes up, so that a batch twice the size gives twice the gradient. "
            "Average over them.",
            {" / n_episodes": ""},
        ),
        Mistake(
            "mean-and-episodes",
            "You divide by the number of steps as well as by the number of episodes. Add the "
            "steps up, and divide by M alone.",
            {"np.sum": "np.mean"},
        ),
        Mistake(
            "probabilities",
            "You weight the probabilities. A score is the gradient of a log-probability.",
            {"* chosen": "* np.exp(chosen)"},
        ),
        Mistake(
            "raw-logits",
            "You use logits as if they were log-probabilities. They have to be normalised first.",
            {"log_softmax": ""},
        ),
    ],
    variants=[
        """
        one_hot = np.eye(logits.shape[1])[actions]
        return -(weights[:, None] * one_hot * log_softmax(logits)).sum() / n_episodes
        """,
        """
        total = 0
        for i in range(len(actions)):
            total = total - weights[i] * log_softmax(logits[i])[actions[i]]
        return total / n_episodes
        """,
    ],
)


def reinforce_cases(rng: Rng) -> Iterator[Case]:
    for stages in (5, 6):
        mdp = steep_trail(rng, stages)
        arguments = {
            "envs": Fresh(partial(TabularEnvs, mdp, 64, stages)),
            "theta": np.zeros((mdp.n_states, 2)),
            "optimiser": Fresh(partial(Adam, 0.2)),
            "gamma": 0.9,
            "updates": 30,
            "rng": RNG,
        }
        yield Case(arguments, target=share_of_optimum(mdp, 0.9, softmax_return))


REINFORCE = Learner(
    "reinforce",
    cases=reinforce_cases,
    probe=watched_reinforce,
    wrong={
        "untrained": "return theta",
        "sign-flipped": {"grad(loss)(theta)": "-grad(loss)(theta)"},
        "rewards-for-weights": {"reinforce_weights(rewards, times, gamma)": "rewards"},
        "one-update": {"range(updates)": "range(1)"},
        "never-explores": {"draw_actions(states @ theta, rng)": "(states @ theta).argmax(axis=1)"},
        "acts-on-first-theta": {"draw_actions(states @ theta": "draw_actions(0 * states @ theta"},
        "one-update-short": {"range(updates)": "range(1, updates)"},
        "two-steps-a-batch": {"theta = optimiser": "for _ in range(2): theta = optimiser"},
        "new-adam-each-step": {"optimiser.descend": "Adam(optimiser.alpha).descend"},
    },
    variants=[
        """
        for _ in range(updates):
            gradient = np.zeros_like(theta)
            for h in run_episodes(envs, lambda x: draw_actions(x @ theta, rng)):
                scores = step_scores(theta, h.states[:-1], h.actions)
                gradient -= reward_to_go_gradient(scores, h.rewards, gamma)
            theta = optimiser.descend(theta, gradient / envs.num_envs)
        return theta.tolist()
        """,
        """
        for _ in range(updates):
            hs = run_episodes(envs, lambda x: rng.gumbel(x @ theta).argmax(axis=1))
            x, a, r, t = end_to_end(hs)
            by_logit = grad(reinforce_loss)(x @ theta, a, reinforce_weights(r, t, gamma), len(hs))
            theta = optimiser.descend(theta, x.T @ by_logit)
        return theta
        """,
    ],
    advice={
        "worse": "`descend` goes against the gradient, and the loss already has its minus sign.",
        "unmoved": "Do you keep what `optimiser.descend` returns? Does the loss compute the "
        "logits from its own argument, and take its weights from `reinforce_weights`?",
        "short": "The actions must be drawn at random from the latest `theta`, not chosen "
        "greedily. Does every update collect fresh episodes, weighted by `reinforce_weights`?",
        "diverged": "Take log-probabilities from `log_softmax`, not as the logarithm of a softmax.",
    },
)


def density_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for n, k, low, high in [(2, 1, -1, 1), (3, 2, -1, 1), (2, 3, -1, 1), (4, 2, -4, -3)]:
        means = values(rng, (n, k))
        actions = (means + values(rng, (n, k))).round(1)
        yield {"means": means, "log_std": values(rng, k, low, high), "actions": actions}


DENSITY = Function(
    "gaussian_log_policy",
    cases=cornered(
        density_cases,
        {"log_std": lambda x: np.resize([3.0, -6.0], x.shape)},
        # Densities above 1.
        lambda x: {"actions": x["means"] + 0.01, "log_std": lambda old: np.full_like(old, -3.5)},
    ),
    probe=partial(traceable, (0, 1)),
    oracle=lambda means, log_std, actions: [
        multivariate_normal(mean, np.diag(np.exp(log_std) ** 2)).logpdf(action)
        for mean, action in zip(means, actions)
    ],
    mistakes=[
        Mistake(
            "no-log-std",
            "The term −log σ is missing. It is no constant, since σ is learned: without it, "
            "negative returns always push σ down, and it collapses.",
            {" - log_std": ""},
        ),
        Mistake(
            "no-constant",
            "The constant is missing. It would not change a gradient, but the exercise asks for "
            "the log-density itself.",
            {" - 0.5 * np.log(2 * np.pi)": ""},
        ),
        Mistake(
            "constant-once",
            "The constant appears once, but each of the K components brings its own.",
            {" - 0.5 * np.log(2 * np.pi), axis=1)": ", axis=1) - 0.5 * np.log(2 * np.pi)"},
        ),
        Mistake(
            "std-for-variance",
            "You divide the squared distance by σ where the formula has the variance, σ².",
            {"np.exp(log_std)": "np.exp(log_std / 2)"},
        ),
        Mistake(
            "std-for-variance-throughout",
            "You treat `np.exp(log_std)` as the variance, both under the squared distance and in "
            "the logarithm. It is σ, and the variance is σ².",
            {"z = ": "log_std = log_std / 2\nz = "},
        ),
        Mistake(
            "log-std-for-std",
            "You divide by `log_std` as if it were σ. It is the logarithm of σ.",
            {"np.exp(log_std)": "log_std"},
        ),
        Mistake(
            "square-inside-exp",
            "You square `log_std` before taking the exponential. The variance is the square of σ "
            "itself.",
            {"np.exp(log_std)": "np.exp(log_std**2 / 2)"},
        ),
        Mistake(
            "mean-over-components",
            "You average over the components. Their densities multiply, so the logarithms add.",
            {"np.sum": "np.mean"},
        ),
        Mistake(
            "not-summed",
            "You return one number for each component. An action is a whole row, and its "
            "log-density is the sum of theirs.",
            {"np.sum": "", ", axis=1": ""},
        ),
        Mistake(
            "log-of-density",
            "You compute the density and then its logarithm. Far from the mean the density rounds "
            "to 0, so work with logarithms throughout.",
            {"np.sum(": "np.sum(np.log(np.exp(", ", axis=1": ")), axis=1"},
        ),
    ],
    variants=[
        """
        variance = np.exp(2 * log_std)
        return -((actions - means) ** 2 / variance + np.log(2 * np.pi * variance)).sum(-1) / 2
        """,
        """
        total = -len(log_std) * np.log(np.sqrt(2 * np.pi)) - np.sum(log_std)
        return total - np.square(means - actions) @ np.exp(-2 * log_std) / 2
        """,
    ],
)


def harbour_cases(rng: Rng) -> Iterator[Case]:
    params = np.zeros((2, 2)), np.zeros(2)
    for twist in rng.uniform(0, 2 * np.pi, 3).round(2).tolist():
        harbour = Harbour(twist)
        score = partial(mooring_return, harbour, 0.9)
        arguments = {
            "envs": Fresh(partial(Boats, harbour, 96)),
            "params": params,
            "optimiser": Fresh(partial(Adam, 0.14)),
            "gamma": 0.9,
            "updates": 30,
            "rng": RNG,
        }
        yield Case(arguments, target=Target("J", score, score(params), -1.5, -1.7))


GAUSSIAN = Learner(
    "gaussian_reinforce",
    cases=harbour_cases,
    probe=watched_gaussian,
    wrong={
        "untrained": "return params",
        "sign-flipped": {"-np.sum": "np.sum"},
        "no-noise": {"rng.normal(states @ gain, np.exp(log_std))": "states @ gain"},
        "mean-over-steps": {"/ envs.num_envs": "/ len(times)"},
        "first-std": {"np.exp(log_std)": "1"},
        "shared-noise": {
            "rng.normal(states @ gain, np.exp(log_std))": (
                "states @ gain + rng.normal(0, np.exp(log_std))"
            )
        },
        "fixed-std": {"log_std, actions": "0 * log_std, actions"},
        "acts-on-first-params": {
            "rng.normal(states @ gain, np.exp(log_std))": "rng.normal(0 * states)"
        },
        "collapsed-std": {"for _ in": "params = params[0], params[1] - 7\nfor _ in"},
        "two-steps-a-batch": {"params = optimiser": "for _ in range(2): params = optimiser"},
    },
    variants=[
        """
        gain, log_std = params
        for _ in range(updates):
            std = np.exp(log_std)
            batch = run_episodes(envs, lambda x: x @ gain + std * rng.standard_normal((len(x), 2)))
            x, a, r, t = end_to_end(batch)
            z, w = (a - x @ gain) / std, reinforce_weights(r, t, gamma)
            w /= len(batch)
            gradient = -(w * x.T) @ (z / std), -w @ (z**2 - 1)
            gain, log_std = optimiser.descend((gain, log_std), gradient)
        return [gain, log_std]
        """,
        {"weights * chosen": "(weights - weights.mean()) * chosen"},
        {
            "for _ in": "adams = optimiser, Adam(optimiser.alpha)\nfor _ in",
            "optimiser.descend(params, grad(loss)(params))": (
                "[*map(Adam.descend, adams, params, grad(loss)(params))]"
            ),
            "return params": "run_episodes(envs, act)  # to see how it does\nreturn params",
        },
    ],
    advice={
        "worse": "Check the sign of the loss, and that the actions are drawn from the policy "
        "that the loss assumes: the latest `params`, with standard deviation `np.exp(log_std)`.",
        "unmoved": "Do you keep what `optimiser.descend` returns, and does the loss read both "
        "parts from its own argument?",
        "short": "Near −3.4, σ has not been learned. Further down, it may have collapsed: does "
        "each boat get noise of its own, with standard deviation `np.exp(log_std)`?",
        "diverged": "Check the sign of the loss, and that σ is `np.exp(log_std)`.",
    },
)
