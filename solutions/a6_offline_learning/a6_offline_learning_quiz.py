"""Questions for a quiz on paper."""

from grading.declare import Paper
from grading.inputs.paper import gamma, integers

EPISODES = (
    "Each row of `rewards` is a logged episode. `weights[i, t]` is the product of episode $i$'s "
    "importance ratios up to and including step $t$, and the discount is `gamma`. "
)

PAPERS = [
    Paper(
        "weighted_estimate",
        EPISODES + "Give the weighted importance-sampling estimate of the target policy's value.",
        lambda rng: dict(
            weights=integers(rng, (2, 2), 1, 4), rewards=integers(rng, (2, 2)), gamma=gamma(rng)
        ),
        method="Multiply each episode's discounted return by its last weight, add these up, and "
        "divide by the sum of the last weights.",
    ),
    Paper(
        "per_decision_terms",
        EPISODES + "Give each episode's per-decision importance-sampling estimate of the return.",
        lambda rng: dict(
            weights=integers(rng, (2, 2), 1, 4), rewards=integers(rng, (2, 2)), gamma=gamma(rng)
        ),
        method=r"$\sum_t \gamma^t w_t r_t$ along each row.",
    ),
    Paper(
        "effective_sample_size",
        "`whole_weights` holds the importance weight of each episode in a log. Give the log's "
        "effective sample size.",
        lambda rng: dict(whole_weights=integers(rng, 4, 0, 6)),
        calculator=True,
        method=r"$(\sum_i w_i)^2 / \sum_i w_i^2$.",
    ),
]
