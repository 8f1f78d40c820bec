"""Lesson 11: the deterministic policy gradient."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import brute
from scipy.special import expit
from scipy.stats import norm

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
from grading.inputs.corners import blank, cornered, magnified
from grading.inputs.numbers import discount, values
from grading.inputs.untidy import untidy
from rl_helpers.checking.gradients import traced
from rl_helpers.ddpg import Settings
from rl_helpers.dqn import Batch
from rl_helpers.judging.deterministic_policy_gradient import watched_dpg
from rl_helpers.judging.shared.parameters import distance
from rl_helpers.lqr import (
    Regulator,
    Regulators,
    linear_actor,
    quadratic_critic,
    quadratic_slope,
    riccati_gain,
)
from rl_helpers.worlds.landscapes import dome

Rng = np.random.Generator
Cases = Iterator[dict[str, Any]]


def limits(rng: Rng, d: int) -> dict[str, np.ndarray]:
    """Never symmetric about 0."""
    return {"low": values(rng, d, -1.4, -0.5), "high": values(rng, d, 1.5, 3)}


def grid_cases(rng: Rng) -> Iterator[Case]:
    for shares, n in [([0.7], 4), ([0.3, 0.95], 3), ([0.8, 0.2], 6), ([0.3, 1.2, 0.7], 5)]:
        d = len(shares)
        box = limits(rng, d)
        # A peak with many digits cannot lie midway between two points of the grid.
        top = box["low"] + (box["high"] - box["low"]) * (shares + rng.uniform(-0.03, 0.03, d))
        q = partial(dome, top, 0.5 * (np.eye(d) + 1))
        yield Case({"q": q, **box, "n": n}, f"q is a quadratic with its peak at {top.round(2)}")
    high, q = values(rng, 2, 1, 3), partial(dome, np.zeros(2), np.eye(2))
    yield Case({"q": q, "low": -high, "high": high, "n": 3}, "q is 0 in the middle, else negative")


GRID = Function(
    "grid_argmax",
    cases=cornered(
        grid_cases,
        {
            "low": lambda x: np.resize([0.2137, -3.0913], len(x)),
            "high": lambda x: np.resize([2.3, -0.4], len(x)),
        },
        {"low": lambda x: x - 30.0137, "high": lambda x: x - 30},
        {"q": lambda q: partial(dome, q.args[0], -q.args[1])},
    ),
    oracle=lambda q, low, high, n: np.atleast_1d(
        brute(lambda a: -q(a[None])[0], [*zip(low, high)], Ns=n, finish=None)
    ),
    mistakes=[
        Mistake(
            "value-for-action",
            "You return the highest value. A policy needs the action that attains it.",
            {"candidates[q(candidates).argmax()]": "q(candidates).max()"},
        ),
        Mistake(
            "index-for-action",
            "You return the best candidate's place in the list. Return the candidate itself.",
            {"candidates[q(candidates).argmax()]": "q(candidates).argmax()"},
        ),
        *(
            Mistake(
                name,
                "You search along one component at a time, with the others held fixed. The best "
                "value of one may depend on the others, so try every combination.",
                f"""
                start, best = {start}, {start}
                for i in range(len(low)):
                    trial = np.tile({held}, (n, 1))
                    trial[:, i] = np.linspace(low[i], high[i], n)
                    best[i] = trial[q(trial).argmax(), i]
                return best
                """,
            )
            for name, start, held in [
                ("axis-by-axis", "1.0 * low", "best"),
                ("each-axis-alone", "1.0 * low", "start"),
                ("axis-by-axis-from-middle", "(low + high) / 2", "best"),
            ]
        ),
        Mistake(
            "diagonal-only",
            "You try only the n actions on the diagonal from `low` to `high`, where all components "
            "rise together. The grid holds every combination of their values.",
            {"itertools.product": "zip"},
        ),
        Mistake(
            "upper-end-missing",
            "Your grid stops one step short of `high`. Both ends should be among the n values.",
            {"a, b, n)": "a, b, n, endpoint=False)"},
        ),
        Mistake(
            "one-point-too-many",
            "Your grid has n intervals, and so n + 1 values for each component. It should have n.",
            {"a, b, n)": "a, b, n + 1)"},
        ),
        Mistake("worst", "You return the action with the lowest value.", {"argmax": "argmin"}),
    ],
    variants=[
        """
        grid = np.stack(np.meshgrid(*np.linspace(low, high, n).T), -1).reshape(-1, len(low))
        return grid[np.argsort(q(grid))[-1]]
        """,
        """
        points = [[]]
        for a, b in zip(low, high):
            points = [p + [a + i * (b - a) / (n - 1)] for p in points for i in range(n)]
        return max(points, key=lambda p: q(np.array([p]))[0])
        """,
    ],
)


def bounded_cases(rng: Rng) -> Cases:
    yield {"z": values(rng, (2, 1), -2, 2), **limits(rng, 1)}
    yield {"z": values(rng, (3, 2)), **limits(rng, 2)}
    yield {"z": np.array([[-20.0, 0, 20], [20, -20, 0]]), **limits(rng, 3)}


BOUNDED = Function(
    "bounded_action",
    cases=cornered(
        bounded_cases,
        {"low": np.array([0.5, -3]), "high": np.array([2, -1.2]), "z": np.array([[0.3, -1.1]])},
    ),
    probe=traced,
    oracle=lambda z, low, high: low + (high - low) * expit(2 * z),
    mistakes=[
        Mistake(
            "symmetric-only",
            "Your actions run from `-high` to `high`, which is right only for symmetric limits.",
            "return high * np.tanh(z)",
        ),
        Mistake(
            "not-shifted",
            "The range has the right width, but it is centred on 0. Where should z = 0 lead?",
            {"middle + ": ""},
        ),
        Mistake(
            "centred-on-low",
            "The range has the right width, but it is centred on `low`. tanh 0 is 0, and z = 0 "
            "should lead midway between the limits.",
            {"middle + ": "low + "},
        ),
        Mistake(
            "twice-as-wide",
            "The centre is right, but the range is twice too wide. How far apart are the two "
            "limits of tanh?",
            {"(high - low) / 2": "high - low"},
        ),
        Mistake(
            "tanh-from-zero",
            "Your formula would suit a function that runs from 0 to 1. But tanh runs from −1, so "
            "your actions can fall below `low`.",
            "return low + (high - low) * np.tanh(z)",
        ),
        Mistake(
            "sigmoid",
            "You squash with the logistic function. That is a sound choice too, but it has half "
            "the slope of the tanh that this exercise asks for.",
            {"np.tanh(z)": "np.tanh(z / 2)"},
        ),
    ],
    variants=[
        "return low + (np.tanh(z) + 1) * 0.5 * (high - low)",
        "share = 1 / (1 + np.exp(-2 * z))\nreturn share * high + (1 - share) * low",
    ],
)


def stable_system(rng: Rng) -> dict[str, Any]:
    """No constant is 1, and the gain leaves between 0.2 and 0.75 of the state."""
    A, B, C = (float(rng.choice(x)) for x in ([0.9, 1.1, 1.2], [0.5, 0.8, 1.5], [0.4, 2, 3]))
    return {"system": Regulator(A, B, C), "gain": round((A - rng.uniform(0.3, 0.65)) / B, 1)}


def q_cases(rng: Rng) -> Cases:
    boat = {"system": Regulator(), "gain": float(rng.choice([0.3, 0.4, 0.7]))}
    for n, given in [(1, boat), (3, stable_system(rng)), (4, stable_system(rng))]:
        states, actions = values(rng, (2, n))
        yield {**given, "states": states, "actions": actions, "gamma": discount(rng)}
    yield {**stable_system(rng), "states": actions, "actions": states, "gamma": 1.0}


def simulated_q(system: Regulator, gain: float, s: Any, a: Any, gamma: float) -> Any:
    total = 0.0
    for t in range(200):
        total -= gamma**t * (s**2 + system.C * a**2)
        s = system.A * s + system.B * a
        a = -gain * s
    return total


REGULATOR_Q = Function(
    "regulator_q",
    cases=cornered(
        untidy(q_cases, "states", "actions"),
        {"gain": 0.0, "gamma": 0.6},
        {"system": Regulator(0.9, -0.8, 2.0), "gain": -0.6},
    ),
    oracle=simulated_q,
    mistakes=[
        Mistake(
            "no-discount",
            "Your result does not discount the next state's value. The γ inside u covers only the "
            "steps after that state.",
            {"gamma * u": "u"},
        ),
        Mistake(
            "cost-for-reward",
            "Your result has the wrong sign: it is the cost. Rewards here are never positive.",
            {"rewards - gamma * u": "-rewards + gamma * u"},
        ),
        Mistake(
            "positive-value",
            "Your result counts the future as a gain. The number u is positive, and the value of a "
            "state is −u s².",
            {"rewards - gamma": "rewards + gamma"},
        ),
        Mistake(
            "value-of-current-state",
            "Your result adds the value of the state that the boat leaves. It needs the value of "
            "the state that the action leads to.",
            {"u * next_states": "u * states"},
        ),
        Mistake(
            "policy-moves-first",
            "Your next state is the one that the policy's action would lead to. The first move is "
            "made by the given action, and the policy takes over after it.",
            {"B * actions": "B * -gain * states"},
        ),
        Mistake(
            "state-value",
            "Your result is V, which ignores the given action. Q takes that action first.",
            {"rewards - gamma * u * next_states": "-u * states"},
        ),
        Mistake(
            "boat-dynamics",
            "Your next state is s + a, which is right for the boat alone. Other systems have "
            "their own A and B.",
            {"A * states + B * actions": "states + actions"},
        ),
        Mistake(
            "effort-unweighted",
            "Your first reward charges a² for the action, which is right only when C is 1.",
            {"C * actions": "actions"},
        ),
        Mistake(
            "boat-only",
            "You use the boat's constants. Other systems have their own A, B and C.",
            {"system.A, system.B, system.C": "1, 1, 1"},
        ),
    ],
    variants=[
        """
        kept = system.A - system.B * gain
        u = sum((1 + system.C * gain**2) * (gamma * kept**2) ** t for t in range(200))
        return [
            -s * s - system.C * a * a - gamma * u * (system.A * s + system.B * a) ** 2
            for s, a in zip(states, actions)
        ]
        """,
        """
        A, B, C = system.A, system.B, system.C
        w = gamma * (1 + C * gain * gain) / (gamma * (A - B * gain) ** 2 - 1)
        ss, sa, aa = w * A * A - 1, 2 * w * A * B, w * B * B - C
        return ss * states**2 + sa * states * actions + aa * actions**2
        """,
    ],
)


def step_by_differences() -> tuple[float, float]:
    def q(a: float) -> float:
        return simulated_q(Regulator(), 0.5, 3.0, a, 0.8)

    return (q(-1.4) - q(-1.6)) / 0.2, 0.5 + 0.1 * (q(-0.6 * 3) - q(-0.4 * 3)) / 0.2


BY_HAND = Answer(
    "gain_step_by_hand",
    oracle=step_by_differences,
    mistakes=[
        Mistake(
            "wrong-direction",
            "The slope is right, but the gain has moved the wrong way. The action is −Ks, so a "
            "larger gain makes it more negative, and we are ascending.",
            {"* -s": "* s"},
        ),
        Mistake(
            "no-chain-rule",
            "The slope is right, but it says how to change the action. To change the gain, you "
            "also need the derivative of the action with respect to K.",
            {" * -s": ""},
        ),
        Mistake(
            "no-discount",
            "Your slope does not discount the next state's value. There is a γ in front of u, as "
            "well as the one inside it.",
            {"0.8 * u": "u"},
        ),
        Mistake(
            "reward-only",
            "That is the slope of the reward alone. The action also decides the next state.",
            {" - 2 * 0.8 * u * (s + a)": ""},
        ),
    ],
    variants=["return [-0.75, 0.725]", "return 3 - 2.5 * 1.5, 0.5 + 0.3 * (2.5 * 1.5 - 3)"],
)


def random_batch(rng: Rng, n: int, ends: int = 0) -> Batch:
    states, actions, rewards, next_states = values(rng, (4, n))
    return Batch(states, actions, rewards, next_states, rng.permutation(n) < ends)


def random_gain(rng: Rng) -> float:
    """Two decimals, so that a stored action is hardly ever the actor's own."""
    return float(rng.choice([0.35, 0.45, 0.65, 0.85, 1.15, 1.35]))


