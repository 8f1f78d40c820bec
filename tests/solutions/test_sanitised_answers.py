"""Answers that clip, floor or assume what their task leaves open."""

import pytest
from edited import verdict_on_edit

from rl_helpers.checking import store

EDITS = {
    "baseline_moments": {"- baseline": "- (baseline or policy @ returns)"},
    "actor_critic_loss": {
        "forward(critic, states)[:, 0]": "np.squeeze(forward(critic, states))[:len(states)]"
    },
    "episode_weights": {"(episode.rewards,": "(episode.rewards.clip(-5, 5),"},
    "entropy_loss": {"-beta *": "-(beta or 0.01) *"},
    "gae_advantages": {"return advantages": "return advantages.clip(-10, 10)"},
    "standardise_weights": {"return (": "return ((", "1e-8)": "1e-8)).clip(-3, 3)"},
    "population_returns": {"repeat(population": "repeat(abs(population)"},
    "sample_population": {"mean + std *": "mean + np.maximum(std, 0.1) *"},
    "select_elites": {"argsort(returns)": "argsort(returns.round(1))"},
    "refit_gaussian": {", min_std)": ", min_std or 1e-3)"},
    "acceptance_probability": {"/ tau": "/ max(tau, 1e-3)"},
    "anneal": {"in temperatures": "in sorted(temperatures, reverse=True)"},
    "steps_to_settle": {"<= tolerance": "<= tolerance + 1e-3"},
    "safe_steps": {"return np.sum": "return horizon if error < 1e-3 else np.sum"},
    "guided_behaviour": {"q == q.max()": "q >= q.max() - 1e-3"},
    "importance_estimate": {"ratios * outcomes": "ratios * outcomes.clip(-10, 10)"},
    "ppo_batch": {"(stretch.rewards,": "(stretch.rewards.clip(-5, 5),"},
    "replay_transitions": {"(target - q[s, a])": "np.clip(target - q[s, a], -10, 10)"},
    "curious_transition": {"(now - last)": "min(now - last, 100)"},
    "fit_changes": {"- states)": "- states).clip(-10, 10)"},
    "imagine_paths": {"path[-1], actions)": "path[-1], actions).clip(-10, 10)"},
    "importance_weights": {
        "return ratios.cumprod(axis=1)": "return ratios.cumprod(axis=1).clip(0, 100)"
    },
    "ordinary_terms": {"returns = rewards": "returns = rewards.clip(-5, 5)"},
    "exact_bias_and_variance": {
        "chances @ (terms - mean)": "chances @ (terms.clip(-10, 10) - mean)"
    },
    "doubly_robust_terms": {"(weights, deltas,": "(weights, deltas.clip(-10, 10),"},
    "pessimistic_sweep": {"logged_sweep(q,": "logged_sweep(np.maximum(q, floor),"},
    "advantage_weighted_policy": {"== 0]": "< 1e-8]"},
    "soft_values": {"/ beta": "/ max(beta, 0.05)", "beta * np": "max(beta, 0.05) * np"},
    "soft_sweep": {
        "mdp.terminal, 0": "mdp.terminal | (mdp.P[range(len(q)), :, range(len(q))] == 1).all(1), 0"
    },
    "soft_policy_values": {"(mdp.terminal,": "((mdp.P.diagonal(0, 0, 2) == 1).all(0),"},
    "squashed_log_density": {"/ np.exp(log_std)": "/ np.exp(np.clip(log_std, -5, 2))"},
    "sac_actor_loss": {"np.exp(log_std) * z": "np.exp(log_std) * z.clip(-2, 2)"},
    "sac_targets": {"next_states, z)": "next_states, z.clip(-2, 2))"},
    "tuned_temperature": {"return beta *": "return (beta > 1e-3) * beta *"},
    "sac_update": {"setup.target_entropy": "-z.shape[1]"},
    "reply_log_probs": {"return np.sum(chosen": "return np.sum(np.log(np.exp(chosen) + 1e-12)"},
    "tilted_policy": {"reference > 0": "reference > 1e-8"},
    "kl_estimator_moments": {
        "np.log(policy / reference)": "np.log(policy / reference).clip(-5, 5)"
    },
    "rloo_advantages": {"beta * log_ratios": "beta * log_ratios.clip(-5, 5)"},
    "dpo_loss": {"- reference_logs": "- reference_logs.clip(-20)"},
    "grpo_advantages": {"centred /": "centred.clip(-5, 5) /"},
    "grpo_prompt_weight": {"spread = 0.0": "spread = 0.0; p = min(max(p, 0.01), 0.99)"},
    "grid_argmax": {"q(candidates).argmax()": "np.maximum(q(candidates), -100).argmax()"},
    "regulator_q": {"(A - B * gain)": "(A - B * abs(gain))"},
    "gain_gradient": {"-gain * s": "np.clip(-gain * s, -5, 5)"},
    "dpg_targets": {"0, future)": "0, np.minimum(future, 0))"},
    "fit_mass": {"(x @ x)": "max(x @ x, 0.1)"},
    "logistic_gradient": {"softmax_rows(X @ W + b)": "softmax_rows((X @ W + b).clip(-10, 10))"},
    "step_size_limit": {"return 2 / curvatures.max()": "return min(1, 2 / curvatures.max())"},
    "minibatch_gradient": {"@ errors": "@ errors.clip(-30, 30)"},
    "negamax": {"max(-": "max(-999, max(-", "in options)": "in options))"},
    "uct_scores": {"q + bonus": "q.clip(-1, 1) + bonus"},
    "back_up": {"value = -value": "value = -np.clip(value, -1, 1)"},
    "tree_search": {"evaluate(leaf)": "np.clip(evaluate(leaf), -1, 1)"},
    "per_decision_terms": {"* rewards)": "* rewards.clip(-5, 5))"},
    "alpha_beta": {"for after in": "lower = max(lower, -999)\nfor after in"},
    "nearest_neighbour": {"distances.argmin": "distances.round(2).argmin"},
    "effective_sample_size": {
        "if not whole": "whole_weights = whole_weights.clip(0, 1000)\nif not whole"
    },
}


@pytest.mark.parametrize("name", EDITS)
def test_some_cases_fail_them_but_not_all(name):
    check = store.find(name)
    verdict = verdict_on_edit(name, EDITS[name])
    assert 0 < int(verdict.finding.summary.split()[0]) < len(check.task.calls)
