"""Work out what a visible check stores for explaining failures."""

import itertools
from collections.abc import Iterator
from types import FunctionType
from typing import Any

import numpy as np

from grading.authoring.lesson import Lesson
from grading.declare import Edit, Exercise, Function
from rl_helpers.checking import source
from rl_helpers.checking.function import FunctionKey
from rl_helpers.checking.judge import Check
from rl_helpers.checking.observe import observe
from rl_helpers.checking.task import Fresh, Outcome, Task
from rl_helpers.explaining.clues import Clues, Pair, fingerprint, marks, numbers, telling, untraced
from rl_helpers.explaining.influence import UNKNOWN, moved, nudges
from rl_helpers.explaining.patterns import same
from rl_helpers.explaining.recording import Recording
from rl_helpers.explaining.workload import operations

MAX_FAMILIAR = 2500  # numbers for one case
MAX_RECORDED = 6000  # values of expressions in one run
MAX_NUDGES = 60  # entries of one case's inputs
PAIR_SECONDS = 10.0  # a last resort: two mistakes together may make a loop all but endless


class _TooMany(BaseException):
    """The case is too large for its values to be stored."""


def clues(lesson: Lesson, exercise: Exercise, check: Check) -> Clues:
    provided = tuple(
        name
        for name, value in lesson.namespace.items()
        if isinstance(value, FunctionType) and value.__globals__ is lesson.namespace
    )
    if not isinstance(exercise, Function) or not isinstance(check.key, FunctionKey):
        return Clues(provided)
    familiar = _familiar(lesson, exercise, check.task)
    return Clues(
        provided,
        tuple(_pairs(lesson, exercise, check.task, check.key)),
        familiar,
        operations(check.task, lesson.namespace),
        _influence(lesson, exercise, check.task, [x is not None for x in familiar]),
    )


def _pairs(lesson: Lesson, exercise: Function, task: Task, key: FunctionKey) -> Iterator[Pair]:
    """Those that can be told from the reference, and from every single mistake."""
    body = lesson.solution(task.name)
    right = [fingerprint(Outcome(getattr(case.value, "value", case.value))) for case in key.cases]
    edits = [mistake for mistake in exercise.mistakes if isinstance(mistake.code, dict)]
    for one, other in itertools.combinations(edits, 2):
        if (both := _composed(body, one.code, other.code)) is None:
            continue
        try:
            outcomes = observe(task, lesson.namespace_with(task.name, both), PAIR_SECONDS).outcomes
        except SyntaxError:
            continue
        found = tuple(map(fingerprint, outcomes))
        says_much = len({x for x in found if isinstance(x, float)}) > 1 and all(
            np.isfinite(numbers(outcome.value)).any() or outcome.error for outcome in outcomes[:1]
        )
        if says_much and not key.fitting(outcomes) and not all(map(same, found, right)):
            yield Pair((one.name, other.name), found)


def _influence(
    lesson: Lesson, exercise: Function, task: Task, small: list[bool]
) -> tuple[np.ndarray | None, ...]:
    """Only what the reference and a variant agree on."""
    arguments = [x for call in task.calls for x in call.arguments.values()]
    if exercise.expect or any(isinstance(x, Fresh) for x in arguments):
        return ()
    namespaces = [lesson.namespace_with(task.name, edit) for edit in [{}, *exercise.variants[:1]]]
    found: list[np.ndarray | None] = []
    for case, call in enumerate(task.calls):
        if small[case] and 0 < len(nudges(call)) <= MAX_NUDGES:
            one, *others = (moved(task, case, namespace) for namespace in namespaces)
            found.append(np.where(np.equal(one, others or [one]).all(axis=0), one, UNKNOWN))
        else:
            found.append(None)
    return tuple(found)


def _composed(body: str, one: Any, other: Any) -> str | None:
    for first, second in [(one, other), (other, one)]:
        text = body
        for old, new in [*first.items(), *second.items()]:
            if text.count(old) != 1:
                break
            text = text.replace(old, new)
        else:
            return text
    return None


def _familiar(lesson: Lesson, exercise: Function, task: Task) -> tuple[np.ndarray | None, ...]:
    found: list[Any] = [[numbers([*call.arguments.values()])] for call in task.calls]
    solutions: list[Edit] = [{}, *exercise.variants]
    for k, edit in enumerate(solutions):
        function = lesson.namespace_with(task.name, edit)[task.name]
        tree = source.definition(function)
        recording = Recording({function: tree} if tree else {})
        for i, call in enumerate(task.calls):
            if found[i] is not None:
                values = _values(recording, function, task, call)
                found[i] = None if values is None and not k else found[i] + (values or [])
    every = [x and np.unique(marks(telling(np.concatenate(x)))) for x in found]
    return tuple(
        None if x is None or len(x) > MAX_FAMILIAR else np.diff(x, prepend=0) for x in every
    )


def _values(recording: Recording, function: Any, task: Task, call: Any) -> list[np.ndarray] | None:
    """With the sums that a loop would make of each array."""
    values: list[np.ndarray] = []
    floats: list[float] = []
    start = recording.count

    def listen(node: Any, value: Any) -> None:
        if recording.count - start > MAX_RECORDED:
            raise _TooMany
        value = untraced(value)
        if isinstance(value, float):
            floats.append(value)
        elif isinstance(value, np.ndarray) and value.dtype.kind == "f":
            values.append(value.flatten())
            if not hasattr(node, "id"):
                axes = [None, *range(value.ndim)] if value.ndim > 1 else [None]
                values.extend(np.ravel(value.sum(axis=axis)) for axis in axes)
        elif isinstance(value, tuple):
            values.append(numbers(value))

    recording.listener = listen
    return None if recording.play(function, task, call) else [*values, np.array(floats)]
