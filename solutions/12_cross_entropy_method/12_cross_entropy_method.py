# %% [markdown]
r"""
# 12. The cross-entropy method

The pendulum of lesson 11 has been given a cheaper motor, which is worked by a switch: full torque one way, or full torque the other. Its controller is cheap too. It makes four features $x(s)$ from the rod's angle and speed, and looks at the sign of their weighted sum:

$$\pi_\theta(s) = \begin{cases} +2 & \text{if } \theta \cdot x(s) > 0, \\ -2 & \text{otherwise.} \end{cases}$$

Can four numbers swing the rod up, and how would we find them? A tiny change in $\theta$ almost never flips the switch, so the action's gradient is zero and lesson 11's method would not move. There is no probability to take the logarithm of, so REINFORCE cannot start either. We could train a softer policy in its place, but there is a more direct way: try many values of $\theta$, and look more closely where the good ones were.

In this lesson you will build two searches that use no derivatives at all. Then, with all of the course's families of methods in hand, we shall hold a fair contest between them.

*About 100 minutes. Builds on lessons 1 and 11; the contest draws on lessons 5 to 10.*
"""

# %% given name="setup"
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv

from rl_helpers import check, contest, solved
from rl_helpers.figures import gradient_free, pendulum, standings
from rl_helpers.figures.progress import progress
from rl_helpers.pendulum import Pendulums
from rl_helpers.rollouts import episode_returns


def switch_policy(theta: np.ndarray, states: np.ndarray) -> np.ndarray:
    """states: (N, 3). theta: (4,), or (N, 4) with a row for each state. Return torques, (N, 1)."""
    cos, sin, speed = states.T
    features = np.array([sin, speed / 4, sin * cos, speed / 4 * cos]).T
    return np.where((theta * features).sum(axis=1, keepdims=True) > 0, 2.0, -2.0)


# %% [markdown]
r"""
## A policy as a black box

The switch's features are in the cell above: $\sin\psi$ for the angle, $\omega/4$ for the speed, and each of these times $\cos\psi$, which lets it act one way near the top and another near the bottom. But the methods of this lesson will never look at them.

Forget, for now, that an episode has states and steps. Parameters go in, a return comes out, and we want

$$\theta^* \in \operatorname*{arg\,max}_\theta J(\theta).$$

A method that uses only values of $J$ is called **gradient-free**. It does not care whether the policy is a network, a switch or a page of `if` statements, or whether the state is Markov. It needs only a way to judge a **candidate** $\theta_j$. In this lesson, *score* has its everyday meaning, and a candidate's score is its mean return over $M$ episodes:

$$\hat J(\theta_j) = \frac{1}{M} \sum_{\ell=1}^{M} G_{j\ell}.$$

A set of $N$ candidates is a **population**. Their episodes do not depend on one another, so we can run all $NM$ of them side by side.
"""

# %% exercise [markdown] name="population_returns" points=2 minutes=10 core=true
r"""
Score a population

`envs` holds $NM$ copies of an environment, and `envs.num_envs` is their number. Candidate 0 controls the first $M$ copies, candidate 1 the next $M$, and so on. Return $\hat J$ for each candidate.

`policy(thetas, states)` takes one row of parameters *for each copy*. The helper `episode_returns(envs, act, gamma)` runs one episode in every copy, choosing actions with `act(states)`, and gives their discounted returns, with shape `(N * M,)`.
"""


# %% solution
def population_returns(
    envs: VectorEnv, policy: Callable[..., np.ndarray], population: np.ndarray, gamma: float
) -> np.ndarray:
    """population: (N, D), a candidate in each row. Return their mean returns, (N,)."""
    # BEGIN SOLUTION
    n, m = len(population), envs.num_envs // len(population)
    thetas = np.repeat(population, m, axis=0)
    returns = episode_returns(envs, lambda states: policy(thetas, states), gamma)
    return returns.reshape(n, m).mean(axis=1)
    # END SOLUTION


# %% hints [markdown]
r"""
??? How do I give each copy its parameters?
You need an array of shape `(N * M, D)`. Try `np.repeat` (with `axis=0`) and `np.tile` on a small example: they put the rows in different orders.
??? I would like an outline
Build that array, and make an `act` that passes it to `policy` together with the states. Then reshape the returns so that each candidate has a row, and average the rows.
"""

