"""A failed check, with the means to run its cases again."""

import ast
import functools
import time
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

from rl_helpers.checking import source
from rl_helpers.checking.function import FunctionKey, size
from rl_helpers.checking.judge import Check
from rl_helpers.checking.observe import Namespace, functions_used
from rl_helpers.checking.task import Outcome
from rl_helpers.explaining.clues import Clues

SECONDS = 2.4  # of CPU time for running a wrong answer and explaining it


@dataclass(frozen=True)
class Line:
    function: FunctionType
    number: int

    def __str__(self) -> str:
        return source.quote(self.function.__code__, self.number)


def own_functions(name: str, namespace: Namespace, provided: Any) -> list[FunctionType]:
    """The function of this name, and the helpers that were written for it."""
    names = [name, *(used for used in functions_used(name, namespace) if used not in provided)]
    functions = (source.unwrapped(namespace[other]) for other in names)
    return [function for function in functions if isinstance(function, FunctionType)]


@dataclass
class Failure:
    check: Check
    namespace: Namespace
    outcomes: tuple[Outcome, ...]
    deadline: float = field(default_factory=lambda: time.process_time() + SECONDS)

    @property
    def clues(self) -> Clues:
        return self.check.clues or Clues()

    @functools.cached_property
    def trees(self) -> dict[FunctionType, ast.FunctionDef]:
        """The student's own code."""
        functions = own_functions(self.check.task.name, self.namespace, self.clues.provided)
        return {f: tree for f in functions if (tree := source.definition(f))}

    @property
    def wrong_values(self) -> bool:
        """Whether it would fail even if it left its arguments alone."""
        key = self.check.key
        return isinstance(key, FunctionKey) and not all(map(key.accepts, key.cases, self.outcomes))

    @functools.cached_property
    def failing(self) -> list[int]:
        """The cases that fail, smallest first; all of them where cases are not judged apart."""
        key, calls = self.check.key, self.check.task.calls
        cases = [*range(len(calls))]
        if not self.outcomes:  # it never ended
            return cases
        if isinstance(key, FunctionKey):
            wrong = [i for i in cases if not key.accepts(key.cases[i], self.outcomes[i])]
            cases = wrong or [i for i in cases if self.outcomes[i].mutated]
            return sorted(cases, key=lambda i: size(calls[i].arguments))
        return [i for i in cases if self.outcomes[i].error or self.outcomes[i].mutated] or cases
