# %% [markdown]
r"""
# 5. Q iteration

A robot stands in the bottom-left corner of a small room. One door pays $+1$, the door below it pays $-1$, and the robot's wheels slip: one move in five goes sideways. It has a perfect map and knows the odds. Which way should it go from each cell?

We could try every policy, since lesson 4 showed how to evaluate one. But nine cells with four actions each already make $4^9 = 262{,}144$ policies, and every further cell multiplies the count by four. In this lesson you will find the best of them by repeating one line of arithmetic a few dozen times, prove that this works in any finite MDP with a discount, and learn to tell when to stop.

Computing a policy from a known model is called **planning**. Nothing is learned from experience until the last section, where the map is taken away.

*About two hours. Builds on lessons 3 and 4.*
"""

# %% given name="setup"
import gymnasium as gym
import numpy as np

from rl_helpers import check, solved
from rl_helpers.figures import grid, planning
from rl_helpers.gridworld import CLIFF, FOUR_BY_THREE
from rl_helpers.mdp import toy_text_model

# %% demo
grid.show_map(FOUR_BY_THREE)

# %% [markdown]
r"""
This is the 4×3 world of lesson 3, in which a cell is named by its column and then its row. A move goes where it is aimed with probability 0.8 and to each side with probability 0.1, and a move into a wall stays put. Walking into an exit pays nothing yet: the *next* action, whichever it is, collects the $\pm 1$ and ends the episode. Unless we say otherwise, the living reward is 0 and $\gamma = 0.9$.

## Planning with a deadline

Lesson 4 ended with the Bellman optimality equation,

$$Q^*(s,a) = \sum_{s'} P(s' \mid s,a)\,\big[R(s,a,s') + \gamma \max_{a'} Q^*(s',a')\big].$$

It describes the answer without saying how to find it. The unknown $Q^*$ stands on both sides, and the maximum keeps us from solving for it with linear algebra.

So ask an easier question. Suppose that the robot's battery has only $k$ steps left in it, and write $Q_k(s,a)$ for the best expected return that it can still get from state $s$ if it begins with action $a$. With no steps left there is nothing to gain, so $Q_0 = 0$. With $k+1$ steps left, the robot acts, is paid, and lands in some state $s'$ with $k$ steps left, where it does the best that it can:

$$Q_{k+1}(s,a) = \sum_{s'} P(s' \mid s,a)\,\big[R(s,a,s') + \gamma\, V_k(s')\big], \qquad V_k(s') = \max_{a'} Q_k(s',a').$$

The circle is broken, because the right-hand side uses only a table that we already have. Computing one entry in this way is a **backup**, computing all of them is a **sweep**, and sweeping again and again is **Q iteration**.

Follow the first sweeps by hand. With one step left, only a robot that is already in an exit can collect anything, so $V_1$ is $\pm 1$ in the exits and 0 elsewhere. With two steps left, the cell $(3,3)$ beside the good exit becomes worth something. Going East reaches the exit with probability 0.8, and going North reaches it only by a slip:

$$Q_2\big((3,3), \text{East}\big) = 0.8 \cdot 0.9 \cdot 1 = 0.72, \qquad Q_2\big((3,3), \text{North}\big) = 0.1 \cdot 0.9 \cdot 1 = 0.09.$$

So $V_2(3,3) = 0.72$. The two cells beside the bad exit have an action that cannot slip into it, so they keep $V_2 = 0$, like all the other open cells. In the third sweep, the 0.72 is passed on:

| Entry | Aimed move | Slips | $Q_3$ |
|---|---|---|---|
| $(3,3)$, East | $0.8 \cdot 0.9 \cdot 1$ | $0.1 \cdot 0.9 \cdot 0.72 + 0$ | 0.7848 |
| $(2,3)$, East | $0.8 \cdot 0.9 \cdot 0.72$ | $0 + 0$ | 0.5184 |
| $(3,2)$, North | $0.8 \cdot 0.9 \cdot 0.72$ | $0.1 \cdot 0.9 \cdot (-1) + 0$ | 0.4284 |

Look at the first row. A slip to the North hits the wall and leaves the robot in $(3,3)$, which is no longer a waste: with a third step, there is time to try again.

> **Reading the slides.** They count the tables in three different ways, and their pseudocode calls the all-zero table $Q_1$. Here $k$ is always the number of sweeps done.
"""

