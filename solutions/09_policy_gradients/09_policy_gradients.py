# %% [markdown]
r"""
# 9. Policy gradients

A child who balances a broom on one hand could not tell you for how many more seconds it will stay up. She knows something simpler: when it tips to the left, move to the left. In lesson 8 we balanced a pole by the roundabout method, training a network to forecast the return of every action in every state, only to ask which forecast was the larger. In this lesson you will balance it with eight numbers and no forecast at all.

The plan is to give the *policy* parameters $\theta$, and to climb the objective itself,

$$J(\theta) = \mathbb{E}\Big[\sum_t \gamma^t r_t\Big], \qquad \theta \leftarrow \theta + \alpha\, \nabla_\theta J.$$

Looking for good parameters directly is **policy search**, and doing it by gradient ascent is the **policy gradient** method. It has a second attraction. A value-based agent acts by maximising over its actions, which is hard when an action is a setting of a motor. A policy can simply put out a number.

There is an obstacle: $J$ depends on $\theta$ by way of an environment whose equations we do not have. Lesson 2's trick will take us round it.

*About two hours, with a natural break before "Other policies". Builds on lessons 2, 3, 7 and 8.*
"""

# %% given name="setup"
import numpy as np
from autograd import grad
from gymnasium.vector import VectorEnv

from rl_helpers import check, solved
from rl_helpers.figures import policy_gradients
from rl_helpers.figures.cartpole import watch_cartpole
from rl_helpers.harbour import Harbour
from rl_helpers.networks import Adam
from rl_helpers.rollouts import Episode, cartpoles, run_episodes

# %% [markdown]
r"""
## A policy with a slope

A greedy policy is of no use for gradient ascent. Nudge its parameters, and either no action changes or one changes abruptly. We need a *stochastic* policy, whose probabilities move smoothly. With $A$ actions, compute one logit for each and take the softmax:

$$\pi_\theta(a \mid s) = \frac{e^{z_a}}{\sum_b e^{z_b}}, \qquad z = x(s)\, \theta.$$

As in lesson 8, $x(s)$ is a row of $D$ features and $\theta$ is a $D \times A$ matrix, with one column for each action. For CartPole the features will be the four numbers of the state. With one-hot features, $\theta$ is a table with a row of logits for each state. A network could supply the logits instead, and nothing in the theory would change.

Two helpers do the arithmetic. The first is lesson 1's softmax, as a logarithm, which is the form that the trick will need.
"""


# %% given name="softmax_policy"
def log_softmax(logits: np.ndarray) -> np.ndarray:
    """Log-probabilities along the last axis. `autograd` can differentiate this."""
    z = logits - np.max(logits, axis=-1, keepdims=True)
    return z - np.log(np.sum(np.exp(z), axis=-1, keepdims=True))


