"""The list of commands, in the order in which they are needed."""

import gc
from typing import Any

import click

from grading.cli import (
    assessment,
    authors,
    autograding,
    exporting,
    gradescope,
    lessons,
    marking,
    results,
    sites,
    students,
)
from grading.core.errors import CourseError

SECTIONS: dict[str, list[click.Command]] = {
    "Each week": [
        lessons.handout,
        sites.site,
        students.due,
        students.collect,
        autograding.autograde,
        marking.mark,
        marking.marks,
        results.feedback,
        results.report,
        exporting.export,
    ],
    "Once a term": [
        lessons.init,
        students.roster,
    ],
    "When needed": [
        lessons.status,
        assessment.quiz,
        students.extend,
        students.handed_in,
        lessons.points,
        lessons.update,
        gradescope.gradescope,
    ],
    "For authors": [
        authors.new,
        authors.build,
        authors.preview,
        authors.mutate,
        authors.margins,
    ],
}


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (CourseError, OSError) as error:
            raise click.ClickException(str(error)) from error

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(str(c.name), c.get_short_help_str(200)) for c in commands])


@click.group(cls=Commands, commands=[command for part in SECTIONS.values() for command in part])
def main() -> None:
    """Teach the reinforcement-learning course, or work on its lessons.

    Name a lesson by its number, as in `rl-grade autograde 5`.
    """
    gc.set_threshold(20_000)  # imports and notebooks make many objects, and little garbage
