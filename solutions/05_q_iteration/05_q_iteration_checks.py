"""Lesson 5: Q iteration."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from statistics import mean
from typing import Any

import numpy as np
from scipy.spatial.distance import chebyshev

from grading.declare import Answer, AnyOf, Case, Function, Mistake, Puzzle
from grading.inputs.corners import (
    absorbing,
    blank,
    cancelling,
    cornered,
    far_below,
    magnified,
)
from grading.inputs.numbers import discount, values
from grading.inputs.untidy import first_action_free, untidy
from grading.inputs.worlds import random_mdp, varied
from rl_helpers.figures.grid import compare_tables
from rl_helpers.gridworld import EAST, FOUR_BY_THREE, NORTH
from rl_helpers.judging import exact
from rl_helpers.judging.shared.tabular import cliff_behaviour
from rl_helpers.mdp import MDP

Rng = np.random.Generator
NO_DISCOUNT = "Your result is what one gets without γ. What comes one step later counts for less."


def backups(P: np.ndarray, R: np.ndarray, v: Any, gamma: float) -> list[list[float]]:
    """The oracles' backup: one term at a time."""
    S, A, _ = P.shape
    return [
        [sum(P[s, a, t] * (R[s, a, t] + gamma * v[t]) for t in range(S)) for a in range(A)]
        for s in range(S)
    ]


def expectimax(mdp: MDP, s: int, a: int, steps: int) -> float:
    """Search the whole tree of the next few steps, with no table."""
    if steps == 0:
        return 0.0
    return sum(
        p * (mdp.R[s, a, t] + 0.9 * max(expectimax(mdp, t, b, steps - 1) for b in range(4)))
        for t, p in enumerate(mdp.P[s, a])
        if p > 0
    )


BY_HAND = Answer(
    "third_sweep_by_hand",
    oracle=lambda: (
        expectimax(FOUR_BY_THREE.mdp, FOUR_BY_THREE.state(3, 3), NORTH, 3),
        expectimax(FOUR_BY_THREE.mdp, FOUR_BY_THREE.state(3, 2), EAST, 3),
    ),
    tolerance=1e-4,
    mistakes=[
        Mistake("no-discount", NO_DISCOUNT, "return 0.8 * 0.72 + 0.1, -0.8 + 0.1 * 0.72"),
        Mistake(
            "no-slip",
            "These would be right if the robot never slipped. Each action has three outcomes.",
            "return 0.9 * 0.72, -0.9",
        ),
        Mistake(
            "blocked-move-worthless",
            "Your first number counts the move into the wall as worthless. The robot stays where "
            "it is, with two steps left: what is that cell worth?",
            {"0.8 * 0.9 * 0.72": "0"},
        ),
        Mistake(
            "same-action-again",
            "Your first number supposes that the robot goes North again. After the first step it "
            "takes the best action, so a successor is worth the maximum of its row.",
            {"0.8 * 0.9 * 0.72": "0.8 * 0.9 * 0.09"},
        ),
        Mistake(
            "same-sweep",
            "You have used values from the third sweep. Every entry of Q₃ is made from V₂.",
            "return 0.72 * 0.7848 + 0.09 + 0.09 * 0.5184, -0.72 + 0.09 * 0.7848",
        ),
    ],
    variants=["return [0.6084, -0.6552]", "return 0.9 * np.array([0.576 + 0.1, 0.072 - 0.8])"],
)


def sweep_cases(rng: Rng, table: str) -> Iterator[Case]:
    """Cases for a sweep of the table `q`, or of `v`."""

    def case(mdp: MDP, q: np.ndarray, **extras: Any) -> Case:
        start = q if table == "q" else q[:, 0].copy()
        return Case({"P": mdp.P, "R": mdp.R, table: start, "gamma": discount(rng)}, **extras)

    for S, A, low, high in [(2, 3, -3, 3), (3, 2, -3, -0.1), (4, 3, -3, 3), (5, 2, 0.1, 3)]:
        yield case(random_mdp(rng, S, A, low, high), values(rng, (S, A), low, high))
    yield case(random_mdp(rng, 3, 4), rng.integers(-5, 6, (3, 4)))
    world = varied(rng, FOUR_BY_THREE)
    q = values(rng, (world.mdp.n_states, 4), -1, 1) * ~world.mdp.terminal[:, None]
    yield case(world.mdp, q, note="the 4×3 world", picture=partial(compare_tables, world))


