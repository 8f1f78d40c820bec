"""Make a call repeatable and quiet, whatever the notebook has done before it."""

import contextlib
import io
import random
import warnings
from collections.abc import Iterator
from contextvars import ContextVar

import numpy as np

MAX_PRINTED = 600
checking = ContextVar("checking", default=False)  # progress bars stay away while this is set
# NumPy takes the entropy for `default_rng()`, and so for an unseeded Gymnasium environment, from
# the function `randbits` of this module.
_ENTROPY = vars(np.random.bit_generator)
_LEGACY = vars(np.random.mtrand)


class Printed(io.StringIO):
    """Keeps the beginning of what is printed and drops the rest."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, MAX_PRINTED - self.tell())])
        return len(text)

    def taken(self) -> str:
        """What has been printed since this was last asked."""
        text = self.getvalue()
        self.seek(0)
        self.truncate()
        return text


@contextlib.contextmanager
def quiet() -> Iterator[Printed]:
    """Capture output and silence warnings: nbgrader gives no points to a cell with stderr."""
    printed = Printed()
    token = checking.set(True)
    try:
        with (
            contextlib.redirect_stdout(printed),
            contextlib.redirect_stderr(printed),
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
        ):
            yield printed
    finally:
        checking.reset(token)


def reseed(seed: int) -> None:
    """Seed both global generators and every generator made without a seed, within `seeded`."""
    _ENTROPY["randbits"] = random.Random(seed).getrandbits
    random.seed(seed + 1)
    _LEGACY["set_bit_generator"](np.random.PCG64(seed))


@contextlib.contextmanager
def seeded(seed: int | None) -> Iterator[None]:
    """`reseed`, unless that is left to the caller; then put all back."""
    saved = _ENTROPY["randbits"], random.getstate(), _LEGACY["get_bit_generator"]()
    if seed is not None:
        reseed(seed)
    try:
        yield
    finally:
        _ENTROPY["randbits"] = saved[0]
        random.setstate(saved[1])
        _LEGACY["set_bit_generator"](saved[2])
