"""Find the faulty line by trying small edits until the function passes. The edit is never shown."""

import ast
import dataclasses
import functools
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from types import FunctionType
from typing import Any

import numpy as np

from rl_helpers.checking import source
from rl_helpers.checking.budget import TOO_LONG, Stopped
from rl_helpers.checking.function import FunctionKey, size
from rl_helpers.checking.isolation import quiet, seeded
from rl_helpers.checking.learner import LearnerKey
from rl_helpers.checking.observe import materialise, run
from rl_helpers.checking.sampler import SamplerKey
from rl_helpers.checking.task import Outcome
from rl_helpers.explaining.clues import numbers, telling
from rl_helpers.explaining.edits import Edit, Kind, applied, edits
from rl_helpers.explaining.failure import Failure, Line
from rl_helpers.explaining.recording import Recording, Trees

# Code that reaches outside the notebook is not run in forms that its author never wrote.
OUTSIDE = {"open", "os", "shutil", "subprocess", "pathlib", "Path", "input", "sleep", "plt"}
OUTSIDE |= {"save", "savez", "savetxt", "tofile", "exec", "eval", "display"}
# These complain on the terminal, or hang, when they are given nan or inf.
LAPACK = {"lstsq", "polyfit", "fit", "pinv", "svd", "eig", "eigh", "eigvals", "eigvalsh"}
FEW_DRAWS = 150
AFTERWARDS = 0.25  # seconds spent on other lines that would do as well
MAX_LINES = 3
TRAINING = 2.5  # seconds at most for a learner that its witness does not stop
GLANCE = 0.003  # seconds for a case, where the function may never end


@dataclass(frozen=True)
class Change:
    line: Line
    kind: Kind


@dataclass(frozen=True)
class Repair:
    """Any one of `first` makes every case pass: alone, or else together with `second`."""

    first: tuple[Change, ...]
    second: Change | None = None
    known: str = ""  # the known mistake that the function shows once `first` is made
    whole: bool = True  # if not, `first` only makes it fail in a smaller way


@dataclass(frozen=True)
class _Trial:
    trees: Trees
    change: Change
    edit: Edit
    passed: bool
    promise: float  # above 0 if the result is nearer to right than it was
    known: str


def repair(failure: Failure, suspects: set[Line]) -> Repair | None:
    names = {
        getattr(node, "id", None) or getattr(node, "attr", "")
        for tree in failure.trees.values()
        for node in ast.walk(tree)
    }
    if names & OUTSIDE or not isinstance(failure.check.key, FunctionKey | SamplerKey | LearnerKey):
        return None
    if time.process_time() > failure.deadline:
        return None
    fragile = bool(names & LAPACK)
    with quiet(), np.errstate(all="raise" if fragile else "ignore", under="ignore"):
        return _Search(failure, suspects, fragile).best()


