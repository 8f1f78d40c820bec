"""Witness a loop that takes steps with Adam."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from rl_helpers.checking.finding import Misstep
from rl_helpers.checking.stand_ins import watching_method
from rl_helpers.judging.shared import loop_faults as faults
from rl_helpers.judging.shared.counting import too_few
from rl_helpers.judging.shared.sites import Blame
from rl_helpers.judging.shared.witness import Witness, arrays_in, brief, flat, legible, same, sequel
from rl_helpers.networks import Adam, each_array

Span = tuple[int, int]  # of the parameters, laid end to end
Known = tuple[type[Misstep], ...]
Lookalikes = Callable[[], dict[Known, Any]]  # the gradients that known faults would give


class Descent:
    """Follows named parts, such as an actor and a critic, through Adam's steps.

    A step may take all the parts, or one, or one array. `inspector` sees its span and its gradient
    while `now` is where it starts. `alphas` has a step size for each part.
    """

    def __init__(
        self,
        witness: Witness,
        parts: dict[str, Any],
        alphas: Iterable[float],
        inspector: Callable[[Span, Any], None],
    ) -> None:
        self.witness, self.first = witness, tuple(parts.values())
        self._vector = flat(self.first)
        self._returned: dict[Span, Any] = {}  # by the latest steps, for spans that do not overlap
        self._merged = True  # whether `_vector` holds those
        self.parts = dict(zip(parts, _spans(flat(part).size for part in self.first)))
        self.steps = Counter[Span]()
        self._alphas, self._inspector = dict(zip(parts, alphas)), inspector
        arrays = _spans(array.size for array in arrays_in(self.first))
        self._spans = [*dict.fromkeys([(0, self._vector.size), *self.parts.values(), *arrays])]
        self._optimisers: dict[Span, Adam] = {}
        self._starts: dict[Span, Any] = {}  # of the latest steps
        self._now: Any = self.first
        witness.enter_context(watching_method(Adam, "descend", self._stepped))

    @property
    def vector(self) -> np.ndarray:
        """All the parameters, as the steps have left them."""
        if not self._merged:
            self._vector = self._vector.copy()
            for span, result in self._returned.items():
                self._vector[slice(*span)] = flat(result)
            self._merged = True
        return self._vector

    @property
    def now(self) -> tuple[Any, ...]:
        if self._now is None:
            self._now = self.nested(self.vector)
        return self._now

    def nested(self, vector: np.ndarray) -> tuple[Any, ...]:
        pieces = iter(np.split(vector, [*accumulate(x.size for x in arrays_in(self.first))]))
        return each_array(lambda x: next(pieces).reshape(np.shape(x)), self.first)

    def names(self, span: Span) -> list[str]:
        return [name for name, (a, b) in self.parts.items() if a < span[1] and span[0] < b]

    def _span(self, params: Any, gradient: Any) -> Span | None:
        for span, result in self._returned.items():
            if params is result:
                return span
        start = flat(params)
        fitting = [(a, b) for a, b in self._spans if b - a == start.size == flat(gradient).size]
        found = next((x for x in fitting if same(start, self.vector[slice(*x)])), None)
        if fitting and found is None:
            raise self._elsewhere(fitting[0], start, flat(gradient))
        return found

    def _stepped(self, optimiser: Adam, params: Any, gradient: Any, result: Any) -> None:
        if (span := self._span(params, gradient)) is None:
            return
        if span not in self._optimisers:
            for name in self.names(span):
                if not same(optimiser.alpha, self._alphas[name]):
                    text = (
                        f"the Adam that steps {name} has the step size {brief(optimiser.alpha)}, "
                        f"not {brief(self._alphas[name])}."
                    )
                    blame = self.witness.here().maker()
                    raise self.witness.says(faults.OtherOptimiser, text, blame=blame)
        if self._optimisers.setdefault(span, optimiser) is not optimiser:
            text = "you take a step with another Adam than before."
            blame = self.witness.here().maker()
            raise self.witness.says(faults.OptimiserRenewed, text, blame=blame)
        self._inspector(span, gradient)
        for name in self.names(span) if self.witness.attentive else ():
            self.witness.mark(name)
        self.steps[span] += 1
        self._starts[span] = params
        if span not in self._returned:  # `_span` has merged the others
            apart = (x for x in self._returned if x[1] <= span[0] or span[1] <= x[0])
            self._returned = {x: self._returned[x] for x in apart}
        self._returned[span], self._now, self._merged = result, None, False

    def _elsewhere(self, span: Span, start: np.ndarray, gradient: np.ndarray) -> Misstep:
        """A step starts from something other than the latest parameters."""
        latest, site = self.vector[slice(*span)], self.witness.here()
        if same(gradient, latest):
            text = "you give `descend` the gradient first and the parameters second."
            return self.witness.says(faults.OtherArgument, text)
        if not self.steps:
            text = f"the step starts from {brief(start)}, not from {brief(latest)}."
            return self.witness.says(faults.StartsElsewhere, text, blame=site.sources(0))
        before = flat(self._starts.get(span, 0 * start))
        added = before.any() and any(same(start, before + sign * latest) for sign in (1, -1))
        fault = faults.ResultAsStep if added else faults.UpdateLost
        return self._lost(span, start, "the step starts from", fault)

    def _lost(self, span: Span, got: np.ndarray, subject: str, fault: type[Misstep]) -> Misstep:
        padded = self.vector.copy()
        padded[slice(*span)] = got
        name, part = next(
            (name, slice(*x))
            for name, x in self.parts.items()
            if not same(padded[slice(*x)], self.vector[slice(*x)]) or name == self.names(span)[-1]
        )
        which = "as it was at the start" if same(padded[part], flat(self.first)[part]) else ""
        text = (
            f"{subject} {name} {which or 'at ' + brief(padded[part])}. "
            f"The last step left it at {brief(self.vector[part])}."
        )
        site = self.witness.sites.get(name)
        blame = None
        if site:
            others = site.ending() if fault is faults.ReturnsOther else []
            blame = site.blame(*others, *filter(site.code.loops, site.writers(0)))
        return self.witness.says(fault, text, blame=blame)

    def confirm_gradient(
        self,
        span: Span,
        got: np.ndarray,
        right: Any,
        topics: tuple[str, ...],
        lookalikes: Lookalikes = dict,
    ) -> None:
        """Raise unless it is the span's share of `right`. `topics` are the calls that made it."""
        if agrees(got, flat(right)[slice(*span)]):
            return
        whole = flat(right)
        known = [
            kinds
            for kinds, other in lookalikes().items()
            if agrees(got, near := flat(other)[slice(*span)])
            and np.linalg.norm(got - near) < 0.005 * np.linalg.norm(got - whole[slice(*span)])
        ]
        fewest = [kinds for kinds in known if len(kinds) == min(map(len, known))]
        padded = whole.copy()
        padded[slice(*span)] = got
        name, part = max(
            ((name, slice(*x)) for name, x in self.parts.items()),
            key=lambda x: (not agrees(padded[x[1]], whole[x[1]]), not padded[x[1]].any()),
        )
        raise self.disputed(
            name, padded[part], whole[part], topics, fewest[0] if len(fewest) == 1 else ()
        )

    def disputed(
        self,
        name: str,
        got: np.ndarray,
        right: np.ndarray,
        topics: tuple[str, ...],
        known: Known = (),
    ) -> Misstep:
        """The most that can be said of a wrong gradient."""
        doubt, factor = self.witness.doubt(*topics), got @ right / (right @ right or 1)
        fault: type[Misstep]
        if not got.any():
            fault, how = faults.NoGradient, "is zero throughout"
        elif agrees(got, -right):
            fault, how = faults.Ascending, "is the right one with the opposite sign"
        elif got.size > 1 and factor and abs(factor - 1) > 0.02 and agrees(got / factor, right):
            fault, how = faults.ScaledGradient, f"is {factor:.4g} times the right one"
        else:
            i = int(np.argmax(np.nan_to_num(abs(got - right), nan=np.inf)))
            fault, how = faults.OtherGradient, f"has {got[i]:.4g} where {right[i]:.4g} is right"
        text = f"the gradient for {name} {how}."
        site = self.witness.here()
        blame = site.sources(1)
        if fault is faults.NoGradient or faults.EntropyIgnored in known:
            blame = site.untraced() or blame
        if known:
            fault = known[0]
            text += "".join(f"\nThere is a second fault. {diagnosis_of(x)}" for x in known[1:])
        elif doubt is not None and fault is not faults.Ascending:
            fault = type(doubt)
        if doubt is None:
            return self.witness.says(fault, text, blame=blame)
        return sequel(doubt, fault, text)

    def confirm_end(self, result: Any, fewest: int, most: int) -> None:
        """Every part has had so many steps, and is returned as the last one left it."""
        for name, (start, _) in self.parts.items():
            taken = sum(n for (a, b), n in self.steps.items() if a <= start < b)
            if fewest > 0 and not self.steps:
                text = f"You return without having called `descend` on {name}."
                raise self.witness.result().on(faults.NoAdam, text)
            if not fewest <= taken <= most:
                due = most if fewest == most else f"about {(fewest + most) // 2}"
                text = f"You return after {taken} step(s) of Adam on {name}, where {due} are due."
                blame = too_few(self.witness.sites.get(name), taken)
                raise blame.on(faults.StepsMiscounted, text, self.witness.scene())
        got = flat(result) if legible(result) else self.vector
        if got.size != self.vector.size or np.array_equal(got, self.vector, equal_nan=True):
            return
        if same(got, self.vector):  # late steps may be tiny
            text = "What you return is not quite what the last step returned."
            raise self.witness.result().on(faults.ReturnsOther, text)
        raise self._lost((0, got.size), got, "you return", faults.ReturnsOther)


