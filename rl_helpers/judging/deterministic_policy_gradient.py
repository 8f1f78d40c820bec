"""Witness the loop of the deterministic policy gradient, which learns in spite of much.

The check's actor is linear and its critic quadratic, so each right gradient has a closed form.
"""

from collections import Counter
from typing import Any

import numpy as np

from rl_helpers.checking.finding import Misstep
from rl_helpers.checking.stand_ins import watching_method
from rl_helpers.checking.task import Solution
from rl_helpers.ddpg import Replay
from rl_helpers.dqn import Batch
from rl_helpers.judging.shared import loop_faults as faults
from rl_helpers.judging.shared.draws import abnormal
from rl_helpers.judging.shared.optimisers import Descent, Frozen, Span, agrees
from rl_helpers.judging.shared.witness import (
    Want,
    Witness,
    brief,
    flat,
    legible,
    same,
    setting,
)
from rl_helpers.lqr import quadratic_critic, quadratic_slope
from rl_helpers.rollouts import Collector

CLOSELY = 30  # rounds
CALLS = "dpg_targets", "dpg_critic_loss", "dpg_actor_loss"


class LongStretch(Misstep):
    """You collect several steps at once. A round takes one step in every copy."""


class RoundIncomplete(Misstep):
    """You do not collect, add, sample and take each of the two Adam steps exactly once in every
    round."""


class ReplayForgets(Misstep):
    """Your replay does not hold all that you have collected. Make one, before the loop, and add
    every stretch to it."""


class FirstActorBehaves(Misstep):
    """`behave` does not act with the latest parameters. It reads the variable `theta`, so keep what
    the actor's Adam returns under that name."""


class FrozenInLoss(Misstep):
    """You give a loss the frozen critic, or the first one, where the current one belongs. The
    frozen copy is only for the targets."""


