"""Questions for a quiz on paper."""

from grading.declare import Paper
from grading.inputs.paper import integers, number, one_of

PAPERS = [
    Paper(
        "robot_step",
        "A robot of the given `mass` is at `x` with velocity `v`, and a constant `force` acts "
        "on it for a time `dt`. Give its new position and its new velocity.",
        lambda rng: dict(
            x=number(rng),
            v=number(rng),
            force=2 * number(rng),
            mass=one_of(rng, 2.0, 4.0),
            dt=one_of(rng, 2.0, 3.0),
        ),
        method=r"With $a$ = force / mass, the position is $x + v\,dt + a\,dt^2/2$ and the "
        r"velocity $v + a\,dt$.",
    ),
    Paper(
        "limit_forces",
        "Give the `forces` after each has been limited to the range from `-limit` to `limit`.",
        lambda rng: dict(forces=integers(rng, 5, -9, 9), limit=number(rng, 2, 5)),
        method="A force above `limit` becomes `limit`, one below `-limit` becomes `-limit`, and "
        "the rest stay.",
    ),
    Paper(
        "docking_scores",
        "Row $i$ of `positions` holds robot $i$'s position after each step. A step's reward is "
        "minus the distance to that robot's dock, `docks[i]`. Give each robot's total reward.",
        lambda rng: dict(positions=integers(rng, (2, 3)), docks=integers(rng, 2)),
        method="Subtract each row's dock, take absolute values, add along the row and change the "
        "sign.",
    ),
]