Q_SWEEP = Function(
    "q_sweep",
    cases=cornered(untidy(partial(sweep_cases, table="q"), "q"), {"P": absorbing, "q": far_below}),
    oracle=lambda P, R, q, gamma: backups(P, R, [max(row) for row in q], gamma),
    mistakes=[
        Mistake("no-discount", NO_DISCOUNT, {"gamma * v": "v"}),
        Mistake(
            "discounted-reward",
            "Your result discounts the reward as well. The reward belongs to this step; only the "
            "successor's value lies in the future.",
            {"R + gamma * v": "gamma * (R + v)"},
        ),
        Mistake(
            "successors-not-weighted",
            "Your result adds every successor's value in full, without its weight from `P`. "
            "The probability multiplies the whole bracket.",
            {"P * (R + gamma * v)": "P * R + gamma * v"},
        ),
        Mistake(
            "mean-for-max",
            "Your result averages over the next actions, which is the value of acting at random. "
            "What would an agent with a choice do in the next state?",
            {"q.max": "q.mean"},
        ),
        Mistake(
            "value-of-current-state",
            "Your result uses the value of the state that the agent leaves. The equation needs the "
            "value of s′, which is the last axis of `P` and `R`.",
            {"gamma * v": "gamma * v[:, None, None]"},
        ),
        Mistake(
            "same-action-again",
            "Your result supposes that the next action is the same as this one. In the next state "
            "the agent chooses afresh.",
            {"gamma * v": "gamma * q.T"},
        ),
        Mistake(
            "max-after-average",
            "Your result takes the maximum after averaging over successors, as if the next action "
            "had to be chosen in advance. The agent sees where it has landed first.",
            "return (P * R).sum(axis=2) + gamma * (P @ q).max(axis=2)",
        ),
        Mistake(
            "max-from-zero",
            "Your result is what one gets when the search for a maximum starts from 0. What if "
            "every action in a state has a negative value?",
            {"axis=1": "axis=1, initial=0"},
        ),
        Mistake(
            "in-place",
            "Your result is what one gets when later entries read values that this same sweep has "
            "written. Read only from the old table.",
            """
            new = q.astype(float)
            for s, a in np.ndindex(q.shape):
                new[s, a] = P[s, a] @ (R[s, a] + gamma * new.max(axis=1))
            return new
            """,
        ),
        Mistake(
            "likeliest-successor",
            "You look ahead only to the likeliest successor. Every successor counts, with its "
            "probability.",
            {"(P * ": "(np.eye(len(q))[P.argmax(axis=-1)] * "},
        ),
    ],
    variants=[
        "return np.einsum('sat,sat->sa', P, R) + gamma * P @ np.amax(q, 1)",
        """
        table = []
        for s in range(len(q)):
            table.append([])
            for a in range(len(q[s])):
                total = 0
                for t in range(len(q)):
                    total += P[s][a][t] * (R[s][a][t] + gamma * max(q[t]))
                table[s].append(total)
        return table
        """,
    ],
)


def greedy_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    yield {"q": values(rng, (2, 3))}
    yield {"q": values(rng, (6, 3), -3, -0.1)}
    yield {"q": values(rng, (9, 4))}
    yield {"q": rng.integers(-1, 2, (7, 4)) / 2}


def maximisers(q: Any) -> AnyOf:
    return AnyOf(np.isclose(q, np.max(q, axis=1, keepdims=True), rtol=0, atol=1e-6))


GREEDY = Function(
    "greedy_actions",
    cases=cornered(untidy(greedy_cases, "q"), {"q": far_below}, {"q": lambda q: q / 1000}),
    expect=maximisers,
    oracle=lambda q: [sorted(range(len(row)), key=row.__getitem__)[-1] for row in q],
    mistakes=[
        Mistake(
            "max-for-argmax",
            "You return each state's best value. A policy names the action that attains it.",
            {"argmax": "max"},
        ),
        Mistake(
            "wrong-axis",
            "You return the best state for each action. Search along the other axis.",
            {"axis=1": "axis=0"},
        ),
        Mistake(
            "whole-table",
            "You return the position of the largest entry of the whole table. Each state needs its "
            "own choice.",
            {"axis=1": ""},
        ),
        Mistake(
            "max-from-zero",
            "Your result is what one gets when the best value so far starts at 0. What if every "
            "action in a state has a negative value?",
            {"q.argmax": "np.maximum(q, 0).argmax"},
        ),
    ],
    variants=[
        "return [max(reversed(range(len(row))), key=lambda a: row[a]) for row in q]",
        "return np.array([np.random.choice(np.flatnonzero(row == row.max())) for row in q])",
    ],
)


