"""Where the lessons are, and a student's own copy of them."""

import hashlib
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

from rl_helpers.checking.store import BESIDE
from rl_helpers.running.files import walk
from rl_helpers.student.merging import differs, merged


def shipped(package: Path, name: str) -> Path:
    """A folder that lies inside an installed package, and beside it in a checkout."""
    return package / name if (package / name).is_dir() else package.parent / name


NOTEBOOKS = shipped(Path(__file__).parents[1], "notebooks")
SAVING = "--ContentsManager.pre_save_hook=rl_helpers.student.saving.without_widgets"
HELPERS_HANDED_OUT = ".helpers.json"
HANDED_OUT = ".handed-out.json"  # beside a student's notebook: what it began as


def pick_lessons(wanted: Sequence[str], available: Sequence[str]) -> list[str]:
    """The lessons that a user means by `5`, `05`, `05_q_iteration` or a path; all by default."""
    import click  # which the checks, in a browser, do without

    picked = []
    for word in wanted:
        name = Path(word).stem.lower()
        found = [x for x in available if name.zfill(2) in (x, x.partition("_")[0])]
        if not found:
            raise click.UsageError(
                f"There is no lesson {word!r}. Choose from: {', '.join(available)}."
            )
        picked += found
    return [*dict.fromkeys(picked or available)]


@dataclass
class Started:
    copied: list[Path] = field(default_factory=list)
    corrected: dict[Path, Path] = field(default_factory=dict)  # with the old file's new name
    replaced: dict[Path, Path] = field(default_factory=dict)  # edited helper files, likewise
    unreadable: list[Path] = field(default_factory=list)


def start(folder: Path) -> Started:
    """Copy the lessons that `folder` lacks, and bring corrections to the others."""
    result = Started()
    for original in sorted(NOTEBOOKS.glob("*/*.ipynb")):
        copy = folder / original.relative_to(NOTEBOOKS)
        base, content = copy.with_name(HANDED_OUT), original.read_bytes()
        result.replaced |= _bring_helpers(original.parent, copy.parent)
        if not copy.exists():
            write_atomically(copy, content)
            result.copied.append(copy)
        elif base.exists() and base.read_bytes() == content:
            continue
        else:
            try:
                new, mine = json.loads(content), json.loads(copy.read_bytes())
                old = json.loads(base.read_bytes()) if base.exists() else None
                changed = old["cells"] != new["cells"] if old else differs(new, mine)
                text = json.dumps(merged(new, mine, old), indent=1, ensure_ascii=False).encode()
            except (AttributeError, LookupError, TypeError, ValueError):
                result.unreadable.append(copy)
                continue
            if changed:
                result.corrected[copy] = _save_beside(copy)
                write_atomically(copy, text)
        write_atomically(base, content)
    return result


def _bring_helpers(original: Path, folder: Path) -> dict[Path, Path]:
    """A lesson's own checks, modules and data, if they are new. Returns where edited ones went."""
    record, saved = folder / HELPERS_HANDED_OUT, {}
    before = json.loads(record.read_bytes()) if record.exists() else {}
    paths = walk(original, links=True)
    now = {name: _digest(path) for name, path in paths.items() if path.suffix != ".ipynb"}
    for name, digest in now.items():
        copy = folder / name
        if copy.exists() and digest in (before.get(name), _digest(copy)):
            continue
        if copy.exists() and _digest(copy) != before.get(name):
            saved[copy] = _save_beside(copy)
        write_atomically(copy, paths[name].read_bytes())
    for name in before.keys() - now.keys():
        if name.startswith(f"{BESIDE}/"):
            (folder / name).unlink(missing_ok=True)
    if now != before:
        write_atomically(record, json.dumps(now).encode())
    return saved


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def is_superseded(path: Path) -> bool:
    """Whether this is the copy that `start` saved before it brought a correction."""
    return bool(re.search(r"\(before update \d+\)$", path.stem))


def _save_beside(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem} (before update {n})") for n in itertools.count(1))
    return Path(shutil.copy2(path, next(name for name in names if not name.exists())))


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    draft.write_bytes(content)
    os.replace(draft, path)


def _put_commands_on_path() -> None:
    """Let child processes find this environment's commands, though it is not activated."""
    scripts, path = sysconfig.get_path("scripts"), os.get_exec_path()
    if path[0] != scripts:
        os.environ["PATH"] = os.pathsep.join([scripts, *path])


def become_jupyterlab(folder: Path, options: Sequence[str]) -> NoReturn:
    """Serve this folder from the Python in which the course is installed."""
    os.chdir(folder)
    _put_commands_on_path()  # for cells and terminals
    command = [sys.executable, "-m", "jupyterlab", SAVING, *options]
    if os.name != "posix":
        sys.exit(subprocess.call(command))
    os.execv(sys.executable, command + ["--allow-root"] * (os.geteuid() == 0))  # as in containers
