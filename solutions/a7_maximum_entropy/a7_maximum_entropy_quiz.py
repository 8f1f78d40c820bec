"""Questions for a quiz on paper."""

from grading.declare import Paper
from grading.inputs.paper import integers, one_of

PAPERS = [
    Paper(
        "soft_values",
        "`q` has a row for each state and a column for each action, and `beta` is the weight of "
        "the entropy bonus, in nats. Give each state's soft value.",
        lambda rng: dict(q=integers(rng, (2, 2), -2, 3), beta=one_of(rng, 0.5, 2.0)),
        calculator=True,
        method=r"$\beta \log \sum_a \exp(Q(s, a) / \beta)$. The steps below take each row's "
        "largest value out first, which changes nothing.",
    ),
    Paper(
        "squashed_log_density",
        "`u` was drawn from a normal distribution whose mean is `mean`, and whose standard "
        r"deviation has the natural logarithm `log_std`. The action is $\tanh u$, whose slope is "
        "$4 / (e^u + e^{-u})^2$. Give the natural logarithm of the action's density. In code, "
        r"`np.logaddexp(a, b)` is $\log(e^a + e^b)$.",
        lambda rng: dict(
            u=integers(rng, (1, 1), 1, 3) / 2,
            mean=integers(rng, (1, 1), -2, 2) / 2,
            log_std=integers(rng, (1, 1), -1, 2) / 2,
        ),
        calculator=True,
        method=r"The normal log-density of $u$, less the logarithm of the slope of $\tanh$ there.",
    ),
    Paper(
        "tuned_temperature",
        "`logs` holds the log-densities of a batch of fresh actions. To bring the entropy "
        "towards `target_entropy`, soft actor-critic moves the natural logarithm of its "
        "temperature `beta` by `alpha` times the gap between the two. Give the new temperature.",
        lambda rng: dict(
            beta=one_of(rng, 0.2, 0.5, 2.0),
            logs=integers(rng, 3, -2, 4),
            target_entropy=one_of(rng, -1.0, -2.0),
            alpha=one_of(rng, 0.1, 0.3),
        ),
        calculator=True,
        method="The entropy $H$ is minus the mean of `logs`. With the target $H_0$, the result "
        r"is $\beta \exp(\alpha (H_0 - H))$.",
    ),
]
