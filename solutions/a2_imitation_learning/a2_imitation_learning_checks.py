"""Appendix A2: imitation learning."""

from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import pairwise, product
from typing import Any

import numpy as np

from grading.declare import RNG, Answer, Case, Fresh, Function, Mistake, Near
from grading.inputs.corners import absorbing, cornered, far_below
from grading.inputs.numbers import discount, distribution, values
from grading.inputs.untidy import untidy
from rl_helpers.judging.imitation_learning import scripted_walk, watched_dagger
from rl_helpers.judging.shared.table_loops import watched_guided
from rl_helpers.mdp import MDP, TabularEnv

Rng = np.random.Generator


def demonstration_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    s, (a, b) = rng.integers(3), rng.permutation(2)
    yield {"states": np.full(3, s), "actions": np.array([a, a, b]), "n_states": 3, "n_actions": 2}
    for S, A, steps, unseen in [(2, 3, 9, 0), (5, 3, 14, 2), (4, 4, 30, 1), (6, 2, 4, 1)]:
        yield {
            "states": rng.choice(rng.permutation(S)[unseen:], steps),
            "actions": rng.integers(A, size=steps),
            "n_states": S,
            "n_actions": A,
        }


def label_shares(states: Any, actions: Any, S: int, A: int) -> list[list[Fraction]]:
    pairs, visits = Counter(zip(states, actions)), Counter(states)
    return [
        [Fraction(pairs[s, a], visits[s]) if visits[s] else Fraction(1, A) for a in range(A)]
        for s in range(S)
    ]


TALLY = "np.add.at(counts, (states, actions), 1)"
GUESS = "counts[counts.sum(axis=1) == 0] = 1"

CLONE = Function(
    "clone_policy",
    cases=demonstration_cases,
    oracle=label_shares,
    mistakes=[
        Mistake(
            "repeats-count-once",
            "A pair that is demonstrated several times counts only once. With arrays as indices, "
            "`+=` adds just once to each entry, however often it is named.",
            {TALLY: "counts[states, actions] += 1"},
        ),
        Mistake(
            "unseen-is-nan",
            "The row of an unvisited state is 0/0. There, all actions should be equally likely.",
            {GUESS: ""},
        ),
        Mistake(
            "unseen-is-zero",
            "The row of an unvisited state is all zeros. The clone has to do something there, so "
            "that row must sum to 1 too.",
            {GUESS: "", "keepdims=True)": "keepdims=True).clip(1)"},
        ),
        Mistake(
            "smoothed",
            "You add one to every count, so the clone takes actions that the expert never took in "
            "a visited state. Only unvisited states should guess.",
            {GUESS: "counts += 1"},
        ),
        Mistake(
            "majority",
            "You give all the probability to a state's most common label. That is a reasonable "
            "policy, but this exercise asks for each action's share of the visits.",
            {
                GUESS: "counts = np.eye(n_actions)[counts.argmax(1)] * counts.any(1)[:, None]\n"
                + GUESS
            },
        ),
        Mistake(
            "counts",
            "Your visited rows hold counts. Divide each by the number of visits to its state.",
            {
                GUESS: GUESS + " / n_actions",
                " / counts.sum(axis=1, keepdims=True)": "",
            },
        ),
    ],
    variants=[
        """
        policy = np.full((n_states, n_actions), 1 / n_actions)
        for s in np.unique(states):
            policy[s] = np.bincount(actions[states == s], minlength=n_actions) / sum(states == s)
        return policy
        """,
        """
        rows = [[0] * n_actions for _ in range(n_states)]
        for s, a in zip(states, actions):
            rows[s][a] += 1
        return [[n / sum(row) if any(row) else 1 / len(row) for n in row] for row in rows]
        """,
    ],
)

TWO_STATES = np.array([[0.95, 0.05], [0.35, 0.65]])

WOBBLE = Answer(
    "wobble_by_hand",
    oracle=lambda: tuple(np.linalg.matrix_power(TWO_STATES, t)[0, 1] for t in (3, 200)),
    tolerance=6e-4,
    mistakes=[
        Mistake(
            "one-step-short",
            "Your first number is d₂. The walker is steady at t = 0, so d₃ is three steps on.",
            {"return third": "return second"},
        ),
        Mistake(
            "no-recovery",
            "Your first number is the chance of having slipped at least once. A walker who has "
            "slipped may be steady again by t = 3.",
            {"return third": "return 1 - 0.95**3"},
        ),
        Mistake(
            "odds",
            "Your limit is the ratio of wobbling to steady. Only a steady walker can start to "
            "wobble, so the inflow is 0.05 times the probability of being steady.",
            {"(0.05 + 0.35)": "0.35"},
        ),
        Mistake(
            "recovery-for-staying",
            "You keep a wobbling walker wobbling with probability 0.35. That is her chance of "
            "recovering.",
            "return 0.05 + 0.3 * (0.05 + 0.3 * 0.05), 0.05 / 0.7",
        ),
    ],
    variants=["return [0.098, 0.125]", "return np.array([1 - 0.6**3, 1]) / 8"],
)


