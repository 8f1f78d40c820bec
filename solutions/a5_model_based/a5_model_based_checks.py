"""Appendix A5: planning with a learned model."""

import math
from collections.abc import Iterator
from functools import partial, reduce
from itertools import accumulate
from statistics import fmean
from typing import Any

import numpy as np
from scipy.spatial.distance import pdist

from grading.declare import Answer, Case, Function, Mistake
from grading.inputs.corners import cornered, magnified, whole
from grading.inputs.numbers import discount, values
from grading.inputs.value_learning import (
    NO_OLD_ESTIMATE,
    PAST_TERMINATION,
    STOPS_AT_TRUNCATION,
    scripted_runs,
    step_size,
)
from rl_helpers.judging.model_based import (
    CurvedModel,
    distance_cost,
    nudge_plan,
    oldest_and_newest,
)

Rng = np.random.Generator
Cases = Iterator[Case | dict[str, Any]]


def replay_cases(rng: Rng) -> Cases:
    def case(q: np.ndarray, moves: list[tuple[Any, ...]], high: float = 3) -> dict[str, Any]:
        rewards = values(rng, len(moves), -3, high).tolist()
        transitions = [(s, a, r, after, end) for (s, a, after, end), r in zip(moves, rewards)]
        return {"q": q, "transitions": transitions, "alpha": step_size(rng), "gamma": discount(rng)}

    yield case(values(rng, (2, 2)), [(0, 1, 1, False)])
    yield case(values(rng, (2, 2)), [(1, 0, 0, True)])
    yield Case(case(values(rng, (2, 3)), []), "there is nothing to replay")
    chain = [(2, 0, 0, True), (1, 1, 2, False), (0, 0, 1, False), (1, 1, 2, False)]
    yield Case(case(np.zeros((3, 2)), chain), "a table of zeros, and a transition that repeats")
    for S, A, high in [(3, 2, -0.1), (4, 3, 3)]:
        triples = rng.integers([S, A, S], size=(16, 3)).tolist()
        moves = [(*triple, i % 5 == 2) for i, triple in enumerate(triples)]
        yield case(values(rng, (S, A), -3, high), moves, high)


def blended(q: Any, transitions: Any, alpha: float, gamma: float) -> list[list[float]]:
    rows = [[*row] for row in q]
    for s, a, r, after, end in transitions:
        rows[s][a] = (1 - alpha) * rows[s][a] + alpha * (r + gamma * (not end) * max(rows[after]))
    return rows


REPLAY = Function(
    "replay_transitions",
    cases=cornered(
        replay_cases,
        {"transitions": [(0, 1, 50.0, 1, False), (0, 1, 50.0, 1, False), (1, 0, 0.0, 0, False)]},
    ),
    oracle=blended,
    mistakes=[
        Mistake("past-termination", PAST_TERMINATION, {"reward if terminated else ": ""}),
        Mistake(
            "tilde-on-a-bool",
            "Your bootstrap is multiplied by −1 or −2, which is what `~` makes of a plain Python "
            "bool. For a single flag, use `not`.",
            {"reward if terminated else ": "", "gamma * ": "gamma * ~int(terminated) * "},
        ),
        Mistake("no-old-estimate", NO_OLD_ESTIMATE, {"(target - q[s, a])": "target"}),
        Mistake(
            "no-discount",
            "Your result is what one gets without γ. What comes one step later counts for less.",
            {"gamma * ": ""},
        ),
        Mistake(
            "old-table",
            "Your targets read the table as it was at the start. Each update should see those "
            "before it, or news could not travel along the list.",
            {"q = q.copy()": "old, q = q, q.copy()", "q[s_next]": "old[s_next]"},
        ),
        Mistake(
            "same-action",
            "Your target supposes that the same action is taken again in the next state. It should "
            "use the best one there.",
            {"q[s_next].max()": "q[s_next, a]"},
        ),
        Mistake(
            "first-only",
            "Only the first transition is applied. Is the `return` inside the loop?",
            {"in transitions": "in transitions[:1]"},
        ),
        Mistake(
            "stops-at-the-end",
            "You stop at the first transition that terminated. The list is not one episode, and "
            "those after it count too.",
            {"(target - q[s, a])": "(target - q[s, a])\n    if terminated: break"},
        ),
    ],
    variants=[
        """
        table = np.array(q)
        for i in range(len(transitions)):
            s, a, r, s2, done = transitions[i]
            future = 0 if done else max(table[s2])
            table[s][a] = (1 - alpha) * table[s][a] + alpha * (r + gamma * future)
        return table
        """,
        """
        new = q + 0
        for s, a, r, s2, done in transitions:
            new[s, a] -= alpha * (new[s, a] - r - gamma * (1 - done) * np.max(new[s2]))
        return new
        """,
    ],
)


