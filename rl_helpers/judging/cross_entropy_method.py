"""Probes for the cross-entropy method and for annealing."""

import functools
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from rl_helpers.checking.finding import Misstep
from rl_helpers.checking.plain import numeric
from rl_helpers.checking.randomness import position
from rl_helpers.checking.task import Solution
from rl_helpers.judging.shared import loop_faults as faults
from rl_helpers.judging.shared.counting import too_few, too_many
from rl_helpers.judging.shared.draws import abnormal
from rl_helpers.judging.shared.populations import SCORING, Scorer
from rl_helpers.judging.shared.witness import (
    Want,
    Witness,
    brief,
    flat,
    legible,
    same,
    setting,
)

CLOSELY = 2  # iterations
CROWD = 320  # candidates in a short run
TEMPERATURES = np.geomspace(4, 1, 30)  # of the walk that is followed
CALLS = "sample_population", "select_elites", "refit_gaussian"


class OtherElites(Misstep):
    """Your mean and σ are not fitted to the elites of the latest population: its candidates with
    the highest scores, and none from an earlier one."""


class OldCandidates(Misstep):
    """Not all of your candidates are fresh draws. Each iteration draws them all anew."""


class OtherResult(Misstep):
    """You do not return the mean and σ that are fitted to the elites of the last population."""


class ProposalsMiscounted(Misstep):
    """You do not make exactly one proposal for each temperature."""


class OtherOrigin(Misstep):
    """One of your proposals is not made from where the walk stands. That is `theta` at first, and
    then the last proposal that was accepted."""


class GainRefused(Misstep):
    """A proposal scores higher, and yet your walk does not go on from there."""


class OtherScore(Misstep):
    """The scores by which you decide on a move are not those of the position that you proposed it
    from, and of the proposal."""


class NoCoin(Misstep):
    """You decide whether to accept a loss without drawing a number from `rng`."""


class OtherEnd(Misstep):
    """You return a position other than the one in which the walk ends."""


def in_any_order(function: Callable[..., Any], *arguments: Any) -> Any:
    """The result with its rows sorted, if it is a matrix."""
    result = function(*arguments)
    rows = numeric(result)
    return result if rows is None or rows.ndim != 2 else rows[np.lexsort(rows.T[::-1])]


def _other_fit(
    got: np.ndarray, floor: float, population: np.ndarray, scores: np.ndarray, elites: np.ndarray
) -> str:
    """The slips in choosing and fitting the elites that give this mean and σ, if any do."""
    order = np.argsort(scores)
    choices = {
        "": elites,
        "the worst candidates for elites": population[order[: len(elites)]],
        "the whole population for elites": population,
    }
    spreads: dict[str, Any] = {
        "": np.std,
        "the variance for σ": np.var,
        "a division by one less than the number of elites": functools.partial(np.std, ddof=1),
    }
    floors: dict[str, Any] = {
        "": np.maximum,
        "no floor": lambda std, _: std,
        "the floor added": np.add,
        "the floor as a ceiling": np.minimum,
    }
    for slips in itertools.product(choices, spreads, floors):
        rows = choices[slips[0]]
        std = floors[slips[2]](spreads[slips[1]](rows, axis=0), floor)
        if same(got, (rows.mean(axis=0), std)):
            return f"That is the fit with {' and '.join(filter(None, slips))}."
    best = same(got[0], population[order[-1]])
    return "Your mean is the best single candidate." * best