def bound_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for shape, low, high in [((2, 3), -2, 0.5), ((3, 2), -2, -0.1), ((4, 3), -0.5, 2)]:
        old = values(rng, shape)
        new = (old + values(rng, shape, low, high)).round(1)
        yield {"q_old": old, "q_new": new, "gamma": discount(rng)}
    yield {"q_old": old, "q_new": old + values(rng, shape) / 100, "gamma": 0.99}


ONLY_RISES = (
    "Your result is what one gets by measuring only how far entries rise. An entry that falls has "
    "changed too."
)
ABS_TOO_LATE = (
    "You take the absolute value after the maximum, so a large fall is hidden by any smaller "
    "change. Take it of each entry first."
)
MEAN_CHANGE = (
    "Your result is what one gets from the average change. The distance between two tables is "
    "their largest disagreement."
)

BOUND = Function(
    "error_bound",
    cases=cornered(
        bound_cases,
        lambda case: {"q_new": case["q_old"].copy()},
        {"q_new": magnified, "gamma": 0.995},
    ),
    oracle=lambda old, new, gamma: sum(
        gamma**i * chebyshev(old.ravel(), new.ravel()) for i in range(1, 5000)
    ),
    mistakes=[
        Mistake("no-abs", ONLY_RISES, {"np.abs": ""}),
        Mistake(
            "abs-after-max", ABS_TOO_LATE, {"q_old).max()": "q_old).flat[(q_new - q_old).argmax()]"}
        ),
        Mistake("mean-for-max", MEAN_CHANGE, {".max()": ".mean()"}),
        Mistake(
            "gamma-off-by-one",
            "Your bound is one factor of γ too large: it is the bound for the old table. The "
            "latest change has been made, so the series starts with the next.",
            {"gamma / (1": "1 / (1"},
        ),
        Mistake(
            "change-only",
            "That is the latest change. The error can be as large as all later changes together.",
            {"gamma / (1 - gamma) * ": ""},
        ),
        Mistake(
            "row-sums",
            "You add up the changes in each row, which is what `np.linalg.norm` does to a matrix "
            "with `np.inf`. Here the distance is the largest change in any one entry.",
            {".max()": ".sum(axis=1).max()"},
        ),
        Mistake(
            "euclidean",
            "You measure the Euclidean distance, which is what `np.linalg.norm` gives. Here the "
            "distance is the largest change in any one entry.",
            {"np.abs(q_new - q_old).max()": "np.linalg.norm(q_new - q_old)"},
        ),
    ],
    variants=[
        "return max(abs(x - y) for x, y in zip(q_old.flat, q_new.flat)) * gamma / (1 - gamma)",
        "return np.linalg.norm((q_old - q_new).ravel(), np.inf) / (1 / gamma - 1)",
    ],
)


def iteration_cases(rng: Rng) -> Iterator[Case]:
    def case(mdp: MDP, note: str = "") -> Case:
        # A tolerance with many digits, which no change between round numbers can equal.
        tol = float(rng.choice([0.01237, 0.003171, 0.0007193]))
        return Case({"P": mdp.P, "R": mdp.R, "gamma": discount(rng), "tol": tol}, note)

    for S, A, low, high in [(2, 3, -3, -0.1), (3, 2, -3, 3), (4, 2, 1000, 3000)]:
        yield case(random_mdp(rng, S, A, low, high))
    yield case(varied(rng, FOUR_BY_THREE).mdp, "the 4×3 world")
    yield case(FOUR_BY_THREE.but(living_reward=-1.5).mdp, "the 4×3 world, living reward −1.5")


