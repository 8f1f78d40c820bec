"""Appendix A1: supervised learning."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from statistics import mean
from typing import Any

import numpy as np
from scipy import optimize, special, stats

from grading.declare import Answer, Case, Function, Mistake
from grading.inputs.corners import cancelling, cornered, first_row, magnified
from grading.inputs.numbers import values
from grading.inputs.untidy import untidy
from rl_helpers.checking.gradients import loss_and_gradient
from rl_helpers.judging.supervised_learning import by_hand
from rl_helpers.networks import Network, forward

Rng = np.random.Generator
Arguments = Iterator[dict[str, Any]]

SUMMED = "Your result is N times too large: it sums over the examples. The loss is their mean."
NO_TWO = (
    "Your result is half the right one. Some books halve the squared error to lose the factor "
    "that differentiating a square brings down; this loss is not halved."
)
UPHILL = (
    "Your result has the wrong sign. The gradient of a loss points towards more loss, so its "
    "error is the prediction less the target."
)
LIKELIHOOD = "Your result has the wrong sign: it is the log-likelihood. The loss is its negative."


def slopes(loss: Callable[[], float], parameter: np.ndarray, h: float = 1e-5) -> np.ndarray:
    """Central finite differences, by nudging in place an array that `loss` reads."""
    result = np.zeros(parameter.shape)
    for index in np.ndindex(parameter.shape):
        centre = parameter[index]
        for sign in (1, -1):
            parameter[index] = centre + sign * h
            result[index] += sign * loss() / (2 * h)
        parameter[index] = centre
    return result


def mass_cases(rng: Rng) -> Arguments:
    for n, low in [(2, 0.5), (4, 0.5), (7, -3)]:
        x = values(rng, n, low, 4)
        yield {"x": x, "y": (rng.uniform(1.5, 4) * x + values(rng, n, -1, 1)).round(1)}


MASS = Function(
    "fit_mass",
    cases=cornered(untidy(mass_cases, "y"), {"x": lambda x: -x}, {"x": lambda x: x / 100}),
    oracle=lambda x, y: np.linalg.lstsq(x[:, None], y)[0][0],
    mistakes=[
        Mistake(
            "mean-of-ratios",
            "You average the ratios y/x. That is an estimate, but not the one with the least "
            "squared error: it magnifies the noise wherever x is small.",
            "return np.mean(y / x)",
        ),
        Mistake(
            "ratio-of-sums",
            "Your mass makes the errors sum to zero. In the derivative, the chain rule multiplies "
            "each error by something first.",
            "return y.sum() / x.sum()",
        ),
        Mistake(
            "with-intercept",
            "That is the slope of the best line with an intercept. This model has none: no "
            "acceleration, no force.",
            "return np.polyfit(x, y, 1)[0]",
        ),
        Mistake(
            "other-way-round",
            "You have fitted x as a multiple of y. The model predicts the force from the "
            "acceleration.",
            {"(x @ x)": "(y @ y)"},
        ),
        Mistake(
            "square-of-sum",
            "You divide by the square of the sum of the accelerations. The derivative gives the "
            "sum of their squares.",
            {"(x @ x)": "x.sum() ** 2"},
        ),
    ],
    variants=[
        "return sum(a * f for a, f in zip(x, y)) / sum(a**2 for a in x)",
        "return np.average(y / x, weights=x**2)",
    ],
)


def best_constant(power: int) -> float:
    outputs = np.array([1, 2, 4, 5, 18])
    return min(np.arange(2001) / 100, key=lambda theta: np.sum(abs(theta - outputs) ** power))


CONSTANTS = Answer(
    "best_constants_by_hand",
    oracle=lambda: (best_constant(2), best_constant(1)),
    mistakes=[
        Mistake(
            "swapped",
            "Check the order. Which loss is more upset by one distant point?",
            "return 4, 6",
        ),
        Mistake(
            "mean-twice",
            "The first is right. For the second, count the points on each side of your answer: "
            "would a small move bring it closer to more points than it leaves?",
            "return 6, 6",
        ),
        Mistake(
            "midrange",
            "Your second number makes the largest distance as small as possible. The loss is the "
            "mean of all five distances.",
            "return 6, 9.5",
        ),
        Mistake(
            "losses",
            "Those are the least losses. Return the constants that attain them.",
            "return 38, 4",
        ),
    ],
    variants=["return [6.0, 4.0]", "y = [1, 2, 4, 5, 18]\nreturn np.mean(y), np.median(y)"],
)


def table_cases(rng: Rng) -> Arguments:
    yield {"x": np.array([1, 0, 1]), "y": values(rng, 3), "size": 2}
    yield {"x": np.array([1, 2, 2, 1, 1, 3, 3]), "y": np.array([0, 0, 1, 0, 1, 0, 0]), "size": 4}
    yield {"x": rng.choice([0, 2, 3], 9), "y": values(rng, 9), "size": 6}
    yield {"x": rng.permutation(12) % 3, "y": values(rng, 12, -3, -0.1), "size": 3}


TABLE = Function(
    "tabular_estimate",
    cases=cornered(table_cases, {"y": cancelling}),
    oracle=lambda x, y, size: [
        mean([Fraction(float(v)) for v in y[x == j]] or [Fraction(0)]) for j in range(size)
    ],
    mistakes=[
        Mistake(
            "sums",
            "Each of your entries is the sum of its examples. It should be their mean.",
            "return np.bincount(x, y, size)",
        ),
        Mistake(
            "over-all-examples",
            "You divide each entry's total by the number of all examples. Divide by the number "
            "that went into that total.",
            {"np.maximum(counts, 1)": "len(x)"},
        ),
        Mistake(
            "last-example",
            "Each entry keeps only its last example. With an array as the index, both `=` and "
            "`+=` write just once to an entry that is named several times.",
            "table = np.zeros(size)\ntable[x] = y\nreturn table",
        ),
        Mistake(
            "empty-is-nan",
            "An entry with no examples is 0/0 in your table. It should be 0.",
            {"np.maximum(counts, 1)": "counts"},
        ),
        Mistake(
            "table-too-short",
            "Your table ends at the largest input that was seen. It should have `size` entries.",
            "return np.bincount(x, y) / np.maximum(np.bincount(x), 1)",
        ),
    ],
    variants=[
        "return [y[x == j].mean() if j in x else 0 for j in range(size)]",
        """
        table, seen = np.zeros((2, size))
        for j, target in zip(x, y):
            seen[j] += 1
            table[j] += (target - table[j]) / seen[j]
        return table
        """,
    ],
)


def neighbour_cases(rng: Rng) -> Arguments:
    for n, q in [(3, 2), (4, 4), (7, 5), (5, 9)]:
        # Midpoints between examples are multiples of 0.05, and no query is.
        queries = (values(rng, q, -3.5, 3.5) + 0.02).round(2)
        yield {"x": values(rng, n), "y": values(rng, n, -9, 9), "queries": queries}


NEIGHBOUR = Function(
    "nearest_neighbour",
    cases=cornered(
        untidy(neighbour_cases, "y", queries=lambda case: case["x"][::-1].copy()),
        {"x": lambda x: 1000 * x, "queries": lambda x: 1000 * x + 7},
        {"x": lambda x: x / 100, "queries": lambda x: x / 100 + 0.00007},
    ),
    oracle=lambda x, y, queries: [min(zip((x - q) ** 2, y))[1] for q in queries],
    mistakes=[
        Mistake(
            "signed-distance",
            "Every query gets the output of the largest x, as happens when differences keep their "
            "sign. A distance is never negative.",
            {"np.abs": ""},
        ),
        Mistake(
            "signed-distance-reversed",
            "Every query gets the output of the smallest x, as happens when differences keep "
            "their sign. A distance is never negative.",
            {"np.abs": "-"},
        ),
        Mistake(
            "index",
            "You return the position of the nearest example. The prediction is its output.",
            {"y[distances.argmin(axis=1)]": "distances.argmin(axis=1)"},
        ),
        Mistake(
            "nearest-input",
            "You return the nearest example's input. The prediction is its output.",
            {"y[": "x["},
        ),
        Mistake(
            "furthest",
            "You use the example that is furthest from each query.",
            {"argmin": "argmax"},
        ),
        Mistake(
            "wrong-axis",
            "You find the nearest query to each example. Search along the other axis.",
            {"axis=1": "axis=0"},
        ),
    ],
    variants=[
        "return [y[np.argsort(abs(x - q))[0]] for q in queries]",
        """
        order = x.argsort()
        return y[order][np.searchsorted((x[order][1:] + x[order][:-1]) / 2, queries)]
        """,
    ],
)


def split_cases(rng: Rng) -> Arguments:
    for n, m, degree in [(3, 2, 1), (6, 5, 2), (8, 6, 3), (4, 3, 0)]:
        x_train, x_val = np.split(values(rng, n + m, -1.5, 1.5), [n])
        y_train, y_val = np.split(values(rng, n + m), [n])
        yield {"x_train": x_train, "y_train": y_train, "x_val": x_val, "y_val": y_val} | {
            "degree": degree
        }


def by_pseudoinverse(
    x: np.ndarray, y: np.ndarray, x_val: np.ndarray, y_val: np.ndarray, degree: int
) -> list[float]:
    weights = np.linalg.pinv(np.vander(x, degree + 1)) @ y
    splits = [(x, y), (x_val, y_val)]
    return [math.dist(np.vander(a, degree + 1) @ weights, b) ** 2 / len(b) for a, b in splits]


POLYNOMIAL = Function(
    "polynomial_errors",
    cases=split_cases,
    oracle=by_pseudoinverse,
    mistakes=[
        Mistake(
            "refits",
            "You fit a second polynomial to the validation set, which makes it another training "
            "set. It should test the polynomial that you already have.",
            {"fit, x_val": "np.polyfit(x_val, y_val, degree), x_val"},
        ),
        Mistake(
            "fits-to-both",
            "You fit to both sets together. The validation examples say how the fit does on new "
            "data only if it has never seen them.",
            {"(x_train, y_train,": "(np.r_[x_train, x_val], np.r_[y_train, y_val],"},
        ),
        Mistake(
            "summed",
            "You return sums of squared errors. Sets of different sizes can be compared only by "
            "their means.",
            {"training, validation": "training * len(x_train), validation * len(x_val)"},
        ),
        Mistake(
            "root",
            "You return the roots of the mean squared errors. Leave them squared.",
            {"training, validation": "training**0.5, validation**0.5"},
        ),
        Mistake(
            "swapped",
            "The two errors are right, but the training error comes first.",
            {"training, validation": "validation, training"},
        ),
        Mistake(
            "square-of-mean",
            "You square the mean of the errors, in which they cancel. Square each one first.",
            {"- y_train) ** 2)": "- y_train)) ** 2", "- y_val) ** 2)": "- y_val)) ** 2"},
        ),
        Mistake(
            "one-size-for-both",
            "The training error is right, but you divide the validation set's sum by the size of "
            "the training set.",
            {"training, validation": "training, validation * len(x_val) / len(x_train)"},
        ),
    ],
    variants=[
        """
        p = np.polynomial.Polynomial.fit(x_train, y_train, degree)
        return [((p(x) - y) ** 2).mean() for x, y in [(x_train, y_train), (x_val, y_val)]]
        """,
        """
        p = np.poly1d(np.polyfit(x_train, y_train, degree))
        a, b = y_train - p(x_train), y_val - p(x_val)
        return np.array([a @ a / len(a), b @ b / len(b)])
        """,
    ],
)


def normal_cases(rng: Rng) -> Arguments:
    for n in (1, 3, 6):
        y, centre = values(rng, (2, n))
        yield {"y": y, "mean": centre, "log_std": values(rng, n, -1, 0.9)}


REGRESSION = Function(
    "regression_nll",
    cases=cornered(
        untidy(normal_cases, "y", "log_std"),
        {"log_std": lambda x: np.resize([4.0, -6.0], x.shape)},
        # A loss below 0.
        lambda x: {"y": x["mean"] + 0.01, "log_std": lambda old: np.full(old.shape, -3.5)},
    ),
    oracle=lambda y, centre, log_std: -stats.norm.logpdf(y, centre, np.exp(log_std)).mean(),
    mistakes=[
        Mistake("summed", SUMMED, {"np.mean": "np.sum"}),
        Mistake("sign", LIKELIHOOD, {"np.mean": "-np.mean"}),
        Mistake(
            "std-for-variance",
            "You divide the squared error by 2σ. It is divided by twice the variance, σ².",
            {"np.exp(log_std)": "np.exp(log_std / 2)"},
        ),
        Mistake(
            "log-std-for-std",
            "You divide by `log_std` as if it were σ. It is the logarithm of σ.",
            {"np.exp(log_std)": "log_std"},
        ),
        Mistake(
            "no-log-std",
            "The term log σ is missing. Without it, a model could lower its loss just by claiming "
            "an enormous σ.",
            {" + log_std": ""},
        ),
        Mistake(
            "no-constant",
            "You have left out ½ log 2π. It does not affect training, but this exercise asks for "
            "the whole NLL.",
            {" + np.log(2 * np.pi) / 2": ""},
        ),
        Mistake(
            "times-variance",
            "You multiply the squared error by σ² where you should divide. In Python, `a / 2 * b` "
            "is `(a / 2) * b`.",
            {"/ np.exp(log_std)": "* np.exp(log_std)"},
        ),
        Mistake(
            "pi-outside-log",
            "Your constant is (½ log 2) times π. The π belongs inside the logarithm.",
            {"np.log(2 * np.pi)": "np.log(2) * np.pi"},
        ),
        Mistake(
            "no-half",
            "You divide the squared error by σ². It is divided by 2σ².",
            {"z**2 / 2": "z**2"},
        ),
    ],
    variants=[
        """
        var = np.exp(2 * log_std)
        return 0.5 * (np.log(2 * np.pi * var) + (y - mean) ** 2 / var).mean()
        """,
        """
        from scipy.stats import norm
        return -sum(norm(m, np.e**s).logpdf(v) for v, m, s in zip(y, mean, log_std)) / len(y)
        """,
    ],
)


def label_cases(rng: Rng) -> Arguments:
    for n, k in [(1, 2), (2, 3), (3, 3), (5, 4)]:
        yield {"logits": values(rng, (n, k)), "labels": rng.permutation(max(n, k))[:n] % k}
    far_apart = values(rng, (2, 3)) + np.array([[2000], [-1000]])
    yield {"logits": far_apart, "labels": rng.integers(3, size=2)}
    yield {"logits": values(rng, (2, 3)) + np.array([900, 0, 0]), "labels": np.array([0, 2])}


CLASSIFICATION = Function(
    "classification_nll",
    cases=untidy(label_cases, "logits"),
    oracle=lambda logits, labels: mean(
        -float(special.log_softmax(row)[label]) for row, label in zip(logits, labels)
    ),
    mistakes=[
        Mistake("summed", SUMMED, {"np.mean": "np.sum"}),
        Mistake("sign", LIKELIHOOD, {"np.mean": "-np.mean"}),
        Mistake(
            "overflow",
            "Your result is right until the logits are large, when the exponential overflows. "
            "Shift each row first.",
            {" - logits.max(axis=1, keepdims=True)": ""},
        ),
        Mistake(
            "one-maximum",
            "You subtract the maximum of the whole array, so a row far below it turns to zeros. "
            "Each row needs its own.",
            {"axis=1, keepdims=True": ""},
        ),
        Mistake(
            "log-of-softmax",
            "A very small probability rounds to 0 before you take its logarithm. The formula "
            "gives the logarithm without ever forming the probability.",
            "return -np.log(softmax_rows(logits)[np.arange(len(labels)), labels]).mean()",
        ),
        Mistake(
            "every-label-in-every-row",
            "You read every label's column in every row, as `z[:, labels]` does. Each row has "
            "one label of its own.",
            {"z[np.arange(len(z)), labels]": "z[:, labels]"},
        ),
        Mistake(
            "mean-over-classes",
            "Your result is K times too small. Each example has one term, so divide by the number "
            "of examples only.",
            {"labels])": "labels]) / z.shape[1]"},
        ),
        Mistake(
            "shifted-in-one-term",
            "You subtract each row's maximum inside the sum, but not from the label's logit. The "
            "shift cancels only if both terms have it.",
            {"- z[np": "- logits[np"},
        ),
    ],
    variants=[
        """
        from scipy.special import logsumexp
        return sum(logsumexp(row) - row[k] for row, k in zip(logits, labels)) / len(labels)
        """,
        """
        log_p = logits - np.logaddexp.reduce(logits, axis=1)[:, None]
        return -(np.eye(logits.shape[1])[labels] * log_p).sum(axis=1).mean()
        """,
    ],
)


def logistic_cases(rng: Rng) -> Arguments:
    for n, d, k, seen in [(2, 1, 2, 2), (3, 3, 3, 3), (5, 2, 3, 3), (3, 2, 4, 2)]:
        W, b, X = values(rng, (d, k), -1, 1), values(rng, k, -1, 1), values(rng, (n, d), -2, 2)
        yield {"W": W, "b": b, "X": X, "labels": rng.permutation(n) % seen}


def logistic_slopes(W: np.ndarray, b: np.ndarray, X: np.ndarray, labels: np.ndarray) -> Any:
    def loss() -> float:
        return -special.log_softmax(X @ W + b, axis=1)[range(len(X)), labels].mean()

    return slopes(loss, W), slopes(loss, b)


LOGISTIC = Function(
    "logistic_gradient",
    cases=cornered(logistic_cases, {"X": lambda X: 10 * X}),
    oracle=logistic_slopes,
    mistakes=[
        Mistake("summed", SUMMED, {" / len(X)": ""}),
        Mistake("sign", UPHILL, {"delta = ": "delta = -"}),
        Mistake(
            "no-softmax",
            "You subtract the labels from the logits. P holds the probabilities.",
            {"softmax_rows": ""},
        ),
        Mistake(
            "no-bias",
            "Your probabilities are computed without the bias `b`.",
            {" + b": ""},
        ),
        Mistake(
            "bias-averaged-twice",
            "The gradient of `W` is right, but that of `b` is N times too small. Δ has already "
            "been divided by N.",
            {"delta.sum": "delta.mean"},
        ),
        Mistake(
            "labels-as-numbers",
            "You subtract the labels' numbers from the probabilities. Y has a one-hot row for "
            "each label.",
            {"np.eye(len(b))[labels]": "labels[:, None]"},
        ),
    ],
    variants=[
        """
        P = softmax_rows(X.dot(W) + b)
        P[np.arange(len(X)), labels] -= 1
        return [np.einsum('nd,nk->dk', X, P) / len(X), P.mean(0)]
        """,
        """
        dW, db = np.zeros_like(W), np.zeros_like(b)
        for x, label in zip(X, labels):
            error = softmax_rows((x @ W + b)[None])[0] - (np.arange(len(b)) == label)
            dW, db = dW + np.outer(x, error), db + error
        return dW / len(X), db / len(X)
        """,
    ],
)


def feature_cases(rng: Rng) -> Arguments:
    for n, d in [(3, 1), (5, 2), (7, 3)]:
        yield {"X": values(rng, (n, d), -2, 3)}


def edge_of_stability(X: np.ndarray) -> float:
    """Where one step's map stops being a contraction, by its spectral norm."""
    C, identity = 2 * sum(np.outer(x, x) for x in X) / len(X), np.eye(X.shape[1])
    return optimize.brentq(lambda alpha: np.linalg.norm(identity - alpha * C, 2) - 1, 1e-4, 1e3)


