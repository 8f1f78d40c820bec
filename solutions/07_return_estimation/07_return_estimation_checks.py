"""Lesson 7: estimating returns."""

from collections.abc import Iterator
from itertools import count, product
from statistics import mean
from typing import Any

import numpy as np

from grading.declare import Answer, Case, Function, Mistake
from grading.inputs.corners import (
    always,
    blank,
    cancelling,
    cornered,
    far_below,
    magnified,
)
from grading.inputs.numbers import discount, distribution, values
from grading.inputs.untidy import untidy
from grading.inputs.value_learning import (
    NO_OLD_ESTIMATE,
    PAST_TERMINATION,
    STOPS_AT_TRUNCATION,
    scripted_runs,
    step_size,
)
from rl_helpers.figures.drawing.canvas import compare_curves
from rl_helpers.judging.shared.scripted_rules import FickleRule
from rl_helpers.judging.shared.table_loops import watched_sarsa

Rng = np.random.Generator
NO_DISCOUNT = (
    "Your result is what one gets without γ, as Moerland's notes print it. Whatever lies k steps "
    "ahead is weighted by γ to the power k."
)
BARE_BOOTSTRAP = (
    "The critic's value is not discounted. It lies further in the future than any of the rewards."
)


def rewards_of(rng: Rng, length: int) -> np.ndarray:
    """Whole numbers for one length, to expose a result that takes their type."""
    return rng.choice([-3, -2, -1, 1, 2, 3], length) if length == 4 else values(rng, length)


def by_td_errors(rewards: Any, v: Any, terminated: bool, n: int, gamma: float) -> list[float]:
    """The oracle for all targets: the critic's value plus its next n discounted TD errors."""
    v = np.r_[v[:-1], 0 if terminated else v[-1]]
    deltas = rewards + gamma * v[1:] - v[:-1]
    return [v[t] + np.polyval(deltas[t : t + n][::-1], gamma) for t in range(len(rewards))]


def to_the_end(rewards: Any, last_value: float, terminated: bool, gamma: float) -> list[float]:
    v = np.full(len(rewards) + 1, last_value)
    return by_td_errors(rewards, v, terminated, len(rewards), gamma)


def monte_carlo_cases(rng: Rng) -> Iterator[Case]:
    for length, terminated in [(2, True), (2, False), (1, False), (4, True), (9, False)]:
        arguments = {"rewards": rewards_of(rng, length), "last_value": float(values(rng, 1)[0])}
        arguments |= {"terminated": terminated, "gamma": discount(rng)}
        yield Case(arguments, picture=compare_curves if length > 4 else None)


MONTE_CARLO = Function(
    "monte_carlo_targets",
    cases=cornered(
        untidy(monte_carlo_cases, "rewards"),
        {"gamma": 1.0, "rewards": cancelling, "terminated": False},
        {"rewards": magnified, "last_value": -60.0, "terminated": False},
    ),
    oracle=to_the_end,
    mistakes=[
        Mistake("past-termination", PAST_TERMINATION, {"0.0 if terminated else ": ""}),
        Mistake("stops-at-truncation", STOPS_AT_TRUNCATION, {" if terminated else last_value": ""}),
        Mistake("no-discount", NO_DISCOUNT, {"gamma * ": ""}),
        Mistake(
            "forwards",
            "Your targets add up the rewards that came before each step. A return is made of "
            "those that come after, so work from the end.",
            {"reversed(range(len(rewards)))": "range(len(rewards))"},
        ),
        Mistake(
            "discounts-own-reward",
            "Your targets discount the step's own reward too. Only what comes after it is "
            "multiplied by γ.",
            {"rewards[t] + gamma * g": "gamma * (rewards[t] + g)"},
        ),
        Mistake(
            "reversed-result",
            "The numbers are right, but the last step's target comes first. Reverse the order.",
            {"return result": "return result[::-1]"},
        ),
        Mistake(
            "discounts-from-start",
            "You discount each reward by its distance from the start of the trace. For the target "
            "of step t, the clock starts at t.",
            {"result[t] = g": "result[t] = gamma**t * g"},
        ),
    ],
    variants=[
        """
        terms = [*rewards, last_value * (not terminated)]
        return [sum(gamma**k * x for k, x in enumerate(terms[t:])) for t in range(len(rewards))]
        """,
        """
        from scipy.signal import lfilter
        terms = np.append(rewards, (1 - terminated) * last_value)
        return lfilter([1], [1, -gamma], terms[::-1])[:0:-1]
        """,
    ],
)


