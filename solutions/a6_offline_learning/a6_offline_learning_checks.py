"""Appendix A6: learning from a log."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, product
from statistics import fmean
from typing import Any

import numpy as np
from scipy.stats import binom, rv_discrete

from grading.declare import Answer, Case, Function, Mistake
from grading.inputs.corners import always, blank, cancelling, cornered, far_below, magnified
from grading.inputs.numbers import discount, distribution, values
from grading.inputs.value_learning import PAST_TERMINATION
from rl_helpers.yard import Log

Rng = np.random.Generator
Cases = Iterator[Case | dict[str, Any]]

NO_DISCOUNT = "Your result is what one gets without γ. What comes one step later counts for less."
LATE_DISCOUNT = "You discount the first reward too. Time is counted from 0, and γ⁰ is 1."
MULTIPLIED_AGAIN = (
    "You multiply the weights along each episode, but they are running products already. Column t "
    "holds the product of all the ratios up to step t."
)
AVERAGED = "You return the mean over the episodes. Return each episode's own term."
PADDED_DIVISOR = (
    "You fail where the weights are tiny but not 0. Only their proportions matter, so add nothing "
    "to the denominator, and test it for exactly 0."
)
ALL_ZERO = "When all the weights are 0 you divide 0 by 0. The task asks for 0 there."
REPEATS_LOST = (
    "Where a pair occurs several times in the log, only its last occurrence counts. With arrays "
    "as indices, `=` and `+=` write just once to each entry, however often it is named."
)


def episodes(rng: Rng, M: int, T: int, S: int, A: int, zeros: int = 0) -> dict[str, Any]:
    return {
        "states": rng.integers(S, size=(M, T + 1)),
        "actions": rng.integers(A, size=(M, T)),
        "policy": distribution(rng, (S, A), zeros),
        "behaviour": distribution(rng, (S, A)),
    }


def weight_cases(rng: Rng) -> Cases:
    yield episodes(rng, 1, 2, 3, 2) | {"states": rng.permutation(3)[None]}
    for shape in [(3, 4, 2, 3), (4, 4, 3, 3), (2, 1, 3, 2), (5, 3, 4, 3, 1)]:
        yield episodes(rng, *shape)
    case = episodes(rng, 4, 3, 3, 3)
    for name in ("policy", "behaviour"):
        case[name] = np.pad(case[name], [(0, 0), (0, 1)])
    yield Case(case, "neither policy ever takes the last action")


def trace_ratios(states: Any, actions: Any, policy: Any, behaviour: Any) -> list[list[float]]:
    """The probability of each beginning of a trace under one policy, over that under the other."""

    def chance(table: np.ndarray, i: int, steps: int) -> float:
        return math.prod(table[states[i, t], actions[i, t]] for t in range(steps))

    M, T = actions.shape
    return [
        [chance(policy, i, n) / chance(behaviour, i, n) for n in range(1, T + 1)] for i in range(M)
    ]


WEIGHTS = Function(
    "importance_weights",
    cases=cornered(
        weight_cases,
        {
            "states": np.array([[0, 0, 0, 0]]),
            "actions": np.array([[0, 0, 1]]),
            "policy": np.array([[0.9, 0.1]]),
            "behaviour": np.array([[0.02, 0.98]]),
        },
    ),
    oracle=trace_ratios,
    mistakes=[
        Mistake(
            "single-ratios",
            "You return each step's own ratio. A weight is the product of all the ratios so far.",
            {".cumprod(axis=1)": ""},
        ),
        Mistake(
            "upside-down",
            "Your ratios are upside down. An action that the target policy likes more than the "
            "behaviour policy did should count for more.",
            {"policy[taken] / behaviour[taken]": "behaviour[taken] / policy[taken]"},
        ),
        Mistake(
            "next-states",
            "You pair each action with the state that followed it. Action t was chosen in state t, "
            "and it is the last state that has no action.",
            {":-1]": "1:]"},
        ),
        Mistake(
            "across-episodes",
            "Your products run down the columns, from one episode into the next. Time runs along "
            "each row.",
            {"axis=1": "axis=0"},
        ),
        Mistake(
            "never-restarted",
            "Your product runs on from the end of one episode into the next. Each episode starts "
            "afresh from 1.",
            {"cumprod(axis=1)": "cumprod().reshape(ratios.shape)"},
        ),
        Mistake(
            "summed",
            "You add the ratios up. The probabilities of successive choices multiply.",
            {"cumprod": "cumsum"},
        ),
        Mistake(
            "whole-weights-only",
            "You return only each episode's whole weight. Return the product so far at every step.",
            {"cumprod": "prod"},
        ),
        Mistake(
            "own-ratio-missing",
            "Your weight at step t stops one ratio short. It includes that of step t itself.",
            {"ratios.cumprod": "np.insert(ratios, 0, 1, axis=1)[:, :-1].cumprod"},
        ),
    ],
    variants=[
        """
        result = np.zeros(actions.shape)
        for i in range(len(actions)):
            w = 1
            for t, (s, a) in enumerate(zip(states[i], actions[i])):
                w *= policy[s][a] / behaviour[s][a]
                result[i, t] = w
        return result
        """,
        "return np.cumprod((policy / behaviour)[states[:, :-1], actions], axis=-1)",
    ],
)


def some_weights(rng: Rng, M: int, T: int, dead: int = 0) -> np.ndarray:
    """In the first `dead` episodes, the target policy would not have taken the last action."""
    ratios = rng.choice([0.2, 0.5, 1.5, 2, 3], (M, T))
    ratios[:dead, -1] = 0
    return ratios.cumprod(axis=1).round(6)


def term_cases(rng: Rng) -> Cases:
    for M, T, dead, high in [
        (2, 2, 0, 3),
        (1, 3, 0, 3),
        (3, 4, 0, -0.1),
        (5, 3, 2, 3),
        (3, 1, 0, 3),
    ]:
        weights, rewards = some_weights(rng, M, T, dead), values(rng, (M, T), -3, high)
        yield {"weights": weights, "rewards": rewards, "gamma": discount(rng)}
    for gamma in (1.0, discount(rng)):
        rewards = rng.integers(-2, 4, (4, 3))
        yield {"weights": some_weights(rng, 4, 3), "rewards": rewards, "gamma": gamma}


def nested(rewards: Any, gamma: float) -> float:
    return rewards[0] + gamma * nested(rewards[1:], gamma) if len(rewards) else 0.0


ORDINARY = Function(
    "ordinary_terms",
    cases=cornered(
        term_cases, {"weights": magnified, "rewards": cancelling}, {"rewards": magnified}
    ),
    oracle=lambda weights, rewards, gamma: [
        nested(w[-1] * r, gamma) for w, r in zip(weights, rewards)
    ],
    mistakes=[
        Mistake("no-discount", NO_DISCOUNT, {"gamma **": "1 **"}),
        Mistake("late-discount", LATE_DISCOUNT, {"* returns": "* returns * gamma"}),
        Mistake("multiplied-again", MULTIPLIED_AGAIN, {"weights[:, -1]": "weights.prod(axis=1)"}),
        Mistake(
            "averaged", AVERAGED, {"weights[:, -1] * returns": "np.mean(weights.T[-1] * returns)"}
        ),
        Mistake(
            "per-decision",
            "You give each reward the weight of its own step. That is a good idea, which comes "
            "later; here the whole return gets the episode's last weight.",
            {"rewards @": "(weights * rewards) @", "weights[:, -1] * ": ""},
        ),
        Mistake(
            "first-weight",
            "You use the first step's weight, which corrects for only one action. The whole "
            "episode's weight is the last.",
            {"-1]": "0]"},
        ),
    ],
    variants=[
        """
        terms = []
        for i in range(len(rewards)):
            G = 0
            for t in range(len(rewards[i])):
                G += gamma**t * rewards[i][t]
            terms.append(weights[i][-1] * G)
        return np.array(terms)
        """,
        "return np.polynomial.polynomial.polyval(gamma, rewards.T) * weights.T[-1]",
    ],
)


def moment_cases(rng: Rng) -> Cases:
    for K, zeros, shift, n in [(2, 0, 1, 2), (3, 0, -1, 3), (5, 2, 1, 1), (4, 0, -1, 2)]:
        terms, chances = values(rng, K), distribution(rng, K, zeros)
        truth = round(float(chances @ terms) + shift * rng.uniform(0.3, 1.5), 1)
        yield {"terms": terms, "chances": chances, "truth": truth, "n_episodes": n}
    terms = np.array([0, 0, 1, 1]) * rng.integers(2, 9)
    yield {"terms": terms, "chances": distribution(rng, 4), "truth": 0.0, "n_episodes": 4}


def over_every_log(terms: Any, chances: Any, truth: float, n: int) -> tuple[float, float]:
    logs = np.array([*product(range(len(terms)), repeat=n)])
    estimates, p = terms[logs].mean(axis=1), chances[logs].prod(axis=1)
    return np.average(estimates - truth, weights=p), float(np.cov(estimates, aweights=p, ddof=0))


MOMENTS = Function(
    "exact_bias_and_variance",
    cases=cornered(moment_cases, {"terms": magnified}),
    oracle=over_every_log,
    mistakes=[
        Mistake(
            "equally-likely",
            "You treat all the possible episodes as equally likely. Each has its own chance.",
            {"chances @ terms": "terms.mean()", "chances @ (terms - mean) ** 2": "terms.var()"},
        ),
        Mistake(
            "variance-unweighted",
            "The bias is right, but your variance treats the episodes as equally likely.",
            {"chances @ (terms - mean) ** 2": "terms.var()"},
        ),
        Mistake(
            "one-episode",
            "Your variance is that of a single term. The estimate is the mean of several.",
            {" / n_episodes": ""},
        ),
        Mistake(
            "about-the-truth",
            "You measure the spread about the truth, which mixes the bias into it. A variance is "
            "measured about the estimator's own mean.",
            {"terms - mean": "terms - truth"},
        ),
        Mistake(
            "bias-reversed",
            "Your bias has the wrong sign. It is positive when the estimates are too high.",
            {"mean - truth": "truth - mean"},
        ),
        Mistake(
            "bias-unsigned",
            "Your bias is never negative. Keep its sign, which says which way the estimates err.",
            {"mean - truth": "abs(mean - truth)"},
        ),
        Mistake(
            "root-of-m",
            "You divide the variance by √M. It is the standard deviation that falls so slowly.",
            {"/ n_episodes": "/ n_episodes**0.5"},
        ),
    ],
    variants=[
        """
        first = second = 0
        for x, p in zip(terms, chances):
            first += p * x
            second += p * x * x
        return [first - truth, (second - first**2) / n_episodes]
        """,
        """
        errors = terms - truth
        bias = np.average(errors, weights=chances)
        return bias, (np.sum(chances * errors**2) - bias**2) / n_episodes
        """,
    ],
)


def weighted_cases(rng: Rng) -> Cases:
    yield from term_cases(rng)
    for weights, note in [
        (some_weights(rng, 3, 2, dead=3), "every whole weight is 0"),
        (some_weights(rng, 3, 2) * 1e-14, "the weights are tiny, but not 0"),
    ]:
        yield Case({"weights": weights, "rewards": values(rng, (3, 2), 1, 3), "gamma": 0.9}, note)


def average_return(weights: Any, rewards: Any, gamma: float) -> float:
    whole = [w[-1] for w in weights]
    return fmean([nested(r, gamma) for r in rewards], whole) if any(whole) else 0.0


WEIGHTED = Function(
    "weighted_estimate",
    cases=cornered(weighted_cases, {"weights": magnified}),
    oracle=average_return,
    mistakes=[
        Mistake("no-discount", NO_DISCOUNT, {"rewards, gamma))": "rewards, 1))"}),
        Mistake("all-zero", ALL_ZERO, {"total == 0": "False"}),
        Mistake("padded-divisor", PADDED_DIVISOR, {"/ total": "/ (total + 1e-12)"}),
        Mistake(
            "nearly-zero",
            "You return 0 when the weights are merely tiny. Only their proportions matter, so test "
            "for exactly 0.",
            {"total == 0": "np.isclose(total, 0)"},
        ),
        Mistake(
            "ordinary",
            "You divide by the number of episodes, which gives the ordinary estimate again. Divide "
            "by the sum of their weights.",
            {"/ total": "/ len(weights)"},
        ),
        Mistake(
            "all-columns",
            "Your denominator adds up the weights of every step. It should have one for each "
            "episode, the same one that multiplies its return.",
            {"weights[:, -1]": "weights"},
        ),
        Mistake(
            "divided-twice",
            "You divide by the number of episodes as well as by the sum of their weights. The "
            "numerator is a sum, not a mean.",
            {"np.sum": "np.mean"},
        ),
    ],
    variants=[
        """
        top = bottom = 0
        for w, r in zip(weights, rewards):
            top += w[-1] * sum(gamma**t * x for t, x in enumerate(r))
            bottom += w[-1]
        return top / bottom if bottom > 0 else 0
        """,
        """
        if (weights[:, -1] == 0).all():
            return 0
        return ordinary_terms(weights, rewards, gamma).mean() / weights[:, -1].mean()
        """,
    ],
)

LONG_TREATMENT = Answer(
    "long_treatment_by_hand",
    oracle=lambda: (
        rv_discrete(values=([0, 2**10], [binom.cdf(9, 10, 0.5), binom.pmf(10, 10, 0.5)])).var(),
        binom.sf(0, 100, binom.pmf(10, 10, 0.5)),
    ),
    tolerance=3e-4,
    mistakes=[
        Mistake(
            "mean-square",
            "Your first number is the term's mean square. A variance also subtracts the square of "
            "the mean.",
            {"1 / match - 1": "1 / match"},
        ),
        Mistake(
            "variance-of-the-mean",
            "Your first number is the variance of the mean of 100 terms. Give that of one term.",
            {"1 / match - 1": "(1 / match - 1) / 100"},
        ),
        Mistake(
            "always-one",
            "The variance is right. The weighted estimate is 1 if any patient has a positive "
            "weight, but how likely is that?",
            {"1 - (1 - match) ** 100": "1"},
        ),
        Mistake(
            "expected-matches",
            "Your second number is the expected count of patients with a positive weight. Two of "
            "them give the same estimate as one: you need the chance of at least one.",
            {"1 - (1 - match) ** 100": "100 * match"},
        ),
        Mistake(
            "chance-of-none",
            "Your second number is the chance that every weight is 0. What is the estimate then?",
            {"1 - (1 - match) ** 100": "(1 - match) ** 100"},
        ),
    ],
    variants=["return [1023, 0.093]", "return 2**10 - 1, 1 - (1023 / 1024) ** 100"],
)


def size_cases(rng: Rng) -> Cases:
    a, b, c = values(rng, 3, 1.1, 4)
    for weights in [[a, b], [a] * 4, [0, b, 0], [a, 0, c, a, 30 * b], values(rng, 8, 0.1, 2)]:
        yield {"whole_weights": np.array(weights)}
    yield Case({"whole_weights": np.zeros(3)}, "every weight is 0")
    yield Case({"whole_weights": np.array([a, b, c]) * 1e-14}, "the weights are tiny, but not 0")


def size_from_gaps(w: np.ndarray) -> float:
    """By Lagrange's identity, the episodes that are lost are the squared gaps between weights."""
    gaps = sum((x - y) ** 2 for x, y in combinations(w, 2))
    return len(w) - gaps / (w @ w) if max(w) else 0.0


