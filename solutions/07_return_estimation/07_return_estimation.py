# %% [markdown]
r"""
# 7. Estimating returns

A robot that knows nothing crosses the 4×3 world for the first time. Each of six moves costs it 0.03, and then it collects $+1$ at the exit. What should it now believe about the cell where it started?

The TD(0) of lesson 6 would look one step ahead, find a cost of 0.03 and a table of zeros, and conclude that the start is slightly bad. Yet the robot has just *seen* the start lead to a return of 0.39, at $\gamma = 0.9$. Then again, it may have been lucky: a robot that moves at random earns $-0.32$ on average. One answer trusts the table too much, and the other trusts a single episode too much.

Nearly every method in the rest of this course moves something towards an estimate of a return. This lesson is about the two choices in making one: how many real rewards to use before turning to the table, and whose future the table should describe. It ends with two ways in which the table can deceive itself.

*About two hours. Builds on lessons 4 and 6.*
"""

# %% given name="setup"
from collections.abc import Callable
from functools import partial

import gymnasium as gym
import numpy as np

from rl_helpers import check, solved
from rl_helpers.figures import bootstrap_hazards, cliff_walking, targets

# %% [markdown]
r"""
## Waiting for the end

Fix a policy $\pi$, and let $V$ be our current estimate of $V^\pi$. Such an estimate is called a **critic**, since it judges the states to which the policy leads. A trace of $T$ steps has rewards $r_0, \dots, r_{T-1}$ and states $s_0, \dots, s_T$.

By definition, $V^\pi(s_t)$ is the mean of the return from $s_t$. So the plainest target is the return that actually followed, the **Monte Carlo** target. One backward pass gives it for every step:

$$G_t = r_t + \gamma\, G_{t+1}, \qquad G_T = \begin{cases} 0 & \text{if the trace terminated,} \\ V(s_T) & \text{if it was truncated.} \end{cases}$$

For a terminated trace this needs no critic at all. A truncated one is missing its tail, and the critic's guess is the only stand-in that we have.
"""

# %% exercise [markdown] name="monte_carlo_targets" points=2 minutes=6 core=true
r"""
Monte Carlo targets

Return $G_0, \dots, G_{T-1}$. `last_value` is the critic's $V(s_T)$, which need not be 0 even if $s_T$ is terminal.
"""


# %% solution
def monte_carlo_targets(
    rewards: np.ndarray, last_value: float, terminated: bool, gamma: float
) -> np.ndarray:
    """rewards: (T,). A trace that has not terminated was truncated. Return floats, (T,)."""
    # BEGIN SOLUTION
    result = np.zeros(len(rewards))
    g = 0.0 if terminated else last_value
    for t in reversed(range(len(rewards))):
        g = rewards[t] + gamma * g
        result[t] = g
    return result
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Decide on $G_T$ first. Then walk from the last step to the first, carrying one number.
"""

# %% [markdown]
r"""
In practice an agent records a fixed number of steps, resetting as it goes, and gets one long **stream** in which several episodes lie end to end. A backward pass over a stream must start afresh at every boundary. Otherwise the rewards of one episode *leak* into the targets of the one before, and an action is praised for what happened after the world was reset.
"""

# %% exercise [markdown] name="stream_targets" points=3 minutes=12
r"""
Two leaks in a stream

This function should return the Monte Carlo target of every step in a stream. `terminated[t]` and `truncated[t]` are the flags that step `t` returned, and `next_values[t]` is the critic's value of the state that it led to, before any reset. If both flags are set, termination wins. If the stream stops in the middle of an episode, that counts as a truncation.

The function leaks at both kinds of boundary. Copy it into the cell below and mend it.

