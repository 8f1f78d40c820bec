"""Appendix A8: learning from preferences and verifiers."""

import statistics
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_expit, logsumexp, rel_entr, softmax
from scipy.stats import zscore

from grading.declare import Answer, Case, Function, Mistake
from grading.inputs.corners import cancelling, cornered, magnified
from grading.inputs.numbers import distribution, values
from rl_helpers.checking.gradients import traced
from rl_helpers.judging.language_models import token_rewards
from rl_helpers.judging.shared.descent import plain_descent
from rl_helpers.language import roll_out

Rng = np.random.Generator
Cases = Iterator[dict[str, Any]]


def price(rng: Rng) -> float:
    return float(rng.choice([0.2, 0.3, 0.4, 0.7, 1.5]))


def reply_cases(rng: Rng) -> Cases:
    def case(logits: np.ndarray, tokens: Any, lengths: list[int]) -> dict[str, Any]:
        return {"logits": logits, "tokens": np.array(tokens), "lengths": np.array(lengths)}

    yield case(values(rng, (1, 3, 2)), [[1, 0, 0]], [2])
    yield case(values(rng, (2, 3, 4)), [[3, 3, 1], [2, 1, 0]], [3, 3])
    yield case(values(rng, (3, 4, 5)), [[0, 0, 0, 0], [2, 2, 0, 0], [4, 1, 1, 3]], [1, 3, 4])
    yield case(values(rng, (5, 4, 3)), rng.integers(3, size=(5, 4)), [2, 4, 1, 3, 2])
    yield case(values(rng, (2, 3, 4)) + 900, [[1, 0, 2], [3, 2, 0]], [2, 3])


MASK = "np.arange(T) < lengths[:, None]"

REPLY = Function(
    "reply_log_probs",
    cases=cornered(reply_cases, {"logits": lambda x: 20 * x}),
    probe=traced,
    oracle=lambda logits, tokens, lengths: [
        np.log(np.prod([softmax(row[t])[said[t]] for t in range(n)]))
        for row, said, n in zip(logits, tokens, lengths)
    ],
    mistakes=[
        Mistake(
            "padding-counted",
            "Your sum includes the padding. The model never chose those tokens.",
            {"chosen * real": "chosen"},
        ),
        Mistake(
            "one-too-many",
            "Your sum includes the first token of the padding. Places are counted from 0, so the "
            "last real one is at `lengths[i] - 1`.",
            {"T) <": "T) <="},
        ),
        Mistake(
            "last-token-dropped",
            "Your sum leaves out each reply's last token. It was chosen like the others, even if "
            "it is the full stop.",
            {"lengths[:, None]": "lengths[:, None] - 1"},
        ),
        Mistake(
            "zeros-as-padding",
            "You take token 0 for padding. But 0 is also a real token, and padding may look like "
            "any token: only `lengths` tells them apart.",
            {MASK: "tokens != 0"},
        ),
        Mistake(
            "mask-inverted", "You sum over the padding, and not the real tokens.", {"T) <": "T) >="}
        ),
        Mistake(
            "mean-for-sum",
            "You return the mean over a reply's tokens. Its probability is their product, so its "
            "log-probability is a sum.",
            {"real, axis=1)": "real, axis=1) / lengths"},
        ),
        Mistake(
            "raw-logits",
            "You add up the chosen logits themselves. They are not log-probabilities until they "
            "have been normalised.",
            {"log_softmax(logits)": "logits"},
        ),
        Mistake(
            "probability",
            "You return the reply's probability. The exercise asks for its logarithm.",
            {"np.sum(chosen * real, axis=1)": "np.exp(np.sum(chosen * real, axis=1))"},
        ),
        Mistake(
            "one-total",
            "You return one total for the whole batch. Each reply needs its own.",
            {"real, axis=1": "real"},
        ),
    ],
    variants=[
        """
        totals = []
        for i in range(len(tokens)):
            total = 0.0
            for t in range(lengths[i]):
                total = total + log_softmax(logits[i, t])[tokens[i, t]]
            totals.append(total)
        return anp.array(totals)
        """,
        """
        N, T = tokens.shape
        picked = log_softmax(logits)[np.arange(N)[:, None], np.arange(T), tokens]
        return np.where(np.arange(T)[None] < lengths.reshape(-1, 1), picked, 0).sum(-1)
        """,
        """
        picked = np.take_along_axis(log_softmax(logits), tokens[..., None], axis=-1)[..., 0]
        return picked.cumsum(axis=1)[np.arange(len(tokens)), lengths - 1]
        """,
    ],
)

