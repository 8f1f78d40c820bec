"""Lesson 8: function approximation."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise, product
from typing import Any

import numpy as np
from scipy.stats import multivariate_normal

from grading.declare import RNG, Answer, AnyOf, Case, Fresh, Function, Learner, Mistake, Target
from grading.inputs.corners import (
    always,
    cornered,
    far_below,
    first_row,
    magnified,
)
from grading.inputs.numbers import discount, values
from grading.inputs.untidy import untidy
from rl_helpers.checking.gradients import traced
from rl_helpers.dqn import Batch, Settings
from rl_helpers.features import described_env
from rl_helpers.judging import exact
from rl_helpers.judging.function_approximation.accuracy import linear_accuracy, network_accuracy
from rl_helpers.judging.function_approximation.loops import watched_dqn, watched_linear
from rl_helpers.mdp import MDP, TabularEnv
from rl_helpers.networks import Network, each_array, new_network

Rng = np.random.Generator
NO_DISCOUNT = "Your result is what one gets without γ. The successor's value comes a step later."
PAST_THE_END = (
    "Your result is what one gets by bootstrapping from the next state after the episode has "
    "terminated. How much reward can still follow?"
)
NO_HALF = (
    "Your result belongs to the squared error without the factor ½. That form is common, and the "
    "notes use it, but this lesson's loss has the half."
)
SUM_FOR_MEAN = "Your result belongs to the sum of the squared errors. The loss is their mean."


def slope(loss: Callable[[], float], array: np.ndarray) -> np.ndarray:
    """Central differences of a loss that reads `array`."""
    gradient = np.zeros(array.shape)
    for index in np.ndindex(array.shape):
        middle = array[index]
        for sign in (1, -1):
            array[index] = middle + sign * 1e-5
            gradient[index] += sign * loss() / 2e-5
        array[index] = middle
    return gradient


def bin_cases(rng: Rng) -> Iterator[Case]:
    def case(bins: list[int], places: np.ndarray, note: str = "") -> Case:
        """`places` are in bins from `low`. Widths are powers of two, so edges are exact."""
        low = -rng.integers(1, 6, len(bins)) / 2
        width = rng.choice([0.5, 2.0], len(bins))
        states, high = low + places * width, low + width * bins
        return Case({"states": states, "low": low, "high": high, "bins": np.array(bins)}, note)

    for bins, n in [([5], 3), ([2, 3], 4), ([4, 3], 6), ([3, 2, 4], 7)]:
        shape = n, len(bins)
        yield case(bins, rng.integers(bins, size=shape) + rng.choice([0.1, 0.3, 0.7, 0.9], shape))
    edges = np.array([[1, 2], [0, 0], [1, 3], [0, 1], [0, 3]])
    yield case([2, 4], rng.permutation(edges), "values on the edges between bins")
    above = np.array([[2, 1.5], [0.5, 4], [5.5, 0.5], [0.5, 6.5], [2, 4]])
    yield case([2, 4], rng.permutation(above), "values at or above `high`")
    below = np.array([[-0.3, 1.5], [2.5, -0.3], [-1.5, 0.5], [1.5, -2.5]])
    yield case([3, 2], rng.permutation(below), "values below `low`")


def rows_by_search(*case: Any) -> list[int]:
    states, low, high, bins = case
    cells = [*product(*map(range, bins))]
    edges = [np.linspace(*axis)[1:-1] for axis in zip(low, high, bins + 1)]
    return [cells.index(tuple(sum(e <= s) for e, s in zip(edges, state))) for state in states]


RAVEL = "np.ravel_multi_index(tuple(digits.T), bins)"
UNCHECKED = "digits @ [np.prod(bins[k + 1 :]) for k in range(len(bins))]"

BIN_INDEX = Function(
    "bin_index",
    cases=cornered(
        bin_cases,
        {
            "states": np.array([[2.1, -5.3], [3.9, -7.7], [0.5, 1], [3, -6.5]]),
            "low": np.array([2.0, -8]),
            "high": np.array([4.4, -5]),
            "bins": np.array([3, 4]),
        },
        {
            "states": np.array([[18.9999, 7.5]]),
            "low": np.zeros(2),
            "high": np.array([20.0, 16]),
            "bins": np.array([20, 16]),
        },
    ),
    expect=lambda *case: AnyOf(np.eye(case[3].prod(), dtype=bool)[rows_by_search(*case)]),
    oracle=rows_by_search,
    mistakes=[
        Mistake(
            "rounds",
            "Your result is what one gets by rounding to the nearest whole number. A value nine "
            "tenths of the way through bin 0 is still in bin 0.",
            {"np.floor": "np.round"},
        ),
        Mistake(
            "edge-goes-down",
            "A value exactly on the edge between two bins goes into the lower one. It belongs to "
            "the upper.",
            {"np.floor": "np.ceil", ".astype(int)": ".astype(int) - 1"},
        ),
        Mistake(
            "no-clipping",
            "Values inside the range are right, but those outside get bins that do not exist, and "
            "so another cell's row or none.",
            {"np.clip(digits, 0, bins - 1)": "digits", RAVEL: UNCHECKED},
        ),
        Mistake(
            "one-bin-too-many",
            "A value at or above `high` gets a bin that does not exist. With m bins numbered from "
            "0, which is the last?",
            {"0, bins - 1": "0, bins", RAVEL: UNCHECKED},
        ),
        Mistake(
            "first-axis-fastest",
            "Your rows treat the first axis as the last digit. That numbering would work too, but "
            "this exercise asks for the other order.",
            {".T), bins)": ".T), bins, order='F')"},
        ),
        Mistake(
            "digits-added",
            "You add the bins of the axes, so cells (0, 1) and (1, 0) share a row. Each digit "
            "needs its place value.",
            {RAVEL: "digits.sum(axis=1)"},
        ),
        Mistake(
            "powers-for-places",
            "Your place values are powers of each axis's own number of bins, which works only if "
            "all axes have the same number. A digit's place value is the product of the numbers "
            "of bins of the axes after it.",
            {RAVEL: "digits @ bins ** np.arange(len(bins))[::-1]"},
        ),
        Mistake(
            "one-bin-too-few",
            "Your result is what one gets by cutting each axis into m − 1 bins. That counts the "
            "gaps between m points, and m bins have m + 1 edges.",
            {"floor(bins *": "floor((bins - 1) *"},
        ),
    ],
    variants=[
        """
        rows = []
        for state in states:
            row = 0
            for s, l, h, b in zip(state, low, high, bins):
                row = row * b + max(0, min(b - 1, int((s - l) / (h - l) * b)))
            rows.append(row)
        return rows
        """,
        """
        row = 0
        for k, b in enumerate(bins):
            row = row * b + np.digitize(states[:, k], np.linspace(low[k], high[k], b + 1)[1:-1])
        return row
        """,
        {"np.floor(bins * (states - low) / (high - low))": "((states-low) // ((high-low) / bins))"},
    ],
)

TABLE_SIZES = Answer(
    "table_sizes_by_hand",
    oracle=lambda: (
        math.prod([100] * 5) * 16 // 10**9,
        max(b for b in range(1, 100) if b**12 * 48 <= 16 * 10**9),
    ),
    mistakes=[
        Mistake(
            "no-player",
            "Your first number counts the places of the ghosts alone. Pacman is somewhere too.",
            {"100**5": "100**4"},
        ),
        Mistake(
            "state-values",
            "Your tables have one entry for each state. Action values need one for each action in "
            "each state.",
            {"* 4 * 4": "* 4", "(12 * 4)": "4"},
        ),
        Mistake(
            "factor-of-four",
            "Your first number is four times too small. Count both the actions and the bytes.",
            {"* 4 * 4": "* 4"},
        ),
        Mistake(
            "six-axes",
            "Your second number is for six axes. Each joint adds two numbers to the state.",
            {"1 / 12": "1 / 6"},
        ),
        Mistake(
            "one-bin-over",
            "With that many bins the arm's table does not fit. Count the actions, and round down.",
            {"return gigabytes, bins": "return gigabytes, bins + 1"},
        ),
    ],
    variants=["return 160, 5", "return [1.6e11 / 1e9, 5.0]"],
)


def fit_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for n, d, steps in [(3, 2, 1), (2, 3, 2), (4, 4, 5), (7, 3, 30)]:
        alpha = float(rng.choice([0.05, 0.1, 0.15]))
        y = rng.permutation([-4, -1, 2, 5]) if n == d else values(rng, n)
        yield {"X": values(rng, (n, d), -1.2, 1.2), "y": y, "alpha": alpha, "steps": steps}


def descent_in_closed_form(X: np.ndarray, y: np.ndarray, alpha: float, steps: int) -> np.ndarray:
    best = np.linalg.pinv(X) @ y
    shrink = np.eye(len(best)) - alpha * X.T @ X / len(X)
    return best - np.linalg.matrix_power(shrink, steps) @ best


FIT = Function(
    "fit_linear_values",
    cases=cornered(untidy(fit_cases, "y"), {"y": magnified}, {"y": lambda y: y / 10_000}),
    oracle=descent_in_closed_form,
    mistakes=[
        Mistake(
            "uphill",
            "Your steps go up the loss. Check the order of the subtraction in the error against "
            "the sign of the step.",
            {"phi - alpha": "phi + alpha"},
        ),
        Mistake("sum-for-mean", SUM_FOR_MEAN, {" / len(y)": ""}),
        Mistake("no-half", NO_HALF, {"alpha *": "2 * alpha *"}),
        Mistake(
            "half-kept",
            "Your steps are half as long as they should be. Differentiating the square cancels "
            "the ½ in the loss.",
            {"alpha *": "alpha / 2 *"},
        ),
        Mistake(
            "stale-errors",
            "Your first step is right, and every later one repeats it. The errors change whenever "
            "the weights do.",
            {"X @ phi - y": "-y"},
        ),
        Mistake(
            "divides-by-features",
            "You divide by the number of features. The mean is over the examples.",
            {"len(y)": "len(phi)"},
        ),
        Mistake(
            "one-number-for-gradient",
            "All your weights move by the same amount. The gradient has a component for each "
            "feature, so average over the examples only.",
            {"errors @ X / len(y)": "np.mean(errors[:, None] * X)"},
        ),
        Mistake(
            "exact-solution",
            "You return the weights of least loss. That is where descent is heading, but the "
            "exercise asks where it is after `steps` steps.",
            "return np.linalg.lstsq(X, y)[0]",
        ),
    ],
    variants=[
        """
        phi = [0.0] * len(X[0])
        for _ in range(steps):
            pulls = [(target - np.dot(x, phi)) * x for x, target in zip(X, y)]
            phi = list(phi + alpha * np.mean(pulls, axis=0))
        return phi
        """,
        """
        phi = np.zeros(X.shape[1])
        for _ in range(steps):
            phi -= alpha * grad(lambda w: 0.5 * np.mean((X @ w - y) ** 2))(phi)
        return phi
        """,
    ],
)


def bump_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for n, d, k in [(1, 2, 1), (2, 3, 2), (3, 3, 3), (5, 4, 2)]:
        states, centres = values(rng, (n, k), -0.7, 0.7), values(rng, (d, k), -0.7, 0.7)
        yield {"states": states, "centres": centres, "width": float(rng.choice([0.6, 0.8, 0.9]))}


def responsibilities(states: np.ndarray, centres: np.ndarray, width: float) -> list[Any]:
    densities = [[multivariate_normal.pdf(s, c, width**2) for c in centres] for s in states]
    return [np.divide(row, sum(row)) for row in densities]


BUMPS = Function(
    "bump_features",
    cases=cornered(
        bump_cases,
        {
            "states": np.array([[1.92], [0.1]]),
            "centres": np.array([[0.0], [-0.1], [-0.3]]),
            "width": 0.5,
        },
    ),
    oracle=responsibilities,
    mistakes=[
        Mistake(
            "not-normalised",
            "These are the bumps g(s) themselves. The features of each state should sum to 1.",
            {" / bumps.sum(axis=1, keepdims=True)": ""},
        ),
        Mistake(
            "normalised-over-states",
            "Your columns sum to 1, so a state's features depend on which other states are in the "
            "batch. The sum is over the centres.",
            {"axis=1,": "axis=0,"},
        ),
        Mistake(
            "normalised-over-everything",
            "Your whole array sums to 1. Each state's row should do so by itself.",
            {"axis=1, keepdims=True": ""},
        ),
        Mistake(
            "distance-not-squared",
            "Your exponent holds the distance, which is what `np.linalg.norm` gives. It needs the "
            "square.",
            {"-squared": "-np.sqrt(squared)"},
        ),
        Mistake(
            "sum-before-square",
            "You add the differences on the axes and then square, so that opposite differences "
            "cancel. Square each first.",
            {"** 2).sum(axis=2)": ").sum(axis=2) ** 2"},
        ),
        Mistake(
            "width-not-squared",
            "Your exponent divides by 2w. The width is a length, like a standard deviation, so it "
            "is squared too.",
            {"width**2": "width"},
        ),
        Mistake(
            "no-two",
            "Your bumps are too narrow: the exponent lacks the 2 in its denominator.",
            {"2 * width": "width"},
        ),
        Mistake(
            "no-brackets",
            "Your exponent is multiplied by w². Python reads `a / 2 * b` as `(a / 2) * b`.",
            {"(2 * width**2)": "2 * width**2"},
        ),
        Mistake(
            "no-minus",
            "Your features are largest for the furthest centres. Look at the exponent's sign.",
            {"-squared": "squared"},
        ),
    ],
    variants=[
        """
        from scipy.spatial.distance import cdist
        from scipy.special import softmax
        return softmax(-0.5 * (cdist(states, centres) / width) ** 2, axis=1)
        """,
        """
        rows = [np.exp(-((centres - s) ** 2) / 2 / width**2).prod(axis=1) for s in states]
        return [row / (sum(row) + 1e-12) for row in rows]
        """,
    ],
)


def step_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for d, n, high, terminated in [
        (2, 3, 3, False),
        (3, 2, 3, True),
        (3, 3, -0.1, False),
        (4, 3, 3, False),
        (5, 2, 3, False),
    ]:
        phi, x_next = values(rng, (d, n), -3, high), values(rng, d, 0.1, 1.5)
        yield {
            "phi": phi,
            "x": values(rng, d, -1.5, 1.5),
            "action": int(np.argsort(x_next @ phi)[-1 if d == 5 else 0]),
            "reward": float(values(rng, 1)[0]),
            "x_next": x_next,
            "terminated": terminated,
            "alpha": float(rng.choice([0.1, 0.2, 0.3])),
            "gamma": discount(rng),
        }


def step_by_differences(*case: Any) -> np.ndarray:
    phi, x, action, reward, x_next, terminated, alpha, gamma = case
    y = reward if terminated else reward + gamma * max(np.dot(x_next, w) for w in phi.T)
    return phi - alpha * slope(lambda: (sum(x * phi[:, action]) - y) ** 2 / 2, phi)


STEP = Function(
    "semi_gradient_step",
    cases=cornered(
        untidy(step_cases, "phi", "x"),
        {"phi": far_below, "terminated": False},
        {"reward": -100.0, "x_next": np.negative, "terminated": False},
    ),
    oracle=step_by_differences,
    mistakes=[
        Mistake("no-discount", NO_DISCOUNT, {"gamma * ": ""}),
        Mistake("past-termination", PAST_THE_END, {"(not terminated) * ": ""}),
        Mistake(
            "through-the-target",
            "Your step also moves the successor's value, as the full gradient would. The "
            "semi-gradient treats the target as a constant.",
            {
                "return new": (
                    "new[:, (x_next @ phi).argmax()] -= "
                    "alpha * delta * gamma * (not terminated) * x_next\nreturn new"
                )
            },
        ),
        Mistake(
            "every-action",
            "You change every action's weights. Which of them does Q(s, a) depend on?",
            {"new[:, action] +=": "new.T[:] +="},
        ),
        Mistake(
            "no-features",
            "You add αδ to all the action's weights alike. Each should move in proportion to its "
            "own feature.",
            {"delta * x": "delta"},
        ),
        Mistake(
            "uphill",
            "Your step moves the estimate away from the target. δ is the target less the "
            "estimate, and the step is added.",
            {"+=": "-="},
        ),
        Mistake(
            "best-for-taken",
            "Your error compares the target with the value of the best action in s. It should "
            "use the action that was taken.",
            {"x @ phi[:, action]": "(x @ phi).max()"},
        ),
        Mistake(
            "same-action-again",
            "Your target supposes that the next action is the same as this one. Q-learning takes "
            "the best.",
            {".max()": "[action]"},
        ),
        Mistake("no-half", NO_HALF, {"alpha *": "2 * alpha *"}),
    ],
    variants=[
        """
        y = reward if terminated else reward + gamma * max(phi.T.dot(x_next))
        return phi + alpha * (y - (x @ phi)[action]) * np.outer(x, np.eye(phi.shape[1])[action])
        """,
        """
        y = reward + gamma * (1 - terminated) * np.max(x_next @ phi)
        return (phi - alpha * grad(lambda w: ((x @ w)[action] - y) ** 2 / 2)(phi)).tolist()
        """,
    ],
)

RING_STATES, RING_GAMMA, RING_STEPS = 4, 0.8, 3


def ring(rng: Rng) -> MDP:
    """Going round pays, going back costs, and a third action quits; all are numbered at random.

    Moves are certain, so a constant step size leaves no noise in the values. Neighbours pay very
    differently, so crediting the wrong state shows, and so many episodes are cut short that
    mistaking truncation for termination shows too.
    """
    n = RING_STATES
    order, actions = rng.permutation(n), rng.permutation(3)
    P, R = np.zeros((2, n + 1, 3, n + 1))
    P[n, :, n] = 1
    moves = [
        (np.roll(order, -1), [5, -2, 3, -1]),
        (np.roll(order, 1), [-1, -6, 0, -5]),
        (np.full(n, n), [-4, 1, -3, 0]),
    ]
    for action, (successors, pay) in zip(actions, moves):
        P[order, action, successors] = 1
        R[order, action, successors] = pay + values(rng, n, -0.5, 0.5)
    terminal = np.arange(n + 1) == n
    return MDP(P, R, ~terminal / n, terminal)


def with_terminal(vectors: np.ndarray) -> np.ndarray:
    """Add a terminal state that looks like the others, so that bootstrapping from it shows."""
    return np.vstack([vectors, vectors.mean(axis=0)]).round(3)


def linear_cases(rng: Rng) -> Iterator[Case]:
    mdp, d = ring(rng), RING_STATES + 1
    overlap = rng.dirichlet(np.ones(d), RING_STATES)
    table = with_terminal(0.8 * rng.permutation(np.eye(d))[:RING_STATES] + 0.2 * overlap)
    score = partial(linear_accuracy, table[:-1], exact.optimum(mdp, RING_GAMMA)[1][:-1])
    arguments = {
        "env": Fresh(partial(TabularEnv, mdp, RING_STEPS)),
        "features": partial(np.take, table, axis=0),
        "phi": np.zeros((d, 3)),
        "steps": 3000,
        "alpha": 0.5,
        "gamma": RING_GAMMA,
        "epsilon": 0.6,
        "rng": RNG,
    }
    yield Case(arguments, target=Target("accuracy", score, 0, 0.95, 0.93))


LINEAR = Learner(
    "linear_q_learning",
    cases=linear_cases,
    probe=watched_linear,
    wrong={
        "untrained": "return phi",
        "sign-flipped": {"terminated, alpha": "terminated, -alpha"},
        "truncation-terminates": {"x_next, terminated,": "x_next, terminated or truncated,"},
        "never-terminates": {"x_next, terminated,": "x_next, False,"},
        "state-not-advanced": {"else x_next": "else x"},
        "first-state-ignored": {"features(env.reset()[0]) if": "(env.reset(), x_next)[1] if"},
        "never-explores": {"phi, epsilon": "phi, 0"},
        "resets-every-step": {" if terminated or truncated else x_next": ""},
        "one-step-short": {"range(steps)": "range(1, steps)"},
        "greedy-at-the-end": {"for _": "for t", "phi, epsilon": "phi, epsilon * (t < steps - 5)"},
        "last-step-unlearned": {"for _": "for t", "phi = semi": "if t < steps - 1: phi = semi"},
        "finishes-its-episode": {
            "for _ in range(steps)": "for t in range(2 * steps)",
            "    x = features(env": "    if t >= steps - 1 and (terminated or truncated): break\n"
            "    x = features(env",
        },
        "too-many-steps": {"range(steps)": "range(steps + 1)"},
        "learns-at-episode-ends": {"phi = semi": "if terminated or truncated: phi = semi"},
        "acts-on-first-weights": {"for _ in": "first = phi\nfor _ in", "x @ phi": "x @ first"},
    },
    variants=[
        """
        phi, done = phi.copy(), True
        for _ in range(steps):
            if done:
                s, _ = env.reset()
            q = features(s) @ phi
            a = rng.integers(len(q)) if rng.random() < epsilon else np.argmax(q)
            t, r, terminated, truncated, _ = env.step(a)
            y = r if terminated else r + gamma * max(features(t) @ phi)
            phi[:, a] += alpha * (y - q[a]) * features(s)
            s, done = t, terminated or truncated
        return phi.tolist()
        """,
        """
        while steps > 0:  # one update for each episode, as in the notes
            s, change, done = env.reset()[0], 0, False
            while not done and steps:
                a = choose_action(features(s) @ phi, epsilon, rng)
                t, r, ended, cut, _ = env.step(a)
                new = semi_gradient_step(phi, features(s), a, r, features(t), ended, alpha, gamma)
                s, change, done, steps = t, change + new - phi, ended or cut, steps - 1
            phi = phi + change
        return phi
        """,
        {"x_next = features(state)": "x_next = features(state) * (not terminated)"},
        # Spare resets, before the first step and after the last, abandon nothing that matters.
        {
            "for _ in": "x = features(env.reset(seed=1)[0])\nfor _ in",
            "return": "env.reset()\nreturn",
        },
        """
        x = features(env.reset()[0])
        a = choose_action(x @ phi, epsilon, rng)
        for _ in range(steps):  # chooses each action a step ahead, as SARSA does
            s, r, ended, cut, _ = env.step(a)
            seen = x, a, r, features(s), ended
            x = features(env.reset()[0] if ended or cut else s)
            a = choose_action(values=phi.T @ x, epsilon=epsilon, rng=rng)
            phi = semi_gradient_step(phi, *seen, gamma=gamma, alpha=alpha)
        return phi
        """,
    ],
    advice={
        "diverged": "Check the order of the arguments to `semi_gradient_step`.",
        "unmoved": "`semi_gradient_step` returns the new weights. Do you keep them?",
        "worse": "Check the order of the arguments to `semi_gradient_step`, and that `x` moves on.",
        "short": (
            "Does the agent explore, and learn from each of `steps` steps? Check too that `x` "
            "moves on, and that only `terminated` removes the bootstrap."
        ),
    },
)


def small_network(rng: Rng, sizes: list[int]) -> Network:
    return [(values(rng, (n, m), -1, 1), values(rng, m, -1, 1)) for n, m in pairwise(sizes)]


def outputs(network: Network, x: np.ndarray) -> list[float]:
    """The oracles' network: one input, and one unit at a time."""
    units = [*x]
    for layer, (weights, biases) in enumerate(network):
        units = [math.tanh(u) for u in units] if layer else units
        units = [b + sum(w * units) for w, b in zip(weights.T, biases)]
    return units