def watched_search(search: Solution, evaluate: Any, *arguments: Any) -> Any:
    """Run `cross_entropy_method`, after short runs whose crowds show their distribution well."""
    mean, std, _, _, _, min_std, rng = arguments
    for iterations in (1, 2):
        start = np.array(mean), np.array(std)
        _search(search, evaluate, *start, iterations, CROWD, CROWD // 8, min_std, rng)
    return _search(search, evaluate, *arguments)


def _search(search: Solution, evaluate: Any, *arguments: Any) -> Any:
    """Confirm that it returns the fit to its last elites."""
    mean, std, iterations, n_candidates, n_elites, min_std, _ = arguments
    fit: Any = mean, std  # None where a tie leaves the elites open
    latest: list[np.ndarray] = []  # the population, its scores and its elites
    drawn: list[Any] = []  # by `sample_population`

    def inspect(population: np.ndarray, scores: np.ndarray) -> None:
        nonlocal fit
        if witness.round > iterations:
            return
        if witness.attentive and fit:
            # A doubt about the one call that drew this population is certain.
            doubt = witness.doubt("sample_population")
            if doubt is not None and legible(drawn) and same(population, drawn):
                raise doubt
            drawn.clear()
            noise = population - fit[0]
            if np.isin(population, flat([fit[0], *latest[:1]])).all(axis=1).any() and noise.any():
                text = "your population holds the mean, or a candidate of the last iteration."
                raise witness.says(OldCandidates, text, blame=scorer.drawing())
            if found := abnormal("candidates", noise, fit[1], "the current mean"):
                stale = not abnormal("", population - mean, std, "")
                raise witness.doubt(*CALLS) or witness.says(*found, blame=scorer.drawing(stale))
        if witness.attentive or witness.round == iterations:
            bar = np.partition(scores, -n_elites)[-n_elites]
            elites = population[scores >= bar]
            latest[:] = population, scores, elites
            fit = elites.mean(axis=0), elites.std(axis=0).clip(min_std)
            fit = fit if len(elites) == n_elites else None

    def for_sample(*_: Any) -> list[Want | None]:
        if not fit:
            return []
        of = "of the last elites" if latest else "that you were given"
        wants = [Want(x, f"the {name} {of}") for name, x in zip(["mean", "σ"], fit)]
        return [*wants, setting("n_candidates", n_candidates)]

    def for_select(*_: Any) -> list[Want | None]:
        names = "the latest population", "its scores"
        wants = [Want(x, name, OtherElites) for name, x in zip(names, latest)]
        return [*wants, setting("n_elites", n_elites)] if latest else []

    def for_refit(*_: Any) -> list[Want | None]:
        if not (latest and fit):
            return []
        population, scores, best = latest

        def alike() -> list[Want]:
            worst = population[np.argsort(scores)[:n_elites]]
            others = {"the whole population": population, "the worst candidates": worst}
            others["the elites' scores"] = np.sort(scores)[-n_elites:]
            return [Want(x, meaning, OtherElites) for meaning, x in others.items()]

        meaning = "the latest population's elites"
        elites = Want(best, meaning, OtherElites, any_order=True, alike=alike)
        return [elites, setting("min_std", min_std)]

    with Witness(search, "In iteration", CLOSELY) as witness:
        if n_candidates == CROWD:
            witness.scene = lambda: (
                f"This was a short run, with `iterations` = {iterations}, `n_candidates` = {CROWD} "
                f"and `n_elites` = {n_elites}."
            )
        scorer = Scorer(witness, n_candidates, ("iterations", iterations), inspect)
        witness.audit("sample_population", for_sample, ahead=1, then=drawn.append)
        witness.audit("select_elites", for_select)
        witness.audit("refit_gaussian", for_refit)
        result = search(scorer.around(evaluate), *arguments)
        scorer.confirm_count()
        if latest and fit and legible(result) and flat(result).size == 2 * len(mean):
            if witness.round > iterations and not same(result, fit):
                text = f"you refit again, although `iterations` is {iterations}."
                blame = too_many(witness.sites[SCORING], "iterations")
                raise witness.says(faults.RoundsMiscounted, text, blame=blame)
            if not same(result, fit):
                got = flat(result).reshape(2, -1)
                text = (
                    f"the elites have the mean {brief(fit[0])} and, with the floor, σ = "
                    f"{brief(fit[1])}. You return {brief(got[0])} and {brief(got[1])}."
                )
                blame = witness.result(int(same(got[0], fit[0])))
                blame = blame._replace(remark=_other_fit(got, min_std, *latest))
                raise witness.doubt() or witness.says(OtherResult, text, blame=blame)
    return result


def watched_walk(anneal: Solution, objective: Any, propose: Any, theta: Any, *rest: Any) -> Any:
    """Run `anneal`. Before the first of a case's walks, follow a long one."""
    _follow_walk(anneal, objective, propose, theta)
    return anneal(objective, propose, theta, *rest)


@functools.lru_cache(1)
def _follow_walk(anneal: Solution, objective: Any, propose: Any, start: int) -> None:
    """Note the first call, or move, that no right walk makes."""
    proposing_rng, rng = np.random.default_rng(0).spawn(2)
    here = there = start

    def confirm(place: Any, verb: str, fault: type[Misstep]) -> None:
        if not isinstance(place, int | np.integer) or place == there:
            return
        text = (
            f"the walk is offered a move from {here} (score {objective(here):.4g}) to {there} "
            f"(score {objective(there):.4g}). Then you {verb} {place}."
        )
        if not witness.round:
            text = f"Your first proposal is made from {place}, not from {start}."
            witness.suspect("move", witness.here().sources(0).on(fault, text))
        elif place != here or objective(there) > objective(here):
            blame = witness.result() if fault is OtherEnd else witness.here().changes(0)
            witness.suspect(
                "move", witness.says(GainRefused if place == here else fault, text, 0, blame)
            )

    def proposing(theta: Any, _rng: Any) -> Any:
        nonlocal here, there
        witness.mark("propose")
        confirm(theta, "propose from", OtherOrigin)
        witness.round += 1
        here, there = theta, propose(theta, proposing_rng)
        return there

    def wants(*_: Any) -> list[Want]:
        if not witness.round:
            return []
        return [
            Want(objective(here), f"the score of {here}, from which you proposed", OtherScore),
            Want(objective(there), "the proposal's score", OtherScore),
            Want(
                TEMPERATURES[witness.round - 1], "this proposal's temperature", faults.OtherSetting
            ),
        ]

    with Witness(anneal, "At proposal", len(TEMPERATURES)) as witness:
        witness.audit("acceptance_probability", wants)
        unused = position(rng)
        confirm(anneal(objective, proposing, start, TEMPERATURES.copy(), rng), "return", OtherEnd)
        if witness.round != len(TEMPERATURES):
            text = f"You make {witness.round}, for {len(TEMPERATURES)} temperatures."
            blame = too_few(witness.sites.get("propose"), witness.round)
            witness.clear("acceptance_probability", "move")
            witness.suspect("count", blame.on(ProposalsMiscounted, text))
        elif position(rng) == unused and (site := witness.sites.get("propose")):
            text = f"In {witness.round} proposals, only `propose` draws from `rng`."
            witness.suspect("coin", site.changes(0).on(NoCoin, text))
