"""Facts about how the results differ from the right ones, and about which cases fail."""

import ast
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from rl_helpers.checking.answer import STEPS, AnswerKey, WrongAnswer, digests, parts
from rl_helpers.checking.compare import difference
from rl_helpers.checking.function import FunctionKey, WrongOutputs
from rl_helpers.checking.plain import numeric
from rl_helpers.checking.source import listed
from rl_helpers.explaining.clues import fingerprint, numbers, telling
from rl_helpers.explaining.failure import Failure

CHANCE = 0.2
ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth"]
Results = list[tuple[np.ndarray, np.ndarray, dict[str, Any]]]  # expected, got, and the arguments


def two_mistakes(failure: Failure, key: FunctionKey) -> list[WrongOutputs]:
    """The two known mistakes that together give these very results, if only one pair does."""
    if _echoed(failure):  # far too many mistakes give that
        return []
    got = [*map(fingerprint, failure.outcomes)]
    fits = [pair for pair in failure.clues.pairs if all(map(same, pair.fingerprints, got))]
    return [known for known in key.mistakes if len(fits) == 1 and known.name in fits[0].names]


def _echoed(failure: Failure) -> str:
    """The argument that is returned as it is on every case, if there is one."""
    pairs = [*zip(failure.check.task.calls, failure.outcomes)]

    def returned(name: str) -> bool:
        sides = [(numbers(c.arguments.get(name)), numbers(got.value)) for c, got in pairs]
        return all(len(given) and np.array_equal(given, got) for given, got in sides)

    return next(filter(returned, pairs[0][0].arguments), "")


def mistaken_parts(failure: Failure, key: AnswerKey) -> list[WrongAnswer]:
    """The known mistakes that each account for some parts of a hand answer in numbers."""
    given, name = parts(failure.outcomes[0].value), failure.check.task.name
    if len(given) != len(key.signature) or any(isinstance(part, str) for part in given):
        return []
    near = [digests(name, part, key.tolerance, STEPS) for part in given]
    found: dict[tuple[int, ...], list[WrongAnswer]] = {}
    for known in key.mistakes:
        own = tuple(i for i, x in enumerate(zip(known.signature, key.signature)) if x[0] != x[1])
        if own and all(known.signature[i] in near[i] and abs(given[i]) not in (0, 1) for i in own):
            found.setdefault(own, []).append(known)
    return [fits[0] for fits in found.values() if len(fits) == 1][:2]


def same(one: float | str, other: float | str) -> bool:
    if isinstance(one, str) or isinstance(other, str):
        return one == other
    return math.isclose(one, other, rel_tol=1e-6, abs_tol=1e-6)


def how(failure: Failure, key: FunctionKey) -> str:
    """A relation between the results and the right ones that holds on every case."""
    calls = failure.check.task.calls
    rows = [
        (getattr(case.value, "value", case.value), outcome.value, call.arguments)
        for case, outcome, call in zip(key.cases, failure.outcomes, calls)
    ]
    if any(outcome.error for outcome in failure.outcomes):
        return ""
    if name := _echoed(failure):
        return f"Your result is always just `{name}`."
    count = len(rows[0][0]) if isinstance(rows[0][0], tuple) else 0
    if not count:
        return _relation("Your result", rows) or _rearranged(rows)
    if count > len(ORDINALS) or not all(
        isinstance(x, tuple | list) and len(x) == count for row in rows for x in row[:2]
    ):
        return _rearranged(rows)
    split = [[(x[k], y[k], given) for x, y, given in rows] for k in range(count)]
    wrong = [
        k for k in range(count) if any(difference(x, y, key.tolerance) for x, y, _ in split[k])
    ]
    if not wrong:
        return ""
    right = [ORDINALS[k] for k in range(count) if k not in wrong]
    opening = (
        f"The {listed(right)} part{'s are' if right[1:] else ' is'} always right. " if right else ""
    )
    relation = _relation(f"The {ORDINALS[wrong[0]]} part", split[wrong[0]])
    return (opening + (relation or _rearranged(rows))).strip()


def _rearranged(rows: list[Any]) -> str:
    pairs = [(np.sort(numbers(x)), np.sort(numbers(y))) for x, y, _ in rows]
    if any(len(telling(x)) > 3 for x, _ in pairs) and all(
        x.shape == y.shape and np.allclose(x, y, 1e-5, 1e-7) for x, y in pairs
    ):
        return "Your result always holds the right numbers, but in another order or shape."
    return ""


