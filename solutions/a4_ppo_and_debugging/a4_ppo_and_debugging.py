# %% [markdown]
r"""
# A4. PPO and debugging

Lesson 10's actor-critic collects hundreds of steps of experience, takes one step down its loss, and throws them all away. In a simulator that is merely wasteful. On a real robot it is most of the bill. Why not take sixteen steps on each batch? If you try it, the agent often ends up worse off than with one step.

In the first half of this appendix you will see what goes wrong, and mend it with one `min` and one `clip`. The result is **proximal policy optimisation**, or PPO, which is used to train walking robots and language models alike. In the second half you will be handed six versions of it that run without an error message and are wrong, and you will find out why without reading their code.

*About two hours, with a natural break after @ex:ppo. Builds on lessons 9 and 10. All of it is an extension beyond the lectures.*
"""

# %% given name="setup"
from collections.abc import Callable

import numpy as np
from autograd import grad

from rl_helpers import check, solved
from rl_helpers.figures import debugging, proximal
from rl_helpers.figures.cartpole import watch_cartpole
from rl_helpers.networks import Adam, Network, forward, new_network
from rl_helpers.rollouts import Collector, Stretch, cartpoles

Networks = tuple[Network, Network]  # the actor and the critic
Batch = tuple[np.ndarray, ...]  # states, actions, old_log_probs, weights, targets

# %% [markdown]
r"""
## Learning from another policy's actions

The trouble with a second step is that the batch no longer comes from the policy that we are training. Call the policy that collected it $\pi_{\text{old}}$. Can its actions tell us anything about $\pi_\theta$? Take a single state, and any quantity $f(a)$. Multiply and divide by the old probability:

$$\mathbb{E}_{a \sim \pi_\theta}[f(a)] = \sum_a \pi_{\text{old}}(a)\, \frac{\pi_\theta(a)}{\pi_{\text{old}}(a)}\, f(a) = \mathbb{E}_{a \sim \pi_{\text{old}}}\big[\rho(a)\, f(a)\big], \qquad \rho(a) = \frac{\pi_\theta(a)}{\pi_{\text{old}}(a)}.$$

The factor $\rho$ is the **importance ratio**. An action that the new policy would take twice as often is counted twice. Estimating an expectation in this way is **importance sampling**, and it is unbiased, provided that the old policy gave some chance to every action that the new one might take.
"""

# %% exercise [markdown] name="importance_estimate" points=3 minutes=5
r"""
An estimate for a policy that never ran

The $N$ `actions` were drawn from `old_policy`, and `outcomes[i]` is the $f$ that was observed for `actions[i]`. Return the importance-sampling estimate of its mean under `new_policy`: the average of $\rho f$ over the $N$ samples.
"""


# %% solution
def importance_estimate(
    old_policy: np.ndarray, new_policy: np.ndarray, actions: np.ndarray, outcomes: np.ndarray
) -> float:
    """The policies: (A,). actions: integers, (N,). outcomes: (N,). Return a number."""
    # BEGIN SOLUTION
    ratios = new_policy[actions] / old_policy[actions]
    return np.mean(ratios * outcomes)
    # END SOLUTION


# %% hints [markdown]
r"""
??? The shapes do not fit
You need one ratio for each sample. `old_policy[actions]` has shape `(N,)`.
"""

# %% [markdown]
r"""
Unbiased is not the same as useful. Let the old policy take three actions with probabilities 0.55, 0.4 and 0.05, and let their advantages be $-1$, $1$ and $3$. We draw batches of 20 actions, and use each to judge policies that move more and more probability to the rare third action.
"""

# %% demo
if solved("importance_estimate"):
    proximal.show_importance(importance_estimate)

