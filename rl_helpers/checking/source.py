"""Find the syntax tree of a notebook's function, and run the function with another in its place."""

import __future__

import ast
import inspect
import linecache
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType, FunctionType
from typing import Any

HOOK = "\0hook"  # a constant that `compiled` replaces by an object


def definition(function: Any) -> ast.FunctionDef | None:
    """A tree of one's own to change, or None if the function's source is not to be had."""
    if not isinstance(function, FunctionType) or function.__code__.co_freevars:
        return None
    code = function.__code__
    try:
        with warnings.catch_warnings(action="ignore"):
            cell = ast.parse("".join(linecache.getlines(code.co_filename)))
        for node in cell.body:
            if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
                first = min([node.lineno, *(part.lineno for part in node.decorator_list)])
                if first == code.co_firstlineno and _alike(compiled(node, code), code):
                    return node
    except (SyntaxError, ValueError, RecursionError):
        pass
    return None


def _alike(new: CodeType, old: CodeType) -> bool:
    """Not by bytecode, which depends on what else was compiled with the function."""

    def traits(code: CodeType) -> tuple[Any, ...]:
        constants = [traits(c) if isinstance(c, CodeType) else c for c in code.co_consts]
        return code.co_names, code.co_varnames, constants

    return traits(new) == traits(old)


def hook(method: str, *arguments: ast.expr | int, at: ast.AST) -> ast.Call:
    """A call of a method of the object that `compiled` is given."""
    given = [ast.Constant(x) if isinstance(x, int) else x for x in arguments]
    call = ast.Call(ast.Attribute(ast.Constant(HOOK), method, ast.Load()), given, [])
    return placed(call, at)


def placed(node: Any, at: ast.AST) -> Any:
    """The node, with the place of `at` given to those of its parts that have none."""
    if not hasattr(node, "lineno"):
        ast.copy_location(node, at)
        for child in ast.iter_child_nodes(node):
            placed(child, at)
    return node


def compiled(tree: ast.FunctionDef, like: CodeType, hooked: object = None) -> CodeType:
    flags = like.co_flags & __future__.annotations.compiler_flag
    module = compile(ast.Module([tree], []), like.co_filename, "exec", flags, dont_inherit=True)
    *_, code = (c for c in module.co_consts if isinstance(c, CodeType))

    def bind(constant: Any) -> Any:
        if isinstance(constant, CodeType):
            return constant.replace(co_consts=tuple(map(bind, constant.co_consts)))
        return hooked if isinstance(constant, str) and constant == HOOK else constant

    return code if hooked is None else bind(code)


@contextmanager
def running_as(function: FunctionType, code: CodeType) -> Iterator[None]:
    original, function.__code__ = function.__code__, code
    try:
        yield
    finally:
        function.__code__ = original


def unwrapped(function: Any) -> Any:
    """The function under decorators such as `functools.cache`."""
    return inspect.unwrap(function) if callable(function) else function


def quote(code: CodeType, number: int) -> str:
    """A line as the student sees it, numbered within its cell."""
    text = linecache.getline(code.co_filename, number).strip()[:200]
    *_, name = ("", *(part for part in code.co_qualname.split(".") if not part.startswith("<")))
    return f"in {name or code.co_name}, line {number}:  {text}"


def statements(tree: ast.AST) -> int:
    """How many statements there are, docstrings aside."""
    return sum(
        isinstance(node, ast.stmt) and not _is_text(node) and not isinstance(node, ast.Pass)
        for node in ast.walk(tree)
    )


def _is_text(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def listed(items: Any) -> str:
    """Such as "a, b and c"."""
    *most, last = map(str, items)
    return f"{', '.join(most)} and {last}" if most else last
