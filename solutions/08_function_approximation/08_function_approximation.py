# %% [markdown]
r"""
# 8. Function approximation

A pole is hinged to a cart, and the cart runs on a short track. Fifty times a second you must push the cart left or right, and you are paid 1 for each step until the pole leans by more than 12° or the cart leaves the track. After 500 steps the episode is truncated. This is Gymnasium's **CartPole**.

Q-learning needs a row of its table for each state. But here a state is four real numbers: the cart's position and velocity, and the pole's angle and rate of turn. The agent will never be in the same state twice, so whatever it learns must carry over to *similar* states.

In this lesson you will try three ways of saying which states are similar, each mending a fault of the one before. You will sort the states into bins, then describe them by overlapping features, and at last let a neural network find the features for itself. The last two will learn to balance the pole.

*About two hours without the three exercises that are marked optional, and two and a half with them. There is a natural break before "Learning the features". Builds on lessons 2 and 5 to 7. Appendix A1 is helpful, but not needed.*
"""

# %% given name="setup"
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import gymnasium as gym
import numpy as np
from autograd import grad

from rl_helpers import check, solved
from rl_helpers.dqn import Batch, ReplayBuffer, Settings
from rl_helpers.features import lattice
from rl_helpers.figures import approximation, diagrams, fork
from rl_helpers.figures.cartpole import watch_cartpole
from rl_helpers.gridworld import FOUR_BY_THREE
from rl_helpers.networks import Adam, Network, forward, new_network

# %% demo
watch_cartpole(lambda states: states[:, 2] > 0, title="Push the way that the pole leans", speed=0.5)

# %% [markdown]
r"""
The animation shows the obvious rule, to push the way that the pole leans. It overcorrects with every swing, and lasts about 40 steps; pushing at random lasts about 22. We shall have to learn something better.

The four numbers come in different units. To put them on an equal footing, this lesson's CartPole divides each by a fixed scale, so that they all lie roughly between $-1$ and $1$.

## Keeping the table

The quickest repair is to **discretise**: cut each axis into bins, and treat all the states in one cell of the resulting grid as the same state. Cut an axis into $m$ equal bins, numbered from 0. To find the bin of a value $s$, ask what share of the axis lies below it, multiply by $m$ and round down:

$$i = \Big\lfloor\, m\, \frac{s - \text{low}}{\text{high} - \text{low}} \Big\rfloor.$$

With four bins from $-1$ to $1$, the value 0.3 is 65% of the way along, and falls in bin $\lfloor 2.6 \rfloor = 2$.

A table wants a single row number, so we read the bins of the axes as the digits of one number, just as hours, minutes and seconds make a count of seconds. With $m_0, m_1, m_2$ bins on three axes, the cell $(i_0, i_1, i_2)$ gets row $(i_0 m_1 + i_1)\, m_2 + i_2$.
"""

# %% exercise [markdown] name="bin_index" points=2 minutes=10 optional=true
r"""
From states to rows

Return the row of each state, for any number of axes $K$. The last axis is the last digit, as above. A value on the edge between two bins belongs to the upper one. A value below `low` goes into the axis's first bin, and a value at or above `high` into its last.
"""


# %% solution
def bin_index(
    states: np.ndarray, low: np.ndarray, high: np.ndarray, bins: np.ndarray
) -> np.ndarray:
    """states: (N, K). low, high: (K,). bins: integers, (K,). Return integer rows, (N,)."""
    # BEGIN SOLUTION
    digits = np.floor(bins * (states - low) / (high - low)).astype(int)
    digits = np.clip(digits, 0, bins - 1)
    return np.ravel_multi_index(tuple(digits.T), bins)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
First make an `(N, K)` array of bin numbers. `np.floor`, `np.clip` and `astype(int)` will help.
??? I have the bins, but not the row
Start from row 0. For each axis in turn, multiply by that axis's number of bins and add its digit. `np.ravel_multi_index` does the same.
"""

# %% [markdown]
r"""
How many bins do we need, and what do they cost? We take a controller that can balance the pole for all 500 steps, and show it only the middle of the state's cell.
"""

# %% demo
if solved("bin_index"):
    approximation.show_discretisation(bin_index)

# %% [markdown]
r"""
With two or three bins on each axis, states that call for opposite pushes share a cell, and the controller drops the pole. With five it succeeds. The cost is on the right: ten bins make 10,000 cells, and 10,000 random steps visit fewer than a tenth of them. A table knows nothing about a cell until it has been there, however well it knows the neighbours.