# %% [markdown]
r"""
Near the old policy, the estimates lie close to the truth. At the far right, everything hangs on an action with a ratio of 20. More than a third of the batches do not contain it, and report no gain at all; those that contain it twice report double the truth. A batch can speak for policies *close to* the one that collected it.

## A surrogate for the improvement

In an MDP, a new policy also visits new states. To see what that does, take the old policy's values $V$, and add up the discounted TD errors along any whole trace. As in lesson 7, the values in the middle cancel. The last is 0, or is discounted away if the trace never ends, so only the first is left:

$$\sum_t \gamma^t\, \big(r_t + \gamma V(s_{t+1}) - V(s_t)\big) = G_0 - V(s_0).$$

Now average over the traces of the *new* policy. On the right we get $J(\theta) - J(\theta_{\text{old}})$. On the left, the mean of a TD error, given the state and the action, is the old policy's advantage. So

$$J(\theta) - J(\theta_{\text{old}}) = \mathbb{E}_{\pi_\theta}\Big[\sum_t \gamma^t A^{\text{old}}(s_t, a_t)\Big] \;\approx\; \mathbb{E}_{\pi_{\text{old}}}\Big[\sum_t \gamma^t\, \rho_t\, A^{\text{old}}(s_t, a_t)\Big],$$

where $\rho_t = \pi_\theta(a_t \mid s_t) / \pi_{\text{old}}(a_t \mid s_t)$. The equality is exact. In the approximation, the ratio corrects for the new choice of *actions*, and we pretend that the *states* are visited as often as before. That is a second reason to stay close.

As in lesson 10, we drop $\gamma^t$, and take the standardised advantages as weights $w_i$. Up to its scale, a batch's estimate of the improvement is then $\frac1N \sum_i \rho_i w_i$. Since $\nabla_\theta \rho = \rho\, \nabla_\theta \log \pi_\theta$, and every ratio starts at 1, the first step on this surrogate is exactly lesson 10's step. Only the later steps differ.

## The clipped objective

Left alone, an optimiser will raise $\rho_i w_i$ as far as it can, and go straight to the distant policies about which the batch knows least. PPO takes away the incentive. With a small $\varepsilon$, usually 0.2, each step of the batch contributes

$$\ell_i = \min\big(\rho_i\, w_i,\;\; \operatorname{clip}(\rho_i,\, 1 - \varepsilon,\, 1 + \varepsilon)\; w_i\big),$$

where $\operatorname{clip}$ moves $\rho_i$ to the nearest point of that interval. The second entry stops changing once the ratio has left the interval. The minimum takes the more pessimistic of the two, so we stop counting gains there, and go on counting losses. (This $\varepsilon$ has nothing to do with ε-greedy.)
"""

# %% exercise [markdown] name="clipping_by_hand" points=1 minutes=5 core=true
r"""
Four terms by hand

Work out $\ell_i$ for these four steps, with $\varepsilon = 0.2$. Note for yourself which of them would still respond to a small change of the policy.

| Step | $\pi_{\text{old}}(a_i \mid s_i)$ | $\pi_\theta(a_i \mid s_i)$ | $w_i$ |
|---|---|---|---|
| 1 | 0.5 | 0.7 | $+3$ |
| 2 | 0.5 | 0.35 | $+2$ |
| 3 | 0.4 | 0.6 | $-1$ |
| 4 | 0.4 | 0.2 | $-4$ |
"""


# %% solution
def clipping_by_hand() -> tuple[float, float, float, float]:
    """Return the four terms, in order."""
    # BEGIN SOLUTION
    return 1.2 * 3, 0.7 * 2, 1.5 * -1, 0.8 * -4  # only the first and the last are clipped
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
For each step, find the ratio, then both products, and only then the smaller. Of two negative numbers, the smaller is the one further from 0.
"""

# %% [markdown]
r"""
To turn this into code we need `log_softmax` again. Here it is, with four other tools from lesson 10 that will serve later.
"""


# %% given name="actor_critic_tools"
def log_softmax(logits: np.ndarray) -> np.ndarray:
    """Log-probabilities along the last axis. `autograd` can differentiate this."""
    z = logits - np.max(logits, axis=-1, keepdims=True)
    return z - np.log(np.sum(np.exp(z), axis=-1, keepdims=True))


def draw_actions(logits: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One action, drawn from the softmax, for each row of `logits`: (N, A) gives (N,)."""
    cumulative = np.exp(log_softmax(logits)).cumsum(axis=1)
    return (cumulative[:, :-1] < rng.random((len(logits), 1))).sum(axis=1)


def entropy_loss(logits: np.ndarray, beta: float) -> float:
    """The term to add to a loss, to reward the mean entropy of the rows of `logits`, (N, A)."""
    log_policy = log_softmax(logits)
    return beta * np.mean(np.sum(np.exp(log_policy) * log_policy, axis=1))


def gae_advantages(
    rewards: np.ndarray,
    values: np.ndarray,
    next_values: np.ndarray,
    terminated: np.ndarray,
    truncated: np.ndarray,
    gamma: float,
    lam: float,
) -> np.ndarray:
    """Five arrays of shape (T, M), of which the two flags are booleans. Return (T, M)."""
    advantages = rewards + gamma * ~terminated * next_values - values  # the TD errors, so far
    carry = gamma * lam * ~(terminated | truncated)
    for t in reversed(range(len(rewards) - 1)):
        advantages[t] += carry[t] * advantages[t + 1]
    return advantages


