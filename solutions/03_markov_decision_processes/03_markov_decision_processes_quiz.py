"""Questions for a quiz on paper."""

from grading.declare import Paper
from grading.inputs.paper import gamma, integers, tenths

PAPERS = [
    Paper(
        "expected_rewards",
        "`P[s][a, s']` is the chance of reaching $s'$ by action $a$ in state $s$, and `R[s][a, "
        "s']` is the reward. Give the expected reward of each state (row) and action (column).",
        lambda rng: dict(P=tenths(rng, (2, 2, 2)), R=integers(rng, (2, 2, 2))),
        method=r"$\sum_{s'} P(s' \mid s, a) R(s, a, s')$.",
    ),
    Paper(
        "trace_probability",
        r"`p0[s]` is the chance of starting in $s$, `policy[s, a]` is $\pi(a \mid s)$, and "
        "`P[s][a, s']` is the chance of reaching $s'$ by $a$ in $s$. Give the probability of "
        "the trace with these `states` and `actions`.",
        lambda rng: dict(
            p0=tenths(rng, 2),
            P=tenths(rng, (2, 2, 2)),
            policy=tenths(rng, (2, 2)),
            states=rng.integers(2, size=2),
            actions=rng.integers(2, size=1),
        ),
        method=r"$p_0(s_0)$, times $\pi(a_t \mid s_t) P(s_{t+1} \mid s_t, a_t)$ for each step.",
    ),
    Paper(
        "returns_along_trace",
        "An episode pays these `rewards`, and the discount is `gamma`. Give the return $G_t$ "
        "from every step $t$.",
        lambda rng: dict(rewards=integers(rng, 3), gamma=gamma(rng)),
        method=r"From the last step backwards, $G_t = r_t + \gamma G_{t+1}$.",
    ),
]
