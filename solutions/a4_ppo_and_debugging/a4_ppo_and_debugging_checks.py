"""Appendix A4: PPO and debugging."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise, product
from typing import Any

import numpy as np
from autograd.misc import flatten
from scipy import stats
from scipy.special import kl_div, log_softmax, softmax

from grading.declare import RNG, Answer, Case, Fresh, Function, Learner, Mistake, Puzzle
from grading.inputs.corners import cancelling, cornered, magnified
from grading.inputs.numbers import discount, distribution, values
from grading.inputs.policy_learning import (
    blank_tables,
    blends,
    share_of_optimum,
    slopes,
    steep_trail,
)
from rl_helpers.checking.gradients import traced
from rl_helpers.judging import exact
from rl_helpers.judging.ppo_and_debugging.corridor import MISLED, corridor_behaviour
from rl_helpers.judging.ppo_and_debugging.epochs import PlainDescent, watched_ppo
from rl_helpers.judging.ppo_and_debugging.leaks import estimate
from rl_helpers.judging.ppo_and_debugging.probe_worlds import PROBES, PROBING, examine
from rl_helpers.judging.ppo_and_debugging.suspects import SUSPECTS, Agent
from rl_helpers.judging.shared.collectors import tabular_collector
from rl_helpers.judging.shared.softmax_policies import actor_return
from rl_helpers.networks import Adam, Network, forward
from rl_helpers.rollouts import Stretch

Rng = np.random.Generator
UPSIDE_DOWN = (
    "Your ratio is upside down. An action that the new policy takes more often than the old one "
    "should count for more."
)
NO_MINIMUM = (
    "You clip every ratio, and never compare with the unclipped product. A step that has moved "
    "the wrong way must count in full."
)
WEIGHT_OUTSIDE = (
    "You take the smaller ratio and then multiply by the weight. For a negative weight, that "
    "gives the larger product."
)
NEVER_CLIPPED = "Your result is what one gets without any clipping."


def importance_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for A, N in [(3, 2), (2, 5), (4, 9)]:
        old, new = distribution(rng, (2, A))
        while np.any(old == new):
            new = distribution(rng, A)
        actions = rng.permutation(np.arange(N) % A)
        outcomes = rng.integers(1, 9, N) if N == 5 else values(rng, N)
        yield {"old_policy": old, "new_policy": new, "actions": actions, "outcomes": outcomes}


IMPORTANCE = Function(
    "importance_estimate",
    cases=cornered(
        importance_cases,
        {
            "old_policy": np.array([0.01, 0.02, 0.47, 0.5]),
            "new_policy": np.array([0.6, 0.3, 0, 0.1]),
            "actions": np.array([0, 2, 1, 3, 2]),
            "outcomes": np.array([1.5, 2, 0, -1, 2]),
        },
        {"outcomes": magnified},
    ),
    oracle=lambda old, new, a, f: (new / old) @ np.bincount(a, f, len(old)) / len(a),
    mistakes=[
        Mistake("upside-down", UPSIDE_DOWN, {"ratios * outcomes": "outcomes / ratios"}),
        Mistake(
            "no-ratios",
            "That is the plain mean of the outcomes, which estimates the old policy's mean.",
            {"ratios * ": ""},
        ),
        Mistake(
            "new-probability-only",
            "You weight by the new probability alone. The samples already turn up in proportion "
            "to the old one, which has to be divided out.",
            {" / old_policy[actions]": ""},
        ),
        Mistake(
            "self-normalised",
            "You divide by the sum of the ratios. That is a useful estimator too, but a biased "
            "one. Divide by the number of samples.",
            {"np.mean(ratios * outcomes)": "np.average(outcomes, weights=ratios)"},
        ),
        Mistake("sum", "You return the sum over the samples, not the mean.", {"mean": "sum"}),
    ],
    variants=[
        "return (new_policy / old_policy)[actions] @ outcomes / len(actions)",
        """
        terms = [f * new_policy[a] / old_policy[a] for a, f in zip(actions, outcomes)]
        return sum(terms) / len(terms)
        """,
    ],
)


def term(ratio: float, weight: float, epsilon: float) -> float:
    """The oracles' form of the clipped term, by the sign of the weight."""
    return weight * (min(ratio, 1 + epsilon) if weight > 0 else max(ratio, 1 - epsilon))


