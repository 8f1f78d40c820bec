"""Wrong answers as students write them, and what they are told."""

import itertools
import linecache
import re
import textwrap
from types import SimpleNamespace

import numpy as np
import pytest

from grading.authoring.installed import load
from grading.authoring.lesson import _execute
from rl_helpers.checking import budget, store
from rl_helpers.explaining import failure, repair, verdicts
from rl_helpers.explaining.apart import apart
from rl_helpers.explaining.verdicts import verdict_on
from rl_helpers.student import notebook, progress

SWEEP = "(P * (R + gamma * q.max(axis=1))).sum(axis=2)"


@pytest.fixture(autouse=True)
def _strict_and_untimed(monkeypatch):
    """Loops are stopped by their turns alone, and a search has all the time that it needs."""
    monkeypatch.setattr(verdicts, "STRICT", True)
    monkeypatch.setattr(failure, "SECONDS", 60)
    for name in ("UNTOUCHED", "STUCK", "RESTLESS", "RECURSING"):
        monkeypatch.setattr(budget, name, (getattr(budget, name)[0], 0))


def notebook_with(name, body):
    """The solved lesson, with this body from line 2 of the function's cell."""
    lesson, namespace = load(store.find(name).lesson), {"__name__": "__main__"}
    for cell in lesson.of_role("given", "solution").values():
        _execute(cell.source, namespace)
    code = namespace[name].__code__
    parameters = ", ".join(code.co_varnames[: code.co_argcount])
    lines = textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
    _execute(f"def {name}({parameters}):\n{lines}", namespace)
    return namespace


def finding(name, body):
    namespace = notebook_with(name, body)
    code = namespace[name].__code__
    verdict = verdict_on(name, namespace)
    assert namespace[name].__code__ is code
    assert verdict.state == verdict_on(name, namespace, explained=False).state
    return verdict.finding


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("n = 0\nwhile n < 3:\n    m = n + 1", ["assigns to `n`.", "`m`, which nothing reads"]),
        ("while True:\n    pass", ["no `break`"]),
        ("n = 1\nwhile n != 0:\n    n += 2", ["`n` kept changing"]),
        ("d = 1\nfor _ in range(10**9):\n    if d < tol:\n        break", ["assigns to `d`."]),
        ("n, d = 10**6, 1\nfor _ in range(n):\n    if d < tol:\n        break", ["to `d`."]),
        ("for _ in range(int(1e3 / tol**2)):\n    pass", ["line 2 would go round at least 10^"]),
        ("for i in range(10**5):\n    for j in range(10**5):\n        pass", ["10^10 times"]),
        ("n = 0\nwhile n < 3:\n    if n:\n        continue\n    n += 1", ["`continue` on line 5"]),
        ("return [i for i in range(10**5) for j in range(10**5)]", ["10^10 times"]),
        ("for i in range(10**5):\n    x = sum(j for j in range(10**5))", ["10^10 times"]),
        ("return next(t for t in range(10**9) if tol < 0)", ["depends on `tol`"]),
        ("import itertools\nreturn [t for t in itertools.count()]", ["line 3 was stopped"]),
        ("n = len(P)\ni = 0\nwhile i < n:\n    i = i * 2", ["hand on to the next"]),
        ("xs = []\nwhile len(xs) < 2:\n    if not xs:\n        xs.append(1)", ["on line 4 holds"]),
        ("n = 0\nwhile n < 3 or tol > 0:\n    n += 1", ["either condition"]),
        ("xs = [1]\nwhile xs:\n    if tol < 0:\n        xs.append(1)", ["takes anything out"]),
        (
            "t = 0\nwhile t < 99:\n    t += 1\n    if t > 6:\n        t = 0",
            ["Line 6 sets `t` back"],
        ),
        ("xs = [1]\nfor x in xs:\n    xs.append(x)", ["add to what it loops over"]),
        (
            "while 1:\n    try:\n        while 1:\n            pass\n    except:\n        pass",
            ["line 4"],
        ),
        (
            """
            q, change = np.zeros(P.shape[:2]), 1.0
            while change > tol:
                new = q_sweep(P, R, q, gamma)
                change = abs(new - q).max()
            """,
            ["assigns to `q`."],
        ),
    ],
)
def test_an_endless_loop_gets_a_verdict(body, words, monkeypatch):
    monkeypatch.setattr(failure, "SECONDS", 0)
    found = finding("q_iteration", body)
    assert found.mistake == "endless"
    assert all(part in found.diagnosis for part in words), found.diagnosis