def stream_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    # One mark for each step: T terminates, c is cut short, and B has both flags.
    for marks in [".T.", ".c.", "..", "B.cT", "..T.c.TT..c"]:
        yield {
            "rewards": rewards_of(rng, len(marks)),
            "next_values": values(rng, len(marks)),
            "terminated": np.array([mark in "TB" for mark in marks]),
            "truncated": np.array([mark in "cB" for mark in marks]),
            "gamma": discount(rng),
        }


def episode_by_episode(rewards: Any, v: Any, terminated: Any, truncated: Any, gamma: float) -> Any:
    pieces = np.split(np.arange(len(rewards)), 1 + np.flatnonzero((terminated | truncated)[:-1]))
    return np.concatenate(
        [to_the_end(rewards[steps], v[steps[-1]], terminated[steps[-1]], gamma) for steps in pieces]
    )


CUT_IN_TIME = "if terminated[t]:\n        g = 0.0\n    elif"
CUT_LATE = {CUT_IN_TIME: "if", "result[t] = g": "result[t] = g\n    if terminated[t]: g = 0.0"}
IGNORE_TRUNCATION = {"g = next_values[t]": "pass"}

STREAM = Function(
    "stream_targets",
    cases=cornered(
        untidy(stream_cases, "rewards", "next_values"),
        {"truncated": always},
        {"rewards": magnified, "next_values": blank},
    ),
    oracle=episode_by_episode,
    mistakes=[
        Mistake(
            "both-leaks",
            "Both leaks are still there. Take a step that ends an episode: what does `g` hold at "
            "the moment when that step's target is computed?",
            CUT_LATE | IGNORE_TRUNCATION,
        ),
        Mistake(
            "leaks-past-termination",
            "Truncation is mended, but a terminating step still gets the next episode's rewards. "
            "The cut is made one step too late in the backward pass.",
            CUT_LATE,
        ),
        Mistake(
            "leaks-past-truncation",
            "Termination is mended, but a truncated step still gets the next episode's rewards. "
            "That is a boundary too.",
            IGNORE_TRUNCATION,
        ),
        Mistake("stops-at-truncation", STOPS_AT_TRUNCATION, {"g = next_values[t]": "g = 0.0"}),
        Mistake(
            "value-a-step-late",
            "After a truncated step you read the value at the next position, which belongs to "
            "another episode. `next_values` already looks one step ahead.",
            {"next_values[t]": "next_values[min(t + 1, len(rewards) - 1)]"},
        ),
        Mistake(
            "truncation-wins",
            "When a step has both flags, you bootstrap. If the episode has terminated, nothing "
            "follows, whatever the clock says.",
            {"elif": "if"},
        ),
        Mistake(
            "unfinished-episode-stops",
            "When the stream stops in the middle of an episode, you give that episode no future. "
            "Treat it like a truncation.",
            {"next_values[-1]": "0.0"},
        ),
    ],
    variants=[
        """
        out, begin = [], 0
        for t in range(len(rewards)):
            if terminated[t] or truncated[t] or t == len(rewards) - 1:
                piece = rewards[begin : t + 1]
                out.extend(monte_carlo_targets(piece, next_values[t], terminated[t], gamma))
                begin = t + 1
        return out
        """,
        """
        g = np.append(np.zeros(len(rewards)), next_values[-1])
        for t in range(len(rewards) - 1, -1, -1):
            later = np.where(truncated[t], next_values[t], g[t + 1])
            g[t] = rewards[t] + gamma * ~terminated[t] * later
        return g[:-1]
        """,
    ],
)