FOUR_STEPS = [(0.5, 0.7, 3), (0.5, 0.35, 2), (0.4, 0.6, -1), (0.4, 0.2, -4)]

CLIPPING = Answer(
    "clipping_by_hand",
    oracle=lambda: [term(new / old, w, 0.2) for old, new, w in FOUR_STEPS],
    tolerance=0.005,
    mistakes=[
        Mistake("no-minimum", NO_MINIMUM, "return 3.6, 1.6, -1.2, -3.2"),
        Mistake("weight-outside", WEIGHT_OUTSIDE, "return 3.6, 1.4, -1.2, -2"),
        Mistake(
            "nearer-zero",
            "In step 4 you keep the product that is nearer to 0. Which of two negative numbers "
            "is the smaller?",
            "return 3.6, 1.4, -1.5, -2",
        ),
        Mistake("never-clipped", NEVER_CLIPPED, "return 4.2, 1.4, -1.5, -2"),
        Mistake("upside-down", UPSIDE_DOWN, "return 15 / 7, 2.4, -0.8, -8"),
        Mistake(
            "loss",
            "You have negated the terms. The minus sign comes later, when they become a loss.",
            "return -3.6, -1.4, 1.5, 3.2",
        ),
    ],
    variants=["return [3.6, 1.4, -1.5, -3.2]", "return np.array([36, 14, -15, -32]) / 10"],
)


def clipped_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    every_kind = [*product([0.5, 0.95, 1.05, 1.7], [1, -1])]
    for kinds, A in [([(1.6, 1)], 2), ([(1.6, -1)], 2), ([(0.5, 1), (1, -1)], 3), (every_kind, 3)]:
        ratios, signs = np.transpose(kinds)
        N = len(kinds)
        logits, actions = values(rng, (N, A), -0.5, 0.5), rng.integers(A, size=N)
        logits[range(N), actions] -= 1
        old = log_softmax(logits, axis=1)[range(N), actions] - np.log(ratios)
        yield {
            "logits": logits,
            "actions": actions,
            "old_log_probs": old.round(2),
            "weights": signs * values(rng, N, 0.5, 3),
            "epsilon": float(rng.choice([0.1, 0.15, 0.25, 0.3])),
        }


def mean_term(logits: Any, actions: Any, old: Any, weights: Any, epsilon: float) -> float:
    steps = zip(softmax(logits, axis=1), actions, np.exp(old), weights)
    return sum(term(policy[a] / p, w, epsilon) for policy, a, p, w in steps) / len(actions)


MINIMUM = "np.minimum(ratios * weights, clipped * weights)"

CLIPPED = Function(
    "clipped_loss",
    cases=cornered(clipped_cases, {"old_log_probs": lambda x: x - 4, "weights": cancelling}),
    probe=traced,
    oracle=lambda *case: -mean_term(*case),
    mistakes=[
        Mistake(
            "sign",
            "You return the objective. The optimiser descends, so the loss is its negative.",
            {"-np.mean": "np.mean"},
        ),
        Mistake("no-minimum", NO_MINIMUM, {MINIMUM: "clipped * weights"}),
        Mistake(
            "weight-outside", WEIGHT_OUTSIDE, {MINIMUM: "np.minimum(ratios, clipped) * weights"}
        ),
        Mistake("never-clipped", NEVER_CLIPPED, {MINIMUM: "ratios * weights"}),
        Mistake(
            "optimistic",
            "You keep the larger of the two products. If the minus sign is inside your minimum, "
            "it has reversed the order.",
            {"minimum": "maximum"},
        ),
        Mistake("upside-down", UPSIDE_DOWN, {"(log_probs - old": "(-log_probs + old"}),
        Mistake(
            "quotient-of-logs",
            "You divide the log-probabilities. The ratio is one of probabilities.",
            {"np.exp(log_probs - old_log_probs)": "log_probs / old_log_probs"},
        ),
        Mistake(
            "log-ratio",
            "You use the difference of the log-probabilities, which is the ratio's logarithm.",
            {"np.exp": ""},
        ),
        Mistake("sum", "You add up the steps' terms. Take their mean.", {"mean": "sum"}),
    ],
    variants=[
        """
        taken = np.eye(logits.shape[1])[actions]
        rho = np.sum(np.exp(log_softmax(logits)) * taken, axis=1) / np.exp(old_log_probs)
        capped = np.where(weights > 0, np.minimum(rho, 1 + epsilon), np.maximum(rho, 1 - epsilon))
        return -np.sum(capped * weights) / len(weights)
        """,
        """
        total = 0
        for i, (a, w) in enumerate(zip(actions, weights)):
            rho = np.exp(log_softmax(logits[i])[a] - old_log_probs[i])
            total = total + min(rho * w, max(1 - epsilon, min(1 + epsilon, rho)) * w)
        return -total / len(actions)
        """,
        {"ratios.clip(": "np.clip(ratios, "},
    ],
)


