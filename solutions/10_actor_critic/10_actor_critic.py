# %% [markdown]
r"""
# 10. Actor-critic

Three actions return 65, 70 and 75, and the agent takes them with probabilities 0.2, 0.5 and 0.3. In lesson 9 it tried each once, followed REINFORCE, and became fonder of the worst. Anybody looking over its shoulder could have said what was wrong: "You usually get about 70 here, so 65 is bad news."

In this lesson the agent learns to make that remark to itself. Beside the policy, now called the **actor**, it trains a value function, the critic of lesson 7. This completes a family of three:

| Method | Learns | Acts by | Lessons |
|---|---|---|---|
| Value-based | $Q_\phi(s,a)$ | maximising over actions | 6 to 8 |
| Policy search | $\pi_\theta(a \mid s)$ | following the policy | 9, 12 |
| Actor-critic | $\pi_\theta(a \mid s)$, and $V_\phi(s)$ or $Q_\phi(s,a)$ | following the policy; the critic only helps with training | 10, 11 |

A critic can help in two ways. It can say what to *expect* of a state, which costs nothing, and it can *stand in* for the rest of an episode, which has a price. You will measure both exactly, and finish with a learner that balances the pole after a fraction of a second of training.

*About two hours without the four exercises that are marked optional, and two and a half with them. There is a natural break before "Staying curious". Builds on lessons 7, 8 and 9.*
"""

# %% given name="setup"
import numpy as np
from autograd import grad
from gymnasium.vector import VectorEnv

from rl_helpers import check, solved
from rl_helpers.figures import critics, diagrams, exploration_noise
from rl_helpers.figures.cartpole import watch_cartpole
from rl_helpers.networks import Adam, Network, forward, new_network
from rl_helpers.rollouts import Collector, Episode, cartpoles, run_episodes

Networks = tuple[Network, Network]  # the actor and the critic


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
## Better than expected

REINFORCE multiplies the score of each action by the reward-to-go $G_t$. This whole lesson is a search for a better multiplier, so give it a name of its own, the **weight** $\Psi_t$:

$$\hat g = \sum_t \gamma^t\, \Psi_t\, \nabla_\theta \log \pi_\theta(a_t \mid s_t).$$

In lesson 2 we cured a generous referee by subtracting a baseline. One number served there, because there was only one situation. Now there are many, and a return of 65 may be a failure from one state and a triumph from another. So let the baseline be a function of the state, $\Psi_t = G_t - b(s_t)$.

That does not change the mean of $\hat g$. Once the state is given, $b(s)$ is a constant, and comes out of the average over actions. What is left is the mean of a score, which is zero:

$$\sum_a \pi_\theta(a \mid s)\; b(s)\, \nabla_\theta \log \pi_\theta(a \mid s) = b(s)\, \nabla_\theta \sum_a \pi_\theta(a \mid s) = b(s)\, \nabla_\theta 1 = 0.$$

So the estimator stays unbiased, however foolish $b$ may be. The one thing that $b$ must not depend on is the action, or anything that follows it, because it could not then be taken out of the sum.

The natural baseline is what we expected to get, $V^\pi(s)$. Given the state and the action, the mean of $G_t$ is $Q^\pi(s,a)$, so the mean of the weight becomes

$$A^\pi(s,a) = Q^\pi(s,a) - V^\pi(s).$$

This is the **advantage** of the action: how much better it is than the policy's usual choice. In our example $V^\pi = 70.5$, and the advantages are $-5.5$, $-0.5$ and $+4.5$. Whichever action is sampled, it is now pushed the right way.
"""

# %% exercise [markdown] name="baseline_moments" points=2 minutes=7
r"""
What a baseline buys

In a single state, action $a$ has probability `policy[a]` and always returns $G_a$, which is `returns[a]`. The parameters are the logits, so an episode in which $a$ is drawn gives the estimate $\hat g = (G_a - b)\,(\text{onehot}(a) - \pi)$. Return its exact mean, and, as in lesson 2, its total variance $\mathbb{E}\,\lVert \hat g - \mathbb{E}[\hat g] \rVert^2$.
"""


# %% solution
def baseline_moments(
    policy: np.ndarray, returns: np.ndarray, baseline: float
) -> tuple[np.ndarray, float]:
    """policy, returns: (A,). Return the mean, (A,), and the total variance, a number."""
    # BEGIN SOLUTION
    estimates = (returns - baseline)[:, None] * (np.eye(len(policy)) - policy)
    mean = policy @ estimates
    return mean, policy @ ((estimates - mean) ** 2).sum(axis=1)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Make an `(A, A)` array whose row `a` is the estimate that you get if action `a` is drawn. Both results are averages over the rows, weighted by `policy`.
"""

# %% demo
if solved("baseline_moments"):
    chances, payoffs = np.array([0.2, 0.5, 0.3]), np.array([65.0, 70.0, 75.0])
    for b in (0.0, 70.5):
        mean, variance = baseline_moments(chances, payoffs, b)
        print(f"baseline {b:4}: mean {np.round(mean, 3)}, total variance {variance:.3f}")
    critics.show_baselines(baseline_moments, chances, payoffs)