And CartPole is tiny. With $m$ bins on each of $K$ axes there are $m^K$ cells, so each further number in the state *multiplies* the table. This is the **curse of dimensionality**. It strikes discrete problems too: if Pacman and each of $k$ ghosts can be in any of $m$ places, there are $m^{k+1}$ states.

> **Reading the slides.** Their count of Pacman's states has the exponent $k$, which leaves out the player.
"""

# %% exercise [markdown] name="table_sizes_by_hand" points=1 minutes=5 optional=true
r"""
Will it fit?

A table of action values takes 4 bytes for each entry, and a gigabyte is $10^9$ bytes.

1. Pacman and four ghosts move in a maze of 100 places, and Pacman has four actions. How many gigabytes does the table take?
2. A robot arm has six joints, each with an angle and a velocity, and 12 actions. What is the largest number of bins, the same on every axis, for which the table fits into 16 gigabytes?
"""


# %% solution
def table_sizes_by_hand() -> tuple[float, int]:
    """Return Pacman's gigabytes and the arm's bins on each axis, in that order."""
    # BEGIN SOLUTION
    gigabytes = 100**5 * 4 * 4 / 1e9  # five positions, four actions, four bytes
    bins = int((16e9 / (12 * 4)) ** (1 / 12))  # twelve axes
    return gigabytes, bins
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
There is an entry for each state and action. For the arm, work backwards from bytes to entries, to states, and to bins.
"""

# %% [markdown]
r"""
## Features and gradient descent

For a small problem a table is the right choice, being simple and exact, and bins can stretch it to a few continuous axes. Beyond that we could neither store its rows nor visit them. Yet nobody plays Pacman by remembering boards. A player attends to a few things, such as how near the ghosts are and how near the food is, and treats boards that agree in those as alike.

So describe each pair of a state and an action by a vector of $D$ numbers, its **features** $x(s,a)$, and estimate its value by a weighted sum of them:

$$Q_\phi(s,a) = x(s,a) \cdot \phi.$$

We now store only the $D$ weights $\phi$, however many states there are. A weight affects every pair that has its feature, so what is learned in one place **generalises** to others.

How do we find the weights? Take the easy case first, in which somebody gives us $N$ feature vectors $x_i$ together with their right values, the targets $y_i$. We measure the misfit by a **loss**, half the mean squared error:

$$L(\phi) = \frac{1}{2N} \sum_i (x_i \cdot \phi - y_i)^2.$$

By the chain rule, each square gives twice its error, times the gradient of $x_i \cdot \phi$, which is $x_i$. The half is there to cancel the 2:

$$\nabla L(\phi) = \frac{1}{N} \sum_i (x_i \cdot \phi - y_i)\, x_i.$$

In lesson 2 we followed a gradient uphill. A loss should fall, so **gradient descent** steps the other way, $\phi \leftarrow \phi - \alpha \nabla L(\phi)$. Each example whose estimate is too high pulls down the weights of its own features, in proportion to their size.

> **Reading the slides.** They write $\phi(s,a)$ for the features and $\theta$ for the weights. We keep $\theta$ for policies.
"""

# %% exercise [markdown] name="fit_linear_values" points=3 minutes=8
r"""
Gradient descent

Row `i` of `X` is $x_i$. Start from $\phi = 0$, take exactly `steps` steps of gradient descent on $L$, each using all $N$ examples, and return $\phi$.
"""


# %% solution
def fit_linear_values(X: np.ndarray, y: np.ndarray, alpha: float, steps: int) -> np.ndarray:
    """X: (N, D). y: (N,). Return the weights, (D,)."""
    # BEGIN SOLUTION
    phi = np.zeros(X.shape[1])
    for _ in range(steps):
        errors = X @ phi - y
        phi = phi - alpha * errors @ X / len(y)
    return phi
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
`X @ phi` holds all $N$ estimates. The sum in the gradient is another matrix product, of the $N$ errors with `X`.
"""

# %% [markdown]
r"""
Try it on the 4×3 world, where lesson 5 supplies the targets, $Q^*$. Its nine open cells offer 36 moves, and we describe each by only three features:

- the *constant* 1;
- the *distance* to the good exit that we expect after the move, in tens of steps;
- the *danger*, which is the chance that the move lands in the bad exit.
"""

# %% demo
if solved("fit_linear_values"):
    X, y = approximation.move_data(FOUR_BY_THREE, gamma=0.9)
    phi = fit_linear_values(X, y, alpha=1.0, steps=1000)
    print("constant {:+.2f}, distance {:+.2f}, danger {:+.2f}".format(*phi))
    approximation.show_move_fit(FOUR_BY_THREE, y, X @ phi)

# %% [markdown]
r"""
Three numbers capture most of the picture, and we can read them: distance is bad and danger is worse. But look at $(4,1)$, where the fit prefers South, into the wall. That cell is only two steps from the good exit, and no feature says that the bad one is in the way. More training would not help, since $L$ is already at its minimum. An approximator can express only what its features allow.

