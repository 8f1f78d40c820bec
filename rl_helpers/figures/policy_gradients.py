"""Figures and widgets for REINFORCE. Each runs the functions that the student passes in."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rl_helpers.checking.task import Solution
from rl_helpers.figures.diagrams import box
from rl_helpers.figures.drawing.canvas import (
    BLUE,
    GREEN,
    GREY,
    INK,
    RED,
    band,
    panels,
    reference_line,
    show,
)
from rl_helpers.figures.drawing.widgets import explore, slider, steps
from rl_helpers.figures.progress import progress
from rl_helpers.harbour import Boats, Harbour
from rl_helpers.judging.policy_gradients import best_mooring_return, mooring_return
from rl_helpers.judging.shared.logits import softmax
from rl_helpers.judging.shared.softmax_policies import return_gradient
from rl_helpers.networks import Adam
from rl_helpers.rollouts import cartpoles, episode_returns, run_episodes
from rl_helpers.worlds.trail import TRAIL, UP, every_trace, loan

GAMMA = 0.9
PLACES = ["start", *(f"{level} {stage}" for stage in (1, 2, 3) for level in ("valley", "ridge"))]
UNIFORM = np.zeros((TRAIL.n_states, 2))
THREE_CHANCES, THREE_RETURNS = np.array([0.2, 0.5, 0.3]), np.array([65.0, 70.0, 75.0])


def show_trail() -> None:
    figure, ax = panels(width=6.8, height=1.9)
    spots = [((s + 1) // 2, int(s > 0 and s % 2 == 0)) for s in range(TRAIL.n_states)]
    for s, (x, y) in enumerate(spots):
        box(ax, (x, y), [*PLACES, "end", "end"][s])
        for level in () if TRAIL.terminal[s] else (0, 1):
            color = RED if level > y else BLUE if level else GREY
            arrow = {"arrowstyle": "-|>", "color": color, "shrinkA": 30, "shrinkB": 30}
            ax.annotate("", (x + 1, level), (x, y), arrowprops=arrow)
    ax.text(-0.35, 1, "arriving on the\nridge pays 6", va="center", color=BLUE)
    ax.text(-0.35, 0.45, "climbing\ncosts 3", va="center", color=RED)
    ax.text(-0.35, -0.35, "arriving in the valley pays 2", va="center", color=INK)
    ax.set(xlim=(-0.4, 4.3), ylim=(-0.45, 1.25))
    ax.set_axis_off()
    show(figure, "A trail of four stages, each of which ends in the valley or on the ridge")


def scored_traces(scores: Solution) -> tuple[np.ndarray, list[tuple[np.ndarray, np.ndarray]]]:
    """Under the uniform policy: each trace's probability, and its scores and rewards."""
    traces, one_hot = every_trace(TRAIL, UNIFORM + 0.5), np.eye(TRAIL.n_states)
    scored = [
        (np.asarray(scores(UNIFORM, one_hot[h.states[:-1]], h.actions)), h.rewards) for h in traces
    ]
    return np.array([h.probability for h in traces]), scored


def estimates(scored: list[Any], estimator: Solution, bonus: float = 0) -> np.ndarray:
    """(traces, places): each trace's estimate of the derivative by each logit of aiming up."""
    every = np.array([estimator(scores, rewards + bonus, GAMMA) for scores, rewards in scored])
    return every[:, : len(PLACES), UP]


def _draw_exact_gradient(ax: Axes) -> None:
    exact = return_gradient(TRAIL, GAMMA, UNIFORM)[: len(PLACES), UP]
    ax.barh(PLACES, exact, color="#d9d9d9", label="exact")
    ax.axvline(0, color=GREY, linewidth=1)
    ax.set_xlabel("derivative of J by the logit of aiming up")
    ax.invert_yaxis()


def show_against_exact(scores: Solution, estimators: dict[str, Solution]) -> None:
    chances, scored = scored_traces(scores)
    figure, (left, right) = panels(2, sharey=True)
    _draw_exact_gradient(left)
    rows, height = np.arange(len(PLACES)), 0.7 / len(estimators)
    for i, ((name, estimator), color) in enumerate(zip(estimators.items(), (BLUE, RED))):
        every = estimates(scored, estimator)
        mean, y = chances @ every, rows + height * (i + 0.5) - 0.35
        left.plot(mean, y, "o", color=color, markersize=5, label=name)
        right.barh(y, np.sqrt(chances @ (every - mean) ** 2), height, color=color)
    left.set_title("The mean over all 256 traces")
    right.set(title="The noise in one episode's estimate", xlabel="standard deviation")
    figure.legend(loc="outside lower center", ncols=3)
    show(figure, "Each estimator's mean beside the exact gradient, and its standard deviation")