def test_a_long_loop_with_a_bound_is_not_stopped_however_slow_the_machine():
    body = f"n = 0\nwhile n < (50_000 if len(q) < 3 else 0):\n    n += 1\nreturn {SWEEP}"
    assert finding("q_sweep", body).passed


@pytest.mark.parametrize(
    "loops",
    [
        "for i in range(10**12):\n    if i == 3:\n        break",
        "for i in range(10**4):\n    if i == 0:\n        for j in range(10**4):\n            pass",
        "try:\n    for i in range(10**12):\n        [0][i]\nexcept IndexError:\n    pass",
        "any(i > 3 for i in range(10**12))",
        "[j for i in range(10**4) if not i for j in range(10**4)]",
        "[[j for j in range(10**4)] if not i else 0 for i in range(10**4)]",
        "for i in range(10**4):\n    pass\nfor j in range(10**4):\n    pass",
    ],
)
def test_huge_ranges_that_are_cut_short_pass(loops):
    assert finding("q_sweep", f"{loops}\nreturn {SWEEP}").passed


@pytest.mark.parametrize(
    "recursion",
    [
        "def f(n):\n    return n and f(n - 1) + f(n - 1)\nf({})",
        "def f(n):\n    yield from (x for _ in 'ab' if n for x in f(n - 1))\n[*f({})]",
        "def f(n):\n    return n and g(n) + g(n)\ndef g(n):\n    return f(n - 1)\nf({} - 1)",
        "if gamma >= 2:\n    return [q_sweep(P, R, q, gamma - 1) for _ in 'ab' if gamma > 2]\n"
        "q_sweep(P, R, q, {})",
    ],
)
def test_a_recursion_is_stopped_by_its_count_of_calls(recursion, monkeypatch):
    monkeypatch.setattr(budget, "RECURSING", (1000, 0))
    monkeypatch.setattr(failure, "SECONDS", 0)
    found = finding("q_sweep", f"{recursion.format(60)}\nreturn {SWEEP}")
    assert found.mistake == "endless"
    assert "more than 1,000 calls" in found.diagnosis
    # The count starts afresh at each outermost call.
    assert finding("q_sweep", f"{recursion.format(8)}\nreturn {SWEEP}").passed


def test_a_stale_source_is_not_run_in_place_of_the_function():
    namespace = notebook_with("q_sweep", f"for _ in [1]:\n    return {SWEEP}")
    file = namespace["q_sweep"].__code__.co_filename
    lines = ["def q_sweep(P, R, q, gamma):\n", "    for _ in [1]:\n", "        return 0\n"]
    linecache.cache[file] = (1, None, lines, file)
    assert verdict_on("q_sweep", namespace).passed


@pytest.mark.parametrize(
    "noise",
    [
        "np.random.uniform(-wobble, wobble, forces.shape)",
        "np.random.default_rng().uniform(-wobble, wobble, forces.shape)",
        "np.random.default_rng(3).uniform(-wobble, wobble, forces.shape)",
        "np.array([__import__('random').uniform(-wobble, wobble) for _ in forces])",
    ],
)
def test_draws_from_elsewhere_fail(noise):
    assert finding("noisy_forces", f"return forces + {noise}").mistake == "other-generator"


def test_a_default_generator_that_is_not_used_passes():
    body = (
        "rng = rng or np.random.default_rng()\n"
        "return forces + rng.uniform(-wobble, wobble, forces.shape)"
    )
    assert finding("noisy_forces", body).passed


