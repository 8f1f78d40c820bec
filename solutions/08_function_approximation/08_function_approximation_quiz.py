"""Questions for a quiz on paper."""

import numpy as np

from grading.declare import Paper
from grading.inputs.paper import gamma, integers, number

PAPERS = [
    Paper(
        "bin_index",
        "Axis $j$, from `low[j]` to `high[j]`, is cut into `bins[j]` equal bins, and a state "
        "outside falls into the nearest. The cells are numbered from 0 with the last axis "
        "running fastest. Give the cell of each row of `states`.",
        lambda rng: dict(
            states=integers(rng, (2, 2), -1, 7) + 0.5,
            low=np.zeros(2),
            high=np.full(2, 6.0),
            bins=rng.permutation([2, 3]),
        ),
        method="Find each axis's bin, counting from 0. The cell is the first bin times "
        "`bins[1]`, plus the second.",
        unfit=["no-clipping", "one-bin-too-many"],
    ),
    Paper(
        "fit_linear_values",
        r"Row $i$ of `X` holds the features of a state, and `y[i]` its target. From $\phi = 0$, "
        "take `steps` steps of gradient descent with step size `alpha` on half the mean squared "
        r"error of $x \cdot \phi$. Give $\phi$.",
        lambda rng: dict(
            X=integers(rng, (2, 2), -1, 3), y=10 * integers(rng, 2, -2, 3), alpha=0.2, steps=2
        ),
        method=r"Each step moves $\phi$ by $-\alpha$ times the mean, over the rows, of $(x \cdot "
        r"\phi - y) x$.",
    ),
    Paper(
        "semi_gradient_step",
        "Action values are linear: $Q(s, a)$ is the features `x` times column $a$ of `phi`. The "
        "agent takes `action`, gets `reward` and reaches a state with features `x_next`; "
        "`terminated` says whether that ended the episode. Give `phi` after one semi-gradient "
        "step of Q-learning, with step size `alpha` and discount `gamma`.",
        lambda rng: dict(
            phi=integers(rng, (2, 2), -2, 3),
            x=integers(rng, 2, -1, 2),
            action=int(rng.integers(2)),
            reward=number(rng),
            x_next=integers(rng, 2, -1, 2),
            terminated=False,
            alpha=0.1,
            gamma=gamma(rng),
        ),
        method=r"With $\delta = r + \gamma \max_b Q(s', b) - Q(s, a)$, add $\alpha \delta x$ to "
        "column $a$ alone.",
    ),
]
