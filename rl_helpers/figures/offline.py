"""Figures and widgets for learning from a log. Each runs the student's own functions."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rl_helpers.checking.task import Solution
from rl_helpers.clinic import DOCTORS, PROPOSAL, WEEKS, every_record, treat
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
from rl_helpers.gridworld import MOVES
from rl_helpers.judging import exact
from rl_helpers.judging.offline_learning import (
    mean_square_weight,
    modelled_q,
    modelled_worth,
    weighted_moments,
)
from rl_helpers.yard import DRIVERS, GAMMA, YARD, Log, drive

SHAPE = YARD.mdp.P.shape[:2]
FLOOR, SWEEPS = -50.0, 50
TRIPS = np.array([5, 10, 20, 50, 100])


def possible_logs(chances: np.ndarray, patients: int, logs: int) -> np.ndarray:
    """Which of the possible records each patient of each log has: (logs, patients)."""
    # A log's order does not matter, and sorted draws are several times quicker to look up.
    draws = np.sort(np.random.default_rng(0).random((logs, patients)))
    return chances.cumsum()[:-1].searchsorted(draws)


def draw_estimates(ax: Axes, estimates: np.ndarray, weeks: int, color: str, row: int = 0) -> None:
    """A histogram that stands on `row`. Its outermost bars collect all that lies beyond them."""
    edges = np.linspace(0, 1.6 * weeks, 65)
    counts, _ = np.histogram(np.clip(estimates, 0, edges[-1]), edges)
    tops = row + 0.85 * np.append(counts, 0) / counts.max()
    # One outline draws far faster than a rectangle for each bar.
    ax.fill_between(edges, row, tops, step="post", color=color, alpha=0.6, linewidth=0)


def mark_values(ax: Axes, weeks: int) -> None:
    ax.axvline(modelled_worth(0, weeks), color=INK, ls="--", lw=1, label="the proposal's value")
    ax.axvline(modelled_worth(0, weeks, DOCTORS), color=INK, ls=":", lw=1.2, label="the doctors'")


def show_ordinary(weigh: Solution, ordinary: Solution) -> None:
    (states, actions, rewards), chances = every_record()
    terms = np.asarray(ordinary(np.asarray(weigh(states, actions, PROPOSAL, DOCTORS)), rewards, 1))
    figure, ax = panels(width=6.2, height=2.7)
    draw_estimates(ax, terms[possible_logs(chances, 100, 4000)].mean(axis=1), WEEKS, RED)
    mark_values(ax, WEEKS)
    ax.set(
        title="4,000 logs of 100 patients each", ylabel="how many logs", ylim=(0, 0.9), yticks=[]
    )
    ax.set(xlabel="the ordinary estimate (the last bar holds all above 8)")
    ax.legend()
    show(figure, "A wide, lopsided histogram of ordinary importance-sampling estimates")


def show_weighted(weigh: Solution, ordinary: Solution, weighted: Solution) -> None:
    (states, actions, rewards), chances = every_record()
    weights, truth = np.asarray(weigh(states, actions, PROPOSAL, DOCTORS)), modelled_worth()
    terms = np.asarray(ordinary(weights, rewards, 1))
    sizes = np.unique(np.geomspace(1, 1000, 25).round().astype(int))
    moments = [weighted_moments(weights[:, -1], rewards.sum(axis=1), chances, m) for m in sizes]
    means, variances = np.transpose(moments)
    figure, (left, right) = panels(2, height=2.9)
    left.semilogx(sizes, np.full(len(sizes), chances @ terms - truth), color=RED, label="ordinary")
    left.semilogx(sizes, means - truth, color=BLUE, label="weighted")
    right.loglog(sizes, np.sqrt(chances @ (terms - truth) ** 2 / sizes), color=RED)
    right.loglog(sizes, np.sqrt(variances), color=BLUE)
    tried = [1, 3, 10, 30, 100]
    logs = [possible_logs(chances, m, 1000) for m in tried]
    found = np.array([[weighted(weights[i], rewards[i], 1) for i in rows] for rows in logs])
    left.plot(tried, found.mean(axis=1) - truth, "o", color=BLUE, label="yours, on 1,000 logs")
    right.plot(tried, found.std(axis=1), "o", color=BLUE)
    left.set(xlabel="patients, M", title="Bias")
    right.set(xlabel="patients, M", title="Standard deviation")
    for axis in (left.xaxis, right.xaxis, right.yaxis):
        axis.set_major_formatter("{x:g}")
    legend_below(figure, left)
    show(figure, "The exact bias and spread of two estimators, against the size of the log")


def sample_sizes(weigh: Solution, effective: Solution, rng: np.random.Generator) -> list[float]:
    """What one log of 1,000 patients is worth, when it is cut off after 1 to 20 weeks."""
    states, actions, _ = treat(1000, rng, weeks=20)
    return [effective(w) for w in np.transpose(weigh(states, actions, PROPOSAL, DOCTORS))]


def show_sample_sizes(weigh: Solution, effective: Solution) -> None:
    rng, weeks = np.random.default_rng(0), np.arange(1, 21)
    figure, ax = panels(width=6.2, height=3.0)
    runs = np.array([sample_sizes(weigh, effective, rng) for _ in range(20)])
    band(ax, weeks, runs, "from the log's own weights (20 logs)", BLUE)
    exactly = [1000 / mean_square_weight(t) for t in weeks.tolist()]
    ax.semilogy(weeks, exactly, "--", color=INK, linewidth=1, label="$M / E[w^2]$, exactly")
    ax.set(
        xlabel="weeks of treatment, T", ylabel="effective sample size", xticks=[1, 5, 10, 15, 20]
    )
    ax.set(title="What 1,000 patients are worth")
    ax.yaxis.set_major_formatter("{x:g}")
    ax.legend()
    show(figure, "The effective sample size falls exponentially with the length of an episode")


def explore_estimators(
    weigh: Solution, ordinary: Solution, weighted: Solution, decision: Solution, robust: Solution
) -> None:
    def draw(patients: int, weeks: int, error: float) -> Figure:
        (states, actions, rewards), chances = every_record(weeks=weeks)
        weights = np.asarray(weigh(states, actions, PROPOSAL, DOCTORS))
        logs, truth = possible_logs(chances, patients, 600), modelled_worth(0, weeks)

        def averaged(terms: np.ndarray) -> tuple[np.ndarray, float, float]:
            mean, terms = chances @ terms, np.asarray(terms)
            return terms.take(logs).mean(axis=1), mean, chances @ (terms - mean) ** 2 / patients

        q = modelled_q(error, weeks)
        rows = {
            "Ordinary": averaged(ordinary(weights, rewards, 1)),
            "Per-decision": averaged(decision(weights, rewards, 1)),
            "Weighted": (
                np.array([weighted(weights.take(i, 0), rewards.take(i, 0), 1) for i in logs]),
                *weighted_moments(weights[:, -1], rewards.sum(axis=1), chances, patients),
            ),
            "Doubly robust": averaged(robust(states, actions, rewards, weights, PROPOSAL, q, 1)),
        }
        figure, ax = panels(width=6.8, height=3.7)
        for row, name, color in zip((3, 2, 1, 0), rows, (RED, ORANGE, BLUE, GREEN)):
            estimates, mean, variance = rows[name]
            draw_estimates(ax, estimates, weeks, color, row)
            bias = f"{round(mean - truth, 2) + 0:.2f}".replace("-", "−")
            label = f"{name}\nbias {bias}\ns.d. {variance**0.5:.2f}"
            ax.text(1.02, row + 0.05, label, fontsize=9, transform=ax.get_yaxis_transform())
        mark_values(ax, weeks)
        ax.axvline(modelled_worth(error, weeks), 0, 0.22, color=RED, label="the model's own answer")
        ax.set(xlabel="estimate", xlim=(-0.2 * weeks, 1.6 * weeks), ylim=(0, 4), yticks=[])
        ax.locator_params(axis="x", nbins=5)
        ax.spines.left.set_visible(False)
        legend_below(figure, ax)
        return figure

    explore(
        draw,
        "Histograms of four estimators over 600 logs, with their exact bias and spread",
        patients=steps("patients", 100, [1, 3, 10, 30, 100, 300, 1000]),
        weeks=slider("weeks", WEEKS, 1, 6),
        error=slider("model's error", 0.2, 0, 1, 0.1),
    )


def robust_biases(weigh: Solution, robust: Solution) -> np.ndarray:
    """Rows: right and wrong weights. Columns: the right model and a wrong one."""
    (states, actions, rewards), chances = every_record()
    biases = np.zeros((2, 2))
    for i, behaviour in enumerate([DOCTORS, np.full((2, 2), 0.5)]):
        weights = np.asarray(weigh(states, actions, PROPOSAL, behaviour))
        for j, error in enumerate([0, 0.2]):
            terms = robust(states, actions, rewards, weights, PROPOSAL, modelled_q(error), 1)
            biases[i, j] = chances @ terms - modelled_worth()
    return biases


def print_robustness(weigh: Solution, robust: Solution) -> None:
    print("Exact bias      right model   wrong model")
    for name, row in zip(("right", "wrong"), robust_biases(weigh, robust).round(3) + 0):
        print(f"{name} weights {row[0]:13.3f} {row[1]:13.3f}")


def settled(sweep: Solution, log: Log) -> np.ndarray:
    """The table after many sweeps from zero."""
    q = np.zeros(SHAPE)
    for _ in range(SWEEPS):
        q = np.asarray(sweep(q, log, GAMMA))
    return q


def cautious(sweep: Solution, penalty: float) -> Solution:
    return lambda q, log, gamma: sweep(q, log, gamma, penalty, FLOOR)


def earned(policy: np.ndarray) -> float:
    return float(YARD.mdp.p0 @ exact.worth(YARD.mdp, np.asarray(policy), GAMMA)[0])


def promised(q: np.ndarray) -> float:
    return float(YARD.mdp.p0 @ q.max(axis=1))


def show_yard() -> None:
    figure, (left, right) = grid.grid_panels(YARD, 2, 0.6)
    best = exact.sharing_ties(exact.optimum(YARD.mdp, GAMMA)[1])
    for ax, name, policy in [(left, "The drivers earn", DRIVERS), (right, "The best earns", best)]:
        grid.draw_map(ax, YARD, f"{name} {earned(policy):.1f}".replace("-", "−"))
        grid.draw_policy(ax, YARD, policy)
    show(figure, "The yard, with the drivers' habits and the optimal policy")


def table_figure(q: np.ndarray, log: Log) -> Figure:
    """How often the log has tried each action, beside the table's values and greedy policy."""
    counts = np.zeros(SHAPE, dtype=int)
    np.add.at(counts, (log.states, log.actions), 1)
    figure, (left, right) = grid.grid_panels(YARD, 2, 0.62)
    grid.draw_map(left, YARD, "Times tried in the log", labels=False)
    for tried, color in [(True, INK), (False, RED)]:
        labels = [
            (x + 0.3 * dx, y + 0.28 * dy, str(n))
            for (x, y), row in zip(YARD.cells, counts)
            for (dx, dy), n in zip(MOVES, row)
            if bool(n) == tried
        ]
        grid.write(left, labels, 0.2, color)
    greedy = exact.sharing_ties(q)
    title = f"Promises {promised(q):.1f}, earns {earned(greedy):.1f}".replace("-", "−")
    grid.draw_values(right, YARD, q.max(axis=1), title, scale=-FLOOR)
    grid.draw_policy(right, YARD, greedy)
    return figure


