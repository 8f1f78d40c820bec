"""What lesson 5 says about its results."""

import gymnasium as gym
import numpy as np
import pytest

from grading.authoring.installed import reference
from rl_helpers.figures.drawing.lake import success_rate
from rl_helpers.figures.planning import plans_from_logs, tables
from rl_helpers.gridworld import EAST, NORTH, SOUTH, WEST
from rl_helpers.gridworld import FOUR_BY_THREE as WORLD
from rl_helpers.judging import exact
from rl_helpers.judging.shared.tabular import cliff_behaviour, intended_route
from rl_helpers.mdp import toy_text_model

ref = reference("05_q_iteration")
MDP = WORLD.mdp
Q = tables(MDP, ref.q_sweep, 0.9, 100)
OPEN = [WORLD.state(*cell) for cell in WORLD.cells if cell not in WORLD.exits]


@pytest.mark.parametrize(
    ("k", "cell", "row"),
    [
        (2, (3, 3), [0.09, 0.72, 0.09, 0]),
        (2, (3, 2), [-0.09, -0.72, -0.09, 0]),
        (3, (3, 3), [0.6084, 0.7848, 0.09, 0.0648]),
        (3, (2, 3), [0.0648, 0.5184, 0.0648, 0]),
        (3, (3, 2), [0.4284, -0.6552, -0.09, 0.0648]),
    ],
)
def test_the_first_sweeps(k, cell, row):
    assert Q[k][WORLD.state(*cell)] == pytest.approx(row)


@pytest.mark.parametrize(
    ("living_reward", "gamma", "values", "policy"),
    [
        (0, 0.9, "644969 744380 847766 566314 571859 490684 430844 475471 277296", "EEENNNWNW"),
        (-0.03, 1, "851819 894007 931507 814319 683562 772132 734632 695624 473888", "EEENNNWWW"),
        (-0.03, 0.9, "543304 673285 808463 440462 507795 344660 294532 377105 166501", "EEENNNENW"),
        (-0.04, 1, "811558 867808 917808 761558 660274 705308 655308 611416 387925", "EEENNNWWW"),
        (-0.04, 0.9, "509416 649586 795362 398511 486440 296467 253961 344788 129942", "EEENNNENW"),
    ],
)
def test_the_converged_tables_in_millionths(living_reward, gamma, values, policy):
    mdp = WORLD.but(living_reward=living_reward).mdp
    q, _ = ref.q_iteration(mdp.P, mdp.R, gamma, 1e-12)
    assert 1e6 * q.max(axis=1)[OPEN] == pytest.approx([*map(int, values.split())], abs=0.51)
    assert "".join("NESW"[a] for a in ref.greedy_actions(q)[OPEN]) == policy
    assert q == pytest.approx(exact.optimum(mdp, gamma)[1])


def test_news_reaches_the_start_in_the_sixth_sweep_and_the_arrows_settle_in_the_eleventh():
    assert [s for s in OPEN if Q[5][s].max() == 0] == [WORLD.state(1, 1)]
    assert Q[6][WORLD.state(1, 1)].max() > 0
    final = [np.array_equal(q.argmax(axis=1), Q[-1].argmax(axis=1)) for q in Q]
    assert all(final[11:])
    assert not final[10]


def test_the_living_reward_changes_what_the_robot_wants():
    harsh = tables(WORLD.but(living_reward=-2).mdp, ref.q_sweep, 0.9, 40)[-1]
    assert harsh[WORLD.state(3, 2)].argmax() == EAST
    assert harsh[WORLD.state(4, 1)].argmax() == NORTH
    pleasant = tables(WORLD.but(living_reward=0.2).mdp, ref.q_sweep, 0.9, 40)[-1]
    assert intended_route(WORLD, pleasant)[-1] not in WORLD.exits
    assert pleasant[WORLD.state(3, 3)].argmax() == WEST


def test_the_bound_is_loose_if_episodes_end_and_tight_if_they_do_not():
    ratios = {}
    for living_reward in (0, 0.2):
        mdp = WORLD.but(living_reward=living_reward).mdp
        q, best = tables(mdp, ref.q_sweep, 0.9, 30), exact.optimum(mdp, 0.9)[1]
        ratios[living_reward] = [
            abs(q[k] - best).max() / ref.error_bound(q[k - 1], q[k], 0.9) for k in range(1, 31)
        ]
    assert max(ratios[0]) < 0.3
    assert min(ratios[0.2][15:]) > 0.8
    assert max(ratios[0.2]) <= 1 + 1e-9


def test_slip_drives_the_agent_from_the_cliff():
    assert cliff_behaviour(0.9, 0, 0) == "the agent goes to +10 along the cliff"
    assert cliff_behaviour(0.9, 0.2, 0) == "the agent goes to +10 by the long way"


def test_the_frozen_lake_plan():
    lake = gym.make("FrozenLake-v1")
    model = toy_text_model(lake)
    actions = ref.greedy_actions(ref.q_iteration(model.P, model.R, 0.99, 1e-6)[0])

    def chance(flow):
        return np.linalg.matrix_power(flow, 100)[0, 15]

    assert chance(model.P[range(16), actions]) == pytest.approx(0.74, abs=0.005)
    assert success_rate(lake, actions) == pytest.approx(0.74, abs=0.06)
    assert actions[6] in (0, 2)  # left or right, in the cell between two holes
    assert 1 / chance(model.P.mean(axis=1)) == pytest.approx(70, abs=3)


def test_the_buggy_sweep_overrates_the_bad_exit():
    v = np.zeros(MDP.n_states)
    for _ in range(100):
        for s in range(MDP.n_states):
            v[s] = max(0, *(MDP.P[s] * (MDP.R[s] + 0.9 * v)).sum(axis=1))
    assert v[WORLD.state(4, 2)] == 0
    assert np.all(v[OPEN] > Q[-1].max(axis=1)[OPEN])


def test_policy_iteration_never_loses_and_ends_in_three_rounds():
    actions = np.full(MDP.n_states, SOUTH)
    values = [ref.policy_values(MDP.P, MDP.R, actions, 0.9)]
    for _ in range(3):
        actions = ref.improve_policy(MDP.P, MDP.R, actions, 0.9)
        values.append(ref.policy_values(MDP.P, MDP.R, actions, 0.9))
    assert np.diff(values, axis=0).min() > -1e-12
    assert values[-1] == pytest.approx(Q[-1].max(axis=1))


def test_plans_from_logs():
    sizes = np.array([30, 300, 1000, 10000])
    earned, believed = plans_from_logs(MDP, ref.estimate_model, ref.q_iteration, 0.9, sizes, 30)
    few, hundreds, thousand, _ = np.median(earned, axis=0) / 0.490684
    assert few < 0.5
    assert hundreds > 0.9
    assert thousand > 0.98
    assert (believed > earned)[:, 0].mean() > 0.8
