"""Lesson 12: the cross-entropy method."""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.special import softmax
from scipy.stats import norm, truncnorm

from grading.declare import (
    RNG,
    Answer,
    Case,
    Fresh,
    Function,
    Law,
    Learner,
    Mistake,
    Sampler,
    Target,
)
from grading.inputs.corners import cornered, far_below, first_row, magnified
from grading.inputs.numbers import discount, values
from grading.inputs.untidy import untidy
from rl_helpers.judging.cross_entropy_method import in_any_order, watched_search, watched_walk
from rl_helpers.judging.shared.parameters import distance
from rl_helpers.lqr import Regulator, ScriptedRegulators, gain_returns, own_gains, riccati_gain
from rl_helpers.worlds.landscapes import dome, height_at, ring_neighbour

Rng = np.random.Generator
Cases = Iterator[dict[str, Any]]


def population_cases(rng: Rng) -> Iterator[Case]:
    for n, m, steps in [(2, 3, 2), (3, 1, 4), (4, 2, 5)]:
        starts = values(rng, n * m, 0.1, 3)
        arguments = {
            "envs": Fresh(partial(ScriptedRegulators, Regulator(), starts, steps)),
            "policy": own_gains,
            "population": values(rng, (n, 1), 0.1, 1.4),
            "gamma": discount(rng),
        }
        yield Case(arguments, f"boats that start at {starts} and run for {steps} steps")


def returns_by_series(envs: Any, _: Any, population: np.ndarray, gamma: float) -> list[float]:
    groups = np.split(envs.reset()[0], len(population))
    return [
        -np.mean(s**2)
        * (1 + k**2)
        * sum((gamma * (1 - k) ** 2) ** t for t in range(envs.max_steps))
        for k, s in zip(population[:, 0], groups)
    ]


TILED = {"np.repeat(population, m, axis=0)": "np.tile(population, (m, 1))"}
BY_COLUMNS = {"reshape(n, m).mean(axis=1)": "reshape(m, n).mean(axis=0)"}

POPULATION_RETURNS = Function(
    "population_returns",
    cases=cornered(
        population_cases,
        {"population": lambda x: 0.05 - x},
        {"population": lambda x: np.hstack([x, x + 1])},
    ),
    oracle=returns_by_series,
    mistakes=[
        Mistake(
            "tiled",
            "Your copies take the candidates in turn (0, 1, 0, 1, ...), but you average blocks of "
            "neighbours, so each score mixes several candidates.",
            TILED,
        ),
        Mistake(
            "averaged-across-candidates",
            "Each candidate has its own block of copies, but you average every N-th return, which "
            "mixes the candidates. `reshape` fills its result row by row.",
            BY_COLUMNS,
        ),
        Mistake(
            "copies-in-turn",
            "You deal the copies out to the candidates in turn. That is sound, but this exercise "
            "gives each candidate a block of M neighbouring copies.",
            TILED | BY_COLUMNS,
        ),
        Mistake(
            "sum-for-mean",
            "You add up each candidate's returns. Its score is their mean.",
            {".mean(": ".sum("},
        ),
        Mistake(
            "no-discount",
            "Your returns are not discounted. Pass `gamma` on to `episode_returns`.",
            {", gamma)": ")"},
        ),
        Mistake(
            "not-averaged",
            "You return a result for each copy. Each candidate should get one, the mean of its m.",
            {".reshape(n, m).mean(axis=1)": ""},
        ),
    ],
    variants=[
        """
        m = envs.num_envs // len(population)
        rows = np.array([theta for theta in population for _ in range(m)])
        G = episode_returns(envs, lambda s: policy(rows, s), gamma=gamma)
        return [np.mean(G[j * m : (j + 1) * m]) for j in range(len(population))]
        """,
        """
        owner = np.arange(envs.num_envs) * len(population) // envs.num_envs
        states, _ = envs.reset()
        G, weight, over = 0, 1, False
        while not over:
            states, rewards, _, truncated, _ = envs.step(policy(population[owner], states))
            G, weight, over = G + weight * rewards, weight * gamma, truncated.all()
        return np.bincount(owner, G) / np.bincount(owner)
        """,
    ],
)