# %% [markdown]
r"""
The mean stays where it was, and the variance falls from 3,072 to 7.6: one episode now tells us as much as 400 did. As in lesson 2, $V^\pi$ is not quite the best baseline, which here is 70.3. But it is close, and we know how to learn it. Nor need we learn it well. The figure's scale is logarithmic, and any baseline between 50 and 90 removes nine tenths of the variance.

## Looking less far ahead

A baseline does nothing about the luck that is *inside* $G_t$. An action is still praised or blamed for every later action and every later slip. Lesson 7 had a remedy for that, the $n$-step target. Follow the real rewards for $n$ steps, and let the critic $V_\phi$ stand in for the rest:

$$G_t^{(n)} = r_t + \gamma\, r_{t+1} + \dots + \gamma^{n-1} r_{t+n-1} + \gamma^n\, V_\phi(s_{t+n}).$$

If the episode ends sooner, so does the sum, and if it *terminated* there is nothing to bootstrap from. You wrote this function in lesson 7; here is another way to write it.
"""


# %% given name="bootstrapping"
def n_step_targets(
    rewards: np.ndarray, values: np.ndarray, terminated: bool, n: int, gamma: float
) -> np.ndarray:
    """rewards: (T,). values: (T + 1,). Return each step's n-step target, (T,)."""
    targets = np.array(values, dtype=float)
    if terminated:
        targets[-1] = 0
    for _ in range(min(n, len(rewards))):  # each pass looks one step further ahead
        targets[:-1] = rewards + gamma * targets[1:]
    return targets[:-1]


# %% [markdown]
r"""
We may bootstrap or not, and subtract a baseline or not, which makes four weights. A fifth takes bootstrapping to the limit: it uses no real reward at all, and asks a critic of *action* values.

| | $\Psi_t$ | Name |
|---|---|---|
| 1 | $G_t$ | Monte Carlo, as in REINFORCE |
| 2 | $G_t^{(n)}$ | Bootstrapped |
| 3 | $G_t - V_\phi(s_t)$ | Monte Carlo with a baseline |
| 4 | $G_t^{(n)} - V_\phi(s_t)$ | Bootstrapped with a baseline |
| 5 | $Q_\phi(s_t, a_t)$ | Action value |

Which of them give the right gradient? Group the episodes by their state and action at step $t$. Within a group the score is the same, so all that matters to the mean of $\hat g$ is the *mean* of $\Psi_t$ in the group. If the critics are exact, that mean is $Q^\pi(s_t, a_t)$ for weights 1, 2 and 5, and $A^\pi(s_t, a_t)$ for weights 3 and 4. These differ only by a baseline, so with exact critics all five are unbiased.

> **Reading the notes.** Their bootstrapped targets (Eq. 32, Algorithms 4 and 5) have no $\gamma$, and no rule for the end of an episode. Their policy updates drop $\gamma^t$, as they did in lesson 9. Their list of five in §10.1.3 counts discounts and steps from the start of the episode, where it should count from $t$.
"""

# %% exercise [markdown] name="five_weights" points=2 minutes=7
r"""
The weights of one episode

Return the table's five $\Psi_t$, in order, for an episode that terminated. `values[t]` is $V_\phi(s_t)$, which need not be 0 in the terminal state, and `action_values[t]` is $Q_\phi(s_t, a_t)$. The factor $\gamma^t$ is not part of $\Psi_t$. The check also gives you exact critics on a small MDP, and compares all five mean gradients with $\nabla_\theta J$.
"""


# %% solution
def five_weights(
    rewards: np.ndarray, values: np.ndarray, action_values: np.ndarray, n: int, gamma: float
) -> np.ndarray:
    """rewards, action_values: (T,). values: (T + 1,). Return one row for each weight, (5, T)."""
    # BEGIN SOLUTION
    full = n_step_targets(rewards, values, True, len(rewards), gamma)
    short = n_step_targets(rewards, values, True, n, gamma)
    baseline = values[:-1]
    return np.array([full, short, full - baseline, short - baseline, action_values])
    # END SOLUTION


# %% hints [markdown]
r"""
??? Do I need a loop for the Monte Carlo return?
It is an $n$-step target whose $n$ reaches the end of the episode.
"""

# %% [markdown]
r"""
A learned critic is never exact. To see what its errors do, we return to lesson 9's trail, where a walker chooses four times between valley and ridge, and list all 256 traces of the uniform policy. For each weight, the widget shows the bias, which is the distance from the mean of $\hat g$ to $\nabla_\theta J$, and the noise. One slider makes the critic overrate the valleys, and the other sets $n$.

**Predict.** When the critic overrates the valleys, which of the five weights give a biased gradient?

??? Answer
Weights 2, 4 and 5. There the critic values what comes *after* the action, so its fondness for valleys looks like a merit of going down. Weight 1 has no critic. In weight 3 the critic is only a baseline, and any baseline is unbiased.
"""