def occupancy_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for S, A, horizon in [(2, 3, 2), (3, 2, 4), (4, 3, 1), (3, 3, 5)]:
        yield {
            "P": distribution(rng, (S, A, S)),
            "p0": np.eye(S, dtype=int)[rng.integers(S)] if horizon == 5 else distribution(rng, S),
            "policy": distribution(rng, (S, A)),
            "horizon": horizon,
        }


def sum_over_paths(P: np.ndarray, p0: np.ndarray, policy: np.ndarray, horizon: int) -> np.ndarray:
    d = np.zeros((horizon, len(p0)))
    for path in product(range(len(p0)), repeat=horizon):
        moves = [policy[s] @ P[s, :, t] for s, t in pairwise(path)]
        d[range(horizon), path] += p0[path[0]] * np.prod(moves)
    return d


FLOW = "(policy[:, :, None] * P).sum(axis=1)"

OCCUPANCIES = Function(
    "state_occupancies",
    cases=cornered(occupancy_cases, {"P": absorbing}),
    oracle=sum_over_paths,
    mistakes=[
        Mistake(
            "backwards",
            "Your product sums over the successor, as a Bellman backup does. Probability flows "
            "forwards: sum over the state that is left.",
            {"d[-1] @ flow": "flow @ d[-1]"},
        ),
        Mistake(
            "starts-late",
            "Your rows are one step late. The first is the distribution before any action.",
            {"d = [p0]": "d = [p0 @ flow]"},
        ),
        Mistake(
            "extra-row",
            "You return one row too many. The first row is t = 0, so the last is t = T − 1.",
            {"horizon - 1": "horizon"},
        ),
        Mistake(
            "uniform-actions",
            "Your result is that of choosing actions uniformly. Weight each by the policy.",
            {FLOW: "P.mean(axis=1)"},
        ),
        Mistake(
            "likeliest-action",
            "Your result is that of always taking the policy's likeliest action. Its rare actions "
            "count too: they are the subject of this lesson.",
            {FLOW: "P[np.arange(len(P)), policy.argmax(axis=1)]"},
        ),
        Mistake(
            "never-advances",
            "Every row after the first is d₁. Each row should be made from the one before it.",
            {"d[-1] @": "p0 @"},
        ),
    ],
    variants=[
        """
        M = np.einsum("sa,sat->st", policy, P)
        return [p0 @ np.linalg.matrix_power(M, t) for t in range(horizon)]
        """,
        """
        d = np.zeros((horizon, len(p0)))
        d[0] = p0
        for t in range(1, horizon):
            for s, a in np.ndindex(policy.shape):
                d[t] += d[t - 1, s] * policy[s, a] * P[s, a]
        return d
        """,
    ],
)


def disagreement_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for T, S, A, ends in [(1, 2, 3, 0), (2, 3, 2, 1), (3, 5, 3, 1), (5, 4, 4, 2)]:
        yield {
            "d": distribution(rng, (T, S)),
            "policy": distribution(rng, (S, A)),
            "expert": rng.integers(A, size=S),
            "terminal": rng.permutation(S) < ends,
        }


def count_disagreements(d: Any, policy: Any, expert: Any, terminal: Any) -> float:
    decisions = [
        (d[t, s] * policy[s, a], a != expert[s])
        for t, s, a in np.ndindex(*d.shape, policy.shape[1])
        if not terminal[s]
    ]
    return sum(p for p, wrong in decisions if wrong) / sum(p for p, _ in decisions)


