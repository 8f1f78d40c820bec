"""Lesson 6: Q-learning."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from scipy.special import softmax
from scipy.stats import mannwhitneyu

from grading.declare import (
    RNG,
    Answer,
    Case,
    Fresh,
    Function,
    Law,
    Learner,
    Mistake,
    Sampler,
    Target,
)
from grading.inputs.corners import (
    blank,
    cancelling,
    cornered,
    far_below,
    magnified,
)
from grading.inputs.numbers import discount, values
from grading.inputs.untidy import untidy
from grading.inputs.value_learning import (
    NO_OLD_ESTIMATE,
    PAST_TERMINATION,
    STOPS_AT_TRUNCATION,
    scripted_runs,
    step_size,
)
from rl_helpers.figures.drawing.canvas import compare_curves
from rl_helpers.judging.q_learning import (
    RenumberedLake,
    chance_of_goal,
    chance_when_renumbered,
    watched_lake,
)
from rl_helpers.judging.shared.scripted_rules import best_then_least_tried, one_over_n_plus_one
from rl_helpers.judging.shared.table_loops import watched_q_learning, watched_td_zero

Rng = np.random.Generator
NO_DISCOUNT = (
    "Your result is what one gets without γ. The next state's value lies one step in the future."
)
WEIGHTS_SWAPPED = "Your result gives the weight α to the old estimate. It belongs to the target."


def estimate_cases(rng: Rng) -> Iterator[Case]:
    def case(targets: np.ndarray, alphas: np.ndarray, **extras: Any) -> Case:
        first = float(values(rng, 1)[0])
        return Case({"first": first, "targets": targets, "alphas": alphas}, **extras)

    yield case(values(rng, 2), np.full(2, step_size(rng)))
    yield case(values(rng, 4), 1 / np.arange(1, 5))
    yield case(rng.permutation([0, 0, 1, 1, 1]), np.full(5, step_size(rng)))
    yield case(values(rng, 12), values(rng, 12, 0.1, 1), picture=compare_curves)


def weighted_sums(first: float, targets: np.ndarray, alphas: np.ndarray) -> list[float]:
    terms = np.r_[first, alphas * targets]
    return [
        sum(terms[i] * np.prod(1 - alphas[i:n]) for i in range(n + 1))
        for n in range(1, len(targets) + 1)
    ]


RUNNING = Function(
    "running_estimates",
    cases=cornered(
        estimate_cases,
        {"first": 0.0, "alphas": lambda x: np.resize([0.5, 0, 1, 0.2], len(x))},
        {"targets": magnified},
    ),
    oracle=weighted_sums,
    mistakes=[
        Mistake("no-old-estimate", NO_OLD_ESTIMATE, {"(target - estimate)": "target"}),
        Mistake("weights-swapped", WEIGHTS_SWAPPED, {"alpha * (": "(1 - alpha) * ("}),
        Mistake(
            "moves-away",
            "Your estimate moves away from each target. Which way round is the difference?",
            {"target - estimate": "estimate - target"},
        ),
        Mistake(
            "always-from-first",
            "Each of your updates starts again from `first`. It should start from the estimate "
            "that the last one made.",
            "return first + alphas * (targets - first)",
        ),
        Mistake(
            "starts-at-zero",
            "Your estimate starts at 0. It should start at `first`.",
            {"= first, []": "= 0.0, []"},
        ),
        Mistake(
            "includes-first",
            "Your result begins with the first guess. Return only the estimates after each update.",
            {"first, []": "first, [first]"},
        ),
        Mistake(
            "recorded-before-update",
            "Your estimates are one step behind: they begin with the first guess, and the last "
            "target is never used. Record each estimate after its update.",
            {"first, []": "first, [first]", "np.array(estimates)": "np.array(estimates[:-1])"},
        ),
    ],
    variants=[
        """
        from itertools import accumulate
        mix = lambda old, pair: (1 - pair[1]) * old + pair[1] * pair[0]
        return list(accumulate(zip(targets, alphas), mix, initial=first))[1:]
        """,
        """
        q = np.full(len(targets) + 1, first)
        for i in range(len(targets)):
            q[i + 1] = q[i] - alphas[i] * (q[i] - targets[i])
        return q[1:]
        """,
    ],
)


def action_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    yield {"q": values(rng, 2), "epsilon": float(rng.choice([0.7, 0.8])), "rng": RNG}
    yield {"q": values(rng, 3, -3, -0.1), "epsilon": float(rng.choice([0.2, 0.3])), "rng": RNG}
    tied = rng.permutation(np.sort(values(rng, 3))[[0, 1, 2, 2]])
    yield {"q": tied, "epsilon": 0.1, "rng": RNG}
    yield {"q": rng.permutation([0.0, 0.0, 0.0, -0.1]), "epsilon": 0.0, "rng": RNG}


def evenly(among: np.ndarray) -> np.ndarray:
    return among / among.sum()


def mixture(
    greedy: Callable[[np.ndarray], np.ndarray] = lambda q: evenly(q == q.max()),
    wild: Callable[[np.ndarray], np.ndarray] = lambda q: evenly(np.ones(len(q))),
    share: Callable[[float], float] = lambda epsilon: epsilon,
) -> Callable[..., Law]:
    """The law of ε-greedy, with any of its three ingredients changed."""
    return lambda q, epsilon, rng: Law((1 - share(epsilon)) * greedy(q) + share(epsilon) * wild(q))


EPSILON_GREEDY = Sampler(
    "epsilon_greedy_action",
    cases=cornered(
        untidy(action_cases, "q"),
        {"q": far_below, "epsilon": 0.3},
        {"q": np.array([0.002, 0.004, 0.001]), "epsilon": 0.1},
    ),
    law=mixture(),
    calls=800,
    mistakes=[
        Mistake(
            "first-index-ties",
            "When actions tie for the best estimate, you always take the first, as `argmax` does. "
            "Each of them should be equally likely.",
            {"best[rng.integers(len(best))]": "q.argmax()"},
            mixture(greedy=lambda q: np.eye(len(q))[q.argmax()]),
        ),
        Mistake(
            "epsilon-inverted",
            "You act greedily with probability ε and explore the rest of the time. It should be "
            "the other way round.",
            {"< epsilon": "> epsilon"},
            mixture(share=lambda epsilon: 1 - epsilon),
        ),
        Mistake(
            "others-only",
            "Your random action is never the greedy one. That is the variant in Moerland's notes; "
            "here it is drawn from all the actions.",
            """
            greedy = rng.choice(np.flatnonzero(q == q.max()))
            others = [a for a in range(len(q)) if a != greedy]
            return rng.choice(others) if rng.random() < epsilon else greedy
            """,
            mixture(wild=lambda q: evenly(1 - evenly(q == q.max()))),
        ),
        Mistake(
            "last-action-left-out",
            "Your random action is never the last one. `rng.integers(n)` already stops at n − 1.",
            {"integers(len(q))": "integers(len(q) - 1)"},
            mixture(wild=lambda q: evenly(np.arange(len(q)) < len(q) - 1)),
        ),
        Mistake(
            "position-among-ties",
            "Your greedy action is a position in the list of best actions. Return the action that "
            "stands at that position.",
            {"best[rng.integers(len(best))]": "rng.integers(len(best))"},
            mixture(greedy=lambda q: evenly(np.arange(len(q)) < (q == q.max()).sum())),
        ),
    ],
    variants=[
        """
        top = np.isclose(q, max(q))
        return rng.choice(len(q), p=epsilon / len(q) + (1 - epsilon) * top / top.sum())
        """,
        """
        order = rng.permutation(len(q))
        return max(order, key=lambda a: q[a]) if rng.uniform() >= epsilon else order[0]
        """,
    ],
)


def boltzmann_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    yield {"q": values(rng, 2, -1, 1), "tau": 0.5}
    yield {"q": values(rng, 4, -3, -0.1), "tau": float(rng.choice([2, 2.5, 4]))}
    yield {"q": rng.permutation([-1, 2, 2, 0]), "tau": 1.5}
    yield {"q": 1000 + values(rng, 3, -1, 1), "tau": 0.8}
    yield {"q": -1000 + values(rng, 3, -1, 1), "tau": 0.8}
    yield {"q": rng.permutation([-2.0, 1.5, 1.501]), "tau": 0.001}


BOLTZMANN = Function(
    "boltzmann_probabilities",
    cases=cornered(
        boltzmann_cases,
        {"q": np.array([0.0002, 0.0006, -1]), "tau": 0.0008},
        {"q": np.array([-150.0, 200, 40]), "tau": 100.0},
    ),
    oracle=lambda q, tau: softmax(q / tau),
    mistakes=[
        Mistake(
            "overflow",
            "The formula is right, but the exponentials overflow, or all underflow to 0. Shift the "
            "estimates first, in a way that leaves the probabilities as they are.",
            {"(q - q.max())": "q"},
        ),
        Mistake(
            "temperature-cancels",
            "The temperature has no effect on your result. Outside the exponential, it cancels.",
            {"np.exp((q - q.max()) / tau)": "np.exp(q - q.max()) / tau"},
        ),
        Mistake(
            "only-shift-divided",
            "The temperature has no effect on your probabilities. Look at the brackets: τ must "
            "divide the estimates as well as the shift.",
            {"(q - q.max()) / tau": "q - q.max() / tau"},
        ),
        Mistake(
            "times-temperature",
            "You multiply by τ, so a high temperature makes your rule greedier. It should make it "
            "more uniform.",
            {"/ tau": "* tau"},
        ),
        Mistake(
            "shift-not-scaled",
            "The formula is right, but your shift does not prevent overflow: the largest estimate "
            "and the largest exponent differ by the factor τ.",
            {"(q - q.max()) / tau": "q / tau - q.max()"},
        ),
        Mistake(
            "not-normalised",
            "Your numbers are in the right proportions, but they do not sum to 1.",
            {" / weights.sum()": ""},
        ),
    ],
    variants=[
        "return np.exp(q / tau - np.logaddexp.reduce(q / tau))",
        """
        import math
        terms = [math.exp(x / tau - max(q) / tau) for x in q]
        return [term / sum(terms) for term in terms]
        """,
    ],
)


def bonus_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    some = [rng.choice(np.arange(2, 30), size, replace=False) for size in (2, 4, 3)]
    few = [np.array([1, 0, 0]), np.zeros(3, dtype=int), np.r_[some[0], 1]]
    for counts in [*some[:2], np.r_[some[2], 0], *few]:
        c = float(rng.choice([0.3, 0.5, 1.5, 2]))
        yield {"q": values(rng, len(counts)), "counts": rng.permutation(counts), "c": c}


OPTIMISTIC = Function(
    "optimistic_values",
    cases=cornered(untidy(bonus_cases, "q"), {"q": far_below}),
    oracle=lambda q, counts, c: [
        x + math.sqrt(c * c * math.log(sum(counts)) / n) if n else math.inf
        for x, n in zip(q, counts)
    ],
    mistakes=[
        Mistake(
            "untried-left-to-division",
            "You leave the untried actions to the division by zero. That gives infinity only if "
            "log N is positive, and nan when there has been one try or none.",
            "return q + c * np.sqrt(np.log(counts.sum()) / counts)",
        ),
        Mistake(
            "untried-no-bonus",
            "An action that has never been tried gets no bonus from you. It should go first.",
            {"np.inf": "q"},
        ),
        Mistake(
            "own-count-in-logarithm",
            "Your logarithm holds the action's own count. It should hold the total of all the "
            "counts, so that an action's bonus grows while the others are tried.",
            {"max(counts.sum(), 1)": "np.maximum(counts, 1)"},
        ),
        Mistake(
            "actions-in-logarithm",
            "Your logarithm holds the number of actions. N is the number of tries, over all the "
            "actions.",
            {"max(counts.sum(), 1)": "len(counts)"},
        ),
        Mistake(
            "count-outside-root",
            "Your bonus shrinks like 1/N(a). The count belongs under the square root too.",
            {"1)) / np.maximum(counts, 1))": "1))) / np.maximum(counts, 1)"},
        ),
        Mistake(
            "base-ten",
            "Your logarithm is to base 10. The bonus uses the natural one.",
            {"np.log": "np.log10"},
        ),
        Mistake(
            "no-root",
            "Your bonus lacks the square root, so it fades faster than the error of a mean.",
            {"np.sqrt": ""},
        ),
        Mistake(
            "c-under-root",
            "You have c under the square root. It multiplies the whole bonus.",
            {"c * np.sqrt(": "np.sqrt(c * "},
        ),
        Mistake(
            "bonus-only", "That is the bonus alone. Add it to the estimate.", {"q + bonus": "bonus"}
        ),
    ],
    variants=[
        """
        u, tried = np.full(len(q), np.inf), counts != 0
        u[tried] = q[tried] + c * (np.log(counts.sum()) / counts[tried]) ** 0.5
        return u
        """,
        """
        from math import inf, log, sqrt
        return [x + c * sqrt(log(sum(counts)) / n) if n else inf for x, n in zip(q, counts)]
        """,
    ],
)


def td_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    walks = [([0, 1], True), ([0, 1], False), ([0, 1, 2], True), ([0, 1, 0, 0, 2, 1], False)]
    for walk, terminated in [*walks, ([0, 1, 1, 0, 2, 1, 3], True)]:
        size = max(walk) + 2
        yield {
            "v": values(rng, size),
            "states": rng.permutation(size)[walk],
            "rewards": values(rng, len(walk) - 1),
            "terminated": terminated,
            "alpha": step_size(rng),
            "gamma": discount(rng),
        }


def td_by_matrices(
    v: np.ndarray, states: Any, rewards: Any, terminated: bool, alpha: float, gamma: float
) -> np.ndarray:
    marks = np.eye(len(v))[states]
    marks[-1] *= not terminated
    for here, there, reward in zip(marks, marks[1:], rewards):
        v = v - alpha * np.outer(here, here - gamma * there) @ v + alpha * reward * here
    return v


TD_ZERO = Function(
    "td_zero",
    cases=cornered(
        untidy(td_cases, "v", "rewards"),
        {"v": blank, "rewards": cancelling},
        {"rewards": magnified},
    ),
    probe=watched_td_zero,
    oracle=td_by_matrices,
    mistakes=[
        Mistake("past-termination", PAST_TERMINATION, {"0.0 if ends else ": ""}),
        Mistake("stops-at-truncation", STOPS_AT_TRUNCATION, {"terminated and ": ""}),
        Mistake(
            "every-step-terminates",
            "In a terminated trace, you drop the bootstrap from every step. Only the last step "
            "ends the episode.",
            {" and t == len(rewards) - 1": ""},
        ),
        Mistake("no-discount", NO_DISCOUNT, {"gamma * ": ""}),
        Mistake("no-old-estimate", NO_OLD_ESTIMATE, {" - new[states[t]]": ""}),
        Mistake(
            "reads-old-table",
            "Your TD errors are computed from the table as it was before the trace. When a state "
            "comes up again, its earlier update should already count.",
            {"else new": "else v", "- new": "- v"},
        ),
        Mistake(
            "backwards",
            "You go through the trace from last step to first. That spreads news faster, but "
            "TD(0) updates each step as it happens.",
            {"enumerate(rewards)": "reversed([*enumerate(rewards)])"},
        ),
    ],
    variants=[
        """
        table = list(v)
        alive = [1] * (len(rewards) - 1) + [1 - terminated]
        for s, r, s2, on in zip(states, rewards, states[1:], alive):
            table[s] = (1 - alpha) * table[s] + alpha * (r + on * gamma * table[s2])
        return table
        """,
        """
        padded, path = np.append(v, 0), states.copy()
        if terminated:
            path[-1] = len(v)
        for t in range(len(rewards)):
            padded[path[t]] += alpha * (rewards[t] + gamma * padded[path[t + 1]] - padded[path[t]])
        return padded[:-1]
        """,
    ],
)


def replay_in_fractions() -> tuple[float, float]:
    q = {"A": [Fraction(1), Fraction(2)], "B": [Fraction(4), Fraction(3)], "end": [Fraction(0)]}
    for state, action, reward, successor in [
        ("A", 1, 1, "B"),
        ("B", 0, -1, "A"),
        ("A", 1, 2, "end"),
    ]:
        q[state][action] = (q[state][action] + reward + Fraction(9, 10) * max(q[successor])) / 2
    return float(q["A"][1]), float(q["B"][0])


BY_HAND = Answer(
    "three_updates_by_hand",
    oracle=replay_in_fractions,
    mistakes=[
        Mistake("stops-at-truncation", STOPS_AT_TRUNCATION, {" + 0.9 * a_right": ""}),
        Mistake(
            "reads-old-table",
            "Your second update reads row A as it was at the start. The first update has changed "
            "it.",
            {"0.9 * a_right": "0.9 * 2"},
        ),
        Mistake("no-discount", NO_DISCOUNT, {"0.9 * 4": "4", "0.9 * a_right": "a_right"}),
        Mistake(
            "skips-terminal-step",
            "Your first number is the entry after step 1. A step that terminates is learned from "
            "too: its target is the reward alone.",
            {" + 0.5 * (2 - a_right)": ""},
        ),
        Mistake(
            "same-action-again",
            "You read the same action's entry in the next state. The target takes the best entry "
            "of that row.",
            {"0.9 * 4": "0.9 * 3", "0.9 * a_right": "0.9 * 1"},
        ),
    ],
    variants=["return [2.65, 2.985]", "return np.array([3.3 + 2, 4 + 1.97]) / 2"],
)


def update_cases(rng: Rng) -> Iterator[Case]:
    def case(q: np.ndarray, terminated: bool, stays: bool = False) -> Case:
        state, other = rng.permutation(len(q))[:2].tolist()
        successor = state if stays else other
        arguments = {"q": q, "state": state, "action": int(q[successor].argmin())}
        arguments |= {"reward": float(values(rng, 1)[0]), "next_state": successor}
        arguments |= {"terminated": terminated, "alpha": step_size(rng), "gamma": discount(rng)}
        return Case(arguments)

    slides = {"q": np.array([[0.09, 0.72], [0.61, 0.78]]), "state": 0, "action": 0, "reward": 0.0}
    slides |= {"next_state": 1, "terminated": False, "alpha": 0.1, "gamma": 0.9}
    yield Case(slides, "the slides' example")
    for terminated in (False, True):
        yield case(values(rng, (2, 3)), terminated)
        yield case(values(rng, (4, 3), -3, -0.1), terminated)
    yield case(values(rng, (3, 4)), terminated=False, stays=True)
    yield case(rng.permutation(np.arange(-3, 7)).reshape(5, 2), terminated=False)


UPDATE = Function(
    "q_learning_update",
    cases=cornered(
        untidy(update_cases, "q"), {"q": far_below, "terminated": False}, {"reward": -100.0}
    ),
    oracle=lambda q, s, a, r, successor, terminated, alpha, gamma: np.average(
        [q[s, a], r + (not terminated) * gamma * sorted(q[successor])[-1]],
        weights=[1 - alpha, alpha],
    ),
    mistakes=[
        Mistake("past-termination", PAST_TERMINATION, {"0.0 if terminated else ": ""}),
        Mistake("no-discount", NO_DISCOUNT, {"gamma * ": ""}),
        Mistake("no-old-estimate", NO_OLD_ESTIMATE, {"(target - q[state, action])": "target"}),
        Mistake("weights-swapped", WEIGHTS_SWAPPED, {"alpha * (": "(1 - alpha) * ("}),
        Mistake(
            "same-action-again",
            "Your target reads the entry of the same action in the next state. Q-learning takes "
            "the best entry there, whatever the agent did or will do.",
            {"q[next_state].max()": "q[next_state, action]"},
        ),
        Mistake(
            "max-of-current-state",
            "Your target takes the maximum in the state that the agent leaves. The future begins "
            "in the state that it reaches.",
            {"q[next_state]": "q[state]"},
        ),
        Mistake(
            "argmax-for-max",
            "Your target uses the number of the best action, where it needs that action's value.",
            {".max()": ".argmax()"},
        ),
        Mistake(
            "change-only",
            "That is the change in the entry. Return the entry's new value.",
            {"return q[state, action] + ": "return "},
        ),
        Mistake(
            "terminal-replaces",
            "On termination you return the reward itself. The reward is the target, and the entry "
            "still moves only part of the way to it.",
            {"return ": "return reward if terminated else "},
        ),
    ],
    variants=[
        """
        y = reward + gamma * (1 - terminated) * max(q[next_state])
        return (1 - alpha) * q[state][action] + alpha * y
        """,
        """
        delta = reward - q[state, action]
        if not terminated:
            delta += gamma * q[next_state, np.argmax(q[next_state])]
        return float(q[state, action] + alpha * delta)
        """,
    ],
)


def loop_cases(rng: Rng) -> Iterator[Case]:
    for env, q, steps, note in scripted_runs(rng):
        arguments = {"env": env, "q": q, "choose": best_then_least_tried}
        arguments |= {"alpha": one_over_n_plus_one, "gamma": discount(rng), "steps": steps}
        yield Case(arguments, note)


def mean_of_targets(env: Any, q: Any, choose: Any, _: Any, gamma: float, steps: int) -> np.ndarray:
    """With steps of 1/(n + 1), an entry is the mean of its first value and all its targets."""
    totals, terms, over = q.copy(), np.ones(q.shape, dtype=int), True
    for _step in range(steps):
        if over:
            state = env.reset()[0]
        table = totals / terms
        action = choose(table[state], terms[state] - 1)
        successor, reward, terminated, truncated, _info = env.step(action)
        totals[state, action] += reward + (not terminated) * gamma * max(table[successor])
        terms[state, action] += 1
        state, over = successor, terminated or truncated
    return totals / terms


CALL = "q_learning_update(q, s, a, float(reward), s_next, terminated, size, gamma)"
MOVE_ON = "s = env.reset()[0] if terminated or truncated else s_next"

LOOP = Function(
    "q_learning",
    cases=loop_cases,
    probe=watched_q_learning,
    oracle=mean_of_targets,
    mistakes=[
        Mistake("past-termination", PAST_TERMINATION, {"terminated, size": "False, size"}),
        Mistake(
            "stops-at-truncation",
            STOPS_AT_TRUNCATION,
            {"terminated, size": "terminated or truncated, size"},
        ),
        Mistake(
            "sarsa-target",
            "Your target uses the action that `choose` picks in the next state. That is SARSA, "
            "which lesson 7 covers. Q-learning uses the best entry, whatever the agent does next.",
            {
                CALL: "(1 - size) * q[s, a] + size * (reward + gamma * (not terminated) * "
                "q[s_next, choose(q[s_next], counts[s_next])])"
            },
        ),
        Mistake(
            "state-stays",
            "Your agent acts and learns as if it were still in the episode's first state. After a "
            "step, the successor becomes the current state.",
            {"else s_next": "else s"},
        ),
        Mistake(
            "no-reset-on-truncation",
            "You step on after an episode has been truncated. Both kinds of ending need a reset.",
            {" or truncated": ""},
        ),
        Mistake(
            "reset-state-dropped",
            "After a reset, you carry on from the old episode's last state. The new episode "
            "begins in the state that `reset` returns.",
            {MOVE_ON: "s = s_next\n    if terminated or truncated: env.reset()"},
        ),
        Mistake(
            "one-episode",
            "You stop when the first episode ends. Start another, until all the steps are taken.",
            {MOVE_ON: "s = s_next\n    if terminated or truncated: break"},
        ),
        Mistake(
            "counts-late",
            "You ask for the step size before counting the step. The first update has n = 1.",
            {"alpha(counts[s, a])": "alpha(counts[s, a] - 1)"},
        ),
        Mistake(
            "counts-restart",
            "Your counts go back to 0 with each new episode. They belong to the whole run, as the "
            "table does.",
            {MOVE_ON: MOVE_ON + "\n    if terminated or truncated: counts[:] = 0"},
        ),
        Mistake(
            "counts-all-steps",
            "Your step size follows the total number of steps. Each entry has a count of its own.",
            {"alpha(counts[s, a])": "alpha(counts.sum())"},
        ),
        Mistake(
            "update-not-stored",
            "Your table comes back unchanged. `q_learning_update` only returns the new entry: "
            "store it in the table that you return.",
            {"q[s, a] = ": ""},
        ),
    ],
    variants=[
        """
        table, tries, left = np.array(q), np.zeros_like(q), steps
        while left:
            (s, _), done = env.reset(), False
            while left and not done:
                a = choose(table[s], tries[s])
                s2, r, terminated, truncated, _ = env.step(a)
                tries[s][a] += 1
                y = r if terminated else r + gamma * max(table[s2])
                table[s, a] = (1 - alpha(tries[s, a])) * table[s, a] + alpha(tries[s, a]) * y
                s, done, left = s2, terminated or truncated, left - 1
        return table.tolist()
        """,
        {"s, _ = env.reset()": "env.reset(seed=3)\ns, _ = env.reset()"},
    ],
)


def score_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    low, middle, high = np.sort(values(rng, 3))
    yield {"x": np.array([high, middle]), "y": np.array([middle, low])}
    yield {"x": values(rng, 3), "y": values(rng, 5)}
    yield {"x": values(rng, 6, -1, 3), "y": values(rng, 6, -3, 1)}
    yield {"x": rng.integers(0, 4, 9), "y": rng.integers(1, 5, 7)}


BEATING = Function(
    "chance_of_beating",
    cases=cornered(
        untidy(score_cases, "x", "y"), {"x": np.array([0.004]), "y": np.array([0.003, 0.001])}
    ),
    oracle=lambda x, y: mannwhitneyu(x, y).statistic / (len(x) * len(y)),
    mistakes=[
        Mistake("ties-lose", "You count a tie as a loss. It is half a win.", {"0.5 *": "0 *"}),
        Mistake("ties-win", "You count a tie as a whole win. It is half of one.", {"0.5 * ": ""}),
        Mistake(
            "wrong-way-round",
            "That is the chance that `y` beats `x`.",
            {"x[:, None] > y": "x[:, None] < y"},
        ),
        Mistake(
            "matched-pairs",
            "You compare each run only with the run at the same position. The runs are "
            "independent, so every score in `x` should meet every score in `y`.",
            "return np.mean([(a > b) + 0.5 * (a == b) for a, b in zip(x, y)])",
        ),
        Mistake(
            "runs-for-pairs",
            "You divide the wins by the number of runs, m + n. How many pairs are there?",
            {"return ": "return wins.size / (len(x) + len(y)) * (", "ties.mean()": "ties.mean())"},
        ),
        Mistake(
            "count-for-share",
            "That is the number of wins. Divide by the number of pairs.",
            {"wins.mean": "wins.sum", "ties.mean": "ties.sum"},
        ),
    ],
    variants=[
        "return (1 + np.sign(np.subtract.outer(x, y)).mean()) / 2",
        "return sum(1 if a > b else 0.5 * (a == b) for a in x for b in y) / len(x) / len(y)",
    ],
)


def lake_cases(rng: Rng) -> Iterator[Case]:
    states, actions, budget = rng.permutation(16), rng.permutation(4), 30_000
    env = Fresh(partial(RenumberedLake, states, actions, budget))
    score = partial(chance_when_renumbered, states, actions)
    untrained = round(chance_of_goal(np.zeros((16, 4))), 4)
    target = Target("chance of reaching the goal", score, untrained, visible=0.4, hidden=0.2)
    yield Case({"env": env, "gamma": 0.99, "steps": budget, "rng": RNG}, target=target)


LAKE = Learner(
    "learn_frozen_lake",
    cases=lake_cases,
    probe=watched_lake,
    wrong={
        "untrained": "return np.zeros((16, 4))",
        "sign-flipped": {"return q_learning": "return -q_learning"},
        "never explores": {
            'exploration_rule("ε-greedy", 0.4, rng)': "lambda q, n: q.argmax()",
            "0.5": "0.0",
        },
        "integer table": {"(16, 4), 0.5": "(16, 4), 1"},
        "no future": {"gamma, steps": "0.0, steps"},
    },
    variants=[
        {"0.4": "0.5", "np.full((16, 4), 0.5)": "np.zeros((16, 4))", "-0.7": "-0.6"},
        """
        choose = lambda q, counts: epsilon_greedy_action(q, max(0.2, 0.999 ** counts.sum()), rng)
        return q_learning(env, np.ones((16, 4)) / 2, choose, lambda n: 10 / (n + 19), gamma, steps)
        """,
    ],
    advice=dict.fromkeys(
        ["unmoved", "worse", "short"],
        "Explore more, since reward during training does not count, and let the step size shrink, "
        "though more slowly than 1/n.",
    ),
)
