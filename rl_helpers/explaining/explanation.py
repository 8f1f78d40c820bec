"""Add to a failure's finding the first things that can truly be said of it."""

import ast
import dataclasses
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from rl_helpers.checking.answer import AnswerKey, PuzzleKey, WrongAnswer
from rl_helpers.checking.budget import Stopped
from rl_helpers.checking.faults import Fault
from rl_helpers.checking.finding import Finding, Misstep
from rl_helpers.checking.function import FunctionKey, WrongOutputs
from rl_helpers.checking.learner import LearnerKey
from rl_helpers.checking.sampler import SamplerKey
from rl_helpers.checking.source import listed
from rl_helpers.explaining import draws, effects, patterns
from rl_helpers.explaining.apart import apart
from rl_helpers.explaining.causes import cause
from rl_helpers.explaining.crashes import code, crash_of, without_catch_alls
from rl_helpers.explaining.edits import Kind
from rl_helpers.explaining.failure import Failure, Line
from rl_helpers.explaining.influence import influence
from rl_helpers.explaining.repair import Repair, repair
from rl_helpers.explaining.suspects import suspects
from rl_helpers.explaining.trail import trail
from rl_helpers.explaining.worked import worked

COMPLETE = (Fault.OTHER_GENERATOR, Fault.LEFTOVER_RAISE, Fault.CONSTANT)
HASTE = 1.4  # seconds less for a search, where the cause is known
DISCARDED = "Line {} works out a new value, and keeps it nowhere: it changes nothing."
STRANGE = (
    "Numbers that none of our solutions computes first appear on line {}, though another route "
    "can be right too."
)
GUESS = "The check cannot tell just where the mistake is. Compare {} with the task first."
OWN_INFINITY = "The result holds nan or inf."
OVERFLOWING = re.compile(r"/|\*\*|log|exp|sqrt|mean|std|var|power|divide|linalg")
OUTER = (
    "Line {} combines a column of shape (N, 1) with a vector of shape (N,). Broadcasting pairs "
    "every entry with every other, and gives shape (N, N)."
)


def explained(finding: Finding, failure: Failure) -> Finding:
    told = _explained(finding, failure)
    spoilt = next((outcome.mutated for outcome in failure.outcomes if outcome.mutated), "")
    if spoilt and failure.wrong_values and told.mistake is not Fault.MUTATION:
        told = _with(told, [f"It also changes its argument `{spoilt}`."], [])
        return _mutation(told, failure)
    return told


def _explained(finding: Finding, failure: Failure) -> Finding:
    key, fault = failure.check.key, finding.mistake
    if fault in COMPLETE or any(fault == known.name for known in getattr(key, "mistakes", ())):
        return finding
    if fault is Fault.UNTRACEABLE:
        return _untraceable(finding, failure)
    if fault is not Fault.EXCEPTION and (hidden := _hidden_error(finding, failure)):
        return hidden
    if fault is Fault.ENDLESS:
        return _endless(finding, failure)
    if isinstance(key, FunctionKey) and (pair := patterns.two_mistakes(failure, key)):
        summary = f"{finding.summary} The results are those of two mistakes at once."
        return _named(dataclasses.replace(finding, summary=summary), pair)
    if fault is Fault.EXCEPTION:
        return _crash(finding, failure)
    if isinstance(key, AnswerKey | PuzzleKey):
        some = isinstance(key, AnswerKey) and not fault and patterns.mistaken_parts(failure, key)
        where = f"{finding.summary} {finding.diagnosis}"
        return _named(dataclasses.replace(finding, summary=where), some) if some else finding
    if fault is Fault.MUTATION:
        return _mutation(finding, failure)
    return _located(finding, failure)


def _named(finding: Finding, mistakes: Sequence[WrongOutputs | WrongAnswer]) -> Finding:
    text = "\n\n".join(apart(known.diagnosis) for known in mistakes)
    return dataclasses.replace(finding, diagnosis=text, mistake="+".join(x.name for x in mistakes))


def _mutation(finding: Finding, failure: Failure) -> Finding:
    line, alias = effects.spoiling(failure)
    said = [f"Line {line.number} does it."] if line else []
    said += [f"Line {alias.number} makes no copy: both names stand for one array."] if alias else []
    return _with(finding, said, [*filter(None, [line, alias])])