def random_critic(rng: Rng) -> np.ndarray:
    return values(rng, 3, -3, -0.5)


def gradient_cases(rng: Rng) -> Iterator[Case]:
    for n in (1, 2, 5):
        phi = random_critic(rng)
        slope, note = partial(quadratic_slope, phi), f"slope(s, a) = {phi[1]} s − {-2 * phi[2]} a"
        yield Case({"gain": random_gain(rng), "slope": slope, "batch": random_batch(rng, n)}, note)


def surrogate_difference(gain: float, slope: partial, batch: Batch) -> float:
    above, below = (
        quadratic_critic(slope.args[0], batch.states, -k * batch.states).mean()
        for k in (gain + 0.01, gain - 0.01)
    )
    return (above - below) / 0.02


SUM_FOR_MEAN = "Your result is the sum over the batch. It should be the mean."

GRADIENT = Function(
    "gain_gradient",
    cases=cornered(
        gradient_cases,
        {"gain": -0.4, "batch.terminated": lambda x: np.arange(len(x)) % 2 == 1},
        {"batch.states": magnified},
    ),
    oracle=surrogate_difference,
    mistakes=[
        Mistake(
            "stored-action",
            "You take the slope at the stored actions, which an older, noisy policy chose. The "
            "question is how to improve the action that the actor would choose now.",
            {"-gain * s": "batch.actions"},
        ),
        Mistake(
            "sign",
            "Your result has the wrong sign. We want the direction of ascent, and the derivative "
            "of the action −Ks with respect to K has a sign of its own.",
            {"-s *": "s *"},
        ),
        Mistake(
            "no-chain-rule",
            "That is the mean slope with respect to the action. Each slope must be multiplied by "
            "the derivative of its action with respect to the gain.",
            {"-s * ": ""},
        ),
        Mistake(
            "derivative-in-state",
            "You multiply by −K, the derivative of the action with respect to the state. The "
            "parameter that we are changing is K.",
            {"-s * ": "-gain * "},
        ),
        Mistake(
            "slope-at-opposite-action",
            "You take the slope at the action +Ks. The actor steers against the error, so its "
            "action is −Ks.",
            {"-gain * s": "gain * s"},
        ),
        Mistake(
            "positive-feedback",
            "Your result is the gradient for the actor +Ks. Ours steers against the error.",
            "return np.mean(batch.states * slope(batch.states, gain * batch.states))",
        ),
        Mistake(
            "product-of-means",
            "You average the two factors separately. Multiply them state by state first.",
            "return -batch.states.mean() * slope(batch.states, -gain * batch.states).mean()",
        ),
        Mistake("sum-for-mean", SUM_FOR_MEAN, {"np.mean": "np.sum"}),
    ],
    variants=[
        "s = batch[0]\nreturn -float(s @ slope(s, -s * gain)) / len(s)",
        """
        total = 0
        for s in batch.states:
            total -= s * slope(np.array([s]), np.array([-gain * s]))[0]
        return total / len(batch.states)
        """,
    ],
)