def diagnosis_of(fault: type[Misstep]) -> str:
    return " ".join(str(fault.__doc__).split())


def _spans(sizes: Iterable[int]) -> list[Span]:
    return [*pairwise(accumulate(sizes, initial=0))]


def agrees(got: np.ndarray, right: np.ndarray) -> bool:
    """Where the right gradient has overflowed, nothing is held against a loop."""
    size = np.linalg.norm(right)
    return not np.isfinite(size) or np.linalg.norm(got - right) <= 1e-6 + 3e-4 * size


class Frozen:
    """Holds a loop's targets to the copy of its parameters that the task calls for.

    The function named `user` takes that copy as its second argument.
    """

    def __init__(self, witness: Witness, user: str, period: int) -> None:
        self.witness, self.user, self.period = witness, user, period
        self.versions: list[tuple[int, Any]] = []  # the round that made each, and its parameters
        self.params: Any = None  # the copy that is due
        self._stepped = 0

    def offer(self, params: Any) -> None:
        """Call before each step of the parameters, with those from which it starts."""
        self.versions.append((self._stepped, params))
        self._stepped = self.witness.round

    def identify(self, explains: Callable[[Any], bool], *ends: int) -> bool:
        """Whether any version explains this step. Raise if that one is not due.

        The parameters may be as any of the rounds in `ends` left them.
        """
        due = [next(x for x in self.versions[::-1] if x[0] <= max(end, 0)) for end in ends]
        right, self.params = due[0]
        if any(explains(params) for _, params in due):
            return True
        used = next((made for made, params in self.versions[::-1] if explains(params)), None)
        if used is None:
            return False
        unit = self.witness.when.split()[-1]
        got, wanted = (f"as {unit} {n} left them" if n else "you began with" for n in (used, right))
        text = (
            f"your targets come from the parameters {got}. `copy_every` is {self.period}, so they "
            f"should come from those {wanted}. (We count the first {unit} as 1.)"
        )
        site = self.witness.sites.get(self.user)
        fault = faults.TargetsMove if used > right else faults.TargetsStale
        raise self.witness.says(fault, text, blame=site.changes(1) if site else Blame())
