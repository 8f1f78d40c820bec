"""Witness an actor-critic loop, which would learn in spite of many faults.

The checks' networks have no hidden layer, so each right gradient has a closed form.
"""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np

from rl_helpers.checking.finding import Misstep
from rl_helpers.checking.task import Solution
from rl_helpers.judging.shared import loop_faults as faults
from rl_helpers.judging.shared.actor_critic_run import (
    REHEARSED,
    Rows,
    Run,
    Steps,
    actor_critic_run,
    from_stretch,
    linear_gradient,
    unblank,
)
from rl_helpers.judging.shared.logits import log_softmax
from rl_helpers.judging.shared.optimisers import Known, Span, agrees
from rl_helpers.judging.shared.witness import Want, flat, legible, setting
from rl_helpers.networks import forward
from rl_helpers.rollouts import Stretch

CALLS = "episode_weights", "gae_advantages", "actor_critic_loss", "entropy_loss"
SLIPS = (
    *(faults.TruncationIgnored, faults.TruncationTerminates, faults.FlagsSwapped),
    *(faults.RawWeights, faults.StandardisedTargets, faults.AdvantagesAsTargets),
    *(faults.StatesShifted, faults.EntropyIgnored, faults.EntropyPunished),
)


def _batch_wants(steps: Steps, *names: str, **alike: Any) -> list[Want | None]:
    """`names` are for the weights and targets. `alike` has what known faults would pass."""
    meanings = "the states of this update's steps", "the actions of this update", *names
    kinds = faults.OtherRows, faults.OtherRows, faults.OtherWeights, faults.OtherWeights
    wants = [
        Want(column, meaning, kind, any_order=True, alike=alike.get(name, tuple))
        for name, column, meaning, kind in zip(steps._fields, steps, meanings, kinds)
    ]
    return [None, *wants]


def _as_passed(run: Run, gradient: Callable[[Steps], Any]) -> dict[Known, Any]:
    """The gradient for the arrays that the loss was given, if each held the right numbers."""
    passed = run.witness.passed.get("actor_critic_loss", [])[1:5]
    if run.witness.doubt(*CALLS) or len(passed) != 4 or not legible(passed):
        return {}
    steps = Steps(*map(np.asarray, passed))
    fit = steps.states.ndim == 2 and {x.shape for x in steps[1:]} == {steps.states.shape[:1]}
    return {(faults.RowsMisaligned,): gradient(steps)} if fit else {}


def watched_episodic(learn: Solution, *arguments: Any) -> Any:
    """Rehearse `episodic_actor_critic`, with another `n`. Then run it."""
    envs, networks, optimiser, n, baseline, gamma, _, rng = arguments
    others = unblank(networks, optimiser, rng)
    _episodic(learn, envs, *others, n + 1, baseline, gamma, REHEARSED, rng)
    return _episodic(learn, *arguments)


def _episodic(learn: Solution, *arguments: Any) -> Any:
    _, networks, optimiser, n, baseline, gamma, updates, _ = arguments

    def batch(rows: Rows, baseline: bool = baseline) -> Steps:
        v, ahead = forward(run.start[1], np.stack([rows.states, rows.next_states]))[..., 0]
        y = rows.rewards + gamma * ~rows.terminated * ahead
        last = np.append(rows.times[1:] == 0, True)
        for _ in range(n - 1):
            y = np.where(last, y, rows.rewards + gamma * np.roll(y, -1))
        return Steps(rows.states, rows.actions, gamma**rows.times * (y - baseline * v), y)

    def gradient(steps: Steps) -> Any:
        return linear_gradient(run.start, steps, 0)

    def confirm(span: Span, got: np.ndarray) -> None:
        *earlier, rows = map(Rows.of, run.batches)
        fits = (x for x in earlier if agrees(got, flat(gradient(batch(x)))[slice(*span)]))
        rows = next(fits, rows)
        if run.fresh:
            run.confirm_draws(rows.states, rows.actions)
        steps = batch(rows)

        def lookalikes() -> dict[Known, Any]:
            shifted = gradient(steps._replace(states=rows.next_states))
            known: dict[Known, Any] = {(faults.StatesShifted,): shifted}
            known[faults.BaselineIgnored,] = gradient(batch(rows, not baseline))
            return known | ({} if agrees(got, flat(shifted)) else _as_passed(run, gradient))

        run.descent.confirm_gradient(span, got, gradient(steps), CALLS, lookalikes)
        run.witness.clear(*CALLS)

    def for_weights(*_: Any) -> list[Want | None]:
        settings = setting("n", n), setting("baseline", baseline), setting("gamma", gamma)
        actor = Want(run.start[0], "the actor")
        return [Want(run.start[1], "the latest critic", alike=lambda: [actor]), None, *settings]

    def for_loss(*_: Any) -> list[Want | None]:
        if len(run.batches) != 1:
            return []
        episodes = run.batches[0]

        def states() -> list[Want]:
            every = np.concatenate([h.states for h in episodes])
            return [Want(every, "every state that was visited", faults.LastStateKept)]

        meanings = "the weights of those steps", "the targets of those steps"
        return _batch_wants(batch(Rows.of(episodes)), *meanings, states=states)

    run = actor_critic_run(learn, networks, optimiser, updates, confirm)
    with run.witness:
        run.follow_episodes()
        run.witness.audit("episode_weights", for_weights)
        run.witness.audit("actor_critic_loss", for_loss)
        return run.finish(learn(*arguments))


