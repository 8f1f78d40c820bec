"""Lesson 2: the REINFORCE trick."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from scipy import optimize, special, stats

from grading.declare import RNG, Answer, Case, Function, Learner, Mistake, Target
from grading.inputs.corners import cornered, magnified
from grading.inputs.numbers import distribution, values
from grading.inputs.untidy import untidy
from rl_helpers.judging.reinforce_trick import watched_aim
from rl_helpers.shuffleboard import Shuffleboard, share_of_best
from rl_helpers.worlds.hills import HillGradient

Rng = np.random.Generator
Arguments = Iterator[dict[str, Any]]

SUMMED = "Your result is N times too large: it is the sum over the samples. Take their mean."


def differences(function: Callable[[np.ndarray], Any], theta: Any, h: float = 1e-5) -> np.ndarray:
    """Central finite differences, with the parameters along the last axis."""
    nudges = h * np.eye(len(theta))
    return np.stack([(function(theta + d) - function(theta - d)) / (2 * h) for d in nudges], -1)


def spread(rng: Rng) -> float:
    """Never 1, where σ and σ² would agree."""
    return float(rng.choice([0.2, 0.4, 0.5, 0.8, 1.5, 2.0, 2.5]))


def ascent_cases(rng: Rng) -> Arguments:
    for d, max_steps in [(1, 2), (2, 40), (3, 60), (4, 60), (8, 60), (2, 4)]:
        top = values(rng, d)
        yield {
            "gradient": HillGradient(top, values(rng, d, 1.1, 1.7)),
            "theta": (top + rng.choice([-1, 1], d) * values(rng, d, 2, 3)).round(1),
            "alpha": float(rng.choice([0.15, 0.2, 0.25])),
            # Many digits, so that no step between round numbers has exactly this length.
            "tol": float(rng.choice([0.01237, 0.007193, 0.02171])),
            "max_steps": max_steps,
        }


def closed_form_path(
    hill: HillGradient, theta: np.ndarray, alpha: float, tol: float, max_steps: int
) -> np.ndarray:
    k = np.arange(max_steps + 1)[:, None]
    path = hill.top + (1 - alpha * hill.curvature) ** k * (theta - hill.top)
    short = np.flatnonzero((np.diff(path, axis=0) ** 2).sum(axis=1) < tol**2)
    return path[: short[0] + 2] if len(short) else path


ASCENT = Function(
    "gradient_ascent",
    cases=cornered(
        ascent_cases,
        lambda case: {"theta": case["gradient"].top.copy()},
        {"theta": magnified, "max_steps": 1},
        {
            "gradient": lambda _: HillGradient(np.array([2.0]), np.array([1.5])),
            "theta": np.array([-1.0]),
            "alpha": 0.01,
            "tol": 0.001237,
            "max_steps": 120,
        },
    ),
    oracle=closed_form_path,
    mistakes=[
        Mistake(
            "descent",
            "Your path runs downhill. The gradient points the way in which J rises, and we want J "
            "to be large.",
            {"] + step": "] - step"},
        ),
        Mistake(
            "stale-gradient",
            "All your steps are the same: they use the gradient at the start. Each step needs the "
            "gradient at the point that has been reached.",
            {"gradient(path[-1])": "gradient(theta)"},
        ),
        Mistake(
            "start-left-out",
            "Your path lacks its first row, the point that you started from.",
            {"np.array(path)": "np.array(path[1:])"},
        ),
        Mistake(
            "last-step-left-out",
            "Your path ends one row early when it stops on `tol`. The short step is taken too.",
            {"break": "return np.array(path[:-1])"},
        ),
        Mistake(
            "one-step-short",
            "When `max_steps` ends the climb, you have taken one step too few. It counts steps, "
            "and the path has one row more than that.",
            {"range(max_steps)": "range(max_steps - 1)"},
        ),
        Mistake(
            "tests-the-gradient",
            "You stop when the gradient is shorter than `tol`. That is a sound rule, but this "
            "exercise tests the step, which is α times the gradient.",
            {"norm(step)": "norm(step / alpha)"},
        ),
        Mistake(
            "largest-component",
            "You stop when the step's largest component is below `tol`. This exercise uses its "
            "Euclidean length.",
            {"np.linalg.norm(step)": "abs(step).max()"},
        ),
        Mistake(
            "one-array-many-times",
            "Every row after the first is the last point. `+=` changes an array in place, so your "
            "list holds the same array many times.",
            {"np.array(path)": "np.array([theta] + [path[-1]] * (len(path) - 1))"},
        ),
        Mistake(
            "squared-length",
            "You stop too early, when the step's squared length is below `tol`. The Euclidean "
            "length is the root of that.",
            {"np.linalg.norm(step)": "step @ step"},
        ),
        Mistake(
            "no-step-size",
            "Your steps are the whole gradient. Where does `alpha` come in?",
            {"alpha * ": ""},
        ),
    ],
    variants=[
        """
        rows, moved = [list(theta)], np.inf
        while moved >= tol and len(rows) <= max_steps:
            new = theta + gradient(theta) * alpha
            moved, theta = sum((new - theta) ** 2) ** 0.5, new
            rows.append(list(theta))
        return rows
        """,
        """
        path = np.tile(theta, (max_steps + 1, 1))
        for k in range(1, max_steps + 1):
            path[k] = path[k - 1] + alpha * gradient(path[k - 1])
            if np.linalg.norm(path[k] - path[k - 1]) < tol:
                break
        return path[: k + 1]
        """,
    ],
)


def coin_estimates(b: float = 0) -> np.ndarray:
    scores = differences(lambda t: np.log([t[0], 1 - t[0]]), np.array([0.25]))[:, 0]
    return (np.array([11, 4]) - b) * scores


COIN = Answer(
    "coin_estimates_by_hand",
    oracle=lambda: (*coin_estimates(), 11 - 4),
    mistakes=[
        Mistake(
            "gradient-of-p",
            "You have multiplied each payoff by the derivative of the probability. The score is "
            "the derivative of its logarithm.",
            "return 11, -4, 0.25 * 11 - 0.75 * 4",
        ),
        Mistake(
            "tails-sign",
            "Check the sign of the score of tails. Does raising θ make tails more likely?",
            {"-1 / 0.75": "1 / 0.75"},
        ),
        Mistake(
            "equal-weights",
            "The two estimates are right, but they are not equally likely.",
            {"0.25 * heads + 0.75 * tails": "(heads + tails) / 2"},
        ),
        Mistake(
            "scores-only",
            "Those are the scores. The estimate multiplies each by its payoff.",
            {"11 * ": "", "4 * ": ""},
        ),
        Mistake(
            "log-not-differentiated",
            "You have multiplied each payoff by the logarithm of its probability. The score is "
            "the derivative of that logarithm by θ.",
            {"(1 / 0.25)": "np.log(0.25)", "(-1 / 0.75)": "np.log(0.75)"},
        ),
        Mistake(
            "expected-payoff",
            "The two estimates are right, but your third number is J, the expected payoff. Take "
            "the expectation of the estimates.",
            {"0.25 * heads + 0.75 * tails": "0.25 * 11 + 0.75 * 4"},
        ),
    ],
    variants=["return [44, -5.333, 7]", "return np.array([44.0, -16 / 3, 7.0])"],
)


def normal_cases(rng: Rng) -> Arguments:
    for n, std in [(1, 2.0), (3, 0.5), (5, 1.5), (4, spread(rng))]:
        mean, *x = values(rng, n + 1)
        yield {"x": np.array(x), "mean": float(mean), "std": std}


NORMAL = Function(
    "normal_score",
    cases=cornered(
        untidy(normal_cases, "x"), {"x": np.array([1.0, -0.1]), "mean": 0.0, "std": 0.05}
    ),
    oracle=lambda x, mean, std: differences(
        lambda t: stats.norm.logpdf(x, *t), np.array([mean, std])
    ),
    mistakes=[
        Mistake(
            "gradient-of-p",
            "Your result is the gradient of the density, ∇p. The score is ∇ log p, in which the "
            "exponential has gone.",
            {
                "axis=1)": "axis=1) * np.exp(-((x - mean) / std) ** 2 / 2)[:, None]"
                " / (std * np.sqrt(2 * np.pi))"
            },
        ),
        Mistake(
            "std-for-variance",
            "Your first column divides by σ where the variance belongs. `std` is σ, and the "
            "variance is its square.",
            {"std**2": "std"},
        ),
        Mistake(
            "variance-for-std",
            "Your result treats `std` as the variance σ². It is the standard deviation σ.",
            {"by_mean = ": "std = std**0.5\nby_mean = "},
        ),
        Mistake(
            "by-variance",
            "Your second column is the derivative by the variance σ². We want the derivative by σ.",
            {"by_std]": "by_std / (2 * std)]"},
        ),
        Mistake(
            "by-log-std",
            "Your second column is σ times too large, which makes it the derivative by log σ. We "
            "want the derivative by σ itself.",
            {"by_std]": "by_std * std]"},
        ),
        Mistake(
            "no-normaliser",
            "Your second column says that a wider bell makes every sample more likely. It lacks "
            "the derivative of −log σ: a wider bell is also lower.",
            {" - 1 / std": ""},
        ),
        Mistake(
            "sign-of-square",
            "In your second column, the term with (x − μ)² has the wrong sign. Differentiating "
            "σ⁻² brings down a second minus.",
            {"by_std = ": "by_std = -"},
        ),
        Mistake(
            "by-x",
            "Your first column has the wrong sign. To make x more likely, should the mean move "
            "towards it or away?",
            {"[by_mean": "[-by_mean"},
        ),
        Mistake(
            "transposed",
            "The numbers are right, but each sample should have a row, not a column.",
            {"axis=1": "axis=0"},
        ),
        Mistake(
            "half-kept",
            "In your second column, the term with (x − μ)² is half what it should be. "
            "Differentiating σ⁻² brings down a 2, which cancels the ½.",
            {"/ std**3": "/ (2 * std**3)"},
        ),
        Mistake(
            "log-not-differentiated",
            "Your second column still contains −log σ. That term needs differentiating too.",
            {"1 / std": "np.log(std)"},
        ),
        Mistake(
            "sign-of-normaliser",
            "In your second column, the term 1/σ has the wrong sign. It comes from −log σ.",
            {"- 1 / std": "+ 1 / std"},
        ),
    ],
    variants=[
        "z = (x - mean) / std\nreturn np.column_stack([z, z * z - 1]) / std",
        "return np.array([[(v - mean) / std**2, ((v - mean)**2 - std**2) / std**3] for v in x])",
    ],
)


def batch_cases(rng: Rng) -> Arguments:
    for n, d in [(2, 1), (3, 2), (4, 4), (2, 3), (7, 2)]:
        yield {"values": values(rng, n, -3, 6), "scores": values(rng, (n, d))}
    yield {"values": rng.permutation(5), "scores": values(rng, (5, 2))}


ESTIMATOR = Function(
    "score_function_gradient",
    cases=cornered(
        untidy(batch_cases, "values"),
        {"values": np.ones_like},
        {"values": np.array([-150.0]), "scores": np.array([[25.0, -0.5]])},
    ),
    oracle=lambda f, scores: sum(v * s for v, s in zip(f, scores)) / len(f),
    mistakes=[
        Mistake("summed", SUMMED, {".mean": ".sum"}),
        Mistake(
            "averaged-first",
            "You multiply the mean value by the mean score, which loses track of which sample "
            "earned what. Weight each score by its own value before averaging.",
            "return values.mean() * scores.mean(axis=0)",
        ),
        Mistake(
            "unweighted",
            "Your result is the mean score, in which good and bad samples have the same say. "
            "Where do the values come in?",
            "return scores.mean(axis=0)",
        ),
        Mistake(
            "divided-by-values",
            "You divide by the sum of the values, as `np.average` does with its weights. The "
            "estimator divides by the number of samples.",
            "return values @ scores / values.sum()",
        ),
        Mistake(
            "values-along-columns",
            "Your values are lined up with the columns of `scores`, which are the parameters. "
            "Each value belongs to a row.",
            {"values[:, None]": "values"},
        ),
        Mistake(
            "one-number",
            "You average over the parameters as well as the samples. Each parameter needs its own "
            "derivative.",
            {"axis=0": ""},
        ),
    ],
    variants=[
        "return scores.T @ values / len(values)",
        "return [np.mean([v * s for v, s in zip(values, column)]) for column in scores.T]",
    ],
)


def logit_cases(rng: Rng) -> Arguments:
    yield {"x": rng.integers(2, size=1), "logits": values(rng, 2, -1, 1)}
    yield {"x": np.array([2, 0]), "logits": values(rng, 4, -1, 1)}
    yield {"x": rng.integers(3, size=6), "logits": values(rng, 3, -2, 2)}
    yield {"x": rng.integers(5, size=3), "logits": rng.permutation(5) - 2}
    yield {"x": rng.integers(3, size=4), "logits": 800 + values(rng, 3, -1, 1)}


LOGIT = Function(
    "logit_score",
    cases=cornered(
        untidy(logit_cases, "logits"), {"x": np.array([0, 1]), "logits": np.array([9.0, -3, 0])}
    ),
    oracle=lambda x, logits: differences(lambda t: special.log_softmax(t)[x], logits),
    mistakes=[
        Mistake(
            "gradient-of-p",
            "Each of your rows is p(x) times the score, so it is ∇p. We want ∇ log p.",
            {"chosen - softmax(logits)": "(chosen - softmax(logits)) * softmax(logits)[x, None]"},
        ),
        Mistake(
            "own-logit-only",
            "The entry of the pressed button is right, but the others are zero. Every logit is in "
            "the denominator, so every logit affects p(x).",
            {"chosen - softmax(logits)": "chosen * (1 - softmax(logits))"},
        ),
        Mistake(
            "own-probability-everywhere",
            "You subtract the pressed button's probability in every column. Column k is the "
            "derivative by logit k: whose probability does that bring out?",
            {"softmax(logits)": "softmax(logits)[x, None]"},
        ),
        Mistake(
            "sign",
            "Your result is the gradient of −log p. Raising a button's own logit makes it more "
            "likely, so that entry should be positive.",
            {"chosen - softmax(logits)": "softmax(logits) - chosen"},
        ),
        Mistake(
            "logits-for-probabilities",
            "You subtract the logits themselves. Differentiating the logarithm of the sum gives "
            "probabilities.",
            {"softmax(logits)": "logits"},
        ),
        Mistake(
            "overflow",
            "Your result is right until the logits are large, when the exponential overflows. The "
            "given `softmax` subtracts the maximum first.",
            {"softmax(logits)": "np.exp(logits) / np.exp(logits).sum()"},
        ),
        Mistake(
            "every-button-in-every-row",
            "Every row has a 1 added for every button in `x`, as happens with the index `[:, x]`. "
            "Each row belongs to one press.",
            {"np.eye(len(logits))[x]": "np.zeros((len(x), len(logits)))\nchosen[:, x] = 1"},
        ),
    ],
    variants=[
        "return (x[:, None] == np.arange(logits.size)) - softmax(logits)[None]",
        """
        rows = np.tile(-softmax(logits), (len(x), 1))
        for i, button in enumerate(x):
            rows[i, button] += 1
        return rows
        """,
    ],
)


def button_cases(rng: Rng) -> Arguments:
    for k in (2, 3, 5):
        yield {"logits": values(rng, k, -1.5, 1.5), "payoffs": values(rng, k, -4, 8)}
    yield {"logits": values(rng, 4, -1, 1), "payoffs": rng.permutation(9)[:4]}


ENUMERATED = Function(
    "enumerated_gradient",
    cases=cornered(untidy(button_cases, "logits", "payoffs"), {"payoffs": magnified}),
    oracle=lambda logits, payoffs: differences(lambda t: special.softmax(t) @ payoffs, logits),
    mistakes=[
        Mistake(
            "equal-weights",
            "The bug is still there: every button has the same weight. What weight does an "
            "outcome have in an expectation?",
            {"softmax(logits) * payoffs": "payoffs / len(logits)"},
        ),
        Mistake(
            "no-weights",
            "You add up payoff times score with no weights. An expectation counts each outcome in "
            "proportion to its probability.",
            {"softmax(logits) * payoffs": "payoffs"},
        ),
        Mistake(
            "weighted-and-averaged",
            "Your result is K times too small. The probabilities already sum to 1, and "
            "`score_function_gradient` divides by the number of rows as well.",
            {"@ scores": "@ scores / len(logits)"},
        ),
        Mistake(
            "gradient-of-p",
            "The probability enters each of your terms twice, as it would with ∇p in place of "
            "∇ log p. Since ∇p = p ∇ log p, once is enough.",
            {"softmax(logits) *": "softmax(logits) ** 2 *"},
        ),
        Mistake(
            "logits-for-probabilities",
            "You weight the buttons by their logits. An expectation weights them by their "
            "probabilities.",
            {"softmax(logits) *": "logits *"},
        ),
    ],
    variants=[
        "p = softmax(logits)\nreturn p * (payoffs - p @ payoffs)",
        """
        K = len(logits)
        weighted = K * softmax(logits) * payoffs
        return score_function_gradient(weighted, logit_score(np.arange(K), logits))
        """,
    ],
)


def variance_cases(rng: Rng) -> Arguments:
    for k, d, n in [(2, 1, 1), (3, 2, 2), (4, 3, 3), (3, 3, 4)]:
        probs, raw = distribution(rng, k), values(rng, (k, d))
        scores = (raw - probs @ raw).round(6)  # true scores have mean zero
        yield {"probs": probs, "values": values(rng, k, -3, 6), "scores": scores, "n_samples": n}


def variance_over_batches(probs: np.ndarray, f: np.ndarray, scores: np.ndarray, n: int) -> float:
    batches = [list(batch) for batch in product(range(len(probs)), repeat=n)]
    estimates = [f[batch] @ scores[batch] / n for batch in batches]
    weights = [probs[batch].prod() for batch in batches]
    return np.atleast_2d(np.cov(estimates, rowvar=False, ddof=0, aweights=weights)).trace()


VARIANCE = Function(
    "estimator_variance",
    cases=cornered(
        untidy(variance_cases, "values"),
        {"probs": np.array([0.5, 0, 0.25, 0.25])},
        {"values": magnified},
    ),
    oracle=variance_over_batches,
    mistakes=[
        Mistake(
            "standard-deviation",
            "That is the root of the variance: the typical error, not the expected squared error.",
            {"return probs": "return (probs", "/ n_samples": "/ n_samples) ** 0.5"},
        ),
        Mistake(
            "not-centred",
            "Your result is the expected squared length of g(x). The variance measures its "
            "distance from its mean.",
            {"g - probs @ g": "g"},
        ),
        Mistake(
            "equal-weights",
            "Your result treats the outcomes as equally likely, as `np.var` does. Weight them by "
            "`probs`.",
            "return (values[:, None] * scores).var(axis=0).sum() / n_samples",
        ),
        Mistake(
            "unweighted-centre",
            "You measure distances from the plain average of the rows. The mean of g(x) weights "
            "them by `probs` too.",
            {"probs @ g": "g.mean(axis=0)"},
        ),
        Mistake(
            "one-sample",
            "That is the variance of one sample's estimate. What does averaging N of them do?",
            {" / n_samples": ""},
        ),
        Mistake(
            "root-n",
            "You divide by √N. That is how the standard deviation falls; the variance is its "
            "square.",
            {"/ n_samples": "/ n_samples**0.5"},
        ),
        Mistake(
            "mean-of-components",
            "You average the variances of the components. The total variance is their sum.",
            {".sum(": ".mean("},
        ),
        Mistake(
            "lengths-not-squared",
            "You average the lengths of the errors. The variance averages their squared lengths.",
            {"(errors**2).sum(axis=1)": "np.linalg.norm(errors, axis=1)"},
        ),
        Mistake(
            "n-squared",
            "You divide by N². The square of an average does bring in 1/N², but N equal terms are "
            "added up.",
            {"/ n_samples": "/ n_samples**2"},
        ),
    ],
    variants=[
        """
        second = sum(p * v**2 * s @ s for p, v, s in zip(probs, values, scores))
        return (second - np.linalg.norm((probs * values) @ scores) ** 2) / n_samples
        """,
        """
        g = scores.T * values
        centre = np.average(g, axis=1, weights=probs)
        return float(np.sum(probs * (g - centre[:, None]) ** 2)) / n_samples
        """,
    ],
)

COIN_BASELINE = Answer(
    "coin_baseline_by_hand",
    oracle=lambda: optimize.brentq(lambda b: np.diff(coin_estimates(b))[0], 0, 20),
    mistakes=[
        Mistake(
            "expected-payoff",
            "That is J, the expected payoff. It is a good baseline, but work out the two "
            "estimates with it: they still differ.",
            "return 0.25 * 11 + 0.75 * 4",
        ),
        Mistake(
            "midpoint",
            "The midpoint of the payoffs would do if the two scores were equally large. At "
            "θ = 0.25 they are not.",
            "return 7.5",
        ),
        Mistake(
            "tails-sign",
            "That is what one gets if the score of tails is positive. Raising θ makes tails less "
            "likely.",
            "return 14.5",
        ),
    ],
    variants=["return 9.25", "return np.float64(37) / 4"],
)

LEAVE_ONE_OUT = Function(
    "leave_one_out_gradient",
    cases=cornered(untidy(batch_cases, "values"), {"values": magnified}),
    oracle=lambda f, scores: np.cov(f, scores.T)[0, 1:],
    mistakes=[
        Mistake(
            "equal-values-left-out",
            "Your baseline leaves out every sample with the same value. Leave out only the sample "
            "itself, by its position: others may have the same value.",
            """
            others = (values != values[:, None]) @ values
            return (values - others / (len(values) - 1)) @ scores / len(values)
            """,
        ),
        Mistake(
            "batch-mean",
            "Your result is (N − 1)/N of the right one, as when the baseline is the mean of the "
            "whole batch. That is a common variant, but here each sample is left out of its own.",
            {"values - baselines": "values - values.mean()"},
        ),
        Mistake(
            "others-over-n",
            "You divide the sum of the other values by N. How many others are there?",
            {"(len(values) - 1)": "len(values)"},
        ),
        Mistake(
            "own-value-kept",
            "You divide the sum of all N values by N − 1. Take the sample's own value out first.",
            {"(values.sum() - values)": "values.sum()"},
        ),
        Mistake(
            "no-baseline",
            "That is the plain estimate: no baseline has been subtracted from the values.",
            {"values - baselines": "values"},
        ),
        Mistake(
            "sign",
            "Your result has the wrong sign. A sample that beat the others should push its own "
            "probability up.",
            {"values - baselines": "baselines - values"},
        ),
        Mistake("summed", SUMMED, {"scores)": "scores) * len(values)"}),
    ],
    variants=[
        "return (values - values.mean()) @ scores / (len(values) - 1)",
        """
        terms = [(v - np.delete(values, i).mean()) * scores[i] for i, v in enumerate(values)]
        return np.mean(terms, axis=0)
        """,
    ],
)


def table_cases(rng: Rng) -> Iterator[Case]:
    # The steadiest arm, started low, strands a learner that samples with σ² in place of σ.
    settings = [(0.2, 0, 0.4), (3.2, 0, 0.6), (0.5, 100, 0.5), (3.1, -100, 0.45), (0.3, 200, 0.6)]
    for start, bonus, std in settings:
        table = Shuffleboard(float(values(rng, 1, 1, 9)[0]), bonus)
        mean = round(table.first_line + start, 1)
        share = partial(share_of_best, table, std)
        yield Case(
            {"f": table, "mean": mean, "std": std, "alpha": 0.1, "n_samples": 64, "updates": 120}
            | {"rng": RNG},
            note=f"this table's bonus is {bonus}",
            target=Target("share of the best expected points", share, share(mean), 0.95, 0.9),
        )


BONUS = "If the table has a bonus, the estimate needs a baseline."

LEARN = Learner(
    "learn_to_aim",
    cases=table_cases,
    probe=watched_aim,
    wrong={
        "untrained": "return mean",
        "sign-flipped": {"mean + alpha": "mean - alpha"},
        "no-baseline": {"leave_one_out_gradient": "score_function_gradient"},
        "wrong-component": {"gradient[0]": "gradient[1]"},
        "variance-for-std": {"normal(mean, std": "normal(mean, std**2"},
        "own-step-size": {"alpha * gradient": "0.1 * gradient"},
        "one-update-over": {"range(updates)": "range(updates + 1)"},
        "one-update": {"range(updates)": "range(1)"},
        "samples-at-the-first-aim": {"for _": "first = mean\nfor _", "normal(mean": "normal(first"},
    },
    variants=[
        """
        for _ in range(updates):
            z = rng.standard_normal(n_samples)
            points = f(mean + std * z)
            mean += alpha * np.mean((points - points.mean()) * z / std)
        return mean
        """,
        """
        def estimate(theta):
            x = np.array([rng.normal(theta[0], std) for _ in range(n_samples)])
            return leave_one_out_gradient(f(x), normal_score(x, theta[0], std))[:1]
        return gradient_ascent(estimate, np.array([mean]), alpha, 0, updates)[-1, 0]
        """,
    ],
    advice={
        "diverged": "Is each step `alpha` times a mean over the batch, with `std` left as it is?",
        "unmoved": f"Does each round start from the aim that the last one reached? {BONUS}",
        "worse": f"Do you add the step, and use the derivative by μ, which comes first? {BONUS}",
        "short": "Is every round's batch drawn at the current aim, with `std` itself as its "
        f"standard deviation? {BONUS}",
    },
)


def slope_cases(rng: Rng) -> Arguments:
    for slope, n in [(np.square, 2), (np.cos, 3), (np.tanh, 6), (np.square, 5)]:
        z, mean = values(rng, n, -2, 2), float(values(rng, 1, -2, 2)[0])
        yield {"slope": slope, "z": z, "mean": mean, "std": spread(rng)}


ANTIDERIVATIVES: dict[Any, Callable[[np.ndarray], np.ndarray]] = {
    np.square: lambda x: x**3 / 3,
    np.cos: np.sin,
    np.tanh: lambda x: np.log(np.cosh(x)),
}

REPARAMETERISED = Function(
    "reparameterised_gradient",
    cases=cornered(untidy(slope_cases, "z"), {"z": np.array([-3.6])}),
    oracle=lambda slope, z, mean, std: differences(
        lambda t: ANTIDERIVATIVES[slope](t[0] + t[1] * z).mean(), np.array([mean, std])
    ),
    mistakes=[
        Mistake(
            "variance-for-std",
            "You stretch z by the variance σ². A sample is stretched by the standard deviation.",
            {"std * z": "std**2 * z"},
        ),
        Mistake(
            "root-of-std",
            "You stretch z by the root of `std`, as if it were the variance. It is already σ.",
            {"std * z": "std**0.5 * z"},
        ),
        Mistake(
            "slope-at-z",
            "You take the slope at z. The function is applied to the sample x that z stands for.",
            {"mean + std * z": "z"},
        ),
        Mistake(
            "x-for-z",
            "Your second component multiplies by x. The chain rule asks how fast x changes with σ.",
            {"slopes * z": "slopes * (mean + std * z)"},
        ),
        Mistake(
            "averaged-first",
            "Your second component is the mean slope times the mean of z. Multiply sample by "
            "sample, and then average.",
            {"(slopes * z).mean()": "slopes.mean() * z.mean()"},
        ),
        Mistake("summed", SUMMED, {"])": "]) * len(z)"}),
    ],
    variants=[
        "x = z * std + mean\nreturn np.mean(slope(x)), slope(x) @ z / len(z)",
        "return sum(slope(mean + std * e) * np.array([1, e]) for e in z) / z.size",
    ],
)
