"""The parts of soft actor-critic at work. These run the student's functions."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from autograd import grad

from rl_helpers.checking.task import Solution
from rl_helpers.figures.drawing.canvas import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    RED,
    legend_below,
    panels,
    reference_line,
    show,
)
from rl_helpers.networks import Adam
from rl_helpers.pendulum import MAX_TORQUE, mean_return
from rl_helpers.sac import Actor, Agent

ACTIONS = np.linspace(-0.995, 0.995, 399)
STATES = np.zeros((128, 1))


def _log_density(density: Solution, u: np.ndarray, mean: float, log_std: float) -> np.ndarray:
    u = u[:, None]
    return np.asarray(density(u, np.full_like(u, mean), np.full_like(u, log_std)))


def squashed_entropy(density: Solution, std: float) -> float:
    z = np.linspace(-6, 6, 241)
    logs = _log_density(density, std * z, 0, np.log(std))
    return -float(np.average(logs, weights=np.exp(-(z**2) / 2)))


def show_squashed(density: Solution) -> None:
    figure, (left, right) = panels(2)
    z, edges = np.random.default_rng(0).standard_normal(50_000), np.linspace(-1, 1, 51)
    for mean, std, colour in [(0.5, 0.3, BLUE), (0, 2, ORANGE)]:
        left.hist(np.tanh(mean + std * z), edges, density=True, color=colour, alpha=0.25)
        logs = _log_density(density, np.arctanh(ACTIONS), mean, np.log(std))
        left.plot(ACTIONS, np.exp(logs), color=colour, label=f"μ = {mean}, σ = {std}")
    left.set(title="Density", xlabel="action", ylim=(0, 3))
    left.legend(loc="upper left", bbox_to_anchor=(0.08, 1))
    stds = np.linspace(0.08, 3, 80)
    right.plot(stds, [squashed_entropy(density, std) for std in stds], color=BLUE, label="squashed")
    normal = np.log(stds * np.sqrt(2 * np.pi * np.e))
    right.plot(stds, normal, color=RED, label="without the last term")
    reference_line(right, np.log(2), "uniform")
    right.set(title="Entropy", xlabel="σ", ylabel="nats", ylim=(-2.2, 2.7))
    right.legend(loc="lower center")
    show(figure, "Two squashed Gaussians, and the entropy against the standard deviation")


def obstacle(scale: float, _states: Any, actions: np.ndarray) -> np.ndarray:
    """One exact critic, with a peak on each side of 0."""
    a = actions.T
    return scale * (0.1 * a - 16 * (a**2 - 0.25) ** 2)


def _bell(theta: np.ndarray, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return theta[0] + states, theta[1] + states


def _descents(
    loss: Solution, mean: float, rng: np.random.Generator
) -> Callable[[float, float], np.ndarray]:
    """A function that takes one step on the obstacle, given a scale and beta, and returns theta."""
    theta, adam = np.array([mean, -1.5]), Adam(0.02)

    def step(scale: float, beta: float) -> np.ndarray:
        nonlocal theta
        z = rng.standard_normal(STATES.shape)
        theta = adam.descend(theta, grad(loss)(theta, scale, _bell, obstacle, STATES, z, beta))
        return theta

    return step


def fitted(loss: Solution, mean: float, beta: float, rng: np.random.Generator) -> np.ndarray:
    """The mean and log standard deviation at which the actor settles."""
    step = _descents(loss, mean, rng)
    return np.mean([step(1.0, beta) for _ in range(200)][-40:], axis=0)


def show_fits(loss: Solution, density: Solution) -> None:
    figure, axes = panels(2, height=2.9)
    rng = np.random.default_rng(0)
    for ax, beta in zip(axes, (1.0, 0.15)):
        weights = np.exp(obstacle(1, None, ACTIONS[:, None])[0] / beta)
        exact = weights / weights.sum() / (ACTIONS[1] - ACTIONS[0])
        ax.fill_between(ACTIONS, exact, color=GREY, alpha=0.3, linewidth=0, label="Boltzmann")
        for mean, side, style, colour in [(-0.6, "left", "-", RED), (0.6, "right", "--", BLUE)]:
            logs = _log_density(density, np.arctanh(ACTIONS), *fitted(loss, mean, beta, rng))
            ax.plot(ACTIONS, np.exp(logs), style, color=colour, label=f"started on the {side}")
        ax.set(title=f"β = {beta:g}", xlabel="steering", ylim=(0, None))
    axes[0].set_ylabel("density")
    legend_below(figure, axes[0])
    show(figure, "A Boltzmann density with two peaks, and the actors that are fitted to it")


def thermostat(
    loss: Solution, draw: Solution, tune: Solution, scale: float, rng: np.random.Generator
) -> Iterator[tuple[float, float]]:
    """The temperature and the estimated entropy at each step."""
    step, beta = _descents(loss, 0.6, rng), 1.0
    for _ in range(400):
        _, logs = draw(step(scale, beta), _bell, STATES, rng.standard_normal(STATES.shape))
        yield beta, -logs.mean()
        beta = tune(beta, logs, -1.0, 0.05)


def show_thermostat(loss: Solution, draw: Solution, tune: Solution) -> None:
    figure, (left, right) = panels(2, height=2.9)
    rng = np.random.default_rng(0)
    for scale, colour in [(1, BLUE), (10, GREEN), (100, ORANGE)]:
        betas, entropies = np.transpose([*thermostat(loss, draw, tune, scale, rng)])
        left.plot(entropies, color=colour, linewidth=1, label=f"values × {scale}")
        right.semilogy(betas, color=colour)
    reference_line(left, -1, "target")
    left.set(title="Estimated entropy", xlabel="steps", ylabel="nats")
    right.set(title="Temperature β", xlabel="steps")
    right.yaxis.set_major_formatter("{x:g}")
    legend_below(figure, left)
    show(figure, "At three scales of reward, the temperature brings the entropy to its target")


def _torques(actor: Actor, theta: Any, states: np.ndarray) -> np.ndarray:
    return MAX_TORQUE * np.tanh(actor(theta, states)[0])


def tested(actor: Actor, agent: Agent) -> float:
    """The mean return on the pendulum, without noise."""
    return mean_return(partial(_torques, actor, agent.theta), episodes=30)


Runs = Sequence[Sequence[Agent]]


def show_race(actor: Actor, soft: Runs, deterministic: Runs, steps_per_round: int) -> None:
    figure, (left, right) = panels(2, width_ratios=[3, 2])
    steps = np.arange(len(soft[0])) * steps_per_round / 1000
    marks = np.linspace(0, len(steps) - 1, 11).round().astype(int)
    for runs, label, colour in [(soft, "SAC", BLUE), (deterministic, "lesson 11's learner", RED)]:
        returns = [[tested(actor, run[i]) for run in runs] for i in marks]
        left.plot(steps[marks], returns, color=colour, linewidth=1.3)[0].set_label(label)
    left.set(title=f"{len(soft)} runs of each", ylabel="mean return", ylim=(None, 0))
    for run in soft:
        right.plot(steps, [agent.beta for agent in run], color=BLUE, linewidth=1.3)
    right.set(title="SAC's temperature β", ylim=(0, None))
    for ax in (left, right):
        ax.set_xlabel("thousands of real steps")
    legend_below(figure, left)
    show(figure, "Returns of SAC and of lesson 11's learner on the pendulum, and SAC's temperature")