```python
def stream_targets(rewards, next_values, terminated, truncated, gamma):
    result = np.zeros(len(rewards))
    g = next_values[-1]
    for t in reversed(range(len(rewards))):
        g = rewards[t] + gamma * g
        result[t] = g
        if terminated[t]:
            g = 0.0
    return result
```
"""


# %% solution
def stream_targets(
    rewards: np.ndarray,
    next_values: np.ndarray,
    terminated: np.ndarray,
    truncated: np.ndarray,
    gamma: float,
) -> np.ndarray:
    """Four arrays of shape (T,); the flags are booleans. Return floats, (T,)."""
    # BEGIN SOLUTION
    result = np.zeros(len(rewards))
    g = next_values[-1]
    for t in reversed(range(len(rewards))):
        if terminated[t]:
            g = 0.0
        elif truncated[t]:
            g = next_values[t]
        g = rewards[t] + gamma * g
        result[t] = g
    return result
    # END SOLUTION


# %% hints [markdown]
r"""
??? The line that sets `g` to 0 looks right to me
Follow it by hand with the rewards 1, 10 and 100, where the second step terminates. Which step's target does the 0 go into, and which should it?
??? I have mended one
After a truncated step, the next entry of the stream belongs to another episode. What should stand in for the missing future?
"""

# %% [markdown]
r"""
## Anywhere in between

TD(0) uses one reward and Monte Carlo uses all of them. The **$n$-step target** uses $n$, and then bootstraps:

$$G_t^{(n)} = r_t + \gamma\, r_{t+1} + \dots + \gamma^{n-1} r_{t+n-1} + \gamma^n\, V(s_{t+n}).$$

Near the end of a trace there may be fewer than $n$ rewards left. Then we use those that there are, $m = \min(n,\, T-t)$ of them:

$$G_t^{(n)} = \sum_{k=0}^{m-1} \gamma^k\, r_{t+k} + \gamma^m\, V(s_{t+m}),$$

where $V(s_T)$ is taken to be 0 if the trace terminated. With $n = 1$ this is the target of TD(0), and with $n \ge T$ it is the Monte Carlo target.

There is another way to see it. Write out the TD errors $\delta_t = r_t + \gamma V(s_{t+1}) - V(s_t)$, discount them and add them up. The $\gamma V(s_{t+1})$ in $\delta_t$ cancels the $-\gamma V(s_{t+1})$ in $\gamma\, \delta_{t+1}$, and so on down the line, until only the first value and the last are left:

$$G_t^{(n)} - V(s_t) = \delta_t + \gamma\, \delta_{t+1} + \dots + \gamma^{m-1} \delta_{t+m-1}.$$

So an $n$-step target corrects the critic by its next $n$ surprises. Lesson 10 builds on this form.

> **Reading the notes.** Our $G_t^{(n)}$ is their $\hat Q_{n\text{-step}}$. Eq. 19 and Table 6 leave $\gamma$ out of every target, as do the algorithms that bootstrap. Taken literally, they estimate the undiscounted return, which is not the one that §4.4 defines. Nor do they say what happens when the episode ends within $n$ steps.
"""

# %% exercise [markdown] name="targets_by_hand" points=1 minutes=5 core=true
r"""
Three targets by hand

A trace has the rewards $2, -1, 4$, and the critic gives its four states the values $1, 3, 5, 10$. With $\gamma = 0.8$, work out $G_0^{(2)}$; then $G_1^{(3)}$ if the trace terminated; then $G_1^{(3)}$ if it was truncated.
"""


# %% solution
def targets_by_hand() -> tuple[float, float, float]:
    """Return the three targets in the order asked, to two decimal places."""
    # BEGIN SOLUTION
    first = 2 + 0.8 * -1 + 0.8**2 * 5
    rest = -1 + 0.8 * 4  # only two rewards are left
    return first, rest, rest + 0.8**2 * 10
    # END SOLUTION


# %% hints [markdown]
r"""
??? I am unsure of the indices
Both lists count from 0, so $r_1 = -1$ and $V(s_1) = 3$. Find $m$ first: it gives the number of rewards, the state to bootstrap from, and the power of $\gamma$.
"""

# %% exercise [markdown] name="n_step_targets" points=3 minutes=12 core=true
r"""
The n-step targets of a trace

