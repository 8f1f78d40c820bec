"""Figures and widgets for function approximation. Each runs the functions that it is passed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import gymnasium as gym
import numpy as np
from autograd import grad
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rl_helpers.checking.task import Solution
from rl_helpers.features import (
    CARTPOLE_SCALE,
    cell_centres,
    lattice,
    move_features,
    open_states,
    scaled_cartpole,
)
from rl_helpers.figures import grid
from rl_helpers.figures.cartpole import watch_cartpole
from rl_helpers.figures.drawing.canvas import (
    BLUE,
    GREY,
    INK,
    RED,
    band,
    panels,
    reference_line,
    show,
)
from rl_helpers.figures.drawing.widgets import explore, slider
from rl_helpers.figures.progress import progress
from rl_helpers.gridworld import Gridworld
from rl_helpers.judging import exact
from rl_helpers.judging.shared.cartpole import mean_return
from rl_helpers.judging.shared.logits import softmax
from rl_helpers.networks import Adam, Network, forward, new_network

Values = Callable[[np.ndarray], np.ndarray]  # from scaled states, (N, 4), to action values, (N, 2)
Trainer = Callable[[gym.Env, np.random.Generator], Values]

GAINS = np.array([0.25, 1.0, 1.0, 2.0])  # pushing right if state @ GAINS > 0 balances the pole
LINE = np.linspace(-1, 1, 400)[:, None]


def rows(states: np.ndarray, low: np.ndarray, high: np.ndarray, bins: np.ndarray) -> np.ndarray:
    """The number of each state's cell, (N,), for readers who skip the exercise."""
    edges = np.arange(1, bins.max()) / bins[:, None]
    passed = ((states - low) / (high - low))[:, :, None] >= np.where(edges < 1, edges, np.inf)
    return passed.sum(axis=2) @ (bins.prod() // bins.cumprod())


def bumps(states: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    """Normalised radial basis functions, (N, D), likewise. A state's own square cancels."""
    return softmax((states @ centres.T - (centres**2).sum(axis=1) / 2) / width**2)


def _cells(index: Solution, states: np.ndarray, bins: int) -> np.ndarray:
    ones = np.ones(states.shape[1], dtype=int)
    return np.asarray(index(states, -1.0 * ones, 1.0 * ones, bins * ones))


def binned_return(index: Solution, bins: int) -> float:
    """What a good controller earns if it is told only the middle of the state's cell."""
    pushes = cell_centres(bins, 4) @ GAINS > 1e-9
    return mean_return(lambda states: pushes[_cells(index, states / CARTPOLE_SCALE, bins)], 32)


def random_states(steps: int, seed: int = 0) -> np.ndarray:
    """The scaled states, (steps, 4), that an agent meets by pushing at random."""
    env = scaled_cartpole()
    states = [env.reset(seed=seed)[0]]
    for action in np.random.default_rng(seed).integers(2, size=steps - 1):
        state, _, terminated, truncated, _ = env.step(action)
        states.append(env.reset()[0] if terminated or truncated else state)
    return np.array(states)


def show_discretisation(index: Solution) -> None:
    bins, states = [*range(2, 11)], random_states(10_000)
    figure, (left, right) = panels(2)
    left.plot(bins, [binned_return(index, b) for b in bins], "o-", label="seeing only the cell")
    reference_line(left, 500, "seeing the state")
    left.set(title="A good controller", ylabel="mean return", ylim=(0, 530))
    left.legend(loc="lower right")
    visited = [len(np.unique(_cells(index, states, b))) for b in bins]
    right.semilogy(bins, np.power(bins, 4), "o-", color=RED, label="in the table")
    right.semilogy(bins, visited, "o-", color=BLUE, label="met in 10,000 random steps")
    right.set(title="The table's rows", ylabel="cells", ylim=(3, 2e4))
    right.legend(loc="lower right")
    for ax in (left, right):
        ax.set(xlabel="bins on each axis", xticks=bins)
    show(figure, "A controller's return, and the size of the table, against the number of bins")


def move_data(world: Gridworld, gamma: float) -> tuple[np.ndarray, np.ndarray]:
    """One row of features, and the optimal value, for each move from an open cell."""
    best = exact.optimum(world.mdp, gamma)[1][open_states(world)]
    return move_features(world).reshape(best.size, -1), best.ravel()


def show_move_fit(world: Gridworld, exact: np.ndarray, fitted: np.ndarray) -> None:
    """Two sets of values for the rows of `move_data`, side by side."""
    tables = {}
    for title, values in [("$Q^*$", exact), ("The fit with three weights", fitted)]:
        tables[title] = world.mdp.R[:, :, 0].copy()  # right for the exits, which are not fitted
        tables[title][open_states(world)] = np.reshape(values, (-1, 4))
    grid.show_values(world, tables)


def curve(states: np.ndarray) -> np.ndarray:
    """A smooth function of one variable, from (N, 1) to (N,), to stand in for a value function."""
    return 2 + np.sin(3.5 * states[:, 0]) + 0.5 * states[:, 0]


def curve_samples() -> tuple[np.ndarray, np.ndarray]:
    """Twenty states, (20, 1), and noisy values of the curve there, (20,)."""
    rng = np.random.default_rng(0)
    states = np.linspace(-0.93, 0.93, 20)[:, None] + rng.uniform(-0.07, 0.07, (20, 1))
    return states, curve(states) + rng.normal(0, 0.12, 20)


def _draw_curve(ax: Axes, title: str, samples: bool = True) -> None:
    ax.plot(LINE, curve(LINE), "--", color=GREY, linewidth=1.2, label="truth")
    if samples:
        ax.plot(*curve_samples(), "o", color=INK, markersize=3, zorder=3, label="samples")
    ax.set(title=title, xlabel="state", ylim=(-0.1, 4.2), xticks=[-1, 0, 1], yticks=range(4))


def show_bumps(features: Solution, centres: np.ndarray, widths: tuple[float, ...]) -> None:
    figure, axes = panels(len(widths), height=2.3, sharey=True)
    for ax, width in zip(axes, widths):
        ax.plot(LINE, np.asarray(features(LINE, centres, width)))
        ax.set(title=f"Width {width:g}", xlabel="state", xticks=centres[:, 0])
    axes[0].set_ylabel("each feature, $x_j(s)$")
    show(figure, f"The {len(centres)} features of a state on one axis, for bumps of several widths")


def curve_fits(
    index: Solution, bumps: Solution, fit: Solution, count: int, width: float
) -> list[np.ndarray]:
    """The values along `LINE` that bins, and then bumps, learn from the samples."""
    states, targets = curve_samples()
    kinds: list[Values] = [
        lambda s: np.eye(count)[_cells(index, s, count)],
        lambda s: np.asarray(bumps(s, lattice(count, 1), width)),
    ]
    return [x(LINE) @ np.asarray(fit(x(states), targets, 1.0, 300)) for x in kinds]


def explore_features(index: Solution, bumps: Solution, fit: Solution) -> None:
    def draw(count: int, width: float) -> Figure:
        figure, (left, right) = panels(2, height=2.8, sharey=True)
        fits = curve_fits(index, bumps, fit, count, width)
        for ax, name, values in zip((left, right), ("bins", "bumps"), fits):
            error = np.sqrt(np.mean((values - curve(LINE)) ** 2))
            _draw_curve(ax, f"{count} {name}: typical error {error:.2f}")
            ax.plot(LINE, values, color=BLUE, label="fit")
        bump = np.asarray(bumps(LINE, lattice(count, 1), width))[:, count // 2]
        right.fill_between(LINE[:, 0], 0.5 * bump / bump.max(), color=RED, alpha=0.4, linewidth=0)
        left.set_ylabel("value")
        left.legend(loc="upper left")
        return figure

    explore(
        draw,
        "A curve fitted with one-hot bins, and with as many bumps",
        count=slider("features", 8, 2, 40),
        width=slider("bump width", 0.2, 0.04, 1, 0.02),
    )


def show_network_fits(networks: dict[str, Network], samples: bool = True) -> None:
    """Networks of one input and one output beside the curve, under their titles."""
    figure, axes = panels(len(networks), height=2.6, sharey=True)
    for ax, (title, network) in zip(axes, networks.items()):
        _draw_curve(ax, title, samples)
        ax.plot(LINE, forward(network, LINE), color=BLUE, label="network")
    axes[0].set_ylabel("value")
    axes[0].legend(loc="lower right")
    show(figure, f"A small network's fit to a curve. {'. '.join(networks)}")


def fit_while_drifting(loss: Solution, replay: bool, seed: int = 0) -> Network:
    """Train on 16 samples at a time while the state drifts from -1 to 1."""
    rng = np.random.default_rng(seed)
    states = np.linspace(-1, 1, 1000)[:, None]
    targets = curve(states) + rng.normal(0, 0.12, len(states))
    network, adam = new_network([1, 16, 1], rng), Adam(0.03)
    for seen in range(16, len(states) + 1):
        rows = rng.integers(seen, size=16) if replay else np.arange(seen - 16, seen)
        network = adam.descend(network, grad(loss)(network, states[rows], targets[rows]))
    return network


def show_forgetting(loss: Solution) -> None:
    titles = {"From the latest samples": False, "From all samples so far": True}
    show_network_fits({t: fit_while_drifting(loss, replay) for t, replay in titles.items()}, False)


@dataclass(frozen=True)
class Run:
    """One agent's training on CartPole."""

    lengths: np.ndarray  # of its training episodes, which are also their returns
    values: Values
    greedy_return: float


def _greedy(values: Values) -> Callable[[np.ndarray], np.ndarray]:
    return lambda states: values(states / CARTPOLE_SCALE).argmax(axis=1)


def train_on_cartpole(trainers: dict[str, Trainer], seeds: int) -> dict[str, list[Run]]:
    """Call each `trainer(env, rng)` once for each seed, on CartPole with scaled states."""
    runs: dict[str, list[Run]] = {name: [] for name in trainers}
    for name, seed in progress([(n, s) for n in trainers for s in range(seeds)], "training"):
        env: Any = gym.wrappers.RecordEpisodeStatistics(scaled_cartpole(), buffer_length=10**6)
        env.reset(seed=seed)
        values = trainers[name](env, np.random.default_rng([seed, 1]))
        score = mean_return(_greedy(values), 16)
        runs[name].append(Run(np.array(env.length_queue), values, score))
    return runs


def recent_return(run: Run, steps: np.ndarray) -> np.ndarray:
    """The mean return of the last five episodes that had ended by each of these steps."""
    ended = np.searchsorted(run.lengths.cumsum(), steps, side="right").clip(1)
    return np.array([run.lengths[max(0, n - 5) : n].mean() for n in ended])


def show_runs(runs: dict[str, list[Run]]) -> None:
    figure, (left, right) = panels(2, sharey=True, width_ratios=[2, 1])
    steps = np.linspace(0, max(run.lengths.sum() for some in runs.values() for run in some), 50)
    for i, ((name, some), color) in enumerate(zip(runs.items(), (RED, BLUE))):
        band(left, steps, np.array([recent_return(run, steps) for run in some]), name, color)
        places = i + np.linspace(-0.2, 0.2, len(some))
        right.plot(places, [run.greedy_return for run in some], "o", color=color, markersize=5)
    for ax in (left, right):
        reference_line(ax, 500, "the most possible")
    left.set(title=f"While exploring: median and quartiles of {len(some)} seeds", ylim=(0, 525))
    left.set(xlabel="steps", ylabel="return")
    left.legend(loc="upper left", bbox_to_anchor=(0, 0.94))
    right.set(title="Greedy, after training", xlim=(-0.5, len(runs) - 0.5))
    right.set_xticks(range(len(runs)), [*runs])
    show(figure, f"Learning curves and final returns on CartPole: {' and '.join(runs)}")


def watch_best(runs: list[Run]) -> None:
    best = max(runs, key=lambda run: run.greedy_return)
    watch_cartpole(_greedy(best.values), title=f"The best of {len(runs)} agents")
