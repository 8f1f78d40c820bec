"""The bookkeeping around the deterministic policy gradient: settings, replay and a log."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv, VectorWrapper

from rl_helpers.dqn import Batch
from rl_helpers.rollouts import Stretch


@dataclass(frozen=True)
class Settings:
    """The defaults suit a regulator."""

    gamma: float
    std: float = 1.0  # of the noise on actions
    rounds: int = 300  # each is one step of every copy, and one update of critic and actor
    actor_alpha: float = 0.01
    critic_alpha: float = 0.2
    batch_size: int = 128
    copy_every: int = 5  # rounds between renewals of the frozen critic


class Replay:
    """A replay buffer that takes whole stretches, holds real-valued actions and never forgets."""

    def __init__(self) -> None:
        self._columns: list[np.ndarray] = []
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def add(self, stretch: Stretch) -> None:
        parts = [part.reshape(-1, *part.shape[2:]) for part in stretch[: len(Batch._fields)]]
        start, self._size = self._size, self._size + len(parts[0])
        if not self._columns or self._size > len(self._columns[0]):
            self._columns = [
                np.resize(old, (2 * self._size, *old.shape[1:])) for old in self._columns or parts
            ]
        for column, part in zip(self._columns, parts):
            column[start : self._size] = part

    def sample(self, size: int, rng: np.random.Generator) -> Batch:
        """Draw uniformly and with replacement."""
        if not self._size:
            raise ValueError("The replay buffer is empty. Add a stretch before sampling.")
        rows = rng.integers(self._size, size=size)
        return Batch(*[column.take(rows, axis=0) for column in self._columns])


class Logbook(VectorWrapper):
    """Lets a figure follow a training loop that returns only its last parameters.

    Train on this wrapper and with its `actor`. `thetas` then holds the parameters behind each
    round's actions. The copies must all end their episodes at the same time.
    """

    def __init__(self, envs: VectorEnv, actor: Callable[[Any, np.ndarray], Any]) -> None:
        super().__init__(envs)
        self.thetas: list[Any] = []
        self._actor, self._latest, self._restarting = actor, None, False

    def actor(self, theta: Any, states: np.ndarray) -> Any:
        self._latest = theta
        return self._actor(theta, states)

    def step(self, actions: Any) -> Any:
        if not self._restarting:
            self.thetas.append(self._latest)
        result = self.env.step(actions)
        self._restarting = result[3].any()
        return result