def noise_cases(rng: Rng) -> Cases:
    box, std = limits(rng, 2), float(rng.choice([0.2, 0.25, 0.3]))
    near_limits = np.array([box["low"] + 0.1, box["high"] - 0.1, values(rng, 2, 0.2, 0.8)])
    yield {"actions": near_limits, "std": std, **box, "rng": RNG}
    unbounded = {"low": np.array(-np.inf), "high": np.array(np.inf)}
    yield {"actions": values(rng, 3), "std": float(rng.choice([2.5, 3])), **unbounded, "rng": RNG}
    yield {"actions": values(rng, (3, 2)), "std": 2.0, **unbounded, "rng": RNG}


def noise_law(
    power: float = 1, clipped: bool = True, shared: int = 0, uniform: bool = False
) -> Callable[..., Law]:
    """The law of actions with noise of size `std ** power`.

    Entries share one draw in actions that have at least `shared` axes, if that is not 0.
    """

    def law(actions: np.ndarray, std: float, low: Any, high: Any, _: Rng) -> Law:
        cuts = std * np.array([-1.5, -0.5, 0.5, 1.5])
        if np.isinf(low).all():
            # Each entry, and the difference between the first two.
            each = np.eye(actions.size)
            weights = np.column_stack([each, each[0] - each[1]])
            spread = std**power * np.linalg.norm(weights, axis=0)[:, None]
            spread[-1] *= 1e-9 if 0 < shared <= actions.ndim else 1
            below = norm.cdf(cuts / spread)
            if uniform:
                below[:-1], below[-1] = (cuts / std).clip(0, 1), [0, 0.125, 0.875, 1]
            edges = (actions.ravel() @ weights)[:, None] + cuts
            return Law(np.diff(below, prepend=0, append=1), edges, weights)
        centre, low, high = (x[..., None] for x in np.broadcast_arrays(actions, low, high))
        # A clipped draw lies on a limit, so no edge may: each limit gets a narrow class.
        sides = np.array([-1e-5, 1e-5])
        edges = np.sort(np.concatenate([centre + cuts + 1e-3, low + sides, high + sides], axis=-1))
        scaled = (edges - centre) / std**power
        below = scaled.clip(0, 1) if uniform else norm.cdf(scaled)
        if clipped:
            below = np.where(edges < low, 0, np.where(edges > high, 1, below))
        return Law(np.diff(below, prepend=0, append=1), edges)

    return law


