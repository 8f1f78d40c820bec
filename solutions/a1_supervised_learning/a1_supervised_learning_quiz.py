"""Questions for a quiz on paper."""

from grading.declare import Paper
from grading.inputs.paper import integers

PAPERS = [
    Paper(
        "fit_mass",
        "A crate had the accelerations `x` under the forces `y`. Give the mass $m$ for which "
        "$mx$ predicts the forces with the least squared error.",
        lambda rng: dict(x=integers(rng, 3, -2, 4), y=integers(rng, 3)),
        method=r"The derivative of $\sum_i (m x_i - y_i)^2$ is 0 at $m = \sum_i x_i y_i / \sum_i "
        "x_i^2$.",
    ),
    Paper(
        "nearest_neighbour",
        "The data are the points (`x`, `y`). Give the nearest neighbour's prediction at each of "
        "the `queries`.",
        lambda rng: dict(
            x=2 * integers(rng, 4), y=integers(rng, 4), queries=2 * integers(rng, 3) + 0.4
        ),
        method="For each query, the `y` of the point whose `x` is closest.",
    ),
    Paper(
        "minibatch_gradient",
        "A linear model predicts row $i$ of `X` times `theta`, and the target is `y[i]`. Give "
        "the gradient of the mean squared error over the rows whose numbers are in `batch`.",
        lambda rng: dict(
            theta=integers(rng, 2, -2, 2),
            X=integers(rng, (3, 2), -2, 3),
            y=integers(rng, 3),
            batch=rng.permutation(3)[:2],
        ),
        method=r"The mean, over the batch's rows, of $2 (x \cdot \theta - y) x$.",
        unfit=["both-bugs", "n-over-m", "halved"],
    ),
]