def test_code_above_a_leftover_raise_is_started():
    assert finding("q_sweep", "v = 1\nraise NotImplementedError()").mistake == "leftover-raise"
    assert finding("q_sweep", "raise NotImplementedError()").summary == "not started."


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("if q > 0:\n    return q", "need one True or False"),
        ("return P + q[:1, :1].repeat(7)", "do not fit together"),
        ("return np.min(q, q)", "for the axis"),
        ("import math\nreturn math.exp(q)", "takes a single number"),
        ("return q[len(q) / 2]", "must be an integer"),
        ("return q[len(q)]", "runs from 0 to 1"),
        ("return q(0)", "Round brackets"),
        ("xs = [].append(1)\nreturn xs[0]", "`append` returned nothing on line 2"),
        ("return gama", "Did you mean `gamma`?"),
        ("return q.append(1)", "belongs to lists"),
        ("return q @ q", "matrix product"),
        ("return {1} + (2,)", "A set has no `+`"),
        ("return max(q, axis=1)", "Python's own `max`"),
        ("return q.max(1).values", "belongs to PyTorch"),
        ("for x in q[0]:\n    q[x]", "line 2 goes through the entries of `q[0]`"),
        ("n = len(q) / 2\nreturn q[n]", "`/` gives a float"),
        ("b = (q[0],) * 7\nn = len(b)\nreturn q.reshape(n)", "counts the 7 arrays"),
        ("return np.finfo(float)['eps']", "is an attribute"),
        ("return error_bound(q)", "takes `(q_old, q_new, gamma)`"),
        ("try:\n    return q[9999]\nexcept:\n    return q", "which your `except` hides"),
    ],
)
def test_a_crash_gets_its_cause(body, words, monkeypatch):
    monkeypatch.setattr(failure, "SECONDS", 0)  # no search for a line
    found = finding("q_sweep", body)
    assert words in found.diagnosis
    assert "[[" not in found.evidence


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("s, _ = env.reset()\ns, r, done, info = env.step(act(s))", "returns five things"),
        ("s = env.reset()\nreturn np.zeros(99)[s]", "`reset` returns a pair"),
    ],
)
def test_the_old_gym_is_recognised(body, words, monkeypatch):
    monkeypatch.setattr(failure, "SECONDS", 0)
    assert words in finding("record_episode", body).diagnosis


@pytest.mark.parametrize(
    ("body", "untrue"),
    [
        ("return {} * (2,)", "NumPy arrays"),
        ("return 'a' + 1", "joins a list"),
        ("return np.max(q, 5)", "np.maximum"),
        ("return q[gamma]", "even when"),
        ("return size", "`np.`"),
        ("return 0.0 ** -1", "divides"),
        ("x = [[1, 2]]\nreturn x(0)", "network"),
        ("return max(list(q))", "Tuples"),
        ("x = q > 0\nx += 1", "fractions"),
        ("return np.linalg.cholesky(-np.eye(2))", "inverse"),
        ("return {{1}: 2}", "list or array"),
    ],
)
def test_a_crash_gets_no_cause_that_its_values_do_not_show(body, untrue, monkeypatch):
    monkeypatch.setattr(failure, "SECONDS", 0)
    found = finding("q_sweep", body)
    assert found.mistake == "exception"
    assert untrue not in found.diagnosis


def test_an_expression_that_has_the_wrong_number_by_chance_is_not_worked(monkeypatch):
    monkeypatch.setattr(failure, "SECONDS", 0)
    body = "n = 3 + 4\nx = 2.0 * 3.5\nreturn np.full((len(q), q.shape[n - 6]), x)"
    assert "On line 3, result[0, 0] comes from 2.0 * 3.5" in finding("q_sweep", body).evidence


def test_an_endless_loop_is_searched_for_its_faulty_line(monkeypatch):
    monkeypatch.setattr(repair, "GLANCE", 0.02)
    body = f"n = 0\nwhile n < 2:\n    n *= 1\nreturn {SWEEP} * n / 2"
    found = finding("q_sweep", body)
    assert found.mistake == "endless"
    assert "One small change to line 4" in found.diagnosis


@pytest.mark.parametrize(
    "loop",
    ["[0 for i in range(10**6) for j in range(10**6)]", "for i in range(10**12):\n    pass"],
)
def test_the_search_of_an_endless_function_ends(loop, monkeypatch):
    monkeypatch.setattr(failure, "SECONDS", 0.3)
    assert finding("q_sweep", f"{loop}\nreturn q").mistake == "endless"


