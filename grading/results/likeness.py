"""Work that is the published solution, or is unusually like a classmate's. These are facts for an
instructor to weigh, and change no score."""

import builtins
import keyword
import math
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from rapidfuzz import fuzz, process

from grading.autograde.defuse import without_pictures
from grading.course.template import Slot, Template
from grading.results.outline import Part

TOKEN = re.compile(r"#[^\n]*|\.?\w+|\S")
FIXED = {*keyword.kwlist, *dir(builtins), "np"}
LONGEST = 600  # tokens of an answer that are compared
SAME_CODE, SAME_TEXT, SAME_AS_PUBLISHED = 90, 80, 95  # per cent
FEWEST_WORDS, QUOTED_WORDS = 30, 5
# A notebook is the published one if this share of the published code is in it, and so many tokens.
PUBLISHED_SHARE, PUBLISHED_TOKENS = 0.8, 80
# In nats. No single exercise can list a pair, and a pair must beat chance a thousandfold.
MOST_FOR_ONE, MARGIN = 9, 7
TOKENS_PER_NAT, STUDENTS_PER_NAT = 12, 6


@dataclass(frozen=True)
class Likeness:
    students: list[str]
    parts: list[Part]


def likenesses(
    template: Template, parts: list[Part], work: Mapping[str, Mapping[str, str]]
) -> tuple[list[Likeness], list[Likeness]]:
    """Those like the published solutions, and groups like each other. `work` is by student."""
    slots = {slot.grade_id: slot for slot in template.of_role("solution", "answer")}
    asked = {p: slot for p in parts if (slot := slots.get(p.code_id or p.grade_id))}
    students = [*work]
    if not (students and asked):
        return [], []
    answers = {
        part: [_tokens(work[s].get(slot.grade_id, ""), part, slot) for s in students]
        for part, slot in asked.items()
    }
    published = _published(asked, answers)
    alike: dict[Part, np.ndarray] = {}
    surprise = np.zeros((len(students),) * 2, np.float32)
    for part, slot in asked.items():
        own = [[] if part in copied else t for t, copied in zip(answers[part], published)]
        if slot.role == "answer":
            alike[part] = _alike([t * (len(t) >= FEWEST_WORDS) for t in own], SAME_TEXT)
            surprise[alike[part]] = np.inf
        else:
            fixed = FIXED | {*TOKEN.findall(slot.released)}
            renamed = [["_" if x.isidentifier() and x not in fixed else x for x in t] for t in own]
            alike[part] = _alike(renamed, SAME_CODE)
            surprise += alike[part] * _surprise(alike[part], [*map(len, own)])
    # Some pair, of so many, shares some few exercises by chance.
    listed = surprise > math.log(len(students) ** 2 / 2 * 2 ** len(asked)) + MARGIN
    groups = []
    for group in _groups(listed):
        among = np.ix_(group, group)
        shared = [part for part in asked if (alike[part][among] & listed[among]).any()]
        groups.append(Likeness([students[i] for i in group], shared))
    return [Likeness([s], found) for s, found in zip(students, published) if found], groups


def _tokens(text: str, part: Part, slot: Slot) -> list[str]:
    """Of what the student added to the stub and the question. Code goes without its comments."""
    question = without_pictures(part.question)
    given = {line.strip() for line in f"{slot.released}\n{question}".splitlines()}
    lines = without_pictures(text).splitlines()
    own = "\n".join(line for line in lines if line.strip() not in given)[: 20 * LONGEST]
    if slot.role == "answer":
        return _unquoted(_words(own), _words(question))[:LONGEST]
    return [token for token in TOKEN.findall(own) if token[0] != "#"][:LONGEST]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _unquoted(words: list[str], question: list[str]) -> list[str]:
    """Without runs of the question's own words, however they were set off."""
    asked, runs = (zip(*(x[i:] for i in range(QUOTED_WORDS))) for x in (question, words))
    known = {*asked}
    quoted = {i + j for i, run in enumerate(runs) if run in known for j in range(QUOTED_WORDS)}
    return [word for i, word in enumerate(words) if i not in quoted]


def _published(asked: dict[Part, Slot], answers: dict[Part, list[list[str]]]) -> list[list[Part]]:
    """For each student, the parts that are the published ones, if that is more than chance."""
    models = {part: _tokens(slot.source, part, slot) for part, slot in asked.items()}
    code = {part: len(models[part]) for part, slot in asked.items() if slot.role != "answer"}
    enough = max(PUBLISHED_TOKENS, PUBLISHED_SHARE * sum(code.values()))
    found = []
    for tokens in zip(*answers.values()):
        same = [
            part
            for (part, model), own in zip(models.items(), tokens)
            if len(model) >= (1 if part in code else FEWEST_WORDS)
            and fuzz.ratio(model, own) >= (SAME_AS_PUBLISHED if part in code else SAME_TEXT)
        ]
        copied = sum(code.get(part, 0) for part in same) >= enough
        found.append([part for part in same if copied or part not in code])
    return found


def _alike(answers: list[list[str]], least: int) -> np.ndarray:
    """Which pairs of answers are nearly the same. A blank is like nothing."""
    letters: dict[str, str] = defaultdict(lambda: chr(len(letters) % 0xD800))
    spelt = ["".join(map(letters.__getitem__, tokens)) for tokens in answers]
    places = {text: i for i, text in enumerate(dict.fromkeys(spelt))}
    distinct, which = [*places], [places[text] for text in spelt]
    scores = process.cdist(
        distinct, distinct, scorer=fuzz.ratio, score_cutoff=least, dtype=np.uint8
    )
    alike = (scores > 0)[np.ix_(which, which)] & np.array([*map(bool, spelt)])
    np.fill_diagonal(alike, False)
    return alike


def _surprise(alike: np.ndarray, lengths: list[int]) -> np.ndarray:
    """-log of the chance that a pair coincides: as often as the rest of the class coincides with
    either of them, and a little more often if the answer is short or the class is small."""
    others = np.maximum(alike.sum(axis=1) - 1, 0)
    answered = max(1, sum(map(bool, lengths)) - 1)
    unseen = np.exp(-np.minimum(np.array(lengths) / TOKENS_PER_NAT, answered / STUDENTS_PER_NAT))
    chance = (others + unseen) / answered
    each = np.clip(-np.log(chance), 0, MOST_FOR_ONE).astype(np.float32)
    return np.minimum.outer(each, each)


def _groups(listed: np.ndarray) -> list[list[int]]:
    """Five who share one answer are one group, and not ten pairs."""
    if not listed.any():
        return []
    from scipy.sparse.csgraph import connected_components

    _, labels = connected_components(listed, directed=False)
    shared = np.flatnonzero(np.bincount(labels) > 1)
    return [np.flatnonzero(labels == label).tolist() for label in shared]
