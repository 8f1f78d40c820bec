"""What appendix A5 says about its results."""

from functools import partial

import gymnasium as gym
import numpy as np
import pytest

from grading.authoring.installed import reference
from rl_helpers.dynamics import swing, swing_reward, tilt, wiggle
from rl_helpers.figures import learned_models as shown
from rl_helpers.gridworld import EAST, NORTH, WEST
from rl_helpers.judging.model_based import MisshapenModel, oldest_and_newest
from rl_helpers.judging.shared.tabular import intended_route
from rl_helpers.maze import DOOR, MAZE, Maze

ref = reference("a5_model_based")
SEEDS = range(300, 307)


def test_the_door_halves_the_way():
    short, long = [EAST] * 2 + [NORTH] * 4, [WEST] * 3 + [NORTH] * 3 + [EAST] * 6
    assert (len(short), len(long)) == (shown.SHORT_WAY, shown.LONG_WAY)
    for shut_for, actions, paid in [(np.inf, long, 1), (2, short, 1), (9, short, 0)]:
        maze = Maze(shut_for)
        maze.reset()
        ends = [maze.step(action)[2] for action in actions]
        assert maze.rewards == ends == [0] * (len(actions) - 1) + [paid]


def test_the_widget_first_shows_a_blank_table_beside_a_whole_route():
    maze = Maze()
    alone, planned = ref.run_dyna(maze, 0, 500, 0), ref.run_dyna(Maze(), 10, 500, 0)
    assert 0 < alone.any(axis=1).sum() <= sum(maze.rewards) < 5
    assert len(intended_route(MAZE, planned)) == shown.LONG_WAY


def test_the_widgets_only_zero_is_in_a_cell_that_was_never_entered():
    entered = set()

    def recall(model, now, **options):
        entered.update(s_next for _, s_next, _, _ in model.values())
        return ref.as_remembered(model, now, **options)

    q = ref.run_dyna(Maze(), 10, 500, 0, recall)
    (blank,) = set(np.flatnonzero(~q[: MAZE.end].any(axis=1))) - {MAZE.state(*DOOR)}
    assert blank not in entered


def test_planning_buys_real_steps():
    none, one, ten = (
        np.median(shown.goal_rates(ref.run_dyna, n, 1250, SEEDS), axis=0) for n in (0, 1, 10)
    )
    assert 6.5 < ten[2] < 100 / shown.LONG_WAY
    assert one[-1] > 6.5 > 2 * none[-1]


def test_only_a_small_bonus_finds_the_door():
    def last_rate(recall):
        run = partial(ref.run_dyna, recall=recall)
        return np.median(shown.goal_rates(run, 10, 2000, SEEDS[:5], shut_for=1000)[:, -1])

    assert last_rate(ref.as_remembered) < 100 / shown.LONG_WAY
    assert last_rate(ref.with_curiosity) > 13
    assert last_rate(partial(ref.with_curiosity, kappa=0.01)) < 2


@pytest.mark.parametrize("model", [[], {(0, 1): (1.0, 2, False)}, {0: (1.0, 2, False, 1)}])
def test_a_model_of_another_form_is_explained(model):
    with pytest.raises(MisshapenModel):
        oldest_and_newest(model, 1)


def test_the_dynamics_are_those_of_gymnasium():
    env, rng = gym.make("Pendulum-v1").unwrapped, np.random.default_rng(0)
    for *state, torque in rng.uniform([-9, -8, -2], [9, 8, 2], (20, 3)):
        env.state = state = np.array(state)
        reward = env.step([torque])[1]
        assert swing(state, torque) == pytest.approx(env.state)
        assert swing_reward(state, torque) == pytest.approx(reward)


def test_errors_compound_at_the_top_and_not_at_the_bottom():
    def errors(angle):
        real, imagined = shown.drifts(ref.learn_model, ref.imagine_paths, angle, range(300, 360))
        return np.median(np.linalg.norm(real - imagined, axis=2), axis=0)

    top, bottom = errors(0), errors(np.pi)
    assert 0.5 < top[1] / bottom[1] < 2
    assert 60 < top[20] / top[1] < 200
    assert 5 < bottom.max() / bottom[1] < 20
    stretch = np.linalg.eigvals(swing(1e-6 * np.eye(2), np.zeros(2)) / 1e-6).max()
    assert stretch == pytest.approx(1.2, abs=0.02)


@pytest.mark.parametrize("seed", SEEDS[:3])
def test_disagreement_and_error_are_both_large_far_from_the_data(seed):
    rng = np.random.default_rng(seed)
    data = wiggle(50, rng)
    models = [ref.learn_model(*data, rng) for _ in range(5)]
    far = rng.uniform([-1, -8], [1, 8], (200, 2))
    near, far = (shown.doubts(models, ref.ensemble_disagreement, s) for s in (data[0], far))
    assert (np.median(far, axis=1) > 20 * np.median(near, axis=1)).all()


def test_the_search_exploits_one_model_and_not_five():
    tools = ref.learn_model, ref.score_plans, ref.search_plans
    (promised, paid), (agreed, earned) = (
        -np.median(shown.promises(*tools, members, range(300, 325)), axis=1) for members in (1, 5)
    )
    assert promised[0] == pytest.approx(paid[0], rel=0.15)
    assert (paid[2:] > 3 * promised[2:]).all()
    assert earned[-1] < min(paid[-1], agreed[-1])


def test_a_short_horizon_fails_even_with_the_true_model():
    run = partial(shown.with_true_model, ref.predictive_control, ref.search_plans, seed=300)
    (states, torques), (swung, _) = run(8), run(15)
    assert abs(tilt(states)).min() > 2
    assert abs(torques.mean()) > 1.8
    assert abs(tilt(swung[-10:])).max() < 0.2


@pytest.fixture(scope="module")
def runs():
    return [ref.learn_to_swing(seed) for seed in SEEDS[:3]]


def test_220_real_steps_are_as_good_as_the_true_model(runs):
    informed = shown.with_true_model(ref.predictive_control, ref.search_plans, 15)
    returns = np.array([[*map(shown.trace_return, run)] for run in runs])
    assert returns[:, -1] == pytest.approx(shown.trace_return(informed), abs=15)
    assert np.median(returns[:, 0]) < -450
    assert np.median(returns[:, 1]) == pytest.approx(shown.trace_return(informed), abs=25)


def test_that_agent_does_as_well_as_lesson_11_from_all_round_the_circle(runs):
    rng = np.random.default_rng(SEEDS[0])
    data = [wiggle(20, rng), *((s[:-1], a, s[1:]) for s, a in runs[0][:2])]
    models = [ref.learn_model(*map(np.concatenate, zip(*data)), rng) for _ in range(3)]
    improve = partial(ref.search_plans, models, rng)
    starts = np.column_stack([np.pi * np.linspace(-5, 5, 6) / 6, rng.uniform(-1, 1, 6)])
    traces = [ref.predictive_control(swing, improve, s, np.zeros(15), 200) for s in starts]
    assert np.mean([*map(shown.trace_return, traces)]) > -200
