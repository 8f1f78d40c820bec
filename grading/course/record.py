"""What grading found, kept in the autograded notebook's metadata, and whether it still holds."""

import hashlib
import json
from enum import StrEnum
from importlib.metadata import version
from pathlib import Path

import msgspec
from msgspec import Struct

from grading.course.folder import HIDDEN, Course
from grading.course.submitted import MAX_BYTES, work_files
from grading.course.template import Json
from rl_helpers.checking.judge import State
from rl_helpers.running.files import walk


class Status(StrEnum):
    """Where a student stands on a lesson. Only `GRADED` comes with a score."""

    GRADED = "graded"
    UNMARKED = "not yet marked"
    UNGRADED = "not yet graded"
    MISSING = "missing"
    UNREADABLE = "unreadable"
    WRONG_LESSON = "wrong lesson"
    AMBIGUOUS = "ambiguous"
    OUT_OF_TIME = "out of time"
    FAULT = "grading failed"  # through the course or the machine, not the student
    TIME_UNKNOWN = "time unknown"


class CellRecord(Struct, omit_defaults=True):
    """A test has a `state` and its verdict's words. An answer has `work`: its digest, or ""."""

    score: float | None = None  # None: for a person to give
    work: str | None = None
    state: State | None = None
    label: str = ""
    summary: str = ""
    diagnosis: str = ""
    mistake: str = ""  # a `Fault`, or the name of a known mistake
    explanation: str = ""  # what the notebook's check says, from the visible cases: plain text
    stand_ins: tuple[str, ...] = ()  # exercises whose course's versions it was judged with
    covered: tuple[str, ...] = ()  # those of them whose student's versions did not pass

    @property
    def further_diagnosis(self) -> str:
        """What the explanation has not said. Two mistakes at once are known from it."""
        return "" if "+" in self.mistake or self.diagnosis in self.explanation else self.diagnosis


class Record(Struct):
    """One with no fingerprint is not ours: nbgrader alone has graded that notebook."""

    lesson: str = ""
    status: Status = Status.GRADED
    problem: str = ""
    repairs: list[str] = []
    limits: list[str] = []  # those of ours that have, or may have, cost a point
    cells: dict[str, CellRecord] = {}  # by grade id
    fingerprint: str = ""
    seconds: float = 0  # the time limit that it was graded under

    def put_in(self, notebook: Json) -> None:
        notebook["metadata"]["rl_course"] = msgspec.to_builtins(self)


def lesson_fingerprint(course: Course, lesson: str) -> str:
    files = [course.source(lesson), *sorted(walk(course.root / HIDDEN / lesson).values())]
    return _digest(version("rl-course"), files, course.root)


def fingerprint(of_lesson: str, folder: Path) -> str:
    """Changes when the lesson or the submission does, but not with the time of handing in."""
    return _digest(of_lesson, work_files(folder), folder)


def read_graded(course: Course, student: str, lesson: str) -> Json | None:
    try:
        return json.loads(course.autograded(student, lesson).read_bytes())
    except (OSError, ValueError):
        return None


def record_of(notebook: Json | None) -> Record:
    try:
        return msgspec.convert(
            notebook["metadata"].get("rl_course", {}) if notebook else {}, Record
        )
    except msgspec.ValidationError:  # nbgrader alone keeps whatever the student put there
        return Record()


def _digest(salt: str, files: list[Path], root: Path) -> str:
    digest = hashlib.sha256(salt.encode())
    for path in files:
        size = path.stat().st_size
        digest.update(ascii((path.relative_to(root).as_posix(), size)).encode())
        try:
            digest.update(path.read_bytes() if size <= MAX_BYTES else b"")
        except OSError as error:
            digest.update(str(error.errno).encode())
    return digest.hexdigest()[:32]