DISAGREEMENT = Function(
    "disagreement_rate",
    cases=disagreement_cases,
    oracle=count_disagreements,
    mistakes=[
        Mistake(
            "agreement",
            "That is how often the policy agrees with the expert.",
            {"1 - policy": "policy"},
        ),
        Mistake(
            "terminal-counted",
            "Your result counts terminal states, in which no decision is made. Leave them out of "
            "both sums.",
            {" * ~terminal": ""},
        ),
        Mistake(
            "terminal-only",
            "You keep the terminal states and leave out the others. `terminal` is true in the "
            "states where no decision is made.",
            {"~terminal": "terminal"},
        ),
        Mistake(
            "divides-by-horizon",
            "You divide by the horizon. An episode that ends early has fewer decisions than that.",
            {"visits.sum()": "len(d)"},
        ),
        Mistake(
            "unweighted",
            "Your result gives every state the same weight. A state should count as often as it "
            "is visited.",
            {"d.sum(axis=0)": "1"},
        ),
        Mistake(
            "likeliest-action",
            "You compare only the policy's likeliest action with the expert's. A policy that is "
            "usually right in a state still disagrees there some of the time.",
            {"1 - policy[np.arange(len(expert)), expert]": "policy.argmax(axis=1) != expert"},
        ),
        Mistake(
            "mean-of-rates",
            "You average a separate rate for each step. Steps at which fewer episodes are still "
            "running should count for less: sum over time first, and divide once.",
            {"visits @ wrong / visits.sum()": "np.mean((d * ~terminal) @ wrong / (d @ ~terminal))"},
        ),
    ],
    variants=[
        """
        live = np.flatnonzero(~terminal)
        return 1 - np.average([policy[s][expert[s]] for s in live], weights=d.mean(0)[live])
        """,
        """
        others = (policy * (1 - np.eye(policy.shape[1])[expert])).sum(1)
        return float((d * others)[:, ~terminal].sum() / d[:, ~terminal].sum())
        """,
    ],
)


def safe_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    yield {"error": int(rng.integers(1, 5)) / 10, "horizon": 2}
    yield {"error": int(rng.integers(11, 40)) / 100, "horizon": 1}
    yield {"error": int(rng.integers(2, 30)) / 1000, "horizon": int(rng.integers(20, 90))}
    yield {"error": 0.0, "horizon": int(rng.integers(3, 20))}
    yield {"error": 1.0, "horizon": 3}


def by_first_mistake(error: float, horizon: int) -> float:
    cut_short = sum(n * (1 - error) ** n * error for n in range(horizon))
    return cut_short + horizon * (1 - error) ** horizon


SAFE = Function(
    "safe_steps",
    cases=cornered(safe_cases, {"error": 0.0005, "horizon": 400}),
    oracle=by_first_mistake,
    mistakes=[
        Mistake(
            "starts-at-zero",
            "Your sum starts with the power 0, which counts the step of the first mistake as safe. "
            "Even the first action has to be right.",
            {"1, horizon + 1": "horizon"},
        ),
        Mistake(
            "one-term-short",
            "Your sum stops one term early. A range leaves out its upper end.",
            {"horizon + 1": "horizon"},
        ),
        Mistake(
            "independent-steps",
            "That is the number of right actions if mistakes have no consequences. A step is safe "
            "only if all the earlier ones were too.",
            "return horizon * (1 - error)",
        ),
        Mistake(
            "all-or-nothing",
            "That is the chance of making no mistake at all. The task asks for an expected number "
            "of steps.",
            "return (1 - error) ** horizon",
        ),
        Mistake(
            "loss",
            "That is the reward lost. Return the number of steps that are safe.",
            {"return ": "return horizon - "},
        ),
        Mistake(
            "divides-by-zero",
            "Your formula is right except when the error rate is 0, where it divides by zero.",
            "return (1 - error) * (1 - (1 - error) ** horizon) / np.float64(error)",
        ),
    ],
    variants=[
        "return (1 - error) * (1 - (1 - error) ** horizon) / error if error else horizon",
        "return np.cumprod([1 - error] * horizon).sum()",
    ],
)


def dagger_cases(rng: Rng) -> Iterator[Case]:
    # The large worlds begin with many labels, so that a clone which forgets them goes astray.
    small = [(3, 2, 2, 1), (6, 2, 3, 2), (9, 3, 5, 4), (12, 3, 6, 3)]
    for S, A, steps, rounds in small + [(20, 4, 12, 6)] * 4:
        successors = np.array([rng.permutation(S)[:A] for _ in range(S)])
        # An odd last digit keeps the luck clear of the thresholds of a clone's probabilities.
        luck = rng.integers(100, size=steps) / 100 + 0.00137
        expert, states = rng.integers(A, size=S), rng.integers(1, S, size=2 if S < 20 else 14)
        arguments = {"walk": partial(scripted_walk, successors, luck), "expert": expert}
        data = {"states": states, "actions": expert[states], "rounds": rounds, "n_actions": A}
        yield Case(arguments | data, f"each walk visits {steps + 1} states of a small world")


