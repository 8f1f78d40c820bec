"""Questions for a quiz on paper."""

from grading.declare import Paper
from grading.inputs.paper import integers, number, one_of

PAPERS = [
    Paper(
        "normal_score",
        r"Each of `x` is a draw from $\mathcal{N}(\mu, \sigma^2)$, with $\mu$ = `mean` and "
        r"$\sigma$ = `std`. Give a row for each draw: the derivatives of its log-density by "
        r"$\mu$ and by $\sigma$.",
        lambda rng: dict(x=integers(rng, 2), mean=number(rng), std=one_of(rng, 2.0, 5.0)),
        method=r"By $\mu$, $(x - \mu) / \sigma^2$; by $\sigma$, $(x - \mu)^2 / \sigma^3 - 1 / "
        r"\sigma$.",
    ),
    Paper(
        "score_function_gradient",
        "Sample $i$ has the value `values[i]`, and row $i$ of `scores` is its score, "
        r"$\nabla_\theta \log p_\theta(x_i)$. Give the score-function estimate of the gradient "
        "of the expected value, with no baseline.",
        lambda rng: dict(values=integers(rng, 4), scores=integers(rng, (4, 2), -3, 3)),
        method="Multiply each row of `scores` by its value, and average the rows.",
    ),
    Paper(
        "leave_one_out_gradient",
        "Sample $i$ has the value `values[i]`, and row $i$ of `scores` is its score. Give the "
        "score-function estimate of the gradient, with the mean value of the *other* samples as "
        "each sample's baseline.",
        lambda rng: dict(values=integers(rng, 3), scores=integers(rng, (3, 2), -3, 3)),
        method="Subtract each sample's baseline from its value, multiply its row of `scores` by "
        "that, and average the rows.",
    ),
]