STEP_LIMIT = Function(
    "step_size_limit",
    cases=cornered(feature_cases, {"X": lambda X: X / 10}),
    oracle=edge_of_stability,
    mistakes=[
        Mistake(
            "half",
            "Your limit is half the true one. At your step size the steepest direction's error is "
            "multiplied by 0; it can overshoot and still shrink.",
            {"return 2": "return 1"},
        ),
        Mistake(
            "double",
            "Your limit is twice the true one. Has the factor 2 in C gone missing?",
            {"2 / len(X)": "1 / len(X)"},
        ),
        Mistake(
            "flattest",
            "You use the smallest eigenvalue. Which direction is the first to become unstable as "
            "α grows?",
            {".max()": ".min()"},
        ),
        Mistake(
            "summed",
            "Your limit is N times too small: it suits a loss that sums over the examples. C "
            "divides by their number.",
            {" / len(X)": ""},
        ),
        Mistake(
            "diagonal",
            "You use the largest entry of C. The steepest direction need not lie along an axis, "
            "so it takes the eigenvalues.",
            {"np.linalg.eigvalsh": ""},
        ),
        Mistake(
            "no-factor",
            "You use the eigenvalues of XᵀX. C is that matrix times 2/N.",
            {"2 / len(X) * ": ""},
        ),
        Mistake(
            "eigenvalue",
            "You return the largest eigenvalue itself. The larger it is, the smaller the step "
            "must be: which α makes 1 − αλ equal to −1?",
            {"return 2 / ": "return "},
        ),
    ],
    variants=[
        "return len(X) / np.linalg.norm(X, 2) ** 2",
        "return min(2 / value for value in np.linalg.eigvalsh(X.T.dot(X) * 2 / X.shape[0]))",
    ],
)