# %% demo
if solved("population_returns"):
    guesses = np.random.default_rng(0).normal(size=(300, 4))
    scores = population_returns(Pendulums(3000, seed=0), switch_policy, guesses, gamma=1.0)
    gradient_free.show_guesses(guesses, scores)

# %% [markdown]
r"""
These are 300 blind guesses, with ten episodes each. Most are no better than an idle motor, but a few are far better, and the right panel shows that the good ones have something in common: the fourth weight is negative, and the third tends to be. Guessing again from the same distribution would waste that discovery. The next guesses should resemble the best of these.

## Sample, select, refit

The **cross-entropy method** (CEM) keeps a normal distribution over parameter vectors, with a mean $\mu_i$ and a standard deviation $\sigma_i$ for each of the $D$ components. One iteration draws a population from it, scores the population, keeps the best few, called the **elites**, and fits the distribution to them. Each generation is bred from the fittest members of the one before, so this is called an **evolutionary** algorithm.

The first step is to draw each candidate as

$$\theta = \mu + \sigma \odot z, \qquad z_i \sim \mathcal{N}(0, 1) \text{ independently},$$

where $\odot$ multiplies component by component. This is all the exploration that there is. Lessons 9 to 11 shook the *action* at every step; here we shake the *parameters* once, and the candidate then behaves consistently for a whole episode.
"""

# %% exercise [markdown] name="sample_population" points=2 minutes=4 core=true
r"""
Draw a population

Return `n_candidates` independent candidates, one in each row.
"""


# %% solution
def sample_population(
    mean: np.ndarray, std: np.ndarray, n_candidates: int, rng: np.random.Generator
) -> np.ndarray:
    """mean, std: (D,). Return candidates, (N, D)."""
    # BEGIN SOLUTION
    return mean + std * rng.standard_normal((n_candidates, len(mean)))
    # END SOLUTION


# %% hints [markdown]
r"""
??? How many random numbers do I need?
One for every component of every candidate. Arrays of shape `(D,)` then broadcast along the rows.
"""

# %% exercise [markdown] name="select_elites" points=2 minutes=5 core=true
r"""
Keep the best

Return the `n_elites` candidates with the highest returns, in any order. Break ties as you like.
"""


# %% solution
def select_elites(population: np.ndarray, returns: np.ndarray, n_elites: int) -> np.ndarray:
    """population: (N, D). returns: (N,). 1 <= n_elites <= N. Return rows, (n_elites, D)."""
    # BEGIN SOLUTION
    return population[np.argsort(returns)[-n_elites:]]
    # END SOLUTION


# %% hints [markdown]
r"""
??? I can sort the returns, but not the candidates
`np.argsort` gives the positions that would sort an array, from the lowest value to the highest. An array of positions can pick rows.
"""

# %% [markdown]
r"""
Only the *order* of the returns matters. Adding 1,000 to every return changes nothing, so there is no baseline to choose, and one catastrophic episode cannot throw the search off as it can a gradient.

The last step gives the method its name. We want the next distribution $q$ to be like the elites, and lesson 1 has a measure for that: the cross-entropy $H(p, q)$, where $p$ puts probability $1/K$ on each of the $K$ elites. Under $q$ the components are independent, so we can fit one at a time and treat each $\theta_j$ as a single number. Putting in the normal density,

$$H(p, q) = -\frac{1}{K} \sum_{j=1}^{K} \log q(\theta_j) = \log \sigma + \frac{1}{2\sigma^2} \cdot \frac{1}{K} \sum_{j=1}^{K} (\theta_j - \mu)^2 + \text{constant}.$$

Setting the derivatives with respect to $\mu$ and $\sigma$ to zero gives

$$\mu = \frac{1}{K} \sum_j \theta_j, \qquad \sigma^2 = \frac{1}{K} \sum_j (\theta_j - \mu)^2.$$

So the best fit has the elites' own mean and spread. Compare lesson 2, where we also raised the log-probability of good samples. There each sample was weighted by its value, and we took one small step. Here the weights are 1 for an elite and 0 for the rest, and we jump straight to the maximum.
"""