# %% exercise [markdown] name="third_sweep_by_hand" points=1 minutes=5 core=true
r"""
Two backups by hand

Work out $Q_3\big((3,3), \text{North}\big)$ and $Q_3\big((3,2), \text{East}\big)$, to four decimal places. You may leave the arithmetic to Python.
"""


# %% solution
def third_sweep_by_hand() -> tuple[float, float]:
    """Return Q_3((3,3), North) and Q_3((3,2), East), in that order."""
    # BEGIN SOLUTION
    north = 0.8 * 0.9 * 0.72 + 0.1 * 0.9 * 1 + 0.1 * 0.9 * 0  # stay, exit, (2,3)
    east = 0.8 * 0.9 * -1 + 0.1 * 0.9 * 0.72 + 0.1 * 0.9 * 0  # exit, (3,3), (3,1)
    return north, east
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
For each entry, list the three cells that the robot can end up in, with their probabilities. One of the six moves hits a wall.
??? I have the cells, but not their values
You need $V_2$. It is 0.72 in $(3,3)$, $\pm 1$ in the exits and 0 everywhere else.
"""

# %% exercise [markdown] name="q_sweep" points=3 minutes=10 core=true
r"""
One sweep

Compute $Q_{k+1}$ from $Q_k$. As in lesson 4, `P[s, a, s']` and `R[s, a, s']` hold the model. The sweep is **synchronous**: every new entry is computed from the old table, and the new table is a separate array. Terminal states need no special care, because they lead to themselves and pay nothing.
"""


# %% solution
def q_sweep(P: np.ndarray, R: np.ndarray, q: np.ndarray, gamma: float) -> np.ndarray:
    """P, R: (S, A, S). q: (S, A). Return the next table, (S, A), as floats."""
    # BEGIN SOLUTION
    v = q.max(axis=1)
    return (P * (R + gamma * v)).sum(axis=2)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Do it in two stages, as the equation does: first $V_k$, one number for each state, and then the sum over successors.
??? The shapes do not fit
Broadcasting lines arrays up by their *last* axes. An array of shape `(S,)` added to one of shape `(S, A, S)` is therefore indexed by $s'$, as the equation wants.
??? I would like an outline
Take the maximum of `q` over its action axis. Form the bracket for all $(s, a, s')$ at once, weight it by `P`, and sum away the last axis. Three nested loops that fill a new array are also fine.
"""

# %% demo
if solved("q_sweep"):
    world = FOUR_BY_THREE
    tables = [np.zeros((world.mdp.n_states, 4))]
    for _ in range(3):
        tables.append(q_sweep(world.mdp.P, world.mdp.R, tables[-1], gamma=0.9))
    grid.show_values(world, {"$Q_2$": tables[2], "$Q_3$": tables[3]})

# %% [markdown]
r"""
Each triangle shows the value of the action that points its way; find the entries that we worked out above. Good news has travelled one cell further in $Q_3$ than in $Q_2$. Bad news has not: the $-1$ taints the actions that may lead into it, but the maximum passes on only the value of the *best* action, and each neighbour has a better one.

**Predict.** After how many sweeps does the start, $(1,1)$, first have a positive value?

??? Answer
Six. The good exit is five moves away, and collecting the reward takes one more action. With fewer than six steps in the battery, no amount of luck is enough. A sweep carries information exactly one step, so a problem whose rewards are far away needs many sweeps.
"""

# %% [markdown]
r"""
## From values to actions

A table of action values is already a plan: in each state, take an action whose entry is highest. This is the table's greedy policy,

$$\pi(s) \in \operatorname*{arg\,max}_a Q(s,a),$$

and lesson 4 showed that the greedy policy of $Q^*$ is optimal. Reading it off needs neither $P$ nor $R$, which is the reason to store $Q$ when $V$ would be smaller.

> **Reading the slides.** They write $\pi^*(s) = \max_a Q^*(s,a)$. The maximum is the best *value*; the policy needs the action that attains it.
"""

