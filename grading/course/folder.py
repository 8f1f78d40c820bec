"""A course folder: nbgrader's layout, with our settings beside it."""

import contextlib
import fnmatch
import glob
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import click
from filelock import FileLock, Timeout

from grading.core.errors import CourseError
from grading.course.settings import LessonSettings, Settings
from rl_helpers.running.files import walk
from rl_helpers.student.workspace import pick_lessons, write_atomically

SETTINGS, HIDDEN, OWN = "course.json", "hidden", "lessons"


def require_literal(root: Path) -> None:
    """nbgrader searches with the folder's path as a pattern, which must match that folder alone."""
    path = str(root.resolve())
    if not fnmatch.fnmatchcase(path, path) or {*glob.glob(path)} - {path}:
        signs = " and ".join(sign for sign in "[*?" if sign in path)
        raise CourseError(
            f"nbgrader cannot work in {path}, because it takes the {signs} for a wildcard. "
            "Use a path without it; a course folder can be renamed or moved at any time."
        )


def files_in(folder: Path) -> dict[str, bytes]:
    """Their contents, by path within it. Stored digests depend on the order."""
    paths = walk(folder, links=True)
    return {name: paths[name].read_bytes() for name in sorted(paths, key=paths.__getitem__)}


def mirror(files: dict[str, bytes], folder: Path) -> None:
    """Make a folder hold just these files. Each is whole at every moment."""
    present = files_in(folder)
    for name, content in files.items():
        if present.get(name) != content:
            write_atomically(folder / name, content)
    for name in present.keys() - files.keys():
        (folder / name).unlink()


@dataclass(frozen=True)
class Course:
    root: Path

    @staticmethod
    def is_at(root: Path) -> bool:
        return (root / SETTINGS).is_file() and (root / HIDDEN).is_dir()

    @classmethod
    def around(cls, folder: Path) -> "Course":
        """The course that this folder is, or lies in."""
        for root in [folder.resolve(), *folder.resolve().parents]:
            if cls.is_at(root):
                return cls(root)
        raise CourseError("Run this inside a course folder. `rl-grade init DIR` makes one.")

    @cached_property
    def settings(self) -> Settings:
        """Change them in place, while `locked`, and then `save`."""
        return Settings.read(self.root / SETTINGS)

    def about(self, lesson: str) -> LessonSettings:
        """One lesson's part of the settings."""
        return self.settings.lessons.setdefault(lesson, LessonSettings())

    def save(self) -> None:
        write_atomically(self.root / SETTINGS, self.settings.encoded())

    @contextlib.contextmanager
    def locked(self) -> Iterator["Course"]:
        """One command at a time. The lock goes with its process, even after `kill -9`."""
        lock = FileLock(self.root / ".lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            click.echo("Waiting for another rl-grade in this course folder…", err=True)
            lock.acquire()
        try:
            yield Course(self.root)
        finally:
            lock.release()

    @property
    def gradebook(self) -> Path:
        return self.root / "gradebook.db"

    @property
    def db_url(self) -> Any:
        """For nbgrader's `Gradebook`. In a string, a `?` or `%` of the path would be misread."""
        from sqlalchemy import URL

        return URL.create("sqlite", database=str(self.gradebook))

    @property
    def lessons(self) -> list[str]:
        notebooks = (self.root / "source").glob("*/*.ipynb")
        return sorted(path.stem for path in notebooks if path.stem == path.parent.name)

    def lesson(self, word: str) -> str:
        return word if word in self.lessons else pick_lessons([word], self.lessons)[0]

    def source(self, lesson: str) -> Path:
        return self.root / "source" / lesson / f"{lesson}.ipynb"

    def digest(self, lesson: str) -> str:
        """Of the source notebook, to notice an instructor's edits."""
        return hashlib.sha256(self.source(lesson).read_bytes()).hexdigest()[:32]

    def own(self, lesson: str) -> Path:
        """The folder of an instructor's own lesson, or of their copy of an installed one."""
        return self.root / OWN / lesson

    def helpers(self, lesson: str) -> dict[str, bytes]:
        """The files that a lesson's author has named to go with its notebook."""
        folder = self.source(lesson).parent
        return {name: (folder / name).read_bytes() for name in self.about(lesson).helpers}

    def released(self, lesson: str) -> Path:
        return self.root / "release" / lesson / f"{lesson}.ipynb"

    def submitted(self, student: str, lesson: str) -> Path:
        return self.root / "submitted" / student / lesson

    def autograded(self, student: str, lesson: str) -> Path:
        return self.root / "autograded" / student / lesson / f"{lesson}.ipynb"

    def submitters(self, lesson: str) -> list[str]:
        folders = (self.root / "submitted").glob(f"*/{lesson}")
        return sorted(folder.parent.name for folder in folders if folder.is_dir())
