# %% [markdown]
r"""
# A7. Soft values and soft actor-critic

A warehouse robot can reach the loading bay by a narrow aisle or across an open hall. Both ways take ten moves, so lesson 5's planner sees nothing to choose between them. It picks one route, and follows it every day. Then one morning somebody leaves a pallet on that route, and the robot pushes against it until its battery is flat.

A person would have taken the hall, because it *leaves more options open*. In this appendix we put that preference into the objective, by paying the agent for the entropy of its policy. You will solve the new problem exactly, and see what it buys and how it can go wrong. Then you will carry it over to real-valued actions. The result is **soft actor-critic**, or SAC, which is among the first methods that people try on a robot.

*About two hours, with a natural break after @ex:soft_policy_values. Builds on lessons 2, 5 to 7, and 11. All of it is an extension beyond the lectures.*
"""

# %% given name="setup"
from dataclasses import replace
from typing import Any

import autograd.numpy as anp
import numpy as np
from autograd import grad

from rl_helpers import check, solved
from rl_helpers.ddpg import Replay
from rl_helpers.dqn import Batch
from rl_helpers.figures import grid, soft_control, warehouse
from rl_helpers.figures.progress import progress
from rl_helpers.mdp import MDP
from rl_helpers.networks import Adam, Network, each_array, forward, new_network
from rl_helpers.pendulum import Pendulums
from rl_helpers.rollouts import Collector
from rl_helpers.sac import WAREHOUSE, Actor, Agent, Critics, Setup, new_networks

# %% demo
grid.show_map(WAREHOUSE, cell=0.5)

# %% [markdown]
r"""
The aisle runs along the top and down the right. Every move costs 1, and nothing slips. The bay is the exit at the bottom right, where any action ends the episode and pays 0.

## Paying for entropy

The **maximum-entropy objective** adds a bonus to each reward, in proportion to the entropy of the policy in that state:

$$J(\pi) = \mathbb{E}\Big[\sum_t \gamma^t \Big(r_t + \beta\, H\big(\pi(\cdot \mid s_t)\big)\Big)\Big].$$

The weight $\beta > 0$ is the pay for one nat, lesson 1's unit of entropy, and the sum stops when the episode does. Lesson 10 had an entropy bonus too, but only in the actor's loss, where it kept the present choice from hardening. Here it is part of the return, so the agent will *plan* to reach states in which it can afford to be random.

Begin with a single choice, among actions worth $Q(a)$. Since $H(\pi) = -\sum_a \pi(a) \log \pi(a)$, a distribution over them earns $\sum_a \pi(a)\, \big(Q(a) - \beta \log \pi(a)\big)$. The values ask for all the probability to go to the best action, and the bonus asks for it to be spread evenly. We have met a compromise between the two: lesson 6's **Boltzmann policy**, whose probabilities are in proportion to $e^{Q(a)/\tau}$. Try it with $\beta$ in place of $\tau$, so that $\beta$ is the **temperature**, and move the normalising sum into the exponent:

$$\pi^*(a) = e^{(Q(a) - V)/\beta}, \qquad V = \beta \log \sum_a e^{Q(a)/\beta}.$$

So far, $V$ is just what makes the probabilities sum to 1. Solving for $Q$ gives $Q(a) = V + \beta \log \pi^*(a)$, and so any $\pi$ earns

$$\sum_a \pi(a)\, \big(Q(a) - \beta \log \pi(a)\big) = V - \beta \sum_a \pi(a) \log \frac{\pi(a)}{\pi^*(a)} = V - \beta\, D_{\mathrm{KL}}(\pi \,\Vert\, \pi^*).$$

A divergence is never negative, and is zero only when its two distributions agree. So the Boltzmann policy, which lesson 6 offered as a plausible way to explore, is the exact optimum, and it earns $V$. We call $V$ the **soft maximum** of the values. A sum of $A$ positive terms is at least the largest, and at most $A$ times that. So $V$ lies between $\max_a Q(a)$ and $\max_a Q(a) + \beta \log A$, and as $\beta \to 0$ it becomes the ordinary maximum.
"""

# %% exercise [markdown] name="soft_values" points=2 minutes=6 core=true
r"""
The soft maximum

Return $V$ for each row of `q`, with $\beta > 0$. We shall use small temperatures, at which $Q/\beta$ may be in the thousands, of either sign. Your function must still work.
"""