def gaussian_cases(rng: Rng) -> Cases:
    for n, d in [(3, 2), (2, 3)]:
        std = rng.permutation([rng.choice([0.2, 0.3]), rng.choice([3, 4]), 0.6][:d])
        yield {
            "mean": values(rng, d, 1, 3) * rng.choice([-1, 1]),
            "std": std,
            "n_candidates": n,
            "rng": RNG,
        }


def gaussian_law(
    power: float = 1, shared: str = "", centred: bool = True, uniform: bool = False
) -> Callable[..., Law]:
    """The law of each entry, and of the gaps from the first to the one beside and below it."""

    def law(mean: np.ndarray, std: np.ndarray, n: int, _: Rng) -> Law:
        d = len(mean)
        entries = np.eye(n * d) / np.tile(std, n)
        weights = np.column_stack([entries, entries[0] - entries[1], entries[0] - entries[d]])
        cuts = np.array([-1.5, -0.5, 0.5, 1.5])
        edges = (np.tile(mean, n) @ weights)[:, None] + cuts
        by_candidate = np.ones((n, n)) if shared == "candidates" else np.eye(n)
        by_component = np.ones((d, d)) if shared == "components" else np.eye(d)
        scaled = np.tile(std**power, n)[:, None] * weights
        variance = (scaled * (np.kron(by_candidate, by_component) @ scaled)).sum(axis=0)
        centre = centred * np.tile(mean, n) @ weights
        below = norm.cdf((edges - centre[:, None]) / np.sqrt(variance + 1e-12)[:, None])
        if uniform:
            below[:-2], below[-2:] = cuts.clip(0, 1), [0, 0.125, 0.875, 1]
        return Law(np.diff(below, prepend=0, append=1), edges, weights)

    return law


SAMPLE = Sampler(
    "sample_population",
    cases=cornered(gaussian_cases, {"std": lambda x: x / 10}),
    law=gaussian_law(),
    calls=500,
    mistakes=[
        Mistake(
            "std-as-covariance",
            "Your candidates have variance `std`, as when standard deviations are put on the "
            "diagonal of a covariance matrix. That diagonal holds their squares.",
            "return rng.multivariate_normal(mean, np.diag(std), n_candidates)",
            gaussian_law(power=0.5),
        ),
        Mistake(
            "variance-for-std",
            "You scale the noise by the variance. Multiplying z by σ already gives variance σ².",
            {"std *": "std**2 *"},
            gaussian_law(power=2),
        ),
        Mistake(
            "one-draw-per-candidate",
            "All the components of a candidate share one random number, so the population lies on "
            "a line. Each component needs its own.",
            {"len(mean)": "1"},
            gaussian_law(shared="components"),
        ),
        Mistake(
            "identical-candidates",
            "All the candidates of a population are the same. Each needs draws of its own.",
            "return [rng.normal(mean, std)] * n_candidates",
            gaussian_law(shared="candidates"),
        ),
        Mistake(
            "no-mean",
            "Your candidates are centred on 0. They should be centred on `mean`.",
            {"mean + ": ""},
            gaussian_law(centred=False),
        ),
        Mistake(
            "uniform",
            "Your noise is uniform between 0 and 1, which is what `rng.random` gives. It should be "
            "standard normal.",
            {"standard_normal": "random"},
            gaussian_law(uniform=True),
        ),
    ],
    variants=[
        "return rng.multivariate_normal(mean, np.diag(std**2), size=n_candidates)",
        "return [[rng.normal(m, s) for m, s in zip(mean, std)] for _ in range(n_candidates)]",
    ],
)


def elite_cases(rng: Rng) -> Cases:
    for n, d, k, low, high in [(4, 2, 2, -9, -0.1), (5, 3, 1, 0.1, 9), (9, 2, 3, -9, 9)]:
        yield {
            "population": values(rng, (n, d)),
            "returns": values(rng, n, low, high),
            "n_elites": k,
        }
    yield {"population": values(rng, (12, 3)), "returns": values(rng, 12, -9, 9), "n_elites": 4}
    yield {"population": values(rng, (6, 1)), "returns": values(rng, 6), "n_elites": 6}
    # Two elites tie. So do the last in and the first out, but those are the same candidate.
    population = values(rng, (5, 2))[[0, 1, 2, 3, 4, 1]]
    returns = np.array([0, -1, -2, 0, -3, -1.0])
    yield {"population": population, "returns": returns, "n_elites": 3}


