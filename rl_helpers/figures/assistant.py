"""What the tiny language model writes, and how it is tuned. These run the student's functions."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from autograd import grad
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rl_helpers import language
from rl_helpers.checking.task import Solution
from rl_helpers.figures.drawing.canvas import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    RED,
    legend_below,
    panels,
    show,
)
from rl_helpers.figures.drawing.widgets import explore, steps
from rl_helpers.figures.progress import progress
from rl_helpers.language import EVERY_REPLY, NO, PROMPTS, REFERENCE, YES, Replies
from rl_helpers.networks import Adam

TEXTS = np.array(language.texts(EVERY_REPLY)[0])
RIGHT, TRUE_REWARDS = language.verify(EVERY_REPLY), language.true_rewards(EVERY_REPLY)
Reward = Callable[[Replies], np.ndarray]


class Diary:
    """Stands in for `descend`, and keeps the parameters before and after each step."""

    def __init__(self, descend: Callable[[Any, Any], Any]) -> None:
        self._descend = descend
        self.thetas: list[np.ndarray] = []

    def __call__(self, theta: np.ndarray, gradient: np.ndarray) -> np.ndarray:
        after = self._descend(theta, gradient)
        self.thetas += [np.copy(after)] if self.thetas else [np.copy(theta), np.copy(after)]
        return after


def read(theta: np.ndarray, n: int = 6, seed: int = 0) -> None:
    """Print `n` sampled replies under each prompt."""
    replies = language.write(np.asarray(theta), n, np.random.default_rng(seed))
    for row in [PROMPTS, ["─" * 24] * len(PROMPTS), *zip(*language.texts(replies))]:
        print("".join(f"{text:29}" for text in row).rstrip())


def _draw_likeliest(ax: Axes, probs: np.ndarray, prompt: int, n: int = 6) -> None:
    top = np.argsort(-probs[prompt].round(12), kind="stable")[:n]
    colours = np.where(RIGHT[prompt, top], BLUE, RED)
    ax.barh(range(n), probs[prompt, top], height=0.3, color=colours)
    for place, text in enumerate(TEXTS[top]):
        ax.text(0.01, place - 0.2, text, fontsize=9, transform=ax.get_yaxis_transform())
    ax.set(title=PROMPTS[prompt], yticks=[], ylim=(n - 0.6, -0.8))


def show_likeliest(probs: np.ndarray) -> None:
    figure, axes = panels(len(PROMPTS), height=2.9, sharex=True)
    for prompt, ax in enumerate(axes):
        _draw_likeliest(ax, probs, prompt)
        ax.set_xlabel(f"probability (all 341: {probs[prompt].sum():.3f})")
    figure.suptitle("The likeliest replies: right in blue, wrong in red", fontsize=10.5)
    show(figure, "The reference model's six likeliest replies to each of the three prompts")


def divergence(p: np.ndarray, q: np.ndarray) -> float:
    """The mean over the prompts."""
    return float(np.sum(p * np.log(np.where(p > 0, p / q, 1))) / len(p))


def standing(tilt: Solution, reference: np.ndarray, rewards: np.ndarray, beta: float) -> list[Any]:
    """The optimum's divergence from the reference, its reward, and its true reward."""
    policy = np.asarray(tilt(reference, rewards, beta))
    earned = [np.sum(policy * r) / len(policy) for r in (rewards, TRUE_REWARDS)]
    return [divergence(policy, reference), *earned]


