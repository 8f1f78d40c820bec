"""Run a case again, and keep what each expression in the student's code came to."""

import ast
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from types import FunctionType
from typing import Any

from rl_helpers.checking import source
from rl_helpers.checking.budget import TOO_LONG, Stopped
from rl_helpers.checking.isolation import quiet, seeded
from rl_helpers.checking.observe import materialise, run
from rl_helpers.checking.task import Call, Outcome, Solution, Task

Trees = dict[FunctionType, ast.FunctionDef]
RECORDED = (
    *(ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.BinOp, ast.UnaryOp, ast.BoolOp),
    *(ast.Compare, ast.IfExp, ast.List, ast.ListComp, ast.Constant),
)
UNTOUCHED = (ast.JoinedStr, ast.pattern, ast.arguments)


class Recording:
    """`last[node]` is the latest value of a node of `trees`, and `when[node]` its place in time."""

    def __init__(self, trees: Trees, deadline: float = float("inf")) -> None:
        self.trees, self.deadline = trees, deadline
        self.nodes: list[ast.expr] = []
        self.last: dict[ast.AST, Any] = {}
        self.when: dict[ast.AST, int] = {}
        self.count = 0
        self.listener: Callable[[ast.expr, Any], None] | None = None
        self.nudges: dict[int, Any] = {}  # what to add to the value at each place in time
        self.outcome = Outcome()  # of the latest case that ran to its end
        self._codes = {
            function: source.compiled(self._wrapped(tree), function.__code__, self)
            for function, tree in trees.items()
        }

    def _wrapped(self, node: Any) -> Any:
        if isinstance(node, list):
            return [*map(self._wrapped, node)]
        if not isinstance(node, ast.AST) or isinstance(node, UNTOUCHED):
            return node
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            return node
        fields = {
            name: part if name in ("annotation", "returns") else self._wrapped(part)
            for name, part in ast.iter_fields(node)
        }
        new = ast.copy_location(type(node)(**fields), node)
        if not isinstance(node, RECORDED) or not isinstance(
            fields.get("ctx", ast.Load()), ast.Load
        ):
            return new
        self.nodes.append(node)
        return source.hook("keep", len(self.nodes) - 1, new, at=node)  # type: ignore[arg-type]

    def keep(self, index: int, value: Any) -> Any:
        node = self.nodes[index]
        self.count += 1
        if self.count in self.nudges:
            value = value + self.nudges[self.count]
        self.last[node], self.when[node] = value, self.count
        if self.listener:
            self.listener(node, value)
        if not self.count % 1024 and time.process_time() > self.deadline:
            raise Stopped(TOO_LONG, "", endless=False)
        return value

    def tick(self) -> bool:
        """Trees that are being edited call this."""
        return True

    def play(
        self, function: Solution, task: Task, call: Call, prepare: Callable[[Any], Any] = id
    ) -> BaseException | None:
        """Run the case, and return the error that ended it, if any."""
        with ExitStack() as stack, quiet(), seeded(call.seed):
            for own, code in self._codes.items():
                stack.enter_context(source.running_as(own, code))
            try:
                arguments = materialise(call)
                prepare(arguments)
                self.outcome = run(function, call, task.probe, arguments)
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                return error
        return None


def simple_statements(trees: Iterable[ast.AST]) -> list[ast.stmt]:
    """Those that hold no other statement."""
    nodes = (node for tree in trees for node in ast.walk(tree))
    return [node for node in nodes if isinstance(node, ast.stmt) and not hasattr(node, "body")]


def written(statement: ast.AST) -> set[str]:
    """The names whose values a statement sets or changes."""
    match statement:
        case ast.Assign(targets):
            return {name for target in targets for name in _roots(target)}
        case ast.AugAssign(target) | ast.AnnAssign(target) | ast.For(target):
            return _roots(target)
        case ast.Expr(ast.Call(ast.Attribute(target, "append" | "extend" | "insert" | "add"))):
            return _roots(target)
        case ast.Expr(ast.Call(ast.Attribute(_, "at"), [target, *_])):
            return _roots(target)
    return set()


def _roots(target: ast.AST) -> set[str]:
    match target:
        case ast.Name(name):
            return {name}
        case ast.Subscript(inner) | ast.Attribute(inner) | ast.Starred(inner):
            return _roots(inner)
        case ast.Tuple(parts) | ast.List(parts):
            return {name for part in parts for name in _roots(part)}
    return set()