def show_table(sweep: Solution, log: Log) -> None:
    figure = table_figure(settled(sweep, log), log)
    show(figure, "The log's counts, and the values and greedy policy learned from it")


def explore_pessimism(sweep: Solution, log: Log) -> None:
    explore(
        lambda penalty: table_figure(settled(cautious(sweep, penalty), log), log),
        "The values and greedy policy learned from the log with a chosen penalty",
        penalty=steps("penalty, c", 0, [0, 1, 3, 5, 10, 20, 50]),
    )


def imitated(regress: Solution, log: Log, returns: np.ndarray, tau: float) -> np.ndarray:
    """Advantages are returns less their state's mean. An infinite `tau` gives the clone."""
    means = np.bincount(log.states, returns) / np.bincount(log.states).clip(1)
    return regress(log.states, log.actions, returns - means[log.states], tau, 20.0, *SHAPE)


def contest(
    plain: Solution, pessimistic: Solution, regress: Solution, seeds: range
) -> dict[str, np.ndarray]:
    """What each method's policy earns, for each seed (row) and each of `TRIPS` (column)."""
    sweeps = {
        "Q iteration": plain,
        "floor only": cautious(pessimistic, 0),
        "pessimism, c = 3": cautious(pessimistic, 3),
    }
    rows = []
    for seed in progress(seeds, "logs"):
        for trips in TRIPS:
            log, returns = drive(trips, np.random.default_rng([seed, trips]))
            policies = [exact.sharing_ties(settled(sweep, log)) for sweep in sweeps.values()]
            policies += [imitated(regress, log, returns, tau) for tau in (np.inf, 3.0)]
            rows.append([*map(earned, policies)])
    scores = np.transpose(rows).reshape(-1, len(seeds), len(TRIPS))
    return dict(zip([*sweeps, "clone", "AWR, τ = 3"], scores))


def show_contest(plain: Solution, pessimistic: Solution, regress: Solution) -> None:
    scores = contest(plain, pessimistic, regress, range(16))
    figure, (left, right) = panels(2, height=3.4, sharey=True)
    for ax, name, color in zip([left] * 3 + [right] * 2, scores, (RED, ORANGE, BLUE, GREY, GREEN)):
        band(ax, TRIPS, scores[name], name, color)
    for ax, title in [(left, "From values"), (right, "From imitation")]:
        reference_line(ax, promised(exact.optimum(YARD.mdp, GAMMA)[1]), "optimum")
        ax.axhline(earned(DRIVERS), color=INK, linestyle=":", linewidth=1, label="drivers")
        ax.set(xscale="log", xlabel="trips in the log", title=title)
        ax.set_xticks(TRIPS, TRIPS)
        ax.minorticks_off()
    left.set(ylabel="true return")
    lines = [*left.lines[:3], *right.lines]
    figure.legend(handles=lines, loc="outside lower center", ncols=4)
    show(figure, "The true return of five offline methods against the size of the log")
