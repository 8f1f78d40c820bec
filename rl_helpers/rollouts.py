"""Collect experience from many copies of an environment at once.

Gymnasium's vector environments restart a copy on the step *after* its episode ends. That step
ignores its action and leads from the end of one episode to the start of the next, so it is no
transition. Nothing that this module returns contains it.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv

Policy = Callable[[np.ndarray], Any]
"""Maps the states of all N copies, (N, ...), to their actions. Row `i` belongs to copy `i`."""


class Episode(NamedTuple):
    """The trace of one whole episode. If it did not terminate, a time limit cut it off."""

    states: np.ndarray  # (T + 1, ...)
    actions: np.ndarray  # (T, ...)
    rewards: np.ndarray  # (T,)
    terminated: bool


class Stretch(NamedTuple):
    """T consecutive transitions (rows) from each of N copies (columns).

    A column may span several episodes. Where one ends, `next_states[t]` is the state in which it
    ended, and `states[t + 1]` is the first state of the next. The two flags are never both set.
    """

    states: np.ndarray  # (T, N, ...)
    actions: np.ndarray  # (T, N, ...)
    rewards: np.ndarray  # (T, N)
    next_states: np.ndarray  # (T, N, ...)
    terminated: np.ndarray  # (T, N), bool
    truncated: np.ndarray  # (T, N), bool


def cartpoles(copies: int, seed: int | None = None, max_steps: int = 500) -> VectorEnv:
    """Copies of CartPole-v1 that Gymnasium steps together, as arrays."""
    envs = gym.make_vec("CartPole-v1", copies, "vector_entry_point", max_episode_steps=max_steps)
    envs.reset(seed=seed)
    return envs


def run_episodes(envs: VectorEnv, policy: Policy) -> list[Episode]:
    """Reset every copy and return its first episode. The copies need a time limit."""
    columns = map(np.array, zip(*_first_episodes(envs, policy)))
    states, actions, rewards, next_states, terminated, running = columns
    states = _widened(np.concatenate([states[:1], next_states]))
    rewards = rewards.astype(float)
    lengths, ends = running.sum(axis=0).tolist(), (terminated & running).any(axis=0).tolist()
    copies = zip(states.swapaxes(0, 1), actions.swapaxes(0, 1), rewards.T, lengths, ends)
    return [Episode(s[: T + 1], a[:T], r[:T], end) for s, a, r, T, end in copies]


def episode_returns(envs: VectorEnv, policy: Policy, gamma: float = 1.0) -> np.ndarray:
    """The return of one episode in each copy, (N,). Faster than `run_episodes`."""
    totals = np.zeros(envs.num_envs)
    for t, (_, _, rewards, _, _, running) in enumerate(_first_episodes(envs, policy)):
        totals += gamma**t * np.where(running, rewards, 0)
    return totals


class Collector:
    """Keeps a batch of environments running, and hands out their experience in stretches.

    `steps` counts the transitions made so far. `finished` holds a pair for each episode that has
    ended: the count at that moment, and the episode's undiscounted return.
    """

    def __init__(self, envs: VectorEnv) -> None:
        if envs.metadata.get("autoreset_mode") not in (None, AutoresetMode.NEXT_STEP):
            raise ValueError("The environments must use Gymnasium's default way of resetting.")
        self.envs = envs
        self.steps = 0
        self.finished: list[tuple[int, float]] = []
        self._states = _widened(envs.reset()[0])
        self._real = np.ones(envs.num_envs, dtype=bool)  # whether the next step is a transition
        self._totals = np.zeros(envs.num_envs)

    def collect(self, policy: Policy, length: int) -> Stretch:
        """The next `length` transitions of every copy.

        A copy that restarts loses a step, and the others run on while it catches up. Their spare
        transitions are counted but not returned, so a stretch need not join on to the last.
        """
        if length < 1:
            raise ValueError(f"A stretch needs a length of at least 1, not {length}.")
        rows: list[tuple[Any, ...]] = []
        real = []
        made = np.zeros(self.envs.num_envs, dtype=int)
        while len(rows) < length or np.count_nonzero(made < length):
            made += self._real
            real.append(self._real)
            rows.append(self._step(policy))
        columns = [*map(np.array, zip(*rows))]
        if len(rows) > length:
            times = (~np.array(real)).argsort(axis=0, kind="stable")[:length]
            kept = times * len(made) + np.arange(len(made))
            columns = [x.reshape(-1, *x.shape[2:]).take(kept, axis=0) for x in columns]
        states, actions, rewards, next_states, terminated, truncated = columns
        return Stretch(
            states, actions, rewards.astype(float), next_states, terminated, truncated & ~terminated
        )

    def _step(self, policy: Policy) -> tuple[Any, ...]:
        states = self._states
        actions = _actions(self.envs, policy, states)
        next_states, rewards, terminated, truncated, _ = self.envs.step(actions)
        ended = terminated | truncated
        self.steps += int(np.count_nonzero(self._real))
        self._totals += rewards
        if np.count_nonzero(ended):
            self.finished += [(self.steps, total) for total in self._totals[ended].tolist()]
            self._totals[ended] = 0
        self._states, self._real = _widened(next_states), ~ended
        return states, actions, rewards, self._states, terminated, truncated


def _first_episodes(envs: VectorEnv, policy: Policy) -> Iterator[tuple[Any, ...]]:
    """Each step, and which copies were still in their first episode, until none is."""
    states = _widened(envs.reset()[0])
    running = np.ones(envs.num_envs, dtype=bool)
    while np.count_nonzero(running):
        actions = _actions(envs, policy, states)
        next_states, rewards, terminated, truncated, _ = envs.step(actions)
        next_states = _widened(next_states)
        yield states, actions, rewards, next_states, terminated, running
        states, running = next_states, running & ~(terminated | truncated)


def _actions(envs: VectorEnv, policy: Policy, states: np.ndarray) -> np.ndarray:
    actions = np.array(policy(states))
    if actions.shape != envs.action_space.shape:
        raise ValueError(
            f"The policy was given the states of {envs.num_envs} environments, and must return "
            f"actions of shape {envs.action_space.shape}, not {actions.shape}."
        )
    return actions.astype(int) if actions.dtype == bool else actions


def _widened(states: Any) -> np.ndarray:
    """Gymnasium's states are float32, and arithmetic that mixes two precisions is slow."""
    return np.asarray(states, dtype=float if states.dtype.kind == "f" else None)