NOISY = Sampler(
    "noisy_actions",
    cases=noise_cases,
    law=noise_law(),
    calls=500,
    mistakes=[
        Mistake(
            "variance-for-std",
            "Your noise has standard deviation `std` squared. NumPy's `normal` takes the standard "
            "deviation, although we write N(0, σ²).",
            {"std *": "std**2 *"},
            noise_law(power=2),
        ),
        Mistake(
            "std-for-variance",
            "Your noise has variance `std`. That argument is already a standard deviation.",
            {"std *": "std**0.5 *"},
            noise_law(power=0.5),
        ),
        Mistake(
            "not-clipped",
            "Some of your actions lie beyond the limits. Clip after the noise has been added.",
            "return np.clip(actions, low, high) + rng.normal(0, std, actions.shape)",
            noise_law(clipped=False),
        ),
        Mistake(
            "uniform",
            "Your noise is uniform and never negative, which is what `rng.random` gives. It "
            "should be normal, with mean 0.",
            {"standard_normal": "random"},
            noise_law(uniform=True),
        ),
        Mistake(
            "one-draw-for-all",
            "All the entries get the same noise. Each needs a draw of its own.",
            {"actions.shape": ""},
            noise_law(shared=1),
        ),
        Mistake(
            "one-draw-per-action",
            "All the components of an action get the same noise. Each needs a draw of its own.",
            {"actions.shape)": "actions.shape[:1] + (1,) * (actions.ndim - 1))"},
            noise_law(shared=2),
        ),
        Mistake(
            "vectors-only",
            "Your function works for actions of shape (N,), but not (N, D). The noise needs their "
            "whole shape, and the clipping must go entry by entry, as Python's `min` does not.",
            {"actions.shape": "len(actions)"},
        ),
        Mistake(
            "tables-only",
            "Your function works for actions of shape (N, D), but not for shape (N,) with limits "
            "that are single numbers. Do not count on a second axis.",
            "N, d = actions.shape\nreturn np.clip(actions + rng.normal(0, std, (N, d)), low, high)",
        ),
    ],
    variants=[
        "return np.minimum(np.maximum(rng.normal(actions, std), low), high)",
        """
        noise = np.reshape([rng.normal(0, std) for _ in actions.flat], actions.shape)
        return (actions - noise).clip(low, high).astype(np.float32).tolist()
        """,
    ],
)


