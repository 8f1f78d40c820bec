"""Follow a student's loop, and say where it first goes astray.

What a loop does to its environment and its parameters decides whether it is right. What it passes
to the notebook's other functions mostly explains why not: a right loop need not call them at all.
"""

import contextlib
import functools
import inspect
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rl_helpers.checking.finding import Misstep
from rl_helpers.checking.notes import note
from rl_helpers.checking.stand_ins import replacing
from rl_helpers.checking.task import Solution
from rl_helpers.explaining.clues import untraced
from rl_helpers.judging.shared import loop_faults as faults
from rl_helpers.judging.shared.counting import too_few, too_many
from rl_helpers.judging.shared.logits import softmax
from rl_helpers.judging.shared.sites import Blame, Site

SHOWN = 8  # numbers of an array
FEW = 4
AUDITED = 4  # calls of one function in one round


@dataclass(frozen=True)
class Want:
    """What an argument should be: a number, an array, or a nest of them."""

    value: Any
    meaning: str  # completes "It should be ..."
    fault: type[Misstep] = faults.OtherArgument
    also: tuple[Any, ...] = ()  # other values that would do
    any_order: bool = False  # of its rows
    binding: bool = False  # no right loop passes anything else, so another value fails at once
    alike: Callable[[], Iterable["Want"]] = tuple  # what known faults would pass in its place
    site: Site | None = None  # of another call that is to blame, for one of those

    def met_by(self, got: Any) -> bool:
        return any(self.matches(got, value) for value in (self.value, *self.also))

    def matches(self, got: Any, value: Any) -> bool:
        if self.any_order:
            return same(np.sort(flat(got)), np.sort(flat(value)))
        return same(got, value)


Wants = Callable[..., Sequence[Want | None]]
"""From a call's arguments to what each should be, by position, as things then stand."""
Then = Callable[[Any], None]


def setting(name: str, value: Any, *also: Any, binding: bool = False) -> Want:
    return Want(
        value, f"the `{name}` that you were given", faults.OtherSetting, also, binding=binding
    )


