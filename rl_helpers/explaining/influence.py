"""Nudge each entry of the inputs, and see which entries of the result move.

A result that ignores what matters, or follows what does not, shows a misunderstood algorithm in a
way that holds however the function is written.
"""

import dataclasses
from collections.abc import Iterator
from typing import Any

import numpy as np

from rl_helpers.checking.observe import Namespace, observe
from rl_helpers.checking.plain import numeric
from rl_helpers.checking.task import Call, Task
from rl_helpers.explaining.clues import numbers
from rl_helpers.explaining.failure import Failure

SECONDS = 0.3
# Which entries of a result move is stored as the bits of a float: in a browser, integers have 32.
MAX_ENTRIES = 53
UNKNOWN = -1
Place = tuple[str, str]  # an argument or its field, and the index of an entry


def nudges(call: Call) -> list[tuple[Place, Call]]:
    return [
        (place, dataclasses.replace(call, arguments=call.arguments | {name: new}))
        for name, value in call.arguments.items()
        for place, new in _nudged(value, name)
    ]


def _nudged(value: Any, name: str) -> Iterator[tuple[Place, Any]]:
    """Probabilities, whole numbers and flags are left alone: a nudge would make them invalid."""
    if isinstance(value, float) and value not in (0, 1):
        yield (name, ""), value * 0.999
    elif isinstance(value, np.ndarray) and value.dtype.kind == "f" and value.ndim:
        sums = value.sum(axis=-1)
        if (value >= 0).all() and (np.isclose(value.sum(), 1) or np.isclose(sums, sums > 0).all()):
            return
        for index in np.ndindex(value.shape):
            if value[index] and np.isfinite(value[index]):
                new = value.copy()
                new[index] *= 0.999
                yield (name, str([*index])), new
    elif hasattr(value, "_fields"):
        for field, part in value._asdict().items():
            for place, new in _nudged(part, f"{name}.{field}"):
                yield place, value._replace(**{field: new})


def moved(task: Task, case: int, namespace: Namespace, seconds: float | None = None) -> np.ndarray:
    """For each nudge, the entries of the result that it moves, as bits."""
    calls = [task.calls[case], *(call for _, call in nudges(task.calls[case]))]
    seen = observe(dataclasses.replace(task, calls=tuple(calls)), namespace, seconds)
    bits = np.full(len(calls) - 1, UNKNOWN, dtype=float)
    results = [numbers(outcome.value) for outcome in seen.outcomes]
    for i, result in enumerate(results[1:]):
        if 0 < len(result) == len(results[0]) <= MAX_ENTRIES and np.isfinite(result).all():
            change = abs(result - results[0]) / (1 + abs(results[0]))
            if not ((change > 1e-14) & (change < 1e-10)).any():  # rounding could decide those
                bits[i] = (change > 1e-12) @ 2.0 ** np.arange(len(result))
    return bits


def influence(failure: Failure) -> str:
    """How the result's dependence on the inputs is not the right one, on the case that is shown."""
    task, case = failure.check.task, failure.failing[0]
    right = failure.clues.influence[case] if failure.clues.influence else None
    if right is None or failure.outcomes[case].error:
        return ""
    entries = [*_entries(failure.outcomes[case].value, "result")]
    expected = failure.check.key.cases[case].value  # type: ignore[attr-defined]
    if entries != [*_entries(getattr(expected, "value", expected), "result")]:
        return ""
    own = moved(task, case, failure.namespace, SECONDS)
    places = [place for place, _ in nudges(task.calls[case])]
    # Counts and shares move by jumps, as when a nudge breaks a tie.
    both = [numbers(getattr(expected, "value", expected)), numbers(failure.outcomes[case].value)]
    smooth = sum(2**i for i, pair in enumerate(zip(*both)) if any(x % 0.125 for x in pair))
    masks = [row for row in zip(places, map(int, right), map(int, own)) if UNKNOWN not in row]
    rows = [(place, due & smooth, got & smooth) for place, due, got in masks]

    def entry(bits: int) -> str:
        return "result" if len(entries) == 1 else f"`{entries[(bits & -bits).bit_length() - 1]}`"

    for name in dict.fromkeys(name for (name, _), *_ in rows):
        these = [due for (other, _), due, _ in rows if other == name]
        if any(these) and not any(got for (other, _), _, got in masks if other == name):
            said = f"the right result changes with a small change in `{name}`, and yours does not."
            return f"On the case below, {said}"
    missing = [(place, due & ~got) for place, due, got in rows if due & ~got]
    extra = [(place, got & ~due) for place, due, got in rows if got & ~due]
    if bool(missing) == bool(extra):  # both may only mean that another entry wins a maximum
        return ""
    (name, index), bits = (missing or extra)[0]
    does, should = ("does not depend", "does") if missing else ("depends", "does not")
    said = f"your {entry(bits)} {does} on `{name}{index}`. The right one {should}."
    return f"On the case below, {said}"


def _entries(value: Any, name: str) -> Iterator[str]:
    """The names of a result's `numbers`."""
    if isinstance(value, tuple):
        for i, part in enumerate(value):
            yield from _entries(part, f"{name}[{i}]")
    elif isinstance(value, dict):
        for key, part in value.items():
            yield from _entries(part, f"{name}[{key!r}]")
    elif (array := numeric(value)) is not None:
        yield from (f"{name}{[*index] or ''}" for index in np.ndindex(array.shape))
    elif isinstance(value, list):
        yield from _entries(tuple(value), name)
