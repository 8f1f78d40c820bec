"""Witness the loops that learn a table. Their results are judged exactly, so these only explain."""

import contextlib
import copy
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np

from rl_helpers.checking.finding import Misstep
from rl_helpers.checking.notes import note, noting
from rl_helpers.checking.plain import numeric
from rl_helpers.checking.stand_ins import standing_in
from rl_helpers.checking.task import Solution
from rl_helpers.judging.shared import loop_faults as faults
from rl_helpers.judging.shared.counting import too_few
from rl_helpers.judging.shared.scripted_rules import FickleRule
from rl_helpers.judging.shared.sites import Site
from rl_helpers.judging.shared.stepping import STEP, Table, Transition, WatchedEnv, stepwise
from rl_helpers.judging.shared.witness import Want, brief, legible, same, setting

CLOSELY, SHORT, EVEN = 60, 10, 30  # steps


class EndsEarlier(Misstep):
    """You let `terminated` change an earlier step of the trace. Only the last step ends the
    episode."""


class ReadsFirstTable(Misstep):
    """An update reads the table that you were given, not the one that you have changed since."""


class NotDrawn(Misstep):
    """Your actions are not drawn with the probabilities that `guided_behaviour` returns."""


class OtherTrust(Misstep):
    """Your trust in the guide is not the task's. It starts at 1, and falls with each episode."""


def _moved(table: np.ndarray, t: Transition, alpha: float, gamma: float, ahead: float) -> Any:
    target = t.reward + (0 if t.terminated else gamma * ahead)
    table[t.state, t.action] = np.interp(alpha, [0, 1], [table[t.state, t.action], target])
    return table


def _origin(
    before: np.ndarray, t: Transition, got: float, due: float, alpha: float, gamma: float
) -> str:
    """The one slip in the update rule, or the one pair, that gives this value."""
    old, r, row = before[t.state, t.action], t.reward, before[t.successor]
    usual = (old + (due - old) / alpha - r) / gamma
    aheads = {"no bootstrap": 0.0}
    aheads |= {f"a bootstrap from entry [{t.successor}, {a}]": x for a, x in enumerate(row)}
    aheads |= {f"a bootstrap from entry [{t.state}, {a}]": x for a, x in enumerate(before[t.state])}
    aheads |= {"the mean of the next row": row.mean(), "the sum of the next row": row.sum()}
    aheads |= {"the index of the best action in place of its value": row.argmax()}
    named = [("", usual), *aheads.items()]
    aheads = {k: x for i, (k, x) in enumerate(named) if not any(same(x, y) for _, y in named[:i])}
    found = []
    for source, ahead in aheads.items():
        y = r + gamma * ahead
        forms = {
            "": old + alpha * (y - old),
            "no discount": old + alpha * (r + ahead - old),
            "the discount on the reward too": old + alpha * (gamma * (r + ahead) - old),
            "the discount on the old value too": old + alpha * (y - gamma * old),
            "no reward": old + alpha * (y - r - old),
            "the new value added to the old one": 2 * old + alpha * (y - old),
            "the old value left out of the error": old + alpha * y,
            "the change stored in place of the new value": alpha * (y - old),
            "a step away from the target": old - alpha * (y - old),
            "a step size of 1": y,
            "a step size of 1 − α": y + alpha * (old - y),
            "α and γ exchanged": old + gamma * (r + alpha * ahead - old),
        }
        found += [[*filter(None, [source, form])] for form, x in forms.items() if same(got, x)]
    fewest = [slips for slips in found if len(slips) == min(map(len, found))]
    if len(fewest) != 1 or not fewest[0]:
        return ""
    ended = " The step terminated the episode." * t.terminated
    return f"That is what the rule gives with {' and '.join(fewest[0])}.{ended}"


def _row(table: np.ndarray, world: WatchedEnv, of: str, fault: Any = faults.OtherRow) -> Want:
    want = Want(table[world.now], f"the row of the current state, {world.now}, in {of}", fault)
    rows = world.current(want, table.__getitem__, world.last).alike

    def alike() -> list[Want]:
        """A row says which state it is from only if no other row equals it."""
        return [x for x in rows() if (table == x.value).all(axis=1).sum() == 1]

    return replace(want, alike=alike)


def _own_row(table: Table, world: WatchedEnv) -> Want:
    table.inspect(patient=True)  # a wrong row may come of a wrong update
    return replace(_row(table.now, world, "your table"), also=(table.before[world.now],))