def aggregate(
    walk: Callable[..., Any], expert: Any, states: Any, actions: Any, rounds: int, A: int
) -> tuple[list[int], list[int]]:
    seen = [*states]
    for _ in range(rounds):
        rows = [np.eye(A)[a] if s in seen else np.ones(A) / A for s, a in enumerate(expert)]
        seen += [*walk(np.array(rows))]
    return seen, [expert[s] for s in seen]


REFIT = "policy = clone_policy(states, actions, len(expert), n_actions)"

DAGGER = Function(
    "dagger",
    cases=dagger_cases,
    probe=watched_dagger,
    oracle=aggregate,
    mistakes=[
        Mistake(
            "forgets",
            "Each round replaces the data. DAgger adds to them, so that what was learned in "
            "earlier rounds is kept.",
            {"[states, visited]": "[visited]", "[actions, expert": "[expert"},
        ),
        Mistake(
            "clones-the-latest",
            "You keep all the data, but each clone learns from the latest episode alone, and so "
            "forgets the earlier labels. Which data should it be given?",
            """
            latest = states, actions
            for _ in range(rounds):
                visited = walk(clone_policy(*latest, len(expert), n_actions))
                latest = visited, expert[visited]
                states, actions = np.append(states, visited), np.append(actions, latest[1])
            return states, actions
            """,
        ),
        Mistake(
            "expert-drives",
            "Your episodes are the expert's own, so they are only more demonstrations. Whose "
            "states need labels?",
            {"walk(policy)": "walk(np.eye(n_actions)[expert])"},
        ),
        Mistake(
            "own-labels",
            "Your new labels are the clone's own favourite actions, which teach it nothing. Who "
            "should say what to do in the visited states?",
            {"expert[visited]": "policy[visited].argmax(axis=1)"},
        ),
        Mistake(
            "never-refits",
            "Every episode is performed by the first clone. Each round should clone the data as "
            "they now stand, since a better policy visits other states.",
            {f"for _ in range(rounds):\n    {REFIT}": f"{REFIT}\nfor _ in range(rounds):"},
        ),
        Mistake(
            "no-repeats",
            "You add each of an episode's states only once. Keep them all, in the order visited: "
            "how often a state occurs says how much it matters.",
            {"walk(policy)": "np.unique(walk(policy))"},
        ),
        Mistake(
            "one-round",
            "Your result holds only one round's labels. Is the `return` inside the loop, or does "
            "each round start again from the original data?",
            {"range(rounds)": "range(1)"},
        ),
    ],
    variants=[
        """
        xs, ys = list(states), list(actions)
        for _ in range(rounds):
            for s in walk(clone_policy(np.array(xs), np.array(ys), expert.size, n_actions)):
                xs.append(s)
                ys.append(expert[s])
        return [xs, ys]
        """,
        """
        if rounds == 0:
            return states, actions
        new = walk(clone_policy(states, actions, len(expert), n_actions).tolist())
        data = np.append(states, new), np.append(actions, expert[new])
        return dagger(walk, expert, *data, rounds - 1, n_actions)
        """,
    ],
)


def behaviour_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    tied = values(rng, 4, -3, -0.1)
    tied[rng.permutation(4)[:2]] = tied.max()
    for q, trust in [
        (values(rng, 2), rng.choice([0.2, 0.4, 0.8])),
        (np.zeros(3), 0.0),
        (values(rng, 3), 1.0),
        (tied, rng.choice([0.25, 0.6, 0.75])),
    ]:
        yield {
            "q": q,
            "advice": distribution(rng, len(q), zeros=1),
            "trust": float(trust),
            "epsilon": float(rng.choice([0.12, 0.18, 0.3, 0.36])),
        }


def follow_each_branch(q: Any, advice: Any, trust: float, epsilon: float) -> np.ndarray:
    best = [a for a in range(len(q)) if not any(q > q[a])]
    greedy = np.eye(len(q))[best].mean(axis=0)
    chances = [epsilon, (1 - epsilon) * trust, (1 - epsilon) * (1 - trust)]
    return np.average([np.ones(len(q)) / len(q), advice, greedy], axis=0, weights=chances)


FIRST_BEST = {"q == q.max()": "np.arange(len(q)) == q.argmax()"}
OBEDIENT = {
    "epsilon / len(q) + (1 - epsilon) * intended": (
        "trust * advice + (1 - trust) * (epsilon / len(q) + (1 - epsilon) * best / best.sum())"
    )
}