# %% demo
if solved("five_weights"):
    critics.explore_five_weights(five_weights)

# %% [markdown]
r"""
Set the error to 0 first. No weight is biased, the baseline removes most of the noise, and bootstrapping removes some more. Now raise the error. The three weights that bootstrap acquire a bias that no number of episodes will average away, and it grows to exceed the gradient itself. Then raise $n$. In general the bias of weights 2 and 4 fades as $n$ grows. On this trail it is gone by $n = 2$, since an action decides only the next level, and at $n = 4$ they have become weights 1 and 3.

That is the price we spoke of. A baseline is free, while bootstrapping buys less variance with more bias.

## Training the two together

So far we have supplied the critic. An agent has to learn it, from the same episodes as the actor, and one number serves them both.
"""

# %% demo
diagrams.show_actor_critic()

# %% [markdown]
r"""
The picture is drawn for weight 4. The rewards, and the critic's guess at the rest, make a target $y_t$. The critic is trained to predict that target, as the networks of lesson 8 were. The amount by which the target beats its prediction is the weight, and trains the actor. A pleasant surprise thus has two effects: the critic expects more of the state, and the actor grows fonder of the action.

Each has its own loss. The actor's is lesson 9's surrogate, in which a step's discounted weight is now $w = \gamma^t \Psi_t$. In code, as there, these are the loss's `weights`. The critic's loss is half the mean squared error. Their parameters are separate, so we can add the two and differentiate once. For a batch of $N$ steps,

$$L(\theta, \phi) = \underbrace{-\frac1N \sum_i w_i \log \pi_\theta(a_i \mid s_i)}_{\text{the actor's}} \;+\; \underbrace{\frac1{2N} \sum_i \big(V_\phi(s_i) - y_i\big)^2}_{\text{the critic's}}.$$

We now divide the first sum by the number of steps, as is customary, where lesson 9 divided by the number of episodes. That changes the length of a batch's gradient and not its direction.

> **Reading the notes.** Eqs. 34 and 35 call $\Psi\, \nabla_\theta \log \pi_\theta$ the gradient of a loss. It points uphill, so a loss needs our minus sign; their algorithms do step the right way. The critic's parameters appear there as $\theta$ in places, where $\phi$ is meant.
"""

# %% exercise [markdown] name="actor_critic_loss" points=3 minutes=8 core=true
r"""
One loss for two networks

Return $L$. `networks` is the pair `(actor, critic)`. `forward(actor, states)` gives logits of shape `(N, A)`, and `forward(critic, states)` gives values of shape `(N, 1)`. `autograd` must be able to trace your function through both networks. Work on whole arrays: with a loop over the steps, the training runs below would take minutes instead of seconds.
"""


# %% solution
def actor_critic_loss(
    networks: Networks,
    states: np.ndarray,
    actions: np.ndarray,
    weights: np.ndarray,
    targets: np.ndarray,
) -> float:
    """states: (N, D). actions: integers, (N,). weights, targets: (N,). Return a number."""
    # BEGIN SOLUTION
    actor, critic = networks
    chosen = log_softmax(forward(actor, states))[np.arange(len(actions)), actions]
    errors = forward(critic, states)[:, 0] - targets
    return -np.mean(weights * chosen) + 0.5 * np.mean(errors**2)
    # END SOLUTION


# %% hints [markdown]
r"""
??? It runs, but the number is wrong
Print the shape of each array just before you take its mean. Both should be `(N,)`.
"""

# %% [markdown]
r"""
The weights and the targets are *arguments* of this loss, and that matters. Both are made from the critic's values, but `autograd` must take them for constants.

For the targets, this is lesson 8's semi-gradient. For the weights, ask what would happen if the actor's loss could reach $\phi$. Each $-\log \pi_\theta$ is positive, so that loss falls whenever the weights do, and the critic could lower them all by overrating every state. It would be paid for being wrong.

The point is easy to miss in the simplest actor-critic of all. With $n = 1$ and a baseline, the weight is the TD error,

$$\delta_t = r_t + \gamma\, V_\phi(s_{t+1}) - V_\phi(s_t),$$

and a single transition is enough for an update.
"""

# %% exercise [markdown] name="one_step_gradients" points=3 minutes=8
r"""
Too many routes to the critic

This function is meant to return the gradient of $L$ for a batch of transitions, with one-step targets and with the TD errors as weights. (The transitions come without their times, so there is no $\gamma^t$.) Its loss has the right *value*, and the actor's gradient is right too. The critic's is wrong, for two separate reasons. Copy it into the cell below and mend it.

```python
def one_step_gradients(networks, states, actions, rewards, next_states, terminated, gamma):
    def loss(networks):
        critic = networks[1]
        targets = rewards + gamma * ~terminated * forward(critic, next_states)[:, 0]
        deltas = targets - forward(critic, states)[:, 0]
        return actor_critic_loss(networks, states, actions, deltas, targets)

    return grad(loss)(networks)
```
"""


