"""Work the first wrong entry of the smallest case by hand, from the student's own expression."""

import ast
import copy
import time
from typing import Any

import numpy as np

from rl_helpers.checking.compare import difference
from rl_helpers.checking.function import FunctionKey
from rl_helpers.checking.plain import numeric
from rl_helpers.explaining.clues import numbers, untraced
from rl_helpers.explaining.failure import Failure, Line
from rl_helpers.explaining.recording import Recording, simple_statements

SECONDS = 0.2
MAX_TERMS = 6  # of a sum, a mean or a maximum that is written out
MAX_WIDTH = 160
MAX_TRIES = 24
NUDGE = 0.00137  # of a value, to see whether the result follows it
ENTRYWISE = {"exp", "log", "sqrt", "abs", "tanh", "square", "minimum", "maximum", "clip", "where"}
REDUCING = {"sum", "mean", "max", "min", "prod"}
Index = tuple[int, ...]


def worked(failure: Failure, key: FunctionKey) -> tuple[Line, str] | None:
    """The first line whose arithmetic gives the wrong number, and that arithmetic written out."""
    case, task = failure.failing[0], failure.check.task
    gap = difference(key.cases[case].value, failure.outcomes[case].value, key.tolerance)
    if not gap or not gap.entry or gap.entry.got in (-1, 0, 1):  # too many things come to those
        return None
    entry, found = gap.entry, list[tuple[dict[int, Any], Line, str]]()
    right = key.cases[case].value
    got, expected = numbers(failure.outcomes[case].value), numbers(getattr(right, "value", right))
    places = [i for i, pair in enumerate(zip(got, expected)) if pair == (entry.got, entry.expected)]
    if not places or not np.isfinite(entry.got):
        return None
    place, step, until = places[0], NUDGE * abs(entry.got), time.process_time() + SECONDS
    trees = {f: _SpeltOut().visit(copy.deepcopy(tree)) for f, tree in failure.trees.items()}
    lines: dict[ast.AST, Line] = {
        part: Line(function, statement.lineno)
        for function, tree in trees.items()
        for statement in simple_statements([tree])
        for part in ast.walk(statement)
        if isinstance(part, ast.BinOp | ast.Call)
    }
    recording = Recording(trees, until)

    def listen(node: ast.expr, value: Any) -> None:
        array = _array(value) if node in lines and len(found) < MAX_TRIES else None
        for index in map(tuple, [] if array is None else np.argwhere(array == entry.got)[:4]):
            written = _with_numbers(node, index, recording.last)
            if isinstance(written, ast.Name) or len(text := ast.unparse(written)) > MAX_WIDTH:
                continue
            nudge = np.zeros(np.shape(untraced(value)))
            nudge[index] = step
            steps = [f"{entry.place} comes from {ast.unparse(node)[:MAX_WIDTH]}", f"  = {text}"]
            steps += [f"  = {entry.got:.7g}, where {entry.expected:.7g} is expected"]
            found.append(({recording.count: nudge[()]}, lines[node], "\n".join(steps)))

    recording.listener = listen
    recording.play(failure.namespace[task.name], task, task.calls[case])
    recording.listener = None
    # An expression may come to the same number by chance. The entry's source takes it along.
    for nudges, line, steps in found:
        recording.count, recording.nudges = 0, nudges
        if time.process_time() > until:
            break
        if not recording.play(failure.namespace[task.name], task, task.calls[case]):
            moved = numbers(recording.outcome.value)
            if len(moved) == len(got) and np.isclose(moved[place] - got[place], step, 1e-4, 0):
                return line, steps
    return None


class _SpeltOut(ast.NodeTransformer):
    """Writes `x += y` as `x = x + y`, so that the sum is an expression."""

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        before = copy.deepcopy(node.target)
        before.ctx = ast.Load()
        value = ast.copy_location(ast.BinOp(before, node.op, node.value), node)
        return ast.copy_location(ast.Assign([node.target], value), node)


def _array(value: Any) -> np.ndarray | None:
    value = untraced(value)
    return numeric(value) if isinstance(value, int | float | np.generic | np.ndarray) else None


def _with_numbers(node: ast.expr, index: Index, last: dict[ast.AST, Any]) -> ast.expr:
    """The expression for one entry of the node's value. A bare number is given as a name."""
    value = _array(last.get(node))
    if value is None:
        return node
    # As broadcasting does: axes are matched from the last, and one of length 1 is repeated.
    index = tuple(i % n for i, n in zip(index[len(index) - value.ndim :], value.shape))

    def known(*parts: ast.expr) -> bool:
        return all(_array(last.get(part)) is not None for part in parts)

    def at(part: ast.expr, where: Index = index) -> ast.expr:
        written = _with_numbers(part, where, last)
        negative = isinstance(written, ast.Name) and written.id.startswith("-")
        return ast.Name(f"({ast.unparse(written)})") if negative else written

    match node:
        case ast.BinOp(left, ast.MatMult(), right) if known(left, right):
            x, y = (np.shape(untraced(last[side])) for side in (left, right))
            if len(x) <= 2 and len(y) <= 2 and 0 < y[0] <= MAX_TERMS:
                row, column = index[: len(x) - 1], index[len(x) - 1 :]
                pairs = [(at(left, (*row, k)), at(right, (k, *column))) for k in range(y[0])]
                return _applied("sum", [ast.BinOp(a, ast.Mult(), b) for a, b in pairs])
        case ast.BinOp(left, op, right) if known(left, right):
            return ast.BinOp(at(left), op, at(right))
        case ast.UnaryOp(op, operand) if known(operand) and not isinstance(operand, ast.Constant):
            return ast.UnaryOp(op, at(operand))
        case ast.Call(ast.Name(name) | ast.Attribute(_, name) as called, given, keywords):
            if isinstance(called, ast.Attribute) and known(called.value):
                given = [called.value, *given]
            if given and known(*given):
                shape = np.shape(untraced(last[given[0]]))
                built_in = isinstance(called, ast.Name)
                if name in ENTRYWISE or (built_in and name in REDUCING and not shape):
                    return _applied(name, [at(part) for part in given])
                axes = [*given[1:], *(word.value for word in keywords if word.arg == "axis")]
                axis = last.get(axes[0]) if axes else 0 if built_in else None
                if name in REDUCING and (terms := _terms(shape, axis, index)):
                    return _applied(name, [at(given[0], term) for term in terms])
    number = value[index]
    return ast.Name(str(number) if value.dtype.kind == "b" else f"{number:.6g}")


def _terms(shape: Index, axis: Any, index: Index) -> list[Index]:
    """Where the entries are that a reduction makes into the one at `index`, if they are few."""
    if axis is None:
        return [*np.ndindex(shape)] if shape and np.prod(shape) <= MAX_TERMS else []
    if type(axis) is not int or not shape or shape[axis] > MAX_TERMS:
        return []
    axis %= len(shape)
    after = index[axis + (len(index) == len(shape)) :]  # `keepdims` leaves the axis in
    return [(*index[:axis], k, *after) for k in range(shape[axis])]


def _applied(name: str, parts: list[ast.expr]) -> ast.expr:
    bare = (ast.Name(x.id.strip("()")) if isinstance(x, ast.Name) else x for x in parts)
    return ast.Call(ast.Name(name), [*bare], [])