SHARES = [1.0], [0.0, 1.0, 0.0], [0.5, 1.0, 0.2, 0.0, 0.9]


def preference_cases(rng: Rng) -> Cases:
    for shares in SHARES:
        yield {"rewards": values(rng, (len(shares), 2)), "shares": np.array(shares)}
    level = values(rng, (3, 2), -4, -1)
    level[0] = level[0, 0]
    yield {"rewards": level, "shares": np.array([1.0, 0.3, 0.0])}
    apart = values(rng, (3, 2)) + np.array([[800, 0], [0, 800], [800, 0]])
    yield {"rewards": apart, "shares": np.array([1.0, 1.0, 0.0])}


def cross_entropy(rewards: np.ndarray, shares: np.ndarray) -> float:
    logs = rewards - logsumexp(rewards, axis=1, keepdims=True)
    return -(shares @ logs[:, 0] + (1 - shares) @ logs[:, 1]) / len(shares)


SUM_FOR_MEAN = "Your result is the sum over the pairs. It should be the mean."
FIRST_WINS = (
    "You treat the first reply of every pair as the winner. `shares` says how much of the vote it "
    "really got."
)

PREFERENCE = Function(
    "preference_loss",
    cases=preference_cases,
    probe=traced,
    oracle=cross_entropy,
    mistakes=[
        Mistake(
            "swapped",
            "Your loss is small when the reply that lost has the higher reward. `shares` is the "
            "vote for the first reply, and −log σ(d) falls as d rises.",
            {"rewards[:, 0] - rewards[:, 1]": "rewards[:, 1] - rewards[:, 0]"},
        ),
        Mistake(
            "likelihood",
            "That is the log-likelihood, which we want to rise. The loss is its negative.",
            {"np.mean": "-np.mean"},
        ),
        Mistake("sum-for-mean", SUM_FOR_MEAN, {"np.mean": "np.sum"}),
        Mistake(
            "first-always-wins",
            FIRST_WINS,
            "return np.mean(np.logaddexp(0, rewards[:, 1] - rewards[:, 0]))",
        ),
        Mistake(
            "second-term-missing",
            "You count only the votes for the first reply. Those for the second have a term too.",
            {" + (1 - shares) * np.logaddexp(0, d)": ""},
        ),
        Mistake(
            "overflow",
            "Your formula is right, but with a large difference an exponential overflows, or σ "
            "rounds to 0 or 1. Get log σ from `np.logaddexp`, without computing σ.",
            """
            p = 1 / (1 + np.exp(rewards[:, 1] - rewards[:, 0]))
            return -np.mean(shares * np.log(p) + (1 - shares) * np.log(1 - p))
            """,
        ),
    ],
    variants=[
        """
        total = 0
        for i in range(len(shares)):
            a, b = rewards[i, 0], rewards[i, 1]
            total = total + np.logaddexp(a, b) - shares[i] * a - (1 - shares[i]) * b
        return total / len(shares)
        """,
        """
        logs = log_softmax(rewards)
        return -(shares * logs[:, 0] + (1 - shares) * logs[:, 1]).mean()
        """,
    ],
)


def best_by_search() -> tuple[float, float]:
    def shortfall(p: float) -> float:
        return 0.5 * rel_entr([p, 1 - p], [0.1, 0.9]).sum() - p

    found = minimize_scalar(shortfall, bounds=(0, 1))
    return found.x, -found.fun


TIMES_BETA = "You multiply the reward by β. A higher price should tilt the reference less."