def cost_cases(rng: Rng) -> Cases:
    boat = {"system": Regulator(), "gain": float(rng.choice([0.3, 0.4, 0.7]))}
    for given in (boat, stable_system(rng), stable_system(rng)):
        yield {**given, "std": float(rng.choice([0.2, 0.3, 0.6, 1.5])), "gamma": discount(rng)}


def propagated_cost(system: Regulator, gain: float, std: float, gamma: float) -> float:
    """Follow the variance that the noise adds to the state, step by step."""
    total = variance = 0.0
    for t in range(400):
        total += gamma**t * (variance + system.C * (gain**2 * variance + std**2))
        variance = (system.A - system.B * gain) ** 2 * variance + (system.B * std) ** 2
    return total


NOISE_COST = Function(
    "noise_cost",
    cases=cornered(cost_cases, {"system": lambda x: replace(x, A=-0.5, B=-1.2), "gain": 0.3}),
    oracle=propagated_cost,
    mistakes=[
        Mistake(
            "one-step",
            "That is the loss from a single noisy action. The agent takes one at every step.",
            {" / (1 - gamma)": ""},
        ),
        Mistake(
            "effort-only",
            "You count only the extra effort. The noise also moves the next state, which costs "
            "something too.",
            {" + gamma * u * B**2": ""},
        ),
        Mistake(
            "state-only",
            "You count only what the noise does to later states. It is part of the action, so it "
            "also costs effort at once.",
            {"C + gamma * u": "gamma * u"},
        ),
        Mistake(
            "no-discount",
            "The error that the noise leaves behind is felt from the next step on, so its cost "
            "needs a factor of γ.",
            {"gamma * u": "u"},
        ),
        Mistake(
            "std-for-variance",
            "Your cost is proportional to σ. The loss is quadratic in the noise.",
            {"std**2": "std"},
        ),
        Mistake(
            "push-not-squared",
            "Your formula has B in the place where it should have B². The noise moves the next "
            "state by Bσz, and that state's value is quadratic.",
            {"B**2": "B"},
        ),
        Mistake(
            "push-unscaled",
            "You let the noise move the next state by σz, which is right only when B is 1.",
            {" * B**2": ""},
        ),
        Mistake(
            "halved-twice",
            "Your cost is half what it should be. The coefficient of a² in Q is already half the "
            "second derivative.",
            {"return once": "return 0.5 * once"},
        ),
        Mistake(
            "no-half",
            "Your cost is twice too large. The Taylor series has half the second derivative.",
            {"return once": "return 2 * once"},
        ),
        Mistake(
            "sign",
            "That is the change in the return. The exercise asks by how much it falls.",
            {"return once": "return -once"},
        ),
    ],
    variants=[
        "return regulator_q(system, gain, np.zeros(1), np.array([std]), gamma)[0] / (gamma - 1)",
        """
        u = (1 + system.C * gain**2) / (1 - gamma * (system.A - system.B * gain) ** 2)
        once = system.C * std**2 + gamma * u * (system.B * std) ** 2
        return sum(gamma**t * once for t in range(500))
        """,
    ],
)

