"""Crashes that come of calling something wrongly, or of mistaking what it returns."""

import ast
import inspect
import re
import traceback
from typing import Any

import numpy as np

from rl_helpers.checking import store
from rl_helpers.checking.source import listed
from rl_helpers.explaining.causes.rule import (
    bound_arguments,
    called,
    callee,
    facts,
    first,
    in_numpy,
    many,
    on,
    operands,
    parts_of,
    shape_of,
)
from rl_helpers.explaining.crashes import UNKNOWN, Crash, code, describe

STEP = "the next state, the reward, `terminated`, `truncated` and `info`"


@on("")
def reset_gives_a_pair(crash: Crash) -> str | None:
    def is_pair(x: Any) -> bool:
        return type(x) is tuple and len(x) == 2 and isinstance(x[1], dict)

    opened = [x.value for x in parts_of(crash) if isinstance(x, ast.Subscript) and x != crash.node]
    for node in (x for x in parts_of(crash) if x not in opened):
        origin = crash.origin(node)
        if is_pair(crash.value(node)) and called(getattr(origin, "value", None)) == "reset":
            return (
                f"`reset` returns a pair, the first state and an `info` dict. Line {origin.lineno} "
                f"keeps the whole pair in {code(node)}, which is then used as a state."
            )
    return None


@on("values to unpack|cannot unpack")
def unpacking(crash: Crash) -> str | None:
    target, statement = crash.node, crash.statement
    if crash.inside or not isinstance(target, ast.Tuple | ast.List):
        return None
    wanted = f"{code(target)} needs {len(target.elts)} values"
    if not isinstance(statement, ast.Assign) or target not in statement.targets:
        return f"{wanted}, and what is unpacked into it does not have that many."
    given, value = statement.value, crash.value(statement.value)
    if called(given) == "step" and isinstance(value, tuple) and len(value) == 5:
        return f"Gymnasium's `step` returns five things: {STEP}. But {wanted}."
    fields = f": {listed(f'`{x}`' for x in value._fields)}" if hasattr(value, "_fields") else ""
    rows = " An array unpacks along its first axis." if isinstance(value, np.ndarray) else ""
    return f"{wanted}, but {crash.about(given)}{fields}.{rows}"


@on("not callable")
def not_a_function(crash: Crash) -> str | None:
    node = crash.node
    if isinstance(node, ast.Call) and not callable(crash.value(node.func)):
        value = crash.value(node.func)
        layer = value[0] if isinstance(value, list | tuple) and value else None
        if isinstance(layer, list | tuple) and [len(shape_of(x)) for x in layer] == [2, 1]:
            return (
                f"Round brackets call a function, but {crash.about(node.func)}. A network is only "
                "a list of layers: the function that applies it to inputs is `forward`."
            )
        return (
            f"Round brackets call a function, but {crash.about(node.func)}. Is a `*` missing, "
            "should they be square, or has a variable taken a function's name?"
        )
    return None


@on("")
def gradient_of_a_value(crash: Crash) -> str | None:
    node = crash.node
    origin = crash.origin(node.func) if isinstance(node, ast.Call) else None
    parts: list[Any] = [*parts_of(crash), getattr(origin, "value", None)]
    for part in parts:
        if called(part) in ("grad", "value_and_grad") and part.args:
            given = crash.value(part.args[0])
            if given is not UNKNOWN and not callable(given):
                return (
                    f"`{called(part)}` needs a function, which it calls itself with traced "
                    f"parameters. But {crash.about(part.args[0])}: a value already computed."
                )
    return None


@on("")
def missing_result(crash: Crash) -> str | None:
    if "NoneType" not in str(crash.error):
        return None
    node = first(crash, lambda x: x is None, [x for x in parts_of(crash) if _computed(x)])
    if node is None:
        return None
    made = node if isinstance(node, ast.Call) else getattr(crash.origin(node), "value", None)
    if not isinstance(made, ast.Call):
        return f"{code(node)} is still None when this line uses it."
    return (
        f"{code(node)} is None, because `{called(made)}` returned nothing on line {made.lineno}. "
        "So does a function without a `return`, and a method that works in place, such as "
        "`append`, `sort` or `shuffle`."
    )


def counted_columns(crash: Crash) -> str:
    """A remark on a number in the failing part that is the length of a tuple of columns."""
    for part in parts_of(crash):
        made: Any = getattr(crash.origin(part), "value", part)
        held = crash.value(made.args[0]) if called(made) == "len" and made.args else None
        if not isinstance(held, tuple) or len(held) < 2 or not all(map(many, held)):
            continue
        if len({*map(len, held)}) == 1 and len(held[0]) != len(held):
            return (
                f" On line {made.lineno}, {code(made)} counts the {len(held)} arrays in the "
                "tuple, not their rows."
            )
    return ""


def _computed(node: ast.AST) -> bool:
    return not isinstance(node, ast.Constant)


