"""Lesson 0: start here."""

from collections.abc import Iterator
from functools import partial
from statistics import median
from typing import Any

import numpy as np
from scipy import stats
from scipy.linalg import expm

from grading.declare import RNG, Answer, Case, Function, Law, Mistake, Puzzle, Sampler
from grading.inputs.corners import blank, cornered, magnified
from grading.inputs.numbers import values
from grading.inputs.untidy import untidy
from rl_helpers.figures.drawing.canvas import compare_curves
from rl_helpers.judging.start_here import docking_behaviour

Rng = np.random.Generator


def physics(rng: Rng) -> dict[str, float]:
    """Neither is 1, where powers agree, and dt is neither a half nor 2."""
    return {"mass": float(rng.choice([2.5, 4, 5])), "dt": float(rng.choice([0.2, 0.4, 0.8]))}


def step_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    yield {"x": 1.0, "v": 2.0, "force": 8.0, "mass": 2.0, "dt": 3.0}
    for x, v, force in values(rng, (3, 3)).tolist():
        yield {"x": x, "v": v, "force": force} | physics(rng)
    yield dict(zip(["x", "v", "force"], values(rng, (3, 4)))) | physics(rng)


def flow(x: Any, v: Any, force: Any, mass: float, dt: float) -> tuple[Any, Any]:
    """Solve the linear system of position, velocity and acceleration by a matrix exponential."""
    return tuple(expm(dt * np.eye(3, k=1))[:2] @ np.array([x, v, force / mass]))


STEP = Function(
    "robot_step",
    cases=cornered(step_cases, {"force": lambda force: 0 * force}),
    oracle=flow,
    mistakes=[
        Mistake(
            "old-velocity",
            "Your velocity is right, but your position supposes that the robot keeps its old "
            "velocity for the whole step. The force acts during the step too: which term of the "
            "equation says so?",
            "return x + v * dt, v + force / mass * dt",
        ),
        Mistake(
            "no-half",
            "Your position supposes that the robot has its new velocity for the whole step. It "
            "gains that speed gradually, so the force adds only half as much distance.",
            {" / 2": ""},
        ),
        Mistake(
            "velocity-updated-first",
            "Your position is what the equation gives with the new velocity in place of the old. "
            "Did you overwrite `v` before you had finished with it?",
            "v = v + force / mass * dt\nreturn x + v * dt + force / mass * dt**2 / 2, v",
        ),
        Mistake(
            "not-squared",
            "The last term of your position has `dt` where the equation has its square. In Python, "
            "`*` multiplies and `**` raises to a power.",
            {"dt**2": "dt"},
        ),
        Mistake(
            "acceleration-squared",
            "The last term of your position squares the acceleration as well. Only `dt` is "
            "squared.",
            {"acceleration * dt**2": "(acceleration * dt) ** 2"},
        ),
        Mistake(
            "no-mass",
            "Your result treats the force as the acceleration. A heavier robot responds less.",
            {"force / mass": "force"},
        ),
        Mistake(
            "swapped",
            "Both numbers are right, but the position should come first.",
            "return v + force / mass * dt, x + v * dt + force / mass * dt**2 / 2",
        ),
    ],
    variants=[
        "new_v = v + dt * force / mass\nreturn [x + dt * (v + new_v) / 2, new_v]",
        "return np.array([x + v * dt + 0.5 * force * dt * dt / mass, v + force * dt / mass])",
    ],
)


def episode_cases(rng: Rng) -> Iterator[Case]:
    picture = partial(compare_curves, xlabel="steps taken")
    for steps in (2, 3, 8):
        x, v = values(rng, 2).tolist()
        arguments = {"x": x, "v": v, "forces": values(rng, steps)} | physics(rng)
        yield Case(arguments, picture=picture if steps > 3 else None)
    forces = rng.permutation([-3, -1, 2, 4, 5])
    yield Case({"x": 1, "v": 0, "forces": forces} | physics(rng), picture=picture)


def superposed(x: float, v: float, forces: np.ndarray, mass: float, dt: float) -> list[float]:
    """Each push adds a velocity that acts, in effect, from the middle of its step."""
    return [
        x + v * t * dt + sum(forces[k] / mass * dt**2 * (t - k - 0.5) for k in range(t))
        for t in range(len(forces) + 1)
    ]


