"""Let `autograd` follow `np.clip`, `np.where` and `np.dot`, as it follows `np.sum` and `np.tanh`.

Left to itself, NumPy takes a traced array apart for these, entry by entry. That is a hundred times
slower, and if the result then meets another traced array, part of the gradient is silently lost.
The usual `np.sum` and `np.mean` also take a short cut, as every loss ends in one.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import autograd.numpy as anp
import numpy as np
from autograd.extend import defjvp, defvjp, primitive
from autograd.numpy import numpy_boxes


@primitive
def _total(x: np.ndarray, axis: int | None, keepdims: Any, divisor: int) -> Any:
    return np.add.reduce(x, axis, keepdims=keepdims) / divisor


def _spread(_result: Any, x: np.ndarray, axis: int | None, _keepdims: bool, divisor: int) -> Any:
    zeros = np.zeros(x.shape)
    if axis is None:
        return lambda g: g / divisor + zeros
    shape = [*x.shape]
    shape[axis] = 1
    return lambda g: np.reshape(g / divisor, shape) + zeros


defvjp(_total, _spread)
defjvp(_total, "same")


def _reduced(function: Any, a: Any, axis: Any = None, *more: Any, **options: Any) -> Any:
    x: Any = getattr(a, "_value", None)
    usual = type(x) is np.ndarray and x.dtype == float and x.size and not more
    along_one = usual and type(axis) is int and -x.ndim <= axis < x.ndim
    if not (along_one or (usual and axis is None)) or options.keys() - {"keepdims"}:
        return function.__wrapped__(a, axis, *more, **options)
    count = x.shape[axis] if along_one else x.size
    return _total(a, axis, options.get("keepdims", False), count if function is np.mean else 1)


TRACED: dict[Callable[..., Any], Any] = {np.clip: anp.clip, np.where: anp.where, np.dot: anp.dot}
TRACED |= {function: partial(_reduced, function) for function in (np.sum, np.mean)}


class ArrayBox(numpy_boxes.ArrayBox):
    """`autograd`'s traced array, with NumPy's protocol for array-like objects."""

    __slots__ = ()

    def __array_function__(self, function: Any, _types: Any, arguments: Any, options: Any) -> Any:
        return TRACED.get(function, function.__wrapped__)(*arguments, **options)


KINDS = (np.ndarray, float, np.float64, np.float32)


def extend_autograd() -> None:
    for kind in KINDS:
        ArrayBox.register(kind)


@contextmanager
def boxed_as(box: type[ArrayBox]) -> Iterator[None]:
    """Have `autograd` trace with this subclass for a while."""
    before = {kind: ArrayBox.type_mappings[kind] for kind in KINDS}
    for kind in KINDS:
        box.register(kind)
    try:
        yield
    finally:
        for kind, usual in before.items():
            usual.register(kind)
