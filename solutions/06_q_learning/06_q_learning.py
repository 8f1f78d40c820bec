# %% [markdown]
r"""
# 6. Q-learning

A robot has three ways to pick up a cup. Each works some of the time, and nobody has told it how often. It earns 1 for every cup that it lifts, and the only way to find out about a grip is to spend a cup on it. After ten cups, one grip has worked four times out of six, and the others once out of two each. Which should it try next?

This is a **bandit** problem, named after a row of slot machines: an MDP with one state, whose episodes last one step. Small as it is, it holds both difficulties of life without a model. Values must be *estimated* from noisy samples, and the agent must *explore*, since it gets samples only of what it does. We settle both for the bandit, bring the states back, and arrive at Q-learning, which finds the $Q^*$ of lesson 5 without ever seeing $P$ or $R$.

*About two hours, with a natural break before "Learning from a guess". Builds on lessons 1 and 3 to 5.*
"""

# %% given name="setup"
from collections.abc import Callable

import gymnasium as gym
import numpy as np

from rl_helpers import check, solved
from rl_helpers.figures import bandits, tabular_learning

# %% [markdown]
r"""
## Learning an average

The value of a grip is its expected reward, and the natural estimate is the mean $Q_n$ of the rewards $y_1, \dots, y_n$ seen so far. There is no need to keep them, since the first $n-1$ add up to $(n-1)\,Q_{n-1}$:

$$Q_n = \frac{(n-1)\,Q_{n-1} + y_n}{n} = Q_{n-1} + \frac{1}{n}\,\big(y_n - Q_{n-1}\big).$$

The estimate moves part of the way towards the latest sample, its **target**. Nothing obliges us to go exactly $1/n$ of the way. With any **step size** $0 < \alpha_n \le 1$,

$$Q_n = Q_{n-1} + \alpha_n \big(y_n - Q_{n-1}\big) = (1-\alpha_n)\, Q_{n-1} + \alpha_n\, y_n.$$

Every update in this lesson has this form. With $\alpha = 1$ the target replaces the estimate, as a backup does in Q iteration. With $\alpha_n = 1/n$ we get the mean. With a constant $\alpha < 1$, each update multiplies all that went before by $1-\alpha$, so

$$Q_n = (1-\alpha)^n\, Q_0 + \sum_{i=1}^{n} \alpha\,(1-\alpha)^{n-i}\, y_i,$$

an average that remembers roughly the last $1/\alpha$ targets.

> **Reading the notes.** This update is their Eq. 47, with $\eta$ for our $\alpha$. The range given there leaves out 1, which their own examples need: A\* search replaces an estimate outright when it finds a shorter path, and a mean, such as appendix A3's tree search keeps for each move, begins with a step of 1.
"""

# %% exercise [markdown] name="running_estimates" points=2 minutes=5 core=true
r"""
A running estimate

Start from $Q_0 =$ `first`, and update towards each target in turn, with the step size at the same position in `alphas`. Return $Q_1, \dots, Q_n$.
"""


# %% solution
def running_estimates(first: float, targets: np.ndarray, alphas: np.ndarray) -> np.ndarray:
    """targets, alphas: (n,). Return the estimate after each update, (n,), as floats."""
    # BEGIN SOLUTION
    estimate, estimates = first, []
    for target, alpha in zip(targets, alphas):
        estimate = estimate + alpha * (target - estimate)
        estimates.append(estimate)
    return np.array(estimates)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I cannot see how to vectorise it
There is no need. Each estimate is made from the one before, so a loop is natural.
"""

# %% [markdown]
r"""
Which step size is best? Here is one grip that works 70% of the time until, after 300 cups, its rubber wears through.
"""

# %% demo
if solved("running_estimates"):
    bandits.show_tracking(running_estimates)

# %% [markdown]
r"""
The mean is the most accurate while nothing changes, and the slowest to notice when something does. A large constant step notices at once but never settles. A small one is a compromise, which also takes a while to forget its first guess of 0.

If the targets have a fixed mean and a bounded variance, the estimate converges on that mean from any first guess, provided that

