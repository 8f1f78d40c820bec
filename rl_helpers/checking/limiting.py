"""Run a student's functions in a form whose loops and recursive calls report to a `Budget`."""

import ast
import dis
import functools
import linecache
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from types import CodeType, FrameType, FunctionType
from typing import Any

from rl_helpers.checking import source
from rl_helpers.checking.budget import TOO_LONG, Budget, Stopped, Turns, active, counted
from rl_helpers.checking.loops import Comprehension, Loop, holds
from rl_helpers.checking.source import hook, placed

LOOPING = {code for name, code in dis.opmap.items() if "BACKWARD" in name or name == "FOR_ITER"}
EXHAUSTING = {"sum", "list", "tuple", "set", "dict", "max", "min", "sorted", "fsum", "prod"}
BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


@contextmanager
def limited(functions: Iterable[Any], seconds: float | None = None) -> Iterator[Budget]:
    """Have these functions' loops stopped if they are endless, or when `seconds` have passed."""
    budget = Budget(None if seconds is None else time.process_time() + seconds)
    token = active.set(budget)
    with ExitStack() as stack:
        stack.callback(active.reset, token)
        own = [f for f in map(source.unwrapped, functions) if isinstance(f, FunctionType)]
        for function in own:
            if code := _reporting(function, function.__code__, _recursive(function)):
                stack.enter_context(source.running_as(function, code))
            elif budget.deadline:
                stack.callback(sys.settrace, sys.gettrace())
                sys.settrace(functools.partial(_on_call, budget.deadline))
        yield budget


def _recursive(function: FunctionType) -> bool:
    """Whether it names itself, or a function of its notebook that leads back to it."""
    codes, scope = [function.__code__], function.__globals__
    for code in codes:
        named = [source.unwrapped(scope[name]) for name in code.co_names if name in scope]
        named = [f for f in named if isinstance(f, FunctionType) and f.__globals__ is scope]
        if function in named:
            return True
        more = [*code.co_consts, *(f.__code__ for f in named)]
        codes += [c for c in more if isinstance(c, CodeType) and c not in codes]
    return False


def _on_call(deadline: float, frame: FrameType, *_: Any) -> None:
    """Keeps the deadline for code whose source is not to be had."""
    if frame.f_globals.get("__name__") == "__main__" and time.process_time() > deadline:
        raise Stopped(TOO_LONG, source.quote(frame.f_code, frame.f_lineno), endless=False)


@functools.lru_cache(maxsize=64)
def _reporting(function: FunctionType, code: CodeType, recursive: bool) -> CodeType | None:
    nested = any(isinstance(constant, CodeType) for constant in code.co_consts)
    if not recursive and not nested and LOOPING.isdisjoint(code.co_code[::2]):
        return code  # most answers, which need not even be parsed
    tree = source.definition(function)
    if tree is None:
        return None
    reports = _Reports(tree, linecache.getlines(code.co_filename))
    reports.function(tree, recursive)
    return source.compiled(tree, code, reports)


class _Reports:
    """Puts calls of its own `enter`, `over` and `call` into a function's tree."""

    def __init__(self, tree: ast.FunctionDef, lines: list[str]) -> None:
        self.tree, self.lines = tree, lines
        self.loops: list[Loop] = []

    def enter(self, index: int) -> Turns:
        return Turns(self.loops[index])

    def over(self, index: int, items: Any) -> Any:
        return counted(self.loops[index], items, sys._getframe(1).f_code)

    def call(self) -> Budget:
        return active.get() or Budget()

    def function(self, node: ast.FunctionDef, recursive: bool) -> None:
        node.body = self._block(node.body, None, tried=False)
        if recursive:
            call = ast.withitem(hook("call", at=node.body[0]))
            node.body = [placed(ast.With([call], node.body), node.body[0])]

    def _mentions(self, node: Any, *words: str) -> bool:
        """Spares a walk through the tree where its text cannot hold what is sought."""
        text = "".join(self.lines[node.lineno - 1 : node.end_lineno])
        return any(word in text for word in words)

    def _has(self, node: ast.AST, *kinds: type) -> bool:
        words = (kind.__name__.lower().removesuffix("from") for kind in kinds)
        return self._mentions(node, *words) and holds(node, kinds)

    def _block(self, block: list[Any], within: Loop | None, *, tried: bool) -> list[Any]:
        """`within` is the certain loop whose every turn runs these statements."""
        made: list[Any] = []
        for node in block:
            inner = None
            for part in ast.iter_child_nodes(node):
                if isinstance(part, ast.expr) and self._mentions(part, "for"):
                    self._expression(part, within, tried=tried)
            if isinstance(node, ast.FunctionDef):
                siblings = {x.name for x in block if isinstance(x, ast.FunctionDef)}
                called = {getattr(part, "id", "") for part in ast.walk(node)}
                self.function(node, bool(siblings & called))
                made.append(node)
                continue
            if isinstance(node, ast.While):
                made.append(self._while(node))
            elif isinstance(node, ast.For):
                leaves = self._has(node, ast.Break, ast.Return, ast.Raise, ast.Yield, ast.YieldFrom)
                loop = self._for(node, node, within, certain=not tried and not leaves)
                inner = loop if loop.certain and not self._has(node, ast.Continue) else None
            for field in BLOCKS:
                if parts := getattr(node, field, None):
                    every_turn = inner if field == "body" else None
                    guarded = tried or isinstance(node, ast.Try)
                    setattr(node, field, self._block(parts, every_turn, tried=guarded))
            made.append(node)
        return made

    def _while(self, node: ast.While) -> ast.stmt:
        """Returns the statement that must come before it."""
        self.loops.append(Loop(node, self.tree))
        index, name = len(self.loops) - 1, f".turns{len(self.loops)}"
        turn = ast.Call(ast.Attribute(ast.Name(name, ast.Load()), "turn", ast.Load()), [], [])
        node.body.insert(0, placed(ast.Expr(turn), node.test))
        enter = ast.Assign([ast.Name(name, ast.Store())], hook("enter", index, at=node.test))
        return placed(enter, node.test)

    def _for(self, node: Any, clause: Any, within: Loop | None, *, certain: bool) -> Loop:
        outermost = node in self.tree.body
        loop = Loop(node, self.tree, clause.iter, outermost, certain, within if certain else None)
        self.loops.append(loop)
        clause.iter = hook("over", len(self.loops) - 1, clause.iter, at=clause.iter)
        return loop

    def _expression(
        self, node: Any, within: Loop | None, *, tried: bool, whole: bool = False
    ) -> None:
        """`whole` says that all of a generator's items will be taken."""
        if isinstance(node, Comprehension):
            certain = not tried and (whole or not isinstance(node, ast.GeneratorExp))
            for clause in node.generators:
                for part in (clause.iter, *clause.ifs):
                    self._expression(part, None, tried=tried)
                loop = self._for(node, clause, within, certain=certain)
                within = loop if certain and not clause.ifs else None
        elif isinstance(node, ast.IfExp | ast.BoolOp | ast.Lambda):
            within = None
        called = getattr(node, "func", None)
        whole = (getattr(called, "id", None) or getattr(called, "attr", None)) in EXHAUSTING
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr | ast.keyword) and self._mentions(child, "for"):
                self._expression(child, within, tried=tried, whole=whole)