def _held_to_rule(world: WatchedEnv, table: Table, first: bool) -> Callable[[int], None]:
    """Hold each step to the last answer for it or, midway, the `first`. Return what takes those."""
    answers: dict[int, list[int]] = defaultdict(list)  # by the resets since the last step

    def acting(action: Any) -> None:
        table.inspect()
        given = answers[world.resets]
        chosen = given[0 if first and world.midway else -1] if given else None
        if legible(action) and (chosen is None or not same(action, chosen)):
            why = "without asking `choose`" if chosen is None else f"but `choose` gave {chosen}"
            text = f"you take action {brief(action)}, {why} for this state."
            blame = world.witness.here().sources(0)
            world.witness.suspect(STEP, world.witness.says(faults.OtherAction, text, 1, blame))
        answers.clear()

    world.before_step = acting
    return lambda answer: answers[world.resets].append(answer)


def watched_q_learning(learn: Solution, env: gym.Env, q: np.ndarray, *arguments: Any) -> Any:
    """If a short run is right, try it with a rule that, like a random one, changes its mind."""
    choose, *settings = arguments
    fickle = FickleRule(copy.deepcopy(env)) if settings[-1] <= SHORT else None
    first = q.copy()
    result, right = _q_learning_run(learn, env, q, choose, *settings)
    if right and fickle:

        def rule(q: np.ndarray, counts: np.ndarray) -> int:
            return fickle.choose(q)

        with noting() as notes:
            _, right = _q_learning_run(learn, fickle, first, rule, *settings)
        if fickle.asked_twice and not right:
            text = "With a `choose` that may answer differently each time:"
            raise faults.OtherAction("\n".join([text, *map(str, notes)]))
    return result


def _q_learning_run(learn: Solution, env: gym.Env, q: np.ndarray, *arguments: Any) -> Any:
    """The result, and whether it is what the steps that were taken lead to."""
    choose, alpha, gamma, steps = arguments
    witness, world = stepwise(learn, env, steps, CLOSELY)
    counts = np.zeros(q.shape, dtype=int)

    def count() -> int:
        return counts[world.last.state, world.last.action]

    def revised(table: np.ndarray, t: Transition) -> np.ndarray:
        counts[t.state, t.action] += 1
        return _moved(table, t, alpha(count()), gamma, table[t.successor].max())

    def for_choice(*_: Any) -> list[Want]:
        if not world.ready:
            return []
        return [
            _own_row(table, world),
            _row(counts, world, "the counts", faults.OtherCount),
        ]

    def for_size(*_: Any) -> list[Want]:
        meaning = "the number of times that this step's action has been taken in its state"
        return [Want(count(), meaning, faults.OtherCount)] if world.last else []

    def for_update(*_: Any) -> list[Want]:
        if not world.last:
            return []
        latest = Want(table.before, "your table as it now stands")
        size = Want(alpha(count()), f"`alpha({count()})`", faults.OtherCount)
        return [latest, *world.wants(world.last), size, setting("gamma", gamma)]

    table = Table(world, q, revised, "q_learning_update", "alpha")
    table.origin = lambda q, t, got, due: _origin(q, t, got, due, alpha(count()), gamma)
    answered = _held_to_rule(world, table, first=False)
    with witness:
        witness.audit("q_learning_update", for_update)
        rule = witness.audited(choose, "choose", for_choice, ahead=1, then=answered)
        result = learn(world, q, rule, witness.audited(alpha, "alpha", for_size), gamma, steps)
        world.confirm_budget()
        table.confirm(result)
    return result, legible(result) and same(result, table.now)


def watched_sarsa(learn: Solution, env: gym.Env, q: np.ndarray, *settings: Any) -> Any:
    """The rule answers differently if it is asked twice about one step."""
    alpha, gamma, steps = settings
    fickle = FickleRule(env)
    witness, world = stepwise(learn, fickle, steps, CLOSELY)

    def revised(table: np.ndarray, t: Transition) -> np.ndarray:
        row = table[t.successor]
        return _moved(table, t, alpha, gamma, row[fickle.first_answer(row)])

    def for_choice(*_: Any) -> list[Want]:
        return [] if world.now is None else [_own_row(table, world)]

    table = Table(world, q, revised)
    table.origin = partial(_origin, alpha=alpha, gamma=gamma)
    answered = _held_to_rule(world, table, first=True)
    with witness:
        rule = witness.audited(fickle.choose, "choose", for_choice, ahead=1, then=answered)
        result = learn(world, q, rule, *settings)
        world.confirm_budget()
        table.confirm(result)
    return result