def standardise_weights(advantages: np.ndarray) -> np.ndarray:
    """Shift and scale an array of any shape to mean 0 and standard deviation 1."""
    return (advantages - advantages.mean()) / (advantages.std() + 1e-8)


# %% exercise [markdown] name="clipped_loss" points=4 minutes=8 core=true
r"""
The clipped loss

Return the actor's loss, $-\frac1N \sum_i \ell_i$. Row `i` of `logits` belongs to $\pi_\theta$, and `old_log_probs[i]` is $\log \pi_{\text{old}}(a_i \mid s_i)$. `autograd` must be able to trace your function through `logits`.

Work on whole arrays, with `np.minimum` and `np.clip`, say. A loop over the rows gives the right answer too, but your training would then take minutes instead of seconds.
"""


# %% solution
def clipped_loss(
    logits: np.ndarray,
    actions: np.ndarray,
    old_log_probs: np.ndarray,
    weights: np.ndarray,
    epsilon: float,
) -> float:
    """logits: (N, A). actions: integers, (N,). old_log_probs, weights: (N,). Return a number."""
    # BEGIN SOLUTION
    log_probs = log_softmax(logits)[np.arange(len(actions)), actions]
    ratios = np.exp(log_probs - old_log_probs)
    clipped = ratios.clip(1 - epsilon, 1 + epsilon)
    return -np.mean(np.minimum(ratios * weights, clipped * weights))
    # END SOLUTION


# %% hints [markdown]
r"""
??? How do I get a ratio from logarithms?
A quotient is the exponential of a difference of logarithms. Pick each row's entry as in lesson 9, with two integer arrays.
??? It is right for positive weights only
Multiplying by a negative number reverses an order, so the weight has to be inside the minimum.
"""

# %% demo
if solved("clipped_loss"):
    proximal.show_clipping(clipped_loss)
    proximal.mention_if_slow(clipped_loss)

# %% [markdown]
r"""
Where a curve is flat, the step has no gradient, and drops out of the update. That happens on one side only: when the probability has already moved far enough in the direction that the weight asks for. If it has moved the *wrong* way, the slope is still there to bring it back.

Now reuse a very small batch. Three equally likely actions were tried once each, and got the weights $+1.2$, $-0.4$ and $-0.8$, perhaps by sheer luck. We take 80 steps down your loss.

**Predict.** With $\varepsilon = 0.2$, where does the first action's probability end up? It starts at $1/3$.

??? Answer
Near 0.47, although a ratio of 1.2 would be only 0.4. Its own term goes flat at 0.4. But the other two actions are pushed down until *their* ratios reach 0.8, and the probability that they lose has to go somewhere.
"""

# %% demo
if solved("clipped_loss"):
    proximal.explore_reuse(clipped_loss)

# %% [markdown]
r"""
Slide $\varepsilon$ to "none", and three samples are enough to give one action more than nine tenths of the probability. With clipping it moves a little, and then stops to wait for new data. But clipping is no fence. It removes the reward for leaving the interval, and other samples can still carry a ratio out of it. So can one large step, as the second slider shows.

We should therefore measure how far an update really went. Lesson 1's KL divergence is $D_{\mathrm{KL}}(\pi_{\text{old}} \,\Vert\, \pi_\theta) = \mathbb{E}_{\pi_{\text{old}}}[-\log \rho]$, but the sample mean of $-\log \rho$ is noisy, and can even be negative. Putting $f = 1$ in our first equation shows that $\rho - 1$ has mean zero, so we may add it, as we would a baseline:

$$\hat D_{\mathrm{KL}} = \frac1N \sum_i \big(\rho_i - 1 - \log \rho_i\big).$$

No term of this sum is negative, since $\log \rho \le \rho - 1$.
"""

# %% exercise [markdown] name="policy_drift" points=3 minutes=5
r"""
How far did the policy move?

Return $\hat D_{\mathrm{KL}}$, and the share of the steps, from 0 to 1, whose ratio lies outside the interval from $1 - \varepsilon$ to $1 + \varepsilon$. The second number is known as the *clip fraction*.
"""


