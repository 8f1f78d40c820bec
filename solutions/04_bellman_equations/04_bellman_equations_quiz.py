"""Questions for a quiz on paper."""

from grading.declare import Paper
from grading.inputs.paper import gamma, integers, one_of, tenths

PAPERS = [
    Paper(
        "solve_bellman",
        "Under a policy, `P_pi[s, s']` is the chance of moving from $s$ to $s'$, and `r_pi[s]` "
        "is the expected reward in $s$. Solve the Bellman equation with the discount `gamma`, "
        "and give each state's value.",
        lambda rng: dict(
            P_pi=tenths(rng, (2, 2)), r_pi=integers(rng, 2), gamma=one_of(rng, 0.5, 0.8)
        ),
        method=r"$v = r + \gamma P v$ is a pair of linear equations, $(I - \gamma P) v = r$. "
        "Eliminate one unknown.",
    ),
    Paper(
        "q_from_v",
        "`P[s][a, s']` is the chance of reaching $s'$ by action $a$ in state $s$, and `R[s][a, "
        "s']` is the reward. Given a policy's state values `v` and the discount `gamma`, give "
        "its action values, with a row for each state.",
        lambda rng: dict(
            P=tenths(rng, (2, 2, 2)),
            R=integers(rng, (2, 2, 2), -2, 3),
            v=10 * integers(rng, 2, -2, 3),
            gamma=gamma(rng),
        ),
        method=r"$Q(s, a) = \sum_{s'} P(s' \mid s, a) (R(s, a, s') + \gamma V(s'))$.",
    ),
    Paper(
        "best_action_sets",
        "`q[s, a]` is an optimal action value. For each state (row) and action (column), say "
        "whether the action's value is within `tol` of that state's best.",
        lambda rng: dict(q=integers(rng, (2, 3), 1, 9), tol=one_of(rng, 1.5, 2.5)),
        method="Compare each entry with its row's largest, less `tol`.",
    ),
]
