# %% [markdown]
r"""
# 11. The deterministic policy gradient

The boat of lesson 4 has drifted $s$ metres from its mark, and the wind has dropped. Each second the pilot may move it by any amount $a$, so that $s' = s + a$. Being off the mark costs $s^2$, and steering costs $a^2$. Correcting the whole error at once is hard on the engine, and correcting a tenth of it leaves the boat astray for a long time. How much should the pilot correct?

The action is a real number, and that troubles both families of methods that we know. Q-learning needs a maximum over all actions. A Gaussian policy avoids the maximum, but it finds out which way to move by trying actions at random and comparing their returns. In this lesson you will build an agent that asks its critic instead: would a *slightly larger* action have been better? You will check it against the boat's exact optimum, and then use the same training loop, unchanged, to swing a pendulum upright.

*About two hours. Builds on lessons 4, 8, 9 and 10.*
"""

# %% given name="setup"
import itertools
from collections.abc import Callable
from typing import Any

import autograd.numpy as anp
import numpy as np
from autograd import grad
from gymnasium.vector import VectorEnv

from rl_helpers import check, solved
from rl_helpers.ddpg import Logbook, Replay, Settings
from rl_helpers.dqn import Batch
from rl_helpers.figures import pendulum, regulator
from rl_helpers.figures.progress import progress
from rl_helpers.lqr import Regulator
from rl_helpers.networks import Adam, Network, forward, new_network
from rl_helpers.pendulum import Pendulums
from rl_helpers.rollouts import Collector

Actor = Callable[[Any, np.ndarray], np.ndarray]  # (theta, N states) -> N actions
Critic = Callable[[Any, np.ndarray, np.ndarray], np.ndarray]  # (phi, N states, N actions) -> (N,)

# %% [markdown]
r"""
## The trouble with the maximum

The agents of lessons 6 and 8 store no policy. Theirs is **implicit** in the action values, and is worked out afresh in each state:

$$\pi(s) \in \operatorname*{arg\,max}_a Q(s,a).$$

With four actions, that is four look-ups. With real-valued actions it is an optimisation problem of its own, to be solved at every step and again for every target in every batch. The plainest way to solve it is to lay a grid over the actions and try them all. (In this lesson an action has $D$ components, since lesson 9's letter, $K$, is needed for the boat's gain.)
"""

# %% exercise [markdown] name="grid_argmax" points=2 minutes=8
r"""
The best action on a grid

An action has $D$ components, and component `i` lies between `low[i]` and `high[i]`. Give each component `n` evenly spaced values, both ends included, and return the best of *all combinations* of them. The function `q` scores many actions at once, for one fixed state: it maps an array of shape `(N, D)` to values of shape `(N,)`.
"""


# %% solution
def grid_argmax(
    q: Callable[[np.ndarray], np.ndarray], low: np.ndarray, high: np.ndarray, n: int
) -> np.ndarray:
    """low, high: (D,). n >= 2. Return the best action on the grid, (D,)."""
    # BEGIN SOLUTION
    axes = [np.linspace(a, b, n) for a, b in zip(low, high)]
    candidates = np.array(list(itertools.product(*axes)))
    return candidates[q(candidates).argmax()]
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know how to list all the combinations
Make one array of values for each component with `np.linspace`. If they are in a list `axes`, then `itertools.product(*axes)` goes through every way of picking one value from each.
??? I would like an outline
Put the combinations into an array with $n^D$ rows, score them in one call, and return the row that scores highest.
"""

# %% demo
if solved("grid_argmax"):
    regulator.show_grid_search(grid_argmax)

# %% [markdown]
r"""
The contours are those of a $Q$ with two action components. A finer grid comes closer to the peak, but halving the spacing costs about four times as many evaluations, and with $D$ components about $2^D$ times. A robot arm with seven joints and a mere ten torques for each would need $10^7$ evaluations to choose one action. Nor does the search remember anything: a moment later, in nearly the same state, it starts again from nothing.

So let us store the answer. An **explicit deterministic policy** is a function with parameters of its own,