@pytest.mark.parametrize(
    ("name", "body", "words"),
    [
        (
            "fit_changes",
            "a = features.T @ features + ridge\n"
            "return np.linalg.pinv(a) @ features.T @ (next_states - states)",
            "One small change to line 2",
        ),
        (
            "grpo_advantages",
            "s = np.sqrt(rewards.var(1)[:, None] + eps)\n"
            "return (rewards - rewards.mean(1)[:, None]) / s",
            "One small change to line 2",
        ),
        (
            "mean_and_std",
            "m = v = 0\nfor a, b in zip(p, f):\n    m += a * b\n    v += a * (b - m) ** 2\n"
            "return m, v**0.5",
            "line 5 stood somewhere else",
        ),
    ],
)
def test_a_missing_idiom_is_one_change(name, body, words):
    assert words in finding(name, body).diagnosis


LOOPS = """
    new = np.zeros(q.shape)
    for s in range(len(q)):
        for a in range(q.shape[1]):
            total = 0
            for t in range(len(q)):
                total += P[s, a, t] * (R[s, a, t] + gamma * max(q[t]))
            new[s, a] = total
    return new
"""


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("t in range(len(q))", "t in range(1, len(q))", 6),
        ("R[s, a, t]", "R[t, a, s]", 7),
        (
            "        for a in range(q.shape[1]):\n            total = 0",
            "        total = 0\n        for a in range(q.shape[1]):",
            4,
        ),
    ],
)
def test_the_faulty_line_is_quoted_and_its_mending_is_not(old, new, line):
    found = finding("q_sweep", LOOPS.replace(old, new))
    assert f"in q_sweep, line {line}:" in found.evidence
    assert found.evidence.count("in q_sweep") <= 2
    assert old not in found.diagnosis + found.evidence


def test_a_line_that_no_edit_mends_is_found_by_its_numbers(monkeypatch):
    monkeypatch.setattr(failure, "SECONDS", 0)
    body = "v = q.max(axis=1)\nw = np.sin(np.cos(v))\nreturn (P * (R + gamma * w)).sum(axis=2)"
    assert "first appear on line 3" in finding("q_sweep", body).diagnosis


@pytest.mark.parametrize(
    "body",
    [
        "return (P * (R + gamma * np.sin(q[:, 0]))).sum(axis=2)",
        "return np.mean(P * R, axis=-1) - np.exp(-gamma * q) / 3",
        "return (P * R)[:, 0] @ np.maximum(q, -0.5) - gamma",
        LOOPS.replace("max(q[t])", "np.sin(q[t, 0])"),
    ],
)
def test_the_first_wrong_entry_is_worked_with_its_numbers(body, monkeypatch):
    monkeypatch.setattr(failure, "SECONDS", 0)
    *_, opening, working, result = finding("q_sweep", body).evidence.splitlines()
    assert "result[0, 0] comes from" in opening
    got, expected = map(float, re.fullmatch(r"  = (\S+), where (\S+) is expected", result).groups())
    names = {"sum": lambda *x: sum(x), "mean": lambda *x: np.mean(x), "maximum": max, "exp": np.exp}
    assert " * " in working
    assert eval(working.removeprefix("  = "), names) == pytest.approx(got, rel=1e-4)
    assert got != pytest.approx(expected, rel=1e-4)


def test_an_unrelated_value_error_is_not_taken_for_a_known_nan(monkeypatch):
    monkeypatch.setattr(failure, "SECONDS", 0)
    assert finding("logged_sweep", "a, b = 1, 2, 3").mistake == "exception"


def test_deleting_a_line_that_crashes_is_not_offered_as_half_a_repair(monkeypatch):
    monkeypatch.setattr(failure, "SECONDS", 2)
    body = """
        g = 0
        for i in range(len(values)):
            others = values.copy()
            others.remove(values[i])
            g = g + (values[i] - np.mean(others)) * scores[i]
        return g / len(values)
    """
    assert "would remain" not in finding("leave_one_out_gradient", body).diagnosis


def test_a_bracket_that_takes_in_too_much_is_one_change():
    body = """
        top = q.max(axis=1)
        total = np.exp((q - top[:, None]) / beta).sum(axis=1)
        return beta * (top + np.log(total))
    """
    assert "One small change to line 4 would" in finding("soft_values", body).diagnosis


def test_a_changed_argument_is_traced_to_its_line():
    assert "Line 3 does it" in finding("q_sweep", f"x = {SWEEP}\nR += 1\nreturn x").diagnosis


