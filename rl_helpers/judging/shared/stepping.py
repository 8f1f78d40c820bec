"""Witness a loop that takes one step at a time, in one environment."""

import ast
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from rl_helpers.checking.finding import Misstep
from rl_helpers.checking.task import Solution
from rl_helpers.explaining.recording import written
from rl_helpers.judging.shared import loop_faults as faults
from rl_helpers.judging.shared.counting import never_cleared, too_few
from rl_helpers.judging.shared.sites import Blame
from rl_helpers.judging.shared.witness import Want, Witness, brief, same

IDLE_RESETS = 50
GREEDY = 10  # steps, at most, of the runs in which a learner is told not to explore
STEP, RESET = "step", "reset"  # the names of their sites, and the topic of doubts about steps


class Transition(NamedTuple):
    number: int
    state: Any
    action: Any
    reward: float
    successor: Any
    terminated: bool
    truncated: bool
    previous: "Transition | None" = None

    def __str__(self) -> str:
        end = ", terminated" * self.terminated + ", truncated" * self.truncated
        return (
            f"step {self.number}: state {brief(self.state)}, action {brief(self.action)} → "
            f"reward {self.reward:.5g}, state {brief(self.successor)}{end}"
        )


class WatchedEnv(gym.Wrapper):
    """Keeps the latest transitions, and objects to steps and resets that are out of turn.

    Where a loop's result is judged exactly, most objections are only doubts. For a learner, they
    are `binding`.
    """

    def __init__(
        self, env: gym.Env, witness: Witness, budget: int | None = None, binding: bool = False
    ) -> None:
        super().__init__(env)
        self.witness, self.budget, self.binding = witness, budget, binding
        self.now: Any = None
        self.last: Any = None
        self.episodes = 0  # in which a step has been taken
        self.midway = False
        self.before_step: Callable[[Any], None] | None = None
        self.after_step: Callable[[Transition], None] | None = None
        self._recent: deque[Transition | str] = deque(maxlen=4)
        self.resets = 0  # since the last step
        self._seeds: dict[int, int] = {}  # and the episode that each began
        witness.scene = self._scene

    def reset(self, **options: Any) -> Any:
        self.resets += 1
        if self.resets > IDLE_RESETS:
            text = f"you go on to reset {IDLE_RESETS} times without taking another step."
            site = self.witness.here()
            stepping = self.witness.sites.get(STEP, site)
            tests = [*stepping.loops[:0:-1], *stepping.guards]
            flags = [x for node in tests for x in site.code.feeding(getattr(node, "test", node))]
            blame = site.blame(*tests, *flags, remark=never_cleared(stepping))
            raise self.witness.says(faults.OnlyResets, text, blame=blame)
        seed = options.get("seed")
        if seed is not None and self._seeds.setdefault(seed, self.episodes) != self.episodes:
            raise self.witness.says(faults.SameSeed, f"you reset with the seed {seed} once more.")
        self.now, info = self.env.reset(**options)
        if self.witness.attentive:
            self.witness.mark(RESET)
            self._recent.append(f"reset → state {brief(self.now)}")
        return self.now, info

    def step(self, action: Any) -> Any:
        witness, last = self.witness, self.last
        witness.mark(STEP)
        if self.midway and self.resets:  # a reset is harmless unless another step follows
            self._object(faults.EarlyReset, "you start a new episode, but the last had not ended.")
        if last and not self.midway and not self.resets:
            flag = "terminated" if last.terminated else "truncated"
            self._object(faults.NoReset, f"you step without a reset, but the last step was {flag}.")
        if witness.attentive and self.before_step:
            self.before_step(action)
        if witness.round == self.budget:
            raise witness.overrun(faults.TooManySteps, "step", "steps", witness.round, ahead=1)
        state, reward, terminated, truncated, info = self.env.step(action)
        witness.round += 1
        previous = last._replace(previous=None) if last and witness.attentive else None
        self.last = Transition(
            witness.round, self.now, action, float(reward), state, terminated, truncated, previous
        )
        self.episodes += not self.midway
        self.now, self.midway, self.resets = state, not (terminated or truncated), 0
        self._recent.append(self.last)
        if witness.attentive and self.after_step:
            self.after_step(self.last)
        return state, reward, terminated, truncated, info

    @property
    def ready(self) -> bool:
        """Whether an episode is running."""
        return self.midway or self.resets > 0

    def current(self, want: Want, of: Callable[[Any], Any], last: Transition | None) -> Want:
        """`want` is made by `of` from the state that came after `last`. Add what else it may be."""

        def alike() -> list[Want]:
            if last is None:
                return []
            earlier = f"from the state before step {last.number}"
            old = Want(of(last.state), earlier, faults.StateNotAdvanced)
            if not (last.terminated or last.truncated):
                return [old]
            site, fault = self.witness.sites.get(RESET), faults.ResetStateDropped
            final = "from the state in which the last episode ended"
            end = Want(of(last.successor), final, fault, site=site)
            return [end, replace(old, fault=fault, site=site)]

        return replace(want, alike=alike)

    def wants(
        self, t: Transition, describe: Callable[..., Any] | None = None, binding: bool = False
    ) -> list[Want]:
        """The state, action, reward, successor and flag that an update should be given."""
        of, seen = "the features of " if describe else "", describe or (lambda s: s)
        before, after = "the state in which the action was taken", "the state that the step led to"
        first = Want(seen(t.state), of + before, faults.OtherState, binding=binding)
        # Anything may stand for a terminal state, since nothing is read from it.
        second = Want(seen(t.successor), of + after, faults.OtherState)
        late = self.current(first, seen, t.previous).alike

        def for_state() -> list[Want]:
            early = replace(second, fault=faults.StateAdvancedEarly)
            if any(early.met_by(x.value) for x in late()):
                # If the last step moved, a loop that is early would have been found out there.
                moved = t.previous and not same(t.previous.state, t.previous.successor)
                return [*late()] if moved else []
            return [*late(), early]

        def for_successor() -> list[Want]:
            fresh = Want(seen(self.now), f"{of}the first state of the next episode", second.fault)
            return [first] + [fresh] * bool(self.resets)

        flag = faults.TerminationDropped if t.terminated else faults.TruncationPassedOn
        return [
            replace(first, alike=for_state),
            Want(t.action, "the action that was taken", faults.OtherAction, binding=binding),
            Want(t.reward, "the step's reward", binding=binding),
            replace(second, binding=binding and not t.terminated, alike=for_successor),
            Want(t.terminated, "the step's `terminated`", flag, binding=binding),
        ]

    def confirm_budget(self) -> None:
        done = self.witness.round
        if not self.budget or done >= self.budget:
            return
        blame = too_few(self.witness.sites.get(STEP), done)
        if self.episodes == 1 and not self.midway and done < self.budget - 1:
            blame = blame._replace(fault=blame.fault or faults.StopsWithEpisode)
        text = f"You return after {done} of the {self.budget} steps."
        self._refuse(blame.on(faults.TooFewSteps, text, self._scene()))

    def _object(self, fault: type[Misstep], text: str) -> None:
        """Blame what decides when to reset."""
        reset, step = self.witness.sites.get(RESET), self.witness.here()
        blame = step.blame(*step.loops[::-1])
        if reset:
            lines = [*reset.guards, *step.loops[:0:-1]]
            flags = [x for node in lines for x in step.code.feeding(getattr(node, "test", node))]
            exits = step.code.exits(step.loops[1:])
            blame = Blame(step.quote([*exits, *lines, *flags, *reset.calls[:1]]))
        self._refuse(self.witness.says(fault, text, 1, blame))

    def _refuse(self, misstep: Misstep) -> None:
        if self.binding:
            raise misstep
        self.witness.suspect(STEP, misstep)

    def _scene(self) -> str:
        lines = [f"  {event}" for event in self._recent if self.witness.attentive]
        return "\n".join(["The environment's latest moves:", *lines]) if lines else ""


