"""Answers that are right but for a corner of their task."""

import pytest
from edited import finding_on

from rl_helpers.checking import store

SOLVE = "np.linalg.solve(np.eye(len(r_pi)) - gamma * P_pi, {})"


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("limit_forces", "return np.where(forces == -limit, limit, forces.clip(-limit, limit))"),
        ("solve_bellman", "return " + SOLVE.format("r_pi * (np.diag(P_pi) < 1)")),
        (
            "solve_bellman",
            "v = r_pi\nfor _ in range(500):\n    v = r_pi + gamma * P_pi @ v\nreturn v",
        ),
        ("greedy_actions", "return np.maximum(q, -1000).argmax(axis=1)"),
        ("bounded_action", "return (high + low + (abs(high) + abs(low)) * np.tanh(z)) / 2"),
        (
            "reinforce_loss",
            "p = np.exp(log_softmax(logits))[np.arange(len(actions)), actions]\n"
            "return -np.sum(weights * np.log(p)) / n_episodes",
        ),
        ("sample_trip_times", {"return rng": "return abs(rng", "distances))": "distances)))"}),
        ("gaussian_log_policy", {"return np.sum(": "return -abs(np.sum(", "axis=1)": "axis=1))"}),
        ("regression_nll", {"return ": "return abs(", "pi) / 2)": "pi) / 2))"}),
        ("dpg_actor_loss", {"-np.mean(": "abs(np.mean(", "chosen))": "chosen)))"}),
        ("tree_search", {"if game.successors(leaf)": "if len(game.successors(leaf)) > 1"}),
    ],
)
def test_the_corner_fails_them(name, body):
    check = store.find(name)
    assert finding_on(name, body).summary.startswith(f"{len(check.task.calls) - 1} of")
