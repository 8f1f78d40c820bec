"""What policies do to the viewer who gets bored, and a probe for episode loops."""

import copy
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

from rl_helpers.checking.finding import Misstep
from rl_helpers.judging import exact
from rl_helpers.judging.shared.counting import too_few
from rl_helpers.judging.shared.loop_faults import OtherAction, OtherState
from rl_helpers.judging.shared.stepping import STEP, Transition, stepwise
from rl_helpers.judging.shared.witness import Want, brief, legible, same
from rl_helpers.recommender import CATS, DOCUMENTARY, VIEWER


def recommendation_outcome(*cats: float) -> str:
    """Whether showing cats with these probabilities meets the target, and if not, why."""
    if not all(0 <= p <= 1 for p in cats):
        raise ValueError("Each of the four numbers is a probability, between 0 and 1.")
    mdp, gamma = VIEWER.mdp, 0.9
    policy = np.column_stack([cats, np.subtract(1, cats)])
    if mdp.p0 @ exact.worth(mdp, policy, gamma)[0] >= 69:
        return "the expected return is at least 69"
    # The shortfall from the optimum is the sum of what each visit's action gives away.
    v, q = exact.optimum(mdp, gamma)
    lost = mdp.p0 @ exact.occupancy(mdp, policy, gamma) @ (policy * (v[:, None] - q))
    excess = "cats" if lost[CATS] > lost[DOCUMENTARY] else "documentaries"
    return f"the expected return is below 69, mostly through too many {excess}"


class Reseeded(Misstep):
    """You give `reset` a seed, so every episode would draw the same numbers."""


class _Unseeded(gym.Wrapper):
    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        if seed is not None:
            raise Reseeded  # a scripted environment would ignore it
        return self.env.reset(options=options)


class OtherTrace(Misstep):
    """Your trace is not what the environment did. It holds the first state, and then each step's
    action, reward and successor, up to and including the step that ends the episode."""


def acting_from_table(record: Callable[..., Any], env: gym.Env, table: np.ndarray) -> Any:
    """Run `record_episode`. Then try it with an `act` that, like a random one, changes its mind."""
    spare = copy.deepcopy(env)
    trace = _watched_episode(record, env, table, fickle=False)
    _watched_episode(record, spare, table, fickle=True)
    return trace


def _watched_episode(record: Callable[..., Any], env: Any, table: np.ndarray, fickle: bool) -> Any:
    witness, world = stepwise(record, _Unseeded(env), None, closely=100)
    moves: list[Transition] = []
    answers: list[int] = []  # for the coming step

    def act(state: int) -> int:
        answers.append(int(table[state] + fickle * len(answers)) % env.action_space.n)
        return int(answers[-1])

    def moved(transition: Transition) -> None:
        moves.append(transition)
        answers.clear()

    def wants(*_: Any) -> list[Want]:
        want = Want(world.now, "the current state", OtherState)
        return [] if world.now is None else [world.current(want, int, world.last)]

    world.after_step = moved
    with witness:
        trace = record(world, witness.audited(act, "act", wants, ahead=1))
        if not (moves and isinstance(trace, list | tuple) and len(trace) == 3 and legible(trace)):
            return trace
        _, states, actions, rewards, successors, *_ = zip(*moves)
        parts = {"states": [states[0], *successors], "actions": actions, "rewards": rewards}
        for i, ((name, right), got) in enumerate(zip(parts.items(), trace)):
            if same(got, right):
                continue
            text = f"Your {name} are {brief(got)}. The environment's were {brief(right)}."
            if fickle and name == "actions" and np.size(got) == len(right) and not witness.doubt():
                raise OtherAction(f"With an `act` that may answer differently each time:\n{text}")
            witness.suspect(name, witness.result(i).on(OtherTrace, text, witness.scene()))
        if world.midway:
            text = "you stop, although the episode has not ended."
            blame = too_few(witness.sites[STEP], witness.round)
            witness.suspect("end", witness.says(OtherTrace, text, blame=blame))
    return trace
