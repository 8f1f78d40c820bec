"""Witness a Q-learning loop, for the faults that its final values would hide or could not name."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import gymnasium as gym
import numpy as np

from rl_helpers.checking.finding import Misstep
from rl_helpers.checking.plain import numeric
from rl_helpers.checking.stand_ins import watching_method
from rl_helpers.checking.task import Solution
from rl_helpers.dqn import Batch, ReplayBuffer, Settings
from rl_helpers.judging.shared import loop_faults as faults
from rl_helpers.judging.shared.optimisers import Descent, Frozen, Span, agrees
from rl_helpers.judging.shared.sites import Blame, Site
from rl_helpers.judging.shared.stepping import (
    GREEDY,
    STEP,
    Table,
    Transition,
    WatchedEnv,
    rehearsed,
)
from rl_helpers.judging.shared.witness import Want, brief, flat, legible, same, setting
from rl_helpers.networks import Network, forward

SHORT = 46  # steps, of a dozen episodes or more
PATIENCE = 30  # steps for which a loop may put off its learning, as to the end of an episode


class TooManyUpdates(Misstep):
    """Your loop learns more often than the task asks."""


class TooFewUpdates(Misstep):
    """Your loop learns less often than the task asks."""


class OtherSchedule(Misstep):
    """Your loop learns on other steps than the task asks."""


class OtherReplay(Misstep):
    """Your replay is not the task's. Make one buffer, of `settings.capacity`, add every transition
    to it once, and draw a batch of `settings.batch_size` for every step of Adam."""


class ActsOnOtherValues(Misstep):
    """You do not choose actions by the latest parameters' values of the current state."""


class NotGreedy(Misstep):
    """Your actions are not ε-greedy: you leave the best action even when `epsilon` is 0."""


class Backlog:
    """The transitions that a loop has yet to pass on to a function. It must pass each once."""

    def __init__(
        self, env: WatchedEnv, name: str, *kinds: type[Misstep], describe: Any = None
    ) -> None:
        self._env, self._witness, self._name, self._describe = env, env.witness, name, describe
        self._twice, self._never = kinds
        self._waiting: list[Transition] = []
        self.taken: Any = None  # the latest that was passed on

    def add(self, transition: Transition) -> None:
        self._waiting.append(transition)
        if self.taken and self._waiting[0].number < transition.number - PATIENCE:
            self.confirm_end()

    def confirm_end(self) -> None:
        for first in self._waiting[:1]:
            text = f"You never pass this to `{self._name}`:\n  {first}"
            site = self._witness.sites.get(self._name)
            raise (site.conditions() if site else Blame()).on(self._never, text)

    def wants(self, *given: Any) -> list[Want | None]:
        """Nothing, if the transition given is waiting. Otherwise, that it be the latest."""
        if not self._waiting:
            text = f"you call `{self._name}` once too often."
            raise self._witness.says(self._twice, text, blame=self._witness.here().conditions())
        for i in reversed(range(len(self._waiting))):
            wants = self._env.wants(self._waiting[i], self._describe, binding=True)
            if all(x.met_by(y) for x, y in zip(wants, given) if x.binding and legible(y)):
                self.taken = self._waiting.pop(i)
                return [None] * len(wants)
        self.taken = self._waiting.pop()
        return [*self._env.wants(self.taken, self._describe, binding=True)]


class Choices:
    """The values by which each step's action was chosen, if `choose_action` was asked."""

    def __init__(self, env: WatchedEnv, epsilon: float, values: Callable[..., Any]) -> None:
        """`values` maps some parameters and a state to those of the actions."""
        self._env, self._of, self._epsilon = env, values, epsilon
        self._witness = witness = env.witness
        self._values: dict[int, tuple[np.ndarray, Site]] = {}

        def wants(values: Any, *_: Any) -> list[Want | None]:
            if legible(values):
                self._values[witness.round + 1] = (
                    flat(values).copy(),
                    witness.sites["choose_action"],
                )
            return [None, setting("epsilon", epsilon, binding=True)]

        witness.audit("choose_action", wants, ahead=1)

    def confirm_greedy(self, t: Transition, allowed: list[Any]) -> None:
        """For a loop that makes its own choice, or does not take the one that it was given."""
        if self._epsilon or not legible(t.action):
            return
        rows = [self._of(params, t.state) for params in allowed]
        if not any(same(row[t.action], row.max()) for row in rows):
            text = f"`epsilon` is 0, but you take action {t.action}, which is not the best."
            blame = self._witness.here().sources(0)
            raise self._witness.doubt(STEP) or self._witness.says(NotGreedy, text, blame=blame)

    def confirm(
        self, state: Any, last: Transition | None, allowed: list[Any], older: list[Any]
    ) -> None:
        """For the step after `last`. A loop may choose a step ahead, so more than the latest
        parameters are `allowed`.
        """
        step = last.number + 1 if last else 1
        if step not in self._values:
            return
        values, site = self._values.pop(step)
        if any(same(values, self._of(params, state)) for params in allowed):
            return
        want = Want(self._of(allowed[0], state), "", ActsOnOtherValues)
        known = [*self._env.current(want, lambda s: self._of(allowed[0], s), last).alike()]
        known += [Want(self._of(params, state), "", faults.StaleParameters) for params in older]
        like = next((x for x in known if x.met_by(values)), want)
        text = (
            f"you choose by the values {brief(values)}. By the latest parameters, those of the "
            f"current state are {brief(want.value)}."
        )
        blame = self._witness.blame(site, like, 0)
        raise self._witness.says(like.fault, text, step - self._witness.round, blame)


