"""The files in a student's folder under `submitted/`."""

from pathlib import Path

from grading.course.deadlines import TIMESTAMP
from rl_helpers.running.files import walk

MAX_BYTES = 100 * 2**20


def work_files(folder: Path) -> list[Path]:
    return sorted(path for path in walk(folder).values() if path.name != TIMESTAMP)
