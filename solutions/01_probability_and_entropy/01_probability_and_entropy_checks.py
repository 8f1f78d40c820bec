"""Lesson 1: probability and entropy."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import product
from statistics import NormalDist, fmean, pstdev
from typing import Any

import numpy as np
from scipy import stats

from grading.declare import RNG, Answer, Function, Law, Mistake, Puzzle, Sampler
from grading.inputs.corners import cornered
from grading.inputs.numbers import distribution, values
from grading.inputs.untidy import untidy
from rl_helpers.judging.probability_and_entropy import divergence_behaviour

Rng = np.random.Generator
Cases = Iterator[dict[str, Any]]

IN_BITS = "Your result is in bits. The course uses the natural logarithm, which gives nats."
BASE_TEN = "Your result uses logarithms to base 10. Nats need the natural logarithm."
STATES = [*product(range(6), range(4), *[("open", "closed")] * 5)]

COUNT = Answer(
    "count_taxi_states",
    oracle=lambda: (len(STATES[0]), len(STATES), len(STATES[1:])),
    mistakes=[
        Mistake(
            "bridges-as-one-coordinate",
            "You count the bridges as one coordinate. Each of them is a fact of its own.",
            {"1 + 1 + 5": "3"},
        ),
        Mistake(
            "two-times-five",
            "Your cardinality allows the bridges ten settings. Each further bridge doubles the "
            "number, whatever the others do.",
            {"2**5": "2 * 5"},
        ),
        Mistake(
            "bridges-as-one-coordinate-of-ten",
            "You count the bridges as one coordinate with ten settings. Each bridge is a fact of "
            "its own, and doubles the number of states whatever the others do.",
            {"1 + 1 + 5": "3", "2**5": "2 * 5"},
        ),
        Mistake(
            "five-squared",
            "Your cardinality allows the bridges 25 settings, as if there were two bridges with "
            "five settings each. There are five, with two each.",
            {"2**5": "5**2"},
        ),
        Mistake(
            "five-settings",
            "Your cardinality allows the bridges five settings. Any of them may be open or closed, "
            "whatever the others do.",
            {"2**5": "5"},
        ),
        Mistake(
            "no-constraint",
            "The probabilities must sum to 1, so they cannot all be chosen freely.",
            {"states - 1": "states"},
        ),
        Mistake(
            "independent-coordinates",
            "Your parameters describe each coordinate by itself, which is enough only if they are "
            "independent. In general, every whole state has a probability of its own.",
            {"states - 1": "5 + 3 + 5"},
        ),
    ],
    variants=["return [7, 768, 767]", "return np.array([7.0, 24 * 32, 24 * 32 - 1])"],
)


def log_cases(rng: Rng) -> Cases:
    yield {"outcomes": rng.permutation([0, 2, 2, 2, 1]), "n_outcomes": 3}
    yield {"outcomes": rng.permutation([0, 2, 2, 0, 2, 2]), "n_outcomes": 4}
    for size, n in [(8, 5), (25, 6)]:
        yield {"outcomes": rng.choice(n, size, p=distribution(rng, n, zeros=1)), "n_outcomes": n}


EMPIRICAL = Function(
    "empirical_distribution",
    cases=cornered(log_cases, {"outcomes": np.array([2])}),
    oracle=lambda outcomes, n_outcomes: [
        Fraction([*outcomes].count(x), len(outcomes)) for x in range(n_outcomes)
    ],
    mistakes=[
        Mistake("counts", "You return counts. Probabilities sum to 1.", {".mean": ".sum"}),
        Mistake(
            "divided-by-n",
            "You divide by the number of possible outcomes. A share is out of the log's length.",
            {".mean(axis=0)": ".sum(axis=0) / n_outcomes"},
        ),
        Mistake(
            "stops-at-largest",
            "Your result ends at the largest outcome in the log. It needs all K entries, even if "
            "the last outcomes never occurred.",
            "return np.bincount(outcomes) / len(outcomes)",
        ),
        Mistake(
            "unseen-dropped",
            "You leave out the outcomes that never occurred, so the others lose their places. "
            "Entry `x` belongs to outcome `x`.",
            "return np.unique(outcomes, return_counts=True)[1] / len(outcomes)",
        ),
        Mistake(
            "repeats-count-once",
            "An outcome that occurs several times counts only once. With an array as the index, "
            "`+=` adds just once to each entry, however often it is named.",
            "counts = np.zeros(n_outcomes)\ncounts[outcomes] += 1\nreturn counts / len(outcomes)",
        ),
        Mistake(
            "wrong-axis",
            "You average each one-hot vector by itself. Average over the log instead.",
            {"axis=0": "axis=1"},
        ),
    ],
    variants=[
        "return np.bincount(outcomes, minlength=n_outcomes) / outcomes.size",
        "return [np.mean(outcomes == x) for x in range(n_outcomes)]",
    ],
)


def moment_cases(rng: Rng) -> Cases:
    yield {"p": np.array([0.2, 0.8]), "f": np.array([10.0, 0.0])}
    yield {"p": distribution(rng, 3), "f": values(rng, 3, -9, 9)}
    yield {"p": distribution(rng, 5, zeros=1), "f": values(rng, 5, -9, -0.1)}
    yield {"p": distribution(rng, 4), "f": rng.permutation([-7, -2, 1, 12])}
    yield {"p": rng.permutation([1.0, 0, 0]), "f": values(rng, 3)}


def moments_of_a_bag(p: np.ndarray, f: np.ndarray) -> tuple[float, float]:
    """The plain moments of a hundred tickets, shared out as `p` says."""
    bag = np.repeat(f, np.round(100 * p).astype(int)).tolist()
    return fmean(bag), pstdev(bag)


MOMENTS = Function(
    "mean_and_std",
    cases=untidy(moment_cases, "f"),
    oracle=moments_of_a_bag,
    mistakes=[
        Mistake(
            "variance-for-std",
            "Your second number is the variance. The standard deviation has the units of `f`.",
            {"np.sqrt": ""},
        ),
        Mistake(
            "unweighted",
            "You count all outcomes equally. A likelier one should weigh more.",
            "return f.mean(), f.std()",
        ),
        Mistake(
            "unweighted-spread",
            "The mean is right, but the spread ignores `p`. The variance is an expectation too.",
            {"np.sqrt(variance)": "f.std()"},
        ),
        Mistake(
            "unweighted-deviations",
            "The mean is right, but you average the squared deviations equally. They need the same "
            "weights as the values did.",
            {"p @ (f - mean) ** 2": "np.mean((f - mean) ** 2)"},
        ),
        Mistake(
            "not-centred",
            "Your spread is measured from 0. It should be measured from the mean.",
            {"(f - mean)": "f"},
        ),
        Mistake(
            "averaged-twice",
            "You take the average of the products p(x) f(x). The weights already sum to 1, so "
            "there is nothing left to divide by.",
            "mean = np.mean(p * f)\nreturn mean, np.sqrt(np.mean(p * (f - mean) ** 2))",
        ),
    ],
    variants=[
        "m = np.average(f, weights=p)\nreturn [m, (np.dot(p, f * f) - m * m) ** 0.5]",
        """
        m = sum(a * b for a, b in zip(p, f))
        return np.array([m, sum(a * (b - m) ** 2 for a, b in zip(p, f)) ** 0.5])
        """,
    ],
)


def joint_cases(rng: Rng) -> Cases:
    yield {"joint": np.array([[0.1, 0.3], [0.4, 0.2]])}
    for rows, columns, zeros in [(2, 3, 0), (3, 3, 1), (4, 2, 0)]:
        yield {
            "joint": distribution(rng, rows)[:, None] * distribution(rng, (rows, columns), zeros)
        }


CONDITION = Function(
    "condition_on_rows",
    cases=cornered(joint_cases, {"joint": np.array([[0.00019, 0.00076], [0.99905, 0]])}),
    oracle=lambda joint: np.linalg.solve(np.diag([*map(sum, joint)]), joint),
    mistakes=[
        Mistake(
            "other-direction",
            "Your columns sum to 1, so this is p(w | x). Given w, it is a row that remains.",
            {"axis=1": "axis=0"},
        ),
        Mistake(
            "row-sums-along-columns",
            "Broadcasting lines your row sums up with the columns. They need to "
            "stand in a column themselves.",
            {", keepdims=True": ""},
        ),
        Mistake(
            "whole-table",
            "Your result is the joint table again. Its total is 1 already; each row needs its own.",
            {"axis=1, ": ""},
        ),
        Mistake(
            "sum-of-changed-row",
            "The first column is right, but each later entry is divided by the sum of a row that "
            "you have already begun to overwrite. Take the sum before you change the row.",
            """
            table = joint.copy()
            for row in table:
                for x in range(len(row)):
                    row[x] /= row.sum()
            return table
            """,
        ),
        Mistake(
            "multiplied",
            "You multiply by p(w), which is the way from a conditional table to a joint one.",
            {"joint /": "joint *"},
        ),
    ],
    variants=["return [row / sum(row) for row in joint]", "return (joint.T / joint.sum(1)).T"],
)


def density_cases(rng: Rng) -> Cases:
    yield {"x": np.array([1.0, 3.0]), "mean": 1.0, "std": 2.0}
    for low, high in [(0.1, 0.3), (0.5, 0.8), (1.5, 3)]:
        mean, std = float(values(rng, 1)[0]), float(values(rng, 1, low, high)[0])
        yield {"x": (mean + std * values(rng, 4)).round(2), "mean": mean, "std": std}
    yield {"x": np.arange(-2, 3), "mean": float(values(rng, 1, -1, 1)[0]), "std": 1.5}


DENSITY = Function(
    "normal_density",
    cases=cornered(
        untidy(density_cases, "x"), {"x": np.array([0.001, -0.009, 0.1]), "mean": 0.0, "std": 0.002}
    ),
    oracle=lambda x, mean, std: [*map(NormalDist(mean, std).pdf, x)],
    mistakes=[
        Mistake(
            "std-as-variance",
            "Your result treats `std` as the variance. It is σ, not σ².",
            "return np.exp(-((x - mean) ** 2) / (2 * std)) / np.sqrt(2 * np.pi * std)",
        ),
        Mistake(
            "std-not-squared",
            "Your exponent divides the squared distance by σ. Squaring z squares its σ too.",
            {"-(z**2)": "-(z**2) * std"},
        ),
        Mistake(
            "no-minus",
            "Your curve rises away from the mean, where it should fall. The exponent needs its "
            "minus sign, outside the square.",
            {"-(z**2)": "(-z) ** 2"},
        ),
        Mistake(
            "std-under-root",
            "Your factor in front has σ inside the square root. Only 2π belongs there.",
            {"std * np.sqrt(2": "np.sqrt(std * 2"},
        ),
        Mistake(
            "no-std-in-front",
            "Your bell is equally high for every σ, so its area cannot always be 1.",
            {"std * np.sqrt": "np.sqrt"},
        ),
        Mistake(
            "root-multiplies",
            "You multiply by √(2π) where you should divide. Python reads `a / b * c` as "
            "`(a / b) * c`.",
            {"(std * np.sqrt(2 * np.pi))": "std * np.sqrt(2 * np.pi)"},
        ),
        Mistake(
            "variance-multiplies",
            "Your exponent is multiplied by σ² where it should be divided. Python reads "
            "`a / 2 * b` as `(a / 2) * b`.",
            {"/ std": "* std"},
        ),
        Mistake("no-half", "Your bell is too narrow: the exponent lacks its half.", {" / 2)": ")"}),
    ],
    variants=[
        "from scipy.stats import norm\nreturn norm(mean, std).pdf(x)",
        """
        import math
        scale = math.sqrt(math.tau * std**2)
        return [math.exp(-0.5 * (point - mean) ** 2 / std**2) / scale for point in x]
        """,
    ],
)


def trip_cases(rng: Rng) -> Cases:
    """No variance or distance is near 1, where a square root would make no difference.

    There are always two trips, because SciPy's `rvs` turns an array of one into a bare number.
    The last case has a trip so short that its time is often negative.
    """
    for short, low, high in [((4, 6), 4, 6), ((4, 6), 0.1, 0.2), ((0.1, 0.2), 7, 9)]:
        yield {
            "distances": rng.permutation([*values(rng, 1, *short), *values(rng, 1, 14, 20)]),
            "mean_per_km": float(values(rng, 1, 2, 4)[0]),
            "variance_per_km": float(values(rng, 1, low, high)[0]),
            "rng": RNG,
        }


def trip_law(
    d: np.ndarray,
    m: float,
    v: float,
    _rng: Rng,
    spread: Callable[[np.ndarray, float], Any] = lambda d, v: np.sqrt(v * d),
    shared: bool = False,
) -> Law:
    """The law of two times and of their difference, which exposes shared noise."""
    weights = np.array([[1.0, 0, 1], [0, 1, -1]])
    stds = np.broadcast_to(spread(d, v), d.shape)
    actual = abs(stds @ weights) + 1e-9 if shared else np.sqrt(stds**2 @ weights**2)
    offsets = np.sqrt(v * d @ weights**2)[:, None] * [-2, -0.7, 0.7, 2]
    below = stats.norm.cdf(offsets / actual[:, None])
    return Law(np.diff(below, prepend=0, append=1), (m * d @ weights)[:, None] + offsets, weights)


TRIP_STD = "np.sqrt(variance_per_km * distances)"

TRIP_TIMES = Sampler(
    "sample_trip_times",
    cases=trip_cases,
    law=trip_law,
    mistakes=[
        Mistake(
            "variance-for-std",
            "Your times are spread as if the variance were the standard deviation. N(μ, σ²) shows "
            "the variance, but NumPy asks for σ.",
            {"np.sqrt": ""},
            partial(trip_law, spread=lambda d, v: v * d),
        ),
        Mistake(
            "root-of-distance-only",
            "Your spread grows with the distance as it should, but you use `variance_per_km` as if "
            "it were a standard deviation.",
            {TRIP_STD: "variance_per_km * np.sqrt(distances)"},
            partial(trip_law, spread=lambda d, v: v * np.sqrt(d)),
        ),
        Mistake(
            "stds-add",
            "Your standard deviation grows in proportion to the distance. It is the variance that "
            "does so.",
            {TRIP_STD: "np.sqrt(variance_per_km) * distances"},
            partial(trip_law, spread=lambda d, v: np.sqrt(v) * d),
        ),
        Mistake(
            "same-spread",
            "Every trip of yours has the spread of a single kilometre. A longer trip gathers more "
            "delays.",
            {TRIP_STD: "np.sqrt(variance_per_km)"},
            partial(trip_law, spread=lambda d, v: np.sqrt(v)),
        ),
        Mistake(
            "one-draw-for-all",
            "Each time is right by itself, but your trips are all early or all late together. "
            "Every trip needs a random number of its own.",
            f"return mean_per_km * distances + {TRIP_STD} * rng.normal()",
            partial(trip_law, shared=True),
        ),
    ],
    variants=[
        """
        noise = rng.standard_normal(len(distances))
        return distances * mean_per_km + noise * (distances * variance_per_km) ** 0.5
        """,
        "return [rng.normal(d * mean_per_km, (d * variance_per_km) ** 0.5) for d in distances]",
        f"""
        from scipy.stats import norm
        return norm.rvs(mean_per_km * distances, {TRIP_STD}, random_state=rng)
        """,
    ],
)


def entropy_cases(rng: Rng) -> Cases:
    yield {"p": distribution(rng, 2)}
    yield {"p": np.array([0.2, 0.3, 0.5])}
    yield {"p": distribution(rng, 3, zeros=1)}
    yield {"p": rng.permutation([1.0, 0, 0, 0])}
    yield {"p": np.full(5, 0.2)}
    yield {"p": distribution(rng, 8, zeros=2)}
    yield {"p": rng.permutation([0.9, 0.0995, 0.0005])}


ENTROPY = Function(
    "entropy",
    cases=cornered(entropy_cases, {"p": np.array([0.0002, 0.9994, 0.0004])}),
    oracle=stats.entropy,
    mistakes=[
        Mistake(
            "zero-log-zero",
            "Your function fails when a probability is 0, because it takes the logarithm of that "
            "entry. An impossible outcome should add nothing.",
            {"p[p > 0]": "p"},
        ),
        Mistake("bits", IN_BITS, {"np.log": "np.log2"}),
        Mistake(
            "bits-and-zero-log-zero",
            f"{IN_BITS} Your function also fails when a probability is 0.",
            {"np.log": "np.log2", "p[p > 0]": "p"},
        ),
        Mistake("base-ten", BASE_TEN, {"np.log": "np.log10"}),
        Mistake(
            "sign",
            "Your result has the wrong sign. The logarithm of a probability is at most 0, and "
            "information is at least 0.",
            {"-np.sum": "np.sum"},
        ),
        Mistake(
            "unweighted",
            "You add up the information of all the outcomes equally. Entropy is an expectation: "
            "each counts as often as it happens.",
            {"possible * ": ""},
        ),
        Mistake(
            "averaged-twice",
            "You average the terms where you should add them. The probabilities are already the "
            "weights of an average.",
            {"np.sum": "np.mean"},
        ),
        Mistake(
            "zero-ends-all",
            "You return 0 whenever any probability is 0. Only that outcome's term is 0; the others "
            "still count.",
            "return -np.sum(p * np.log(p)) if p.all() else 0.0",
        ),
        Mistake(
            "terms",
            "You return a term for each outcome. The entropy is their sum.",
            {"np.sum": ""},
        ),
    ],
    variants=[
        "import math\nreturn sum(x * math.log(1 / x) for x in p if x)",
        "return -p @ np.log(p + 1e-8)",
        "return -np.nansum(p * np.log(p))",
        "from scipy.special import entr\nreturn entr(p).sum()",
    ],
)


def pair_cases(rng: Rng) -> Cases:
    yield {"p": np.array([0.5, 0.5]), "q": np.array([0.9, 0.1])}
    for n in (3, 6):
        yield {"p": distribution(rng, n), "q": distribution(rng, n)}
    yield {"p": distribution(rng, 3, zeros=1), "q": distribution(rng, 3)}
    p, q = np.insert(distribution(rng, (2, 3)), rng.integers(4), 0, axis=1)
    yield {"p": p, "q": q}
    yield {"p": p, "q": p.copy()}


RARE = {"p": np.array([0.0005, 0.4, 0.5995]), "q": np.array([0.8, 0.1995, 0.0005])}

CROSS_ENTROPY = Function(
    "cross_entropy",
    cases=cornered(pair_cases, RARE),
    oracle=lambda p, q: stats.entropy(p) + stats.entropy(p, q),
    mistakes=[
        Mistake(
            "swapped",
            "Your result is H(q, p). The truth says how often an outcome occurs, and the model "
            "says how surprising it is.",
            "return -np.sum(q[p > 0] * np.log(p[p > 0]))",
        ),
        Mistake(
            "swapped-with-its-mask",
            "You have exchanged the two distributions. The weights come from the truth `p`, and "
            "the model `q` goes inside the logarithm.",
            "return -np.sum(q[q > 0] * np.log(p[q > 0]))",
        ),
        Mistake(
            "two-masks",
            "Your function fails when the model allows an outcome that never occurs. Do you leave "
            "the same outcomes out of both arrays?",
            "return -np.sum(p[p > 0] * np.log(q[q > 0]))",
        ),
        Mistake(
            "mask-from-the-shortened-array",
            "Your function fails when `p` holds a 0, because an index no longer fits its array. "
            "Do you shorten `p` first, and then use it to pick from `q`?",
            "p = p[p > 0]\nq = q[p > 0]\nreturn -np.sum(p * np.log(q))",
        ),
        Mistake(
            "swapped-without-a-mask",
            "Your result is H(q, p), and the model should be the one inside the logarithm. Once it "
            "is, you will also need to leave out the outcomes that cannot happen.",
            "return -np.sum(q * np.log(p))",
        ),
        Mistake(
            "zero-log-zero",
            "Your function fails when both distributions give an outcome probability 0. Leave out "
            "what cannot happen before you take the logarithm.",
            "return -np.sum(p * np.log(q))",
        ),
        Mistake("bits", IN_BITS, {"np.log": "np.log2"}),
        Mistake(
            "sign",
            "Your result has the wrong sign. Surprise is minus the logarithm.",
            {"-np.sum": "np.sum"},
        ),
        Mistake(
            "excess-only",
            "Your result is H(p, q) − H(p), only the surprise that the model adds. We want all of "
            "it, so `q` stands alone inside the logarithm.",
            {"q[possible]": "q[possible] / p[possible]"},
        ),
        Mistake(
            "entropy-of-truth",
            "Your result is the entropy of `p`, and ignores the model. Whose surprise is it?",
            {"q[possible]": "p[possible]"},
        ),
    ],
    variants=[
        "import math\nreturn -sum(a * math.log(b) for a, b in zip(p, q) if b != 0)",
        "return -np.dot(p, np.log(np.clip(q, 1e-12, 1)))",
        "from scipy.special import xlogy\nreturn -xlogy(p, q).sum()",
    ],
)

UPSIDE_DOWN = {"p[keep] / q[keep]": "q[keep] / p[keep]"}

DIVERGENCE = Function(
    "kl_divergence",
    cases=cornered(pair_cases, RARE),
    oracle=stats.entropy,
    mistakes=[
        Mistake(
            "both-bugs",
            "Both bugs are still there. Your result is negative for two different coins, which a "
            "divergence never is: begin with that.",
            UPSIDE_DOWN | {"p > 0": "q > 0"},
        ),
        Mistake(
            "upside-down",
            "The zeros are dealt with, but the sign is wrong. Compare the ratio with the "
            "definition.",
            UPSIDE_DOWN,
        ),
        Mistake(
            "mask-from-model",
            "The formula is right, but it meets 0 log 0 when the model allows an outcome that "
            "never occurs. Which distribution says which terms to leave out?",
            {"p > 0": "q > 0"},
        ),
        Mistake(
            "reversed",
            "Your result is the divergence in the other direction. The weights come from `p`.",
            "return np.sum(q[p > 0] * np.log(q[p > 0] / p[p > 0]))",
        ),
        Mistake(
            "reversed-with-its-mask",
            "You compute KL(q ‖ p). The expectation should be under the truth, `p`.",
            "return np.sum(q[q > 0] * np.log(q[q > 0] / p[q > 0]))",
        ),
        Mistake("bits", IN_BITS, {"np.log": "np.log2"}),
    ],
    variants=[
        "return cross_entropy(p, q) - entropy(p)",
        "keep = (q > 0) & (p > 0)\nreturn -np.sum(p[keep] * np.log(q[keep] / p[keep]))",
        "return p @ np.log((p + 1e-10) / (q + 1e-10))",
    ],
)

COINS = Puzzle(
    "lopsided_coins",
    behaviour=divergence_behaviour,
    wanted="KL(p ‖ q) is at least twice KL(q ‖ p)",
    mistakes=[
        Mistake("same", "Both divergences are then 0. The coins must differ.", "return 0.5, 0.5"),
        Mistake(
            "mirror-images",
            "Coins that mirror each other are equally wrong about each other, however far apart "
            "they are. Let one be much surer of itself than the other.",
            "return 0.99, 0.01",
        ),
        Mistake(
            "wrong-way-round",
            "In KL(p ‖ q), outcomes come from p and the surprise is q's. Which of the two should "
            "be the overconfident one?",
            "return 0.01, 0.5",
        ),
        Mistake(
            "too-mild",
            "That is the right direction. Make q more nearly rule out something that p often does.",
            "return 0.5, 0.1",
        ),
    ],
    variants=["return [0.6, 0.99]", "return np.array([0.4, 0.02])"],
)


def logit_cases(rng: Rng) -> Cases:
    yield {"logits": values(rng, 2)}
    yield {"logits": rng.permutation([-2, 0, 1])}
    yield {"logits": values(rng, (2, 3))}
    yield {"logits": values(rng, (3, 3))}
    yield {"logits": 1000 + values(rng, 3)}
    yield {"logits": -1000 + values(rng, 3)}
    yield {"logits": rng.permutation([-3000, 1000, 1000]) + values(rng, 3)}
    yield {"logits": values(rng, (3, 2)) + rng.permutation([[-2000], [0], [2000]])}


def in_decimals(logits: np.ndarray) -> Any:
    """The plain formula, in numbers whose exponents do not run out."""
    if logits.ndim > 1:
        return [*map(in_decimals, logits)]
    weights = [Decimal(z).exp() for z in logits.tolist()]
    return [weight / sum(weights) for weight in weights]


ROW_MAX = "logits.max(axis=-1, keepdims=True)"
ROW_SUM = "sum(axis=-1, keepdims=True)"

SOFTMAX = Function(
    "softmax",
    cases=cornered(untidy(logit_cases, "logits"), {"logits": np.array([[0.5, -1, 2]])}),
    oracle=in_decimals,
    mistakes=[
        Mistake(
            "overflow",
            "Your formula is right, but its exponentials overflow for large logits and vanish for "
            "very negative ones. Shift the logits first.",
            {f" - {ROW_MAX}": ""},
        ),
        Mistake(
            "plain-formula",
            "This is right for a vector of small logits. Two things remain: the exponentials of "
            "large logits overflow, and each row of a table needs a sum of its own.",
            {f" - {ROW_MAX}": "", ROW_SUM: "sum()"},
        ),
        Mistake(
            "one-shift-for-all-rows",
            "You shift every row by the largest logit of the whole table, so a much lower row "
            "underflows to 0/0. Each row needs its own maximum.",
            {ROW_MAX: "logits.max()"},
        ),
        Mistake(
            "shift-below-maximum",
            "Your shift, such as the mean or the minimum, can leave a logit far above 0, and its "
            "exponential overflows. Which shift never does?",
            {"logits.max": "logits.mean"},
        ),
        Mistake(
            "whole-table",
            "You treat a table as one long vector, so that it sums to 1 as a whole. Each row is a "
            "distribution of its own.",
            {ROW_MAX: "logits.max()", ROW_SUM: "sum()"},
        ),
        Mistake(
            "one-sum-for-all-rows",
            "Each row has its own shift, but you divide by the sum of the whole table. Each row "
            "needs its own sum too.",
            {ROW_SUM: "sum()"},
        ),
        Mistake(
            "scaled",
            "You divide the logits by the largest in size, which changes their differences and so "
            "the probabilities. Only adding or subtracting a constant leaves them alone.",
            {f"- {ROW_MAX}": "/ abs(logits).max(axis=-1, keepdims=True)"},
        ),
        Mistake(
            "wrong-axis",
            "Your columns sum to 1. It should be the rows, which run along the last axis.",
            {ROW_MAX: "logits.max(axis=0)", ROW_SUM: "sum(axis=0)"},
        ),
        Mistake(
            "no-keepdims",
            "Vectors work, but in a table your rows' maxima and sums are lined up with the "
            "columns. Keep the axis that you reduce.",
            {ROW_MAX: "logits.max(axis=-1)", ROW_SUM: "sum(axis=-1)"},
        ),
        Mistake(
            "clipped",
            "Large logits all get the same probability from you, as if they had been clipped. That "
            "destroys their differences, which a shift would keep.",
            {f"logits - {ROW_MAX}": "np.clip(logits, -500, 500)"},
        ),
    ],
    variants=[
        "return np.exp(logits - np.logaddexp.reduce(logits, axis=-1)[..., None])",
        "from scipy import special\nreturn special.softmax(logits, axis=-1)",
        """
        import math
        if logits.ndim == 2:
            return [softmax(row) for row in logits]
        weights = [math.exp(z - max(logits)) for z in logits]
        return [weight / sum(weights) for weight in weights]
        """,
    ],
)