SAMPLE_SIZE = Function(
    "effective_sample_size",
    cases=cornered(size_cases, {"whole_weights": np.array([4096.0, 0, 1024, 2])}),
    oracle=size_from_gaps,
    mistakes=[
        Mistake("all-zero", ALL_ZERO, {"not whole_weights.any()": "False"}),
        Mistake(
            "padded-divisor",
            PADDED_DIVISOR,
            {"(whole_weights**2).sum()": "((whole_weights**2).sum() + 1e-12)"},
        ),
        Mistake(
            "not-normalised",
            "One over the sum of squares is right only for weights that add up to 1. These do not.",
            {"whole_weights.sum() ** 2": "1"},
        ),
        Mistake(
            "sum-not-squared",
            "Your result changes if all the weights are doubled, and it should not. The sum in the "
            "numerator is squared.",
            {".sum() ** 2": ".sum()"},
        ),
        Mistake(
            "as-a-share",
            "You return the share of the episodes that count. Return their number.",
            {".sum() ** 2": ".sum() ** 2 / len(whole_weights)"},
        ),
        Mistake(
            "any-zero",
            "You return 0 as soon as one weight is 0. The other episodes still count.",
            {".any()": ".all()"},
        ),
    ],
    variants=[
        """
        total = squares = 0
        for w in whole_weights:
            total += w
            squares += w * w
        return total * total / squares if squares else 0
        """,
        """
        if whole_weights.max() == 0:
            return 0
        return 1 / np.sum((whole_weights / whole_weights.sum()) ** 2)
        """,
    ],
)

