"""Read a PPO loop's minibatches off its gradients, whichever functions it calls on the way.

The loop is rehearsed in a world where no two rows of a batch share a state, and each state has
weights of its own. A gradient then shows which rows made it, and what each of them contributed.
"""

from typing import Any

import gymnasium as gym
import numpy as np

from rl_helpers.checking.finding import Misstep
from rl_helpers.checking.stand_ins import standing_in
from rl_helpers.checking.task import Solution
from rl_helpers.judging.shared import loop_faults as faults
from rl_helpers.judging.shared.actor_critic_run import (
    Run,
    Steps,
    actor_critic_run,
    from_stretch,
    linear_gradient,
    slopes,
)
from rl_helpers.judging.shared.logits import log_softmax
from rl_helpers.judging.shared.optimisers import Span
from rl_helpers.judging.shared.sites import Blame, words
from rl_helpers.judging.shared.witness import Want, brief, flat, legible, sequel, setting
from rl_helpers.networks import Adam, each_array, forward, new_network
from rl_helpers.rollouts import Collector
from rl_helpers.worlds.batched import BatchedEnv

UPDATES, COPIES, LENGTH, SIZE = 2, 8, 6, 16  # of the rehearsal
CALLS = "ppo_batch", "ppo_steps"
FEATURE = 3.0  # large enough that ratios reach the clip within one update
TOLERANCE = 1e-3  # between gradients that are scaled to length 1


class NumberedStates(BatchedEnv):
    """Every state is the next of `n`, shown one-hot. Rewards and terminations are random."""

    def __init__(self, copies: int, n: int) -> None:
        self._n, self._count = n, 0
        states = gym.spaces.Box(0, FEATURE, (n,), np.float64)
        super().__init__(copies, 3, states, gym.spaces.Discrete(2), None)

    def first_states(self, n: int) -> np.ndarray:
        self._count += n
        return np.arange(self._count - n, self._count) % self._n

    def move(self, states: np.ndarray, actions: np.ndarray) -> tuple[np.ndarray, ...]:
        n, rng = len(states), self.np_random
        return self.first_states(n), rng.normal(size=n), rng.random(n) < 0.2

    def observe(self, states: np.ndarray) -> np.ndarray:
        return FEATURE * (states[:, None] == np.arange(self._n))


