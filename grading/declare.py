"""How an exercise is declared. docs/authors.md explains each kind."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rl_helpers.checking.compare import AnyOf, Near, Tolerance
from rl_helpers.checking.finding import Misstep
from rl_helpers.checking.sampler import Law
from rl_helpers.checking.task import RNG, Fresh

__all__ = [
    "RNG",
    "Answer",
    "AnyOf",
    "Case",
    "Fresh",
    "Function",
    "Law",
    "Learner",
    "Misstep",
    "Mistake",
    "Near",
    "Paper",
    "Puzzle",
    "Sampler",
    "Target",
    "Tolerance",
]

Edit = str | dict[str, str]
"""Code in place of a reference solution: a whole body, or replacements of text within it."""


@dataclass(frozen=True)
class Target:
    """What a learner must reach on one case. See `rl_helpers.checking.learner.Goal`."""

    measure: str
    score: Callable[[Any], float]
    start: float
    visible: float
    hidden: float  # lower than `visible`, so that what passes at home passes in grading


@dataclass(frozen=True)
class Case:
    """Arguments, in the order of the function's parameters. A bare dict will do for a case."""

    arguments: dict[str, Any]
    note: str = ""
    picture: Callable[[Any, Any], Any] | None = None
    target: Target | None = None


Cases = Callable[[np.random.Generator], Iterable[Case | dict[str, Any]]]


@dataclass(frozen=True)
class Mistake:
    """A wrong solution that students write, and what a good TA would say about it."""

    name: str
    diagnosis: str
    code: Edit
    # For a sampler: what the mistake draws from. One that raises on some cases, and is right on
    # the others, has none.
    law: Callable[..., Law] | None = None


@dataclass(frozen=True)
class Function:
    """Judged by its values. `oracle` and `expect` take a case's arguments by position."""

    name: str
    cases: Cases
    oracle: Callable[..., Any]  # the answer by another method, to test the reference
    mistakes: Sequence[Mistake]
    variants: Sequence[Edit]
    expect: Callable[..., Any] | None = None  # AnyOf or Near, where several answers are right
    probe: Callable[..., Any] | None = None
    tolerance: Tolerance = field(default_factory=Tolerance)


@dataclass(frozen=True)
class Sampler:
    """Judged by the distribution of `calls` results. `law` takes a case's arguments."""

    name: str
    cases: Cases
    law: Callable[..., Law]
    mistakes: Sequence[Mistake]
    variants: Sequence[Edit]
    calls: int = 1000
    batched: bool = False
    probe: Callable[..., Any] | None = None


@dataclass(frozen=True)
class Learner:
    """Judged by each case's `Target`. `wrong` holds broken learners, which must fail."""

    name: str
    cases: Cases
    wrong: dict[str, Edit]
    variants: Sequence[Edit]
    advice: dict[str, str]  # by symptom: diverged, unmoved, worse, short
    probe: Callable[..., Any] | None = None


@dataclass(frozen=True)
class Answer:
    """A function of no arguments that returns a number or word, or a tuple of them."""

    name: str
    oracle: Callable[[], Any]
    mistakes: Sequence[Mistake]
    variants: Sequence[Edit]
    tolerance: float = 1e-3


@dataclass(frozen=True)
class Puzzle:
    """A function of no arguments whose result must make `behaviour(*result)` say `wanted`."""

    name: str
    behaviour: Callable[..., str]
    wanted: str
    mistakes: Sequence[Mistake]
    variants: Sequence[Edit]


@dataclass(frozen=True)
class Paper:
    """A `Function` as a question for a quiz: to work by hand, or to find a known mistake in."""

    name: str
    task: str  # Markdown, complete without the lesson, that names the arguments
    draw: Callable[[np.random.Generator], dict[str, Any]]  # arguments, in order, and small
    calculator: bool = False  # without one, only draws whose answer has three decimals are used
    method: str = ""  # Markdown for the key: how a person works it
    unfit: Sequence[str] = ()  # known mistakes that make sense only in the notebook


Exercise = Function | Sampler | Learner | Answer | Puzzle
