"""Questions for a quiz on paper."""

from grading.declare import Paper
from grading.inputs.paper import integers, tenths

PAPERS = [
    Paper(
        "mean_and_std",
        "Outcome $x$ has probability `p[x]` and pays `f[x]`. Give the mean and the standard "
        "deviation of the payment.",
        lambda rng: dict(p=tenths(rng, 2), f=integers(rng, 2, -9, 9)),
        method=r"The mean is $m = \sum_x p(x) f(x)$, and the variance is $\sum_x p(x) (f(x) - "
        "m)^2$.",
    ),
    Paper(
        "condition_on_rows",
        r"`joint[w, x]` is $p(w, x)$. Give the table of $p(x \mid w)$, in the same layout.",
        lambda rng: dict(joint=rng.permuted(tenths(rng, (2, 3)) * tenths(rng, 2)[:, None], axis=1)),
        method="Divide each row by its sum, which is $p(w)$.",
    ),
    Paper(
        "kl_divergence",
        r"Give the divergence $D_{\mathrm{KL}}(p \,\|\, q)$ in nats, for the two distributions "
        "`p` and `q`.",
        lambda rng: dict(p=tenths(rng, 2), q=tenths(rng, 2)),
        calculator=True,
        method=r"$\sum_x p(x) \log(p(x) / q(x))$.",
        unfit=["both-bugs", "upside-down"],
    ),
]