def _untraceable(finding: Finding, failure: Failure) -> Finding:
    crash = crash_of(failure, next(i for i in failure.failing if failure.outcomes[i].error))
    if crash is None:
        return finding
    if isinstance(crash.error, AttributeError) and not hasattr(np.ndarray, crash.error.name or "T"):
        text = f"Line {crash.line.number} raised AttributeError. {cause(crash)}"
        return dataclasses.replace(finding, diagnosis=text.strip())
    return _with(finding, [f"It stopped at {code(crash.node)}, on line {crash.line.number}."], [])


def _located(finding: Finding, failure: Failure) -> Finding:
    """For results that are no known mistake's."""
    key, fault = failure.check.key, finding.mistake
    probed = bool(fault) and fault not in [*Fault]  # a probe has said what went wrong
    if isinstance(key, LearnerKey):
        return _learner(finding, failure) if probed else finding
    if fault is Fault.NOT_FINITE and not _may_overflow(failure):
        finding, fault = dataclasses.replace(finding, diagnosis=OWN_INFINITY, mistake=""), ""
    failure.deadline -= HASTE * probed
    followed = trail(failure)
    likely = suspects(followed)
    said = [patterns.how(failure, key)] if isinstance(key, FunctionKey) else []
    misread = influence(failure) if isinstance(key, FunctionKey) and not fault else ""
    if line := followed.outer:
        finding = _with(finding, [OUTER.format(line.number)], [line], Fault.LOCATED)
    if line := effects.discarded(failure):
        return _with(finding, [*said, DISCARDED.format(line.number)], [line], Fault.LOCATED)
    mended = repair(failure, {*likely})
    if mended and mended.whole and not (probed and mended.first[0].kind is Kind.INSERT):
        return _mended(finding, failure, mended, [*said, misread])
    said += [unused := patterns.unused(failure)]
    said += [patterns.when(failure)] if isinstance(key, FunctionKey) else []
    said += [misread * (not unused)]
    if fault is Fault.NOT_FINITE and (line := followed.not_finite):
        said += [f"It first appears on line {line.number}."]
        return _with(finding, said, [line, *likely[:2]])
    if probed:
        return finding
    if isinstance(key, SamplerKey):
        said = [draws.how(failure, key) * (not fault), *said]
        likely = [*dict.fromkeys([*draws.drawing_lines(failure), *likely])][:3]
    elif mended:
        likely = suspects(followed, mended.first[0].line)
    if followed.strange and (first := followed.strange[0].line) in likely[:1]:
        said += [STRANGE.format(first.number)]
    said += [GUESS.format(_lines(likely))] if likely else []
    finding = _with(finding, said, likely, Fault.LOCATED if likely else "")
    if isinstance(key, FunctionKey) and (working := worked(failure, key)):
        line, steps = working
        shown = f"{finding.evidence}\nOn line {line.number}, {steps}"
        finding = dataclasses.replace(finding, evidence=shown)
    return finding


def _endless(finding: Finding, failure: Failure) -> Finding:
    if not isinstance(failure.check.key, FunctionKey):
        return finding
    every = (
        Line(function, number)
        for function, tree in failure.trees.items()
        for number in range(tree.lineno, (tree.end_lineno or 0) + 1)
    )
    mended = repair(failure, {line for line in every if str(line) in finding.evidence})
    single = mended and mended.whole and not mended.second  # two edits may only go round the fault
    return _mended(finding, failure, mended, []) if mended and single else finding


def _may_overflow(failure: Failure) -> bool:
    """If not, an inf in the result has been written in the code, or passed in."""
    text = "\n".join(ast.unparse(line) for tree in failure.trees.values() for line in tree.body)
    return not text or bool(OVERFLOWING.search(text))


def _learner(finding: Finding, failure: Failure) -> Finding:
    """A witness stops a wrong loop early, so that small edits can be tried."""
    if not failure.outcomes[0].error:
        return finding
    if line := effects.discarded(failure):
        return _with(finding, [DISCARDED.format(line.number)], [line])
    steps = trail(failure).steps
    quoted = {step.line for step in steps if str(step.line) in finding.evidence}
    mended = repair(failure, quoted)
    if mended and mended.whole and mended.first[0].kind is not Kind.INSERT:
        return _mended(finding, failure, mended, [])
    return finding


