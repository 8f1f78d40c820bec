"""results.json. Everything in it is plain text, and none of it holds a hidden input or value."""

from typing import Literal

import msgspec
from msgspec import Struct

from grading.course.record import CellRecord, Record, Status
from grading.course.template import Json, Template, grade_id_of, text_of
from grading.results.outline import Part, outline
from rl_helpers.checking.judge import State

MAX_TEXT = 20_000
OURS = (
    "The autograder failed. This is the course's fault and not yours, and the 0 is not your grade. "
    "Your work has been received. Please tell the course's staff, who can run the autograder again."
)
TOO_SLOW = (
    "Your notebook ran for too long to be graded, so the 0 says nothing about your answers. Run "
    "`rl-course check` to find what is slow, take out long experiments, and hand it in again."
)


class Entry(Struct, omit_defaults=True, kw_only=True):
    name: str
    number: str
    output: str
    output_format: Literal["text"]
    score: float | None = None
    max_score: float | None = None
    status: Literal["passed", "failed"] | None = None


class Results(Struct):
    score: float
    output: str
    tests: list[Entry]
    extra_data: dict[str, Status]
    output_format: Literal["text"] = "text"
    visibility: Literal["visible"] = "visible"
    stdout_visibility: Literal["hidden"] = "hidden"

    def encoded(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self), indent=1)


def no_score(status: Status, text: str) -> Results:
    return Results(0, _plain(text), [], {"status": status})


def results_of(record: Record, notebook: Json, template: Template) -> Results:
    """`notebook` is the graded one."""
    if record.status is Status.FAULT:
        return no_score(record.status, OURS)
    if record.status is Status.OUT_OF_TIME:
        return no_score(record.status, TOO_SLOW)
    if record.status is not Status.GRADED:
        wanted = (
            f"Hand in one notebook, {template.lesson}.ipynb, as Jupyter saves it, with any files "
            "of your own that it uses. In Colab, choose File > Download > Download .ipynb."
        )
        return no_score(record.status, f"Nothing could be graded. {record.problem}\n\n{wanted}")
    work = {grade_id_of(cell): text_of(cell) for cell in notebook["cells"]}
    tests = (s for s in template.of_role("test") if s.grade_id in record.cells)
    right = {
        x for s in tests if record.cells[s.grade_id].state is State.PASSED for x in s.exercises
    }
    entries = [
        _written(part, record.cells[part.grade_id], work.get(part.grade_id, ""))
        if part.written
        else _exercise(part, record.cells[part.grade_id], right)
        for part in outline(template)
    ]
    score, out_of = (sum(getattr(e, x) or 0 for e in entries) for x in ("score", "max_score"))
    lines = [f"{score:g} of {out_of:g} points for the exercises.", *record.repairs, *record.limits]
    return Results(score, _plain("\n".join(lines)), entries, {"status": record.status})


def _exercise(part: Part, cell: CellRecord, right: set[str]) -> Entry:
    """`right`: the exercises that passed."""
    passed = cell.state is State.PASSED
    lines = [f"{cell.label}: {cell.summary}"]
    if cell.further_diagnosis:
        lines += [cell.further_diagnosis]
    if cell.explanation:
        lines += ["", "The check in your notebook says:", cell.explanation]
    if replaced := ", ".join(name for name in cell.stand_ins if name not in right):
        lines += [f"It was judged with the course's {replaced} in place of yours."]
    return Entry(
        name=part.title,
        number=part.number,
        output=_plain("\n".join(lines).strip()),
        output_format="text",
        score=cell.score or 0,
        max_score=part.points,
        status="passed" if passed else "failed",
    )


def _written(part: Part, cell: CellRecord, answer: str) -> Entry:
    """Without a score: it shows the answer to the student, and to whoever marks it."""
    return Entry(
        name=f"{part.title} ({part.points:g} points, marked by a person)",
        number=part.number,
        output=_plain(answer) if cell.work else "No answer was found.",
        output_format="text",
    )


def _plain(text: str) -> str:
    return text[:MAX_TEXT].encode(errors="replace").decode().replace("\0", "")