def explore_hacking(tilt: Solution, reference: np.ndarray, rewards: np.ndarray) -> None:
    at = partial(standing, tilt, reference, rewards)
    distances, modelled, true = np.transpose([at(beta) for beta in np.geomspace(100, 0.05, 90)])

    def draw(beta: float) -> Figure:
        figure, (left, right) = panels(2, height=3.1, width_ratios=[3, 2])
        distance, *earned = at(beta)
        left.plot(distances, modelled, color=ORANGE, label="the reward model")
        left.plot(distances, true, color=GREEN, label="the raters")
        left.axhline(true[0], color=GREY, linestyle=":", linewidth=1)
        left.text(distances[-1], true[0] + 0.1, "the reference", fontsize=9, ha="right")
        left.plot([distance] * 2, earned, "o", color=INK)
        left.set(title="The optimum for each β, as judged by", ylabel="mean reward")
        left.set_xlabel("divergence from the reference (nats)")
        left.legend(loc="upper left")
        _draw_likeliest(right, np.asarray(tilt(reference, rewards, beta)), prompt=2)
        right.set(xlabel="probability", xlim=(0, 1))
        return figure

    explore(
        draw,
        "The model's reward rises with the divergence, while the true reward rises and falls",
        beta=steps("β", 0.5, [0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.7, 1, 2, 5, 100]),
    )


def show_estimators(
    moments: Solution, tilt: Solution, reference: np.ndarray, rewards: np.ndarray
) -> None:
    policies = [np.asarray(tilt(reference, rewards, b))[2] for b in np.geomspace(8, 0.33, 40)]
    truth = np.array([divergence(p[None], reference[2:]) for p in policies])
    found = np.array([moments(p, reference[2]) for p in policies]) / truth[:, None, None]
    figure, (left, right) = panels(2, sharex=True)
    for k, (colour, style) in enumerate([(BLUE, "-"), (GREEN, "-"), (RED, "--")]):
        left.plot(truth, found[:, 0, k], style, color=colour, label=f"$k_{k + 1}$")
        right.loglog(truth, found[:, 1, k], style, color=colour)
    left.set(title="Mean ÷ true divergence", xlabel="true divergence (nats)", ylim=(0, None))
    right.set(title="Standard deviation ÷ true divergence", xlabel="true divergence (nats)")
    for axis in (right.xaxis, right.yaxis):
        axis.set_major_formatter("{x:g}")
    legend_below(figure, left)
    show(figure, "The bias and the noise of three estimators, as the divergence grows")


def dpo_path(
    log_probs: Solution,
    loss: Solution,
    reward: Reward,
    beta: float,
    pairs: int | None,
    rng: np.random.Generator,
    rounds: int = 300,
) -> list[np.ndarray]:
    """The parameters on the way: with one vote on each of a prompt's `pairs`, or ideal data."""
    replies = language.write(REFERENCE, 2 * pairs, rng) if pairs else EVERY_REPLY
    rewards, before = reward(replies).ravel(), log_probs(REFERENCE, replies).ravel()
    places = np.arange(len(rewards)).reshape(len(PROMPTS), -1)

    def shares(chosen: np.ndarray) -> np.ndarray:
        return 1 / (1 + np.exp(rewards[chosen] @ [-1, 1]))

    def objective(theta: np.ndarray, chosen: np.ndarray, votes: np.ndarray) -> Any:
        return loss(log_probs(theta, replies).ravel()[chosen], before[chosen], votes, beta)

    if pairs:
        chosen = places.reshape(-1, 2)
        votes = 1.0 * (rng.random(len(chosen)) < shares(chosen))
    adam, thetas = Adam(0.1), [REFERENCE]
    for _ in progress(range(rounds), "DPO"):
        if not pairs:
            chosen = np.column_stack([places.ravel(), rng.permuted(places, axis=1).ravel()])
            votes = shares(chosen)
        thetas.append(adam.descend(thetas[-1], grad(objective)(thetas[-1], chosen, votes)))
    return thetas