def drift_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    # With ε = 0.3, log-ratios of 0.28 and −0.33 tell a test of ρ from one of log ρ or of 1 / ρ.
    for changes, epsilon in [
        ([0.5, -0.1], 0.2),
        ([-0.6, 0.05, 0.28], 0.3),
        ([-0.33, -0.33, 0.1, 0.7, -0.9], 0.3),
        ([0.0, 0.15, -0.2, 0.04], 0.1),
    ]:
        old = values(rng, len(changes), -3, -1)
        new = old + rng.permutation(changes) + rng.integers(-9, 10, len(changes)) / 1000
        yield {"old_log_probs": old, "log_probs": new.round(3), "epsilon": epsilon}


def drift(old: np.ndarray, new: np.ndarray, epsilon: float) -> tuple[float, float]:
    p, q = np.exp([old, new])
    inside = ((1 - epsilon) * p <= q) & (q <= (1 + epsilon) * p)
    return np.mean(kl_div(p, q) / p), 1 - inside.mean()


DRIFT = Function(
    "policy_drift",
    cases=cornered(
        drift_cases,
        {"old_log_probs": np.array([-1.0, -9, -0.5]), "log_probs": np.array([-1.0, -2, -7])},
    ),
    oracle=drift,
    mistakes=[
        Mistake(
            "upside-down",
            "Your ratio is upside down. The new policy's probability goes on top.",
            {"log_probs - old_log_probs": "old_log_probs - log_probs"},
        ),
        Mistake(
            "ratio-of-logarithms",
            "You divide one log-probability by the other. ρ is a quotient of probabilities, so its "
            "logarithm is a difference.",
            {"log_probs - old_log_probs": "np.log(log_probs / old_log_probs)"},
        ),
        Mistake(
            "plain-estimate",
            "Your first number is the mean of −log ρ alone, the estimate that can be negative.",
            {"ratios - 1 - log": "-log"},
        ),
        Mistake(
            "one-side",
            "Your share counts only the ratios above the interval. They can leave it below, too.",
            {"np.abs": ""},
        ),
        Mistake(
            "log-ratio-tested",
            "Your share compares log ρ with ε. The interval is one for ρ itself.",
            {"abs(ratios - 1)": "abs(log_ratios)"},
        ),
        Mistake("inside", "Your share is that of the ratios inside the interval.", {">": "<="}),
        Mistake(
            "count",
            "Your second number is a count. Give it as a share of all the steps.",
            {"np.mean(np.abs": "np.sum(np.abs"},
        ),
    ],
    variants=[
        """
        rho = np.exp(log_probs) / np.exp(old_log_probs)
        outside = [r for r in rho if r < 1 - epsilon or r > 1 + epsilon]
        return [sum(rho - 1 - np.log(rho)) / len(rho), len(outside) / len(rho)]
        """,
        """
        d = log_probs - old_log_probs
        moved = np.exp(d) != np.exp(d).clip(1 - epsilon, 1 + epsilon)
        return np.array([(np.expm1(d) - d).mean(), moved.mean()])
        """,
    ],
)


def small_networks(rng: Rng, d: int, A: int, hidden: tuple[int, ...]) -> tuple[Network, ...]:
    def network(*sizes: int) -> Network:
        return [(values(rng, (n, m), -1, 1), values(rng, m, -1, 1)) for n, m in pairwise(sizes)]

    return network(d, *hidden, A), network(d, *hidden, 1)