Return $G_t^{(n)}$ for $t = 0, \dots, T-1$. `values[t]` is the critic's $V(s_t)$, and again the last need not be 0 in a terminal state. `n` is at least 1, and may exceed $T$.
"""


# %% solution
def n_step_targets(
    rewards: np.ndarray, values: np.ndarray, terminated: bool, n: int, gamma: float
) -> np.ndarray:
    """rewards: (T,). values: (T + 1,). Return floats, (T,)."""
    # BEGIN SOLUTION
    T = len(rewards)
    result = np.zeros(T)
    for t in range(T):
        m = min(n, T - t)
        tail = 0.0 if terminated and t + m == T else values[t + m]
        result[t] = gamma ** np.arange(m) @ rewards[t : t + m] + gamma**m * tail
    return result
    # END SOLUTION


# %% hints [markdown]
r"""
??? Only the last few targets are wrong
There $m$ is less than $n$. Check the power of $\gamma$ on the bootstrap, and whether there should be a bootstrap at all.
??? I would like an outline
For each `t`, find `m`, add up `m` discounted rewards, and add the discounted value of state `t + m`, unless that is the last state of a terminated trace.
"""

# %% [markdown]
r"""
Here is the episode with which we began, and the target of each of its steps when the critic is still all zeros.
"""

# %% demo
if solved("n_step_targets"):
    route = [(1, 1), (1, 2), (1, 2), (1, 3), (2, 3), (3, 3), (4, 3)]
    targets.show_reach(n_step_targets, route, np.array([-0.03] * 6 + [1]))

# %% [markdown]
r"""
The good news reaches exactly $n$ steps back. With $n = 1$ it would take about six episodes to reach the start, and with $n = 7$ it takes one. Why, then, would anyone choose a small $n$?

## Bias against variance

A target is a random variable, and it can miss $V^\pi(s)$ in two ways. Its **bias** is how far its mean lies from the truth, and its **variance** is how far it scatters about that mean. The two make up its mean squared error:

$$\mathbb{E}\Big[\big(G^{(n)} - V^\pi(s)\big)^2\Big] = \text{bias}^2 + \text{variance}.$$

Averaging many targets removes the variance, but leaves the bias as it is.

In a small MDP we can compute the bias exactly. If the critic were $V^\pi$ itself, the target's mean would be $V^\pi(s)$ for every $n$: that is the Bellman equation, applied $n$ times. A wrong critic changes only the last term, so with $e = V - V^\pi$ for its error,

$$\text{bias}_n(s) = \gamma^n\, \mathbb{E}\big[\,e(s_n) \;\big\vert\; s_0 = s\,\big].$$

