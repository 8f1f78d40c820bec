"""Deal the answers that await a mark among the markers, and write a page for each."""

import base64
import hashlib
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from grading.autograde.written import NOT_FOUND, SUBSTANTIAL
from grading.course.folder import Course, write_atomically
from grading.course.gradebook import WITHHELD, Ledger
from grading.course.record import CellRecord, Status, read_graded
from grading.course.template import Json, Template, text_of
from grading.course.versions import released_slots
from grading.marking.records import History, alias
from grading.results.markup import page
from grading.results.outline import Part, outline, title_of
from grading.results.standings import Standing, standings

ITEM = re.compile(r"^[-*] +(\d*\.?\d+) (?:point|mark)s?: *(.*(?:\n +\S.*)*)\n?", re.MULTILINE)
NO_SECTION = "no section"


@dataclass(frozen=True)
class Answer:
    student: str
    part: Part
    alias: str
    work: str
    cells: list[Json]
    seen: int
    earlier: list[float]  # marks that no longer stand
    comment: str


@dataclass(frozen=True)
class Dealt:
    pages: dict[Path, int]  # with the number of answers on each
    ungraded: int  # submissions
    left: int  # marks that only the formgrader can give


def write_pages(course: Course, lesson: str, markers: int | None) -> Dealt:
    """`markers` is their number, or None for a page for each section. Earlier pages go."""
    template, history = Template.read(course.root, lesson), History.read(course, lesson)
    parts, everyone = outline(template), [*standings(course, lesson)]
    with Ledger(course, template) as ledger:
        answers = [
            _answer(ledger, history, s, part)
            for s in everyone
            for part in parts
            if part.written and part.grade_id in s.work and s.points[part.grade_id] is None
        ]
    answers.sort(key=lambda answer: answer.alias)
    students = [*dict.fromkeys(answer.student for answer in answers)]
    history.markers = markers
    if markers:
        _deal(students, [f"marker {i + 1}" for i in range(markers)], history.dealt)
        owners = history.dealt
    else:
        owners = {x: course.settings.sections.get(x) or NO_SECTION for x in students}
    history.save(course, lesson)
    piles: dict[str, dict[Part, list[Answer]]] = defaultdict(lambda: {p: [] for p in parts})
    for answer in answers:
        piles[owners[answer.student]][answer.part].append(answer)

    folder = course.root / "marking" / lesson
    written: dict[Path, int] = {}
    for owner, pile in sorted(piles.items()):
        stem = lesson + "-" + re.sub(r"\W+", "-", owner).strip("-")[:60]
        while any(path.stem.casefold() == stem.casefold() for path in written):
            stem += "_"
        text = _page(course, template, owner, stem, pile)
        write_atomically(folder / f"{stem}.html", text.encode(errors="replace"))
        written[folder / f"{stem}.html"] = sum(map(len, pile.values()))
    for stale in {*folder.glob(f"{lesson}-*.html")} - written.keys():
        stale.unlink()
    waiting = sum(points is None for s in everyone for points in s.points.values())
    ungraded = sum(s.status is Status.UNGRADED for s in everyone)
    return Dealt(written, ungraded, waiting - len(answers))


def scheme_of(part: Part) -> tuple[str, list[tuple[float, str]]]:
    """The model answer, and the items to tick, scaled to what the question is now worth."""
    items = [(float(points), words) for points, words in ITEM.findall(part.scheme)]
    if not (total := sum(points for points, _ in items)):
        return part.scheme, []
    rest = ITEM.sub("", part.scheme).strip().removesuffix("**Mark scheme.**")
    return rest, [(points * part.points / total, words) for points, words in items]


def _deal(students: list[str], markers: list[str], dealt: dict[str, str]) -> None:
    """While the markers are the same, nobody's answers move: late work is only added."""
    if {*dealt.values()} - {*markers} or len({*dealt.values()}) < min(len(markers), len(dealt)):
        dealt.clear()
    loads = Counter(dealt.values())
    for student in students:
        if student not in dealt:
            dealt[student] = min(markers, key=loads.__getitem__)
            loads[dealt[student]] += 1


def _answer(ledger: Ledger, history: History, s: Standing, part: Part) -> Answer:
    course, lesson, name = ledger.course, ledger.lesson, part.grade_id
    known, cells = alias(course, lesson, s.student, name), [s.work[name]]
    if text_of(cells[0]) == NOT_FOUND:
        ours = {slot.released for slot in released_slots(ledger.template)}
        notebook = read_graded(course, s.student, lesson) or {"cells": []}
        texts = (c for c in notebook["cells"] if c["cell_type"] == "markdown" and not c["metadata"])
        cells += [c for c in texts if len(text_of(c)) >= SUBSTANTIAL and text_of(c) not in ours]
    row, work = ledger.submission(s.student), s.record.cells.get(name, CellRecord()).work or ""
    manual, entered = ledger.marks(row.id)[name].manual, history.entered.get(known, [])
    earlier = {*{e.by: e.points for e in entered if e.work == work}.values(), manual}
    comment = ledger.comments(row.id).get(name, "") if manual is not None else ""
    comment = "" if comment.startswith(WITHHELD) else comment
    marks = sorted(points for points in earlier if points is not None)
    return Answer(s.student, part, known, work, cells, len(entered), marks, comment)


def _page(
    course: Course, template: Template, owner: str, stem: str, pile: dict[Part, list[Answer]]
) -> str:
    script = Path(__file__).with_name("page.js").read_text("utf-8")
    return page("page", __package__).render(
        title=title_of(template),
        lesson=template.lesson,
        course=alias(course),
        owner=owner,
        file=f"marks-{stem}.json",
        questions=[(part, *scheme_of(part), answers) for part, answers in pile.items() if answers],
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