def iterate(P: np.ndarray, R: np.ndarray, gamma: float, tol: float) -> tuple[np.ndarray, int]:
    tables = [np.zeros(P.shape[:2])]
    while len(tables) < 2 or chebyshev(tables[-1].ravel(), tables[-2].ravel()) >= tol:
        tables.append(np.array(backups(P, R, [*map(max, tables[-1])], gamma)))
    return tables[-1], len(tables) - 1


ITERATION = Function(
    "q_iteration",
    cases=cornered(
        iteration_cases,
        {"P": np.full((2, 3, 2), 0.5), "R": np.ones((2, 3, 2)), "gamma": 0.995, "tol": 0.0061},
        {"R": blank},
        {"gamma": 0.6, "tol": 1.237e-6},
    ),
    oracle=iterate,
    mistakes=[
        Mistake("no-abs", ONLY_RISES, {"np.abs": ""}),
        Mistake(
            "abs-after-max", ABS_TOO_LATE, {"np.abs(q - q_old).max()": "abs((q - q_old).max())"}
        ),
        Mistake("mean-for-max", MEAN_CHANGE, {".max()": ".mean()"}),
        Mistake(
            "count-one-short",
            "The table is right, but the count is one too low. The sweep that shows the change to "
            "be small counts too.",
            {"return q, sweeps": "return q, sweeps - 1"},
        ),
        Mistake(
            "count-one-over",
            "The table is right, but the count is one too high. The all-zero table is sweep 0.",
            {"return q, sweeps": "return q, sweeps + 1"},
        ),
        Mistake(
            "previous-table",
            "You return the table from before the last sweep. The newer one is the better.",
            {"return q, sweeps": "return q_old, sweeps"},
        ),
        Mistake(
            "one-sweep",
            "Your loop always stops after one sweep. Is the new table being compared with itself, "
            "or is the test the wrong way round?",
            {"q - q_old": "q - q"},
        ),
        Mistake(
            "relative-tolerance",
            "You stop early when the values are large, as `np.allclose` does: unless told "
            "otherwise, it adds a relative tolerance to yours.",
            {"np.abs(q - q_old).max() < tol": "np.allclose(q, q_old, atol=tol)"},
        ),
        Mistake(
            "stops-on-bound",
            "You stop when the error bound is below `tol`. That is a sound rule, but this exercise "
            "asks you to test the change itself.",
            {"np.abs(q": "gamma / (1 - gamma) * np.abs(q"},
        ),
    ],
    variants=[
        """
        q = np.zeros((len(P), len(P[0])))
        for k in range(1, 100_000):
            new = (P * R).sum(-1) + gamma * P @ q.max(-1)
            if np.allclose(new, q, rtol=0, atol=tol):
                break
            q = new
        return [new.tolist(), k]
        """,
        """
        history, change = [0 * R[:, :, 0]], float("inf")
        while change >= tol:
            history.append(q_sweep(P, R, history[-1], gamma))
            change = max(abs(history[-1] - history[-2]).flat)
        return history[-1], len(history) - 1
        """,
    ],
)

CLIFF_SETTINGS = Puzzle(
    "cliff_settings",
    behaviour=cliff_behaviour,
    wanted="the agent goes to +1 by the long way",
    mistakes=[
        Mistake(
            "not-afraid",
            "The exit is right, but the cliff does not frighten the agent enough. What makes "
            "walking beside it dangerous?",
            "return 0.3, 0.0, 0.0",
        ),
        Mistake(
            "too-patient",
            "The route is right, but the agent finds +10 worth the extra steps. What makes a later "
            "reward count for less?",
            "return 0.9, 0.2, 0.0",
        ),
        Mistake(
            "patient-and-bold",
            "The agent neither minds the wait nor fears the edge. Each has its own setting.",
            "return 0.9, 0.0, 0.0",
        ),
        Mistake(
            "stays",
            "The route stops at a wall or turns back. Either living pays too well to leave, or the "
            "long way is worth so little that the agent waits for slips to carry it along the "
            "short one. In the second case, try less slip.",
            "return 0.9, 0.2, 2.0",
        ),
        Mistake(
            "despairs",
            "Living costs so much that ending the episode at once is best.",
            "return 0.9, 0.2, -5",
        ),
    ],
    variants=["return [0.5, 0.2, -2]", "return np.array([0.1, 0.05, 0])"],
)

