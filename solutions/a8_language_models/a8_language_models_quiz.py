"""Questions for a quiz on paper."""

from grading.declare import Paper
from grading.inputs.paper import integers, one_of, tenths

PAPERS = [
    Paper(
        "rloo_advantages",
        "Each row is a group of replies to one prompt. `rewards` holds their rewards, and "
        r"`log_ratios` their $\log(\pi / \pi_{\text{ref}})$. A reply is charged `beta` for each "
        "nat of that. Give each reply's leave-one-out advantage, after the charges.",
        lambda rng: dict(
            rewards=integers(rng, (2, 3), -1, 4),
            log_ratios=integers(rng, (2, 3), -2, 3),
            beta=one_of(rng, 0.2, 0.5),
        ),
        method=r"Subtract $\beta$ times the log-ratio from each reward. Then subtract from each "
        "the mean of the others in its row.",
    ),
    Paper(
        "tilted_policy",
        "A prompt has three replies. `reference` holds their probabilities under the reference "
        "model, and `rewards` their rewards. Give the policy that maximises the expected reward "
        "less `beta` times its KL divergence from the reference, in nats.",
        lambda rng: dict(
            reference=tenths(rng, (1, 3)),
            rewards=integers(rng, (1, 3), -1, 2),
            beta=one_of(rng, 0.5, 2.0),
        ),
        calculator=True,
        method=r"Multiply each reference probability by $\exp(r / \beta)$, and divide by the sum. "
        "The steps below take the largest reward out first, which changes nothing.",
    ),
    Paper(
        "dpo_loss",
        "`logs` holds the policy's log-probabilities of the two replies of a pair, and "
        "`reference_logs` the reference's. `shares` is the share of the votes that went to the "
        "first reply. Give the DPO loss, in nats: the cross-entropy from the votes to the "
        "preference that the implicit rewards predict, when the price of a nat is `beta`.",
        lambda rng: dict(
            logs=integers(rng, (1, 2), -6, -1),
            reference_logs=integers(rng, (1, 2), -6, -1),
            shares=tenths(rng, 2)[:1],
            beta=one_of(rng, 0.2, 0.5),
        ),
        calculator=True,
        method=r"A reply's implicit reward is $\beta$ times its log-ratio. With $d$ the first "
        r"less the second and $s$ the share, the loss is $s \log(1 + e^{-d}) + (1 - s) "
        r"\log(1 + e^d)$.",
    ),
]