# %% exercise [markdown] name="greedy_actions" points=1 minutes=3 core=true
r"""
The greedy policy

Return one best action for each state. Where several actions tie, any of them will do.
"""


# %% solution
def greedy_actions(q: np.ndarray) -> np.ndarray:
    """q: (S, A). Return integer actions, (S,)."""
    # BEGIN SOLUTION
    return q.argmax(axis=1)
    # END SOLUTION


# %% hints [markdown]
r"""
??? My result has the wrong length
The `axis` argument names the axis that disappears. You want the states to remain.
"""

# %% demo
if solved("q_sweep", "greedy_actions"):
    planning.explore_sweeps(FOUR_BY_THREE, q_sweep, greedy_actions)

# %% [markdown]
r"""
Move the first slider one sweep at a time. Where all four actions tie, the arrow only shows how your code breaks ties. The arrows take their final form at sweep 11, while the values are still creeping upwards: to choose well, it is enough to have the actions in the right *order*.

Then set 40 sweeps and change the world. With a living reward of $-2$, the robot beside the bad exit steps into it, since that is cheaper than walking on. With a living reward of $+0.2$, staying for ever is worth $0.2/(1-0.9) = 2$, and it avoids both exits. The planner does what the rewards say, whatever we meant by them.

## Why it converges, and when to stop

As the deadline recedes it should matter less and less, so $Q_k$ should approach $Q^*$. To see how fast, measure the distance between two tables by their largest disagreement,

$$\lVert Q - Q' \rVert = \max_{s,a}\, \lvert Q(s,a) - Q'(s,a) \rvert,$$

and write $\mathcal{B}Q$ for the table that one sweep makes from $Q$. Suppose that $Q$ and $Q'$ are a distance $d$ apart. If no entry of a row moves by more than $d$, neither does the row's maximum, so $\lvert V(s') - V'(s') \rvert \le d$ in every state. Now sweep both tables and subtract. The rewards cancel:

$$\lvert \mathcal{B}Q(s,a) - \mathcal{B}Q'(s,a) \rvert = \gamma\, \Big\lvert \sum_{s'} P(s' \mid s,a)\,\big[V(s') - V'(s')\big] \Big\rvert \le \gamma d,$$

because an average of numbers between $-d$ and $d$ lies between them too. A sweep brings *any* two tables closer, to at most $\gamma$ times their distance. For $\gamma < 1$, such a map is called a **contraction**.

The optimality equation says that a sweep leaves $Q^*$ where it is. Taking $Q' = Q^*$ therefore gives

$$\lVert Q_k - Q^* \rVert \le \gamma^k\, \lVert Q_0 - Q^* \rVert,$$

so Q iteration converges, and would do so from any first table. The equation cannot have a second solution, either: a sweep would have to leave both in place and also bring them closer.

This bound cannot tell us when to stop, since it contains the $Q^*$ that we are looking for. What we can see is the latest change, $\Delta_k = \lVert Q_k - Q_{k-1} \rVert$. Consecutive tables are two tables like any others, so the next change is at most $\gamma \Delta_k$, the one after it at most $\gamma^2 \Delta_k$, and so on. All the changes still to come add up to a geometric series:

$$\lVert Q_k - Q^* \rVert \le (\gamma + \gamma^2 + \cdots)\, \Delta_k = \frac{\gamma}{1-\gamma}\, \Delta_k.$$

Mind the factor. At $\gamma = 0.99$, a table that moved by only 0.01 may still be wrong by 0.99.

The series also pays a debt from lesson 4, where we took on trust that the optimality equation has a solution. Since the changes have a finite sum, the tables settle on a limit. A sweep leaves that limit where it is, and so it is a solution.
"""

# %% exercise [markdown] name="error_bound" points=2 minutes=5 core=true
r"""
How wrong can the table be?

Given two consecutive tables $Q_{k-1}$ and $Q_k$, return the last bound above on $\lVert Q_k - Q^* \rVert$.
"""


# %% solution
def error_bound(q_old: np.ndarray, q_new: np.ndarray, gamma: float) -> float:
    """q_old, q_new: (S, A), before and after a sweep. gamma < 1. Return a number."""
    # BEGIN SOLUTION
    change = np.abs(q_new - q_old).max()
    return gamma / (1 - gamma) * change
    # END SOLUTION