def network_cases(rng: Rng, note: str = "") -> Iterator[Case]:
    for n, d, j, k in [(2, 1, 2, 1), (3, 2, 2, 2), (5, 2, 4, 3), (4, 3, 2, 1)]:
        network = [(values(rng, s, -1, 1), values(rng, s[1], -1, 1)) for s in [(d, j), (j, k)]]
        X, Y = values(rng, (n, d), -1.5, 1.5), values(rng, (n, k))
        yield Case({"network": network, "X": X, "Y": Y}, note)


def network_loss(network: Network, X: np.ndarray, Y: np.ndarray) -> float:
    return mean(math.dist(forward(network, x), y) ** 2 for x, y in zip(X, Y))


def network_slopes(network: Network, X: np.ndarray, Y: np.ndarray) -> Any:
    return [
        tuple(slopes(lambda: network_loss(network, X, Y), array) for array in layer)
        for layer in network
    ]


OVER_OUTPUTS = (
    "Your result is K times too small, as when the loss is averaged over the outputs as well. It "
    "is summed over the outputs, and averaged over the examples."
)

BACKPROPAGATION = Function(
    "two_layer_gradient",
    cases=cornered(network_cases, {"X": first_row, "Y": lambda Y: magnified(Y[:1])}),
    probe=by_hand,
    oracle=network_slopes,
    mistakes=[
        Mistake("summed", SUMMED, {" / len(X)": ""}),
        Mistake("halved", NO_TWO, {"2 * (": "("}),
        Mistake("sign", UPHILL, {"2 * (": "-2 * ("}),
        Mistake("mean-over-outputs", OVER_OUTPUTS, {"len(X)": "Y.size"}),
        Mistake(
            "no-tanh-slope",
            "The second layer is right, but the first is as if there were no tanh. On the way "
            "back, the derivative passes through its slope too.",
            {" * (1 - H**2)": ""},
        ),
        Mistake(
            "tanh-twice",
            "The second layer is right. For the slope you apply tanh to H, which has been through "
            "tanh already.",
            {"H**2": "np.tanh(H) ** 2"},
        ),
        Mistake(
            "slope-from-input",
            "The second layer is right. For the slope you square what goes into tanh, where the "
            "formula squares what comes out.",
            {"H**2": "(X @ W1 + b1) ** 2"},
        ),
        Mistake(
            "biases-averaged-twice",
            "The weights' gradients are right, but the biases' are N times too small. Each Δ has "
            "already been divided by N.",
            {"delta1.sum": "delta1.mean", "delta2.sum": "delta2.mean"},
        ),
        Mistake(
            "no-transpose",
            "You multiply Δ₂ by W₂ without transposing it. Going backwards maps outputs to hidden "
            "units.",
            {"W2.T": "W2"},
        ),
        Mistake(
            "biases-summed-whole",
            "Each of your bias gradients is one number, the sum of all of Δ. Every unit has its "
            "own bias, so add up the rows and keep the columns apart.",
            {"delta1.sum(axis=0)": "delta1.sum()", "delta2.sum(axis=0)": "delta2.sum()"},
        ),
    ],
    variants=[
        """
        H = np.tanh(X.dot(network[0][0]) + network[0][1])
        E = 2 * (H.dot(network[1][0]) + network[1][1] - Y)
        D = E.dot(network[1][0].T) / np.cosh(X.dot(network[0][0]) + network[0][1]) ** 2
        return [X.T.dot(D) / len(X), D.mean(0)], [H.T.dot(E) / len(X), E.mean(0)]
        """,
        """
        (W1, b1), (W2, b2) = network
        dW1 = db1 = dW2 = db2 = 0
        for x, y in zip(X, Y):
            h = np.tanh(x @ W1 + b1)
            out = 2 * (h @ W2 + b2 - y) / len(X)
            back = (W2 @ out) * (1 - h * h)
            dW1, db1 = dW1 + np.outer(x, back), db1 + back
            dW2, db2 = dW2 + np.outer(h, out), db2 + out
        return [(dW1, db1), (dW2, db2)]
        """,
    ],
)

