"""Questions for a quiz on paper."""

import numpy as np

from grading.declare import Paper
from grading.inputs.paper import integers, number, one_of

PAPERS = [
    Paper(
        "refit_gaussian",
        "Each row of `elites` is a parameter vector. Give the cross-entropy method's next mean, "
        "and its next standard deviation for each parameter: the maximum-likelihood one, but "
        "at least `min_std`.",
        lambda rng: dict(elites=integers(rng, (2, 3), -6, 9), min_std=one_of(rng, 1.5, 2.0)),
        method="Each column's mean and standard deviation, which for two elites is half their "
        "distance. Raise any that is below `min_std`.",
    ),
    Paper(
        "acceptance_probability",
        "Simulated annealing seeks a high return. It holds a candidate with the return "
        "`current`, and is offered one with the return `proposed`. Give the probability that it "
        "accepts, at the temperature `tau`.",
        lambda rng: dict(
            current=number(rng, 2, 5), proposed=number(rng, -2, 1), tau=one_of(rng, 2.0, 4.0, 5.0)
        ),
        calculator=True,
        method="1 for an improvement, and otherwise the exponential of (`proposed` − `current`) "
        "/ `tau`.",
    ),
    Paper(
        "steps_to_settle",
        "`shortfalls[i, c]` is how far run $i$ falls short of the optimum after `steps[c]` "
        "steps. For each run, give the fewest of these steps from which its shortfall stays at "
        "or below `tolerance` to the end, or ∞ if it never does.",
        lambda rng: dict(
            steps=np.array([10, 20, 50, 100]),
            shortfalls=rng.integers(0, 7, (3, 4)).astype(float),
            tolerance=number(rng, 3, 4),
        ),
        method="Go back from the end of each row for as long as the shortfall is within the "
        "tolerance.",
    ),
]