BUGGY_SWEEP = """
new = v.astype(float)
for s in range(len(v)):
    new[s] = max([{floor}, *(P[s, a] @ (R[s, a] + gamma * {read}) for a in range(P.shape[1]))])
return new
"""

VALUE_SWEEP = Function(
    "value_sweep",
    cases=cornered(
        untidy(partial(sweep_cases, table="v"), R=first_action_free, v=lambda case: 0 * case["v"]),
        {"P": absorbing, "R": far_below},
    ),
    oracle=lambda P, R, v, gamma: [*map(max, backups(P, R, v, gamma))],
    mistakes=[
        Mistake(
            "both-bugs",
            "Both bugs are still there. Try the function by hand on a state whose actions are all "
            "bad, and then on the second of two states.",
            BUGGY_SWEEP.format(floor=0, read="new"),
        ),
        Mistake(
            "max-from-zero",
            "The sweep is synchronous now, but no value ever comes out below 0. Where does the "
            "search for the maximum start?",
            BUGGY_SWEEP.format(floor=0, read="v"),
        ),
        Mistake(
            "in-place",
            "The maximum is right now, but later states read values that this same sweep has "
            "written. Which array holds the old values?",
            BUGGY_SWEEP.format(floor="-np.inf", read="new"),
        ),
        Mistake(
            "best-carried-over",
            "No state comes out lower than the one before it. The search for the maximum has to "
            "start afresh in each state.",
            {"return new": "return np.maximum.accumulate(new)"},
        ),
        Mistake(
            "integer-array",
            "Your result loses its fractions when `v` holds integers. An array made by `copy` or "
            "`zeros_like` keeps the type of the original.",
            {"np.zeros(len(v))": "np.zeros_like(v)"},
        ),
    ],
    variants=[
        "return np.max(np.sum(P * R, axis=2) + gamma * P.dot(v), axis=1)",
        BUGGY_SWEEP.format(floor="-1e9", read="v"),
    ],
)


def improvement_cases(rng: Rng) -> Iterator[Case]:
    # Slippery gridworlds tell the mistakes apart; a dense random model mixes too fast for that.
    worlds = [varied(rng, FOUR_BY_THREE).mdp for _ in range(5)]
    for mdp in [random_mdp(rng, 2, 3), random_mdp(rng, 3, 2), *worlds]:
        R = mdp.R if mdp.n_states < 5 else values(rng, mdp.R.shape) * (mdp.P > 0)
        R[mdp.terminal] = 0
        actions = rng.integers(mdp.n_actions, size=mdp.n_states)
        yield Case({"P": mdp.P, "R": R, "actions": actions, "gamma": discount(rng)})


def policy_q(P: np.ndarray, R: np.ndarray, actions: np.ndarray, gamma: float) -> np.ndarray:
    mdp = MDP(P, R, np.eye(len(P))[0], np.zeros(len(P), dtype=bool))
    return exact.worth(mdp, np.eye(P.shape[1])[actions], gamma)[1]


IMPROVE = Function(
    "improve_policy",
    cases=cornered(
        untidy(improvement_cases, R=first_action_free, actions=lambda case: 0 * case["actions"]),
        {"R": far_below},
        {"R": lambda R: R / 1000},
    ),
    expect=lambda *case: maximisers(policy_q(*case)),
    oracle=lambda *case: policy_q(*case).argmax(axis=1),
    mistakes=[
        Mistake("no-discount", NO_DISCOUNT, {"gamma * v": "v"}),
        Mistake(
            "myopic",
            "Your actions are the best for the next reward alone. Either the successor's value is "
            "missing, or it is indexed by s where s′ belongs, and so is the same for all actions.",
            {"R + gamma * v": "R"},
        ),
        Mistake(
            "no-reward",
            "Your actions head for the best successors and ignore the reward on the way there.",
            {"R + gamma * v": "v"},
        ),
        Mistake(
            "max-for-argmax",
            "You return each state's best value. A policy names the action that attains it.",
            {"argmax": "max"},
        ),
        Mistake(
            "many-rounds",
            "You return the optimal policy. That is where the rounds end, but this exercise asks "
            "for just one.",
            "return q_iteration(P, R, gamma, 1e-9)[0].argmax(axis=1)",
        ),
    ],
    variants=[
        """
        v = policy_values(P, R, actions, gamma)
        return greedy_actions(q_sweep(P, R, v[:, None], gamma))
        """,
        """
        v, better = policy_values(P, R, actions, gamma), list(actions)
        for s in range(len(P)):
            worth = [P[s, a] @ (R[s, a] + gamma * v) for a in range(P.shape[1])]
            if max(worth) > worth[actions[s]] + 1e-12:
                better[s] = worth.index(max(worth))
        return better
        """,
    ],
)


