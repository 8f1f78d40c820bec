"""Decide which runs a notebook needs, and judge its exercises by them."""

import dataclasses
import pickle
import threading
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from rl_helpers.checking.faults import Fault
from rl_helpers.checking.finding import Finding
from rl_helpers.checking.judge import Check, State, Verdict, judge, with_note
from rl_helpers.checking.learner import LONGER, LearnerKey
from rl_helpers.checking.task import Ending, Observation
from rl_helpers.explaining.apart import apart
from rl_helpers.running import files, limits
from rl_helpers.running.cells import defined_in
from rl_helpers.running.limits import OutOfTime
from rl_helpers.running.protocol import Confine, Kind, Setup, Since, Step
from rl_helpers.running.reports import Report
from rl_helpers.running.runner import Run, Runner, Sitting

CODE = (Kind.CELL, Kind.GIVEN)
NOT_PYTHON = ("SyntaxError", "IndentationError", "TabError")
ONLY_VISIBLE = "It passes the cases of the notebook's check, but not the graded ones of that kind."
REPLACED = "The {} beside the notebook differs from the course's, which was used in its place."
JUDGING = threading.Lock()  # a judge seeds the global generators and redirects output


@dataclass(frozen=True)
class Paper:
    """A lesson, as far as examining it goes."""

    checks: Mapping[str, Check]  # which decide, in the lesson's order
    visible: Mapping[str, Check]  # which explain
    imports: list[str]
    helpers: Mapping[str, bytes]  # the lesson's own files, which replace the student's copies
    solutions: Mapping[str, str] = field(default_factory=dict)  # the course's cell for each


@dataclass(frozen=True)
class Judged:
    verdict: Verdict  # it quotes no case
    report: Report
    at_end: bool = False  # it was tried after the last cell, not where its check stands
    stand_ins: tuple[str, ...] = ()  # exercises whose course's versions it was tried with
    explanation: str = ""  # what the notebook's own check says of a failure


@dataclass(frozen=True)
class Result:
    exercises: dict[str, Judged]
    steps: Run  # of the cells and the instructor's tests
    left_out: list[str]  # files
    replaced: list[str]  # the student's altered copies of the lesson's files


def trouble(report: Report, *, in_full: bool = False) -> str:
    """What went wrong in a cell, if anything did. In full, with the exception's own message."""
    if in_full and report.text and not report.death:
        return f"{trouble(report).removesuffix('.')}: {report.text.removesuffix('.')}."
    if report.cause:
        return f"A statement in this cell {report.cause}."
    line = f" at line {report.line}" if report.line else ""
    return f"This cell raised {report.error}{line}." if report.error else ""