class Witness(contextlib.ExitStack):
    """Counts a loop's rounds, and words what goes wrong in one.

    Calls are audited in the first `closely` rounds, since a loop does the same in the others. A
    wrong argument raises a doubt. A doubt that nothing has cleared by the end is noted.
    """

    def __init__(self, solution: Solution, when: str, closely: int) -> None:
        super().__init__()
        self.solution, self.when, self.closely = solution, when, closely
        self.round = 0
        self.sites: dict[str, Site] = {}  # of the latest call that was noted under each name
        self.passed: dict[str, list[Any]] = {}  # to the latest audited call of each function
        self._earlier: dict[tuple[str, str], dict[int, Any]] = defaultdict(dict)  # right, by round
        self.scene: Callable[[], str] = str  # what has just happened, to end each message
        self._doubts: dict[str, Misstep] = {}

    def __exit__(self, kind: Any, error: Any, trace: Any) -> Any:
        if not isinstance(error, Misstep) and (doubt := self.doubt()) is not None:
            note(doubt)
        return super().__exit__(kind, error, trace)

    @property
    def attentive(self) -> bool:
        return self.round <= self.closely

    def says(
        self, fault: type[Misstep], text: str, ahead: int = 0, blame: Blame | None = None
    ) -> Misstep:
        """`ahead` is 1 for what prepares the next round. By default, blame the running line."""
        blame = blame or self.here().blame()
        return blame.on(fault, f"{self.when} {self.round + ahead}, {text}", self.scene())

    def here(self) -> Site:
        return Site(self.solution)

    def mark(self, name: str) -> None:
        """Note where the running call comes from."""
        if self.attentive:
            self.sites[name] = self.here()

    def overrun(
        self, fault: type[Misstep], verb: str, budget: str, due: int, ahead: int = 0
    ) -> Misstep:
        """The running call is one too many for the setting of this name."""
        text = f"you {verb} again, although `{budget}` is {due}."
        return self.says(fault, text, ahead, too_many(self.here(), budget.split(".")[-1]))

    def shortfall(self, fault: type[Misstep], name: str, done: int, due: str) -> Misstep:
        """The function has returned after too few of the calls that are noted under this name."""
        text = f"You return after {done} of the {due}."
        return too_few(self.sites.get(name), done).on(fault, text, self.scene())

    def result(self, part: int | None = None) -> Blame:
        """Once the function has returned, the lines that made its result, or this part of it."""
        return next(iter(self.sites.values()), self.here()).result(part)

    def suspect(self, topic: str, misstep: Misstep) -> None:
        self._doubts.setdefault(topic, misstep)

    def doubt(self, *topics: str) -> Misstep | None:
        """The earliest on these topics, or on any. An audit's topic is its function's name."""
        return next((x for topic, x in self._doubts.items() if topic in topics or not topics), None)

    def clear(self, *topics: str) -> None:
        """What came of these calls was right, so an unexpected argument did no harm."""
        for topic in topics:
            self._doubts.pop(topic, None)

    def audit(self, name: str, wants: Wants, ahead: int = 0, then: Then | None = None) -> None:
        """Audit the calls to the notebook's function of this name, if it has one."""
        function = getattr(self.solution, "__globals__", {}).get(name)
        if callable(function):
            audited = self.audited(function, name, wants, ahead, then)

            @functools.wraps(function, updated=())
            def call(*given: Any, **named: Any) -> Any:
                if not self.attentive:  # the rest of the training need not pay for the watching
                    self.solution.__globals__[name] = function
                return audited(*given, **named)

            self.enter_context(replacing(self.solution, name, call))

    def audited(
        self, function: Any, name: str, wants: Wants, ahead: int = 0, then: Then | None = None
    ) -> Any:
        """`then` is shown the result of each call that is audited."""
        signature, calls = inspect.signature(function), Counter[int]()

        @functools.wraps(function, updated=())
        def call(*given: Any, **named: Any) -> Any:
            calls[self.round] += 1
            if not self.attentive or (calls[self.round] > AUDITED and not then):
                return function(*given, **named)
            arguments = dict(zip(signature.parameters, given))
            if named or len(given) != len(signature.parameters):
                try:
                    arguments = signature.bind(*given, **named).arguments
                except TypeError:
                    return function(*given, **named)  # for Python's own complaint
            self.mark(name)
            arguments = {parameter: untraced(x) for parameter, x in arguments.items()}
            self.passed[name] = [*arguments.values()]
            self.compare(name, arguments, wants(*arguments.values()), ahead)
            result = function(*given, **named)
            if then:
                then(result)
            return result

        return call

    def compare(
        self, name: str, arguments: dict[str, Any], wants: Sequence[Want | None], ahead: int = 0
    ) -> None:
        wrong = []
        for i, ((parameter, got), want) in enumerate(zip(arguments.items(), wants)):
            if want and legible(got) and not (want.met_by(got) and _same_shape(got, want.value)):
                wrong.append((i, parameter, got, want))
            elif want:
                self._earlier[name, parameter].setdefault(self.round + ahead, want.value)
        binding = [x for x in wrong if x[3].binding and not x[3].met_by(x[2])]
        if not binding and (not wrong or name in self._doubts):
            return
        parts, found = [], []
        for i, parameter, got, want in (binding or wrong)[:3]:
            earlier = self._earlier[name, parameter]
            others = [
                replace(other, fault=want.fault)
                for rival, other in zip(arguments, wants)
                if other and other is not want and not self._told_apart(name, parameter, rival)
            ]
            like = self._recognised(got, want, others, earlier, self.round + ahead)
            parts.append(_mismatch(parameter, got, want, like.meaning if like else ""))
            found.append((like or want, i, parameter))
        want, i, parameter = found[0]
        blame = self.blame(self.here(), want, i, parameter)
        text = f"you call `{name}` with " + "\nYou also pass ".join(parts)
        misstep = self.says(want.fault, text, ahead, blame)
        if binding:
            raise misstep
        self.suspect(name, misstep)

    def _told_apart(self, name: str, parameter: str, rival: str) -> bool:
        """Whether an earlier call passed each of two arguments its own, different, value."""
        ours, theirs = self._earlier[name, parameter], self._earlier[name, rival]
        both = [(ours[n], theirs[n]) for n in ours.keys() & theirs.keys()]
        return any(legible(pair) and not same(*pair) for pair in both)

    def blame(self, site: Site, seen: Want, index: int, name: str = "") -> Blame:
        """The lines behind an argument that has been seen to be this."""
        made = site.code.feeding(*site.argument(index, name))
        if seen.site:
            return site.blame(*seen.site.calls[:1], *made)
        if seen.fault is faults.PartOfBatch:
            return site.blame(*site.loops[:0:-1], *made)
        if seen.fault is faults.BatchGrows or not self.round:
            return site.blame(*filter(site.code.sets_up, made), *made)
        stale = site.stale(index, name) if seen.fault is faults.StaleParameters else None
        return stale or site.blame(*made)

    def _recognised(
        self, got: Any, want: Want, others: list[Want], earlier: dict[int, Any], now: int
    ) -> Want | None:
        """What a wrong argument is, if it is anything that we know."""
        if want.met_by(got):  # so whatever else it equals, it equals by chance
            return Want(got, "the right numbers in another shape", want.fault)
        x = flat(got)
        known = [*want.alike()]
        others = [other for other in others if want.matches(got, other.value)]
        others *= len(others) == 1
        # A few whole numbers and blank arrays equal too many things to be recognised.
        if x.size > FEW or (x % 1).any():
            known += [*others, *_transformed(got, want)] if x.any() else []
            fault = faults.StaleParameters if want.fault is faults.OtherArgument else want.fault
            unit = self.when.split()[-1]
            past = {n: value for n, value in earlier.items() if n < now}
            known += [Want(v, f"what was right for {unit} {n}", fault) for n, v in past.items()]
            if past and isinstance(want.value, np.ndarray) and want.fault is faults.OtherRows:
                every = np.concatenate([*past.values(), want.value])
                known += [Want(every, f"the rows of every {unit} so far", faults.BatchGrows)]
        return next((other for other in known if want.matches(got, other.value)), None)