FULL_POWER = (
    "Near the end of a truncated trace you still discount the bootstrap by γ to the power n. Fewer "
    "than n steps are left, and the power should count the rewards that were used."
)


def worked_targets() -> tuple[float, float, float]:
    trace = np.array([2, -1, 4]), [1, 3, 5, 10]
    return (
        by_td_errors(*trace, True, 2, 0.8)[0],
        by_td_errors(*trace, True, 3, 0.8)[1],
        by_td_errors(*trace, False, 3, 0.8)[1],
    )


BY_HAND = Answer(
    "targets_by_hand",
    oracle=worked_targets,
    tolerance=0.005,
    mistakes=[
        Mistake("no-discount", NO_DISCOUNT, "return 6, 3, 13"),
        Mistake("bare-bootstrap", BARE_BOOTSTRAP, {"0.8**2 * 5": "5", "0.8**2 * 10": "10"}),
        Mistake("full-power", FULL_POWER, {"0.8**2 * 10": "0.8**3 * 10"}),
        Mistake("stops-at-truncation", STOPS_AT_TRUNCATION, {" + 0.8**2 * 10": ""}),
        Mistake(
            "first-state-too-early",
            "Your first target bootstraps from the wrong state. Two steps from state 0 lead to "
            "state 2, and the values count from 0.",
            {"* 5": "* 3"},
        ),
        Mistake(
            "state-too-early",
            "You bootstrap from the state in which the last reward's action was taken. Use the "
            "state that it led to.",
            {"* 5": "* 3", "* 10": "* 5"},
        ),
    ],
    variants=["return [4.4, 2.2, 8.6]", "return np.array([1.2 + 3.2, 2.2, 2.2 + 6.4])"],
)


def n_step_cases(rng: Rng) -> Iterator[Case]:
    shapes = [(2, 1, True), (2, 1, False), (3, 2, True), (3, 2, False), (4, 7, False)]
    for length, n, terminated in [*shapes, (5, 5, True), (10, 3, True), (9, 4, False)]:
        trace = {"rewards": rewards_of(rng, length), "values": values(rng, length + 1)}
        arguments = trace | {"terminated": terminated, "n": n, "gamma": discount(rng)}
        yield Case(arguments, picture=compare_curves if length > 4 else None)


N_STEP = Function(
    "n_step_targets",
    cases=cornered(
        untidy(n_step_cases, "rewards", "values"),
        {"gamma": 1.0, "rewards": cancelling},
        {"rewards": magnified, "values": far_below},
    ),
    oracle=by_td_errors,
    mistakes=[
        Mistake("no-discount", NO_DISCOUNT, {"T = len": "gamma = 1.0\nT = len"}),
        Mistake("bare-bootstrap", BARE_BOOTSTRAP, {"gamma**m * ": ""}),
        Mistake("full-power", FULL_POWER, {"gamma**m": "gamma**n"}),
        Mistake(
            "one-gamma-short",
            "Your bootstrap has the same power of γ as the last reward. It comes one step later.",
            {"gamma**m": "gamma ** (m - 1)"},
        ),
        Mistake(
            "past-termination", PAST_TERMINATION, {"0.0 if terminated and t + m == T else": ""}
        ),
        Mistake("stops-at-truncation", STOPS_AT_TRUNCATION, {"terminated and ": ""}),
        Mistake(
            "every-target-terminates",
            "In a terminated trace, you drop the bootstrap from every target. Only those that "
            "reach the last state lose it.",
            {" and t + m == T": ""},
        ),
        Mistake(
            "lands-on-terminal",
            "A target whose n steps end exactly on the terminal state still bootstraps from it. "
            "Look at the comparison that detects the end.",
            {"t + m == T": "t + n > T"},
        ),
        Mistake(
            "discounts-from-start",
            "You discount each reward by its distance from the start of the trace. For the target "
            "of step t, the clock starts at t.",
            {"np.arange(m)": "np.arange(t, t + m)"},
        ),
    ],
    variants=[
        """
        g = np.append(values[:-1], 0 if terminated else values[-1]).astype(float)
        for _ in range(n):
            g[:-1] = rewards + gamma * g[1:]
        return g[:-1]
        """,
        """
        T, out = len(rewards), []
        for t in range(T):
            end = min(t + n, T)
            ends = terminated and end == T
            out.append(monte_carlo_targets(rewards[t:end], values[end], ends, gamma)[0])
        return out
        """,
    ],
)