def batch_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    # Each string is a column: a step is ordinary (.), terminated (x) or truncated (|).
    for columns, d, hidden in [([".x."], 2, ()), ([".|.", "x.."], 4, ()), (["..x|"] * 3, 2, (3,))]:
        marks = np.array([[*column] for column in columns]).T
        states, ahead = values(rng, (2, *marks.shape, d), -1.5, 1.5)
        ahead[:-1] = np.where(marks[:-1, :, None] == ".", states[1:], ahead[:-1])
        actions = rng.permutation(3)[np.arange(marks.size).reshape(marks.shape) % 3]
        rewards = values(rng, marks.shape)
        yield {
            "networks": small_networks(rng, d, 3, hidden),
            "stretch": Stretch(states, actions, rewards, ahead, marks == "x", marks == "|"),
            "gamma": discount(rng),
            "lam": float(rng.choice([0.3, 0.4, 0.5])),
        }


def rows_of(networks: Any, h: Stretch, gamma: float, lam: float) -> list[np.ndarray]:
    v, ahead = (forward(networks[1], x).squeeze(-1) for x in (h.states, h.next_states))
    gae = blends(h.rewards, v, ahead, h.terminated, h.truncated, gamma, lam)
    policy, w = softmax(forward(networks[0], h.states), axis=-1), stats.zscore(gae, axis=None)
    rows = [
        (h.states[i], h.actions[i], np.log(policy[i][h.actions[i]]), w[i], gae[i] + v[i])
        for i in np.ndindex(v.shape)
    ]
    return [np.array(column) for column in zip(*rows)]


BATCH = Function(
    "ppo_batch",
    cases=cornered(
        batch_cases,
        lambda case: {"stretch.truncated": case["stretch"].truncated | case["stretch"].terminated},
        {"stretch.rewards": magnified},
    ),
    oracle=rows_of,
    mistakes=[
        Mistake(
            "standardised-targets",
            "Your targets are made from the standardised advantages. The critic has to predict "
            "real returns, so make its targets before you standardise.",
            {"advantages + values": "standardise_weights(advantages) + values"},
        ),
        Mistake(
            "advantages-as-targets",
            "Your targets are the advantages alone. An advantage is measured from the state's "
            "value, which has to be added back.",
            {"advantages + values": "advantages"},
        ),
        Mistake(
            "raw-weights",
            "Your weights are the advantages as they come. Standardise them.",
            {"standardise_weights": ""},
        ),
        Mistake(
            "probabilities",
            "Your third array holds probabilities. The loss expects their logarithms.",
            {"actions, old_log_probs,": "actions, np.exp(old_log_probs),"},
        ),
        Mistake(
            "logits",
            "Your third array holds the actor's logits. They still have to be turned into "
            "log-probabilities.",
            {"log_softmax": ""},
        ),
        Mistake(
            "all-actions",
            "Your third array has an entry for every action. Keep only that of the action taken.",
            {"[np.arange(len(actions)), actions]": ""},
        ),
        Mistake(
            "flags-swapped",
            "`terminated` and `truncated` have changed places on the way to `gae_advantages`.",
            {"*flags": "*flags[::-1]"},
        ),
        Mistake(
            "same-values",
            "Your next values are those of `states`. The stretch has `next_states` for them.",
            {"stretch.next_states": "stretch.states"},
        ),
        Mistake(
            "copy-by-copy",
            "Your rows run through one copy after another. That would train as well, but the "
            "task asks for all the copies' first steps, then all their second steps, and so on.",
            {
                "return states,": "i = np.arange(values.size).reshape(values.shape).T.ravel()\n"
                "batch = states,",
                "targets.ravel()": "targets.ravel()\nreturn [x[i] for x in batch]",
            },
        ),
    ],
    variants=[
        """
        x, a, r, x2, terminated, truncated = stretch
        v, v2 = forward(networks[1], x).squeeze(-1), forward(networks[1], x2).squeeze(-1)
        A = gae_advantages(r, v, v2, terminated, truncated, gamma, lam)
        old = np.take_along_axis(log_softmax(forward(networks[0], x)), a[..., None], 2)[:, :, 0]
        return [np.concatenate(y) for y in (x, a, old, (A - A.mean()) / A.std(), v + A)]
        """,
        {"log_softmax(": "np.log(np.exp(log_softmax(", "states))[": "states))))["},
    ],
)