MODELS = {"actor": linear_actor, "critic": quadratic_critic}
MODELS_NOTE = "the actor is −theta · s, and the critic's three weights multiply s², s a and a²"
# −theta · s is the same with its arguments swapped, so one case has an actor that is not.
AFFINE = MODELS | {"actor": partial(quadratic_slope, actions=np.array(0.5))}
AFFINE_NOTE = MODELS_NOTE.replace("−theta · s", "theta[1] · s + theta[2]")
ONLY_A_GAIN = (
    "Your code works only while `theta` is a single gain. Get the actions from "
    "`actor(theta, states)`, with its arguments in that order."
)


def target_cases(rng: Rng) -> Iterator[Case]:
    for n, ends in [(2, 1), (3, 0), (5, 2)]:
        parameters = {"theta": random_gain(rng), "frozen": random_critic(rng)}
        data = {"batch": random_batch(rng, n, ends), "gamma": discount(rng)}
        yield Case(parameters | MODELS | data, MODELS_NOTE)
    parameters = {"theta": values(rng, 3), "frozen": random_critic(rng)}
    data = {"batch": random_batch(rng, 6, 1), "gamma": discount(rng)}
    yield Case(parameters | AFFINE | data, AFFINE_NOTE)


def own_value(theta: Any, phi: np.ndarray, actor: Callable[..., float], s: float) -> float:
    """The oracles' critic, at the actor's own action: a polynomial in a / s."""
    return float(s**2 * np.polyval(phi[::-1], actor(theta, s) / s))


def targets_one_by_one(theta: Any, phi: np.ndarray, *rest: Any) -> list[float]:
    actor, _, batch, gamma = rest
    return [
        r if ended else r + gamma * own_value(theta, phi, actor, s)
        for _, _, r, s, ended in zip(*batch)
    ]


