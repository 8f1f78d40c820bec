"""Questions for a quiz on paper."""

from grading.declare import Paper
from grading.inputs.paper import gamma, integers, one_of

PAPERS = [
    Paper(
        "replay_transitions",
        "`q` has a row for each state and a column for each action, numbered from 0. Each of the "
        "`transitions` is (state, action, reward, next state, terminated). Give the table after a "
        "Q-learning update on each in turn, with the step size `alpha` and the discount `gamma`.",
        lambda rng: dict(
            q=integers(rng, (2, 2)),
            transitions=[
                (s, int(rng.integers(2)), int(rng.integers(1, 6)), 1 - s, s == 1) for s in (1, 0)
            ],
            alpha=one_of(rng, 0.1, 0.2, 0.4),
            gamma=gamma(rng),
        ),
        method=r"Each transition adds $\alpha (r + \gamma \max_b Q(s', b) - Q(s, a))$ to $Q(s, "
        "a)$, from the table as it then is. After termination, 0 stands for the maximum.",
        unfit=["tilde-on-a-bool"],
    ),
    Paper(
        "fit_changes",
        "Row $i$ of `features`, `states` and `next_states` belongs to one transition. A model "
        "predicts that the state changes by $w$ times its one feature. Give the $w$ that minimises "
        "the sum of the squared errors plus `ridge` times $w^2$.",
        lambda rng: dict(
            features=integers(rng, (2, 1), 1, 3),
            states=integers(rng, (2, 1)),
            next_states=integers(rng, (2, 1)),
            ridge=one_of(rng, 2, 3, 5),
        ),
        method=r"With $x$ the feature, $d$ the change and $\lambda$ the `ridge`, $w = \sum_i x_i "
        r"d_i / (\lambda + \sum_i x_i^2)$.",
    ),
    Paper(
        "ensemble_disagreement",
        "Two models predict the next state, which has two components, for one input. "
        "`predictions[j]` is what model $j$ says. Give their disagreement: the root of their mean "
        "squared Euclidean distance from their mean.",
        lambda rng: dict(predictions=integers(rng, (2, 1, 2))),
        calculator=True,
        method="Subtract the mean prediction, add each model's squared components, average over "
        "the models and take the root.",
    ),
]