# %% solution
def one_step_gradients(
    networks: Networks,
    states: np.ndarray,
    actions: np.ndarray,
    rewards: np.ndarray,
    next_states: np.ndarray,
    terminated: np.ndarray,
    gamma: float,
) -> Networks:
    """states, next_states: (N, D). The others: (N,). Return gradients shaped like `networks`."""
    # BEGIN SOLUTION
    values = forward(networks[1], states)[:, 0]
    next_values = forward(networks[1], next_states)[:, 0]
    targets = rewards + gamma * np.where(terminated, 0, next_values)
    return grad(actor_critic_loss)(networks, states, actions, targets - values, targets)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I cannot find either
`autograd` follows everything that is computed from the argument of the function that it differentiates. By how many routes does `critic` reach the loss? Only one is wanted.
??? How do I make something a constant?
Compute it before you call `grad`, outside the function that is differentiated.
"""

# %% [markdown]
r"""
## Learning from whole episodes

*This section is optional. To skip it, go on to "Staying curious".*

The most direct use of our loss is in a learner that plays whole episodes, as REINFORCE did. We shall compare weight 2 with weight 4, and vary $n$; since a large $n$ turns these into weights 1 and 3, one learner covers four rows of the table.

> **Reading the notes.** With weight 2 this learner is their Algorithm 4, and with weight 4 it is their Algorithm 5.
"""

# %% exercise [markdown] name="episode_weights" points=3 minutes=8 optional=true
r"""
An episode's discounted weights and targets

Return the discounted weights $w_t = \gamma^t \Psi_t$, and the critic's targets $y_t = G_t^{(n)}$. The weight $\Psi_t$ is $y_t - V_\phi(s_t)$ if `baseline` is true, and $y_t$ if not. The `episode` has fields `states`, `actions`, `rewards` and `terminated`, which is false if a time limit cut it off.
"""


# %% solution
def episode_weights(
    critic: Network, episode: Episode, n: int, baseline: bool, gamma: float
) -> tuple[np.ndarray, np.ndarray]:
    """episode.states: (T + 1, D). Return the discounted weights and the targets, (T,) each."""
    # BEGIN SOLUTION
    values = forward(critic, episode.states)[:, 0]
    targets = n_step_targets(episode.rewards, values, episode.terminated, n, gamma)
    psi = targets - values[:-1] if baseline else targets
    return gamma ** np.arange(len(psi)) * psi, targets
    # END SOLUTION


# %% hints [markdown]
r"""
??? The discounted weights are right, but the targets are not
The critic estimates the return from each state, so its targets have neither the baseline nor $\gamma^t$.
"""

# %% exercise [markdown] name="episodic_actor_critic" points=3 minutes=8 optional=true
r"""
Actor-critic on whole episodes

Make `updates` updates and return the trained pair. In each:

1. Play one episode in every copy with `run_episodes(envs, policy)`. As in lesson 9, `policy` is a function from states to actions; yours should draw them from the latest actor, with `draw_actions`.
2. Find each episode's discounted weights and targets, and join all the episodes' steps into one batch.
3. Take one step down `actor_critic_loss` with `optimiser.descend`.

The check runs your learner with $n = 1$, with and without the baseline, on combination locks: three or four choices in a row must all be right, and only the last step pays. The first choices can then be learned only through the critic. The check follows each of your updates, and your actor's exact $J$ must get 85% of the way from the uniform policy to the optimal one.
"""


# %% solution
def episodic_actor_critic(
    envs: VectorEnv,
    networks: Networks,
    optimiser: Adam,
    n: int,
    baseline: bool,
    gamma: float,
    updates: int,
    rng: np.random.Generator,
) -> Networks:
    """Return the trained (actor, critic)."""

    # BEGIN SOLUTION
    def act(states: np.ndarray) -> np.ndarray:
        return draw_actions(forward(networks[0], states), rng)

    for _ in range(updates):
        parts = [
            (h.states[:-1], h.actions, *episode_weights(networks[1], h, n, baseline, gamma))
            for h in run_episodes(envs, act)
        ]
        batch = [np.concatenate(column) for column in zip(*parts)]
        networks = optimiser.descend(networks, grad(actor_critic_loss)(networks, *batch))
    return networks
    # END SOLUTION


# %% hints [markdown]
r"""
??? The lengths do not match
An episode has one more state than it has actions. Leave out the last.
??? I would like an outline
Keep four lists, of states, actions, weights and targets, and add an array to each for every episode. Apply `np.concatenate` to each list. Then `grad(actor_critic_loss)(networks, ...)` is the gradient for the pair.
"""

# %% demo
if solved("episodic_actor_critic"):
    critics.show_episodic_training(episodic_actor_critic)

# %% [markdown]
r"""
These runs use a trail of eight stages, and only four episodes for each update, so that noise matters. Each line is a median, in a band that holds the middle half of the runs. Within each panel, compare the colours. Without a baseline, the actor is thrown about by weights that are all large and positive, so it learns more slowly and its band is wider. Then compare the panels. Bootstrapping adds only a little here, because eight steps do not hold much luck; it earns its keep when episodes are long.