# %% solution
def soft_values(q: np.ndarray, beta: float) -> np.ndarray:
    """q: (S, A). Return one value for each state, (S,)."""
    # BEGIN SOLUTION
    best = q.max(axis=1)
    return best + beta * np.log(np.exp((q - best[:, None]) / beta).sum(axis=1))
    # END SOLUTION


# %% hints [markdown]
r"""
??? I get inf, or the logarithm of 0
Subtracting a constant from all of a row's values lowers its $V$ by that constant. Subtract the row's largest, as in lesson 1's softmax, and add it back at the end.
"""


# %% given name="boltzmann"
def boltzmann(q: np.ndarray, beta: float) -> np.ndarray:
    """The policy that attains the soft maximum, (S, A)."""
    return np.exp((q - np.asarray(soft_values(q, beta))[:, None]) / beta)


# %% [markdown]
r"""
## The soft Bellman equation

Now let choices follow one another. Let $Q^*(s,a)$ be the best that can be earned after taking $a$ in $s$, counting the bonuses of all *later* states. On arriving in $s'$ the agent faces the single choice that we have just solved. So

$$Q^*(s,a) = \sum_{s'} P(s' \mid s,a)\, \big(R(s,a,s') + \gamma\, V^*(s')\big), \qquad V^*(s') = \beta \log \sum_{a'} e^{Q^*(s',a')/\beta}.$$

This is the **soft Bellman equation**: lesson 5's, with a soft maximum for the hard one. It needs one more rule. In a terminal state there are no choices left to be paid for, so $V^*$ is 0 there. In lesson 5 that took care of itself, since the maximum of a row of zeros is 0. Their soft maximum is not.
"""

# %% exercise [markdown] name="two_doors_by_hand" points=1 minutes=5
r"""
Two doors

The left door pays 1 and ends the episode. The right door pays 0, and leads to a room with nine doors, each of which pays 0 and ends the episode. With $\beta = 0.5$ and $\gamma = 1$, what is $Q^*$ of the right door, and how likely is the optimal policy to take it? Give three decimal places.
"""


# %% solution
def two_doors_by_hand() -> tuple[float, float]:
    """Return the value and the probability, in that order."""
    # BEGIN SOLUTION
    room = 0.5 * np.log(9)
    return room, 1 / (1 + np.exp((1 - room) / 0.5))
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Work backwards. The room's value is the soft maximum of nine zeros.
"""

# %% [markdown]
r"""
The right door wins more often than not, though nothing lies behind it but choice.

Raising any entry of a row raises its soft maximum, and raising them all by the same amount raises it by that amount. So if no entry changes by more than some amount, then neither does the soft maximum. That was all that lesson 5's proof of convergence needed, so for $\gamma < 1$ we can solve the equation by sweeps, just as before.
"""

# %% exercise [markdown] name="soft_sweep" points=3 minutes=7
r"""
A soft sweep

Return the right-hand side of the soft Bellman equation for every state and action, with `q` in place of $Q^*$. The model is `mdp.P` and `mdp.R`, both of shape `(S, A, S)`. A next state that is marked in `mdp.terminal`, of shape `(S,)`, has the value 0, whatever its row of `q` holds.
"""


# %% solution
def soft_sweep(mdp: MDP, q: np.ndarray, gamma: float, beta: float) -> np.ndarray:
    """q: (S, A). Return a new table, (S, A)."""
    # BEGIN SOLUTION
    v = np.where(mdp.terminal, 0, soft_values(q, beta))
    return (mdp.P * (mdp.R + gamma * v)).sum(axis=2)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I would like an outline
Find every state's soft value, and put 0 at the terminal ones. A vector of shape `(S,)` broadcasts along the last axis of `mdp.R`, which is the next state's.
"""

# %% [markdown]
r"""
The widget sweeps the warehouse until the table settles, with $\gamma = 0.99$. Its left map shows $V^*$, with an arrowhead for each action, larger for the likelier. Its right map shows how many times the robot can expect to be in each cell during its first 30 moves.

**Predict.** At a small $\beta$, which way does the robot go? And what does it do at $\beta = 1$?

??? Answer
There is one shortest route by the aisle and there are twenty by the hall. At a small $\beta$ they are all about equally likely, so it takes the hall about 20 times in 21. At $\beta = 1$ it never arrives at all, for a reason that follows the widget.
"""

