"""Questions for a quiz on paper."""

import numpy as np

from grading.declare import Paper
from grading.inputs.paper import coin, gamma, integers, number, tenths

PAPERS = [
    Paper(
        "baseline_moments",
        "In one state, a softmax policy takes action $a$ with probability `policy[a]`, which "
        "earns `returns[a]`. One action is drawn, and its return less the `baseline` multiplies "
        "its score with respect to the logits. Give this estimate's mean, and its variance "
        "summed over the components.",
        lambda rng: dict(
            policy=tenths(rng, 2),
            returns=5 * integers(rng, 2, -2, 3),
            baseline=5 * number(rng, -1, 2),
        ),
        calculator=True,
        method="Action $a$'s score is the $a$th unit vector less `policy`, and its estimate is "
        "that times $G - b$. Weight the estimates by `policy`, and then their squared "
        "distances from the mean.",
    ),
    Paper(
        "gae_advantages",
        "Each row of `rewards` is a step, and nothing is known after the last. `values` and "
        "`next_values` are the critic's values before and after it. `terminated` and "
        "`truncated` say whether an episode ended there, and how. Give the generalised "
        r"advantage estimates, with $\gamma$ = `gamma` and $\lambda$ = `lam`.",
        lambda rng: dict(
            rewards=integers(rng, (3, 1)),
            values=(v := 10 * integers(rng, (4, 1), -2, 3))[:3],
            next_values=v[1:],
            terminated=(end := (np.arange(3) == rng.integers(2))[:, None]) & (dead := coin(rng)),
            truncated=end & (not dead),
            gamma=gamma(rng),
            lam=0.5,
        ),
        method=r"$\delta_t = r_t + \gamma V(s_{t+1}) - V(s_t)$, with 0 for $V(s_{t+1})$ after "
        r"termination. From the last step backwards, $A_t = \delta_t + \gamma \lambda "
        r"A_{t+1}$, but $A_t = \delta_t$ where an episode ends in either way.",
    ),
    Paper(
        "standardise_weights",
        "Standardise the `advantages`, so that as a batch they have mean 0 and standard "
        "deviation 1. The variance divides by their number. Code may add `1e-08` to a divisor, "
        "lest it be 0.",
        lambda rng: dict(advantages=integers(rng, 4)),
        calculator=True,
        method="Subtract the mean, and divide by the root of the mean squared deviation.",
    ),
]