PER_DECISION = Function(
    "per_decision_terms",
    cases=cornered(
        term_cases, {"weights": magnified, "rewards": cancelling}, {"rewards": magnified}
    ),
    oracle=lambda weights, rewards, gamma: [nested(row, gamma) for row in weights * rewards],
    mistakes=[
        Mistake("no-discount", NO_DISCOUNT, {"gamma **": "1 **"}),
        Mistake("late-discount", LATE_DISCOUNT, {"* rewards)": "* rewards * gamma)"}),
        Mistake("multiplied-again", MULTIPLIED_AGAIN, {"(weights": "(weights.cumprod(axis=1)"}),
        Mistake("averaged", AVERAGED, {"rewards) @": "rewards).mean(axis=0) @"}),
        Mistake(
            "whole-weight",
            "Every reward still gets the episode's last weight. Each should get that of its own "
            "step.",
            {"(weights": "(weights[:, -1:]"},
        ),
        Mistake(
            "weighted-returns",
            "Each step's weight multiplies the whole return from that step on, so later rewards "
            "count several times. It should multiply that step's reward alone.",
            {"(weights": "(weights.cumsum(axis=1)"},
        ),
        Mistake(
            "weight-one-behind",
            "Each reward gets the weight of the step before. A reward depends on the action just "
            "taken, so that action's ratio belongs in its weight.",
            {"(weights": "(np.insert(weights, 0, 1, axis=1)[:, :-1]"},
        ),
    ],
    variants=[
        """
        M, T = rewards.shape
        terms = np.zeros(M)
        for i in range(M):
            for t in range(T):
                terms[i] += gamma**t * weights[i, t] * rewards[i, t]
        return terms
        """,
        "return ordinary_terms(np.ones(weights.shape), weights * rewards, gamma)",
    ],
)


