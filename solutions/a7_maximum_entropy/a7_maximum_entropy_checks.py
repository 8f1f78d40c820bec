"""Appendix A7: soft values and soft actor-critic."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from scipy.special import entr, softmax
from scipy.stats import logistic, norm

from grading.declare import Answer, Case, Function, Mistake
from grading.inputs.corners import cornered, far_below, magnified
from grading.inputs.numbers import discount, distribution, values
from grading.inputs.worlds import random_mdp
from rl_helpers.checking.gradients import traceable, traced
from rl_helpers.dqn import Batch
from rl_helpers.judging.maximum_entropy import flat_critics, sloping_actor, with_setup_lent
from rl_helpers.judging.shared.descent import plain_descent
from rl_helpers.mdp import MDP
from rl_helpers.sac import Agent, Setup

Rng = np.random.Generator
Cases = Iterator[dict[str, Any]]


def temperature(rng: Rng) -> float:
    return float(rng.choice([0.3, 0.4, 0.5, 1.5, 2.0]))


def value_cases(rng: Rng) -> Cases:
    yield {"q": values(rng, (1, 2), -0.5, 0.5), "beta": temperature(rng)}
    yield {"q": values(rng, (2, 3), -2, -0.1), "beta": temperature(rng)}
    yield {"q": np.array([[0.0, 0, 0, 0], [2, 2, -1, 2], [-1, 0, 0, -1]]), "beta": temperature(rng)}
    far = values(rng, (3, 2), -0.3, 0.3) + np.array([[200, 200], [-200, -200], [200, -200]])
    yield {"q": far, "beta": 0.1}


def earned_by_boltzmann(q: np.ndarray, beta: float) -> np.ndarray:
    policy = softmax(q / beta, axis=-1)
    return (policy * q + beta * entr(policy)).sum(axis=-1)


SOFT = Function(
    "soft_values",
    cases=cornered(value_cases, {"q": lambda x: x / 100, "beta": 0.01}),
    oracle=earned_by_boltzmann,
    mistakes=[
        Mistake(
            "overflow",
            "Your formula is right, but the exponentials overflow or vanish when Q/β is far from "
            "0. Take each row's largest value out first.",
            "return beta * np.log(np.exp(q / beta).sum(axis=1))",
        ),
        Mistake(
            "one-shift",
            "All the exponentials of one row have vanished. A shift that suits one state need not "
            "suit another, so give each row its own.",
            {"q.max(axis=1)": "np.full(len(q), q.max())"},
        ),
        Mistake(
            "shift-lost",
            "You take each row's largest value out, and do not put it back.",
            {"best + ": ""},
        ),
        Mistake(
            "no-outer-beta",
            "Your result is V/β. The logarithm is multiplied by β again.",
            {"best + beta * ": "best / beta + "},
        ),
        Mistake(
            "shift-scaled",
            "You put back the largest Q/β, where the largest Q belongs. Whatever was taken out of "
            "the exponents is multiplied by β too.",
            {"best + ": "best / beta + "},
        ),
        Mistake(
            "mean-for-sum",
            "You average the exponentials, which lowers every value by β log A. They are summed.",
            {".sum(": ".mean("},
        ),
        Mistake(
            "no-bonus",
            "That is the mean of Q under the Boltzmann policy. The soft maximum also includes the "
            "bonus for that policy's entropy.",
            """
            weights = np.exp((q - q.max(axis=1, keepdims=True)) / beta)
            return (weights * q).sum(axis=1) / weights.sum(axis=1)
            """,
        ),
    ],
    variants=[
        "return beta * np.logaddexp.reduce(q / beta, axis=1)",
        """
        result = []
        for row in q:
            top = max(row / beta)
            result.append(beta * (top + np.log(sum(np.exp(x / beta - top) for x in row))))
        return result
        """,
    ],
)


def doors_by_routes() -> tuple[float, float]:
    """Nothing slips, so the ten routes are chosen by one softmax."""
    return float(earned_by_boltzmann(np.zeros(9), 0.5)), softmax(np.eye(10)[0] / 0.5)[1:].sum()


DOORS = Answer(
    "two_doors_by_hand",
    oracle=doors_by_routes,
    mistakes=[
        Mistake(
            "hard-maximum",
            "You value the room at 0, its best reward. The agent is also paid for choosing among "
            "its doors at random.",
            {"0.5 * np.log(9)": "0.0"},
        ),
        Mistake(
            "no-beta",
            "You value the room at its entropy. The bonus is β times that.",
            {"0.5 * np.log": "np.log"},
        ),
        Mistake(
            "no-temperature",
            "The value is right, but your softmax does not divide the values by β.",
            {" / 0.5": ""},
        ),
        Mistake(
            "other-door",
            "The value is right, but that is the probability of the left door.",
            {"1 - room": "room - 1"},
        ),
    ],
    variants=["return 1.099, 0.549", "return [np.log(3), 9 / (9 + np.e**2)]"],
)


def models(rng: Rng) -> Iterator[MDP]:
    """In two of them one state is terminal, and the others can all reach it."""
    for states, actions, end, high in [(2, 3, 1, 3), (3, 2, None, 3), (4, 3, 1, -0.1)]:
        mdp = random_mdp(rng, states, actions, high=high)
        if end is not None:
            mdp.P[end], mdp.R[end], mdp.terminal[end] = np.eye(states)[end], 0, True
        yield mdp


def two_ends_and_a_trap(mdp: MDP) -> MDP:
    """The first three states lead only to themselves and pay nothing, but only two are terminal."""
    P, R, states = mdp.P.copy(), mdp.R.copy(), np.arange(len(mdp.P))
    P[:3], R[:3] = np.eye(len(P))[:3, None], 0
    return MDP(P, R, mdp.p0, states < 2)


def sweep_cases(rng: Rng) -> Cases:
    for mdp in models(rng):
        q = values(rng, mdp.P.shape[:2], 0.1, 1.5) * (1 if mdp.terminal.any() else -1)
        yield {"mdp": mdp, "q": q, "gamma": discount(rng), "beta": temperature(rng)}
    yield {"mdp": mdp, "q": np.zeros(q.shape), "gamma": 1.0, "beta": temperature(rng)}


def sweep_by_entries(mdp: MDP, q: np.ndarray, gamma: float, beta: float) -> np.ndarray:
    result = np.zeros(q.shape)
    for s, a, after in np.ndindex(mdp.P.shape):
        future = 0 if mdp.terminal[after] else earned_by_boltzmann(q[after], beta)
        result[s, a] += mdp.P[s, a, after] * (mdp.R[s, a, after] + gamma * future)
    return result


UNMASKED = {"np.where(mdp.terminal, 0, soft_values(q, beta))": "soft_values(q, beta)"}

SWEEP = Function(
    "soft_sweep",
    cases=cornered(sweep_cases, {"q": far_below}, {"mdp": two_ends_and_a_trap}),
    oracle=sweep_by_entries,
    mistakes=[
        Mistake(
            "bonus-after-the-end",
            "You give a terminal state the soft maximum of its row. Its value is 0, or the agent "
            "would be paid for entropy after the episode has ended.",
            UNMASKED,
        ),
        Mistake(
            "row-zeroed",
            "You set a terminal state's action values to 0, but the soft maximum of zeros is "
            "β log A. It is the state's value that must be 0.",
            {"np.where(mdp.terminal, 0, soft_values(q": "(soft_values(q * ~mdp.terminal[:, None]"},
        ),
        Mistake(
            "wrong-state-masked",
            "You zero the terminal state's row of the result. The moves that lead into it still "
            "count its soft maximum, where they should count 0.",
            UNMASKED | {"axis=2)": "axis=2) * ~mdp.terminal[:, None]"},
        ),
        Mistake(
            "hard-maximum",
            "That is lesson 5's sweep, with the ordinary maximum.",
            {"soft_values(q, beta)": "q.max(axis=1)"},
        ),
        Mistake("no-discount", "You do not discount the next state's value.", {"gamma * ": ""}),
        Mistake(
            "value-of-current-state",
            "You add the value of the state that is left. The next state is on the last axis.",
            {"gamma * v": "gamma * v[:, None, None]"},
        ),
    ],
    variants=[
        """
        v, new = soft_values(q, beta), np.zeros_like(q)
        for s in range(mdp.n_states):
            for a in range(mdp.n_actions):
                for t in range(mdp.n_states):
                    new[s, a] += mdp.P[s, a, t] * mdp.R[s, a, t]
                    if not mdp.terminal[t]:
                        new[s, a] += mdp.P[s, a, t] * gamma * v[t]
        return new
        """,
        """
        v = soft_values(q, beta)
        v[mdp.terminal] = 0
        return np.einsum("sat,sat->sa", mdp.P, mdp.R) + gamma * mdp.P @ v
        """,
    ],
)


def evaluation_cases(rng: Rng) -> Cases:
    for mdp, zeros in zip(models(rng), (0, 0, 1)):
        policy = distribution(rng, mdp.P.shape[:2], zeros)
        yield {"mdp": mdp, "policy": policy, "gamma": discount(rng), "beta": temperature(rng)}
    certain = np.eye(3)[rng.integers(3, size=4)]
    yield {"mdp": mdp, "policy": certain, "gamma": discount(rng), "beta": temperature(rng)}
    yield {"mdp": mdp, "policy": distribution(rng, (4, 3)), "gamma": discount(rng), "beta": 0.0}


def values_by_sweeps(mdp: MDP, policy: np.ndarray, gamma: float, beta: float) -> np.ndarray:
    v = np.zeros(len(policy))
    for _ in range(300):
        q = (mdp.P * (mdp.R + gamma * v)).sum(axis=2)
        v = (policy * q + beta * entr(policy)).sum(axis=1) * ~mdp.terminal
    return v


EVALUATION = Function(
    "soft_policy_values",
    cases=cornered(evaluation_cases, {"mdp": two_ends_and_a_trap, "beta": 0.5}),
    oracle=values_by_sweeps,
    mistakes=[
        Mistake(
            "bonus-after-the-end",
            "You pay the bonus in a terminal state too, so the agent collects it for ever.",
            {"np.where(mdp.terminal, 0, entropies)": "entropies"},
        ),
        Mistake(
            "log-of-zero",
            "An action with probability 0 gives you 0 × log 0, which is nan to NumPy. It should "
            "add nothing to the entropy.",
            {"np.where(policy > 0, policy, 1)": "policy"},
        ),
        Mistake(
            "entropy-sign",
            "You charge for entropy instead of paying for it. Log-probabilities are negative, so "
            "the entropy has a minus sign.",
            {"-np.sum": "np.sum"},
        ),
        Mistake(
            "bonus-once",
            "You add each state's bonus to its plain value, so later states' bonuses are lost. "
            "They belong with the rewards, before the equation is solved.",
            {"chain, paid)": "chain, rewards) + paid - rewards"},
        ),
        Mistake("no-beta", "Your bonus is the entropy itself, without β.", {"beta * ": ""}),
        Mistake(
            "chain-transposed",
            "Your transitions run backwards. Row s should hold the chances of the states that "
            "follow s.",
            {"gamma * chain": "gamma * chain.T"},
        ),
    ],
    variants=[
        """
        S, A = policy.shape
        matrix, paid = np.eye(S), np.zeros(S)
        for s in range(S):
            for a in range(A):
                if policy[s, a] > 0 and not mdp.terminal[s]:
                    bonus = -beta * np.log(policy[s, a])
                    paid[s] += policy[s, a] * (mdp.P[s, a] @ mdp.R[s, a] + bonus)
                    matrix[s] -= gamma * policy[s, a] * mdp.P[s, a]
        return np.linalg.inv(matrix) @ paid
        """,
        """
        r = (mdp.P * mdp.R).sum(-1) - beta * np.log(policy + 1e-12)
        chain = np.einsum("sa,sat->st", policy, mdp.P)
        paid = (policy * r).sum(-1) * (1 - mdp.terminal)
        return np.linalg.solve(np.identity(mdp.n_states) - gamma * chain, paid)
        """,
    ],
)


def density_cases(rng: Rng) -> Cases:
    for shape in [(1, 1), (3, 2), (2, 3)]:
        u, mean = values(rng, (2, *shape), -1.5, 1.5)
        yield {"u": u, "mean": mean, "log_std": values(rng, shape, -1, 0.8)}
    yield {"u": 0 * u, "mean": 0 * u, "log_std": 0 * u}
    far = np.array([[30.0], [-25.0], [9.0]])
    yield {"u": far, "mean": far + values(rng, (3, 1)), "log_std": values(rng, (3, 1), -0.5, 1)}


def log_density(u: np.ndarray, mean: np.ndarray, log_std: np.ndarray) -> np.ndarray:
    """The slope of tanh u is four times the logistic density at 2u."""
    return (norm.logpdf(u, mean, np.exp(log_std)) - logistic.logpdf(2 * u) - np.log(4)).sum(axis=1)


SLOPE = "np.log(4) - 2 * np.logaddexp(u, -u)"

DENSITY = Function(
    "squashed_log_density",
    cases=cornered(density_cases, {"log_std": lambda x: x + 3}),
    probe=partial(traceable, (0, 1, 2)),
    oracle=log_density,
    mistakes=[
        Mistake(
            "not-corrected",
            "That is the density of u. Squashing crowds the actions together, which raises theirs.",
            {" - log_slope": ""},
        ),
        Mistake(
            "correction-sign",
            "You multiply the density by the slope of tanh. Where the slope is small the actions "
            "are crowded together, so it divides.",
            {"- log_slope": "+ log_slope"},
        ),
        Mistake(
            "rounds-to-one",
            "Your formula is right, but for a large u, tanh rounds to 1 and the slope to 0. Use "
            "the form that has no tanh in it.",
            {SLOPE: "np.log(1 - np.tanh(u) ** 2)"},
        ),
        Mistake(
            "small-constant",
            "A small constant inside the logarithm avoids infinity, but gives the wrong answer "
            "once the slope is smaller than the constant. Use the form that has no tanh in it.",
            {SLOPE: "np.log(1 - np.tanh(u) ** 2 + 1e-6)"},
        ),
        Mistake(
            "square-lost",
            "Your slope's denominator is not squared. The square becomes a factor of 2 on its "
            "logarithm.",
            {"2 * np.logaddexp": "np.logaddexp"},
        ),
        Mistake(
            "no-log-std",
            "Your density lacks the term − log σ, by which a wider bell is lower.",
            {" - log_std": ""},
        ),
        Mistake(
            "no-constant",
            "You leave out the constant ½ log 2π. No gradient needs it, but the entropy does.",
            {" - 0.5 * np.log(2 * np.pi)": ""},
        ),
        Mistake(
            "mean-for-sum",
            "You average over an action's components. Their densities multiply, so the logarithms "
            "add.",
            {"np.sum": "np.mean"},
        ),
    ],
    variants=[
        """
        total = 0
        for i in range(u.shape[1]):
            x, variance = u[:, i], np.exp(2 * log_std[:, i])
            total = total - (x - mean[:, i]) ** 2 / (2 * variance) - np.log(2 * np.pi * variance) / 2
            total = total - 2 * (np.log(2) - x - np.logaddexp(0, -2 * x))
        return total
        """,
        """
        std = np.exp(log_std)
        bell = np.exp(-(((u - mean) / std) ** 2) / 2) / (std * np.sqrt(2 * np.pi))
        return np.log(bell * np.cosh(u) ** 2).sum(-1)
        """,
    ],
)


def biases_by_listing() -> tuple[float, float]:
    tosses = np.reshape([*product((-1, 1), repeat=4)], (-1, 2, 2))
    return tosses[:, 0].max(axis=1).mean(), tosses.min(axis=1).max(axis=1).mean()


TWINS = Answer(
    "twin_bias_by_hand",
    oracle=biases_by_listing,
    mistakes=[
        Mistake(
            "minimum-last",
            "The first is right. For the second you let each critic pick its own best action, and "
            "then take the lower. The minimum comes first, action by action.",
            {"1 - 2 * low_with_twin**2": "2 * low_with_twin**2 - 1"},
        ),
        Mistake(
            "no-maximum",
            "The first is right. Your second is the bias of one action's lower estimate, before "
            "the better of the two actions is picked.",
            {"low_with_twin**2": "low_with_twin"},
        ),
        Mistake(
            "unbiased",
            "The first is right, but the two biases do not cancel exactly. Count the ways in which "
            "the maximum can be −1.",
            {"1 - 2 * low_with_twin**2": "0.0"},
        ),
    ],
    variants=["return 0.5, -0.125", "return [3 / 4 - 1 / 4, 7 / 16 - 9 / 16]"],
)

MODELS: dict[str, Any] = {"actor": sloping_actor, "critics": flat_critics}
NOTE = (
    "the actor's mean is theta[0] · s and its log_std is theta[1] + 0.2 s; critic c gives "
    "phi[0][c] · s + phi[1][c] · (the sum of a's components)"
)
# Transitions, components of an action, and critics.
SIZES = [(2, 1, 2), (3, 2, 2), (4, 1, 1), (5, 2, 3)]


def random_critics(rng: Rng, count: int) -> list[np.ndarray]:
    """The first two slope opposite ways, so that which is lower depends on the state's sign."""
    return [values(rng, count, 2, 4) * [1, -1, 0.5][:count], values(rng, count, -0.6, 0.6)]