def draw_actions(logits: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One action, drawn from the softmax, for each row of `logits`: (N, A) gives (N,)."""
    cumulative = np.exp(log_softmax(logits)).cumsum(axis=1)
    return (cumulative[:, :-1] < rng.random((len(logits), 1))).sum(axis=1)


# %% [markdown]
r"""
## The dynamics drop out

An episode leaves a trace $h = (s_0, a_0, r_0, s_1, \dots, s_T)$, with a return $G(h)$. The objective is the expectation of $G(h)$, and $\theta$ affects only how likely each trace is. That is the situation of lesson 2, with a whole trace as the sample:

$$\nabla_\theta J = \mathbb{E}\big[G(h)\, \nabla_\theta \log p_\theta(h)\big].$$

The probability of a trace is a product in which the agent and the environment take turns, so its logarithm is a sum:

$$\log p_\theta(h) = \log p_0(s_0) + \sum_{t=0}^{T-1} \log \pi_\theta(a_t \mid s_t) + \sum_{t=0}^{T-1} \log P(s_{t+1} \mid s_t, a_t).$$

We cannot evaluate the first term or the last. But neither contains $\theta$, and so both vanish when we differentiate:

$$\nabla_\theta \log p_\theta(h) = \sum_{t=0}^{T-1} \nabla_\theta \log \pi_\theta(a_t \mid s_t).$$

The score of a trace is the sum of the scores of its actions, and is the same in any environment that could have produced the trace. The dynamics still matter, since they decide which traces turn up. We just never need to *know* them.

For one step of our policy, lesson 2 gave the derivative of $\log \pi_\theta(a \mid s)$ by the logit $z_b$: it is $1 - \pi_\theta(b \mid s)$ if $b$ is the action taken, and $-\pi_\theta(b \mid s)$ if not. The parameter $\theta_{ib}$ enters that logit alone, multiplied by $x_i(s)$. The chain rule does the rest.
"""

# %% exercise [markdown] name="step_scores" points=3 minutes=10 core=true
r"""
The score of each step

Row `t` of `features` is $x(s_t)$. Return an array whose entry `[t, i, b]` is $\partial \log \pi_\theta(a_t \mid s_t) / \partial \theta_{ib}$. Work from the formula this once; `autograd` will take over later. `np.exp(log_softmax(...))` gives probabilities.
"""


# %% solution
def step_scores(theta: np.ndarray, features: np.ndarray, actions: np.ndarray) -> np.ndarray:
    """theta: (D, A). features: (T, D). actions: integers, (T,). Return scores, (T, D, A)."""
    # BEGIN SOLUTION
    policy = np.exp(log_softmax(features @ theta))
    by_logit = np.eye(theta.shape[1])[actions] - policy
    return features[:, :, None] * by_logit[:, None, :]
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
First make the derivatives by the logits, shape `(T, A)`: one-hot rows for the actions taken, less the probabilities.
??? The shapes do not fit
Each step's score is an outer product of a vector of length $D$ and one of length $A$. Use `np.outer` in a loop, or broadcast `(T, D, 1)` against `(T, 1, A)`.
"""

# %% [markdown]
r"""
Put the two results together, and one episode gives an estimate of the gradient:

$$\hat g_{\text{whole}} = \Big(\sum_{t} \gamma^t r_t\Big) \sum_{t} \nabla_\theta \log \pi_\theta(a_t \mid s_t).$$

In words: make everything that you did more likely, in proportion to how well it all turned out.
"""

# %% exercise [markdown] name="whole_return_gradient" points=2 minutes=5 core=true
r"""
A gradient from one episode

Return $\hat g_{\text{whole}}$, given the steps' scores. The check tries single episodes. It also runs your function on *every* trace of a small MDP, and compares the mean with the exact $\nabla_\theta J$.
"""


# %% solution
def whole_return_gradient(scores: np.ndarray, rewards: np.ndarray, gamma: float) -> np.ndarray:
    """scores: (T, D, A). rewards: (T,). Return the estimate, (D, A)."""
    # BEGIN SOLUTION
    discounts = gamma ** np.arange(len(rewards))
    return (discounts @ rewards) * scores.sum(axis=0)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I am out by a constant factor
The first reward is not discounted, and the scores are added up, not averaged.
"""

# %% [markdown]
r"""
A wrong gradient often still learns something, so a rising learning curve proves little. We want a problem in which the truth is known. A walker sets out from a valley on a trail of four stages. At each stage she aims down or up, and one time in five strays to the other level. A stage that ends on the ridge pays 6 for the view, one that ends in the valley pays 2, and aiming up from the valley costs 3.

Four choices and four chances to stray make $2^8 = 256$ traces. We can run your estimator on them all, and weight the results by their probabilities. For comparison we get $J$ from lesson 4's linear solve, and differentiate it by lesson 2's finite differences. The features are one-hot, $\theta = 0$ and $\gamma = 0.9$.
"""

# %% demo
policy_gradients.show_trail()

# %% demo
if solved("step_scores", "whole_return_gradient"):
    policy_gradients.show_against_exact(step_scores, {"whole return": whole_return_gradient})

# %% [markdown]
r"""
On the left, your estimator's mean sits exactly on the true derivative in every state: it is **unbiased**. Aiming up is worth learning everywhere but in the last valley, where the climb comes too late to pay. Now read the scale on the right. The standard deviation of one episode's estimate is many times the quantity that it estimates.

## What one batch says

To see how misleading a sample can be, take episodes of a single step. There are three actions, with probabilities $(0.2, 0.5, 0.3)$ and returns of 65, 70 and 75. The parameters are the three logits themselves. We collect three episodes, and it happens that each action is tried once.

**Predict.** We average the three estimates and take a small step. Which action's probability rises most? The next exercise will tell you.
"""

# %% exercise [markdown] name="three_actions_by_hand" points=1 minutes=5
r"""
Three episodes by hand

Work out the average of the three episodes' estimates $\hat g_{\text{whole}}$, to two decimal places. It has one component for each logit.
"""


# %% solution
def three_actions_by_hand() -> tuple[float, float, float]:
    """Return the components for the actions that return 65, 70 and 75, in that order."""
    # BEGIN SOLUTION
    total = 65 + 70 + 75  # every episode pushes logit b down by its return times pi(b)
    return (65 - 0.2 * total) / 3, (70 - 0.5 * total) / 3, (75 - 0.3 * total) / 3
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
The score of the first action is $(1, 0, 0) - (0.2, 0.5, 0.3)$. Its return multiplies all three components.
"""

# %% demo
if solved("three_actions_by_hand"):
    policy_gradients.show_three_actions(three_actions_by_hand())

# %% [markdown]
r"""
The *worst* action gains most. It had probability 0.2 and made up a third of the sample, and when all returns are near 70, being sampled often counts for far more than being good. The exact gradient, $(-1.1, -0.25, 1.35)$, favours the best action as it should. An unbiased estimator is right on average and promises nothing about the batch in hand. Lesson 10 begins by curing this example.

> **Reading the notes.** They use these numbers in §9.1, and say that the third action gains most. That is true of the expected update, but not of the sample that they describe.

## An action cannot change the past

Some of the noise is easy to remove. Multiplied out, $\hat g_{\text{whole}}$ pairs every reward $r_k$ with the score of every action $a_t$, even if the reward came first. Take such a pair, with $k < t$, and fix the trace up to $s_t$. The reward is then a constant, and all that is left to chance is $a_t$. But a score has mean zero:

$$\sum_a \pi_\theta(a \mid s_t)\, \nabla_\theta \log \pi_\theta(a \mid s_t) = \nabla_\theta \sum_a \pi_\theta(a \mid s_t) = \nabla_\theta 1 = 0.$$

So these pairs add nothing to the mean, and we may drop them. What remains for step $t$ is $\sum_{k \ge t} \gamma^k r_k$. Write this as $\gamma^t G_t$, where

$$G_t = r_t + \gamma\, r_{t+1} + \gamma^2 r_{t+2} + \cdots$$

is the **reward-to-go**, the return counted from step $t$, which lesson 7 used as its Monte Carlo target. We have reached the **policy gradient theorem**:

$$\nabla_\theta J = \mathbb{E}[\hat g], \qquad \hat g = \sum_{t=0}^{T-1} \gamma^t\, G_t\, \nabla_\theta \log \pi_\theta(a_t \mid s_t).$$
"""

# %% exercise [markdown] name="reward_to_go_gradient" points=3 minutes=8
r"""
Credit only for what follows

Return $\hat g$ for one episode, with the factor $\gamma^t$. As before, the check also holds your estimator's mean against an exact gradient.
"""


# %% solution
def reward_to_go_gradient(scores: np.ndarray, rewards: np.ndarray, gamma: float) -> np.ndarray:
    """scores: (T, D, A). rewards: (T,). Return the estimate, (D, A)."""
    # BEGIN SOLUTION
    estimate, to_go = np.zeros(scores.shape[1:]), 0.0
    for t in reversed(range(len(rewards))):
        to_go = rewards[t] + gamma * to_go
        estimate += gamma**t * to_go * scores[t]
    return estimate
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Go through the episode backwards, and use $G_t = r_t + \gamma\, G_{t+1}$ with $G_T = 0$.
??? One-step episodes pass, and longer ones fail
In the number that multiplies the score of step $t$, the reward $r_k$ should end up with the factor $\gamma^k$. Count your factors of $\gamma$ for $t = k = 1$.
"""

# %% demo
if solved("step_scores", "whole_return_gradient", "reward_to_go_gradient"):
    estimators = {"whole return": whole_return_gradient, "reward-to-go": reward_to_go_gradient}
    policy_gradients.show_against_exact(step_scores, estimators)

# %% [markdown]
r"""
The means are the same. The noise is the same at the start, which has no past to drop, and the saving grows with every stage. In the widget, each dot is the average estimate from one batch of episodes, for two of the parameters.
"""

# %% demo
if solved("step_scores", "whole_return_gradient", "reward_to_go_gradient"):
    policy_gradients.explore_batches(step_scores, estimators)

# %% [markdown]
r"""
Find a batch size at which nine dots in ten have the right sign on both axes. Keep an eye on the scales, which follow the cloud: its width halves only when the batch grows fourfold. Then add a bonus to every reward. That favours no walk over another and leaves the exact gradient as it was, yet the cloud swells.

### The factor that goes missing

$G_t$ is already discounted, so why the further $\gamma^t$? Because $G_t$ measures rewards from step $t$, while $J$ measures them from step 0, where everything about step $t$ counts for less.

Most software leaves the factor out. With $\gamma = 0.99$, keeping it makes step 500 count for less than a hundredth of step 0. Yet people often discount only to reduce the noise, and care about step 500 as much as any other. The shortcut is a well-known variant, but it does not estimate $\nabla_\theta J$, and can even point the other way.

Consider an episode of two steps, and a policy that cannot tell them apart: in both, it takes action 1 with the same probability $p$. That action pays $+1$ in the first step and $-1.5$ in the second; action 0 pays nothing. At $\gamma = 0.5$, $J = p - 0.5 \cdot 1.5\, p = 0.25\, p$, so $p$ should rise. The derivative of $p$ by its logit is $p(1-p)$, which is $1/4$ at $p = 1/2$. Neither action affects the other step's reward, so on average each step contributes $1/4$ of its own payment, times $\gamma^t$:

$$\mathbb{E}[\hat g] = \tfrac14\,(1 - 0.5 \cdot 1.5) = +0.0625, \qquad \text{but without } \gamma^t, \quad \tfrac14\,(1 - 1.5) = -0.125.$$
"""

# %% demo
if solved("step_scores", "reward_to_go_gradient"):
    policy_gradients.show_missing_discount(step_scores, reward_to_go_gradient)

# %% [markdown]
r"""
The figure enumerates the four traces with your function. The two forms agree at $\gamma = 1$, and below $\gamma = 2/3$ they disagree even about the sign. In this course an exercise includes $\gamma^t$ unless it says otherwise.

> **Reading the notes.** Their Eq. 27 is our $\hat g_{\text{whole}}$. In Eqs. 28 to 30, and in Algorithm 3, they drop $\gamma^t$ without comment. Algorithm 3 also adds up its $M$ episodes where Eq. 29 averages them, which only rescales the step.

## REINFORCE

We can now learn: collect $M$ episodes, average their estimates $\hat g$, take a step uphill, and repeat. This is **REINFORCE**. The expectation is over traces of the *current* policy, so a batch serves for one step and is then thrown away. (Appendix A4 shows how to get several steps out of one.)

NumPy is much faster at stepping many copies of an environment together than one at a time. `run_episodes(envs, policy)` plays one episode in each copy. Its `policy` is a function from the $M$ current states to $M$ actions, and it returns a list of traces. We then lay the episodes end to end, and remember each step's time $t$ within its own episode. We need that for the step's **discounted weight** $\gamma^t G_t$, the number that multiplies its score.
"""


# %% given name="end_to_end"
def end_to_end(episodes: list[Episode]) -> tuple[np.ndarray, ...]:
    """The states, actions, rewards and times of all N steps, one episode after another."""
    steps = [(h.states[:-1], h.actions, h.rewards, np.arange(len(h.rewards))) for h in episodes]
    return tuple(np.concatenate(column) for column in zip(*steps))


# %% demo
coin = np.random.default_rng(0)
batch = run_episodes(cartpoles(3, seed=0), lambda states: coin.integers(2, size=len(states)))
print("lengths:", [len(episode.rewards) for episode in batch])
print("times:", end_to_end(batch)[3])

# %% exercise [markdown] name="reinforce_weights" points=2 minutes=8 core=true
r"""
Right for one episode

This function is meant to return the discounted weight $\gamma^t G_t$ of every step in a batch. It is right when the batch holds one episode, and has two separate bugs that show when it holds more. Copy it into the cell below and mend both.

```python
def reinforce_weights(rewards, times, gamma):
    weights, to_go = np.zeros(len(rewards)), 0.0
    for i in reversed(range(len(rewards))):
        to_go = rewards[i] + gamma * to_go
        weights[i] = gamma**i * to_go
    return weights
```
"""


# %% solution
def reinforce_weights(rewards: np.ndarray, times: np.ndarray, gamma: float) -> np.ndarray:
    """rewards: (N,). times: integers, (N,), such as [0, 1, 2, 0, 1]. Return weights, (N,)."""
    # BEGIN SOLUTION
    returns, to_go = np.zeros(len(rewards)), 0.0
    for i in reversed(range(len(rewards))):
        returns[i] = rewards[i] + gamma * to_go
        to_go = returns[i] if times[i] > 0 else 0.0
    return gamma**times * returns
    # END SOLUTION


# %% hints [markdown]
r"""
??? I cannot find either
The function never looks at `times`. Try it by hand on two episodes of one step each, with rewards 1 and 10.
??? My episodes end in the wrong place
Going backwards, a step with time 0 is the last that you meet of its episode. It still needs the running sum; the step that you meet next does not.
"""

# %% [markdown]
r"""
Scores by hand would be tiresome for a network, and storing one for every step is wasteful. Instead we write down a function whose gradient is the estimate that we want, and let `autograd` differentiate it. Number the $N$ steps of the batch by $i$, and let $w_i$ be the discounted weight of step $i$; in code, these are the `weights`. With them held as constants,

$$L(\theta) = -\frac{1}{M} \sum_{i=1}^{N} w_i \log \pi_\theta(a_i \mid s_i)$$

has as its gradient minus the average of the $M$ estimates $\hat g$. The minus sign is there because optimisers descend. $L$ is called a **surrogate loss**, since only its gradient means anything. Its value is no measure of progress: on CartPole it *rises* as the agent improves, because the episodes grow longer.
"""

# %% exercise [markdown] name="reinforce_loss" points=3 minutes=8 core=true
r"""
The surrogate loss

Return $L$. Row `i` of `logits` belongs to step `i`, and `n_episodes` is $M$. An action that was taken may have a tiny probability. `autograd` must be able to trace your function from `logits`; `log_softmax`, indexing with arrays and `np.sum` are all safe. Avoid a loop over the steps, which would make training very slow.
"""


# %% solution
def reinforce_loss(
    logits: np.ndarray, actions: np.ndarray, weights: np.ndarray, n_episodes: int
) -> float:
    """logits: (N, A). actions: integers, (N,). weights: (N,). Return a number."""
    # BEGIN SOLUTION
    chosen = log_softmax(logits)[np.arange(len(actions)), actions]
    return -np.sum(weights * chosen) / n_episodes
    # END SOLUTION


# %% hints [markdown]
r"""
??? How do I pick one entry from each row?
`table[rows, columns]`, with two integer arrays of shape `(N,)`, gives the $N$ entries `table[rows[i], columns[i]]`.
??? My loss is far too large
Print the shape of the product before you sum it. If it is `(N, N)`, every weight has met every step.
"""

# %% exercise [markdown] name="reinforce" points=3 minutes=12 core=true
r"""
REINFORCE

Starting from `theta`, make `updates` updates, and return the last parameters. For each update, play one episode in every copy of `envs`, drawing actions from the current policy, and take one step down the surrogate loss with `theta = optimiser.descend(theta, gradient)`. The states that `envs` returns are already features, so the logits are `states @ theta`.

The check uses two longer trails with their states and actions shuffled. It compares your gradients with that of the surrogate loss, which is divided by the number of episodes; you may subtract one constant from all the weights, but not rescale them. It then computes your policy's $J$ exactly. It must get 85% of the way from the uniform policy to the optimal one.
"""


# %% solution
def reinforce(
    envs: VectorEnv,
    theta: np.ndarray,
    optimiser: Adam,
    gamma: float,
    updates: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """theta: (D, A). Return the trained parameters, (D, A)."""

    # BEGIN SOLUTION
    def act(states: np.ndarray) -> np.ndarray:
        return draw_actions(states @ theta, rng)

    def loss(theta: np.ndarray) -> float:
        return reinforce_loss(states @ theta, actions, weights, envs.num_envs)

    for _ in range(updates):
        states, actions, rewards, times = end_to_end(run_episodes(envs, act))
        weights = reinforce_weights(rewards, times, gamma)
        theta = optimiser.descend(theta, grad(loss)(theta))
    return theta
    # END SOLUTION


# %% hints [markdown]
r"""
??? What do I differentiate?
`grad(f)(theta)` needs a function of the parameters alone, such as `lambda theta: reinforce_loss(states @ theta, ...)`. The logits must be computed *inside* it.
??? I would like an outline
Each update has four lines: `run_episodes` with a policy that calls `draw_actions`; `end_to_end`; your weights; and the optimiser's step. $M$ is `envs.num_envs`.
"""

# %% [markdown]
r"""
Now the pole. We train on 32 copies, whose states are not rescaled, with $\gamma = 0.99$ and Adam's step size at 0.1. To save time, training episodes are cut off after 200 steps. REINFORCE has no way to estimate what would have followed, so it treats the cut as the end.
"""

# %% demo
if solved("reinforce"):
    balancer = policy_gradients.show_cartpole_training(reinforce)
    watch_cartpole(lambda states: (states @ balancer).argmax(axis=1), title="The likelier action")

# %% [markdown]
r"""
Within 40 updates, the typical run is close to the limit of 200 steps. The right-hand panel shows what the runs have learned: how much each part of the state favours pushing right. The largest parameters are those of the pole's angle and its rate of turn, and both are positive. Lesson 8's obvious rule looked at the angle alone, and overcorrected; this policy also allows for the way that the pole is turning. Nobody had to schedule its exploration. The policy began at random, and grew decisive as its parameters grew.

## Other policies

The derivation asked only two things of the policy: that we can sample from it, and that we can differentiate the logarithm of its probability. That leaves room for many others.

### Illegal moves

In many problems some actions are not available: a stone cannot be played on an occupied point of a Go board. The policy still computes a logit for every action, and we **mask** the illegal ones. The masked policy is the original one *conditioned* on the action's being legal:

$$\pi_\theta(a \mid s) = \frac{e^{z_a}}{\sum_{b \text{ legal}} e^{z_b}} \quad \text{if } a \text{ is legal, and 0 otherwise.}$$
"""

# %% exercise [markdown] name="masked_softmax" points=2 minutes=7
r"""
Only legal moves

Each row is one state, and has at least one legal action. Return the masked probabilities. The logits may be integers or floats. They can be in the thousands, whether their actions are legal or not, so guard against overflow as in lesson 1.
"""


# %% solution
def masked_softmax(logits: np.ndarray, legal: np.ndarray) -> np.ndarray:
    """logits: (N, A). legal: booleans, (N, A). Return probabilities, (N, A)."""
    # BEGIN SOLUTION
    z = np.where(legal, logits, -np.inf)
    weights = np.exp(z - z.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)
    # END SOLUTION


# %% hints [markdown]
r"""
??? Illegal actions still get some probability
A logit of 0 is an ordinary logit, since $e^0 = 1$. Which logit would give a weight of exactly 0?
??? I get nan
If the largest logit is an illegal one, subtracting it can round all the legal weights down to 0. Mask first.
"""

# %% demo
if solved("masked_softmax"):
    logits = np.log([[0.2, 0.5, 0.3], [0.2, 0.5, 0.3]])
    print(np.round(masked_softmax(logits, np.array([[1, 1, 1], [1, 0, 1]], dtype=bool)), 3))

# %% [markdown]
r"""
With the middle action forbidden, the other two share its probability and keep their ratio of 2 to 3. The derivation goes through as before, provided that $\pi_\theta$ is the distribution that the actions were *really drawn from*. An agent that masks when it acts must also mask when it learns.

### Continuous actions

A boat must reach its mooring in eight steps. Its state is its offset from the mooring, and an action is a thrust: two real numbers each. The motor is mounted crookedly, at an angle that the pilot does not know. Each step costs the squared distance that remains, plus a little for fuel.

A density serves as well as a probability, so long as $\theta$ does not change which actions are possible. A **Gaussian policy** computes a mean action $\mu_\theta(s)$, and adds independent normal noise to each of its $K$ components:

$$a_j = \mu_j + \sigma_j\, z_j, \qquad z_j \sim \mathcal{N}(0, 1).$$

The $\sigma_j$ are learned too. They must stay positive, so the parameter is $\log \sigma_j$, which can be any number. (Another choice is $\sigma = \log(1 + e^u)$, the *softplus* of a free parameter $u$. A network may also put out a $\sigma$ for each state, beside the mean.) Independent densities multiply, so their logarithms add:

$$\log \pi_\theta(a \mid s) = \sum_{j=1}^{K} \Big[ -\frac{(a_j - \mu_j)^2}{2\sigma_j^2} - \log \sigma_j - \tfrac12 \log 2\pi \Big].$$

> **Reading the notes.** In §5.2.2 they put $\sigma_1$ and $\sigma_2$ on the diagonal of the covariance matrix. The entries should be the variances, $\sigma_j^2$.
"""

# %% exercise [markdown] name="gaussian_log_policy" points=2 minutes=6
r"""
The log-density of an action

Return $\log \pi_\theta(a \mid s)$ for each of $N$ steps, constant included. `autograd` must be able to trace your function from `means` and `log_std`, so use NumPy and not SciPy.
"""


# %% solution
def gaussian_log_policy(means: np.ndarray, log_std: np.ndarray, actions: np.ndarray) -> np.ndarray:
    """means, actions: (N, K). log_std: (K,). Return log-densities, (N,)."""
    # BEGIN SOLUTION
    z = (actions - means) / np.exp(log_std)
    return np.sum(-0.5 * z**2 - log_std - 0.5 * np.log(2 * np.pi), axis=1)
    # END SOLUTION


# %% hints [markdown]
r"""
??? My result has the wrong shape
An action is a whole row, and has one log-density. Sum over the components.
??? I get -inf for a distant action
The density itself rounds to 0 there. Compute its logarithm directly.
"""

# %% exercise [markdown] name="gaussian_reinforce" points=3 minutes=10
r"""
REINFORCE with a Gaussian policy

Train a pilot in the same way as in @ex:reinforce. Now `params` is a pair `(gain, log_std)`, and the mean action is `states @ gain`. Learn both parts: `grad` and `optimiser.descend` accept the pair as it is. The surrogate loss is the same, divided by the number of episodes, with `gaussian_log_policy` for $\log \pi_\theta$.

The check mounts the motor at three random angles, follows your actions and your gradients, and computes $J$ exactly, noise included. The untrained pilot has $J = -10.9$, no pilot can beat $-0.65$, and yours must reach $-1.5$.
"""


# %% solution
def gaussian_reinforce(
    envs: VectorEnv,
    params: tuple[np.ndarray, np.ndarray],
    optimiser: Adam,
    gamma: float,
    updates: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """params: gain, (D, K), and log_std, (K,). Return the trained pair."""

    # BEGIN SOLUTION
    def act(states: np.ndarray) -> np.ndarray:
        gain, log_std = params
        return rng.normal(states @ gain, np.exp(log_std))

    def loss(params: tuple[np.ndarray, np.ndarray]) -> float:
        gain, log_std = params
        chosen = gaussian_log_policy(states @ gain, log_std, actions)
        return -np.sum(weights * chosen) / envs.num_envs

    for _ in range(updates):
        states, actions, rewards, times = end_to_end(run_episodes(envs, act))
        weights = reinforce_weights(rewards, times, gamma)
        params = optimiser.descend(params, grad(loss)(params))
    return params
    # END SOLUTION


# %% hints [markdown]
r"""
??? The pilot learns nothing
Every boat needs noise of its own, in each component. `rng.normal(means, stds)` draws an array in the shape of `means`.
??? It stalls near -3.4
The gain is right, and the noise is as large as it was at first. Unpack the pair inside the loss, so that `autograd` sees both parts.
"""

# %% [markdown]
r"""
**Predict.** Noise costs fuel and throws the boat off course, so the best $\sigma$ is 0. Will the pilot learn sooner if we start it at $\sigma = 0.01$ than at $\sigma = 1$?

??? Answer
No, far later. The policy learns only by comparing the outcomes of different actions, and at $\sigma = 0.01$ the actions hardly differ. In the formulas, the score of the mean is $(a - \mu)/\sigma^2 = z/\sigma$. So the estimate of the gradient is made of terms a hundred times the size, while the gradient itself is no larger.
"""

# %% demo
if solved("gaussian_reinforce"):
    policy_gradients.show_harbour_training(Harbour(), gaussian_reinforce)

# %% [markdown]
r"""
From $\sigma = 1$, the pilot finds out which way the motor points, turns its own noise down, and ends near the optimum; its boats, on the right, head for the mooring from every side. From $\sigma = 0.01$, its gain wanders at the mercy of the estimator's noise, and the typical run is still far behind after 60 updates. A policy that becomes narrow before it is good is said to have **collapsed**. It can happen in the course of training, too, and lesson 10 shows how to resist it.
"""

# %% question [markdown] name="rewards_and_scores" points=3 minutes=10
r"""
Three objections

A colleague distrusts REINFORCE. Answer each objection in two or three sentences.

1. "On CartPole every reward is $+1$, so every action that is taken is pushed up. Then nothing can ever be learned."
2. "Adding 100 to every reward can only change the variance, never the gradient." Is that true on the trail? Is it true on CartPole if we *subtract* 100?
3. "Episodes are expensive, so I shall take fifty steps down the surrogate loss on each batch."
"""

# %% answer [markdown]
r"""
(1) Probabilities sum to 1, so a push up for one action is a push down for the others; a score has mean zero. Actions that are followed by longer episodes get a larger $G_t$, and so win on average. (2) On the trail every episode has four steps, so $J$ changes by a constant and its gradient does not change. On CartPole the length depends on the policy. With a reward of $-99$ a step, the best policy drops the pole at once, and the gradient is reversed. (3) The gradient of the surrogate estimates $-\nabla J$ only at the parameters that drew the actions. After the first step the batch comes from another policy, and the estimate is biased. Minimising the loss further just fits the actions that happened to be sampled, and can collapse the policy on to them.
??? Mark scheme
- 1 point: the pushes compete, because probabilities are normalised (or scores have mean zero), so differences in $G_t$ decide.
- 1 point: true on the trail because the length is fixed; false on CartPole because the policy affects the length. Both are needed.
- 1 point: the estimator needs traces from the current policy, so later steps are biased.
"""

# %% [markdown]
r"""
## Summary

The gradient of the expected return is an expectation over traces, and the score of a trace is the sum of the scores of its actions: the dynamics drop out. An action cannot affect earlier rewards, so each score need only be weighted by $\gamma^t G_t$. REINFORCE averages this over a batch of fresh episodes, by way of a surrogate loss. It works for any policy that we can sample from and whose log-probability we can differentiate, such as a softmax or a Gaussian.

The estimate is unbiased, and very noisy: we needed a thousand episodes or more to fit a handful of numbers. Lesson 10 brings back the value function to quieten it. Appendix A8, which tunes a language model with REINFORCE, can be taken now.

**Further reading.** Moerland's notes, §5.2.2 for explicit policies, and §8 and §9.1 for the derivation. Sutton and Barto, §13.1 to §13.3, and §13.7 on continuous actions. The algorithm is from Williams, "Simple statistical gradient-following algorithms for connectionist reinforcement learning" (1992).
"""