# %% demo
if solved("soft_values", "soft_sweep"):
    warehouse.explore_temperature(soft_sweep, soft_values, boltzmann)

# %% [markdown]
r"""
At $\beta = 0.2$ the robot hardly wastes a move, but it nearly always takes the hall, and it spreads over the whole of it. An $\varepsilon$-greedy robot would make its random moves blindly. This one is random where that costs nothing, and decisive where it matters, as at the hall's far door. (The exit is worth $\beta \log 4$, because one choice is still to be made there, among four equally good actions. The terminal state comes after it.)

Now raise $\beta$. The robot begins to wander, and between 0.7 and 0.8 something breaks: the values turn positive, and the arrows that led into the exit vanish. A random move costs 1 and earns $\beta \log 4$, so above $\beta = 1/\log 4 = 0.72$, each random move makes a profit, and it pays never to leave. The bonus is a reward like any other, and the agent will exploit it. What counts is the size of $\beta$ against the rewards, and we shall come back to choosing it.

## What is a policy worth now?

A fixed policy's soft value obeys lesson 4's linear equation, with the bonus added to each state's expected reward:

$$V^\pi(s) = r^\pi(s) + \beta\, H\big(\pi(\cdot \mid s)\big) + \gamma \sum_{s'} P^\pi(s, s')\, V^\pi(s').$$

As there, $r^\pi$ and $P^\pi$ are the rewards and the transitions averaged over the policy's actions.
"""

# %% exercise [markdown] name="soft_policy_values" points=3 minutes=10 optional=true
r"""
Soft evaluation

Solve this equation exactly, for $\gamma < 1$ and $\beta \ge 0$. In `mdp.P` and `mdp.R`, a terminal state leads to itself and pays nothing. It earns no bonus either, whatever its row of `policy` holds. Some probabilities may be 0, and $0 \log 0$ counts as 0.
"""


# %% solution
def soft_policy_values(mdp: MDP, policy: np.ndarray, gamma: float, beta: float) -> np.ndarray:
    """policy: (S, A). Return the soft value of each state, (S,)."""
    # BEGIN SOLUTION
    entropies = -np.sum(policy * np.log(np.where(policy > 0, policy, 1)), axis=1)
    rewards = np.sum(policy * np.sum(mdp.P * mdp.R, axis=2), axis=1)
    paid = rewards + beta * np.where(mdp.terminal, 0, entropies)
    chain = np.sum(policy[:, :, None] * mdp.P, axis=1)
    return np.linalg.solve(np.eye(len(chain)) - gamma * chain, paid)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I get nan
To NumPy, $0 \times \log 0$ is nan. Replace the zeros by ones *inside* the logarithm.
??? I would like an outline
Make the vector of what each state pays, bonus included, and the `(S, S)` matrix $P^\pi$. Then give $I - \gamma P^\pi$ and that vector to `np.linalg.solve`.
"""

# %% demo
if solved("soft_values", "soft_sweep", "soft_policy_values"):
    warehouse.compare_policies(soft_sweep, boltzmann, soft_policy_values, beta=0.3)

# %% [markdown]
r"""
Your function has scored five policies from the start, without the bonus and with it. Each wins at its own game. The planner's fixed routes have the best plain return, and the Boltzmann policy has the best soft one, which is the start's $V^*$ in the widget at $\beta = 0.3$. For the last column we drop a pallet on a random free cell, tell no policy about it, and see how often the robot still arrives within 30 moves. The planner's robot is stopped by any pallet on its route, and a few blind moves do not help it in the aisle. For about half a move a day, the soft robot is stopped less than half as often as the planner's. A pallet in a doorway still stops it.

## A random policy with limits

With real-valued actions the soft maximum becomes an integral, which we can no more compute than lesson 11's maximum. The remedy is the same: train an actor to do the job. This time the actor must be random, and we must know its density.

We scale each of an action's $D$ components to lie between −1 and 1. The actor gives a mean $\mu$ and a standard deviation $\sigma$ for each, and we squash a normal sample as in lesson 11:

$$u = \mu + \sigma z, \quad z \sim \mathcal{N}(0, 1), \qquad a = \tanh u.$$

The density of $a$ is not that of $u$. A short interval $du$ is squeezed into one of length $da = (1 - \tanh^2 u)\, du$, and holds the same probability, so the density is *divided* by that factor. The components are independent, so their logarithms add:

