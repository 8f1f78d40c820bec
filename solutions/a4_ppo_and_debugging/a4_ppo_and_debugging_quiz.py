"""Questions for a quiz on paper."""

from grading.declare import Paper
from grading.inputs.paper import integers, tenths

PAPERS = [
    Paper(
        "importance_estimate",
        "In one state, `actions` were drawn from `old_policy`, and earned the `outcomes`. Give "
        "the ordinary importance-sampling estimate of the mean outcome under `new_policy`.",
        lambda rng: dict(
            old_policy=rng.permutation([0.1, 0.4, 0.5]),
            new_policy=tenths(rng, 3),
            actions=rng.integers(3, size=4),
            outcomes=integers(rng, 4),
        ),
        method="Multiply each outcome by its action's new probability over its old one, and "
        "average.",
    ),
    Paper(
        "clipped_loss",
        "Each row is a step. The new policy is the softmax of its `logits`, and the old one "
        "took its entry of `actions` with the log-probability `old_log_probs`. The advantages "
        "are `weights`. Give PPO's clipped loss, a mean over the steps, when the ratios are "
        "clipped at `epsilon` from 1.",
        lambda rng: dict(
            logits=integers(rng, (2, 2), -1, 2),
            actions=rng.integers(2, size=2),
            old_log_probs=-integers(rng, 2, 3, 12) / 10,
            weights=integers(rng, 2),
            epsilon=0.2,
        ),
        calculator=True,
        method=r"With $\rho$ the action's new probability over its old one, take the smaller of "
        r"$\rho w$ and the clipped $\rho$ times $w$. The loss is minus their mean.",
    ),
    Paper(
        "policy_drift",
        "For each step of a batch, `old_log_probs` and `log_probs` are the log-probabilities of "
        r"its action before and after an update, and $\rho$ is the new probability over the "
        r"old. Give the mean of $\rho - 1 - \log \rho$, which estimates the KL divergence, and "
        r"the share of steps whose $\rho$ is further than `epsilon` from 1.",
        lambda rng: dict(
            old_log_probs=(old := -integers(rng, 3, 10, 20) / 10),
            log_probs=old + integers(rng, 3, -9, 9) / 10,
            epsilon=0.2,
        ),
        calculator=True,
        method=r"$\log \rho$ is the new log-probability less the old.",
    ),
]
