"""A loop is told where it first goes astray."""

import re

import pytest
from edited import finding_on

from grading.authoring.checks import try_out
from grading.authoring.installed import load
from rl_helpers.checking import store


@pytest.mark.parametrize(
    ("name", "wrong", "fault"),
    [
        ("linear_q_learning", "resets-every-step", "early-reset"),
        ("linear_q_learning", "one-step-short", "too-few-steps"),
        ("linear_q_learning", "too-many-steps", "too-many-steps"),
        ("linear_q_learning", "learns-at-episode-ends", "too-few-updates"),
        ("linear_q_learning", "acts-on-first-weights", "stale-parameters"),
        ("linear_q_learning", "greedy-at-the-end", "other-setting"),
        ("linear_q_learning", "last-step-unlearned", "too-few-updates"),
        ("linear_q_learning", "finishes-its-episode", "too-many-steps"),
        ("linear_q_learning", "state-not-advanced", "state-not-advanced"),
        ("linear_q_learning", "first-state-ignored", "reset-state-dropped"),
        ("learn_frozen_lake", "integer table", "whole-table"),
        ("learn_frozen_lake", "never explores", "unexplored"),
        ("train_dqn", "renewed-only-when-learning", "targets-stale"),
        ("train_dqn", "never-renewed-when-learning", "targets-stale"),
        ("train_dqn", "learns-a-step-early", "other-schedule"),
        ("train_dpg", "renewed-a-round-late", "targets-move"),
        ("reinforce", "never-explores", "always-likeliest"),
        ("gaussian_reinforce", "shared-noise", "shared-noise"),
        ("train_dqn", "resets-every-step", "early-reset"),
        ("train_dqn", "one-step-short", "too-few-steps"),
        ("train_dqn", "learns-too-seldom", "too-few-updates"),
        ("train_dqn", "new-adam-each-step", "optimiser-renewed"),
        ("train_dqn", "never-forgets", "other-replay"),
        ("train_dqn", "other-batch-size", "other-replay"),
        ("train_dqn", "never-renewed", "targets-stale"),
        ("train_dqn", "no-target-network", "targets-move"),
        ("train_dqn", "returns-target-network", "returns-other"),
        ("train_dpg", "never-renewed", "targets-stale"),
        ("train_dpg", "never-frozen", "targets-move"),
        ("train_dpg", "actor-follows-frozen", "frozen-in-loss"),
        ("learn_to_aim", "sign-flipped", "aim-descends"),
        ("learn_to_aim", "no-baseline", "no-baseline"),
        ("learn_to_aim", "samples-at-the-first-aim", "aim-stays"),
        ("cross_entropy_method", "old-elites", "other-elites"),
        ("gaussian_reinforce", "first-std", "other-noise"),
        ("gaussian_reinforce", "mean-over-steps", "scaled-gradient"),
        ("learn_to_aim", "own-step-size", "other-aim"),
        ("train_dqn", "same-seed", "same-seed"),
        ("train_dpg", "new-replay", "replay-forgets"),
        ("train_dpg", "no-noise", "other-noise"),
        ("ppo", "inlined-summed", "scaled-gradient"),
        ("reinforce", "one-update-short", "steps-miscounted"),
        ("reinforce", "new-adam-each-step", "optimiser-renewed"),
        ("gaussian_reinforce", "two-steps-a-batch", "batch-reused"),
        ("episodic_actor_critic", "first-actor", "stale-parameters"),
        ("episodic_actor_critic", "idle-critic", "update-lost"),
        ("episodic_actor_critic", "next-states", "states-shifted"),
        ("episodic_actor_critic", "always-a-baseline", "baseline-ignored"),
        ("actor_critic", "first-actor", "stale-parameters"),
        ("actor_critic", "no-entropy", "entropy-ignored"),
        ("actor_critic", "entropy-sign", "entropy-punished"),
        ("actor_critic", "raw-weights", "raw-weights"),
        ("actor_critic", "standardised-targets", "standardised-targets"),
        ("actor_critic", "advantages-as-targets", "advantages-as-targets"),
        ("actor_critic", "scrambled-batch", "rows-misaligned"),
        ("actor_critic", "truncation-ignored", "truncation-ignored"),
        ("actor_critic", "truncation-terminates", "truncation-terminates"),
        ("actor_critic", "flags-swapped", "flags-swapped"),
        ("actor_critic", "other-length", "other-length"),
        ("actor_critic", "new-adam-each-step", "optimiser-renewed"),
        ("train_dpg", "two-steps-a-round", "long-stretch"),
        ("train_dpg", "collects-on-renewal", "round-incomplete"),
        ("train_dpg", "other-batch-size", "other-batch-size"),
        ("train_dpg", "first-actor-behaves", "first-actor-behaves"),
        ("ppo", "one-epoch", "epochs-misdealt"),
        ("ppo", "with-replacement", "epochs-misdealt"),
        ("ppo", "unshuffled", "not-shuffled"),
        ("ppo", "one-batch", "stretch-overused"),
        ("ppo", "batch-every-epoch", "old-policy-moved"),
        ("ppo", "last-epoch-only", "update-lost"),
        ("ppo", "gamma-for-lambda", "other-setting"),
        ("ppo", "beta-for-epsilon", "other-settings"),
        ("ppo", "first-actor", "stale-parameters"),
        ("ppo", "inlined-one-epoch", "epochs-misdealt"),
        ("ppo", "inlined-overlapping", "epochs-misdealt"),
        ("ppo", "inlined-unshuffled", "not-shuffled"),
        ("ppo", "inlined-unclipped", "not-clipped"),
        ("ppo", "inlined-no-entropy", "entropy-ignored"),
        ("ppo", "two-adams-unshuffled", "not-shuffled"),
    ],
)
def test_a_faulty_loop_is_told_its_fault(name, wrong, fault):
    check = store.find(name)
    edit = {x.name: x for x in load(check.lesson).exercises}[name].wrong[wrong]
    assert try_out(load(check.lesson), check, edit).finding.mistake == fault