# %% exercise [markdown] name="refit_gaussian" points=3 minutes=5 core=true
r"""
Fit the distribution to the elites

Return $\mu$ and $\sigma$ for each component. Divide by $K$, as above. Then raise any standard deviation that is below `min_std` to `min_std`; we shall see shortly why such a floor is needed.
"""


# %% solution
def refit_gaussian(elites: np.ndarray, min_std: float) -> tuple[np.ndarray, np.ndarray]:
    """elites: (K, D). Return the mean and the standard deviation, each (D,)."""
    # BEGIN SOLUTION
    return elites.mean(axis=0), np.maximum(elites.std(axis=0), min_std)
    # END SOLUTION


# %% hints [markdown]
r"""
??? My results are single numbers, or have length K
Each parameter has its own mean and spread, taken over the elites. Which axis should disappear?
??? How do I apply the floor?
`np.maximum` compares entry by entry, unlike `np.max`.
"""

# %% exercise [markdown] name="cross_entropy_method" points=4 minutes=8 core=true
r"""
The whole method

Sample, select and refit `iterations` times, with `n_candidates` candidates each time. `evaluate(population)` returns their scores. Return the last mean, which is the answer, and the last standard deviation, so that a caller can resume the search.

The check looks for a regulator's Riccati gain, and for the top of a distant hill in three dimensions. The mean must end within 0.1 of each. What you return must be the fit to the elites of the last population, and of that one alone.
"""