def bias_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for S, n, ends in [(2, 1, 0), (2, 2, 0), (3, 2, 1), (4, 3, 2), (5, 4, 1)]:
        terminal = rng.permutation(S) < ends
        critic, truth = values(rng, (2, S))
        yield {
            "P_pi": np.where(terminal[:, None], np.eye(S), distribution(rng, (S, S))),
            "critic": critic,
            "true_values": np.where(terminal, 0.0, truth),
            "terminal": terminal,
            "n": n,
            "gamma": discount(rng),
        }


def enumerate_paths(flow: Any, critic: Any, truth: Any, terminal: Any, n: int, gamma: float) -> Any:
    """The mean target over all paths, less the truth, with rewards that make `truth` true."""
    rewards, means = truth - gamma * flow @ truth, np.zeros(len(flow))
    for path in map(np.array, product(range(len(flow)), repeat=n + 1)):
        target = by_td_errors(rewards[path[:-1]], critic[path], terminal[path[-1]], n, gamma)[0]
        means[path[0]] += flow[path[:-1], path[1:]].prod() * target
    return means - truth


BIAS = Function(
    "n_step_bias",
    cases=cornered(
        bias_cases,
        {
            "P_pi": np.array([[0.2, 0.5, 0.3], [0, 1, 0], [0, 0, 1]]),
            "critic": np.array([1.5, -20, 0.5]),
            "true_values": np.array([0, 3.0, 0]),
            "terminal": np.array([False, False, True]),
            "n": 2,
        },
    ),
    oracle=enumerate_paths,
    mistakes=[
        Mistake(
            "entrywise-power",
            "You raise each entry of the matrix to the power n, as `**` does. The probabilities "
            "for n steps come from the matrix product.",
            {"np.linalg.matrix_power(P_pi, n)": "P_pi**n"},
        ),
        Mistake(
            "terminal-error-counts",
            "You count the critic's error in terminal states. A target never bootstraps there, so "
            "that error cannot reach it.",
            {"terminal, 0.0": "False, 0.0"},
        ),
        Mistake(
            "terminal-zeroed-late",
            "You set the result to 0 in terminal states, but by then the critic's error there has "
            "reached the other states. Remove it before you apply the matrix.",
            {"terminal, 0.0": "False, 0.0", "@ error": "@ error * ~terminal"},
        ),
        Mistake(
            "sign-flipped",
            "Your sign is the wrong way round. A critic that is too high raises the target.",
            {"critic - true_values": "true_values - critic"},
        ),
        Mistake(
            "transposed",
            "You multiply by the matrix from the wrong side. Row s holds the probabilities of "
            "going from s, and those should weight the errors.",
            {"(P_pi, n)": "(P_pi.T, n)"},
        ),
        Mistake(
            "discounted-once",
            "You discount the error once. The critic is consulted n steps ahead.",
            {"gamma**n": "gamma"},
        ),
        Mistake("no-discount", NO_DISCOUNT, {"gamma**n * ": ""}),
    ],
    variants=[
        """
        e = (critic - true_values) * ~terminal
        for _ in range(n):
            e = gamma * P_pi.dot(e)
        return list(e)
        """,
        """
        reach = np.linalg.matrix_power(gamma * P_pi, n)[:, ~terminal]
        return reach @ critic[~terminal] - reach @ true_values[~terminal]
        """,
    ],
)