def _relation(what: str, rows: list[Any]) -> str:
    pairs: Any = [(numeric(x), numeric(y), given) for x, y, given in rows]
    if any(x is None or y is None for x, y, _ in pairs):
        return ""
    pairs = [(x.astype(float), y.astype(float), given) for x, y, given in pairs]
    for words, change in _changes(pairs):
        try:
            made = [(np.asarray(change(x, given)), y) for x, y, given in pairs]
        except (IndexError, ValueError, KeyError, TypeError):
            continue
        if all(x.shape == y.shape and np.allclose(x, y, 1e-5, 1e-7) for x, y in made):
            return f"{what} is always {words}."
    if all(x.ndim and x.ndim == y.ndim and x.shape[1:] == y.shape[1:] for x, y, _ in pairs):
        common = [(x[: len(y)], y[: len(x)]) for x, y, _ in pairs]
        ends = {np.sign(len(y) - len(x)) for x, y, _ in pairs} - {0}
        if len(ends) == 1 and all(np.allclose(x, y, 1e-5, 1e-7) for x, y in common):
            how = "goes on too long" if 1 in ends else "stops too soon"
            return f"{what} starts as it should, but {how}."
    if all(x.shape == y.shape and x.ndim for x, y, _ in pairs) and any(
        len(x) > 2 and not np.allclose(x, y) for x, y, _ in pairs
    ):
        for words, part in [("first", np.s_[1:]), ("last", np.s_[:-1])]:
            if all(np.allclose(x[part], y[part], 1e-5, 1e-7) for x, y, _ in pairs):
                return f"{what} is right in all but its {words} entry."
    return ""


def _changes(pairs: Results) -> Iterator[tuple[str, Callable[..., Any]]]:
    yield "the right one with the opposite sign", lambda x, _: -x
    yield "the right one in reverse order", lambda x, _: x[::-1]
    yield "the right one transposed", lambda x, _: x.T
    yield "the right one less its first entry", lambda x, _: x[1:]
    yield "the right one less its last entry", lambda x, _: x[:-1]
    yield "the square of the right one", lambda x, _: x**2
    yield "the square root of the right one", lambda x, _: np.sqrt(x)
    yield "the sum of the right entries", lambda x, _: x.sum()
    yield "the mean of the right entries", lambda x, _: x.mean()
    x, y, given = max(pairs, key=lambda pair: np.nan_to_num(abs(pair[0]), posinf=0).max(initial=0))
    if x.shape != y.shape or not x.size:
        return
    at = np.nan_to_num(abs(x), posinf=0).argmax()
    factor, offset = y.flat[at] / x.flat[at], y.flat[at] - x.flat[at]
    if factor:
        yield f"{factor:.4g} times the right one", lambda x, _: factor * x
    yield f"too {'high' if offset > 0 else 'low'} by {abs(offset):.4g}", lambda x, _: x + offset
    for name, value in given.items():
        if isinstance(value, int | float | np.ndarray):
            measure: Any = len if isinstance(value, np.ndarray) else float
            words = f"`len({name})`" if measure is len else f"`{name}`"
            for verb, power in [("times", 1), ("divided by", -1)]:
                yield (
                    f"the right one {verb} {words}",
                    lambda x, a, m=measure, n=name, p=power: x * np.float64(m(a[n])) ** p,
                )


def unused(failure: Failure) -> str:
    """Arguments that the function never reads. Sizes are left out: shapes can stand in for them."""
    task = failure.check.task
    tree = next((tree for tree in failure.trees.values() if tree.name == task.name), None)
    if tree is None:
        return ""
    read = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    given = task.calls[0].arguments
    idle = [
        f"`{parameter.arg}`"
        for parameter in tree.args.args
        if parameter.arg not in read and type(given.get(parameter.arg, 0)) is not int
    ]
    return f"Your function never uses {listed(idle)}." if idle else ""


def when(failure: Failure) -> str:
    """A property of the inputs that all failing cases have, and no other, if there is only one."""
    cases = [dict(_properties(call.arguments)) for call in failure.check.task.calls]
    fails = [i in failure.failing for i in range(len(cases))]
    if all(fails):
        return ""
    fits = [words for words in cases[0] if [case.get(words) for case in cases] == fails]
    # With few cases and many properties, one is likely to fit by chance.
    splits = {tuple(case.get(words) for case in cases) for words in cases[0]}
    varying = sum(len({*split}) > 1 for split in splits)
    if len(fits) != 1 or varying > CHANCE * math.comb(len(fails), sum(fails)):
        return ""
    return f"The cases that fail are just those in which {fits[0]}."


def _properties(arguments: dict[str, Any]) -> Iterator[tuple[str, bool]]:
    for name, value in arguments.items():
        if isinstance(value, bool):
            yield from [(f"`{name}` is True", value), (f"`{name}` is False", not value)]
        elif isinstance(value, int | float):
            yield f"`{name}` is 0", value == 0
            yield f"`{name}` is not 0", value != 0
        elif isinstance(value, np.ndarray) and value.dtype.kind == "b":
            yield f"`{name}` is True somewhere", bool(value.any())
        elif isinstance(value, np.ndarray):
            yield f"`{name}` holds a zero", value.dtype.kind == "f" and bool((value == 0).any())
            yield f"`{name}` is all negative", bool((value < 0).all())
            yield f"`{name}` holds very large numbers", bool((abs(value) > 500).any())
            if value.ndim == 1:
                yield f"`{name}` has a repeated value", len({*value.tolist()}) < len(value)
        elif hasattr(value, "_asdict"):
            yield from _properties({f"{name}.{k}": x for k, x in value._asdict().items()})
