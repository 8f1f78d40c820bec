"""Questions for a quiz on paper."""

from types import SimpleNamespace

from grading.declare import Paper
from grading.inputs.paper import integers, number, one_of

PAPERS = [
    Paper(
        "bounded_action",
        r"An actor's output `z` passes through $\tanh$, and is then scaled and shifted so that "
        "it ranges from `low` to `high`. Each column has its own limits. Give the actions.",
        lambda rng: dict(
            z=integers(rng, (1, 2), -2, 2) / 2,
            low=integers(rng, 2, -4, -1),
            high=integers(rng, 2, 2, 8),
        ),
        calculator=True,
        method=r"The middle of the range, plus half its width times $\tanh z$.",
    ),
    Paper(
        "regulator_q",
        "A regulator moves by $s' = As + Ba$, and pays $-(s^2 + Ca^2)$. The policy is $a = "
        r"-Ks$, with $K$ = `gain`, and its value is $-us^2$ with $u = (1 + CK^2) / (1 - \gamma(A "
        r"- BK)^2)$, where $\gamma$ is `gamma`. Give $Q(s, a)$ for each pair of `states` and "
        "`actions`.",
        lambda rng: dict(
            system=SimpleNamespace(A=one_of(rng, 1.0, 1.5, 2.0), B=2.0, C=number(rng, 2, 4)),
            gain=one_of(rng, 0.5, 1.0),
            states=integers(rng, 1, -2, 3),
            actions=integers(rng, 1, -2, 2),
            gamma=one_of(rng, 0.5, 0.8),
        ),
        method=r"$Q(s, a) = -(s^2 + Ca^2) - \gamma u (As + Ba)^2$.",
        unfit=["boat-dynamics", "boat-only"],
    ),
    Paper(
        "noise_cost",
        "A regulator moves by $s' = As + Ba$, and pays $-(s^2 + Ca^2)$. The policy is $a = "
        r"-Ks$, with $K$ = `gain`, and its value is $-us^2$ with $u = (1 + CK^2) / (1 - \gamma(A "
        r"- BK)^2)$, where $\gamma$ is `gamma`. Independent noise with mean 0 and standard "
        "deviation `std` is now added to every action. By how much does the expected return "
        "fall?",
        lambda rng: dict(
            system=SimpleNamespace(A=one_of(rng, 1.0, 1.5, 2.0), B=2.0, C=number(rng, 2, 4)),
            gain=one_of(rng, 0.5, 1.0),
            std=one_of(rng, 0.5, 2.0),
            gamma=one_of(rng, 0.6, 0.8),
        ),
        method=r"In $Q(s, a)$, $a^2$ has the coefficient $-(C + \gamma u B^2)$. So each step "
        r"loses $(C + \gamma u B^2) \sigma^2$, and all of them that over $1 - \gamma$.",
    ),
]
