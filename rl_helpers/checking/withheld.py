"""Keep the course's solvers from doing an exercise. Outside a check, anybody may call them.

While an answer runs, its own code may not call a withheld function, unless the case hands it that
function as an argument. The course's code is never hindered.
"""

import contextlib
import functools
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any, TypeVar, cast

from rl_helpers.checking.finding import Misstep

F = TypeVar("F", bound=Callable[..., Any])


class Borrowed(Misstep):
    """Your answer calls code that the course keeps for its checks and figures. You are welcome to
    call it in another cell, to compare results. But this part is yours to work out, from NumPy,
    your earlier functions and the helpers that the lesson introduces."""


@dataclass
class _Attempt:
    modules: set[str | None]  # the names of those that hold the student's code
    handed: list[Any]
    refusal: Borrowed | None = None


_attempts: list[_Attempt] = []  # not a context variable, which an answer's threads would not see
_guards: set[Any] = set()


def withheld(function: F) -> F:
    """Mark a function or method that would do an exercise, or most of one."""

    @functools.wraps(function)
    def guard(*arguments: Any, **options: Any) -> Any:
        if _attempts:
            attempt, caller = _attempts[-1], sys._getframe(1).f_globals.get("__name__")
            if caller in attempt.modules and not any(guard is x for x in attempt.handed):
                attempt.refusal = _refusal(guard)
                raise attempt.refusal
        return function(*arguments, **options)

    _guards.add(guard)
    return cast(F, guard)


def unguarded(function: Any) -> Any:
    """For the course's own code, where it calls a function many thousand times."""
    guarded = inspect.isfunction(function) and function in _guards
    return vars(function)["__wrapped__"] if guarded else function


def withhold(name: str, but: tuple[str, ...] = ()) -> None:
    """Mark a module's functions and constructors or, in a package, those of all modules `but` some.

    A module calls this in its last line, and a package anywhere in its `__init__.py`.
    """
    module = sys.modules[name]
    for key, value in [*vars(module).items()]:
        if getattr(value, "__module__", None) != name or key.startswith("__"):
            continue
        if isinstance(value, type) and "__init__" in vars(value):
            cast(Any, value).__init__ = withheld(vars(value)["__init__"])
        elif inspect.isfunction(inspect.unwrap(value)) and value not in _guards:
            vars(module)[key] = withheld(value)

    class Package(ModuleType):
        def __setattr__(self, key: str, value: Any) -> None:
            """Python binds a module in its package as soon as it has been imported."""
            if key not in but and value is sys.modules.get(f"{name}.{key}", self):
                withhold(f"{name}.{key}")
            super().__setattr__(key, value)

    if hasattr(module, "__path__"):
        module.__class__ = Package


@contextlib.contextmanager
def unaided(answer: Any, namespace: dict[str, Any], arguments: Iterable[Any]) -> Iterator[None]:
    """Raise `Borrowed` if the answer calls a withheld function, even if it catches the error."""
    if inspect.isfunction(_bare(answer)) and _bare(answer) in _guards:
        raise _refusal(_bare(answer))
    homes = namespace, getattr(answer, "__globals__", namespace)
    attempt = _Attempt({home.get("__name__") for home in homes}, _functions([*arguments]))
    _attempts.append(attempt)
    try:
        yield
    finally:
        _attempts.pop()
    if attempt.refusal:
        raise attempt.refusal


def _functions(value: Any) -> list[Any]:
    if isinstance(value, list | tuple | dict):
        parts = value.values() if isinstance(value, dict) else value
        return [function for part in parts for function in _functions(part)]
    return [_bare(value)] if callable(value) else []


def _bare(value: Any) -> Any:
    while isinstance(value, functools.partial):
        value = value.func
    return value.__func__ if inspect.ismethod(value) else value


def _refusal(guard: Any) -> Borrowed:
    name = guard.__qualname__.removesuffix(".__init__")
    return Borrowed(f"`{name}`, of {guard.__module__}, is not for use in an answer.")