def watched_linear(learn: Solution, env: gym.Env, features: Any, *arguments: Any) -> Any:
    """Run `linear_q_learning`, and confirm its steps, what it learns from and what it acts on."""
    phi, budget, alpha, gamma, epsilon, rng = arguments

    def run(world: WatchedEnv, steps: int) -> Any:
        first = phi if steps == budget else rng.normal(size=phi.shape).round(1)
        settings = alpha, gamma, epsilon * (steps > GREEDY), rng
        return _linear(learn, world, features, first, steps, *settings)

    return rehearsed(learn, env, budget, SHORT, run)


def _linear(learn: Solution, world: WatchedEnv, features: Any, *arguments: Any) -> Any:
    phi, _, alpha, gamma, epsilon, _ = arguments
    witness, first = world.witness, phi.copy()
    backlog = Backlog(world, "semi_gradient_step", TooManyUpdates, TooFewUpdates, describe=features)
    weights: list[tuple[int, np.ndarray]] = []  # given to an update or returned by it, by step
    tables: list[np.ndarray] = []  # that updates at every step lead to

    def revised(table: np.ndarray, t: Transition) -> np.ndarray:
        backlog.add(t)
        tables.append(table.copy())
        choices.confirm_greedy(t, [*tables, *(x for _, x in weights)])
        x, ahead = features(t.state), 0 if t.terminated else (features(t.successor) @ table).max()
        table[:, t.action] += alpha * (t.reward + gamma * ahead - x @ table[:, t.action]) * x
        return table

    def keep(table: Any) -> None:
        if legible(table) and np.shape(table) == phi.shape:
            weights.append((witness.round, np.array(table)))

    def wants(table: Any, *given: Any) -> list[Want | None]:
        start = None if weights else setting("phi", first, binding=True)
        keep(table)
        transition = backlog.wants(*given)
        discount = setting("gamma", gamma, binding=not backlog.taken.terminated)
        return [start, *transition, setting("alpha", alpha, binding=True), discount]

    def updated(result: Any) -> None:
        t = backlog.taken
        if recent := [table for step, table in weights[::-1] if step >= t.number - 1]:
            choices.confirm(t.state, t.previous, recent, [first])
        keep(result)

    def confirm_table(result: Any) -> None:
        """Updates may be put off, and made together. If they are not, one table is right."""
        got, early = numeric(result), witness.doubt(STEP)
        if got is None or got.shape != phi.shape or np.allclose(got, online.now, 0, 1e-4):
            return
        online.confirm(result)
        if not early or (not backlog.taken and type(early) is faults.OtherUpdate):
            raise witness.doubt(STEP) or faults.OtherUpdate

    online = Table(world, phi, revised)
    with witness:
        choices = Choices(world, epsilon, lambda table, s: features(s) @ table)
        witness.audit("semi_gradient_step", wants, then=updated)
        result = learn(world, features, *arguments)
        world.confirm_budget()
        if witness.attentive:
            if backlog.taken:
                backlog.confirm_end()
            confirm_table(result)
    return result


def watched_dqn(
    train: Solution, env: gym.Env, network: Network, settings: Settings, rng: Any
) -> Any:
    """Run `train_dqn`, and confirm what it stores, what it acts on, and each step of Adam."""

    def run(world: WatchedEnv, steps: int) -> Any:
        if steps == settings.steps:
            return _dqn(train, world, network, settings, rng)
        # Renewals then fall before, on and after a step with learning.
        short = replace(settings, steps=steps, batch_size=6, learn_every=4, copy_every=7)
        short = replace(short, epsilon=settings.epsilon * (steps > GREEDY))
        return _dqn(train, world, network, short, rng)

    return rehearsed(train, env, settings.steps, SHORT, run)