def show_three_actions(sampled: Any) -> None:
    exact = THREE_CHANCES * (THREE_RETURNS - THREE_CHANCES @ THREE_RETURNS)
    figure, axes = panels(2, height=2.6, sharey=True)
    titles = "Along your three episodes' estimate", "Along the exact gradient"
    for ax, title, gradient, color in zip(axes, titles, (sampled, exact), (RED, BLUE)):
        change = softmax(np.log(THREE_CHANCES) + 0.03 * np.ravel(gradient)) - THREE_CHANCES
        bars = ax.bar(["65", "70", "75"], change, 0.6, color=color)
        ax.bar_label(bars, [f"{x:+.3f}".replace("-", "−") for x in change], padding=2, fontsize=9)
        ax.axhline(0, color=GREY, linewidth=1)
        ax.set(title=title, xlabel="the action's return", ylim=(-0.16, 0.1))
    axes[0].set_ylabel("change in probability\nafter a step of 0.03")
    show(figure, "How three actions' probabilities move along a sampled and the exact gradient")


def explore_batches(scores: Solution, estimators: dict[str, Solution]) -> None:
    chances, scored = scored_traces(scores)
    shown = [PLACES.index("ridge 1"), PLACES.index("ridge 3")]
    exact = return_gradient(TRAIL, GAMMA, UNIFORM)[shown, UP]

    def draw(size: int, bonus: int) -> Figure:
        shares = np.random.default_rng(0).multinomial(size, chances, 200) / size
        figure, axes = panels(2, width=7, height=3, sharex=True, sharey=True)
        clouds = [shares @ estimates(scored, f, bonus)[:, shown] for f in estimators.values()]
        reach = max(0.6, 1.05 * np.abs(clouds).max())
        for ax, name, cloud, color in zip(axes, estimators, clouds, (BLUE, RED)):
            ax.axhline(0, color=GREY, linewidth=0.8)
            ax.axvline(0, color=GREY, linewidth=0.8)
            ax.plot(*cloud.T, "o", color=color, alpha=0.4, markersize=3)
            ax.plot(*exact, "X", color=INK, markersize=9, markeredgecolor="white", label="exact")
            right = (np.sign(cloud) == np.sign(exact)).all(axis=1).mean()
            ax.set(title=f"{name}: {right:.0%} have both signs right", xlabel="up, at ridge 1")
            ax.locator_params(nbins=4)
        axes[0].set(xlim=(-reach, reach), ylim=(-reach, reach), ylabel="up, at ridge 3")
        # The widget keeps its first layout, so leave room for the widest label.
        axes[0].yaxis.set_major_formatter(lambda y, _: f"{y:\u2007>4g}".replace("-", "−"))
        axes[1].legend(loc="lower right")
        return figure

    explore(
        draw,
        "Gradient estimates from 200 batches, around the exact gradient",
        size=steps("batch size", 16, [1, 4, 16, 64, 256, 1024, 4096]),
        bonus=slider("bonus", 0, 0, 20),
    )


def loan_gradients(scores: Solution, estimator: Solution, gamma: float) -> np.ndarray:
    """The mean derivative by the logit of action 1, with the factor γ^t and without it."""
    means = np.zeros(2)
    for h in every_trace(loan(), np.full((3, 2), 0.5)):
        both = np.asarray(scores(np.zeros((1, 2)), np.ones((2, 1)), h.actions))
        undone = both / np.reshape([1, gamma], (2, 1, 1))
        means += [h.probability * estimator(x, h.rewards, gamma)[0][1] for x in (both, undone)]
    return means


def show_missing_discount(scores: Solution, estimator: Solution) -> None:
    gammas = np.linspace(0.05, 1, 20)
    curves = np.array([loan_gradients(scores, estimator, gamma) for gamma in gammas]).T
    figure, ax = panels(width=5.2, height=2.8)
    ax.axhline(0, color=GREY, linewidth=1)
    marks = loan_gradients(scores, estimator, 0.5)
    for curve, mark, label, color in zip(curves, marks, ("with", "without"), (BLUE, RED)):
        ax.plot(gammas, curve, color=color, label=f"{label} $γ^t$")
        ax.plot(0.5, mark, "o", color=color)
        label = f"{mark:+.4g}".replace("-", "−")
        ax.annotate(label, (0.5, mark), (5, 6), textcoords="offset points", color=color)
    ax.set(xlabel="discount, γ", ylabel="mean estimate for\nthe logit of action 1")
    ax.legend()
    show(figure, "The expected estimate with and without the factor γ to the t, against γ")


