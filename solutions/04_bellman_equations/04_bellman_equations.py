# %% [markdown]
r"""
# 4. Values and the Bellman equations

A colleague hands you a policy for the robot in the 4×3 world, "up and across", and says that it cannot be improved. How would you check? You could run it ten thousand times and average the returns, which would give its score to about two decimal places. But that would not say where it goes wrong, if it does, and there are a quarter of a million rival policies to run as well.

In this lesson you will score a policy exactly, from every state at once, without running a single episode. You will then find a test that tells whether any other policy is better, without looking at any of them. Both come from one observation: what a state is worth depends on what the next state is worth.

*About two hours. Builds on lesson 3, and on solving linear equations.*
"""

# %% given name="setup"
from itertools import product

import numpy as np

from rl_helpers import check, solved
from rl_helpers.figures import diagrams, evaluation, grid
from rl_helpers.gridworld import FOUR_BY_THREE
from rl_helpers.recommender import VIDEOS, VIEWER

RANDOM = np.full((12, 4), 0.25)
UP_AND_ACROSS = np.eye(4)[[1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0]]

# %% demo
evaluation.show_policy(FOUR_BY_THREE, UP_AND_ACROSS)

# %% [markdown]
r"""
The rules are those of lesson 3: a move goes as aimed with probability 0.8 and to each side with 0.1, and any action in an exit collects the $\pm 1$ and ends the episode. From here on the living reward is 0 and $\gamma = 0.9$, unless we say otherwise. The discount alone gives the robot a reason to hurry.

## The value of a state

The **value** of a state under a policy $\pi$ is the return that we expect if the agent is there and follows $\pi$ from then on:

$$V^\pi(s) = \mathbb{E}_\pi[\,G_t \mid s_t = s\,], \qquad G_t = r_t + \gamma\, r_{t+1} + \gamma^2 r_{t+2} + \cdots$$

The subscript says that the actions are drawn from $\pi$. By the Markov property it does not matter how the agent came to $s$, or when, so one number for each state is enough. A terminal state has no rewards ahead of it, and its value is 0.

A return belongs to one trace, and a value is an average over all of them. Suppose that only two traces can follow from $s$. One has probability 0.6 and rewards $(2, 20)$, and the other has probability 0.4 and rewards $(1, 10)$. At $\gamma = 0.9$ their returns are 20 and 10, so

$$V^\pi(s) = 0.6 \cdot 20 + 0.4 \cdot 10 = 16,$$

although no episode ever returns 16.
"""

# %% exercise [markdown] name="value_from_traces" points=2 minutes=6
r"""
A value from its definition

You are given every trace that can follow from a state: trace `i` has probability `probabilities[i]` and the rewards `rewards[i]`. The traces may differ in length. Return the state's value.
"""


# %% solution
def value_from_traces(probabilities: np.ndarray, rewards: list[np.ndarray], gamma: float) -> float:
    """probabilities: (N,), summing to 1. rewards: a list of N arrays. Return a number."""
    # BEGIN SOLUTION
    returns = [trace @ gamma ** np.arange(len(trace)) for trace in rewards]
    return float(probabilities @ returns)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
First turn each trace into one number, its return. The first reward of every trace has weight 1.
"""

# %% demo
if solved("value_from_traces"):
    two_traces = [np.array([2, 20]), np.array([1, 10])]
    print(f"V = {value_from_traces(np.array([0.6, 0.4]), two_traces, 0.9):g}")

# %% [markdown]
r"""
## One step, and then the rest

This method is hopeless in the room. The robot can bump into a wall any number of times, so there are infinitely many traces. But they have a great deal in common: all those that begin with a move to $(1,2)$ go on just as the traces from $(1,2)$ do. So we need draw only their first step.
"""

# %% demo
diagrams.show_backup()

# %% [markdown]
r"""
Every trace from $s$ begins with one path down this tree, which takes two draws: the policy's, and then the world's. At the bottom it has earned one reward, and stands at the top of another such tree.

Lesson 3 put this as $G_t = r_t + \gamma\, G_{t+1}$. Take the expectation of both sides. Lesson 1's law of total expectation lets us do so in stages, sorting the traces by their first action and first successor. That pair has probability $\pi(a \mid s)\, P(s' \mid s,a)$, and it fixes the first reward:

$$V^\pi(s) = \sum_a \pi(a \mid s) \sum_{s'} P(s' \mid s,a)\, \Big[ R(s,a,s') + \gamma\, \mathbb{E}_\pi[\,G_{t+1} \mid s_t = s,\, a_t = a,\, s_{t+1} = s'\,] \Big].$$

Now the Markov property earns its keep. Once the agent is in $s'$, its future does not depend on $s$ and $a$, so the inner expectation is simply $V^\pi(s')$:

$$V^\pi(s) = \sum_a \pi(a \mid s) \sum_{s'} P(s' \mid s,a)\, \big[ R(s,a,s') + \gamma\, V^\pi(s') \big].$$

This is the **Bellman equation** for $V^\pi$. An infinite sum over traces has become a finite sum over one step, at the price of having the unknown on both sides.

Try it on lesson 3's viewer, when she is always shown cats. At boredom 3 she watches for 4 minutes and stays there, so $V(3) = 4 + 0.9\, V(3)$, which gives $V(3) = 40$. At boredom 2 she watches for 5 minutes and moves up with probability 0.8, so $V(2) = 5 + 0.9\,[0.8 \cdot 40 + 0.2\, V(2)]$, and $V(2) = 41.2$. Here we could take the states one at a time. Usually they depend on one another, and we must solve for them together.
"""

# %% exercise [markdown] name="machine_values_by_hand" points=2 minutes=8
r"""
A machine that breaks down

A machine is either working or broken, and there are no decisions to make. On a day that it starts *working*, it earns 2, and with probability 0.25 it is broken the next morning. On a day that it starts *broken*, it earns $-1$, and with probability 0.5 it is working the next morning. With $\gamma = 0.8$, find the two values, to two decimal places.
"""


# %% solution
def machine_values_by_hand() -> tuple[float, float]:
    """Return V(working) and V(broken), in that order."""
    # BEGIN SOLUTION
    # w = 2 + 0.6 w + 0.2 b and b = -1 + 0.4 w + 0.4 b. Adding the two gives b = 1 + 0.6 b.
    return 6.25, 2.5
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Call the values $w$ and $b$, and write one Bellman equation for each: today's reward, plus $\gamma$ times the average of tomorrow's values.
??? I have the equations
Gather the unknowns on one side, and eliminate one of them. Check your answer by putting it back into both.
"""

# %% [markdown]
r"""
## All states at once

Once the policy is fixed, there are no decisions left. What remains is a **Markov chain** with rewards: a process, like the machine, that moves from state to state by chance alone. Average the actions away to get its transition probabilities and its expected rewards:

$$P^\pi(s,s') = \sum_a \pi(a \mid s)\, P(s' \mid s,a), \qquad r^\pi(s) = \sum_a \pi(a \mid s) \sum_{s'} P(s' \mid s,a)\, R(s,a,s').$$
"""

# %% exercise [markdown] name="policy_chain" points=3 minutes=10 core=true
r"""
The chain that a policy leaves

The model is held in `P[s, a, s']` and `R[s, a, s']`, and the policy in `policy[s, a]`. Return $P^\pi$, indexed as `P_pi[s, s']`, and $r^\pi$.
"""


