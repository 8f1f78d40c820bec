"""Pages for a team of markers, in a real browser, and the marks that come back."""

import base64
import json
import re
import shutil

import pytest
from classroom import ANSWER, FULL, LESSON, WRITING, Classroom, blank, edit_source, solved, text
from pictures import PLOT, ask_for_a_plot, sketch, with_plot
from playwright.sync_api import expect

from grading.course.record import read_graded
from grading.demo.markers import marked, send

TRAP = "</article><script>alert(1)</script> <img src=x onerror=alert(1)> [a](javascript:alert(1))"
STUDENTS = ["zed-ada", "zed-bo", "zed-cy", "zed-di"]


@pytest.fixture(scope="module")
def original(new_room):
    room = new_room()
    picture = f"![](data:image/png;base64,{sketch()})"
    for i, student in enumerate(STUDENTS):
        room.hand_in(student, solved(f"Number {i}. {WRITING} {TRAP} {picture}"))
    room.hand_in("zed-blank", blank())
    room.hand_in("zed-broken", b"broken")
    room.run("autograde", "5")
    return room


@pytest.fixture
def room(original, tmp_path):
    return Classroom(shutil.copytree(original.root, tmp_path / "course"))


def pages(room, *options):
    room.run("mark", "5", *options)
    return sorted((room.root / "marking" / LESSON).glob("*.html"))


def numbers(path):
    return sorted(re.findall(r"Number (\d)", path.read_text()))


def enter(room, *returned):
    return room.run("marks", *(send(r, room.root / f"{i}.json") for i, r in enumerate(returned)))


def points(room):
    return [room.standings()[student].points.get(ANSWER) for student in STUDENTS]


def saved(page, path):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save marks").click()
    download.value.save_as(path)
    return path


def test_a_marker_works_by_keyboard_and_loses_nothing(page, room, tmp_path):
    (path,) = pages(room)
    assert "zed" not in path.read_text()
    order = [STUDENTS[int(n)] for n in re.findall(r"Number (\d)", path.read_text())]
    troubles = []
    page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.accept()))
    page.on("pageerror", troubles.append)
    page.on("request", lambda to: to.url.startswith("http") and troubles.append(to.url))
    page.goto(path.as_uri())
    first = page.locator("article").first
    expect(first).to_contain_text("< img src=x onerror=alert(1)>")
    expect(first.locator("math")).to_be_visible()
    assert first.locator("img").evaluate("image => image.naturalWidth") == 120

    def press(keys):
        for key in keys.split():
            page.keyboard.press(key)

    press("1 2 3 2 c")
    page.keyboard.type("Part 2 is missing: f1.")
    press("Escape Enter 3 Shift+Digit1 Enter p 3 0 Enter")
    expect(page.locator(".current output")).to_have_text("not marked")
    press("Backspace Backspace 2 , 5 Enter")
    page.reload()
    expect(page.locator("#count")).to_have_text("3 of 4 marked")
    expect(page.locator(".current h3")).to_contain_text("Answer 4 of 4")
    assert "entered 3" in room.run("marks", saved(page, tmp_path / "early.json"))

    page.evaluate("localStorage.clear()")  # as on another computer
    page.reload()
    expect(page.locator("#count")).to_have_text("0 of 4 marked")
    page.locator("[type=file]").set_input_files(tmp_path / "early.json")
    expect(page.locator("#count")).to_have_text("3 of 4 marked")
    press("0 k f")
    output = room.run("marks", saved(page, tmp_path / "late.json"), tmp_path / "early.json")
    assert "entered 2" in output
    assert "Held" not in output
    standings = room.standings()
    assert [standings[student].score - FULL for student in order] == [2, 1, 3, 0]
    remark = {ANSWER: "Part 2 is missing: f1."}
    assert [standings[student].comments for student in order] == [remark, remark, {}, {}]
    assert troubles == []


def test_each_question_has_its_own_scheme_and_points(page, room, tmp_path):
    edit_source(room, ask_for_a_plot)
    room.run("points", "5", "stopping_on_the_policy", "6")
    for student in STUDENTS:
        shutil.rmtree(room.course.submitted(student, LESSON))
    astray = solved()
    astray["cells"].insert(0, text("I have put my answer to the written question up here."))
    room.hand_in("ed", with_plot(astray))
    assert "first need `rl-grade autograde" in room.run("mark", "5")
    room.run("autograde", "5")
    page.goto(pages(room)[0].as_uri())
    expect(page.locator(".current")).to_contain_text("up here")
    page.locator(".tick").nth(1).click()
    page.keyboard.press("Enter")
    expect(page.locator(".current")).to_contain_text("converged at 41")
    expect(page.locator(".current img")).to_have_count(1)
    expect(page.locator("section").last).to_contain_text("Plot the error against the sweeps.")
    page.keyboard.press("f")
    room.run("marks", saved(page, tmp_path / "marks.json"))
    ed = room.standings()["ed"]
    assert (ed.points[ANSWER], ed.points[PLOT]) == (2, 2)


