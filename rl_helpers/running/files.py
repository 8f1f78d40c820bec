"""The files that come with a notebook, and the scratch folder in which it finds them."""

import contextlib
import itertools
import os
import stat
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from rl_helpers.running import limits

LITTER = ("__MACOSX", "__pycache__", "site-packages", "rl_helpers", "Thumbs.db", "desktop.ini")
MOST_LOOKED_AT = 10_000  # a notebook may lie in a folder that holds a life's downloads


@dataclass(frozen=True)
class Beside:
    contents: dict[str, bytes] = field(default_factory=dict)  # by path from the notebook
    left_out: list[str] = field(default_factory=list)  # too large, too many or unreadable


def is_litter(parts: tuple[str, ...]) -> bool:
    """Whether a path is one that an operating system or a tool left behind."""
    return any(part.startswith(".") or part in LITTER for part in parts)


def walk(folder: Path, *, links: bool = False, most: int = sys.maxsize) -> dict[str, Path]:
    """Its ordinary files but litter, by their paths from it, the shallowest first. With `links`,
    links to files count too. No more than `most` entries are looked at."""
    found: dict[str, Path] = {}
    folders, looked_at = [folder], itertools.count()
    for parent in folders:
        with contextlib.suppress(OSError):
            for path in sorted(parent.iterdir()):
                if next(looked_at) > most:
                    return found
                linked = path.is_symlink()
                if is_litter((path.name,)) or (linked and not links):
                    continue
                if path.is_file():
                    found[path.relative_to(folder).as_posix()] = path
                elif path.is_dir() and not linked:
                    folders.append(path)
    return found


def listed(folder: Path) -> dict[str, Path]:
    """What lies beside a notebook in this folder, but for notebooks."""
    found = walk(folder, most=MOST_LOOKED_AT)
    return {name: path for name, path in found.items() if path.suffix != ".ipynb"}


def gather(paths: Mapping[str, Path], code: str) -> Beside:
    """As many as the limits allow: first those that the code names, and then modules."""
    beside, room = Beside(), limits.BESIDE_SIZE
    for name in sorted(paths, key=lambda x: (paths[x].stem not in code, not x.endswith(".py"))):
        with contextlib.suppress(OSError):
            if len(beside.contents) < limits.BESIDE and paths[name].stat().st_size <= room:
                beside.contents[name] = paths[name].read_bytes()
                room -= len(beside.contents[name])
        if name not in beside.contents:
            beside.left_out.append(name)
    return beside


def lay_out(folder: Path, contents: Mapping[str, bytes]) -> None:
    for name, content in contents.items():
        # Of a file and a folder by one name, the first stays.
        with contextlib.suppress(FileExistsError, IsADirectoryError, NotADirectoryError):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)


def measure(folder: Path) -> tuple[int, int]:
    """How many entries lie in it, and their bytes. What cannot be looked into is too many."""
    try:
        sizes = [*itertools.islice(_sizes(folder), 2 * (limits.FILES + limits.BESIDE))]
    except OSError:
        return sys.maxsize, 0
    return len(sizes), sum(sizes)


def _sizes(folder: Path) -> Iterator[int]:
    folders = [str(folder)]
    for parent in folders:
        with (
            contextlib.suppress(FileNotFoundError, NotADirectoryError),
            os.scandir(parent) as found,
        ):
            for entry in found:
                folders += [entry.path] * entry.is_dir(follow_symlinks=False)
                yield entry.stat(follow_symlinks=False).st_size


def empty(folder: Path) -> None:
    """Subfolders are first moved out beside it, so that no depth and no mode is in the way."""
    folders = [folder]
    for parent in folders:
        for path in [*parent.iterdir()]:
            if path.is_dir() and not path.is_symlink():
                path.chmod(stat.S_IRWXU)
                folders.append(path.rename(folder.with_name(f"spent-{len(folders)}")))
            else:
                path.unlink()
        if parent != folder:
            parent.rmdir()
