"""Add to a failure's finding the first things that can truly be said of it."""

import dataclasses
from collections.abc import Iterable
from typing import Any

from rl_helpers.checking.budget import Stopped
from rl_helpers.checking.faults import Fault
from rl_helpers.checking.finding import Finding, Misstep
from rl_helpers.checking.function import FunctionKey
from rl_helpers.checking.sampler import SamplerKey
from rl_helpers.checking.source import listed
from rl_helpers.explaining import draws, patterns
from rl_helpers.explaining.apart import apart
from rl_helpers.explaining.causes import cause
from rl_helpers.explaining.crashes import crash_of, without_catch_alls
from rl_helpers.explaining.edits import Kind
from rl_helpers.explaining.failure import Failure, Line
from rl_helpers.explaining.repair import Repair, repair
from rl_helpers.explaining.trail import Trail, trail
from rl_helpers.explaining.worked import worked

COMPLETE = (Fault.UNTRACEABLE, Fault.OTHER_GENERATOR, Fault.LEFTOVER_RAISE, Fault.CONSTANT)
HASTE = 1.4  # seconds less for a search, where the cause is known
OUTER = (
    "Line {} combines a column of shape (N, 1) with a vector of shape (N,). Broadcasting pairs "
    "every entry with every other, and gives shape (N, N)."
)
UNFINISHED = (
    "The numbers that you return are ones that right solutions also meet, but not as these entries "
    "of the result. Is a step missing, or are the wrong ones picked?"
)


def explained(finding: Finding, failure: Failure) -> Finding:
    key, fault = failure.check.key, finding.mistake
    if fault in COMPLETE or any(fault == known.name for known in getattr(key, "mistakes", ())):
        return finding
    if fault is not Fault.EXCEPTION and (hidden := _hidden_error(finding, failure)):
        return hidden
    if fault is Fault.ENDLESS:
        return finding
    if isinstance(key, FunctionKey) and (pair := patterns.two_mistakes(failure, key)):
        text = "\n\n".join(apart(known.diagnosis) for known in pair)
        summary = f"{finding.summary} The results are those of two mistakes at once."
        finding = dataclasses.replace(finding, summary=summary)
        return dataclasses.replace(finding, diagnosis=text, mistake="+".join(x.name for x in pair))
    if fault is Fault.EXCEPTION:
        return _crash(finding, failure)
    if fault is Fault.MUTATION:
        crash = crash_of(failure, failure.failing[0], read_only=True)
        if crash and "read-only" in str(crash.error):
            return _with(finding, [f"Line {crash.line.number} does it."], [crash.line])
    if probed := bool(fault) and fault not in [*Fault]:  # a probe has said what went wrong
        failure.deadline -= HASTE
    followed = trail(failure)
    mended = repair(failure, {*followed.strange[:2]})
    said = [patterns.how(failure, key)] if isinstance(key, FunctionKey) else []
    if line := followed.outer:
        finding = _with(finding, [OUTER.format(line.number)], [line], Fault.LOCATED)
    if mended and mended.whole and not (probed and mended.first[0].kind is Kind.INSERT):
        return _mended(finding, failure, mended, said)
    said += [patterns.unused(failure)]
    said += [patterns.when(failure)] if isinstance(key, FunctionKey) else []
    if isinstance(key, SamplerKey) and not fault:
        lines = draws.drawing_lines(failure)[:3]
        made = f"Look at the draws on {_lines(lines)}, and what is made of them." if lines else ""
        return _with(finding, [draws.how(failure, key), *said, made], lines)
    if fault is Fault.NOT_FINITE and (line := followed.not_finite):
        return _with(finding, [*said, f"It first appears on line {line.number}."], [line])
    if probed:
        return finding
    finding = _followed(finding, followed, mended, said)
    if isinstance(key, FunctionKey) and (working := worked(failure, key)):
        line, steps = working
        shown = f"{finding.evidence}\nOn line {line.number}, {steps}"
        finding = dataclasses.replace(finding, evidence=shown)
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
    return _mended(finding, failure, mended, []) if mended and mended.whole else finding


def _lines(lines: Iterable[Line], joint: str = "and") -> str:
    numbers = sorted({line.number for line in lines})
    plural = "s" * (len(numbers) > 1 and joint == "and")
    return f"line{plural} {listed(numbers).replace('and', joint)}"


def _mended(finding: Finding, failure: Failure, mended: Repair, said: list[str]) -> Finding:
    lines = [change.line for change in mended.first]
    kinds = {change.kind for change in mended.first}
    if mended.second:
        first = _lines(lines)
        lines.append(mended.second.line)
        text = f"Two small changes, to {_lines(lines)}, would make every case pass."
        for known in getattr(failure.check.key, "mistakes", ()):
            if known.name == mended.known:
                text += f" With only {first} mended, this would remain: {apart(known.diagnosis)}"
    elif kinds == {Kind.MOVE}:
        text = f"Every case would pass if {_lines(lines, 'or')} stood somewhere else."
        text += " When, and how often, should it run?"
    elif kinds == {Kind.INSERT}:
        text = f"Every case would pass with one more line in the block under {_lines(lines, 'or')}."
        text += " What should change there, and does not?"
    else:
        text = f"One small change to {_lines(lines, 'or')} would make every case pass."
    return _with(finding, [*said, text], lines, Fault.LOCATED)


def _followed(finding: Finding, followed: Trail, lead: Repair | None, said: list[str]) -> Finding:
    strange, feeding = [*followed.strange[:2]], [*followed.feeding[:2]]
    leads = [lead.first[0].line] if lead else []
    if leads and leads[0] in strange + feeding:
        strange, feeding = [], []
    if leads:
        start = f"Start with {_lines(leads)}, and with what it uses."
        said = [*said, "No single small change was found to mend it.", start]
    if strange:
        later = f", and on {_lines(strange[1:])}" if strange[1:] else ""
        taken = f", and at what it takes from {_lines(feeding)}" if feeding else ""
        text = (
            f"Numbers that none of our solutions computes first appear on {_lines(strange[:1])}"
            f"{later}. Another route can be right too, but look there{taken}."
        )
        said = [*said, text]
    elif followed.premature and not leads:
        said = [*said, UNFINISHED]
    lines = leads + strange + feeding
    return _with(finding, said, lines, Fault.LOCATED if lines else "")