# %% hints [markdown]
r"""
??? My bound is too small, or negative
Values can fall as well as rise. The distance is the largest change in either direction.
"""

# %% demo
if solved("q_sweep", "error_bound"):
    planning.show_convergence(FOUR_BY_THREE, q_sweep, error_bound, gamma=0.9)

# %% [markdown]
r"""
The scale is logarithmic, so shrinking by a constant factor is a straight line. On the left, the error falls much faster than $\gamma^k$, because episodes end and a finished episode has no future to be wrong about. The bound holds with room to spare. On the right, a living reward of $+0.2$ keeps the robot away from the exits for ever, and the error is soon more than four fifths of the bound. No smaller factor would be safe in every MDP: with a single state that pays the same reward for ever, the bound is met exactly.
"""

# %% exercise [markdown] name="q_iteration" points=3 minutes=10 core=true
r"""
Q iteration

Start from $Q_0 = 0$ and apply your `q_sweep` until the change is small. Stop at the first $k$ for which $\Delta_k <$ `tol`, and return both $Q_k$ and $k$, the number of sweeps done. Note that `tol` limits the change itself, not the error bound. With $\gamma$ near 1, that can take thousands of sweeps.
"""


# %% solution
def q_iteration(P: np.ndarray, R: np.ndarray, gamma: float, tol: float) -> tuple[np.ndarray, int]:
    """P, R: (S, A, S). Return the last table, (S, A), and the number of sweeps."""
    # BEGIN SOLUTION
    q, sweeps = np.zeros(P.shape[:2]), 0
    while True:
        q_old, q = q, q_sweep(P, R, q, gamma)
        sweeps += 1
        if np.abs(q - q_old).max() < tol:
            return q, sweeps
    # END SOLUTION


# %% hints [markdown]
r"""
??? It stops after one sweep
If you assign the new table to `q` and then compare, make sure that the old table still has a name of its own.
??? It never stops
Interrupt the kernel with the ■ button. Does each sweep start from the table that the last one returned?
??? I would like an outline
Loop for ever: sweep, count the sweep, and return if the new table is within `tol` of the old one.
"""

# %% [markdown]
r"""
Your planner knows nothing about gridworlds, so it should work on a problem that somebody else wrote. In Gymnasium's FrozenLake, the agent crosses ice from the top-left corner to a goal that pays 1, and the episode ends if it falls into a hole. The ice is very slippery: a move goes where it is aimed only one time in three, and otherwise to one side. We take the model out of the environment, plan in it, and then try the plan in the environment itself.
"""

# %% demo
if solved("q_iteration", "greedy_actions"):
    lake = gym.make("FrozenLake-v1")
    model = toy_text_model(lake)
    q, sweeps = q_iteration(model.P, model.R, gamma=0.99, tol=1e-6)
    print(f"Planned in {sweeps} sweeps.")
    planning.show_lake(lake, q, greedy_actions(q))

# %% [markdown]
r"""
The plan reaches the goal within the environment's limit of 100 steps in about three episodes out of four; random moves manage it about once in seventy. Its arrows look perverse, and few point towards the goal. But a move never goes *backwards*, so aiming directly away from a hole is the one sure way not to fall into it. The agent leans on the walls and lets the slips carry it along. In $(3,3)$, between two holes, it even aims straight at one, since that rules out the other. Few people would have designed this policy by hand.

## What the discount and the noise do to a plan

The next world has a near exit worth $+1$, a far exit worth $+10$, and a cliff along its bottom edge. There are two ways to either exit: the short one along the cliff, and the long one round the top.
"""

# %% demo
grid.show_map(CLIFF, cell=0.55)

# %% [markdown]
r"""
The widget runs your planner. Its broad line is the route that the optimal policy takes if it happens never to slip. With no slip at all, the agent walks along the edge to the far exit. Raise the slip until it loses its nerve.
"""

# %% demo
if solved("q_iteration", "greedy_actions"):
    planning.explore_routes(CLIFF, q_iteration, greedy_actions)