class _Search:
    def __init__(self, failure: Failure, suspects: set[Line], fragile: bool) -> None:
        self.fragile = fragile
        self.failure, self.suspects, self.task = failure, suspects, failure.check.task
        self.key: Any = failure.check.key
        self.learner = isinstance(self.key, LearnerKey)
        self.function = failure.namespace[self.task.name]
        passing = [i for i in range(len(self.task.calls)) if i not in failure.failing]
        self.order = failure.failing + passing
        if isinstance(self.key, SamplerKey) and not failure.outcomes[self.order[0]].error:
            self.order.sort(key=lambda i: self._admits(i, failure.outcomes[i], 1e-4))
        self.until, self.endless = 0.0, not failure.outcomes
        self.allowed = dict.fromkeys(self.order, 0.3)  # seconds for one run of each case
        self.trees = {f: _ticking(source.definition(f)) for f in failure.trees}

    def best(self) -> Repair | None:
        start, end = time.process_time(), self.failure.deadline
        with ExitStack() as stack:
            for function, tree in self.trees.items():
                stack.enter_context(self._as(function, tree))
            outcomes = self.failure.outcomes or self._glances()
            for i in self.order[: 2 * (not self.learner and not self.endless)]:
                before = time.perf_counter()
                self._outcome(i, FEW_DRAWS)
                self.allowed[i] = 0.004 + 6 * (time.perf_counter() - before)
        first_round = start + 0.6 * (end - start)
        found: dict[Line, Change] = {}
        leads: list[_Trial] = []
        # Deleting the line that crashes leaves a mistake that the student never made.
        crashed = any(outcome.error for outcome in outcomes)
        rest = self._trials(self.trees, outcomes)
        for trial in rest:
            if found and trial.change.kind > max(Kind.RENAME, *(c.kind for c in found.values())):
                break
            if trial.passed:
                if not found:
                    first_round = time.process_time() + AFTERWARDS
                found.setdefault(trial.change.line, trial.change)
            elif trial.promise > 0 and not (crashed and self._silences(trial.edit)):
                leads.append(trial)
            # With a good lead in hand, the long tail of single edits can wait.
            early = trial.change.kind is Kind.ADD and any(lead.promise >= 1 for lead in leads)
            if time.process_time() > first_round or (early and not found):
                break
        if found:
            return Repair(tuple(found.values())[:MAX_LINES])
        leads.sort(key=lambda lead: (lead.change.kind is Kind.ADD, -lead.promise, lead.change.kind))
        leads = [*{lead.change.line: lead for lead in leads[::-1]}.values()]
        leads.sort(key=lambda lead: (-lead.promise, lead.change.kind))
        for lead in leads[: 3 * self._exacting]:
            share = time.process_time() + 0.55 * (end - time.process_time())
            for trial in self._trials(lead.trees, None):
                if trial.passed:
                    apart = trial.change.line != lead.change.line
                    return Repair((lead.change,), trial.change, lead.known * apart)
                if time.process_time() > share:
                    break
        for trial in rest:
            if trial.passed:
                return Repair((trial.change,))
            if time.process_time() > end:
                break
        if leads and leads[0].promise >= 1:
            return Repair((leads[0].change,), known=leads[0].known, whole=False)
        return None

    def _glances(self) -> tuple[Outcome, ...]:
        """Run each case briefly, and put first the smallest that does not end."""
        cases = [*self.order]
        self.allowed = dict.fromkeys(cases, GLANCE)
        outcomes = tuple(self._outcome(i, FEW_DRAWS) for i in cases)
        self.order.sort(key=lambda i: (not outcomes[i].error, size(self.task.calls[i].arguments)))
        self.allowed |= dict.fromkeys(self.order[1:], 10 * GLANCE)
        return outcomes

    @property
    def _exacting(self) -> bool:
        """Whether the results say so much that two edits will hardly pass by luck.

        Results that are picked from a few possibilities, such as actions, do not.
        """
        if not isinstance(self.key, FunctionKey):
            return False
        results = [numbers(getattr(case.value, "value", case.value)) for case in self.key.cases]
        picked = not len(telling(np.concatenate(results)))
        return not picked or sum(map(len, results)) > 15

    def _silences(self, edit: Edit) -> bool:
        """Whether it deletes a statement, or replaces a call that is made only for its effect."""
        nodes = (node for tree in self.trees.values() for node in ast.walk(tree))
        effects: set[ast.AST] = {node.value for node in nodes if isinstance(node, ast.Expr)}
        return isinstance(edit.new, ast.Pass) or (
            edit.old in effects and not isinstance(edit.new, ast.Call)
        )

    def _as(self, function: FunctionType, tree: ast.FunctionDef) -> Any:
        return source.running_as(function, source.compiled(tree, function.__code__, self))

    def tick(self) -> bool:
        if time.perf_counter() > self.until:
            raise Stopped(TOO_LONG, "", endless=False)
        return True

    def _trials(self, trees: Trees, before: tuple[Outcome, ...] | None) -> Iterator[_Trial]:
        case = self.task.calls[self.order[0]]
        recording = Recording(trees, self.failure.deadline)
        for i in self.order[1::-1]:
            call = self.task.calls[i]
            if self.endless:
                recording.deadline = time.process_time() + GLANCE
            few = dataclasses.replace(call, repeats=call.repeats and 20)
            recording.play(self.function, self.task, few)
        values = dict(recording.last)
        for tree in trees.values():
            if tree.name == self.task.name:
                values |= {a: case.arguments.get(a.arg) for a in tree.args.args}
        options = [(f, edit) for f, tree in trees.items() for edit in edits(tree, values)]
        if self.fragile:
            options = [x for x in options if not isinstance(getattr(x[1].new, "value", 0), float)]
        options.sort(key=lambda x: (x[1].kind, Line(x[0], x[1].line) not in self.suspects))
        if self.learner:  # few can be tried
            options.sort(key=lambda x: Line(x[0], x[1].line) not in self.suspects)
        codes = {f: source.compiled(tree, f.__code__, self) for f, tree in trees.items()}
        for function, edit in options:
            tree = applied(trees[function], edit)
            try:
                code = source.compiled(tree, function.__code__, self)
            except (SyntaxError, ValueError, TypeError):
                continue
            with ExitStack() as stack:
                for own, other in (codes | {function: code}).items():
                    stack.enter_context(source.running_as(own, other))
                verdict = self._judge(before)
            change = Change(Line(function, edit.line), edit.kind)
            yield _Trial(trees | {function: tree}, change, edit, *verdict)

    def _outcome(self, i: int, draws: int | None = None) -> Outcome:
        call = self.task.calls[i]
        seconds = self.allowed[i] if draws else 0.3
        if self.learner:
            seconds = min(TRAINING, self.failure.deadline - time.process_time())
        self.until = time.perf_counter() + seconds
        if call.repeats and draws:
            call = dataclasses.replace(call, repeats=min(draws, call.repeats))
        try:
            with seeded(call.seed):
                return run(self.function, call, self.task.probe, materialise(call))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return Outcome(error=type(error).__name__)

    def _admits(self, i: int, outcome: Outcome, false_alarm: float) -> bool:
        return not outcome.error and self.key.admits(i, outcome, false_alarm)

    def _judge(self, before: tuple[Outcome, ...] | None) -> tuple[bool, float, str]:
        """Whether the edited function passes; if not, its promise and the mistake that it shows."""
        key, first = self.key, self.order[0]
        outcome = self._outcome(first, FEW_DRAWS)
        if outcome.error:
            return False, 0, ""
        if isinstance(key, LearnerKey):
            cases = range(len(self.order))
            trained = tuple(outcome if i == first else self._outcome(i) for i in cases)
            return key.assess(self.task, trained).passed, 0, ""
        if isinstance(key, SamplerKey):
            passed = self._admits(first, outcome, 0.01) and all(
                self._admits(i, self._outcome(i), 1e-3) for i in self.order
            )
            return passed, 0, ""
        right = key.accepts(key.cases[first], outcome)
        if not right and (before is None or not self._hopeful(first, outcome, before[first])):
            return False, 0, ""
        seen = {first: outcome}
        for i in self.order[1:]:
            seen[i] = self._outcome(i, FEW_DRAWS)
            good = key.accepts(key.cases[i], seen[i])
            if seen[i].error == Stopped.__name__ or (before is None and not good):
                return False, 0, ""
        outcomes = tuple(seen[i] for i in range(len(seen)))
        rights = [key.accepts(case, got) for case, got in zip(key.cases, outcomes)]
        if all(rights):
            return not any(got.mutated for got in outcomes), 0, ""
        assert before is not None
        old, new = (
            np.array([_share(case.value, x) for case, x in zip(key.cases, these)])
            for these in (before, outcomes)
        )
        gain = float(np.mean(new - old)) if (new >= old).all() else 0.0
        if known := key.recognised(outcomes):
            return False, 1 + max(float(np.mean(new - old)), 0), known.name
        passes = len(rights) - len(self.failure.failing)
        return False, gain and gain + (sum(rights) > passes + 1) * 0.5, ""

    def _hopeful(self, i: int, outcome: Outcome, before: Outcome) -> bool:
        """Whether a wrong result on one case makes the other cases worth running."""
        got = numbers(outcome.value)
        if not before.error and np.array_equal(got, numbers(before.value)):
            return False
        wanted = self.key.cases[i].value
        return _share(wanted, outcome) > _share(wanted, before) or any(
            len(flat) == len(got) and (abs(flat - got) <= 1e-6 + 1e-5 * abs(flat)).all()
            for flat in self._known
        )

    @functools.cached_property
    def _known(self) -> list[np.ndarray]:
        wrong = (known.outcomes[self.order[0]] for known in self.key.mistakes)
        return [numbers(outcome.value) for outcome in wrong if outcome]


def _share(wanted: Any, outcome: Outcome) -> float:
    """How much of a result is right. An entry with the wrong sign counts for half."""
    expected, got = numbers(getattr(wanted, "value", wanted)), numbers(outcome.value)
    if outcome.error or len(expected) != len(got) or not len(got):
        return 0.0
    slack = 1e-6 + 1e-5 * abs(expected)
    return (
        float(
            np.mean(abs(expected - got) <= slack) + np.mean(abs(abs(expected) - abs(got)) <= slack)
        )
        / 2
    )


def _ticking(tree: Any) -> ast.FunctionDef:
    """The tree, with a look at the clock in every loop and call."""
    for node in [*ast.walk(tree)]:
        if isinstance(node, ast.For | ast.While | ast.FunctionDef):
            node.body.insert(0, source.placed(ast.Expr(source.hook("tick", at=node)), node))
        elif isinstance(node, ast.comprehension):
            node.ifs.insert(0, source.hook("tick", at=node.iter))
    return tree