$$\log \pi(a \mid s) = \sum_{j=1}^{D} \Big( -\frac{(u_j - \mu_j)^2}{2\sigma_j^2} - \log \sigma_j - \tfrac12 \log 2\pi - \log\big(1 - \tanh^2 u_j\big) \Big).$$

The first three terms are the normal's log-density, in which $2\pi$ is the number, and the last is for the squeezing. That one needs care, because a computer rounds $\tanh 20$ to 1. Since $1 - \tanh^2 u = 4 / (e^u + e^{-u})^2$, it can be computed without a $\tanh$.
"""

# %% exercise [markdown] name="squashed_log_density" points=3 minutes=8 core=true
r"""
The squashed Gaussian

Return $\log \pi(a \mid s)$ for each row, where $a = \tanh u$. You are given $u$, and $\log \sigma$ as `log_std`. The result must be accurate even when $|u|$ is 30, so do not add a small constant inside a logarithm. `np.logaddexp(x, y)` computes $\log(e^x + e^y)$ safely.

`autograd` must be able to trace your result back to all three arguments. It can trace arithmetic, `np.exp`, `np.log`, `np.sum` and `np.logaddexp`. Do not assign into an array, and if you build one from a list, use `anp.array`, which is `autograd`'s own version of `np.array`.
"""


# %% solution
def squashed_log_density(u: np.ndarray, mean: np.ndarray, log_std: np.ndarray) -> np.ndarray:
    """u, mean, log_std: (N, D). Return (N,)."""
    # BEGIN SOLUTION
    z = (u - mean) / np.exp(log_std)
    normal = -0.5 * z**2 - log_std - 0.5 * np.log(2 * np.pi)
    log_slope = np.log(4) - 2 * np.logaddexp(u, -u)
    return np.sum(normal - log_slope, axis=1)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I get inf
Take the logarithm of $4 / (e^u + e^{-u})^2$ on paper. It has two terms, and one is a multiple of a `logaddexp`.
"""

# %% demo
if solved("squashed_log_density"):
    soft_control.show_squashed(squashed_log_density)

# %% [markdown]
r"""
On the left, your density lies on the histograms of squashed samples. A wide normal does not give a wide spread of actions: it piles them up at the two limits. On the right is the entropy, $-\mathbb{E}[\log \pi]$, for $\mu = 0$. It peaks near $\sigma = 0.9$, just short of the uniform distribution's $\log 2$. Without the last term it would seem to rise for ever, and the agent would be paid to slam the motor from limit to limit. Notice too that this entropy can be negative, since a density, unlike a probability, can exceed 1.

## Two critics

The actor will seek out whatever its critic rates highly, and so will collect the critic's upward errors. That is lesson 7's overestimation, and bootstrapping feeds it back into the targets. SAC borrows a remedy from TD3, a descendant of lesson 11's learner. It trains **twin critics** from different random starts, on the same targets, and always believes the lower:

$$\underline{Q}_\phi(s,a) = \min\big(Q_{\phi_1}(s,a),\ Q_{\phi_2}(s,a)\big).$$
"""

# %% exercise [markdown] name="twin_bias_by_hand" points=1 minutes=5
r"""
Believing the lower

Two actions are both truly worth 0. A critic's estimate of each is $+1$ or $-1$, by independent tosses of a fair coin. With one critic, what is the expectation of $\max_a Q(a)$? With two independent critics, what is the expectation of $\max_a \underline{Q}(a)$? Give three decimal places.
"""


# %% solution
def twin_bias_by_hand() -> tuple[float, float]:
    """Return the bias with one critic, and then with two."""
    # BEGIN SOLUTION
    low_alone, low_with_twin = 1 / 2, 3 / 4  # the chance that an action is believed to be worth -1
    return 1 - 2 * low_alone**2, 1 - 2 * low_with_twin**2
    # END SOLUTION


# %% hints [markdown]
r"""
??? I have the first, but not the second
How likely is the lower of an action's two estimates to be $-1$? The maximum is $-1$ only if that happens to both actions.
"""

