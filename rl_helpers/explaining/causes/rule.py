"""What a rule is, and what rules ask of a crash."""

import ast
import functools
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rl_helpers.checking.source import listed
from rl_helpers.explaining.clues import untraced
from rl_helpers.explaining.crashes import UNKNOWN, Crash


@dataclass(frozen=True)
class Rule:
    pattern: str  # of the error's type and message
    explain: Callable[[Crash], str | None]


def on(pattern: str) -> Callable[[Callable[[Crash], str | None]], Rule]:
    return functools.partial(Rule, pattern)


def called(node: Any) -> str:
    function = getattr(node, "func", None)
    return getattr(function, "attr", None) or getattr(function, "id", "")


def parts_of(crash: Crash) -> list[ast.AST]:
    """The failing expression's parts, or all those of its statement's first line."""
    whole = crash.node if isinstance(crash.node, ast.expr) else crash.statement
    head = getattr(whole, "test", None) or getattr(whole, "iter", None) or whole
    return [*ast.walk(head)]


def operands(crash: Crash) -> list[ast.expr]:
    match crash.node:
        case ast.BinOp(left, _, right) | ast.Compare(left, _, [right]):
            return [left, right]
        case ast.Call(function, given, named):
            owner = [function.value] if isinstance(function, ast.Attribute) else []
            held = [x for x in owner if isinstance(crash.value(x), np.ndarray | list)]
            return [*held, *given, *(keyword.value for keyword in named)]
        case ast.AugAssign(_, _, value) | ast.UnaryOp(_, value) | ast.Attribute(value):
            return [value]
        case ast.Subscript(value, index):
            return [value, *indices(index)]
    return []


def indices(index: ast.expr) -> list[ast.expr]:
    return index.elts if isinstance(index, ast.Tuple) else [index]


def facts(crash: Crash, nodes: Any = None) -> str:
    known = [x for x in nodes or operands(crash) if crash.value(x) is not UNKNOWN]
    shown = [x for x in known if any(hasattr(part, "id") for part in ast.walk(x))]
    return f" Here {listed(map(crash.about, shown[:4]))}." if shown else ""


def first(crash: Crash, test: Callable[[Any], Any], nodes: Any = None) -> Any:
    return next((x for x in nodes or parts_of(crash) if test(crash.value(x))), None)


def many(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.size != 1


def shape_of(value: Any) -> tuple[int, ...]:
    value = untraced(value)
    return (len(value),) if isinstance(value, list | tuple) else getattr(value, "shape", ())


def callee(node: Any) -> ast.expr:
    """What a call calls, seen through `grad`."""
    through = called(node.func) in ("grad", "value_and_grad") and node.func.args
    return node.func.args[0] if through else node.func


def bound_arguments(
    crash: Crash, *, anywhere: bool = False
) -> Iterator[tuple[str, inspect.Parameter, ast.expr]]:
    node = crash.node
    if not (crash.inside or anywhere) or not isinstance(node, ast.Call):
        return
    function = crash.value(named := callee(node))
    if any(isinstance(x, ast.Starred) for x in node.args):
        return
    try:
        signature = inspect.signature(function)
        bound = signature.bind(*node.args, **{str(k.arg): k.value for k in node.keywords})
    except (TypeError, ValueError):
        return
    for name, given in bound.arguments.items():
        if isinstance(given, ast.expr):
            yield called(node) or ast.unparse(named), signature.parameters[name], given


def in_numpy(crash: Crash) -> bool:
    function = crash.value(getattr(crash.node, "func", None))
    owners = function, type(getattr(function, "__self__", None))
    return any(str(getattr(x, "__module__", "")).startswith("numpy") for x in owners)