def _gradient_with(kinds: Known, networks: Any, h: Stretch, *settings: float) -> Any:
    """The gradient of a loop that has these faults."""
    gamma, lam, beta = settings
    ended, cut = h.terminated, h.truncated
    flags = {
        faults.TruncationIgnored: (ended, ended),
        faults.TruncationTerminates: (ended | cut, cut),
        faults.FlagsSwapped: (cut, ended),
    }
    ended, cut = next((x for kind, x in flags.items() if kind in kinds), (ended, cut))
    steps, raw = from_stretch(networks[1], h._replace(terminated=ended, truncated=cut), gamma, lam)
    columns: dict[type[Misstep], dict[str, Any]] = {
        faults.RawWeights: {"weights": raw},
        faults.StandardisedTargets: {"targets": steps.targets - raw + steps.weights},
        faults.AdvantagesAsTargets: {"targets": raw},
        faults.StatesShifted: {"states": np.concatenate(h.next_states)},
    }
    for kind in kinds:
        steps = steps._replace(**columns.get(kind, {}))
        beta *= {faults.EntropyIgnored: 0, faults.EntropyPunished: -1}.get(kind, 1)
    return linear_gradient(networks, steps, beta)


def watched_actor_critic(learn: Solution, *arguments: Any) -> Any:
    """Rehearse `actor_critic`. Then run it."""
    collector, networks, optimiser, _, rng, *settings = arguments
    others = unblank(networks, optimiser, rng)
    _in_stretches(learn, collector, *others, REHEARSED, rng, *settings)
    return _in_stretches(learn, *arguments)


def _in_stretches(learn: Solution, *arguments: Any) -> Any:
    collector, networks, optimiser, updates, _, length, gamma, lam, beta = arguments

    def confirm(span: Span, got: np.ndarray) -> None:
        stretch, networks = run.batches[-1], run.start
        steps, raw = from_stretch(networks[1], stretch, gamma, lam)
        if run.fresh:
            run.confirm_draws(steps.states, steps.actions)
        if raw.std() < 0.02:
            return  # the right ways of guarding a division by so little disagree

        def gradient(*kinds: type[Misstep]) -> Any:
            return _gradient_with(kinds, networks, stretch, gamma, lam, beta)

        def lookalikes() -> dict[Known, Any]:
            every = [*combinations(SLIPS, 1), *combinations(SLIPS, 2)]
            known: dict[Known, Any] = {kinds: gradient(*kinds) for kinds in every}
            if any(agrees(got, flat(x)[slice(*span)]) for x in known.values()):
                return known
            return _as_passed(run, lambda steps: linear_gradient(networks, steps, beta))

        right = linear_gradient(networks, steps, beta)
        run.descent.confirm_gradient(span, got, right, CALLS, lookalikes)
        run.witness.clear(*CALLS)

    def for_advantages(*_: Any) -> list[Want | None]:
        if not run.batches:
            return []
        h = run.batches[-1]
        v, ahead = forward(run.start[1], np.stack([h.states, h.next_states]))[..., 0]

        def values(name: str, right: np.ndarray, *also: np.ndarray) -> Want:
            def alike() -> list[Want]:
                first = forward(run.descent.first[1], getattr(h, name))[..., 0]
                return [Want(first, "those of the first critic", faults.StaleParameters)]

            meaning = f"the latest critic's values of `{name}`"
            return Want(right, meaning, faults.OtherValues, also, alike=alike)

        return [
            Want(h.rewards, "the stretch's rewards"),
            values("states", v),
            values("next_states", ahead, ahead * ~h.terminated),
            Want(h.terminated, "the stretch's `terminated`"),
            Want(h.truncated, "the stretch's `truncated`", also=(h.terminated | h.truncated,)),
            setting("gamma", gamma),
            setting("lam", lam),
        ]

    def for_loss(*_: Any) -> list[Want | None]:
        if not run.batches:
            return []
        steps, raw = from_stretch(run.start[1], run.batches[-1], gamma, lam)
        plain = [Want(raw, "the advantages as they come", faults.OtherWeights)]
        meanings = "the standardised advantages", "the advantages plus the values"
        wants = _batch_wants(steps, *meanings, weights=plain.copy, targets=plain.copy)
        return wants if raw.std() >= 0.02 else wants[:3]

    def for_entropy(*_: Any) -> list[Want | None]:
        if not run.batches:
            return []
        logits = forward(run.start[0], np.concatenate(run.batches[-1].states))
        want = Want(logits, "the actor's logits", also=(log_softmax(logits),), any_order=True)
        return [want if logits.any() else None, setting("beta", beta)]

    run = actor_critic_run(learn, networks, optimiser, updates, confirm)
    with run.witness:
        run.follow(collector, length)
        run.witness.audit("gae_advantages", for_advantages)
        run.witness.audit("actor_critic_loss", for_loss)
        run.witness.audit("entropy_loss", for_entropy)
        return run.finish(learn(*arguments))
