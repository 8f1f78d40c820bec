"""Make students' notebooks with nbgrader's own `generate_assignment`."""

import logging
import re
import shutil
from pathlib import Path

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader

from grading.core.errors import CourseError
from grading.course.folder import Course, files_in, mirror, require_literal, write_atomically
from grading.course.leftovers import for_students
from grading.course.tables import require_writable

CONFIG, DRAFT = "nbgrader_config.py", ".release"
OURS = re.compile(rb"^# BEGIN rl-grade.*?^# END rl-grade", re.DOTALL | re.MULTILINE)


def write_config(root: Path) -> None:
    """Write a new file, or renew our block in the one that is there. All else is the TA's."""
    path, shipped = root / CONFIG, Path(__file__).with_name("nbgrader_config.txt").read_bytes()
    (block,) = OURS.findall(shipped)
    old = path.read_bytes() if path.exists() else shipped
    new = OURS.sub(lambda _: block, old) if OURS.search(old) else b"%s\n%s\n" % (old, block)
    if new != old or not path.exists():
        write_atomically(path.resolve(), new)


def prepare(course: Course) -> None:
    """Refuse a folder that nbgrader could not change, and bring its configuration up to date."""
    require_literal(course.root)
    if course.gradebook.exists():
        require_writable(course)
    write_config(course.root)


def read_config(root: Path) -> Config:
    config = PyFileConfigLoader(CONFIG, path=str(root)).load_config()
    config.CourseDirectory.root = str(root)
    return config


def generate(root: Path, lesson: str, *, record: bool) -> None:
    """Fill `release/` from `source/`. With `record`, enter the lesson in the gradebook too."""
    config = read_config(root)
    config.CourseDirectory.assignment_id = lesson
    config.SaveCells.enabled = record
    config.CourseDirectory.release_directory = DRAFT  # nbgrader begins by deleting the old one
    log = logging.getLogger("rl-grade.nbgrader")
    log.setLevel(logging.ERROR)
    folders = CourseDirectory(config=config)
    converter = GenerateAssignment(
        folders, config=config, log=log, force=True, no_database=not record
    )
    try:
        converter.start()
    except NbGraderException as error:
        raise CourseError(f"nbgrader could not make the students' {lesson}: {error}") from error
    else:
        files = files_in(root / DRAFT / lesson)
        files |= {name: for_students(x) for name, x in files.items() if name.endswith(".ipynb")}
        mirror(files, root / "release" / lesson)
    finally:
        shutil.rmtree(root / DRAFT, ignore_errors=True)