$$a = \pi_\theta(s),$$

which we shall train to output the action that the search would have found. As in lesson 10, we call it the **actor**, and the learned $Q_\phi$ the **critic**.

A motor has limits, and a network's output $z$ has none. We could clip $z$, but beyond a limit the clipped action no longer depends on $z$, so the gradient is zero and nothing can pull it back. It is better to squash. The function $\tanh z$ rises smoothly from $-1$ to $1$, and we can stretch and shift that range onto any interval.
"""

# %% exercise [markdown] name="bounded_action" points=2 minutes=5 core=true
r"""
An action within limits

Return $m + c \tanh z$, with $m$ and $c$ chosen so that the result tends to `low` as $z \to -\infty$ and to `high` as $z \to +\infty$. Each component has its own limits, which need not be symmetric. This function will be part of an actor, so `autograd` must be able to trace it: use `np.tanh`, and not `math.tanh`.
"""


# %% solution
def bounded_action(z: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """z: (N, D). low, high: (D,). Return actions, (N, D)."""
    # BEGIN SOLUTION
    middle, half_width = (high + low) / 2, (high - low) / 2
    return middle + half_width * np.tanh(z)
    # END SOLUTION


# %% hints [markdown]
r"""
??? It works only when the limits are symmetric
Write down the two conditions, one for $\tanh z = -1$ and one for $\tanh z = 1$, and solve them for $m$ and $c$.
"""

# %% demo
if solved("bounded_action"):
    regulator.show_squashing(bounded_action)

# %% [markdown]
r"""
The squashed action always has a slope, though far from the middle it has very little: at $z = 3$ it is a hundredth of what it is at 0. An actor that has been driven deep into that region is **saturated**, and is slow to change its mind.

## A problem that we can solve exactly

Before we trust a learner, we want a problem whose answer we know. The boat is the simplest **linear-quadratic regulator**, a system with linear dynamics and quadratic costs:

$$s' = As + Ba, \qquad r = -(s^2 + Ca^2).$$

The constants have the names that control theory gives them, and $A$ has nothing to do with advantages. For the boat, $A = B = C = 1$. Actions are unbounded, no state is terminal, and the first state is drawn from $\mathcal{N}(0, 1)$. The best policy for such a system is known to be linear, so our actor has a single parameter, the **gain** $K$:

$$\pi_K(s) = -Ks.$$

With the minus sign, a positive gain steers against the error. Under this policy, each step multiplies the state by $A - BK$ and pays $-(1 + CK^2)\,s^2$. So each reward is $(A - BK)^2$ times the one before, and the return is a geometric series:

$$V^K(s) = -u\,s^2, \qquad u = \frac{1 + CK^2}{1 - \gamma\,(A - BK)^2},$$

provided that the denominator is positive. If it is not, the costs add up without limit, and we call the gain *unstable*. For the boat, this is lesson 4's result without the wind.

Since the first state has $\mathbb{E}[s^2] = 1$, the objective is $J(K) = -u$. With $\gamma = 1$, a pilot who corrects everything at once ($K = 1$) gets $J = -2$, and one who corrects half ($K = 0.5$) gets $-1.67$.
"""

# %% exercise [markdown] name="regulator_q" points=3 minutes=8
r"""
The exact critic

Return $Q^K(s,a)$: the return from taking *any* action $a$ in state $s$, and following $\pi_K$ from the next state on. The constants are `system.A`, `system.B` and `system.C`. You may suppose that the denominator of $u$ is positive.
"""


# %% solution
def regulator_q(
    system: Regulator, gain: float, states: np.ndarray, actions: np.ndarray, gamma: float
) -> np.ndarray:
    """states, actions: (N,). Return the value of each pair, (N,)."""
    # BEGIN SOLUTION
    A, B, C = system.A, system.B, system.C
    u = (1 + C * gain**2) / (1 - gamma * (A - B * gain) ** 2)
    rewards = -(states**2 + C * actions**2)
    next_states = A * states + B * actions
    return rewards - gamma * u * next_states**2
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
The dynamics are deterministic, so the Bellman equation has no sum: $Q^K(s,a) = r + \gamma V^K(s')$.
??? Where does the gain come in?
Only through $u$. The reward and the next state come from the action that you are given.
"""