def _transformed(got: Any, want: Want) -> Iterator[Want]:
    """Simple functions of the right value."""
    if not isinstance(right := want.value, np.ndarray | float):
        return
    right = np.asarray(right, dtype=float)
    if right.ndim == 2:
        yield Want(softmax(right), "their softmax", faults.ProbabilitiesForLogits)
    if right.ndim and np.ndim(got) and len(got) < len(right) and want.fault is faults.OtherRows:
        yield Want(right[: len(got)], f"the first {len(got)} rows alone", faults.PartOfBatch)
    forms = {"negative": -right, "exponential": np.exp(right), "logarithm": np.log(right)}
    forms |= {"square": right**2, "square root": right**0.5}
    if right.size > 2:
        centred = right - right.mean()
        forms |= {"standardised form": centred / right.std(), "centred form": centred}
    for name, value in forms.items():
        yield Want(value, f"the {name} of the right value", want.fault)
    if right.size > 1:
        factor = np.linalg.norm(flat(got)) / np.linalg.norm(right)
        yield Want(factor * right, f"{factor:.4g} times the right value", want.fault)


def sequel(doubt: Misstep, fault: type[Misstep], text: str) -> Misstep:
    """A doubt, and the fault that has come of it."""
    call, *_scene = str(doubt).split("\n\n")
    return Blame(doubt.where or "").on(fault, f"{call}\nThen {text}")


def _same_shape(got: Any, right: Any) -> bool:
    arrays = isinstance(got, np.ndarray) and isinstance(right, np.ndarray)
    return not arrays or got.shape == right.shape


def _mismatch(parameter: str, got: Any, want: Want, like: str) -> str:
    x, right = flat(got), flat(want.value)
    which = f", which is {like}" * bool(like)
    if not _same_shape(got, want.value):
        return (
            f"`{parameter}` of shape {got.shape}{which}. It should be {want.meaning}, of shape "
            f"{want.value.shape}."
        )
    if x.size <= SHOWN and right.size <= SHOWN:
        passed = f"`{parameter}` = {brief(got)}{which}"
        return f"{passed}. It should be {brief(want.value)}: {want.meaning}."
    if like:
        return f"the wrong `{parameter}`. It should be {want.meaning}, but is {like}."
    if x.size == right.size and not want.any_order:
        i = int(np.argmin(np.isclose(x, right)))
        detail = f"Its number {i} is {x[i]:.4g}, not {right[i]:.4g}."
    else:
        detail = f"It holds {summary(x)}, not {summary(right)}."
    return f"something other than {want.meaning} as `{parameter}`. {detail}"


def legible(value: Any) -> bool:
    """Whether it holds only plain numbers. Of anything else, a traced array too, we say nothing."""
    if isinstance(value, list | tuple):
        return all(map(legible, value))
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.kind in "biuf"
    return isinstance(value, int | float)


def arrays_in(nest: Any) -> list[np.ndarray]:
    if isinstance(nest, list | tuple):
        return [array for part in nest for array in arrays_in(part)]
    return [np.asarray(nest)]


def flat(nest: Any) -> np.ndarray:
    if not isinstance(nest, list | tuple):
        return np.asarray(nest, dtype=float).ravel()
    return np.concatenate([np.zeros(0), *(array.ravel() for array in arrays_in(nest))])


def same(got: Any, wanted: Any) -> bool:
    """The same numbers in the same order, in single or double precision."""
    if got is wanted:
        return True
    if isinstance(got, int | float) and isinstance(wanted, int | float):
        return abs(got - wanted) <= 1e-7 + 1e-5 * abs(wanted) or got == wanted
    x, y = flat(got), flat(wanted)
    if x.size != y.size or x.tobytes() == y.tobytes():
        return x.size == y.size
    close = abs(x - y) <= 1e-7 + 1e-5 * abs(y)  # `np.allclose` takes five times as long
    return bool(np.all(close & np.isfinite(y) | (x == y) | (x != x) & (y != y)))


def brief(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return str(bool(value))
    if not legible(value):
        return repr(value)[:80]
    numbers = flat(value)
    text = ", ".join([f"{x + 0:.5g}" for x in numbers[:SHOWN]] + ["..."] * (numbers.size > SHOWN))
    return f"[{text}]" if isinstance(value, list | tuple) or np.ndim(value) else text


def summary(x: np.ndarray) -> str:
    if not x.size:
        return "no numbers"
    mean = round(x.mean(), 9) + 0
    return f"{x.size} numbers from {x.min():.3g} to {x.max():.3g}, with mean {mean:.3g}"
