"""Crashes in plain Python: names, keys, operators and collections."""

import ast
import difflib
import inspect
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from rl_helpers.checking.source import listed
from rl_helpers.explaining.causes.rule import (
    called,
    facts,
    first,
    in_numpy,
    on,
    operands,
    parts_of,
    shape_of,
)
from rl_helpers.explaining.crashes import Crash, code

RENAMED = {"randint": "integers", "rand": "random", "randn": "standard_normal", "gauss": "normal"}
TORCH = {
    "detach",
    "gather",
    "unsqueeze",
    "backward",
    "clamp",
    "clone",
    "numpy",
    "indices",
    "softmax",
}


@on("^KeyError")
def key(crash: Crash) -> str | None:
    key = crash.error.args[0] if crash.error.args else None
    texts: list[Any] = [
        value for value in map(crash.value, operands(crash)) if isinstance(value, str)
    ]
    texts += [x.value for x in operands(crash) if isinstance(x, ast.Constant)]
    if crash.inside and isinstance(key, str) and key in texts:
        return f"`{called(crash.node)}` knows nothing called {key!r}. It must be spelt exactly."
    if crash.inside or not isinstance(crash.node, ast.Subscript):
        return None
    return (
        f"{code(crash.node.value)} has no entry under {code(crash.node.slice)} yet. A dict holds "
        "only the keys that have been put into it: what should happen for one that has not?"
    )


@on("unhashable")
def unhashable(crash: Crash) -> str:
    hint = " A tuple of numbers can." * bool(re.search("list|ndarray", str(crash.error)))
    return f"What can be changed cannot be a dict's key or a set's member.{hint}{facts(crash)}"


@on("^UnboundLocalError|^NameError")
def unset(crash: Crash) -> str | None:
    node, tree = crash.node, crash.recording.trees[crash.line.function]
    if not isinstance(node, ast.Name) or crash.inside:
        return None
    names = [part for part in ast.walk(tree) if isinstance(part, ast.Name)]
    lines = sorted({x.lineno for x in names if x.id == node.id and isinstance(x.ctx, ast.Store)})
    if lines:
        return (
            f"`{node.id}` has no value yet when this line reads it. Line {listed(lines)} assigns "
            "to it, but not before this point, or not in the same function."
        )
    known = {*crash.line.function.__code__.co_varnames, *crash.line.function.__globals__}
    if node.id in ("math", "random", "itertools", "copy", "collections", "scipy", "numpy"):
        return f"This notebook has not imported `{node.id}`. NumPy is there, as `np`."
    calls = [part.func for part in ast.walk(crash.statement) if isinstance(part, ast.Call)]
    if hasattr(np, node.id) and (node in calls or node.id in ("inf", "nan", "newaxis")):
        return f"Nothing here is called `{node.id}`. NumPy's names start with `np.`."
    own = " A function has its parameters and what it assigns, but not the symbols of the text."
    return f"Nothing here is called `{node.id}`.{_nearest(node.id, known) or own}"


def _nearest(name: str, known: Any) -> str:
    close = difflib.get_close_matches(name, [x for x in known if x[0] != "_"], 1, 0.7)
    return f" Did you mean `{close[0]}`?" if close else ""


@on("^AttributeError")
def attribute(crash: Crash) -> str | None:
    node = crash.node.func if isinstance(crash.node, ast.Call) else crash.node
    if crash.inside not in ("", "__getattr__") or not isinstance(node, ast.Attribute):
        return None
    held = crash.value(node.value)
    fields = getattr(held, "_fields", None) or getattr(held, "__dataclass_fields__", None)
    if isinstance(held, np.random.Generator) and node.attr in RENAMED:
        return f"A generator has no `{node.attr}`. Its method for that is `{RENAMED[node.attr]}`."
    if isinstance(held, np.ndarray | float) and node.attr in TORCH:
        return f"`{node.attr}` belongs to PyTorch. Here {crash.about(node.value)}, from NumPy."
    if node.attr == "values" and called(node.value) in ("max", "min"):
        return (
            f"`.values` after `{called(node.value)}` belongs to PyTorch. NumPy returns the values "
            f"themselves: {crash.about(node.value)}."
        )
    if inspect.ismodule(held):
        return (
            f"{code(node.value)} has nothing called `{node.attr}`.{_nearest(node.attr, dir(held))}"
        )
    if fields:
        hint = f" Its fields are {listed(f'`{name}`' for name in fields)}."
    elif isinstance(held, list | tuple) and hasattr(np.ndarray, node.attr):
        hint = " That belongs to NumPy arrays."
    elif isinstance(held, np.ndarray) and hasattr(list, node.attr):
        hint = " That belongs to lists."
    else:
        hint = _nearest(node.attr, dir(held))
    return f"{crash.about(node.value)}, which has no `{node.attr}`.{hint}"


