"""Commands for marking written answers."""

from pathlib import Path

import click

from grading.cli.common import FILE, in_course, say_list
from grading.core.errors import CourseError
from grading.course.folder import Course, require_literal
from rl_helpers.student.workspace import become_jupyterlab


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="[LESSON]", nargs=-1, type=click.UNPROCESSED)
@click.option("--markers", type=click.IntRange(1, 1000), help="How many share the answers.")
@click.option("--by-section", is_flag=True, help="Write a page for each section of the roster.")
def mark(words: tuple[str, ...], markers: int | None, by_section: bool) -> None:
    """Write LESSON's written answers on a page for each marker, or open nbgrader's formgrader.

    With neither option, the answers are shared as last time, or at first put on one page.
    Without a lesson, the formgrader opens, and any other options go to JupyterLab.
    """
    named = bool(words) and not words[0].startswith("-")
    if not (named or markers or by_section):
        _open_formgrader(words)
    elif not named or len(words) > 1 or (markers and by_section):
        raise click.UsageError("Name one lesson, and give either --markers or --by-section.")
    else:
        _write_pages(lesson=words[0], markers=markers, by_section=by_section)


def _open_formgrader(options: tuple[str, ...]) -> None:
    root = Course.around(Path.cwd()).root
    require_literal(root)
    # A deeper page will not do: the login made there would hold for no other page.
    front_page = "--LabApp.default_url=/formgrader"
    extension = "--ServerApp.jpserver_extensions=grading.formgrader=True"
    become_jupyterlab(root, [front_page, extension, *options])


@in_course
def _write_pages(course: Course, lesson: str, markers: int | None, by_section: bool) -> None:
    from grading.marking.pages import write_pages
    from grading.marking.records import History

    if not (markers or by_section):
        markers = History.read(course, lesson).markers
    if not (markers or course.settings.sections):
        raise CourseError("No sections are known. Run `rl-grade roster` on a list that has them.")
    dealt = write_pages(course, lesson, markers)
    lines = [f"{path.relative_to(course.root)}: {n} answer(s)" for path, n in dealt.pages.items()]
    say_list("Send each marker a page, and enter what comes back with `rl-grade marks`", lines)
    if not lines:
        click.echo("No written answer awaits a mark.")
    if dealt.ungraded:
        click.echo(f"{dealt.ungraded} submission(s) first need `rl-grade autograde {lesson}`.")
    if dealt.left:
        click.echo(f"{dealt.left} other mark(s) await you in the formgrader: `rl-grade mark`.")


@click.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
@in_course
def marks(course: Course, files: tuple[Path, ...]) -> None:
    """Enter the marks and comments in FILES, as markers saved them from their pages."""
    from grading.marking.entering import enter_marks

    for lesson, tally in enter_marks(course, files).items():
        known = f", and {tally.known} had been entered before" if tally.known else ""
        click.echo(f"{lesson}: entered {tally.entered} mark(s){known}.")
        say_list("Held", tally.held)
        if tally.waiting:
            click.echo(f"{tally.waiting} answer(s) still await a mark.")
