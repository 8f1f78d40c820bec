"""Figures and widgets for planning with a learned model. Each runs the student's own functions."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from rl_helpers.checking.task import Solution
from rl_helpers.dynamics import HANGING, Model, swing, swing_reward, tilt
from rl_helpers.figures import grid
from rl_helpers.figures.drawing.canvas import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    RED,
    band,
    legend_below,
    panels,
    reference_line,
    show,
)
from rl_helpers.figures.drawing.widgets import explore, slider, steps
from rl_helpers.figures.progress import progress
from rl_helpers.judging import exact
from rl_helpers.maze import DOOR, MAZE, Maze

Trace = tuple[np.ndarray, np.ndarray]
LEANING = np.array([0.2, 0.0])
LONG_WAY, SHORT_WAY = 12, 6  # the steps of an episode, with the one that collects the reward


def draw_door(ax: Axes) -> None:
    x, y = DOOR
    ax.fill_between([x - 0.5, x + 0.5], y - 0.5, y + 0.5, color="#cccccc", lw=0, zorder=1.5)
    grid.write(ax, [(x, y, "door")], 0.24)


def show_maze() -> None:
    figure, ax = grid.grid_panels(MAZE, cell=0.6)
    grid.draw_map(ax, MAZE)
    draw_door(ax)
    show(figure, "A maze whose goal lies behind a wall, with a gap on the left and a door")


def explore_dyna(run: Solution) -> None:
    @cache
    def learned(updates: int, real: int, seed: int) -> tuple[np.ndarray, float]:
        maze = Maze()
        return np.asarray(run(maze, updates, real, seed)), sum(maze.rewards)

    def draw(n: int, real: int, seed: int) -> Figure:
        figure, axes = grid.grid_panels(MAZE, 2, 0.62)
        for ax, updates in zip(axes, (0, n)):
            q, goals = learned(updates, real, seed)
            title = f"n = {updates}; goals reached: {goals:.0f}"
            grid.draw_values(ax, MAZE, q.max(axis=1), title, scale=1, names={DOOR: ""})
            grid.draw_policy(ax, MAZE, exact.sharing_ties(q) * q.any(axis=1, keepdims=True))
            grid.write(ax, [(MAZE.start[0], MAZE.start[1] - 0.33, "start")], 0.17)
            draw_door(ax)
        return figure

    explore(
        draw,
        "The maze's values and greedy actions, learned without planning and with it",
        n=steps("planning, n", 10, [1, 2, 5, 10, 20]),
        real=slider("real steps", 500, 50, 1000, 50),
        seed=slider("seed", 0, 0, 9),
    )


def goal_rates(
    run: Solution, n: int, real: int, seeds: range, shut_for: float = np.inf
) -> np.ndarray:
    """Goals for each 100 steps, in each stretch of 250: (seeds, stretches)."""
    mazes = [Maze(shut_for) for _ in seeds]
    for maze, seed in zip(mazes, progress(seeds, "runs")):
        run(maze, n, real, seed)
    return 100 * np.reshape([maze.rewards for maze in mazes], (len(seeds), -1, 250)).mean(axis=2)


def draw_rates(ax: Axes, rates: np.ndarray, label: str, color: str) -> None:
    band(ax, 250 * np.arange(rates.shape[1]) + 125, rates, label, color)
    ax.set(xlabel="real steps", ylabel="goals in 100 steps")


def show_planning(run: Solution) -> None:
    figure, ax = panels(width=6.2)
    for n, color in [(0, RED), (1, ORANGE), (10, BLUE)]:
        draw_rates(ax, goal_rates(run, n, 2500, range(7)), f"n = {n}", color)
    reference_line(ax, 100 / LONG_WAY, "the best possible")
    figure.legend(loc="outside right center")
    show(figure, "The rate of reaching the goal, with 0, 1 and 10 planning updates for each step")


def show_door(plain: Solution, curious: Solution) -> None:
    figure, ax = panels(width=6.8)
    for name, run, color in [("Dyna-Q", plain, BLUE), ("Dyna-Q+", curious, GREEN)]:
        draw_rates(ax, goal_rates(run, 10, 2500, range(7), shut_for=1000), name, color)
    best = [100 / LONG_WAY] * 2 + [100 / SHORT_WAY] * 2
    ax.plot([0, 1000, 1000, 2500], best, "--", color=INK, lw=1, label="the best possible")
    ax.set(title="The door opens after 1,000 steps")
    figure.legend(loc="outside right center")
    show(figure, "The rate of reaching the goal before and after the door opens, for two agents")


def scattered(rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """300 transitions from all round the circle."""
    states, torques = rng.uniform([0, -4], [2 * np.pi, 4], (300, 2)), rng.uniform(-2, 2, 300)
    return states, torques, swing(states, torques)


def drifts(learn: Solution, imagine: Solution, angle: float, seeds: range) -> np.ndarray:
    """Real and imagined paths of an idle rod, let go near an angle: (2, seeds, 31, 2)."""
    paths = []
    for seed in seeds:
        rng = np.random.default_rng(seed)
        model = learn(*scattered(rng), rng)
        start = np.array([angle + rng.uniform(-0.05, 0.05), 0])
        paths.append([np.asarray(imagine(f, start, np.zeros((1, 30))))[0] for f in (swing, model)])
    return np.swapaxes(paths, 0, 1)


def show_drift(learn: Solution, imagine: Solution) -> None:
    figure, ax = panels(width=6.2)
    for name, angle, color in [("near the top", 0, RED), ("near the bottom", np.pi, BLUE)]:
        real, imagined = drifts(learn, imagine, angle, range(30))
        errors = np.linalg.norm(imagined - real, axis=2)[:, 1:]
        band(ax, np.arange(1, 31), errors, f"let go {name}", color)
    ax.set(yscale="log", xlabel="steps imagined", ylabel="distance from the true state")
    ax.yaxis.set_major_formatter("{x:g}")
    ax.legend()
    ax.grid()
    show(figure, "The error of an imagined path against its length, from two starts")


def doubts(
    models: Sequence[Model], disagreement: Solution, states: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """With no torque: the models' disagreement in each state, and the error of their mean."""
    idle = np.zeros(len(states))
    predictions = np.array([model(states, idle) for model in models])
    errors = np.linalg.norm(predictions.mean(axis=0) - swing(states, idle), axis=1)
    return np.asarray(disagreement(predictions)), errors