$$\sum_n \alpha_n = \infty \qquad \text{and} \qquad \sum_n \alpha_n^2 < \infty.$$

The first condition lets the estimate travel any distance. The second makes the noise die down, since a step adds variance in proportion to $\alpha_n^2$. The rule $\alpha_n = n^{-p}$ meets both when $\tfrac12 < p \le 1$; a constant fails the second.

## Choosing what to try

Suppose that the robot estimates each grip by its mean reward, or by 0 if it is untried, and is always greedy. The first grip that happens to work gets a positive estimate, which no number of failures brings back to 0. The other grips are never tried again, so nothing can reveal that one of them is better. The robot must choose between **exploiting** what it knows, for reward now, and **exploring**, to learn something that may pay later.

### Exploring by chance

The simplest remedy is the **ε-greedy** rule: with probability $\varepsilon$, take an action drawn uniformly from all $A$ actions, and otherwise take a greedy one. If $m$ actions tie for the highest estimate,

$$\pi(a) = \frac{\varepsilon}{A} + \begin{cases} (1-\varepsilon)/m & \text{if } a \text{ is one of them,} \\ 0 & \text{otherwise.} \end{cases}$$

Ties matter here, because a table of zeros is all ties. In a gridworld, a robot that always broke them towards action 0 would spend its youth walking North into a wall.

> **Reading the notes.** Eq. 20 draws the random action from the *other* actions only. With four actions and $\varepsilon = 0.1$, the greedy one then has probability 0.9, against our 0.925.
"""

# %% exercise [markdown] name="epsilon_greedy_action" points=3 minutes=8 core=true
r"""
The ε-greedy rule

Draw one action from the distribution above, using `rng`. The check calls your function many times and looks at how often each action comes up.
"""


# %% solution
def epsilon_greedy_action(q: np.ndarray, epsilon: float, rng: np.random.Generator) -> int:
    """q: (A,), the estimates in one state. Return an action."""
    # BEGIN SOLUTION
    if rng.random() < epsilon:
        return int(rng.integers(len(q)))
    best = np.flatnonzero(q == q.max())
    return int(best[rng.integers(len(best))])
    # END SOLUTION


# %% hints [markdown]
r"""
??? How do I do something with probability ε?
`rng.random()` is uniform between 0 and 1. How often is it below ε?
??? It fails only when there are ties
`argmax` always returns the first maximum. `np.flatnonzero` gives all the positions at which a condition holds, and you can draw one of those.
"""

# %% [markdown]
r"""
When it explores, ε-greedy is as ready to try a known disaster as a close second. The **Boltzmann** rule grades the actions, by passing the estimates through lesson 1's softmax:

$$\pi(a) = \frac{\exp\big(Q(a)/\tau\big)}{\sum_b \exp\big(Q(b)/\tau\big)}.$$

Here $\tau > 0$ is the **temperature**. If one estimate leads another by $d$, its action is $e^{d/\tau}$ times as likely. Only the gaps count, so adding a constant to all the estimates changes nothing. The rule turns greedy as $\tau \to 0$, and uniform as $\tau \to \infty$. Unlike $\varepsilon$, the temperature is measured in units of reward, and has to suit the problem's scale.

> **Reading the notes.** Eqs. 17 and 21 print $\exp Q/\tau$. The division belongs inside the exponential; outside, it would cancel.
"""

# %% exercise [markdown] name="boltzmann_probabilities" points=2 minutes=5
r"""
The Boltzmann rule

Return $\pi$. It must not overflow, even when the estimates are large or the temperature is tiny.
"""


# %% solution
def boltzmann_probabilities(q: np.ndarray, tau: float) -> np.ndarray:
    """q: (A,). tau > 0. Return the probability of each action, (A,)."""
    # BEGIN SOLUTION
    weights = np.exp((q - q.max()) / tau)
    return weights / weights.sum()
    # END SOLUTION


# %% hints [markdown]
r"""
??? I get nan
You may subtract any constant from all the estimates. Which one makes the largest exponent 0?
"""

# %% [markdown]
r"""
### Exploring where we are unsure