ELITES = Function(
    "select_elites",
    cases=cornered(elite_cases, {"returns": far_below}, {"returns": lambda x: x / 1000}),
    probe=in_any_order,
    oracle=lambda population, returns, k: sorted(
        theta for _, theta in heapq.nlargest(k, zip(returns, population.tolist()))
    ),
    mistakes=[
        Mistake(
            "worst-elites",
            "You keep the candidates with the lowest returns. Sorting puts the lowest first.",
            {"[-n_elites:]": "[:n_elites]"},
        ),
        Mistake(
            "by-size",
            "You keep the returns that are furthest from 0. A large negative return is a bad one.",
            {"argsort(returns)": "argsort(abs(returns))"},
        ),
        Mistake(
            "positions",
            "You return the elites' positions. Return their rows of the population.",
            "return np.argsort(returns)[-n_elites:]",
        ),
        Mistake(
            "returns-for-candidates",
            "You return the best returns. The next step needs the parameters that earned them.",
            {"population[": "returns["},
        ),
        Mistake(
            "sorted-parameters",
            "You keep the largest parameter values. Candidates are ranked by their returns, and "
            "each row must stay whole.",
            "return np.sort(population, axis=0)[-n_elites:]",
        ),
        Mistake(
            "all-but-the-worst",
            "You drop the `n_elites` worst candidates and keep all the others. Keep only the best.",
            {"[-n_elites:]": "[n_elites:]"},
        ),
    ],
    variants=[
        "return population[np.argpartition(-returns, n_elites - 1)[:n_elites]]",
        """
        ranked = sorted(zip(returns, population), key=lambda pair: pair[0], reverse=True)
        return [list(theta) for _, theta in ranked[:n_elites]]
        """,
    ],
)


def refit_cases(rng: Rng) -> Cases:
    yield {"elites": values(rng, (3, 2)), "min_std": 0.0}
    tight = values(rng, (4, 3)) * [1, 0.01, 1] + [0, 2, 0]
    yield {"elites": tight, "min_std": float(rng.choice([0.1, 0.2]))}
    yield {"elites": np.tile(values(rng, 3), (2, 1)), "min_std": 0.05}
    yield {"elites": rng.integers(-9, 10, (5, 2)), "min_std": 0.5}


def maximum_likelihood(elites: np.ndarray, min_std: float) -> tuple[Any, Any]:
    means, stds = zip(*map(norm.fit, elites.T))
    return np.array(means), np.array([max(std, min_std) for std in stds])


REFIT = Function(
    "refit_gaussian",
    cases=cornered(
        refit_cases,
        {"elites": first_row, "min_std": 0.2},
        {"elites": magnified},
        {"elites": first_row, "min_std": 0.0},
    ),
    oracle=maximum_likelihood,
    mistakes=[
        Mistake(
            "variance-for-std",
            "You return the variance. The sampler multiplies by this number, so it must be the "
            "standard deviation.",
            {"elites.std": "elites.var"},
        ),
        Mistake(
            "sample-std",
            "You divide by K − 1. That is the usual estimate in statistics, but the minimum of the "
            "cross-entropy divides by K.",
            {"std(axis=0)": "std(axis=0, ddof=1)"},
        ),
        Mistake(
            "no-floor",
            "Where the elites agree, your σ collapses below `min_std`, and the search could never "
            "move in that direction again.",
            {", min_std)": ", 0)"},
        ),
        Mistake(
            "floor-added",
            "You add `min_std` to every σ. That is a known variant, but here a σ that is already "
            "large enough should be left as it is.",
            "return elites.mean(axis=0), elites.std(axis=0) + min_std",
        ),
        Mistake(
            "ceiling",
            "Your σ never exceeds `min_std`, so you have made a ceiling. A floor takes the larger "
            "of the two.",
            {"maximum": "minimum"},
        ),
        Mistake(
            "floor-on-variance",
            "You apply the floor to the variance. `min_std` is a standard deviation.",
            {", min_std)": ", min_std**0.5)"},
        ),
        Mistake(
            "wrong-axis",
            "You return a mean and a spread for each elite. Each parameter needs its own, taken "
            "over the elites.",
            {"mean(axis=0)": "mean(axis=1)", "std(axis=0)": "std(axis=1)"},
        ),
    ],
    variants=[
        """
        mu = sum(elites) / len(elites)
        return [mu, np.sqrt(((elites - mu) ** 2).mean(0)).clip(min=min_std)]
        """,
        """
        from statistics import fmean, pstdev
        columns = elites.T.tolist()
        return [fmean(c) for c in columns], [max(min_std, pstdev(c)) for c in columns]
        """,
    ],
)


