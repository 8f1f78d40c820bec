"""The bookkeeping around deep Q-learning: its settings, and a memory of transitions."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np


@dataclass(frozen=True)
class Settings:
    steps: int  # of the environment, over all episodes
    alpha: float
    gamma: float
    epsilon: float
    capacity: int  # transitions that the replay buffer keeps
    batch_size: int
    learn_every: int  # steps of the environment between gradient steps
    copy_every: int  # steps of the environment between renewals of the target network


class Batch(NamedTuple):
    """Row `i` of each array belongs to one transition."""

    states: np.ndarray  # (N, K)
    actions: np.ndarray  # (N,), integers
    rewards: np.ndarray  # (N,)
    next_states: np.ndarray  # (N, K)
    terminated: np.ndarray  # (N,), bool


class ReplayBuffer:
    """Keeps the latest `capacity` transitions."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._columns: list[np.ndarray] = []
        self._added = 0

    def __len__(self) -> int:
        return min(self._added, self.capacity)

    def add(self, state: Any, action: int, reward: Any, next_state: Any, terminated: bool) -> None:
        row = state, action, reward, next_state, terminated
        if not self._columns:
            for item, kind in zip(row, (float, int, float, float, bool)):
                self._columns.append(np.zeros((self.capacity, *np.shape(item)), kind))
        for column, item in zip(self._columns, row):
            column[self._added % self.capacity] = item
        self._added += 1

    def sample(self, size: int, rng: np.random.Generator) -> Batch:
        """Draw uniformly and with replacement, so one stored transition is enough."""
        if not self._added:
            raise ValueError("The replay buffer is empty. Add a transition before sampling.")
        rows = rng.integers(len(self), size=size)
        return Batch(*[column.take(rows, axis=0) for column in self._columns])