@on("")
def wrong_kind_of_argument(crash: Crash) -> str | None:
    """The error arose in a function of the course's: compare what it got with what it takes."""
    for name, parameter, node in bound_arguments(crash):
        value, promise = crash.value(node), str(parameter.annotation)
        cases = check.task.calls if (check := store.find(name)) else ()
        usual = [c.arguments[parameter.name] for c in cases if parameter.name in c.arguments]
        wanted = ""
        if "Callable" in promise.partition("[")[0] and not callable(value):
            wanted = "a function"
        elif usual and all(isinstance(x, np.ndarray) for x in usual):
            axes = sorted({x.ndim for x in usual})
            if not isinstance(value, np.ndarray):
                wanted = "an array"
            elif value.ndim not in axes:
                wanted = f"a {' or '.join(f'{n}-dimensional' for n in axes)} array"
            elif all(x.dtype.kind == "i" for x in usual) and value.dtype.kind == "f":
                wanted = "an array of integers"
        elif promise in ("<class 'float'>", "<class 'int'>", "float", "int"):
            if many(value) or not isinstance(value, int | float | np.generic | np.ndarray):
                wanted = "a single number"
        elif re.fullmatch(r"(<class 'numpy|np)\.ndarray('>)?", promise):
            wanted = "" if isinstance(value, np.ndarray | np.generic | float) else "an array"
        elif "Generator" in promise and not isinstance(value, np.random.Generator):
            wanted = "a generator"
        if wanted and value is not UNKNOWN:
            return f"`{name}` takes {wanted} as its `{parameter.name}`, but {crash.about(node)}."
    return None


def _takes(crash: Crash, call: ast.Call) -> str:
    try:
        parameters = inspect.signature(crash.value(callee(call))).parameters.values()
    except (TypeError, ValueError):
        return ""
    names = [f"`{x.name}`" for x in parameters if x.kind is x.POSITIONAL_OR_KEYWORD]
    return f" Its arguments include {listed(names[:5])}." if names else ""


@on(r"positional argument|keyword argument|multiple values for|required argument")
def signature(crash: Crash) -> str | None:
    node = crash.node
    if not isinstance(node, ast.Call):
        return None
    said, name = str(crash.error), called(node)
    unknown = re.search("unexpected keyword|invalid keyword", said)
    for keyword in (x.arg for x in node.keywords if unknown and f"'{x.arg}'" in said):
        if keyword in ("axis", "keepdims") and crash.value(node.func) in (max, min, sum, any, all):
            return f"Python's own `{name}` has no `{keyword}`. NumPy's is `np.{name}`."
        return f"`{name}` has no argument called `{keyword}`.{_takes(crash, node)}"
    try:
        signature = inspect.signature(crash.value(callee(node)))
    except (TypeError, ValueError):
        return f"{code(node.func)} does not take the arguments that this line gives it."
    try:
        signature.bind(*node.args, **{str(k.arg): None for k in node.keywords})
    except TypeError:
        takes = ", ".join(signature.parameters)
        return f"The arguments do not match: {code(node.func)} takes `({takes})`."
    if handed := first(crash, callable, operands(crash)):
        return (
            f"`{called(node)}` calls the function that you hand it, {code(handed)}, with other "
            "arguments than that function takes."
        )
    return None


@on("TypeError|AxisError|ValueError")
def second_argument_is_an_axis(crash: Crash) -> str | None:
    node, name = crash.node, called(crash.node)
    if not isinstance(node, ast.Call) or len(node.args) < 2:
        return None
    function, second = crash.value(node.func), crash.value(node.args[1])
    if function in (np.min, np.max, np.sum, np.mean, np.prod) and not isinstance(second, tuple):
        # A whole number after an array may well be meant for the axis.
        meant = shape_of(crash.value(node.args[0])) or "axis" not in str(crash.error)
        if meant and isinstance(second, int | np.integer | None):
            return None
        pairwise = f" The entry-by-entry one is `np.{name}imum`." * (name in ("min", "max"))
        return (
            f"`np.{name}` reduces one array, and takes its second argument, {code(node.args[1])}, "
            f"for the axis.{pairwise}"
        )
    if function in (np.zeros, np.ones, np.empty, np.array) and re.search(
        "data type|dtype", str(crash.error)
    ):
        return f"`np.{name}` takes one tuple or list, and its second argument for a type."
    if function in (np.concatenate, np.stack) and isinstance(second, np.ndarray | list):
        return f"`np.{name}` takes one list of arrays, and its second argument for the axis."
    return None


@on("only applies to real scalar|Can't differentiate")
def gradient(crash: Crash) -> str:
    if "scalar" in str(crash.error):
        return "`grad` needs a function that returns one number, and this one returns an array."
    return f"`grad` differentiates by the first argument, which must hold floats.{facts(crash)}"


@on("")
def numpy_call(crash: Crash) -> str | None:
    """What is known of any other error in one of NumPy's functions: how it took its arguments."""
    node = crash.node
    if not isinstance(node, ast.Call) or not in_numpy(crash):
        return None
    taken = [
        f"{code(x)}, {describe(crash.value(x))}, as its `{parameter.name}`"
        for _, parameter, x in bound_arguments(crash, anywhere=True)
    ]
    how = f" It takes {'; '.join(taken)}." if taken else facts(crash)
    return f"{code(node.func)} cannot work with these arguments.{how}"


@on("")
def inside_another(crash: Crash) -> str | None:
    """What is known of any other error in a function that the line calls."""
    if not crash.inside or not isinstance(crash.node, ast.Call) or in_numpy(crash):
        return None
    *_, (frame, _line) = traceback.walk_tb(crash.error.__traceback__)
    raised_by_course = frame.f_globals.get("__name__", "").startswith(("rl_helpers", "gymnasium"))
    if raised_by_course and str(crash.error).endswith("."):
        return f"{code(crash.node.func)} refused this call: {crash.error}"
    given = [
        f"`{p.name}` is {describe(crash.value(x))}"
        for _, p, x in bound_arguments(crash)
        if shape_of(crash.value(x))
    ]
    known = f" In this call, {listed(given[:6])}." if given else facts(crash)
    return (
        f"The error arose inside {code(crash.node.func)}, so look at what this line gives it, and "
        f"in which order.{known}"
    )