class Update:
    """One stretch, what its batch should hold, and the minibatches seen so far."""

    def __init__(self, run: Run, settings: tuple[Any, ...], earlier: list[np.ndarray]) -> None:
        self.epochs, self.size, self.gamma, self.lam, self.epsilon, self.beta = settings
        self.run, self.witness, self.number = run, run.witness, run.witness.round
        self.stretch, self.first = run.batches[-1], run.start
        self.states = np.concatenate(self.stretch.states).argmax(axis=1)
        self.batch, _ = from_stretch(self.first[1], self.stretch, self.gamma, self.lam)
        self.dealt: list[np.ndarray] = []
        self._earlier = earlier  # the minibatches of the last update

    def receive(self, networks: Any, gradient: Any, whole: bool) -> None:
        """The critic's part of a gradient names the rows. With the actor's, it is checked too."""
        by_logits, by_value = (layers[0][0][self.states] for layers in gradient)
        rows = np.flatnonzero(np.hstack([by_logits, by_value]).any(axis=1))
        if len(rows) != self.size:  # a row that is drawn twice shows only once
            text = f"uses {len(rows)} different rows, not {self.size}."
            raise self._fault(faults.EpochsMisdealt, text)
        n = len(self.states)
        epoch, place = divmod(len(self.dealt), n // self.size)
        if epoch == self.epochs:
            text = f"starts one more epoch on this stretch, although `epochs` is {self.epochs}."
            raise self._fault(faults.StretchOverused, text)
        if again := np.isin(rows, self.dealt[len(self.dealt) - place :]).sum():
            text = f"uses {again} rows that epoch {epoch + 1} has already used."
            raise self._fault(faults.EpochsMisdealt, text)
        if place == 0 and any(np.array_equal(rows, x) for x in self.dealt + self._earlier):
            text = f"starts epoch {epoch + 1} with the very rows of an earlier minibatch."
            raise self._fault(faults.NotShuffled, text)
        if whole:
            self._confirm_step(networks, rows, by_logits[rows], by_value[rows])
            self.witness.clear("ppo_batch")  # a wrong `epsilon` may show only at a later step
        self.dealt.append(rows)

    def confirm_epochs(self) -> None:
        if len(self.dealt) != (due := self.epochs * len(self.states) // self.size):
            text = (
                f"In update {self.number}, you take {len(self.dealt)} step(s) before you leave the "
                f"stretch. {self.epochs} epochs over {len(self.states)} rows, in minibatches of "
                f"{self.size}, make {due}."
            )
            site = self.witness.sites["the critic"]
            playing = self.run.playing  # inside the loop over epochs, it cuts them short
            lines = [*playing.calls[:1]] if playing.loops[1:] else []
            lines += [*site.loops[:0:-1], *site.code.feeding(*site.argument(3))]
            raise Blame(site.quote(lines or site.calls)).on(
                faults.EpochsMisdealt, text, self.witness.scene()
            )

    def _fault(self, fault: type[Misstep], text: str) -> Misstep:
        text, doubt = f"step {len(self.dealt) + 1} {text}", self.witness.doubt(*CALLS)
        if doubt is None:
            return self.witness.says(fault, text, blame=self._blame(fault))
        vague = fault in (faults.OtherAdvantages, faults.OtherPpoGradient)
        return sequel(doubt, type(doubt) if vague else fault, text)

    def _blame(self, fault: type[Misstep]) -> Blame:
        site = self.witness.here()
        if fault is faults.StretchOverused:
            return self.run.reuse()
        dealing = fault in (faults.EpochsMisdealt, faults.NotShuffled)
        if site.calls and "ppo_steps" in words(site.calls[0].func):
            if fault is faults.EpochsMisdealt:
                return site.sources(3, "minibatches")._replace(remark=self._dealing())
            return site.sources(*((3, "minibatches") if dealing else (2, "batch")))
        return site.blame(*site.loops[:0:-1]) if dealing else site.sources(1)

    def _dealing(self) -> str:
        """What the running call of `ppo_steps` was given."""
        given = self.witness.passed["ppo_steps"][3]
        if not legible(given) or np.isscalar(given):
            return ""
        return (
            f"That call is given {len(given)} minibatch(es), which hold "
            f"{len(np.unique(flat(given)))} of the {len(self.states)} rows."
        )

    def _confirm_step(
        self, networks: Any, rows: np.ndarray, by_logits: np.ndarray, by_value: np.ndarray
    ) -> None:
        steps = Steps(*(column[rows] for column in self.batch))
        ratios = np.exp(_log_probs(networks, steps) - _log_probs(self.first, steps))
        clear = abs(abs(ratios - 1) - self.epsilon) > 1e-4  # on the clip, rounding decides

        def gap(epsilon: float = self.epsilon, beta: float = self.beta) -> float:
            weighted = _as_clipped(steps, ratios, epsilon)
            return _gap(by_logits[clear], slopes(networks, weighted, beta)[0][clear])

        unweighted, errors = slopes(networks, steps, self.beta)
        if _gap(by_value, errors) > TOLERANCE:
            rebuilt = self.dealt and self._is_rebuilt(networks, rows, by_logits)
            used = errors + steps.targets[:, None] - by_value * self.size / FEATURE
            text = f"has the targets {brief(used[:3])}, where {brief(steps.targets[:3])} are due."
            raise self._fault(faults.OldPolicyMoved if rebuilt else faults.OtherAdvantages, text)
        if gap() > TOLERANCE:
            gaps: dict[type[Misstep], float] = {
                faults.OldPolicyMoved: _gap(by_logits, unweighted),
                faults.OtherSettings: gap(self.beta, self.epsilon),
                faults.NotClipped: gap(epsilon=np.inf),
                faults.EntropyIgnored: gap(beta=0),
                faults.EntropyPunished: gap(beta=-self.beta),
            }
            nearest = min(gaps, key=gaps.__getitem__)
            fault = nearest if gaps[nearest] < TOLERANCE / 10 else faults.OtherPpoGradient
            raise self._fault(
                fault, "has the right gradient for the critic, but not for the actor."
            )
        right = slopes(networks, _as_clipped(steps, ratios, self.epsilon), self.beta)[0][clear]
        for name, got, due in [("critic", by_value, errors), ("actor", by_logits[clear], right)]:
            factor = np.linalg.norm(got) * self.size / FEATURE / np.linalg.norm(due)
            if abs(factor - 1) > TOLERANCE:
                text = f"has {factor:.4g} times the right gradient for the {name}."
                raise self._fault(faults.ScaledGradient, text)

    def _is_rebuilt(self, networks: Any, rows: np.ndarray, by_logits: np.ndarray) -> bool:
        """Whether the step is the first on a batch made anew from the latest networks."""
        batch, _ = from_stretch(networks[1], self.stretch, self.gamma, self.lam)
        return _gap(by_logits, slopes(networks, batch, self.beta)[0][rows]) < TOLERANCE


def _log_probs(networks: Any, steps: Steps) -> np.ndarray:
    log_policy = log_softmax(forward(networks[0], steps.states), axis=1)
    return log_policy[np.arange(len(log_policy)), steps.actions]


def _as_clipped(steps: Steps, ratios: np.ndarray, epsilon: float) -> Steps:
    """The weights with which the plain policy gradient is that of the clipped loss."""
    free = np.sign(steps.weights) * (ratios - 1) < epsilon
    return steps._replace(weights=free * ratios * steps.weights)


def _sound_steps(
    networks: Any, optimiser: Adam, batch: Any, minibatches: Any, epsilon: float, beta: float
) -> Any:
    """Stands in for `ppo_steps`, so that a slip in that exercise is not held against the loop."""
    for rows in minibatches:
        states, actions, old, weights, targets = (np.asarray(column)[rows] for column in batch)
        steps = Steps(states, actions, weights, targets)
        ratios = np.exp(_log_probs(networks, steps) - old)
        layers = linear_gradient(networks, _as_clipped(steps, ratios, epsilon), beta)
        networks = optimiser.descend(networks, layers)
    return networks


def _gap(got: np.ndarray, right: np.ndarray) -> float:
    """Between their directions."""
    x, y = (part / (np.linalg.norm(part) or 1) for part in (got, right))
    return float(np.linalg.norm(x - y))


def rehearse(learn: Solution, *arguments: Any) -> None:
    """Run `ppo` for a few small updates, and raise if a step or an epoch is wrong."""
    _, _, optimiser, _, _, _, epochs, _, *others = arguments
    rng, copies, length, size = np.random.default_rng(), COPIES, LENGTH, SIZE
    # A transition takes two steps at most, and each step and restart uses up one number.
    n = copies * (3 * length + 2)
    networks = tuple(new_network([n, k], rng, last_scale=0.1 * n**0.5) for k in (2, 1))
    numbered, optimiser = Collector(NumberedStates(copies, n)), Adam(optimiser.alpha)
    gamma, lam, epsilon, beta = others
    updates: list[Update] = []

    def inspect(span: Span, part: np.ndarray) -> None:
        if run.fresh:
            if updates:
                updates[-1].confirm_epochs()
            updates.append(
                Update(run, (epochs, size, *others), updates[-1].dealt if updates else [])
            )
        gradient = np.zeros(run.descent.vector.size)
        gradient[slice(*span)] = part
        if span[0] <= (critic := run.descent.parts["the critic"][0]) < span[1]:
            whole = span[0] < critic
            updates[-1].receive(run.descent.now, run.descent.nested(gradient), whole)

    def for_batch(*_: Any) -> list[Want | None]:
        collecting = Want(run.start, "the pair that collected the stretch", faults.OldPolicyMoved)
        stretch = Want(run.batches[-1], "the latest stretch") if run.batches else None
        return [collecting, stretch, setting("gamma", gamma), setting("lam", lam)]

    def for_steps(*_: Any) -> list[Want | None]:
        return [*[None] * 4, setting("epsilon", epsilon), setting("beta", beta)]

    each = epochs * copies * length // size
    run = actor_critic_run(learn, networks, optimiser, UPDATES, inspect, steps_each=each)
    run.witness.scene = lambda: (
        f"This was a short run in {copies} copies, with `updates` = {UPDATES}, `length` = {length} "
        f"and `size` = {size}."
    )
    with run.witness:
        sound = run.witness.audited(_sound_steps, "ppo_steps", for_steps)
        run.witness.enter_context(standing_in(learn, "ppo_steps", sound))
        run.follow(numbered, length)
        run.witness.audit("ppo_batch", for_batch)
        learn(numbered, networks, optimiser, UPDATES, rng, length, epochs, size, *others)
        if updates:
            updates[-1].confirm_epochs()


def watched_ppo(learn: Solution, *arguments: Any) -> Any:
    """Confirm the epochs of `ppo` in a short rehearsal. Then run it, and confirm its actions."""
    collector, networks, optimiser, updates, _, length, epochs, size, *_ = arguments
    rehearse(learn, *arguments)

    def inspect(_span: Span, _gradient: np.ndarray) -> None:
        if run.fresh:
            h = run.batches[-1]
            run.confirm_draws(np.concatenate(h.states), h.actions.ravel())

    each = epochs * collector.envs.num_envs * length // size
    run = actor_critic_run(learn, networks, optimiser, updates, inspect, steps_each=each)
    with run.witness:
        run.follow(collector, length)
        return run.finish(learn(*arguments))


class PlainDescent(Adam):
    """An optimiser whose steps, unlike Adam's, show the scale of a loss."""

    def descend(self, params: Any, gradient: Any) -> Any:
        return each_array(lambda p, g: p - self.alpha * g, params, gradient)
