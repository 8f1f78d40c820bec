"""Gymnasium's FrozenLake under other numbers, and the exact score of a table learned on it."""

import functools
from typing import Any

import gymnasium as gym
import numpy as np

from rl_helpers.checking.finding import Misstep
from rl_helpers.checking.task import Solution
from rl_helpers.judging import exact
from rl_helpers.judging.shared.loop_faults import TooManySteps
from rl_helpers.judging.shared.witness import Want, Witness, legible, same, setting
from rl_helpers.mdp import MDP, toy_text_model

GOAL, TIME_LIMIT = 15, 100
LATE = 500  # visits to one pair


class WholeTable(Misstep):
    """Your first table holds integers, so every update is cut down to a whole number."""


class LargeSteps(Misstep):
    """Your step size stays large. On slippery ice, each value then follows its last few outcomes,
    and never settles on their mean."""


class StepsAboveOne(Misstep):
    """Your step size is above 1, so each update overshoots its target."""


class SmallSteps(Misstep):
    """Your step size is soon so small that the first, uninformed targets are never forgotten."""


class Unexplored(Misstep):
    """Your agent seldom or never reaches the goal while it trains, so it has little to learn from.
    It needs to explore more."""


class ShortTraining(Misstep):
    """You train for only a part of the `steps` that you may use."""


class TableLost(Misstep):
    """You do not return the table that `q_learning` returns."""


@functools.cache
def _lake() -> MDP:
    return toy_text_model(gym.make("FrozenLake-v1"))


class RenumberedLake(gym.Wrapper):
    """Shows state `s` as `states[s]`, takes action `a` as `actions[a]`, and rations the steps."""

    def __init__(self, states: np.ndarray, actions: np.ndarray, budget: int) -> None:
        super().__init__(_lake().env(TIME_LIMIT))  # the same process, and much quicker
        self._states, self._actions = states.tolist(), actions.tolist()
        self._budget, self.used, self.goals = budget, 0, 0

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        state, info = self.env.reset(seed=seed, options=options)
        return self._states[state], info

    def step(self, action: int) -> tuple[int, Any, bool, bool, dict[str, Any]]:
        self.used += 1
        if self.used > self._budget:
            raise TooManySteps(f"The budget is {self._budget} steps in all, and it is used up.")
        state, reward, terminated, truncated, info = self.env.step(self._actions[action])
        self.goals += state == GOAL
        return self._states[state], reward, terminated, truncated, info


def watched_lake(learn: Solution, env: RenumberedLake, gamma: float, steps: int, rng: Any) -> Any:
    """Run `learn_frozen_lake`, and note the choices that would explain a poor table."""
    tables: list[Any] = []
    found: dict[type[Misstep], tuple[str, int]] = {}  # what was seen, and in which argument

    def wants(*given: Any) -> list[Want | None]:
        if len(given) < 6:
            return []
        q, asked = given[1], given[5]
        witness.round += 1
        if isinstance(asked, int) and env.used + asked > steps:
            text = f"You ask for {asked} steps, when {steps - env.used} of the {steps} are left."
            site = witness.here()
            raise site.blame(*site.loops).on(TooManySteps, text)
        if isinstance(q, np.ndarray) and q.dtype.kind in "iu":
            found[WholeTable] = f"The table that you give to `q_learning` holds {q.dtype}.", 1
        return [None, None, None, None, setting("gamma", gamma)]

    def late_size() -> float:
        try:
            return float(witness.passed["q_learning"][3](LATE))
        except Exception:  # such as from a list of step sizes that is shorter
            return np.nan

    with Witness(learn, "In call", steps) as witness:
        witness.audit("q_learning", wants, then=tables.append)
        try:
            result = learn(env, gamma, steps, rng)
        except (ValueError, OverflowError):  # as a rule may raise on a table that has diverged
            if (size := late_size()) > 1:
                text = f"On a pair's visit number {LATE}, it is {size:.3g}."
                raise witness.sites["q_learning"].sources(3).on(StepsAboveOne, text) from None
            raise
        if not tables or len(witness.passed["q_learning"]) < 6:
            return result
        if legible(result) and not same(result, tables[-1]):
            witness.suspect("result", witness.result().on(TableLost, "The two tables differ."))
        if env.used < steps / 2:
            found[ShortTraining] = f"You take {env.used} of the {steps} steps.", 5
        if (size := late_size()) >= 0.3 or size <= 1.5 / LATE:
            text = f"On a pair's visit number {LATE}, your step size is {size:.3g}."
            found[StepsAboveOne if size > 1 else LargeSteps if size >= 0.3 else SmallSteps] = (
                text,
                3,
            )
        if env.goals < 10:
            found[Unexplored] = f"In training, you reach the goal {env.goals} time(s).", 2
        for fault, (_, index) in [*found.items()][:1]:
            text = "\n".join(text for text, _ in found.values())
            witness.suspect("choices", witness.sites["q_learning"].sources(index).on(fault, text))
    return result


def chance_of_goal(q: np.ndarray) -> float:
    """How often the greedy policy, with ties shared, reaches the goal within the time limit."""
    lake = _lake()
    flow = np.einsum("sa,sat->st", exact.sharing_ties(q), lake.P)
    return float(lake.p0 @ np.linalg.matrix_power(flow, TIME_LIMIT)[:, GOAL])


def chance_when_renumbered(states: np.ndarray, actions: np.ndarray, q: np.ndarray) -> float:
    """The same, for a table learned on a `RenumberedLake`."""
    return chance_of_goal(q[states][:, np.argsort(actions)])