POSITIONS = Function(
    "robot_positions",
    cases=cornered(untidy(episode_cases, "forces"), {"x": -40.0, "forces": magnified}),
    oracle=superposed,
    mistakes=[
        Mistake(
            "no-start",
            "Your positions are right, but the start is missing. T steps join T + 1 positions.",
            {"= [x]": "= []"},
        ),
        Mistake(
            "no-end",
            "Your positions are right, but the one after the last force is missing.",
            {"(visited)": "(visited[:-1])"},
        ),
        Mistake(
            "velocity-forgotten",
            "Every step of yours begins with the starting velocity. The state has two parts, and "
            "both must be carried into the next step.",
            {"x, v =": "x, _ ="},
        ),
        Mistake(
            "position-forgotten",
            "Every step of yours begins at the starting position. It should begin "
            "where the last one ended.",
            {"x, v =": "new_x, v =", "append(x)": "append(new_x)"},
        ),
        Mistake(
            "always-from-start",
            "Every step of yours begins from the starting state. It should begin where the last "
            "one ended.",
            "return [x] + [robot_step(x, v, force, mass, dt)[0] for force in forces]",
        ),
        Mistake(
            "whole-states",
            "You return the velocities as well. Keep only the position from each step.",
            {"= [x]": "= [(x, v)]", "append(x)": "append((x, v))"},
        ),
        Mistake(
            "last-only",
            "You return only the final position. Collect each one as you go.",
            {"np.array(visited)": "x"},
        ),
        Mistake(
            "returns-in-loop",
            "You return after the first step. Is the `return` indented so that it is in the loop?",
            {"in forces": "in forces[:1]"},
        ),
        Mistake(
            "closed-form",
            "You work each position out from the start, as if that step's force had acted all "
            "along. The earlier forces were others: take one step at a time.",
            """
            t = dt * np.arange(len(forces) + 1)
            return x + v * t + np.append(0, forces) / mass * t**2 / 2
            """,
        ),
    ],
    variants=[
        """
        states = [(x, v)]
        for t in range(len(forces)):
            states.append(robot_step(*states[t], forces[t], mass, dt))
        return [state[0] for state in states]
        """,
        """
        speeds = v + np.append(0, np.cumsum(forces)) * dt / mass
        return x + np.append(0, np.cumsum(speeds[1:] + speeds[:-1])) * dt / 2
        """,
    ],
)

DOCKING = Puzzle(
    "docking_forces",
    behaviour=docking_behaviour,
    wanted="the robot stops at the dock",
    mistakes=[
        Mistake(
            "brakes-too-little",
            "There is no friction, so the second force must take away all the speed that the first "
            "one gave, and it has less time to do so.",
            "return 2, -2",
        ),
        Mistake(
            "brakes-too-much",
            "Over the three seconds, the robot is pushed backwards more than forwards. To end at "
            "rest, the two pushes must cancel: compare force times duration.",
            "return 1, -5",
        ),
        Mistake(
            "too-gentle",
            "The two forces balance, but the robot does not get far enough. What happens to the "
            "distance if you scale both?",
            "return 1, -2",
        ),
        Mistake(
            "too-strong",
            "The two forces balance, but the robot goes too far. It covers ground while it brakes, "
            "too.",
            "return 2.5, -5",
        ),
    ],
    variants=["return [2, -3.9]", "return np.array([1.95, -3.85])"],
)


def limit_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for each in (1, 2, 4):
        ranges = [(-6, -3), (-1.4, 1.4), (3, 6)]
        forces = np.concatenate([values(rng, each, low, high) for low, high in ranges])
        yield {"forces": rng.permutation(forces), "limit": float(values(rng, 1, 1.5, 2.9)[0])}


LIMIT = Function(
    "limit_forces",
    cases=cornered(
        untidy(limit_cases, "forces"),
        lambda case: {"forces": case["limit"] * np.array([-1, 0.5, 1, -1.5, 0, 3])},
        {"forces": lambda x: x / 7},
    ),
    oracle=lambda forces, limit: [median([-limit, force, limit]) for force in forces],
    mistakes=[
        Mistake(
            "no-return",
            "Your function returns None, which is what Python gives when no `return` hands back a "
            "value. Printing shows a result to you, but not to the caller.",
            {"return limited": "print(limited)"},
        ),
        Mistake(
            "unchanged",
            "The forces come back as they went in. Do you return the array that you limited, or "
            "the original?",
            {"return limited": "return forces"},
        ),
        Mistake(
            "upper-only",
            "You limit only the forward forces. The motor is no stronger in reverse.",
            "return np.minimum(forces, limit)",
        ),
        Mistake(
            "sign-lost",
            "A strong backward force comes out as a forward one. It should keep its direction.",
            {"= -limit": "= limit"},
        ),
        Mistake(
            "no-reverse",
            "You turn every backward force into 0, so the robot could never brake. The lower bound "
            "is `-limit`.",
            "return np.clip(forces, 0, limit)",
        ),
    ],
    variants=[
        "return np.clip(forces, -limit, limit)",
        "print(forces)\nreturn [max(-limit, min(limit, force)) for force in forces]",
    ],
)


