"""Crashes that come of an array's shape or type."""

import ast
import re
from collections.abc import Iterator

import numpy as np

from rl_helpers.explaining.causes.rule import (
    bound_arguments,
    called,
    facts,
    first,
    in_numpy,
    indices,
    many,
    on,
    operands,
    shape_of,
)
from rl_helpers.explaining.crashes import UNKNOWN, Crash, code, describe

FLOATING = {"floor", "ceil", "round", "rint", "zeros", "ones", "empty", "linspace"}
TIES = " (Tuples that tie in their first part are compared by the next.)"


@on("truth value of an array")
def array_as_condition(crash: Crash) -> str | None:
    if crash.inside:
        return None
    if (name := called(crash.node)) in ("max", "min", "sorted", "sort", "index"):
        pairwise = name in ("max", "min") and len(getattr(crash.node, "args", ())) > 1
        pairwise = pairwise and first(crash, many, operands(crash))
        tuples = first(crash, lambda x: type(x) is list and tuple in map(type, x))
        hint = f" The entry-by-entry one is `np.{name}imum`." if pairwise else TIES * bool(tuples)
        return (
            f"Python's `{name}` compares its items one pair at a time, and here it met arrays, "
            f"whose comparison has an answer for every entry.{hint}{facts(crash)}"
        )
    needs = "`if`, `while`, `and`, `or` and `not` need"
    if name in ("any", "all"):
        needs = f"For each item, Python's `{name}` needs"
    node = first(crash, many)
    return (
        f"{needs} one True or False, but "
        f"{crash.about(node) if node else 'this line gives them an array'}, with an answer for "
        "each entry. Decide entry by entry (`np.where`, `&`, `|`, `~`), or reduce it to one."
    )


@on("can be converted to Python scalars|can only convert an array of size 1")
def scalar_function(crash: Crash) -> str | None:
    if isinstance(crash.node, ast.Call) and (node := first(crash, many, operands(crash))):
        module = getattr(crash.value(crash.node.func), "__module__", "")
        hint = " NumPy's functions work entry by entry." if module == "math" else ""
        return f"{code(crash.node.func)} takes a single number, but {crash.about(node)}.{hint}"
    return None


@on("inhomogeneous|must have the same shape|must match exactly|same number of dim|zero-dimensional")
def ragged(crash: Crash) -> str | None:
    for node in operands(crash):
        if isinstance(items := crash.value(node), list | tuple):
            shapes = [*dict.fromkeys(shape_of(item) for item in items)]
            if len(shapes) > 1:
                return (
                    f"The items of {code(node)} have different shapes, such as {shapes[0]} and "
                    f"{shapes[1]}, which `{called(crash.node)}` cannot put together. Stacking "
                    "needs equal shapes; joining end to end lets only the first axis differ."
                )
            if shapes == [()]:
                return f"The items of {code(node)} are single numbers, with no axis to join along."
    return None


@on("with a sequence|could not broadcast input|shape mismatch: value|cannot assign|Python scalars")
def does_not_fit(crash: Crash) -> str | None:
    match crash.statement:
        case ast.Assign([ast.Subscript() as target], value) | ast.AugAssign(target, _, value):
            if not crash.inside and crash.node in (target, crash.statement):
                place = re.search(r"(?:into|result of) shape (\(.*?\))", str(crash.error))
                room = f"has shape {place[1]}" if place else "has no room for that"
                return f"{crash.about(value)}, but {code(target)}, where it is to go, {room}."
    return None


@on("matmul|not aligned")
def product(crash: Crash) -> str | None:
    if len(operands(crash)) != 2 or (crash.inside and called(crash.node) not in ("", "dot")):
        return None
    return (
        "A matrix product needs two arrays, and the last axis of the left one must be as long as "
        f"the first axis of the vector or matrix on the right.{facts(crash)}"
    )


@on("broadcast")
def broadcast(crash: Crash) -> str | None:
    if crash.inside and [*bound_arguments(crash)] and not in_numpy(crash):
        return None
    shapes = re.findall(r"\([\d, ]*\)", str(crash.error))[:2]
    which = f"The shapes {' and '.join(shapes)}" if len(shapes) == 2 else "The shapes"
    return (
        f"{which} do not fit together. NumPy lines shapes up from their last axes, and each pair "
        f"of lengths must be equal, or one of them 1.{facts(crash)}"
    )