BEHAVIOUR = Function(
    "guided_behaviour",
    cases=cornered(
        untidy(behaviour_cases, "q"),
        {"q": far_below, "trust": 0.3, "epsilon": 0.0},
        {"q": np.array([0.0002, 0.0005, 0.0]), "advice": np.array([0.5, 0.2, 0.3]), "trust": 0.3},
    ),
    oracle=follow_each_branch,
    mistakes=[
        Mistake(
            "both-bugs",
            "Both bugs are still there. Compare the function with the equation when all values "
            "tie, and then when the trust is 1.",
            FIRST_BEST | OBEDIENT,
        ),
        Mistake(
            "first-of-ties",
            "The exploration is right now, but when several actions share the highest value, the "
            "first of them gets all the greedy probability.",
            FIRST_BEST,
        ),
        Mistake(
            "no-exploring-under-the-guide",
            "Ties are right now, but the more the learner trusts the guide, the less it explores. "
            "It should explore with probability ε whoever is driving.",
            OBEDIENT,
        ),
        Mistake(
            "ties-renormalised",
            "Each tied action gets the whole greedy probability, and then everything is scaled to "
            "sum to 1. That shrinks the shares of the guide and of exploration too.",
            {
                " / best.sum()": "",
                "return ": "b = ",
                "* intended": "* intended\nreturn b / b.sum()",
            },
        ),
        Mistake(
            "ties-not-shared",
            "Each tied action gets the whole greedy probability, so the result sums to more than "
            "1. They have to share it.",
            {" / best.sum()": ""},
        ),
    ],
    variants=[
        """
        top = [a for a, x in enumerate(q) if x == max(q)]
        return [
            epsilon / len(q) + (1 - epsilon) * (trust * p + (1 - trust) * (a in top) / len(top))
            for a, p in enumerate(advice)
        ]
        """,
        """
        b = np.full(len(q), epsilon / len(q)) + (1 - epsilon) * trust * advice
        ties = np.flatnonzero(np.isclose(q, np.max(q)))
        b[ties] += (1 - epsilon) * (1 - trust) / ties.size
        return b / b.sum()
        """,
    ],
)


LONG_RUN = 1000


def small_world(successors: list[list[int]], rewards: Any, max_steps: int) -> Fresh:
    """Nothing slips. Episodes start in state 0, and the state after the last row is terminal."""
    S, A = len(successors) + 1, len(successors[0])
    P = np.eye(S)[np.array([*successors, [S - 1] * A])]
    R = P * np.vstack([rewards, np.zeros(A)])[:, :, None]
    return Fresh(partial(TabularEnv, MDP(P, R, np.eye(S)[0], np.arange(S) == S - 1), max_steps))


def guided_cases(rng: Rng) -> Iterator[Case]:
    """Worlds in which the table does not depend on how the actions are drawn, or barely."""

    def case(env: Fresh, guide: Any, episodes: int, alpha: float, eps: float, note: str) -> Case:
        settings = {"episodes": episodes, "gamma": discount(rng), "alpha": alpha, "epsilon": eps}
        return Case({"env": env, "guide": guide} | settings | {"rng": RNG}, note)

    r = float(values(rng, 1, 1, 3)[0])
    note = (
        f"one action, which pays {r:g} and stays in state 0; episodes are truncated after 2 steps"
    )
    yield case(small_world([[0]], [[r]], 2), np.ones((2, 1)), 2, 0.5, 0.0, note)

    note = f"one action, which costs {r:g} and stays in state 0, for 3 steps"
    yield case(small_world([[0]], [[-r]], 3), np.ones((2, 1)), 1, 0.4, 0.0, note)

    paid = values(rng, (2, 1), 1, 3)
    note = f"one action, which pays {paid[0, 0]:g}, then {paid[1, 0]:g}, and the episode terminates"
    yield case(small_world([[1], [2]], paid, 9), np.ones((3, 1)), 3, 0.4, 0.0, note)

    guide = np.eye(3)[rng.integers(3, size=3)]
    env = small_world([[1, 1, 1], [0, 0, 0]], [[r] * 3, [-3 * r] * 3], 12)
    note = f"every action swaps states 0 and 1, paying {r:g} and {-3 * r:g} in turn, for 12 steps"
    yield case(env, guide, 1, 0.5, 0.0, note)

    env = small_world([[1, 2], [2, 2]], values(rng, (2, 2), 0.5, 3), 9)
    note = "two choices in a row; a learner that explores finds the value of every action"
    yield case(env, np.eye(2)[[1, 0, 0]], 400, 1.0, 0.6, note)

    guide = np.eye(3)[rng.integers(3, size=2)]
    note = (
        "a long run of one-step episodes, in which only the guide's action costs 1; the more often "
        "she is followed, the lower its value, which has to be right to within 0.05"
    )
    yield case(small_world([[1, 1, 1]], 0 - guide[:1], 9), guide, LONG_RUN, 0.001, 0.0, note)