def test_a_view_that_is_taken_for_a_copy_is_pointed_out():
    said = finding("q_sweep", f"new = q[:]\nnew[:] = {SWEEP}\nreturn new").diagnosis
    assert "also changes its argument `q`. Line 3 does it. Line 2 makes no copy" in said


def test_a_changed_dict_is_traced_to_its_line():
    body = """
        r, s_next, done, last = model.setdefault((s, a), (0.0, s, False, 0))
        return s, a, r + kappa * (now - last) ** 0.5, s_next, done
    """
    assert finding("curious_transition", body).diagnosis.endswith("Line 2 does it.")


@pytest.mark.parametrize("idle", ["v * gamma", "np.multiply(v, gamma)", "v.clip(0, 1)"])
def test_a_value_that_is_kept_nowhere_is_pointed_out(idle):
    body = f"v = q.max(axis=1) + 1\n{idle}\nreturn (P * (R + v)).sum(axis=2)"
    assert "Line 3 works out a new value" in finding("q_sweep", body).diagnosis


@pytest.mark.parametrize(
    "busy", ["print(v)", "v.sort()", "np.add(v, 1, out=v)", "[1].pop()", "[v].pop()[0]"]
)
def test_a_call_that_has_an_effect_is_not(busy, monkeypatch):
    monkeypatch.setattr(failure, "SECONDS", 0)
    body = f"v = q.max(axis=1) + 1\n{busy}\nreturn (P * (R + v)).sum(axis=2)"
    assert "keeps it nowhere" not in finding("q_sweep", body).diagnosis


@pytest.mark.parametrize(
    ("result", "words"),
    [
        ("abs(positions[:, -1] - docks)", "`result[0]` does not depend on `positions[0, 0]`"),
        ("abs(positions - docks[:, None]).sum(1).cumsum()", "`result[1]` depends on `positions[0"),
        ("abs(positions - docks.round()[:, None]).sum(1)", "in `docks`, and yours does not"),
    ],
)
def test_a_wrong_dependence_on_the_inputs_is_named(result, words, monkeypatch):
    monkeypatch.setattr(failure, "SECONDS", 0)
    assert words in finding("docking_scores", f"return -{result} - 0.01").diagnosis


def test_the_line_that_feeds_a_strange_one_is_quoted_and_the_setting_up_is_not(monkeypatch):
    monkeypatch.setattr(failure, "SECONDS", 0)
    body = """
        S, A = P.shape[:2]
        Q = np.zeros((S, A))
        for s, a in np.ndindex(S, A):
            lands = P[s, a].argmin()
            Q[s, a] = R[s, a, lands] + gamma * v[lands]
        return Q
    """
    found = finding("q_from_v", body)
    assert "cannot tell just where" in found.diagnosis
    assert {5} <= {*map(int, re.findall(r"line (\d+):", found.evidence))} <= {4, 5, 6}


def test_a_result_that_is_only_an_argument_is_not_taken_for_two_mistakes(monkeypatch):
    monkeypatch.setattr(failure, "SECONDS", 0)
    assert finding("grid_argmax", "return low").diagnosis.startswith("Your result is always just")


def test_two_mistakes_in_different_parts_of_a_hand_answer_are_both_named():
    lesson = load("08_function_approximation")
    name = "table_sizes_by_hand"
    (exercise,) = (x for x in lesson.exercises if x.name == name)
    right = lesson.namespace[name]()
    wrong = {x.name: lesson.namespace_with(name, x.code)[name]() for x in exercise.mistakes}
    one, other = (next(x for x in wrong if wrong[x][1 - i] == right[1 - i]) for i in (0, 1))
    found = finding(name, f"return {wrong[one][0]}, {wrong[other][1]}")
    assert {*found.mistake.split("+")} == {one, other}


def test_a_column_broadcast_against_a_vector_is_named(monkeypatch):
    monkeypatch.setattr(failure, "SECONDS", 0)
    body = f"return {SWEEP} + np.mean(q[:, :1] - q[:, 0]) + 1"
    assert "Line 2 combines a column" in finding("q_sweep", body).diagnosis


def test_an_unused_argument_is_named(monkeypatch):
    monkeypatch.setattr(failure, "SECONDS", 0)
    assert "never uses `gamma`." in finding("q_sweep", "return (P * R).max(axis=2) + q").diagnosis


