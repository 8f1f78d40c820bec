"""Who is listed for work that is alike, and who is not."""

import random
import re

import pytest
from classroom import ANSWER, LESSON, solved

from grading.authoring.installed import SOLUTIONS, load
from grading.course.template import Template
from grading.results.likeness import likenesses
from grading.results.outline import outline

ESSAY = (
    "Take two doors. Behind the near one lies a single coin, and the game ends. The far one opens "
    "on a long hall with a chest at its end. Two sweeps never reach the chest, so the policy stays "
    "with the coin, and the rule stops although the hall is worth much more."
)


@pytest.fixture(scope="module")
def listed(new_room):
    template = Template.read(new_room().root, LESSON)

    def find(work):
        found = likenesses(template, outline(template), work)
        return [[like.students for like in each] for each in found]

    return find


def independent(size):
    """Each takes one of the right variants for each exercise, and writes words of their own."""
    rng, lesson = random.Random(0), load(LESSON)
    right = {
        f"{x.name}-solution": [lesson.rewritten(x.name, edit) for edit in x.variants or [{}]]
        for x in lesson.exercises
    }
    return {
        f"s{i}": {name: rng.choice(codes) for name, codes in right.items()}
        | {ANSWER: " ".join(rng.sample(ESSAY.split(), 40)) if i % 3 else "By $2b$."}
        for i in range(size)
    }


@pytest.mark.parametrize("size", [0, 1, 2, 8, 30, 300])
def test_independent_right_answers_list_nobody(listed, size):
    assert listed(independent(size)) == [[], []]


def test_shared_code_is_listed_though_it_was_disguised(listed):
    work, rng = independent(30), random.Random(1)
    steps = ["total = total + abs({})", "assert len({}) > 0", "print(max({}), end='')", "del {}"]
    for name in work["s3"].keys() - {ANSWER}:
        own = [rng.choice(steps).format("scratch") for _ in range(8)]
        work["s3"][name] += "".join(f"\n    {line}" for line in own)
        work["s8"][name] = re.sub("scratch", "mine", work["s3"][name]) + "  # all my own work"
    assert listed(work) == [[], [["s3", "s8"]]]


def test_shared_text_is_listed_as_one_group(listed):
    work = independent(30)
    for student, word in [("s1", "coin"), ("s5", "penny"), ("s9", "Coin")]:
        work[student][ANSWER] = ESSAY.replace("coin", word)
    assert listed(work) == [[], [["s1", "s5", "s9"]]]


@pytest.mark.parametrize("form", ["> {}", "**{}**", "{} My answer:", "Q: {}"])
def test_quoting_the_question_lists_nobody(listed, form):
    asked = load(LESSON).of_role("question")["stopping_on_the_policy"].source.splitlines()[1:]
    quoted = "\n".join(form.format(line) for line in asked if line)
    work = independent(8)
    work["s1"][ANSWER] = f"{quoted}\nA far exit pays 10. Its values are exact. By 2b."
    work["s2"][ANSWER] = f"{quoted}\nTake a chain. It evaluates fully. Twice the bound."
    assert listed(work) == [[], []]


def test_the_published_notebook_is_listed_and_keeps_its_score(room):
    lesson = load(LESSON)
    room.hand_in("ada", (SOLUTIONS / LESSON / f"{LESSON}.ipynb").read_bytes())
    room.hand_in("bo", solved(ESSAY, **{x.name: [{}, *x.variants][-1] for x in lesson.exercises}))
    room.run("autograde", "5")
    room.run("report", "5")
    page = (room.root / "reports" / f"{LESSON}.html").read_text()
    listing = re.sub(r"<[^>]+>", "", page.partition("The published solutions: 1")[2])
    assert re.fullmatch(r"\s*ada: 5\.1, .*5\.10 \(written\)\s*", listing)
    assert room.standings()["ada"].so_far == room.standings()["bo"].so_far