Neither rule asks how *sure* an estimate is. A grip that has failed twice deserves another look, and one that has failed two thousand times does not. So keep a count $N(a)$ of the tries, add a **count bonus** that shrinks as it grows, and be greedy about the sum.

The simplest bonus is $1/N(a)$, which the Penn slides use, but it fades too fast to be safe. Let one action pay a sure 0.5, and another pay 1 nine times in ten. If the better one fails its first two tries, as it will in one run out of a hundred, its score is $0 + \tfrac12$. The sure action always scores more than that, and the better action is never tried again.

The error of a mean shrinks like $1/\sqrt{N(a)}$, so the bonus should too. It should also creep up while an action is neglected, so that none is written off for good. With $N$ for the sum of all the counts, the usual choice is the **upper confidence bound**

$$U(a) = Q(a) + c\, \sqrt{\frac{\log N}{N(a)}},$$

where $c > 0$ sets the appetite for exploring. An action that has never been tried gets $U(a) = \infty$, and goes first.

This answers our opening question. With $c = 0.5$, the grip that has worked four times out of six scores $0.667 + 0.5\sqrt{\log(10)/6} = 0.98$, and each of the others scores $0.5 + 0.5\sqrt{\log(10)/2} = 1.04$. The robot tries one of those, although their record is worse.
"""

# %% exercise [markdown] name="optimistic_values" points=2 minutes=7
r"""
A bonus for the untried

Return $U$, with `np.inf` for each action whose count is 0. All the counts may be 0.
"""


# %% solution
def optimistic_values(q: np.ndarray, counts: np.ndarray, c: float) -> np.ndarray:
    """q: (A,). counts: whole numbers, (A,). c > 0. Return U, (A,)."""
    # BEGIN SOLUTION
    bonus = c * np.sqrt(np.log(max(counts.sum(), 1)) / np.maximum(counts, 1))
    return np.where(counts > 0, q + bonus, np.inf)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I get nan, or a warning about dividing by zero
Do not leave the infinity to the division: after a single try, $\log N$ is 0 too. Treat the untried actions separately, with an `if` in a loop or with `np.where`.
"""

# %% [markdown]
r"""
The bonus explores by *optimism*: it treats an action as good until the evidence says otherwise. A cheaper way to be optimistic needs no counts. Start every estimate above any value that it could really have, at 2 for our grips, say, and be greedy, with a constant step size. Every try is then a disappointment and lowers that grip's estimate, so the robot turns to another, and goes round all three until the estimates have come down to earth. Such **optimistic initial values** can be combined with any rule. But they wear off, so they drive only the early exploring, and would not notice a neglected grip that later improved.

### The rules side by side

To compare the greedy, ε-greedy, Boltzmann and count-bonus rules, we give them one form: a function `choose(q, counts)` that takes one state's estimates and counts, and returns an action.
"""


# %% given name="exploration_rule"
Rule = Callable[[np.ndarray, np.ndarray], int]


def exploration_rule(name: str, amount: float, rng: np.random.Generator) -> Rule:
    """The rule of this name, as choose(q, counts). `amount` is its ε, τ or c."""
    return {
        "greedy": lambda q, counts: epsilon_greedy_action(q, 0.0, rng),
        "ε-greedy": lambda q, counts: epsilon_greedy_action(q, amount, rng),
        "Boltzmann": lambda q, counts: rng.choice(len(q), p=boltzmann_probabilities(q, amount)),
        "count bonus": lambda q, counts: int(np.argmax(optimistic_values(q, counts, amount))),
    }[name]


# %% [markdown]
r"""
The three grips work 30%, 50% and 70% of the time. A rule's **regret** is the expected reward that it has lost so far, compared with using the best grip throughout.

**Predict.** Suppose that the robot has learned all three chances well. Under which of the three exploring rules does its regret still grow in a straight line?

??? Answer
ε-greedy and Boltzmann. With a fixed $\varepsilon$ or $\tau$ they give a fixed share of their tries to grips that they know to be worse. The cure is to let the exploration decay, slowly enough that every action is still tried infinitely often: $\varepsilon = 1/\sqrt{N}$ will do.
"""

