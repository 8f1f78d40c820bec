"""Questions for a quiz on paper."""

import numpy as np

from grading.declare import Paper
from grading.inputs.paper import gamma, integers

PAPERS = [
    Paper(
        "whole_return_gradient",
        r"`scores[t]` is the score $\nabla_\theta \log \pi_\theta(a_t \mid s_t)$ of step $t$ of "
        r"an episode, which pays `rewards`. Give the estimate of $\nabla_\theta J$ that weights "
        "every score by the whole episode's return, with the discount `gamma`.",
        lambda rng: dict(
            scores=integers(rng, (2, 1, 2), -3, 3), rewards=integers(rng, 2), gamma=gamma(rng)
        ),
        method=r"$\sum_t \gamma^t r_t$ times the sum of the scores.",
    ),
    Paper(
        "reward_to_go_gradient",
        r"`scores[t]` is the score $\nabla_\theta \log \pi_\theta(a_t \mid s_t)$ of step $t$ of "
        "an episode, which pays `rewards`. $J$ is the expected return from step 0, with the "
        r"discount `gamma`. Give the unbiased estimate of $\nabla_\theta J$ that credits each "
        "action only with the rewards from that step on.",
        lambda rng: dict(
            scores=integers(rng, (3, 1, 2), -3, 3),
            rewards=10 * integers(rng, 3, -2, 3),
            gamma=gamma(rng),
        ),
        method=r"Add up $\gamma^t G_t$ times step $t$'s score, where $G_t = r_t + \gamma "
        "G_{t+1}$.",
    ),
    Paper(
        "reinforce_weights",
        "The `rewards` are of two episodes in a row. `times` gives each step's number $t$ "
        r"within its episode. Give REINFORCE's weight $\gamma^t G_t$ for every step, where "
        r"$\gamma$ is `gamma` and $G_t$ is the return from that step on.",
        lambda rng: dict(rewards=integers(rng, 4), times=np.array([0, 1, 0, 1]), gamma=gamma(rng)),
        method=r"Within each episode, $G_t = r_t + \gamma G_{t+1}$ from its last step backwards. "
        r"Then multiply by $\gamma^t$.",
        unfit=["both-bugs", "leak", "batch-clock"],
    ),
]