def test_right_numbers_in_the_wrong_places_are_named(monkeypatch):
    monkeypatch.setattr(failure, "SECONDS", 0)
    said = finding("q_sweep", f"return {SWEEP}.T.reshape(q.shape)").diagnosis
    assert "the right numbers, but in another order" in said


def test_a_constant_factor_is_named(monkeypatch):
    monkeypatch.setattr(failure, "SECONDS", 0)
    assert "always 3 times the right one" in finding("q_sweep", f"return 3 * {SWEEP}").diagnosis


def test_two_known_mistakes_at_once_are_both_named():
    lesson = load("05_q_iteration")
    (exercise,) = (x for x in lesson.exercises if x.name == "q_iteration")
    stored = {pair.names for pair in store.find("q_iteration").clues.pairs}
    named = 0
    for one, other in itertools.combinations(exercise.mistakes, 2):
        if {one.name, other.name} == {"count-one-short", "stops-on-bound"}:
            assert (one.name, other.name) in stored
            namespace = lesson.namespace_with("q_iteration", one.code | other.code)
            found = verdict_on("q_iteration", namespace).finding
            assert found.diagnosis == f"{apart(one.diagnosis)}\n\n{apart(other.diagnosis)}"
            assert "is right" not in found.diagnosis
            named += found.mistake == f"{one.name}+{other.name}"
    assert named == 1


def test_a_loss_that_loops_passes_with_its_factor():
    body = """
        return beta * sum(np.sum(np.exp(row) * row) for row in log_softmax(logits)) / len(logits)
    """
    found = finding("entropy_loss", body)
    assert (found.passed, found.mistake) == (True, "slow")
    assert not verdict_on("entropy_loss", load("10_actor_critic").namespace).finding.diagnosis


def test_a_demo_does_not_repeat_a_slow_pass_until_the_function_changes(monkeypatch):
    monkeypatch.setattr(notebook, "WORTH_KEEPING", -1)
    monkeypatch.setattr(notebook, "_slow_passes", {})
    namespace = notebook_with("q_sweep", f"calls.append(1)\nreturn {SWEEP}")
    namespace |= {"calls": [], "solved": notebook.solved}
    for _ in range(2):
        assert eval("solved('q_sweep')", namespace)
    assert len(namespace["calls"]) == len(store.find("q_sweep").task.calls)
    _execute("def q_sweep(P, R, q, gamma):\n    return q", namespace)
    assert not eval("solved('q_sweep')", namespace)


def test_the_stored_cases_stay_small():
    assert sum(path.stat().st_size for path in store.VISIBLE.rglob("*.json")) < 10e6


def test_a_slow_check_shows_its_progress_and_the_verdict_takes_its_place(monkeypatch):
    shown = []
    handle = SimpleNamespace(update=lambda bundle, raw: shown.append(bundle["text/plain"]))
    monkeypatch.setattr("IPython.get_ipython", lambda: SimpleNamespace(kernel=None))
    monkeypatch.setattr("IPython.display.display", lambda *_, **__: handle)
    monkeypatch.setattr(progress, "AFTER", 0)
    monkeypatch.setattr(progress, "EVERY", 0)
    namespace = notebook_with("q_sweep", f"for _ in range(3):\n    pass\nreturn {SWEEP}")
    eval("check('q_sweep')", namespace | {"check": notebook.check})
    assert "turn 2 of 3" in shown[0]
    assert shown[-1].startswith("✓")


def test_an_infinity_that_was_passed_in_is_not_put_down_to_arithmetic():
    found = finding("alpha_beta", "return lower if game.successors(state) else 0.0")
    assert found.diagnosis.startswith("The result holds nan or inf.")
    assert "division" not in found.diagnosis


def test_a_way_round_a_crash_does_not_get_a_sound_line_blamed():
    body = """
    weights, to_go = np.zeros(len(rewards)), 0.0
    for i in reversed(range(len(rewards))):
        last_of_episode = times[i + 1] == 0
        if last_of_episode:
            to_go = 0.0
        to_go = rewards[i] + gamma * to_go
        weights[i] = gamma ** times[i] * to_go
    return weights
    """
    found = finding("reinforce_weights", body)
    assert found.diagnosis.startswith("Line 4 raised IndexError.")
    assert "line 5" not in found.evidence
