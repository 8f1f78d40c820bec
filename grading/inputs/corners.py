"""Further cases for an exercise, at the edges of what its task allows."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from grading.declare import Case, Cases
from rl_helpers.checking.function import size

Arguments = dict[str, Any]
Corner = Arguments | Callable[[Arguments], Arguments]
MAX_SIZE = 120  # numbers in the case from which corners are made


def cornered(cases: Cases, *corners: Corner) -> Cases:
    """The cases, and then a large one of them again for each corner, with other arguments.

    A corner names arguments, or their fields as in "batch.rewards". It gives each a new value, or a
    function of the old one. The corner may itself be a function of the case.
    """

    def with_corners(rng: np.random.Generator) -> Iterator[Case | Arguments]:
        drawn = [*cases(rng)]
        yield from drawn
        every = [case.arguments if isinstance(case, Case) else case for case in drawn]
        alike = [x for x in every if x.keys() == every[0].keys() and size(x) <= MAX_SIZE]
        usual = max(alike or every[:1], key=size)
        for corner in corners:
            case = dict(usual)
            for path, new in (corner(usual) if callable(corner) else corner).items():
                name, _, field = path.partition(".")
                old = getattr(case[name], field) if field else case[name]
                value = new(old) if callable(new) else new
                case[name] = case[name]._replace(**{field: value}) if field else value
            yield case

    return with_corners


def far_below(x: np.ndarray) -> np.ndarray:
    """Catches a search for a maximum that starts at -100, and a relative test for ties."""
    return x - 2000.0


def magnified(x: np.ndarray) -> np.ndarray:
    """Catches a clip, a cap or a robust loss that the task does not ask for."""
    return 40.0 * x


def cancelling(x: np.ndarray) -> np.ndarray:
    """Zeros, repeats, and sums that come to 0."""
    return np.resize([1.0, -1.0, 0.0, 0.0, -1.0, 1.0], x.shape)


def blank(x: np.ndarray) -> np.ndarray:
    return np.zeros_like(x)


def always(flags: np.ndarray) -> np.ndarray:
    return np.ones_like(flags)


def whole(x: np.ndarray) -> np.ndarray:
    """Catches a result that takes its type from an argument."""
    return np.ceil(x).astype(int)


def first_row(x: np.ndarray) -> np.ndarray:
    """Catches a `squeeze` that takes the batch's axis too."""
    return x[:1]


def absorbing(P: np.ndarray) -> np.ndarray:
    """The last state leads only to itself. It is not terminal, since it goes on paying."""
    new = P.copy()
    new[-1] = np.eye(len(P))[-1]
    return new


def seldom(P: np.ndarray) -> np.ndarray:
    """The first state is a rare successor. Catches a small probability that is taken for 0."""
    new = P.copy()
    new[..., 0] = 0
    new[..., 1] += P[..., 0]
    return 0.998 * new + 0.002 * np.eye(len(P))[0]