def test_a_question_and_its_scheme_show_their_pictures(page, room):
    colours = {name: sketch(name) for name in ("red", "green", "blue", "gold")}
    room.course.source(LESSON).with_name("my maze.png").write_bytes(
        base64.b64decode(colours["red"])
    )

    def illustrate(cells):
        (asked,) = (cell for cell in cells if "BEGIN MARK SCHEME" in cell.source)
        shown = '<img src="my%20maze.png" width=90> ![](attachment:a.png) ![](../../hidden/seed)'
        shown += f" ![](data:image/png;base64,{colours['blue']})"
        asked.source = asked.source.replace("A colleague", f"{shown}\n\nA colleague")
        secret = f"![](data:image/png;base64,{colours['gold']})"
        asked.source = asked.source.replace("**Mark scheme", f"{secret}\n\n**Mark scheme")
        asked.attachments = {"a.png": {"image/png": colours["green"]}}

    edit_source(room, illustrate)
    room.run("update", "5")
    for student in STUDENTS[1:]:
        shutil.rmtree(room.course.submitted(student, LESSON))
    room.run("autograde", "5")
    page.goto(pages(room)[0].as_uri())
    widths = "images => images.map(image => image.naturalWidth)"
    assert page.locator("section .top img").evaluate_all(widths) == [120] * 4
    room.run("feedback", "5")
    feedback = (room.root / "feedback" / STUDENTS[0] / LESSON / f"{LESSON}.html").read_text()
    assert [data in feedback for data in colours.values()] == [True, True, True, False]
    graded = read_graded(room.course, STUDENTS[0], LESSON)
    assert colours["green"] in json.dumps(graded)


def test_late_work_moves_no_answer_to_another_marker(room):
    before = [*map(numbers, pages(room, "--markers", "3"))]
    assert sorted(map(len, before)) == [1, 1, 2]
    room.hand_in("late", solved("Number 9."))
    room.run("autograde", "5")
    assert re.search(r"rl-grade mark 05 *$", room.run("status"), re.MULTILINE)
    after = [*map(numbers, pages(room))]
    assert [[n for n in pile if n != "9"] for pile in after] == before
    assert sorted(map(len, after)) == [1, 2, 2]
    assert sorted(len(numbers(path)) for path in pages(room, "--markers", "2")) == [2, 3]


def test_a_page_for_each_section(room):
    assert "No sections" in room.run("mark", "5", "--by-section", fails=True)
    course = room.course
    course.settings.sections = dict(zip(STUDENTS, ["Mon/Wed", "Mon/Wed", "../Mon Wed"]))
    course.save()
    found = {path.stem.removeprefix(LESSON): numbers(path) for path in pages(room, "--by-section")}
    assert found == {"-Mon-Wed": ["2"], "-Mon-Wed_": ["0", "1"], "-no-section": ["3"]}


def test_entering_again_does_no_harm_and_a_marker_may_correct_a_mark(room):
    (path,) = pages(room)
    empty = room.course.gradebook.read_bytes()
    first, second = marked(path, 1, "Hm."), marked(path, 2, "Better.", time=2)
    enter(room, first)
    enter(room, second)
    room.mark("zed-ada", 3)
    assert "entered 0 mark(s), and 8 had been" in enter(room, first, second)
    assert points(room) == [3, 2, 2, 2]
    assert room.standings()["zed-bo"].comments == {ANSWER: "Better."}
    room.course.gradebook.write_bytes(empty)
    enter(room, first)
    assert points(room) == [2] * 4


def test_markers_who_disagree_hold_the_score_until_it_is_settled(room):
    (path,) = pages(room)
    ann, ben = marked(path, 2, "Fine.", by="ann"), marked(path, 2, "Tidy.", by="ben", time=2)
    ben.marks[0].points = 3
    for _ in range(2):
        assert "gives 3, and another marker gave 2" in enter(room, ann, ben)
        assert points(room).count(None) == 1
    comments = [s.comments.get(ANSWER) for s in room.standings().values()]
    assert comments.count("Fine.\n\nTidy.") == 3

    (path,) = pages(room)
    assert "Given 2 and 3 before" in path.read_text()
    enter(room, marked(path, 2.5, by="lead", time=3))
    assert "Held" not in enter(room, ann, ben)
    assert sorted(points(room)) == [2, 2, 2, 2.5]


def test_a_mark_from_the_formgrader_is_not_overwritten(room):
    (path,) = pages(room)
    room.mark("zed-ada", 1)
    for _ in range(2):
        assert "zed-ada, 5.10" in enter(room, marked(path, 2))
        assert points(room) == [None, 2, 2, 2]


def test_a_mark_for_an_answer_that_has_changed_is_held(room):
    returned = marked(pages(room)[0], 2, "Nearly.")
    room.hand_in("zed-ada", solved("Another answer."))
    room.hand_in("zed-bo", b"broken")
    assert "awaits `rl-grade autograde`" in enter(room, returned)
    room.run("autograde", "5")
    output = enter(room, returned)
    assert "the answer has changed" in output
    assert "is now “unreadable”" in output
    assert points(room) == [None, None, 2, 2]
    assert room.standings()["zed-ada"].comments == {}


def test_a_file_that_does_not_fit_enters_nothing(room):
    (path,) = pages(room)
    good, foreign = send(marked(path, 2), room.root / "good.json"), marked(path, 2)
    foreign.course = "another"
    for bad, words in [
        (path, "not a file that a marking page"),
        (room.course.gradebook, "not a file that a marking page"),
        (send(marked(path, -1), room.root / "negative.json"), ">= 0"),
        (send(foreign, room.root / "foreign.json"), "another course"),
    ]:
        assert words in room.run("marks", good, bad, fails=True)
    assert "but the question is worth 3" in enter(room, marked(path, 30))
    assert points(room) == [None] * 4
