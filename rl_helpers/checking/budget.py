"""Stop a loop that will never end, without threads or signals, and say what keeps it going.

While a check runs, each loop of the student's reports its turns. A loop is stopped only when it has
both gone round far more often than anything that it tests can justify and used some time, so a slow
machine fails nobody. The report stands outside any `try` in the loop, and once one loop is stopped
so is every other, so a bare `except:` does not keep it alive. A recursion reports its calls in the
same way, and `for` loops that must make an impossible number of turns are not begun.
"""

import itertools
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from types import CodeType, FrameType, ModuleType
from typing import Any

import numpy as np

from rl_helpers.checking import source
from rl_helpers.checking.endless import diagnosis
from rl_helpers.checking.finding import show
from rl_helpers.checking.loops import Loop

# Turns of one run of one loop, and the CPU seconds that it must also have taken.
UNTOUCHED = 16, 0.5  # nothing in the loop assigns to what it tests
STUCK = 1000, 1.0  # what it tests has stopped changing
RESTLESS = 20_000, 2.0  # what it tests changes; twice its largest bound is added
SEARCHING = 2_000_000, 2.0  # it works through a collection that changes
FOR_EVER = 10**6  # `for _ in range(1_000_000)` with a `break` is a `while True`
RECURSING = 1_000_000, 2.0  # calls under one outermost call; all of tic-tac-toe has 549,946
IMPOSSIBLE = 10**8  # turns that `for` loops, one inside another, have no way to cut short
ENUMERATIONS = (itertools.product, itertools.permutations, itertools.combinations)
UNSIZED = (list, itertools.count, itertools.cycle, *ENUMERATIONS)  # a list may grow
TOO_LONG = "It was taking too long."
SCALARS = (bool, int, float, np.number, np.bool_, type(None))

watcher = ContextVar[Callable[[int, int], None] | None]("watcher", default=None)
"""Is told the turns done, and in all, of each outermost `for` loop over a `range`."""
active = ContextVar["Budget | None"]("budget", default=None)


class Stopped(BaseException):
    """Ends a student's code. It is not an `Exception`, so that few handlers catch it."""

    def __init__(self, reason: str, where: str, *, endless: bool = True) -> None:
        self.reason, self.where, self.endless = reason, where, endless


@dataclass
class Budget:
    deadline: float | None = None  # by `time.process_time`
    stopped: Stopped | None = None
    planned: dict[Loop | None, int] = field(default_factory=dict)  # turns in all
    depth: int = 0  # of recursive calls
    calls: int = 0  # since the depth was last 0
    since: float = 0.0

    def __enter__(self) -> None:
        """A recursive function is called."""
        self.calls = self.calls + 1 if self.depth else 0
        if self.calls and not self.calls % 256 and not self.stopped:
            self.stopped = self._look(sys._getframe(1).f_code)
        if self.stopped:
            raise self.stopped
        self.depth += 1

    def __exit__(self, *_: object) -> None:
        self.depth -= 1

    def _look(self, code: CodeType) -> Stopped | None:
        now, (calls, seconds) = time.process_time(), RECURSING
        self.since = now if self.calls == 256 else self.since
        if self.deadline and now > self.deadline:
            return Stopped(TOO_LONG, source.quote(code, code.co_firstlineno), endless=False)
        if self.calls < calls or now - self.since < seconds:
            return None
        reason = (
            f"The recursion in `{code.co_name}` was stopped after more than {calls:,} calls. If "
            "each call makes several more, their number multiplies at every level. Is the same "
            "thing worked out many times over, or does a call go on where it should return?"
        )
        return Stopped(reason, source.quote(code, code.co_firstlineno))