def step_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for N, K, size, hidden, kind in [(4, 2, 3, (), PlainDescent), (6, 4, 3, (2,), Adam)]:
        networks = small_networks(rng, 2, 3, hidden)
        states, actions = values(rng, (N, 2), -1.5, 1.5), rng.permutation(N) % 3
        now = log_softmax(forward(networks[0], states), axis=1)[range(N), actions]
        old = np.minimum(now + np.resize([-0.5, 0.05, -0.05], N), -0.01).round(2)
        weights = np.resize([1, -1, 1, -1, 1, -1], N) * values(rng, N, 0.5, 2)
        order = np.concatenate([rng.permutation(N) for _ in range(2)])
        yield {
            "networks": networks,
            "optimiser": Fresh(partial(kind, 0.1)),
            # Long fractions, so that no gradient cancels to 0, where Adam magnifies rounding.
            "batch": (states, actions, old, weights, values(rng, N) + rng.random(N).round(3)),
            "minibatches": order[: K * size].reshape(K, size),
            "epsilon": float(rng.choice([0.1, 0.15, 0.25])),
            "beta": float(rng.choice([0.2, 0.3, 0.4])),
        }


def descend_by_differences(*case: Any) -> Any:
    networks, optimiser, batch, minibatches, epsilon, beta = case
    theta, rebuild = flatten(networks)

    def loss(rows: np.ndarray, theta: np.ndarray) -> float:
        states, *rest, targets = (x[rows] for x in batch)
        logits, v = (forward(network, states) for network in rebuild(theta))
        entropy = stats.entropy(softmax(logits, axis=1), axis=1).mean()
        actions, old, weights = rest
        gain = mean_term(logits, actions, old, weights, epsilon)
        return np.mean((v.ravel() - targets) ** 2) / 2 - gain - beta * entropy

    for rows in minibatches:
        theta = optimiser.descend(theta, slopes(partial(loss, rows), theta))
    return rebuild(theta)


STEPS = Function(
    "ppo_steps",
    cases=step_cases,
    oracle=descend_by_differences,
    mistakes=[
        Mistake(
            "old-policy-follows",
            "You recompute the old log-probabilities from the current actor, so every ratio is 1 "
            "and nothing is ever clipped. Use those in the batch.",
            {
                "for rows in minibatches:": "for rows in minibatches:\n"
                "    now = log_softmax(forward(networks[0], batch[0]))\n"
                "    batch = (*batch[:2], now[range(len(now)), batch[1]], *batch[3:])"
            },
        ),
        Mistake(
            "whole-batch",
            "Each of your steps uses the whole batch. It should see only its minibatch's rows.",
            {"x[rows]": "x"},
        ),
        Mistake(
            "stale-gradient",
            "All your gradients are taken at the networks that you were given. Each step starts "
            "where the last one ended.",
            {"for rows in": "first = networks\nfor rows in", "(loss)(networks": "(loss)(first"},
        ),
        Mistake(
            "one-step",
            "You stop after the first minibatch. Is the `return` inside the loop?",
            {"in minibatches": "in minibatches[:1]"},
        ),
        Mistake(
            "broadcast",
            "The critic's output has shape (size, 1), and subtracting the targets from it makes "
            "a square array. Each value is then compared with every target.",
            {"[:, 0]": ""},
        ),
        Mistake(
            "no-entropy",
            "The entropy bonus has no effect on your result. Is it in the loss, and made from "
            "the logits that are being differentiated?",
            {" + entropy_loss(logits, beta)": ""},
        ),
        Mistake(
            "entropy-sign",
            "You subtract `entropy_loss`, which punishes entropy. It already has its sign.",
            {"+ entropy_loss": "- entropy_loss"},
        ),
        Mistake(
            "idle-actor",
            "The actor comes back unchanged. Its logits have to be computed inside the function "
            "that you differentiate, from that function's argument.",
            {"return actor_loss + entropy_loss(logits, beta) + ": "return "},
        ),
        Mistake(
            "critic-not-halved",
            "The critic's term is twice as large as the task's. Adam would hide that, but another "
            "optimiser does not.",
            {"0.5 * np.mean": "np.mean"},
        ),
        Mistake(
            "critic-summed",
            "The critic's squared errors are summed over the minibatch. The loss takes their mean.",
            {"np.mean(errors": "np.sum(errors"},
        ),
        Mistake(
            "idle-critic",
            "The critic comes back unchanged. Its error has to be computed inside the function "
            "that you differentiate.",
            {"0.5 * np.mean": "0 * np.mean"},
        ),
    ],
    variants=[
        """
        x, a, old, w, y = batch
        actor, critic = networks
        for i in minibatches.tolist():
            def for_actor(net):
                z = forward(net, x[i])
                return entropy_loss(z, beta) + clipped_loss(z, a[i], old[i], w[i], epsilon)
            def for_critic(net):
                return np.sum((forward(net, x[i]) - y[i, None]) ** 2) / (2 * len(i))
            g = grad(for_actor)(actor), grad(for_critic)(critic)
            actor, critic = optimiser.descend((actor, critic), g)
        return [actor, critic]
        """,
        {"[:, 0] - targets": ".T - targets"},
    ],
)