# %% [markdown]
r"""
The minimum is not unbiased. It sets a downward bias against the upward one, and with more actions, or with twins who make the same errors, the upward one wins again. But the two do unequal harm. An overrated action is chosen, and its error is copied into other states' targets, while an underrated one is merely passed over.

## The actor's loss

In each state we want the actor to solve our single choice, that is, to make $\mathbb{E}_{a \sim \pi}[\underline{Q} - \beta \log \pi]$ large. We could use the score, as lesson 9 did. But the critics have a slope in $a$, so lesson 2's **reparameterisation** applies, and is usually far less noisy. Draw $z_i$ for each state in a batch, hold it fixed, and regard the action as a function of $\theta$:

$$L(\theta) = \frac1N \sum_i \Big(\beta \log \pi_\theta(a_i \mid s_i) - \underline{Q}_\phi(s_i, a_i)\Big), \qquad a_i = \tanh\big(\mu_\theta(s_i) + \sigma_\theta(s_i)\, z_i\big).$$

With one critic, $\beta = 0$ and $z = 0$, this is lesson 11's loss.

From here on, `actor(theta, states)` returns the pair `mean, log_std`, each of shape `(N, D)`. The call `critics(phi, states, actions)` returns values of shape `(C, N)`, with a row for each critic. Usually $C$ is 2, but do not count on it.
"""

# %% exercise [markdown] name="sac_actor_loss" points=3 minutes=8 core=true
r"""
The actor's loss

Return $L$, using the given standard normal draws `z`. `autograd` must be able to trace it back to `theta`, both through the action and through its density. It can trace `np.min`.
"""


# %% solution
def sac_actor_loss(
    theta: Any,
    phi: Any,
    actor: Actor,
    critics: Critics,
    states: np.ndarray,
    z: np.ndarray,
    beta: float,
) -> Any:
    """states: N of them. z: (N, D). Return a number."""
    # BEGIN SOLUTION
    mean, log_std = actor(theta, states)
    u = mean + np.exp(log_std) * z
    lower = np.min(critics(phi, states, np.tanh(u)), axis=0)
    return np.mean(beta * squashed_log_density(u, mean, log_std) - lower)
    # END SOLUTION


# %% hints [markdown]
r"""
??? Which function takes u, and which takes the action?
Your density takes $u$, from before the squashing. The critics judge the action itself.
??? Along which axis is the minimum?
Each of the $N$ pairs needs the lowest of its $C$ values, and they stand in a column.
"""

# %% [markdown]
r"""
By the identity of the first section, this loss is on average $\beta\, D_{\mathrm{KL}}(\pi_\theta \Vert \pi^*)$ less a constant, where $\pi^*$ is now the Boltzmann density of $\underline{Q}$. So the actor tries to match that density. Can it? Here is a single state with an exact critic: an obstacle lies dead ahead, and steering to either side will do, though the right is a little better.
"""

# %% demo
if solved("squashed_log_density", "sac_actor_loss"):
    soft_control.show_fits(sac_actor_loss, squashed_log_density)

# %% [markdown]
r"""
At the high temperature, the actor spreads over both sides, from either start, and so over the obstacle between them too. At the low one, the Boltzmann density is almost 0 at the obstacle, and this divergence punishes heavily any weight that is put there. So the actor settles on one peak, and not necessarily the better. The table's policy kept every good option open. SAC's keeps open only those that one bell can cover.

## The critics' targets

The soft value of the next state is $\mathbb{E}_{a' \sim \pi}[Q - \beta \log \pi]$, and one fresh action from the current actor gives an estimate of it. With a lagging copy $\phi^-$ of the critics, the target is

$$y = r + \gamma\, \Big(\underline{Q}_{\phi^-}(s', a') - \beta \log \pi_\theta(a' \mid s')\Big), \qquad a' \sim \pi_\theta(\cdot \mid s'),$$

or $y = r$ if the episode terminated. Both critics are fitted to it, at the stored actions, as in lesson 11. Here is their loss, with a helper that draws actions from the actor.
"""


# %% given name="draw"
def draw(theta: Any, actor: Actor, states: np.ndarray, z: np.ndarray) -> tuple[Any, Any]:
    """Actions, (N, D), and their log-densities, (N,)."""
    mean, log_std = actor(theta, states)
    u = mean + np.exp(log_std) * z
    return np.tanh(u), np.asarray(squashed_log_density(u, mean, log_std))


def sac_critic_loss(phi: Any, critics: Critics, batch: Batch, targets: np.ndarray) -> Any:
    return 0.5 * np.mean((critics(phi, batch.states, batch.actions) - targets) ** 2)