BY_HAND = Answer(
    "two_replies_by_hand",
    oracle=best_by_search,
    mistakes=[
        Mistake("times-beta", TIMES_BETA, {"1 / 0.5": "1 * 0.5"}),
        Mistake(
            "no-charge",
            "The probability is right, but your objective is the expected reward alone. J also "
            "charges for the divergence.",
            {"0.5 * math.log(Z)": "weight / Z"},
        ),
        Mistake(
            "no-beta",
            "The probability is right, but your objective is log Z, without its factor.",
            {"0.5 * math.log": "math.log"},
        ),
        Mistake(
            "no-reference",
            "That is a softmax of the rewards alone. Each weight also has the reference's "
            "probability as a factor.",
            {"0.1 * ": "", "+ 0.9": "+ 1"},
        ),
    ],
    variants=[
        "return 0.451, 0.247",
        """
        p = 1 / (1 + 9 * np.exp(-2))
        return [p, p - 0.5 * (p * np.log(p / 0.1) + (1 - p) * np.log((1 - p) / 0.9))]
        """,
    ],
)


def tilt_cases(rng: Rng) -> Iterator[Case | dict[str, Any]]:
    def case(reference: np.ndarray, rewards: np.ndarray, beta: float) -> dict[str, Any]:
        return {"reference": reference, "rewards": rewards, "beta": beta}

    yield case(distribution(rng, (1, 2)), values(rng, (1, 2), -1, 1), 0.7)
    yield case(distribution(rng, (2, 3)), values(rng, (2, 3), -2, -0.1), price(rng))
    yield case(distribution(rng, (3, 5), zeros=1), 1.0 * (np.eye(3, 5) == 0), price(rng))
    far = values(rng, (2, 4), -0.5, 0.5) + np.array([[300], [-300]])
    yield case(distribution(rng, (2, 4)), far, 0.2)
    yield case(distribution(rng, (4, 2)), far.T, 0.3)
    never = np.pad(distribution(rng, (1, 2)), [(0, 0), (1, 0)])
    tempting = values(rng, (1, 3), -0.5, 0.5) + np.array([300, 0, 0])
    yield Case(case(never, tempting, 0.3), "the reference never writes the best reply")


UNMASKED = {"np.where(reference > 0, rewards, -np.inf)": "rewards"}

TILTED = Function(
    "tilted_policy",
    cases=cornered(
        tilt_cases,
        {
            "reference": np.array([[1e-12, 0.4, 0.6]]),
            "rewards": np.array([[0.55, 0, 0.01]]),
            "beta": 0.02,
        },
    ),
    oracle=lambda reference, rewards, beta: softmax(
        np.ma.log(reference).filled(-np.inf) + rewards / beta, axis=1
    ),
    mistakes=[
        Mistake("times-beta", TIMES_BETA, {"/ beta": "* beta"}),
        Mistake(
            "no-reference",
            "That is a softmax of the rewards alone. A reply that the reference seldom writes "
            "should stay rarer than an equally good one that it often writes.",
            UNMASKED | {"reference * ": ""},
        ),
        Mistake(
            "reference-as-logits",
            "You use the reference's probabilities as if they were logarithms. They multiply the "
            "exponential, and do not go inside it.",
            UNMASKED | {"reference * ": "np.exp(reference) * "},
        ),
        Mistake(
            "one-total",
            "Your probabilities sum to 1 over the whole array. Each prompt has a Z of its own.",
            {"max(axis=1, keepdims=True)": "max()", "sum(axis=1, keepdims=True)": "sum()"},
        ),
        Mistake(
            "overflow",
            "Your formula is right, but the exponentials overflow or vanish when r/β is far from "
            "0. Shift each row by its own largest reward first.",
            {"(possible - best)": "rewards"},
        ),
        Mistake(
            "one-shift",
            "All the weights of one row have vanished. A shift that suits one prompt need not suit "
            "another, so give each row its own.",
            {"max(axis=1, keepdims=True)": "max()"},
        ),
        Mistake(
            "impossible-best",
            "You get nan when a row's highest reward belongs to a reply that the reference never "
            "writes. Leave such replies out, both of the shift and of the exponentials.",
            UNMASKED,
        ),
        Mistake(
            "padded-reference",
            "A reply that the reference never writes gets some probability. A small constant in "
            "place of its 0 is outweighed by a large enough reward.",
            "return np.exp(log_softmax(np.log(reference + 1e-12) + rewards / beta))",
        ),
    ],
    variants=[
        "return np.exp(log_softmax(np.log(reference) + rewards / beta))",
        """
        rows = []
        for probs, paid in zip(reference, rewards):
            top = max(r for p, r in zip(probs, paid) if p > 0)
            weights = [p * math.exp((r - top) / beta) if p else 0 for p, r in zip(probs, paid)]
            rows.append([w / sum(weights) for w in weights])
        return rows
        """,
    ],
)


