"""Questions for a quiz on paper."""

from grading.declare import Paper
from grading.inputs.paper import integers, one_of, tenths

PAPERS = [
    Paper(
        "clone_policy",
        "An expert took these `actions` in these `states`. Give the maximum-likelihood policy, "
        "with `n_states` rows and `n_actions` columns. In a state that she never visited, all "
        "actions are equally likely.",
        lambda rng: dict(
            states=rng.permutation(3)[rng.integers(2, size=6)],
            actions=rng.integers(2, size=6),
            n_states=3,
            n_actions=2,
        ),
        method="Count each pair of state and action, and divide each row by its sum.",
    ),
    Paper(
        "safe_steps",
        "A learner errs at each step with probability `error`, and never recovers. Give the "
        "expected number of its first `horizon` steps that are safe. The step of the first "
        "mistake is not safe.",
        lambda rng: dict(
            error=one_of(rng, 0.1, 0.2, 0.3, 0.4, 0.6), horizon=int(rng.integers(2, 4))
        ),
        method="Step $t$, counted from 1, is safe with probability (1 − `error`) to the power "
        "$t$. Add these up.",
    ),
    Paper(
        "guided_behaviour",
        "With probability `epsilon`, an agent draws evenly from all actions. Otherwise it "
        "follows the distribution `advice` with probability `trust`, and else is greedy for the "
        "values `q`. Give each action's probability.",
        lambda rng: dict(
            q=integers(rng, 3),
            advice=tenths(rng, 3),
            trust=one_of(rng, 0.2, 0.4, 0.8),
            epsilon=one_of(rng, 0.3, 0.6),
        ),
        method="Mix `advice` and the greedy action by `trust`, and then that and the even "
        "distribution by `epsilon`.",
        unfit=["both-bugs", "no-exploring-under-the-guide"],
    ),
]
