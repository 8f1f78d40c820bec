"""Witness a policy that learns from batches, and say what an actor-critic's batch should hold."""

import ast
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rl_helpers.checking.finding import Misstep
from rl_helpers.checking.stand_ins import replacing
from rl_helpers.checking.task import Solution
from rl_helpers.judging.shared import loop_faults as faults
from rl_helpers.judging.shared.logits import log_softmax, softmax
from rl_helpers.judging.shared.optimisers import Descent, Span
from rl_helpers.judging.shared.sites import Blame
from rl_helpers.judging.shared.witness import Want, Witness, brief, flat, legible
from rl_helpers.networks import Adam, each_array, forward
from rl_helpers.rollouts import Collector, Episode, Policy, Stretch, run_episodes

CLOSELY, FOLLOWED = 2, 5  # updates whose calls are audited, and whose steps are inspected
REHEARSED = 2  # updates of a short run
SPARE = 3  # batches that a loop may play for each update, to see how it is doing


class Steps(NamedTuple):
    """A batch, with one row for each step."""

    states: np.ndarray
    actions: np.ndarray
    weights: np.ndarray
    targets: np.ndarray


def slopes(networks: Any, steps: Steps, beta: float) -> tuple[np.ndarray, np.ndarray]:
    """The gradient of each row's loss by the actor's outputs, and by the critic's."""
    x, actions, weights, targets = steps
    log_policy = log_softmax(forward(networks[0], x), axis=1)
    policy = np.exp(log_policy)
    surprise = (policy * log_policy).sum(axis=1, keepdims=True) - log_policy
    by_logits = weights[:, None] * (policy - np.eye(policy.shape[1])[actions])
    return by_logits - beta * policy * surprise, forward(networks[1], x) - targets[:, None]


def linear_gradient(networks: Any, steps: Steps, beta: float) -> Any:
    """The gradient of the mean loss, for networks that have no hidden layer."""
    x = steps.states
    return tuple([(x.T @ s / len(x), s.mean(axis=0))] for s in slopes(networks, steps, beta))


def from_stretch(critic: Any, h: Stretch, gamma: float, lam: float) -> tuple[Steps, np.ndarray]:
    """The stretch's batch, and its advantages before they are standardised."""
    v, ahead = forward(critic, np.stack([h.states, h.next_states]))[..., 0]
    term = h.rewards + gamma * ~h.terminated * ahead - v
    total, carry = term.copy(), gamma * lam * ~(h.terminated | h.truncated)
    for reach in range(len(v) - 1, 0, -1):
        term = carry[:reach] * term[1:]
        total[:reach] += term
    raw = total.ravel()
    weights = (raw - raw.mean()) / (raw.std() + 1e-8)
    return Steps(np.concatenate(h.states), h.actions.ravel(), weights, raw + v.ravel()), raw


class Rows(NamedTuple):
    """Whole episodes, end to end."""

    states: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    next_states: np.ndarray
    times: np.ndarray
    terminated: np.ndarray

    @classmethod
    def of(cls, episodes: list[Episode]) -> "Rows":
        states, actions, rewards, ended = zip(*episodes)
        lengths = np.array([*map(len, actions)])
        ends, visited = lengths.cumsum(), np.concatenate(states)
        rows = np.arange(ends[-1])
        here = rows + np.repeat(np.arange(len(ends)), lengths)
        terminated = np.zeros(len(rows), dtype=bool)
        terminated[ends - 1] = ended
        times = rows - np.repeat(ends - lengths, lengths)
        steps = np.concatenate(actions), np.concatenate(rewards)
        return cls(visited[here], *steps, visited[here + 1], times, terminated)