def search_cases(rng: Rng) -> Iterator[Case]:
    def case(evaluate: Any, best: Any, mean: Any, std: float, iterations: int, goal: str) -> Case:
        arguments = {"evaluate": evaluate, "mean": mean, "std": np.full(len(mean), std)}
        arguments |= {
            "iterations": iterations,
            "n_candidates": 50,
            "n_elites": 10,
            "min_std": 0.05,
            "rng": RNG,
        }
        start = float(np.linalg.norm(mean - best))
        score = partial(distance, best)
        return Case(arguments, target=Target(f"distance from {goal}", score, start, 0.1, 0.15))

    system = Regulator(*(round(rng.uniform(*x), 2) for x in [(0.9, 1.1), (0.5, 0.9), (0.5, 2)]))
    first = np.array([round(1.5 * system.A / system.B, 1)])
    best = riccati_gain(system, 0.9)
    yield case(partial(gain_returns, system, 0.9), best, first, 0.5, 80, "the Riccati gain")
    # Too far away to be reached without the floor.
    top = values(rng, 3, 1.5, 2.5) * rng.choice([-1, 1], 3)
    yield case(partial(dome, top, np.diag([1.0, 2, 1.5])), top, np.zeros(3), 0.2, 100, "the top")

    # A search that never narrows finds both optima too, and one iteration more or less does not
    # matter to it. But the lesson resumes searches from their results, an iteration at a time.
    hill = {"evaluate": partial(dome, top, np.eye(3)), "mean": np.zeros(3), "std": np.full(3, 2.0)}
    hill |= {"iterations": 60, "n_candidates": 50, "n_elites": 10, "min_std": 0.05, "rng": RNG}
    score, start = partial(distance, 0.05, part=1), 1.95 * 3**0.5
    yield Case(hill, target=Target("σ's distance from its floor", score, start, 0.1, 0.15))
    slope = {"evaluate": partial(dome, np.array([20.0]), np.eye(1)), "iterations": 1}
    slope |= {"mean": np.zeros(1), "std": np.ones(1), "n_candidates": 2000, "n_elites": 500}
    step = float(truncnorm(norm.isf(0.25), np.inf).mean())
    measure = "distance from where one iteration leads"
    yield Case(hill | slope, target=Target(measure, partial(distance, step), step, 0.25, 0.3))


SEARCH = Learner(
    "cross_entropy_method",
    cases=search_cases,
    probe=watched_search,
    wrong={
        "untrained": "return mean, std",
        "worst-elites": {"evaluate(population)": "-evaluate(population)"},
        "collapsed": {"elites, min_std": "elites, 0"},
        "one-iteration": {"range(iterations)": "range(1)"},
        "one-iteration-short": {"range(iterations)": "range(1, iterations)"},
        "one-iteration-over": {"range(iterations)": "range(iterations + 1)"},
        "first-std-kept": {"mean, std = map": "mean, _ = map"},
        "fitted-std-unused": {
            "mean, std = map": "mean, s = map",
            "return mean, std": "return mean, s",
        },
        "old-elites": {
            "for _ in": "seen = np.zeros((0, len(mean)))\nfor _ in",
            "elites = np.asarray(select_elites(population, evaluate(population),": (
                "evaluate(population); seen = np.vstack([seen, population])\n"
                "    elites = np.asarray(select_elites(seen, evaluate(seen),"
            ),
        },
        "no-selection": {"refit_gaussian(elites": "refit_gaussian(population"},
    },
    variants=[
        """
        for _ in range(iterations):
            thetas = rng.multivariate_normal(mean, np.diag(np.square(std)), n_candidates)
            best = thetas[np.argsort(-evaluate(thetas))[:n_elites]]
            mean, std = best.mean(0), best.std(0).clip(min_std)
        return [list(mean), list(std)]
        """,
        """
        if iterations == 0:
            return mean, std
        thetas = sample_population(mean, std, n_candidates, rng.spawn(1)[0])
        fit = refit_gaussian(select_elites(thetas, evaluate(thetas), n_elites), min_std)
        rest = iterations - 1, n_candidates, n_elites, min_std, rng
        return cross_entropy_method(evaluate, *fit, *rest)
        """,
    ],
    advice={
        "unmoved": (
            "Does the loop run exactly `iterations` times, and are the refitted mean and σ both "
            "kept?"
        ),
        "worse": "The elites are the candidates with the highest scores, and only they are fitted.",
        "short": (
            "Does the loop run exactly `iterations` times before the `return`? Does each iteration "
            "sample with the last one's mean and σ, and does `min_std` reach the refit?"
        ),
        "diverged": "Is the distribution fitted to the elites' parameters, not to their scores?",
    },
)


