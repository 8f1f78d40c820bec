"""Lesson 10: actor-critic."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from autograd.misc import flatten
from scipy import stats
from scipy.special import log_softmax, softmax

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
from grading.inputs.corners import always, cancelling, cornered, first_row, magnified
from grading.inputs.numbers import discount, distribution, values
from grading.inputs.policy_learning import (
    AVERAGED_FIRST,
    KNOWN_VARIANT,
    LOSS_SIGN,
    blank_tables,
    blend,
    blends,
    share_of_optimum,
    shuffled,
    slopes,
    target,
)
from grading.inputs.untidy import untidy
from rl_helpers.checking.gradients import traced
from rl_helpers.judging.actor_critic import watched_actor_critic, watched_episodic
from rl_helpers.judging.shared.collectors import tabular_collector, weights_or_mean_gradients
from rl_helpers.judging.shared.softmax_policies import actor_return, return_gradient
from rl_helpers.mdp import MDP
from rl_helpers.networks import Adam, Network, each_array, forward, new_network
from rl_helpers.rollouts import Episode
from rl_helpers.worlds.batched import TabularEnvs
from rl_helpers.worlds.trail import DOWN, UP, trail

Rng = np.random.Generator
PAST_TERMINATION = (
    "You bootstrap from the critic's value of a terminal state. Whatever the critic says, no "
    "reward follows termination."
)
NOT_PAST_TRUNCATION = (
    "You treat a time limit as termination. The episode could have gone on, so the value of the "
    "state that it reached still counts."
)
NEXT_STATE_BASELINE = (
    "Your baseline is the value of the next state. That depends on the action, and cancels the "
    "very thing that the actor should learn. Use the state in which the action was chosen."
)


def moment_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    policy, returns = np.array([0.2, 0.5, 0.3]), np.array([65, 70, 75])
    for baseline in (0, 70.5):
        yield {"policy": policy, "returns": returns, "baseline": baseline}
    for A in (2, 3, 5):
        baseline = float(values(rng, 1)[0])
        yield {"policy": distribution(rng, A), "returns": values(rng, A), "baseline": baseline}


def moments(policy: np.ndarray, returns: np.ndarray, baseline: float) -> tuple[np.ndarray, float]:
    mean = policy * (returns - policy @ returns)
    squared_scores = 1 - 2 * policy + policy @ policy
    return mean, policy @ ((returns - baseline) ** 2 * squared_scores) - mean @ mean


MOMENTS = Function(
    "baseline_moments",
    cases=cornered(
        untidy(moment_cases, "returns"),
        {"policy": np.array([0.5, 0, 0.2, 0.3, 0])},
        {"baseline": -2.5},
    ),
    oracle=moments,
    mistakes=[
        Mistake(
            "unweighted",
            "You give every action the same weight, as `np.mean` and `np.var` do. Each is drawn "
            "with its own probability.",
            {"mean = policy": "policy = np.ones(len(policy)) / len(policy)\nmean = policy"},
        ),
        Mistake(
            "unweighted-variance",
            "The mean is right, but your variance gives every action the same weight, as `np.var` "
            "does.",
            {"policy @ ((estimates - mean) ** 2).sum(axis=1)": "estimates.var(axis=0).sum()"},
        ),
        Mistake(
            "unweighted-distances",
            "The mean is right, but you take a plain average of the squared distances from it. "
            "Each counts with the probability of its action.",
            {"policy @ ((": "((", ".sum(axis=1)": ".sum(axis=1).mean()"},
        ),
        Mistake(
            "second-moment",
            "The mean is right, but the second number is the mean squared length of the estimate. "
            "A variance measures distances from the mean.",
            {"(estimates - mean)": "estimates"},
        ),
        Mistake(
            "mean-over-components",
            "You average the components' variances. The total variance is their sum.",
            {".sum(axis=1)": ".mean(axis=1)"},
        ),
        Mistake(
            "returns-along-rows",
            "Each return multiplies one component of every score. It should multiply every "
            "component of its own action's score: mind which axis it is broadcast along.",
            {"[:, None]": ""},
        ),
        Mistake("no-baseline", "Your result does not depend on the baseline.", {" - baseline": ""}),
    ],
    variants=[
        """
        labels = np.arange(len(policy))
        g = [(G - baseline) * ((labels == a) - policy) for a, G in enumerate(returns)]
        mean = sum(p * x for p, x in zip(policy, g))
        return [list(mean), sum(p * x @ x for p, x in zip(policy, g)) - mean @ mean]
        """,
        """
        g = np.diag(returns - baseline) - np.outer(returns - baseline, policy)
        return np.average(g, 0, policy), np.trace(np.cov(g.T, aweights=policy, ddof=0))
        """,
    ],
)


def five_cases(rng: Rng) -> Iterator[Case]:
    for T, n in [(2, 1), (4, 2), (6, 3), (3, 5)]:
        rewards = rng.choice([-3, -1, 2, 4], T) if T == 6 else values(rng, T)
        critics = {"values": values(rng, T + 1), "action_values": values(rng, T)}
        yield Case({"rewards": rewards, **critics, "n": n, "gamma": discount(rng)})
    mdp, logits = trail(2, *values(rng, 3, 0.5, 6)), values(rng, (5, 2), -1, 1)
    note = "the five mean gradients over every trace of this MDP, with exact critics, against ∇J"
    yield Case({"mdp": mdp, "logits": logits, "n": 1, "gamma": discount(rng)}, note)


def five_or_exact(*case: Any) -> np.ndarray:
    if isinstance(case[0], MDP):
        mdp, logits, _, gamma = case
        return np.array(5 * [return_gradient(mdp, gamma, logits)])
    rewards, v, q, n, gamma = case
    full, short = (
        np.array([target(rewards, v, True, t, depth, gamma) for t in range(len(q))])
        for depth in (100, n)
    )
    return np.array([full, short, full - v[:-1], short - v[:-1], q])


FIVE = Function(
    "five_weights",
    cases=cornered(five_cases, {"gamma": 1.0, "rewards": cancelling}),
    probe=weights_or_mean_gradients,
    oracle=five_or_exact,
    mistakes=[
        Mistake(
            "past-termination", PAST_TERMINATION, {"True, len": "False, len", "True, n": "False, n"}
        ),
        Mistake("n-step-past-termination", PAST_TERMINATION, {"True, n": "False, n"}),
        Mistake("next-state-baseline", NEXT_STATE_BASELINE, {"values[:-1]": "values[1:]"}),
        Mistake(
            "whole-return",
            "Your Monte Carlo rows give every step the whole episode's return. G_t counts only the "
            "rewards from step t on.",
            {"baseline = ": "full[:] = full[0]\nbaseline = "},
        ),
        Mistake(
            "discounted-from-start",
            "Your Monte Carlo return is discounted from the start of the episode, as in the notes. "
            "It is compared with the value of s_t, so it must be discounted from step t.",
            {"baseline = ": "full *= gamma ** np.arange(len(full))\nbaseline = "},
        ),
        Mistake(
            "gamma-t-included",
            "Your rows include the factor γ^t. It belongs in the estimator, but is not part of Ψ.",
            {"return ": "return gamma ** np.arange(len(full)) * "},
        ),
        Mistake(
            "no-discount",
            "Your bootstrapped rows have no γ, as in the notes. Later rewards and the critic's "
            "value both need discounting.",
            {"n, gamma)": "n, 1.0)"},
        ),
        Mistake(
            "baseline-in-row-five",
            "Your last row is an advantage. That is a sound weight too, but the table's fifth is "
            "the action value as it stands.",
            {"action_values]": "action_values - baseline]"},
        ),
        Mistake(
            "monte-carlo-bootstraps",
            "Your Monte Carlo rows are copies of the bootstrapped ones. G_t follows the rewards to "
            "the end of the episode, whatever `n` is.",
            {"True, len(rewards)": "True, n"},
        ),
    ],
    variants=[
        """
        T = len(rewards)
        G = [sum(gamma**k * r for k, r in enumerate(rewards[t:])) for t in range(T)]
        Gn = [G[t] + (gamma**n * (values[t + n] - G[t + n]) if t + n < T else 0) for t in range(T)]
        return G, Gn, G - values[:T], Gn - values[:T], action_values
        """,
        """
        both = np.stack([n_step_targets(rewards, values, True, k, gamma) for k in (10**6, n)])
        return np.vstack([both, both - values[:-1], action_values])
        """,
    ],
)


def network(rng: Rng, *sizes: int) -> Network:
    """Round weights and biases, none of them zero."""
    return each_array(lambda x: values(rng, x.shape, -1.5, 1.5), new_network(sizes, rng))


def batches(rng: Rng) -> Iterator[dict[str, Any]]:
    for N, d, A, hidden in [(2, 1, 2, ()), (4, 2, 3, (3,)), (6, 3, 2, (4,))]:
        yield {
            "networks": (network(rng, d, *hidden, A), network(rng, d, *hidden, 1)),
            "states": values(rng, (N, d), -1.5, 1.5),
            "actions": rng.permutation(np.arange(N) % A),
        }


def loss_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for batch in batches(rng):
        N = len(batch["actions"])
        yield batch | {"weights": values(rng, N), "targets": values(rng, N)}


def stepwise_loss(networks: Any, *columns: np.ndarray) -> float:
    actor, critic = networks
    return np.mean(
        [
            (forward(critic, s).item() - y) ** 2 / 2 - w * log_softmax(forward(actor, s))[a]
            for s, a, w, y in zip(*columns)
        ]
    )


LOSS = Function(
    "actor_critic_loss",
    cases=cornered(
        untidy(loss_cases, "weights", "targets"),
        {"weights": magnified, "targets": magnified},
        dict.fromkeys(["states", "actions", "weights", "targets"], first_row),
    ),
    probe=traced,
    oracle=stepwise_loss,
    mistakes=[
        Mistake("sign", LOSS_SIGN, {"-np.mean": "np.mean"}),
        Mistake(
            "column-of-values",
            "The critic's output has shape (N, 1) and the targets (N,), so their difference is "
            "(N, N): every value is compared with every target.",
            {"[:, 0]": ""},
        ),
        Mistake(
            "averaged-first",
            f"{AVERAGED_FIRST} (Shape (N, 1) against (N,) does the same.)",
            {"* chosen": "* np.mean(chosen)"},
        ),
        Mistake(
            "no-half",
            "The critic's term is twice too large. As in lesson 8, it is half the mean squared "
            "error.",
            {"0.5 * ": ""},
        ),
        Mistake(
            "summed",
            "You add the steps up. Both terms are means, so that the size of a batch does not "
            "change the size of its gradient.",
            {"-np.mean": "-np.sum", "* np.mean": "* np.sum"},
        ),
        Mistake(
            "critic-sign",
            "The critic's term has the wrong sign. Its error should be made small, so it is added "
            "to the loss.",
            {"+ 0.5": "- 0.5"},
        ),
    ],
    variants=[
        """
        log_policy, v = log_softmax(forward(networks[0], states)), forward(networks[1], states)
        picked = np.sum(log_policy * np.eye(log_policy.shape[1])[actions], axis=1)
        return np.mean((targets - v.reshape(-1)) ** 2 / 2 - weights * picked)
        """,
        """
        total = 0.0
        for s, a, w, y in zip(states, actions, weights, targets):
            total += 0.5 * (y - forward(networks[1], s)[0]) ** 2
            total -= w * log_softmax(forward(networks[0], s))[a]
        return total / len(states)
        """,
    ],
)


def transition_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for batch in batches(rng):
        N, d = batch["states"].shape
        yield batch | {
            "rewards": values(rng, N),
            "next_states": values(rng, (N, d), -1.5, 1.5),
            "terminated": rng.permutation(np.arange(N) % 3 == 0),
            "gamma": discount(rng),
        }


def frozen_slopes(networks: Any, states: Any, actions: Any, *rest: Any) -> Any:
    rewards, next_states, terminated, gamma = rest
    y = rewards + gamma * (1 - terminated) * forward(networks[1], next_states).ravel()
    w = y - forward(networks[1], states).ravel()
    flat, nest = flatten(networks)
    return nest(slopes(lambda x: stepwise_loss(nest(x), states, actions, w, y), flat))


def leaky(weights: str, targets: str) -> str:
    """A solution whose weights and targets each come from the `live` networks or the `fixed`."""
    return f"""
    def both(nets):
        y = rewards + gamma * ~terminated * forward(nets[1], next_states)[:, 0]
        return y - forward(nets[1], states)[:, 0], y
    fixed = networks
    def loss(live):
        return actor_critic_loss(live, states, actions, both({weights})[0], both({targets})[1])
    return grad(loss)(networks)
    """


THROUGH_WEIGHTS = (
    "The targets are constants now, but the gradient still flows through the weights, so the "
    "actor's loss trains the critic. Where is the TD error computed?"
)

ONE_STEP = Function(
    "one_step_gradients",
    cases=cornered(
        untidy(transition_cases, "rewards"), {"rewards": magnified, "terminated": always}
    ),
    oracle=frozen_slopes,
    mistakes=[
        Mistake(
            "both-bugs",
            "Both bugs are still there. Which of the loss's arguments should be constants, and "
            "does `autograd` know that?",
            leaky("live", "live"),
        ),
        Mistake(
            "through-target",
            "The weights are constants now, but the gradient still flows through the targets, and "
            "pulls the next state's value towards this one's.",
            leaky("fixed", "live"),
        ),
        Mistake(
            "through-advantage",
            THROUGH_WEIGHTS,
            """
            y = rewards + gamma * ~terminated * forward(networks[1], next_states)[:, 0]
            def loss(live):
                w = y - forward(live[1], states)[:, 0]
                return actor_critic_loss(live, states, actions, w, y)
            return grad(loss)(networks)
            """,
        ),
        Mistake(
            "through-both-values",
            "The critic's targets are constants now, but the gradient still flows through both "
            "values in the TD error, so the actor's loss trains the critic.",
            leaky("live", "fixed"),
        ),
        Mistake(
            "past-termination",
            PAST_TERMINATION,
            {"np.where(terminated, 0, next_values)": "next_values"},
        ),
        Mistake(
            "mask-inverted",
            "You bootstrap only where the episode terminated, which is the one place where "
            "nothing follows. Has a `~` gone missing?",
            {"0, next_values)": "next_values, 0)"},
        ),
    ],
    variants=[
        leaky("fixed", "fixed"),
        """
        from autograd.tracer import getval
        def loss(nets):
            y = getval(rewards + gamma * ~terminated * forward(nets[1], next_states)[:, 0])
            w = getval(y - forward(nets[1], states)[:, 0])
            return actor_critic_loss(nets, states, actions, w, y)
        return list(grad(loss)(networks))
        """,
    ],
)


def episode_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for T, d, n, terminated, baseline in [
        (2, 1, 1, True, True),
        (3, 1, 2, False, False),
        (5, 2, 2, True, False),
        (4, 3, 3, False, True),
    ]:
        states, actions = values(rng, (T + 1, d), -1.5, 1.5), rng.integers(2, size=T)
        yield {
            "critic": network(rng, *[d, 3][:d], 1),
            "episode": Episode(states, actions, values(rng, T), terminated),
            "n": n,
            "baseline": baseline,
            "gamma": discount(rng),
        }


def stepwise_weights(critic: Network, h: Episode, n: int, baseline: bool, gamma: float) -> Any:
    v = [forward(critic, s).item() for s in h.states]
    targets = [target(h.rewards, v, h.terminated, t, n, gamma) for t in range(len(h.rewards))]
    return [gamma**t * (y - baseline * v[t]) for t, y in enumerate(targets)], targets


EPISODE = Function(
    "episode_weights",
    cases=cornered(episode_cases, {"episode.rewards": magnified, "n": 9}),
    oracle=stepwise_weights,
    mistakes=[
        Mistake("no-gamma-t", KNOWN_VARIANT, {"gamma ** np.arange(len(psi)) * ": ""}),
        Mistake("past-termination", PAST_TERMINATION, {"episode.terminated": "False"}),
        Mistake("not-past-truncation", NOT_PAST_TRUNCATION, {"episode.terminated": "True"}),
        Mistake("next-state-baseline", NEXT_STATE_BASELINE, {"values[:-1]": "values[1:]"}),
        Mistake(
            "always-a-baseline",
            "You subtract the baseline even when `baseline` is false.",
            {" if baseline else targets": ""},
        ),
        Mistake(
            "advantage-as-target",
            "The baseline is subtracted from the critic's targets too; `-=` would do that to an "
            "array with two names. The critic must learn the return, not the advantage.",
            {"psi, targets": "psi, psi"},
        ),
        Mistake(
            "baseline-not-discounted",
            "You multiply the target by γ^t before subtracting the baseline. The factor belongs to "
            "the whole of Ψ.",
            {"* psi,": "* targets - baseline * values[:-1],"},
        ),
    ],
    variants=[
        """
        states, _, rewards, terminated = episode
        v = forward(critic, states).ravel()
        y = n_step_targets(rewards, v, terminated, n, gamma)
        return [[gamma**t * (y[t] - baseline * v[t]) for t in range(len(y))], list(y)]
        """,
        """
        r, v = episode.rewards, forward(critic, episode.states).squeeze(-1)
        v[-1] *= not episode.terminated
        ends = np.minimum(np.arange(len(r)) + n, len(r))
        y = np.array([np.polyval([v[e], *r[t:e][::-1]], gamma) for t, e in enumerate(ends)])
        return np.array([(y - baseline * v[:-1]) * gamma ** np.arange(len(r)), y])
        """,
    ],
)


def lock(rng: Rng, stages: int, stick: float = 0) -> tuple[MDP, np.ndarray, Target]:
    """A combination lock, its states' features, and the mark to reach.

    It is a trail that starts on the ridge, which cannot be regained, and pays only for ending
    there. An early reward could lure a right actor into collapsing before its critic has learned.
    A move fails with chance `stick`, so that a time limit of `stages` truncates some episodes.
    """
    walk = trail(stages, stray=0)
    P, R = walk.P.copy(), np.zeros_like(walk.R)
    P[1::2, UP] = P[1::2, DOWN]
    R[-3, UP, -1] = 2
    P = (1 - stick) * P + stick * np.eye(len(P))[:, None]
    mdp = shuffled(rng, MDP(P, R, walk.p0, walk.terminal))
    # Large features keep the actor's biases, which all states share, from ruling the policy.
    features = 5 * np.eye(mdp.n_states)
    return mdp, features, share_of_optimum(mdp, 0.9, partial(actor_return, features=features))


def episodic_cases(rng: Rng) -> Iterator[Case]:
    for stages, baseline in [(3, False), (4, True)]:
        mdp, features, mark = lock(rng, stages)
        arguments = {
            "envs": Fresh(partial(TabularEnvs, mdp, 64, stages, None, features)),
            "networks": blank_tables(mdp),
            "optimiser": Fresh(partial(Adam, 0.04)),
            "n": 1,
            "baseline": baseline,
            "gamma": 0.9,
            "updates": 25,
            "rng": RNG,
        }
        yield Case(arguments, target=mark)


ADVICE = {
    "worse": "`descend` goes against the gradient, and the loss already has its signs. Are the "
    "weights and the targets passed in the right order?",
    "unmoved": "Do you keep both networks that `optimiser.descend` returns, and make the weights "
    "from the latest critic? Without a critic that learns, the first choices get no signal.",
    "short": "Does every update collect fresh steps with the latest actor, and make the weights "
    "and the targets from the latest critic?",
    "diverged": "Look for a division by zero, or for the logarithm of a probability that is 0.",
}
BACKWARDS = {"networks = optimiser": "batch[2] = -batch[2]\n    networks = optimiser"}
IDLE_CRITIC = {
    "networks = optimiser.descend(": "networks = (optimiser.descend(",
    "*batch))": "*batch))[0], networks[1])",
}
FIRST_ACTOR = {"(states: np.ndarray) ->": "(states, networks=networks) ->"}

EPISODIC = Learner(
    "episodic_actor_critic",
    cases=episodic_cases,
    probe=watched_episodic,
    wrong={
        "untrained": "return networks",
        "sign-flipped": BACKWARDS,
        "idle-critic": IDLE_CRITIC,
        "next-states": {"h.states[:-1]": "h.states[1:]"},
        "first-actor": FIRST_ACTOR,
        "always-a-baseline": {"n, baseline,": "n, True,"},
    },
    variants=[
        """
        actor, critic = networks
        for _ in range(updates):
            S, A, W, Y = [], [], [], []
            for h in run_episodes(envs, lambda x: rng.gumbel(forward(actor, x)).argmax(axis=1)):
                w, y = episode_weights(critic, h, n, baseline, gamma)
                S += [*h.states[:-1]]; A += [*h.actions]; W += [*w]; Y += [*y]
            g = grad(actor_critic_loss)((actor, critic), *map(np.array, (S, A, W, Y)))
            actor, critic = optimiser.descend((actor, critic), g)
        return [actor, critic]
        """,
        {
            "np.concatenate(column)": "np.concatenate(column[::-1])",
            "states), rng": "states), rng.spawn(1)[0]",
        },
    ],
    advice=ADVICE,
)


def entropy_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for shape in [(1, 2), (2, 3), (5, 4)]:
        yield {"logits": values(rng, shape), "beta": float(values(rng, 1, 0.1, 0.9)[0])}
    yield {"logits": values(rng, (2, 3)) - np.array([0, 900, 0]), "beta": 0.05}


ENTROPY = Function(
    "entropy_loss",
    cases=cornered(untidy(entropy_cases, "logits"), {"beta": 0.0}),
    probe=traced,
    oracle=lambda logits, beta: -beta * stats.entropy(softmax(logits, axis=1), axis=1).mean(),
    mistakes=[
        Mistake(
            "sign",
            "The sign is wrong: descending this would lower the entropy, and hasten the collapse. "
            "A bonus in the objective is subtracted from the loss.",
            {"-beta": "beta"},
        ),
        Mistake(
            "summed-over-states",
            "You add up the states' entropies, so the bonus would grow with the batch. Take their "
            "mean.",
            {"np.mean": "np.sum"},
        ),
        Mistake(
            "mean-over-actions",
            "You average over the actions as well as the states. An entropy is a sum over actions.",
            {"np.sum": "np.mean"},
        ),
        Mistake(
            "unweighted",
            "You average the log-probabilities evenly. In an entropy, each is weighted by its "
            "probability.",
            {"np.sum(np.exp(log_policy) * ": "np.mean("},
        ),
        Mistake(
            "zero-log-zero",
            "A probability that rounds to 0 gives 0 · log 0, which is nan. Take the logarithms "
            "from the logits, not from the probabilities.",
            {"* log_policy": "* np.log(np.exp(log_policy))"},
        ),
        Mistake("no-beta", "Your result does not depend on β.", {"-beta * ": "-"}),
        Mistake(
            "entropy-of-mean",
            "You average the policies of the states, and take the entropy of that. Each state "
            "has an entropy of its own, and those are averaged.",
            """
            p = np.mean(np.exp(log_softmax(logits)), axis=0)
            return beta * np.sum(p * np.log(p + 1e-300))
            """,
        ),
    ],
    variants=[
        """
        p = np.exp(log_softmax(logits))
        return beta * np.sum(p * np.log(p + 1e-12)) / len(logits)
        """,
        "return beta * sum(np.exp(row) @ row for row in log_softmax(logits)) / logits.shape[0]",
    ],
)


def noise_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for A, concentrations in [(3, [0.2, 0.3]), (4, [4.0, 6.0])]:
        yield {
            "policy": distribution(rng, A),
            "concentration": float(rng.choice(concentrations)),
            "epsilon": float(rng.choice([0.25, 0.3, 0.35, 0.4])),
            "rng": RNG,
        }


def mixture_law(policy: np.ndarray, concentration: Any, epsilon: float, _rng: Any = None) -> Law:
    """Each entry of a Dirichlet draw has a beta distribution."""
    shapes = np.broadcast_to(concentration, policy.shape)[:, None]
    cuts = np.array([0.01, 0.05, 0.15, 0.25, 0.35, 0.5, 0.75, 0.95])
    below = stats.beta.cdf([-1e-6, *cuts, 1 + 1e-6], shapes, shapes.sum() - shapes)
    edges = (1 - epsilon) * policy[:, None] + epsilon * np.array([-1e-6, *cuts, 1 + 1e-6])
    return Law(np.diff(below, prepend=0, append=1), edges)


DIRICHLET = Sampler(
    "dirichlet_mixture",
    cases=noise_cases,
    law=mixture_law,
    calls=500,
    mistakes=[
        Mistake(
            "shares-swapped",
            "The shares are the wrong way round: ε is that of the noise.",
            {"return": "epsilon = 1 - epsilon\nreturn"},
            lambda policy, c, epsilon, _: mixture_law(policy, c, 1 - epsilon),
        ),
        Mistake(
            "concentration-ignored",
            "Your noise has a concentration of 1, whatever is asked for.",
            {"concentration)": "1.0)"},
            lambda policy, c, epsilon, _: mixture_law(policy, 1.0, epsilon),
        ),
        Mistake(
            "centred-on-policy",
            "You scale the concentrations by the policy, so the noise favours the actions that are "
            "likely already. Give all actions the same one.",
            {"np.full(len(policy), concentration)": "concentration * policy"},
            lambda policy, c, epsilon, _: mixture_law(policy, c * policy, epsilon),
        ),
        Mistake(
            "concentration-shared",
            "You share the concentration out among the actions. Each gets the whole of it.",
            {"concentration)": "concentration / len(policy))"},
            lambda policy, c, epsilon, _: mixture_law(policy, c / len(policy), epsilon),
        ),
        Mistake(
            "added-and-renormalised",
            "You add ε times the noise to the whole policy and then normalise, which gives the "
            "noise a share of only ε / (1 + ε).",
            {"(1 - epsilon) * policy": "(policy", "* noise": "* noise) / (1 + epsilon)"},
            lambda policy, c, epsilon, _: mixture_law(policy, c, epsilon / (1 + epsilon)),
        ),
    ],
    variants=[
        """
        g = rng.gamma(concentration, size=policy.shape)
        return policy + epsilon * (g / g.sum() - policy)
        """,
        """
        d = rng.dirichlet([concentration] * len(policy))
        return [(1 - epsilon) * p + epsilon * x for p, x in zip(policy, d)]
        """,
    ],
)


BY_HAND = Answer(
    "gae_by_hand",
    oracle=lambda: [blend([1, 0, 4][t:], [3, 5, 2, 6][t:], True, 0.8, 0.5) for t in range(3)],
    tolerance=0.005,
    mistakes=[
        Mistake("past-termination", PAST_TERMINATION, {"4 - 2": "4 + 0.8 * 6 - 2"}),
        Mistake(
            "td-errors",
            "Those are the TD errors. Each advantage also has a share of the next.",
            {"0.4 * last": "0", "0.4 * middle": "0"},
        ),
        Mistake(
            "lambda-only",
            "You pass the next advantage back with the factor λ. It lies a step ahead, so it is "
            "discounted too.",
            {"0.4 * last": "0.5 * last", "0.4 * middle": "0.5 * middle"},
        ),
        Mistake(
            "next-error-only",
            "Your first advantage takes in only the next TD error. It takes in the next "
            "advantage, and so every later error.",
            {"0.4 * middle": "0.4 * (0.8 * 2 - 5)"},
        ),
    ],
    variants=["return [0.96, -2.6, 2]", "return np.array([2 - 1.36 + 0.32, -3.4 + 0.8, 2.0])"],
)


def stretch_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    # Each string is a column: a step is ordinary (.), terminated (x), truncated (|) or both (*).
    for columns, lam in [
        ([".."], 0.5),
        ([".x."], 0.5),
        ([".|."], 0.5),
        ([".x..|", "..|.x"], 0.8),
        (["..x.", "|...", "xx.."], 1.0),
        (["..", "x.", ".|"], 0.0),
        ([".*.."], 0.8),
    ]:
        marks = np.array([[*column] for column in columns]).T
        v, ahead = values(rng, marks.shape), values(rng, marks.shape)
        ahead[:-1] = np.where(marks[:-1] == ".", v[1:], ahead[:-1])
        yield {
            "rewards": rng.integers(1, 5, marks.shape) if lam == 1 else values(rng, marks.shape),
            "values": v,
            "next_values": ahead,
            "terminated": np.isin(marks, ["x", "*"]),
            "truncated": np.isin(marks, ["|", "*"]),
            "gamma": discount(rng),
            "lam": lam,
        }


GAE = Function(
    "gae_advantages",
    cases=cornered(
        stretch_cases,
        {"rewards": cancelling, "gamma": 1.0, "lam": 1.0},
        {"rewards": magnified},
        dict.fromkeys(["rewards", "values", "next_values", "terminated", "truncated"], first_row),
    ),
    oracle=blends,
    mistakes=[
        Mistake(
            "leak",
            "Advantages leak across the ends of episodes: a last step is credited with the TD "
            "errors of the episode after it.",
            {"~(terminated | truncated)": "np.ones(rewards.shape)"},
        ),
        Mistake(
            "leak-past-truncation",
            "The recursion runs on through a time limit. As after a termination, the next row "
            "belongs to another episode.",
            {"(terminated | truncated)": "terminated"},
        ),
        Mistake("past-termination", PAST_TERMINATION, {"~terminated * ": ""}),
        Mistake(
            "not-past-truncation",
            NOT_PAST_TRUNCATION,
            {"~terminated *": "~(terminated | truncated) *"},
        ),
        Mistake(
            "value-of-new-episode",
            "After a time limit you bootstrap from `values[t + 1]`, the first state of a new "
            "episode. The state that was really reached is in `next_values`.",
            {"* next_values": "* np.vstack([values[1:], next_values[-1:]])"},
        ),
        Mistake(
            "lambda-only",
            "You pass the next advantage back with the factor λ. It lies a step ahead, so it is "
            "discounted too.",
            {"gamma * lam": "lam"},
        ),
        Mistake(
            "forwards",
            "Each advantage takes in only the next TD error, which is what a loop that runs "
            "forwards gives. The next advantage has to be complete before it is used.",
            {"reversed": ""},
        ),
        Mistake(
            "targets",
            "You return advantages plus values. Those are the critic's targets, and come later.",
            {"return advantages": "return advantages + values"},
        ),
        Mistake(
            "both-flags",
            "Your result is wrong only where a step is both terminated and truncated, as Gymnasium "
            "reports when the task ends on the last step allowed. That episode is over too.",
            {"terminated | truncated": "terminated ^ truncated"},
        ),
        Mistake(
            "across-copies",
            "The running advantage of one copy is carried into the next. Each copy's last row "
            "starts afresh.",
            """
            errors = rewards + gamma * ~terminated * next_values - values
            carry, later = gamma * lam * ~(terminated | truncated), 0.0
            for m in range(errors.shape[1]):
                for t in reversed(range(len(errors))):
                    later = errors[t, m] = errors[t, m] + carry[t, m] * later
            return errors
            """,
        ),
    ],
    variants=[
        """
        result, running = [], 0
        for t in range(len(rewards) - 1, -1, -1):
            delta = rewards[t] + gamma * (1 - terminated[t]) * next_values[t] - values[t]
            running = delta + gamma * lam * (1 - terminated[t]) * (1 - truncated[t]) * running
            result.insert(0, running)
        return result
        """,
        """
        A = np.zeros(rewards.shape)
        for t, i in np.ndindex(A.shape):
            for k in range(t, len(A)):
                ahead = 0 if terminated[k, i] else next_values[k, i]
                A[t, i] += (gamma * lam) ** (k - t) * (rewards[k, i] + gamma * ahead - values[k, i])
                if terminated[k, i] or truncated[k, i]:
                    break
        return A
        """,
    ],
)


def spread_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    yield {"advantages": values(rng, 3, 1, 9)}
    yield {"advantages": values(rng, (4, 3), -9, 2)}
    yield {"advantages": rng.permutation(9)[:5]}
    yield {"advantages": np.full((2, 2), rng.integers(1, 9) / 4)}
    # The mean of these is rounded, so their computed standard deviation is not quite zero.
    yield {"advantages": np.full(6, 0.1 * 2.0 ** rng.integers(-1, 3))}


STANDARDISE = Function(
    "standardise_weights",
    cases=cornered(
        untidy(spread_cases, "advantages"),
        {"advantages": np.array([5.1, 5.5, 5.2, 5.9])},
        {"advantages": np.eye(1, 16, 5)[0]},
    ),
    oracle=lambda x: stats.zscore(x, axis=None) if np.ptp(x) else 0 * x,
    mistakes=[
        Mistake(
            "zero-std",
            "When all the advantages are equal, you divide by a standard deviation of zero.",
            {" + 1e-8": ""},
        ),
        Mistake(
            "exactly-zero-std",
            "You guard only against a standard deviation of exactly 0. Rounding can give equal "
            "entries one of about 1e-17, and dividing by it turns the rounding error into ±1.",
            {" + 1e-8": " or 1.0"},
        ),
        Mistake(
            "variance",
            "You divide by the variance. The standard deviation is its root.",
            {".std()": ".var()"},
        ),
        Mistake(
            "by-column",
            "You standardise each column by itself. Use one mean and one standard deviation for "
            "the whole batch.",
            {".mean()": ".mean(axis=0)", ".std()": ".std(axis=0)"},
        ),
        Mistake(
            "not-centred",
            "You do not subtract the mean of the advantages.",
            {" - advantages.mean()": ""},
        ),
    ],
    variants=[
        """
        std = np.std(advantages)
        return (advantages - np.mean(advantages)) / std if std > 1e-12 else 0 * advantages
        """,
        """
        centred = advantages - advantages.sum() / advantages.size
        return (centred / np.sqrt(np.mean(centred**2) + 1e-8)).tolist()
        """,
    ],
)


def stretch_learner_cases(rng: Rng) -> Iterator[Case]:
    for stages, lam, stick in [(3, 0.0, 0), (4, 0.8, 0.03)]:
        mdp, features, mark = lock(rng, stages, stick)
        arguments = {
            "collector": Fresh(partial(tabular_collector, mdp, 48, stages, features)),
            "networks": blank_tables(mdp),
            "optimiser": Fresh(partial(Adam, 0.04)),
            "updates": 25,
            "rng": RNG,
            "length": 6,
            "gamma": 0.9,
            "lam": lam,
            "beta": 0.02,
        }
        yield Case(arguments, target=mark)


ACTOR_CRITIC = Learner(
    "actor_critic",
    cases=stretch_learner_cases,
    probe=watched_actor_critic,
    wrong={
        "untrained": "return networks",
        "sign-flipped": BACKWARDS,
        "idle-critic": IDLE_CRITIC,
        "scrambled-batch": {"(states, actions, weights,": "(states, actions.T, weights,"},
        "first-actor": FIRST_ACTOR,
        "no-entropy": {" + bonus": ""},
        "entropy-sign": {"+ bonus": "- bonus"},
        "raw-weights": {"standardise_weights": ""},
        "standardised-targets": {"advantages + v": "standardise_weights(advantages) + v"},
        "advantages-as-targets": {"advantages + values": "advantages"},
        "truncation-ignored": {"flags[1]": "flags[0]"},
        "truncation-terminates": {"flags[0]": "flags[0] | flags[1]"},
        "flags-swapped": {"flags[0], flags[1]": "flags[1], flags[0]"},
        "other-length": {"act, length": "act, 8"},
        "new-adam-each-step": {"optimiser.descend": "Adam(optimiser.alpha).descend"},
    },
    variants=[
        """
        actor, critic = networks
        for _ in range(updates):
            h = collector.collect(lambda x: rng.gumbel(forward(actor, x)).argmax(axis=1), length)
            v, ahead = (forward(critic, x).squeeze(-1) for x in (h.states, h.next_states))
            A = gae_advantages(h.rewards, v, ahead, h.terminated, h.truncated, gamma, lam)
            x, a = h.states.reshape(A.size, -1), h.actions.ravel()
            w, y = standardise_weights(A.ravel()), (A + v).ravel()
            g = grad(
                lambda p: actor_critic_loss(p, x, a, w, y) + entropy_loss(forward(p[0], x), beta)
            )((actor, critic))
            actor, critic = optimiser.descend((actor, critic), g)
        return [actor, critic]
        """,
        {"np.concatenate(x)": "np.concatenate(x.swapaxes(0, 1))"},
        {
            "flags[1]": "flags[0] | flags[1]",
            "for _ in": "adams = Adam(optimiser.alpha), Adam(optimiser.alpha)\nfor _ in",
            "optimiser.descend(networks, grad(loss)(networks, *batch))": (
                "tuple(map(Adam.descend, adams, networks, grad(loss)(networks, *batch)))"
            ),
        },
    ],
    advice=ADVICE
    | {"short": f"{ADVICE['short']} Are all four arrays flattened in the same order?"},
)