TRACED_LOSS = Function(
    "two_layer_loss",
    cases=cornered(
        lambda rng: network_cases(rng, "result[0] is your loss, and result[1] its gradient"),
        {"X": first_row, "Y": lambda Y: magnified(Y[:1])},
    ),
    probe=loss_and_gradient,
    oracle=lambda *arguments: (network_loss(*arguments), network_slopes(*arguments)),
    mistakes=[
        Mistake("summed", SUMMED, {" / len(X)": ""}),
        Mistake("mean-over-outputs", OVER_OUTPUTS, {"len(X)": "Y.size"}),
        Mistake(
            "no-tanh",
            "Your network has no tanh, so its two layers amount to one linear map.",
            {"np.tanh": ""},
        ),
        Mistake(
            "tanh-on-output",
            "You apply tanh to the output too, which confines predictions to between −1 and 1. "
            "Only the hidden layer has it.",
            {"(predictions - Y)": "(np.tanh(predictions) - Y)"},
        ),
        Mistake(
            "square-of-sum",
            "You square the sum of the errors, so that they can cancel. Square each one first.",
            {"(predictions - Y) ** 2)": "predictions - Y) ** 2"},
        ),
    ],
    variants=[
        """
        H = np.tanh(X @ network[0][0] + network[0][1])
        return np.mean(np.square(np.matmul(H, network[1][0]) + network[1][1] - Y).sum(axis=1))
        """,
        """
        (W1, b1), (W2, b2) = network
        errors = [np.tanh(x @ W1 + b1) @ W2 + b2 - y for x, y in zip(X, Y)]
        return sum(e @ e for e in errors) / len(errors)
        """,
    ],
)


