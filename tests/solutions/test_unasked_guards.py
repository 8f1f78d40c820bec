"""Answers with a clip, a threshold or a special case that their task does not ask for."""

import pytest

from grading.authoring.checks import try_out
from grading.authoring.installed import load
from rl_helpers.checking import store


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("robot_positions", {"append(x)": "append(max(x, -10))"}),
        (
            "docking_scores",
            {"positions - docks[:, None]": "(positions - docks[:, None]).clip(-5, 5)"},
        ),
        ("noisy_forces", {"return forces + rng": "return forces.clip(-5, 5) + rng"}),
        ("limit_forces", "return forces.clip(-limit, limit).round(2)"),
        (
            "condition_on_rows",
            {"joint.sum(axis=1, keepdims=True)": "joint.sum(axis=1, keepdims=True).clip(1e-3)"},
        ),
        ("normal_density", {"z = ": "std = max(std, 0.01)\nz = "}),
        ("normal_density", {"(x - mean) / std": "np.clip((x - mean) / std, -4, 4)"}),
        ("cross_entropy", {"q[possible]": "q[possible].clip(1e-3)"}),
        ("cross_entropy", {"p > 0": "p > 1e-3"}),
        ("kl_divergence", {"p > 0": "p > 1e-3"}),
        ("kl_divergence", {"/ q[keep]": "/ q[keep].clip(1e-3)"}),
        (
            "gradient_ascent",
            {"alpha * gradient(path[-1])": "alpha * gradient(path[-1]).clip(-10, 10)"},
        ),
        ("gradient_ascent", {"range(max_steps)": "range(min(max_steps, 100))"}),
        ("gradient_ascent", {"range(max_steps)": "range(max(max_steps, 2))"}),
        ("normal_score", {"by_mean = ": "std = max(std, 0.1)\nby_mean = "}),
        (
            "normal_score",
            {"by_mean = ": "x = x.clip(mean - 15 * std, mean + 15 * std)\nby_mean = "},
        ),
        ("score_function_gradient", {"values[:, None]": "values[:, None].clip(-10, 10)"}),
        ("score_function_gradient", {"* scores": "* scores.clip(-10, 10)"}),
        ("logit_score", {"softmax(logits)": "softmax(logits).clip(1e-3, 1 - 1e-3)"}),
        ("enumerated_gradient", {"* payoffs": "* payoffs.clip(-10, 10)"}),
        ("estimator_variance", {"values[:, None]": "values[:, None].clip(-10, 10)"}),
        ("leave_one_out_gradient", {"values - baselines": "(values - baselines).clip(-10, 10)"}),
        ("reparameterised_gradient", {"std * z)": "std * z.clip(-3, 3))"}),
        ("lopsided_transitions", {"+= odds[turn]": "+= odds[turn] if odds[0] else 0.25"}),
        ("expected_rewards", {"P * R": "P * R.clip(-10, 10)"}),
        ("expected_rewards", {"P * R": "P * R * (P > 0.01)"}),
        (
            "expected_rewards",
            {"axis=-1)": "axis=-1) * (np.einsum('sas->sa', P) < 1).any(axis=1)[:, None]"},
        ),
        (
            "overnight_shop",
            {"sold = min": "if chance == 0:\n            break\n        sold = min"},
        ),
        ("act_from_policy", "return rng.choice(policy.shape[1], p=policy[state or -1])"),
        (
            "act_from_policy",
            "p = policy[state]\nreturn p.argmax() if p.max() > 0.85 else rng.choice(len(p), p=p)",
        ),
        ("record_episode", {"while True:": "for _ in range(100):"}),
        ("record_episode", {"float(reward)": "float(np.clip(reward, -1, 1))"}),
        ("trace_probability", {"p0[states[0]]": "p0[states[0]] or 1.0"}),
        (
            "trace_probability",
            {"return probability": "return probability if probability > 1e-8 else 0.0"},
        ),
        ("state_distribution", {"range(t)": "range(min(t, 3))"}),
        ("state_distribution", {"return p": "return p * (p > 1e-3)"}),
        ("returns_along_trace", {"rewards[t] +": "np.clip(rewards[t], -20, 20) +"}),
        (
            "value_from_traces",
            {"probabilities @ returns": "probabilities @ np.maximum(returns, -10)"},
        ),
        ("value_from_traces", {"gamma **": "(gamma or 1) **"}),
        ("policy_chain", {"policy[:, :, None] * P": "policy[:, :, None] * P * (P > 0.01)"}),
        ("q_from_v", {"gamma * v": "gamma * v.clip(-10, 10)"}),
        (
            "q_equation_residual",
            {"return right - q": "return (right - q) * (abs(right - q) > 1e-3)"},
        ),
        ("boat_value", {"u = (1": "gamma = min(gamma, 0.99)\nu = (1"}),
        (
            "optimality_residual",
            "d = q_from_v(P, R, v, gamma).max(axis=1) - v\nreturn d * (abs(d) > 1e-3)",
        ),
        ("best_action_sets", {"- tol": "- max(tol, 1e-3)"}),
        (
            "best_action_sets",
            "return q >= np.maximum(q.max(axis=1, keepdims=True) - tol, np.sort(q)[:, -2:-1])",
        ),
        ("greedy_actions", "return q.round(2).argmax(axis=1)"),
        ("error_bound", {"return gamma": "gamma = min(gamma, 0.99)\nreturn gamma"}),
        ("error_bound", {"np.abs(q_new - q_old).max()": "min(np.abs(q_new - q_old).max(), 10)"}),
        ("q_iteration", {".max() < tol": ".max() < tol and sweeps > 1"}),
        ("q_iteration", {".max() < tol": ".max() < max(tol, 1e-4)"}),
        ("improve_policy", {"q.argmax": "q.round(2).argmax"}),
        ("estimate_model", {"next_states), rewards)": "next_states), rewards.clip(-10, 10))"}),
        ("running_estimates", {"(target - estimate)": "np.clip(target - estimate, -10, 10)"}),
        ("epsilon_greedy_action", {"q == q.max()": "q > q.max() - 0.01"}),
        ("boltzmann_probabilities", {"/ tau": "/ max(tau, 1e-3)"}),
        ("boltzmann_probabilities", {"(q - q.max()) / tau": "np.maximum(q - q.max(), -50) / tau"}),
        ("optimistic_values", {"q + bonus": "np.maximum(q + bonus, -10)"}),
        ("q_learning_update", {"reward + gamma": "np.clip(reward, -5, 5) + gamma"}),
        ("monte_carlo_targets", {"rewards[t] +": "np.clip(rewards[t], -10, 10) +"}),
        ("monte_carlo_targets", {"if terminated": "if terminated or last_value < -10"}),
        ("stream_targets", {"rewards[t] +": "np.clip(rewards[t], -10, 10) +"}),
        ("stream_targets", {"g = next_values[t]": "g = next_values[t] or g"}),
        ("n_step_targets", {"values[t + m]": "np.clip(values[t + m], -10, 10)"}),
        ("n_step_bias", {"np.where(terminal,": "np.where(np.diag(P_pi) == 1,"}),
        ("n_step_bias", {"np.where(terminal,": "np.where(true_values == 0,"}),
        ("expected_sarsa_target", {"future = ": "epsilon = min(epsilon, 0.5)\nfuture = "}),
        ("expected_sarsa_target", {"future = ": "epsilon = min(epsilon, 1 - epsilon)\nfuture = "}),
        ("double_q_target", {"learning_row.argmax()": "learning_row.round(2).argmax()"}),
        ("bin_index", {"(high - low))": "(high - low) + 1e-3)"}),
        (
            "bump_features",
            {"bumps.sum(axis=1, keepdims=True)": "bumps.sum(axis=1, keepdims=True).clip(1e-3)"},
        ),
        ("bump_features", {"return bumps /": "bumps[bumps < 1e-3] = 0\nreturn bumps /"}),
        ("semi_gradient_step", {"reward + gamma": "np.clip(reward, -5, 5) + gamma"}),
        ("semi_gradient_step", {"x_next @ phi": "abs(x_next) @ phi"}),
        ("dqn_gradient", {".max(axis=1)": ".max(axis=1).clip(-10, 10)"}),
        ("step_scores", {"features @ theta": "np.clip(features @ theta, -20, 20)"}),
        (
            "whole_return_gradient",
            {"(discounts @ rewards)": "np.clip(discounts @ rewards, -20, 20)"},
        ),
        ("reward_to_go_gradient", {"rewards[t] +": "np.clip(rewards[t], -10, 10) +"}),
        ("reinforce_weights", {"rewards[i] +": "np.clip(rewards[i], -10, 10) +"}),
        ("reinforce_loss", {"weights * chosen": "weights.clip(-10, 10) * chosen"}),
        (
            "masked_softmax",
            {"z = np.where(legal,": "z = np.where(legal | (legal.sum(axis=1) < 2)[:, None],"},
        ),
        ("masked_softmax", {"-np.inf": "logits[~legal].min() - 1e9"}),
        ("masked_softmax", {"-np.inf": "-5000"}),
        ("masked_softmax", {"-np.inf": "logits - 2000"}),
    ],
)
def test_they_fail(name, edit):
    check = store.find(name)
    assert not try_out(load(check.lesson), check, edit).passed