# %% exercise [markdown] name="sac_targets" points=2 minutes=6 core=true
r"""
Targets that look right

An `Agent` has the fields `theta`, `phi`, `frozen` (which is $\phi^-$) and `beta`. This function is meant to compute the targets $y$, with `z` as the draws for the next actions. It runs, but it has two separate bugs. Mend both.

```python
def sac_targets(agent, actor, critics, batch, z, gamma):
    actions, logs = draw(agent.theta, actor, batch.next_states, z)
    lower = critics(agent.phi, batch.next_states, actions).min(axis=0)
    future = np.where(batch.terminated, 0, lower) - agent.beta * logs
    return batch.rewards + gamma * future
```
"""


# %% solution
def sac_targets(
    agent: Agent, actor: Actor, critics: Critics, batch: Batch, z: np.ndarray, gamma: float
) -> np.ndarray:
    """z: (N, D). Return one target for each transition, (N,)."""
    # BEGIN SOLUTION
    actions, logs = draw(agent.theta, actor, batch.next_states, z)
    lower = critics(agent.frozen, batch.next_states, actions).min(axis=0)
    future = np.where(batch.terminated, 0, lower - agent.beta * logs)
    return batch.rewards + gamma * future
    # END SOLUTION


# %% hints [markdown]
r"""
??? I cannot find either
Compare the parameters with those in the formula, symbol by symbol.
??? I have found one
What target does the function give to a transition that pays 5 and ends the episode?
"""

# %% [markdown]
r"""
## Tuning the temperature

The warehouse showed that a good $\beta$ depends on the size of the rewards, which differs from task to task. It is easier to say how random the policy should be. So choose a **target entropy** $\bar H$, and treat $\beta$ as a price that adjusts until the policy supplies that much. The usual choice, a rule of thumb, is $\bar H = -D$, or −1 for each of an action's components. That is the entropy of an even spread over an interval of length $e^{-1}$, about a fifth of the range.

A batch of fresh actions gives the estimate $\hat H = -\frac1N \sum_i \log \pi_\theta(a_i \mid s_i)$. If it falls short of the target we raise the price, and if it is above, we lower it. The step size is $\alpha$, and stepping in the logarithm keeps $\beta$ positive:

$$\log \beta \leftarrow \log \beta + \alpha\, (\bar H - \hat H).$$

If you know Lagrange multipliers, $\beta$ is the multiplier of the constraint that the mean entropy be at least $\bar H$.
"""

# %% exercise [markdown] name="tuned_temperature" points=2 minutes=5 core=true
r"""
A thermostat

Return the new $\beta$ itself, after one such step. `logs` holds the $\log \pi_\theta(a_i \mid s_i)$. A `beta` of 0 must stay at 0.
"""


# %% solution
def tuned_temperature(beta: float, logs: np.ndarray, target_entropy: float, alpha: float) -> float:
    """logs: (N,). Return a number."""
    # BEGIN SOLUTION
    entropy = -np.mean(logs)
    return beta * np.exp(alpha * (target_entropy - entropy))
    # END SOLUTION


# %% hints [markdown]
r"""
??? The logarithm of 0 troubles me
Exponentiate both sides of the rule on paper. Adding to $\log \beta$ is multiplying $\beta$.
"""

# %% demo
if solved("squashed_log_density", "sac_actor_loss", "tuned_temperature"):
    soft_control.show_thermostat(sac_actor_loss, draw, tuned_temperature)

# %% [markdown]
r"""
This is the obstacle again, with its values in three different units. Every run starts from $\beta = 1$, and every run ends at the target entropy. The temperatures that they find differ by factors of ten, as the units do.

## Soft actor-critic

One detail remains. Lesson 11 renewed the frozen critic all at once, every few rounds. SAC moves it a small share $\kappa$ of the way in every round, so that the targets drift and never jump. This is called **Polyak averaging**:

$$\phi^- \leftarrow \phi^- + \kappa\, (\phi - \phi^-).$$
"""

