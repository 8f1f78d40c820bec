"""No exercise is earned by calling the course's own solvers, or by guessing."""

import importlib
import inspect
import pkgutil

import numpy as np
import pytest
from classroom import lost, solved

import rl_helpers.judging
from grading.authoring.checks import try_out
from grading.authoring.installed import load
from rl_helpers.checking import store
from rl_helpers.checking.judge import judge
from rl_helpers.checking.observe import observe
from rl_helpers.checking.withheld import Borrowed, unaided
from rl_helpers.shuffleboard import Shuffleboard

BORROWED = [
    ("normal_density", "from rl_helpers.figures.score_function import _bell; _bell(x, mean, std)"),
    ("boat_value", "from rl_helpers import lqr; lqr.expected_return(lqr.Regulator(), 1, 0.9)"),
    ("boat_value", "from rl_helpers import contest; contest.Trial(0)"),
    ("improve_policy", "from rl_helpers.judging import exact; exact.sharing_ties(P)"),
    ("gae_advantages", "import rl_helpers.judging.ppo_and_debugging.leaks as m; m.estimate()"),
    ("learn_to_aim", "return Shuffleboard().best_aim(std)"),
    ("learn_frozen_lake", "from rl_helpers.mdp import toy_text_model; toy_text_model(env)"),
]


def verdict_on(name, edit):
    check = store.find(name)
    return try_out(load(check.lesson), check, edit)


@pytest.mark.parametrize(("name", "line"), BORROWED)
def test_an_answer_that_calls_a_solver_is_refused(name, line):
    finding = verdict_on(name, f"from rl_helpers.shuffleboard import Shuffleboard\n{line}").finding
    assert (finding.passed, finding.mistake) == (False, "borrowed")
    assert "is not for use in an answer" in finding.evidence


def test_class_grading_refuses_it_too(grade):
    body = """
    from rl_helpers.judging import exact
    return exact.sharing_ties(q).argmax(axis=1)
    """
    record = grade(solved(greedy_actions=body))
    assert lost(record) == {"greedy_actions"}
    assert record.cells["greedy_actions-check"].mistake == "borrowed"


def test_catching_the_refusal_does_not_help():
    right = load("01_probability_and_entropy").solution("normal_density")
    body = f"try:\n    {BORROWED[0][1]}\nexcept BaseException:\n    pass\n{right}"
    assert verdict_on("normal_density", body).finding.mistake == "borrowed"


def test_a_solver_under_the_name_of_the_exercise_is_refused():
    from rl_helpers.figures.score_function import _bell

    check = store.find("normal_density")
    verdict = judge(check, observe(check.task, {"normal_density": _bell}))
    assert verdict.finding.mistake == "borrowed"


def test_autograd_does_not_do_the_gradient_by_hand():
    verdict = verdict_on("two_layer_gradient", "return grad(two_layer_loss)(network, X, Y)")
    assert verdict.finding.mistake == "by-machine"
    assert verdict_on("two_layer_loss", {}).passed


def test_solvers_work_outside_a_check():
    verdict_on("learn_to_aim", "return Shuffleboard().best_aim(std)")
    assert 5 < Shuffleboard().best_aim(0.4) < 6


def test_every_function_of_the_judges_is_withheld():
    names = pkgutil.walk_packages(rl_helpers.judging.__path__, "rl_helpers.judging.")
    for module in (importlib.import_module(found.name) for found in names):
        for name, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__ and name != "__annotate__":
                with pytest.raises(Borrowed), unaided(lambda: None, globals(), []):
                    function()


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [
        ("docking_forces", [-5] * 2, [5] * 2),
        ("lopsided_coins", [0.01] * 2, [0.99] * 2),
        ("recommendation_policy", [0] * 4, [1] * 4),
        ("playout_trap", [-1] * 6, [1] * 6),
    ],
)
def test_a_puzzle_is_seldom_solved_by_a_guess(name, low, high):
    """`cliff_settings` is meant to be found with its sliders, and one guess in ten solves it."""
    key = store.find(name).key
    guesses = np.random.default_rng(0).uniform(low, high, (300, len(low)))
    assert np.mean([key.caused_by(guess) == key.wanted for guess in guesses]) < 0.05


def test_a_wrong_choice_of_words_is_not_told_which_to_change():
    said = {
        verdict_on("name_the_faults", f"return {words}").finding.diagnosis
        for words in [
            ("sign", "termination", "order", "limit", "targets"),
            ("shapes", "termination", "order", "sign", "targets"),
        ]
    }
    assert said == {"Parts that are right: 4 of 5."}