class Rounds:
    """A round starts with each stretch that is collected."""

    def __init__(self, witness: Witness, theta: Any, phi: Any, settings: Any, copies: int) -> None:
        self.witness, self.settings = witness, settings
        parts = {"the actor": theta, "the critic": phi}
        alphas = settings.actor_alpha, settings.critic_alpha
        self.descent = Descent(witness, parts, alphas, self._stepped)
        self.frozen = Frozen(witness, "dpg_targets", settings.copy_every)
        self.wait = -(-settings.batch_size // copies)  # a loop may wait for a whole batch
        self.acting, self.start = theta, self.descent.first
        self._batch: Batch | None = None
        self._done = Counter[str]()
        self._copies = copies
        self._noise: list[np.ndarray] = []

    def collected(self, _collector: Collector, _policy: Any, length: int, stretch: Any) -> None:
        witness = self.witness
        if witness.attentive and witness.round:
            due = ["add"] + ["step the actor", "step the critic"] * (witness.round > self.wait)
            if missing := [what for what in due if not self._done[what]]:
                blame = witness.here().unreached("add" if missing[0] == "add" else "descend")
                raise witness.says(RoundIncomplete, f"you do not {missing[0]}.", blame=blame)
        witness.round += 1
        witness.mark("collect")
        if witness.round > self.settings.rounds:
            budget = "settings.rounds", self.settings.rounds
            raise witness.overrun(faults.RoundsMiscounted, "collect", *budget)
        if length != 1:
            raise witness.says(LongStretch, f"you collect {length} steps.")
        if witness.attentive:
            self.start, self._batch = self.descent.now, None
            self._done.clear()
            if legible(self.acting) and not same(self.acting, self.start[0]):
                text = f"you act with the gain {brief(self.acting)}, not {brief(self.start[0])}."
                site = witness.sites.get("the actor")
                raise witness.says(FirstActorBehaves, text, blame=site.blame() if site else None)
            self._noise.append(stretch.actions + self.start[0] * stretch.states)
            if witness.round == CLOSELY // 2:
                noise = flat(self._noise)[:, None]
                if found := abnormal("actions", noise, self.settings.std, "the actor's"):
                    raise witness.says(*found, blame=witness.here().sources(0, "policy"))

    def added(self, replay: Replay, *_: Any) -> None:
        self.did("add")
        if self.witness.attentive and len(replay) != (due := self.witness.round * self._copies):
            text = f"your replay holds {len(replay)} transitions, not {due}."
            raise self.witness.says(ReplayForgets, text, blame=self.witness.here().maker())

    def did(self, what: str) -> None:
        self._done[what] += 1
        if self.witness.attentive and self._done[what] > 1:
            site = self.witness.sites.get("collect")
            text, blame = f"you {what} twice before collecting again.", self.witness.here().blame()
            if site and (site.guards or not site.loops):
                blame = site.conditions()
            raise self.witness.says(RoundIncomplete, text, blame=blame)

    def sampled(self, replay: Replay, size: int, _rng: Any, batch: Batch) -> None:
        due = self.settings.batch_size
        if size not in (due, min(due, len(replay))):
            raise self.witness.says(faults.OtherBatchSize, f"you draw {size} rows, not {due}.")
        self._batch = batch
        self.did("sample")

    def _stepped(self, span: Span, gradient: Any) -> None:
        if not self.witness.attentive or len(self.descent.names(span)) > 1:
            return
        (name,), got = self.descent.names(span), flat(gradient)
        self.did(f"step {name}")
        if (h := self._batch) is None:
            raise self.witness.says(RoundIncomplete, f"you step {name} without a new batch.")
        (theta, phi), topics = self.descent.now, CALLS[:2] if name == "the critic" else CALLS[2:]
        if name == "the actor":  # either may step first
            right, other = (_by_gain(theta, x, h) for x in (phi, self.start[1]))
            fits = agrees(got, right) or agrees(got, other)
        else:
            gain, gamma, period = self.start[0], self.settings.gamma, self.settings.copy_every
            self.frozen.offer(phi)
            fits = self.frozen.identify(
                lambda old: any(agrees(got, _by_phi(x, phi, old, h, gamma)) for x in (gain, theta)),
                (self.witness.round - 1) // period * period,
            )
            right = _by_phi(gain, phi, self.frozen.params, h, gamma)
        if not fits:
            raise self.descent.disputed(name, got, right, topics)
        self.witness.clear(*topics)

    def latest(self, part: int) -> Want:
        name = ("theta", "phi")[part]
        now, also = self.descent.now[part], (self.start[part],)

        def alike() -> list[Want]:
            if not (part and self.frozen.versions):
                return []
            return [Want(self.frozen.params, "the frozen critic", FrozenInLoss)]

        return Want(now, f"the current `{name}`", also=also, alike=alike)


def _by_gain(gain: Any, phi: Any, h: Batch) -> np.ndarray:
    return np.mean(h.states * quadratic_slope(phi, h.states, -gain * h.states), keepdims=True)


def _by_phi(gain: Any, phi: Any, frozen: Any, h: Batch, gamma: float) -> np.ndarray:
    ahead = ~h.terminated * quadratic_critic(frozen, h.next_states, -gain * h.next_states)
    errors = quadratic_critic(phi, h.states, h.actions) - h.rewards - gamma * ahead
    return np.stack([h.states**2, h.states * h.actions, h.actions**2]) @ errors / len(errors)


def watched_dpg(train: Solution, envs: Any, actor: Any, *rest: Any) -> Any:
    """Run `train_dpg` on a regulator, and confirm what each round does and which gain acts."""
    _, theta, phi, settings, _ = rest

    def noting_actor(theta: Any, states: np.ndarray) -> Any:
        rounds.acting = theta
        return actor(theta, states)

    with Witness(train, "In round", CLOSELY) as witness:
        rounds = Rounds(witness, theta, phi, settings, envs.num_envs)
        gamma = setting("gamma", settings.gamma)
        witness.audit("dpg_targets", lambda *_: [rounds.latest(0), *[None] * 4, gamma])
        witness.audit("dpg_critic_loss", lambda *_: [rounds.latest(1)])
        witness.audit("dpg_actor_loss", lambda *_: [rounds.latest(0), rounds.latest(1)])
        with (
            watching_method(Collector, "collect", rounds.collected),
            watching_method(Replay, "add", rounds.added),
            watching_method(Replay, "sample", rounds.sampled),
        ):
            result = train(envs, noting_actor, *rest)
        if witness.round < settings.rounds:
            due = f"{settings.rounds} rounds"
            raise witness.shortfall(faults.RoundsMiscounted, "collect", witness.round, due)
        rounds.descent.confirm_end(result, settings.rounds - rounds.wait, settings.rounds)
    return result