def _dqn(train: Solution, world: WatchedEnv, network: Network, settings: Settings, rng: Any) -> Any:
    witness = world.witness
    backlog = Backlog(world, "memory.add", OtherReplay, OtherReplay)
    frozen = Frozen(witness, "dqn_gradient", settings.copy_every)
    memories: set[ReplayBuffer] = set()
    batches: list[Batch] = []  # drawn since the last step of Adam
    learned: list[int] = []  # the steps at which Adam took one

    def acting(*_: Any) -> None:
        if "dqn_gradient" in witness.sites and not learned:
            text = "you have a gradient, but have not called `descend`."
            raise witness.says(faults.NoAdam, text, blame=witness.sites["dqn_gradient"].changes(0))
        older = [params for _, params in frozen.versions]
        choices.confirm(world.now, world.last, [descent.now[0], *older[-1:]], older)
        since = witness.round - max(learned[-1:] or [settings.batch_size])  # it may await a batch
        if since > settings.learn_every:
            text = f"you have taken no step of Adam for {since} steps."
            text += f" `learn_every` is {settings.learn_every}."
            site = witness.sites.get("the network")
            blame = site.conditions() if site else witness.here().unreached("descend")
            raise witness.says(TooFewUpdates, text, blame=blame)

    def added(memory: ReplayBuffer, *given: Any) -> None:
        if not witness.attentive:
            return
        memories.add(memory)
        witness.mark("memory.add")
        if memory.capacity != settings.capacity or len(memories) > 1:
            text = f"you add to a new buffer, of capacity {memory.capacity}."
            raise witness.says(OtherReplay, text, blame=witness.here().maker())
        names = "state", "action", "reward", "next_state", "terminated"
        witness.compare("memory.add", dict(zip(names, given)), backlog.wants(*given))

    def sampled(memory: ReplayBuffer, size: int, _rng: Any, batch: Batch) -> None:
        if size not in (settings.batch_size, min(settings.batch_size, len(memory))):
            text = f"you draw {size} transitions, not {settings.batch_size}."
            raise witness.says(OtherReplay, text)
        batches[:] = [batch]

    def bias_gradient(target: Network) -> np.ndarray:
        """By the last biases, which shows the error of every action."""
        h, n = batches[0], len(batches[0].actions)
        best = forward(target, h.next_states).max(axis=1)
        errors = forward(descent.now[0], h.states)[np.arange(n), h.actions] - h.rewards
        errors -= settings.gamma * np.where(h.terminated, 0, best)
        return np.bincount(h.actions, errors, len(network[-1][1])) / n

    def renewals() -> list[int]:
        """The steps that may have left the copy. One may be made before or after learning."""
        first = learned[0] % settings.learn_every  # the step that the loop numbers 0
        if first > 1:
            text = (
                f"you take your first step of Adam. `learn_every` is {settings.learn_every}, and "
                f"this step's number, {learned[0] - 1} or {learned[0]}, is not a multiple of it."
            )
            raise witness.says(OtherSchedule, text, blame=witness.here().conditions())
        now = witness.round
        last = now - 1 - (now - 1 - first) % settings.copy_every
        return [last, last - 1] + [now] * (now == last + settings.copy_every)

    def stepped(span: Span, gradient: Any) -> None:
        if not witness.attentive or span[1] < descent.vector.size:
            return
        if learned and (gap := witness.round - learned[-1]) < settings.learn_every:
            text = f"you take a step of Adam {gap} step(s) after the last."
            text += f" `learn_every` is {settings.learn_every}."
            raise witness.says(TooManyUpdates, text, blame=witness.here().conditions())
        if not batches:
            raise witness.says(OtherReplay, "you take a step of Adam without drawing a batch.")
        learned.append(witness.round)
        frozen.offer(descent.now[0])
        got = flat(gradient)[-len(network[-1][1]) :]
        if not frozen.identify(lambda target: agrees(got, bias_gradient(target)), *renewals()):
            right = bias_gradient(frozen.params)
            raise descent.disputed("the last layer's biases", got, right, ("dqn_gradient",))
        witness.clear("dqn_gradient")
        batches.clear()

    def wants(*_: Any) -> list[Want | None]:
        latest = Want(descent.now[0], "the latest network")
        drawn = Want(batches[0], "the batch that you have just drawn") if batches else None
        return [latest, None, drawn, setting("gamma", settings.gamma)]

    def acted(t: Transition) -> None:
        backlog.add(t)
        choices.confirm_greedy(t, [descent.now[0], *(params for _, params in frozen.versions)])

    world.before_step, world.after_step = acting, acted
    with (
        witness,
        watching_method(ReplayBuffer, "add", added),
        watching_method(ReplayBuffer, "sample", sampled),
    ):
        choices = Choices(world, settings.epsilon, forward)
        descent = Descent(witness, {"the network": network}, [settings.alpha], stepped)
        witness.audit("dqn_gradient", wants)
        result = train(world, network, settings, rng)
        world.confirm_budget()
        if witness.attentive:
            backlog.confirm_end()
        most = settings.steps // settings.learn_every
        descent.confirm_end(result, most - settings.batch_size // settings.learn_every, most + 1)
    return result
