"""The half of a check that runs a student's code. It never sees an expected value."""

import contextlib
import copy
import dataclasses
import traceback
from collections.abc import Callable
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from rl_helpers.checking import source
from rl_helpers.checking.budget import Stopped
from rl_helpers.checking.finding import Misstep
from rl_helpers.checking.isolation import Printed, quiet, reseed, seeded
from rl_helpers.checking.limiting import limited
from rl_helpers.checking.lists import LIST_ERRORS, arrays_as_promised
from rl_helpers.checking.notes import noting
from rl_helpers.checking.plain import numeric, plain
from rl_helpers.checking.randomness import (
    OtherGenerator,
    makes_generator,
    only_from_arguments,
    position,
)
from rl_helpers.checking.task import Call, Ending, Fresh, Observation, Outcome, Solution, Task
from rl_helpers.checking.withheld import unaided, unguarded

Namespace = dict[str, Any]
MAX_FRAMES = 4


class _Blank(Exception):
    """The function is still its stub."""


class LeftoverRaise(Misstep):
    """You have written some code, but the stub's `raise NotImplementedError()` is still there, and
    the function stops when it gets to it. Delete that line, and make sure that you `return` the
    result."""


def observe(task: Task, namespace: Namespace, seconds: float | None = None) -> Observation:
    """Call the function that the namespace holds under the task's name, once for each case.

    An endless loop is stopped, and so is any loop once `seconds` of CPU time have passed.
    """
    function = namespace.get(task.name)
    if not callable(function):
        return Observation(Ending.UNDEFINED)
    uses = functions_used(task.name, namespace)
    functions = [function, *(namespace[name] for name in uses)]
    outcomes, converted = [], ""
    drawn: list[bool] = []
    try:
        with limited(functions, seconds) as budget, quiet() as printed, seeded(None):
            for call in task.calls:
                outcome = _attempt(function, task, call, namespace, drawn, printed)
                if uses and outcome.error in LIST_ERRORS:
                    # Only as a second try, since a right answer may rely on getting a list.
                    with arrays_as_promised(function, uses) as names:
                        second = _attempt(function, task, call, namespace, drawn, printed)
                    if names and not second.error:
                        outcome, converted = second, names[0]
                if budget.stopped:
                    raise budget.stopped
                outcomes.append(outcome)
    except KeyboardInterrupt as error:
        where = _frames(error, namespace)
        return Observation(Ending.STOPPED, uses=uses, reason="It was interrupted.", where=where)
    except Stopped as stop:
        ending = Ending.ENDLESS if stop.endless else Ending.STOPPED
        return Observation(ending, uses=uses, reason=stop.reason, where=stop.where)
    except _Blank as blank:
        tree = source.definition(source.unwrapped(function))
        if not tree or not 0 < task.stub < source.statements(tree):
            return Observation(Ending.BLANK)
        outcomes = [Outcome(error=LeftoverRaise.__name__, trace=str(blank))] * len(task.calls)
    if drawn and not any(drawn) and makes_generator(functions):
        stray = Outcome(error=OtherGenerator.__name__, trace="It never drew from `rng`.")
        outcomes = [outcome if outcome.error else stray for outcome in outcomes]
    return Observation(Ending.RAN, tuple(outcomes), uses, converted=converted)


