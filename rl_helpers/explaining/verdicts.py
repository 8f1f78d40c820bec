"""A visible check from end to end: observe, judge, explain."""

import dataclasses
import time

from rl_helpers.checking import store
from rl_helpers.checking.faults import Fault
from rl_helpers.checking.finding import Finding
from rl_helpers.checking.isolation import quiet
from rl_helpers.checking.judge import PATIENCE, Check, State, Verdict, judge, with_note
from rl_helpers.checking.observe import Namespace, functions_used, observe
from rl_helpers.checking.task import Ending, Observation
from rl_helpers.explaining import workload

STRICT = False  # tests set this, to see an error in the explaining itself


def verdict_on(
    name: str, namespace: Namespace, *, check: Check | None = None, explained: bool = True
) -> Verdict:
    """The verdict on the namespace's function of this name, by `check` or else the stored one."""
    check = check or store.find(name)
    if check is None:
        raise LookupError(f"The course has no exercise called {name!r}.")
    earlier: dict[str, Verdict] = {}
    patience = None
    for other in functions_used(name, namespace):
        used = store.find(other)
        if used is None or used.lesson != check.lesson:
            continue
        verdict = earlier[other] = judge(used, observe(used.task, namespace))
        if verdict.finding.mistake is Fault.UNFINISHED:
            return verdict
        if not verdict.passed:
            # It may pass all the same. But a loop around a wrong update may also never end.
            patience = PATIENCE
            break
    began = time.process_time()
    observation = observe(check.task, namespace, patience)
    verdict = judge(check, observation, earlier.get)
    if not explained:
        return verdict
    try:
        return dataclasses.replace(
            verdict, finding=_finding(verdict, check, namespace, observation, began)
        )
    except Exception:  # explaining runs the student's code in odd ways, and must cost no verdict
        if STRICT:
            raise
        return verdict


def _finding(
    verdict: Verdict, check: Check, namespace: Namespace, seen: Observation, began: float
) -> Finding:
    finding = verdict.finding
    if verdict.state is State.FAILED and seen.state in (Ending.RAN, Ending.ENDLESS):
        # Imported late, so that a notebook starts and passes no slower for it.
        from rl_helpers.explaining.explanation import explained
        from rl_helpers.explaining.failure import SECONDS, Failure

        with quiet():
            return explained(finding, Failure(check, namespace, seen.outcomes, began + SECONDS))
    usual = check.clues.operations if check.clues and verdict.passed and not finding.mistake else 0
    if usual and (slow := workload.note(check.task, namespace, usual)):
        return dataclasses.replace(with_note(finding, slow), mistake=Fault.SLOW)
    return finding