# %% demo
if solved("epsilon_greedy_action", "boltzmann_probabilities", "optimistic_values"):
    bandits.show_regrets(exploration_rule)

# %% [markdown]
r"""
Each thin line is one run; the thick line is their mean. The greedy runs lie on top of one another in three bundles: the robot either hits on the best grip and loses almost nothing, or settles on one of the others and loses at a steady rate for ever. The two random rules pay a steady tax. Only the count bonus bends towards level, since it explores less as it grows surer.

## Learning from a guess

Now bring back the states, and begin with the easier task of evaluating a fixed policy. Its Bellman equation says that a state's value is a mean:

$$V^\pi(s) = \mathbb{E}\big[\,r + \gamma\, V^\pi(s') \;\big\vert\; s\,\big].$$

We know how to learn a mean, and each step of an episode supplies a sample of $r$ and $s'$. The trouble is that the target contains the unknown $V^\pi$. As in Q iteration, we put our current estimate in its place, which is called **bootstrapping**:

$$\delta = r + \gamma\, V(s') - V(s), \qquad V(s) \leftarrow V(s) + \alpha\, \delta.$$

This is **TD(0)**, the simplest *temporal-difference* method, which the lectures pass over. The **TD error** $\delta$ is the difference between two forecasts of the same return, made one step apart. The later one is better informed, because it contains one real reward.

An episode can stop in two ways, and here the difference matters. If it has **terminated**, no more reward can come, so the target is $r$ alone, whatever the table holds for $s'$. If it was **truncated**, a time limit cut the recording short. The state $s'$ has as much future as ever, and the target keeps $\gamma V(s')$. To treat a time limit as an ending is to teach the agent that the world sometimes stops, for no reason that it can see in the state.
"""

# %% exercise [markdown] name="td_zero" points=2 minutes=10
r"""
TD(0) along a trace

Make one update for each step of the trace, from first to last. Each update reads the table as the earlier ones have left it. `terminated` says whether the *last* step terminated the episode; if not, the trace was truncated. Return a new table, and do not assume that `v` is 0 in a terminal state.
"""


# %% solution
def td_zero(
    v: np.ndarray,
    states: np.ndarray,
    rewards: np.ndarray,
    terminated: bool,
    alpha: float,
    gamma: float,
) -> np.ndarray:
    """v: floats, (S,). states: (T + 1,). rewards: (T,). Return the updated values, (S,)."""
    # BEGIN SOLUTION
    new = v.copy()
    for t, reward in enumerate(rewards):
        ends = terminated and t == len(rewards) - 1
        future = 0.0 if ends else new[states[t + 1]]
        new[states[t]] += alpha * (reward + gamma * future - new[states[t]])
    return new
    # END SOLUTION


# %% hints [markdown]
r"""
??? Which states belong to a step?
Step `t` leads from `states[t]` to `states[t + 1]` and pays `rewards[t]`.
??? It fails on terminated traces
Only one step of such a trace has no future. All the earlier ones bootstrap as usual.
"""

# %% demo
if solved("td_zero"):
    tabular_learning.show_td_zero(td_zero, alpha=0.2)

# %% [markdown]
r"""
The robot follows the optimal policy of the 4×3 world, starting from a table of zeros. The first episode raises only the value of the exit, and each later one carries the news back by one cell, so after three it has reached $(2,3)$. After 300, the values along its usual route are near the exact ones, give or take the jitter of a constant step size. The bad exit and the cells at the bottom right, where this policy seldom or never goes, are still far out. An agent learns only about the places that it visits.

## Q-learning

The same move works on the optimality equation. A backup of Q iteration is a mean over successors,

$$\sum_{s'} P(s' \mid s,a)\,\big[R(s,a,s') + \gamma \max_{a'} Q(s',a')\big] = \mathbb{E}\big[\,r + \gamma \max_{a'} Q(s',a') \;\big\vert\; s, a\,\big],$$

and taking action $a$ in state $s$ draws one $s'$ with just these probabilities. The bracket for that one successor is therefore right *on average*. To copy it into the table would be to forget all earlier samples, so we move part of the way:

$$Q(s,a) \leftarrow Q(s,a) + \alpha\, \big[\,r + \gamma \max_{a'} Q(s',a') - Q(s,a)\,\big].$$

This is **Q-learning**. As before, the target is $r$ alone if the step terminated the episode.

Take an example from the Penn slides, with $\gamma = 0.9$ and $\alpha = 0.1$. An entry stands at 0.09. The robot takes that action, is paid nothing, and lands in a state whose best entry is 0.78. The target is $0 + 0.9 \cdot 0.78 = 0.702$, and the entry becomes $0.09 + 0.1 \cdot (0.702 - 0.09) = 0.1512$.

> **Reading the slides.** Their update has no case for the end of an episode. As printed, it is right for a terminating step only if the terminal state's row holds zeros.
"""