Let $P^\pi$ be the matrix of lesson 4, whose entry $(s, s')$ is the probability that the policy moves from $s$ to $s'$ in one step. Its power $(P^\pi)^n$ holds the probabilities for $n$ steps, so for all states at once,

$$\text{bias}_n = \gamma^n\, (P^\pi)^n\, e.$$

In a terminal state $e$ counts as 0, since the target never consults the critic there. The size of the bias is at most $\gamma^n$ times the critic's worst error, and it shrinks faster still as episodes end.
"""

# %% exercise [markdown] name="n_step_bias" points=2 minutes=8
r"""
The exact bias

Return $\text{bias}_n$ for every state. `P_pi` is $P^\pi$, in which a terminal state leads to itself. The critic may hold anything in a terminal state.
"""


# %% solution
def n_step_bias(
    P_pi: np.ndarray,
    critic: np.ndarray,
    true_values: np.ndarray,
    terminal: np.ndarray,
    n: int,
    gamma: float,
) -> np.ndarray:
    """P_pi: (S, S). critic, true_values: (S,). terminal: booleans, (S,). Return (S,)."""
    # BEGIN SOLUTION
    error = np.where(terminal, 0.0, critic - true_values)
    return gamma**n * np.linalg.matrix_power(P_pi, n) @ error
    # END SOLUTION


# %% hints [markdown]
r"""
??? It is right only for n = 1
`P_pi ** n` raises each entry to a power. Use `np.linalg.matrix_power`, or multiply the error by the matrix `n` times.
"""

# %% [markdown]
r"""
The widget follows the optimal policy from the start of the 4×3 world, where moves still cost 0.03. The critic is wrong by the same amount in every cell. On the left are your targets from sampled episodes. On the right are the square of your bias, the variance, which is computed exactly too, and their sum.

**Predict.** Which $n$ has the least mean squared error if the critic is perfect?

??? Answer
$n = 1$. No target is biased, and each further step swaps an exact mean for one more random outcome, which can only add variance.
"""

# %% demo
if solved("n_step_targets", "n_step_bias"):
    targets.explore_trade_off(n_step_targets, n_step_bias)

# %% [markdown]
r"""
At $n = 1$ the targets huddle together in the wrong place. As you raise $n$, their mean slides onto the true value and they spread out, with a few far to the left: the episodes that slipped into the bad exit. The bias drops sharply at $n = 6$, because by then many episodes have ended, and their targets need no critic.

Now change the critic's error and watch the lowest point of the black curve. The better the critic, the sooner it pays to consult it. No $n$ is best in general, and a learner's critic improves as it goes, so $n$ is a setting to be tuned.

## Whose future?

To choose actions we need $Q$, and then the bootstrap needs an action as well as a state. Q-learning takes the best one. But an exploring agent will not always take the best one, and we could instead use the action $a'$ that it really takes next:

$$Q(s,a) \leftarrow Q(s,a) + \alpha\, \big[\,r + \gamma\, Q(s',a') - Q(s,a)\,\big].$$

This is **SARSA**, named after the five things that it uses: $s, a, r, s', a'$. It is TD(0) for action values, and it estimates the value of the policy that gathers the data, exploration included. Such a method is **on-policy**. Q-learning is off-policy: it behaves in one way and evaluates another.

The two therefore learn different numbers. In the 4×3 world with free moves, as in lesson 5, going North from the start has $Q^* = 0.491$. With $\varepsilon = 0.1$, SARSA's entry settles around 0.458, the value of going North and then carrying on as well as one can when one action in ten is random. SARSA reaches $Q^*$ only if the exploration fades away, and slowly enough that every action is still tried infinitely often.

> **Reading the notes.** In Table 6, both one-step targets bootstrap from $s_t$; it should be $s_{t+1}$. Table 5 has an argmax where the value, a max, is meant.

Below are lesson 6's rule and loop, slightly simplified: the step size is constant, and `choose` needs no counts. The target has become an argument, which we shall use later.
"""


# %% given name="one_step_learner"
Rule = Callable[[np.ndarray], int]


def epsilon_greedy(epsilon: float, rng: np.random.Generator) -> Rule:
    """A function choose(row) that picks an action from one state's row of the table."""

    def choose(row: np.ndarray) -> int:
        if rng.random() < epsilon:
            return int(rng.integers(len(row)))
        best = np.flatnonzero(row == row.max())
        return int(best[rng.integers(len(best))])

    return choose


def greedy_target(reward: float, q_next: np.ndarray, terminated: bool, gamma: float) -> float:
    return reward if terminated else reward + gamma * q_next.max()


def one_step_learner(
    env: gym.Env,
    q: np.ndarray,
    choose: Rule,
    alpha: float,
    gamma: float,
    steps: int,
    target: Callable[..., float] = greedy_target,
) -> np.ndarray:
    """Q-learning, unless another target is given."""
    q = q.copy()
    s, _ = env.reset()
    for _ in range(steps):
        a = choose(q[s])
        s_next, reward, terminated, truncated, _ = env.step(a)
        q[s, a] += alpha * (target(reward, q[s_next], terminated, gamma) - q[s, a])
        s = env.reset()[0] if terminated or truncated else s_next
    return q


# %% exercise [markdown] name="sarsa" points=4 minutes=15 core=true
r"""
SARSA

Reset the environment, take exactly `steps` steps in all, and return the table learned from a copy of `q`. The steps may run out in the middle of an episode: stop there. Get every action from `choose(row)`, with the state's row of your current table.

Choose $a'$ once, before the update, and then *take that same action* in the next step. After a truncation, still choose an $a'$ for the target, although it will never be taken. After a termination there is no bootstrap. A new episode needs a new first action, chosen after the update.
"""


# %% solution
def sarsa(
    env: gym.Env, q: np.ndarray, choose: Rule, alpha: float, gamma: float, steps: int
) -> np.ndarray:
    """q: floats, (S, A), the first table. Return the table after `steps` steps, (S, A)."""
    # BEGIN SOLUTION
    q = q.copy()
    s, _ = env.reset()
    a = choose(q[s])
    for _ in range(steps):
        s_next, reward, terminated, truncated, _ = env.step(a)
        a_next = choose(q[s_next])
        future = 0.0 if terminated else q[s_next, a_next]
        q[s, a] += alpha * (float(reward) + gamma * future - q[s, a])
        s, a = s_next, a_next
        if terminated or truncated:
            s, _ = env.reset()
            a = choose(q[s])
    return q
    # END SOLUTION


# %% hints [markdown]
r"""
??? Can I pass another target to `one_step_learner`?
No. That loop chooses an action at the top of each pass, and SARSA must know its next action one pass earlier. The loop itself has to change.
??? I would like an outline
Choose the first action before the loop. In each pass: step, choose the next action, update, and hand on both the state and the action. If the episode is over, replace both.
"""

# %% [markdown]
r"""
Gymnasium's CliffWalking shows what is at stake. Nothing slips, and each step costs 1 until the goal is reached. A step over the cliff costs 100 and puts the agent back at the start. We use $\gamma = 1$, $\alpha = 0.5$ and $\varepsilon = 0.1$ throughout.
"""

# %% demo
cliff_walking.show_map()

# %% [markdown]
r"""
**Predict.** Which way will each learner go, and which will earn more while it is learning?

??? Answer
Q-learning walks along the edge, the best route for an agent that never makes a random move. But it does make them, and falls off. SARSA's values include those falls, so it keeps its distance, and earns more.
"""

# %% demo
if solved("sarsa"):
    walkers = {"Q-learning": cliff_walking.train(one_step_learner, epsilon_greedy)}
    walkers["SARSA"] = cliff_walking.train(sarsa, epsilon_greedy)
    cliff_walking.show_paths(walkers)
    cliff_walking.show_returns(walkers)

# %% [markdown]
r"""
Q-learning has found the optimal route, thirteen steps long. But on each of ten cells above the cliff it has one chance in forty of stepping off, and it earns about $-50$ an episode. SARSA goes round by the top and loses roughly half as much. Each has answered its own question correctly: Q-learning's is how to act once the exploring stops, and SARSA's is how to act while it goes on.

### Averaging over the next action

SARSA's target is noisier than it needs to be. We have to sample $s'$, because we do not know the dynamics. But we do know our own policy, so we can take the mean over $a'$ exactly. This is **Expected SARSA**, which goes beyond the lectures:

$$y = r + \gamma \sum_{a'} \pi(a' \mid s')\, Q(s',a').$$

It has the same mean as SARSA's target, with less variance. And if $\pi$ is greedy, the sum is a maximum, so Q-learning is a special case.
"""

# %% exercise [markdown] name="expected_sarsa_target" points=2 minutes=6
r"""
The Expected SARSA target

Return $y$, or the reward alone if the step terminated. `q_next` is the row of $s'$, and $\pi$ is ε-greedy on that row. As in lesson 6, the random action is drawn from all the actions, and tied best actions share the rest of the probability.
"""


# %% solution
def expected_sarsa_target(
    reward: float, q_next: np.ndarray, terminated: bool, gamma: float, epsilon: float
) -> float:
    """q_next: (A,). Return a number."""
    # BEGIN SOLUTION
    future = (1 - epsilon) * q_next.max() + epsilon * q_next.mean()
    return reward + (0.0 if terminated else gamma * future)
    # END SOLUTION


# %% hints [markdown]
r"""
??? The ties make it awkward
You need not build the probabilities. What is the mean value of a random action? And that of a greedy one, however the tie is broken?
"""

# %% demo
if solved("sarsa", "expected_sarsa_target"):
    expected = partial(expected_sarsa_target, epsilon=0.1)
    averaged = cliff_walking.train(one_step_learner, epsilon_greedy, target=expected)
    cliff_walking.show_returns(walkers | {"Expected SARSA": averaged})

# %% [markdown]
r"""
Expected SARSA earns the most. In this world the choice of $a'$ is the only noise in SARSA's target, and at $\alpha = 0.5$ one unlucky draw, such as a step over the cliff, can wreck the entry that led up to it. With that noise averaged out, a large step does no harm.

### Looking further ahead

SARSA extends to $n$ steps just as TD(0) did, since the rewards and the bootstrap come from the same policy. Could Q-learning use $n$ steps too, with a maximum at the end? Not without further care. The rewards in between were earned by the exploring policy, while the maximum speaks for the greedy one, and the mixture evaluates neither. With random moves in the 4×3 world and $n = 2$, the entry for North at the start settles at 0.254, far from both $Q^* = 0.491$ and the random policy's $-0.022$. Appendix A6 shows how to reweight one policy's rewards so that they speak for another.

> **Reading the notes.** §6 calls every target with $n > 1$ on-policy. The example shows that it need not be. Off-policy $n$-step methods do exist; they reweight or cut the trace where the two policies disagree.

## The maximum flatters

Q-learning's target has a flaw of its own. Even if every estimate in a row is unbiased, their maximum is not, because it picks out whichever has been luckiest. The maximum is at least as large as each entry, so its mean is at least as large as each entry's mean:

$$\mathbb{E}\big[\max_a Q(s,a)\big] \;\ge\; \max_a\, \mathbb{E}\big[Q(s,a)\big].$$

Take two actions that pay $+1$ or $-1$ on the toss of a coin, and try each once. Both are worth 0. But in three of the four equally likely outcomes the larger estimate is $+1$, so its mean is $\tfrac12$. Bootstrapping then hands this **overestimation** back to earlier states.
"""

# %% exercise [markdown] name="expected_maximum_by_hand" points=1 minutes=5
r"""
How lucky is the luckiest?

Now there are three such actions. Each is tried twice, and estimated by the mean of its two rewards. What is the expected value of the largest estimate, to three decimal places?
"""


# %% solution
def expected_maximum_by_hand() -> float:
    """Return the mean of the largest of the three estimates."""
    # BEGIN SOLUTION
    some_estimate_is_one, all_are_minus_one = 1 - (3 / 4) ** 3, (1 / 4) ** 3
    return some_estimate_is_one - all_are_minus_one
    # END SOLUTION


# %% hints [markdown]
r"""
??? There are too many outcomes to list
An estimate is $-1$, 0 or 1, with what probabilities? The maximum is 1 unless all three fall short of 1, and it is $-1$ only if all three are.
"""

# %% [markdown]
r"""
The trouble is that the same noise both *chooses* the action and *values* it. **Double Q-learning**, another step beyond the lectures, separates the two jobs. It keeps two tables, and tosses a coin at each step to decide which one learns. The learning table picks the best action in $s'$, and the other table says what that action is worth:

$$a^* = \operatorname*{arg\,max}_{a'} Q_\text{learning}(s',a'), \qquad y = r + \gamma\, Q_\text{other}(s', a^*).$$

The tables learn from different samples, so an action that was lucky in one has no reason to be lucky in the other. The choice may still be wrong, so the target now tends to be a little low, but it no longer rewards luck.
"""

# %% exercise [markdown] name="double_q_target" points=2 minutes=5
r"""
The double Q-learning target

Return $y$, or the reward alone if the step terminated. The two rows are those of $s'$ in the learning table and in the other one. You may break ties as you like.
"""


# %% solution
def double_q_target(
    reward: float, learning_row: np.ndarray, other_row: np.ndarray, terminated: bool, gamma: float
) -> float:
    """learning_row, other_row: (A,). Return a number."""
    # BEGIN SOLUTION
    future = other_row[learning_row.argmax()]
    return reward + (0.0 if terminated else gamma * future)
    # END SOLUTION


# %% hints [markdown]
r"""
??? Which row does what?
From one row you need only a position, and from the other only the number at that position.
"""

# %% [markdown]
r"""
An agent stands at the door of a casino. Walking away is worth 0. Inside are eight machines, each of which pays $+1$ with probability 0.45 and $-1$ otherwise, and one play ends the episode. With $\gamma = 1$, going in is worth $-0.1$. We send the agent in a thousand times to play a random machine, with $\alpha = 0.1$. The entry for going in bootstraps from the row of the eight machines. Your function drives both learners: if it is given the same row twice, it returns Q-learning's target.
"""

# %% demo
if solved("double_q_target"):
    bootstrap_hazards.show_casino(double_q_target)

# %% [markdown]
r"""
Q-learning concludes that the casino is a good bet, since at any moment some machine is on a winning streak. With a constant step size the noise never dies down, so more visits do not cure it. Double Q-learning settles around the truth.

## When bootstrapping runs away

In a table, each state has an entry of its own, and with $\gamma < 1$ the values stay bounded in spite of these flaws. Lesson 8 will give up the table and let states share parameters. Here is the smallest example of what can then go wrong.

State A leads to state B, and from B the policy that we are evaluating ends the episode. Every reward is 0, so both values are 0. The critic has a single weight $\phi$, with $V(s) = \phi\, x(s)$, where $x(\text{A}) = 1$ and $x(\text{B}) = 2$. It could be exactly right, by setting $\phi = 0$.

To move $V(s)$ towards its target, we must change $\phi$. Hold the target fixed, and take one of lesson 2's gradient steps, but *down* the squared error $\tfrac12 \delta^2$. The result is the tabular update times the slope $\partial V(s)/\partial \phi = x(s)$:

$$\phi \leftarrow \phi + \alpha\, \delta\, x(s).$$

On the step from A to B, the TD error is $\delta = \gamma \cdot 2\phi - \phi$, so the update multiplies $\phi$ by

$$1 + \alpha\,(2\gamma - 1).$$

For $\gamma > \tfrac12$ this exceeds 1, however small the step size. Raising $V(\text{A})$ towards its target raises the target by more. With $\alpha = 0.1$ and $\gamma = 0.9$, the factor is 1.08.

On-policy, every step into B is followed by the step out of it, whose target is 0, and that pulls $\phi$ back. Off-policy, the agent that gathers the data may nearly always take some other action in B. Those steps say nothing about the policy that we are evaluating, so they bring no update, and A is updated more often than B.
"""

# %% exercise [markdown] name="divergence_by_hand" points=1 minutes=6
r"""
The tipping point

Keep $\alpha = 0.1$ and $\gamma = 0.9$. By what factor does an update in B multiply $\phi$? And if there are $k$ updates in A for each one in B, what is the smallest whole number $k$ for which $\phi$ grows without limit?
"""


# %% solution
def divergence_by_hand() -> tuple[float, int]:
    """Return the factor of an update in B, and the smallest k."""
    # BEGIN SOLUTION
    factor = 1 + 0.1 * -2 * 2  # δ = −2φ, and x(B) = 2
    return factor, next(k for k in range(1, 100) if 1.08**k * factor > 1)
    # END SOLUTION


# %% hints [markdown]
r"""
??? My factor is not accepted
The number 2 comes in twice: once in $V(\text{B})$, and once in the update.
??? I have the factor
One round multiplies $\phi$ by $1.08^k$ and then by your factor. When is the product above 1?
"""

# %% demo
if solved("divergence_by_hand"):
    bootstrap_hazards.show_divergence(1.08, divergence_by_hand()[0])

# %% [markdown]
r"""
With $k = 1$, the on-policy case, the weight falls quickly towards 0, and with $k = 4$ slowly: each tooth of the saw is a few steps up in A and one step down in B. With $k = 20$ it grows exponentially, in a world with no rewards and no noise. Three things were needed: shared parameters, bootstrapping and off-policy data. Sutton and Barto call them the **deadly triad**. Take away any one and this example is stable. Q-learning with a neural network has all three, which is why lesson 8 has to handle it with care.

> **Reading the notes.** §6 blames the instability of off-policy learning on the maximum. This example has none. The maximum adds overestimation, which is a separate fault.
"""

# %% question [markdown] name="choosing_a_target" points=3 minutes=10
r"""
Choosing a target

1. A critic is too high by exactly 2 in every state of a task that never ends, and $\gamma = 0.9$. What is the smallest $n$ for which the bias of the $n$-step target is below 0.5? Why not take $n$ far larger still?
2. One robot will train in a simulator and then work with exploration switched off. Another must keep exploring, with $\varepsilon = 0.1$, beside a real staircase. Which would you give Q-learning, and which SARSA, and why?
3. In the two-state example, suppose that the update in A used the Monte Carlo return of the evaluated policy as its target. Show that $\phi$ would converge for every $k$.
"""

# %% answer [markdown]
r"""
(1) Every row of $(P^\pi)^n$ sums to 1, so the bias is $2 \cdot 0.9^n$. This is 0.508 at $n = 13$ and 0.458 at $n = 14$, so $n = 14$. Further steps remove little more bias, while each adds the randomness of another action, transition and reward to the target, and delays the update. (2) Q-learning for the first: it learns the values of the greedy policy, which is the one that will be used, and falls in a simulator cost nothing. SARSA for the second: its values include the random moves that the robot will go on making, so it keeps away from the stairs. (3) The return is 0 whatever $\phi$ is, so $\delta = -\phi$ and the update in A multiplies $\phi$ by $1 - \alpha = 0.9$. The factor in B is also between 0 and 1, so any mixture of the two takes $\phi$ to 0. The target no longer moves with the weight.
??? Mark scheme
- 1 point: $n = 14$ from $2\gamma^n$, and variance as the cost of a larger $n$.
- 1 point: both assigned rightly, by saying which policy each method evaluates.
- 1 point: the factor in A becomes $1 - \alpha$, so both updates shrink $\phi$.
"""

# %% [markdown]
r"""
## Summary

An $n$-step target adds up $n$ discounted rewards and lets the critic guess the rest. It drops the guess after a termination, keeps it after a truncation, and never reaches into the next episode. Its bias is the critic's error $n$ steps ahead, discounted by $\gamma^n$, and its variance tends to grow with $n$. TD(0) and Monte Carlo are the two ends of the range.

With action values, the bootstrap also decides whose future is meant. SARSA and Expected SARSA evaluate the policy that explores, and Q-learning evaluates the greedy one. A maximum of noisy estimates is too high, which double Q-learning mends by choosing with one table and valuing with another. And when states share parameters, bootstrapping from off-policy data can diverge. Lesson 8 takes that risk, because most problems are too large for a table.

**Further reading.** Moerland's notes, §6, with Tables 5 and 6. Sutton and Barto, §5.1 for Monte Carlo, §6.4 to §6.7 for SARSA, the cliff and double learning, chapter 7 for $n$-step methods, and §11.2 and §11.3 for divergence. Our casino is adapted from their §6.7, and our two-state example from their §11.2. The method of two tables is from van Hasselt, "Double Q-learning" (2010).
"""