def robust_cases(rng: Rng) -> Cases:
    for M, T, S, A, zeros, high in [
        (1, 1, 2, 2, 0, 3),
        (1, 2, 2, 3, 0, 3),
        (4, 3, 3, 2, 0, -0.1),
        (3, 3, 3, 3, 0, 3),
        (5, 4, 2, 3, 1, 3),
    ]:
        log = episodes(rng, M, T, S, A, zeros)
        yield {
            "states": log["states"],
            "actions": log["actions"],
            "rewards": rng.integers(-2, 3, (M, T)) if zeros else values(rng, (M, T), -3, high),
            "weights": some_weights(rng, M, T, dead=2 * zeros),
            "policy": log["policy"],
            "q": values(rng, (T, S, A), -3, high),
            "gamma": discount(rng),
        }


def by_recursion(*case: Any) -> list[float]:
    """Jiang and Li's form, which goes backwards with one ratio at a time."""
    *rows, policy, q, gamma = case
    terms = []
    for s, a, r, w in zip(*rows):
        x = 0.0
        for t in reversed(range(len(a))):
            rho = w[t] / w[t - 1] if t else w[0]
            x = policy[s[t]] @ q[t, s[t]] + rho * (r[t] + gamma * x - q[t, s[t], a[t]])
        terms.append(x)
    return terms