The bands hide the worst runs. Now and then, one without a baseline settles on a poor policy and stays there.

## Staying curious

Why should a learner ever *settle* on a poor policy, when the gradient points the way to a better one? Recall from lesson 2 that the derivative of $J$ by a button's logit is the button's probability, times the amount by which it beats the average. In our new words, that is $\pi(a \mid s)\, A^\pi(s,a)$. Once an action is nearly never tried, its gradient is nearly zero, however good it is. This is lesson 9's collapse.

The usual defence is to pay the policy for keeping its options open. Lesson 1's entropy $H(\pi)$ measures just that, so we add a small multiple of it, the **entropy bonus**, to the objective. In a single state with rewards $r(a)$, we then maximise

$$\sum_a \pi(a)\, r(a) + \beta\, H(\pi).$$

The first term wants all the probability on the best action, and the second wants it spread evenly. Their best compromise is an old friend, the Boltzmann policy of lesson 6, with $\beta$ as its temperature:

$$\pi_\beta(a) = \frac{e^{r(a)/\beta}}{Z}, \qquad Z = \sum_a e^{r(a)/\beta}.$$

It prefers the better actions, but gives up on none entirely.

??? Why the Boltzmann policy is the best compromise
Taking the logarithm of $\pi_\beta$ gives $r(a) = \beta \log \pi_\beta(a) + \beta \log Z$. Put this into the objective, and write out the entropy:

$$\sum_a \pi(a)\, \big[\beta \log \pi_\beta(a) + \beta \log Z - \beta \log \pi(a)\big] = \beta \log Z - \beta\, D_{\mathrm{KL}}(\pi \,\Vert\, \pi_\beta).$$

The first term does not depend on $\pi$. The divergence is never negative, and is 0 only for $\pi = \pi_\beta$.
"""

# %% [markdown]
r"""
In an MDP we pay the bonus in each state of the batch. That keeps the policy broad in the states that it visits, though it gives no reward for reaching others. Appendix A7 makes the bonus part of the return, which does.

> **Reading the notes.** This is their Eq. 31, whose entropy term belongs inside the sum over $t$. Its weight $\eta$ is our $\beta$, and has nothing to do with the step size that they also call $\eta$.
"""

# %% exercise [markdown] name="entropy_loss" points=2 minutes=5 core=true
r"""
The entropy bonus

Return the term that we must add to the *loss* to reward the policy with $\beta$ times its mean entropy, in nats, over the $N$ states. The sign is yours to work out. Some probabilities may round to 0, and `autograd` must be able to trace your function.
"""


# %% solution
def entropy_loss(logits: np.ndarray, beta: float) -> float:
    """logits: (N, A). Return a number."""
    # BEGIN SOLUTION
    log_policy = log_softmax(logits)
    entropies = -np.sum(np.exp(log_policy) * log_policy, axis=1)
    return -beta * np.mean(entropies)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I get nan
That is $0 \cdot \log 0$. `log_softmax` stays finite even where the probability rounds to 0.
"""

# %% demo
if solved("entropy_loss"):
    exploration_noise.explore_entropy_bonus(entropy_loss)

# %% [markdown]
r"""
The three actions pay 1, 0.8 and 0.2. The policy starts out almost sure of the second, and follows the exact gradient. At $\beta = 0.1$ it escapes, and heads for the dashed lines of $\pi_\beta$. Slide to $\beta = 0$, and it has hardly moved after 100 steps. At $\beta = 1$ it escapes at once, but goes on taking the worst action a fifth of the time. The bonus changes the objective, so $\beta$ should be small beside the advantages that matter.

## All depths at once

*This section and the next go beyond the lectures*, to the form in which actor-critic is used today.

We still have to choose $n$, and every choice is an abrupt one: it trusts the rewards completely for $n$ steps, and then not at all. Lesson 7 showed that the $n$-step target corrects the critic by its next $n$ TD errors, because the values in between cancel. So weight 4 is

$$G_t^{(n)} - V_\phi(s_t) = \delta_t + \gamma\, \delta_{t+1} + \dots + \gamma^{n-1} \delta_{t+n-1}.$$

The first surprise is largely the action's doing, and each later one is more and more a matter of luck. Instead of cutting the sum off, then, let it fade, by a further factor $\lambda$ between 0 and 1 at each step:

$$\hat A_t = \delta_t + \gamma\lambda\, \delta_{t+1} + (\gamma\lambda)^2\, \delta_{t+2} + \cdots$$

This is **generalised advantage estimation**, or GAE. At $\lambda = 0$ it is the TD error, and at $\lambda = 1$ it is weight 3, the Monte Carlo return less the baseline. In between, it looks about $1/(1-\lambda)$ steps ahead. It is a discounted sum, like a return, and one backward pass computes it in the same way:

$$\hat A_t = \delta_t + \gamma\lambda\, \hat A_{t+1}.$$

??? GAE is an average over all depths
For $\lambda < 1$, average weight 4 over $n = 1, 2, 3, \ldots$, giving depth $n$ the share $(1-\lambda)\,\lambda^{n-1}$. The term $\gamma^k \delta_{t+k}$ occurs at every depth beyond $k$, and the shares of those depths add up to $(1-\lambda)(\lambda^k + \lambda^{k+1} + \cdots) = \lambda^k$. That is its coefficient in $\hat A_t$. The mean depth is $1/(1-\lambda)$.
"""