# %% exercise [markdown] name="sac_update" points=4 minutes=12 core=true
r"""
One update

Return the new `Agent(theta, phi, frozen, beta)`. `setup` holds the `actor`, the `critics`, and all else that is named below. Take these steps in order. Each uses the newest value of everything.

1. Compute the targets, with `next_z` and `setup.gamma`.
2. Step the critics: `setup.descend_critics(phi, gradient)` returns the new `phi`, given the gradient of `sac_critic_loss`.
3. Step the actor in the same way with `setup.descend_actor`, on the batch's states and with `z`.
4. `draw` from the new actor, in the same states and with the same `z`. Tune $\beta$ towards `setup.target_entropy`, with the step size `setup.beta_alpha`.
5. Move the frozen copy, with `setup.tracking` as $\kappa$. The parameters are lists of arrays, and `each_array(f, first, second)` applies `f` to each pair of corresponding arrays.
"""


# %% solution
def sac_update(
    agent: Agent, setup: Setup, batch: Batch, z: np.ndarray, next_z: np.ndarray
) -> Agent:
    """z, next_z: standard normal draws, (N, D)."""
    theta, phi, frozen, beta = agent
    actor, critics = setup.actor, setup.critics
    # BEGIN SOLUTION
    targets = np.asarray(sac_targets(agent, actor, critics, batch, next_z, setup.gamma))
    phi = setup.descend_critics(phi, grad(sac_critic_loss)(phi, critics, batch, targets))
    gradient = grad(sac_actor_loss)(theta, phi, actor, critics, batch.states, z, beta)
    theta = setup.descend_actor(theta, gradient)
    _, logs = draw(theta, actor, batch.states, z)
    beta = tuned_temperature(beta, logs, setup.target_entropy, setup.beta_alpha)
    frozen = each_array(lambda old, new: old + setup.tracking * (new - old), frozen, phi)
    return Agent(theta, phi, frozen, beta)
    # END SOLUTION


# %% hints [markdown]
r"""
??? How do I get the gradients?
`grad(loss)(params, ...)` takes the same arguments as the loss, and differentiates by the first.
??? Lists cannot be subtracted
Write the rule as a function of two arrays, an old and a new, and give it to `each_array` with `frozen` and `phi`.
"""

# %% [markdown]
r"""
The loop around your update is lesson 11's, on the same pendulum and with networks of the same size. SAC needs no added noise, since it explores by sampling its own policy.

Your update also contains lesson 11's learner, as a special case: one critic, $\beta = 0$, $z = 0$, noise of a fixed size on the behaviour, and a frozen copy that jumps all the way in every tenth round. So we can run the two side by side. This takes a little while.
"""

# %% given name="pendulum_training"
STATE_SCALE = np.array([2.0, 2.0, 0.4])