def show_doubts(models: Sequence[Model], disagreement: Solution, seen: np.ndarray) -> None:
    angles, speeds = np.meshgrid(np.linspace(0, 2 * np.pi, 61), np.linspace(-8, 8, 61))
    maps = doubts(models, disagreement, np.column_stack([angles.ravel(), speeds.ravel()]))
    figure, axes = panels(2, sharey=True)
    for ax, sizes, title in zip(axes, maps, ("Their disagreement", "The true error of their mean")):
        image = ax.pcolormesh(
            angles, speeds, sizes.reshape(61, 61), cmap="Oranges", norm=LogNorm(0.002, 2)
        )
        ax.plot(*seen.T, ".", color=INK, markersize=2)
        ax.set_xticks([0, np.pi, 2 * np.pi], ["0\n(top)", "π\n(bottom)", "2π"])
        ax.set(title=title, xlabel="angle ψ", ylabel="speed ω", yticks=[-8, -4, 0, 4, 8])
        ax.label_outer()
    figure.colorbar(image, label="distance between states", format="{x:g}")
    show(figure, "Maps of an ensemble's disagreement and of its error, both least near the data")


def promises(
    learn: Solution, score: Solution, search: Solution, members: int, seeds: range
) -> np.ndarray:
    """A plan's imagined and real return after 0, 2, ..., 10 iterations: (2, seeds, 6)."""
    rows = []
    for seed in seeds:
        rng = np.random.default_rng(seed)
        data, plans = scattered(rng), [np.zeros(30)]
        models = [learn(*data, rng) for _ in range(members)]
        for _ in range(5):
            plans.append(search(models, rng, LEANING, plans[-1]))
        rows.append([score(f, swing_reward, LEANING, np.array(plans)) for f in (models, [swing])])
    return np.swapaxes(rows, 0, 1)