def by_replaying() -> tuple[int, float]:
    episode, zeros = [(s, 0, s == 3, s + 1, s == 3) for s in range(4)], np.zeros((5, 1))
    passes = next(n for n in range(9) if blended(zeros, n * episode, 0.5, 0.9)[0][0])
    return passes, blended(zeros, episode[::-1], 0.5, 0.9)[0][0]


ORDER = Answer(
    "replay_order_by_hand",
    oracle=by_replaying,
    tolerance=2e-4,
    mistakes=[
        Mistake(
            "whole-steps",
            "Your second number is the true value. With α = 0.5, each update goes only half of the "
            "way to its target.",
            "return 4, 0.9**3",
        ),
        Mistake(
            "one-half-step",
            "Your second number applies α only once. Each of the four updates goes half of the "
            "way, towards a target that was made by the one before.",
            "return 4, 0.5 * 0.9**3",
        ),
        Mistake(
            "reward-discounted",
            "Your second number has one factor of γ too many. The last transition's target is its "
            "reward, undiscounted.",
            "return 4, 0.45**4",
        ),
        Mistake(
            "one-pass-short",
            "The value is right. But the first forward pass changes only the last entry, and it "
            "counts too.",
            {"return 4": "return 3"},
        ),
    ],
    variants=["return [4, 0.0456]", "return 4.0, 0.5**4 * 0.729"],
)


def dyna_cases(rng: Rng) -> Cases:
    for env, q, steps, note in scripted_runs(rng):
        arguments = {"env": env, "q": q, "choose": np.argmax, "recall": oldest_and_newest}
        yield Case(
            arguments | {"alpha": step_size(rng), "gamma": discount(rng), "steps": steps}, note
        )


def from_history(env: Any, q: Any, choose: Any, recall: Any, *settings: Any) -> Any:
    """Keep every step, and make the model afresh from all of them each time."""
    alpha, gamma, steps = settings
    history: list[tuple[Any, ...]] = []
    over = True
    while len(history) < steps:
        state = env.reset()[0] if over else history[-1][3]
        action = choose(q[state])
        after, reward, end, cut, _ = env.step(action)
        history.append((state, action, reward, after, end))
        model = {row[:2]: (*row[2:], t) for t, row in enumerate(history, start=1)}
        q = blended(q, history[-1:] + recall(model, len(history)), alpha, gamma)
        over = end or cut
    return q