@on(
    "unsupported operand|multiply sequence|only concatenate|bad operand|not supported (between|for)"
)
def operator(crash: Crash) -> str | None:
    if crash.inside:
        return None
    nodes, said = operands(crash), str(crash.error)
    kinds = {*re.findall(r"'([\w.]+)'", said)}  # the types that Python names
    if kinds & {"set", "frozenset"} and re.search(r"for \+=?:", said):
        return f"A set has no `+`. It is joined to another set by `|`.{facts(crash)}"
    if re.search("only concatenate (list|tuple)", said):
        return f"`+` joins a list only to a list, and a tuple only to a tuple.{facts(crash)}"
    numeric = all(re.match(r"list|tuple|range|int|float|bool|numpy\.", kind) for kind in kinds)
    if numeric and (node := first(crash, lambda x: isinstance(x, list | tuple | range), nodes)):
        return f"Arithmetic works entry by entry only on NumPy arrays, but {crash.about(node)}."
    if node := first(crash, callable, nodes):
        return f"{code(node)} is a function, not a number: it has not been called."
    hint = ""
    if re.search(r"for \^|bitwise_xor", said):
        hint = " `^` is for booleans; a power is `**`."
    elif re.search(r"for (unary )?[&|~]|bitwise_|invert", said):
        hint = " `&`, `|` and `~` are for booleans."
    return f"This operation does not apply to these kinds of value.{facts(crash)}{hint}"


@on("not iterable|has no len|unsized object|iteration over a 0-d")
def not_a_collection(crash: Crash) -> str | None:
    def single(x: Any) -> bool:
        return isinstance(x, int | float | np.generic | Iterator) or shape_of(x) == () == getattr(
            x, "shape", 0
        )

    node = first(crash, single, operands(crash) or parts_of(crash)[:1])
    if crash.inside or node is None:
        return None
    return f"This line needs a list, an array or a `range`, but {crash.about(node)}."


@on("^ZeroDivisionError|math domain|^OverflowError|expected a positive|cannot convert float")
def arithmetic(crash: Crash) -> str | None:
    if crash.inside and not in_numpy(crash):
        return None
    match crash.node:
        case ast.BinOp(_, op, divisor) | ast.AugAssign(_, op, divisor):
            if isinstance(crash.error, ZeroDivisionError) and not isinstance(op, ast.Pow):
                return f"{code(divisor)} is 0 on this case, and this line divides by it."
    return f"{code(crash.node)} has no finite value on this case.{facts(crash)}"


@on("empty sequence|zero-size array|is empty|from empty|at least one array")
def empty(crash: Crash) -> str | None:
    ours = crash.inside and not in_numpy(crash) and crash.inside[:1] != "_"
    if ours or not called(crash.node):
        return None
    return f"`{called(crash.node)}` needs at least one item, and gets none.{facts(crash)}"


@on("^RecursionError")
def recursion(crash: Crash) -> str:
    return (
        "The function keeps calling itself, and never reaches a case that returns without doing "
        "so. Does each call get a smaller problem than its caller had?"
    )


@on("changed size during iteration")
def changed_while_looping(crash: Crash) -> str:
    return "The loop adds to, or removes from, the very set or dict that it is going through."