def learner_cases(rng: Rng) -> Iterator[Case]:
    for stages, lam in [(4, 0.95), (5, 0.9)]:
        mdp = steep_trail(rng, stages)
        arguments = {
            "collector": Fresh(partial(tabular_collector, mdp, 64, stages, np.eye(mdp.n_states))),
            "networks": blank_tables(mdp),
            "optimiser": Fresh(partial(Adam, 0.025)),
            "updates": 16,
            "rng": RNG,
            "length": 4,
            "epochs": 5,
            "size": 128,
            "gamma": 0.9,
            "lam": lam,
            "epsilon": 0.3,
            "beta": 0.02,
        }
        yield Case(arguments, target=share_of_optimum(mdp, 0.9, actor_return))


INLINED = """
def loss(pair, x, a, old, w, y):
    logits, errors = forward(pair[0], x), forward(pair[1], x)[:, 0] - y
    actor_loss = clipped_loss(logits, a, old, w, epsilon) + entropy_loss(logits, beta)
    return actor_loss + np.mean(errors**2) / 2
for _ in range(updates):
    h = collector.collect(lambda x: draw_actions(forward(networks[0], x), rng), length)
    batch = ppo_batch(networks, h, gamma, lam)
    for _ in range(epochs):
        order = rng.permutation(h.actions.size)
        for i in range(0, len(order), size):
            gradient = grad(loss)(networks, *(x[order[i : i + size]] for x in batch))
            networks = optimiser.descend(networks, gradient)
return networks
"""
TWO_ADAMS = "adams = optimiser, Adam(optimiser.alpha)" + INLINED.replace(
    "optimiser.descend(networks, gradient)", "tuple(map(Adam.descend, adams, networks, gradient))"
)
PPO = Learner(
    "ppo",
    cases=learner_cases,
    probe=watched_ppo,
    wrong={
        "untrained": "return networks",
        "sign-flipped": {"optimiser, batch,": "optimiser, (*batch[:3], -batch[3], batch[4]),"},
        "one-epoch": {"range(epochs)": "range(1)"},
        "one-batch": {
            "for _ in range(updates):\n    batch": "batch",
            "    for _ in range(epochs)": "for _ in range(updates * epochs)",
        },
        "batch-every-epoch": {
            "batch = ppo_batch(networks, collector.collect(act, length), gamma, lam)": (
                "h = collector.collect(act, length)"
            ),
            "minibatches = ": "batch = ppo_batch(networks, h, gamma, lam)\n        minibatches = ",
        },
        "unshuffled": {"rng.permutation": "np.arange"},
        "with-replacement": {"permutation(len(batch[0]))": "choice(len(batch[0]), len(batch[0]))"},
        "gamma-for-lambda": {"gamma, lam": "lam, gamma"},
        "beta-for-epsilon": {"epsilon, beta": "beta, epsilon"},
        "first-actor": {"(states: np.ndarray) ->": "(states, networks=networks) ->"},
        "last-epoch-only": {
            "    for _ in range(epochs)": "    start = networks\n    for _ in range(epochs)",
            "ppo_steps(networks": "ppo_steps(start",
        },
        "default-epsilon": {"epsilon, beta": "0.2, beta"},
        "inlined-one-epoch": INLINED.replace("range(epochs)", "range(1)"),
        "inlined-unshuffled": INLINED.replace("rng.permutation", "np.arange"),
        "inlined-overlapping": INLINED.replace("gradient = ", "rng.shuffle(order); gradient = "),
        "inlined-unclipped": INLINED.replace("w, epsilon", "w, 99"),
        "inlined-summed": INLINED.replace("np.mean(errors**2) / 2", "np.sum(errors**2)"),
        "inlined-no-entropy": INLINED.replace(" + entropy_loss(logits, beta)", ""),
        "two-adams-unshuffled": TWO_ADAMS.replace("rng.permutation", "np.arange"),
    },
    variants=[
        """
        for _ in range(updates):
            h = collector.collect(lambda x: rng.gumbel(forward(networks[0], x)).argmax(1), length)
            N = h.actions.size
            deal = np.vstack([np.split(rng.random(N).argsort(), N // size) for _ in range(epochs)])
            batch = ppo_batch(networks, h, gamma, lam)
            networks = ppo_steps(networks, optimiser, batch, deal, epsilon, beta)
        return list(networks)
        """,
        """
        for _ in range(updates):
            h = collector.collect(lambda x: draw_actions(forward(networks[0], x), rng), length)
            batch = ppo_batch(networks, h, gamma, lam)
            for _ in range(epochs):
                for rows in rng.permutation(h.actions.size).reshape(-1, size):
                    part, whole = [x[rows] for x in batch], [range(size)]
                    networks = ppo_steps(networks, optimiser, part, whole, epsilon, beta=beta)
        return networks
        """,
        {
            "rng.permutation(len(batch[0])).reshape(-1, size)": (
                "np.array_split(rng.permutation(len(batch[0])), len(batch[0]) // size)"
            )
        },
        INLINED,
        TWO_ADAMS,
    ],
    advice={
        "worse": "Are the arguments of `ppo_batch` and `ppo_steps` in the right order, and are "
        "the actions drawn from the actor?",
        "unmoved": "Do you keep the networks that `ppo_steps` returns, and collect a new stretch "
        "for every update?",
        "short": "Does every update collect a new stretch with the latest actor, and run all its "
        "epochs, each from the networks that the last one left?",
        "diverged": "Look for a division by zero, or for the logarithm of a probability that is 0.",
    },
)