DYNA = Function(
    "dyna_q",
    cases=dyna_cases,
    oracle=from_history,
    mistakes=[
        Mistake(
            "no-planning",
            "Your table is that of plain Q-learning. Are the recalled transitions applied, and is "
            "the table that results kept?",
            {", *recall(model, t)": ""},
        ),
        Mistake(
            "no-direct-update",
            "You learn only from what is recalled. The real transition gets an update of its own "
            "first.",
            {"[real, ": "["},
        ),
        Mistake(
            "plans-first",
            "You plan before you learn from the real step. The real update comes first, so that "
            "planning can pass on its news.",
            {"real, *recall(model, t)": "*recall(model, t), real"},
        ),
        Mistake(
            "time-from-zero",
            "You count the steps from 0. The first is t = 1, since 0 will stand for never.",
            {"1, steps + 1": "steps"},
        ),
        Mistake(
            "one-step-short",
            "You take one step too few. The last has t equal to `steps`.",
            {"steps + 1": "steps"},
        ),
        Mistake(
            "first-outcome-kept",
            "Your model keeps the first thing that happened to each pair. A new outcome should "
            "replace it, or the model could never notice a change.",
            {
                "model[s, a] = (float(reward), s_next, terminated, t)": "model.setdefault((s, a), (*real[2:], t))"
            },
        ),
        Mistake(
            "model-forgotten",
            "You empty the model when an episode ends. What it knows is still true in the next.",
            {
                "s = env.reset()[0] if": "model = {} if terminated or truncated else model\n    s = env.reset()[0] if"
            },
        ),
        Mistake(
            "stops-at-truncation",
            STOPS_AT_TRUNCATION,
            {"real =": "terminated = terminated or truncated\n    real ="},
        ),
        Mistake(
            "truncation-remembered",
            "Your model records a truncated step as terminated. A time limit is no fact about the "
            "world, and planning should still look beyond that step.",
            {"terminated, t)": "terminated or truncated, t)"},
        ),
        Mistake(
            "state-not-advanced",
            "You choose and learn as if the agent were still in the episode's first state. After "
            "each step, the next state becomes the current one.",
            {"else s_next": "else s"},
        ),
    ],
    variants=[
        """
        q, model, t = q.copy(), {}, 0
        while t < steps:
            s, info = env.reset()
            done = False
            while not done and t < steps:
                t += 1
                a = int(choose(q[s]))
                s2, r, terminated, truncated, info = env.step(a)
                q[s, a] += alpha * (r + gamma * (not terminated) * max(q[s2]) - q[s, a])
                model[(s, a)] = [r, s2, terminated, t]
                for transition in recall(model, t):
                    q = replay_transitions(q, [transition], alpha, gamma)
                s, done = s2, terminated or truncated
        return q
        """,
        """
        model, s = dict(), env.reset()[0]
        for i in range(steps):
            a = choose(q[s])
            s2, r, end, cut, _ = env.step(a)
            q = replay_transitions(q, [(s, a, r, s2, end)], alpha, gamma)
            model[s, a] = r, s2, end, i + 1
            q = replay_transitions(q, recall(model, i + 1), alpha, gamma)
            s = s2
            if end or cut:
                s, _ = env.reset()
        return q
        """,
    ],
)


def curious_cases(rng: Rng) -> Cases:
    now, kappa = int(rng.integers(20, 40)), float(rng.choice([0.1, 0.2, 0.3]))
    loss, gain = values(rng, 1, -3, -0.1).item(), values(rng, 1, 0.1, 3).item()
    model = {
        (2, 1): (loss, 3, False, now - 9),
        (1, 2): (gain, 0, True, 4),
        (3, 0): (0.0, 1, False, now),
    }
    for s, a, note in [
        (2, 1, ""),
        (1, 2, "the pair ended its episode"),
        (3, 0, "the pair has just been tried"),
        (2, 0, "the pair has never been tried"),
    ]:
        yield Case({"model": model, "s": s, "a": a, "now": now, "kappa": kappa}, note)
    yield Case({"model": model, "s": 2, "a": 1, "now": now, "kappa": 0.0}, "there is no bonus")


def looked_up(model: Any, s: int, a: int, now: int, kappa: float) -> tuple[Any, ...]:
    for pair, (r, after, end, t) in model.items():
        if pair == (s, a):
            return s, a, r + math.sqrt(kappa**2 * (now - t)), after, end
    return s, a, math.sqrt(kappa**2 * now), s, False