def test_a_poor_lake_table_is_put_down_to_a_step_size_that_never_shrinks():
    """The task asks only for a good table, which such steps give by luck on some other seeds."""
    assert finding_on("learn_frozen_lake", {"n**-0.7": "1.0"}).mistake == "large-steps"


@pytest.mark.parametrize(
    ("name", "edit", "said"),
    [
        (
            "q_learning",
            {"reward), s_next": "reward), s", "gamma)": "0.5)"},
            r"At step 1, you call `q_learning_update` with `next_state` = 0, .*It should be 1.*"
            r"`gamma` = 0.5.*step 1: state 0, action \d → reward",
        ),
        (
            "sarsa",
            {"q[s, a] += alpha": "q[s, a] += alpha**2"},
            r"At step 1, entry \[0, \d\] should go from .* but in `q` it is",
        ),
        (
            "learn_with_guide",
            {"q[s, a] += alpha": "q[s, a] -= alpha"},
            r"At step 1, entry \[0, 0\] should go from 0 to",
        ),
        ("sarsa", {"q[s_next, a_next]": "q[s, a_next]"}, r"with a bootstrap from entry \[0, \d\]"),
        ("anneal", {"propose(theta": "propose(0 * theta"}, r"first proposal is made from 0"),
        ("td_zero", {"else new[": "else 2 * new["}, r"Step 1 goes from state"),
        ("record_episode", {"env.step(action)": "env.step(act(state))"}, r"answer differently"),
        ("q_learning", {"step(a)": "step(choose(q[s], counts[s]))"}, r"answer differently"),
        ("dagger", {"len(expert), n": "len(expert), 1 + n"}, r"In round 1, .* `n_actions` = 3"),
        ("tree_search", {"state, c)": "state, 9 * c)"}, r"In simulation 1, .*`c` ="),
        (
            "linear_q_learning",
            {"alpha, gamma)": "gamma, alpha)"},
            r"at step 1, .*`alpha` = 0.8, which is the `gamma`",
        ),
        (
            "actor_critic",
            {"[1], next_states)": "[1], states)"},
            r"In update 1, you call `gae_advantages` with the wrong `next_values`.* of `states`",
        ),
        (
            "episodic_actor_critic",
            {"for _ in": "parts = []\nfor _ in", "    parts = [\n": "    parts += [\n"},
            r"In update 2, you call `actor_critic_loss` with `states` of shape",
        ),
        (
            "ppo",
            {"epsilon, beta": "0.2, beta"},
            r"In update 1, .*`epsilon` = 0.2. It should be 0.3",
        ),
    ],
)
def test_the_step_and_its_values_are_in_the_evidence_alone(name, edit, said):
    finding = finding_on(name, edit)
    assert not finding.passed
    assert re.search(said, finding.evidence, re.DOTALL), finding.evidence
    assert finding.diagnosis
    assert not re.search(r"(At|In) \w+ \d", finding.diagnosis)


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("q_learning", {"s_next, terminated, size": "s_next * (not terminated), terminated, size"}),
        ("learn_to_aim", {"    mean = mean +": "    f(x), f(mean)\n    mean = mean +"}),
        (
            "learn_to_aim",
            {"    gradient =": "    x.sort()\n    gradient ="},
        ),
        (
            "reinforce",
            {"return theta": 5 * "run_episodes(envs, act)\n" + "return theta"},
        ),
        ("cross_entropy_method", {"    elites =": "    evaluate(mean[None])\n    elites ="}),
        ("reinforce", {"    theta = opt": "    run_episodes(envs, act)\n    theta = opt"}),
    ],
)
def test_a_harmless_habit_passes(name, edit):
    assert finding_on(name, edit).passed


def test_a_distance_reads_as_one():
    lines = finding_on("cross_entropy_method", {}).evidence.splitlines()
    assert lines[2] == "σ's distance from its floor: 0 (untrained 3.377, needed at most 0.1)"


def test_a_counter_that_an_inner_loop_takes_over_is_pointed_out():
    body = """
    i = 0
    while i < updates:
        stretch = collector.collect(lambda s: draw_actions(forward(networks[0], s), rng), length)
        batch = ppo_batch(networks, stretch, gamma, lam)
        for i in range(-epochs, 0):
            rows = rng.permutation(len(batch[0])).reshape(-1, size)
            networks = ppo_steps(networks, optimiser, batch, rows, epsilon, beta)
        i += 1
    return networks
    """
    found = finding_on("ppo", body)
    assert "uses `i` too" in found.evidence
    assert found.mistake != "counts-passes"
