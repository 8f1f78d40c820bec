"""Probes for the cross-entropy method and for annealing."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rl_helpers.checking.finding import Misstep
from rl_helpers.checking.notes import note
from rl_helpers.checking.plain import numeric
from rl_helpers.checking.task import Solution
from rl_helpers.judging.shared import loop_faults as faults
from rl_helpers.judging.shared.counting import too_many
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

CLOSELY = 4  # iterations
CALLS = "sample_population", "select_elites", "refit_gaussian"


class OtherElites(Misstep):
    """Your mean and σ are not fitted to the elites of the latest population: its candidates with
    the highest scores, and none from an earlier one."""


class ProposalsMiscounted(Misstep):
    """You do not make exactly one proposal for each temperature."""


class OtherOrigin(Misstep):
    """One of your proposals is not made from where the walk stands. That is `theta` at first, and
    then the last proposal that was accepted."""


class GainRefused(Misstep):
    """A proposal scores higher, and yet your walk does not go on from there."""


class OtherEnd(Misstep):
    """You return a position other than the one in which the walk ends."""


def in_any_order(function: Callable[..., Any], *arguments: Any) -> Any:
    """The result with its rows sorted, if it is a matrix."""
    result = function(*arguments)
    rows = numeric(result)
    return result if rows is None or rows.ndim != 2 else rows[np.lexsort(rows.T[::-1])]


def watched_search(search: Solution, evaluate: Any, *arguments: Any) -> Any:
    """Run `cross_entropy_method`, and confirm that it returns the fit to its last elites."""
    mean, std, iterations, n_candidates, n_elites, min_std, _ = arguments
    fit: Any = mean, std  # None where a tie leaves the elites open
    latest: list[np.ndarray] = []  # the population, its scores and its elites

    def inspect(population: np.ndarray, scores: np.ndarray) -> None:
        nonlocal fit
        if witness.round > iterations:
            return
        if witness.attentive and fit:
            noise = population - fit[0]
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
        scorer = Scorer(witness, n_candidates, ("iterations", iterations), inspect)
        witness.audit("sample_population", for_sample, ahead=1)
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
                raise witness.doubt() or witness.says(OtherElites, text, blame=blame)
    return result


def watched_walk(anneal: Solution, objective: Any, propose: Any, *arguments: Any) -> Any:
    """Run `anneal`, and note the first move that no acceptance rule allows."""
    start, temperatures, _ = arguments
    proposals: list[tuple[int, int]] = []

    def proposing(theta: Any, rng: Any) -> Any:
        proposals.append((theta, propose(theta, rng)))
        return proposals[-1][1]

    end = anneal(objective, proposing, *arguments)
    places = [*(here for here, _ in proposals), end]
    if not all(isinstance(place, int | np.integer) for place in places):
        return end
    if len(proposals) != len(temperatures):
        note(ProposalsMiscounted(f"You make {len(proposals)}, not {len(temperatures)}."))
    elif places[0] != start:
        note(OtherOrigin(f"Your first proposal is made from {places[0]}, not from {start}."))
    for n, ((here, there), then) in enumerate(zip(proposals, places[1:]), start=1):
        if then != there and (then != here or objective(there) > objective(here)):
            last = n == len(proposals)
            text = (
                f"In one walk, proposal {n} leads from {here} (score {objective(here):.4g}) to "
                f"{there} (score {objective(there):.4g}). Then you "
                f"{'return' if last else 'propose from'} {then}."
            )
            note((GainRefused if then == here else OtherEnd if last else OtherOrigin)(text))
    return end
