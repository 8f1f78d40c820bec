"""What the build stores with a visible check to explain failures. It holds numbers, and no code."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rl_helpers.checking.task import Outcome

FINE = 2e5  # a number is remembered to one part in so many


@dataclass(frozen=True)
class Pair:
    """Two known mistakes at once, by their names, and the `fingerprint` on each case."""

    names: tuple[str, str]
    fingerprints: tuple[float | str, ...]


@dataclass(frozen=True)
class Clues:
    provided: tuple[str, ...] = ()  # the functions that the notebook comes with
    pairs: tuple[Pair, ...] = ()
    # For each case, the `marks` of all that right solutions compute: sorted, as differences.
    familiar: tuple[np.ndarray | None, ...] = ()
    operations: int = 0  # that `autograd` records for the reference, on the largest case
    # For each case, which entries of the result each nudge moves. See `influence.moved`.
    influence: tuple[np.ndarray | None, ...] = ()


def untraced(value: Any) -> Any:
    """The number or array that `autograd` has wrapped, or the value itself."""
    while hasattr(type(value), "_value"):
        value = value._value
    return value


def numbers(value: Any) -> np.ndarray:
    """All the numbers in a value, in order."""
    parts = [*_parts(value, 0)]
    return np.concatenate(parts) if parts else np.zeros(0)


def _parts(value: Any, depth: int) -> Iterator[np.ndarray]:
    value = untraced(value)
    if isinstance(value, float | np.number | np.bool_ | np.ndarray):
        if np.asarray(value).dtype.kind in "biuf":
            yield np.array(value, dtype=float).ravel()
    elif isinstance(value, int) and abs(value) < 2**63:
        yield np.array([float(value)])
    elif isinstance(value, list | tuple | dict) and depth < 6:
        for part in value.values() if isinstance(value, dict) else value:
            yield from _parts(part, depth + 1)


def fingerprint(outcome: Outcome) -> float | str:
    """One number that stands for a result, or the name of the error."""
    if outcome.error:
        return outcome.error
    flat = np.nan_to_num(numbers(outcome.value), nan=0.731, posinf=1.913, neginf=-2.377)
    return float(np.clip(flat, -1e100, 1e100) @ (2 + np.sin(1.0 + np.arange(len(flat)) ** 2)))


def telling(flat: np.ndarray) -> np.ndarray:
    """The numbers that say something: not whole numbers, and not rounding errors."""
    flat = flat[np.isfinite(flat)]
    return flat[(abs(flat - flat.round()) > 1e-7) & (abs(flat) > 1e-4)]


def marks(flat: np.ndarray) -> np.ndarray:
    """Equal or adjacent whole numbers for `telling` numbers of equal size, whatever their sign."""
    return np.floor(np.log(abs(flat)) * FINE).astype(np.int64)