def moment_cases(rng: Rng) -> Cases:
    yield {"policy": np.array([0.8, 0.2]), "reference": np.array([0.4, 0.6])}
    for n in (4, 5, 8):
        yield {"policy": distribution(rng, n), "reference": distribution(rng, n)}
    same = distribution(rng, 4)
    yield {"policy": same, "reference": same.copy()}


def moments_of_a_population(policy: np.ndarray, reference: np.ndarray) -> tuple[Any, Any]:
    """A hundred replies, in the policy's exact proportions."""
    ratios = np.repeat(reference / policy, np.rint(100 * policy).astype(int))
    k = [-np.log(ratios), 0.5 * np.log(ratios) ** 2, ratios - 1 - np.log(ratios)]
    return np.mean(k, axis=1), np.std(k, axis=1)


MOMENTS = Function(
    "kl_estimator_moments",
    cases=cornered(
        moment_cases, {"policy": np.array([0.99, 0.01]), "reference": np.array([0.005, 0.995])}
    ),
    oracle=moments_of_a_population,
    mistakes=[
        Mistake(
            "ratio-inverted",
            "Your log-ratio is upside down. It is positive for a reply that the policy writes more "
            "often than the reference does.",
            {"policy / reference": "reference / policy"},
        ),
        Mistake(
            "unweighted",
            "You give every reply the same weight. They are drawn from `policy`.",
            {
                "k @ policy": "k.mean(axis=1)",
                "np.sqrt((k - means[:, None]) ** 2 @ policy)": "k.std(axis=1)",
            },
        ),
        Mistake(
            "spread-unweighted",
            "The means are right, but your standard deviations give every reply the same weight.",
            {"np.sqrt((k - means[:, None]) ** 2 @ policy)": "k.std(axis=1)"},
        ),
        Mistake(
            "drawn-from-reference",
            "You weight the replies by the reference. It is the policy that writes them.",
            {"k @ policy": "k @ reference", "2 @ policy": "2 @ reference"},
        ),
        Mistake(
            "variance",
            "The means are right, but you return variances in place of standard deviations.",
            {"np.sqrt": ""},
        ),
        Mistake(
            "not-centred",
            "The means are right, but your spreads are measured from 0. Measure each from its "
            "estimator's own mean.",
            {"(k - means[:, None])": "k"},
        ),
        Mistake(
            "exponent-sign",
            "Your third estimator has the wrong sign in its exponent. The term whose mean is 1 is "
            "the reference's probability over the policy's.",
            {"exp(-ell)": "exp(ell)"},
        ),
        Mistake("no-half", "Your second estimator is twice too large.", {"ell**2 / 2": "ell**2"}),
    ],
    variants=[
        """
        means, stds = [], []
        for k in (lambda x: x, lambda x: x * x / 2, lambda x: x + math.exp(-x) - 1):
            found = [k(math.log(p) - math.log(q)) for p, q in zip(policy, reference)]
            means.append(sum(p * x for p, x in zip(policy, found)))
            stds.append(sum(p * (x - means[-1]) ** 2 for p, x in zip(policy, found)) ** 0.5)
        return means, stds
        """,
        """
        x = np.log(policy) - np.log(reference)
        k = np.stack([x, 0.5 * x * x, x + reference / policy - 1], axis=1)
        means = np.average(k, axis=0, weights=policy)
        return means, np.sqrt(np.average(k * k, axis=0, weights=policy) - means**2)
        """,
    ],
)