PROBE_VALUES = Answer(
    "probe_values_by_hand",
    oracle=lambda: [exact.optimum(probe.mdp, 0.8)[0][0] for probe in PROBES.values()],
    tolerance=0.005,
    mistakes=[
        Mistake(
            "limit-ends-it",
            "Your fourth number counts only the three steps before the time limit. A sound agent "
            "bootstraps through a limit, and so learns the value of going on for ever.",
            {"-1 / (1 - 0.8)": "-2.44"},
        ),
        Mistake(
            "uniform-doors",
            "Your fifth number is the value of choosing a door at random. The actor learns too.",
            {"0.8), 4": "0.8), 1"},
        ),
        Mistake(
            "rooms-averaged",
            "Your second number is the mean over both rooms. The critic sees which room it is in.",
            {"2, 3,": "2, 1,"},
        ),
        Mistake(
            "one-discount",
            "Your third number discounts the last reward only once. How many steps come before it?",
            {"0.8**2": "0.8"},
        ),
        Mistake(
            "lambda-in-value",
            "Your third number involves λ. That sets how the critic learns, and has no part in "
            "the value that it should learn.",
            {"0.8**2": "0.4**2"},
        ),
    ],
    variants=["return [2.0, 3.0, 2.2, -5.0, 4.0]", "return np.array([10, 15, 11, -25, 20]) / 5"],
)


def fault_of(agent: type[Agent]) -> str:
    """The fault whose equation predicts the agent's first wrong reading."""
    predictions: list[tuple[str, list[float], str]] = [
        ("One step", [2 / (1 - 0.8)], "termination"),
        ("One step", [2 / 2], "targets"),
        ("Two rooms", [1, 1], "shapes"),
        ("Corridor", [4, 5, 5], "discount"),
        ("Corridor", [0.25, 2.5, 5], "swap"),
    ]
    seen = {name: examine(agent(PROBING).update, probe) for name, probe in PROBES.items()}
    for name, predicted, fault in predictions:
        if np.allclose(seen[name].values[-1], predicted, atol=0.1):
            return fault
    if seen["Treadmill"].values[-1, 0] > -3:
        return "limit"
    return "sign" if seen["Two doors"].policy[-1].diagonal().max() < 0.05 else "order"