def sarsa_cases(rng: Rng) -> Iterator[Case]:
    for env, q, steps, note in scripted_runs(rng):
        arguments = {"env": env, "q": q, "alpha": step_size(rng), "gamma": discount(rng)}
        yield Case(arguments | {"steps": steps}, f"{note}; `choose` follows a script")


def sarsa_with_a_delay(env: Any, q: Any, alpha: float, gamma: float, steps: int) -> np.ndarray:
    """Record each episode as a list, and update a pair once the following pair is known."""
    world, q = FickleRule(env), q.copy()
    while steps:
        state = world.reset()[0]
        pairs, over = [(state, world.choose(q[state]))], False
        while steps and not over:
            state, reward, terminated, truncated, _ = world.step(pairs[-1][1])
            pairs.append((state, world.choose(q[state])))
            target = by_td_errors([reward], [0, q[pairs[-1]]], terminated, 1, gamma)[0]
            q[pairs[-2]] = np.average([q[pairs[-2]], target], weights=[1 - alpha, alpha])
            steps, over = steps - 1, terminated or truncated
    return q


SARSA = Function(
    "sarsa",
    cases=sarsa_cases,
    probe=watched_sarsa,
    oracle=sarsa_with_a_delay,
    mistakes=[
        Mistake(
            "q-learning-target",
            "Your target takes the best entry of the next state, which is Q-learning. SARSA uses "
            "the action that the agent has chosen there.",
            {"q[s_next, a_next]": "q[s_next].max()"},
        ),
        Mistake(
            "chooses-twice",
            "You choose one action for the target, and then choose again for the next step. A "
            "random rule may answer differently: take the action that went into the target.",
            {"s, a = s_next, a_next": "s, a = s_next, choose(q[s_next])"},
        ),
        Mistake(
            "action-not-handed-on",
            "Your agent repeats its first action throughout each episode. The next action has to "
            "be handed on along with the next state.",
            {"s, a = s_next, a_next": "s = s_next"},
        ),
        Mistake(
            "last-action-after-reset",
            "A new episode begins by repeating the action that ended the old one. Choose afresh "
            "after a reset.",
            {
                "s, a = s_next, a_next": "s, a, taken = s_next, a_next, a",
                "        a = choose(q[s])": "        a = taken",
            },
        ),
        Mistake(
            "no-reset-on-truncation",
            "You step on after an episode has been truncated. Both kinds of ending need a reset.",
            {" or truncated": ""},
        ),
        Mistake(
            "one-episode",
            "You stop when the first episode ends. Start another, until all the steps are taken.",
            {"        a = choose(q[s])": "        break"},
        ),
        Mistake(
            "stale-action-after-reset",
            "A new episode begins with the action that was chosen for the old one's last state. "
            "Choose afresh after a reset.",
            {"        a = choose(q[s])": ""},
        ),
        Mistake("past-termination", PAST_TERMINATION, {"0.0 if terminated else ": ""}),
        Mistake(
            "stops-at-truncation",
            STOPS_AT_TRUNCATION,
            {"if terminated else": "if terminated or truncated else"},
        ),
        Mistake("no-discount", NO_DISCOUNT, {"gamma * ": ""}),
        Mistake("no-old-estimate", NO_OLD_ESTIMATE, {" - q[s, a]": ""}),
    ],
    variants=[
        """
        table, a = np.array(q), None
        for _ in range(steps):
            if a is None:
                s = env.reset()[0]
                a = choose(table[s])
            s2, y, terminated, truncated, _ = env.step(a)
            if not terminated:
                a2 = choose(table[s2])
                y += gamma * table[s2][a2]
            table[s][a] = (1 - alpha) * table[s][a] + alpha * y
            s, a = s2, None if terminated or truncated else a2
        return table.tolist()
        """,
        {"a = choose(q[s])\nfor": "choose(q[s])\ns, _ = env.reset(seed=0)\na = choose(q[s])\nfor"},
    ],
)