# %% exercise [markdown] name="cliff_settings" points=1 minutes=5 core=true
r"""
A cautious agent with little patience

Find settings under which the optimal route takes the **long** way round to the **near** exit, $+1$. Stay within the sliders' ranges: $0.05 \le \gamma \le 0.99$, slip from 0 to 0.5, and a living reward from $-5$ to 5. Many answers are right. Reason first, then use the widget.
"""


# %% solution
def cliff_settings() -> tuple[float, float, float]:
    """Return gamma, the slip probability and the living reward, in that order."""
    # BEGIN SOLUTION
    return 0.3, 0.2, 0.0  # impatient enough to forgo +10, slippery enough to fear the cliff
    # END SOLUTION


# %% hints [markdown]
r"""
??? I can get the exit or the route, but not both
Each has its own cause. By the long way, the far exit is two steps further than the near one: for which $\gamma$ is $10\gamma^2$ less than 1? And why would anyone avoid a cliff if they never slipped? A little slip is enough.
"""

# %% [markdown]
r"""
## Two relatives

### Value iteration

A sweep uses the old table only through its row maxima, so we could store just those:

$$V_{k+1}(s) = \max_a \sum_{s'} P(s' \mid s,a)\,\big[R(s,a,s') + \gamma\, V_k(s')\big].$$

This is **value iteration**. It yields the same $V_k$ as Q iteration from a smaller table, but to choose an action from $V$ one has to consult the model again.
"""

# %% exercise [markdown] name="value_sweep" points=2 minutes=8
r"""
Values that are too high

This function is meant to compute $V_{k+1}$ from $V_k$. Repeated on the 4×3 world, it settles on values that look plausible but are too high. It has two separate bugs. Copy it into the cell below and mend both.

```python
def value_sweep(P, R, v, gamma):
    new = v.astype(float)  # a copy
    for s in range(P.shape[0]):
        best = 0.0
        for a in range(P.shape[1]):
            best = max(best, P[s, a] @ (R[s, a] + gamma * new))
        new[s] = best
    return new
```
"""


# %% solution
def value_sweep(P: np.ndarray, R: np.ndarray, v: np.ndarray, gamma: float) -> np.ndarray:
    """P, R: (S, A, S). v: (S,). Return the values after one synchronous sweep, (S,)."""
    # BEGIN SOLUTION
    new = np.zeros(len(v))
    for s in range(len(v)):
        new[s] = max(P[s, a] @ (R[s, a] + gamma * v) for a in range(P.shape[1]))
    return new
    # END SOLUTION


# %% hints [markdown]
r"""
??? I cannot find either
What value does the function give to the bad exit?
??? I have found one
When the loop reaches the last state, which sweep do the values that it reads come from?
"""

# %% demo
if solved("value_sweep"):
    world = FOUR_BY_THREE
    values = [np.zeros(world.mdp.n_states)]
    for _ in range(100):
        values.append(value_sweep(world.mdp.P, world.mdp.R, values[-1], gamma=0.9))
    grid.show_values(world, {f"$V_{{{k}}}$": values[k] for k in (3, 5, 100)})

# %% [markdown]
r"""
$V_3$ holds the three numbers from our table, $V_5$ has reached every cell but the start, and $V_{100}$ is $V^*$ to far more places than are shown. The start is worth 0.49, although five moves without a slip would be worth $0.9^5 = 0.59$: the difference is the price of the wheels.

??? One of the two bugs is useful (open this after the exercise)
Sweeping *in place*, so that later states read values from the same sweep, reaches the same limit, and often sooner, since news can cross many cells in one pass. Only the tables on the way differ: they are no longer the $V_k$ of a $k$-step deadline. This freedom to back entries up in any order, so long as none is neglected for good, is what lesson 6 will rely on.
"""

# %% [markdown]
r"""
### Policy iteration

Q iteration went on refining values long after the arrows had settled. **Policy iteration**, which goes beyond the lectures, works on the arrows directly. Evaluate the current policy $\pi$ exactly, and then let every state switch to the action that looks best if $\pi$ is followed afterwards:

$$\pi'(s) \in \operatorname*{arg\,max}_a \sum_{s'} P(s' \mid s,a)\,\big[R(s,a,s') + \gamma\, V^\pi(s')\big].$$

The old action is among the candidates, so following $\pi'$ for one step and $\pi$ from then on is at least as good as $\pi$, from every state. By the same argument, it is no worse to follow $\pi'$ for a second step too, then a third, and in the limit always: $V^{\pi'} \ge V^\pi$ everywhere. If no value rises, $V^\pi$ satisfies the optimality equation and we are done. Otherwise we have a strictly better policy, and there are only finitely many of those.

The evaluation is lesson 4's linear solve, here for a policy given as one action for each state.
"""


