"""A quiz as pages to print: a paper and a key for each version."""

import string
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup

from grading.authoring.lesson import Lesson
from grading.authoring.proof import authors_errors
from grading.core.errors import CourseError
from grading.course.folder import HIDDEN, Course, mirror
from grading.quiz.questions import Question, versions
from grading.results.markup import rendered
from rl_helpers.checking.plain import numeric

POINTS = 3  # for each question


def write_quiz(course: Course, lessons: Sequence[Lesson], count: int, title: str, to: Path) -> int:
    """Fill the folder, and return the number of questions. The same title gives the same quiz."""
    seed = (course.root / HIDDEN / "seed").read_text().strip()
    papers: list[list[Question]] = [[] for _ in range(count)]
    for lesson in lessons:
        points = course.about(lesson.name).points
        with authors_errors(lesson):
            taught = [paper for paper in lesson.papers if points.get(paper.name) != 0]
            drawn = versions(lesson, taught, f"{seed}:{title}", count)
        if not taught:
            raise CourseError(f"{lesson.name} has no quiz question on an exercise that you grade.")
        for paper, questions in zip(papers, drawn):
            paper += questions
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("grading.quiz", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    pages.filters.update(markdown=rendered, value=value, given=given)
    template, files = pages.get_template("paper.html"), {}
    for letter, questions in zip(string.ascii_uppercase, papers):
        for kind in ("paper", "key"):
            facts = {"title": title, "letter": letter, "questions": questions, "points": POINTS}
            files[f"{kind}-{letter}.html"] = template.render(facts, key=kind == "key").encode()
    mirror(files, to)
    return len(papers[0])


def given(arguments: dict[str, Any]) -> list[tuple[str, Any]]:
    """Names and values, with a third axis taken apart. What is not numbers, the task describes."""
    found: list[tuple[str, Any]] = []
    for name, x in arguments.items():
        if isinstance(x, SimpleNamespace):
            found += given({f"{name}.{key}": part for key, part in vars(x).items()})
        elif isinstance(x, np.ndarray) and x.ndim > 2:
            found += given({f"{name}[{i}]": part for i, part in enumerate(x)})
        elif isinstance(x, np.ndarray | int | float | list | tuple):
            found.append((name, x))
    return found


def value(x: Any) -> Markup:
    records = isinstance(x, tuple) or (isinstance(x, list) and any(isinstance(y, tuple) for y in x))
    array = None if records else numeric(x)
    if array is None or array.ndim > 2:
        listed = isinstance(x, list | tuple | np.ndarray)
        return Markup("({})").format(Markup(", ").join(map(value, x))) if listed else Markup("…")
    if array.ndim == 0:
        text = str(x) if array.dtype == bool else f"{round(float(array), 4) + 0:g}"
        return Markup.escape(text.replace("-", "−").replace("inf", "∞"))
    rows = (
        Markup().join(Markup("<td>{}").format(value(y)) for y in row)
        for row in np.atleast_2d(array)
    )
    return Markup('<table class="array"><tr>{}</table>').format(Markup("<tr>").join(rows))