def reach_by_iterating() -> tuple[float, float]:
    fits = [(0.0, 1.0)]
    for _ in range(25):
        elites = truncnorm(0, np.inf, *fits[-1])
        fits.append((elites.mean(), elites.std()))
    return fits[1][1], fits[-1][0]


REACH = Answer(
    "cem_reach_by_hand",
    oracle=reach_by_iterating,
    tolerance=0.025,
    mistakes=[
        Mistake(
            "variance-for-std",
            "Your first number is the elites' variance. The next population is scaled by their "
            "standard deviation.",
            {"np.sqrt(1 - step**2)": "1 - step**2"},
        ),
        Mistake(
            "half-the-spread",
            "Keeping half of the candidates does not halve their spread. Work out the variance "
            "from the mean and the mean square.",
            {"np.sqrt(1 - step**2)": "0.5"},
        ),
        Mistake(
            "first-step-missing",
            "Your σ is right, but your sum leaves out the first step, which is taken with σ = 1.",
            {"step / (1": "step * shrink / (1"},
        ),
        Mistake(
            "steps-of-one-sigma",
            "Your σ is right, but you move the mean by a whole σ in each iteration. How far does "
            "it move in the first?",
            {"step / (1": "1 / (1"},
        ),
    ],
    variants=["return [0.60, 2.01]", "return 0.6, 0.798 / 0.4"],
)


def acceptance_cases(rng: Rng) -> Cases:
    for change, tau in [(-1, 0.5), (-1, 2.5), (1, 0.8), (0, 0.3), (1, 1e-4), (-1, 1e-4)]:
        current = float(values(rng, 1)[0])
        proposed = round(current + change * values(rng, 1, 0.3, 1.5)[0], 1)
        yield {"current": current, "proposed": float(proposed), "tau": tau}


ACCEPTANCE = Function(
    "acceptance_probability",
    cases=cornered(
        acceptance_cases,
        {"current": 4.0, "proposed": -26.0, "tau": 20.0},
        {"current": 0.0005, "proposed": 0.0, "tau": 0.0008},
    ),
    oracle=lambda current, proposed, tau: (
        (p := softmax([current / tau, proposed / tau]))[1] / p.max()
    ),
    mistakes=[
        Mistake(
            "minimises",
            "You always accept a lower score, as when annealing minimises an energy. Here higher "
            "is better.",
            {"proposed - current": "current - proposed"},
        ),
        Mistake(
            "exponent-reversed",
            "Improvements are right, but for a loss your probability exceeds 1, and grows with the "
            "loss. Which sign should the exponent have there?",
            {"min(proposed - current, 0)": "max(current - proposed, 0)"},
        ),
        Mistake(
            "not-capped",
            "For an improvement, your probability exceeds 1. It should be exactly 1.",
            {"min(proposed - current, 0)": "(proposed - current)"},
        ),
        Mistake(
            "times-temperature",
            "You multiply by the temperature, so heat makes a loss less acceptable. It should make "
            "it more so.",
            {"/ tau": "* tau"},
        ),
        Mistake(
            "missing-brackets",
            "You divide only the current score by the temperature. The whole difference should be "
            "divided.",
            {"- current, 0) / tau": "- current / tau, 0)"},
        ),
        Mistake(
            "penalises-gains",
            "You treat an improvement like a loss of the same size. It is always accepted.",
            {"min(proposed - current, 0)": "-abs(proposed - current)"},
        ),
        Mistake(
            "overflow",
            "The formula is right, but the exponential of a large improvement overflows before the "
            "minimum is taken. Deal with improvements first.",
            "import math\nreturn min(1, math.exp((proposed - current) / tau))",
        ),
    ],
    variants=[
        "import math\nreturn 1 if proposed >= current else math.exp((proposed - current) / tau)",
        "return np.minimum(1, np.exp((proposed - current) / tau))",
    ],
)