def _with(finding: Finding, said: list[str], lines: list[Line], fault: Any = "") -> Finding:
    quoted = [str(line) for line in sorted({*lines}, key=lambda line: line.number)]
    fresh = [line for line in quoted if line not in finding.evidence]
    return dataclasses.replace(
        finding,
        diagnosis=" ".join(filter(None, [finding.diagnosis, *said])),
        mistake=finding.mistake or fault,
        evidence="\n".join([*fresh, finding.evidence]).strip("\n"),
    )


def _hidden_error(finding: Finding, failure: Failure) -> Finding | None:
    """An error that an `except` for everything swallows."""
    trees = {function: without_catch_alls(tree) for function, tree in failure.trees.items()}
    if all(trees[function] is tree for function, tree in failure.trees.items()):
        return None
    crash = crash_of(failure, failure.failing[0], trees=trees)
    if crash is None or isinstance(crash.error, Stopped | Misstep):
        return None
    name = type(crash.error).__name__
    said = f"Line {crash.line.number} raises {name}, which your `except` hides. {cause(crash)}"
    shown = [str(crash.line), *crash.names(), f"{name}: {crash.error}"[:500]]
    return dataclasses.replace(finding, diagnosis=said.strip(), evidence="\n".join(shown))


def _crash(finding: Finding, failure: Failure) -> Finding:
    case = next(i for i in failure.failing if failure.outcomes[i].error)
    outcome, crash = failure.outcomes[case], crash_of(failure, case)
    if crash is None or type(crash.error).__name__ != outcome.error:
        return finding
    *frames, message = outcome.trace.split("\n" + outcome.error, 1)
    shown = [outcome.astray, *frames, *crash.names(), outcome.error * bool(frames) + message]
    if outcome.printed:
        shown.append(finding.evidence[finding.evidence.rfind("it printed:") :])
    finding = dataclasses.replace(
        finding,
        diagnosis=f"Line {crash.line.number} raised {outcome.error}. {cause(crash)}".strip(),
        evidence="\n".join(filter(None, shown)),
    )
    failure.deadline -= HASTE
    mended = repair(failure, {crash.line})
    if not mended or not mended.whole:
        return finding
    if mended.second and mended.first[0].line == crash.line != mended.second.line:
        return finding  # there are many ways to stop a crash, and the first found may need undoing
    return _mended(finding, failure, mended, [])


def _lines(lines: Iterable[Line], joint: str = "and") -> str:
    numbers = sorted({line.number for line in lines})
    plural = "s" * (len(numbers) > 1 and joint == "and")
    return f"line{plural} {listed(numbers).replace('and', joint)}"


def _mended(finding: Finding, failure: Failure, mended: Repair, said: list[str]) -> Finding:
    lines = [change.line for change in mended.first]
    kinds = {change.kind for change in mended.first}
    # An edit that adds something may have brought the known mistake in itself.
    adds = min(kinds) >= Kind.WRAP or (mended.second and mended.second.kind >= Kind.WRAP)
    if mended.second:
        first = _lines(lines)
        lines.append(mended.second.line)
        text = f"Two small changes, to {_lines(lines)}, would make every case pass."
        if len({*lines}) == 1:
            text = f"A change to {first} would make every case pass."
        for known in getattr(failure.check.key, "mistakes", ()):
            if known.name == mended.known and not adds:
                text += f" With only {first} mended, this would remain: {apart(known.diagnosis)}"
    elif kinds == {Kind.MOVE}:
        text = f"Every case would pass if {_lines(lines, 'or')} stood somewhere else."
        text += " When, and how often, should it run?"
    elif kinds == {Kind.INSERT}:
        text = f"Every case would pass with one more line in the block under {_lines(lines, 'or')}."
        text += " Either a step is missing there, or the block is given something wrong."
    else:
        text = f"One small change to {_lines(lines, 'or')} would make every case pass."
    return _with(finding, [*said, text], lines, Fault.LOCATED)