ROBUST = Function(
    "doubly_robust_terms",
    cases=cornered(robust_cases, {"weights": magnified, "gamma": 1.0}, {"rewards": magnified}),
    oracle=by_recursion,
    mistakes=[
        Mistake(
            "correction-only",
            "You return only the weighted surprises. They are a correction, to be added to the "
            "model's own value of the first state.",
            {"v[:, 0] + ": ""},
        ),
        Mistake(
            "greedy-values",
            "You value a state by its best action. We are judging the target policy, so average "
            "the actions with its probabilities.",
            {"(policy * q).sum": "q.max"},
        ),
        Mistake(
            "uniform-values",
            "You value a state by the plain mean of its actions. Weight them by the target policy.",
            {"(policy * q).sum": "q.mean"},
        ),
        Mistake(
            "v-for-q",
            "Your TD error subtracts the state's value. It should subtract the value of the action "
            "that was taken, or the model's terms do not cancel on average.",
            {"q[t, states[:, :-1], actions]": "v[:, :-1]"},
        ),
        Mistake(
            "next-value-undiscounted",
            "Inside the TD error, the next state's value is not discounted.",
            {"gamma * v": "v"},
        ),
        Mistake(
            "errors-undiscounted",
            "You add up the weighted TD errors without γᵗ. A later surprise counts for less.",
            {"deltas, gamma": "deltas, 1"},
        ),
        Mistake(
            "no-next-value",
            "Your TD error has no value for the next state. The action's value covers all the "
            "weeks to come, so the reward alone cannot be compared with it.",
            {" + gamma * v[:, 1:]": ""},
        ),
        Mistake(
            "same-table",
            "You value the next state with this step's table. One step later it is table t + 1 "
            "that applies, and after the last step the value is 0.",
            {"v[:, 1:]": "(policy * q).sum(axis=2)[t, states[:, 1:]]"},
        ),
        Mistake(
            "same-table-until-the-end",
            "The last step is right, but before it you value the next state with this step's "
            "table. One step later it is table t + 1 that applies.",
            {"v[:, 1:]": "(policy * q).sum(axis=2)[t, states[:, 1:]] * (t < t[-1])"},
        ),
        Mistake(
            "end-has-value",
            "You value the state in which the episode ends by the last table. No steps are left "
            "then, so it is worth 0.",
            {"deltas =": "v[:, -1] = (policy * q[-1]).sum(axis=1)[states[:, -1]]\ndeltas ="},
        ),
        Mistake(
            "whole-weight",
            "Every TD error gets the episode's last weight. Each should get that of its own step.",
            {"per_decision_terms": "ordinary_terms"},
        ),
    ],
    variants=[
        """
        M, T = actions.shape
        terms = np.zeros(M)
        for i in range(M):
            before = 1
            for t in range(T):
                s, a = states[i, t], actions[i, t]
                v = sum(policy[s, b] * q[t, s, b] for b in range(policy.shape[1]))
                terms[i] += gamma**t * (weights[i, t] * (rewards[i, t] - q[t, s, a]) + before * v)
                before = weights[i, t]
        return terms
        """,
        """
        v = np.vstack([np.einsum("sa,tsa->ts", policy, q), np.zeros(len(policy))])
        x = v[0, states[:, 0]]
        for t in range(len(q)):
            y = rewards[:, t] + gamma * v[t + 1, states[:, t + 1]]
            x = x + gamma**t * weights[:, t] * (y - q[t, states[:, t], actions[:, t]])
        return x
        """,
    ],
)


