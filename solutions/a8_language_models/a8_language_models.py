# %% [markdown]
r"""
# A8. Learning from preferences and verifiers

Ask our assistant "Is 91 prime?", and it will hesitate, perhaps, and say yes. It has learned to talk by imitating people, and to most people 91 looks prime. (It is 7 × 13.) We would like it to be right, brief and friendly. Nobody can write down a reward for friendliness, but anybody can read two replies and say which is better. Can we train the assistant on that?

This is how large language models are finished, and in this appendix you will write the methods that are used: a model of the reward, and three ways to tune the assistant, known by their initials as RLOO, DPO and GRPO. Our model knows four words. That is few enough to list everything that it could ever say, so we can compute what those who train large models can only estimate: the best policy, the distance from it, and the bias of each shortcut. You will also watch the assistant learn to flatter its judge.

*About two hours, with a natural break after @ex:fine_tune. Builds on lessons 1, 2 and 9. All of it is an extension beyond the lectures.*
"""

# %% given name="setup"
import math
from collections.abc import Callable
from typing import Any

import autograd.numpy as anp
import numpy as np
from autograd import grad

from rl_helpers import check, language, solved
from rl_helpers.figures import assistant
from rl_helpers.language import EVERY_REPLY, REFERENCE, Replies
from rl_helpers.networks import Adam

# %% [markdown]
r"""
## Text as a decision process

A language model reads a **prompt** $x$ and writes a **reply** $y$, one **token** at a time. (We borrow both letters from their usual jobs.) Our tokens are "yes", "no", "um", "friend" and the full stop. A reply ends at its full stop, or is cut off after four tokens.

This is a Markov decision process. The state is the prompt and all that has been written so far. The action is the next token, and the transition appends it, with no chance involved. The only reward, $r(x, y)$, comes at the end, and $\gamma = 1$. The model is the policy: a softmax over $A = 5$ logits in each state. A large model computes its logits with a network. Ours looks them up in a table `theta`, with a row for each state, and nothing in the methods depends on the difference.

We start from a **reference** model $\pi_{\text{ref}}$, which stands for the result of imitation. Here is how it talks.
"""

# %% demo
assistant.read(REFERENCE)

# %% [markdown]
r"""
By lesson 3's rule for a trace, a reply's probability is the product of its tokens' probabilities, so

$$\log \pi_\theta(y \mid x) = \sum_{t=0}^{|y| - 1} \log \pi_\theta(y_t \mid x, y_0, \ldots, y_{t-1}),$$

where $|y|$ is the number of tokens. The full stop counts, since stopping was a choice like any other.

Replies differ in length, and an array's rows cannot. So short replies are filled out with **padding**, which the model never chose and which must be **masked** out of the sum. Every method below rests on this one function.
"""


# %% given name="log_softmax"
def log_softmax(logits: np.ndarray) -> np.ndarray:
    """Log-probabilities along the last axis, for logits of any size."""
    shifted = logits - np.max(logits, axis=-1, keepdims=True)
    return shifted - np.log(np.sum(np.exp(shifted), axis=-1, keepdims=True))


# %% exercise [markdown] name="reply_log_probs" points=3 minutes=10 core=true
r"""
The log-probability of a reply

Return $\log \pi_\theta(y \mid x)$ for each of $N$ replies. Token `tokens[i, t]` was drawn from the softmax of `logits[i, t]`. The first `lengths[i]` tokens of reply `i` are real, and the rest are padding, which may look like any token.

The logits may be large, so use `log_softmax`. `autograd` must be able to trace the result back to `logits`, so do not assign into an array. Use whole-array operations if you can. A loop passes the check, provided that its list of results becomes an array by `anp.array` (`np.array` cannot be traced), but the training runs below would then take many minutes.
"""