class Run:
    """Follows a loop that plays a batch and then learns from it, `updates` times.

    `inspector` sees each step of Adam, once a batch has been played in a way that can be followed.
    """

    def __init__(
        self,
        solution: Solution,
        parts: dict[str, Any],
        optimiser: Adam,
        updates: int,
        inspector: Callable[[Span, np.ndarray], None],
        steps_each: int = 1,
    ) -> None:
        self.witness = Witness(solution, "In update", CLOSELY)
        self.witness.round = 1
        if updates <= REHEARSED:
            self.witness.scene = lambda: f"This was a short run, with `updates` = {updates}."
        self.descent = Descent(self.witness, parts, [optimiser.alpha] * len(parts), self._stepped)
        self.batches: list[Any] = []  # played since the last update
        self.start = self.descent.first  # the parameters that played them
        self.updates, self._inspector, self._steps_each = updates, inspector, steps_each
        self._taken: list[Span] = []  # the steps on these batches
        self.policy: Any = None  # that played the latest batch
        self.playing: Any = None  # the site of that call
        self._place = 0
        self._misdrawn = False  # whether `draw_actions` has had other logits for these batches
        self._acting: Any = None  # the states for which the policy is choosing
        self._excess, self._variance = np.zeros(2), np.zeros(2)

    def play(self, collect: Callable[[Policy], Any], policy: Policy, place: int) -> Any:
        """The policy is the argument in this `place` of the student's call."""
        if self._taken:
            self.witness.round += 1
            self.batches, self._taken, self._misdrawn = [], [], False
            if self.followed:
                self.start = self.descent.now
        if len(self.batches) >= SPARE and self.witness.round <= self.updates:
            text = f"you collect {SPARE + 1} batches, and take no step with Adam."
            site = self.witness.here()
            idle = site.unreached("descend").where
            blame = site.blame(*site.loops[:0:-1]) if site.loops[1:] else Blame(idle)
            raise self.witness.says(faults.StepsMiscounted, text, blame=blame)
        self.policy, self.playing, self._place = policy, self.witness.here(), place

        def acting(states: np.ndarray) -> Any:
            self._acting = states
            return policy(states)

        self.batches.append(collect(acting if self.witness.attentive else policy))
        self._acting = None
        return self.batches[-1]

    def follow_episodes(self, uneven: bool = True) -> None:
        """If `uneven`, a short run has some of its episodes cut off, so that lengths differ."""

        def episodes(envs: Any, policy: Policy) -> list[Episode]:
            found = run_episodes(envs, policy)
            if uneven and self.updates <= REHEARSED:
                for i, (states, actions, rewards, _) in enumerate(found):
                    if 0 < (n := i % 4) < len(actions):
                        found[i] = Episode(states[: n + 1], actions[:n], rewards[:n], False)
            return found

        @functools.wraps(run_episodes)
        def played(envs: Any, policy: Policy) -> list[Episode]:
            return list(self.play(lambda policy: episodes(envs, policy), policy, 1))

        self.witness.enter_context(replacing(self.witness.solution, "run_episodes", played))

    def follow(self, collector: Collector, wanted: int) -> None:
        original = collector.collect

        def collect(policy: Policy, length: int) -> Stretch:
            if length != wanted:
                text = f"you ask for a stretch of length {length!r}, not {wanted}."
                raise self.witness.says(faults.OtherLength, text)
            return self.play(lambda policy: original(policy, length), policy, 0)

        collector.collect = collect  # type: ignore[method-assign]
        self.witness.callback(delattr, collector, "collect")

    def audit_draws(self, logits: Callable[[Any, np.ndarray], np.ndarray]) -> None:
        """`logits` maps the parts and some states to those of the actions."""
        self._logits = logits

        def wants(given: Any = None, *_: Any) -> list[Want]:
            latest = None if self._acting is None else logits(self.descent.now, self._acting)
            if latest is None or not np.ptp(latest, axis=1).any():  # too much would equal these
                return []
            if legible(given) and np.shape(given) == latest.shape:
                if np.allclose(softmax(given), softmax(latest), 0, 1e-5):
                    return []
                self._misdrawn = True
            acting, meaning = self._acting, "the logits of the latest policy"

            def alike() -> list[Want]:
                first = logits(self.descent.first, acting)
                return [Want(first, "those of the first policy", faults.StaleParameters)]

            return [Want(latest, meaning, faults.ActionsNotFromActor, alike=alike)]

        self.witness.audit("draw_actions", wants)

    def _stepped(self, span: Span, gradient: Any) -> None:
        if self.descent.steps[span] >= self.updates * self._steps_each and not self._taken:
            raise self.witness.overrun(faults.RoundsMiscounted, "learn", "updates", self.updates)
        if not self.batches:
            return
        if self._steps_each == 1 and span in self._taken:
            text = "you take a second step with Adam before you collect again."
            raise self.witness.says(faults.BatchReused, text, blame=self.reuse())
        if self.followed:
            self._inspector(span, flat(gradient))
        self._taken.append(span)

    @property
    def followed(self) -> bool:
        """The last update is inspected too, for faults that set in late."""
        return self.witness.round <= FOLLOWED or self.witness.round == self.updates

    def reuse(self) -> Blame:
        """The lines by which the running step comes again, and the call that plays does not."""
        playing, stepping = self.playing, self.witness.here()
        if playing.calls and stepping.loops and not playing.loops:
            remark = f"Line {playing.calls[0].lineno} collects only once, before the loop."
            return playing.blame(remark=remark)
        return playing.blame(*stepping.loops[len(playing.loops) :], *stepping.calls[:1])

    def misdrawn(self, fault: type[Misstep], text: str, stale: bool) -> Misstep:
        """Blame the policy's lines. If `stale`, the first parameters would explain its draws."""
        site, place = self.playing, self._place
        if stale and (cut := site.stale(place, "policy")):
            return self.witness.says(faults.StaleParameters, text, blame=cut)
        policy = site.argument(place, "policy")
        lines = [x for x in policy if isinstance(x, ast.Lambda)] + site.code.feeding(*policy)
        return self.witness.says(fault, text, blame=Blame(site.quote(lines)))

    @property
    def fresh(self) -> bool:
        """Whether no step has been taken on the latest batch yet."""
        return not self._taken

    def confirm_draws(self, states: np.ndarray, actions: np.ndarray) -> None:
        """Test how often the first action was taken, and how likely the actions were.

        By Freedman's inequality, true draws fail less than once in 10⁹ runs.
        """
        doubt = self.witness.doubt("draw_actions")
        if doubt and self._misdrawn and len(self.batches) == 1:
            raise doubt
        policy = softmax(self._logits(self.start, states), axis=1)
        marks = np.stack([policy, np.broadcast_to(np.arange(policy.shape[1]) == 0, policy.shape)])
        centred = marks - (policy * marks).sum(axis=2, keepdims=True)
        self._excess += centred[:, np.arange(len(actions)), actions].sum(axis=1)
        self._variance += (policy * centred**2).sum(axis=(1, 2))
        if np.any(np.abs(self._excess) > 8 * np.sqrt(self._variance) + 20):
            taken = policy[np.arange(len(actions)), actions].mean()
            shares = np.bincount(actions, minlength=policy.shape[1]) / len(actions)
            text = (
                f"your actions have the shares {brief(shares.round(2))} and a mean probability of "
                f"{taken:.2f}. Draws from the latest policy would have about "
                f"{brief(policy.mean(axis=0).round(2))} and {(policy**2).sum(axis=1).mean():.2f}."
            )
            if doubt:
                raise doubt
            rows = np.arange(len(actions)), actions
            first = log_softmax(self._logits(self.descent.first, states))
            stale = first[rows].sum() > np.log(policy[rows]).sum()
            greedy = np.allclose(policy[rows], policy.max(axis=1))
            # While all actions are equally likely, only a policy that never varies is greedy.
            greedy &= bool(np.ptp(policy, axis=1).any()) or not actions.any()
            fault = faults.AlwaysLikeliest if greedy else faults.ActionsNotFromActor
            raise self.misdrawn(fault, text, stale and not greedy)

    def finish(self, result: Any) -> Any:
        due = self.updates * self._steps_each
        self.descent.confirm_end(result, due, due)
        return result


def unblank(params: Any, optimiser: Adam, rng: np.random.Generator) -> tuple[Any, Adam]:
    """Parameters and an optimiser for a short run. From zeros, many faults look alike."""

    def draw(x: np.ndarray) -> np.ndarray:
        return rng.uniform(0.4, 0.8, x.shape) * rng.choice([-1, 1], x.shape)

    return each_array(draw, params), Adam(optimiser.alpha)


def actor_critic_run(learn: Solution, networks: Any, *rest: Any, **options: Any) -> Run:
    run = Run(learn, {"the actor": networks[0], "the critic": networks[1]}, *rest, **options)
    run.audit_draws(lambda networks, states: forward(networks[0], states))
    return run