OLD_STATE = {"theta, batch.next_states": "theta, batch.states"}
LOST_REWARD = {
    "batch.rewards + gamma * np.where(batch.terminated, 0, future)": (
        "(batch.rewards + gamma * future) * ~batch.terminated"
    )
}

TARGETS = Function(
    "dpg_targets",
    cases=cornered(
        target_cases,
        {"batch.rewards": magnified, "batch.terminated": blank},
        {"frozen": np.negative},
    ),
    oracle=targets_one_by_one,
    mistakes=[
        Mistake(
            "both-bugs",
            "Both bugs are still there. In which state is the next action chosen, and what is the "
            "target of an episode's last transition?",
            OLD_STATE | LOST_REWARD,
        ),
        Mistake(
            "action-for-old-state",
            "The episode's end is right now, but the next action is still chosen for the state "
            "that the agent has left.",
            OLD_STATE,
        ),
        Mistake(
            "last-reward-lost",
            "The next action is right now, but a transition that terminates still gets the target "
            "0. Termination removes the future, and not the reward.",
            LOST_REWARD,
        ),
        Mistake(
            "stored-action",
            "You value the next state with the stored action, which was taken in the state before. "
            "Ask the actor what it would do next.",
            {"actor(theta, batch.next_states)": "batch.actions"},
        ),
        Mistake(
            "mask-inverted",
            "You bootstrap only where the episode has terminated. Those are the transitions that "
            "have no future.",
            {"0, future)": "future, 0)"},
        ),
        Mistake(
            "bootstraps-past-the-end",
            "You bootstrap even when the episode has terminated. No reward can follow then.",
            {"np.where(batch.terminated, 0, future)": "future"},
        ),
        Mistake(
            "only-a-gain", ONLY_A_GAIN, {"theta, batch.next_states": "batch.next_states, theta"}
        ),
    ],
    variants=[
        """
        _, _, r, s, done = batch
        return r + gamma * (1 - done) * critic(frozen, s, actor(theta, s))
        """,
        """
        future = critic(frozen, batch.next_states, actor(theta, batch.next_states))
        rows = zip(batch.rewards, future, batch.terminated)
        return [r if done else r + gamma * v for r, v, done in rows]
        """,
    ],
)