def three_branches(
    env: Any, guide: Any, episodes: int, gamma: float, alpha: float, epsilon: float, rng: Rng
) -> np.ndarray:
    """Tosses a coin to explore and another to trust, where the lesson mixes probabilities."""
    q = np.zeros(guide.shape)
    for left in range(episodes, 0, -1):
        s, over = env.reset()[0], False
        while not over:
            if rng.random() < epsilon:
                a = rng.integers(len(q[s]))
            else:
                a = np.argmax(guide[s] if rng.integers(episodes) < left else q[s])
            after, r, ended, cut, _ = env.step(a)
            q[s, a] = (1 - alpha) * q[s, a] + alpha * (r + gamma * max(q[after]) * (not ended))
            s, over = after, ended or cut
    return q


def guided_table(
    env: Any, guide: Any, episodes: int, gamma: float, alpha: float, *rest: Any
) -> Any:
    if episodes < LONG_RUN:
        return three_branches(env, guide, episodes, gamma, alpha, *rest)
    # The guide is followed about 500 ± 13 times, so the margin is six standard deviations.
    q = np.zeros(guide.shape)
    q[0, guide[0].argmax()] = round((1 - alpha) ** (episodes / 2) - 1, 2)
    return Near(q, 0.05)


TRUST = "1 - k / episodes"

GUIDED = Function(
    "learn_with_guide",
    cases=guided_cases,
    probe=watched_guided,
    expect=guided_table,
    oracle=three_branches,
    mistakes=[
        Mistake(
            "never-lets-go",
            "Your learner follows the guide as often at the end as at the start. The trust should "
            "fall a little with every episode.",
            {TRUST: "1"},
        ),
        Mistake(
            "trust-rises",
            "In a run of one episode, your trust is 0. It should be 1 in the first episode, k = 0, "
            "and fall from there: the guide is needed most at the start.",
            {TRUST: "k / episodes"},
        ),
        Mistake(
            "ignores-the-guide",
            "Your learner never follows the guide. In the first episode the trust should be 1.",
            {TRUST: "0"},
        ),
        Mistake(
            "never-explores",
            "Your learner never tries an action that neither it nor the guide favours. Does "
            "`epsilon` reach the behaviour policy?",
            {"episodes, epsilon": "episodes, 0"},
        ),
        Mistake(
            "truncated-as-terminated",
            "You leave out the next state's value when an episode is truncated. The clock has run "
            "out, but that state still has a future: only `terminated` removes it.",
            {"0 if terminated": "0 if terminated or truncated"},
        ),
        Mistake(
            "no-bootstrap",
            "Your target is the reward alone. Unless the step terminated, it includes the value "
            "of the next state.",
            {"gamma * q[s_next].max()": "0"},
        ),
        Mistake(
            "no-discount",
            "Your result is what one gets without γ. The next state's value counts for less.",
            {"gamma * ": ""},
        ),
        Mistake(
            "no-step-size",
            "You replace each entry by its target. It should move only a fraction α of the way.",
            {"alpha * ": ""},
        ),
        Mistake(
            "state-never-advances",
            "Only the first state's row is ever updated. After a step, the next state has to "
            "become the current one.",
            {"s = s_next": "pass"},
        ),
    ],
    variants=[
        """
        q = np.zeros_like(guide)
        for trust in np.linspace(1, 0, episodes, endpoint=False):
            state, done = env.reset()[0], False
            while not done:
                if rng.random() < epsilon:
                    action = rng.integers(q.shape[1])
                elif rng.random() < trust:
                    action = rng.multinomial(1, guide[state]).argmax()
                else:
                    action = rng.choice(np.flatnonzero(q[state] == max(q[state])))
                after, reward, ended, cut, _ = env.step(action)
                target = reward + gamma * max(q[after]) * (not ended)
                q[state, action] = (1 - alpha) * q[state, action] + alpha * target
                state, done = after, ended or cut
        return q.tolist()
        """,
        {"env.reset()": "env.reset(seed=k)"},
    ],
)