def expected_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    tied = rng.permutation(np.sort(values(rng, 3))[[0, 1, 2, 2]])
    rows = [values(rng, 2, 0.1, 3), values(rng, 3, -3, -0.1), values(rng, 5), tied]
    for row, terminated in [*((row, False) for row in rows), (values(rng, 3, 0.1, 3), True)]:
        yield {
            "reward": float(values(rng, 1)[0]),
            "q_next": row,
            "terminated": terminated,
            "gamma": discount(rng),
            "epsilon": float(rng.choice([0.1, 0.2, 0.3, 0.4])),
        }


def over_actions(reward: float, row: Any, terminated: bool, gamma: float, epsilon: float) -> float:
    best = [x == max(row) for x in row]
    policy = [epsilon / len(row) + (1 - epsilon) * top / sum(best) for top in best]
    return sum(p * (reward + gamma * x * (not terminated)) for p, x in zip(policy, row))


EXPECTED_SARSA = Function(
    "expected_sarsa_target",
    cases=cornered(
        untidy(expected_cases, "q_next"),
        {"q_next": far_below, "terminated": False, "epsilon": 0.0},
        {"terminated": False, "epsilon": 1.0},
    ),
    oracle=over_actions,
    mistakes=[
        Mistake("past-termination", PAST_TERMINATION, {"0.0 if terminated else ": ""}),
        Mistake("no-discount", NO_DISCOUNT, {"gamma * ": ""}),
        Mistake(
            "epsilon-inverted",
            "You give the greedy action the weight ε. That is the chance of a random action.",
            {"future = ": "epsilon = 1 - epsilon\nfuture = "},
        ),
        Mistake(
            "others-only",
            "Your random action is never the greedy one. That is the variant in Moerland's notes; "
            "here it is drawn from all the actions.",
            {"q_next.mean()": "np.sort(q_next)[:-1].mean()"},
        ),
        Mistake(
            "greedy-share-missing",
            "Your probabilities sum to less than 1. The greedy action has 1 − ε, and also its "
            "share of the random choice.",
            {"q_next.mean()": "np.sort(q_next)[:-1].sum() / len(q_next)"},
        ),
        Mistake(
            "epsilon-not-shared",
            "Every action gets the whole of ε, so your probabilities sum to more than 1. The "
            "random choice shares ε among all the actions.",
            {"q_next.mean()": "q_next.sum()"},
        ),
        Mistake(
            "ties-counted-twice",
            "When actions tie, each of them gets the whole of 1 − ε, so your probabilities sum to "
            "more than 1. They should share it.",
            {"q_next.max()": "q_next[q_next == q_next.max()].sum()"},
        ),
    ],
    variants=[
        """
        pi = np.full(len(q_next), epsilon / len(q_next))
        pi[np.argmax(q_next)] += 1 - epsilon
        return reward + gamma * (1 - terminated) * pi @ q_next
        """,
        """
        if terminated:
            return reward
        top = max(q_next)
        return reward + gamma * (top - epsilon * sum(top - x for x in q_next) / len(q_next))
        """,
    ],
)

EXPECTED_MAXIMUM = Answer(
    "expected_maximum_by_hand",
    oracle=lambda: mean(
        max(mean(tosses[i : i + 2]) for i in (0, 2, 4)) for tosses in product([-1, 1], repeat=6)
    ),
    mistakes=[
        Mistake(
            "max-of-means",
            "That is the largest of the true values. Take the maximum in each outcome first, and "
            "the mean afterwards.",
            "return 0.0",
        ),
        Mistake(
            "forgets-all-unlucky",
            "That is the chance that the maximum is 1. It can also be −1.",
            {" - all_are_minus_one": ""},
        ),
        Mistake(
            "one-try-each",
            "That is the answer if each action is tried once. With two tries, an estimate can also "
            "be 0.",
            "return 0.75",
        ),
        Mistake(
            "three-equally-likely",
            "You treat the estimates −1, 0 and 1 as equally likely. There are two ways to get 0.",
            {"3 / 4": "2 / 3", "1 / 4": "1 / 3"},
        ),
    ],
    variants=["return 9 / 16", "return 0.563", "return 0.562"],
)