def rloo_cases(rng: Rng) -> Cases:
    verdicts = np.array([[1, 0, 0, 1], [1, 1, 1, 1], [0, 0, 1, 0]], dtype=float)
    for rewards in (values(rng, (1, 2)), values(rng, (2, 3), -4, -1), verdicts):
        yield {"rewards": rewards, "log_ratios": values(rng, rewards.shape), "beta": price(rng)}
    yield {"rewards": values(rng, (4, 3)), "log_ratios": values(rng, (4, 3)), "beta": 0.0}


def mean_leads(rewards: np.ndarray, log_ratios: np.ndarray, beta: float) -> np.ndarray:
    """Each reply's mean lead over its rivals."""
    leads = [x[:, :, None] - x[:, None] for x in (rewards, log_ratios)]
    return (leads[0] - beta * leads[1]).sum(axis=2) / (rewards.shape[1] - 1)


RLOO = Function(
    "rloo_advantages",
    cases=cornered(
        rloo_cases,
        {"rewards": cancelling, "beta": 0.0},
        {"rewards": magnified, "log_ratios": magnified, "beta": 0.3},
    ),
    oracle=mean_leads,
    mistakes=[
        Mistake(
            "own-mean",
            "Your baseline is the mean of the whole group, which includes the reply itself.",
            "f = rewards - beta * log_ratios\nreturn f - f.mean(axis=1, keepdims=True)",
        ),
        Mistake(
            "divided-by-n",
            "You divide the others' sum by N. How many others are there?",
            {"[1] - 1)": "[1])"},
        ),
        Mistake(
            "across-prompts",
            "Your baseline mixes the replies to all the prompts. Each row is a group of its own.",
            {"axis=1, keepdims=True": "", "rewards.shape[1]": "rewards.size"},
        ),
        Mistake(
            "paid-for-straying",
            "You add the log-ratio to the reward, which pays the policy to leave the reference.",
            {"rewards - beta": "rewards + beta"},
        ),
        Mistake(
            "no-charge",
            "Your advantages ignore the log-ratios. It is the charged rewards that are compared.",
            {" - beta * log_ratios": ""},
        ),
        Mistake(
            "baseline-uncharged",
            "Your baseline is the mean of the others' plain rewards. They are charged too.",
            {"charged.sum(axis=1, keepdims=True) - charged": "rewards.sum(1)[:, None] - rewards"},
        ),
    ],
    variants=[
        """
        M, N = rewards.shape
        result = np.zeros((M, N))
        for m in range(M):
            f = rewards[m] - beta * log_ratios[m]
            for i in range(N):
                result[m, i] = f[i] - np.mean([f[j] for j in range(N) if j != i])
        return result
        """,
        """
        f, n = rewards - beta * log_ratios, len(rewards[0])
        return (f.T - f.mean(axis=1)).T * n / (n - 1)
        """,
    ],
)


def tuning_cases(rng: Rng) -> Iterator[Case]:
    """The state is the last token, or at first the prompt's own row."""
    starts, successors = np.array([0, 3]), np.tile(np.arange(3), (4, 1))
    for rounds, beta in [(1, price(rng)), (2, price(rng)), (6, price(rng)), (4, 0.0)]:
        luck = rng.random((2, 5, 3)).round(3)
        # In each group, one reply opens with the first token and one with the last.
        luck[:, :2, 0] = 0.001, 0.999
        worth, alpha = values(rng, 3), float(rng.choice([0.6, 0.8]))
        arguments = {
            "reference": values(rng, (4, 3), -1, 1),
            "write": partial(roll_out, starts, successors, luck),
            "reward": partial(token_rewards, worth),
            "beta": beta,
            "descend": partial(plain_descent, alpha),
            "rounds": rounds,
        }
        yield Case(arguments, f"tokens are worth {worth}, and `descend` has the step size {alpha}")


