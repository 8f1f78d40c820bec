"""How far each lesson has got, from its folder to the upload of its grades."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from grading.authoring.lesson import folders_in
from grading.course.folder import OWN, Course
from grading.course.gradebook import Ledger
from grading.course.record import Status
from grading.course.template import Template
from grading.publishing import catalogue
from grading.results.feedback import feedback_path
from grading.results.standings import standings

SETTLED = (Status.GRADED, Status.MISSING)


@dataclass
class Progress:
    lesson: str
    next_step: str
    due: datetime | None = None
    statuses: Counter[Status] = field(default_factory=Counter)


def progress(course: Course) -> Iterator[Progress]:
    for lesson in sorted({*course.lessons, *folders_in(course.root / OWN)}):
        if command := catalogue.needed(course, lesson):
            yield Progress(lesson, f"rl-grade {command} {lesson}")
            continue
        with Ledger(course, Template.read(course.root, lesson)) as ledger:
            due = ledger.due
        students = course.submitters(lesson)
        statuses = Counter(s.status for s in standings(course, lesson)) if students else Counter()
        yield Progress(lesson, _next_step(course, lesson, statuses), due, statuses)


def _next_step(course: Course, lesson: str, statuses: Counter[Status]) -> str:
    name, about = catalogue.short(lesson), course.about(lesson)
    if not statuses and not about.unplaced:
        return (
            f"rl-grade collect {name} DOWNLOAD" if about.handed_out else f"rl-grade handout {name}"
        )
    if statuses[Status.UNGRADED]:
        return f"rl-grade autograde {name}"
    if statuses[Status.UNMARKED]:
        return f"rl-grade mark {name}"
    if about.unplaced or statuses.keys() - SETTLED:
        return f"rl-grade report {name}, for what needs a person"
    pages = [feedback_path(course, student, lesson) for student in course.submitters(lesson)]
    if not all(map(Path.exists, pages)):
        return f"rl-grade feedback {name}"
    return f"rl-grade export {name} --gradebook FILE, if the LMS lacks these grades"