def random_agent(rng: Rng, d: int, count: int) -> Agent:
    theta = np.array([values(rng, d, 0.3, 0.8), values(rng, d, -1, -0.3)])
    return Agent(theta, random_critics(rng, count), random_critics(rng, count), temperature(rng))


def random_batch(rng: Rng, n: int, d: int) -> Batch:
    states, next_states = values(rng, (2, n, 1), 0.6, 1.8) * (-1) ** np.arange(n)[:, None]
    actions, rewards = values(rng, (n, d), -0.9, 0.9), values(rng, n, -3, -0.1)
    return Batch(states, actions, rewards, -next_states, rng.permutation(n) < n // 3)


def draws(rng: Rng, n: int, d: int) -> np.ndarray:
    return values(rng, (n, d), -1.5, 1.5)


def loss_cases(rng: Rng) -> Iterator[Case]:
    for n, d, count in SIZES:
        theta, phi, _, beta = random_agent(rng, d, count)
        data = {"states": random_batch(rng, n, d).states, "z": draws(rng, n, d), "beta": beta}
        yield Case({"theta": theta, "phi": phi} | MODELS | data, NOTE)
    yield Case({"theta": theta, "phi": phi} | MODELS | data | {"beta": 0.0}, NOTE)


def sampled_values(theta: Any, phi: Any, states: Any, z: Any, beta: float) -> np.ndarray:
    """The oracles' estimate of each state's soft value."""
    mean, log_std = sloping_actor(theta, states)
    u = norm.ppf(norm.cdf(z), mean, np.exp(log_std))
    lower = np.sort(flat_critics(phi, states, np.tanh(u)), axis=0)[0]
    return lower - beta * log_density(u, mean, log_std)


ACTOR_LOSS = Function(
    "sac_actor_loss",
    cases=cornered(loss_cases, {"z": lambda x: 2.5 * x}),
    probe=traced,
    oracle=lambda theta, phi, _, __, *rest: -sampled_values(theta, phi, *rest).mean(),
    mistakes=[
        Mistake(
            "sign",
            "That is the soft value, which we want to rise. The loss is its negative.",
            {"np.mean": "-np.mean"},
        ),
        Mistake(
            "entropy-sign",
            "Your loss falls as the density rises, so it would drive the entropy down.",
            {"beta * ": "-beta * "},
        ),
        Mistake(
            "not-squashed",
            "You ask the critics about u. The action is what u becomes when it is squashed.",
            {"np.tanh(u)": "u"},
        ),
        Mistake(
            "density-of-action",
            "You give the squashed action to the density, which takes u.",
            {"density(u": "density(np.tanh(u)"},
        ),
        Mistake(
            "log-std-as-std",
            "You multiply z by `log_std`. That is the logarithm of σ.",
            {"np.exp(log_std)": "log_std"},
        ),
        Mistake(
            "critics-averaged",
            "You average the critics. SAC believes the lowest.",
            {"np.min": "np.mean"},
        ),
        Mistake(
            "one-minimum",
            "You take one minimum over the whole batch. Each state and action needs its own.",
            {", axis=0": ""},
        ),
        Mistake(
            "two-critics-only",
            "Your function works only with exactly two critics. Take the minimum over all the "
            "rows, however many there are.",
            {"np.min(critics": "np.minimum(*critics", "), axis=0": ")[[0, 1]]"},
        ),
        Mistake(
            "sum-for-mean",
            "Your result is the sum over the batch. It should be the mean.",
            {"np.mean": "np.sum"},
        ),
    ],
    variants=[
        """
        mu, log_std = actor(theta, states)
        u = mu + z * np.exp(log_std)
        q, logs = critics(phi, states, np.tanh(u)), squashed_log_density(u, mu, log_std)
        total = 0
        for i in range(len(states)):
            total = total + beta * logs[i] - min(q[c, i] for c in range(len(q)))
        return total / len(states)
        """,
        """
        mu, log_std = actor(theta, states)
        u = mu + z * np.exp(log_std)
        entropy = -squashed_log_density(u, mu, log_std).mean()
        return -(critics(phi, states, anp.tanh(u)).min(0).mean() + beta * entropy)
        """,
    ],
)


def target_cases(rng: Rng) -> Iterator[Case]:
    for n, d, count in SIZES:
        data = {"batch": random_batch(rng, n, d), "z": draws(rng, n, d), "gamma": discount(rng)}
        yield Case({"agent": random_agent(rng, d, count)} | MODELS | data, NOTE)


def targets_one_by_one(agent: Agent, batch: Batch, z: np.ndarray, gamma: float) -> np.ndarray:
    futures = sampled_values(agent.theta, agent.frozen, batch.next_states, z, agent.beta)
    rows = zip(batch.rewards, futures, batch.terminated)
    return np.array([r if ended else r + gamma * v for r, v, ended in rows])


LIVE = {"agent.frozen": "agent.phi"}
LAST_BONUS = {"lower - agent.beta * logs)": "lower) - agent.beta * logs"}

TARGETS = Function(
    "sac_targets",
    cases=cornered(
        target_cases,
        {"batch.rewards": lambda x: magnified(-x)},
        {"z": lambda x: 2.5 * x},
        {"agent.beta": 0.0},
    ),
    oracle=lambda agent, _, __, *rest: targets_one_by_one(agent, *rest),
    mistakes=[
        Mistake(
            "both-bugs",
            "Both bugs are still there. Whose parameters value the next action, and what is the "
            "target of an episode's last transition?",
            LIVE | LAST_BONUS,
        ),
        Mistake(
            "live-critics",
            "The episode's end is right now, but the targets still come from the critics that are "
            "being trained, and not from their lagging copy.",
            LIVE,
        ),
        Mistake(
            "bonus-after-the-end",
            "The critics are right now, but a transition that terminates is still paid for the "
            "entropy of a next action that is never taken.",
            LAST_BONUS,
        ),
        Mistake(
            "entropy-sign",
            "You add β log π. The bonus is for entropy, which is the mean of minus log π.",
            {"lower - ": "lower + "},
        ),
        Mistake(
            "bonus-undiscounted",
            "Your bonus is not discounted. It is earned in the next state, so it is part of that "
            "state's value.",
            {"* logs": "* logs / gamma"},
        ),
    ],
    variants=[
        """
        a, logs = draw(agent.theta, actor, batch.next_states, z)
        q, targets = critics(agent.frozen, batch.next_states, a), []
        for i, r in enumerate(batch.rewards):
            soft = min(q[:, i]) - agent.beta * logs[i]
            targets.append(r if batch.terminated[i] else r + gamma * soft)
        return targets
        """,
        """
        theta, _, frozen, beta = agent
        _, _, r, s, done = batch
        a, logs = draw(theta, actor, s, z)
        return r + (1 - done) * gamma * np.min(critics(frozen, s, a) - beta * logs, axis=0)
        """,
    ],
)


def tuning_cases(rng: Rng) -> Cases:
    def case(logs: np.ndarray, target: float, beta: float) -> dict[str, Any]:
        alpha = float(rng.choice([0.1, 0.2, 0.25]))
        return {"beta": beta, "logs": logs, "target_entropy": target, "alpha": alpha}

    yield case(values(rng, 2, 1.5, 3), -1.0, temperature(rng))
    yield case(values(rng, 3, -2, -0.5), -2.0, temperature(rng))
    yield case(values(rng, 5), 0.4, temperature(rng))
    yield case(np.ones(4), -1.0, temperature(rng))
    yield case(values(rng, 3, 1.5, 3), -1.0, 0.0)


def tuned_by_product(beta: float, logs: np.ndarray, target: float, alpha: float) -> float:
    return beta * np.prod(np.exp(logs + target)) ** (alpha / len(logs))


TUNING = Function(
    "tuned_temperature",
    cases=cornered(
        tuning_cases, {"logs": lambda x: 8 * x - 9, "beta": 1.5}, {"beta": 0.0004}, {"beta": 50.0}
    ),
    oracle=tuned_by_product,
    mistakes=[
        Mistake(
            "wrong-way",
            "Your β falls when the entropy is short of its target. That is when it should rise.",
            {"target_entropy - entropy": "entropy - target_entropy"},
        ),
        Mistake(
            "entropy-sign",
            "You take the mean log-density for the entropy. The entropy is its negative.",
            {"-np.mean": "np.mean"},
        ),
        Mistake(
            "step-in-beta",
            "You add the step to β itself, which could make it negative. It is added to log β.",
            {"* np.exp": "+ "},
        ),
        Mistake(
            "logarithm-returned",
            "You return the new log β. The exercise asks for β.",
            {"beta * np.exp": "np.log(beta) + "},
        ),
        Mistake(
            "sum-for-mean",
            "You add up the log-densities. The estimate of the entropy is a mean.",
            {"np.mean": "np.sum"},
        ),
        Mistake(
            "weighted-again",
            "You weight each log-density by its density. The actions were drawn from the policy, "
            "so a plain mean already does that.",
            {"np.mean(logs)": "np.sum(np.exp(logs) * logs)"},
        ),
    ],
    variants=[
        """
        if beta == 0:
            return 0
        return np.exp(np.log(beta) + alpha * (target_entropy + sum(logs) / len(logs)))
        """,
        """
        for log in logs:
            beta *= np.exp(alpha * (log + target_entropy) / len(logs))
        return beta
        """,
    ],
)


def update_cases(rng: Rng) -> Iterator[Case]:
    note = f"{NOTE}; the step sizes are 0.3 for the actor and 0.4 for the critics"
    descents = partial(plain_descent, 0.3), partial(plain_descent, 0.4)
    for (n, d, count), tracking in zip(SIZES, (0.1, 0.25, 1.0, 0.0)):
        setup = Setup(sloping_actor, flat_critics, *descents, discount(rng), -d, 0.2, tracking)
        data = {"batch": random_batch(rng, n, d), "z": draws(rng, n, d), "next_z": draws(rng, n, d)}
        yield Case({"agent": random_agent(rng, d, count), "setup": setup} | data, note)


def differences(f: Callable[[np.ndarray], float], x: np.ndarray) -> np.ndarray:
    nudges = 1e-6 * np.eye(x.size).reshape(-1, *x.shape)
    return np.reshape([(f(x + h) - f(x - h)) / 2e-6 for h in nudges], x.shape)


def update_by_differences(agent: Agent, setup: Setup, batch: Batch, z: Any, next_z: Any) -> Agent:
    y, s = targets_one_by_one(agent, batch, next_z, setup.gamma), batch.states

    def misfit(phi: np.ndarray) -> float:
        return np.mean(np.square(flat_critics(phi, s, batch.actions) - y)) / 2

    def worth(theta: np.ndarray) -> float:
        return sampled_values(theta, phi, s, z, agent.beta).mean()

    phi = agent.phi - 0.4 * differences(misfit, np.array(agent.phi))
    theta = agent.theta + 0.3 * differences(worth, agent.theta)
    logs = sampled_values(theta, 0 * phi, s, z, -1)
    beta = tuned_by_product(agent.beta, logs, setup.target_entropy, setup.beta_alpha)
    frozen = np.average([agent.frozen, phi], axis=0, weights=[1 - setup.tracking, setup.tracking])
    return Agent(theta, [*phi], [*frozen], beta)


UPDATE = Function(
    "sac_update",
    cases=cornered(update_cases, {"setup": partial(replace, target_entropy=0.4, beta_alpha=0.05)}),
    probe=with_setup_lent,
    oracle=update_by_differences,
    mistakes=[
        Mistake(
            "one-z",
            "Your targets use `z`. The next actions have draws of their own.",
            {"next_z": "z"},
        ),
        Mistake(
            "old-critics",
            "Your actor follows the critics as they were before this update. It should use the "
            "new `phi`.",
            {"(theta, phi, actor": "(theta, agent.phi, actor"},
        ),
        Mistake(
            "actor-follows-frozen",
            "Your actor follows the frozen critics. They are only for the targets.",
            {"(theta, phi, actor": "(theta, frozen, actor"},
        ),
        Mistake(
            "old-actor",
            "You measure the entropy of the actor as it was before this update. Draw from the new "
            "one.",
            {"draw(theta": "draw(agent.theta"},
        ),
        Mistake(
            "shares-swapped",
            "Your frozen copy keeps the share κ of itself, and takes the rest from `phi`. It should "
            "move only the share κ of the way.",
            {"setup.tracking": "(1 - setup.tracking)"},
        ),
        Mistake(
            "tracks-old-critics",
            "Your frozen copy moves towards the critics as they were before this update.",
            {"frozen, phi)": "frozen, agent.phi)"},
        ),
        Mistake(
            "one-optimiser",
            "You step the actor with the critics' optimiser. Each has its own.",
            {"descend_actor": "descend_critics"},
        ),
        Mistake(
            "temperature-not-kept",
            "Your β has not changed. `tuned_temperature` returns the new one.",
            {"beta = tuned": "tuned"},
        ),
    ],
    variants=[
        """
        y = sac_targets(agent, actor, critics, batch, next_z, setup.gamma)
        s, k = batch.states, setup.tracking
        new_phi = setup.descend_critics(phi, grad(lambda p: sac_critic_loss(p, critics, batch, y))(phi))
        slope = grad(lambda t: sac_actor_loss(t, new_phi, actor, critics, s, z, beta))
        new_theta = setup.descend_actor(theta, slope(theta))
        logs = draw(new_theta, actor, s, z)[1]
        return agent._replace(
            theta=new_theta,
            phi=new_phi,
            frozen=each_array(lambda a, b: k * a + (1 - k) * b, new_phi, frozen),
            beta=tuned_temperature(beta, logs, setup.target_entropy, setup.beta_alpha),
        )
        """,
        {"Agent(theta, phi, frozen, beta)": "theta, phi, frozen, float(beta)"},
    ],
)