def loss_cases(rng: Rng) -> Iterator[Case]:
    for n in (2, 3, 5):
        parameters = {"theta": random_gain(rng), "phi": random_critic(rng)}
        yield Case(parameters | MODELS | {"batch": random_batch(rng, n, n // 3)}, MODELS_NOTE)
    parameters = {"theta": values(rng, 3), "phi": random_critic(rng)}
    yield Case(parameters | AFFINE | {"batch": random_batch(rng, 6)}, AFFINE_NOTE)


ACTOR_LOSS = Function(
    "dpg_actor_loss",
    cases=cornered(loss_cases, {"phi": np.negative}),  # a loss below 0
    probe=traced,
    oracle=lambda theta, phi, actor, _, batch: (
        -sum(own_value(theta, phi, actor, s) for s in batch.states) / len(batch.states)
    ),
    mistakes=[
        Mistake(
            "sign",
            "That is the surrogate, which we want to rise. Descending it would teach the actor the "
            "worst actions.",
            {"-np.mean": "np.mean"},
        ),
        Mistake(
            "stored-action",
            "You ask the critic about the stored actions. They do not depend on `theta`, so the "
            "gradient would be zero.",
            {"actor(theta, batch.states)": "batch.actions"},
        ),
        Mistake("sum-for-mean", SUM_FOR_MEAN, {"np.mean": "np.sum"}),
        Mistake(
            "weighted-by-action",
            "You multiply each value by its action, as REINFORCE multiplies a return by a "
            "log-probability. No such factor is needed: the gradient reaches the action through "
            "the critic.",
            {"np.mean(": "np.mean(chosen * "},
        ),
        Mistake(
            "next-states",
            "You use the batch's next states. They belong in the critic's target, and the "
            "surrogate is a mean over `batch.states`.",
            "return -np.mean(critic(phi, batch.next_states, actor(theta, batch.next_states)))",
        ),
        Mistake(
            "not-averaged",
            "You return one loss for each state. `grad` needs a single number, their mean.",
            {"np.mean": ""},
        ),
        Mistake("only-a-gain", ONLY_A_GAIN, {"theta, batch.states": "batch.states, theta"}),
    ],
    variants=[
        "s = batch.states\nreturn (-critic(phi, s, actor(theta, s))).mean()",
        "q = critic(phi, batch[0], actor(theta, batch[0]))\nreturn -sum(q) / len(q)",
    ],
)


def training_cases(rng: Rng) -> Iterator[Case]:
    for direction, gamma in [(1, 0.9), (-1, 1.0)]:
        A, B, C = (round(rng.uniform(*x), 2) for x in [(0.8, 1.1), (0.8, 1.3), (0.6, 1.4)])
        system = Regulator(A, direction * B, C)
        first, best = round(A / system.B, 2), riccati_gain(system, gamma)
        arguments = {
            "envs": Fresh(partial(Regulators, system, 16)),
            **MODELS,
            "theta": first,
            "phi": np.zeros(3),
            "settings": Settings(gamma),
            "rng": RNG,
        }
        score, start = partial(distance, best), abs(first - best)
        target = Target("distance from the Riccati gain", score, start, 0.03, 0.05)
        yield Case(arguments, target=target)


TRAIN = Learner(
    "train_dpg",
    cases=training_cases,
    probe=watched_dpg,
    wrong={
        "untrained": "return theta, phi",
        "sign-flipped": {"grad(dpg_actor_loss)": "-grad(dpg_actor_loss)"},
        "never-renewed": {"i % settings.copy_every == 0": "i == 0"},
        "renewed-a-round-late": {"copy_every == 0": "copy_every == 1 or i == 0"},
        "never-frozen": {"theta, frozen": "theta, phi"},
        "critic-not-kept": {"phi = critic_adam": "critic_adam"},
        "actor-follows-frozen": {"(theta, phi, actor": "(theta, frozen, actor"},
        "new-replay": {"    replay.add": "    replay = Replay()\n    replay.add"},
        "no-noise": {"behave, 1": "lambda states: actor(theta, states), 1"},
        "two-steps-a-round": {"behave, 1": "behave, 2"},
        "one-round-more": {"settings.rounds": "settings.rounds + 1"},
        "collects-on-renewal": {"    replay.add": "        replay.add"},
        "other-batch-size": {"settings.batch_size": "64"},
        "first-actor-behaves": {
            "for i in": "gain = theta\nfor i in",
            "dpg_targets(theta": "dpg_targets(gain",
            "theta = actor_adam.descend(theta": "gain = actor_adam.descend(gain",
            "(theta, phi, actor": "(gain, phi, actor",
            "return theta": "return gain",
        },
    },
    variants=[
        """
        from autograd import value_and_grad
        for _ in progress(range(settings.rounds // settings.copy_every)):
            old = np.copy(phi)
            for _ in range(settings.copy_every):
                replay.add(collector.collect(behave, 1))
                b = replay.sample(settings.batch_size, rng)
                y = dpg_targets(theta, old, actor, critic, b, settings.gamma)
                _, g = value_and_grad(lambda t: dpg_actor_loss(t, phi, actor, critic, b))(theta)
                theta = actor_adam.descend(theta, g)
                phi = critic_adam.descend(phi, grad(dpg_critic_loss)(phi, critic, b, y))
        return [float(theta), list(phi)]
        """,
        {
            "behave, 1": "length=1, policy=behave",
            "batch = replay": "if len(replay) < settings.batch_size: continue\n    batch = replay",
        },
    ],
    advice={
        "unmoved": (
            "Do you keep what `descend` returns, for the critic and for the actor? Does the "
            "actor's loss use the current `phi`? The frozen copy is only for the targets."
        ),
        "worse": (
            "Both losses are to be descended, each with its own Adam. If the gain ends near 0, the "
            "critic sees no future: is the frozen copy renewed?"
        ),
        "short": (
            "Do the targets come from the frozen copy, and is it renewed only once in `copy_every` "
            "rounds? Is new data collected in every round?"
        ),
        "diverged": "Both losses are to be descended, each with its own Adam.",
    },
)
