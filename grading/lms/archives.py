"""The files in a download, be it a zip or a folder, within limits and under harmless names."""

import contextlib
import functools
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from grading.core.errors import CourseError
from grading.course.submitted import MAX_BYTES
from rl_helpers.running.files import is_litter, walk

MAX_DOWNLOAD, MAX_ENTRIES = 10 * 2**30, 100_000  # unpacked
MAX_OWN_ZIP, MAX_OWN_ENTRIES = 300 * 2**20, 5000  # a student's own zip
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError)


@dataclass(frozen=True)
class Entry:
    parts: tuple[str, ...]
    size: int
    read: Callable[[], bytes]

    @property
    def path(self) -> str:
        return "/".join(self.parts)


@contextlib.contextmanager
def opened(download: Path) -> Iterator[list[Entry]]:
    if download.is_dir():
        files = sorted(walk(download).values())
        relative = [_parts(path.relative_to(download).as_posix()) for path in files]
        entries = [
            Entry(r, path.stat().st_size, path.read_bytes) for r, path in zip(relative, files)
        ]
        yield _limited(download.name, entries, MAX_DOWNLOAD, MAX_ENTRIES)
        return
    try:
        archive = zipfile.ZipFile(download, metadata_encoding="utf-8")
    except DAMAGE as error:
        raise CourseError(
            f"{download.name} cannot be opened as a zip ({error}). Download it again, or unpack it "
            "and give the folder."
        ) from error
    with archive:
        yield _limited(download.name, _entries(archive), MAX_DOWNLOAD, MAX_ENTRIES)


def contents(entry: Entry) -> tuple[bytes, dict[str, bytes]]:
    """A student's file and, if it is a zip, the files in it by their paths."""
    if entry.size > MAX_BYTES:
        raise CourseError(f"it is larger than {MAX_BYTES >> 20} MB")
    try:
        content = entry.read()
        if not (entry.path.lower().endswith(".zip") and zipfile.is_zipfile(io.BytesIO(content))):
            return content, {}
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            inner = _limited("it", _entries(archive), MAX_OWN_ZIP, MAX_OWN_ENTRIES)
            return content, {each.path: each.read() for each in inner}
    except DAMAGE as error:
        raise CourseError(f"it cannot be unpacked ({error})") from error


def _entries(archive: zipfile.ZipFile) -> list[Entry]:
    return [
        Entry(parts, info.file_size, functools.partial(archive.read, info))
        for info in archive.infolist()
        if not info.is_dir() and (parts := _parts(info.filename)) and not is_litter(parts)
    ]


def _parts(name: str) -> tuple[str, ...]:
    """No part can lead upwards or name a drive, and each suits every file system."""
    parts = re.split(r"[/\\]", unicodedata.normalize("NFC", name))
    cleaned = [re.sub(r'[\x00-\x1f:*?"<>|]', "_", part).rstrip(". ") for part in parts]
    return tuple(part for part in cleaned if part)


def _limited(name: str, entries: list[Entry], size: int, count: int) -> list[Entry]:
    if len(entries) > count or sum(entry.size for entry in entries) > size:
        raise CourseError(f"{name} unpacks to more than {size >> 20:,} MB or {count:,} files")
    return entries