CURIOUS = Function(
    "curious_transition",
    cases=cornered(curious_cases, {"s": 3, "a": 0, "now": 5000}),
    oracle=looked_up,
    mistakes=[
        Mistake(
            "no-root",
            "Your bonus grows in proportion to the time. It should grow as its square root.",
            {" ** 0.5": ""},
        ),
        Mistake(
            "time-for-age",
            "Your bonus depends on when the pair was last tried. It should depend on how long ago "
            "that was.",
            {"now - last": "last"},
        ),
        Mistake(
            "bonus-only",
            "Your reward is the bonus alone. It is added to the reward that the model remembers.",
            {"reward + ": ""},
        ),
        Mistake(
            "untried-no-bonus",
            "A pair that was never tried gets no bonus. It is the most neglected of all: count "
            "from step 0.",
            {"False, 0)": "False, now)"},
        ),
        Mistake(
            "untried-goes-to-zero",
            "A pair that was never tried leads to state 0. It should stay in its own state.",
            {"0.0, s,": "0.0, 0,"},
        ),
        Mistake(
            "untried-missing",
            "You look up a pair that is not in the model. The task says what to suppose of it.",
            {"model.get((s, a), (0.0, s, False, 0))": "model[s, a]"},
        ),
    ],
    variants=[
        """
        if (s, a) not in model:
            return (s, a, kappa * np.sqrt(now), s, False)
        r, s2, done, t = model[(s, a)]
        return (s, a, r + kappa * np.sqrt(now - t), s2, done)
        """,
        """
        entry = list(model[s, a]) if (s, a) in model else [0, s, 0, 0]
        entry[0] += kappa * pow(now - entry.pop(), 1 / 2)
        return [s, a] + entry
        """,
    ],
)


def fit_cases(rng: Rng) -> Cases:
    for N, D, K in [(2, 1, 1), (5, 3, 2), (2, 4, 3), (3, 3, 3), (8, 4, 2)]:
        features, (states, next_states) = values(rng, (N, D)), values(rng, (2, N, K))
        if N == 8:
            features[:, 1], features[:, 2] = features[:, 0], 0
        arguments = {"features": features, "states": states, "next_states": next_states}
        note = "two features are equal, and one is always 0" if N == 8 else ""
        yield Case(arguments | {"ridge": float(rng.choice([0.2, 0.3, 0.7, 2.5]))}, note)


def by_singular_values(X: Any, states: Any, next_states: Any, ridge: float) -> np.ndarray:
    U, sizes, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T * (sizes / (sizes**2 + ridge)) @ U.T @ (next_states - states)


FIT = Function(
    "fit_changes",
    cases=cornered(fit_cases, {"next_states": magnified}),
    oracle=by_singular_values,
    mistakes=[
        Mistake(
            "next-state-for-change",
            "Your weights predict the next state itself. The model adds their output to the "
            "present state, so they should predict the change.",
            {"next_states - states": "next_states"},
        ),
        Mistake(
            "change-reversed",
            "Your weights have the wrong sign. The change is the next state less the present one.",
            {"next_states - states": "states - next_states"},
        ),
        Mistake(
            "no-penalty",
            "This is the plain least-squares fit. The penalty on large weights is missing.",
            "return np.linalg.lstsq(features, next_states - states, rcond=None)[0]",
        ),
        Mistake(
            "added-everywhere",
            "You add λ to every entry of the matrix. It belongs only on the diagonal.",
            {" * np.eye(features.shape[1])": ""},
        ),
        Mistake(
            "mean-error",
            "Your penalty is N times too strong, as if the squared errors were averaged. Here they "
            "are added up.",
            {"ridge *": "len(features) * ridge *"},
        ),
    ],
    variants=[
        """
        D = features.shape[1]
        A, B = ridge * np.identity(D), np.zeros((D, states.shape[1]))
        for x, s, s2 in zip(features, states, next_states):
            A += np.outer(x, x)
            B += np.outer(x, s2 - s)
        return np.linalg.inv(A) @ B
        """,
        """
        D = len(features[0])
        X = np.vstack([features, ridge**0.5 * np.eye(D)])
        Y = np.vstack([next_states - states, np.zeros((D, len(states[0])))])
        return np.linalg.lstsq(X, Y, rcond=None)[0]
        """,
    ],
)