def tuned_by_scores(reference: np.ndarray, write: Any, reward: Any, *rest: Any) -> np.ndarray:
    """With lesson 2's formula for the score, token by token."""
    beta, descend, rounds = rest
    theta = reference
    for _ in range(rounds):
        replies, now, then = write(theta), softmax(theta, axis=1), softmax(reference, axis=1)
        ratios = np.zeros(replies.lengths.shape)
        scores = np.zeros((*ratios.shape, *theta.shape))
        for i in np.ndindex(ratios.shape):
            for s, a in zip(replies.states[i], replies.tokens[i][: replies.lengths[i]]):
                ratios[i] += np.log(now[s, a] / then[s, a])
                scores[i][s] += np.eye(3)[a] - now[s]
        leads = mean_leads(reward(replies), ratios, beta)
        theta = descend(theta, -np.tensordot(leads, scores) / leads.size)
    return theta


TUNE = Function(
    "fine_tune",
    cases=tuning_cases,
    oracle=tuned_by_scores,
    mistakes=[
        Mistake(
            "sign",
            "Your steps make the better replies less likely. `descend` goes against the gradient "
            "that it is given, so the loss needs its minus sign.",
            {"-np.mean": "np.mean"},
        ),
        Mistake(
            "sum-for-mean",
            "Your loss is the sum over the replies. It should be their mean.",
            {"np.mean": "np.sum"},
        ),
        Mistake(
            "advantages-traced",
            "Your gradient also passes through the log-ratios inside the advantages. Compute the "
            "advantages outside the function that you differentiate.",
            {
                "    return -np.mean(advantages": (
                    "    ratios = log_probs(theta, replies) - log_probs(reference, replies)\n"
                    "    advantages = rloo_advantages(reward(replies), ratios, beta)\n"
                    "    return -np.mean(advantages"
                )
            },
        ),
        Mistake(
            "reference-writes",
            "All your replies are the reference's. REINFORCE needs fresh ones from the current "
            "policy in every round.",
            {"write(theta)": "write(reference)"},
        ),
        Mistake(
            "no-charge",
            "Nothing holds your policy near the reference: it learns as if every log-ratio were 0. "
            "Compare the current model with the one that you started from.",
            {"log_probs(reference": "log_probs(theta"},
        ),
        Mistake(
            "ratio-inverted",
            "Your log-ratios have the wrong sign, so the policy is paid to leave the reference.",
            {"log_ratios, beta": "-log_ratios, beta"},
        ),
        Mistake(
            "no-reference",
            "You charge for the policy's log-probability alone. The log-ratio subtracts the "
            "reference's.",
            {" - log_probs(reference, replies)": ""},
        ),
        Mistake(
            "step-not-kept",
            "You return the reference unchanged. `descend` returns new parameters, and leaves the "
            "old ones as they are.",
            {"theta = descend": "descend"},
        ),
    ],
    variants=[
        """
        theta = reference.copy()
        for i in range(rounds):
            y = write(theta)
            psi = rloo_advantages(reward(y), log_probs(theta, y) - log_probs(reference, y), beta)
            g = grad(lambda t: (log_probs(t, y) * psi).sum())(theta)
            theta = descend(theta, -g / np.size(psi))
        return theta
        """,
        """
        if rounds == 0:
            return reference
        theta = fine_tune(reference, write, reward, beta, descend, rounds - 1)
        y = write(theta)
        f = reward(y) + beta * (log_probs(reference, y) - log_probs(theta, y))
        M, N = f.shape
        def loss(t):
            logs = log_probs(t, y)
            return sum((f[m].mean() - f[m, i]) * logs[m, i] for m in range(M) for i in range(N))
        return descend(theta, grad(loss)(theta) / (M * (N - 1)))
        """,
    ],
)


