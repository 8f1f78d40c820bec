"""Ways to call a student's policy-gradient code, and exact scores in a harbour."""

from collections.abc import Callable, Sequence
from typing import Any

import gymnasium as gym
import numpy as np

from rl_helpers.checking.finding import Misstep
from rl_helpers.checking.plain import numeric
from rl_helpers.checking.task import Solution
from rl_helpers.harbour import Harbour
from rl_helpers.judging.shared.actor_critic_run import REHEARSED, Rows, Run, unblank
from rl_helpers.judging.shared.draws import abnormal
from rl_helpers.judging.shared.logits import log_softmax, softmax
from rl_helpers.judging.shared.loop_faults import OtherNoise, OtherRows, OtherWeights
from rl_helpers.judging.shared.optimisers import Span, agrees
from rl_helpers.judging.shared.witness import Want, Wants, flat, setting
from rl_helpers.mdp import MDP
from rl_helpers.worlds.trail import every_trace

ASKED = 200  # times that a wrong policy is asked again
CALLS = "reinforce_weights", "reinforce_loss", "gaussian_log_policy"


class RewardsAsWeights(Misstep):
    """You weight each step by its own reward alone. Its weight comes from `reinforce_weights`."""


def one_or_all_traces(estimator: Solution, *arguments: Any) -> Any:
    """An estimate from one trace or, given `(mdp, features, theta, gamma)`, its exact mean."""
    if not isinstance(arguments[0], MDP):
        return estimator(*arguments)
    mdp, features, theta, gamma = arguments
    policy = softmax(features @ theta, axis=1)
    scores = np.einsum("si,sab->saib", features, np.eye(mdp.n_actions) - policy[:, None])
    mean: Any = 0
    for chance, states, actions, rewards in every_trace(mdp, policy):
        estimate = estimator(scores[states[:-1], actions], rewards, gamma)
        if numeric(estimate) is None or np.shape(estimate) != theta.shape:
            return estimate
        mean += chance * np.asarray(estimate)
    return mean


def _surrogate_run(
    learn: Solution,
    parts: dict[str, Any],
    arguments: tuple[Any, ...],
    confirm_draws: Callable[[Run, Rows], None],
    gradient: Callable[[Any, Rows, np.ndarray], Any],
) -> Run:
    """`gradient(parts, rows, weights)` is that of the weighted sum of log-probabilities."""
    envs, _, optimiser, gamma, updates, _ = arguments

    def right(rows: Rows, weights: np.ndarray, at: Any) -> np.ndarray:
        return -flat(gradient(at, rows, weights)) / envs.num_envs

    def fits(rows: Rows, span: Span, got: np.ndarray) -> bool:
        """A constant baseline is allowed, and each part may step from where the last left it."""
        for at in (run.start, run.descent.now)[: 2 - run.fresh]:
            due = right(rows, _weights(rows, gamma), at)[slice(*span)]
            if agrees(got, due):
                return True
            tilt = right(rows, np.ones(len(rows.times)), at)[slice(*span)]
            if got.size > 2 and agrees(got, due + (got - due) @ tilt / (tilt @ tilt) * tilt):
                return True
        return False

    def confirm(span: Span, got: np.ndarray) -> None:
        *earlier, rows = map(Rows.of, run.batches)
        rows = next((x for x in earlier if fits(x, span, got)), rows)
        if run.fresh:
            confirm_draws(run, rows)
        if not fits(rows, span, got):
            run.descent.confirm_gradient(
                span,
                got,
                right(rows, _weights(rows, gamma), run.start),
                CALLS,
                lambda: {(RewardsAsWeights,): right(rows, rows.rewards, run.start)},
            )
        run.witness.clear(*CALLS)

    def wants(describe: Callable[[Rows], list[Want | None]]) -> Wants:
        return lambda *_: describe(Rows.of(run.batches[0])) if len(run.batches) == 1 else []

    def actions(rows: Rows) -> Want:
        return Want(rows.actions, "the actions of this update", OtherRows, any_order=True)

    def for_weights(rows: Rows) -> list[Want | None]:
        rewards = Want(rows.rewards, "the rewards of this update", OtherRows, any_order=True)
        times = Want(rows.times, "each step's time in its episode", OtherRows, any_order=True)
        return [rewards, times, setting("gamma", gamma)]

    def for_loss(rows: Rows) -> list[Want | None]:
        weights = Want(_weights(rows, gamma), "the steps' weights", OtherWeights, any_order=True)
        logits = rows.states @ run.start[0]
        made = Want(logits, "the steps' logits", also=(log_softmax(logits),), any_order=True)
        return [made, actions(rows), weights, Want(envs.num_envs, "the number of episodes")]

    def for_density(rows: Rows) -> list[Want | None]:
        means = Want(rows.states @ run.start[0], "the steps' mean actions", any_order=True)
        return [means, Want(run.start[-1], "the current `log_std`"), actions(rows)]

    run = Run(learn, parts, optimiser, updates, confirm)
    run.follow_episodes(uneven=not isinstance(envs.single_action_space, gym.spaces.Box))
    run.witness.audit("reinforce_weights", wants(for_weights))
    run.witness.audit("reinforce_loss", wants(for_loss))
    run.witness.audit("gaussian_log_policy", wants(for_density))
    return run