def walk_cases(rng: Rng) -> Cases:
    walks = [(0, [2.0, 2.0]), (3, [5.0, 0.05, 0.05]), (4, [0.05] * 4), (0, [9.0, 9.0, 0.05, 0.05])]
    for start, temperatures in walks:
        shift = int(rng.integers(6))
        heights = np.roll(np.array([3, 2, 1, -1, -2, 1.5]) + values(rng, 1), shift)
        yield {
            "objective": partial(height_at, heights),
            "propose": partial(ring_neighbour, 6),
            "theta": (start + shift) % 6,
            "temperatures": np.array(temperatures),
            "rng": RNG,
        }


def walk_law(fault: str = "", coin: float | None = None) -> Callable[..., Law]:
    """Follow the probability of every pair of a position and the best position so far."""

    def law(objective: Any, propose: Any, first: int, temperatures: np.ndarray, _: Rng) -> Law:
        (size,), chances = propose.args, {(first, first): 1.0}
        for tau in temperatures:
            before, chances = chances, defaultdict(float)
            for ((here, best), chance), move in itertools.product(before.items(), (-1, 1)):
                there = (here + move) % size
                rise = objective(there) - objective(
                    {"stale": first, "record": best}.get(fault, here)
                )
                rise *= -1 if fault == "downhill" else 1
                p = np.exp(min(rise, 0) / (temperatures[0] if fault == "uncooled" else tau))
                p = {"greedy": float(rise >= 0), "inverted": 1 - p}.get(fault, p)
                p = p if coin is None else float(coin < p)
                chances[there, max(best, there, key=objective)] += chance / 2 * p
                chances[here, best] += chance / 2 * (1 - p)
        ends = [pair[fault == "best"] for pair in chances]
        return Law(np.bincount(ends, [*chances.values()], minlength=size))

    return law


def one_coin_law(objective: Any, propose: Any, first: int, taus: np.ndarray, rng: Rng) -> Law:
    """One uniform number decides every move. Only the thresholds that it lies between matter."""
    heights = objective.args[0]
    losses = abs(heights - np.roll(heights, 1))
    cuts = np.unique([0, 1, *np.exp(-losses[:, None] / taus).ravel()])
    laws = [
        walk_law(coin=u)(objective, propose, first, taus, rng) for u in cuts[1:] - np.diff(cuts) / 2
    ]
    return Law(np.diff(cuts) @ np.array([law.probabilities for law in laws]))


ANNEAL = Sampler(
    "anneal",
    cases=cornered(walk_cases, {"temperatures": np.array([0.05, 0.05, 9.0])}),
    probe=watched_walk,
    law=walk_law(),
    calls=800,
    mistakes=[
        Mistake(
            "hill-climbing",
            "Your walk never accepts a loss, even when it is hot. That is hill climbing.",
            {"acceptance_probability(current, proposed, tau)": "(proposed >= current)"},
            walk_law("greedy"),
        ),
        Mistake(
            "coin-inverted",
            "You move with the probability of staying, so improvements are never accepted. Which "
            "way round is the comparison with the random number?",
            {"() <": "() >"},
            walk_law("inverted"),
        ),
        Mistake(
            "scores-swapped",
            "Your walk prefers to go downhill. Are the two scores passed in the right order?",
            {"(current, proposed, tau)": "(proposed, current, tau)"},
            walk_law("downhill"),
        ),
        Mistake(
            "stale-score",
            "You compare every proposal with the score of the start. When the walk moves, the "
            "current score changes too.",
            {"theta, current = candidate, proposed": "theta = candidate"},
            walk_law("stale"),
        ),
        Mistake(
            "record-score",
            "You compare every proposal with the best score so far. When the walk accepts a loss, "
            "the current score falls too.",
            {"= candidate, proposed": "= candidate, max(current, proposed)"},
            walk_law("record"),
        ),
        Mistake(
            "never-cools",
            "Your walk stays at the first temperature. Each proposal has its own.",
            {"proposed, tau)": "proposed, temperatures[0])"},
            walk_law("uncooled"),
        ),
        Mistake(
            "one-coin",
            "One random number decides all the moves of a walk. Each proposal needs a fresh one.",
            {"for tau": "u = rng.random()\nfor tau", "if rng.random()": "if u"},
            one_coin_law,
        ),
        Mistake(
            "best-for-last",
            "You return the best position visited. That is sensible in practice, but this exercise "
            "asks for the last.",
            {
                "current = objective(theta)": "current, path = objective(theta), [theta]",
                "= candidate, proposed": "= candidate, proposed; path.append(theta)",
                "return theta": "return max(path, key=objective)",
            },
            walk_law("best"),
        ),
    ],
    variants=[
        """
        for tau in temperatures:
            other = propose(theta, rng)
            if objective(other) - objective(theta) > tau * np.log(rng.uniform()):
                theta = other
        return theta
        """,
        """
        for i in range(len(temperatures)):
            other = propose(theta, rng)
            p = acceptance_probability(objective(theta), objective(other), temperatures[i])
            theta = [theta, other][rng.binomial(1, p)]
        return np.int64(theta)
        """,
    ],
)