def cartpole_run(learn: Solution, seed: int) -> tuple[list[float], np.ndarray]:
    """The mean return before training and after every 5 of 40 updates, and the last parameters."""
    rng, envs = np.random.default_rng(seed), cartpoles(32, seed, max_steps=200)
    theta, optimiser = np.zeros((4, 2)), Adam(0.1)

    def act(states: np.ndarray) -> np.ndarray:
        return rng.random(len(states)) < softmax(states @ theta, axis=1)[:, 1]

    curve = [episode_returns(envs, act).mean()]
    for _ in range(8):
        theta = np.asarray(learn(envs, theta, optimiser, 0.99, 5, rng))
        curve.append(episode_returns(envs, act).mean())
    return curve, theta


def show_cartpole_training(learn: Solution, seeds: int = 7) -> np.ndarray:
    """Train several times, and return the parameters of the first run."""
    runs = [cartpole_run(learn, seed) for seed in progress(range(seeds), "runs")]
    curves, thetas = map(np.array, zip(*runs))
    figure, (left, right) = panels(2, width_ratios=(3, 2))
    band(left, np.arange(0, 41, 5), curves, f"median and quartiles of {seeds} runs")
    reference_line(left, 200, "the most that is possible")
    left.set(title="REINFORCE on CartPole", xlabel="updates, of 32 episodes each")
    left.set(ylabel="mean steps balanced", ylim=(0, 210))
    left.legend(loc="lower right")
    names, leanings = ["position", "velocity", "angle", "rate of turn"], np.diff(thetas)[..., 0]
    right.barh(names, np.median(leanings, axis=0), color="#d9d9d9")
    right.plot(leanings.T, names, "o", color=BLUE, alpha=0.5, markersize=4)
    right.axvline(0, color=GREY, linewidth=1)
    right.set(title="θ, a dot for each run", xlabel="θ for right − θ for left")
    right.invert_yaxis()
    show(figure, "Learning curves of REINFORCE on CartPole, and the parameters that it learns")
    return thetas[0]


def harbour_run(harbour: Harbour, learn: Solution, std: float, seed: int) -> list[Any]:
    """The parameters before training and after every 2 of 60 updates."""
    rng, envs, optimiser = np.random.default_rng(seed), Boats(harbour, 64, seed), Adam(0.1)
    history: list[Any] = [(np.zeros((2, 2)), np.full(2, np.log(std)))]
    for _ in range(30):
        history.append(tuple(map(np.asarray, learn(envs, history[-1], optimiser, GAMMA, 2, rng))))
    return history


def show_harbour_training(harbour: Harbour, learn: Solution, seeds: int = 9) -> None:
    figure, (left, middle, right) = panels(3, width=8.4, height=3.1)
    updates = np.arange(0, 61, 2)
    for std, color in progress([(1.0, BLUE), (0.01, RED)], "starts"):
        runs = [harbour_run(harbour, learn, std, seed) for seed in range(seeds)]
        costs = [[-mooring_return(harbour, GAMMA, params) for params in run] for run in runs]
        band(left, updates, np.array(costs), f"first σ = {std:g}", color)
        stds = np.exp([[log_std for _, log_std in run] for run in runs]).mean(axis=2)
        band(middle, updates, stds, "", color)
        if std == 1:
            _draw_voyages(right, harbour, *runs[0][-1])
    reference_line(left, -best_mooring_return(harbour, GAMMA), "optimum")
    left.set(title=f"Cost, −J, in {seeds} runs", xlabel="updates", yscale="log")
    middle.set(title="The noise, σ", xlabel="updates", yscale="log")
    figure.legend(loc="outside lower center", ncols=3)
    show(figure, "Cost and noise of a Gaussian policy in training, and the trained boats' paths")


def _draw_voyages(ax: Axes, harbour: Harbour, gain: np.ndarray, log_std: np.ndarray) -> None:
    rng = np.random.default_rng(0)
    boats = Boats(harbour, 10, seed=0)
    for voyage in run_episodes(boats, lambda states: rng.normal(states @ gain, np.exp(log_std))):
        ax.plot(*voyage.states.T, ".-", color=BLUE, linewidth=0.8, markersize=3)
        ax.plot(*voyage.states[0], "o", color=BLUE, markersize=5)
    ax.plot(0, 0, "*", color=GREEN, markersize=12, markeredgecolor="white")
    ax.set(title="Ten boats, after training", aspect="equal", xlim=(-1.1, 1.1), ylim=(-1.1, 1.1))
    ax.set(xticks=[-1, 0, 1], yticks=[-1, 0, 1], xlabel="offset east", ylabel="offset north")