def show_promises(learn: Solution, score: Solution, search: Solution) -> None:
    figure, axes = panels(2, sharey=True)
    for ax, members, title in zip(axes, (1, 5), ("One model", "Five models")):
        imagined, real = promises(learn, score, search, members, range(15))
        band(ax, 2 * np.arange(6), -imagined, "imagined", ORANGE)
        band(ax, 2 * np.arange(6), -real, "real", BLUE)
        ax.set(title=title, xlabel="iterations of the search", ylabel="cost: minus the return")
        ax.set(yscale="log")
        ax.yaxis.set_major_formatter("{x:g}")
        ax.label_outer()
    legend_below(figure, ax)
    show(figure, "The imagined and the real cost of a plan, as the search goes on")


def trace_return(trace: Trace) -> float:
    states, torques = map(np.asarray, trace)
    return float(swing_reward(states[:-1], torques).sum())


def with_true_model(control: Solution, search: Solution, horizon: int, seed: int = 0) -> Trace:
    improve = partial(search, [swing], np.random.default_rng(seed))
    return control(swing, improve, HANGING, np.zeros(horizon), 100)


def draw_height(ax: Axes, states: np.ndarray, color: str, label: str = "") -> None:
    ax.plot(np.degrees(abs(tilt(np.asarray(states)))), color=color, label=label)
    ax.set_yticks([0, 90, 180], ["top", "level", "bottom"])
    ax.set(xlabel="step", ylim=(190, -10))


def explore_horizon(control: Solution, search: Solution) -> None:
    # An episode takes 200 searches, which is too slow to do while a slider moves.
    horizons = [2, 4, 8, 12, 15, 20, 30]
    traces = {h: with_true_model(control, search, h) for h in progress(horizons, "horizons")}

    def draw(horizon: int) -> Figure:
        states, torques = trace = traces[horizon]
        figure, (left, right) = panels(2, height=2.6)
        draw_height(left, states, BLUE)
        left.set(title=f"The rod: return {trace_return(trace):.0f}".replace("-", "−"))
        right.plot(torques, color=ORANGE, linewidth=1.2)
        right.set(title="The torque", xlabel="step", ylim=(-2.2, 2.2))
        return figure

    explore(
        draw,
        "The rod's height and the torque under model-predictive control with a chosen horizon",
        horizon=steps("horizon, H", 8, horizons),
    )


def show_learning(runs: Sequence[Sequence[Trace]], informed: Trace) -> None:
    """Each run is a list of episodes of 100 steps, which followed 20 random steps."""
    figure, (left, right) = panels(2, gridspec_kw={"wspace": 0.06})
    seen = 20 + 100 * np.arange(len(runs[0]))
    for run in runs:
        left.plot(seen, [*map(trace_return, run)], "o-", color=BLUE, alpha=0.7, lw=1.3, ms=4)
    reference_line(left, trace_return(informed), "with the true model")
    left.set(title=f"{len(runs)} runs", xlabel="real steps seen before the episode", xticks=seen)
    left.set(ylabel="return")
    left.legend(loc="lower right")
    worst = min(runs, key=lambda run: trace_return(run[0]))
    draw_height(right, worst[0][0], GREY, "first episode")
    draw_height(right, worst[-1][0], BLUE, "last episode")
    right.set(title="The run that began worst")
    right.legend(loc="upper left")
    show(figure, "Returns of a planner with a learned model, and the rod's height in two episodes")