def score_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for robots, steps in [(2, 3), (3, 3), (4, 2), (1, 9), (5, 7)]:
        docks = values(rng, robots)
        offsets = values(rng, (robots, steps), 0.1, 3) * (-1) ** np.arange(steps)
        yield {"positions": (docks[:, None] + offsets).round(1), "docks": docks}


SCORES = Function(
    "docking_scores",
    cases=cornered(score_cases, {"positions": magnified, "docks": blank}),
    oracle=lambda positions, docks: [
        sum(min(x - dock, dock - x) for x in row) for row, dock in zip(positions, docks)
    ],
    mistakes=[
        Mistake(
            "docks-along-time",
            "Broadcasting lines `docks` up with the last axis of `positions`, which is time. Each "
            "dock belongs to a row, so `docks` needs to become a column.",
            {"[:, None]": ""},
        ),
        Mistake(
            "wrong-axis",
            "You sum over the robots, which leaves one number for each step. Name the axis that "
            "should disappear.",
            {"axis=1": "axis=0"},
        ),
        Mistake(
            "no-axis",
            "You add up all the robots' rewards together. Without `axis`, a sum removes every "
            "axis.",
            {"axis=1": ""},
        ),
        Mistake(
            "cost-for-reward",
            "You return the total distance. More reward must mean better, so it is minus that.",
            {"-np.abs": "np.abs"},
        ),
        Mistake(
            "no-abs",
            "Your result lets steps on opposite sides of the dock cancel. A distance is never "
            "negative.",
            {"np.abs": ""},
        ),
        Mistake(
            "abs-after-sum",
            "You take the absolute value after the sum, so steps on opposite sides of the dock "
            "cancel. Take it of each step first.",
            "return -np.abs((positions - docks[:, None]).sum(axis=1))",
        ),
        Mistake(
            "first-column-dropped",
            "You leave out the first column. Here it is the position after the first step, not the "
            "start, so it counts like the others.",
            {"positions -": "positions[:, 1:] -"},
        ),
        Mistake(
            "mean-for-sum",
            "You return the average reward of a step. The score is the total.",
            {".sum": ".mean"},
        ),
        Mistake(
            "final-position",
            "You score only where each robot ends up. Every step has a reward, and the total "
            "adds them all.",
            {"positions - ": "positions[:, -1:] - "},
        ),
        Mistake(
            "total-carried-over",
            "Each robot's total includes those of the robots before it. Start afresh for each.",
            {".sum(axis=1)": ".sum(axis=1).cumsum()"},
        ),
    ],
    variants=[
        "return -np.sum(abs(positions.T - docks), axis=0)",
        "return [-sum(abs(x - docks[i]) for x in positions[i]) for i in range(len(docks))]",
    ],
)


def noise_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for shape, low, high in [((2,), 2, 3), ((2, 3), 0.2, 0.4)]:
        wobble = float(values(rng, 1, low, high)[0])
        yield {"forces": values(rng, shape, 2, 5), "wobble": wobble, "rng": RNG}