# %% exercise [markdown] name="three_updates_by_hand" points=1 minutes=6 core=true
r"""
Three updates by hand

Let $\gamma = 0.9$ and $\alpha = 0.5$, and start from this table.

| | left | right |
|---|---|---|
| **A** | 1 | 2 |
| **B** | 4 | 3 |

1. In A the agent goes *right*, is paid 1 and lands in B.
2. In B it goes *left*, is paid $-1$ and lands in A. A time limit truncates the episode.
3. A new episode starts in A. The agent goes *right*, is paid 2, and the episode terminates.

Apply Q-learning to the three steps in order. What are $Q(\text{A}, \text{right})$ and $Q(\text{B}, \text{left})$ at the end, to three decimal places?
"""


# %% solution
def three_updates_by_hand() -> tuple[float, float]:
    """Return Q(A, right) and Q(B, left), in that order."""
    # BEGIN SOLUTION
    a_right = 2 + 0.5 * (1 + 0.9 * 4 - 2)
    b_left = 4 + 0.5 * (-1 + 0.9 * a_right - 4)  # truncated, so it still bootstraps
    return a_right + 0.5 * (2 - a_right), b_left
    # END SOLUTION


# %% hints [markdown]
r"""
??? One of my numbers is wrong
Write the table out again after each step. Which of the three targets has no bootstrap?
"""

# %% exercise [markdown] name="q_learning_update" points=3 minutes=7 core=true
r"""
The Q-learning update

Return the new value of the one entry $Q(s,a)$, and leave the table as it is. Do not assume that a terminal state's row holds zeros.
"""


# %% solution
def q_learning_update(
    q: np.ndarray,
    state: int,
    action: int,
    reward: float,
    next_state: int,
    terminated: bool,
    alpha: float,
    gamma: float,
) -> float:
    """q: (S, A). Return the number that should replace q[state, action]."""
    # BEGIN SOLUTION
    future = 0.0 if terminated else q[next_state].max()
    target = reward + gamma * future
    return q[state, action] + alpha * (target - q[state, action])
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Compute the target first, with one case for a terminated step and one for all others. Then move towards it, as in @ex:running_estimates.
??? Why is there no `truncated`?
It would make no difference to the update.
"""

# %% [markdown]
r"""
The target does not depend on what the agent does next, only on what it *could* do. So the transitions may come from any behaviour at all, and the table still heads for $Q^*$. A method that learns about one policy, here the greedy one, while following another is called **off-policy**. In a finite MDP with $\gamma < 1$, Q-learning converges to $Q^*$ with probability 1, provided that every pair $(s,a)$ is tried infinitely often and each pair's step sizes meet our two conditions. Let us try that in the 4×3 world, with a robot that moves entirely at random. Each entry keeps its own count $n$ of updates, from which it takes its step size.
"""

# %% demo
if solved("q_learning_update"):
    step_sizes = {"α = 0.5": lambda n: 0.5, "α = 1/n": lambda n: 1 / n}
    step_sizes["α = $n^{-0.6}$"] = lambda n: n**-0.6
    tabular_learning.show_step_sizes(q_learning_update, step_sizes)

# %% [markdown]
r"""
The constant step stalls at a floor set by its own noise. More surprisingly, $1/n$, which was best for the bandit, is slow here. The targets are made from the table, so they drift as it improves, and a plain mean gives the ignorant early targets as much weight as the latest. A step that shrinks more gently forgets them, and wins.

