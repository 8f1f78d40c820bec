"""Quiz papers and their keys."""

import copy
import re

import numpy as np
from classroom import LESSON

from grading.authoring.installed import load
from grading.course.folder import files_in
from grading.quiz.printing import given
from grading.quiz.questions import draw, readable_bugs
from grading.quiz.working import working
from rl_helpers.checking.answer import parts
from rl_helpers.checking.compare import Tolerance, difference
from rl_helpers.checking.plain import plain


def test_a_lesson_has_four_kinds_of_small_question_with_right_keys(lesson):
    rng, kinds = np.random.default_rng(0), 0
    for paper in lesson.papers:
        bugs = [*readable_bugs(lesson, paper)]
        kinds += 1 + bool(bugs)
        (exercise,) = (x for x in lesson.exercises if x.name == paper.name)
        answers = []
        assert paper.method
        for bug in [None] * 4 + bugs:
            question = draw(lesson, paper, rng, bug, answers)
            shown = given(question.arguments)
            assert sum(len(parts(x)) for _, x in shown) <= 24
            assert len(parts(question.answer)) <= 6
            for name, _ in shown:
                assert name.rpartition(".")[2].partition("[")[0] in paper.task, name
            if not exercise.probe:
                oracle = exercise.oracle(*copy.deepcopy([*question.arguments.values()]))
                assert not difference(question.answer, plain(oracle), Tolerance()), paper.name
            said = " ".join(mistake.diagnosis for mistake, _ in question.wrong)
            assert not re.search("Both bugs|One bug is left|right now", said), paper.name
            if bug:
                namespace = {"np": np}  # all that the paper explains
                exec(question.code, namespace)
                result = namespace[paper.name](*copy.deepcopy([*question.arguments.values()]))
                assert difference(question.answer, plain(result), Tolerance())
                assert not difference(question.wrong[0][1], plain(result), Tolerance())
            else:
                assert all(difference(x, question.answer, Tolerance()) for x in answers), paper.name
                answers.append(question.answer)
    assert kinds >= 4


def test_the_working_opens_the_exercises_that_the_reference_calls():
    arguments = {"values": np.array([5.0, -1, -2]), "scores": np.array([[-2.0], [-1], [-3]])}
    steps = working(load("02_reinforce_trick"), "leave_one_out_gradient", arguments)
    assert [[-13], [2.5], [12]] in [np.array(x).tolist() for (x,) in steps.values()]


def test_a_question_is_drawn_so_that_forgetting_the_floor_would_show():
    lesson = load("12_cross_entropy_method")
    (paper,) = (x for x in lesson.papers if x.name == "refit_gaussian")
    for seed in range(5):
        arguments = draw(lesson, paper, np.random.default_rng(seed), None, []).arguments
        spread = arguments["elites"].std(axis=0)
        assert spread.min() < arguments["min_std"]


def test_papers_come_of_the_secret_and_hold_no_key(room):
    def quiz(*options):
        room.run("quiz", "5", "--versions", "3", *options)
        return files_in(room.root / "quizzes")

    first = quiz()
    assert len(set(first.values())) == 6
    assert quiz() == first
    paper, key = (first[f"quiz-05/{kind}-B.html"].decode() for kind in ("paper", "key"))
    assert (paper.count("Work it out"), paper.count("Find the bug")) == (2, 1)
    for words in ("Marks.", "What a check would say", "Answer:"):
        assert (words in paper, words in key) == (False, True)
    assert "&lt;b&gt;Resit" in quiz("--title", "<b>Resit")["b-resit-05/paper-A.html"].decode()
    (room.root / "hidden" / "seed").write_text("another secret")
    assert quiz()["quiz-05/paper-B.html"].decode() != paper
    assert LESSON in room.run("quiz", "6", fails=True)