# %% solution
def policy_drift(
    old_log_probs: np.ndarray, log_probs: np.ndarray, epsilon: float
) -> tuple[float, float]:
    """Two arrays of shape (N,), for the actions taken. Return the KL estimate and the share."""
    # BEGIN SOLUTION
    log_ratios = log_probs - old_log_probs
    ratios = np.exp(log_ratios)
    return np.mean(ratios - 1 - log_ratios), np.mean(np.abs(ratios - 1) > epsilon)
    # END SOLUTION


# %% hints [markdown]
r"""
??? How do I get a share?
The mean of an array of booleans is the share of them that are true.
"""

# %% [markdown]
r"""
## PPO

The rest is lesson 10's actor-critic. An update collects a stretch and turns it into a batch, *once*. The batch has a row for each step of the stretch. The update then makes several passes over it, called **epochs**. Each epoch shuffles the rows and deals them into **minibatches**, and the optimiser takes one step for each minibatch. Through all of this the old log-probabilities, the weights and the targets stay as they were, and only the networks change.
"""

# %% exercise [markdown] name="ppo_batch" points=4 minutes=10 core=true
r"""
From a stretch to a batch

Return five arrays with $N = TM$ rows: the states, the actions, the log-probabilities that the actor gives those actions, the weights and the targets. As in lesson 10, the weights are the standardised advantages from `gae_advantages`, and the critic's targets are $\hat A_t + V_\phi(s_t)$. Flatten in NumPy's usual order, so that step `t` of copy `m` becomes row `t * M + m`.

The stretch has fields `states` and `next_states`, of shape `(T, M, D)`, and `actions`, `rewards`, `terminated` and `truncated`, of shape `(T, M)`.
"""


# %% solution
def ppo_batch(networks: Networks, stretch: Stretch, gamma: float, lam: float) -> Batch:
    """Return states, (N, D), and actions, old_log_probs, weights and targets, (N,) each."""
    # BEGIN SOLUTION
    actor, critic = networks
    values = forward(critic, stretch.states)[..., 0]
    next_values = forward(critic, stretch.next_states)[..., 0]
    flags = stretch.terminated, stretch.truncated
    advantages = gae_advantages(stretch.rewards, values, next_values, *flags, gamma, lam)
    weights, targets = standardise_weights(advantages), advantages + values
    states, actions = stretch.states.reshape(values.size, -1), stretch.actions.ravel()
    old_log_probs = log_softmax(forward(actor, states))[np.arange(len(actions)), actions]
    return states, actions, old_log_probs, weights.ravel(), targets.ravel()
    # END SOLUTION


# %% hints [markdown]
r"""
??? The shapes do not fit
`forward(critic, stretch.states)` has shape `(T, M, 1)`, and `[..., 0]` drops the last axis. Compute the advantages while the arrays are still `(T, M)`, and flatten afterwards.
??? I would like an outline
Find the values of the states and of the next states, and from them the advantages, targets and weights. Flatten with `reshape` and `ravel`. Then pick each row's log-probability as you did in `clipped_loss`.
"""

# %% exercise [markdown] name="ppo_steps" points=4 minutes=10 core=true
r"""
Several steps on one batch

Each row of `minibatches` holds the row numbers of one minibatch. For each in turn, take one step with `optimiser.descend` down the loss of those rows alone,

$$L(\theta, \phi) = L_{\text{clip}} + L_{\text{entropy}} + \frac{1}{2\lvert B \rvert} \sum_{i \in B} \big(V_\phi(s_i) - y_i\big)^2.$$

The first two terms are `clipped_loss` and `entropy_loss`. $B$ is the minibatch, $\lvert B \rvert$ is its number of rows, and the $y_i$ are their targets. Use the batch's weights as they are, and return the last pair of networks. Adam would hide a wrong factor in the loss, so the check also uses an optimiser that does not.
"""


# %% solution
def ppo_steps(
    networks: Networks,
    optimiser: Adam,
    batch: Batch,
    minibatches: np.ndarray,
    epsilon: float,
    beta: float,
) -> Networks:
    """batch: as `ppo_batch` returns it. minibatches: integers, (K, size). Return the new pair."""

    # BEGIN SOLUTION
    def loss(networks: Networks, rows: np.ndarray) -> float:
        states, actions, old_log_probs, weights, targets = (x[rows] for x in batch)
        logits = forward(networks[0], states)
        errors = forward(networks[1], states)[:, 0] - targets
        actor_loss = clipped_loss(logits, actions, old_log_probs, weights, epsilon)
        return actor_loss + entropy_loss(logits, beta) + 0.5 * np.mean(errors**2)

    for rows in minibatches:
        networks = optimiser.descend(networks, grad(loss)(networks, rows))
    return networks
    # END SOLUTION