def stepwise(
    solution: Solution, env: gym.Env, budget: int | None, closely: int
) -> tuple[Witness, WatchedEnv]:
    witness = Witness(solution, "At step", closely)
    return witness, WatchedEnv(env, witness, budget)


def rehearsed(
    solution: Solution, env: gym.Env, budget: int, short: int, run: Callable[[WatchedEnv, int], Any]
) -> Any:
    """Follow a learner through the whole of a `short` run, and only count in the real one.

    A fault that sets in late, or at the end of the budget, then shows within a few steps.
    """

    def attempt(when: str, steps: int, closely: int) -> tuple[Any, bool]:
        world = WatchedEnv(env, Witness(solution, when, closely), steps, binding=True)
        return run(world, steps), world.midway

    cut = False  # whether a run has had to stop in the middle of an episode
    for steps in (short, *range(GREEDY, 1, -1)):
        cut |= attempt(f"In a short run, with `steps` = {steps}, at step", steps, steps)[1]
        if cut and steps <= GREEDY:
            break
    return attempt("At step", budget, 1)[0]


class Table:
    """What a table should hold after the steps that the loop has really taken.

    The loop's own table is whichever of its variables has held the same so far. Looking at it only
    dates a fault: the table that is returned decides.
    """

    def __init__(
        self,
        env: WatchedEnv,
        first: np.ndarray,
        revised: Callable[[np.ndarray, Transition], np.ndarray],
        *updaters: str,
    ) -> None:
        self.now = self.before = first.astype(float)
        self._env, self._witness = env, env.witness
        self._revised, self._updaters = revised, updaters
        self._names: list[str] | None = None
        self._last: Transition | None = None
        # From a table, a step, the value that it left and the right one, to how that came about.
        self.origin: Callable[..., str] = lambda *_: ""
        self._seen: set[str] = set()  # the variables that have held the table
        env.after_step = self._learn
        env.before_step = lambda _action: self.inspect()

    def _learn(self, transition: Transition) -> None:
        self.before, self.now = self.now, self._revised(self.now.copy(), transition)
        self._last = transition

    def inspect(self, patient: bool = False) -> None:
        """If `patient`, the latest step's update may be still to come."""
        if not (site := self._witness.sites.get(STEP)):
            return
        variables = site.variables
        tables = {
            name: x
            for name in (variables if self._names is None else self._names)
            if isinstance(x := variables.get(name), np.ndarray)
            and x.shape == self.now.shape
            and x.dtype.kind in "iuf"
        }
        if patient and any(same(x, self.before) for x in tables.values()):
            changed = [x for x in tables.values() if not same(x, self.before)]
            if not changed or any(same(x, self.now) for x in changed):
                return
        self._names = [name for name, x in tables.items() if same(x, self.now)]
        self._seen |= {*tables}
        if self._names:
            self._witness.clear(*self._updaters)
        elif tables and self._last:
            name = max(tables, key=lambda name: not same(tables[name], self.before))
            self._dispute(f"`{name}`", tables[name])

    def confirm(self, result: Any) -> None:
        """Note the first entry of the result that is wrong, unless there is an earlier doubt."""
        try:
            table = np.asarray(result, dtype=float)
        except (TypeError, ValueError):
            return
        if self._witness.attentive and table.shape == self.now.shape and not same(table, self.now):
            self._dispute("the table that you return", table)

    def _dispute(self, name: str, table: np.ndarray) -> None:
        wrong, due = ~np.isclose(table, self.now), self.now != self.before
        i = tuple(np.argwhere(wrong & due if np.any(wrong & due) else wrong | ~wrong.any())[0])
        entry, was, right = [*map(int, i)], self.before[i], self.now[i]
        should = f"go from {was:.5g} to {right:.5g}" if due[i] else f"be {right:.5g}"
        text = f"entry {entry} should {should}, but in {name} it is {table[i]:.5g}."
        fault: type[Misstep] = faults.OtherUpdate
        remark, t = "", self._last
        moved = np.argwhere(~np.isclose(table, self.before)).tolist()
        ending = t and (t.terminated or t.truncated)
        # Elsewhere, a wrong target may just happen to equal the old value.
        if due[i] and not moved and (ending or (t and t.number == 1)):
            fault, remark = faults.UpdateSkipped, "That step ended its episode." * bool(ending)
        elif due[i] and len(moved) == 1 and moved != [entry]:
            remark = f"You change entry {moved[0]} instead."
            state = self._env.wants(t)[0] if t and moved[0][0] != entry[0] else Want(None, "")
            like = next((x for x in state.alike() if x.met_by(moved[0][0])), None)
            fault = like.fault if like else fault
        elif due[i]:
            remark = self.origin(self.before, t, table[i], right)
        blame = Blame(self._updating(fault), remark)
        self._witness.suspect(STEP, self._witness.says(fault, text, blame=blame))

    def _updating(self, fault: type[Misstep]) -> str:
        """The lines that change the table, with what decides when or what they are made from."""
        if not (site := self._witness.sites.get(STEP)):
            return ""
        code = site.code
        lines = [x for x in code.statements if written(x) & self._seen and code.loops(x)]
        guards = [guard for x in lines for guard in code.around(x, ast.If)]
        made = code.feeding(*lines, indices=False)
        if fault is faults.UpdateSkipped:
            return site.quote([*lines[:1], *guards, *code.exits(site.loops), *made])
        return site.quote([*lines, *guards, *made])
