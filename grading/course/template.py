"""A lesson as a course folder has it: the cells that a submission is matched against."""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from grading.core.errors import CourseError
from rl_helpers.running.cells import CHECK, defined_in, text_of

Json = dict[str, Any]
Role = Literal["prose", "question", "answer", "given", "solution", "test", "demo", "other"]


@dataclass(frozen=True, eq=False)
class Slot:
    """One cell of the lesson."""

    index: int
    role: Role
    cell_id: str
    cell_type: str
    source: str  # with solutions, hidden tests and mark schemes
    released: str  # as students got it
    metadata: Json
    attachments: Json = field(default_factory=dict)  # the source's, so also a mark scheme's

    @property
    def grade_id(self) -> str:
        return self.metadata.get("nbgrader", {}).get("grade_id", "")

    @property
    def points(self) -> float | None:
        return self.metadata.get("nbgrader", {}).get("points")

    @cached_property
    def exercises(self) -> list[str]:
        """The exercises that a test cell checks."""
        return [*dict.fromkeys(CHECK.findall(self.source))] if self.role == "test" else []

    @cached_property
    def own_code(self) -> str:
        """What an instructor has written in a test cell beside the course's checks."""
        rest = CHECK.sub("", self.source).replace("from grading import check_hidden", "")
        return rest if re.search(r"^\s*[^#\s]", rest, re.MULTILINE) else ""

    @cached_property
    def defines(self) -> set[str]:
        return defined_in(self.released) if self.role == "solution" else set()

    @cached_property
    def title(self) -> str:
        """What a person would call this cell."""
        if self.role == "test" and self.exercises:
            return f"the check of {self.exercises[0]}"
        if self.defines:
            return f"the cell of {', '.join(sorted(self.defines))}"
        name = (self.grade_id or self.cell_id).removesuffix(f"-{self.role}")
        return f"the {self.role} cell “{name}”"


@dataclass(frozen=True, eq=False)
class Template:
    root: Path
    lesson: str
    slots: tuple[Slot, ...]
    metadata: Json

    @classmethod
    def read(cls, root: Path, lesson: str, notebook: str = "") -> "Template":
        relative = Path(lesson, f"{notebook or lesson}.ipynb")
        try:
            source, release = (
                json.loads((root / tree / relative).read_bytes()) for tree in ("source", "release")
            )
        except (OSError, ValueError) as error:
            raise CourseError(
                f"The course's own copy of {lesson} cannot be read: {error}"
            ) from error
        if [*map(_label, source["cells"])] != [*map(_label, release["cells"])]:
            raise CourseError(f"source/{lesson} has changed. Run `rl-grade update {lesson}` first.")
        kept = {
            key: source["metadata"][key]
            for key in ("kernelspec", "language_info")
            if key in source["metadata"]
        }
        return cls(root, lesson, slots_of(source["cells"], release["cells"]), kept)

    def of_role(self, *roles: Role) -> list[Slot]:
        return [slot for slot in self.slots if slot.role in roles]

    @property
    def exercises(self) -> list[str]:
        return [name for slot in self.slots for name in slot.exercises]

    @cached_property
    def tested(self) -> dict[str, str]:
        """By a test's grade id, that of the student's code which stands above it."""
        found, code = {}, ""
        for slot in self.slots:
            if slot.role == "test":
                found[slot.grade_id] = code
            if slot.role == "solution" or slot.points is not None:
                code = slot.grade_id if slot.role == "solution" else ""
        return found


def slots_of(source: list[Json], release: list[Json]) -> tuple[Slot, ...]:
    slots = []
    for i, (full, cut) in enumerate(zip(source, release)):
        # An answer's checksum is that of the released stub; nbgrader tells a blank by it.
        metadata = {"nbgrader": cut["metadata"]["nbgrader"]} if grade_id_of(cut) else {}
        identity = full.get("id", f"cell-{i}")
        texts = text_of(full), text_of(cut)
        pictures = full.get("attachments", {})
        slots.append(Slot(i, _role(full), identity, full["cell_type"], *texts, metadata, pictures))
    return tuple(slots)


def grade_id_of(cell: Json) -> str:
    return cell["metadata"].get("nbgrader", {}).get("grade_id", "")


def _label(cell: Json) -> tuple[str, float | None]:
    return grade_id_of(cell), cell["metadata"].get("nbgrader", {}).get("points")


def _role(cell: Json) -> Role:
    flags, code = cell["metadata"].get("nbgrader", {}), cell["cell_type"] == "code"
    if flags.get("solution"):
        return "solution" if code else "answer"
    if not code:
        return "question" if flags.get("grade_id") else "prose"
    if flags.get("grade"):
        return "test"
    if "demo" in cell["metadata"].get("tags", []):
        return "demo"
    return "given" if flags.get("grade_id") else "other"