# %% [markdown]
r"""
## Following the critic's slope

Now take any actor $\pi_\theta$, and write $V^\theta$ and $Q^\theta$ for its values. We assume that the actor is differentiable in $\theta$ and in the state, and that the rewards and the dynamics vary smoothly with the state and the action. Since the actor always takes the same action in a given state,

$$V^\theta(s) = Q^\theta\big(s, \pi_\theta(s)\big).$$

How does this value change when we change $\theta$? The parameters appear twice on the right, so the gradient has two terms. First, they move the action that we take now, and the chain rule gives the effect of that. Second, they change all the later actions, and so $Q^\theta$ itself. With the first action held fixed, $Q^\theta = r + \gamma\, \mathbb{E}[V^\theta(s')]$ depends on $\theta$ only through the next state's value. Adding the two,

$$\nabla_\theta V^\theta(s) = \nabla_\theta \pi_\theta(s)\; \nabla_a Q^\theta(s,a)\Big\vert_{a = \pi_\theta(s)} + \gamma\, \mathbb{E}\big[\nabla_\theta V^\theta(s')\big].$$

This is a Bellman equation, with the first term in the place of the reward. Just as $V^\theta$ is a discounted sum of rewards along the trace, $\nabla_\theta V^\theta$ is therefore a discounted sum of those terms. Averaging over the first state gives the **deterministic policy gradient** (DPG):

$$\nabla_\theta J = \mathbb{E}\Big[\sum_t \gamma^t\, \nabla_\theta \pi_\theta(s_t)\; \nabla_a Q^\theta(s_t,a)\Big\vert_{a = \pi_\theta(s_t)}\Big].$$

Read each term from right to left. The critic says in which direction the action should move, and the actor says how to change $\theta$ so as to move it that way. (If the action has several components, $\nabla_\theta \pi_\theta$ is a matrix with a column for each.) There is no score and no average over actions. Nor do we need the derivative of the dynamics, which is hidden inside $Q$.

In practice we make two substitutions. A learned critic $Q_\phi$ stands in for $Q^\theta$, and $N$ states from a replay buffer stand in for the policy's own discounted visits:

$$g = \frac{1}{N} \sum_i \nabla_\theta \pi_\theta(s_i)\; \nabla_a Q_\phi(s_i,a)\Big\vert_{a = \pi_\theta(s_i)}.$$

This is no longer $\nabla_\theta J$. It is the gradient of a surrogate, the mean of $Q_\phi\big(s_i, \pi_\theta(s_i)\big)$ with the critic and the states held fixed. It is still worth climbing. Moving each state's action towards a higher $Q$ is the improvement step of lesson 5's policy iteration, taken a little at a time. How often each state appears in the batch matters only when the actor must give up something in one state to gain in another.

> **Reading the notes.** Their Eq. 37 leaves open at which action $\nabla_a Q$ is taken. It is the action that the actor would choose *now*, and not the one stored in the data. The equation's sum over $t$ can be dropped, since nothing in it depends on $t$.
"""

# %% exercise [markdown] name="gain_step_by_hand" points=1 minutes=8
r"""
One step by hand

Take the boat with $\gamma = 0.8$ and $K = 0.5$, the exact critic $Q^K$, and a batch that holds the single state $s = 3$. Work out the slope $\partial Q^K / \partial a$ at the actor's action, and the new gain $K + \alpha g$ for $\alpha = 0.1$, each to three decimal places.
"""


# %% solution
def gain_step_by_hand() -> tuple[float, float]:
    """Return the slope and the new gain, in that order."""
    # BEGIN SOLUTION
    s, a = 3, -1.5
    u = (1 + 0.5**2) / (1 - 0.8 * 0.5**2)
    slope = -2 * a - 2 * 0.8 * u * (s + a)
    return slope, 0.5 + 0.1 * slope * -s
    # END SOLUTION