def minibatch_cases(rng: Rng) -> Arguments:
    for n, d, m in [(3, 1, 2), (5, 2, 3), (7, 3, 4), (6, 2, 1), (4, 3, 4)]:
        X, batch = values(rng, (n, d)), rng.permutation(n)[:m]
        yield {"theta": values(rng, d), "X": X, "y": values(rng, n), "batch": batch}


MINIBATCH = Function(
    "minibatch_gradient",
    cases=cornered(minibatch_cases, {"y": magnified}),
    oracle=lambda theta, X, y, batch: slopes(
        lambda: np.mean((X @ theta - y)[batch] ** 2), theta, 1e-3
    ),
    mistakes=[
        Mistake(
            "both-bugs",
            "Both bugs are still there. What should the function return if the batch is the whole "
            "data set?",
            {"2 *": "len(X) *"},
        ),
        Mistake(
            "n-over-m",
            "One bug is left: your estimate grows with the size of the data set. It estimates a "
            "mean over the examples, not their sum.",
            {"2 *": "2 * len(X) *"},
        ),
        Mistake("halved", f"One bug is left. {NO_TWO}", {"2 * ": ""}),
        Mistake(
            "over-n",
            "You divide by the size of the whole data set. How many terms does your sum have?",
            {"len(batch)": "len(X)"},
        ),
        Mistake(
            "summed",
            "You return the sum of the batch's gradients, which grows with the batch. Take their "
            "mean.",
            {" / len(batch)": ""},
        ),
    ],
    variants=[
        "return np.mean([2 * (X[i] @ theta - y[i]) * X[i] for i in batch], axis=0)",
        "return grad(lambda t: np.mean((X[batch] @ t - y[batch]) ** 2))(theta)",
    ],
)