# %% solution
def policy_chain(P: np.ndarray, R: np.ndarray, policy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """P, R: (S, A, S). policy: (S, A). Return P_pi, (S, S), and r_pi, (S,)."""
    # BEGIN SOLUTION
    joint = policy[:, :, None] * P  # the probability of (a, s') given s
    return joint.sum(axis=1), (joint * R).sum(axis=(1, 2))
    # END SOLUTION


# %% hints [markdown]
r"""
??? The shapes do not fit
`policy[:, :, None]` has shape `(S, A, 1)`, and multiplies each row `P[s, a]` by one number.
??? I would like an outline
Both sums contain the product $\pi(a \mid s)\, P(s' \mid s,a)$. Form it once. Sum it over the actions for $P^\pi$; multiply it by `R` and sum over two axes for $r^\pi$.
"""

# %% [markdown]
r"""
With the values as a vector, the $S$ Bellman equations become one line, $V^\pi = r^\pi + \gamma P^\pi V^\pi$. They are linear, so we can gather the unknowns on the left, with $I$ for the identity matrix:

$$(I - \gamma P^\pi)\, V^\pi = r^\pi.$$

Does this have exactly one solution? For $\gamma < 1$ it does, because we can write the inverse down. It is a geometric series of matrices,

$$(I - \gamma P^\pi)^{-1} = I + \gamma P^\pi + \gamma^2 (P^\pi)^2 + \cdots,$$

as you can confirm by multiplying the series by $I - \gamma P^\pi$ and watching the terms cancel. The entry $(s,s')$ of $(P^\pi)^t$ is the probability of being in $s'$ after $t$ steps from $s$, so it lies between 0 and 1, and the series converges.

The series also has a meaning. Its entry $(s,s')$ counts the *visits* that an agent starting in $s$ expects to pay to $s'$, with a visit at step $t$ counted as $\gamma^t$. So a value is a sum over states, of the visits to each times the reward for a visit. These counts are never negative, a fact that we shall need later. And if there are too many states to solve for, we can start from $V = 0$ and repeat $V \leftarrow r^\pi + \gamma P^\pi V$. Each repetition adds one more term of the series, so $V$ approaches $V^\pi$.
"""

# %% exercise [markdown] name="solve_bellman" points=2 minutes=5 core=true
r"""
Evaluate a policy exactly

Solve for $V^\pi$. NumPy's `np.linalg.solve(M, b)` returns the $x$ for which $Mx = b$. Terminal states need no special care: their equation reads $V = 0 + \gamma V$.
"""


# %% solution
def solve_bellman(P_pi: np.ndarray, r_pi: np.ndarray, gamma: float) -> np.ndarray:
    """P_pi: (S, S). r_pi: (S,). gamma < 1. Return the values, (S,)."""
    # BEGIN SOLUTION
    return np.linalg.solve(np.eye(len(r_pi)) - gamma * P_pi, r_pi)
    # END SOLUTION


# %% hints [markdown]
r"""
??? My values are far off, or the matrix is singular
`1 - M` subtracts every entry from 1. The identity matrix is `np.eye(S)`.
"""

# %% demo
if solved("policy_chain", "solve_bellman"):
    room = FOUR_BY_THREE.mdp
    values_of = {}
    for name, policy in [("Random", RANDOM), ("Up and across", UP_AND_ACROSS)]:
        P_pi, r_pi = map(np.asarray, policy_chain(room.P, room.R, policy))
        values_of[name] = np.asarray(solve_bellman(P_pi, r_pi, 0.9))
    grid.show_values(FOUR_BY_THREE, values_of)

# %% [markdown]
r"""
A value belongs to a state *and* a policy. The cell $(3,2)$ is a bad place to be for a robot that acts at random, and a good one for a robot that heads North. We can check its Bellman equation on the right-hand map: North leads to $(3,3)$, or by a slip to the bad exit or into the block, and $0.9\,[0.8 \cdot 0.85 + 0.1 \cdot (-1) + 0.1 \cdot 0.57] = 0.57$.

**Predict.** What happens to `solve_bellman` in this room at $\gamma = 1$?

??? Answer
The matrix is singular. The terminal state's equation becomes $V = V$, which says nothing, so any constant could be added to all the values. If the policy is sure to end the episode, the values are still well defined: set the terminal value to 0, remove its row and column, and solve for the rest.
"""

# %% [markdown]
r"""
## The value of an action

The $-0.75$ in $(4,1)$ looks like a fault of "up and across". To find out, we need to ask what a *different* action would be worth there. The **action value** is the expected return if the agent takes $a$ first, whatever the policy says, and follows $\pi$ afterwards:

$$Q^\pi(s,a) = \mathbb{E}_\pi[\,G_t \mid s_t = s,\, a_t = a\,].$$

In the tree that we drew, it is the worth of a black dot, and in the Bellman equation it is the inner sum. So the equation splits into two halves, one for the environment's move and one for the agent's:

$$Q^\pi(s,a) = \sum_{s'} P(s' \mid s,a)\,\big[R(s,a,s') + \gamma\, V^\pi(s')\big], \qquad V^\pi(s) = \sum_a \pi(a \mid s)\, Q^\pi(s,a).$$

For a deterministic policy, the second half is just $V^\pi(s) = Q^\pi(s, \pi(s))$.
"""

# %% exercise [markdown] name="q_from_v" points=2 minutes=6 core=true
r"""
Look one step ahead

Compute the first half, for all states and actions, from any given state values `v`.
"""


# %% solution
def q_from_v(P: np.ndarray, R: np.ndarray, v: np.ndarray, gamma: float) -> np.ndarray:
    """P, R: (S, A, S). v: (S,). Return the action values, (S, A)."""
    # BEGIN SOLUTION
    return np.sum(P * (R + gamma * v), axis=-1)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know which axis `v` should line up with
The equation has $V(s')$, and $s'$ is the last axis of `P` and `R`. That is also the axis to sum over.
"""

# %% demo
if solved("policy_chain", "solve_bellman", "q_from_v"):
    evaluation.explore_values(FOUR_BY_THREE, UP_AND_ACROSS, policy_chain, solve_bellman, q_from_v)

# %% [markdown]
r"""
Each triangle holds the value of the action that points its way. In every cell, the triangle that the policy picks equals the value on the left. In two cells, $(4,1)$ and $(2,1)$, another triangle is higher, so our colleague's claim is in trouble. Now use the first slider to replace a share of the actions by random ones. Each state's value becomes an average of its triangles, and the triangles change too, since they assume that the same unreliable policy takes over afterwards.

Putting the second half inside the first gives a Bellman equation with only $Q^\pi$ in it:

$$Q^\pi(s,a) = \sum_{s'} P(s' \mid s,a)\,\Big[R(s,a,s') + \gamma \sum_{a'} \pi(a' \mid s')\, Q^\pi(s',a')\Big].$$

An equation is also a test. Put any table of numbers in place of $Q^\pi$, and subtract the left-hand side from the right. The difference is called the **residual**, and only the true $Q^\pi$ makes it zero everywhere.
"""

# %% exercise [markdown] name="q_equation_residual" points=2 minutes=8 core=true
r"""
A residual that is not zero

This function should return the residual of the equation above, but it is not zero even for the true $Q^\pi$. It has two separate bugs. Copy it into the cell below and mend both. (`np.ndindex(P.shape)` runs through every index of `P`, like three nested loops.)

```python
def q_equation_residual(P, R, policy, q, gamma):
    right = np.zeros(q.shape)
    for s, a, s_next in np.ndindex(P.shape):
        later = policy[s] @ q[s_next]
        right[s, a] += R[s, a, s_next] + P[s, a, s_next] * gamma * later
    return right - q
```
"""


# %% solution
def q_equation_residual(
    P: np.ndarray, R: np.ndarray, policy: np.ndarray, q: np.ndarray, gamma: float
) -> np.ndarray:
    """P, R: (S, A, S). policy, q: (S, A). Return the right-hand side minus q, (S, A)."""
    # BEGIN SOLUTION
    right = np.zeros(q.shape)
    for s, a, s_next in np.ndindex(P.shape):
        later = policy[s_next] @ q[s_next]
        right[s, a] += P[s, a, s_next] * (R[s, a, s_next] + gamma * later)
    return right - q
    # END SOLUTION


# %% hints [markdown]
r"""
??? I cannot find either
If every transition paid 1 and $\gamma$ were 0, what should `right` hold, and what would it hold?
??? I have found one
In which state is the second action chosen?
"""

# %% demo
if solved("policy_chain", "solve_bellman", "q_from_v", "q_equation_residual"):
    q_across = np.asarray(q_from_v(room.P, room.R, values_of["Up and across"], 0.9))
    for name, policy in [("its own policy", UP_AND_ACROSS), ("the random policy", RANDOM)]:
        residual = q_equation_residual(room.P, room.R, policy, q_across, 0.9)
        print(f"Largest residual of the table under {name}: {np.abs(residual).max():.6f}")

# %% [markdown]
r"""
The table passes the test for its own policy, and fails it for another.

> **Reading the notes.** In §4.6, the sum form of this equation weights the next action by $\pi(a \mid s)$. It should be $\pi(a' \mid s')$, as in the integral form that follows it.

## When the states are continuous

Nothing in the derivation needed a finite set. Written with expectations, the Bellman equation holds in any MDP:

$$V^\pi(s) = \mathbb{E}_{a \sim \pi(\cdot \mid s)}\; \mathbb{E}_{s' \sim P(\cdot \mid s,a)} \big[ R(s,a,s') + \gamma\, V^\pi(s') \big].$$

Each expectation is a sum if its variable is discrete and an integral over a density if it is continuous. A game with continuous positions and four buttons has one of each, with $P$ now a density:

$$V^\pi(s) = \sum_a \pi(a \mid s) \int P(s' \mid s,a)\, \big[ R(s,a,s') + \gamma\, V^\pi(s') \big]\, ds'.$$

What we lose is the linear solve, since there is now an unknown for every real number. Occasionally, a good guess at the shape of $V^\pi$ rescues us.

A boat should hold its position in a gusty wind. Its state $s$ is its distance from the mark, with a sign, and its action moves it: $s' = s + a + \sigma z$, where the gust $z$ is drawn from $\mathcal{N}(0, 1)$. Both distance and effort cost something, and the reward is $-(s^2 + a^2)$.

Our policy corrects a fixed share of the error, $a = -Ks$, where $K$ is called the gain. Then $s'$ has mean $(1-K)s$ and variance $\sigma^2$. A mean square is the squared mean plus the variance, so $\mathbb{E}[s'^2] = (1-K)^2 s^2 + \sigma^2$.

The reward is quadratic, so guess that the value is too: $V^\pi(s) = -(u s^2 + w)$, for some numbers $u$ and $w$. Substituting the guess on both sides, and changing the sign, gives

$$u s^2 + w = (1 + K^2)\, s^2 + \gamma\, \big( u\, \mathbb{E}[s'^2] + w \big).$$
"""

# %% exercise [markdown] name="boat_value" points=2 minutes=10
r"""
Infinitely many equations, two unknowns

The last equation must hold for every $s$. Solve it on paper for $u$ and $w$, and return them. You may assume that $0 < K < 2$, where $K$ is `gain`, and $\gamma < 1$.
"""


# %% solution
def boat_value(gain: float, std: float, gamma: float) -> tuple[float, float]:
    """std is σ. Return u and w, for which V(s) = -(u s² + w)."""
    # BEGIN SOLUTION
    u = (1 + gain**2) / (1 - gamma * (1 - gain) ** 2)
    w = gamma * u * std**2 / (1 - gamma)
    return u, w
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Put in the formula for $\mathbb{E}[s'^2]$. Two quadratics agree for every $s$ only if their coefficients of $s^2$ agree and their constants agree.
??? I have two equations
The one for the coefficients of $s^2$ contains only $u$. Solve it first. In each, the unknown stands on both sides.
"""

# %% demo
if solved("boat_value"):
    evaluation.show_boat(boat_value, gains=(0.2, 0.6, 1.3), std=0.5, gamma=0.9)

# %% [markdown]
r"""
The curves are your formula, and each dot is the mean return of 2,000 simulated episodes. Even a boat that starts on the mark has a negative value, $-w$, because the wind will keep pushing it off. The smallest gain lets the boat drift, and the largest wastes effort on overshooting the mark. The middle one beats both from every starting point. Lesson 11 returns to problems of this kind.

## The best policy

Values make lesson 3's objective easy to compute. The expected return of an episode is the value of its first state, averaged over where it may start:

$$J(\pi) = \sum_s p_0(s)\, V^\pi(s).$$

We want a policy that makes $J$ as large as possible. With four states and two actions, the viewer has only $2^4 = 16$ deterministic policies, and we can try them all. We shall see shortly that no stochastic policy can beat the best of these.
"""

# %% exercise [markdown] name="best_policy_by_search" points=3 minutes=10
r"""
Try every policy

Evaluate every deterministic policy with your `policy_chain` and `solve_bellman`. Return the one with the highest $J$, as one action for each state, together with that $J$. The checks contain no ties. `product(range(A), repeat=S)` yields every tuple of $S$ actions.
"""


# %% solution
def best_policy_by_search(
    P: np.ndarray, R: np.ndarray, p0: np.ndarray, gamma: float
) -> tuple[np.ndarray, float]:
    """P, R: (S, A, S). p0: (S,). Return the best actions, integers (S,), and their J."""
    # BEGIN SOLUTION
    S, A, _ = P.shape
    candidates = np.array(list(product(range(A), repeat=S)))
    values = [solve_bellman(*policy_chain(P, R, np.eye(A)[c]), gamma) for c in candidates]
    J = np.array(values) @ p0
    return candidates[J.argmax()], J.max()
    # END SOLUTION


# %% hints [markdown]
r"""
??? `policy_chain` wants a matrix, and I have a tuple
Row `a` of `np.eye(A)` is one-hot. Index it with a *list* of actions: NumPy reads a tuple as one index for each axis.
??? I would like an outline
For each tuple, make the matrix, find its values and average them under `p0`. Keep the best tuple so far and its score, remembering that every score may be negative.
"""

# %% [markdown]
r"""
**Predict.** If the viewer came to us already bored, we would have a different $p_0$. Would we need a different policy?

??? Answer
No. One policy is best from every state at once, as the rest of this lesson shows. But from a particular start, other policies may tie with it: watch for that in the next cell.
"""

# %% demo
if solved("best_policy_by_search"):
    viewer = VIEWER.mdp
    for start, p0 in [("fresh", [1, 0, 0, 0]), ("bored", [0, 0, 0, 1]), ("anywhere", [0.25] * 4)]:
        best, score = best_policy_by_search(viewer.P, viewer.R, np.array(p0), 0.9)
        print(f"Starting {start:8}  J = {score:.2f}  " + ", ".join(VIDEOS[int(a)] for a in best))

# %% [markdown]
r"""
The score depends on the start, but the policy hardly does: the three can differ only at boredom 3. To see why, we draw the values of all sixteen policies.
"""

# %% demo
if solved("policy_chain", "solve_bellman"):
    evaluation.explore_policies(VIEWER, policy_chain, solve_bellman)

# %% [markdown]
r"""
Each line is one policy's values. Some lines cross: of two policies, neither need be better everywhere. Yet one line is on top in all four states, and this stays true as you move $\gamma$. Which policy it is does depend on $\gamma$: the myopic one is best up to about 0.23, and documentaries come in as the future gains weight.

A policy whose values are the highest in every state is called **optimal** and written $\pi^*$. Its values are $V^*(s) = \max_\pi V^\pi(s)$, and its action values are $Q^*$. It maximises $J$ whatever $p_0$ is.

But a policy can maximise $J$ for one $p_0$ without being optimal. At $\gamma = 0.9$, one grey line runs along the top until boredom 2, and then drops to 40. That policy shows cats at boredom 3, which is foolish, but a fresh viewer never gets there under it. It ties for the best $J$ from a fresh start, and your search may have returned it. Maximising $J$ settles the actions only in the states that are visited.

> **Reading the slides.** They write $\pi^* = \max_\pi J(\pi)$, where $\arg\max$ is meant, and say that $\pi^*$ does not depend on the start. That is true when each state's action can be chosen freely. It can fail for a policy with few parameters, which may have to do worse in one state to do better in another.

## The optimality equations

Searching does not scale: the room's nine ordinary cells give $4^9 = 262{,}144$ policies. We need a way to recognise the best one directly. In the Bellman equation, a state's value is an *average* over actions. An agent that is free to choose would take the best of them, which suggests

$$V^*(s) = \max_a \sum_{s'} P(s' \mid s,a)\,\big[R(s,a,s') + \gamma\, V^*(s')\big].$$

This is the **Bellman optimality equation**. No policy appears in it. Given any values $V$, call a policy **greedy** for $V$ if it takes only actions that attain the maximum on the right, with $V$ in place of $V^*$. We can now prove, for $\gamma < 1$, that any solution $V$ of the equation is $V^*$, and that a policy which is greedy for it is optimal.

Let $V$ be a solution, and take any policy $\pi$ at all. The maximum over the actions is at least as large as their average under $\pi$, so in every state $V \ge r^\pi + \gamma P^\pi V$. Rearranged, this is

$$(I - \gamma P^\pi)\, V \ge r^\pi.$$

Multiply both sides by $(I - \gamma P^\pi)^{-1}$. Its entries are visit counts, which are never negative, so the inequality survives:

$$V \ge (I - \gamma P^\pi)^{-1}\, r^\pi = V^\pi.$$

No policy beats $V$ in any state. And if $\pi$ is greedy for $V$, its average *is* the maximum, every $\ge$ above is an equality, and $V^\pi = V$. So one policy attains all these values at once, and it can be chosen deterministic. That the equation has a solution at all we take on trust for now; lesson 5 proves it by computing one.
"""

# %% exercise [markdown] name="optimality_residual" points=2 minutes=5 core=true
r"""
A test for optimality

For given values `v`, return the right-hand side of the optimality equation minus the left, in each state. Keep the sign. You may use your `q_from_v`.
"""


# %% solution
def optimality_residual(P: np.ndarray, R: np.ndarray, v: np.ndarray, gamma: float) -> np.ndarray:
    """P, R: (S, A, S). v: (S,). Return the residuals, (S,)."""
    # BEGIN SOLUTION
    return q_from_v(P, R, v, gamma).max(axis=1) - v
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
The sum inside the maximum is a table that you can already compute. Each state needs the largest entry of its own row.
"""

# %% [markdown]
r"""
Here is a table of values for the room, from a source that we need not trust. We put it to the test beside the values of "up and across".
"""

# %% given name="claimed_values"
CLAIMED = np.concatenate(
    [
        [0.644969, 0.744380, 0.847766, 1],  # the top row
        [0.566314, 0.571859, -1],
        [0.490684, 0.430844, 0.475471, 0.277296],
        [0],  # the end
    ]
)

# %% demo
if solved("policy_chain", "solve_bellman", "optimality_residual"):
    residuals = {
        f"Residuals of {name}": np.round(optimality_residual(room.P, room.R, v, 0.9), 5)
        for name, v in [("up and across", values_of["Up and across"]), ("the table", CLAIMED)]
    }
    grid.show_values(FOUR_BY_THREE, residuals)

# %% [markdown]
r"""
Our colleague was wrong, and the test points at the two cells where a better action exists. The claimed table passes to five decimal places, so up to rounding it is $V^*$, and we have established that without examining a single rival. Note that the equation must hold *everywhere*. "Up and across" has no residual at the start, yet its value there is 0.475 against the optimal 0.491, because the robot may slip into a cell where the policy errs.

To act on $V^*$, we have to look one step ahead, which takes $P$, $R$ and $\gamma$. The result of that look is the optimal action value, and the two halves now read

$$Q^*(s,a) = \sum_{s'} P(s' \mid s,a)\,\big[R(s,a,s') + \gamma\, V^*(s')\big], \qquad V^*(s) = \max_a Q^*(s,a).$$

The greedy actions are the highest entries in each row of $Q^*$. So **the greedy policy of $Q^*$ is optimal**, and whoever holds $Q^*$ needs no model to act.
"""

# %% exercise [markdown] name="best_action_sets" points=2 minutes=5 core=true
r"""
All the optimal actions

Several actions may be equally good, and rounding can hide the tie. Mark every action whose value is within `tol` of the highest value in its own state.
"""


# %% solution
def best_action_sets(q: np.ndarray, tol: float) -> np.ndarray:
    """q: (S, A). Return booleans, (S, A): True for the best actions of each state."""
    # BEGIN SOLUTION
    return q >= q.max(axis=1, keepdims=True) - tol
    # END SOLUTION


# %% hints [markdown]
r"""
??? The shapes do not fit
Row maxima of shape `(S,)` would line up with the actions. With `keepdims=True` they have shape `(S, 1)`.
"""

# %% demo
if solved("q_from_v", "best_action_sets"):
    moves_to_exit = np.array([3, 2, 1, 0, 4, 2, 0, 5, 4, 3, 4, 0])
    no_slip = np.sign(CLAIMED) * 0.9**moves_to_exit  # V* when every move goes as aimed
    worlds = {FOUR_BY_THREE: CLAIMED, FOUR_BY_THREE.but(slip=0): no_slip}
    evaluation.show_optimal_actions(worlds, q_from_v, best_action_sets, gamma=0.9)

# %% [markdown]
r"""
On the left is the usual robot, which slips with probability 0.2 in all, and the answer to our opening question: "up and across" needed two arrows turned West. From $(2,1)$, the best route leads *away* from the goal, the long way round, to keep clear of the bad exit. On the right the wheels do not slip, and the start has two optimal actions. Either will do, and so will tossing a coin between them. There is only one $V^*$, but there may be many optimal policies.

One last substitution removes $V^*$ from the two halves, and gives the Bellman optimality equation for action values:

$$Q^*(s,a) = \sum_{s'} P(s' \mid s,a)\,\big[R(s,a,s') + \gamma \max_{a'} Q^*(s',a')\big].$$

Compare it with the equation for $Q^\pi$. The average over the next action has become a maximum, and nothing else has changed. But a maximum is not linear, so `np.linalg.solve` cannot help. We can recognise $Q^*$ when we see it, but we cannot yet find it.

## What the rewards ask for

A policy is optimal only for the rewards that we chose. To see how much they matter, set $\gamma = 1$, so that a negative living reward is the robot's only reason to hurry. (The values stay finite, since a robot that pays for every move will make sure to leave.) Here are the optimal policies for four living rewards; we supply $Q^*$, and your function picks the arrows.
"""

# %% demo
if solved("best_action_sets"):
    evaluation.show_living_rewards(FOUR_BY_THREE, (-2, -0.2, -0.04, -0.01), best_action_sets)

# %% [markdown]
r"""
At $-2$, a move costs so much that the robot beside the bad exit steps into it. At $-0.2$, a robot in $(2,1)$ or $(3,1)$ takes the short way to the good exit, past the bad one; at $-0.04$ it prefers the long way round. At $-0.01$ time is so cheap that it takes no risk at all: in $(3,2)$ and $(4,1)$ it aims straight away from the bad exit, into a wall, and waits for a slip to carry it sideways.

The policy changes in jumps. Each policy's value is the prize that it expects, plus the living reward times the number of moves that it expects to make. As a function of the living reward, that is a straight line, and the best policy changes only where another line comes out on top. Between $-2$ and 0 this happens eight times, at about $-1.650$, $-1.564$, $-0.731$, $-0.453$, $-0.085$, $-0.045$, $-0.027$ and $-0.022$, and each time one arrow turns.
"""

# %% question [markdown] name="shifting_the_rewards" points=3 minutes=10
r"""
Does a constant matter?

To be encouraging, a designer adds the same constant $c$ to every reward. Assume that $\gamma < 1$.

1. In an MDP with no terminal state, such as the viewer's, use the Bellman equation to find the new $V^\pi$ in terms of the old. What happens to the optimal policy?
2. In the 4×3 world, with $\gamma = 0.9$, she adds $c = 2$ to the reward of every step up to the end of the episode, the exits' included. Show with numbers that the old optimal policy is no longer optimal.
3. Which step of your first argument fails in the second case?
"""

# %% answer [markdown]
r"""
(1) Try $V^\pi + d$. Since the probabilities sum to 1, the right-hand side of the Bellman equation grows by $c + \gamma d$ and the left by $d$, so it holds if $d = c/(1-\gamma)$, and it has only one solution. Every policy gains the same amount in every state, so the optimal policies are unchanged. (2) In the good exit, the robot now collects 3 and nothing afterwards. A robot that always aims West from the start never leaves the first column, and earns $2/(1-0.9) = 20$. One that takes the good exit at step $t$ earns $20\,(1 - 0.9^t) + 3 \cdot 0.9^t = 20 - 17 \cdot 0.9^t$, which is less, and the bad exit pays less still. So the old policy is beaten by one that avoids both exits. (3) The terminal state still pays 0 and keeps the value 0, so not every successor's value rises by $d$. The bonus is paid only while the episode lasts, and the policy controls how long that is.
??? Mark scheme
- 1 point: every value rises by $c/(1-\gamma)$, shown from the equation, and the optimal policy is unchanged.
- 1 point: staying for ever is worth 20, and that is compared with the smaller worth of leaving.
- 1 point: the terminal state gets no bonus, so the gain depends on the length of the episode.
"""

# %% [markdown]
r"""
## Summary

A value is an expected return: $V^\pi$ from a state, and $Q^\pi$ from a state and a first action. The Bellman equations tie each value to those one step later. For a fixed policy they are linear, and one solve evaluates the policy exactly. With a maximum in place of the average over actions, they describe the optimal values. A table that satisfies them cannot be beaten from any state, and its greedy policy is optimal.

Lesson 5 turns the optimality equation for $Q^*$ from a test into a method.

**Further reading.** The Penn slides, from "Policy Value Function" to "Relationship". Moerland's notes, §4.5 to §4.7. Sutton and Barto, §3.5 and §3.6, and §4.1 for evaluating a policy by repetition. The study of the living reward follows Russell and Norvig, *Artificial Intelligence: A Modern Approach*. The proof by visit counts and the boat go beyond the lectures.
"""
