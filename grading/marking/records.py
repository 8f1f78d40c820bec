"""What a marking page sends back, and what the course folder keeps of it."""

import functools
import hmac
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from grading.core.errors import CourseError
from grading.course.folder import HIDDEN, Course, write_atomically

MAX_BYTES = 20 * 2**20


class Entry(Struct):
    """One person's mark for one answer."""

    answer: str  # the `alias` of a student's answer to a question
    work: str  # the digest of that answer as it was shown
    out_of: float
    seen: int  # how many entries there were for it when the page was written
    by: str  # made up by the marker's browser, since two people may open one page
    time: int
    points: Annotated[float, Meta(ge=0)]
    comment: str = ""


class Returned(Struct):
    format: Literal[1]
    course: str  # the `alias` of the course itself
    lesson: str
    marks: list[Entry]

    @classmethod
    def read(cls, course: Course, path: Path) -> "Returned":
        if path.stat().st_size > MAX_BYTES:
            raise CourseError(f"{path.name} is larger than {MAX_BYTES >> 20} MB.")
        try:
            returned = msgspec.json.decode(path.read_text("utf-8-sig"), type=cls)
        except (ValueError, RecursionError) as error:
            raise CourseError(
                f"{path.name} is not a file that a marking page's Save button wrote: {error}"
            ) from error
        if returned.course != alias(course) or returned.lesson not in course.lessons:
            raise CourseError(f"{path.name} holds the marks of another course.")
        return returned


class History(Struct):
    """One lesson's."""

    dealt: dict[str, str] = {}  # by student: whose page their answers are on
    markers: int | None = 1  # as last asked for; None stands for a page for each section
    entered: dict[str, list[Entry]] = {}  # by answer, the earliest first

    @classmethod
    def read(cls, course: Course, lesson: str) -> "History":
        try:
            return msgspec.json.decode(_path(course, lesson).read_bytes(), type=cls)
        except FileNotFoundError:
            return cls()
        except ValueError as error:
            raise CourseError(f"{_path(course, lesson)} is damaged: {error}") from error

    def save(self, course: Course, lesson: str) -> None:
        write_atomically(_path(course, lesson), msgspec.json.encode(self))


def alias(course: Course, *names: str) -> str:
    """Stands for these names, and means nothing without the course's secret."""
    return hmac.digest(_secret(course), repr(("marking", *names)).encode(), "sha256").hex()[:16]


@functools.lru_cache(maxsize=1)
def _secret(course: Course) -> bytes:
    return (course.root / HIDDEN / "seed").read_bytes().strip()


def _path(course: Course, lesson: str) -> Path:
    return course.root / "evidence" / ".marking" / f"{lesson}.json"