def some_model(rng: Rng, K: int) -> Any:
    return CurvedModel(values(rng, (K, K), -0.4, 0.4))


def path_cases(rng: Rng) -> Cases:
    for N, H, K in [(1, 2, 1), (2, 1, 2), (3, 3, 3), (4, 5, 2), (2, 3, 3)]:
        yield {"model": some_model(rng, K), "state": values(rng, K), "plans": values(rng, (N, H))}


def one_at_a_time(model: Any, state: np.ndarray, plans: np.ndarray) -> list[list[np.ndarray]]:
    return [[*accumulate(plan, model, initial=state)] for plan in plans]


PATHS = Function(
    "imagine_paths",
    cases=cornered(path_cases, {"state": whole}, {"state": magnified}),
    oracle=one_at_a_time,
    mistakes=[
        Mistake(
            "always-from-the-start",
            "Every step of yours begins from the first state. Each should begin from the model's "
            "last prediction.",
            {"path[-1]": "path[0]"},
        ),
        Mistake(
            "start-missing",
            "Your paths leave out the state from which they start. H actions go with H + 1 states.",
            {"stack(path": "stack(path[1:]"},
        ),
        Mistake(
            "time-first",
            "Your first axis is time. It should be the plan, with time second.",
            {"axis=1": "axis=0"},
        ),
        Mistake(
            "added-twice",
            "You add the model's result to the state. It is the next state already.",
            {"append(": "append(path[-1] + "},
        ),
        Mistake(
            "first-action-only",
            "Every step of yours takes the plan's first action. Step t takes column t.",
            {", actions))": ", plans[:, 0]))"},
        ),
    ],
    variants=[
        """
        N, H = plans.shape
        paths = np.zeros((N, H + 1, len(state)))
        paths[:, 0] = state
        for t in range(H):
            paths[:, t + 1] = model(paths[:, t], plans[:, t])
        return paths
        """,
        """
        paths = []
        for plan in plans:
            path = [state]
            for a in plan:
                path.append(model(np.array([path[-1]]), np.array([a]))[0])
            paths.append(path)
        return np.array(paths)
        """,
    ],
)

COMPOUNDING = Answer(
    "compounding_by_hand",
    oracle=lambda: tuple(reduce(lambda e, L: 0.01 + L * e, [x] * 20, 0.0) for x in (0.8, 1.2)),
    tolerance=2e-3,
    mistakes=[
        Mistake(
            "first-error-only",
            "You follow a single error as it is carried on. Every step adds a new one too.",
            {"(L**20 - 1) / (L - 1)": "L**20"},
        ),
        Mistake(
            "one-step-over",
            "These are the errors after 21 steps. The first step starts from a true state, so e₁ "
            "is just η.",
            {"**20": "**21"},
        ),
        Mistake(
            "one-step-short",
            "These are the errors after 19 steps. Each of the twenty adds an error of its own.",
            {"**20": "**19"},
        ),
        Mistake(
            "errors-only-add",
            "You add up twenty errors of the same size. Each is also multiplied by L in every "
            "later step.",
            "return 0.2, 0.2",
        ),
    ],
    variants=[
        "return [0.049, 1.867]",
        "return [sum(L**t for t in range(20)) / 100 for L in (0.8, 1.2)]",
    ],
)


def ensemble_cases(rng: Rng) -> Cases:
    for shape in [(2, 1, 2), (3, 4, 2), (3, 3, 3), (5, 2, 1)]:
        yield {"predictions": values(rng, shape)}
    yield Case({"predictions": values(rng, (1, 3, 2))}, "there is only one model")
    agreed = rng.integers(-4, 5, (4, 3, 2))
    agreed[:, 1] = agreed[0, 1]
    yield Case({"predictions": agreed}, "all the models agree about the second input")


