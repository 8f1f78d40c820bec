"""Checks on disk: one JSON file for each exercise, in a folder for each lesson.

An instructor's own lesson has its visible checks beside its notebook, not in this package.
"""

import functools
import json
import os
import sys
from pathlib import Path

from rl_helpers.checking.codec import decode, encode
from rl_helpers.checking.judge import Check

FORMAT = 1
VISIBLE = Path(__file__).parents[1] / "cases"
BESIDE = "checks"
FIRST_FOLDER = Path.cwd()  # a notebook's own, though its code may move on from there


def dumps(check: Check) -> str:
    return json.dumps({"format": FORMAT, "check": encode(check)}, separators=(",", ":")) + "\n"


def find(name: str, folder: Path = VISIBLE, *, beside: Path | None = None) -> Check | None:
    """The check of the exercise with this name; names are unique across the course."""
    if not name.isidentifier():
        return None
    places = ([beside] if beside else [Path(), FIRST_FOLDER]) * (folder == VISIBLE)
    likely = [f"{place}/{BESIDE}/{name}.json" for place in places]
    if folder == VISIBLE and name in lessons_by_exercise():
        likely.append(f"{folder}/{lessons_by_exercise()[name]}/{name}.json")
    known = map(Path, filter(os.path.isfile, likely))
    path = next(known, None) or next(folder.glob(f"*/{name}.json"), None)
    return _read(path.absolute(), path.stat().st_mtime_ns) if path else None


def numbers(lesson: str, beside: Path = Path()) -> dict[str, str]:
    """A lesson's exercises in order, with their numbers. This imports nothing that they use."""
    for folder in (beside / BESIDE, VISIBLE / lesson):
        checks = {
            p.stem: json.loads(p.read_bytes())["check"]["with"] for p in folder.glob("*.json")
        }
        if found := {name: c["number"] for name, c in checks.items() if c["lesson"] == lesson}:
            return dict(sorted(found.items(), key=lambda pair: int(pair[1].rpartition(".")[2])))
    return {}


def make_importable(folder: Path) -> None:
    """Let stored cases and given code name the helper modules in a lesson's folder."""
    if str(folder) not in sys.path and any(folder.glob("*.py")):
        sys.path.append(str(folder))


@functools.cache
def lessons_by_exercise() -> dict[str, str]:
    return {path.stem: path.parent.name for path in VISIBLE.glob("*/*.json")}


@functools.lru_cache(maxsize=256)
def _read(path: Path, _modified: int) -> Check:
    stored = json.loads(path.read_bytes())
    if stored["format"] != FORMAT:
        raise ValueError(f"{path} was made by a later release of the course. Upgrade rl-course.")
    make_importable(path.parents[1] if path.parent.name == BESIDE else path.parent)
    return decode(stored["check"], trusted=True)
