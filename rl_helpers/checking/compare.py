"""Find the first place where a result differs from what was expected, and say how."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rl_helpers.checking.faults import Fault
from rl_helpers.checking.plain import numeric


@dataclass(frozen=True)
class AnyOf:
    """Expects whole numbers: entry `i` of the result may be any `k` for which `allowed[i, k]`."""

    allowed: np.ndarray


@dataclass(frozen=True)
class Near:
    """Expects numbers within `atol` of `value`, where a task leaves that much open."""

    value: Any
    atol: float


@dataclass(frozen=True)
class Tolerance:
    """Wide enough for single precision or a 1e-8 guard inside a logarithm."""

    rtol: float = 1e-5
    atol: float = 1e-6


@dataclass(frozen=True)
class WrongEntry:
    place: str
    expected: float
    got: float


@dataclass(frozen=True)
class Difference:
    """`fault` names a slip that any exercise can have. `advice` quotes no expected values."""

    detail: str = ""
    fault: Fault | None = None
    advice: str = ""
    entry: WrongEntry | None = None


SHAPES_ONLY = Tolerance(0.0, 1e300)  # met by any finite numbers of the right shape


def difference(expected: Any, got: Any, tol: Tolerance, at: str = "result") -> Difference | None:
    """None if `got` is acceptable. Lists, tuples and arrays may stand for one another."""
    if got is None and expected is not None:
        advice = f"The {at} is None. Does every path through the function end in a `return`?"
        return Difference("", Fault.NONE, advice)
    if isinstance(expected, Near):
        return difference(expected.value, got, Tolerance(tol.rtol, expected.atol), at)
    if isinstance(expected, AnyOf):
        return _choice(expected.allowed, got, at)
    if expected is None or isinstance(expected, str):
        same = type(got) is type(expected) and got == expected
        return None if same else Difference(f"{at}: expected {expected!r}, got {got!r:.80}")
    if isinstance(expected, dict):
        if not isinstance(got, dict) or got.keys() != expected.keys():
            return Difference(
                "", Fault.SHAPE, f"The {at} should be a dict with keys {[*expected]}."
            )
        return _first((expected[key], got[key], tol, f"{at}[{key!r}]") for key in expected)
    if isinstance(expected, tuple) or (wanted := numeric(expected)) is None:
        got = got if isinstance(got, list | tuple | np.ndarray) else [got]
        if len(got) != len(expected):
            advice = f"The {at} should have {len(expected)} parts, but it has {len(got)}."
            return Difference("", Fault.SHAPE, advice)
        return _first((x, y, tol, f"{at}[{i}]") for i, (x, y) in enumerate(zip(expected, got)))
    return misshapen(wanted.shape, got, at) or _numbers(wanted, np.asarray(got), tol, at)


def misshapen(shape: tuple[int, ...], got: Any, at: str = "result") -> Difference | None:
    """None if `got` is numbers in this shape."""
    array = numeric(got)
    if array is not None and (array.shape == shape or (array.size == 0 and 0 in shape)):
        return None
    found = f"a {type(got).__name__} of other things" if array is None else _shape(array.shape)
    found = "text" if isinstance(got, str) else found
    return Difference("", Fault.SHAPE, f"The {at} should be {_shape(shape)}, but it is {found}.")


def not_indices(got: np.ndarray, at: str = "result") -> Difference | None:
    """None if `got` can index an array."""
    if got.dtype.kind in "iu":
        return None
    advice = f"The {at} is used as an index, so it must hold integers, not {got.dtype} values."
    return Difference("", Fault.NOT_INTEGER, advice)


def _first(comparisons: Any) -> Difference | None:
    return next(filter(None, (difference(*arguments) for arguments in comparisons)), None)


def _shape(shape: tuple[int, ...]) -> str:
    return f"an array of shape {shape}" if shape else "a single number"


def _locate(wrong: np.ndarray, at: str) -> tuple[tuple[int, ...], str]:
    index = tuple(int(i) for i in np.argwhere(wrong)[0])
    if index:
        return index, f"first difference, at {at}{[*index]}: "
    return index, "" if at == "result" else f"{at}: "


def _choice(allowed: np.ndarray, got: Any, at: str) -> Difference | None:
    if problem := misshapen(allowed.shape[:-1], got, at) or not_indices(np.asarray(got), at):
        return problem
    chosen = np.asarray(got)
    wrong = ~(allowed & (chosen[..., None] == np.arange(allowed.shape[-1]))).any(axis=-1)
    if not wrong.any():
        return None
    index, place = _locate(wrong, at)
    options = " or ".join(map(str, np.flatnonzero(allowed[index])))
    return Difference(f"{place}expected {options}, got {chosen[index]}")


def _numbers(wanted: np.ndarray, got: np.ndarray, tol: Tolerance, at: str) -> Difference | None:
    if wanted.size == 0:
        return None
    # Whole numbers are counts and indices: a relative tolerance would let large ones be off.
    rtol = tol.rtol if wanted.dtype.kind == "f" else 0.0
    with np.errstate(all="ignore"):
        found, due = got.astype(float), wanted.astype(float)
        if (abs(found - due) < tol.atol + rtol * abs(due)).all():  # a third of `isclose`'s time
            return None
        wrong = ~np.isclose(found, due, rtol, tol.atol, True)
    if not wrong.any():
        return None
    index, place = _locate(wrong, at)
    x, y = (f"{v:.7g}" if v.dtype.kind == "f" else str(v) for v in (wanted[index], got[index]))
    detail = f"{place}expected {x}, got {y}"
    if not np.isfinite(got[wrong]).all():
        advice = (
            f"The {at} holds nan or inf. Look for a division by zero, the logarithm of zero "
            "or of a negative number, or an overflow."
        )
        return Difference(detail, Fault.NOT_FINITE, advice)
    chopped = np.array_equal(got, np.trunc(wanted.astype(float))) and got.any()
    if chopped or (got.dtype.kind == "i" and got.ndim > 0 and (wanted != np.trunc(wanted)).any()):
        advice = (
            f"The {at} holds whole numbers where fractions belong. An array of integers drops "
            "the fraction of whatever is stored in it, and `zeros_like` and `copy` keep that type."
        )
        return Difference(detail, Fault.TRUNCATED, advice)
    entry = WrongEntry(f"{at}{[*index] or ''}", float(wanted[index]), float(got[index]))
    return Difference(detail, entry=entry)
