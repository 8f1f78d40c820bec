"""Find where a crash happened in the student's code, and what the names there held."""

import ast
import copy
import itertools
import time
import traceback
from dataclasses import dataclass
from typing import Any

import numpy as np

from rl_helpers.checking.finding import show
from rl_helpers.explaining.clues import untraced
from rl_helpers.explaining.failure import Failure, Line
from rl_helpers.explaining.recording import Recording, Trees, written

UNKNOWN: Any = type("Unknown", (), {})()
MAX_NAMES = 6


@dataclass(frozen=True)
class Crash:
    error: BaseException
    line: Line
    node: ast.AST  # the innermost part of the student's code that was running
    statement: ast.stmt
    recording: Recording
    inside: str  # the other function in which the error arose, if any

    def value(self, node: ast.AST | None) -> Any:
        if isinstance(node, ast.Tuple):
            return tuple(map(self.value, node.elts))
        return untraced(self.recording.last.get(node, UNKNOWN)) if node else UNKNOWN

    def about(self, node: ast.AST) -> str:
        return f"{code(node)} is {describe(self.value(node))}"

    def origin(self, node: ast.AST) -> Any:
        """The statement that last set a name."""
        when, tree = self.recording.when, self.recording.trees[self.line.function]
        setters = [
            (when[given], statement)
            for statement in ast.walk(tree)
            if isinstance(node, ast.Name) and node.id in written(statement)
            if (given := getattr(statement, "value", None) or getattr(statement, "iter", None))
            in when
        ]
        binding = [pair for pair in setters if _binds(pair[1], node)]
        return max(binding or setters, key=lambda pair: pair[0], default=(0, None))[1]

    def names(self) -> list[str]:
        """What the names in the failing part held, each with the line that set it."""
        part = self.node if isinstance(self.node, ast.expr) else None
        if part is None or isinstance(getattr(part, "ctx", None), ast.Store):
            part = getattr(self.statement, "test", None) or getattr(self.statement, "iter", None)
        lines: dict[str, str] = {}
        for node in ast.walk(part or self.statement):
            value = self.value(node)
            shown = isinstance(value, np.ndarray | np.generic | int | float | list | tuple | dict)
            if isinstance(node, ast.Name | ast.Attribute) and (shown or value is None):
                origin = self.origin(node)
                where = f", from line {origin.lineno}" if origin else ""
                lines.setdefault(name := ast.unparse(node), f"  {name} is {describe(value)}{where}")
        return [*lines.values()][:MAX_NAMES]


def _binds(statement: ast.AST, name: Any) -> bool:
    parts = (part for part in ast.walk(statement) if isinstance(part, ast.Name))
    return any(part.id == name.id and isinstance(part.ctx, ast.Store) for part in parts)


def without_catch_alls(tree: ast.FunctionDef) -> ast.FunctionDef:
    """A copy in which an `except` for every error raises it again, if the tree has one."""
    changed = copy.deepcopy(tree) if any(map(_catches_all, ast.walk(tree))) else tree
    handlers: list[Any] = [*filter(_catches_all, ast.walk(changed))]
    for handler in handlers:
        handler.body = [ast.copy_location(ast.Raise(), handler)]
    return changed


def _catches_all(node: ast.AST) -> bool:
    match node:
        case ast.ExceptHandler(None | ast.Name("Exception" | "BaseException")):
            return True
    return False


def crash_of(failure: Failure, case: int, trees: Trees | None = None) -> Crash | None:
    """Run a case up to its error. Other `trees` get little time: they are not known to end."""
    deadline = time.process_time() + 0.5 if trees else float("inf")
    task, recording = failure.check.task, Recording(trees or failure.trees, deadline)
    error = recording.play(failure.namespace[task.name], task, task.calls[case])
    found, step = None, error and error.__traceback__
    while step:
        code = step.tb_frame.f_code
        for function, tree in recording.trees.items():
            same_cell = code.co_filename == function.__code__.co_filename
            if same_cell and tree.lineno <= step.tb_lineno <= (tree.end_lineno or 0):
                found = function, tree, step
        step = step.tb_next
    if error is None or found is None:
        return None
    function, tree, step = found
    places = step.tb_frame.f_code.co_positions()
    first, last, start, end = next(itertools.islice(places, step.tb_lasti // 2, None))
    statement = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.stmt) and node.lineno <= step.tb_lineno <= (node.end_lineno or 0)
    ][-1]
    ending = [
        node
        for node in ast.walk(statement)
        if isinstance(node, ast.expr) and (node.end_lineno, node.end_col_offset) == (last, end)
    ]
    exact = [node for node in ending if (node.lineno, node.col_offset) == (first, start)]
    deeper = [frame.f_code.co_name for frame, _ in traceback.walk_tb(step.tb_next)]
    node = exact[0] if exact else statement
    return Crash(
        error, Line(function, step.tb_lineno), node, statement, recording, "".join(deeper[:1])
    )


def code(node: ast.AST) -> str:
    text = ast.unparse(node).replace("`", "'")
    return f"`{text if len(text) < 50 else text[:46] + ' ...'}`"


def describe(value: Any) -> str:
    """Such as "an array of shape (3, 2)"."""
    value = untraced(value)
    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and not value.ndim):
        value = value.item()
    if value is None or isinstance(value, bool):
        return str(value)
    if isinstance(value, int | float):
        return f"the {'integer' if isinstance(value, int) else 'float'} {show(value):.30}"
    if isinstance(value, np.ndarray):
        kind = {"b": "a boolean", "i": "an integer", "f": "a float"}.get(value.dtype.kind, "an")
        return f"{kind} array of shape {value.shape}"
    if isinstance(value, list | tuple | dict | set):
        name, count = type(value).__name__, len(value)
        return f"a {name} of {count} item{'s' * (count != 1)}" if count else f"an empty {name}"
    if value is UNKNOWN:
        return "something else"
    return "a function" if callable(value) else f"an object of type `{type(value).__name__}`"