# %% hints [markdown]
r"""
??? I cannot find the slope
Find $u$ first. Write out $Q^K(3, a)$ as a function of $a$ alone, differentiate it, and only then put in $a = -Ks$.
??? I have the slope, but not the gain
If $K$ rises by a little, by how much does the action $-Ks$ change, and in which direction?
"""

# %% exercise [markdown] name="gain_gradient" points=3 minutes=7
r"""
The gradient for a gain

Return $g$ for the actor $\pi_K(s) = -Ks$, as a direction of *ascent*. The call `slope(states, actions)` gives the critic's $\partial Q / \partial a$ for each pair, with shape `(N,)`. As in lesson 8, a `Batch` has the fields `states`, `actions`, `rewards`, `next_states` and `terminated`. It was collected some time ago.
"""


# %% solution
def gain_gradient(
    gain: float, slope: Callable[[np.ndarray, np.ndarray], np.ndarray], batch: Batch
) -> float:
    """Each field of the batch: (N,). Return a number."""
    # BEGIN SOLUTION
    s = batch.states
    return np.mean(-s * slope(s, -gain * s))
    # END SOLUTION


# %% hints [markdown]
r"""
??? Which fields of the batch do I need?
Look for them in the formula for $g$. There are fewer than you might expect.
??? I would like an outline
Compute the actor's actions, ask for the slopes there, multiply each by the derivative of its action with respect to $K$, and average.
"""

# %% demo
if solved("regulator_q", "gain_gradient"):
    regulator.explore_ascent(regulator_q, gain_gradient)

# %% [markdown]
r"""
On the left is your exact critic for the current gain. The actor is the solid line, and the arrows show the critic's slope along it. They point towards the dashed ridge, where the best action for each state lies. Each step turns the line towards the ridge; the ridge then shifts a little, because it belongs to the $Q$ of a new policy. Take steps until the two coincide, and see on the right that this is the top of $J$. Then raise $\alpha$. The line overshoots the ridge, and a large enough step lands on an unstable gain, whose costs have no limit.

We can compute where it stops. For the boat, the slope $-2a - 2\gamma u\,(s + a)$ vanishes at $a = -Ks$ when

$$K = \frac{\gamma u}{1 + \gamma u}.$$

Together with the formula for $u$, this is the **Riccati equation** of control theory. For $\gamma = 1$ it reduces to $K^2 + K = 1$, so the pilot should correct $K^* = 0.618034$ of the error, the reciprocal of the golden ratio. For $\gamma = 0.9$ the solution is $K^* = 0.588403$: a pilot who cares less about the future steers less.

## Exploring with a deterministic policy

A learned critic knows only what the data show it, and a deterministic actor shows it one action in each state. From that, nobody could tell what a slightly larger action would have done. So the agent *behaves* with added noise,

$$a = \pi_\theta(s) + \sigma z, \qquad z \sim \mathcal{N}(0, 1),$$

while it learns about the policy without noise. Like Q-learning, it is off-policy, and $\sigma$ plays the part of $\varepsilon$.
"""

# %% exercise [markdown] name="noisy_actions" points=2 minutes=5 core=true
r"""
Gaussian exploration

Add independent noise with standard deviation `std` to every entry of `actions`, and clip the result to the limits, so that what the agent stores is what the motor did. No gradient passes through this function, so clipping does no harm here. The limits may be infinite.
"""