# %% exercise [markdown] name="gae_by_hand" points=1 minutes=4 optional=true
r"""
Three advantages by hand

An episode has the rewards $1, 0, 4$ and then terminates. The critic values its four states at $3, 5, 2, 6$, the last being the terminal one. With $\gamma = 0.8$ and $\lambda = 0.5$, work out $\hat A_0$, $\hat A_1$ and $\hat A_2$.
"""


# %% solution
def gae_by_hand() -> tuple[float, float, float]:
    """Return the advantages of steps 0, 1 and 2, to two decimal places."""
    # BEGIN SOLUTION
    last = 4 - 2
    middle = (0 + 0.8 * 2 - 5) + 0.4 * last
    return (1 + 0.8 * 5 - 3) + 0.4 * middle, middle, last
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Find the three TD errors first, then work from the last step to the first. What is a terminal state worth, whatever the critic says?
"""

# %% [markdown]
r"""
A critic also frees us from waiting for episodes to end. A good CartPole episode takes 500 steps, and it would be a pity to learn nothing until then. We can instead run $M$ copies of the environment for a **stretch** of $T$ steps, update, and carry on from where they stood. A copy whose episode ends simply starts another.
"""

# %% demo
diagrams.show_stretch()

# %% [markdown]
r"""
Each cell is a step, and a change of colour is a new episode. Time runs across the page here, but down the first axis in our arrays. The arrows are the recursion, which hands $\hat A_{t+1}$ back to step $t$. As with lesson 7's streams, it must never cross from one episode into another. Whether $\delta_t$ may bootstrap is a separate question, with a different answer:

| At a step that is | Does $\delta_t$ use the next state's value? | Does $\hat A_t$ use $\hat A_{t+1}$? |
|---|---|---|
| ordinary | Yes | Yes |
| terminated | No: nothing follows | No: that is another episode |
| truncated, or the last of the stretch | Yes: more would have followed | No: we did not see it |
"""

# %% exercise [markdown] name="gae_advantages" points=4 minutes=12 core=true
r"""
GAE for a stretch

Return $\hat A_t$ for every step of every copy. Entry `[t, m]` of each array belongs to step `t` of copy `m`, and `lam` is $\lambda$.

`next_values[t]` holds the value of the state that step `t` really led to. After an episode ends, that differs from `values[t + 1]`, which belongs to the first state of a new one. A step may be both terminated and truncated, and then counts as terminated.
"""


# %% solution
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
    # BEGIN SOLUTION
    advantages = rewards + gamma * ~terminated * next_values - values  # the TD errors, so far
    carry = gamma * lam * ~(terminated | truncated)
    for t in reversed(range(len(rewards) - 1)):
        advantages[t] += carry[t] * advantages[t + 1]
    return advantages
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
All the TD errors can be computed at once. Then loop backwards over the rows, treating the $M$ columns together.
??? It is right until an episode ends
The two columns of the table need different masks. `~flags` is 1 where a flag is not set, and `a | b` is true where either is.
"""

# %% demo
if solved("gae_advantages"):
    critics.show_lambda(gae_advantages)

# %% [markdown]
r"""
Which $\lambda$ is best? Here the trail has six stages, and the critic overrates the valleys by 1. As $\lambda$ rises, the bias falls to nothing and the noise grows. On the right is the typical error of a batch's estimate, which combines the two. A small batch does best with $\lambda = 0$, which trusts the critic most. The larger the batch, the more noise it can average away, and the higher the best $\lambda$. Values from 0.9 to 0.98 are usual when episodes are long.

## The whole agent

Two small pieces are missing. A new critic knows nothing, so the first advantages are large and nearly all of one sign, as if there were no baseline. It is common to **standardise** each batch's advantages before they are used as weights: subtract their mean, and divide by their standard deviation. The subtraction is lesson 2's baseline from the batch, and the division lets one $\beta$ serve for rewards of any size.
"""

# %% exercise [markdown] name="standardise_weights" points=1 minutes=3 core=true
r"""
Standardised weights

Use the mean and the standard deviation of *all* the entries, the latter as `np.std` computes it. If the entries are all equal, as they are when there has been no reward and the critic says 0 everywhere, return zeros. Adding $10^{-8}$ to the divisor is one way.
"""


