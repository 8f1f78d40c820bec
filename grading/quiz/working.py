"""Run a reference solution, and keep the value of each step that a person would write down."""

import ast
import copy
from typing import Any

import numpy as np

from grading.authoring.lesson import Lesson
from rl_helpers.checking.plain import numeric

DEPTH = 3  # of the parts of one statement
CONSTRUCTORS = ("arange", "array", "asarray", "copy", "eye", "float", "int", "len", "zeros")


def working(lesson: Lesson, name: str, arguments: dict[str, Any]) -> dict[str, list[Any]]:
    """By the text of an expression, in the order in which they finish: its values in turn. The
    other exercises that it calls are worked too."""
    seen: dict[tuple[str, int], list[Any]] = {}

    def note(text: str, place: int, value: Any) -> Any:
        seen.setdefault((text, place), []).append(copy.deepcopy(value))
        return value

    namespace = lesson.namespace | {"_note": note}
    used = {
        x.id for x in ast.walk(ast.parse(lesson.rewritten(name, {}))) if isinstance(x, ast.Name)
    }
    for each in {name} | (used & lesson.of_role("solution").keys()):
        tree = ast.parse(lesson.rewritten(each, {}))
        for statement in [*ast.walk(tree)]:
            if isinstance(statement, ast.Assign | ast.AugAssign | ast.Return) and statement.value:
                named = isinstance(statement, ast.Assign)
                statement.value = _noted(statement.value, DEPTH, ast.unparse(statement) * named)
        exec(compile(ast.fix_missing_locations(tree), each, "exec"), namespace)
    namespace[name](*copy.deepcopy([*arguments.values()]))

    steps: dict[str, list[Any]] = {}
    last: list[Any] = []
    for (text, _), values in seen.items():
        if all(map(_numbers, values)) and (" = " in text or not _same(values, last)):
            last = steps.setdefault(text, values)
    return steps


def _noted(node: ast.expr, depth: int, label: str = "") -> ast.expr:
    text = label or ast.unparse(node)
    computes = isinstance(node, ast.BinOp | ast.Call | ast.IfExp | ast.Compare)
    shown = (computes or isinstance(node, ast.UnaryOp | ast.Subscript)) if label else computes
    shown = shown and not _trivial(node)
    for field, value in ast.iter_fields(node) if depth else []:
        if isinstance(value, ast.expr) and not isinstance(node, ast.Subscript):
            setattr(node, field, _noted(value, depth - computes))
        elif field in ("args", "elts") and isinstance(value, list):
            setattr(node, field, [_noted(part, depth - computes) for part in value])
    facts = [ast.Constant(text), ast.Constant(id(node)), node]
    return ast.Call(ast.Name("_note", ast.Load()), facts, []) if shown else node


def _trivial(node: ast.expr) -> bool:
    """Such as `np.zeros(n)`, `1 - gamma` or `p > 0`."""
    if isinstance(node, ast.Call):
        return ast.unparse(node.func).rpartition(".")[2] in CONSTRUCTORS
    operands = {type(x) for x in ast.iter_child_nodes(node) if isinstance(x, ast.expr)}
    if isinstance(node, ast.UnaryOp):
        return operands <= {ast.Name, ast.Constant}
    return operands == {ast.Name, ast.Constant} and not isinstance(node, ast.Subscript)


def _numbers(value: Any) -> bool:
    array = numeric(value)
    return array is not None and array.size > 0


def _same(values: list[Any], others: list[Any]) -> bool:
    return len(values) == len(others) and all(
        np.shape(x) == np.shape(y) and np.allclose(x, y) for x, y in zip(values, others)
    )
