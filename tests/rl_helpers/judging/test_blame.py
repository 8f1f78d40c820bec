"""A witness names one cause, and quotes the line that holds it."""

import re

import numpy as np
import pytest
from edited import finding_on

from rl_helpers.judging.shared.witness import Want, Witness

STEPPING = """
    a = choose_action(features(s) @ phi, epsilon, rng)
    t, r, ended, cut, _ = env.step(a)
    phi = semi_gradient_step(phi, features(s), a, r, features(t), ended, alpha, gamma)
    s = t
"""
RESETTING = STEPPING + "    if ended or cut:\n        s = env.reset()[0]\n"
EPISODE = "    s, ended, cut = env.reset()[0], False, False\n    while not (ended or cut):"
EPISODE += STEPPING.replace("\n    ", "\n        ").rstrip(" ")
START = "s, n = env.reset()[0], 0\n"


def quoted(finding):
    return re.findall(r"line \d+:  (.*)", finding.evidence)


@pytest.mark.parametrize(
    ("loop", "fault", "line"),
    [
        (f"while n < steps:{RESETTING}    m = n + 1", "counter-stuck", "m = n + 1"),
        (f"while n < steps:{RESETTING}        n = 0\n    n += 1", "too-many-steps", "n = 0"),
        (f"for _ in range(steps):{RESETTING}    return phi", "return-in-loop", "return phi"),
        (f"for _ in range(steps):{RESETTING}        break", "stops-with-episode", "break"),
        (f"for _ in range(steps):\n{EPISODE}", "counts-passes", "for _ in range(steps):"),
        (f"while n < steps:\n{EPISODE}    n += 1", "counts-passes", "n += 1"),
        (f"while n < steps:\n{EPISODE}        n += 1", "tested-too-seldom", "while n < steps:"),
    ],
)
def test_a_miscount_is_traced_to_the_form_of_the_loop(loop, fault, line):
    finding = finding_on("linear_q_learning", f"{START}{loop}\nreturn phi")
    assert finding.mistake == fault
    assert line in quoted(finding)
    assert "?" not in finding.diagnosis


@pytest.mark.parametrize(
    ("name", "edit", "fault", "said"),
    [
        (
            "reinforce",
            {"draw_actions(states @ theta": "draw_actions(np.exp(log_softmax(states @ theta))"},
            "probabilities-for-logits",
            "but is their softmax",
        ),
        (
            "gaussian_reinforce",
            {"np.exp(log_std)": "np.exp(2 * log_std)"},
            "other-noise",
            "Yours is σ²",
        ),
        (
            "actor_critic",
            {"networks[1], states": "critic, states", "for _ in": "critic = networks[1]\nfor _ in"},
            "stale-parameters",
            "makes `critic` from `networks` just once",
        ),
        (
            "actor_critic",
            {"standardise_weights": "", " + bonus": ""},
            "raw-weights",
            "advantages as they come",
        ),
        (
            "reinforce",
            {"def loss(theta": "def loss(other"},
            "no-gradient",
            "reads `theta` from outside",
        ),
        ("episodic_actor_critic", {"h, n, baseline": "h, 1, baseline"}, "other-setting", "`n` = 1"),
        (
            "sarsa",
            {"gamma * future": "future", "q[s_next, a_next]": "q[s_next].sum()"},
            "other-update",
            "the sum of the next row and no discount",
        ),
        (
            "cross_entropy_method",
            {"map(np.asarray, refit_gaussian(elites, min_std))": "elites.mean(0), elites.var(0)"},
            "other-result",
            "the variance for σ",
        ),
        (
            "learn_to_aim",
            {"for _": "first = mean\nfor _", "score(x, mean": "score(x, first"},
            "scored-elsewhere",
            "makes `first` from `mean` just once",
        ),
        (
            "episodic_actor_critic",
            {
                "grad(actor_critic_loss)(networks, *batch)": (
                    "grad(lambda x: sum(actor_critic_loss(x, *p) for p in parts) / len(parts))"
                    "(networks)"
                )
            },
            "part-of-batch",
            "rows alone",
        ),
        ("learn_frozen_lake", {"n**-0.7": "n**0.7"}, "steps-above-one", "number 500"),
        ("reinforce", {"theta = opt": "theta = theta - opt"}, "result-as-step", "In update 2"),
        (
            "reinforce",
            {"optimiser.descend(theta, grad(loss)(theta))": "theta - grad(loss)(theta)"},
            "no-adam",
            "without having called `descend`",
        ),
        (
            "ppo",
            {"for _ in range(epochs)": "for k in range(epochs)", "rng.perm": "rng_of(k).perm"}
            | {
                "for _ in range(updates)": "rng_of = np.random.default_rng\nfor _ in range(updates)"
            },
            "not-shuffled",
            "In update 2",
        ),
        ("anneal", {"rng.random()": "0.5"}, "no-coin", "only `propose` draws"),
    ],
)
def test_a_wrong_value_is_told_what_it_is(name, edit, fault, said):
    finding = finding_on(name, edit)
    assert finding.mistake == fault
    assert said in finding.evidence
    assert 1 <= len(quoted(finding)) <= 3


def test_a_counter_that_is_set_back_and_a_flag_that_is_not_are_named():
    loop = f"while n < steps:{RESETTING}        n = 0\n    n += 1"
    assert "sets `n` back" in finding_on("linear_q_learning", f"{START}{loop}").evidence
    once = EPISODE.replace("s, ended, cut = env.reset()[0], False, False", "s = env.reset()[0]")
    loop = f"ended = cut = False\nwhile True:\n{once}"
    assert "is still True from the last" in finding_on("linear_q_learning", loop).evidence


def doubt_after(*calls):
    """Each call is what two arguments were, and what they should have been."""
    witness = Witness(doubt_after, "In round", 9)
    for got, wants in calls:
        witness.round += 1
        witness.compare("f", dict(zip("ab", got)), wants)
    return str(witness.doubt())


def test_the_right_numbers_in_another_shape_are_taken_for_nothing_else():
    x = np.arange(6.0).reshape(2, 3)
    want = Want(x, "the latest", alike=lambda: [Want(x, "the first")])
    said = doubt_after(([x.ravel()], [want]))
    assert "in another shape" in said
    assert "the first" not in said


def test_arguments_that_an_earlier_call_kept_apart_are_not_taken_for_each_other():
    right = [1.5, 2.5], [Want(1.5, "ours"), Want(2.5, "theirs")]
    wrong = [4.5, 4.5], [Want(3.5, "ours"), Want(4.5, "theirs")]
    assert "which is theirs" in doubt_after(wrong)
    assert "which is" not in doubt_after(right, wrong)