def logged_pairs(rng: Rng, S: int, A: int, N: int) -> tuple[np.ndarray, np.ndarray]:
    """The first pair occurs at least twice, and at least one pair never does."""
    pairs = rng.choice(rng.permutation(S * A)[: max(2, S * A * 2 // 3)], N)
    pairs[-1] = pairs[0]
    return pairs // A, pairs % A


def sweep_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for S, A, N, low, high in [
        (2, 2, 3, -3, 3),
        (3, 2, 8, -3, -0.1),
        (3, 4, 14, 0.1, 3),
        (4, 3, 40, -3, 3),
    ]:
        rewards = rng.integers(-2, 3, N) if N == 40 else values(rng, N, low, high)
        ends = np.arange(N) % 4 == 1
        log = Log(*logged_pairs(rng, S, A, N), rewards, rng.integers(S, size=N), ends)
        yield {"q": values(rng, (S, A), low, high), "log": log, "gamma": discount(rng)}


def targets_by_pair(q: np.ndarray, log: Log, gamma: float) -> dict[Any, list[float]]:
    targets = defaultdict(list)
    for s, a, r, successor, ended in zip(*log):
        targets[s, a].append(r if ended else r + gamma * max(q[successor]))
    return targets


def mean_targets(q: np.ndarray, log: Log, gamma: float) -> np.ndarray:
    targets = targets_by_pair(q, log, gamma)
    return np.reshape([fmean(targets[pair] or [q[pair]]) for pair in np.ndindex(q.shape)], q.shape)


RUNNING_MEANS = """
new, n = q.copy(), np.zeros(q.shape)
for s, a, r, s_next, done in zip(*log):
    n[s, a] += 1
    y = r if done else r + gamma * max({table}[s_next])
    new[s, a] += (y - new[s, a]) / n[s, a]
return new
"""

SWEEP = Function(
    "logged_sweep",
    cases=cornered(sweep_cases, {"log.rewards": blank, "log.terminated": always}, {"q": far_below}),
    oracle=mean_targets,
    mistakes=[
        Mistake("no-discount", NO_DISCOUNT, {"gamma * ": ""}),
        Mistake("past-termination", PAST_TERMINATION, {"~log.terminated * ": ""}),
        Mistake(
            "last-target",
            REPEATS_LOST,
            {
                "np.add.at(totals, (log.states, log.actions), targets)": (
                    "totals[log.states, log.actions] += targets"
                ),
                "np.maximum(counts, 1)": "1",
            },
        ),
        Mistake(
            "summed",
            "An entry holds the sum of its pair's targets. It should hold their mean.",
            {" / np.maximum(counts, 1)": ""},
        ),
        Mistake(
            "untried-zeroed",
            "The pairs that are not in the log come out as 0. They should keep their old values.",
            {"1), q)": "1), 0)"},
        ),
        Mistake(
            "untried-is-nan",
            "The pairs that are not in the log come out as 0/0. They should keep their old values.",
            {"1), q)": "1), np.nan)"},
        ),
        Mistake(
            "in-place",
            "Later targets read values that this same sweep has written. All of them should come "
            "from the old table.",
            RUNNING_MEANS.format(table="new"),
        ),
        Mistake(
            "same-action",
            "Your target supposes that the same action is taken again in the next state. It should "
            "use the best one there.",
            {"q.max(axis=1)[log.next_states]": "q[log.next_states, log.actions]"},
        ),
    ],
    variants=[
        RUNNING_MEANS.format(table="q"),
        """
        y = log.rewards + gamma * np.where(log.terminated, 0, q[log.next_states].max(axis=1))
        new = np.array(q)
        for s, a in set(zip(log.states, log.actions)):
            new[s, a] = y[(log.states == s) & (log.actions == a)].mean()
        return new
        """,
    ],
)


def pessimistic_cases(rng: Rng) -> Cases:
    for case, floor in zip(sweep_cases(rng), (-9.0, -4.5, 0.0, -9)):
        yield case | {"penalty": float(values(rng, 1, 1.2, 3)[0]), "floor": floor}
    yield Case(case | {"penalty": 0.0, "floor": -7.5}, "there is no penalty")
    yield Case(case | {"penalty": 9, "floor": -2}, "the penalty pushes entries below the floor")


def lower_bounds(q: np.ndarray, log: Log, gamma: float, c: float, floor: float) -> np.ndarray:
    bounds = np.full(q.shape, float(floor))
    for pair, ys in targets_by_pair(q, log, gamma).items():
        bounds[pair] = max(floor, fmean(ys) - c * len(ys) ** -0.5)
    return bounds


PESSIMISM = Function(
    "pessimistic_sweep",
    cases=cornered(
        pessimistic_cases,
        {"log.rewards": blank, "log.terminated": always, "floor": -9.0},
        {"q": lambda x: x - 5, "log.rewards": magnified, "floor": 1.5},
    ),
    oracle=lower_bounds,
    mistakes=[
        Mistake(
            "bonus",
            "You add the penalty, which makes it a bonus for exploring. Offline, doubt should "
            "lower a value.",
            {"- penalty": "+ penalty"},
        ),
        Mistake(
            "no-root",
            "You divide the penalty by the count. The error of a mean shrinks only as its square "
            "root.",
            {"np.sqrt": ""},
        ),
        Mistake(
            "below-the-floor",
            "The untried pairs are right, but the penalty takes some tried ones below the floor. "
            "No entry should end there.",
            {"np.maximum(lowered, floor)": "lowered"},
        ),
        Mistake(
            "untried-as-once",
            "A pair that is not in the log keeps its old value, less one penalty. Nothing supports "
            "that value, so it should be the floor.",
            {"counts > 0": "counts >= 0"},
        ),
        Mistake(
            "untried-kept",
            "A pair that is not in the log keeps its old value. It should get the floor.",
            {"floor), floor)": "floor), q)"},
        ),
        Mistake(
            "zero-over-zero",
            "With no penalty, an untried pair gives 0/0. It should get the floor then too.",
            {"np.maximum(counts, 1)": "counts", "counts > 0": "counts >= 0"},
        ),
        Mistake(
            "counted-once",
            "Every tried pair gets the whole penalty, as if it had been tried once. With arrays as "
            "indices, `+=` adds just once to each entry, however often it is named.",
            {"np.maximum(counts, 1)": "1"},
        ),
        Mistake(
            "count-plus-one",
            "You add 1 to every count. That avoids dividing by 0, but it changes the penalty of "
            "the pairs that were tried.",
            {"np.maximum(counts, 1)": "counts + 1"},
        ),
        Mistake(
            "integer-table",
            "Your result loses its fractions when `floor` is a whole number. `np.full` takes its "
            "type from the value that fills it.",
            {"np.maximum(lowered, floor)": "np.maximum(lowered, floor).astype(type(floor))"},
        ),
    ],
    variants=[
        """
        new = logged_sweep(q, log, gamma)
        for s in range(q.shape[0]):
            for a in range(q.shape[1]):
                n = np.sum((log.states == s) & (log.actions == a))
                new[s, a] = max(new[s, a] - penalty / n**0.5, floor) if n else floor
        return new
        """,
        """
        n = np.bincount(log.states * q.shape[1] + log.actions, minlength=q.size).reshape(q.shape)
        doubt = np.divide(penalty, np.sqrt(n), out=np.full(q.shape, np.inf), where=n > 0)
        return (logged_sweep(q, log, gamma) - doubt).clip(floor)
        """,
    ],
)


def regression_cases(rng: Rng) -> Cases:
    def case(states: Any, actions: Any, advantages: Any, tau: float, *shape: int) -> dict[str, Any]:
        arrays = map(np.array, (states, actions, advantages))
        names = "states actions advantages tau cap n_states n_actions".split()  # noqa: SIM905
        return dict(zip(names, (*arrays, tau, float(rng.integers(3, 8)), *shape)))

    yield case([0, 0, 0], [0, 1, 0], values(rng, 3, -2, 2), 2.0, 1, 2)
    yield Case(case([1] * 4, [0, 2, 2, 2], np.zeros(4), 0.5, 3, 3), "all the advantages are 0")
    above = values(rng, 1, 4.5, 5.5).item()
    yield Case(case([0, 0, 0], [1, 0, 0], [above, 1.1, -1], 0.5, 1, 2), "two weights reach the cap")
    yield case(*logged_pairs(rng, 3, 2, 12), values(rng, 12, -3, -0.1), 0.8, 4, 2)
    yield case(*logged_pairs(rng, 3, 4, 30), values(rng, 30), 0.4, 3, 4)
    yield case(*logged_pairs(rng, 2, 3, 20), rng.integers(-4, 6, 20), 1.5, 2, 3)


def weighted_shares(*case: Any) -> list[list[float]]:
    *steps, tau, cap, S, A = case
    rows = []
    for state in range(S):
        here = [(a, math.exp(min(x / tau, math.log(cap)))) for s, a, x in zip(*steps) if s == state]
        actions, u = zip(*(here or [(a, 1) for a in range(A)]))
        rows.append([fmean([a == b for a in actions], u) for b in range(A)])
    return rows


REGRESSION = Function(
    "advantage_weighted_policy",
    cases=cornered(regression_cases, {"advantages": lambda x: x / 4 - 40, "tau": 0.5}),
    oracle=weighted_shares,
    mistakes=[
        Mistake(
            "no-cap",
            "Your weights are not capped, so one very good step can drown out the others.",
            {"tau), cap": "tau), np.inf"},
        ),
        Mistake(
            "capped-exponent",
            "You cap the exponent. It is the weight, after the exponential, that is at most `cap`.",
            {
                "np.minimum(np.exp(advantages / tau), cap)": "np.exp(np.minimum(advantages / tau, cap))"
            },
        ),
        Mistake(
            "cap-as-floor",
            "You raise the small weights to the cap. It should lower the large ones.",
            {"np.minimum": "np.maximum"},
        ),
        Mistake(
            "times-temperature",
            "You multiply by the temperature. A high temperature should make the weights more "
            "alike.",
            {"/ tau": "* tau"},
        ),
        Mistake(
            "last-step",
            REPEATS_LOST,
            {"np.add.at(totals, (states, actions), u)": "totals[states, actions] += u"},
        ),
        Mistake(
            "mean-weights",
            "You average each pair's weights, which forgets how often the action was taken. It is "
            "their sum that brings in the behaviour policy.",
            {
                "actions), u)": (
                    "actions), u / ((states == states[:, None]) & (actions == actions[:, None]))"
                    ".sum(1))"
                )
            },
        ),
        Mistake(
            "unvisited-is-nan",
            "A state that is not in the log gets 0/0. Its actions should be equally likely.",
            {"totals[totals.sum(axis=1) == 0] = 1": ""},
        ),
        Mistake(
            "unvisited-is-empty",
            "A state that is not in the log gets a row of zeros. Its actions should be equally "
            "likely.",
            {"totals[totals.sum(axis=1) == 0] = 1": "", "True)": "True).clip(1e-300)"},
        ),
        Mistake(
            "untried-get-weight",
            "Actions that were never taken in a visited state get some probability. Only a state "
            "with no steps at all is filled in.",
            {"totals.sum(axis=1) == 0": "totals == 0"},
        ),
    ],
    variants=[
        """
        policy = np.zeros((n_states, n_actions))
        for s, a, advantage in zip(states, actions, advantages):
            policy[s, a] += min(np.exp(advantage / tau), cap)
        for s in range(n_states):
            policy[s] = policy[s] / sum(policy[s]) if s in states else 1 / n_actions
        return policy
        """,
        """
        u = np.exp(advantages / tau).clip(max=cap)
        totals = np.eye(n_states)[states].T * u @ np.eye(n_actions)[actions]
        sums = totals.sum(1)[:, None]
        return np.where(sums > 0, totals / sums, 1 / n_actions)
        """,
    ],
)