As in lesson 2, the step size has a limit. With `alpha=2.0` in the cell above, each step would overshoot the minimum by more than the last.

### Features for any state

It took insight to choose those three features, and for the pole we have none to offer. So we turn to general-purpose features $x(s)$, which describe only where the state lies. To tell the actions apart, each gets its own column of a $D \times A$ matrix of weights:

$$Q_\phi(s,a) = x(s) \cdot \phi_{:,a}.$$

In code, `x @ phi` gives the values of all the actions at once.

Our bins are features of this kind. Let $x(s)$ be one-hot, with a 1 for the state's cell and 0 elsewhere. Then `x @ phi` picks out one row of $\phi$, and $\phi$ *is* the table. A table is a linear function whose features never overlap, and that is why its rows learn nothing from one another.

To make them overlap, replace each cell by a smooth bump of width $w$ around a centre $c_j$. Then scale the bumps so that they sum to 1 in every state, as the one-hot features did:

$$g_j(s) = \exp\Big(-\frac{\lVert s - c_j \rVert^2}{2 w^2}\Big), \qquad x_j(s) = \frac{g_j(s)}{\sum_k g_k(s)}.$$

Here $\lVert s - c_j \rVert^2$ is the squared distance, summed over the axes. Such features are called normalised **radial basis functions**. A state's value is now an average of the weights, in which the nearest centres count most.
"""

# %% exercise [markdown] name="bump_features" points=2 minutes=8 optional=true
r"""
Bumps

Return $x(s)$ for each state. Try to do without a loop over the centres: a learner needs the features at every step, and there may be hundreds of them.
"""


# %% solution
def bump_features(states: np.ndarray, centres: np.ndarray, width: float) -> np.ndarray:
    """states: (N, K). centres: (D, K). Return the features, (N, D), each row summing to 1."""
    # BEGIN SOLUTION
    squared = ((states[:, None] - centres) ** 2).sum(axis=2)
    bumps = np.exp(-squared / (2 * width**2))
    return bumps / bumps.sum(axis=1, keepdims=True)
    # END SOLUTION


# %% hints [markdown]
r"""
??? The shapes do not fit
`states[:, None]` has shape `(N, 1, K)`. Subtracting `centres` from it gives every difference at once, with shape `(N, D, K)`.
??? The division fails
Sum each row with `keepdims=True`, so that the sums have shape `(N, 1)`.
"""

# %% demo
if solved("bump_features"):
    approximation.show_bumps(bump_features, lattice(5, dimensions=1), widths=(0.08, 0.25, 0.6))

# %% [markdown]
r"""
Narrow bumps are bins with rounded corners, since the nearest centre takes nearly everything. The wider they are, the more features each state shares with its neighbours.

Does that help? In the widget, your gradient descent fits twenty noisy samples of a curve, with bins and with bumps. Since their two exercises are optional, the cells from here on use our own versions, `approximation.rows` and `approximation.bumps`.

**Predict.** What happens to each fit when there are 40 features, twice as many as samples?

??? Answer
At least half of the bins hold no sample. Their weights never move from 0, so the finer table is much the worse. The fit with bumps hardly changes, because each sample trains all the bumps near it.
"""

# %% demo
if solved("fit_linear_values"):
    approximation.explore_features(approximation.rows, approximation.bumps, fit_linear_values)

# %% [markdown]
r"""
The shaded shape is one bump. With 40 of them, try both ends of the width slider. Very wide bumps blur the curve away, which is called **underfitting**. Very narrow ones pass close to every sample and sag in between, as the bins did. To fit the samples and miss the curve is **overfitting**. The width is our statement of how far experience in one state should carry.

## Q-learning with weights

