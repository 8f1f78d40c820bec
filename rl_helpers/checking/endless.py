"""Say what kept a loop going."""

from typing import Any

import numpy as np

from rl_helpers.checking.loops import Loop
from rl_helpers.checking.source import listed

MAX_LINES = 3


def diagnosis(loop: Loop, values: dict[str, Any], moving: list[str]) -> tuple[str, list[int]]:
    """The words, and the lines to quote. Of the `values` that it tests, some were `moving`."""
    opening = f"The loop on line {loop.line} was stopped, since it showed no sign of ending."
    if not loop.has_exit:
        return f"{opening} It has no condition that can fail, no `break` and no `return`.", []
    if not values:
        return f"{opening} Does it add to what it loops over, or never reach its `break`?", []
    said, lines = _restless(loop, values, moving) if moving else _stuck(loop, [*values])
    said += " With `or`, it goes on for as long as either condition holds." * loop.either
    return f"{opening} {said}", [*dict.fromkeys(lines)][:MAX_LINES]


def _stuck(loop: Loop, names: list[str]) -> tuple[str, list[int]]:
    fact = f"Its end depends on {_named(names)}, which stayed the same turn after turn."
    inside = _setting(loop, names)
    unset = [name for name in names if name not in loop.assigned]
    own = [name for name in unset if name in dict(loop.setters) and name not in loop.sizes]
    if never := own or unset * (unset == names):
        which = " or ".join(f"`{name}`" for name in never)
        idle = (
            f" It does assign to {_named(loop.unread)}, which nothing reads." if loop.unread else ""
        )
        lines = [n for name, n in loop.setters if name in never]
        return f"{fact} No line inside the loop assigns to {which}.{idle}", lines + inside
    if skips := [n for n in loop.skips if n < max(inside, default=0)]:
        skipped = f"The `continue` on line {skips[0]} skips the rest of a turn."
        return f"{fact} {skipped} What must still happen on that turn?", skips[:1] + inside
    guards = [n for name in names for n in loop.guards(name)]
    if name := loop.undrained:
        return f"{fact} It ends when `{name}` is empty, but no line takes anything out.", inside
    changed = [name for name in names if name in loop.assigned]
    if len(changed) == 1 and (gate := loop.gate(changed[0])):
        only = f"The loop writes to `{changed[0]}` only when the test on line {gate} holds."
        return f"{fact} {only} What ends the loop once that test keeps failing?", [gate, *inside]
    return f"{fact} What should each turn hand on to the next?", guards + inside


def _restless(loop: Loop, values: dict[str, Any], moving: list[str]) -> tuple[str, list[int]]:
    fact = f"{_named(moving)} kept changing"
    if any(_not_finite(values[name]) for name in moving if name in values):
        fact += " and reached nan or inf"
    still = [name for name in values if name not in moving]
    fact += f", while {_named(still)} stayed the same" if still else ""
    fact += ", and the test that should end the loop was never met."
    if again := [name for name in moving if name in loop.restarts]:
        line = loop.restarts[again[0]]
        return f"{fact} Line {line} sets `{again[0]}` back.", [line]
    return fact, _setting(loop, [*values])


def _setting(loop: Loop, names: list[str]) -> list[int]:
    """The lines inside the loop that set these names, those of its own test first."""
    return [
        n for name in names for other, n in loop.setters if other == name and loop.holds_line(n)
    ]


def _named(names: list[str]) -> str:
    return listed(f"`{name}`" for name in names)


def _not_finite(value: Any) -> bool:
    return isinstance(value, float | np.ndarray) and not np.isfinite(np.asarray(value, float)).all()