# %% hints [markdown]
r"""
??? What do I differentiate?
Write an inner function `loss(networks, rows)` that picks those rows of all five arrays, and runs both networks on the states. `grad(loss)(networks, rows)` is the gradient for the pair.
??? The actor is right, and the critic is not
Print the shape of the errors before you square them. It should be `(size,)`.
"""

# %% exercise [markdown] name="ppo" points=5 minutes=10 core=true
r"""
PPO

Make `updates` updates and return the trained pair. In each, get a stretch from `collector.collect(policy, length)`, drawing actions from the current actor, and make its batch. Then run `epochs` epochs. An epoch uses every row once, in a fresh random order, in minibatches of `size` rows; `size` always divides $N$.

The check first rehearses two updates, and follows each of their steps. Then it uses lesson 9's shuffled trails, and your actor's exact $J$ must get 85% of the way from the uniform policy to the optimal one.
"""


# %% solution
def ppo(
    collector: Collector,
    networks: Networks,
    optimiser: Adam,
    updates: int,
    rng: np.random.Generator,
    length: int = 32,
    epochs: int = 8,
    size: int = 512,
    gamma: float = 0.99,
    lam: float = 0.95,
    epsilon: float = 0.2,
    beta: float = 0.01,
) -> Networks:
    """Return the trained (actor, critic)."""

    # BEGIN SOLUTION
    def act(states: np.ndarray) -> np.ndarray:
        return draw_actions(forward(networks[0], states), rng)

    for _ in range(updates):
        batch = ppo_batch(networks, collector.collect(act, length), gamma, lam)
        for _ in range(epochs):
            minibatches = rng.permutation(len(batch[0])).reshape(-1, size)
            networks = ppo_steps(networks, optimiser, batch, minibatches, epsilon, beta)
    return networks
    # END SOLUTION


# %% hints [markdown]
r"""
??? How do I deal the minibatches?
`rng.permutation(N)` gives the row numbers in a random order. Reshape them into rows of length `size`.
??? Where does `ppo_batch` go?
Inside the loop over updates, and outside the loop over epochs. The old policy is the one that collected the stretch.
"""

# %% [markdown]
r"""
On CartPole we give the actor a hidden layer too. A stretch is 32 steps in each of 32 copies, so eight epochs of two minibatches make the sixteen steps that we asked for at the start. We run your function in three ways, with the same step size: with a single step on each batch, which is lesson 10's method; with sixteen steps and no clipping; and as PPO.
"""


# %% given name="cartpole_settings"
def cartpole_setup(seed: int) -> tuple[Collector, Networks, Adam, np.random.Generator]:
    """All that `ppo` needs to start on CartPole."""
    rng = np.random.default_rng(seed)
    networks = new_network([4, 16, 2], rng, last_scale=0), new_network([4, 32, 1], rng)
    return Collector(cartpoles(32, seed)), networks, Adam(0.03), rng


# %% demo
if solved("ppo", "policy_drift"):
    trained = proximal.show_cartpole_training(ppo, policy_drift, cartpole_setup)
    watch_cartpole(lambda states: forward(trained, states).argmax(axis=1), title="PPO's last actor")

# %% [markdown]
r"""
These are the returns of the policy as it trains, with its actions drawn at random. With a single step for each batch, it learns slowly. (Lesson 10 made up for some of that with a larger step size.) With sixteen unclipped steps it lurches, and the right-hand panel shows why: a typical update moves it more than ten times as far as PPO's does. PPO climbs steadily, and within about 20,000 steps the typical run keeps the pole up for all or nearly all of the 500. Its KL divergence is typically a little below 0.01, which is a useful number to remember when you tune an agent of your own.

## Five agents that run

Five colleagues have each written a PPO, and each has made one mistake. None of the programs raises an error. Here they are on CartPole, with the same settings as yours.
"""

# %% demo
debugging.show_suspects(cartpole_setup)