# %% given name="policy_values"
def policy_values(P: np.ndarray, R: np.ndarray, actions: np.ndarray, gamma: float) -> np.ndarray:
    """The exact values, (S,), of taking actions[s] in each state s."""
    chosen = np.arange(len(P)), actions
    rewards = (P[chosen] * R[chosen]).sum(axis=1)
    return np.linalg.solve(np.eye(len(P)) - gamma * P[chosen], rewards)


# %% exercise [markdown] name="improve_policy" points=2 minutes=7
r"""
One round of policy iteration

Return $\pi'$, using `policy_values` for $V^\pi$. Do a single round. Where actions tie, any of them will do.
"""


# %% solution
def improve_policy(P: np.ndarray, R: np.ndarray, actions: np.ndarray, gamma: float) -> np.ndarray:
    """P, R: (S, A, S). actions: integers, (S,). Return the improved actions, (S,)."""
    # BEGIN SOLUTION
    v = policy_values(P, R, actions, gamma)
    q = (P * (R + gamma * v)).sum(axis=2)
    return q.argmax(axis=1)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
The sum is the one in `q_sweep`, with $V^\pi$ where $V_k$ was. It gives the table $Q^\pi$. To reuse `q_sweep` itself, which wants a table, pass it `v[:, None]`.
"""

# %% demo
if solved("improve_policy"):
    world = FOUR_BY_THREE
    P, R = world.mdp.P, world.mdp.R
    policies = [np.full(world.mdp.n_states, 2)]  # always South
    for _ in range(3):
        policies.append(improve_policy(P, R, policies[-1], gamma=0.9))
    planning.show_rounds(world, policies, [policy_values(P, R, pi, gamma=0.9) for pi in policies])

# %% [markdown]
r"""
We start from a poor policy that always goes South. No cell's value ever falls, and within three rounds the values are those of $V_{100}$ above. Rounds are few but dear: with $S$ states and $A$ actions, a sweep takes about $S^2 A$ operations, and the linear solve takes about $S^3$ more.

## When there is no map

A real robot is not handed $P$ and $R$. It can move, and keep a log of transitions $(s, a, r, s')$. Finding a good policy from such experience is reinforcement learning proper, and the most direct way to do it is to estimate the model and then plan as if the estimate were true. If $N(s,a,s')$ counts the logged transitions from $s$ under $a$ to $s'$, and $N(s,a)$ is its sum over $s'$, then

$$\hat P(s' \mid s,a) = \frac{N(s,a,s')}{N(s,a)}, \qquad \hat R(s,a,s') = \text{the mean of the rewards logged for } (s,a,s').$$
"""

# %% exercise [markdown] name="estimate_model" points=3 minutes=15
r"""
A model from a log

Entry `i` of the four arrays is one transition. Return $\hat P$ and $\hat R$. The log will have gaps, so we need two conventions:

