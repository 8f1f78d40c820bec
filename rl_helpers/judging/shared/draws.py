"""Test a loop's draws against the distribution that they should come from."""

from typing import Any

import numpy as np

from rl_helpers.checking.finding import Misstep
from rl_helpers.judging.shared import loop_faults as faults
from rl_helpers.judging.shared.witness import brief


def abnormal(
    what: str, noise: np.ndarray, std: Any, centre: str
) -> tuple[type[Misstep], str] | None:
    """The fault, unless `noise`, (N, K), could be independent normal draws around 0.

    By Laurent and Massart's bounds, true draws fail less than once in 10¹⁰ tests.
    """
    z = noise / std
    if not np.isfinite(z).all():
        return None
    n, room = len(z), 2 * (27 * len(z)) ** 0.5
    squares = (z**2).sum(axis=0)
    if np.abs(z).max() < 1e-9:
        return faults.OtherNoise, f"your {what} have no noise at all: each equals {centre}."
    if len(np.unique(z.round(9))) < 0.75 * z.size:
        return faults.SharedNoise, f"many of your {what} have the very same noise."
    if np.all(squares >= n - room) and np.all(squares <= n + room + 54):
        return None
    if np.abs(z.mean(axis=0)).max() > 7 * z.std(axis=0).max() / n**0.5:
        offset = brief(np.squeeze(noise.mean(axis=0)).round(3))
        return faults.OtherNoise, f"your {what} are not centred on {centre}, but {offset} from it."
    spread, std = (np.squeeze(x) for x in (np.sqrt(squares / n) * std, std))
    text = (
        f"your {what} lie at a typical distance of {brief(spread.round(3))} from {centre}. "
        f"Their standard deviation, σ, should be {brief(std.round(3))}."
    )
    forms = {"σ²": std**2, "the square root of σ": std**0.5, "|log σ|": abs(np.log(std)), "1": 1}
    fitting = [name for name, x in forms.items() if np.allclose(spread, x, 3 / n**0.5, 0)]
    if len(fitting) == 1:
        text += f" Yours is {fitting[0]}, as nearly as these draws can tell."
    return faults.OtherNoise, text