def dpo_cases(rng: Rng) -> Cases:
    for shares in SHARES:
        logs, before = values(rng, (2, len(shares), 2), -6, -0.8)
        before[0, 0] -= 6  # so that the two implicit rewards of the first pair cannot be equal
        data = {"logs": logs, "reference_logs": before.round(1), "shares": np.array(shares)}
        yield data | {"beta": price(rng)}
    yield data | {"reference_logs": logs.copy(), "beta": price(rng)}


def dpo_by_pairs(logs: np.ndarray, before: np.ndarray, shares: np.ndarray, beta: float) -> float:
    margins = beta * (np.diff(before) - np.diff(logs))[:, 0]
    return -statistics.mean(
        w * log_expit(d) + (1 - w) * log_expit(-d) for w, d in zip(shares, margins)
    )


DPO = Function(
    "dpo_loss",
    cases=cornered(
        dpo_cases,
        {"logs": magnified, "beta": 0.7},
        {"logs": lambda x: x - 60, "reference_logs": lambda x: x - 60},
    ),
    probe=traced,
    oracle=dpo_by_pairs,
    mistakes=[
        Mistake(
            "no-reference",
            "Your rewards ignore the reference. A reply's implicit reward says how much likelier "
            "it has become, and not how likely it is.",
            {"(logs - reference_logs)": "logs"},
        ),
        Mistake(
            "inverted",
            "Your loss is small when the reply that lost has become likelier. Check the order of "
            "each subtraction.",
            {"logs - reference_logs": "reference_logs - logs"},
        ),
        Mistake("no-beta", "Your implicit rewards lack the factor β.", {"beta * ": ""}),
        Mistake(
            "over-beta",
            "You divide the log-ratio by β. That is what is done to the reward in π*; solved for "
            "the reward, the formula multiplies.",
            {"beta * ": "1 / beta * "},
        ),
        Mistake(
            "beta-outside",
            "You multiply the finished loss by β. It belongs to the rewards, inside σ.",
            {"beta * ": "", "return ": "return beta * "},
        ),
        Mistake(
            "ratio-of-logs",
            "You divide one log-probability by the other. The logarithm of a ratio is a "
            "difference.",
            {"logs - reference_logs": "logs / reference_logs"},
        ),
        Mistake("first-always-wins", FIRST_WINS, {"implicit, shares": "implicit, 1 + 0 * shares"}),
    ],
    variants=[
        """
        total = 0
        for i, w in enumerate(shares):
            d = beta * (logs[i, 0] - logs[i, 1] - reference_logs[i, 0] + reference_logs[i, 1])
            total = total + w * np.logaddexp(0, -d) + (1 - w) * np.logaddexp(0, d)
        return total / len(shares)
        """,
        "return preference_loss(beta * reference_logs - beta * logs, 1 - shares)",
    ],
)


def grpo_cases(rng: Rng) -> Cases:
    yield {"rewards": np.array([[1.0, 0, 0], [1, 1, 0]]), "eps": 0.01}
    yield {"rewards": values(rng, (3, 4), -4, -1), "eps": 0.1}
    yield {"rewards": values(rng, (4, 2)), "eps": 0.001}
    verdicts = [[1.0] * 5, rng.permutation([1, 1, 0, 0, 0]), [0] * 5]
    yield {"rewards": np.array(verdicts), "eps": 0.0001}


def shrunken_z_scores(rewards: np.ndarray, eps: float) -> list[Any]:
    spreads = map(statistics.pstdev, rewards.tolist())
    return [zscore(row) * s / (s + eps) if s else 0 * row for row, s in zip(rewards, spreads)]


ONE_MEAN = {"mean(axis=1, keepdims=True)": "mean()"}
EPS_OUTSIDE = {"(rewards.std(axis=1, keepdims=True) + eps)": "rewards.std(1)[:, None] + eps"}

