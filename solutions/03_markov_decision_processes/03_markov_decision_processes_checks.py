"""Lesson 3: Markov decision processes."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise, product
from math import prod
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded

from grading.declare import (
    RNG,
    Answer,
    Case,
    Fresh,
    Function,
    Law,
    Mistake,
    Puzzle,
    Sampler,
    Tolerance,
)
from grading.inputs.corners import absorbing, cornered, magnified, seldom
from grading.inputs.numbers import discount, distribution, values
from grading.inputs.untidy import untidy
from grading.inputs.worlds import random_mdp, varied
from rl_helpers.gridworld import EAST, FOUR_BY_THREE, NORTH, Gridworld
from rl_helpers.inventory import Inventory
from rl_helpers.judging.markov_decision_processes import acting_from_table, recommendation_outcome
from rl_helpers.mdp import MDP, ScriptedEnv

Rng = np.random.Generator
UNIFORM = "Your result treats all actions as equally likely. Weight each by the policy."


def lopsided_cases(rng: Rng) -> Iterator[Case]:
    def case(leads_to: np.ndarray, note: str) -> Case:
        odds = rng.permutation(
            [0.05, 0.1, 0.25, 0.6] if rng.random() < 0.5 else [0.1, 0.2, 0.3, 0.4]
        )
        return Case({"leads_to": leads_to, "odds": odds}, note)

    yield case(np.array([[0, 1, 0, 0], [1, 1, 1, 0]]), "two cells side by side")
    yield case(rng.integers(3, size=(3, 4)), "three states, joined at random")
    for world in (Gridworld(". .\nS 1", slip=0), FOUR_BY_THREE.but(slip=0)):
        yield case(world.mdp.P.argmax(axis=2), f"a {world.width}×{world.height} world")


OVERWRITTEN = (
    "Where several outcomes lead to the same successor, your result keeps the probability of only "
    "one of them, so the row sums to less than 1. They should add up."
)

LOPSIDED = Function(
    "lopsided_transitions",
    cases=cornered(
        untidy(lopsided_cases, odds=lambda _: np.array([0.7, 0.15, 0, 0.15])),
        {"odds": np.array([0.0, 1, 0, 0])},
    ),
    oracle=lambda leads_to, odds: [
        [np.bincount(row, np.roll(odds, a), len(leads_to)) for a in range(4)] for row in leads_to
    ],
    mistakes=[
        Mistake(
            "overwritten",
            OVERWRITTEN + " Even `+=` adds only once to an entry that an index array repeats.",
            {"+=": "="},
        ),
        Mistake(
            "overwritten-by-direction",
            OVERWRITTEN,
            {"(a + turn) % 4]] += odds[turn]": "turn]] = odds[(turn - a) % 4]"},
        ),
        Mistake(
            "left-for-right",
            "Your robot slips left where it should slip right. North, East, South, West run "
            "clockwise: which way does a right turn move along that list?",
            {"a + turn": "a - turn"},
        ),
        Mistake(
            "action-ignored",
            "All your actions have the same effect. The odds are relative to the direction in "
            "which the robot aims; they are not those of North, East, South and West.",
            {"(a + turn) % 4": "turn"},
        ),
        Mistake(
            "odds-turned-backwards",
            "North and South are right, but East and West have changed places. The direction "
            "travelled is the action plus the turn, so which turn gives a particular direction?",
            {"a + turn": "turn - a"},
        ),
        Mistake(
            "integer-array",
            "Every probability has become 0. An array of integers drops the fraction of whatever "
            "is stored in it: is your `P` one, and do you fill it?",
            {"4, len(leads_to)))": "4, len(leads_to)), dtype=int)"},
        ),
    ],
    variants=[
        """
        sure = np.eye(len(leads_to))[leads_to]
        return sum(p * np.roll(sure, -k, axis=1) for k, p in enumerate(odds))
        """,
        """
        states = range(len(leads_to))
        return [
            [[sum(odds[d - a] for d in range(4) if row[d] == t) for t in states] for a in range(4)]
            for row in leads_to
        ]
        """,
    ],
)


def reward_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for S, A in [(2, 3), (3, 2), (4, 3)]:
        yield {"P": distribution(rng, (S, A, S), zeros=S // 3), "R": values(rng, (S, A, S))}
    yield {"P": distribution(rng, (3, 4, 3)), "R": rng.integers(-9, 10, (3, 4, 3))}


EXPECTED_REWARDS = Function(
    "expected_rewards",
    cases=cornered(reward_cases, {"P": lambda P: absorbing(seldom(P)), "R": magnified}),
    oracle=lambda P, R: [[np.average(r, weights=p) for p, r in zip(*rows)] for rows in zip(P, R)],
    mistakes=[
        Mistake(
            "plain-mean",
            "Your result is the plain mean of each row's rewards. Successors are not equally "
            "likely, and some may be impossible.",
            "return R.mean(axis=2)",
        ),
        Mistake(
            "plain-sum",
            "Your result adds up the rewards of all successors, but only one of them happens. "
            "Weight each by its probability.",
            "return R.sum(axis=2)",
        ),
        Mistake(
            "averaged-twice",
            "Your result is S times too small. The probabilities already sum to 1, so the weighted "
            "sum is the average.",
            {"np.sum": "np.mean"},
        ),
        Mistake(
            "summed-over-actions",
            "You have summed over the actions. The sum should run over the successor, s′.",
            {"axis=-1": "axis=1"},
        ),
        Mistake(
            "summed-over-states",
            "You have summed over the state that is left. The sum should run over the successor.",
            {"axis=-1": "axis=0"},
        ),
    ],
    variants=[
        "return np.einsum('ijk,ijk->ij', P, R)",
        "return [[P[s, a] @ R[s, a] for a in range(P.shape[1])] for s in range(len(P))]",
    ],
)


def shop_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for capacity, max_order, outcomes in [(2, 1, 3), (1, 2, 3), (3, 2, 5), (5, 3, 4)]:
        demand = tuple(distribution(rng, outcomes).tolist())
        price, cost = float(rng.integers(5, 10)), float(rng.integers(2, 5))
        holding = float(rng.choice([0.2, 0.5, 0.7]))
        yield {"shop": Inventory(capacity, max_order, demand, price, cost, holding)}


def whole_days(shop: Inventory) -> tuple[np.ndarray, np.ndarray]:
    """All days at once, by the customers who are turned away."""
    s, a, d = np.indices((shop.capacity + 1, shop.max_order + 1, len(shop.demand)))
    turned_away = (d - s).clip(0)
    stock = (s - d + turned_away + a).clip(0, shop.capacity)
    profit = shop.price * (d - turned_away) - shop.cost * a - shop.holding * stock
    return shop.demand @ np.eye(shop.capacity + 1)[stock], profit @ shop.demand


OVERNIGHT = Function(
    "overnight_shop",
    cases=cornered(shop_cases, {"shop": Inventory(3, 2, (0.0, 0.4, 0.0, 0.6), 6.0, 2.0, 0.5)}),
    oracle=whole_days,
    mistakes=[
        Mistake("overwritten", OVERWRITTEN, {"stock] += chance": "stock] = chance"}),
        Mistake(
            "morning-delivery",
            "Your shop sells from today's order. It arrives after the customers have gone.",
            "return shop.mdp.P, (shop.mdp.P * shop.mdp.R).sum(axis=2)",
        ),
        Mistake(
            "sells-from-order",
            "Your shop can sell more than its morning stock, as if the order were already there. "
            "It arrives after the customers have gone.",
            {"min(s, d)": "min(s + a, d)"},
        ),
        Mistake(
            "paid-for-demand",
            "`P` is right, but your shop is paid by every customer, even when the shelf is empty.",
            {"shop.price * sold": "shop.price * d"},
        ),
        Mistake(
            "waiting-customers",
            "In your model, customers who found the shelf empty still take items from the "
            "evening's delivery. The stock cannot fall below 0 before the order is added.",
            {"s - sold + a": "max(s - d + a, 0)"},
        ),
        Mistake(
            "last-profit-only",
            "`P` is right, but `r` holds only the term for the largest demand. Add up the terms.",
            {"r[s, a] +=": "r[s, a] ="},
        ),
        Mistake(
            "unweighted-profit",
            "`P` is right, but `r` adds up the profits of all demands without their probabilities.",
            {"chance * (": "("},
        ),
        Mistake(
            "holding-before-delivery",
            "`P` is right, but you charge for holding only what was left unsold. The charge is on "
            "the next stock, which includes the delivery.",
            {"shop.holding * stock": "shop.holding * (s - sold)"},
        ),
        Mistake(
            "pays-for-what-fits",
            "`P` is right, but your shop pays only for the items that fit. It pays for the whole "
            "order.",
            {"shop.cost * a": "shop.cost * (stock - s + sold)"},
        ),
    ],
    variants=[
        """
        P, r = np.zeros((S, A, S)), np.zeros((S, A))
        for s in range(S):
            left = np.maximum(s - np.arange(len(shop.demand)), 0)
            for a in range(A):
                P[s, a] = np.bincount(np.minimum(left + a, S - 1), shop.demand, S)
                r[s, a] = shop.price * np.dot(s - left, shop.demand) - shop.cost * a
        return [P, r - shop.holding * P @ np.arange(S)]
        """,
        """
        P = [[[0] * S for _ in range(A)] for _ in range(S)]
        r = [[-shop.cost * a for a in range(A)] for _ in range(S)]
        for s, a, d in product(range(S), range(A), range(len(shop.demand))):
            t = min(max(s - d, 0) + a, S - 1)
            P[s][a][t] += shop.demand[d]
            r[s][a] += shop.demand[d] * (min(d, s) * shop.price - t * shop.holding)
        return P, r
        """,
    ],
)


def acting_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    # Rows far from uniform, so that a few hundred draws tell the mistakes apart.
    rows = [[0.25, 0.7, 0.05], [0.6, 0.3, 0.1, 0], [0.8, 0.2, 0], [0.7, 0.3, 0, 0, 0], [0.8, 0.2]]
    # One policy is square, so that code which counts the wrong axis runs once, and is recognised.
    for state, n_states, row in zip([1, 2, 3, 4, 1], [2, 3, 5, 5, 3], rows):
        policy = distribution(rng, (n_states, len(row)))
        policy[state] = rng.permutation(row)
        policy[0] = np.roll(policy[state], 1)
        yield {"policy": policy, "state": state, "rng": RNG}


def shares(weights: np.ndarray) -> Law:
    return Law(weights / weights.sum())


ACT = Sampler(
    "act_from_policy",
    cases=cornered(acting_cases, {"policy": np.array([[0.1, 0, 0.9], [0.5, 0.5, 0]]), "state": 0}),
    law=lambda policy, state, rng: Law(policy[state]),
    calls=600,
    mistakes=[
        Mistake(
            "most-likely",
            "You always take the most likely action. The others should have their turn too, each "
            "as often as the policy says.",
            "return policy[state].argmax()",
            lambda policy, state, rng: shares(policy[state] == policy[state].max()),
        ),
        Mistake(
            "uniform",
            "You draw every action equally often. Does `rng.choice` get the probabilities as `p`?",
            {", p=policy[state]": ""},
            lambda policy, state, rng: shares(np.ones(policy.shape[1])),
        ),
        Mistake(
            "first-row",
            "You draw from the policy's first row, whatever the state.",
            {"policy[state]": "policy[0]"},
            lambda policy, state, rng: Law(policy[0]),
        ),
        Mistake(
            "states-for-actions",
            "Your function works only if there are as many states as actions. The policy has a "
            "row for each state and a column for each action, and `len` counts rows.",
            {"policy.shape[1]": "len(policy)"},
        ),
        Mistake(
            "four-actions",
            "Your function works only if there are four actions. Read their number from the "
            "policy's shape.",
            {"policy.shape[1]": "4"},
        ),
        Mistake(
            "two-actions",
            "Your function works only if there are two actions. Read their number from the "
            "policy's shape.",
            {"policy.shape[1]": "2"},
        ),
    ],
    variants=[
        "return np.searchsorted(np.cumsum(policy[state]), rng.random(), side='right')",
        "return rng.multinomial(1, policy[state]).argmax()",
    ],
)


def replay(mdp: MDP, luck: np.ndarray, limit: int, table: np.ndarray) -> tuple[list[Any], ...]:
    """The trace that a scripted environment gives, worked out from its model."""
    states = [int((mdp.p0.cumsum() <= luck[-1]).sum())]
    for u in luck[:limit]:
        if not mdp.terminal[s := states[-1]]:
            states.append(int((mdp.P[s, table[s]].cumsum() <= u).sum()))
    actions = table[states[:-1]]
    return states, actions.tolist(), mdp.R[states[:-1], actions, states[1:]].tolist()


def episode_cases(rng: Rng) -> Iterator[Case]:
    def case(world: Gridworld, limit: int, table: list[int], terminates: bool) -> Case:
        mdp = varied(rng, world).mdp
        while True:
            # The offset keeps the luck off the boundaries between successors.
            luck = rng.integers(10_000, size=limit + 1) / 10_000 + 0.00005
            states, actions, _ = replay(mdp, luck, limit, np.array(table))
            ended = states[-1] == world.end and len(actions) < limit
            if len(set(actions)) > 1 and (ended if terminates else states[-1] != world.end):
                break
        end = "terminates" if terminates else f"is truncated after {limit} steps"
        note = f"an episode that {end}; `act(state)` returns `table[state]`"
        env = Fresh(partial(ScriptedEnv, mdp, luck, limit))
        return Case({"env": env, "table": np.array(table)}, note)

    up_and_across = [EAST] * 3 + [NORTH] * 9
    yield case(Gridworld("S +1"), 6, [EAST, NORTH, NORTH], terminates=True)
    yield case(Gridworld(". . +1\nS # #"), 3, [EAST, EAST] + [NORTH] * 3, terminates=False)
    yield case(FOUR_BY_THREE, 30, up_and_across, terminates=True)
    yield case(FOUR_BY_THREE, int(rng.integers(4, 6)), up_and_across, terminates=False)
    yield case(Gridworld("S -10"), 6, [EAST, NORTH, NORTH], terminates=True)
    yield case(Gridworld(". .\nS #"), 110, [EAST, EAST, NORTH, NORTH], terminates=False)


def step_until_refused(env: ScriptedEnv, table: np.ndarray) -> tuple[Any, ...]:
    """Ignores both flags, and relies on the environment to refuse a step after the end."""
    states, rewards = [env.reset()[0]], []
    try:
        while True:
            state, reward, *_ = env.step(table[states[-1]])
            states.append(state)
            rewards.append(reward)
    except ResetNeeded:
        return states, table[states[:-1]], rewards


RECORD = Function(
    "record_episode",
    cases=episode_cases,
    probe=acting_from_table,
    oracle=step_until_refused,
    mistakes=[
        Mistake(
            "ignores-truncation",
            "Your loop goes on after the episode has been truncated. Either flag ends it.",
            {"terminated or truncated": "terminated"},
        ),
        Mistake(
            "ignores-termination",
            "Your loop goes on after the episode has terminated. Either flag ends it.",
            {"terminated or truncated": "truncated"},
        ),
        Mistake(
            "no-first-state",
            "Your states lack the one that `reset` returned. T steps make T + 1 states.",
            {"[state], [], []": "[], [], []"},
        ),
        Mistake(
            "no-last-state",
            "Your states lack the one that the last step led to. T steps make T + 1 states.",
            {"return states,": "return states[:-1],"},
        ),
        Mistake(
            "no-last-step",
            "Your trace stops one step early. The step that ends the episode has an action and a "
            "reward too, often the most important one.",
            {"return states, actions, rewards": "return states[:-1], actions[:-1], rewards[:-1]"},
        ),
        Mistake(
            "stale-state",
            "You take the same action at every step, the one for the first state. Choose each "
            "action from the state that the last step returned.",
            {"act(state)": "act(states[0])"},
        ),
    ],
    variants=[
        """
        s, done, rows = env.reset(seed=None)[0], False, []
        while not done:
            a = act(s)
            result = env.step(a)
            rows.append((s, a, result[1]))
            s, done = result[0], any(result[2:4])
        states, actions, rewards = map(np.array, zip(*rows))
        return np.append(states, s), actions, rewards
        """,
        """
        env.reset()
        trace = [[env.reset()[0]], [], []]
        for _ in range(10_000):
            trace[1] += [act(trace[0][-1])]
            s, r, ended, cut, info = env.step(trace[1][-1])
            trace[0] += [s]
            trace[2] += [r]
            if ended | cut:
                break
        return trace
        """,
    ],
)


def recorded_episode() -> float:
    cells = [(1, 1), (1, 2), (1, 2), (1, 3), (2, 3), (3, 3), (4, 3)]
    states = [FOUR_BY_THREE.state(*cell) for cell in cells] + [FOUR_BY_THREE.end]
    actions = [NORTH] * 4 + [EAST, EAST, NORTH]
    return float(FOUR_BY_THREE.mdp.P[states[:-1], actions, states[1:]].prod())


ONE_SLIP = (
    "At one step you count only one of the ways in which the robot could have ended up where it "
    "did. What lies on each side of (1,2)?"
)

BY_HAND = Answer(
    "recorded_episode_by_hand",
    oracle=recorded_episode,
    tolerance=1e-5,
    mistakes=[
        Mistake("one-slip", ONE_SLIP, {"0.2": "0.1"}),
        Mistake(
            "slip-in-the-exit",
            "Your product is what one gets if the last step can slip. In an exit, any action is "
            "certain to end the episode.",
            {"* 1 ": "* 0.8 "},
        ),
        Mistake(
            "one-slip-and-slip-in-the-exit",
            "Two factors need another look: in how many ways can the robot stay in (1,2), and can "
            "an action in an exit go wrong?",
            {"0.2": "0.1", "* 1 ": "* 0.8 "},
        ),
        Mistake(
            "either-slip",
            "You count both slips at each step that went astray. From (1,3), do both lead to "
            "(2,3)?",
            {"0.1": "0.2"},
        ),
        Mistake(
            "slip-overlooked",
            "Your product is what one gets if the robot slipped only when it stayed in (1,2). "
            "Where does it aim in (1,3), and where does it arrive?",
            {"0.1": "0.8"},
        ),
        Mistake(
            "no-slips",
            "You take every move to have gone where it was aimed. Compare each action with the "
            "state that follows it.",
            "return 0.8**6",
        ),
    ],
    variants=["return 0.008192", "return np.prod([0.8] * 4 + [0.1, 0.1 + 0.1])"],
)


def trace_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for S, A, T in [(2, 3, 1), (3, 2, 2), (4, 3, 3), (3, 2, 4), (4, 2, 2)]:
        mdp, policy = random_mdp(rng, S, A), distribution(rng, (S, A))
        states, actions = np.resize(rng.permutation(S), T + 1), rng.integers(A, size=T)
        yield {"p0": mdp.p0, "P": mdp.P, "policy": policy, "states": states, "actions": actions}
    never = np.eye(A)[np.full(S, 1 - actions[-1])]
    yield {"p0": mdp.p0, "P": mdp.P, "policy": never, "states": states, "actions": actions}


def peel(p0: Any, P: Any, policy: Any, states: Any, actions: Any) -> float:
    if len(actions) == 0:
        return p0[states[0]]
    last = policy[states[-2], actions[-1]] * P[states[-2], actions[-1], states[-1]]
    return last * peel(p0, P, policy, states[:-1], actions[:-1])


TRACE_PROBABILITY = Function(
    "trace_probability",
    cases=cornered(
        trace_cases,
        {"P": lambda P: np.broadcast_to(np.eye(len(P))[:, None], P.shape).copy()},
        lambda case: {"p0": np.roll(np.eye(len(case["p0"]))[case["states"][0]], 1)},
        {
            "P": np.tile([0.001, 0.999], (2, 2, 1)),
            "p0": np.array([0.4, 0.6]),
            "policy": np.array([[0.7, 0.3], [0.2, 0.8]]),
            "states": np.array([1, 0, 0, 0]),
            "actions": np.array([1, 0, 0]),
        },
    ),
    oracle=peel,
    tolerance=Tolerance(atol=1e-12),  # the probabilities themselves can be below the usual 1e-6
    mistakes=[
        Mistake(
            "no-start",
            "Your result leaves out the probability of the first state, which is drawn too.",
            {"p0[states[0]]": "1.0"},
        ),
        Mistake(
            "no-policy",
            "Your result takes the actions as given. Each was drawn from the policy, and brings a "
            "factor of its own.",
            {"policy[states[t], a] * ": ""},
        ),
        Mistake(
            "no-environment",
            "Your result has the policy's factors but not the environment's. Each successor was "
            "drawn too.",
            {" * P[states[t], a, states[t + 1]]": ""},
        ),
        Mistake(
            "no-last-step",
            "Your product stops one step early. There is a pair of factors for every action.",
            {"enumerate(actions)": "enumerate(actions[:-1])"},
        ),
        Mistake(
            "backwards",
            "You look each transition up backwards. `P` is indexed by the state left, the action "
            "and the state reached, in that order.",
            {"P[states[t], a, states[t + 1]]": "P[states[t + 1], a, states[t]]"},
        ),
        Mistake(
            "policy-of-successor",
            "You take each action's probability in the state that it led to. It was chosen in the "
            "state before.",
            {"policy[states[t], a]": "policy[states[t + 1], a]"},
        ),
    ],
    variants=[
        """
        s, t = states[:-1], states[1:]
        return p0[s[0]] * policy[s, actions].prod() * P[s, actions, t].prod()
        """,
        """
        factors = [p0[states[0]]]
        for s, a, t in zip(states, actions, states[1:]):
            factors += [policy[s][a], P[s][a][t]]
        return float(np.exp(np.log(factors).sum()))
        """,
    ],
)


def distribution_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for S, A, t in [(2, 3, 1), (3, 2, 0), (3, 2, 2), (4, 3, 3)]:
        mdp = random_mdp(rng, S, A)
        yield {"p0": mdp.p0, "P": mdp.P, "policy": distribution(rng, (S, A)), "t": t}
    start = np.eye(3, dtype=int)[rng.integers(3)]
    yield {"p0": start, "P": random_mdp(rng, 3, 2).P, "policy": distribution(rng, (3, 2)), "t": 2}


def sort_traces(p0: Any, P: Any, policy: Any, t: int) -> np.ndarray:
    total = np.zeros(len(p0))
    for states in product(range(len(p0)), repeat=t + 1):
        links = (policy[s] @ P[s, :, successor] for s, successor in pairwise(states))
        total[states[-1]] += p0[states[0]] * prod(links)
    return total


CHAIN = "M = (policy[:, :, None] * P).sum(axis=1)\n"

STATE_DISTRIBUTION = Function(
    "state_distribution",
    cases=cornered(
        distribution_cases,
        {"P": absorbing, "t": 3},
        {
            "p0": np.array([1.0, 0]),
            "P": np.array([[[0.2, 0.8], [0.3, 0.7]], [[0, 1], [0, 1]]]),
            "policy": np.array([[0.6, 0.4], [0.1, 0.9]]),
            "t": 6,
        },
    ),
    oracle=sort_traces,
    mistakes=[
        Mistake("uniform-policy", UNIFORM, {"policy[:, :, None]": "(1 / policy.shape[1])"}),
        Mistake(
            "one-step-over",
            "Your result is the distribution one step later. After 0 steps it is still `p0`.",
            {"range(t)": "range(t + 1)"},
        ),
        Mistake(
            "one-step-short",
            "Your result is the distribution one step earlier. From p₀ to p₁ is one step.",
            {"range(t)": "range(1, t)"},
        ),
        Mistake(
            "always-from-the-start",
            "Your result never gets beyond p₁. Each step should start from the distribution that "
            "the last one gave.",
            {"(p[:,": "(p0[:,"},
        ),
        Mistake(
            "backwards",
            "Your result weights each transition by the probability of the state reached, and sums "
            "over that state. Probability flows from s to s′, so s is the one to sum over.",
            CHAIN + "return np.linalg.matrix_power(M, t) @ p0",
        ),
        Mistake(
            "entrywise-power",
            "Your result raises each transition probability to the power t, which is what `**` "
            "does to a matrix. Repeated steps need repeated matrix products.",
            CHAIN + "return p0 @ M**t",
        ),
        Mistake(
            "likeliest-action",
            "You follow only the likeliest action of each state. Every action counts, with the "
            "probability that the policy gives it.",
            {"p = p0": "p, policy = p0, np.eye(policy.shape[1])[policy.argmax(axis=1)]"},
        ),
    ],
    variants=[
        "return p0 @ np.linalg.matrix_power(np.einsum('sa,sat->st', policy, P), t)",
        """
        now = list(p0)
        for _ in range(t):
            new = [0.0] * len(now)
            for s, a, successor in np.ndindex(P.shape):
                new[successor] += now[s] * policy[s, a] * P[s, a, successor]
            now = new
        return now
        """,
    ],
)


def return_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    yield {"rewards": np.array([-1, -1, 20]), "gamma": 0.9}
    yield {"rewards": rng.integers(-9, 10, 5), "gamma": discount(rng)}
    for T, gamma in [(3, discount(rng)), (8, discount(rng)), (4, 1.0), (4, 0.0)]:
        yield {"rewards": values(rng, T), "gamma": gamma}


RETURNS = Function(
    "returns_along_trace",
    cases=cornered(
        untidy(return_cases, "rewards"),
        {"rewards": np.array([0, 0, 0, 0, 0, -500.0]), "gamma": 0.2},
    ),
    oracle=lambda rewards, gamma: [
        np.polyval(rewards[t:][::-1], gamma) for t in range(len(rewards))
    ],
    mistakes=[
        Mistake(
            "gamma-off-by-one",
            "Every return is one factor of γ too small. The first reward in each is not "
            "discounted: its power of γ is 0.",
            {"rewards[t] + gamma * later": "gamma * (rewards[t] + later)"},
        ),
        Mistake(
            "discounted-from-the-start",
            "G₀ is right, but your later returns are discounted from step 0. Each return counts "
            "the powers of γ from its own step.",
            {"rewards[t] + gamma * later": "gamma**t * rewards[t] + later"},
        ),
        Mistake(
            "forwards",
            "Your result gathers the rewards that came before each step. A return looks ahead, so "
            "the pass has to start at the end.",
            {"reversed(range(len(rewards)))": "range(len(rewards))"},
        ),
        Mistake(
            "left-reversed",
            "The returns are right, but in reverse order. G₀ comes first.",
            {"return returns": "return returns[::-1]"},
        ),
        Mistake(
            "integer-array",
            "Your returns lose their fractions when the rewards are integers. `zeros_like` and "
            "`copy` keep the type of the array that they are given.",
            """
            returns = rewards.copy()
            for t in reversed(range(len(rewards) - 1)):
                returns[t] = rewards[t] + gamma * returns[t + 1]
            return returns
            """,
        ),
        Mistake(
            "first-only",
            "That is G₀ alone. The exercise asks for the return from every step.",
            {"return returns": "return returns[0]"},
        ),
        Mistake(
            "divides-by-gamma",
            "Your method divides by powers of γ, so it fails for γ = 0. The recursion needs no "
            "division.",
            """
            powers = gamma ** np.arange(len(rewards))
            return np.cumsum((rewards * powers)[::-1])[::-1] / powers
            """,
        ),
    ],
    variants=[
        "return [sum(gamma**k*r for k, r in enumerate(rewards[t:])) for t in range(len(rewards))]",
        """
        from scipy.signal import lfilter
        return lfilter([1], [1, -gamma], rewards[::-1])[::-1]
        """,
    ],
)

RECOMMENDATION = Puzzle(
    "recommendation_policy",
    behaviour=recommendation_outcome,
    wanted="the expected return is at least 69",
    mistakes=[
        Mistake(
            "too-many-cats",
            "You show cats to a viewer who hardly watches them. At which levels does a documentary "
            "give up only a little?",
            "return 1, 1, 1, 0",
        ),
        Mistake(
            "too-many-documentaries",
            "You show documentaries to a viewer who would still enjoy cats. A cure is worth little "
            "when there is little to cure.",
            "return 1, 0, 0, 0",
        ),
    ],
    variants=["return [1.0, 0.95, 0.05, 0.0]", "return np.array([1, 1, 0, 1])"],
)