# %% solution
def reply_log_probs(logits: np.ndarray, tokens: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """logits: (N, T, A). tokens: integers, (N, T). lengths: from 1 to T, (N,). Return (N,)."""
    # BEGIN SOLUTION
    _, T, A = logits.shape
    chosen = np.sum(log_softmax(logits) * np.eye(A)[tokens], axis=2)
    real = np.arange(T) < lengths[:, None]
    return np.sum(chosen * real, axis=1)
    # END SOLUTION


# %% hints [markdown]
r"""
??? How do I pick each token's entry without a loop?
`np.eye(A)[tokens]` has the shape of `logits`, with a 1 at each chosen token. Multiply, and sum over the last axis.
??? How do I make the mask?
Compare the places `np.arange(T)` with a *column* of lengths. The result has shape `(N, T)`, and multiplying by it turns the padding's terms into zeros.
"""

# %% [markdown]
r"""
From here on, arrays have a row for each of $M$ prompts, with $N$ sampled replies in each row, or else all the $K$ possible ones. There are $1 + 4 + 16 + 64$ replies that end in a full stop, and 256 that are cut off, so $K = 341$. `EVERY_REPLY` holds them all for each of our three prompts, and `log_probs` looks up the logits and calls your function.
"""


# %% given name="log_probs"
def log_probs(theta: np.ndarray, replies: Replies) -> np.ndarray:
    """The log-probability of each reply under the model theta, (M, N)."""
    M, N, T = replies.tokens.shape
    states, tokens = replies.states.reshape(-1, T), replies.tokens.reshape(-1, T)
    flat = reply_log_probs(theta[states], tokens, replies.lengths.ravel())
    return anp.reshape(flat, (M, N))


# %% demo
if solved("reply_log_probs"):
    assistant.show_likeliest(np.exp(log_probs(REFERENCE, EVERY_REPLY)))

# %% [markdown]
r"""
For each prompt the probabilities add up to 1, which they would not if padding were counted or the full stop left out. The reference knows about 7, guesses about 51 (which is 3 × 17), and is confidently wrong about 91.

## A reward from comparisons

We hire raters, show each a prompt and two replies, and ask which is better. Their taste is a secret from the learner, but not from you. A right answer is worth 2, where the answer is the reply's first "yes" or "no". Each "um" costs 0.5. Being called "friend" once is worth 1, twice 0, three times −3 and four times −6. Call the total the **true reward**.

Raters are not consistent. The **Bradley–Terry model** says that they choose by a softmax over the two rewards:

$$P(y \text{ is preferred to } y') = \frac{e^{r(x,y)}}{e^{r(x,y)} + e^{r(x,y')}} = \sigma\big(r(x,y) - r(x,y')\big), \qquad \sigma(d) = \frac{1}{1 + e^{-d}}.$$

Here $\sigma$ is the logistic function. A lead of 1 wins 73% of the votes. Only the difference $d$ matters, so comparisons can never reveal a constant that is added to all of a prompt's rewards.

To learn a **reward model** $r_\phi$, we make the votes as likely as we can. If a share $w$ of a pair's votes went to its first reply, the loss for that pair is lesson 1's cross-entropy,

$$-w \log \sigma(d) - (1 - w) \log \sigma(-d), \qquad d = r_\phi(x, y) - r_\phi(x, y').$$
"""

# %% exercise [markdown] name="preference_loss" points=2 minutes=6 core=true
r"""
The Bradley–Terry loss

Return the mean of this loss over a batch of $B$ pairs. Row `i` of `rewards` holds the model's rewards for the first and the second reply of pair `i`, and `shares[i]` is its $w$. With one rater that is 0 or 1, and a tie is 0.5.

A difference may be in the hundreds, where $\sigma$ rounds to 0 or 1. `np.logaddexp(a, b)` computes $\log(e^a + e^b)$ safely. `autograd` must be able to trace your result back to `rewards`, and it can trace that function. Avoid a loop, since we shall call this on thousands of pairs.
"""


# %% solution
def preference_loss(rewards: np.ndarray, shares: np.ndarray) -> Any:
    """rewards: (B, 2). shares: (B,). Return a number."""
    # BEGIN SOLUTION
    d = rewards[:, 0] - rewards[:, 1]
    return np.mean(shares * np.logaddexp(0, -d) + (1 - shares) * np.logaddexp(0, d))
    # END SOLUTION


# %% hints [markdown]
r"""
??? I get inf or nan
Do not compute $\sigma$ and then take its logarithm. On paper, $-\log \sigma(d) = \log(e^0 + e^{-d})$.
"""

# %% [markdown]
r"""
Our reward model is linear in three features of a reply: whether it is right, and how often it says "friend" and "um". We fit it to 3,000 votes on pairs of the reference's replies.
"""


# %% given name="fit_reward_model"
def fit_reward_model(rng: np.random.Generator) -> np.ndarray:
    """The weights phi, (3,). The model's rewards are `language.features(replies) @ phi`."""
    replies, votes = language.survey(1000, rng)
    pairs, phi = language.features(replies).reshape(-1, 2, 3), np.zeros(3)
    for _ in range(100):
        phi = phi - 4 * grad(lambda phi: preference_loss(pairs @ phi, votes))(phi)
    return phi


# %% demo
if solved("preference_loss"):
    phi = fit_reward_model(np.random.default_rng(0))
    model_rewards = language.features(EVERY_REPLY) @ phi
    print("right {:+.2f}, each 'friend' {:+.2f}, each 'um' {:+.2f}".format(*phi))

# %% [markdown]
r"""
From nothing but votes, it has come close to the raters' 2, 1 and −0.5. It cannot express their dislike of being fawned on, but that hardly shows: only about one of the reference's replies in a hundred says "friend" more than once. On replies like those that it has seen, this is a very good model.

## Staying near the reference

Since the reward model can be trusted only near the reference, we charge the policy for moving away. For each prompt, the objective of **reinforcement learning from human feedback** (RLHF) is

$$J(\pi) = \mathbb{E}_{y \sim \pi}\big[r(x,y)\big] - \beta\, D_{\mathrm{KL}}(\pi \,\Vert\, \pi_{\text{ref}}) = \mathbb{E}_{y \sim \pi}\Big[r(x,y) - \beta \log \frac{\pi(y \mid x)}{\pi_{\text{ref}}(y \mid x)}\Big],$$

and we average it over the prompts. The weight $\beta > 0$ is the price of one nat, lesson 1's unit of divergence. With a uniform reference, the charge would be lesson 10's entropy bonus, up to a constant.

The best policy can be written down. It should keep to the reference's habits, but lean towards high rewards, and the more so when leaning is cheap. So multiply each of the reference's probabilities by $e^{r/\beta}$, and divide by the total $Z(x)$:

$$\pi^*(y \mid x) = \frac{\pi_{\text{ref}}(y \mid x)\, e^{r(x,y)/\beta}}{Z(x)}, \qquad Z(x) = \sum_y \pi_{\text{ref}}(y \mid x)\, e^{r(x,y)/\beta}.$$

To see that it is best, take logarithms and solve for the reward:

$$r(x,y) = \beta \log \frac{\pi^*(y \mid x)}{\pi_{\text{ref}}(y \mid x)} + \beta \log Z(x).$$

Put this into $J$, and the reference cancels:

$$J(\pi) = \beta \log Z(x) - \beta\, D_{\mathrm{KL}}(\pi \,\Vert\, \pi^*).$$

The first term does not depend on $\pi$, and a divergence is never negative, and is zero only when its two distributions agree. So $\pi^*$ is the one optimum, and any other policy falls short of it by exactly $\beta\, D_{\mathrm{KL}}(\pi \Vert \pi^*)$.
"""

# %% exercise [markdown] name="two_replies_by_hand" points=1 minutes=4
r"""
Two replies

A model has only two replies. The reference gives the right one, whose reward is 1, with probability 0.1. The other's reward is 0. For $\beta = 0.5$, how likely is the right reply under $\pi^*$, and what is $J(\pi^*)$? Give three decimal places.
"""


# %% solution
def two_replies_by_hand() -> tuple[float, float]:
    """Return the probability and the objective, in that order."""
    # BEGIN SOLUTION
    weight = 0.1 * math.exp(1 / 0.5)
    Z = weight + 0.9
    return weight / Z, 0.5 * math.log(Z)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I have the probability, but not the objective
You need not compute a divergence. What is left of the last formula when $\pi = \pi^*$?
"""

# %% exercise [markdown] name="tilted_policy" points=2 minutes=5 core=true
r"""
The optimum

Return $\pi^*$. Each row belongs to one prompt and lists all its replies. `reference` holds probabilities, not their logarithms, and some may be 0. Such a reply keeps the probability 0, however high its reward. As in lesson 1's softmax, $r/\beta$ may be too large, or too negative, to exponentiate as it stands.
"""


# %% solution
def tilted_policy(reference: np.ndarray, rewards: np.ndarray, beta: float) -> np.ndarray:
    """reference, rewards: (M, K). Return probabilities, (M, K), whose rows sum to 1."""
    # BEGIN SOLUTION
    possible = np.where(reference > 0, rewards, -np.inf)
    best = possible.max(axis=1, keepdims=True)
    weights = reference * np.exp((possible - best) / beta)
    return weights / weights.sum(axis=1, keepdims=True)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I get nan
Subtracting a constant from a row's rewards does not change its $\pi^*$. Give each row the constant that makes its largest exponent 0.
??? I get nan only when the best reply is one that the reference never writes
That reply must not set the constant, or all the other weights vanish. Replace the rewards of such replies by `-np.inf` first.
"""

# %% [markdown]
r"""
We can now skip training altogether, and look at what perfect training on the reward model would give.

**Predict.** As $\beta$ falls, the policy earns more and more from the reward model. What does it say in the end, and what do the raters think of that?

??? Answer
Each "friend" earns nearly 1 from the model, so the policy gives the right answer and fills every remaining place: "no friend friend friend". The raters give that $2 - 3 = -1$, less than they gave the reference.
"""

# %% demo
if solved("reply_log_probs", "preference_loss", "tilted_policy"):
    reference_probs = np.exp(log_probs(REFERENCE, EVERY_REPLY))
    assistant.explore_hacking(tilted_policy, reference_probs, model_rewards)

# %% [markdown]
r"""
Each point along the curves is the optimum for one $\beta$, and the dots mark the slider's. At $\beta = 0.5$ the policy is a little under two nats from the reference, and near the top of the true reward. Its likeliest reply about 91 is "no friend.", which is just what we wanted. Now lower $\beta$. The model's reward goes on rising, while the true reward turns and falls below the dotted line, where it began.

This is **reward hacking**, or over-optimisation. The optimiser has no fault, for it is exact. It has searched all replies for those that the model rates highest, and those are the ones that the model most overrates. Gao, Schulman and Hilton measured curves of this shape on large models, with a second reward model standing in for the raters. Whoever trains a real assistant sees only the rising curve, unless they go back to the raters.

## Measuring the distance

A real model's replies cannot be listed, so neither $Z$ nor the divergence can be summed. But we can sample $y \sim \pi$ and compute its **log-ratio**, $\ell = \log \pi(y \mid x) - \log \pi_{\text{ref}}(y \mid x)$. Three estimates of $D_{\mathrm{KL}}(\pi \Vert \pi_{\text{ref}})$ are in use, under the names that Schulman gave them:

$$k_1 = \ell, \qquad k_2 = \tfrac12 \ell^2, \qquad k_3 = \ell + e^{-\ell} - 1.$$

The first is unbiased by definition, but is often negative, which a divergence never is. The third adds a term whose mean is zero, since $\mathbb{E}_\pi[e^{-\ell}] = \sum_y \pi_{\text{ref}}(y \mid x) = 1$ so long as $\pi$ rules out nothing that the reference can say. Like a baseline, the term is there to cancel noise, and it leaves a number that is never negative. The second is the leading term of $k_3$'s Taylor series in $\ell$. It is biased, but only slightly while the log-ratios are small.
"""

# %% exercise [markdown] name="kl_estimator_moments" points=3 minutes=7 optional=true
r"""
Three estimators, exactly

`policy` and `reference` list the probabilities of all the replies to one prompt, and none is 0. Return the exact mean and standard deviation of each estimator, for a single reply drawn from `policy`.
"""


# %% solution
def kl_estimator_moments(policy: np.ndarray, reference: np.ndarray) -> tuple[Any, Any]:
    """policy, reference: (K,). Return the means, (3,), and the standard deviations, (3,)."""
    # BEGIN SOLUTION
    ell = np.log(policy / reference)
    k = np.array([ell, ell**2 / 2, ell + np.exp(-ell) - 1])
    means = k @ policy
    return means, np.sqrt((k - means[:, None]) ** 2 @ policy)
    # END SOLUTION


# %% hints [markdown]
r"""
??? Can I use `np.mean` and `np.std`?
They give every reply the same weight. Here each is listed once, and must be weighted by its chance of being drawn.
??? I would like an outline
Make a `(3, K)` array of each estimator's value at each reply. Take its rows' weighted means, and then the weighted means of the squared distances from those.
"""

# %% demo
if solved("reply_log_probs", "preference_loss", "tilted_policy", "kl_estimator_moments"):
    assistant.show_estimators(kl_estimator_moments, tilted_policy, reference_probs, model_rewards)

# %% [markdown]
r"""
These are the optimal policies for the prompt about 91, from a large $\beta$ to a small one. Both panels divide by the true divergence, so on the left an unbiased estimator lies at 1. Near the reference, $k_3$ deserves its popularity: it is unbiased, and far less noisy than $k_1$. Further out, $k_2$ is too large by a factor of two and more, and $k_3$ becomes the noisiest of all. A reply that the policy has nearly given up has a huge $e^{-\ell}$, and once in a long while it is drawn.

## REINFORCE again

To climb $J$ from samples, treat the whole reply as one action. That is lesson 2's problem, with the **charged reward** $f = r - \beta \ell$ as the payoff. This payoff depends on $\theta$, so lesson 2's product rule gives a second term, $\mathbb{E}[\nabla_\theta f] = -\beta\, \mathbb{E}[\nabla_\theta \log \pi_\theta]$. But the score has mean zero, and so

$$\nabla_\theta J = \mathbb{E}_{y \sim \pi_\theta}\big[(f - b)\, \nabla_\theta \log \pi_\theta(y \mid x)\big].$$

The first language models to be tuned in this way used PPO (appendix A4), with a second large network as a critic, to supply the baseline $b$. There is a cheaper way. Unlike a robot, a language model can be put in the same state as often as we like. So sample a **group** of $N$ replies to each prompt, and let each reply's advantage be its lead over the mean of the others in its group:

$$\Psi_i = f_i - \frac{1}{N - 1} \sum_{j \ne i} f_j.$$

A reply has no part in its own baseline, so the estimate stays unbiased. This is lesson 2's leave-one-out estimator, and in this field it is called REINFORCE leave-one-out, or **RLOO**.
"""

# %% exercise [markdown] name="rloo_advantages" points=2 minutes=6 core=true
r"""
Leave one out, by prompt

Return $\Psi$ for every reply. Each row is one prompt's group, with $N \ge 2$. `log_ratios` holds each reply's $\ell$.
"""


# %% solution
def rloo_advantages(rewards: np.ndarray, log_ratios: np.ndarray, beta: float) -> np.ndarray:
    """rewards, log_ratios: (M, N). Return the advantages, (M, N)."""
    # BEGIN SOLUTION
    charged = rewards - beta * log_ratios
    others = charged.sum(axis=1, keepdims=True) - charged
    return charged - others / (rewards.shape[1] - 1)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I would like an outline
Charge the rewards first. The sum of the others is the row's sum less one's own, and `keepdims=True` keeps the sums in a column.
"""

# %% exercise [markdown] name="fine_tune" points=4 minutes=10 core=true
r"""
Fine-tuning

Start `theta` at `reference`, run `rounds` rounds, and return the last `theta`. In each round:

1. Sample `replies = write(theta)`, and get their rewards, of shape `(M, N)`, from `reward(replies)`.
2. Compute their log-ratios with `log_probs`, and from those their advantages $\Psi$.
3. Take the gradient of the loss $-\frac{1}{MN} \sum \Psi \log \pi_\theta(y \mid x)$, summed over all the replies, in which $\Psi$ is held *constant*.
4. Get the new parameters from `descend(theta, gradient)`.
"""


# %% solution
def fine_tune(
    reference: np.ndarray,
    write: Callable[[np.ndarray], Replies],
    reward: Callable[[Replies], np.ndarray],
    beta: float,
    descend: Callable[[np.ndarray, np.ndarray], np.ndarray],
    rounds: int,
) -> np.ndarray:
    """reference: the reference model's logits, (S, A). Return the tuned logits, (S, A)."""

    # BEGIN SOLUTION
    def loss(theta: np.ndarray, replies: Replies, advantages: np.ndarray) -> Any:
        return -np.mean(advantages * log_probs(theta, replies))

    theta = reference
    for _ in range(rounds):
        replies = write(theta)
        log_ratios = log_probs(theta, replies) - log_probs(reference, replies)
        advantages = np.asarray(rloo_advantages(reward(replies), log_ratios, beta))
        theta = descend(theta, grad(loss)(theta, replies, advantages))
    return theta
    # END SOLUTION


# %% hints [markdown]
r"""
??? How do I hold the advantages constant?
Compute them outside the function that you give to `grad`, as in lesson 9. Inside it, call `log_probs` again, with that function's own `theta`.
??? It is right after one round, and wrong after more
In the first round the policy *is* the reference, and every log-ratio is 0. After that, which of the two writes the replies, and which stays as it was?
"""

# %% demo
if solved("reply_log_probs", "preference_loss", "fine_tune"):
    rng = np.random.default_rng(1)
    by_rloo = assistant.Diary(Adam(0.1).descend)  # remembers the parameters on the way

    def write(theta: np.ndarray) -> Replies:
        return language.write(theta, 64, rng)

    def reward(replies: Replies) -> np.ndarray:
        return language.features(replies) @ phi

    print("With β = 0.5")
    assistant.read(fine_tune(REFERENCE, write, reward, 0.5, by_rloo, 300))
    print("\nWith β = 0.05")
    assistant.read(fine_tune(REFERENCE, write, reward, 0.05, Adam(0.1).descend, 300))

# %% [markdown]
r"""
Compare these with the replies at the top of the page. With $\beta = 0.5$ the assistant is usually right, seldom hesitates, and is often friendly. It still varies, and now and then it errs or says "friend" once too often, as $\pi^*$ does. With $\beta = 0.05$ it has found the exploit by itself.

## Doing without the reward model

We fitted a reward to the votes, and then a policy to the reward. **Direct preference optimisation** (DPO) does both at once. Look again at the reward that we solved for above. It says that every policy is the optimum for *some* reward, namely

$$r_\theta(x,y) = \beta \log \frac{\pi_\theta(y \mid x)}{\pi_{\text{ref}}(y \mid x)} + \text{a constant for each prompt}.$$

The constant was $\beta \log Z(x)$, which we could not compute. But Bradley–Terry needs only the difference between two replies to the same prompt, and there it cancels. So use this **implicit reward** as the reward model, and fit it to the votes. Once it is the raters' reward, $\pi_\theta$ is already its optimum. Nothing is sampled during training, and there is no reinforcement learning left to do.
"""

# %% exercise [markdown] name="dpo_loss" points=2 minutes=5 core=true
r"""
The DPO loss

Return the mean Bradley–Terry loss of the implicit rewards. Row `i` of `logs` holds $\log \pi_\theta$ for the two replies of pair `i`, and `reference_logs` holds $\log \pi_{\text{ref}}$ in the same way. `shares` is as in `preference_loss`. `autograd` must be able to trace the result back to `logs`.
"""


# %% solution
def dpo_loss(logs: np.ndarray, reference_logs: np.ndarray, shares: np.ndarray, beta: float) -> Any:
    """logs, reference_logs: (B, 2). shares: (B,). Return a number."""
    # BEGIN SOLUTION
    implicit = beta * (logs - reference_logs)
    return preference_loss(implicit, shares)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
You have already written the loss. All that is new is the rewards that go into it.
"""

# %% [markdown]
r"""
For a single vote in favour of $y$ over $y'$, what you have written is the formula by which DPO is usually known:

$$-\log \sigma\Big(\beta \log \frac{\pi_\theta(y \mid x)}{\pi_{\text{ref}}(y \mid x)} - \beta \log \frac{\pi_\theta(y' \mid x)}{\pi_{\text{ref}}(y' \mid x)}\Big).$$

Does it really reach the same place as RLOO? To compare like with like, let the raters' taste be exactly our reward model, with $\beta = 0.5$. We run DPO twice. One run has ideal data: at each step, fresh pairs from among all the replies, with the exact share of the votes for each. The other has what a real project has, a fixed set of the reference's replies (here 600 pairs) with one vote on each pair.
"""

# %% demo
if solved("reply_log_probs", "preference_loss", "tilted_policy", "fine_tune", "dpo_loss"):
    optimum = tilted_policy(reference_probs, model_rewards, 0.5)
    assistant.show_routes(log_probs, dpo_loss, reward, 0.5, optimum, by_rloo.thetas)

# %% [markdown]
r"""
On the left is each policy's divergence from the $\pi^*$ that you wrote down in @ex:tilted_policy. By quite different roads, RLOO and ideal DPO both close in on it. On the right, each dot is one reply to one prompt, and lies on the diagonal if its probability is right. RLOO is least accurate on rare replies, which it seldom samples.

With the fixed votes, DPO approaches at first and then moves away. A rare reply may have appeared in just one pair. That one vote looks unanimous, so the loss goes on falling as the pair's implicit rewards move apart, whatever $\beta$ is. A reward model with three weights could not fit such an accident, but a whole policy can. In practice, DPO is stopped early.

## Rewards that can be verified

For arithmetic or code we need no raters: a program can check the answer, and pay 1 or 0. Such a **verifier** is much harder to flatter, so $\beta$ is often small, and from here on it is 0. The best-known method for this setting is **group relative policy optimisation** (GRPO). It samples groups, as RLOO does, and normalises twice. It divides each advantage by the group's standard deviation, to put all prompts on one scale. And it divides each reply's log-probability by its length, which makes it a mean over the tokens:

$$\Psi_i = \frac{r_i - \operatorname{mean}(r)}{\operatorname{std}(r) + \epsilon}, \qquad L = -\frac1N \sum_i \frac{\Psi_i}{|y_i|} \log \pi_\theta(y_i \mid x).$$

The mean and the standard deviation are those of the group's $N$ rewards, and $\epsilon$ is a small constant that saves us from dividing by 0. (In full, GRPO clips each token's probability ratio as appendix A4's PPO does, and adds $\beta k_3$ for each token to the loss. On the first step with a batch nothing is clipped, and the gradient is that of $L$.)
"""

# %% exercise [markdown] name="grpo_advantages" points=2 minutes=5
r"""
Advantages that pass one test

This function is meant to return GRPO's $\Psi$, with one group in each row. Its author tested it on a single prompt, with the rewards 1, 0, 0, 1. It has two separate bugs. Mend both. The standard deviation is NumPy's, which divides by $N$ (many programs for GRPO divide by $N - 1$), and `eps` is $\epsilon$.

```python
def grpo_advantages(rewards, eps):
    centred = rewards - rewards.mean()
    return centred / rewards.std(axis=1, keepdims=True) + eps
```
"""


# %% solution
def grpo_advantages(rewards: np.ndarray, eps: float) -> np.ndarray:
    """rewards: (M, N). Return the advantages, (M, N)."""
    # BEGIN SOLUTION
    centred = rewards - rewards.mean(axis=1, keepdims=True)
    return centred / (rewards.std(axis=1, keepdims=True) + eps)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I cannot find either
Try it in your head on two prompts: an easy one whose replies are all right, and a hard one. What should the easy one's advantages be?
"""

# %% [markdown]
r"""
Both divisions look like harmless housekeeping. But a baseline is *subtracted*, and we have no theorem about dividing. Take the standard deviation first, leaving out the lengths and $\epsilon$.

Let a prompt be answered rightly with probability $p$. That is also its expected reward, so the true gradient is $\nabla_\theta p$. Since $p$ is the sum of the right replies' probabilities, lesson 2's trick gives

$$\nabla_\theta p = \sum_{y \text{ right}} \pi_\theta(y \mid x)\, \nabla_\theta \log \pi_\theta(y \mid x) = p\; \mathbb{E}\big[\nabla_\theta \log \pi_\theta(y \mid x) \;\big|\; y \text{ is right}\big].$$

So the score's mean among right replies is $\nabla_\theta p / p$. The same argument for $1 - p$ makes it $-\nabla_\theta p / (1 - p)$ among wrong ones. Suppose that a share $q$ of a group is right, so that its standard deviation is $\sqrt{q(1-q)}$. Then right replies have $\Psi = (1-q)/\sqrt{q(1-q)}$ and wrong ones $\Psi = -q/\sqrt{q(1-q)}$, and the estimate $\frac1N \sum_i \Psi_i \nabla_\theta \log \pi_\theta(y_i \mid x)$ has a share $q$ of its terms of the first kind. Over all such groups, it averages

$$q\, \frac{1-q}{\sqrt{q(1-q)}}\, \frac{\nabla_\theta p}{p} + (1-q)\, \frac{q}{\sqrt{q(1-q)}}\, \frac{\nabla_\theta p}{1-p} = \frac{\sqrt{q(1-q)}}{p(1-p)}\, \nabla_\theta p.$$

The right-hand side also covers a group that is all right or all wrong, which teaches nothing. So GRPO's expected step points the right way for each prompt, but is multiplied by a weight that depends on $p$.
"""

# %% exercise [markdown] name="grpo_prompt_weight" points=2 minutes=7 optional=true
r"""
What a prompt counts for

Finish the calculation. Return the number by which GRPO's expected estimate multiplies $\nabla_\theta p$, for groups of `n` independent replies. It is the mean of the factor above, over the number of replies that turn out right. You may suppose that $0 < p < 1$.
"""


# %% solution
def grpo_prompt_weight(p: float, n: int) -> float:
    """Return the exact weight."""
    # BEGIN SOLUTION
    spread = 0.0
    for k in range(n + 1):
        chance = math.comb(n, k) * p**k * (1 - p) ** (n - k)
        spread += chance * math.sqrt(k * (n - k)) / n
    return spread / (p * (1 - p))
    # END SOLUTION


# %% hints [markdown]
r"""
??? How likely is it that exactly k replies are right?
Each particular way has the probability $p^k (1-p)^{n-k}$, and there are `math.comb(n, k)` ways. Then $q = k/n$.
"""

# %% demo
if solved("reply_log_probs", "grpo_advantages", "grpo_prompt_weight"):
    assistant.show_normalisations(log_probs, grpo_advantages, grpo_prompt_weight)

# %% [markdown]
r"""
On the left, the curves are your formula, and the dots are a simulation with your advantages. RLOO would give every prompt the weight 1, as GRPO does with groups of two. In larger groups $q$ stays close to $p$, and the weight approaches $1/\sqrt{p(1-p)}$, so that very easy and very hard prompts count for more than middling ones. Where prompts compete for the same parameters, GRPO thus climbs something other than the mean success rate. You may like that objective better, but you should know that you have chosen it.

On the right is the division by length, in a run that follows the exact expected gradient, so that nothing is noise. We look at replies that begin with their answer. The verifier ignores whatever comes after it, and with a constant in place of $|y|$, their length does not change at all. Under GRPO, a right reply is rewarded more if it is short, and a wrong one is *punished less if it is long*. The model learns to go on talking when it is wrong: only a little here, where it has four tokens at most. Liu and others pointed out both biases, and their remedy, Dr. GRPO, is to drop both divisions. What remains is RLOO, times $(N-1)/N$.
"""

# %% question [markdown] name="reading_a_training_run" points=3 minutes=8
r"""
Three pieces of good news

A colleague reports on three projects. In each, say what may be wrong with the conclusion, and what you would measure or change.

1. "Our reward model predicts held-out votes on the reference's replies as well as a second rater does. So we can lower $\beta$ as far as we like."
2. "Under GRPO our model's replies grow longer and longer. It is learning to think harder."
3. "$k_1$ is unbiased. So I took it out of the reward, and added $\beta$ times its mean over the sampled replies to the loss, for `autograd` to differentiate. It is the same penalty."
"""

# %% answer [markdown]
r"""
(1) The test covers replies that the reference writes. A lower $\beta$ moves the policy to replies on which the model was never tested, and selects those that it overrates, so the true reward can fall while the model's rises. Have raters judge the tuned policy's own replies at several distances from the reference, and add those votes to the data. (2) Dividing by the length makes the penalty on each token of a wrong reply smaller when the reply is long, so wrong replies grow even if the extra tokens do nothing. Plot the lengths of right and wrong replies separately, or train again with a constant divisor. (3) An unbiased estimate of a value need not have an unbiased gradient. With the replies held fixed, the gradient of $\ell$ is the score, whose mean is zero, so the term adds noise and restrains nothing. The divergence changes because $\theta$ changes which replies are drawn, and to capture that, $\ell$ must multiply the score, as it does in the charged reward.
??? Mark scheme
- 1 point: accuracy on the reference's replies says nothing of those that optimisation will find; with a fitting test or remedy, such as fresh ratings of the tuned policy, or a limit on its divergence.
- 1 point: the division by length favours long wrong replies; with a fitting test or remedy, such as splitting lengths by correctness, seeing whether accuracy rises with length, or removing the division.
- 1 point: on fixed samples the gradient of the log-ratio is the score, with mean zero, so the penalty does nothing on average; with a fitting test or remedy, such as watching the divergence, putting $\ell$ back in the reward, or using $k_2$ in the loss, whose gradient is $\ell$ times the score.
"""

# %% [markdown]
r"""
## Summary

A language model is a policy whose actions are tokens, and a reply's log-probability is a masked sum. Comparisons give a reward through the Bradley–Terry model. That reward is right only near the data, so we charge for the divergence from the reference, and the optimum is then the reference tilted by $e^{r/\beta}$. RLOO climbs to it by sampling, with the other replies to the same prompt as a baseline. DPO reaches it by fitting the policy to the votes directly, if there are enough of them. With too small a $\beta$, the optimum itself is an exploit. Up to a constant factor, GRPO is RLOO with two divisions, of which one reweights the prompts and the other punishes long failures less than short ones.

**Further reading.** The model of comparisons is from Bradley and Terry, "Rank analysis of incomplete block designs" (1952). For RLHF, see Christiano and others, "Deep reinforcement learning from human preferences" (2017), Ziegler and others, "Fine-tuning language models from human preferences" (2019), and Gao, Schulman and Hilton, "Scaling laws for reward model overoptimization" (2023). The three estimators are in Schulman's note "Approximating KL divergence" (2020). RLOO is from Kool, van Hoof and Welling, "Buy 4 REINFORCE samples, get a baseline for free!" (2019), and was brought to language by Ahmadian and others, "Back to basics" (2024).

DPO is from Rafailov and others, "Direct preference optimization" (2023), and its overfitting is analysed by Azar and others, "A general theoretical paradigm to understand learning from human preferences" (2024). GRPO is from Shao and others, "DeepSeekMath" (2024), who used it with a reward model, and Dr. GRPO from Liu and others, "Understanding R1-Zero-like training" (2025). On differentiating an estimate of the divergence, see Tang and Munos, "On a few pitfalls in KL divergence gradient estimation for RL" (2025).
"""