# %% [markdown]
r"""
Four of them learn badly, and the curves hardly say why: a poor step size or an unlucky seed could look the same. Dev's looks healthy, which is worse. A learning curve is the joint product of every line of the program, and nobody knows what its right shape is.

So we need problems in which we *do* know. A **probe environment** is so small that you can work out what the agent must learn, and it needs just one ability more than the probes before it. The first probe that the agent fails points at a few lines of code. Here are five. Each has two actions, which make no difference except in the last.

| Probe | What happens | What it asks of the agent |
|---|---|---|
| One step | State A pays 2, and the episode terminates | Can the critic learn a constant? |
| Two rooms | Start in A or B, equally often. A pays 3, B pays $-1$, and both terminate | Can it tell states apart? |
| Corridor | A pays $-1$ and leads to B, which pays 0 and leads to C, which pays 5 and terminates | Can it look ahead, and discount? |
| Treadmill | A pays $-1$ and leads back to A. A time limit truncates the episode after 3 steps | Does it know a time limit from an end? |
| Two doors | Start in A or B, equally often. The good door pays 4, the other $-2$, and both terminate. In A the good door is action 0, and in B action 1 | Can the actor learn? |

The states are one-hot, so the networks can be linear. A terminal state is shown to the agent as if it were A: a sound agent never uses that value, and one that does will give itself away. We probe with $\gamma = 0.8$, $\lambda = 0.5$ and no entropy bonus. A discount well below 1 keeps the values small, and makes a missing factor easy to see.
"""

# %% exercise [markdown] name="probe_values_by_hand" points=1 minutes=6
r"""
What should the critic say?

For each probe, work out the value $V_\phi(\text{A})$ that a sound agent approaches after long training. Do this before you look at any agent's numbers, since a wrong number looks plausible once you have seen it.
"""


# %% solution
def probe_values_by_hand() -> tuple[float, float, float, float, float]:
    """Return the value of state A in each of the five probes, in the table's order."""
    # BEGIN SOLUTION
    return 2, 3, -1 + 0.8**2 * 5, -1 / (1 - 0.8), 4
    # END SOLUTION


# %% hints [markdown]
r"""
??? I am unsure about the treadmill
The time limit is no part of the state, and the agent bootstraps through it. What does the Bellman equation say about A?
??? I am unsure about the doors
The critic values the actor's policy. What does that policy become?
"""

# %% [markdown]
r"""
Try the probes on your own PPO first. They run for 50 updates, with a step size that falls to zero so that the numbers settle.
"""

# %% demo
if solved("ppo", "probe_values_by_hand"):
    debugging.show_probes(ppo)

# %% [markdown]
r"""
Every value overshoots a little, which is Adam's momentum, and settles on its dashed line. At the doors that vouches for the actor too, since no other policy is worth so much. Now for the five colleagues. For the doors, the table shows how likely the trained actor is to take the good one. That probe is run five times, because an actor that gets no useful signal wanders, and may wander to the right answer once.
"""

# %% demo
if solved("probe_values_by_hand"):
    debugging.show_readings()

# %% [markdown]
r"""
The way in which a number is wrong says more than the fact that it is. A critic settles where its predictions equal its targets, so for any fault that you suspect, you can write down the faulty equation and solve it. Suppose that an agent forgot $\gamma$. It would pass the first two probes, where nothing follows the reward. In the corridor it would value A at $-1 + 0 + 5 = 4$, and on the treadmill, where $V = -1 + V$ has no solution, it would sink without end.
"""

# %% exercise [markdown] name="name_the_faults" points=2 minutes=15
r"""
Name the faults

Each of the five agents has a different one of these nine faults. Find each agent's first wrong reading, and then the fault that explains it. Most of the faults predict an exact number.

| Name | Fault |
|---|---|
| `"discount"` | The TD error has no $\gamma$ |
| `"limit"` | A time limit is treated as termination |
| `"order"` | The actions are flattened in another order than the other arrays |
| `"shapes"` | The critic's errors are an `(N, 1)` array less an `(N,)` array |
| `"sign"` | The actor's loss has the wrong sign |
| `"standardised"` | The targets are the *standardised* advantages plus the values |
| `"swap"` | $\gamma$ and $\lambda$ are passed in each other's places |
| `"targets"` | The targets are the advantages alone, without the values |
| `"termination"` | The TD error bootstraps from terminal states |
"""


# %% solution
def name_the_faults() -> tuple[str, str, str, str, str]:
    """Return the faults of Ada, Ben, Cleo, Dev and Eve, in that order."""
    # BEGIN SOLUTION
    return "shapes", "termination", "order", "limit", "targets"
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Start with the first probe, where a sound agent's advantage is $2 - V$ and its target is 2. Go down the list, and ask what each fault would make of the target. Then solve $V = \text{target}$.
??? What do the shapes do?
The difference broadcasts to `(N, N)`, so each prediction is compared with *every* target. Which single number is closest to them all?
??? Two faults fit the same probe
Look at the agent's other readings. A fault has to explain the probes that pass as well as those that fail.
"""

# %% [markdown]
r"""
Once you have your verdicts, open `rl_helpers/suspects.py` and find the five lines. Each looks reasonable, and you might have read past it many times.