def _weights(rows: Rows, gamma: float) -> np.ndarray:
    """What is left of each episode's discounted return, as seen from its start."""
    paid, starts = gamma**rows.times * rows.rewards, np.flatnonzero(rows.times == 0)
    ends = np.append(starts[1:], len(paid))
    so_far = np.append(0, paid.cumsum())
    return np.repeat(so_far[ends], ends - starts) - so_far[:-1]


def _rehearsed(watched: Callable[..., Any], learn: Solution, *arguments: Any) -> Any:
    envs, params, optimiser, gamma, _, rng = arguments
    watched(learn, envs, *unblank(params, optimiser, rng), gamma, REHEARSED, rng)
    return watched(learn, *arguments)


def watched_reinforce(learn: Solution, *arguments: Any) -> Any:
    """Run `reinforce`, and confirm its actions and its gradients."""
    return _rehearsed(_reinforce, learn, *arguments)


def _reinforce(learn: Solution, *arguments: Any) -> Any:
    def confirm_draws(run: Run, rows: Rows) -> None:
        run.confirm_draws(rows.states, rows.actions)

    def gradient(at: Any, rows: Rows, weights: np.ndarray) -> np.ndarray:
        policy = softmax(rows.states @ at[0], axis=1)
        return (weights * rows.states.T) @ (np.eye(policy.shape[1])[rows.actions] - policy)

    run = _surrogate_run(learn, {"`theta`": arguments[1]}, arguments, confirm_draws, gradient)
    with run.witness:
        run.audit_draws(lambda parts, states: states @ parts[0])
        return run.finish(learn(*arguments))


def _misdrawn(run: Run, states: np.ndarray, fault: type[Misstep], text: str) -> Misstep:
    """Ask a wrong policy for many more actions, to tell its mean from its spread."""
    if fault is not OtherNoise:
        return run.misdrawn(fault, text, stale=False)
    draws = np.array([run.policy(states) for _ in range(ASKED)], dtype=float)
    (gain, log_std), (first_gain, first_log_std) = run.start, run.descent.first
    noise = np.concatenate(draws - draws.mean(axis=0)) * (ASKED / (ASKED - 1)) ** 0.5

    def centred_on(gain: np.ndarray) -> bool:
        gaps = draws.mean(axis=0) - states @ gain
        return bool(np.mean(gaps**2) <= 1e-12 + 2 * np.mean(noise**2) / ASKED)

    if not centred_on(gain):
        stale = centred_on(first_gain)
        text = "your actions are not centred on `states @ gain`, for the latest `gain`."
        return run.misdrawn(fault, text + " They are for the first one." * stale, stale)
    found = abnormal("actions", noise, np.exp(log_std), "their mean") or (fault, text)
    return run.misdrawn(*found, stale=not abnormal("", noise, np.exp(first_log_std), ""))


def watched_gaussian(learn: Solution, *arguments: Any) -> Any:
    """Run `gaussian_reinforce`, and confirm its actions and its gradients."""
    return _rehearsed(_gaussian, learn, *arguments)


def _gaussian(learn: Solution, *arguments: Any) -> Any:
    def confirm_draws(run: Run, rows: Rows) -> None:
        gain, log_std = run.start
        noise = rows.actions - rows.states @ gain
        if found := abnormal("actions", noise, np.exp(log_std), "`states @ gain`"):
            raise _misdrawn(run, rows.states[rows.times == 0], *found)

    def gradient(at: Any, rows: Rows, weights: np.ndarray) -> Any:
        std = np.exp(at[1])
        z = (rows.actions - rows.states @ at[0]) / std
        return (weights * rows.states.T) @ (z / std), weights @ (z**2 - 1)

    parts = dict(zip(["`gain`", "`log_std`"], arguments[1]))
    run = _surrogate_run(learn, parts, arguments, confirm_draws, gradient)
    with run.witness:
        return run.finish(learn(*arguments))


def mooring_return(harbour: Harbour, gamma: float, params: Sequence[np.ndarray]) -> float:
    """J when actions are normal around `state @ gain`. `params` is `(gain, log_std)`."""
    gain, log_std = params
    noise, motor = np.diag(np.exp(2 * log_std)), harbour.motor
    loop = np.eye(2) + gain @ motor
    # Costs are quadratic, so the state's second moments are all that need be followed.
    moments, total = np.eye(2) / 2, 0.0
    for t in range(harbour.steps):
        effort = np.trace(gain.T @ moments @ gain + noise)
        moments = loop.T @ moments @ loop + motor.T @ noise @ motor
        total -= gamma**t * (np.trace(moments) + harbour.fuel * effort)
    return float(total)


def best_mooring_return(harbour: Harbour, gamma: float) -> float:
    """The most that any policy can earn, even one that knows the time."""
    to_go = 0.0  # the cost of the remaining steps from an offset of length 1
    for _ in range(harbour.steps):
        weight = 1 + gamma * to_go
        to_go = weight * harbour.fuel / (harbour.fuel + weight * harbour.power**2)
    return -to_go
