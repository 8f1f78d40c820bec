"""A shuffleboard table, whose expected points are known exactly when the puck lands normally."""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from rl_helpers.checking.withheld import withheld

JUMPS = np.array([1.0, 1.0, 1.0, -3.0])  # in the points, at each line
_erfc = np.vectorize(math.erfc, otypes=[float])


@dataclass(frozen=True)
class Shuffleboard:
    """Zones worth 1, 2 and 3, a metre long each, from `first_line`. Every slide earns `bonus`."""

    first_line: float = 3.0
    bonus: float = 0.0

    @property
    def lines(self) -> np.ndarray:
        return self.first_line + np.arange(len(JUMPS))

    def __call__(self, x: Any) -> Any:
        """The points for pucks that stop at `x`, in the shape of `x`."""
        return (np.asarray(x)[..., None] >= self.lines) @ JUMPS + self.bonus

    @withheld
    def expected(self, mean: Any, std: float) -> Any:
        """The expected points of an aim, or of each in an array, without the bonus."""
        return _erfc((self.lines - np.asarray(mean)[..., None]) / std / math.sqrt(2)) @ JUMPS / 2

    @withheld
    def gradient(self, mean: float, std: float) -> np.ndarray:
        """The derivatives of the expected points by the mean and by the standard deviation."""
        z = (self.lines - mean) / std
        flow = JUMPS * np.exp(-(z**2) / 2) / (std * np.sqrt(2 * np.pi))
        return np.array([flow.sum(), flow @ z])

    @withheld
    def best_aim(self, std: float) -> float:
        """To the nearest millimetre."""
        return self.first_line + _best_offset(float(std))


@withheld
@functools.lru_cache(maxsize=64)
def _best_offset(std: float) -> float:
    """From the first line, wherever that is."""
    aims = np.linspace(0, 3, 3001)
    return float(aims[Shuffleboard(0.0).expected(aims, std).argmax()])


@withheld
def share_of_best(table: Shuffleboard, std: float, mean: float) -> float:
    """The expected points of an aim, as a fraction of the best aim's."""
    return float(table.expected(mean, std) / table.expected(table.best_aim(std), std))
