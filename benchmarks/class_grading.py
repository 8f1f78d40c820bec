"""`rl-grade autograde` beside `nbgrader autograde` with its default executor, on made-up classes.

Both start cold, from the command line, and skip figures and widgets. nbgrader grades every tenth
submission. Each of the others is charged the mean time from one graded notebook to the next. That
leaves out what nbgrader pays only once, and also its stalls, which scaling would magnify.
"""

import json
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import click
import psutil

from benchmarks.timing import print_table, program, timed
from grading.authoring.installed import lesson_names, load
from grading.course.folder import Course
from grading.demo import submissions
from grading.results.standings import standings
from rl_helpers.student.workspace import pick_lessons

STALL = 2  # times the median gap
CLASSES = {"mixed": submissions.student, "careful": submissions.careful_student}


def hand_in(course: Course, lesson: str, size: int, seed: int, kind: str = "mixed") -> None:
    rng = random.Random(f"{seed} {lesson}")
    for i in range(size):
        folder = course.submitted(f"student{i:04}", lesson)
        folder.mkdir(parents=True)
        notebook = CLASSES[kind](load(lesson), rng, "A made-up answer.")
        (folder / f"{lesson}.ipynb").write_text(json.dumps(notebook))


def compare(
    folder: Path, lesson: str, size: int, every: int, seed: int, kind: str
) -> tuple[float, float]:
    """Seconds for the class: ours, and nbgrader's."""
    timed(folder, "rl-grade", "init", "ours", lesson)
    hand_in(ours := Course(folder / "ours"), lesson, size, seed, kind)
    theirs = Course(shutil.copytree(ours.root, folder / "theirs"))
    sample = theirs.submitters(lesson)[::every]
    for student in {*theirs.submitters(lesson)} - {*sample}:
        shutil.rmtree(theirs.root / "submitted" / student)
    with (theirs.root / "nbgrader_config.py").open("a") as config:
        config.write('del c["Autograde"], c.Execute["timeout"]\n')  # back to its own 30 seconds

    our_time = timed(ours.root, "rl-grade", "autograde", lesson)
    their_time = timed(theirs.root, "nbgrader", "autograde", lesson)
    ends = sorted(theirs.autograded(student, lesson).stat().st_mtime for student in sample)
    gaps = [after - before for before, after in pairwise(ends)]
    each = statistics.mean(gap for gap in gaps if gap < STALL * statistics.median(gaps))
    mine, others = ({s.student: s for s in standings(c, lesson)} for c in (ours, theirs))
    for student in sample:
        helped = {name for name, cell in mine[student].record.cells.items() if cell.stand_ins}
        for name, points in mine[student].points.items():
            if points != others[student].points[name] and not (points and name in helped):
                raise click.ClickException(f"{lesson}: the scores of {student} for {name} differ.")
    return our_time, their_time + each * (size - len(sample))


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("lessons", nargs=-1)
@click.option("--every", default=10, help="nbgrader grades one submission in so many.")
@click.option("--seed", default=0)
@click.option("--size", default=100, help="How many students.")
@click.option(
    "--class",
    "kind",
    type=click.Choice([*CLASSES]),
    default="mixed",
    help="mixed: with known mistakes. careful: 85% right, and otherwise blank.",
)
def ratio(lessons: tuple[str, ...], every: int, seed: int, size: int, kind: str) -> None:
    """A class for each of lessons 0 to 12, or of LESSONS."""
    names = pick_lessons(lessons, lesson_names())
    times = {}
    for lesson in names if lessons else [name for name in names if name[0].isdigit()]:
        with tempfile.TemporaryDirectory() as folder:
            times[lesson] = compare(Path(folder), lesson, size, every, seed, kind)
        click.echo(f"{lesson}: {times[lesson][0]:.1f} s, {times[lesson][1]:.0f} s", err=True)
    rows = [[name, f"{a:.1f}", f"{b:.0f}", f"{b / a:.1f}"] for name, (a, b) in times.items()]
    print_table(["Lesson", "rl-grade, s", "nbgrader, s", "Ratio"], rows)
    median = statistics.median(b / a for a, b in times.values())
    overall = sum(b for _, b in times.values()) / sum(a for a, _ in times.values())
    click.echo(f"Median ratio {median:.1f}; over all lessons {overall:.1f}.")
    click.echo("Scores are identical, but for exercises that passed with the course's versions.")


@main.command()
@click.argument("lesson", default="4")
def scale(lesson: str) -> None:
    """Time for each submission, and the peak memory of all processes, at 100 and at 1,000."""
    (name,) = pick_lessons([lesson], lesson_names())
    rows = []
    for size in (100, 1000):
        with tempfile.TemporaryDirectory() as folder:
            timed(Path(folder), "rl-grade", "init", ".", name)
            hand_in(Course(Path(folder)), name, size, 0)
            start, peak = time.perf_counter(), 0
            command = [program("rl-grade"), "autograde", name]
            process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
            while not psutil.wait_procs([process], timeout=0.25)[0]:
                peak = max(peak, sum(map(_memory, [process, *process.children(recursive=True)])))
            seconds = time.perf_counter() - start
        rows.append([str(size), f"{seconds:.1f}", f"{1000 * seconds / size:.0f}", f"{peak >> 20}"])
    print_table(["Submissions", "Seconds", "ms each", "Peak MB"], rows)


def _memory(process: psutil.Process) -> int:
    try:
        return process.memory_full_info().pss  # pages that a fork shares count once
    except psutil.Error:
        return 0


if __name__ == "__main__":
    main()