## The whole agent

It remains to let the agent gather its own data. Recall Gymnasium's interface from lesson 3:

```python
state, info = env.reset()
next_state, reward, terminated, truncated, info = env.step(action)
```
"""

# %% exercise [markdown] name="q_learning" points=4 minutes=15 core=true
r"""
The training loop

Reset the environment, take exactly `steps` steps in all, and return the table learned from a copy of `q`. The steps may run out in the middle of an episode: stop there. Keep a table of counts, all 0 at first. In each step:

1. Get the action from `choose`, passing it the current state's row of your table and of the counts. A rule may be random, so ask it only once.
2. Take the action, and add 1 to the count of this state and action.
3. Apply your `q_learning_update` with the step size `alpha(n)`, where `n` is that count.
4. If the episode is over, for either reason, start another.

The check uses an environment and a rule that follow a script, so it can compare your table entry by entry.
"""


# %% solution
def q_learning(
    env: gym.Env,
    q: np.ndarray,
    choose: Rule,
    alpha: Callable[[int], float],
    gamma: float,
    steps: int,
) -> np.ndarray:
    """q: floats, (S, A), the first table. Return the table after `steps` steps, (S, A)."""
    # BEGIN SOLUTION
    q, counts = q.copy(), np.zeros(q.shape, dtype=int)
    s, _ = env.reset()
    for _ in range(steps):
        a = choose(q[s], counts[s])
        s_next, reward, terminated, truncated, _ = env.step(a)
        counts[s, a] += 1
        size = alpha(counts[s, a])
        q[s, a] = q_learning_update(q, s, a, float(reward), s_next, terminated, size, gamma)
        s = env.reset()[0] if terminated or truncated else s_next
    return q
    # END SOLUTION


# %% hints [markdown]
r"""
??? I get an error about indices
`env.reset()` returns a pair, and the state is its first part.
??? It is right until an episode ends
The two flags have different jobs. Either calls for a reset, but only one of them goes to the update. And the update needs the state that the step led to, so make it before you reset.
??? I would like an outline
One loop over the steps is simpler than a loop over episodes with another inside it. End each pass by setting the current state, either to the successor or to the result of a reset.
"""

# %% [markdown]
r"""
Does exploring matter as much as it did for the bandit? In the next world nothing slips, and the exit at the bottom right pays 1. The robot has been led there many times by the long corridor, and its table records what it has seen.
"""

# %% demo
tabular_learning.show_long_way()

# %% [markdown]
r"""
The long way is worth $0.9^7 = 0.48$ from the start, and the shortcut $0.9^3 = 0.73$. A greedy robot will never find this out. In each cell of the long way just one entry is positive, so it takes that action. The target is 0.9 times the next cell's entry, which is what the table already holds. Nothing changes, so the next episode is the same, and so is every one after it.

The widget continues from this table with your learner. It uses $\alpha = 1$, since there is no noise to average away.
"""

# %% demo
if solved("q_learning", "epsilon_greedy_action", "boltzmann_probabilities", "optimistic_values"):
    tabular_learning.explore_shortcut(q_learning, exploration_rule)

# %% [markdown]
r"""
Begin with *greedy*, and see that the shortcut has no visits. With ε-greedy at 0.1 the robot looks in, but the first thing that it learns there is the value of going *back*, and from then on each step forward needs another lucky draw. Try several seeds: few runs have changed their route after 1,000 steps. With $\varepsilon = 1$ nearly all have. The Boltzmann rule likewise needs a high temperature.

The count bonus walks right through the shortcut even at $c = 0.1$, because it seeks out what it has not tried. But once is not enough, since each passage carries the news back by only one cell. With $c = 1$ it keeps returning, and has changed its route within 300 steps.

In so small a world, acting entirely at random does well. Why not always? Picture a corridor, in each cell of which one of two actions leads on and the other leads back to the start. Every further cell doubles the time that random moves need to get through, and twenty cells take two million steps. Random moves do try everything in the end, but the end can be a long way off.

