"""Lesson 4: values and the Bellman equations."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import solve_discrete_lyapunov

from grading.declare import Answer, Case, Function, Mistake, Tolerance
from grading.inputs.corners import absorbing, blank, cornered, far_below, seldom
from grading.inputs.numbers import discount, distribution, values
from grading.inputs.untidy import first_action_free, untidy
from grading.inputs.worlds import random_mdp, varied
from rl_helpers.figures.grid import compare_tables
from rl_helpers.gridworld import FOUR_BY_THREE
from rl_helpers.judging import exact
from rl_helpers.mdp import MDP

Rng = np.random.Generator
NO_DISCOUNT = "Your result is what one gets without γ. What comes one step later counts for less."
DISCOUNTED_REWARD = (
    "Your result discounts the first reward as well. It belongs to this step; only what follows "
    "lies in the future."
)


def trace_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    rewards = [np.array([2, 20]), np.array([1, 10])]
    yield {"probabilities": np.array([0.6, 0.4]), "rewards": rewards, "gamma": 0.9}
    for lengths in [(1, 3), (3, 2, 4), (5, 1, 2, 3)]:
        rewards = [values(rng, n) for n in lengths]
        chances = distribution(rng, len(lengths))
        yield {"probabilities": chances, "rewards": rewards, "gamma": discount(rng)}


FROM_TRACES = Function(
    "value_from_traces",
    cases=cornered(
        trace_cases,
        {"gamma": 1.0},
        {"gamma": 0.0},
        {
            "probabilities": np.array([0.25, 0.5, 0.25]),
            "rewards": [np.array([0, 0, -90.0]), np.array([0, 0, -90.0]), np.array([1.0, 0, 2])],
        },
    ),
    oracle=lambda chances, rewards, gamma: np.average(
        [np.polyval(trace[::-1], gamma) for trace in rewards], weights=chances
    ),
    mistakes=[
        Mistake("no-discount", NO_DISCOUNT, {"gamma **": "1 **"}),
        Mistake("gamma-off-by-one", DISCOUNTED_REWARD, {"float(": "float(gamma * "}),
        Mistake(
            "plain-mean",
            "Your result is the plain mean of the returns. The traces are not equally likely.",
            {"probabilities @ returns": "np.mean(returns)"},
        ),
        Mistake(
            "averaged-twice",
            "You divide by the number of traces. The probabilities already sum to 1, so the "
            "weighted sum is the average.",
            {"@ returns": "@ returns / len(returns)"},
        ),
        Mistake(
            "discounted-once",
            "Your result discounts every reward after the first by a single γ. Each further step "
            "brings another factor.",
            {"np.arange(len(trace))": "np.arange(len(trace)).clip(0, 1)"},
        ),
        Mistake(
            "discounts-backwards",
            "Your result discounts the earliest rewards most. The recursion for a return runs "
            "from the end of the trace to its start.",
            {"[trace @": "[trace[::-1] @"},
        ),
        Mistake(
            "return-carried-over",
            "Each of your returns includes those of the traces before it. Does the running sum "
            "start again from 0 for every trace?",
            {"@ returns": "@ np.cumsum(returns)"},
        ),
    ],
    variants=[
        """
        value = 0
        for p, trace in zip(probabilities, rewards):
            G = 0
            for r in reversed(trace):
                G = r + gamma * G
            value += p * G
        return value
        """,
        """
        steps = [(i, t) for i in range(len(rewards)) for t in range(len(rewards[i]))]
        return sum(probabilities[i] * rewards[i][t] * gamma**t for i, t in steps)
        """,
    ],
)


def series(P_pi: Any, r_pi: Any, gamma: float) -> np.ndarray:
    """Add up the expected rewards, step by step."""
    terms = [np.asarray(r_pi)]
    while abs(terms[-1]).max() > 1e-12:
        terms.append(gamma * P_pi @ terms[-1])
    return np.sum(terms, axis=0)


MACHINE = "P, r = np.array([[0.75, 0.25], [0.5, 0.5]]), np.array([2, -1])\n"

BY_HAND = Answer(
    "machine_values_by_hand",
    oracle=lambda: series(np.array([[0.75, 0.25], [0.5, 0.5]]), [2, -1], 0.8),
    tolerance=0.006,
    mistakes=[
        Mistake(
            "one-step",
            "You have used tomorrow's reward in place of tomorrow's value. The value includes all "
            "the days after that, so the unknowns appear on both sides.",
            MACHINE + "return r + 0.8 * P @ r",
        ),
        Mistake(
            "never-changes",
            "These are the values of a machine that stays as it is for ever. Each state can lead "
            "to the other.",
            "return 10, -5",
        ),
        Mistake(
            "loss-as-gain",
            "These are the values of a machine that earns +1 on a broken day. Follow the sign of "
            "that reward through your equations.",
            MACHINE + "return np.linalg.solve(np.eye(2) - 0.8 * P, np.abs(r))",
        ),
        Mistake(
            "breaks-too-often",
            "These are the values of a machine that goes on working with probability 0.25. That "
            "is the probability that it breaks.",
            "return np.linalg.solve(np.eye(2) - 0.8 * np.array([[1, 3], [2, 2]]) / 4, [2, -1])",
        ),
        Mistake("discounted-reward", DISCOUNTED_REWARD, "return 0.8 * 6.25, 0.8 * 2.5"),
        Mistake(
            "tomorrows-reward",
            "You pay each day the reward of the next morning's state. A day's reward depends on "
            "how the machine starts that day.",
            MACHINE + "return np.linalg.solve(np.eye(2) - 0.8 * P, P @ r)",
        ),
        Mistake(
            "transposed",
            "Your equations weight the values by the probabilities of arriving in a state. Each "
            "state's equation needs the probabilities of where it goes next.",
            MACHINE + "return np.linalg.solve(np.eye(2) - 0.8 * P.T, r)",
        ),
    ],
    variants=["return [25 / 4, 5 / 2]", MACHINE + "return np.linalg.inv(np.eye(2) - 0.8 * P) @ r"],
)


def chain_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for S, A in [(2, 3), (3, 2), (3, 3), (4, 3)]:
        mdp = random_mdp(rng, S, A)
        yield {"P": mdp.P, "R": mdp.R, "policy": distribution(rng, (S, A))}
    yield {"P": mdp.P, "R": mdp.R, "policy": np.eye(A, dtype=int)[rng.integers(A, size=S)]}


def chain_by_terms(P: Any, R: Any, policy: Any) -> tuple[np.ndarray, np.ndarray]:
    chain, paid = np.zeros((len(P), len(P))), np.zeros(len(P))
    for (s, a, t), p in np.ndenumerate(P):
        chain[s, t] += policy[s, a] * p
        paid[s] += policy[s, a] * p * R[s, a, t]
    return chain, paid


CHAIN = Function(
    "policy_chain",
    cases=cornered(chain_cases, {"P": absorbing}, {"P": seldom}),
    oracle=chain_by_terms,
    mistakes=[
        Mistake(
            "uniform-policy",
            "Your result treats all actions as equally likely. Weight each by the policy.",
            {"policy[:, :, None] * P": "P / P.shape[1]"},
        ),
        Mistake(
            "uniform-transitions",
            "`r_pi` is right, but `P_pi` treats all actions as equally likely. It needs the "
            "policy's weights too.",
            {"joint.sum(axis=1)": "P.mean(axis=1)"},
        ),
        Mistake(
            "most-likely-action",
            "Your result follows only the most likely action in each state. The policy may be "
            "stochastic: every action counts, with its probability.",
            {"policy[:, :, None]": "np.eye(P.shape[1])[policy.argmax(axis=1), :, None]"},
        ),
        Mistake(
            "transposed",
            "Your `P_pi` is transposed. Row s should hold the distribution of the state after s, "
            "and so sum to 1.",
            {"joint.sum(axis=1)": "joint.sum(axis=1).T"},
        ),
        Mistake(
            "rewards-without-P",
            "`P_pi` is right, but `r_pi` adds up the rewards of all successors as if each were "
            "certain. Weight them by `P` as well as by the policy.",
            {"joint * R": "policy[:, :, None] * R"},
        ),
        Mistake(
            "rewards-without-policy",
            "`P_pi` is right, but `r_pi` adds up the rewards of all actions as if each were taken. "
            "Weight them by the policy as well as by `P`.",
            {"joint * R": "P * R"},
        ),
        Mistake(
            "averaged-separately",
            "`P_pi` is right, but you average `P` and `R` over the actions separately and then "
            "multiply. One and the same action decides both, so multiply first.",
            {"joint * R": "joint.sum(axis=1, keepdims=True) * policy[:, :, None] * R"},
        ),
    ],
    variants=[
        "return np.einsum('sa,sat->st', policy, P), np.einsum('sa,sat,sat->s', policy, P, R)",
        """
        rows = [list(policy[s] @ P[s]) for s in range(len(P))]
        return [rows, [policy[s] @ (P[s] * R[s]).sum(axis=1) for s in range(len(P))]]
        """,
    ],
)


def solve_cases(rng: Rng) -> Iterator[Case]:
    for S in (2, 3, 5):
        P_pi = distribution(rng, (S, S))
        while np.allclose(P_pi.sum(axis=0), 1):  # it would hide a transpose
            P_pi = distribution(rng, (S, S))
        r_pi = rng.choice([-7, -4, -1, 2, 3, 8], S, replace=False) if S == 3 else values(rng, S)
        yield Case({"P_pi": P_pi, "r_pi": r_pi, "gamma": discount(rng)})
    world = varied(rng, FOUR_BY_THREE)
    P_pi, r_pi = chain_by_terms(world.mdp.P, world.mdp.R, distribution(rng, (12, 4)))
    arguments = {"P_pi": P_pi, "r_pi": r_pi, "gamma": discount(rng)}
    yield Case(arguments, "a policy in the 4×3 world", partial(compare_tables, world))


SOLVE = Function(
    "solve_bellman",
    cases=cornered(solve_cases, {"P_pi": absorbing, "r_pi": lambda r: abs(r) + 1, "gamma": 0.99}),
    oracle=series,
    tolerance=Tolerance(atol=1e-4),  # room for a long sum of the series in place of a solve
    mistakes=[
        Mistake(
            "one-for-identity",
            "You subtract from the number 1, which NumPy spreads over every entry. The equation "
            "has the identity matrix.",
            {"np.eye(len(r_pi))": "1"},
        ),
        Mistake(
            "transposed",
            "Your result is what one gets from the transpose of `P_pi`, or with `r_pi` on the left "
            "of the inverse. A state's value comes from where it leads, which is its row.",
            {"* P_pi": "* P_pi.T"},
        ),
        Mistake(
            "wrong-sign",
            "Your matrix is I + γP. The term changes its sign when it moves to the left.",
            {"- gamma": "+ gamma"},
        ),
        Mistake(
            "not-inverted",
            "You multiply the rewards by I − γP. It is the values that this matrix multiplies, so "
            "it has to be undone.",
            {"np.linalg.solve": "np.matmul"},
        ),
        Mistake(
            "entrywise-product",
            "You multiply the inverse by the rewards entry by entry, which is what `*` does. A "
            "matrix times a vector is written with `@`.",
            "return np.linalg.inv(np.eye(len(r_pi)) - gamma * P_pi) * r_pi",
        ),
        Mistake("discounted-reward", DISCOUNTED_REWARD, {", r_pi)": ", gamma * r_pi)"}),
        Mistake(
            "one-step",
            "Your result counts only the first two rewards. The right-hand side needs the "
            "successors' values, not just their rewards.",
            "return r_pi + gamma * P_pi @ r_pi",
        ),
    ],
    variants=[
        "return np.linalg.inv(np.identity(P_pi.shape[0]) - P_pi * gamma).dot(r_pi).tolist()",
        """
        v = np.zeros(len(r_pi))
        while abs((new := r_pi + gamma * P_pi @ v) - v).max() > 1e-6:
            v = new
        return v
        """,
    ],
)


def look_ahead_cases(rng: Rng) -> Iterator[Case]:
    def case(mdp: MDP, v: np.ndarray, **extras: Any) -> Case:
        return Case({"P": mdp.P, "R": mdp.R, "v": v, "gamma": discount(rng)}, **extras)

    for S, A, low, high in [(2, 3, -3, 3), (3, 2, -3, -0.1), (4, 3, -3, 3)]:
        yield case(random_mdp(rng, S, A, low, high), values(rng, S, low, high))
    yield case(random_mdp(rng, 3, 4), rng.choice([-5, -2, 1, 4, 6], 3, replace=False))
    world = varied(rng, FOUR_BY_THREE)
    v = values(rng, 12, -1, 1) * ~world.mdp.terminal
    yield case(world.mdp, v, note="the 4×3 world", picture=partial(compare_tables, world))


def look_ahead(P: Any, R: Any, v: Any, gamma: float) -> np.ndarray:
    q = np.zeros(P.shape[:2])
    for (s, a, t), p in np.ndenumerate(P):
        q[s, a] += p * R[s, a, t] + gamma * p * v[t]
    return q


UNWEIGHTED_REWARD = (
    "Your result adds up the rewards of all successors as if each were certain. The probability "
    "multiplies the reward as well as the value."
)

Q_FROM_V = Function(
    "q_from_v",
    cases=cornered(untidy(look_ahead_cases, "v"), {"P": absorbing}, {"P": seldom, "v": far_below}),
    oracle=look_ahead,
    mistakes=[
        Mistake("no-discount", NO_DISCOUNT, {"gamma * v": "v"}),
        Mistake("discounted-reward", DISCOUNTED_REWARD, {"R + gamma * v": "gamma * (R + v)"}),
        Mistake(
            "value-of-current-state",
            "Your result uses the value of the state that the agent leaves. The equation needs the "
            "value of s′, which is the last axis of `P` and `R`.",
            {"gamma * v": "gamma * v[:, None, None]"},
        ),
        Mistake(
            "unweighted-reward", UNWEIGHTED_REWARD, {"P * (R + gamma * v)": "R + gamma * P * v"}
        ),
        Mistake(
            "unweighted-value",
            "Your result adds up the values of all successors as if each were certain. The "
            "probability multiplies the whole bracket.",
            {"P * (R + gamma * v)": "P * R + gamma * v"},
        ),
        Mistake(
            "no-reward",
            "Your result leaves out the reward for the step itself.",
            {"R + gamma": "gamma"},
        ),
        Mistake(
            "likeliest-successor",
            "You look ahead only to the likeliest successor. Every successor counts, with its "
            "probability.",
            {"np.sum(P *": "np.sum(np.eye(len(v))[P.argmax(axis=-1)] *"},
        ),
    ],
    variants=[
        "return (P * R).sum(2) + gamma * P @ v",
        "return [[p @ (r + gamma * v) for p, r in zip(P[s], R[s])] for s in range(len(v))]",
    ],
)


def residual_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for S, A in [(2, 3), (3, 2), (4, 3)]:
        mdp, policy = random_mdp(rng, S, A), distribution(rng, (S, A))
        q = rng.integers(-5, 6, (S, A)) if S == 4 else values(rng, (S, A))
        yield {"P": mdp.P, "R": mdp.R, "policy": policy, "q": q, "gamma": discount(rng)}


OLD_POLICY = {"policy[s_next]": "policy[s]"}
LOOSE_REWARD = {"P[s, a, s_next] * (R[s, a, s_next] + ": "R[s, a, s_next] + P[s, a, s_next] * ("}

Q_RESIDUAL = Function(
    "q_equation_residual",
    cases=cornered(
        untidy(residual_cases, "q"), {"P": absorbing}, {"R": lambda R: R / 10_000, "q": blank}
    ),
    oracle=lambda P, R, policy, q, gamma: look_ahead(P, R, np.diag(policy @ q.T), gamma) - q,
    mistakes=[
        Mistake(
            "both-bugs",
            "Both bugs are still there. Compare the code with the equation, one index and one "
            "bracket at a time.",
            OLD_POLICY | LOOSE_REWARD,
        ),
        Mistake(
            "policy-of-current-state",
            "One bug is mended. There is one in the average over the next action: where is the "
            "agent when it chooses that action?",
            OLD_POLICY,
        ),
        Mistake("unweighted-reward", "One bug is mended. " + UNWEIGHTED_REWARD, LOOSE_REWARD),
        Mistake(
            "max-for-average",
            "Your result takes the best next action. This equation follows the policy, good or "
            "bad.",
            {"policy[s_next] @ q[s_next]": "q[s_next].max()"},
        ),
        Mistake(
            "values-of-current-state",
            "Your `later` is the value of the state that the agent leaves. It should be that of "
            "the state that it reaches.",
            {"policy[s_next] @ q[s_next]": "policy[s] @ q[s]"},
        ),
        Mistake(
            "indices-exchanged",
            "Your `later` takes the policy from one state and the action values from another. "
            "Both belong to the state in which the next action is chosen.",
            {"@ q[s_next]": "@ q[s]"},
        ),
    ],
    variants=[
        "return (P * R).sum(axis=2) + gamma * P @ (policy * q).sum(axis=1) - q",
        "return (q_from_v(P, R, np.einsum('sa,sa->s', policy, q), gamma) - q).tolist()",
    ],
)


def boat_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for low, high in [(0.1, 0.4), (0.6, 0.9), (1.1, 1.8)]:
        k, std = float(values(rng, 1, low, high)[0]), float(rng.choice([0.3, 0.5, 1.5, 2.5]))
        yield {"gain": k, "std": std, "gamma": discount(rng)}


def boat_by_lyapunov(k: float, std: float, gamma: float) -> tuple[float, float]:
    u = solve_discrete_lyapunov([[gamma**0.5 * (1 - k)]], [[1 + k * k]]).item()
    variance, w = 0.0, 0.0  # of a boat that starts on the mark
    for t in range(5000):
        w += gamma**t * (1 + k * k) * variance
        variance = (1 - k) ** 2 * variance + std**2
    return u, w


BOAT = Function(
    "boat_value",
    cases=cornered(boat_cases, {"gain": 1.0}, {"gamma": 0.995}),
    oracle=boat_by_lyapunov,
    mistakes=[
        Mistake(
            "std-for-variance",
            "`u` is right, but `w` has σ where the variance belongs.",
            {"std**2": "std"},
        ),
        Mistake(
            "one-gust",
            "`u` is right, but `w` pays for only one gust. The constant w stands on the right-hand "
            "side too.",
            {" / (1 - gamma)\n": "\n"},
        ),
        Mistake(
            "gamma-off-by-one",
            "`u` is right, but `w` lacks a factor of γ. The first gust affects the next state, so "
            "its cost is already discounted.",
            {"gamma * u": "u"},
        ),
        Mistake(
            "noise-without-u",
            "`u` is right, but `w` lacks a factor of u, which multiplies the whole of E[s′²], the "
            "variance included.",
            {"gamma * u": "gamma"},
        ),
        Mistake(
            "unsquared",
            "Your `u` has 1 − K where its square belongs. The value depends on the square of s′.",
            {"(1 - gain) ** 2": "(1 - gain)"},
        ),
        Mistake(
            "square-inside-the-bracket",
            "Your `u` has 1 − K² where (1 − K)² belongs. The whole of the mean of s′ is squared.",
            {"(1 - gain) ** 2": "(1 - gain**2)"},
        ),
        Mistake(
            "negated",
            "Both signs are reversed. The minus sign is outside the bracket, so u and w are costs, "
            "and positive.",
            {"return u, w": "return -u, -w"},
        ),
    ],
    variants=[
        "return np.linalg.solve([[1 - gamma * (1 - gain)**2, 0], [-gamma * std**2, 1 - gamma]],"
        " [1 + gain * gain, 0])",
        """
        u = -(gain * gain + 1) / (gamma * (gain * gain - 2 * gain + 1) - 1)
        return [u, u * std * std / (1 / gamma - 1)]
        """,
    ],
)


def search_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for S, A, low, high in [(2, 3, -3, 3), (3, 2, -3, -0.1), (4, 2, -3, 3), (3, 3, -1, 3)]:
        while True:
            mdp, gamma = random_mdp(rng, S, A, low, high), discount(rng)
            q = exact.optimum(mdp, gamma)[1]
            clear = np.diff(np.sort(q))[:, -1].min() > 0.02
            myopic = np.array_equal(q.argmax(axis=1), (mdp.P * mdp.R).sum(axis=2).argmax(axis=1))
            if clear and np.ptp(q.argmax(axis=1)) > 0 and (S < 4 or not myopic):
                break
        yield {"P": mdp.P, "R": mdp.R, "p0": mdp.p0, "gamma": gamma}


def by_policy_iteration(P: Any, R: Any, p0: Any, gamma: float) -> tuple[np.ndarray, float]:
    v, q = exact.optimum(MDP(P, R, p0, np.zeros(len(P), dtype=bool)), gamma)
    return q.argmax(axis=1), p0 @ v


SEARCH = Function(
    "best_policy_by_search",
    cases=cornered(
        untidy(search_cases, R=first_action_free),
        {"P": absorbing, "R": lambda R: R - 20, "gamma": 0.99},
    ),
    oracle=by_policy_iteration,
    mistakes=[
        Mistake(
            "mean-of-values",
            "The policy is right, but your J is the plain mean of its values. Weight each state by "
            "the probability of starting there.",
            {" @ p0": ".mean(axis=1)"},
        ),
        Mistake(
            "sum-of-values",
            "The policy is right, but your J is the sum of its values. Weight each state by the "
            "probability of starting there.",
            {" @ p0": ".sum(axis=1)"},
        ),
        Mistake(
            "first-state",
            "The policy is right, but your J is the value of state 0. The first state is drawn "
            "from `p0`.",
            {" @ p0": "[:, 0]"},
        ),
        Mistake(
            "last-policy",
            "Your J is right, but the actions are those of the last policy that was tried. Keep "
            "the actions whenever you keep a score.",
            {"J.argmax()": "-1"},
        ),
        Mistake(
            "max-from-zero",
            "Your search fails when every policy has a negative J. What does the best score so far "
            "start from?",
            {"return candidates": "if J.max() < 0:\n    return None, 0\nreturn candidates"},
        ),
        Mistake(
            "one-hot-result",
            "You return the policy as a matrix. The exercise asks for one action for each state.",
            {"candidates[J.argmax()]": "np.eye(A)[candidates[J.argmax()]]"},
        ),
    ],
    variants=[
        """
        best, best_J = None, -np.inf
        for actions in product(range(P.shape[1]), repeat=len(P)):
            policy = np.zeros(P.shape[:2])
            policy[range(len(P)), actions] = 1
            J = np.dot(p0, solve_bellman(*policy_chain(P, R, policy), gamma))
            if J >= best_J:
                best, best_J = actions, J
        return best, best_J
        """,
        """
        def score(actions):
            rows = range(len(P)), actions
            return p0 @ solve_bellman(P[rows], (P * R).sum(-1)[rows], gamma)
        best = max(np.ndindex((P.shape[1],) * len(P)), key=score)
        return [list(best), score(best)]
        """,
    ],
)

OPTIMALITY = Function(
    "optimality_residual",
    cases=cornered(
        untidy(look_ahead_cases, R=first_action_free, v=lambda case: 0 * case["v"]),
        {"P": absorbing, "R": far_below},
        {"R": lambda R: R / 10_000, "v": blank},
    ),
    oracle=lambda P, R, v, gamma: [max(row - x) for row, x in zip(look_ahead(P, R, v, gamma), v)],
    mistakes=[
        Mistake(
            "no-subtraction",
            "That is the right-hand side alone. The residual is how far it lies above `v`.",
            {" - v": ""},
        ),
        Mistake(
            "reversed",
            "The sign is reversed. The residual is the right-hand side minus the left.",
            {"return ": "return v - ", "1) - v": "1)"},
        ),
        Mistake(
            "absolute",
            "You return the size of each residual. Keep its sign, which tells whether the value is "
            "too low or too high.",
            {"return ": "return abs(", " - v": " - v)"},
        ),
        Mistake(
            "mean-for-max",
            "Your result averages over the actions, which tests the values of the random policy. "
            "The optimality equation takes the best action.",
            {".max": ".mean"},
        ),
        Mistake(
            "max-inside-sum",
            "You take the best action for each successor separately, with the maximum inside the "
            "sum. The agent must choose before it knows where it will land.",
            "return (P * (R + gamma * v)).max(axis=1).sum(axis=1) - v",
        ),
        Mistake(
            "whole-table",
            "You take the largest action value of all states. Each state has its own maximum.",
            {"axis=1": ""},
        ),
        Mistake(
            "max-from-zero",
            "Your result is what one gets when the search for a maximum starts from 0. What if "
            "every action in a state has a negative value?",
            {"axis=1": "axis=1, initial=0"},
        ),
    ],
    variants=[
        "return ((P * R).sum(2) + gamma * P @ v - v[:, None]).max(1)",
        "return [max(row) - value for row, value in zip(q_from_v(P, R, v, gamma), v)]",
    ],
)


def action_set_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    # No difference between entries comes near a tolerance, so < and ≤ agree.
    for S, A, low, high in [(2, 3, -3, 3), (5, 4, -3, -0.1)]:
        q = values(rng, (S, A), low, high)
        q[0, (q[0].argmax() + 1) % A] = q[0].max()
        q[1, (q[1].argmax() + 1) % A] = q[1].max() - 1e-4
        yield {"q": q, "tol": 1e-3}
    q = values(rng, (4, 4), 20, 23)
    q[2, (q[2].argmax() + 1) % 4] = q[2].max() - 0.2
    yield {"q": q, "tol": 0.25}
    yield {"q": values(rng, (6, 3), -0.5, 0.5), "tol": 0.15}


ACTION_SETS = Function(
    "best_action_sets",
    cases=cornered(
        untidy(action_set_cases, "q"),
        {"q": np.array([[-2000.004, -2000, -2000.0005], [900, 899.995, 3]]), "tol": 0.001},
        {"q": np.array([[1, 0.99999, 0.99998, 0.9995], [2, 2, 2, 2]]), "tol": 1e-4},
    ),
    oracle=lambda q, tol: [[all(y - x < tol for y in row) for x in row] for row in q],
    mistakes=[
        Mistake(
            "first-only",
            "You mark one action in each state. `argmax` names only the first of several that tie.",
            "return np.eye(q.shape[1], dtype=bool)[q.argmax(axis=1)]",
        ),
        Mistake(
            "exact-ties",
            "You mark only exact ties. An action that falls short by less than `tol` counts too.",
            {" - tol": ""},
        ),
        Mistake(
            "whole-table",
            "You compare with the largest entry of the whole table. Even a poor state has a best "
            "action.",
            {"axis=1, ": ""},
        ),
        Mistake(
            "wrong-axis",
            "You compare each entry with the best of its column. The rivals of an action are the "
            "other actions in the same state.",
            {"axis=1": "axis=0"},
        ),
        Mistake(
            "everything",
            "You mark every action. An entry minus its row's maximum is never positive, so it is "
            "always below `tol`: which way round should the difference be?",
            "return q - q.max(axis=1, keepdims=True) <= tol",
        ),
        Mistake(
            "maxima-along-the-actions",
            "You have each state's maximum, but broadcasting lines the maxima up with the actions. "
            "They need to stand in a column.",
            "return q >= q.max(axis=1) - tol",
        ),
        Mistake(
            "relative-tolerance",
            "You treat `tol` as a share of the best value. It is a plain difference; the third "
            "argument of `np.isclose` is the relative tolerance, not the absolute one.",
            "return np.isclose(q, q.max(axis=1, keepdims=True), tol)",
        ),
        Mistake(
            "tolerance-grows",
            "You mark too much where the values are large. `np.isclose` adds a share of the value, "
            "`rtol`, to the tolerance that you give it.",
            "return np.isclose(q, q.max(axis=1, keepdims=True), atol=tol)",
        ),
    ],
    variants=[
        "return np.isclose(q, q.max(axis=1)[:, None], rtol=0, atol=tol)",
        "return [[int(max(row) - x < tol) for x in row] for row in q]",
    ],
)
