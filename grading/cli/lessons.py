"""Commands that set a course up, change its lessons and hand them out."""

import math
import sys
from pathlib import Path

import click

from grading.cli.common import in_course, say_list, tallied, timezone_option
from grading.core.errors import CourseError
from grading.course import deadlines
from grading.course.folder import SETTINGS, Course
from rl_helpers.student.workspace import pick_lessons


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.argument("lessons", nargs=-1)
@timezone_option
@click.option(
    "--from",
    "earlier",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="An earlier course folder, whose edits, points and own lessons are carried over.",
)
def init(
    folder: Path, lessons: tuple[str, ...], timezone: str | None, earlier: Path | None
) -> None:
    """Make DIR an nbgrader course folder with LESSONS (default: all) and secret test cases."""
    from grading.authoring.installed import lesson_names
    from grading.publishing import update as updating
    from grading.publishing.inheriting import inherit

    if earlier and not (earlier / SETTINGS).is_file():
        raise CourseError(f"{earlier} is not a course folder: it has no {SETTINGS}.")
    last = Course(earlier.resolve()) if earlier else None
    had = last.lessons if last else []
    names = pick_lessons(lessons, sorted({*lesson_names(), *had})) if lessons or not had else had
    if timezone:
        deadlines.zone_named(timezone)
    with updating.create(folder).locked() as course:
        course.settings.timezone = timezone
        if last:
            inherit(course, last, names)
        say_list("Note", updating.update(course, names))
    click.echo(f"{course.root} is ready, with {len(names)} lesson(s). Run rl-grade from inside it.")


@click.command()
@click.argument("lessons", nargs=-1)
@click.option("--replace-source", is_flag=True, help="Take the installed lesson over your edits.")
@in_course
def update(course: Course, lessons: tuple[str, ...], replace_source: bool) -> None:
    """Add LESSONS, or take in changes to them: your edits in source/, or a mended check.

    By default, all of the course's lessons. Submissions, marks and comments are kept. A lesson
    whose own solutions would lose a point is refused, and nothing is changed.
    """
    from grading.publishing import catalogue
    from grading.publishing import update as updating

    available = sorted({*catalogue.folders(course), *course.lessons})
    names = [w if w in available else pick_lessons([w], available)[0] for w in lessons]
    names = [*dict.fromkeys(names or course.lessons)]
    say_list("Note", updating.update(course, names, replace_source=replace_source))
    click.echo("Up to date. `rl-grade autograde` regrades whatever this has changed.")


@click.command()
@click.argument("lesson")
@click.argument("exercise")
@click.argument("worth", metavar="POINTS", type=click.FloatRange(0, 1000))
@in_course
def points(course: Course, lesson: str, exercise: str, worth: float) -> None:
    """Make EXERCISE, such as 5.3 or greedy_actions, worth POINTS. 0 drops it from the grade."""
    from grading.publishing import update as updating

    if math.isnan(worth):
        raise click.UsageError("POINTS must be a number.")
    name = updating.change_points(course, lesson, exercise, worth)
    click.echo(f"{name} is now worth {worth:g}. `rl-grade autograde {lesson}` regrades.")


@click.command()
@click.argument("lessons", nargs=-1, required=True)
@click.option(
    "--core/--whole",
    default=None,
    help="Grade only about an hour's exercises and mark the rest optional, or undo that.",
)
@in_course
def handout(course: Course, lessons: tuple[str, ...], core: bool | None) -> None:
    """Make a zip of LESSONS for students, with all that they need to install and check them."""
    from grading.publishing.handout import write_handout

    names = sorted({*map(course.lesson, lessons)})
    if core is not None:
        from grading.publishing.update import keep_to_core

        keep_to_core(course, names, core=core)
        for name in filter(course.submitters, names):
            click.echo(f"Work has been handed in. `rl-grade autograde {name}` regrades it.")
    click.echo(f"Wrote {write_handout(course, names)}")


@click.command()
@in_course
def status(course: Course) -> None:
    """Show where every lesson stands, and the next thing to do for it."""
    from rich.console import Console
    from rich.table import Table

    from grading.publishing.progress import progress

    table = Table("Lesson", "Due", "Class", "Next", box=None, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    for row in progress(course):
        due = deadlines.shown(course, row.due) if row.due else ""
        table.add_row(row.lesson, due, tallied(row.statuses) if row.statuses else "", row.next_step)
    Console(highlight=False, markup=False, width=None if sys.stdout.isatty() else 200).print(table)
