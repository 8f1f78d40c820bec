"""A lesson's graded parts, under the titles that students know them by."""

import base64
import mimetypes
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from grading.autograde.defuse import CLOSING, NAME, OPENING, inlined
from grading.course.template import Slot, Template
from rl_helpers.running.files import walk

HEADING = re.compile(r"### (?:Exercise|Question) (\S+): (.+)\n\n\*.*\*\n*")
SCHEME = re.compile(r"BEGIN MARK SCHEME[^\n]*\n(.*?)[^\n]*END MARK SCHEME", re.DOTALL)
FILED = re.compile(rf"{OPENING}(?!data:)(?:\./)?({NAME}){CLOSING}")


@dataclass(frozen=True)
class Part:
    grade_id: str
    number: str
    title: str
    points: float
    written: bool  # marked by a person
    question: str  # as released, without its heading, and with its pictures written in
    code_id: str  # the cell that holds the student's code, where a marker's comment goes
    scheme: str  # the model answer and the mark scheme, for markers alone

    @property
    def label(self) -> str:
        return f"{self.number} {self.title}".strip()


def title_of(template: Template) -> str:
    first = template.slots[0].released.partition("\n")[0]
    return first.lstrip("# ") if first.startswith("# ") else template.lesson


def outline(template: Template) -> list[Part]:
    parts, folder = [], template.root / "source" / template.lesson
    asked: Slot | None = None  # the last heading, or else the last text
    for slot in template.slots:
        if slot.role in ("prose", "question") and (
            HEADING.match(slot.released) or not (asked and HEADING.match(asked.released))
        ):
            asked = slot
        if slot.points is not None:
            parts.append(_part(slot, asked, template.tested.get(slot.grade_id, ""), folder))
            asked = None
    return parts


def _part(slot: Slot, asked: Slot | None, code_id: str, folder: Path) -> Part:
    text, written = asked.released if asked else "", slot.role != "test"
    heading = HEADING.match(text)
    number, title = heading.groups() if heading else ("", slot.grade_id)
    text = text[heading.end() :] if heading else text
    text = _with_pictures(text, asked, folder) if asked else text
    if asked and (found := SCHEME.search(asked.source)):
        scheme = _with_pictures(found[1].strip(), asked, folder)
    else:
        model = f"```\n{slot.source}\n```" if slot.cell_type == "code" else slot.source
        model = _with_pictures(model, slot, folder) if slot.role == "answer" else model
        scheme = f"**Model answer.**\n\n{model}" if written else ""
    return Part(slot.grade_id, number, title, slot.points or 0, written, text, code_id, scheme)


def _with_pictures(text: str, slot: Slot, folder: Path) -> str:
    """A page stands alone, so it holds the cell's attachments and the lesson's picture files."""

    def write_in(found: re.Match[str]) -> str:
        path = walk(folder, links=True).get(unquote(found[1]))
        kind = mimetypes.guess_type(found[1])[0] or ""
        if not (path and kind.startswith("image/")):
            return found[0]
        return f"![picture](data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()})"

    return inlined(FILED.sub(write_in, text), slot.attachments)