DISAGREEMENT = Function(
    "ensemble_disagreement",
    cases=ensemble_cases,
    # A variance is also a sum over the pairs, which needs no mean.
    oracle=lambda predictions: [
        math.hypot(*pdist(points)) / len(points) for points in predictions.swapaxes(0, 1)
    ],
    mistakes=[
        Mistake(
            "no-root",
            "You return the mean squared distance. Its root is in the state's own units.",
            {"np.sqrt": ""},
        ),
        Mistake(
            "mean-distance",
            "You take the root before averaging over the models, which gives their mean distance. "
            "The root comes last.",
            {".mean(axis=0))": ").mean(axis=0)"},
        ),
        Mistake(
            "components-averaged",
            "You average the squares over the state's components. A squared distance is their sum.",
            {"sum(axis=2)": "mean(axis=2)"},
        ),
        Mistake(
            "spreads-added",
            "You add up the components' standard deviations. Add their variances, and then take "
            "the root.",
            "return predictions.std(axis=0).sum(axis=1)",
        ),
        Mistake(
            "spreads-averaged",
            "You average the components' standard deviations. Add their variances, and then take "
            "the root.",
            "return predictions.std(axis=0).mean(axis=1)",
        ),
        Mistake(
            "models-summed",
            "You add up the models' squared distances, so a larger ensemble would seem less sure. "
            "Average them.",
            {".mean(axis=0))": ".sum(axis=0))"},
        ),
    ],
    variants=[
        """
        E, N, K = predictions.shape
        d = np.zeros(N)
        for i in range(N):
            centre = sum(predictions[j, i] for j in range(E)) / E
            for j in range(E):
                d[i] += np.linalg.norm(predictions[j, i] - centre) ** 2 / E
        return d**0.5
        """,
        "return np.linalg.norm(predictions.std(axis=0), axis=-1)",
    ],
)


def score_cases(rng: Rng) -> Cases:
    for E, N, H, K in [(1, 1, 2, 1), (2, 2, 1, 2), (3, 3, 3, 3), (2, 4, 5, 2), (3, 2, 4, 2)]:
        yield {
            "models": [some_model(rng, K) for _ in range(E)],
            "reward": partial(distance_cost, values(rng, 1).item()),
            "state": values(rng, K),
            "plans": values(rng, (N, H)),
        }


def mean_returns(models: Any, reward: Any, state: np.ndarray, plans: np.ndarray) -> list[float]:
    def onwards(model: Any, s: np.ndarray, plan: np.ndarray) -> float:
        return reward(s, plan[0]) + onwards(model, model(s, plan[0]), plan[1:]) if len(plan) else 0

    return [fmean(onwards(model, state, plan) for model in models) for plan in plans]


SCORES = Function(
    "score_plans",
    cases=score_cases,
    oracle=mean_returns,
    mistakes=[
        Mistake(
            "next-states",
            "You pair each action with the state that it leads to. Here a reward belongs to the "
            "state in which the action is taken.",
            {":-1]": "1:]"},
        ),
        Mistake(
            "mean-path",
            "You score the average of the models' paths, which may be a path that none of them "
            "believes in. Score each, and average the returns.",
            {"in paths]": "in [np.mean(paths, axis=0)]]"},
        ),
        Mistake(
            "mean-model",
            "You average the models' predictions at every step, and score the one path that "
            "results. Let each model imagine its own path, and average the returns.",
            {"in models]": "in [lambda s, a: np.mean([m(s, a) for m in models], axis=0)]]"},
        ),
        Mistake(
            "models-summed",
            "You add up the models' returns. The score is their mean.",
            {"np.mean": "np.sum"},
        ),
        Mistake(
            "steps-averaged",
            "You average the rewards along a path. A return is their sum.",
            {".sum(": ".mean("},
        ),
        Mistake(
            "first-model-only",
            "Only the first model counts. Is the `return` inside the loop?",
            {"in models": "in models[:1]"},
        ),
        Mistake(
            "last-model-only",
            "Only the last model counts. Does each one's return replace the one before?",
            {"in models": "in models[-1:]"},
        ),
    ],
    variants=[
        """
        total = np.zeros(len(plans))
        for model in models:
            paths = imagine_paths(model, state, plans)
            for t in range(plans.shape[1]):
                total += reward(paths[:, t], plans[:, t])
        return total / len(models)
        """,
        """
        scores = []
        for plan in plans:
            G = 0
            for model in models:
                s = state[None]
                for a in plan[:, None]:
                    G, s = G + reward(s, a)[0], model(s, a)
            scores.append(G / len(models))
        return np.array(scores)
        """,
    ],
)