??? Where the two million comes from
Let $T_k$ be the expected time to pass $k$ cells. An attempt on the next cell takes $T_k$ steps to get there and one to try it. Half of the attempts end back at the start, so on average two are needed. Thus $T_{k+1} = 2(T_k + 1)$ with $T_0 = 0$, which gives $T_k = 2^{k+1} - 2$.
"""

# %% [markdown]
r"""
## One run proves little

A learner's result is a random variable. To compare two settings, run each with many seeds, look at the whole spread, and score the *greedy* policy of the final table, so that the cost of exploring is not mixed in.

One useful summary is the chance that a run of the first setting beats a run of the second. From scores $x_1, \dots, x_M$ and $y_1, \dots, y_N$, estimate it by the share of all $MN$ pairs in which $x_i > y_j$, counting a tie as half a win. A result near $\tfrac12$ says that a single run of each would be little better than tossing a coin.
"""

# %% exercise [markdown] name="chance_of_beating" points=2 minutes=5
r"""
How often does it win?

Return that share. The two arrays may differ in length.
"""


# %% solution
def chance_of_beating(x: np.ndarray, y: np.ndarray) -> float:
    """x: (M,). y: (N,). Higher scores are better. Return a number between 0 and 1."""
    # BEGIN SOLUTION
    wins, ties = x[:, None] > y, x[:, None] == y
    return wins.mean() + 0.5 * ties.mean()
    # END SOLUTION


# %% hints [markdown]
r"""
??? How do I form all the pairs?
Use two loops, or compare a column of shape `(M, 1)` with a row of shape `(N,)`.
"""

# %% demo
if solved("q_learning", "epsilon_greedy_action", "boltzmann_probabilities", "optimistic_values"):
    timid = tabular_learning.final_scores(q_learning, exploration_rule, 0.05, range(40))
    bold = tabular_learning.final_scores(q_learning, exploration_rule, 0.5, range(40, 80))
    tabular_learning.show_scores({"ε = 0.05": timid, "ε = 0.5": bold})
    if solved("chance_of_beating"):
        print(f"ε = 0.5 beats ε = 0.05 in {chance_of_beating(bold, timid):.0%} of pairs.")

# %% [markdown]
r"""
These are runs of 1,000 steps in the 4×3 world. The bolder setting is the better one, yet the clouds overlap so much that one run of each would point the wrong way roughly a third of the time. That is why most of this course's learning curves show the median of several runs, in a band that holds the middle half.

## Back on the ice

In lesson 5 you planned a way across FrozenLake by taking the model out of the environment. Now cross it with no model. The only reward is the 1 at the goal, which random moves reach about once in seventy episodes, and two moves in three slip.
"""

# %% exercise [markdown] name="learn_frozen_lake" points=3 minutes=10
r"""
FrozenLake without a map

Train with your `q_learning` for `steps` steps, choosing the first table (of floats), the exploration rule and the step sizes yourself. The lake has 16 states and 4 actions. The check allows 30,000 steps at $\gamma = 0.99$, and renumbers the states and actions, so a remembered route is no use.

Your table's greedy policy must reach the goal in at least **40%** of episodes; the planner's reaches it in 74%. Grading uses another seed, with a somewhat lower threshold, so look for settings that do well on every seed in the figure below.
"""


# %% solution
def learn_frozen_lake(
    env: gym.Env, gamma: float, steps: int, rng: np.random.Generator
) -> np.ndarray:
    """Return a table of action values, (16, 4), learned from at most `steps` steps."""
    # BEGIN SOLUTION
    choose = exploration_rule("ε-greedy", 0.4, rng)
    hopeful = np.full((16, 4), 0.5)  # draws the agent towards cells that it has not seen
    return q_learning(env, hopeful, choose, lambda n: n**-0.7, gamma, steps)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
`exploration_rule` makes a `choose`, and `lambda n: 0.1` is a constant step size. Then one call does the rest.
??? It learns something, but not enough
Reward earned during training does not count, so exploring is cheap. And the ice is very noisy: which step size did best in the 4×3 world?
??? It does well on some seeds only
Until the goal is first reached, a table of zeros gives no guidance. With optimistic initial values, moves into holes are soon marked down, and untried actions look attractive.
"""