def double_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for A, low, high, terminated in [(2, -3, 3, False), (3, -3, -0.1, False), (3, -3, 3, True)] * 2:
        learning, other = values(rng, (2, A), low, high)
        while learning.argmax() == other.argmax():
            other = rng.permutation(other)
        yield {
            "reward": float(values(rng, 1)[0]),
            "learning_row": learning,
            "other_row": other,
            "terminated": terminated,
            "gamma": discount(rng),
        }
    # The best entry is 0, and then tied. The other row makes either way of breaking the tie right.
    for learning in ([-0.5, 0, -0.5], [1.5, -1, 1.5]):
        rows = {"learning_row": np.array(learning), "other_row": values(rng, 2)[[0, 1, 0]]}
        yield {"reward": 1.0, **rows, "terminated": False, "gamma": discount(rng)}
    row = values(rng, 5)
    arguments = {"reward": 0.0, "learning_row": row, "other_row": row + values(rng, 1)}
    yield arguments | {"terminated": False, "gamma": discount(rng)}


DOUBLE_Q = Function(
    "double_q_target",
    cases=cornered(
        double_cases,
        {"learning_row": far_below, "terminated": False},
        {
            "learning_row": np.array([0.001, 0.003, 0.002]),
            "other_row": np.array([2.0, -30, 1]),
            "terminated": False,
        },
    ),
    oracle=lambda reward, learning, other, terminated, gamma: (
        reward + gamma * (not terminated) * max(zip(learning, other))[1]
    ),
    mistakes=[
        Mistake(
            "roles-swapped",
            "You choose with the other table and value with the learning one. The learning table "
            "chooses.",
            {"other_row[learning_row": "learning_row[other_row"},
        ),
        Mistake(
            "max-of-other",
            "The other table both chooses and values the action, so its luck still counts. Let "
            "the learning table choose.",
            {"learning_row.argmax": "other_row.argmax"},
        ),
        Mistake(
            "action-for-value",
            "Your target uses the number of the chosen action, where it needs the other table's "
            "value for that action.",
            {"other_row[learning_row.argmax()]": "learning_row.argmax()"},
        ),
        Mistake(
            "plain-q-learning",
            "That is Q-learning's target: the learning table both chooses and values the action.",
            {"other_row[": "learning_row["},
        ),
        Mistake("past-termination", PAST_TERMINATION, {"0.0 if terminated else ": ""}),
        Mistake("no-discount", NO_DISCOUNT, {"gamma * ": ""}),
    ],
    variants=[
        """
        best = np.random.choice(np.flatnonzero(learning_row == max(learning_row)))
        return reward + gamma * (1 - terminated) * other_row[best]
        """,
        "return reward if terminated else reward + gamma * other_row[np.argsort(learning_row)[-1]]",
    ],
)


def simulate_rounds() -> tuple[float, int]:
    def update(w: float, x: int, x_next: int) -> float:
        return w + 0.1 * (0.9 * w * x_next - w * x) * x

    def after_a_round(k: int, w: float = 1.0) -> float:
        return after_a_round(k - 1, update(w, 1, 2)) if k else update(w, 2, 0)

    return after_a_round(0), next(k for k in count() if after_a_round(k) > 1)


DIVERGENCE = Answer(
    "divergence_by_hand",
    oracle=simulate_rounds,
    mistakes=[
        Mistake(
            "feature-once",
            "You have used x(B) = 2 only once. It is in the value of B, and it multiplies the "
            "update as well.",
            {"-2 * 2": "-2"},
        ),
        Mistake(
            "rounded-down",
            "The factor is right, but with your k a round still shrinks φ a little.",
            {"next(": "-1 + next("},
        ),
        Mistake(
            "adds-the-changes",
            "The factor is right. But the updates compound: multiply their factors, do not add "
            "their percentages.",
            "return 0.6, 5",
        ),
    ],
    variants=["return [0.6, 7.0]", "return 3 / 5, np.ceil(np.log(5 / 3) / np.log(1.08))"],
)
