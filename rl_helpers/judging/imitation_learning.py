"""An episode whose luck is known, and a witness to what DAgger does with it."""

from typing import Any

import numpy as np

from rl_helpers.checking.finding import Misstep
from rl_helpers.checking.task import Solution
from rl_helpers.judging.shared import loop_faults as faults
from rl_helpers.judging.shared.witness import Want, Witness, brief, legible, same, setting


class OtherData(Misstep):
    """Your data do not grow as DAgger's do. Each round keeps all that there was, and adds every
    state of its walk, in order, with the expert's action there."""


def scripted_walk(successors: np.ndarray, luck: np.ndarray, policy: np.ndarray) -> np.ndarray:
    """The states in which a policy acts, from state 0. Action a leads to `successors[s, a]`."""
    if np.shape(policy) != successors.shape:
        raise ValueError(
            f"`walk` takes a policy of shape {successors.shape}, not {np.shape(policy)}."
        )
    thresholds = np.cumsum(policy, axis=1)[:, :-1]
    states = [0]
    for u in luck:
        states.append(successors[states[-1], np.sum(thresholds[states[-1]] <= u)])
    return np.array(states)


def watched_dagger(dagger: Solution, walk: Any, expert: np.ndarray, *arguments: Any) -> Any:
    """Run `dagger`, and note the first call, or the result, that is not made from the data."""
    states, actions, rounds, n_actions = arguments
    clones: list[Any] = []

    def data() -> list[Want]:
        meanings = "every state so far, in order", "the expert's action in each state so far"
        return [Want(x, meaning, OtherData) for x, meaning in zip((states, actions), meanings)]

    def walked(visited: np.ndarray) -> None:
        nonlocal states, actions
        witness.round += 1
        states, actions = np.append(states, visited), np.append(actions, expert[visited])
        witness.scene = lambda: f"The latest walk visited {visited.tolist()}."
        if witness.round > rounds:
            raise witness.overrun(faults.RoundsMiscounted, "walk", "rounds", rounds)

    def for_clone(*_: Any) -> list[Want]:
        return [*data(), Want(len(expert), "the number of states"), setting("n_actions", n_actions)]

    def for_walk(*_: Any) -> list[Want]:
        return [Want(x, "what `clone_policy` has just returned") for x in clones[-1:] if legible(x)]

    with Witness(dagger, "In round", rounds) as witness:
        witness.audit("clone_policy", for_clone, ahead=1, then=clones.append)
        result = dagger(witness.audited(walk, "walk", for_walk, 1, walked), expert, *arguments)
        if witness.round < rounds:
            short = faults.RoundsMiscounted, "walk", witness.round, f"{rounds} rounds"
            witness.suspect("rounds", witness.shortfall(*short))
        elif isinstance(result, list | tuple) and len(result) == 2 and legible(result):
            for i, (name, got, want) in enumerate(zip(["states", "actions"], result, data())):
                if not same(got, want.value):
                    text = (
                        f"you return {np.size(got)} {name}, {brief(got)}. There should be "
                        f"{len(want.value)}, {brief(want.value)}."
                    )
                    witness.suspect(
                        "result", witness.says(OtherData, text, blame=witness.result(i))
                    )
    return result