FAULTS = Answer(
    "name_the_faults",
    oracle=lambda: [*map(fault_of, SUSPECTS)],
    mistakes=[
        Mistake(
            "sign-for-order",
            "An actor with the wrong sign would learn the bad door, in every run. Is that what "
            "Cleo's does?",
            {'"order"': '"sign"'},
        ),
        Mistake(
            "swap-for-limit",
            "With γ and λ swapped, the treadmill would read about what Dev's does. But what "
            "would the corridor read?",
            {'"limit"': '"swap"'},
        ),
        Mistake(
            "standardised-for-targets",
            "In the first probe all advantages are equal, so standardising makes them 0, and such "
            "a critic would stay at 0. Eve's has moved.",
            {'"targets"': '"standardised"'},
        ),
        Mistake(
            "discount-for-termination",
            "A missing γ cannot show in the first probe, where nothing follows the reward. Ben "
            "fails that one already.",
            {'"termination"': '"discount"'},
        ),
        Mistake(
            "ends-confused",
            "You have two faults the wrong way round. Which of the probes has a time limit?",
            'return "shapes", "limit", "order", "termination", "targets"',
        ),
    ],
    variants=[
        'return "shapes termination order limit targets".split()',
        'return "Shapes", "Termination", "Order", "Limit", "Targets"',
    ],
)

CORRIDOR = Puzzle(
    "misleading_corridor",
    behaviour=corridor_behaviour,
    wanted=MISLED,
    mistakes=[
        Mistake(
            "not-exposed",
            "This corridor does not show the fault in A. What kind of reward has no probe had?",
            "return -1, 2, 1",
        ),
        Mistake(
            "same-sign",
            "You have touched the fault. Work out what she makes of each reward, and then let the "
            "part that she misses outweigh the part that she sees, after discounting by γ = 0.8.",
            "return 1.5, 0.5, 2.5",
        ),
        Mistake(
            "reversed",
            "She has the sign wrong, but the other way round from the one asked for.",
            "return 1, -0.9, -0.9",
        ),
    ],
    variants=["return [0.9, -1, 0.9]", "return np.array([1.9, -2, 0.5])"],
)


def leak_cases(rng: Rng) -> Iterator[Case]:
    kinds = [*product([False, True], repeat=2)] * 3
    for i in rng.permutation(len(kinds)):
        built_in = (
            discount(rng),
            float(rng.choice([0.8, 0.9, 0.95])),
            float(values(rng, 1, 1, 3)[0]),
        )
        first, second = ("leaks" if leak else "does not leak" for leak in kinds[i])
        note = f"an estimator that {first} past termination, and {second} past truncation"
        yield Case({"estimate": partial(estimate, kinds[i], *built_in)}, note)


ALWAYS_ACCUSES = (
    "Your test finds a leak in every estimator, sound ones too. It should compare two calls that "
    "differ only in rewards after the flagged step, and look only at advantages up to that step."
)

LEAKS = Function(
    "detect_leaks",
    cases=leak_cases,
    oracle=lambda estimator: estimator.args[0],
    mistakes=[
        Mistake("always-accuses", ALWAYS_ACCUSES, {"before[0], after[0]": "0, after[0]"}),
        Mistake(
            "never-accuses",
            "Your test never finds a leak. GAE passes credit backwards, so change a reward that "
            "comes after the flagged step, and watch an advantage at or before it.",
            {"[[0.0], [9.0]]": "[[9.0], [0.0]]", "before[0], after[0]": "before[1], after[1]"},
        ),
        Mistake(
            "inverted",
            "Your answers say whether the estimator is sound. Return true for a leak.",
            {"not np": "np"},
        ),
        Mistake(
            "swapped",
            "Your two answers are in each other's places. Termination comes first, in the "
            "arguments of `estimate` and in the result.",
            {"(ends, never), leaks(never, ends)": "(never, ends), leaks(ends, never)"},
        ),
        Mistake(
            "both-flags",
            "Your test finds a leak only when both kinds are there. If both flags are set, "
            "either can stop the recursion: try them one at a time.",
            {"(ends, never), leaks(never, ends)": "(ends, ends), leaks(ends, ends)"},
        ),
    ],
    variants=[
        """
        found = []
        for which in range(2):
            flags = np.zeros((2, 6, 3), dtype=bool)
            flags[which, 2] = True
            rewards = np.random.normal(size=(6, 3))
            first = estimate(rewards, *flags)
            rewards[3:] += 1
            found.append(np.abs(estimate(rewards, *flags) - first)[:3].max() > 1e-9)
        return found
        """,
        """
        flags = dict(terminated=[[1, 0], [0, 0]], truncated=[[0, 1], [0, 0]])
        return estimate([[1, 1], [0, 0]], **flags)[0] != estimate([[1, 1], [5, 5]], **flags)[0]
        """,
    ],
)