@on("valid indices|indices must be|used as indices|interpreted as an integer|to a scalar index")
def not_an_integer(crash: Crash) -> str | None:
    node = crash.node
    if crash.inside:
        return None
    places = indices(node.slice) if isinstance(node, ast.Subscript) else operands(crash)
    if isinstance(node, ast.Subscript) and isinstance(crash.value(node.value), list | tuple):
        index = crash.value(node.slice)
        if isinstance(index, tuple | list | np.ndarray):
            return (
                f"{crash.about(node.value)}, which takes one integer as an index. Only a NumPy "
                f"array can be indexed by {describe(index)}."
            )
    for place in (part for x in places for part in _bounds(x)):
        value = crash.value(place)
        whole = isinstance(value, int | np.integer) or value is None or value is UNKNOWN
        indexing = isinstance(node, ast.Subscript) and isinstance(value, np.ndarray | list)
        if not whole and not (indexing and np.asarray(value).dtype.kind in "biu"):
            hint = _why_not_whole(crash, place)
            return f"An index or a count must be an integer, but {crash.about(place)}.{hint}"
    return None


def _why_not_whole(crash: Crash, place: ast.expr) -> str:
    match crash.origin(place):
        case ast.For(ast.Name(), items) as loop if shape_of(crash.value(items)):
            return (
                f" The loop on line {loop.lineno} goes through the entries of {code(items)} "
                "themselves, not through their positions."
            )
    sources = [place]
    for source in sources:
        for part in ast.walk(source):
            if isinstance(part, ast.Div):
                return " `/` gives a float, even when it is whole."
            if called(part) in FLOATING and np.asarray(crash.value(part)).dtype.kind == "f":
                return f" `{called(part)}` gives floats here, even when they are whole."
            if (made := getattr(crash.origin(part), "value", None)) and made not in sources:
                sources.append(made)
    return ""


def _bounds(index: ast.expr) -> list[ast.expr]:
    if isinstance(index, ast.Slice):
        return [x for x in (index.lower, index.upper) if x]
    return indices(index)


@on("^IndexError|not subscriptable|item assignment")
def index(crash: Crash) -> str | None:
    node, said = crash.node, str(crash.error)
    if crash.inside or not isinstance(node, ast.Subscript):
        return None
    held, whole = crash.value(node.value), crash.about(node.value)
    if "item assignment" in said:
        return f"{whole}, whose entries cannot be assigned to."
    if "subscriptable" in said or "scalar variable" in said:
        once = isinstance(held, Iterator)
        hint = " It hands out its items once, in order, and is not a list." * once
        if isinstance(key := getattr(node.slice, "value", None), str) and hasattr(held, key):
            return f"{whole}, not a dict. Its `{key}` is an attribute, which is read with a dot."
        if origin := crash.origin(node.value):
            hint += f" Line {origin.lineno} made it that."
        return f"{whole}, which has no entries to index.{hint}"
    if "too many indices" in said:
        return f"{whole}, which has fewer axes than {code(node)} gives it indices."
    if beyond := re.search(r"index (-?\d+) is out of bounds for axis (\d+) with size (\d+)", said):
        index, axis, length = map(int, beyond.groups())
        reach = f"runs from 0 to {length - 1}" if length else "is empty"
        asked = f"{code(node)} asks for entry {index} along axis {axis}"
        return f"{asked}, but {whole}: that axis {reach}."
    if isinstance(held, list | tuple):
        return f"{code(node)} asks for item {crash.value(node.slice)}, but {whole}, counted from 0."
    return f"The indices in {code(node)} do not fit the array or each other.{facts(crash)}"


@on(r"Cannot cast ufunc.* from dtype\('float.* to dtype\('(u?int|bool)")
def cast(crash: Crash) -> str | None:
    if not isinstance(crash.statement, ast.AugAssign) or crash.inside:
        return None
    return (
        f"{code(crash.statement.target)} is an array of whole numbers, and changing it in place "
        "cannot make it hold fractions. `zeros_like` and `copy` keep the type of what they copy."
    )


@on("cannot reshape")
def reshape(crash: Crash) -> str | None:
    if called(crash.node) != "reshape":
        return None
    return f"A reshape keeps the number of entries, and this shape cannot hold them.{facts(crash)}"


@on("^AxisError")
def axis(crash: Crash) -> str | None:
    if [*bound_arguments(crash)] and not in_numpy(crash) and crash.inside[:1] != "_":
        return None
    return f"The array has no such axis. Axes are counted from 0.{facts(crash)}"


@on(
    r"^ValueError: ([Pp]robabilities|'?a'? (and|must|cannot)|'?p'? must|.*pvals|scale < 0"
    r"|high <= 0|low >= high)"
)
def bad_distribution(crash: Crash) -> str | None:
    node = first(crash, lambda x: isinstance(x, np.ndarray | list), operands(crash)[::-1])
    total = ""
    if node and "sum" in str(crash.error):
        total = f" The entries of {code(node)} add up to {np.sum(crash.value(node)):.6g}."
    return f"These arguments do not describe a distribution: {crash.error}.{total or facts(crash)}"


@on("^LinAlgError.*(Singular|square|two-dimensional)")
def linear_algebra(crash: Crash) -> str:
    return f"This needs a square matrix that has an inverse.{facts(crash)}"