class Examiner:
    """Examines one lesson's notebooks, one after the other."""

    def __init__(
        self,
        paper: Paper,
        *,
        confine: Confine | None = None,
        seconds: float = limits.SECONDS,
        within: Path | None = None,
    ) -> None:
        self.paper = paper
        tasks = [pickle.dumps(check.task) for check in paper.visible.values()]
        self.runner = Runner(Setup(paper.imports, tasks, confine), paper.helpers, seconds, within)
        self.cases = {
            Kind.OBSERVE: {name: pickle.dumps(check.task) for name, check in paper.checks.items()},
            Kind.EXPLAIN: {name: pickle.dumps(check) for name, check in paper.visible.items()},
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.runner.__exit__()

    def examine(
        self, steps: Sequence[Step], beside: Mapping[str, Path], order: Sequence[str] = ()
    ) -> Result:
        """`steps` are the notebook's code, with a bare OBSERVE where each check stands.

        `order` is that of the exercises when the notebook was handed out, if they have since moved.
        """
        found = files.gather(beside, "\n".join(step.code for step in steps))
        sitting = Sitting((*self.paper.checks,), {**found.contents, **self.paper.helpers})
        exercises, run = _Examination(self, steps, sitting, order or [*self.paper.checks]).result()
        replaced = [
            name
            for name, content in self.paper.helpers.items()
            if found.contents.get(name, content).splitlines() != content.splitlines()
        ]
        return Result(exercises, run, found.left_out, replaced)


class _Examination:
    def __init__(
        self, examiner: Examiner, steps: Sequence[Step], sitting: Sitting, order: Sequence[str]
    ) -> None:
        self.examiner, self.paper = examiner, examiner.paper
        self.steps, self.sitting, self.order = steps, sitting, order
        self.judged: dict[str, Judged] = {}

    def result(self) -> tuple[dict[str, Judged], Run]:
        # A learner is tried with the course's versions first: the student's may be right but slow.
        learners = [name for name in self.paper.checks if self._is_learner(name)]
        self.judged, run = self._round(self.paper.checks, put_off=learners, asserts=True)
        for name in self.paper.checks:
            self.judged[name] = self._with_either(name, self.judged[name])
        for step in self.steps:
            if step.kind is Kind.CELL and (run[step].error in NOT_PYTHON):
                self._unreadable(defined_in(step.code), trouble(run[step]))
        self._explain()
        return self.judged, {step: run[step] for step in self.steps if step in run}

    def _with_either(self, name: str, own: Judged) -> Judged:
        """An exercise that calls earlier ones may pass with the student's, or with the course's."""
        used = tuple(other for other in self._replaceable(name) if other in own.report.uses)
        if own.verdict.passed or own.verdict.state is State.NOT_STARTED or not used:
            return own
        helped = self._round([name], stand_ins=self._replaceable(name))[0][name]
        helped = dataclasses.replace(helped, stand_ins=used)
        if helped.verdict.passed:
            return helped
        if own.report.put_off:
            own = self._round([name])[0][name]
        return helped if own.verdict.state is State.BLOCKED else own

    def _replaceable(self, name: str) -> list[str]:
        """The exercises before this one, unless the course's cell would give this one away."""
        order, solutions = self.order, self.paper.solutions
        earlier = [other for other in order[: order.index(name)] if other in solutions]
        return [other for other in earlier if name not in defined_in(solutions[other])]

    def _round(
        self,
        names: Collection[str],
        *,
        stand_ins: Collection[str] = (),
        put_off: Collection[str] = (),
        asserts: bool = False,
    ) -> tuple[dict[str, Judged], Run]:
        """Try each where its check stands, and again at the end if that could change the verdict.

        The last definition counts. But a name that is spoilt further down, such as `max = 3`, does
        not undo a check that the student saw pass.
        """
        tests = {name: self._test(Kind.OBSERVE, name, name in put_off) for name in names}
        known = {} if stand_ins else dict(self.judged)
        run = self._run(self._plan(tests, stand_ins, asserts), known)
        for name, test in tests.items():
            known[name] = Judged(self._judge(name, run[test], known), run[test])

        again = {name: dataclasses.replace(tests[name]) for name in names if _in_doubt(known[name])}
        repeats = {
            step: dataclasses.replace(step)
            for step, report in run.items()
            if step.kind is Kind.ASSERT and report.since and not report.passed
        }
        if again or repeats:
            last = [*again.values(), *repeats.values()]
            second = self._run(self._plan({}, stand_ins, asserts) + last, {})
            for name, test in again.items():
                known[name] = Judged(self._judge(name, second[test], known), second[test], True)
            run |= {step: second[repeat] for step, repeat in repeats.items()}
        return {name: known[name] for name in names}, run

    def _plan(
        self, tests: Mapping[str, Step], stand_ins: Collection[str] = (), asserts: bool = False
    ) -> list[Step]:
        plan, waiting = [], [*stand_ins]
        for step in self.steps:
            if step.kind in CODE or (asserts and step.kind is Kind.ASSERT):
                plan.append(step)
            elif step.name in tests:
                plan.append(tests[step.name])
            for name in {step.name, *defined_in(step.code)} & {*waiting} if waiting else ():
                waiting.remove(name)
                plan.append(Step(Kind.STAND_IN, self.paper.solutions[name], name))
        return plan

    def _test(self, kind: Kind, name: str, put_off: bool = False) -> Step:
        share, cases = LONGER if self._is_learner(name) else 1, self.examiner.cases[kind][name]
        return Step(kind, "", name, share, cases, (*self._replaceable(name),) if put_off else ())

    def _is_learner(self, name: str) -> bool:
        return isinstance(self.paper.checks[name].key, LearnerKey)

    def _run(self, plan: list[Step], known: Mapping[str, Judged]) -> Run:
        def doomed(run: Run, step: Step) -> bool:
            """Whether this is no learner, and calls an exercise that has already failed."""
            if step.kind is not Kind.OBSERVE or self._is_learner(step.name):
                return False
            used = [s for s in run if s.kind is Kind.OBSERVE and s.name in run[step].uses]
            tried = [s for s in used if run[s].observation or run[s].death]
            return any(not self._judge(s.name, run[s], known).passed for s in tried)

        return self.examiner.runner.run(plan, self.sitting, doomed)

    def _judge(self, name: str, report: Report, known: Mapping[str, Judged]) -> Verdict:
        check, cause = self.paper.checks[name], report.cause or "was not seen to finish"
        seen = report.observation or Observation(Ending.STOPPED)
        seen = dataclasses.replace(seen, uses=report.uses, reason=f"Your function {cause}.")
        earlier = {other: judged.verdict for other, judged in known.items()}
        try:
            with JUDGING:
                verdict = judge(check, seen, earlier.get).without_case()
        except (ArithmeticError, LookupError, TypeError, ValueError):
            advice = "The result is not of the kind that the exercise asks for."
            finding = Finding(False, "does not pass.", advice, Fault.SHAPE)
            return Verdict(check.label, State.FAILED, finding)
        if verdict.state is State.FAILED and report.limit and seen.state is Ending.RAN:
            return dataclasses.replace(verdict, finding=with_note(verdict.finding, f"It {cause}."))
        return verdict

    def _unreadable(self, names: set[str], why: str) -> None:
        for name in names & self.judged.keys():
            if (judged := self.judged[name]).verdict.state is State.NOT_STARTED:
                finding = Finding(False, "could not be run.", why, Fault.SYNTAX)
                verdict = Verdict(judged.verdict.label, State.FAILED, finding)
                self.judged[name] = dataclasses.replace(judged, verdict=verdict)

    def _explain(self) -> None:
        """In a process that holds no hidden case, test or solution, so that it may say anything."""
        tests = {
            name: self._test(Kind.EXPLAIN, name)
            for name, judged in self.judged.items()
            if name in self.paper.visible and _is_explicable(judged)
        }
        if not tests:
            return
        in_place = {name: test for name, test in tests.items() if not self.judged[name].at_end}
        last = [test for name, test in tests.items() if name not in in_place]
        try:
            run = self._run(self._plan(in_place) + last, {})
        except OutOfTime:  # the verdicts stand
            return
        for name, test in tests.items():
            judged = self.judged[name]
            text = f"{ONLY_VISIBLE} {judged.verdict.finding.diagnosis}".strip()
            text = text if run[test].passed else run[test].text
            verdict = _named(judged.verdict, self.paper.visible[name], run[test])
            self.judged[name] = dataclasses.replace(judged, verdict=verdict, explanation=text)


def _named(verdict: Verdict, visible: Check, explanation: Report) -> Verdict:
    """Take over what only an explanation finds: two known mistakes at once, or a faulty line."""
    if verdict.finding.mistake or explanation.passed:
        return verdict
    known = {each.name: each.diagnosis for each in getattr(visible.key, "mistakes", ())}
    names = explanation.mistake.split("+")
    if explanation.mistake == Fault.LOCATED:
        finding = dataclasses.replace(verdict.finding, mistake=Fault.LOCATED)
    elif len(names) == len(known.keys() & names) == 2:
        both = "\n\n".join(apart(known[name]) for name in names)
        finding = dataclasses.replace(verdict.finding, mistake=explanation.mistake, diagnosis=both)
    else:
        return verdict
    return dataclasses.replace(verdict, finding=finding)


def _in_doubt(judged: Judged) -> bool:
    report = judged.report
    if report.put_off or report.since is Since.REDEFINED:
        return not report.put_off
    if judged.verdict.passed or judged.verdict.state is State.NOT_STARTED:
        return False
    slow = bool(report.death)
    return report.since >= (Since.REBOUND if slow else Since.TOUCHED)


def _is_explicable(judged: Judged) -> bool:
    """With the student's own versions, and without being killed again."""
    failed = judged.verdict.state is State.FAILED
    unreadable = judged.verdict.finding.mistake is Fault.SYNTAX
    return failed and not (judged.report.death or unreadable or judged.stand_ins)