def soft_actor(theta: Network, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    outputs = forward(theta, states * STATE_SCALE)
    return outputs[:, :1], 2 * np.tanh(outputs[:, 1:] / 2) - 1  # log_std stays within (-3, 1)


def soft_critics(phi: Network, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
    return 30 * forward(phi, anp.concatenate([states * STATE_SCALE, actions], axis=1))[:, :, 0]


def train_pendulum(seed: int, soft: bool, rounds: int = 500) -> list[Agent]:
    """The agent after each round: of SAC if `soft`, and otherwise of lesson 11's learner."""
    rng = np.random.default_rng(seed)
    theta, phi = new_network([3, 32, 2], rng), new_networks(2 if soft else 1, [4, 32, 32, 1], rng)
    agents = [Agent(theta, phi, frozen=phi, beta=1.0 if soft else 0.0)]
    descents = Adam(0.01).descend, Adam(0.01).descend
    setup = Setup(soft_actor, soft_critics, *descents, 0.9, -1.0, beta_alpha=0.01, tracking=0.1)
    collector, replay = Collector(Pendulums(copies=32, max_steps=50, seed=seed)), Replay()

    def behave(states: np.ndarray) -> np.ndarray:
        mean, log_std = soft_actor(agents[-1].theta, states)
        z = rng.standard_normal(mean.shape)
        actions = np.tanh(mean + np.exp(log_std) * z) if soft else np.tanh(mean) + 0.5 * z
        return 2 * actions.clip(-1, 1)  # the torque

    for i in range(rounds):
        replay.add(collector.collect(behave, 1))
        batch = replay.sample(128, rng)
        z, next_z = rng.standard_normal((2, 128, 1))
        if not soft:
            z, next_z, setup = 0 * z, 0 * next_z, replace(setup, tracking=float(i % 10 == 9))
        batch = batch._replace(actions=batch.actions / 2)
        agents.append(Agent(*sac_update(agents[-1], setup, batch, z, next_z)))
    return agents


# %% demo
if solved("sac_update"):
    jobs = [(seed, soft) for soft in (True, False) for seed in range(3)]
    runs = [train_pendulum(*job) for job in progress(jobs, "training")]
    soft_control.show_race(soft_actor, runs[:3], runs[3:], steps_per_round=32)

# %% [markdown]
r"""
Both are tested without noise, by the action $\tanh \mu$. SAC has the pendulum up after some 10,000 to 15,000 steps, and its runs differ little. Lesson 11's learner usually takes longer, and how much longer depends on the seed. A run that is still low at the end may only need more time: we stop here at 16,000 steps, where that lesson allowed nearly 40,000. On the right, the temperature has fallen by itself to a fraction of its first value. While it was high, it did a service that the curves do not show. It kept the actor away from the flat ends of the $\tanh$, where gradients vanish, and where the deterministic actor spends much of its early training.

Do not read too much into three seeds on one task. We changed several things at once, tuned neither method, and have not shown which change did the good. What has made SAC popular is that much the same settings work on many tasks.
"""

# %% question [markdown] name="entropy_as_a_reward" points=3 minutes=8
r"""
Harmless changes

A colleague's robot must reach a goal, which ends the episode. It is trained with a fixed $\beta$, and does well. They then try three changes, one at a time. What does each do to the policy that the robot learns, and why?

1. They give the rewards in pence instead of pounds, so that each is 100 times as large.
2. One of the robot's actions is "wait". They add ten more that do exactly the same.
3. They take the term $-\beta \log \pi$ out of the critics' targets, and keep it in the actor's loss. (For this one, say what would happen at the warehouse's start, at a small $\beta$.)
"""

# %% answer [markdown]
r"""
(1) Multiplying the rewards by 100 is the same as dividing $\beta$ by 100, since only their ratio matters. The policy becomes nearly greedy, and stops exploring, although the ordinary optimal policy would not have changed. A tuned temperature would follow the units. (2) Entropy counts actions, and not outcomes. Eleven ways to wait act like one whose reward is higher by $\beta \log 11$, so the robot waits more. If that outweighs what a step's delay costs, it never goes to the goal, where the bonus would end. (3) The critics then value only the plain rewards, so the actor is random among actions of equal plain value, but does not seek states with more choices. At the start the aisle and the hall are equally long, so at a small $\beta$ it takes each about half of the time. That is lesson 10's bonus, and no longer the maximum-entropy optimum.
??? Mark scheme
- 1 point: scaling the rewards acts as scaling $\beta$ the other way, so the policy becomes nearly greedy (it stays random only among actions that are almost equally good).
- 1 point: duplicate actions raise the entropy to be had by waiting (by up to $\log 11$), so the robot delays, or never finishes.
- 1 point: future entropy is no longer valued, so the preference for the hall is lost.
"""

# %% [markdown]
r"""
## Summary

Paying for entropy at every step turns the Bellman equation's maximum into a soft maximum, and the greedy policy into a Boltzmann policy. The agent then keeps its options open, and plans to have some. The bonus is a real reward, and if it is too large the agent lives on it. SAC carries this over to real-valued actions. Its actor is a squashed Gaussian, trained by reparameterisation to match the Boltzmann density as well as one bell can. Its twin critics learn soft values from replayed steps, and the lower is believed. Its temperature is adjusted to hold the entropy at a target.

Appendix A8 meets the same optimum again, with a language model in place of the uniform distribution that the bonus pulls towards.

**Further reading.** For soft values, see Ziebart's thesis, *Modeling Purposeful Adaptive Behavior with the Principle of Maximum Causal Entropy* (2010), and Haarnoja and others, "Reinforcement learning with deep energy-based policies" (2017). SAC is from Haarnoja and others, "Soft actor-critic" (2018). We follow its second version, "Soft actor-critic algorithms and applications" (2018), which tunes the temperature. Those papers write $\alpha$ for our $\beta$ and $\tau$ for our $\kappa$, and state the temperature's step for $\beta$ itself, where most programs use its logarithm. Twin critics are from Fujimoto, van Hoof and Meger, "Addressing function approximation error in actor-critic methods" (2018). On pallets and their kin, see Eysenbach and Levine, "Maximum entropy RL (provably) solves some robust RL problems" (2022).
"""
