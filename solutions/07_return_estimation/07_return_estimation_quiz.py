"""Questions for a quiz on paper."""

from grading.declare import Paper
from grading.inputs.paper import coin, gamma, integers, number, one_of

PAPERS = [
    Paper(
        "n_step_targets",
        "An episode pays `rewards`, and `values` holds a critic's value of each of its states, "
        "the last included. `terminated` says whether it terminated, or a time limit cut it "
        "off. Give the `n`-step target of every step, with the discount `gamma`.",
        lambda rng: dict(
            rewards=integers(rng, 3),
            values=10 * integers(rng, 4, -2, 3),
            terminated=coin(rng),
            n=2,
            gamma=gamma(rng),
        ),
        method="With $m$ the smaller of $n$ and the steps left, add $m$ discounted rewards and "
        r"$\gamma^m V(s_{t+m})$. A terminal state counts 0, whatever the critic says.",
    ),
    Paper(
        "expected_sarsa_target",
        "A step pays `reward`, and `q_next` holds the next state's action values. The policy is "
        "ε-greedy with `epsilon`, and its random action is drawn from all actions. Give the "
        "target of Expected SARSA, with the discount `gamma`; `terminated` says whether the "
        "step ended the episode.",
        lambda rng: dict(
            reward=number(rng),
            q_next=integers(rng, 3),
            terminated=False,
            gamma=gamma(rng),
            epsilon=one_of(rng, 0.1, 0.2, 0.3),
        ),
        method=r"$r + \gamma ((1 - \varepsilon) M + \varepsilon m)$, where $M$ is the largest "
        "value and $m$ their mean.",
    ),
    Paper(
        "double_q_target",
        "In double Q-learning, `learning_row` holds the next state's action values in the table "
        "that is being updated, and `other_row` those in the other table. Give the target for "
        "a step that pays `reward`, with the discount `gamma`; `terminated` says whether the "
        "step ended the episode.",
        lambda rng: dict(
            reward=number(rng),
            learning_row=integers(rng, 3),
            other_row=integers(rng, 3),
            terminated=False,
            gamma=gamma(rng),
        ),
        method=r"`learning_row` chooses the action. The target is $r$ plus $\gamma$ times that "
        "action's entry in `other_row`.",
    ),
]