## A probe of your own

A sixth colleague, Fay, passes all five probes, and her agent balances the pole as well as yours. Then she halves CartPole's reward, which should change nothing that matters, and it never learns at all.

Probes find only the faults that they were built for, so you need a new one. The widget trains Fay's agent on a corridor whose three rewards you choose. Change one thing at a time, until you can predict her numbers. Training leaves errors of a few hundredths, which you can ignore.
"""

# %% demo
if solved("probe_values_by_hand"):
    debugging.explore_corridor()

# %% exercise [markdown] name="misleading_corridor" points=1 minutes=7
r"""
Make the fault undeniable

Find three rewards, each between $-3$ and 3, for which the true value of A, at $\gamma = 0.8$, is above $+0.1$, and Fay's critic puts it below $-0.1$. Many answers are right.
"""


# %% solution
def misleading_corridor() -> tuple[float, float, float]:
    """Return the rewards of states A, B and C."""
    # BEGIN SOLUTION
    return -1, 0.9, 0.9  # she stores rewards as integers, so she sees only the first
    # END SOLUTION


# %% hints [markdown]
r"""
??? Her critic is always right
List the rewards on which she has succeeded, in CartPole and in the five probes. What have they in common, and is it true of the reward on which she failed?
??? It is wrong, but on the same side of zero
C's value is just its reward, so the third slider shows what she makes of any reward. Give her a loss that she sees, and gains that she does not.
"""

# %% [markdown]
r"""
## Testing without the answer

Some faults escape every probe that reads settled values. Suppose that GAE's recursion runs on past the end of an episode, so that a step is credited with the TD errors of the next episode. With the right values, those errors average zero, and so the right values are still where the critic comes to rest. The leak only adds noise, and the agent is a little worse for ever.

For such a fault, test the part by itself. You do not even need to know its right output. It is enough to know something that the output must *not depend on*: change that input, hold the others fixed, and see whether the output moves.
"""

# %% exercise [markdown] name="detect_leaks" points=4 minutes=10
r"""
Write the test

`estimate(rewards, terminated, truncated)` is somebody's GAE. It takes three arrays of shape `(T, M)`, for any sizes that you like, of which the flags are booleans, and returns the advantages, `(T, M)`. A critic and positive values of $\gamma$ and $\lambda$ are built in, and you do not know them. A flag in row `t` means that step `t` was the last of its episode.

Call it on inputs of your own design, and return two booleans: whether a later episode's rewards leak into the advantages of an episode that *terminated*, and whether they leak into one that was *truncated*.
"""


# %% solution
def detect_leaks(estimate: Callable[..., np.ndarray]) -> tuple[bool, bool]:
    """Return (leaks past termination, leaks past truncation)."""
    # BEGIN SOLUTION
    ends, never = np.array([[True], [False]]), np.array([[False], [False]])

    def leaks(terminated: np.ndarray, truncated: np.ndarray) -> bool:
        before = estimate(np.array([[0.0], [0.0]]), terminated, truncated)
        after = estimate(np.array([[0.0], [9.0]]), terminated, truncated)
        return not np.allclose(before[0], after[0])

    return leaks(ends, never), leaks(never, ends)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Two steps of one copy are enough, if the first step ends an episode. Which reward must have no effect on which advantage?
??? My test accuses every function
The critic is unknown, so an advantage need not be 0 where the rewards are. Compare two calls that differ in one reward.
"""

# %% question [markdown] name="beyond_the_probes" points=3 minutes=10
r"""
Three more colleagues

1. One drops the minimum, and uses $\operatorname{clip}(\rho_i, 1 - \varepsilon, 1 + \varepsilon)\, w_i$ alone. For which steps does his gradient differ from PPO's, and why does it matter?
2. Another recomputes `old_log_probs` from the current actor before every minibatch. She logs `policy_drift` for each minibatch just before its step. What does the log show, what has become of the clipping, and would you expect the five probes to catch it?
3. After a time limit, a third bootstraps from the first state of the *next* episode. Why does the treadmill miss this? Design a probe that catches it, and give its right values and his.
"""