def noise_law(
    forces: np.ndarray,
    wobble: float,
    _rng: Rng,
    span: tuple[float, float] = (-1, 1),
    shared: tuple[int, ...] = (),
    added: bool = True,
) -> Law:
    """The law of `forces` plus errors that are uniform on `span`, in units of `wobble`.

    Each entry is sorted into the quarters of its proper range, or beyond them. In a table, so are
    the differences between neighbours along each axis, which expose a shared error. `shared` lists
    the axes of a table along which one error is repeated.
    """
    cuts = np.array([-1.000001, -0.5, 0.000001, 0.5, 1.000001])
    low, high = span
    weights = np.eye(forces.size)
    if forces.ndim == 2:
        neighbours = weights[:, [1, forces.shape[1]]]
        weights = np.hstack([weights, neighbours - weights[:, :1]])
    centres = (forces.ravel() @ weights)[:, None]
    at = cuts + (np.zeros_like(centres) if added else centres / wobble)
    singles, pairs = at[: forces.size], at[forces.size :]
    gap = stats.triang(0.5, low - high, 2 * (high - low))
    gaps = [row > 0 if axis in shared else gap.cdf(row) for axis, row in zip((1, 0), pairs)]
    below = np.vstack([stats.uniform(low, high - low).cdf(singles), *gaps])
    return Law(np.diff(below, prepend=0, append=1), centres + wobble * cuts, weights)


NOISE = Sampler(
    "noisy_forces",
    cases=cornered(
        noise_cases, {"forces": np.array([0.0, -3.5])}, {"forces": np.array([40.0, -75.0])}
    ),
    law=noise_law,
    mistakes=[
        Mistake(
            "one-error-for-all",
            "You draw one error and add it to every entry. Ask the generator for as many numbers "
            "as there are forces.",
            {", size=forces.shape": ""},
            partial(noise_law, shared=(0, 1)),
        ),
        Mistake(
            "one-row-of-errors",
            "In a table, every row of yours gets the same errors. Draw them in the whole shape of "
            "`forces`, not just for one row.",
            {"forces.shape": "forces.shape[-1]"},
            partial(noise_law, shared=(0,)),
        ),
        Mistake(
            "one-sided",
            "Your errors are never negative. They should run from `-wobble` to `wobble`.",
            "return forces + wobble * rng.random(forces.shape)",
            partial(noise_law, span=(0, 1)),
        ),
        Mistake(
            "half-as-wide",
            "Your errors reach only half of `wobble` on each side. The whole range is twice "
            "`wobble` wide.",
            "return forces + wobble * (rng.random(forces.shape) - 0.5)",
            partial(noise_law, span=(-0.5, 0.5)),
        ),
        Mistake(
            "errors-only",
            "You return the errors alone. The motor delivers the force plus its error.",
            {"forces + ": ""},
            partial(noise_law, added=False),
        ),
        Mistake(
            "vectors-only",
            "Your function works for a vector of forces, but not for a table. The errors need the "
            "whole shape of `forces`, which neither `len` nor `size` gives.",
            {"forces.shape": "len(forces)"},
        ),
        Mistake(
            "tables-only",
            "Your function works for a table of forces, but asks a vector for an axis that it "
            "does not have. `forces` may have any number of axes.",
            {"forces.shape": "(forces.shape[0], forces.shape[1])"},
        ),
    ],
    variants=[
        "return rng.uniform(forces - wobble, forces + wobble)",
        """
        flat = [force + wobble * (1 - 2 * rng.random()) for force in forces.flat]
        return np.reshape(flat, forces.shape).tolist()
        """,
    ],
)

FEEDBACK = {"right outputs": "supervised", "scores": "reinforcement", "none": "unsupervised"}

KINDS = Answer(
    "kinds_of_learning",
    oracle=lambda: [FEEDBACK[x] for x in ("right outputs", "scores", "none", "right outputs")],
    mistakes=[
        Mistake(
            "imitation-as-reinforcement",
            "Look again at the first. The learner does end up steering, but does it ever get a "
            "score for an action of its own?",
            {'return "supervised"': 'return "reinforcement"'},
        ),
        Mistake(
            "two-words",
            'Give one word for each, spelt as in the task, without "learning" after it.',
            "return [kind + ' learning' for kind in "
            "('supervised', 'reinforcement', 'unsupervised', 'supervised')]",
        ),
        Mistake(
            "prediction-as-reinforcement",
            "Look again at the last. Does this learner choose any action, or earn any reward?",
            {'"unsupervised", "supervised"': '"unsupervised", "reinforcement"'},
        ),
        Mistake(
            "prediction-as-unsupervised",
            "Look again at the last. No person has labelled the log, but does it hold the right "
            "output for each input?",
            {'"unsupervised", "supervised"': '"unsupervised", "unsupervised"'},
        ),
    ],
    variants=[
        "return ['Supervised', 'Reinforcement', 'Unsupervised', 'Supervised']",
        "return 'supervised reinforcement unsupervised supervised'.split()",
    ],
)