- If a pair $(s,a)$ was never tried, suppose that it stays where it is: $\hat P(s \mid s,a) = 1$.
- If a transition $(s,a,s')$ was never seen, its reward is 0.
"""


# %% solution
def estimate_model(
    states: np.ndarray,
    actions: np.ndarray,
    rewards: np.ndarray,
    next_states: np.ndarray,
    n_states: int,
    n_actions: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Four arrays of one length. Return P and R, each (n_states, n_actions, n_states)."""
    # BEGIN SOLUTION
    counts = np.zeros((n_states, n_actions, n_states))
    totals = np.zeros((n_states, n_actions, n_states))
    np.add.at(counts, (states, actions, next_states), 1)
    np.add.at(totals, (states, actions, next_states), rewards)
    R = totals / np.maximum(counts, 1)
    s, a = np.nonzero(counts.sum(axis=2) == 0)
    counts[s, a, s] = 1  # an untried pair stays put
    return counts / counts.sum(axis=2, keepdims=True), R
    # END SOLUTION


# %% hints [markdown]
r"""
??? None of my counts is above 1
With arrays as indices, `counts[s, a, s_next] += 1` adds only once to an entry that is named several times. Use a loop, or `np.add.at`.
??? I get nan
That is $0/0$. Deal with the entries that have no data before you divide, or divide only where there is some.
??? I would like an outline
Fill two arrays of the model's shape, one with counts and one with sums of rewards. The second divided by the first is $\hat R$. Then give each untried pair one made-up visit to its own state, and divide the counts by their sums over $s'$.
"""

# %% demo
if solved("estimate_model", "q_iteration"):
    planning.show_planning_from_logs(FOUR_BY_THREE, estimate_model, q_iteration, gamma=0.9)

# %% [markdown]
r"""
A robot wandered at random; we planned from the first part of its log, and scored each plan exactly in the true world. A few dozen steps are of little use, since they may not include the good exit at all. After three hundred, the typical plan earns about nine tenths of the optimum, and after a thousand nearly all of it.

On the right is what the planner *believed* that its plan would earn, less what it really earns. With little data it is usually too hopeful: it has not met every hazard, and the maximum picks out the actions that were lucky in the log. The planner cannot see this error. Q iteration is exact about the model that it is given, right or wrong.
"""

# %% question [markdown] name="stopping_on_the_policy" points=3 minutes=10
r"""
A tempting shortcut

A colleague has noticed that the arrows settle long before the values do, and proposes to stop Q iteration as soon as a sweep leaves the greedy policy unchanged.

1. Describe a small MDP, with numbers, in which this stops with a policy that is not optimal.
2. Policy iteration does stop when its policy is unchanged. Why is that safe?
3. Suppose that `error_bound` returns $b$. By how much must a state's best entry in $Q_k$ lead all its other entries for you to be sure that this action is optimal?
"""

# %% answer [markdown]
r"""
(1) Let $\gamma = 0.9$. In the first state, *cash* pays 1 and ends the episode; *wait* pays 0 and enters a corridor with one action, whose fifth step pays 10 and ends the episode. Waiting is worth $0.9^5 \cdot 10 = 5.9$, but that reward is the sixth, so $Q_k(\text{wait}) = 0$ for $k \le 5$. The greedy policy is *cash* after both sweep 1 and sweep 2, and the rule stops there. (2) Policy iteration is greedy with respect to the policy's exact values, with no deadline. If the policy is unchanged, those values satisfy the optimality equation, whose only solution is $V^*$. (3) By at least $2b$: the leader may be too high by $b$ and a rival too low by $b$.
??? Mark scheme
- 1 point: an MDP in which a better reward lies more steps away than the sweeps done, with numbers that show it to be better after discounting.
- 1 point: an unchanged policy that is greedy for its own *exact* values satisfies the optimality equation.
- 1 point: $2b$ (strict or not), because both entries can be wrong. No point for $b$.
"""

# %% [markdown]
r"""
## Summary

Q iteration turns the optimality equation into an assignment and repeats it. After $k$ sweeps from zero, the table holds the best returns under a deadline of $k$ steps, so information spreads from the rewards by one step in each sweep. A sweep is a contraction: the tables converge to $Q^*$, and the latest change times $\gamma/(1-\gamma)$ bounds the error that remains. Value iteration does the same with a smaller table, and policy iteration takes fewer, dearer steps.

All three need a model. One can be estimated from a log, but it has $S^2 A$ entries, and we wanted only the $SA$ entries of $Q$. Lesson 6 learns those directly, one transition at a time. Planning returns in two appendices: A3 plans for the current state alone, when there are too many states to sweep, and A5 learns a model while it acts.

**Further reading.** The Penn slides, from "Q Iteration" to "Aside: Value Iteration". Moerland's notes, §4.6 and §4.7, for the equations and the objective. Sutton and Barto, chapter 4, and chapter 8 on planning with learned models. The cliff world and its puzzle come from the reinforcement learning project of CS 188, at the University of California, Berkeley.
"""
