"""Witness a robot that learns its aim."""

from typing import Any

import numpy as np

from rl_helpers.checking.finding import Misstep
from rl_helpers.checking.plain import numeric
from rl_helpers.checking.task import Solution
from rl_helpers.judging.shared.draws import abnormal
from rl_helpers.judging.shared.loop_faults import OtherNoise
from rl_helpers.judging.shared.populations import Scorer
from rl_helpers.judging.shared.sites import Blame, Site
from rl_helpers.judging.shared.witness import Want, Witness, brief, flat, legible, setting

CLOSELY = 16  # rounds
NAMED = 12
POOLED = 8  # rounds whose spread is tested together
ASTRAY = 6  # standard errors between the middle of a batch and an aim


class AimStays(Misstep):
    """You go on drawing slides at the first aim. Each round's slides belong at the aim that the
    last round reached."""


class AimDescends(Misstep):
    """Your aim moves against the estimated derivative. More points are better, so go with it."""


class NoBaseline(Misstep):
    """Your aim moves as an estimate with no baseline would move it. A referee's bonus then drowns
    the signal in noise."""


class ScoredElsewhere(Misstep):
    """You take the slides' scores at another aim than the one at which they were drawn."""


class OtherAim(Misstep):
    """Your aim does not move by `alpha` times the estimated derivative by μ, which is a mean over
    the round's slides, once in each of `updates` rounds."""


def _rehearse(learn: Solution, mean: float, std: float, rng: Any, rounds: int) -> None:
    """On an even slope, with many slides, every sound estimate gives much the same steps."""
    slides: list[np.ndarray] = []
    sites: list[Site] = []

    def slope(x: Any) -> Any:
        if np.size(x) > 1 or not sites:
            sites.append(Site(learn))
        if not (slides and np.array_equal(slides[-1], x)):
            slides.append(np.array(x, dtype=float).ravel())
        return 2 * (np.asarray(x) - mean)

    alpha, n = 0.07, 500
    aim = numeric(learn(slope, mean, std, alpha, n, rounds, rng))
    drawn = flat([x for x in slides if x.size > 1] or slides)[: rounds * n]
    if (
        aim is None
        or aim.size != 1
        or len(drawn) < rounds * n
        or abs(drawn[:n].mean() - mean) > std
    ):
        return
    step, due = aim.item() - mean, alpha * 2 * drawn.reshape(rounds, n).var(axis=1).sum() / std**2
    if abs(step - due) <= 0.15 * due:
        return
    factors = {
        "`n_samples`, as if the estimate were a sum": n,
        "1 / `n_samples`": 1 / n,
        "1 / `alpha`": 1 / alpha,
        "`alpha`": alpha,
        **{f"`std`{name}": std**k for name, k in [("", 1), ("²", 2)]},
        **{f"1 / `std`{name}": std**-k for name, k in [("", 1), ("²", 2)]},
    }
    fitting = [name for name, x in factors.items() if abs(step / due / x - 1) < 0.05]
    remark = f"That is the right step times {fitting[0]}." if len(fitting) == 1 else ""
    if rounds > 1:
        remark = "With `updates` = 1 it is right, so look at what later rounds do differently."
    raise Blame(sites[0].result().where, remark).on(
        AimDescends if abs(step + due) < 0.15 * due else OtherAim,
        f"With `updates` = {rounds}, `alpha` = {alpha}, `n_samples` = {n} and points that rise "
        f"by 2 a metre, your aim should move by {due:.3g}. It moves by {step:.3g}.",
    )


def watched_aim(learn: Solution, f: Any, *arguments: Any) -> Any:
    """Run `learn_to_aim`. Its aim shows in the middle of each batch, and is followed roughly."""
    mean, std, alpha, n, updates, rng = arguments
    # How much of the step each kind of loop takes, and how much of the baseline.
    kinds = {OtherAim: (1, 1), AimStays: (0, 1), AimDescends: (-1, 1), NoBaseline: (1, 0)}
    aims = dict.fromkeys(kinds, float(mean))  # those that explain every batch so far
    spreads: list[np.ndarray] = []
    elsewhere: list[Misstep] = []

    def inspect(x: np.ndarray, points: np.ndarray) -> None:
        if not witness.attentive:
            return
        middle = x.mean()
        spreads.append((x - middle) * (n / (n - 1)) ** 0.5)
        if len(spreads) == POOLED:
            if found := abnormal("slides", np.concatenate(spreads)[:, None], std, "their aim"):
                raise witness.says(*found, blame=scorer.drawing())
            spreads.clear()
        due = aims.get(OtherAim)
        for kind, aim in [*aims.items()]:
            share, centred = kinds[kind]
            weights = points - centred * points.mean()
            aims[kind] += share * alpha * (weights @ (x - aim)) / (n - centred) / std**2
            if abs(middle - aim) > ASTRAY * max(std, x.std()) / n**0.5:
                del aims[kind]
        if due is not None and OtherAim not in aims:
            text = (
                f"your slides lie around {middle:.3g}. From the first aim, {brief(mean)}, the "
                f"slides and points of the earlier rounds lead to {due:.3g}."
            )
            vague = OtherAim if witness.round > 1 else OtherNoise
            witness.suspect("aim", witness.says(vague, text, blame=scorer.drawing()))
        # The fault is named once a single kind of loop has explained enough of the run.
        doubt = witness.doubt("aim")
        if doubt is not None and len(aims) == 1 and witness.round >= NAMED:
            witness.clear("aim")
            (kind,) = aims
            witness.suspect(
                "aim", scorer.drawing(kind is AimStays).on(kind, doubt.args[0].split("\n")[0])
            )

    def for_score(x: Any = None, middle: Any = None, *_: Any) -> list[Want | None]:
        """A baseline hides a score that is taken at another aim."""
        batch = legible([x, middle]) and np.size(x) == n and np.ndim(middle) == 0
        if batch and not elsewhere and abs(np.mean(x) - middle) > 2 * ASTRAY * std / n**0.5:
            text = f"you give `normal_score` the mean {middle:.3g}, for slides that lie around "
            site = witness.here()
            blame = site.stale(1, "mean") or site.sources(1, "mean")
            elsewhere.append(witness.says(ScoredElsewhere, f"{text}{np.mean(x):.3g}.", 0, blame))
        return [None, None, setting("std", std)] * (witness.round == 1)

    with Witness(learn, "In round", CLOSELY) as witness:
        scorer = Scorer(witness, n, ("updates", updates), inspect)
        witness.audit("normal_score", for_score)
        result = learn(scorer.around(f), *arguments)
        scorer.confirm_count()
        if elsewhere and not witness.doubt():
            raise elsewhere[0]
        for rounds in (1, 4):
            _rehearse(learn, mean, std, rng, rounds)
    return result