def _rehearse_draws(learn: Solution, env: gym.Env, guide: np.ndarray, *settings: Any) -> None:
    """Note if the actions are not drawn from what `guided_behaviour` returns, whatever that is."""
    witness, world = stepwise(learn, env, None, CLOSELY)
    n = guide.shape[1]
    offers: list[np.ndarray] = []  # for the coming step
    free: list[int] = []  # the actions that were taken when all were equally likely

    def behaviour(_q: Any, _guide: Any, _trust: Any, _epsilon: Any) -> np.ndarray:
        turn, sure = divmod(witness.round, 3)
        offers.append(np.eye(n)[turn % n] if sure == 0 else np.full(n, 1 / n))
        return offers[-1].copy()

    def acted(t: Transition) -> None:
        if len(offers) == 1 and not offers[0][t.action]:
            text = f"it returns {brief(offers[0])}, and you take action {t.action}."
        elif len(offers) == 1 and offers[0].max() < 1:
            free.append(t.action)
            text = f"it has given equal chances {EVEN} times, and you always took the same action."
            text *= free == [t.action] * EVEN
        else:
            text = ""
        offers.clear()
        if text:
            witness.suspect(STEP, witness.says(NotDrawn, text, blame=witness.here().sources(0)))

    world.after_step = acted
    with witness, standing_in(learn, "guided_behaviour", behaviour), contextlib.suppress(Exception):
        learn(world, guide, *settings)


def watched_guided(learn: Solution, env: gym.Env, guide: np.ndarray, *settings: Any) -> Any:
    episodes, gamma, alpha, epsilon, _ = settings
    witness, world = stepwise(learn, env, None, CLOSELY // 2)

    def wants(*_: Any) -> list[Want]:
        if not world.ready:
            return []
        k = world.episodes - world.midway
        trust = Want(1 - k / episodes, f"the trust of episode k = {k} of {episodes}", OtherTrust)
        rows = _own_row(table, world), _row(guide, world, "`guide`")
        return [*rows, trust, setting("epsilon", epsilon)]

    table = Table(world, 0 * guide, lambda q, t: _moved(q, t, alpha, gamma, q[t.successor].max()))
    table.origin = partial(_origin, alpha=alpha, gamma=gamma)
    with witness:
        witness.audit("guided_behaviour", wants, ahead=1)
        result = learn(world, guide, *settings)
        if world.episodes != episodes or world.midway:
            done, site = world.episodes - world.midway, witness.sites.get(STEP)
            text = f"You finish {done} episode(s), not {episodes}."
            raise too_few(site, witness.round).on(faults.RoundsMiscounted, text, witness.scene())
        table.confirm(result)
    if episodes >= CLOSELY and guide.shape[1] > 1 and not witness.doubt():
        _rehearse_draws(learn, env, guide, CLOSELY, *settings[1:])
    return result


def watched_td_zero(learn: Solution, v: np.ndarray, *arguments: Any) -> Any:
    """If the result is wrong, find the shortest beginning of the trace on which it is."""
    states, rewards, terminated, alpha, gamma = arguments
    first, length = v.copy(), len(rewards)

    def due(n: int, ends: bool) -> np.ndarray:
        table = first[:, None].copy()
        for t in range(n):
            move = Transition(
                t, states[t], 0, rewards[t], states[t + 1], ends and t + 1 == n, False
            )
            _moved(table, move, alpha, gamma, table[move.successor, 0])
        return table[:, 0]

    result = learn(v, *arguments)
    got = numeric(result)
    if got is None or got.shape != v.shape or same(got, due(length, terminated)):
        return result
    for n, ends in [*((n + 1, False) for n in range(length)), (length, terminated)]:
        try:
            part = states[: n + 1].copy(), rewards[:n].copy(), ends
            got = np.array(learn(first.copy(), *part, alpha, gamma), dtype=float).reshape(v.shape)
        except Exception:
            break
        if same(got, after := due(n, ends)):
            continue
        before, s, ahead = due(n - 1, False), states[n - 1], states[n]
        i = int(np.argmin(np.isclose(got, after)))
        fault: type[Misstep] = faults.OtherUpdate
        remark = ""
        if ends and i != s:
            fault = EndsEarlier
            text = "With `terminated` false, your result for this trace is right. With it true, "
            text += f"only the last update, of entry {s}, should differ. But entry {i} is "
            text += f"{got[i]:.5g}, not {after[i]:.5g}."
        else:
            text = f"If the trace is cut after step {n - 1}, your result is right. " * (n > 1)
            text += f"Step {n} goes from state {s} to state {ahead}{' and terminates' * ends}, "
            text += f"with reward {rewards[n - 1]:g}. Entry {i} is {before[i]:.5g} before it and "
            text += f"should be {after[i]:.5g} after it, but yours is {got[i]:.5g}"
            text += "." if (n, ends) == (length, terminated) else " if the trace is cut there."
        if i == s:
            move = Transition(n, s, 0, rewards[n - 1], ahead, ends, False)
            remark = _origin(before[:, None], move, got[i], after[i], alpha, gamma)
            stale = (
                _moved(x[:, None].copy(), move, alpha, gamma, first[ahead]) for x in (before, first)
            )
            if not remark and any(same(got[i], x[s, 0]) for x in stale):
                fault = ReadsFirstTable
        note(Site(learn).result()._replace(remark=remark).on(fault, text))
        break
    return result