def _attempt(
    function: Solution,
    task: Task,
    call: Call,
    namespace: Namespace,
    drawn: list[bool],
    printed: Printed,
) -> Outcome:
    """Adds to `drawn`, for each generator among the arguments, whether it was used."""
    reseed(call.seed)
    with noting() as notes:
        try:
            arguments = materialise(call)
            given = {x: position(x) for x in arguments if isinstance(x, np.random.Generator)}
            with (
                unaided(function, namespace, call.arguments.values()),
                only_from_arguments(namespace) if given else contextlib.nullcontext(),
            ):
                outcome = run(function, call, task.probe, arguments)
            drawn += [position(generator) != start for generator, start in given.items()]
        except (KeyboardInterrupt, Stopped):
            raise
        except BaseException as error:
            if isinstance(error, NotImplementedError) and _raised_in(error, task.name):
                raise _Blank(_frames(error, namespace)) from None
            label = "" if isinstance(error, Misstep) else f"{type(error).__name__}: "
            message = f"{label}{error}"[: 500 if label else 1000]
            earlier = error.where if isinstance(error, Misstep) else None
            lines = _frames(error, namespace) if earlier is None else earlier
            trace = f"{lines}\n{message}".lstrip("\n")
            outcome = Outcome(
                error=type(error).__name__, trace=trace, untraceable="ArrayBox" in trace
            )
    if notes:
        astray = f"{notes[0].where or ''}\n{notes[0]}".lstrip("\n")
        outcome = dataclasses.replace(outcome, noted=type(notes[0]).__name__, astray=astray)
    return dataclasses.replace(outcome, printed=text) if (text := printed.taken()) else outcome


def materialise(call: Call) -> list[Any]:
    """The arguments of a call, as copies that the function is free to spoil."""
    return [
        argument.make() if isinstance(argument, Fresh) else copy.deepcopy(argument)
        for argument in call.arguments.values()
    ]


def run(
    function: Solution, call: Call, probe: Callable[..., Any] | None, arguments: list[Any]
) -> Outcome:
    """One case, on its materialised arguments. Errors are the caller's to catch."""
    runner, given = (unguarded(probe), [function, *arguments]) if probe else (function, arguments)
    if call.repeats is None:
        value = plain(runner(*given))
    else:
        draws = [runner(*given) for _ in range(call.repeats)]
        stacked = numeric(draws)
        value = plain(draws if stacked is None else stacked)
    changed = (
        name
        for (name, before), after in zip(call.arguments.items(), arguments)
        if not unchanged(before, after)
    )
    return Outcome(value, mutated=next(changed, ""))


def unchanged(before: Any, after: Any) -> bool:
    if before is after or isinstance(before, Fresh) or callable(before):
        return True
    if isinstance(before, np.ndarray):
        same_bytes = before.shape == after.shape and before.tobytes() == after.tobytes()
        return same_bytes or np.array_equal(before, after, equal_nan=True)
    if isinstance(before, list | tuple):
        return len(before) == len(after) and all(map(unchanged, before, after))
    if isinstance(before, dict):
        return before.keys() == after.keys() and all(unchanged(before[k], after[k]) for k in after)
    if dataclasses.is_dataclass(before):
        names = [field.name for field in dataclasses.fields(before)]
        return all(unchanged(getattr(before, name), getattr(after, name)) for name in names)
    return bool(np.all(before == after))


def _raised_in(error: BaseException, name: str) -> bool:
    *_, (frame, _line) = traceback.walk_tb(error.__traceback__)
    return frame.f_code.co_qualname.partition(".")[0] == name


def _frames(error: BaseException, namespace: Namespace) -> str:
    """The lines of a traceback that the student can see in the notebook."""
    lines = [
        source.quote(frame.f_code, number)
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_globals is namespace
    ]
    return "\n".join(lines[-MAX_FRAMES:])


def functions_used(
    name: str, namespace: Namespace, seen: set[str] | None = None
) -> tuple[str, ...]:
    """The notebook's functions that this one names, directly or not, innermost first."""
    function, seen = source.unwrapped(namespace.get(name)), seen or {name}
    used: list[str] = []
    members = vars(function).values() if isinstance(function, type) else [function]
    codes = [member.__code__ for member in members if isinstance(member, FunctionType)]
    for code in codes:
        codes.extend(constant for constant in code.co_consts if isinstance(constant, CodeType))
        for other in code.co_names:
            value = namespace.get(other)
            if (
                other not in seen
                and isinstance(value, FunctionType)
                and value.__globals__ is namespace
            ):
                seen.add(other)
                used += [*functions_used(other, namespace, seen), other]
    return tuple(used)