def show_routes(
    log_probs: Solution,
    loss: Solution,
    reward: Reward,
    beta: float,
    optimum: Any,
    by_rloo: Sequence[np.ndarray],
) -> None:
    train = partial(dpo_path, log_probs, loss, reward, beta, rng=np.random.default_rng(0))
    routes = [
        ("RLOO", BLUE, by_rloo),
        ("DPO, ideal data", GREEN, train(None)),
        ("DPO, 600 votes", RED, train(200)),
    ]
    optimum = np.asarray(optimum)
    figure, (left, right) = panels(2, height=3.3)
    for label, colour, thetas in routes:
        marks = np.unique(np.linspace(0, (len(thetas) - 1) ** 0.5, 40) ** 2 + 0.5).astype(int)
        policies = [np.exp(log_probs(thetas[i], EVERY_REPLY)) for i in marks]
        left.semilogy(marks, [divergence(p, optimum) for p in policies], color=colour, label=label)
        if colour != RED:
            right.loglog(optimum.ravel(), policies[-1].ravel(), ".", color=colour, markersize=3)
    left.set(title="Divergence from the optimum", xlabel="steps", ylabel="nats")
    right.plot([1e-7, 1], [1e-7, 1], color=GREY, linewidth=0.8, zorder=0)
    right.set(title="Each reply's probability", xlabel="under the optimum", ylabel="as learned")
    right.set(xlim=(1e-7, 1), ylim=(1e-7, 1))
    legend_below(figure, left)
    show(figure, "RLOO and DPO with ideal data approach the optimum; DPO with few votes turns away")


def simulated_weight(advantages: Solution, p: float, n: int, rng: np.random.Generator) -> float:
    """For a coin whose one parameter is p itself, so that the true gradient is 1."""
    right = 1.0 * (rng.random((4000, n)) < p)
    return float(np.mean(np.asarray(advantages(right, 1e-9)) * (right - p)) / (p * (1 - p)))


def lengths_in_training(
    log_probs: Solution, weight: Solution, divided: bool, rounds: int = 150
) -> np.ndarray:
    """Follow GRPO's expected gradient, for groups of 8.

    Return the mean lengths of the right and the wrong replies that open with their answer,
    (rounds, 2). Undivided, every reply is given the same typical length.
    """
    opens = np.isin(EVERY_REPLY.tokens[..., 0], (YES, NO))
    kinds = np.array([opens * RIGHT, opens * (1 - RIGHT)])
    slope = grad(lambda theta, pushes: np.sum(pushes * log_probs(theta, EVERY_REPLY)))
    theta, lengths = REFERENCE, []
    for _ in progress(range(rounds), "GRPO"):
        probs = np.exp(log_probs(theta, EVERY_REPLY))
        mass = kinds * probs
        lengths.append(np.mean((mass * EVERY_REPLY.lengths).sum(2) / mass.sum(2), axis=1))
        success = np.sum(probs * RIGHT, axis=1, keepdims=True)
        advantages = np.array([[weight(float(p), 8)] for p in success[:, 0]]) * (RIGHT - success)
        theta = theta + slope(theta, probs * advantages / (EVERY_REPLY.lengths if divided else 3))
    return np.array(lengths)


def show_normalisations(log_probs: Solution, advantages: Solution, weight: Solution) -> None:
    figure, (left, right) = panels(2, height=3.2)
    every, some = np.linspace(0.01, 0.99, 99), np.linspace(0.05, 0.95, 7)
    rng = np.random.default_rng(0)
    for n, colour in [(64, INK), (8, GREEN), (2, ORANGE)]:
        left.plot(every, [weight(float(p), n) for p in every], color=colour, label=f"N = {n}")
        simulated = [simulated_weight(advantages, p, n, rng) for p in some]
        left.plot(some, simulated, "o", color=colour, markersize=4)
    left.set(title="Dividing by the standard deviation", ylabel="the prompt's weight")
    left.set(xlabel="chance of a right answer, p", ylim=(0, None))
    left.legend(loc="upper center")
    lengths = lengths_in_training(log_probs, weight, divided=True)
    right.plot(lengths[:, 1], color=RED, label="wrong replies")
    right.plot(lengths[:, 0], color=BLUE, label="right replies")
    undivided = lengths_in_training(log_probs, weight, divided=False)
    right.plot(undivided[:, 0], "--", color=INK, linewidth=1, label="both, with a constant")
    right.plot(undivided[:, 1], "--", color=INK, linewidth=1)
    right.set(title="Dividing by the length", xlabel="steps", ylabel="mean tokens")
    right.legend(loc="center right", bbox_to_anchor=(1, 0.35))
    show(figure, "GRPO's weight on a prompt against its difficulty, and its effect on lengths")