# %% solution
def noisy_actions(
    actions: np.ndarray, std: float, low: np.ndarray, high: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """actions: (N,) or (N, D). low, high: broadcast against it. Return an array of its shape."""
    # BEGIN SOLUTION
    return np.clip(actions + std * rng.standard_normal(actions.shape), low, high)
    # END SOLUTION


# %% hints [markdown]
r"""
??? All my actions move together
Without a `size`, the generator returns a single number. Ask it for an array of the actions' shape.
"""

# %% [markdown]
r"""
Exploration has a price, and on the regulator we can name it. Suppose that the pilot adds noise just once, and follows $\pi_K$ afterwards. $Q^K$ is quadratic in the action, so its Taylor series ends at the second derivative:

$$Q^K(s, -Ks + \sigma z) = V^K(s) + \sigma z\, \frac{\partial Q^K}{\partial a} + \frac{\sigma^2 z^2}{2}\, \frac{\partial^2 Q^K}{\partial a^2}.$$

On average $z$ is 0 and $z^2$ is 1, so the middle term drops out and the last is the loss. The second derivative is the same negative number everywhere, so one noisy action loses the same amount in whichever state it is taken.

Now add noise to the second action as well. The first has changed the state in which it is taken, but we have just seen that the state does not matter: the same amount is lost again, one step later. The same goes for the third action, and so on.
"""

# %% exercise [markdown] name="noise_cost" points=2 minutes=10
r"""
The price of noise

Finish the argument. By how much does the expected return fall if noise with standard deviation `std` is added at *every* step $t = 0, 1, 2, \ldots$? Return the exact amount, a positive number. Nothing is clipped, and $\gamma < 1$.
"""


# %% solution
def noise_cost(system: Regulator, gain: float, std: float, gamma: float) -> float:
    """Return J without noise minus J with noise."""
    # BEGIN SOLUTION
    A, B, C = system.A, system.B, system.C
    u = (1 + C * gain**2) / (1 - gamma * (A - B * gain) ** 2)
    once = (C + gamma * u * B**2) * std**2
    return once / (1 - gamma)
    # END SOLUTION


# %% hints [markdown]
r"""
??? What does one noisy action lose?
Half the second derivative is the coefficient of $a^2$ in your `regulator_q`. It has two parts: noise costs effort now, and it leaves an error to be corrected later.
??? And all of them?
The same loss at every step, weighted by $1, \gamma, \gamma^2, \ldots$
"""

# %% demo
if solved("noisy_actions", "noise_cost"):
    regulator.show_noise(noisy_actions, noise_cost)

# %% [markdown]
r"""
On the left is what the critic gets to see. Without noise the data lie on a line, with one action for each state. The slope that we need says what happens just above and below that line, where there are no data. On the right, your formula meets a simulation. The cost grows as $\sigma^2$, and at $\sigma = 0.5$ it is already more than three times the whole cost of the optimal policy. The returns that an agent earns while it explores can thus say little about what it has learned. Evaluate it with the noise switched off.

## Learning the critic

The critic is trained as in lesson 8, on batches from a replay buffer, towards targets that come from a frozen copy $\phi^-$ of its parameters, the target network. Only one thing changes. Where Q-learning searches for the best next action, we ask the actor:

$$y = r + \gamma\, Q_{\phi^-}\big(s', \pi_\theta(s')\big),$$

or $y = r$ if the episode terminated. The target does not depend on the policy that collected the transition, so old and noisy data remain good for ever.

From here on, the actor and the critic are arguments. `actor(theta, states)` returns $N$ actions and `critic(phi, states, actions)` returns $N$ values, and your code need not know what is inside them.
"""

# %% exercise [markdown] name="dpg_targets" points=2 minutes=6 core=true
r"""
Targets of the right shape

This function is meant to compute the targets $y$. It runs, and its result has the right shape, but it has two separate bugs. Copy it into the cell below and mend both.

```python
def dpg_targets(theta, frozen, actor, critic, batch, gamma):
    next_actions = actor(theta, batch.states)
    future = critic(frozen, batch.next_states, next_actions)
    return (batch.rewards + gamma * future) * ~batch.terminated
```
"""


# %% solution
def dpg_targets(
    theta: Any, frozen: Any, actor: Actor, critic: Critic, batch: Batch, gamma: float
) -> np.ndarray:
    """frozen: the critic's parameters. Return one target for each transition, (N,)."""
    # BEGIN SOLUTION
    next_actions = actor(theta, batch.next_states)
    future = critic(frozen, batch.next_states, next_actions)
    return batch.rewards + gamma * np.where(batch.terminated, 0, future)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I cannot find either
The state $s'$ appears twice in the formula. Find both places in the code.
??? I have found one
What target does the function give to a transition that pays 5 and ends the episode?
"""

# %% [markdown]
r"""
The critic's loss is half the mean squared error, and its targets arrive as plain numbers, so no gradient can pass through them. This loss does use the stored actions, since it was they that caused the rewards and the next states.
"""


# %% given name="dpg_critic_loss"
def dpg_critic_loss(phi: Any, critic: Critic, batch: Batch, targets: np.ndarray) -> Any:
    return 0.5 * np.mean((critic(phi, batch.states, batch.actions) - targets) ** 2)


# %% exercise [markdown] name="dpg_actor_loss" points=2 minutes=5 core=true
r"""
A loss for any actor

You applied the chain rule by hand for one gain. For a network, `autograd` will do it. Return the loss whose gradient with respect to `theta` is $-g$, so that *descending* it improves the actor. It is the surrogate itself, up to its sign.
"""


# %% solution
def dpg_actor_loss(theta: Any, phi: Any, actor: Actor, critic: Critic, batch: Batch) -> Any:
    """Return a number that `autograd` can differentiate with respect to theta."""
    # BEGIN SOLUTION
    chosen = actor(theta, batch.states)
    return -np.mean(critic(phi, batch.states, chosen))
    # END SOLUTION


# %% hints [markdown]
r"""
??? My loss does not use `theta`
Then its gradient is zero. The only way from $\theta$ to the critic's value leads through the action.
"""

# %% exercise [markdown] name="train_dpg" points=5 minutes=15 core=true
r"""
The training loop

The first lines are written for you. Run `settings.rounds` rounds, and return the last `theta` and `phi`. In each round:

1. Every `settings.copy_every` rounds, starting with the first, make the current `phi` the frozen one.
2. Take one step in every copy of the environment with `collector.collect(behave, 1)`, and `add` the result to `replay`.
3. Draw a batch with `replay.sample(settings.batch_size, rng)`, and compute its targets with `settings.gamma`.
4. Take one Adam step on the critic's loss and one on the actor's, in either order. Both losses use the current `phi`, which the actor's may take from just before the critic's step or just after it. The frozen one is only for the targets.

`behave` reads the variable `theta` each time it is called, so keep the latest parameters under that name. The check follows your rounds on two regulators that you have not seen, and the gain must end within 0.03 of the Riccati gain.
"""


# %% solution
def train_dpg(
    envs: VectorEnv,
    actor: Actor,
    critic: Critic,
    theta: Any,
    phi: Any,
    settings: Settings,
    rng: np.random.Generator,
) -> tuple[Any, Any]:
    """theta, phi: the first parameters of the actor and the critic. Return the last ones."""
    collector, replay = Collector(envs), Replay()
    actor_adam, critic_adam = Adam(settings.actor_alpha), Adam(settings.critic_alpha)
    limits: Any = envs.single_action_space

    def behave(states: np.ndarray) -> np.ndarray:
        return np.asarray(
            noisy_actions(actor(theta, states), settings.std, limits.low, limits.high, rng)
        )

    # BEGIN SOLUTION
    for i in range(settings.rounds):
        if i % settings.copy_every == 0:
            frozen = phi
        replay.add(collector.collect(behave, 1))
        batch = replay.sample(settings.batch_size, rng)
        targets = np.asarray(dpg_targets(theta, frozen, actor, critic, batch, settings.gamma))
        phi = critic_adam.descend(phi, grad(dpg_critic_loss)(phi, critic, batch, targets))
        theta = actor_adam.descend(theta, grad(dpg_actor_loss)(theta, phi, actor, critic, batch))
    return theta, phi
    # END SOLUTION


# %% hints [markdown]
r"""
??? I have forgotten how to take an Adam step
`adam.descend(params, gradient)` returns new parameters, and `grad(loss)(params, ...)` is the gradient with respect to the first argument. The old parameters are left as they are, so freezing them needs no copy.
??? Shapes cannot be broadcast after the first round
An Adam remembers the gradients of the parameters that it looks after, so the actor and the critic must each use their own.
??? The gain always goes to 0
That is the best gain for an agent that looks only one step ahead. Are the frozen parameters ever renewed?
"""

# %% [markdown]
r"""
For the boat we use the actor $-Ks$ and the critic $\phi_0 s^2 + \phi_1 sa + \phi_2 a^2$, which can represent every $Q^K$ exactly. The gain starts at 1 and the critic at zero. Sixteen boats run side by side, and each is restarted after three steps. These are truncations, so the targets still bootstrap, and the agent learns about the endless problem.

**Predict.** With $\gamma = 1$, the price of never-ending noise is infinite. Can the agent learn the best gain all the same? And what happens with $\sigma = 0$?

??? Answer
It can. The critic estimates the values of the policy *without* noise, which are finite, and the noise decides only which transitions it sees. With $\sigma = 0$, the critic can fit all of its data and still have the wrong slope across them. The actor follows that slope regardless.
"""

# %% demo
if solved("train_dpg"):
    regulator.show_learning(train_dpg)

# %% [markdown]
r"""
With noise, the runs settle on the two Riccati gains, although the agent has never been told $A$, $B$ or $C$. They dip too low on the way. A young critic has learned that steering costs effort but not yet that it pays off later, and the actor believes it. On the right, without noise, the runs go wherever the critic's unfounded slope sends them. The critic is trained to get its *values* right, but the actor uses only its *slope*, and a small loss is no guarantee of a good slope.

## Swinging up a pendulum

Gymnasium's Pendulum is a rod on a motorised pivot. It starts at a random angle $\psi$ from upright, and the agent sees $(\cos\psi, \sin\psi, \omega)$, where $\omega$ is the angular speed. Each of an episode's 200 steps pays $-(\psi^2 + 0.1\,\omega^2 + 0.001\,a^2)$. That looks like a regulator, but gravity is not linear, and the torque is limited to $\pm 2$, too little to lift the rod directly. From the bottom, the agent must first swing *away* from where it wants to go.

Both actor and critic now become networks. That takes us beyond the lectures, and very nearly to the algorithm called **DDPG** (deep DPG), which also keeps a slowly changing copy of the actor for its targets. The constants below bring the networks' inputs and outputs to sizes at which they learn quickly. `anp` is `autograd`'s own version of NumPy, which we need because the plain `np.concatenate` cannot be traced.
"""

# %% given name="pendulum_networks"
TORQUE = np.array([2.0])
STATE_SCALE = np.array([2.0, 2.0, 0.4])


def pendulum_actor(theta: Network, states: np.ndarray) -> np.ndarray:
    return bounded_action(forward(theta, states * STATE_SCALE), -TORQUE, TORQUE)


def pendulum_critic(phi: Network, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
    inputs = anp.concatenate([states * STATE_SCALE, actions / TORQUE], axis=1)
    return 30 * forward(phi, inputs)[:, 0]


def train_on_pendulum(seed: int) -> list[Network]:
    """The actor's parameters in each round. Short episodes show the agent many starts."""
    rng = np.random.default_rng(seed)
    theta, phi = new_network([3, 32, 1], rng), new_network([4, 32, 32, 1], rng)
    settings = Settings(gamma=0.9, std=1.0, rounds=1200, critic_alpha=0.01, copy_every=10)
    log = Logbook(Pendulums(copies=32, max_steps=50, seed=seed), pendulum_actor)
    theta, _ = train_dpg(log, log.actor, pendulum_critic, theta, phi, settings, rng)
    return [*log.thetas, theta]


# %% demo
if solved("bounded_action", "train_dpg"):
    runs = [train_on_pendulum(seed) for seed in progress(range(3), "training")]
    pendulum.show_training(pendulum_actor, runs, steps_per_round=32)
    pendulum.watch(lambda states: pendulum_actor(runs[0][-1], states))

# %% [markdown]
r"""
An idle motor earns about $-1200$ an episode. Within 40,000 steps of training, the agent does better than $-200$. No policy can come near 0, because a rod that starts at the bottom pays on its way up.

The map shows the torque that the first run's actor chooses in each state. When the rod hangs down (the map's left and right edges), the actor mostly pushes in the direction in which the rod is already moving, as one pushes a swing. When the rod is nearly upright (the middle of the map), a narrow slanting border separates full torque one way from full torque the other, and there the actor is a regulator with a high gain. The animation runs in Gymnasium's own environment, of which our training copies are a faster version.

It does not always go so smoothly. The actor seeks out whatever the critic rates highly, its errors included, which is lesson 7's overestimation in a new form. A saturated actor can also stay stuck for a long time. A later algorithm, TD3, is DDPG with remedies for the overestimation: it keeps two critics and believes the lower one, and it moves the actor less often than the critics. Appendix A7 builds a close relative, soft actor-critic, and tries it on this pendulum.
"""

# %% question [markdown] name="critic_without_noise" points=3 minutes=10
r"""
A perfect fit

A colleague collects data on the boat with a fixed gain $K$ and no noise, and fits the critic $\phi_0 s^2 + \phi_1 sa + \phi_2 a^2$. Its loss is exactly zero. "So it is the true $Q^K$," they say, "and I can follow its slope."

1. Write down a family of critics of this form that all have zero loss on such data. What does that mean for $g$?
2. They add noise, but take $\nabla_a Q$ at the stored actions, from a buffer filled long ago with $K = 1$ and never refreshed. Even with the exact critic, what goes wrong?
3. Why can DPG learn from that old buffer at all, when REINFORCE cannot?
"""

# %% answer [markdown]
r"""
(1) On the data $a + Ks = 0$, and the same holds for the next pair in every target. So $Q^K(s,a) + c\,s\,(a + Ks)$ has zero loss for every $c$. Its slope in $a$ differs from the true one by $cs$, which changes $g$ by $-c$ times the mean of $s^2$: the gradient can have any size and either sign. (2) The slope then says how to improve the old actions, which average $-s$. It goes on saying "steer less" wherever the actor has got to, so the gain runs straight past $K^*$; the feedback that should stop it is gone. (3) A stored transition is a fact about the environment, and the target and the actor's loss both put in the current actor's action themselves. REINFORCE's estimate is an average over actions and returns drawn from the current policy, and is biased if they came from another.
??? Mark scheme
- 1 point: adds a term that vanishes on the line $a = -Ks$ but has a slope across it (or shows that the three features are proportional there), and concludes that the data do not determine $g$.
- 1 point: the slope belongs to the old policy's actions, so it does not vanish when the actor reaches the optimum, and the gain overshoots.
- 1 point: DPG recomputes the actions that depend on the policy, while REINFORCE needs its samples to come from the current policy.
"""

# %% [markdown]
r"""
## Summary

With real-valued actions, the maximum in Q-learning becomes a search that we cannot afford. A deterministic actor stores the result of that search, and is trained by the chain rule: the critic's slope with respect to the action, taken at the actor's own action, times the action's gradient with respect to $\theta$. The critic learns off-policy from replayed transitions, with the actor choosing the next action in each target. It can learn a slope only if the data vary across it, so the agent behaves with noise, at a price that on the regulator grows as $\sigma^2$.

All of this needs a policy that can be differentiated, and a critic whose slope can be trusted. Lesson 12 does without either.

**Further reading.** Moerland's notes, §5.2 on implicit and explicit policies, §9.2 on exploration noise and §10.2 on the gradient. Sutton and Barto, §13.7, for the stochastic alternative. The theorem is from Silver and others, "Deterministic policy gradient algorithms" (2014), DDPG from Lillicrap and others, "Continuous control with deep reinforcement learning" (2016), and TD3 from Fujimoto, van Hoof and Meger, "Addressing function approximation error in actor-critic methods" (2018).
"""