def log_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for S, A, steps, tried in [(2, 3, 7, 2), (3, 2, 12, 2), (4, 3, 40, 2), (2, 3, 60, 3)]:
        rewards = rng.integers(-4, 5, steps) if S == 3 else values(rng, steps)
        yield {
            "states": rng.integers(S - (S == 4), size=steps),
            "actions": rng.integers(tried, size=steps),
            "rewards": rewards,
            "next_states": rng.integers(S, size=steps),
            "n_states": S,
            "n_actions": A,
        }


def tally_log(*case: Any) -> tuple[np.ndarray, np.ndarray]:
    *columns, S, A = case
    seen = defaultdict(list)
    for s, a, r, t in zip(*columns):
        seen[s, a].append((t, float(r)))
    P, R = np.zeros((2, S, A, S))
    for s, a, t in np.ndindex(P.shape):
        paid = [r for successor, r in seen[s, a] if successor == t]
        P[s, a, t] = Fraction(len(paid), len(seen[s, a])) if seen[s, a] else s == t
        R[s, a, t] = mean(paid or [0])
    return P, R


ESTIMATE = Function(
    "estimate_model",
    cases=cornered(log_cases, {"rewards": cancelling}, {"rewards": magnified}),
    oracle=tally_log,
    mistakes=[
        Mistake(
            "repeats-count-once",
            "A transition that is logged several times counts only once. With arrays as indices, "
            "`+=` adds just once to each entry, however often it is named.",
            {
                "np.add.at(counts, (states, actions, next_states), 1)": (
                    "counts[states, actions, next_states] += 1"
                ),
                "np.add.at(totals, (states, actions, next_states), rewards)": (
                    "totals[states, actions, next_states] += rewards"
                ),
            },
        ),
        Mistake(
            "last-reward",
            "`P` is right, but `R` keeps only the last reward of each transition. It should be "
            "their mean.",
            {"/ np.maximum(counts, 1)": "\nR[states, actions, next_states] = rewards"},
        ),
        Mistake(
            "summed-rewards",
            "`P` is right, but `R` holds the sum of each transition's rewards, not their mean.",
            {"totals / np.maximum(counts, 1)": "totals"},
        ),
        Mistake(
            "rewards-over-pair-count",
            "You divide a transition's rewards by the number of times that the pair (s, a) was "
            "tried. Divide by the number of rewards that went into the sum.",
            {"np.maximum(counts, 1)": "np.maximum(counts.sum(axis=2, keepdims=True), 1)"},
        ),
        Mistake(
            "untried-goes-nowhere",
            "A pair that was never tried has probability 0 for every successor. It should stay in "
            "its own state with probability 1.",
            {
                "counts[s, a, s] = 1": "",
                "keepdims=True)": "keepdims=True).clip(1)",
            },
        ),
        Mistake(
            "unseen-is-nan",
            "`R` is 0/0 for the transitions that were never seen. Their reward should be 0.",
            {"np.maximum(counts, 1)": "counts"},
        ),
    ],
    variants=[
        """
        P, R = np.zeros((2, n_states, n_actions, n_states))
        for s in range(n_states):
            for a in range(n_actions):
                tried = (states == s) & (actions == a)
                P[s, a, s] = not tried.any()
                for t in set(next_states[tried]):
                    P[s, a, t] = np.mean(next_states[tried] == t)
                    R[s, a, t] = rewards[tried & (next_states == t)].mean()
        return [P, R]
        """,
        """
        N, R = np.zeros((2, n_states, n_actions, n_states))
        for s, a, r, t in zip(states, actions, rewards, next_states):
            N[s, a, t] += 1
            R[s, a, t] += (r - R[s, a, t]) / N[s, a, t]
        tries = N.sum(-1)[..., None]
        return np.where(tries > 0, N / tries, np.eye(n_states)[:, None]), R
        """,
    ],
)
