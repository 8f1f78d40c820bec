"""Lines that change what they should not, and lines that change nothing."""

import ast
import time
from typing import Any

import numpy as np

from rl_helpers.checking.observe import unchanged
from rl_helpers.explaining.clues import untraced
from rl_helpers.explaining.failure import Failure, Line
from rl_helpers.explaining.recording import Recording, simple_statements, written

SECONDS = 0.3


def _recording(failure: Failure) -> tuple[Recording, dict[ast.AST, tuple[Line, ast.stmt]]]:
    """With the line and the statement that each expression is part of."""
    homes = {
        part: (Line(function, statement.lineno), statement)
        for function, tree in failure.trees.items()
        for statement in simple_statements([tree])
        for part in ast.walk(statement)
    }
    return Recording(failure.trees, time.process_time() + SECONDS), homes


def spoiling(failure: Failure) -> tuple[Line | None, Line | None]:
    """The line that first changes an argument, and any that gave its array a second name."""
    case = next(i for i, outcome in enumerate(failure.outcomes) if outcome.mutated)
    task, name = failure.check.task, failure.outcomes[case].mutated
    call, (recording, homes) = task.calls[case], _recording(failure)
    given: list[Any] = []
    aliases: dict[str, Line] = {}
    ran: list[tuple[Line, ast.stmt]] = []  # until the argument is found changed

    def listen(node: ast.expr, value: Any) -> None:
        argument = given[[*call.arguments].index(name)]
        if not unchanged(call.arguments[name], argument):
            ran.extend([homes[node]] if isinstance(node, ast.Call) and node in homes else [])
            recording.listener = None
        elif node in homes:
            line, statement = homes[node]
            ran.append(homes[node])
            arrays = isinstance(value, np.ndarray) and isinstance(argument, np.ndarray)
            shared = arrays and np.may_share_memory(value, argument)
            if shared and isinstance(statement, ast.Assign) and node is statement.value:
                aliases.update(dict.fromkeys(written(statement), line))

    recording.listener = listen
    recording.play(failure.namespace[task.name], task, call, given.extend)
    if not ran or unchanged(call.arguments[name], given[[*call.arguments].index(name)]):
        return None, None
    line, statement = ran[-1]
    return line, next(
        (aliases[x] for x in written(statement) if aliases.get(x, line) != line), None
    )


def discarded(failure: Failure) -> Line | None:
    """A line that works out a new array, list or number, and keeps it nowhere."""
    task, statements = failure.check.task, simple_statements(failure.trees.values())
    idle = [x.value for x in statements if isinstance(x, ast.Expr) and not written(x)]
    idle = [x for x in idle if isinstance(x, ast.Call | ast.Subscript | ast.BinOp | ast.Compare)]
    if not idle or task.calls[0].repeats:
        return None
    recording, homes = _recording(failure)
    recording.play(failure.namespace[task.name], task, task.calls[failure.failing[0]])
    for node in idle:
        if untraced(recording.last.get(node)) is None:
            continue
        if any(isinstance(x, ast.Call) for x in ast.walk(node)) and not isinstance(node, ast.Call):
            continue  # such as `env.reset()[0]`
        if isinstance(node, ast.Call):
            function = recording.last.get(node.func)
            method = isinstance(getattr(function, "__self__", None), np.ndarray)
            pure = method or function in (sorted, reversed)
            pure = pure or getattr(function, "__module__", "") == "numpy"
            if not pure or node.keywords or len(node.args) > 2:  # these may name an `out`
                continue
        return homes[node][0]
    return None
