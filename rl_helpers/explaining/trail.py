"""Follow the wrong result back to the first value that none of the right solutions computes."""

import ast
import dataclasses
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rl_helpers.explaining.clues import marks, numbers, telling, untraced
from rl_helpers.explaining.failure import Failure, Line
from rl_helpers.explaining.recording import Recording, simple_statements, written

SECONDS = 0.4
FEW_DRAWS = 30
MAX_VALUES = 300  # kept of each expression on each case


@dataclass(eq=False)
class Step:
    """A statement that ran, and what was seen of the value that it stores, returns or tests."""

    line: Line
    statement: ast.stmt
    value: ast.expr
    gives: str  # the function whose result it returns
    sound: bool  # its numbers are all familiar
    only_on_failures: bool
    inherits: bool  # something that it reads was strange before it was

    @property
    def passes_on(self) -> bool:
        return _passes_on(self.statement)


@dataclass(frozen=True)
class Trail:
    steps: list[Step]
    strange: list[Step]  # lead to the result, in the order in which they first gave a strange value
    not_finite: Line | None  # the first to give nan or inf
    outer: Line | None  # where a column met a vector of its length, and gave a square


def trail(failure: Failure) -> Trail:
    task, familiar = failure.check.task, failure.clues.familiar
    recording = Recording(failure.trees, time.process_time() + SECONDS)
    owner = {s: f for f, tree in failure.trees.items() for s in simple_statements([tree])}
    product = {part: s for s in owner if (part := _product(s))}
    watched = {*product, *(node for node in recording.nodes if isinstance(node, ast.Name))}
    seen: dict[ast.AST, list[tuple[int, np.ndarray]]] = {}

    def listen(node: ast.expr, value: Any) -> None:
        if node in watched and not isinstance(value, int) and not callable(value):
            kept = seen.setdefault(node, [])
            if len(kept) < (MAX_VALUES if node in product else 20):
                kept.append((recording.count, numbers(value)))

    recording.listener = listen
    first: dict[ast.AST, int] = {}  # when each first gave a strange value
    telltale, harmless, broken = set(), set(), []
    stored = [i for i, known in enumerate(familiar) if known is not None]
    passing = [i for i in stored if i not in failure.failing]
    failing = [i for i in failure.failing if i in stored][:3] or failure.failing[:1]
    ran: dict[bool, set[ast.AST]] = {True: set(), False: set()}  # by whether the case passes
    for i in [*failing, *passing[:3]]:
        seen.clear()
        recording.when.clear()
        call = task.calls[i]
        few = dataclasses.replace(call, repeats=call.repeats and FEW_DRAWS)
        recording.play(failure.namespace[task.name], task, few)
        ran[i in passing] |= recording.when.keys()
        if i not in stored:
            continue
        known = np.cumsum(familiar[i])  # type: ignore[arg-type]
        for node, values in seen.items():
            times = np.concatenate([np.full(len(flat), when) for when, flat in values])
            flat = np.concatenate([flat for _, flat in values])
            if i in failure.failing and node in product and not np.isfinite(flat).all():
                broken.append((times[~np.isfinite(flat)][0], node))
            says = np.isin(flat, telling(flat))
            mark = marks(flat[says])
            strange = np.searchsorted(known, mark - 1) == np.searchsorted(known, mark + 2)
            if i not in failure.failing:
                harmless |= {node} if strange.any() else set()
            elif strange.any():
                first.setdefault(node, int(times[says][strange][0]))
            elif says.any():
                telltale.add(node)

    sound = telltale - first.keys()
    leading = _leading(owner, sound)
    strange_parts = sorted((p for p in first if product.get(p) in leading), key=first.__getitem__)
    strange_parts = [p for p in strange_parts if p not in harmless] or strange_parts
    strange_parts = [p for p in strange_parts if not _passes_on(product[p])] or strange_parts

    def step(function: Any, statement: Any, value: ast.expr) -> Step:
        homes = (x for x in ast.walk(failure.trees[function]) if isinstance(x, ast.FunctionDef))
        *_, home = (x.name for x in homes if statement in ast.walk(x))
        inputs = (x for x in ast.walk(value) if isinstance(x, ast.Name) and x in first)
        return Step(
            Line(function, statement.lineno),
            statement,
            value,
            home * isinstance(statement, ast.Return),
            value in sound,
            bool(passing) and value not in ran[True],
            any(first[x] <= first.get(value, 0) for x in inputs),
        )

    steps = {
        value: step(function, node, value)
        for function, tree in failure.trees.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.stmt)
        if (value := _product(node) or getattr(node, "test", None) or getattr(node, "iter", None))
        if not ran[False].isdisjoint(ast.walk(value)) and not isinstance(node, ast.Assert)
    }
    earliest = min(broken, key=lambda pair: pair[0], default=None)
    return Trail(
        [*steps.values()],
        [steps[part] for part in strange_parts],
        earliest and steps[earliest[1]].line,
        next(_outer_broadcasts(recording), None),
    )


def _outer_broadcasts(recording: Recording) -> Iterator[Line]:
    """In functions that make no column on purpose."""
    for function, tree in recording.trees.items():
        if re.search(r"None\]|newaxis|keepdims|, 1\)|expand_dims", ast.unparse(tree)):
            continue
        for node in ast.walk(tree):
            if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.MatMult):
                sides = (untraced(recording.last.get(side)) for side in (node.left, node.right))
                vector, column = sorted((getattr(side, "shape", ()) for side in sides), key=len)
                if len(vector) == 1 and max(vector) > 1 and column == (*vector, 1):
                    yield Line(function, node.lineno)


def _passes_on(statement: Any) -> bool:
    """Whether it only hands a variable on, as it is or as an array."""
    match _product(statement):
        case ast.Name() | ast.Tuple() | ast.Call(ast.Attribute(_, "array" | "copy")):
            return not isinstance(statement, ast.AugAssign)
    return False


def _product(statement: ast.stmt) -> Any:
    """The expression whose value a statement stores or returns."""
    match statement:
        case ast.Expr(ast.Call(_, [*_, value])) if written(statement):
            return value
        case ast.Assign() | ast.AugAssign() | ast.AnnAssign() | ast.Return():
            return statement.value
    return None


def _leading(owner: dict[Any, Any], sound: set[ast.AST]) -> set[ast.stmt]:
    """The statements whose values reach the result without passing through a sound one."""
    found = [statement for statement in owner if isinstance(statement, ast.Return)]
    found = found or [*owner]  # it works in place
    for statement in found:
        if _product(statement) in sound:
            continue
        names = {x.id for x in ast.walk(statement) if isinstance(x, ast.Name) and x not in sound}
        found += [s for s in owner if s not in found and names & written(s)]
    return set(found)
