"""Witness a loop that has batches of draws scored, and moves its distribution after each."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rl_helpers.checking.finding import Misstep
from rl_helpers.checking.plain import numeric
from rl_helpers.judging.shared import loop_faults as faults
from rl_helpers.judging.shared.counting import too_few
from rl_helpers.judging.shared.sites import Blame
from rl_helpers.judging.shared.witness import Witness

SCORING = "scoring"  # the name of that call's site


class NotRedrawn(Misstep):
    """Your loop goes round, but has only one batch of draws. Every round needs a fresh one, from
    the latest distribution."""


class Scorer:
    """Stands for a function that scores draws, and shows nothing else of it.

    A call with `size` rows starts a round. In the first rounds and the last, it goes to `inspector`
    with its scores. Other calls may be for a log. A loop that scores its draws one by one is only
    counted.
    """

    def __init__(
        self,
        witness: Witness,
        size: int,
        budget: tuple[str, int],
        inspector: Callable[[np.ndarray, np.ndarray], None],
    ) -> None:
        self._witness, self._size, self._inspector = witness, size, inspector
        self._budget, self._rounds = budget  # the setting's name, and its value
        self._calls = 0
        self._last: Any = None
        self._singles = 0
        self._other = 0  # the latest size of any other call

    def around(self, score: Callable[[Any], Any]) -> Callable[[Any], Any]:
        def scored(x: Any) -> Any:
            scores, draws = score(x), numeric(x)
            self._calls += 1
            if self._calls == 1:
                self._witness.mark(SCORING)
            shape = np.shape(scores)
            if draws is None or shape in ((), (1,)):
                self._singles += 1
            elif shape != (self._size,):
                self._other = np.size(scores)
            elif (digest := draws.tobytes()) != self._last:
                self._last = digest
                self._witness.mark(SCORING)
                self._witness.round += 1
                if self._witness.round > self._rounds + 1:  # one more may be to see how it does
                    budget = self._budget, self._rounds
                    raise self._witness.overrun(faults.RoundsMiscounted, "draw", *budget)
                if self._witness.attentive or self._witness.round == self._rounds:
                    self._inspector(draws.copy(), np.array(scores))
            return scores

        return scored

    def confirm_count(self) -> None:
        done = self._witness.round or self._singles // self._size
        if not done and self._other:
            text = f"You have {self._other} draws scored at once, not {self._size}."
            raise self.drawing().on(faults.OtherBatchSize, text, self._witness.scene())
        if done < self._rounds:
            text = f"You have {done} different batch(es) scored, where {self._rounds} are due."
            site = self._witness.sites.get(SCORING)
            blame = too_few(site, done)
            if site and site.loops and done == 1 and self._calls >= self._rounds:
                blame = self.drawing()._replace(fault=NotRedrawn)
            raise blame.on(faults.TooFewBatches, text, self._witness.scene())

    def drawing(self, stale: bool = False) -> Blame:
        """The lines that make the draws. If `stale`, the first distribution would explain them."""
        if not (site := self._witness.sites.get(SCORING)):
            return Blame()
        lines = site.code.feeding(*site.argument(0)) or site.calls
        return (site.stale(0) if stale else None) or Blame(site.quote(lines))
