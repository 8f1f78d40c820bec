"""Questions for a quiz on paper."""

from grading.declare import Paper
from grading.inputs.paper import coin, gamma, integers, number, one_of

PAPERS = [
    Paper(
        "running_estimates",
        "An estimate begins at `first`. It is moved towards each of the `targets` in turn, with "
        "the step sizes `alphas`. Give the estimate after each update.",
        lambda rng: dict(
            first=number(rng),
            targets=integers(rng, 3, -9, 9),
            alphas=rng.permutation([0.5, 0.2, 0.1]),
        ),
        method=r"Each target $y$ turns the estimate $m$ into $m + \alpha (y - m)$.",
    ),
    Paper(
        "td_zero",
        "`v` holds the state values. An episode visits `states` and pays `rewards`; "
        "`terminated` says whether its last step terminated it, or a time limit cut it off. "
        "Make a TD(0) update for each step in order, with step size `alpha` and discount "
        "`gamma`, and give the new table.",
        lambda rng: dict(
            v=10 * integers(rng, 3, -2, 3),
            states=rng.permutation(3),
            rewards=integers(rng, 2),
            terminated=coin(rng),
            alpha=one_of(rng, 0.1, 0.2),
            gamma=gamma(rng),
        ),
        method=r"Each step adds $\alpha (r + \gamma V(s') - V(s))$ to $V(s)$. After termination, "
        "0 stands for $V(s')$.",
    ),
    Paper(
        "q_learning_update",
        "`q` has a row for each state. The agent takes `action` in `state`, gets `reward` and "
        "reaches `next_state`; `terminated` says whether that ended the episode. Give "
        "Q-learning's new value for the pair, with step size `alpha` and discount `gamma`.",
        lambda rng: dict(
            q=integers(rng, (2, 3)),
            state=(s := int(rng.integers(2))),
            action=int(rng.integers(3)),
            reward=number(rng),
            next_state=1 - s,
            terminated=bool(rng.random() < 0.3),
            alpha=one_of(rng, 0.1, 0.2),
            gamma=gamma(rng),
        ),
        method=r"$Q(s, a) + \alpha (r + \gamma \max_b Q(s', b) - Q(s, a))$. After termination, 0 "
        "stands for the maximum.",
    ),
]