GRPO = Function(
    "grpo_advantages",
    cases=cornered(grpo_cases, {"rewards": magnified}, {"rewards": lambda x: x / 100, "eps": 0.1}),
    oracle=shrunken_z_scores,
    mistakes=[
        Mistake(
            "both-bugs",
            "Both bugs are still there. With which rewards is a reply compared, and what happens "
            "when a group's rewards are all equal?",
            ONE_MEAN | EPS_OUTSIDE,
        ),
        Mistake(
            "one-mean",
            "The division is safe now, but you still subtract the mean of all the prompts. A poor "
            "reply to an easy prompt then looks good.",
            ONE_MEAN,
        ),
        Mistake(
            "eps-outside",
            "The mean is right now, but ε is still added after the division, where it cannot save "
            "a group of equal rewards from 0/0.",
            EPS_OUTSIDE,
        ),
        Mistake(
            "one-spread",
            "You divide by the standard deviation of all the rewards. Each group has its own.",
            {"std(axis=1, keepdims=True)": "std()"},
        ),
        Mistake(
            "sample-std",
            "Your standard deviation divides by N − 1. Some libraries' does, but this exercise "
            "asks for NumPy's default.",
            {"std(axis=1": "std(ddof=1, axis=1"},
        ),
    ],
    variants=[
        "return [[(r - np.mean(row)) / (np.std(row) + eps) for r in row] for row in rewards]",
        """
        d = rewards.T - rewards.sum(axis=1) / rewards.shape[1]
        return (d / (eps + np.sqrt((d * d).mean(axis=0)))).T
        """,
    ],
)


def weight_cases(rng: Rng) -> Cases:
    for n, low, high in [(3, 0.1, 0.4), (2, 0.1, 0.4), (5, 0.6, 0.9), (8, 0.02, 0.1)]:
        yield {"p": round(rng.uniform(low, high), 2), "n": n}
    yield {"p": 0.5, "n": 4}


def weight_over_all_groups(p: float, n: int) -> float:
    """For a coin whose parameter is p itself, so that the true gradient is 1."""
    groups = np.array([*product((0, 1), repeat=n)])[1:-1]
    estimates = (zscore(groups, axis=1) * np.where(groups, 1 / p, -1 / (1 - p))).mean(axis=1)
    return np.where(groups, p, 1 - p).prod(axis=1) @ estimates


WEIGHT = Function(
    "grpo_prompt_weight",
    cases=cornered(weight_cases, {"p": 0.005, "n": 8}),
    oracle=weight_over_all_groups,
    mistakes=[
        Mistake(
            "large-groups",
            "That is the limit for very large groups, where q is p. In a group of n, q varies, and "
            "the factor must be averaged over its values.",
            "return 1 / math.sqrt(p * (1 - p))",
        ),
        Mistake(
            "one-way",
            "You count only one way for k of the replies to be right. Any k of the n will do.",
            {"math.comb(n, k) * ": ""},
        ),
        Mistake(
            "counts-for-shares",
            "Your weight is n times too large. q is the share of the group that is right, and not "
            "the number.",
            {") / n": ")"},
        ),
        Mistake(
            "spread-only",
            "That is the group's expected standard deviation. The factor has a denominator too.",
            {" / (p * (1 - p))": ""},
        ),
        Mistake(
            "no-root",
            "You average q(1 − q) without its root. That gives the weight for advantages that are "
            "not divided by anything.",
            {"math.sqrt(k * (n - k)) / n": "k * (n - k) / n**2"},
        ),
        Mistake(
            "brackets",
            "You divide by p and then multiply by 1 − p. Both belong in the denominator.",
            {"(p * (1 - p))": "p * (1 - p)"},
        ),
    ],
    variants=[
        """
        chances = np.ones(1)
        for _ in range(n):
            chances = np.convolve(chances, [1 - p, p])
        q = np.linspace(0, 1, n + 1)
        return chances @ np.sqrt(q * (1 - q)) / p / (1 - p)
        """,
        """
        return sum(
            math.comb(n, k) * p ** (k - 1) * (1 - p) ** (n - k - 1) * (k / n * (1 - k / n)) ** 0.5
            for k in range(1, n)
        )
        """,
    ],
)