Nobody gives Q-learning its targets. As in lesson 6, it makes its own from each transition $(s, a, r, s')$,

$$y = r + \gamma \max_{a'} Q_\phi(s', a'),$$

with $y = r$ if the episode has terminated. Treat this as a data set of one example, with $y$ as a fixed number, and take one step of gradient descent on $\tfrac12 (Q_\phi(s,a) - y)^2$:

$$\phi \leftarrow \phi + \alpha\, \delta\, \nabla_\phi Q_\phi(s,a), \qquad \delta = y - Q_\phi(s,a).$$

The TD error $\delta$ says how much the value should change, and the gradient says which weights are responsible for it. For our linear function, that gradient is $x(s)$ in column $a$ and zero in the other columns. With one-hot features the step adds $\alpha\delta$ to a single entry, which is exactly lesson 6's update.

The target is not really a fixed number, since it is computed from $\phi$ too. We have differentiated only one of the two places where $\phi$ appears, and so the step is called a **semi-gradient**.
"""

# %% exercise [markdown] name="semi_gradient_step" points=3 minutes=8 core=true
r"""
One semi-gradient step

`x` and `x_next` are the features of $s$ and $s'$. Return the weights after one step, as a new array.
"""


# %% solution
def semi_gradient_step(
    phi: np.ndarray,
    x: np.ndarray,
    action: int,
    reward: float,
    x_next: np.ndarray,
    terminated: bool,
    alpha: float,
    gamma: float,
) -> np.ndarray:
    """phi: floats, (D, A). x, x_next: (D,). Return the new weights, (D, A)."""
    # BEGIN SOLUTION
    target = reward + gamma * (not terminated) * (x_next @ phi).max()
    delta = target - x @ phi[:, action]
    new = phi.copy()
    new[:, action] += alpha * delta * x
    return new
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Compute the target and the current estimate first. Their difference scales the vector that is added to one column.
??? It fails only when the episode has terminated
Features give a terminal state a value like that of its neighbours, so you must leave it out yourself.
"""

# %% [markdown]
r"""
> **Reading the notes.** This is their Algorithm 1, with three repairs: the target needs $\gamma$, it must not bootstrap after termination, and it is held constant in the derivative. The notes also leave out the $\tfrac12$, which doubles the step, and add up an episode's steps before applying them.

### Why not the whole gradient?

Ignoring part of a derivative looks like laziness. The full gradient would close the gap from both sides, moving the estimate towards the target and also the target towards the estimate. Try that in a world with one action, $\gamma = 1$, and a table for its three states.
"""

# %% demo
fork.show_world()

# %% [markdown]
r"""
**Predict.** The good state is worth 1, the bad one $-1$, and the start 0. Given unlimited experience, what will each method make of the good state?

??? Answer
The semi-gradient finds 1, and the full gradient finds $\tfrac12$. The text under the next figure works it out.
"""

# %% demo
if solved("semi_gradient_step"):
    fork.show_learning(semi_gradient_step)

# %% [markdown]
r"""
By symmetry, the start's estimate settles at 0 under either method. Call the good state's estimate $v$. It appears in two squared errors, equally often: in $(0 - v)^2$ as the *target* when the agent enters the state, and in $(v - 1)^2$ as the *estimate* when it leaves. The full gradient minimises their sum, and settles halfway, at $v = \tfrac12$. It marks the good state down for having been reached from a mediocre one.

But what a state is worth depends only on what comes after it. The semi-gradient moves $v$ only on leaving, and finds the truth. Holding the target fixed is how we make information flow one way, from the future back to the present.

### Balancing with bumps

The rest of the agent is lesson 6's, and it explores ε-greedily.
"""


# %% given name="choose_action"
def choose_action(values: np.ndarray, epsilon: float, rng: np.random.Generator) -> int:
    """An ε-greedy choice, given the values, (A,), of one state's actions."""
    if rng.random() < epsilon:
        return int(rng.integers(len(values)))
    best = np.flatnonzero(values == values.max())
    return int(best[rng.integers(len(best))])


# %% exercise [markdown] name="linear_q_learning" points=3 minutes=12
r"""
Q-learning with linear features

Starting from the weights `phi`, take `steps` steps in `env` with `choose_action`, learn from each with `semi_gradient_step`, and return the final weights. `features(state)` gives $x(s)$ for one state. Reset the environment at the start, and whenever an episode is terminated or truncated; only termination removes the bootstrap. The steps may run out in the middle of an episode. You may apply each update at once or, as the notes do, add up an episode's.

The check follows your steps on a small problem whose $Q^*$ the features can express. It then measures **accuracy**, on a scale where all zeros score 0 and $Q^*$ scores 1. You need 0.95, which means removing 95% of the root-mean-square error.
"""


# %% solution
def linear_q_learning(
    env: gym.Env,
    features: Callable[..., np.ndarray],
    phi: np.ndarray,
    steps: int,
    alpha: float,
    gamma: float,
    epsilon: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """features: from a state to (D,). phi: (D, A). Return the learned weights, (D, A)."""
    # BEGIN SOLUTION
    x = features(env.reset()[0])
    for _ in range(steps):
        action = choose_action(x @ phi, epsilon, rng)
        state, reward, terminated, truncated, _ = env.step(action)
        x_next = features(state)
        phi = semi_gradient_step(phi, x, action, float(reward), x_next, terminated, alpha, gamma)
        x = features(env.reset()[0]) if terminated or truncated else x_next
    return phi
    # END SOLUTION


# %% hints [markdown]
r"""
??? I have forgotten the interface
`state, info = env.reset()`, and `state, reward, terminated, truncated, info = env.step(action)`.
??? The check objects to a transition
Does `x` move on after every step, and to the new first state after a reset? Is a truncated step treated like any other in the update?
??? I would like an outline
In each step: choose from `x @ phi`, act, compute the successor's features, update `phi`, and go on from the successor or from a reset.
"""

# %% [markdown]
r"""
Now for the pole. We run your learner for 10,000 steps with 256 features of each kind: one-hot cells with four bins on each axis, and bumps with four centres on each, which `lattice` lays out. A bump shares its step with its neighbours, so bumps get the larger $\alpha$.
"""

# %% demo
if solved("linear_q_learning"):
    centres, one_hot, ones = lattice(4, dimensions=4), np.eye(256), np.ones(4, dtype=int)

    def cells(states: np.ndarray) -> np.ndarray:
        return one_hot[approximation.rows(states, -1.0 * ones, 1.0 * ones, 4 * ones)]

    def bumps(states: np.ndarray) -> np.ndarray:
        return approximation.bumps(states, centres, 0.3)

    def linear_agent(x: Callable, alpha: float, env: gym.Env, rng: np.random.Generator) -> Callable:
        start, steps, gamma, epsilon = np.zeros((256, 2)), 10_000, 0.9, 0.3
        phi = linear_q_learning(
            env, lambda s: x(s[None])[0], start, steps, alpha, gamma, epsilon, rng
        )
        return lambda states: x(states) @ phi

    linear_runs = approximation.train_on_cartpole(
        {"cells": partial(linear_agent, cells, 0.3), "bumps": partial(linear_agent, bumps, 1.0)},
        seeds=5,
    )
    approximation.show_runs(linear_runs)
    approximation.watch_best(linear_runs["bumps"])

# %% [markdown]
r"""
The curves show returns during training, when three actions in ten are random, and the dots show what each agent earns once it stops exploring. With the same number of weights, the typical agent lasts more than twice as long with bumps as with cells, and the best balance the pole for all or most of the 500 steps.

Generalisation has a price. An update to $Q_\phi(s,a)$ also moves the values of $s'$, and so moves its own target, which the estimate may then chase for ever. Our learner now has shared parameters, bootstrapping and off-policy data, all three parts of lesson 7's deadly triad. It often works, but the table's guarantee of convergence is gone.

## Learning the features

Bumps on a grid have not lifted the curse, since their number still grows as $m^K$, and most of them cover states that the agent never meets. The way out is to give the features parameters too, and let gradient descent place them where they are needed. That is all that a **neural network** is. With one *hidden layer* of features, it computes

$$x(s) = \tanh(s\, W_1 + b_1), \qquad \text{outputs} = x(s)\, W_2 + b_2,$$

where the state $s$ is a row of $K$ numbers, $W_1$ is a $K \times D$ matrix, and $\tanh$ is applied to each entry.
"""

# %% demo
diagrams.show_network()

# %% [markdown]
r"""
On the left, each line is one weight. The second layer is our linear function again, with a constant added, and it has one output for each action. What is new is the first layer. Each of its features is a smooth step from $-1$ to $1$, and the right panel shows three of them for a single input. The weight $w$ sets a step's direction and steepness, and the constant $b$ shifts its middle to $s = -b/w$. A weighted sum of enough such steps can follow any smooth curve. Without the $\tanh$, the two layers would multiply out to one linear function of $s$.

A further number in the state now *adds* one weight to each feature, where before it multiplied their count. In return we have lost our simple formula for the gradient, and need two tools.

### A gradient by machine

In the code, a `Network` is a list of pairs `(W, b)`, one for each layer, and $\phi$ stands for all of them.

| Call | Gives |
|---|---|
| `new_network([4, 6, 2], rng)` | The network in the picture, with small random weights. Features that started alike would get the same gradient, and stay alike |
| `forward(network, inputs)` | The outputs: one row for each row of `inputs`, or one vector for one vector |
| `grad(f)` | A function that takes the same arguments as `f`, and returns the gradient of `f` with respect to the *first* of them |

`grad` comes from the library `autograd`. It runs `f`, records each NumPy operation, and applies the chain rule backwards through the record; appendix A1 does the same by hand. The gradient has the same structure as the first argument, be that an array or a whole network. All the other arguments are constants to it. Here it differentiates $\sum_j x_j \phi_j^2$, whose derivatives are $2 x_j \phi_j$.
"""

# %% demo
grad(lambda phi, x: np.sum(x * phi**2))(np.array([1.0, 2.0]), np.array([10.0, 3.0]))

# %% [markdown]
r"""
`autograd` can follow, or *trace*, arithmetic, `@`, indexing, and functions such as `np.mean` and `np.tanh`. In a function that you will differentiate, avoid `x.dot(y)`, `float(x)`, assignment into an array, and `np.array` of a list of results. Work on whole arrays where you can: a loop over the examples gives the right gradient, but very slowly.
"""

# %% exercise [markdown] name="network_fit_loss" points=2 minutes=5 core=true
r"""
One prediction for every input

This is meant to be $L$, half the mean squared error, for a network with one output. But a network trained on it predicts the same number for every input. Copy it into the cell below and mend it, so that `autograd` can still trace it.

```python
def network_fit_loss(network, inputs, targets):
    errors = forward(network, inputs) - targets
    return np.mean(errors**2) / 2
```
"""


# %% solution
def network_fit_loss(network: Network, inputs: np.ndarray, targets: np.ndarray) -> float:
    """inputs: (N, K). targets: (N,). Return a number."""
    # BEGIN SOLUTION
    errors = forward(network, inputs)[:, 0] - targets  # (N, 1) less (N,) would be (N, N)
    return np.mean(errors**2) / 2
    # END SOLUTION


# %% hints [markdown]
r"""
??? I cannot find it
There should be one error for each example. Print `errors.shape`.
??? Why the same number?
Every prediction is compared with every target, so the best prediction is their mean.
"""

# %% [markdown]
r"""
### A step size for each parameter

In lesson 2, the most sharply curved direction limited the step size and the flattest set the pace. A network has both kinds in plenty, so plain gradient descent is slow. **Adam** is a form of it that gives every parameter a scale of its own. For each, it keeps two of lesson 6's running averages, one of the gradient $g$ and one of its square:

$$\bar g \leftarrow 0.9\, \bar g + 0.1\, g, \qquad \overline{g^2} \leftarrow 0.999\, \overline{g^2} + 0.001\, g^2.$$

It then steps against the first, divided by the root of the second:

$$\phi \leftarrow \phi - \alpha\, \frac{\bar g}{\sqrt{\overline{g^2}}}.$$

If a parameter's gradient holds steady, the fraction is $\pm 1$, and it moves by $\alpha$ in each step, however large or small that gradient is. If its gradient keeps changing sign, $\bar g$ is small, and it hardly moves. The average $\bar g$ is called the *momentum*, since it carries a parameter on for a few steps after the gradient has turned. (Adam also corrects both averages for having started at 0.)

We shall use Adam from here on, always as in the next cell: make one before the loop, since it has to remember its averages, and let `descend` return the new parameters.
"""

# %% demo
if solved("network_fit_loss"):
    inputs, targets = approximation.curve_samples()
    network, adam = new_network([1, 16, 1], np.random.default_rng(0)), Adam(alpha=0.05)
    stages = {}
    for step in range(1, 501):
        gradient = grad(network_fit_loss)(network, inputs, targets)
        network = adam.descend(network, gradient)
        stages[step] = network
    approximation.show_network_fits({f"After {k} steps": stages[k] for k in (20, 100, 500)})

# %% [markdown]
r"""
The network finds the trend first and the bends later, and nobody had to choose centres or a width.

## Deep Q-learning

*This section goes beyond the lectures.* We could now put a network in place of the linear function, and take semi-gradient steps as before. But the fit above had two comforts that Q-learning lacks: it saw all its examples at every step, and its targets stood still. The **deep Q-network** algorithm, DQN, restores something of each.

### Remembering

An agent's examples arrive in order, each much like the last. To see what that does, let the state drift across our curve from left to right, and train two networks as it goes. One learns from the 16 latest samples, and the other from 16 drawn at random from all the samples so far.
"""

# %% demo
if solved("network_fit_loss"):
    approximation.show_forgetting(network_fit_loss)

# %% [markdown]
r"""
The first network is accurate at the right-hand end, where the state is now, and has forgotten the rest. Unlike bumps, its features reach across the whole axis, so the later steps spoiled the earlier fit. The second keeps being reminded. So DQN stores its transitions in a **replay buffer**, and learns from random batches of them. The old ones came from an older policy, which is no obstacle, since Q-learning is off-policy.

### Holding the targets still

DQN computes its targets with an old copy $\phi^-$ of the parameters, the **target network**, which it renews only now and then. For a batch of $N$ transitions,

$$y_i = r_i + \gamma \max_{a'} Q_{\phi^-}(s'_i, a'), \qquad L(\phi) = \frac{1}{2N} \sum_i \big(Q_\phi(s_i, a_i) - y_i\big)^2,$$

again with $y_i = r_i$ after termination. Between two renewals, the network is being fitted to a fixed function, the backup of $Q_{\phi^-}$, and cannot chase its own target. We have met this scheme before, with an old table on the right of an equation and a new one on the left. Each renewal completes one sweep of lesson 5's Q iteration, with samples in place of the model and a fit in place of the table.
"""

# %% exercise [markdown] name="dqn_gradient" points=3 minutes=12 core=true
r"""
The gradient for a batch

Return $\nabla L(\phi)$, using `grad`. The batch has five arrays: `batch.states` and `batch.next_states` of shape `(N, K)`, and `batch.actions`, `batch.rewards` and the booleans `batch.terminated`, of shape `(N,)`.
"""


# %% solution
def dqn_gradient(network: Network, target_network: Network, batch: Batch, gamma: float) -> Network:
    """Both networks map (N, K) to (N, A). Return the gradient, in the structure of `network`."""
    # BEGIN SOLUTION
    best_next = forward(target_network, batch.next_states).max(axis=1)
    targets = batch.rewards + gamma * ~batch.terminated * best_next

    def loss(phi: Network) -> float:
        taken = forward(phi, batch.states)[np.arange(len(targets)), batch.actions]
        return np.mean((taken - targets) ** 2) / 2

    return grad(loss)(network)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I cannot pick out the values of the actions taken
`q[np.arange(N), actions]` takes one entry from each row. Collecting the entries in `np.array([...])` makes `np.mean` raise a `ValueError` under `grad`.
??? My gradient is all zeros
Your inner function must use its own argument, and not the `network` outside it.
??? I would like an outline
Compute the $N$ targets first. Then define an inner function from a network to the loss, and apply its `grad` to `network`.
"""

# %% exercise [markdown] name="train_dqn" points=3 minutes=15 core=true
r"""
DQN

Train `network` for `settings.steps` steps of the environment, and return the result. Reset the environment at the start, and whenever an episode is terminated or truncated. Before the loop, make a `memory = ReplayBuffer(settings.capacity)` and an `Adam(settings.alpha)`, and let the target network be `network`. Number the steps, from 0 or from 1, and do this in each:

1. Act on the current network's values with `choose_action` and `settings.epsilon`, and store the transition with `memory.add(state, action, reward, next_state, terminated)`.
2. If the step's number is a multiple of `settings.learn_every`, draw `memory.sample(settings.batch_size, rng)` and take one step of Adam on your `dqn_gradient`, with `settings.gamma`. The buffer can be sampled before it holds a whole batch.
3. If it is a multiple of `settings.copy_every`, renew the target network. Adam returns new arrays, so an assignment is enough.

When both are due in one step, 2 and 3 may come in either order. The check follows your loop on a small problem: what it stores, what it acts on, and which network makes its targets. The result then needs an accuracy of 0.9.
"""


# %% solution
def train_dqn(
    env: gym.Env, network: Network, settings: Settings, rng: np.random.Generator
) -> Network:
    """States are arrays, (K,), and `network` maps them to (A,). Return the trained network."""
    # BEGIN SOLUTION
    memory, adam = ReplayBuffer(settings.capacity), Adam(settings.alpha)
    target_network = network
    state, _ = env.reset()
    for step in range(1, settings.steps + 1):
        action = choose_action(forward(network, state), settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.add(state, action, reward, next_state, terminated)
        state = env.reset()[0] if terminated or truncated else next_state
        if step % settings.learn_every == 0:
            batch = memory.sample(settings.batch_size, rng)
            gradient = dqn_gradient(network, target_network, batch, settings.gamma)
            network = adam.descend(network, gradient)
        if step % settings.copy_every == 0:
            target_network = network
    return network
    # END SOLUTION


# %% hints [markdown]
r"""
??? Nothing is learned
`adam.descend(network, gradient)` returns the new network, and leaves the old one as it was. Make the buffer and Adam once, outside the loop.
??? The accuracy falls short
Is the target network renewed every `copy_every` steps, and only then? `dqn_gradient` should get the latest network first, and the old copy second.
"""

# %% [markdown]
r"""
**Predict.** We train on CartPole for 8,000 steps. Is it better to renew the target network every 100 steps, or to hold it still for 2,000?

??? Answer
Every 100. The slow copy allows only four sweeps, so the values look four steps ahead. That is 0.08 seconds, usually too late to prevent a fall.
"""

# %% demo
if solved("train_dqn"):
    usual = Settings(
        steps=8000,
        alpha=0.02,
        gamma=0.95,
        epsilon=0.3,
        capacity=8000,
        batch_size=128,
        learn_every=8,
        copy_every=100,
    )

    def dqn_agent(copy_every: int, env: gym.Env, rng: np.random.Generator) -> Callable:
        settings = replace(usual, copy_every=copy_every)
        return partial(forward, train_dqn(env, new_network([4, 64, 2], rng), settings, rng))

    dqn_runs = approximation.train_on_cartpole(
        {"every 2,000": partial(dqn_agent, 2000), "every 100": partial(dqn_agent, 100)}, seeds=5
    )
    approximation.show_runs(dqn_runs)
    approximation.watch_best(dqn_runs["every 100"])

# %% [markdown]
r"""
With frequent renewals the network learns to keep the pole up for hundreds of steps, from the four numbers alone. But dots of one colour lie far apart, although only the seed differs. Replay and a target network calm the deadly triad without removing it, and the greedy policy turns on small differences between two large, imperfect values. A single run of DQN tells you little.

In four dimensions, bumps do about as well. A network's advantage comes where no grid could go: DQN learned to play Atari games from the pixels of the screen.
"""

# %% question [markdown] name="reading_a_dqn_run" points=3 minutes=10
r"""
Reading a training run

A colleague trains DQN on CartPole with $\gamma = 0.95$.

1. With a very large `copy_every`, the loss falls almost to zero, but the pole still drops. Why is a small loss no evidence of a good policy?
2. In another run, the network's values for typical states have reached 60. How do you know that they are wrong? Why could a table that starts at zero, with $\alpha \le 1$, never get there, and how can a network?
3. They propose to store the next action $a'$ in the replay buffer too, and to use SARSA's target $r + \gamma\, Q_{\phi^-}(s', a')$ of lesson 7. Whose values would the network learn?
"""

# %% answer [markdown]
r"""
(1) The loss measures the distance from the backup of the target network, not from $Q^*$. If the target network is still the first one, with outputs near 0, every target is about 1. A constant fits that almost perfectly and says nothing about which action is better. (2) No return exceeds $1/(1-0.95) = 20$. A table moves one entry part of the way to a target of at most $1 + 0.95 \cdot 20 = 20$, so no entry ever passes 20. A network's step also moves the values of other pairs, including successors and actions that the data do not correct. The maximum picks up those that have risen, and they raise the next targets. (3) The stored $a'$ was chosen by the policy of that time, so the network would learn the values of a mixture of old, exploring policies, and neither those of the current policy nor $Q^*$. Q-learning's target uses only $r$ and $s'$, which depend on the environment alone once $s$ and $a$ are given.
??? Mark scheme
- 1 point: the loss is measured against targets made by the target network, which may themselves be far from $Q^*$.
- 1 point: the bound of 20, which a table's update preserves, and that shared parameters let an update raise other values and so later targets.
- 1 point: the values of the old behaviour that filled the buffer, because SARSA is on-policy.
"""

# %% [markdown]
r"""
## Summary

A table grows exponentially with the number of dimensions, and learns each of its rows alone. A function with shared parameters is small and generalises, at the cost of expressing only some value functions. Q-learning fits it by gradient descent on a squared error, with its own targets held constant: this is the semi-gradient step $\alpha\,\delta\,\nabla Q_\phi$. A network learns its features too, and DQN steadies it with a replay buffer and a target network, though nothing guarantees convergence any more.

We have learned all these values only to ask which of two is larger. Lesson 9 adjusts the policy itself.

> **Reading the notes.** In the table of §13.2.1, the memory for 50 and for 100 dimensions is a thousand times too large, and $2^{265}$ is about $6 \times 10^{79}$. In §5.1, CartPole is described as swinging a pole up; Gymnasium's starts upright.

**Further reading.** The Penn slides, "Curse of Dimensionality" and "State-Action Features". Moerland's notes, §5.1, §7 and §13. Sutton and Barto, chapters 9 to 11, and §16.5 on DQN. Their §11.5 is on the full gradient, and our three-state world is adapted from it. DQN is from Mnih and others, "Human-level control through deep reinforcement learning" (2015), and Adam from Kingma and Ba, "Adam: a method for stochastic optimization" (2015).
"""
