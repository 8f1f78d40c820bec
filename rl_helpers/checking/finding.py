"""What a judge concludes, and the wording that every kind of check shares."""

import dataclasses
import functools
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from rl_helpers.checking.faults import Fault
from rl_helpers.checking.task import Call, Fresh, Outcome, Task

MAX_PRINTED_LINES = 12
UNTRACEABLE = (
    "`autograd` could not follow your function. It traces operators and NumPy functions such as "
    "`@`, `np.sum` and `np.where`, but not `x.dot`, `x.copy`, `float(x)`, a list of numbers "
    "turned into an array, the `math` module, SciPy, or assignment into an array."
)


@dataclass(frozen=True)
class Finding:
    """`evidence` and `picture` show a case; the rest never quotes inputs or expected values."""

    passed: bool
    summary: str
    diagnosis: str = ""
    mistake: Fault | str = ""  # a general fault, or the name of a known mistake
    evidence: str = ""
    picture: Callable[[], Any] | None = None


class Key(Protocol):
    """The expectations of one kind of check."""

    def assess(self, task: Task, outcomes: tuple[Outcome, ...]) -> Finding: ...


class Misstep(Exception):
    """A fault that a probe has seen. A subclass's docstring is its diagnosis.

    The judge finds the subclass by name, since only that leaves the student's process.
    """

    where: str | None = None  # quotes the line at fault, if that is not the one now running


def tally(passes: int, total: int) -> str:
    if total == 1:
        return "passes." if passes else "does not pass yet."
    return f"all {total} cases pass." if passes == total else f"{passes} of {total} cases pass."


def misstep(type_name: str) -> tuple[str, str] | None:
    """The fault and its diagnosis, if this names a kind of `Misstep`."""
    for kind in Misstep.__subclasses__():
        if kind.__name__ == type_name:
            name = re.sub(r"(?<=.)([A-Z])", r"-\1", kind.__name__).lower()
            return name, " ".join(str(kind.__doc__).split())
    return None


def misconduct(outcome: Outcome) -> tuple[Fault | str, str] | None:
    """The fault and its diagnosis, if a call raised or changed an argument."""
    if outcome.untraceable:
        return Fault.UNTRACEABLE, UNTRACEABLE
    if seen := misstep(outcome.error):
        return seen
    if outcome.error:
        return Fault.EXCEPTION, f"Your function raised {outcome.error}."
    if outcome.mutated:
        return Fault.MUTATION, (
            f"Your function changed its argument `{outcome.mutated}`, which the caller still "
            "needs. `x += ...`, `x[i] = ...` and methods such as `sort` all write into the "
            "caller's own data: build something new, or work on a copy."
        )
    return None


def evidence(call: Call, outcome: Outcome, *lines: str, note: str = "") -> str:
    """A case as a student can read it: the inputs, then what went wrong."""
    shown = [assignment(name, value) for name, value in call.arguments.items()]
    short = [line for line in shown if "\n" not in line and len(line) < 30]
    inputs = [line for line in shown if line not in short] + [", ".join(short)]
    said = outcome.printed.rstrip().splitlines()
    said[MAX_PRINTED_LINES:] = ["..."] * (len(said) > MAX_PRINTED_LINES)
    printed = outcome.printed and "it printed:\n" + textwrap.indent("\n".join(said), "  ")
    return "\n".join(filter(None, [note, *inputs, *lines, outcome.astray, outcome.trace, printed]))


def assignment(name: str, value: Any) -> str:
    head = f"{name} = "
    return head + textwrap.indent(show(value), " " * len(head)).lstrip()


def show(value: Any) -> str:
    """A value in full if it is small, otherwise by its shape."""
    if isinstance(value, np.ndarray):
        if value.size > 40:
            return f"<array of shape {value.shape}>"
        if value.ndim > 2 or (value.ndim == 2 and value.shape[1] == 1):  # not a line for each row
            rows = [" ".join(show(row).split()) for row in value]
            return "[" + (",\n " if sum(map(len, rows)) > 70 else ", ").join(rows) + "]"
        return np.array2string(
            value, 80, separator=", ", threshold=100, formatter={"float_kind": "{:.6g}".format}
        )
    if isinstance(value, list | tuple):
        parts = [show(part) for part in value[:12]] + ["..."] * (len(value) > 12)
        glue = ",\n" if any("\n" in p for p in parts) or sum(map(len, parts)) > 70 else ", "
        opening, closing = "[]" if isinstance(value, list) else "()"
        return opening + textwrap.indent(glue.join(parts), " ").lstrip() + closing
    if isinstance(value, dict):
        pairs = [f"{key!r}: {show(part)}" for key, part in [*value.items()][:12]]
        return "{" + textwrap.indent(",\n".join(pairs), " ").lstrip() + "}"
    if isinstance(value, Fresh):
        return "<a generator>" if value.make is np.random.default_rng else f"<{show(value.make)}>"
    if isinstance(value, functools.partial):
        return show(value.func)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = [assignment(f.name, getattr(value, f.name)) for f in dataclasses.fields(value)]
        if sum(map(len, fields)) < 60 and not any("\n" in field for field in fields):
            return f"{type(value).__name__}({', '.join(fields)})"
        return f"{type(value).__name__} with\n" + "\n".join(fields)
    if isinstance(value, float):
        return repr(float(f"{value:.6g}"))
    return getattr(value, "__name__", None) or repr(value)[:200]