# %% solution
def standardise_weights(advantages: np.ndarray) -> np.ndarray:
    """advantages: any shape. Return an array of the same shape."""
    # BEGIN SOLUTION
    return (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I get nan
That is $0/0$, and a single nan in a gradient ruins a network for good.
"""

# %% [markdown]
r"""
The critic needs targets too. Adding its own prediction back to an advantage gives an estimate of the return, $y_t = \hat A_t + V_\phi(s_t)$, just as adding it to weight 4 gave $G_t^{(n)}$.
"""

# %% exercise [markdown] name="actor_critic" points=4 minutes=12 core=true
r"""
Actor-critic with GAE

Make `updates` updates and return the trained pair. In each:

1. Get a stretch from `collector.collect(policy, length)`, where `policy` is a function from states to actions, and draws them from the latest actor with `draw_actions`. The stretch's fields are `states` and `next_states`, of shape `(T, M, D)`, and `actions`, `rewards`, `terminated` and `truncated`, of shape `(T, M)`.
2. Compute the advantages. The critic's targets are $\hat A_t + V_\phi(s_t)$, and the weights are the standardised advantages. Leave out $\gamma^t$: this is lesson 9's shortcut, which suits a task in which late steps matter as much as early ones.
3. Flatten the steps into one batch, and take one step down `actor_critic_loss` plus `entropy_loss`.

The check uses combination locks, in which several choices in a row must all be right and only the last step pays. Your actor's exact $J$ must get 85% of the way from the uniform policy to the optimal one. A faulty loop can open them too, so the check also compares your gradients with the right ones.
"""


# %% solution
def actor_critic(
    collector: Collector,
    networks: Networks,
    optimiser: Adam,
    updates: int,
    rng: np.random.Generator,
    length: int = 40,
    gamma: float = 0.99,
    lam: float = 0.97,
    beta: float = 0.01,
) -> Networks:
    """Return the trained (actor, critic)."""

    # BEGIN SOLUTION
    def act(states: np.ndarray) -> np.ndarray:
        return draw_actions(forward(networks[0], states), rng)

    def loss(networks: Networks, states: np.ndarray, *rest: np.ndarray) -> float:
        bonus = entropy_loss(forward(networks[0], states), beta)
        return actor_critic_loss(networks, states, *rest) + bonus

    for _ in range(updates):
        states, actions, rewards, next_states, *flags = collector.collect(act, length)
        values = forward(networks[1], states)[..., 0]
        next_values = forward(networks[1], next_states)[..., 0]
        advantages = gae_advantages(rewards, values, next_values, flags[0], flags[1], gamma, lam)
        weights, targets = standardise_weights(advantages), advantages + values
        batch = [np.concatenate(x) for x in (states, actions, weights, targets)]
        networks = optimiser.descend(networks, grad(loss)(networks, *batch))
    return networks
    # END SOLUTION


# %% hints [markdown]
r"""
??? The shapes do not fit
`forward(critic, states)` has shape `(T, M, 1)`, and `[..., 0]` drops the last axis. To flatten, use `states.reshape(-1, states.shape[-1])`, and `ravel()` for the others.
??? The check objects to a gradient
Make the critic's targets from the advantages *before* they are standardised. And compute the logits for `entropy_loss` inside the function that you differentiate, from its argument.
"""

# %% [markdown]
r"""
Now for the whole of CartPole, with its limit of 500 steps. The actor is linear, as in lesson 9. The critic needs a hidden layer, since a lean to either side is bad, and no linear function says that. Your function keeps all its state in its arguments, so we can call it for a few updates at a time and test the actor in between. The tests are greedy: they always take the likelier action.
"""


# %% given name="cartpole_settings"
def cartpole_setup(seed: int) -> tuple[Collector, Networks, Adam, np.random.Generator]:
    """All that `actor_critic` needs to start on CartPole."""
    rng = np.random.default_rng(seed)
    networks = new_network([4, 2], rng, last_scale=0), new_network([4, 16, 1], rng)
    return Collector(cartpoles(32, seed)), networks, Adam(0.2), rng


# %% demo
if solved("actor_critic"):
    trained = critics.show_cartpole_training(actor_critic, cartpole_setup)
    watch_cartpole(lambda states: forward(trained, states).argmax(axis=1), title="The best actor")

# %% [markdown]
r"""
A mean return of 475 counts as solving CartPole, and the typical run gets there in 25,000 to 35,000 steps. Tested in the same way, lesson 9's REINFORCE needs about 60,000.

The curves tell the rest of the story too: a run often solves the task and then slips back. The critic lags behind a changing actor, its errors bias the gradient, and nothing limits how far one update moves the policy. So keep the best actor that you have seen, as the animation does. Appendix A4 builds **PPO**, which keeps everything here and limits the move.

## Exploring without a bonus

The entropy bonus keeps a policy curious by changing its objective. We end with the alternative, which leaves the objective alone and adds noise to the *behaviour*. Lesson 11 will do this for real-valued actions. For a softmax policy the noise has to be a vector of probabilities, and a **Dirichlet** distribution draws such vectors. We mix a draw $u$ into the policy, with a share $\varepsilon$:

$$\pi' = (1 - \varepsilon)\, \pi + \varepsilon\, u.$$

If $u$ were always the uniform distribution, this would be ε-greedy's way of exploring. A Dirichlet draw is uniform only on average, and a parameter called the *concentration* says how near to uniform each draw tends to be.
"""

# %% exercise [markdown] name="dirichlet_mixture" points=2 minutes=4 optional=true
r"""
Dirichlet noise

Return one draw of $\pi'$. `rng.dirichlet` takes a vector with one concentration for each action; give every action the same one, `concentration`.
"""


# %% solution
def dirichlet_mixture(
    policy: np.ndarray, concentration: float, epsilon: float, rng: np.random.Generator
) -> np.ndarray:
    """policy: (A,). Return probabilities, (A,)."""
    # BEGIN SOLUTION
    noise = rng.dirichlet(np.full(len(policy), concentration))
    return (1 - epsilon) * policy + epsilon * noise
    # END SOLUTION


# %% hints [markdown]
r"""
??? Do I need to normalise the result?
No. A weighted average of two probability vectors already sums to 1.
"""

# %% demo
if solved("dirichlet_mixture"):
    exploration_noise.show_dirichlet(dirichlet_mixture, np.array([0.9, 0.05, 0.05]), epsilon=0.4)

# %% [markdown]
r"""
Each triangle is lesson 1's simplex, so each dot is a policy over three actions. A high concentration shares the noise evenly, and all the draws are alike. A low one gives nearly all of it to a single random action, which gets a real trial if the draw is kept for a while.

Why did our agent not explore in this way? Actions drawn from $\pi'$ are no longer samples of $\pi_\theta$, so they would bias its gradient. Such noise suits methods that do not mind where their actions come from: AlphaZero, in appendix A3, uses it to widen its search.
"""

# %% question [markdown] name="a_wrong_critic" points=3 minutes=10
r"""
A critic that is wrong

Let the critic be $V_\phi(s) = V^\pi(s) + e(s)$, and suppose that episodes never end.

1. Find the mean of the TD error $\delta_t$, given $s_t$ and $a_t$, in terms of $A^\pi$ and $e$. Which of its terms can bias the policy gradient?
2. Suppose that $e(s) = 100$ in every state, and $\gamma = 0.99$. What does that do to the bias and to the variance of $\hat g$, with $\Psi_t = \delta_t$ and with $\Psi_t = G_t - V_\phi(s_t)$?
3. A colleague proposes $\Psi_t = G_t - Q^\pi(s_t, a_t)$, since $Q^\pi$ predicts $G_t$ better than $V^\pi$ does, and the variance will be lower. What will the actor learn?
"""

# %% answer [markdown]
r"""
(1) $\mathbb{E}[\delta_t \mid s_t, a_t] = A^\pi(s_t, a_t) + \gamma\, \mathbb{E}[e(s_{t+1}) \mid s_t, a_t] - e(s_t)$. The last term depends on the state alone, so it is a baseline. The middle one can differ between actions, and is the source of the bias. (2) Neither is biased, since a constant error is the same for all actions. The TD error is shifted by only $\gamma \cdot 100 - 100 = -1$, so the variance of $\hat g$ changes little. The Monte Carlo weight is shifted by $-100$, which acts like a bad baseline and adds much variance. (3) Nothing. Given the state and the action, this weight has mean zero, so the expected gradient is zero and the actor only drifts. A baseline must not depend on the action.
??? Mark scheme
- 1 point: the formula, with the error at the *next* state named as the only source of bias.
- 1 point: no bias in either case; a shift of $-1$ against $-100$, so that $\hat g$ suffers far more variance with the Monte Carlo weight.
- 1 point: the expected update is zero, because this baseline depends on the action and removes the signal.
"""

# %% [markdown]
r"""
## Summary

An actor-critic method learns a value function in order to improve the estimate of a policy's gradient. As a baseline, a good critic lowers the variance, and even a bad one adds no bias. As a stand-in for the rest of the episode, it lowers the variance further and lets us learn from short stretches, but its errors become the actor's. GAE sets this trade with one number, $\lambda$. In the loss, the weights and the targets are constants, and an entropy bonus keeps the policy from collapsing before it is good.

So far the critic has only judged actions that the actor tried. In lesson 11 it is asked which way an action should *change*. Appendix A4, on PPO and on finding the bugs in an agent like this one, can be taken now.

**Further reading.** Moerland's notes, §5.2.3 for the three families, §9.2 for exploration, and §10.1. Sutton and Barto, §13.4 and §13.5, and chapter 12 for the idea behind $\lambda$. GAE is from Schulman and others, "High-dimensional continuous control using generalized advantage estimation" (2016).
"""
