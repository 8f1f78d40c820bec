"""Make the gradebook follow a lesson's cells, and lose nothing that a person has entered.

nbgrader refuses to add or remove cells once there are submissions, and has no place for a mark
without its cell. So a removed cell's marks and comments wait in course.json until it is back.
"""

from collections.abc import Iterator
from typing import Any

import nbformat
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from nbgrader import api, utils
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import NullPool, create_engine, inspect

from grading.course.evidence import recall, remember
from grading.course.folder import Course
from grading.course.gradebook import Ledger
from grading.course.settings import SetAside
from grading.course.tables import GRADES
from grading.course.template import Json, Template, grade_id_of

# By the name of a cell's rows in nbgrader: the columns that a person fills in.
BY_HAND = {"grades": ("manual_score", "extra_credit"), "comments": ("manual_comment",)}


def change_cells(course: Course, lesson: str) -> list[str]:
    """Add and remove the gradebook's cells, ahead of `generate_assignment`. Returns remarks."""
    cells = nbformat.read(course.source(lesson), as_version=4).cells
    labelled = {grade_id_of(cell): cell for cell in cells if grade_id_of(cell)}
    with _gradebook(course) as book:
        try:
            notebook = book.find_notebook(lesson, lesson)
        except api.MissingEntry:
            return []
        if not notebook.submissions:
            return []
        kinds = [
            ([*notebook.grade_cells], utils.is_grade, book.add_grade_cell),
            ([*notebook.task_cells], utils.is_task, book.add_task_cell),
            ([*notebook.solution_cells], utils.is_solution, book.add_solution_cell),
            ([*notebook.source_cells], _is_stored, book.add_source_cell),
        ]
        gone = [
            row
            for rows, applies, _ in kinds
            for row in rows
            if row.name not in labelled or not applies(labelled[row.name])
        ]
        worth = course.about(lesson).marked_out_of
        for row in [*notebook.grade_cells, *notebook.task_cells]:
            if row.max_score:
                worth[row.name] = row.max_score
        waiting = {row.name for row in gone if _set_aside(course, lesson, row)}
        course.save()  # before anything is deleted

        for row in gone:
            for _, entry in [*_entries(row)]:
                book.db.delete(entry)
            book.db.delete(row)
        for row in {*notebook.grade_cells, *notebook.task_cells} - {*gone}:
            if _rescaled(worth.get(row.name), labelled[row.name].metadata.nbgrader.points):
                marked = (GRADES.c.cell_id == row.id) & GRADES.c.manual_score.is_not(None)
                book.db.execute(GRADES.update().where(marked).values(needs_manual_grade=True))
        for rows, applies, add in kinds:
            present = {row.name for row in rows if row not in gone}
            for name, cell in labelled.items():
                if applies(cell) and name not in present:
                    fields = {} if applies is utils.is_solution else {"cell_type": cell.cell_type}
                    if applies in (utils.is_grade, utils.is_task):
                        fields["max_score"] = cell.metadata.nbgrader.points
                    add(name, lesson, lesson, **fields)
        book.db.commit()
    return [
        f"{name} is no longer in {lesson}. Its marks and comments come back if it does."
        for name in sorted(waiting - labelled.keys())
    ]


def change_submissions(course: Course, lesson: str) -> list[str]:
    """Give submissions rows for new cells, with any marks that awaited them. Returns remarks."""
    aside = course.about(lesson).set_aside
    restored = set()
    with Ledger(course, Template.read(course.root, lesson)) as ledger:
        ledger.add_missing_rows()
    with _gradebook(course) as book:
        notebook = book.find_notebook(lesson, lesson)
        for row in [*notebook.grade_cells, *notebook.task_cells, *notebook.solution_cells]:
            for kind, entry in _entries(row) if row.name in aside else []:
                if kept := aside[row.name].get(entry.student.id, {}).pop(kind, None):
                    _restore(entry, kept, BY_HAND[kind])
                    restored.add(row.name)
        book.db.commit()
    for name in restored:
        aside[name] = {student: kept for student, kept in aside[name].items() if kept}
        if not aside[name]:
            del aside[name]
    course.save()
    return [f"The marks and comments of {name} in {lesson} are back." for name in sorted(restored)]


def _is_stored(cell: Any) -> bool:
    return utils.is_grade(cell) or utils.is_solution(cell) or utils.is_locked(cell)


def _rescaled(old: float | None, new: float) -> bool:
    """Whether marks given by hand need another look. Dropping and restoring a cell keeps them."""
    return bool(old and new and old != new)


def _entries(row: Any) -> Iterator[tuple[str, Any]]:
    """A cell's grades and comments, one of each for a submission."""
    return ((kind, entry) for kind in BY_HAND for entry in getattr(row, kind, None) or [])


def _entered(entry: Any, columns: tuple[str, ...]) -> Json:
    values = {column: getattr(entry, column) for column in columns}
    return {column: value for column, value in values.items() if value not in (None, "")}


def _set_aside(course: Course, lesson: str, row: Any) -> bool:
    """Returns whether a person had entered anything for this cell."""
    about, found = course.about(lesson), False
    for kind, entry in _entries(row):
        if not (kept := _entered(entry, BY_HAND[kind])):
            continue
        student, found = entry.student.id, True
        if kind == "grades":
            kept |= {"to_do": entry.needs_manual_grade, "out_of": about.marked_out_of.get(row.name)}
            remember(course, student, lesson, recall(course, student, lesson))
        cell = about.set_aside.setdefault(row.name, {})
        cell.setdefault(student, {})[kind] = SetAside(**kept)
    return found


def _restore(entry: Any, kept: SetAside, columns: tuple[str, ...]) -> None:
    if _entered(entry, columns):  # say, in a gradebook from a backup
        return
    for column in columns:
        setattr(entry, column, getattr(kept, column))
    if kept.manual_score is not None:
        entry.needs_manual_grade = kept.to_do or _rescaled(kept.out_of, entry.max_score)


def _gradebook(course: Course) -> api.Gradebook:
    """A new one is given its version here: nbgrader would spend seconds on a process for that."""
    with create_engine(course.db_url, poolclass=NullPool).begin() as db:
        if not inspect(db).get_table_names():
            MigrationContext.configure(db).stamp(ScriptDirectory(ALEMBIC_DIR), "head")
    return api.Gradebook(course.db_url)