def settling_cases(rng: Rng) -> Cases:
    """In a pattern, + is above the tolerance, - below it and = exactly on it."""
    for patterns in [("+-+-", "+++-"), ("+--", "--+"), ("-----", "+++++", "+-+=-", "++---")]:
        tolerance = float(rng.choice([0.5, 0.6, 0.8]))
        marks = np.array([[*pattern] for pattern in rng.permutation(patterns)])
        above, below = values(rng, marks.shape, 0.9, 3), values(rng, marks.shape, 0.1, 0.4)
        yield {
            "steps": 100 * rng.integers(1, 5, marks.shape[1]).cumsum(),
            "shortfalls": np.select([marks == "+", marks == "-"], [above, below], tolerance),
            "tolerance": tolerance,
        }


SETTLE = Function(
    "steps_to_settle",
    cases=cornered(
        untidy(settling_cases, steps=lambda case: case["steps"] - case["steps"][0]),
        lambda case: {
            "shortfalls": case["shortfalls"] / 10_000,
            "tolerance": case["tolerance"] / 10_000,
        },
    ),
    oracle=lambda steps, shortfalls, tolerance: [
        min((t for c, t in enumerate(steps) if max(run[c:]) <= tolerance), default=np.inf)
        for run in shortfalls
    ],
    mistakes=[
        Mistake(
            "first-touch",
            "You return the first time that a run is good enough, even if it gets worse again. It "
            "must stay within the tolerance to the end.",
            {"where(worst_ahead": "where(shortfalls"},
        ),
        Mistake(
            "position-for-steps",
            "You return the checkpoint's position. Return the number of steps taken by then.",
            {"steps, np.inf": "np.arange(len(steps)), np.inf"},
        ),
        Mistake(
            "failures-dropped",
            "You leave out the runs that never settle, which flatters the method. Each should get "
            "`np.inf`.",
            {".min(axis=1)": ".min(axis=1)[shortfalls[:, -1] <= tolerance]"},
        ),
        Mistake(
            "failure-as-budget",
            "A run that never settles gets the last checkpoint, as if it had just made it. It "
            "should get `np.inf`.",
            {"np.inf": "steps[-1]"},
        ),
        Mistake(
            "failure-as-first",
            "A run that never settles gets the first checkpoint, the best result of all. `argmax` "
            "returns 0 when no entry is true.",
            {"np.where(": "steps[(", ", steps, np.inf).min(axis=1)": ").argmax(axis=1)]"},
        ),
        Mistake(
            "strict",
            "A shortfall that equals the tolerance should count as good enough.",
            {"<=": "<"},
        ),
    ],
    variants=[
        """
        answers = []
        for run in shortfalls:
            answer, c = float("inf"), len(steps) - 1
            while c >= 0 and run[c] <= tolerance:
                answer, c = steps[c], c - 1
            answers.append(answer)
        return answers
        """,
        """
        good = np.cumprod(shortfalls[:, ::-1] <= tolerance, axis=1).sum(axis=1)
        return np.append(steps, np.inf)[len(steps) - good]
        """,
    ],
)