def loss_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for n, sizes in [(2, [1, 2, 1]), (3, [3, 2, 1]), (6, [2, 3, 2, 1])]:
        inputs = values(rng, (n, sizes[0]), -1.5, 1.5)
        yield {"network": small_network(rng, sizes), "inputs": inputs, "targets": values(rng, n)}


FIT_LOSS = Function(
    "network_fit_loss",
    cases=cornered(
        untidy(loss_cases, "targets"), {"inputs": first_row, "targets": np.array([40.0])}
    ),
    probe=traced,
    oracle=lambda network, inputs, targets: sum(
        (outputs(network, x)[0] - y) ** 2 / (2 * len(targets)) for x, y in zip(inputs, targets)
    ),
    mistakes=[
        Mistake(
            "every-pair",
            "The bug is still there: every prediction is compared with every target. What shape "
            "does an (N, 1) array less an (N,) array have?",
            {"[:, 0]": ""},
        ),
        Mistake(
            "first-prediction",
            "You compare the first example's prediction with all the targets. The axis to remove "
            "is that of the outputs.",
            {"[:, 0]": "[0]"},
        ),
        Mistake("sum-for-mean", SUM_FOR_MEAN, {"np.mean": "np.sum"}),
        Mistake("no-half", NO_HALF, {" / 2": ""}),
        Mistake(
            "mean-before-square",
            "You square the mean error, so errors of opposite signs cancel. Square each first.",
            {"np.mean(errors**2)": "np.mean(errors) ** 2"},
        ),
    ],
    variants=[
        "return 0.5 * ((forward(network, inputs) - targets.reshape(-1, 1)) ** 2).mean()",
        "return np.square(forward(network, inputs).squeeze() - targets).mean() / 2",
        {"[:, 0]": ".flatten()"},
        """
        squares = [(forward(network, x)[0] - y) ** 2 for x, y in zip(inputs, targets)]
        return sum(squares) / (2 * len(squares))
        """,
    ],
)