class Turns:
    """One run of a loop."""

    def __init__(self, loop: Loop, bound: int = 0, *, by_tests: bool = True) -> None:
        """Without `by_tests`, it ends when its items run out."""
        self.loop, self.budget = loop, active.get() or Budget()
        self.count, self.next_look = 0, 1 if self.budget.deadline or self.budget.stopped else 16
        self.started, self.bound, self.finite = 0.0, bound, False
        self.by_tests = by_tests
        self.seen: dict[str, Any] = {}
        self.changed_at: dict[str, int] = {}

    def turn(self, depth: int = 1) -> None:
        self.count += 1
        if self.count >= self.next_look or self.budget.stopped:
            self.next_look += 1 + min(self.count // 8, 2000)
            self.budget.stopped = self.budget.stopped or self._look(sys._getframe(depth))
            if self.budget.stopped:
                raise self.budget.stopped

    def over(self, items: Iterable[Any]) -> Iterator[Any]:
        tell = watcher.get() if self.loop.outermost else None
        for item in items:
            if tell and isinstance(items, range):
                tell(self.count, len(items))
            self.turn(2)
            yield item

    def _look(self, frame: FrameType) -> Stopped | None:
        now, loop = time.process_time(), self.loop
        self.started = self.started or now
        if self.budget.deadline and now > self.budget.deadline:
            where = source.quote(frame.f_code, loop.line)
            return Stopped(TOO_LONG, where, endless=False)
        if self.finite or (not self.by_tests and self.count < RESTLESS[0]):
            return None
        self.bound = max(self.bound, loop.bound)
        values = dict(_values(loop.tested if self.by_tests else (), frame))
        for name, value in values.items():
            mark = _mark(value)
            if name not in self.seen:
                self.bound = max(self.bound, _extent(value))
            elif mark is None or mark != self.seen[name]:
                self.changed_at[name] = self.count
            self.seen[name] = mark
        moving = [name for name, at in self.changed_at.items() if 2 * at > self.count]
        scalars = all(isinstance(value, SCALARS) for value in values.values())
        untouched = loop.plain and scalars and not loop.assigned & values.keys()
        if any(isinstance(values.get(name), list | deque | set | dict) for name in moving):
            counts = any(isinstance(value, int | float) for value in values.values())
            turns, seconds = RESTLESS if counts else SEARCHING
        elif moving or not values:
            turns, seconds = RESTLESS
        else:
            turns, seconds = UNTOUCHED if untouched and not self.changed_at else STUCK
        if moving or not values:
            turns = min(turns + 2 * self.bound, SEARCHING[0])
        if self.count < turns or now - self.started < seconds:
            return None
        state = ", ".join(f"{name} = {_brief(value)}" for name, value in values.items())
        reason, lines = diagnosis(loop, values, moving)
        where = "".join(f"{source.quote(frame.f_code, n)}\n" for n in sorted({loop.line, *lines}))
        where += state and f"by then: {state}"
        return Stopped(reason, where.rstrip())


def counted(loop: Loop, items: Any, code: CodeType) -> Any:
    """What a `for` goes through: the items themselves, unless their turns must be counted."""
    budget = active.get()
    watched = (budget and budget.deadline) or (loop.outermost and watcher.get())
    length = (items.stop - items.start) // items.step if isinstance(items, range) else 0
    if budget and loop.certain:
        size = len(items) if isinstance(items, list | tuple) else max(length, 1)
        planned = budget.planned[loop] = size * budget.planned.get(loop.within, 1)
        if planned >= IMPOSSIBLE:
            budget.stopped = _impossible(loop, planned, code)
            raise budget.stopped
    if length >= FOR_EVER and loop.tested and (loop.written_out or length >= IMPOSSIBLE):
        return Turns(loop).over(items)
    if isinstance(items, UNSIZED):
        bound = len(items) if isinstance(items, list) else 0
        bound = SEARCHING[0] if isinstance(items, ENUMERATIONS) else bound
        return Turns(loop, bound, by_tests=False).over(items)
    if not watched:
        return items
    turns = Turns(loop)
    turns.finite = True
    return turns.over(items)


def _impossible(loop: Loop, planned: int, code: CodeType) -> Stopped:
    nest = [loop]
    while nest[0].within:
        nest.insert(0, nest[0].within)
    around = ", with those around it," if loop.within else ""
    reason = (
        f"The loop on line {loop.line}{around} would go round at least 10^{len(str(planned)) - 1} "
        "times, with no `break` or `return` to end it sooner. What should it run over, and when "
        "should it stop?"
    )
    lines = dict.fromkeys(each.line for each in nest)
    return Stopped(reason, "\n".join(source.quote(code, line) for line in lines))


def _values(names: Iterable[str], frame: FrameType) -> Iterator[tuple[str, Any]]:
    scope = frame.f_locals
    for path in names:
        name, _, member = path.partition(".")
        value = scope.get(name, frame.f_globals.get(name, len))
        if isinstance(value, ModuleType) or callable(value):
            continue
        part = getattr(value, member, len) if member else len
        yield (name, value) if callable(part) else (path, part)


def _mark(value: Any) -> Any:
    """Equal for equal values, and None for what may change unseen."""
    if isinstance(value, np.ndarray):
        return value.tobytes()
    if isinstance(value, list | tuple | deque | set | dict):
        return len(value), [_mark(x) or id(x) for x in itertools.islice(value, 200)]
    return repr(value) if isinstance(value, (*SCALARS, str)) else None


def _extent(value: Any) -> int:
    if isinstance(value, int | float | np.integer) and -1e12 < value < 1e12:
        return abs(int(value))
    return value.size if isinstance(value, np.ndarray) else len(value) if type(value) is list else 0


def _brief(value: Any) -> str:
    text = show(value.item() if isinstance(value, np.generic) else value)
    return text if len(text) < 40 and "\n" not in text else f"<{type(value).__name__}>"