def control_cases(rng: Rng) -> Cases:
    for H, K, steps in [(2, 1, 2), (3, 2, 1), (1, 2, 3), (3, 2, 6), (4, 3, 3)]:
        yield {
            "world": some_model(rng, K),
            "improve": partial(nudge_plan, values(rng, H, -2, 2)),
            "state": values(rng, K),
            "plan": np.zeros(H) if H == 4 else values(rng, H),
            "steps": steps,
        }


def on_one_tape(world: Any, improve: Any, state: Any, plan: Any, steps: int) -> tuple[Any, Any]:
    """A window slides along one long list of actions, and leaves those taken behind it."""
    tape, H = np.pad(plan * 1.0, (0, steps)), len(plan)
    for t in range(steps):
        tape[t : t + H] = improve(reduce(world, tape[:t], state), tape[t : t + H])
    return [*accumulate(tape[:steps], world, initial=state)], tape[:steps]


CONTROL = Function(
    "predictive_control",
    cases=cornered(control_cases, {"state": whole, "plan": whole}),
    oracle=on_one_tape,
    mistakes=[
        Mistake(
            "not-shifted",
            "Your next guess still begins with the action that has just been taken. Move the plan "
            "up by one place.",
            {"np.append(plan[1:], 0)": "plan"},
        ),
        Mistake(
            "rolled",
            "The action that has just been taken comes round to the end of your plan, as with "
            "`np.roll`. The new last entry should be 0.",
            {"plan[1:], 0": "plan[1:], plan[0]"},
        ),
        Mistake(
            "cold-start",
            "Each later search of yours starts from zeros. It should start from the rest of the "
            "plan that was just found.",
            {"np.append(plan[1:], 0)": "0 * plan"},
        ),
        Mistake(
            "old-guess-shifted",
            "You shift the old guess, so each search's work is lost. Shift the plan that "
            "`improve` returned.",
            {"plan = improve": "old, plan = plan, improve", "plan[1:]": "old[1:]"},
        ),
        Mistake(
            "stale-state",
            "You always plan from the first state. The point of planning again is to start from "
            "where the world really is.",
            {"improve(states[-1]": "improve(state"},
        ),
        Mistake(
            "planned-once",
            "You plan once, and then follow that plan. Call `improve` before every step.",
            {"improve(states[-1], plan)": "plan if actions else improve(state, plan)"},
        ),
        Mistake(
            "start-missing",
            "Your states leave out the first. There is one more state than there are actions.",
            {"np.array(states)": "np.array(states[1:])"},
        ),
    ],
    variants=[
        """
        states, actions = np.zeros((steps + 1, len(state))), np.zeros(steps)
        states[0] = state
        for t in range(steps):
            better = improve(states[t], plan)
            actions[t] = better[0]
            states[t + 1] = world(states[t], actions[t])
            plan = np.roll(better, -1)
            plan[-1] = 0
        return states, actions
        """,
        """
        visited, taken = [state], []
        while len(taken) < steps:
            first, *rest = improve(state, plan)
            state, plan = world(state, float(first)), np.array(rest + [0])
            visited += [state]
            taken += [first]
        return np.vstack(visited), np.array(taken)
        """,
    ],
)