def gradient_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for n, sizes, ends in [
        (2, [1, 2], 0),
        (3, [2, 2, 3], 1),
        (5, [3, 4, 2], 2),
        (4, [2, 3, 3], 0),
    ]:
        states, next_states = values(rng, (2, n, sizes[0]), -1.5, 1.5)
        actions = rng.permutation(n) % sizes[-1]
        yield {
            "network": small_network(rng, sizes),
            "target_network": small_network(rng, sizes),
            "batch": Batch(states, actions, values(rng, n), next_states, rng.permutation(n) < ends),
            "gamma": discount(rng),
        }


def gradient_by_differences(network: Network, old: Network, batch: Batch, gamma: float) -> Network:
    def loss() -> float:
        errors = [
            outputs(network, s)[a] - r - (0 if ended else gamma * max(outputs(old, t)))
            for s, a, r, t, ended in zip(*batch)
        ]
        return sum(e * e for e in errors) / (2 * len(errors))

    return each_array(partial(slope, loss), network)


EVERY_PAIR = (
    "Your result is what one gets when an (N, 1) array meets an (N,) array and broadcasts to "
    "(N, N), which mixes the transitions up. Print the shapes of the targets and of the errors."
)

GRADIENT = Function(
    "dqn_gradient",
    cases=cornered(
        gradient_cases,
        {"batch.rewards": magnified, "batch.terminated": always},
        {"target_network": lambda net: [*net[:-1], (net[-1][0], net[-1][1] - 50)]},
    ),
    oracle=gradient_by_differences,
    mistakes=[
        Mistake("no-discount", NO_DISCOUNT, {"gamma * ": ""}),
        Mistake("past-termination", PAST_THE_END, {"~batch.terminated * ": ""}),
        Mistake(
            "mask-inverted",
            "You bootstrap only where the episode has terminated. It should be everywhere else.",
            {"~batch": "batch"},
        ),
        Mistake(
            "through-the-target",
            "Your gradient flows through the targets, because they are computed from the network "
            "being differentiated. They should be constants, made by the target network.",
            {
                "(taken - targets)": (
                    "(taken - batch.rewards - gamma * ~batch.terminated"
                    " * np.max(forward(phi, batch.next_states), axis=1))"
                )
            },
        ),
        Mistake(
            "no-target-network",
            "Your targets are constants, as they should be, but they come from `network`. DQN "
            "takes them from the older copy.",
            {"forward(target_network": "forward(network"},
        ),
        Mistake("column-of-maxima", EVERY_PAIR, {"axis=1": "axis=1, keepdims=True"}),
        Mistake(
            "every-pair",
            "Your result compares each state's values with other transitions' targets too, as "
            "when (N, 1) and (N,) broadcast to (N, N). There should be just N errors.",
            {"(taken - targets)": "(taken[:, None] - targets)"},
        ),
        Mistake(
            "all-rows-all-actions",
            "Your result is what one gets from `q[:, actions]`, which takes N entries from every "
            "row. Each row should give only the value of its own action.",
            {"np.arange(len(targets))": ":"},
        ),
        Mistake(
            "max-over-batch",
            "You take one maximum over the whole batch. Each successor has its own best action.",
            {"axis=1": ""},
        ),
        Mistake("sum-for-mean", SUM_FOR_MEAN, {"np.mean": "np.sum"}),
        Mistake("no-half", NO_HALF, {" / 2": ""}),
    ],
    variants=[
        """
        def loss(net):
            total = 0
            for s, a, r, t, ended in zip(*batch):
                y = r if ended else r + gamma * max(forward(target_network, t))
                total = total + (y - forward(net, s)[a]) ** 2
            return total / (2 * len(batch.rewards))
        return [list(layer) for layer in grad(loss)(network)]
        """,
        """
        s, a, r, t, ended = batch
        y = np.where(ended, r, r + gamma * np.amax(forward(target_network, t), 1))
        mask = np.eye(len(network[-1][1]))[a]
        return grad(lambda n: 0.5 * ((np.sum(forward(n, s) * mask, axis=1) - y) ** 2).mean())(
            network
        )
        """,
    ],
)