# %% answer [markdown]
r"""
(1) For steps whose ratio has left the interval in the wrong direction: $w > 0$ with $\rho < 1 - \varepsilon$, or $w < 0$ with $\rho > 1 + \varepsilon$. His term is flat there, so nothing undoes a harmful move, while PPO's keeps its slope. (2) Every ratio is 1, so both the KL estimate and the clip fraction are exactly 0. Clipping never acts, and she takes many unrestrained policy-gradient steps on a stale batch. The probes pass: the critic's targets are right, and at the doors, rushing towards the better action does no harm. (3) The treadmill has one state, so the state reached and the new first state are the same. Let A pay 0 and lead to B, let B pay 1 and lead to itself, and truncate after two steps. With $\gamma = 0.8$ the right values are $V(B) = 5$ and $V(A) = 4$. His satisfy $V(B) = 1 + 0.8\, V(A)$ and $V(A) = 0.8\, V(B)$, so they are 2.78 and 2.22.
??? Mark scheme
- 1 point: the steps that have moved too far against their weight, and that he has no gradient to bring them back.
- 1 point: both numbers are 0, clipping never acts, and the probes do not catch it.
- 1 point: a probe in which the state at the time limit has another value than the first state, with right and faulty values that differ.
"""

# %% [markdown]
r"""
## The same lines in PyTorch

If you go on to larger problems, you will probably start from CleanRL, which writes each algorithm as one script, or from the library Stable-Baselines3. You have now written the heart of both. Open CleanRL's `ppo.py`, or the `PPO` class of Stable-Baselines3, and search for these names.

| Yours | CleanRL | Stable-Baselines3 |
|---|---|---|
| The collector's stretch | The loop over `num_steps` | `collect_rollouts` |
| `gae_advantages`, and the targets of `ppo_batch` | The backward loop around `lastgaelam`; `returns` | The buffer's `compute_returns_and_advantage` |
| `old_log_probs` | `b_logprobs` | `old_log_prob` |
| `standardise_weights` | `norm_adv` | `normalize_advantage` |
| `clipped_loss`, with $\varepsilon$ | `pg_loss`, with `clip_coef` | `policy_loss`, with `clip_range` |
| `entropy_loss`, with $\beta$ | `entropy_loss` (the entropy itself, so it is subtracted), with `ent_coef` | `entropy_loss`, with `ent_coef` |
| The critic's squared error | `v_loss`, with `vf_coef` | `value_loss`, with `vf_coef` |
| `policy_drift` | `approx_kl` and `clipfracs` | `approx_kl_div` and `clip_fraction` |
| `ppo_steps` | The loop over `update_epochs` | `train` |
| `grad`, then `optimiser.descend` | `loss.backward()`, then `optimizer.step()` | The same |

A few things will look different. PyTorch follows every tensor that came out of a network, so whatever you made constant by passing it as an argument is computed there under `no_grad()`. CleanRL takes the *maximum* of two negated terms, which is minus your minimum, and by default it clips the critic's loss too. Both standardise the advantages within each minibatch, and both limit the length of the gradient before a step. Finally, CleanRL's script has a single flag for the end of an episode, so it treats a time limit as a termination, where Stable-Baselines3 bootstraps. You know a probe that tells the two apart.
"""

# %% [markdown]
r"""
## Summary

An importance ratio lets a batch speak for a policy that did not collect it, but only for one that is close. PPO maximises the ratio times the advantage, and stops counting the gain once a ratio has moved by $\varepsilon$ in the desired direction. That makes it reasonably safe to take many steps on each batch. Clipping does not bound the move, so watch the KL divergence too.

A faulty agent seldom crashes, and often learns. Before you tune one, run it on probes whose answers you have worked out, from the simplest upwards, and explain any wrong number exactly. Test the parts for what they must not depend on. When a new fault gets past all your probes, write the probe that would have caught it, and keep it.

**Further reading.** Neither lecture covers this material; Moerland's notes, §10.1, give the actor-critic that it starts from. Sutton and Barto, §5.5, for importance sampling. PPO is from Schulman and others, "Proximal policy optimization algorithms" (2017), and the formula for $J(\theta) - J(\theta_{\text{old}})$ from Kakade and Langford, "Approximately optimal approximate reinforcement learning" (2002). The estimate of the divergence is from Schulman's note "Approximating KL divergence" (2020), and appendix A8 compares it with two others. Huang and others, "The 37 implementation details of proximal policy optimization" (2022), list what large implementations add. We learned of probe environments from Andy Jones, "Debugging RL, without the agonizing pain".
"""