# %% demo
if solved("learn_frozen_lake"):
    tabular_learning.show_lakes(learn_frozen_lake, budget=30_000, seeds=5)

# %% [markdown]
r"""
With good settings most runs come close to the planner, and find the same odd habit of aiming away from the holes. The price of having no map is experience: thirty thousand steps and many hundreds of falls, for a lake of sixteen cells.
"""

# %% question [markdown] name="reading_a_learner" points=3 minutes=10
r"""
Three reports from a colleague

A colleague is using Q-learning with $\gamma = 0.9$. Explain each report.

1. "My world has one state and one action, which always pays 1. It never terminates, so I cut episodes off after 10 steps and pass `terminated or truncated` to the update. With a small step size the entry settles, but not at 10." Near what value does it settle?
2. "I set $\varepsilon = 1$. The rewards during training never improve, so the agent cannot be learning anything."
3. "In the shortcut world I started every entry at 2, with $\alpha = 1$, and the purely greedy robot found the shortcut. So the lesson is wrong to say that it never will." Could this robot have settled on the long way?
"""

# %% answer [markdown]
r"""
(1) One target in ten is 1 and the other nine are $1 + 0.9\,Q$, so the entry settles where $Q = 1 + 0.9 \cdot 0.9\,Q$, at $1/0.19 \approx 5.3$. The time limit acts as a further discount. Only `terminated` should remove the bootstrap. (2) The behaviour is uniformly random whatever the table holds, so its rewards cannot improve. But Q-learning is off-policy: its target takes the maximum, so the table still heads for $Q^*$. The thing to score is the table's greedy policy. (3) The lesson's argument was about one table, in which untried actions look worse than the known route. No true value here exceeds 1, so an entry of 2 is optimistic, and the updates keep every entry at or above its true value. Trying an action lowers its entry until another looks better. The robot can settle on a route only when that route's entries are exact and no other entry is higher. That rules out the long way, worth 0.48, since the entry for the shortcut never falls below 0.73.
??? Mark scheme
- 1 point: about 5.3, from the mean of the targets. No point for 6.5, the discounted sum of ten rewards: the one entry serves all ten steps.
- 1 point: the target does not depend on the behaviour, so the table improves; the greedy policy should be evaluated separately.
- 1 point: the lesson assumed zeros off the known route, whereas optimistic entries make a greedy agent explore; and no, because the shortcut's entry stays at or above its true value. Both are needed.
"""

# %% [markdown]
r"""
## Summary

To learn a mean, move an estimate part of the way towards each sample. TD(0) does so with the target $r + \gamma V(s')$, and Q-learning with $r + \gamma \max_{a'} Q(s',a')$, a one-sample version of lesson 5's backup. Termination removes the second term; truncation does not. Q-learning finds $Q^*$ from any behaviour that keeps trying everything, if its steps shrink, but not too fast.

A greedy agent does not keep trying everything. The ε-greedy and Boltzmann rules explore by chance, while a count bonus and optimistic initial values explore on purpose. Whichever you use, judge it over many seeds.

We took the target for granted: one real reward, then the best guess in the table. Lesson 7 asks why one, and why the best. Three side roads also open here: appendix A2 learns from a teacher, A3 uses the count bonus to play games, and A6 learns from a fixed log, with no chance to explore.

**Further reading.** The Penn slides, from "Reinforcement Learning" to "Policy for Gathering Data". Moerland's notes, §5.2.1 and §7.2 for the exploration rules, and §15.1.1 for tabular updates. Sutton and Barto, chapter 2 for bandits (§2.6 for optimistic initial values and §2.7 for the count bonus), §6.1 for TD(0) and §6.5 for Q-learning. Q-learning is from Watkins's thesis, *Learning from Delayed Rewards* (1989), and our bonus from Auer, Cesa-Bianchi and Fischer, "Finite-time analysis of the multiarmed bandit problem" (2002).
"""