def dqn_cases(rng: Rng) -> Iterator[Case]:
    mdp = ring(rng)
    corners = rng.permutation(np.eye(RING_STATES)) * rng.choice([-1, 1], RING_STATES)
    states = with_terminal(corners + values(rng, corners.shape, -0.1, 0.1))
    network = each_array(lambda x: x.round(3), new_network([RING_STATES, 16, 3], rng))
    score = partial(network_accuracy, states[:-1], exact.optimum(mdp, RING_GAMMA)[1][:-1])
    arguments = {
        "env": Fresh(partial(described_env, mdp, states, RING_STEPS)),
        "network": network,
        # The run ends between two renewals, where the target network is not the latest.
        "settings": Settings(1620, 0.015, RING_GAMMA, 0.7, 1000, 48, 4, 24),
        "rng": RNG,
    }
    yield Case(arguments, target=Target("accuracy against Q*", score, score(network), 0.9, 0.88))


DQN = Learner(
    "train_dqn",
    cases=dqn_cases,
    probe=watched_dqn,
    wrong={
        "untrained": "return network",
        "sign-flipped": {"Adam(settings.alpha)": "Adam(-settings.alpha)"},
        "truncation-terminates": {
            "next_state, terminated)": "next_state, terminated or truncated)"
        },
        "never-terminates": {"next_state, terminated)": "next_state, False)"},
        "renewed-only-when-learning": {
            "if step % settings.copy": "if step % settings.learn_every == step % settings.copy"
        },
        "never-renewed-when-learning": {"if step % settings.copy": "elif step % settings.copy"},
        "learns-a-step-early": {"step % settings.learn": "(step + 1) % settings.learn"},
        "never-renewed": {"step % settings.copy_every == 0": "False"},
        "no-target-network": {"(network, target_network,": "(network, network,"},
        "state-not-advanced": {"else next_state": "else state"},
        "learns-too-often": {"learn_every == 0": "learn_every"},
        "acts-on-target-network": {"forward(network, state)": "forward(target_network, state)"},
        "acts-on-target-network-from-0": {
            "forward(network, state)": "forward(target_network, state)",
            "range(1, settings.steps + 1)": "range(settings.steps)",
        },
        "returns-target-network": {"return network": "return target_network"},
        "resets-every-step": {" if terminated or truncated else next_state": ""},
        "one-step-short": {"settings.steps + 1": "settings.steps"},
        "learns-too-seldom": {"% settings.learn_every": "% (2 * settings.learn_every)"},
        "new-adam-each-step": {"adam.descend": "Adam(settings.alpha).descend"},
        "same-seed": {"env.reset()[0] if": "env.reset(seed=0)[0] if"},
        "never-forgets": {"settings.capacity": "settings.steps"},
        "other-batch-size": {"settings.batch_size": "32"},
    },
    variants=[
        {"add(state, action": "add(np.float32(state).tolist(), action"},
        # Counting from 0 renews the target network once more, after a single step of Adam.
        {"range(1, settings.steps + 1)": "range(settings.steps)"},
        {
            "next_state, terminated)": "terminated=terminated, next_state=next_state)",
            "(settings.batch_size, rng)": "(rng=rng, size=min(len(memory), settings.batch_size))",
            "return network": "env.reset()\nreturn network",
        },
        """
        import copy
        old, adam = copy.deepcopy(network), Adam(alpha=settings.alpha)
        memory, t = ReplayBuffer(settings.capacity), 0
        while t < settings.steps:
            (s, _), done = env.reset(), False
            while not done and t < settings.steps:
                a = choose_action(forward(network, s[None])[0], settings.epsilon, rng)
                s2, r, terminated, truncated, _ = env.step(a)
                memory.add(s, a, r, s2, terminated)
                s, done, t = s2, terminated or truncated, t + 1
                if t % settings.copy_every == 0:
                    old = copy.deepcopy(network)
                if len(memory) >= settings.batch_size and t % settings.learn_every == 0:
                    batch = memory.sample(settings.batch_size, rng)
                    network = adam.descend(
                        network, dqn_gradient(network, old, batch, settings.gamma)
                    )
        return network
        """,
    ],
    advice={
        "diverged": "Check the order of the arguments to `memory.add` and to `dqn_gradient`.",
        "unmoved": (
            "`descend` returns the new network: do you keep it, and return it? Is the target "
            "network renewed only when it should be?"
        ),
        "worse": (
            "Check that the targets come from the target network, that it is renewed only when it "
            "should be, and that you store `terminated`."
        ),
        "short": (
            "The target network must be renewed every `copy_every` steps, and only then. Check "
            "too that the agent explores, and that the buffer and Adam are made only once."
        ),
    },
)
