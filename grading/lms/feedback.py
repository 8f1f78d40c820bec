"""The feedback pages as one zip, named as the system that the work came from will take them."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from grading.course.folder import Course, write_atomically
from grading.course.settings import Receipt
from grading.lms.systems import SYSTEMS
from grading.results.feedback import feedback_path


@dataclass
class Bundles:
    pages: dict[Path, int] = field(default_factory=dict)  # how many each zip holds
    left: list[str] = field(default_factory=list)


def bundle(course: Course, lesson: str, students: Iterable[str]) -> Bundles:
    """A group's file would show one member's page to the others, so theirs are left out."""
    systems, receipts = {system.name: system for system in SYSTEMS}, course.about(lesson).receipts
    files: dict[str, dict[str, bytes]] = defaultdict(dict)
    result = Bundles()
    for student in students:
        page, receipt = feedback_path(course, student, lesson), receipts.get(student, Receipt())
        if not page.exists():
            continue
        if receipt.shared:
            result.left.append(f"{student}: the page would reach their whole group")
        elif receipt.reply and (
            file := systems[receipt.system].feedback(receipt.reply, lesson, page.read_bytes())
        ):
            files[receipt.system][file[0]] = file[1]
        else:
            result.left.append(f"{student}: no upload of theirs could carry a page in the LMS")
    for name in systems:
        path = course.root / f"feedback-{lesson}-{name.lower()}.zip"
        path.unlink(missing_ok=True)
        if files[name]:
            buffer = io.BytesIO()
            with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                for inner, content in files[name].items():
                    archive.writestr(inner, content)
            write_atomically(path, buffer.getvalue())
            result.pages[path] = len(files[name])
    return result if any(receipt.reply for receipt in receipts.values()) else Bundles()
