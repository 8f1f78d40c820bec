"""Questions for a quiz on paper."""

from grading.declare import Paper
from grading.inputs.paper import gamma, integers, one_of, tenths

PAPERS = [
    Paper(
        "q_sweep",
        "`P[s][a, s']` is the chance of reaching $s'$ by action $a$ in state $s$, and `R[s][a, "
        "s']` is the reward. Give the table after one sweep of Q iteration from `q`, which has "
        "a row for each state. The discount is `gamma`.",
        lambda rng: dict(
            P=tenths(rng, (2, 2, 2)),
            R=integers(rng, (2, 2, 2), -2, 3),
            q=10 * integers(rng, (2, 2), -2, 3),
            gamma=gamma(rng),
        ),
        method="Let $V(s')$ be the largest entry in row $s'$ of the old table. The new entry is "
        r"$\sum_{s'} P(s' \mid s, a) (R(s, a, s') + \gamma V(s'))$.",
    ),
    Paper(
        "error_bound",
        "One sweep of Q iteration, with the discount `gamma`, turned `q_old` into `q_new`. Give "
        "the tightest bound that the largest change puts on the distance of any entry of "
        "`q_new` from $Q^*$.",
        lambda rng: dict(
            q_old=integers(rng, (2, 2)),
            q_new=integers(rng, (2, 2)),
            gamma=one_of(rng, 0.6, 0.75, 0.8, 0.9),
        ),
        method=r"$\gamma / (1 - \gamma)$ times the largest absolute change.",
        unfit=["abs-after-max"],
    ),
    Paper(
        "greedy_actions",
        "`q` has a row for each state and a column for each action. Give the greedy policy: "
        "the number of one action for each state.",
        lambda rng: dict(q=integers(rng, (4, 3), -6, 9)),
        method="The column of each row's largest entry.",
    ),
]