# %% solution
def cross_entropy_method(
    evaluate: Callable[[np.ndarray], np.ndarray],
    mean: np.ndarray,
    std: np.ndarray,
    iterations: int,
    n_candidates: int,
    n_elites: int,
    min_std: float,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """mean, std: (D,), where to start. evaluate: (N, D) -> (N,). Return the last mean, std."""
    # BEGIN SOLUTION
    for _ in range(iterations):
        population = np.asarray(sample_population(mean, std, n_candidates, rng))
        elites = np.asarray(select_elites(population, evaluate(population), n_elites))
        mean, std = map(np.asarray, refit_gaussian(elites, min_std))
    return mean, std
    # END SOLUTION


# %% hints [markdown]
r"""
??? The mean hardly moves
Each iteration must sample from the distribution that the one before it fitted.
"""

# %% [markdown]
r"""
> **Reading the notes.** This is their Algorithm 6. It asks for a differentiable policy, but no derivative is ever taken. It also writes $\operatorname{diag}(\sigma)$ for the covariance, where $\operatorname{diag}(\sigma^2)$ is meant, and it has no floor on $\sigma$.

The widget runs your method on a landscape with two parameters and two hills, of which the one on the right is higher. The ellipse lies two standard deviations from the mean.

**Predict.** The search starts on the lower hill's flank, with $\sigma = 0.3$ and no floor. Where will it end?

??? Answer
Usually on the flank, short of even the lower top. The elites are a narrow slice of the population, so $\sigma$ shrinks in every iteration, whether or not the mean has arrived. Once $\sigma$ is nearly 0, all the candidates are alike and the mean cannot move.
"""

# %% demo
if solved("cross_entropy_method"):
    gradient_free.explore_search(cross_entropy_method)

# %% [markdown]
r"""
Step through the iterations, and watch $\sigma$ **collapse**. Then set the floor to 0.1: the search keeps walking and reaches the top of the lower hill, where it stays. Only a first $\sigma$ wide enough to put candidates on the higher hill gives it much chance of ending there. Try 4, with a few seeds.

A collapse looks just like convergence, so it is worth knowing how little ground the method can cover without a floor.
"""

# %% exercise [markdown] name="cem_reach_by_hand" points=1 minutes=8 core=true
r"""
How far can it climb?

Let $J(\theta) = \theta$, a slope that rises for ever. Start from $\mu = 0$ and $\sigma = 1$, with no floor and a population so large that sampling error does not matter, and keep the better *half*. The first elites are then the positive half of a standard normal, whose mean is $\sqrt{2/\pi} \approx 0.798$.

What is $\sigma$ after the first iteration, and to what value does $\mu$ converge? Give both to two decimal places.
"""


# %% solution
def cem_reach_by_hand() -> tuple[float, float]:
    """Return sigma after one iteration, and the limit of mu, in that order."""
    # BEGIN SOLUTION
    step = np.sqrt(2 / np.pi)
    shrink = np.sqrt(1 - step**2)  # by symmetry, the positive half still has E[z²] = 1
    return shrink, step / (1 - shrink)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I cannot find the standard deviation
A variance is $\mathbb{E}[z^2] - \mathbb{E}[z]^2$. Does dropping the negative half of a symmetric distribution change $\mathbb{E}[z^2]$?
??? I cannot find the limit
The second iteration is the first again, shifted and scaled by the new $\sigma$. The steps form a geometric series.
"""

# %% [markdown]
r"""
## Back to control

The boat of lesson 11 has one parameter, its gain, and we know the best: 0.618034 for $\gamma = 1$ and 0.588403 for $\gamma = 0.9$. Here CEM has 40 candidates and 8 elites, and sees only the returns of 30-step episodes.
"""

# %% demo
if solved("population_returns", "cross_entropy_method"):
    gradient_free.show_boat(cross_entropy_method, population_returns)

# %% [markdown]
r"""
On the left every candidate starts from the same state, and a handful of iterations find both gains. The right panel shows what happens when each draws its own start instead. A boat that happens to start near its mark earns a good return with almost any gain, so the elites are the lucky as much as the able, and the error ends over a thousand times larger than with a shared start. Even 25 episodes for each candidate help only a little. If you control the simulator, give all candidates the *same* luck; the trick is known as **common random numbers**.

Noise is also why the method returns its last mean, and not the best candidate that it ever saw. The highest of many noisy scores is mostly the luckiest, as with the maximum in lesson 7.

Now for the pendulum and its switch. We resume the search one iteration at a time, so as to record the mean after each.
"""


# %% given name="search_for_a_switch"
def search_for_a_switch(seed: int) -> list[np.ndarray]:
    """The mean after 0, 1, ..., 12 iterations of 50 candidates with 10 episodes each."""
    envs, rng = Pendulums(copies=500, seed=seed), np.random.default_rng([seed, 1])

    def evaluate(population: np.ndarray) -> np.ndarray:
        return np.asarray(population_returns(envs, switch_policy, population, 1.0))

    means, std = [np.zeros(4)], np.ones(4)
    for _ in range(12):
        mean, std = cross_entropy_method(evaluate, means[-1], np.asarray(std), 1, 50, 10, 0.05, rng)
        means.append(np.asarray(mean))
    return means


# %% demo
if solved("population_returns", "cross_entropy_method"):
    runs = [search_for_a_switch(seed) for seed in progress(range(5), "searching")]
    pendulum.show_training(switch_policy, runs, steps_per_round=500 * 200)
    pendulum.watch(lambda states: switch_policy(runs[0][-1], states))

# %% [markdown]
r"""
Four numbers are enough. The switch pumps the swing near the bottom and brakes near the top, where it holds the rod by flipping to and fro. It does about as well as lesson 11's networks, and each search took a fraction of their computing time. But read the horizontal axis: it needed some 400,000 steps to get there, more than ten times as many, although we had chosen good features for it. Each 200-step episode was boiled down to a single number. That is a bargain in a fast simulator, and out of the question on a real robot.

## Simulated annealing

CEM escapes small hills by being wide. Another gradient-free method keeps a single candidate and escapes by sometimes walking downhill. It needs nothing but a way to **propose** a neighbour $\theta'$ of the current $\theta$, so it also suits parameters that are not numbers, such as timetables or tables of discrete actions.

Accepting only improvements would be *hill climbing*, which stops on the first top that it meets. **Simulated annealing** accepts every improvement, and a loss with a probability that falls with its size:

$$\Pr(\text{accept}) = \min\Big(1,\; \exp\frac{J(\theta') - J(\theta)}{\tau}\Big).$$

The temperature $\tau$ is the size of loss that is readily tolerated. Why this formula? Suppose that proposals are symmetric, with $\theta'$ as likely from $\theta$ as $\theta$ from $\theta'$, and picture a crowd of such walkers, whose number at each $\theta$ is proportional to $e^{J(\theta)/\tau}$. The number who move from $\theta$ to $\theta'$ in one step is then proportional to

$$e^{J(\theta)/\tau} \cdot \Pr(\text{accept}) = \min\big(e^{J(\theta)/\tau},\, e^{J(\theta')/\tau}\big),$$

which is unchanged if we swap $\theta$ and $\theta'$. As many move back as move forth, so the crowd keeps its shape. That shape is $\operatorname{softmax}(J/\tau)$, the Boltzmann distribution of lesson 6. If there are finitely many $\theta$ and the proposals can lead to them all, then a single walker at a fixed temperature visits them in just these proportions in the long run. As $\tau$ falls, that distribution gathers on the highest top.
"""

# %% exercise [markdown] name="acceptance_probability" points=2 minutes=4
r"""
Whether to move

Return the probability of accepting a proposal whose score is `proposed`, when the current score is `current`. Higher is better. The temperature is positive, but may be so small that the exponential of an improvement would overflow. Your answer must be right even then.
"""


# %% solution
def acceptance_probability(current: float, proposed: float, tau: float) -> float:
    """Return a number between 0 and 1."""
    # BEGIN SOLUTION
    return np.exp(min(proposed - current, 0) / tau)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I get an overflow
For an improvement you know the answer without computing any exponential.
"""

# %% exercise [markdown] name="anneal" points=3 minutes=8
r"""
Annealing

Make one proposal for each entry of `temperatures`, in order, with `propose(theta, rng)`. Score it with `objective`, which is free of noise, and accept it with the probability above; otherwise stay where you are. Return the *last* position. (A practical program would also remember the best, but here we want to see where the walk itself ends.)
"""


# %% solution
def anneal(
    objective: Callable[[Any], float],
    propose: Callable[[Any, np.random.Generator], Any],
    theta: Any,
    temperatures: np.ndarray,
    rng: np.random.Generator,
) -> Any:
    """theta: where to start. temperatures: (steps,). Return where the walk ends."""
    # BEGIN SOLUTION
    current = objective(theta)
    for tau in temperatures:
        candidate = propose(theta, rng)
        proposed = objective(candidate)
        if rng.random() < acceptance_probability(current, proposed, tau):
            theta, current = candidate, proposed
    return theta
    # END SOLUTION


# %% hints [markdown]
r"""
??? How do I do something with probability p?
`rng.random()` is uniform between 0 and 1. How often is it less than $p$?
??? My walk never settles, even when cold
If you keep the current score in a variable, it must change whenever the position does.
"""

# %% demo
if solved("anneal"):
    gradient_free.show_annealing(anneal)

# %% [markdown]
r"""
The 24 positions form a ring, few enough that we can see the optimum by listing them all, and the bars show where the walks end. Kept cold, a walk is hill climbing and never leaves its first hill. Kept hot, it goes everywhere and settles nowhere. Cooled gradually, it roams while it can and then freezes, most often on the highest hill, though not always: the guarantee of ending there holds only for cooling far too slow to use. The name comes from metalwork, where slow cooling lets a crystal settle into a state of low energy.

## A fair contest

We now have six families of methods that learn a policy from experience. They differ in what they keep, and in how much of each transition they use.

| Family | Lesson | Keeps | Learns from | Reuses old data |
|---|---|---|---|---|
| Planning in a fitted model | 5 | $\hat P$ and $\hat R$ | each reward and next state | yes |
| Q-learning | 6, 8 | $Q$ | each step's TD error | yes |
| DPG | 11 | $\pi$ and $Q$ | the critic's slope | yes |
| Actor-critic | 10 | $\pi$ and $V$ | each action's advantage | no |
| REINFORCE | 9 | $\pi$ | each action's reward-to-go | no |
| CEM | 12 | a distribution over $\theta$ | the order of whole returns | no |

### The rules

We need a problem that all six can attempt and whose optimum we know. We take the boat with $\gamma = 0.9$ and bring back lesson 4's gusts, so that $s' = s + a + 0.3z$. Gusts lower the best return, but leave the best gain as it was.

Comparisons are easily rigged by accident, so we fix the rules first.

1. **The same budget.** Each method gets 40,000 steps of the environment, in episodes of 20. Steps spent on scoring candidates count too.
2. **The same start.** Each begins at the gain 0.2, with a model, critic or policy that is able to represent the right answer.
3. **The same tuning.** A method with a setting to tune, such as a step size, may try four values. It chooses on one set of seeds, and is judged on 30 others.
4. **The same judge.** We switch off the exploration and compute the policy's $J$ exactly. Its **shortfall** is $J^* - J$, the distance from the best possible return.

Five of the contenders are in `rl_helpers/contest.py`, at about ten lines each, and are worth reading side by side. The boat allows them two shortcuts. Their critics are linear in their weights, so one linear solve replaces many steps of gradient descent. And $Q$ is a parabola in $a$, so Q-learning finds its maximum by a formula. The sixth contender is your CEM.

### How close does each get?

**Predict.** Which method will end with the smallest shortfall, and which two with the largest?

??? Answer
Planning ends closest, because it makes the most of each transition. REINFORCE and CEM end furthest away: they learn from noisy returns alone, and use each episode once.
"""


# %% given name="cem_contender"
def cem_contender(trial: contest.Trial, episodes: int) -> Iterator[float]:
    """Yield the mean gain after each iteration of 20 candidates."""

    def evaluate(population: np.ndarray) -> np.ndarray:
        return trial.returns(np.ravel(population), episodes)

    mean, std = np.array([contest.FIRST_GAIN]), np.array([0.5])
    while True:
        result = cross_entropy_method(evaluate, mean, std, 1, 20, 5, 0.05, trial.rng)
        mean, std = map(np.asarray, result)
        yield mean[0]


CONTENDERS = contest.CONTENDERS | {"CEM": contest.Contender(cem_contender, (2, 5, 10, 20))}

# %% demo
if solved("cross_entropy_method"):
    results = {name: contest.compete(x) for name, x in progress(CONTENDERS.items(), "contest")}
    standings.show_curves(results)

# %% [markdown]
r"""
Lower is better, and each line of the grid is a factor of ten. Every method starts with a shortfall of 1.56 and removes nearly all of it. What is left at the end roughly follows the order of the table.

- **Planning** is nearly exact after one batch. It has only the regulator's three constants $A$, $B$ and $C$ to learn, and every step measures them.
- **Q-learning and DPG** use the same kind of critic, and end level. Where the maximum is easy to find, an actor adds nothing.
- **The actor-critic** comes next. It has the same policy as REINFORCE, and its critic brings it more than ten times closer.
- **REINFORCE and CEM** come last, about level with each other.

Now look at the start of the curves. CEM's is flat, because nothing changes until a whole population has been scored. The three methods with a critic get worse before they get better, for the reason that we saw in lesson 11: a young critic is short-sighted.

### How soon can we rely on it?

The final score does not say how much experience a method needs. To measure that, we ask when a run becomes good *and stays good*, since a noisy run may touch a good value by luck and then leave it again.

Some runs never settle. If we dropped those, a method that usually fails would be judged by its few successes, so we count their time as infinite.
"""

# %% exercise [markdown] name="steps_to_settle" points=2 minutes=10
r"""
How long until it stays good?

`shortfalls[i, c]` is the shortfall of run `i` after `steps[c]` steps. For each run, return the smallest entry of `steps` such that the shortfall is at most `tolerance` there *and at every later checkpoint*. If there is none, return `np.inf` for that run.
"""


# %% solution
def steps_to_settle(steps: np.ndarray, shortfalls: np.ndarray, tolerance: float) -> np.ndarray:
    """steps: (C,), increasing. shortfalls: (runs, C). Return floats, (runs,)."""
    # BEGIN SOLUTION
    worst_ahead = np.maximum.accumulate(shortfalls[:, ::-1], axis=1)[:, ::-1]
    return np.where(worst_ahead <= tolerance, steps, np.inf).min(axis=1)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Take one run, and walk backwards from its last checkpoint for as long as the shortfall is small enough. Loops are fine.
"""

# %% demo
if solved("cross_entropy_method", "steps_to_settle"):
    standings.show_settling(results, steps_to_settle, tolerance=0.03)

# %% [markdown]
r"""
Here a run counts as good when its shortfall is at most 0.03, about 1% of the optimal return. Each dot is a run, and those that never settle are counted on the far right. Each bar is a median, which stays finite as long as more than half of the runs settle.

The four methods with a model or a critic always settle, typically within a few thousand steps. For REINFORCE and CEM the outcome depends heavily on the seed, and one run of each could have shown either of them ahead.

### Choosing a method

Do not carry this ranking away as a law. The winners *assume* the most, and here their assumptions were true: we gave the planner a model of exactly the right form, and the critics exactly the right features. That linear model would be of no use for swinging up the pendulum, whereas CEM needed no change at all.

The boat was kind to CEM too, in having a single parameter. Ranking a few dozen returns would say little about a network with a million weights.

For a new problem, these are reasonable first choices.

| If | Try |
|---|---|
| You have a model that you trust | Planning, by sweeps or by appendix A3's search |
| Experience is dear, and there are few actions | Q-learning with replay |
| Experience is dear, and actions are real numbers | DPG, its relative in appendix A7, or appendix A5's learned model |
| Experience is cheap, and the policy is large | An actor-critic, such as appendix A4's PPO |
| Experience is cheap, and the policy is small or has no gradient | CEM |

CEM takes ten lines, so it is worth running in any case: anything cleverer should have to beat it.
"""

# %% question [markdown] name="a_rigged_contest" points=3 minutes=10
r"""
A result that is too good

A colleague reports: "On our robot task, CEM beats the actor-critic. I gave each 100 updates. CEM had 200 candidates with one episode each, and the actor-critic had batches of 10 episodes. The best return that CEM saw was 480, while the actor-critic's last batch averaged 410. I ran each once."

Give three separate reasons why this does not show that CEM is better. For each, say whom it favours, if anyone, and how you would mend it.
"""

# %% answer [markdown]
r"""
First, the budgets differ: CEM used 20,000 episodes and the actor-critic 1,000, which favours CEM. Give both the same number of environment steps. Second, the scores differ in kind. The 480 is the maximum of 20,000 noisy returns, so it is largely luck, while the 410 is a mean that includes the cost of exploring. Both effects favour CEM. Take CEM's last mean and the actor's noise-free policy, and test both on the same fresh episodes. Third, one run of each cannot separate a difference between the methods from a difference between seeds. That favours neither on average, but makes the verdict unreliable. Run many seeds, and report the median and the spread.
??? Mark scheme
- 1 point: unequal experience (twenty times as much for CEM), mended by equal steps or episodes.
- 1 point: the best of many noisy returns is biased upwards, or the actor-critic's score includes exploration; mended by evaluating both final policies on fresh episodes.
- 1 point: a single run, mended by several seeds and a measure of their spread. Unequal or unreported tuning, with its remedy, may replace any one of the three.
"""

# %% [markdown]
r"""
## Summary

The cross-entropy method treats a policy as a black box. It samples parameters from a normal distribution, keeps the candidates with the best returns, and fits the distribution to them. Its spread shrinks whether or not it has arrived, so it needs a wide start and a floor. Simulated annealing moves one candidate, and accepts losses less and less readily as it cools. Both work where no gradient exists, and pay for it in experience. A comparison of methods means something only with equal budgets, equal tuning, a common judge and many seeds.

This ends the core of the course. We began with an agent, a reward and one objective, the expected return. The Bellman equations turned that objective into conditions on single steps, which we solved with a model, then from samples, and then with networks. The score function and the critic's slope let us climb the objective directly, and here we climbed it with no gradient at all. Throughout, we held each method against a small problem whose answer we knew. Keep that habit when the problems grow: it is the quickest way to tell a hard task from a bug.

Eight appendices go further, and can be read in any order. **Appendix A1** covers the supervised learning that lies under every function approximator. **Appendix A2** learns from an expert's demonstrations in place of rewards. **Appendix A3** plans by searching a tree from the current state, as game-playing programs do. **Appendix A4** builds PPO, a widely used descendant of lesson 10's actor-critic, and teaches you to find the bugs in an agent that will not learn. **Appendix A5** learns a model of the world, and searches it for plans with this lesson's method. **Appendix A6** judges and chooses policies from a fixed log of somebody else's experience. **Appendix A7** pays the agent for keeping its options open, and arrives at soft actor-critic. **Appendix A8** tunes a tiny language model on people's preferences and on answers that a program can check.

**Further reading.** Moerland's notes, §8 and §11 (Algorithm 6), and §15.2 on gradient-free optimisation. Sutton and Barto, §1.4 and §1.5, on what evolutionary methods leave unused, and chapter 17 on the field's open problems. CEM is from Rubinstein, "The cross-entropy method for combinatorial and continuous optimization" (1999), and annealing from Kirkpatrick, Gelatt and Vecchi, "Optimization by simulated annealing" (1983).
"""
