"""An exercise passes with the student's earlier functions, or with the course's in their place."""

import textwrap

import pytest
from classroom import EXERCISES, LESSON, cell, lost, solved, with_code

from grading.authoring.installed import load
from rl_helpers.checking import store
from rl_helpers.checking.observe import functions_used
from rl_helpers.running.cells import imports_in
from rl_helpers.running.examiner import Examiner, Paper
from rl_helpers.running.protocol import Kind, Step


def examiner_of(lesson):
    checks = {name: store.find(name) for name in lesson.of_role("exercise")}
    solutions = {name: each.source for name, each in lesson.of_role("solution").items()}
    imports = imports_in(each.source for each in lesson.of_role("given").values())
    return Examiner(Paper(checks, {}, imports, {}, solutions))


def steps_of(lesson, answers):
    steps = []
    for each in lesson.cells:
        if each.role == "given":
            steps.append(Step(Kind.GIVEN, each.source))
        elif each.role == "solution":
            steps.append(Step(Kind.CELL, lesson.rewritten(each.name, answers.get(each.name, {}))))
            steps.append(Step(Kind.OBSERVE, name=each.name))
    return steps


def test_every_exercise_passes_with_all_the_others_blank(lesson):
    blank = dict.fromkeys(lesson.of_role("exercise"), "raise NotImplementedError()")
    calls = {name: blank.keys() & functions_used(name, lesson.namespace) for name in blank}
    if not any(calls.values()):
        pytest.skip("no exercise of this lesson calls another")
    with examiner_of(lesson) as examiner:
        for name in filter(calls.get, blank):
            judged = examiner.examine(steps_of(lesson, blank | {name: {}}), {}).exercises
            assert [x for x in judged if judged[x].verdict.passed] == [name], judged[name].verdict
            assert judged[name].stand_ins
            assert {*judged[name].stand_ins} <= calls[name]


def test_a_learner_is_tried_with_the_courses_versions_first_and_then_with_the_students():
    lesson = load("02_reinforce_trick")
    with examiner_of(lesson) as examiner:
        first = examiner.examine(steps_of(lesson, {}), {}).exercises["learn_to_aim"]
        helper = first.stand_ins[0]
        training = textwrap.indent(lesson.solution("learn_to_aim"), "    ")
        answers = {
            helper: f"globals()['mine_was_called'] = True\n{lesson.solution(helper)}",
            "learn_to_aim": f"try:\n{training}\nfinally:\n    mine_was_called",
        }
        second = examiner.examine(steps_of(lesson, answers), {}).exercises["learn_to_aim"]
    assert (first.verdict.passed, second.verdict.passed, second.stand_ins) == (True, True, ())


@pytest.mark.parametrize("slip", ["return q", "return (", None, "import os; os._exit(0)"])
def test_a_slip_of_any_kind_costs_its_own_exercise(grade, slip):
    record = grade(solved(q_sweep=slip))
    assert lost(record) == {"q_sweep"}
    result = record.cells["q_iteration-check"]
    assert result.stand_ins == result.covered == ("q_sweep",)


def test_an_exercise_that_passed_is_not_said_to_be_covered_for(grade):
    notebook = solved(q_sweep={"gamma * v": "abs(gamma) * v"})
    record = grade(with_code(notebook, "abs = 0", after="q_sweep-check"))
    result = record.cells["q_iteration-check"]
    assert (lost(record), result.stand_ins, result.covered) == (set(), ("q_sweep",), ())


def test_a_second_slip_gets_its_own_diagnosis(grade):
    (exercise,) = [x for x in load(LESSON).exercises if x.name == "q_iteration"]
    mistake = exercise.mistakes[0]
    result = grade(solved(q_sweep=None, q_iteration=mistake.code)).cells["q_iteration-check"]
    assert (result.score, result.state, result.mistake) == (0, "failed", mistake.name)


def test_the_students_own_versions_may_do_what_the_courses_cannot(grade):
    notebook = solved(q_iteration={"q_sweep(P, R, q, gamma)": "q_sweep(P, R, q, gamma, 1)"})
    answer = cell(notebook, "q_sweep-solution")
    answer["source"] = answer["source"].replace("gamma: float", "gamma: float, verbose=0")
    record = grade(notebook)
    assert (lost(record), record.cells["q_iteration-check"].stand_ins) == (set(), ())


def test_a_slow_function_that_makes_up_for_its_wrong_helper_keeps_its_points(grade):
    slow = "import time; time.sleep(0.08); q, sweeps = "
    notebook = solved(
        q_sweep="return -(P * (R + gamma * q.max(axis=1))).sum(axis=2)",
        q_iteration={"q, sweeps = ": slow, "q_sweep(": "-q_sweep("},
    )
    record = grade(notebook)
    assert "q_sweep" in lost(record)
    passed = record.cells["q_iteration-check"]
    assert (passed.state, passed.stand_ins) == ("passed", ())


def test_a_function_that_was_captured_is_replaced_too(grade):
    notebook = solved(q_sweep="return q", q_iteration={"q_sweep(": "sweep("})
    capture = "import functools\nsweep = functools.partial(q_sweep)"
    assert lost(grade(with_code(notebook, capture, after="q_sweep-check"))) == {"q_sweep"}


def test_no_process_is_given_the_solution_of_what_it_is_judged_on(grade, monkeypatch):
    """A job is all that a process gets. Nor does one that explains hold a secret."""
    marker, jobs = grade.worker.marker, []
    attempt = marker.runner._attempt

    def noting(job, *rest):
        jobs.append(job)
        return attempt(job, *rest)

    monkeypatch.setattr(marker.runner, "_attempt", noting)
    order = [*EXERCISES]
    calling = {x: f"return {order[max(i - 1, 0)]}, {order[-1]}" for i, x in enumerate(order)}
    assert lost(grade(solved(**calling))) == {*order}

    given_away = set()
    for job in jobs:
        held = {x for x, code in marker.paper.solutions.items() if code in code_of(job)}
        judged = [step.name for step in job.steps if step.kind is Kind.OBSERVE]
        assert all(order.index(x) < order.index(name) for x in held for name in judged)
        if any(step.kind is Kind.EXPLAIN for step in job.steps):
            assert (held, judged) == (set(), [])
        given_away |= held
    assert given_away == {*order[:-1]}
    assert b"BEGIN SOLUTION" not in marker.runner.exchange.setup.read_bytes()


def code_of(job):
    return "\n".join(step.code for step in job.steps)
