"""The linear-quadratic regulator in one dimension, whose optimum is known exactly."""

from dataclasses import dataclass
from typing import Any

import autograd.numpy as anp
import gymnasium as gym
import numpy as np
from autograd.extend import defvjp, primitive
from autograd.numpy.numpy_vjps import unbroadcast_f

from rl_helpers.checking.withheld import withheld
from rl_helpers.worlds.batched import BatchedEnv


@dataclass(frozen=True)
class Regulator:
    """s' = A s + B a + gust · z and r = −(s² + C a²), where z and the first state are N(0, 1)."""

    A: float = 1.0
    B: float = 1.0
    C: float = 1.0
    gust: float = 0.0


class Regulators(BatchedEnv):
    """Copies of a regulator. States and actions are single numbers, so a batch has shape (N,)."""

    def __init__(
        self, system: Regulator, copies: int, max_steps: int = 3, seed: int | None = None
    ) -> None:
        self.system = system
        line = gym.spaces.Box(-np.inf, np.inf, (), np.float64)
        super().__init__(copies, max_steps, line, line, seed)

    def first_states(self, n: int) -> np.ndarray:
        return self.np_random.standard_normal(n)

    def move(self, states: np.ndarray, actions: np.ndarray) -> tuple[np.ndarray, ...]:
        system, n = self.system, len(states)
        successors = system.A * states + system.B * actions
        if system.gust:
            successors += system.gust * self.np_random.standard_normal(n)
        return successors, -(states**2 + system.C * actions**2), np.zeros(n, dtype=bool)


class ScriptedRegulators(Regulators):
    """One copy for each of `starts`, from which it begins whenever all the copies are reset."""

    def __init__(self, system: Regulator, starts: np.ndarray, max_steps: int) -> None:
        self._starts = starts
        super().__init__(system, len(starts), max_steps)

    def first_states(self, n: int) -> np.ndarray:
        return self._starts[:n].astype(float)


@withheld
def expected_return(system: Regulator, gain: float | np.ndarray, gamma: float) -> np.ndarray:
    """J of the policy a = −gain · s, for one gain or many. It is −inf where the sum diverges."""
    gain = np.asarray(gain, dtype=float)
    room = 1 - gamma * (system.A - system.B * gain) ** 2
    gusts = gamma * system.gust**2 / (1 - gamma) if system.gust else 0.0
    with np.errstate(divide="ignore"):
        return -(1 + system.C * gain**2) / np.maximum(room, 0) * (1 + gusts)


@withheld
def riccati_gain(system: Regulator, gamma: float) -> float:
    """The gain of the optimal policy. Gusts lower its return, but do not change it."""
    A, B, C = system.A, system.B, system.C
    # The optimal value is −p s², where p solves p = 1 + γ A² C p / (C + γ B² p), a quadratic.
    middle = C - gamma * B**2 - gamma * A**2 * C
    p = 2 * C / (middle + np.sqrt(middle**2 + 4 * gamma * B**2 * C))
    return float(gamma * p * A * B / (C + gamma * p * B**2))


def linear_actor(gain: float, states: np.ndarray) -> np.ndarray:
    return -gain * states


def own_gains(thetas: np.ndarray, states: np.ndarray) -> np.ndarray:
    """Copy `i` steers with the gain `thetas[i, 0]`."""
    if np.ndim(thetas) != 2:
        raise ValueError(
            "The policy needs a row of parameters for each copy, but was given shape "
            f"{np.shape(thetas)}. Without an `axis`, `np.repeat` flattens its input."
        )
    return -thetas[:, 0] * states


def quadratic_critic(phi: np.ndarray, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
    """φ₀ s² + φ₁ s a + φ₂ a²."""
    return _quadratic(phi, states, actions)


def quadratic_slope(phi: np.ndarray, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
    """The derivative of `quadratic_critic` with respect to the action."""
    return phi[1] * states + 2 * phi[2] * actions


@primitive  # one operation for `autograd` to record, in place of ten
def _quadratic(phi: np.ndarray, s: np.ndarray, a: np.ndarray) -> np.ndarray:
    return phi[0] * s**2 + (phi[1] * s + phi[2] * a) * a


def _by_phi(_value: Any, _phi: Any, s: np.ndarray, a: np.ndarray) -> Any:
    return lambda g: anp.array([(g * s * s).sum(), (g * s * a).sum(), (g * a * a).sum()])


defvjp(
    _quadratic,
    _by_phi,
    lambda _, phi, s, a: unbroadcast_f(s, lambda g: g * (2 * phi[0] * s + phi[1] * a)),
    lambda _, phi, s, a: unbroadcast_f(a, lambda g: g * quadratic_slope(phi, s, a)),
)


@withheld
def gain_returns(system: Regulator, gamma: float, population: np.ndarray) -> np.ndarray:
    """The exact J of each row of a population of gains, (n, 1)."""
    return expected_return(system, np.asarray(population)[:, 0], gamma)
