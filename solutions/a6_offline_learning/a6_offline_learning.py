# %% [markdown]
r"""
# A6. Learning from a log

A clinic sees each patient once a week for five weeks, and each time the doctor prescribes either rest or a drug. Somebody proposes a new rule for choosing between them. Would patients do better under it? Every agent in this course would find out by trying, but the clinic will not experiment on its patients. What it has is a cupboard full of records, all made under the old rule.

Learning from a fixed **log** of somebody else's experience is called **offline** reinforcement learning. It asks two questions. The first, **off-policy evaluation**, is what a given policy would have earned. The second is which policy to choose. You will answer the first in four ways, and work out exactly how wrong each can be. Then you will see Q-learning fail badly at the second, and mend it.

*About two hours without the three exercises that are marked optional, and two and a half with them. There is a natural break before "Choosing a policy". Builds on lessons 2, 5 and 6. Appendices A2 and A4 help, but are not needed. All of it is an extension beyond the lectures.*
"""

# %% given name="setup"
import numpy as np

from rl_helpers import check, solved
from rl_helpers.clinic import DOCTORS, PROPOSAL, every_record, treat
from rl_helpers.figures import offline
from rl_helpers.yard import Log, drive

# %% [markdown]
r"""
## Another policy's episodes

Our clinic is made up, and very small. A patient is *ill* (state 0) or *well* (1), and arrives ill. The actions are *rest* (0) and the *drug* (1). A week pays 1 if the patient is well at its end, less 0.2 if the drug was taken, and $\gamma = 1$.

| State | Well next week, after rest | After the drug | The doctors give the drug | The proposal gives it |
|---|---|---|---|---|
| Ill | 0.2 | 0.7 | 0.3 | 0.9 |
| Well | 0.8 | 0.9 | 0.5 | 0.1 |

All the entries are probabilities. The doctors' policy, which made the log, is the **behaviour policy** $\pi_b$. The proposal is the **target policy** $\pi$. Our estimators will know these two, but not the chances of getting well. We do know them, and so we can mark the estimators' work: the doctors earn 2.436 for each patient, and the proposal would earn $J = 3.293$.
"""

# %% demo
records = treat(patients=3, rng=np.random.default_rng(0))
for name, rows in records._asdict().items():
    print(f"{name}:\n{rows}")

# %% [markdown]
r"""
These are the records of three patients. The same row of each array belongs to one patient, and together they make her trace $h$. The mean of such patients' returns $G(h)$ estimates what the *doctors* earn. The proposal could have produced any of these traces too, only with a probability $p_\pi(h)$ in place of the doctors' $p_b(h)$. So multiply and divide by the probability that the trace really had:

$$J = \sum_h p_\pi(h)\, G(h) = \sum_h p_b(h)\, \frac{p_\pi(h)}{p_b(h)}\, G(h) = \mathbb{E}_{\pi_b}\Big[\frac{p_\pi(h)}{p_b(h)}\, G(h)\Big].$$

A trace that the proposal would produce twice as often is counted twice. This is **importance sampling**. It seems to need the model, since a trace's probability is a product of the policy's choices and the world's replies (lesson 3). But the world replies in the same way whoever is asking, and its factors cancel:

$$\frac{p_\pi(h)}{p_b(h)} = \frac{p_0(s_0) \prod_t \pi(a_t \mid s_t)\, P(s_{t+1} \mid s_t, a_t)}{p_0(s_0) \prod_t \pi_b(a_t \mid s_t)\, P(s_{t+1} \mid s_t, a_t)} = \prod_{t=0}^{T-1} \rho_t, \qquad \rho_t = \frac{\pi(a_t \mid s_t)}{\pi_b(a_t \mid s_t)}.$$

There is one condition, called **coverage**: the behaviour policy must give some chance to every action that the target policy might take. No weight can make up for a trace that never occurs.

We shall need the partial products too, so define the **weight** at step $t$ as

$$w_t = \rho_0\, \rho_1 \cdots \rho_t.$$

It includes step $t$'s own ratio, and a whole episode's weight is the last of them, $w_{T-1}$. (Lesson 10's weights are another thing: they say how good a step was, and these say how much it should count.)
"""

# %% exercise [markdown] name="importance_weights" points=2 minutes=6 core=true
r"""
The weights

Return $w_t$ for every step of $M$ episodes, each of $T$ steps. `policy` is $\pi$ and `behaviour` is $\pi_b$. As always, an episode has one more state than it has actions. Every logged action has a positive probability under `behaviour`.
"""


# %% solution
def importance_weights(
    states: np.ndarray, actions: np.ndarray, policy: np.ndarray, behaviour: np.ndarray
) -> np.ndarray:
    """states: (M, T + 1). actions: (M, T). policy, behaviour: (S, A). Return weights, (M, T)."""
    # BEGIN SOLUTION
    taken = states[:, :-1], actions
    ratios = policy[taken] / behaviour[taken]
    return ratios.cumprod(axis=1)
    # END SOLUTION


# %% hints [markdown]
r"""
??? How do I look up all the probabilities at once?
If `s` and `a` are integer arrays of one shape, then `policy[s, a]` has that shape too. Which state has no action?
??? I have the ratios
`np.cumprod` makes running products along the axis that you name.
"""

# %% exercise [markdown] name="ordinary_terms" points=2 minutes=4 core=true
r"""
Ordinary importance sampling

Return each episode's term, $w_{T-1}\, G$, where $G = \sum_t \gamma^t r_t$ and $t$ starts at 0. The mean of the $M$ terms is the **ordinary** estimate of $J$; leave taking it to the caller.
"""


# %% solution
def ordinary_terms(weights: np.ndarray, rewards: np.ndarray, gamma: float) -> np.ndarray:
    """weights, rewards: (M, T), with w_t in column t. Return one term for each episode, (M,)."""
    # BEGIN SOLUTION
    returns = rewards @ gamma ** np.arange(rewards.shape[1])
    return weights[:, -1] * returns
    # END SOLUTION


# %% hints [markdown]
r"""
??? My terms are far too large or too small
The weights are products already. You need just one column of them.
"""

# %% demo
if solved("importance_weights", "ordinary_terms"):
    offline.show_ordinary(importance_weights, ordinary_terms)

# %% [markdown]
r"""
We have imagined 4,000 clinics, each with the records of 100 patients. Their estimates average out at the truth, but few are near it. More than half are too low, and a long tail of very high ones makes up for them. About one clinic in three would conclude that the proposal is *worse* than what its doctors do now.

The humps show what is going on. Only about one patient in a hundred happens to get the proposal's favourite action in all five weeks. The first hump is made of the clinics that have no such patient, the second of those that have one, and the third of those that have two. One such record counts for about as much as all the other ninety-nine.

## How wrong, exactly?

An estimator $\hat J$ can be wrong in two ways. Its **bias**, $\mathbb{E}[\hat J] - J$, is the error that remains on average over all the logs that we might have had. Its variance says how much it differs from one log to the next. The mean squared error is the squared bias plus the variance.

Here neither has to be estimated. Each week has two actions and two outcomes, so there are only $4^5 = 1{,}024$ possible records, and we can list them with their probabilities $p_b(h)$. If record $h$ gives the term $x(h)$, and $\hat J$ is the mean of $M$ independent terms, then

$$\mathbb{E}[\hat J] = \sum_h p_b(h)\, x(h), \qquad \operatorname{Var}[\hat J] = \frac{1}{M} \sum_h p_b(h)\, \big(x(h) - \mathbb{E}[\hat J]\big)^2.$$
"""

# %% exercise [markdown] name="exact_bias_and_variance" points=2 minutes=5 core=true
r"""
Mark an estimator

`terms` holds $x(h)$ for each of the $K$ possible episodes, and `chances` holds their probabilities. Return the bias, with its sign, and the variance of the mean of `n_episodes` terms. `truth` is $J$.
"""


# %% solution
def exact_bias_and_variance(
    terms: np.ndarray, chances: np.ndarray, truth: float, n_episodes: int
) -> tuple[float, float]:
    """terms, chances: (K,). Return the bias and the variance, in that order."""
    # BEGIN SOLUTION
    mean = chances @ terms
    variance = chances @ (terms - mean) ** 2
    return mean - truth, variance / n_episodes
    # END SOLUTION


# %% hints [markdown]
r"""
??? `np.mean` and `np.var` give the wrong numbers
They treat all entries as equally likely. These are the possible episodes, not a sample of them.
??? What does the number of episodes change?
Averaging makes an estimate steadier. It does not move its centre.
"""

# %% demo
possible, chances = every_record(DOCTORS)
truth = every_record(PROPOSAL)[1] @ possible.rewards.sum(axis=1)

# %% demo
if solved("importance_weights", "ordinary_terms", "exact_bias_and_variance"):
    weights = np.asarray(importance_weights(possible.states, possible.actions, PROPOSAL, DOCTORS))
    for name, terms in [
        ("Unweighted returns", possible.rewards.sum(axis=1)),
        ("Ordinary estimate", np.asarray(ordinary_terms(weights, possible.rewards, 1.0))),
    ]:
        bias, variance = exact_bias_and_variance(terms, chances, truth, 100)
        print(f"{name:19} bias {bias:z6.3f}, standard deviation {variance**0.5:.3f}")
    print(f"The weights run from {weights[:, -1].min():.5f} to {weights[:, -1].max():.0f}.")

# %% [markdown]
r"""
The weights have removed a bias of 0.86, and put in its place a standard deviation of 1.84, twice the effect that we hoped to measure. Each week in which an ill patient takes the drug triples the weight, up to $3^5 = 243$, so one rare record can outweigh all the rest of a log.

## Dividing by the weights

Something is plainly amiss with an estimate of 8 when no patient can earn more than 5. The expected weight is 1, because $\sum_h p_b(h)\, p_\pi(h)/p_b(h) = 1$, so $M$ weights should add up to about $M$. When they happen to add up to $3M$, the ordinary estimate is inflated threefold for no good reason. **Weighted** importance sampling divides by the sum that we really got. Writing $w^{(i)}$ for the whole weight of episode $i$,

$$\hat J_{\text{weighted}} = \frac{\sum_i w^{(i)}\, G^{(i)}}{\sum_i w^{(i)}}.$$

This is an average of the observed returns, so it cannot leave their range.
"""

# %% exercise [markdown] name="weighted_estimate" points=2 minutes=5 core=true
r"""
Weighted importance sampling

Return $\hat J_{\text{weighted}}$, a single number. If every episode's whole weight is 0, return 0.
"""


# %% solution
def weighted_estimate(weights: np.ndarray, rewards: np.ndarray, gamma: float) -> float:
    """weights, rewards: (M, T), with w_t in column t. Return a number."""
    # BEGIN SOLUTION
    total = weights[:, -1].sum()
    if total == 0:
        return 0.0
    return np.sum(ordinary_terms(weights, rewards, gamma)) / total
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Your `ordinary_terms` gives the terms of the numerator. The denominator has one weight for each episode.
??? I fail only when the weights are tiny
Only their proportions matter, and long episodes often have tiny weights. Test for exactly 0, and add nothing to the denominator.
"""

# %% [markdown]
r"""
**Predict.** What is the expected value of the weighted estimate when the log holds a single patient?

??? Answer
The one weight cancels, and leaves that patient's return. Its expectation is the *doctors'* value, 2.436, so the estimator is biased.
"""

# %% demo
if solved("importance_weights", "ordinary_terms", "weighted_estimate"):
    offline.show_weighted(importance_weights, ordinary_terms, weighted_estimate)

# %% [markdown]
r"""
The lines are exact, and the dots come from your function. With one patient the weighted estimate is centred on the doctors' value. As the log grows it overshoots the proposal's a little, and then the bias fades away. In return for that bias, its standard deviation with 100 patients is about a third of the ordinary one. It is usually the better bargain, but it cannot conjure up episodes that are not there.
"""

# %% exercise [markdown] name="long_treatment_by_hand" points=1 minutes=6 optional=true
r"""
Ten tosses of a coin

In another clinic the treatment lasts $T = 10$ weeks, and the doctors toss a fair coin each week. The target policy always gives the drug. Nothing makes any difference: every patient's return is exactly 1.

What is the variance of one ordinary term? And what is the expected value of the weighted estimate from 100 patients, to three decimal places? As in @ex:weighted_estimate, it is 0 when all the weights are.
"""


# %% solution
def long_treatment_by_hand() -> tuple[float, float]:
    """Return the variance of one ordinary term, and the mean of the weighted estimate."""
    # BEGIN SOLUTION
    match = 0.5**10  # the chance that all ten tosses say "drug"; the weight is then 1 / match
    return 1 / match - 1, 1 - (1 - match) ** 100
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
A whole weight can take only two values. What are they, and how likely is each? A variance is $\mathbb{E}[x^2] - \mathbb{E}[x]^2$.
??? I cannot find the second number
The weighted estimate, too, takes only two values. Which one depends on whether *any* of the patients has a positive weight.
"""

# %% [markdown]
r"""
## How much is a log worth?

The trouble grows with the length of an episode. If the doctors toss a coin and the target policy does not, each ratio is 2 or 0, equally often. Its mean is 1 but its mean square is 2, so each further week doubles the mean square of the weight. A real analyst cannot list all the records, so it would be good to have a warning that needs only the log. Suppose for a moment that the weights were fixed numbers, and the returns independent with variance $\sigma^2$. The weighted average would have the variance $\sigma^2 \sum_i (w^{(i)})^2 / (\sum_i w^{(i)})^2$, and a plain average of $n$ returns has $\sigma^2/n$. The two agree when $n$ is

$$M_{\text{eff}} = \frac{\big(\sum_i w^{(i)}\big)^2}{\sum_i \big(w^{(i)}\big)^2},$$

the **effective sample size**. It is $M$ when the weights are equal, and 1 when a single episode has all the weight. In a large log the weights add up to about $M$, and their squares to about $M\, \mathbb{E}[w^2]$, so it is close to $M / \mathbb{E}[w^2]$.
"""

# %% exercise [markdown] name="effective_sample_size" points=1 minutes=3 core=true
r"""
Count the episodes that count

Return $M_{\text{eff}}$ for these whole weights, without rounding. None is negative. If all are 0, return 0.
"""


# %% solution
def effective_sample_size(whole_weights: np.ndarray) -> float:
    """whole_weights: (M,), one for each episode. Return a number."""
    # BEGIN SOLUTION
    if not whole_weights.any():
        return 0.0
    return whole_weights.sum() ** 2 / (whole_weights**2).sum()
    # END SOLUTION


# %% hints [markdown]
r"""
??? I always get 1
The numerator is the square of a sum, and the denominator is a sum of squares.
"""

# %% demo
if solved("importance_weights", "effective_sample_size"):
    offline.show_sample_sizes(importance_weights, effective_sample_size)

# %% [markdown]
r"""
At five weeks, a thousand records are worth about thirty. The dashed line is straight on this logarithmic scale: each week costs about half of what is left. This is the **curse of the horizon**. The log's own figure follows the line at first, and then flatters us. While any weight is positive it cannot fall below 1, and it knows nothing of the huge weights that were too rare to turn up. Believe a small effective sample size, but do not be reassured by a moderate one.

## Two ways to lose variance and keep the mean

The first week's reward was paid before the doctor made the later choices, yet the ordinary estimate multiplies it by their ratios too. Whatever has happened so far, the next ratio has the expectation $\sum_a \pi_b(a \mid s)\, \pi(a \mid s)/\pi_b(a \mid s) = 1$. So the later ratios leave that reward's mean alone, and only add noise to it. Drop them, and each reward keeps the ratios of the actions that led up to it:

$$x_{\text{per-decision}} = \sum_{t=0}^{T-1} \gamma^t\, w_t\, r_t.$$

This is **per-decision** importance sampling. The reward-to-go of lesson 9 rests on the same fact, that an action cannot change the past. Each reward's term becomes steadier, and so, as a rule, does their sum. But that is no theorem, since the terms' errors may have been cancelling one another.
"""

# %% exercise [markdown] name="per_decision_terms" points=2 minutes=3
r"""
Weight each reward

Return $x_{\text{per-decision}}$ for each episode.
"""


# %% solution
def per_decision_terms(weights: np.ndarray, rewards: np.ndarray, gamma: float) -> np.ndarray:
    """weights, rewards: (M, T), with w_t in column t. Return one term for each episode, (M,)."""
    # BEGIN SOLUTION
    return (weights * rewards) @ gamma ** np.arange(rewards.shape[1])
    # END SOLUTION


# %% hints [markdown]
r"""
??? Which weight goes with which reward?
`rewards[i, t]` followed action $t$, and `weights[i, t]` already includes that action's ratio.
"""

# %% [markdown]
r"""
The second way is a baseline, as in lesson 2. Suppose that we have a rough model of the illness, perhaps from a textbook. Planning in it gives a guess $\hat Q_t(s,a)$ at the *target* policy's action values, with a table for each week because the time that is left matters. Its state values are

$$\hat V_t(s) = \sum_a \pi(a \mid s)\, \hat Q_t(s,a), \qquad \hat V_T = 0.$$

We could simply report $\hat V_0(s_0)$. That has no variance here, but it is as wrong as the model, however large the log. Instead, start from the model's answer, and use importance sampling only to estimate its *error*. The model's TD errors say by how much each week surprised it:

$$\delta_t = r_t + \gamma\, \hat V_{t+1}(s_{t+1}) - \hat Q_t(s_t, a_t), \qquad x_{\text{doubly robust}} = \hat V_0(s_0) + \sum_{t=0}^{T-1} \gamma^t\, w_t\, \delta_t.$$

To see that this is unbiased, split each $\delta_t$ into its three parts. The rewards make up $x_{\text{per-decision}}$. The next states' values make up $\sum_t \gamma^{t+1} w_t \hat V_{t+1}(s_{t+1})$. Its last term is 0, and if we set $w_{-1} = 1$, then $\hat V_0(s_0)$ has the same form and can go in front:

$$\hat V_0(s_0) + \sum_{t=0}^{T-1} \gamma^{t+1}\, w_t\, \hat V_{t+1}(s_{t+1}) = \sum_{t=0}^{T-1} \gamma^t\, w_{t-1}\, \hat V_t(s_t).$$

The action values have the factor $w_t = w_{t-1}\, \rho_t$, so the three parts add up to

$$x_{\text{doubly robust}} = x_{\text{per-decision}} + \sum_{t=0}^{T-1} \gamma^t\, w_{t-1} \big[\hat V_t(s_t) - \rho_t\, \hat Q_t(s_t, a_t)\big].$$

Averaged over the doctor's choice of $a_t$, the product $\rho_t \hat Q_t(s_t, a_t)$ is exactly $\hat V_t(s_t)$. So each bracket has mean 0, whatever the model says, provided that it was not fitted to these same episodes. And if the model is good, the large weights multiply small surprises where they used to multiply whole rewards.
"""

# %% exercise [markdown] name="doubly_robust_terms" points=4 minutes=14 optional=true
r"""
The doubly robust estimator

Return $x_{\text{doubly robust}}$ for each episode. `q[t, s, a]` is $\hat Q_t(s,a)$, for $t$ from 0 to $T - 1$, and `policy` is the target policy. The state in which an episode ends is worth 0.
"""


# %% solution
def doubly_robust_terms(
    states: np.ndarray,
    actions: np.ndarray,
    rewards: np.ndarray,
    weights: np.ndarray,
    policy: np.ndarray,
    q: np.ndarray,
    gamma: float,
) -> np.ndarray:
    """states: (M, T + 1). actions, rewards, weights: (M, T). policy: (S, A). q: (T, S, A).

    Return one term for each episode, (M,).
    """
    # BEGIN SOLUTION
    t = np.arange(len(q))
    v = np.zeros(states.shape)  # along each episode; the last column stays 0
    v[:, :-1] = (policy * q).sum(axis=2)[t, states[:, :-1]]
    deltas = rewards + gamma * v[:, 1:] - q[t, states[:, :-1], actions]
    return v[:, 0] + per_decision_terms(weights, deltas, gamma)
    # END SOLUTION


# %% hints [markdown]
r"""
??? There are too many indices
Loop over $t$, and treat all the episodes at once. Then `q[t, states[:, t], actions[:, t]]` has shape `(M,)`.
??? An index is out of bounds in the last step
There is no table for $t = T$. Give your array of state values one more row, of zeros.
??? I would like an outline
Make $\hat V$, of shape `(T + 1, S)`. Start each episode's term at $\hat V_0(s_0)$. For each $t$, form $\delta_t$, and add it with the factor $\gamma^t w_t$.
"""

# %% demo
if solved(
    "importance_weights",
    "ordinary_terms",
    "weighted_estimate",
    "per_decision_terms",
    "doubly_robust_terms",
):
    offline.explore_estimators(
        importance_weights,
        ordinary_terms,
        weighted_estimate,
        per_decision_terms,
        doubly_robust_terms,
    )

# %% [markdown]
r"""
The histograms show 600 logs, with anything beyond the edges in the outermost bars, and the biases and standard deviations beside them are exact. Our model is a gloomy one: it has every chance of being well at 0.8 times the truth, and its own answer, the red line, would have us reject the proposal. Weighting each decision brings the standard deviation down from 1.84 to 1.03. The model's help halves that, and none of the model's bias comes with it.

Set the model's error to 0. Much of the spread remains, since even a perfect model is surprised by which patients get well, and those surprises are still weighted. Set it to 1, so that the model expects nobody ever to be well. The estimate is still unbiased, but is now noisier than with no model at all. Then go back to 0.2, add a sixth week, and see all four get worse: none of them lifts the curse. With only ten patients, the biased weighted estimate is the steadiest of the four, and in practice the ideas are combined.

Why "doubly"? Real doctors do not write down their probabilities, so $\pi_b$ has to be guessed too. For the second row below we wrongly suppose that they toss a fair coin.
"""

# %% demo
if solved("importance_weights", "doubly_robust_terms"):
    offline.print_robustness(importance_weights, doubly_robust_terms)

# %% [markdown]
r"""
If the model is right, $\delta_t$ has mean 0 whatever has happened up to and including the action $a_t$. A weight depends on nothing later, so even a wrong one leaves that mean at 0. If the weights are right, they correct any model. The estimator can be biased only when *both* are wrong.

All four estimators suppose that the recorded state holds everything on which the doctor's choice depended. If something unrecorded sways both the choice and the outcome, it is a **confounder**. Counting how often each action was taken in each state then gives the wrong ratios, and a model fitted to such records credits the action with the confounder's effects.

## Choosing a policy

Now for the second question, and a larger world. Forklifts cross a yard to a loading bay, the exit marked 0. Each move costs 1, one move in five slips sideways, and going over the edge of the quay, into the water, costs 50. As in lesson 5, an exit's number is collected by the next action, whichever it is. The discount is $\gamma = 0.95$. The drivers are often hasty, sometimes careful and now and then erratic; on the map, the larger an arrowhead, the likelier the move. We have the log of twenty of their trips, and must program a driverless forklift without a single test drive.
"""

# %% demo
offline.show_yard()
log, _ = drive(trips=20, rng=np.random.default_rng(0))

# %% [markdown]
r"""
This looks easy. Q-learning is off-policy: it can learn from anybody's transitions, and needs no ratios. So replay the log to it again and again. With shrinking step sizes each entry settles at the mean of its targets, and we can save time by going straight to that mean:

$$Q_{k+1}(s,a) = \frac{1}{N(s,a)} \sum_{i:\ (s_i, a_i) = (s,a)} y_i, \qquad y_i = \begin{cases} r_i & \text{if transition } i \text{ terminated,} \\ r_i + \gamma \max_{a'} Q_k(s'_i, a') & \text{otherwise.} \end{cases}$$

$N(s,a)$ counts the pair's transitions in the log. This is lesson 5's sweep with the log in place of the model, and is known as **fitted Q iteration**.
"""

# %% exercise [markdown] name="logged_sweep" points=3 minutes=10 core=true
r"""
A sweep through the log

Return $Q_{k+1}$ as a new array, with every target computed from the old table. A pair that is not in the log keeps its old value, as it would in Q-learning.

`log` has five arrays of one length, with an entry for each transition: `log.states`, `log.actions`, `log.rewards`, `log.next_states` and `log.terminated`.
"""


# %% solution
def logged_sweep(q: np.ndarray, log: Log, gamma: float) -> np.ndarray:
    """q: floats, (S, A). Return the next table, (S, A)."""
    # BEGIN SOLUTION
    targets = log.rewards + gamma * ~log.terminated * q.max(axis=1)[log.next_states]
    totals, counts = np.zeros(q.shape), np.zeros(q.shape)
    np.add.at(totals, (log.states, log.actions), targets)
    np.add.at(counts, (log.states, log.actions), 1)
    return np.where(counts > 0, totals / np.maximum(counts, 1), q)
    # END SOLUTION


# %% hints [markdown]
r"""
??? Only one of a pair's transitions counts
With arrays as indices, `totals[s, a] += y` adds only once to an entry that is named several times. Use a loop, or `np.add.at`.
??? I would like an outline
Compute all the targets. Fill one table with their sums and another with their counts. Divide where the count is positive, and take the old value elsewhere.
"""

# %% [markdown]
r"""
**Predict.** We start from a table of zeros and sweep 50 times. Will its greedy policy do better than the drivers?

??? Answer
It does much worse. Every action that was tried has a cost, and every action that was not is still worth 0.
"""

# %% demo
if solved("logged_sweep"):
    offline.show_table(logged_sweep, log)

# %% [markdown]
r"""
On the left, each cell shows how often each of its four actions was tried. On the right is the highest value in each cell. The table *promises* the value of the start, and the title sets that beside what its greedy policy really earns. Wherever there is a red 0 on the left, the cell is worth 0, and its arrows point the way that nobody went. Even the water looks harmless, because not every action has been tried in it. The damage does not stay there. The maximum in the target carries those zeros back into well-tried actions, until the table promises a trip that costs less than the five moves to the bay.

In lesson 6 this was a virtue, and we called it optimism. The agent went to the action that it overrated, tried it, and was corrected. Offline, the correction never comes. Nor is the fault only in our choice of zeros. A network gives *some* value to every action that it has never seen, and the maximum seeks out those where the guess is too high. This is called **extrapolation error**.

## Pessimism

An agent that can explore should give the unknown the benefit of the doubt. An agent that cannot should do the opposite. The error in a mean of $N$ targets shrinks like $1/\sqrt{N}$, so subtract a penalty of that size:

$$Q_{k+1}(s,a) = \begin{cases} \max\Big(\bar y(s,a) - \dfrac{c}{\sqrt{N(s,a)}},\ Q_{\min}\Big) & \text{if } N(s,a) > 0, \\ Q_{\min} & \text{otherwise.} \end{cases}$$

Here $\bar y$ is the mean of the pair's targets, and $c \ge 0$ sets the penalty's size. The **floor** $Q_{\min}$ is the worst that any action can be worth, which in the yard is $-50$. If $c$ is large enough to cover the errors, the table at which the sweeps settle is a *lower* bound on what its greedy policy earns. Now take any rival policy whose routes the log covers well. Its penalties are small, so the table promises nearly its true worth for following it. The greedy policy is promised at least as much, and that promise is kept. So it does nearly as well as any such rival, whatever else the log has missed.
"""

# %% exercise [markdown] name="pessimistic_sweep" points=3 minutes=7 core=true
r"""
Doubt what you have seldom seen

Return $Q_{k+1}$ by this rule, as a new array. `penalty` is $c$, which may be 0, and `floor` is $Q_{\min}$.
"""


# %% solution
def pessimistic_sweep(
    q: np.ndarray, log: Log, gamma: float, penalty: float, floor: float
) -> np.ndarray:
    """q: floats, (S, A). Return the next table, (S, A)."""
    # BEGIN SOLUTION
    counts = np.zeros(q.shape)
    np.add.at(counts, (log.states, log.actions), 1)
    lowered = logged_sweep(q, log, gamma) - penalty / np.sqrt(np.maximum(counts, 1))
    return np.where(counts > 0, np.maximum(lowered, floor), floor)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Your `logged_sweep` gives $\bar y$ for every pair in the log. You need the counts once more.
??? I get nan, or a warning
With a count of 0 and no penalty, $c/\sqrt{N}$ is $0/0$. Keep the untried pairs out of the division.
"""

# %% demo
if solved("logged_sweep", "pessimistic_sweep"):
    offline.explore_pessimism(pessimistic_sweep, log)

# %% [markdown]
r"""
With $c = 0$ only the floor is at work, and the policy keeps to actions that were tried. That is a great improvement, but it still promises $-7.4$, more than any policy can earn, and delivers $-12.8$. Look along the quay. From $(4,2)$ and $(5,2)$ the drivers went East seven times and never once slipped in, so the table thinks that stretch safe. And in $(6,3)$, just above the bay, the arrow points West: one driver tried that, once, and slipped into the bay. An action that was tried a few times, and was lucky, is nearly as dangerous as one never tried.

Raise $c$ to 3. The policy now earns $-8.3$, close to the optimum and far better than the drivers from whom it learned, and it promises less than it delivers. At 10 it cares more for familiar actions than for good ones. At 50 nearly every entry is on the floor, and there is little left to choose by.

## Staying close to the log

There is another way to avoid untried actions: never ask about them. The simplest offline learner is a **clone**, which takes each action as often as the log did (appendix A2). It is safe, and it copies every bad habit. We would like to lean towards the better of the logged actions without straying far. So in each state, maximise the advantage over the behaviour policy, less a charge for differing from it:

$$\sum_a \pi(a \mid s)\, A^{\pi_b}(s,a) - \tau\, D_{\mathrm{KL}}\big(\pi(\cdot \mid s) \,\Vert\, \pi_b(\cdot \mid s)\big).$$

The advantage is $A^{\pi_b} = Q^{\pi_b} - V^{\pi_b}$, and the temperature $\tau$ sets the charge. A natural guess at the best policy is to start from the drivers' probabilities, and favour the better actions as lesson 6's Boltzmann policy does:

$$\pi^+(a \mid s) = \frac{1}{Z(s)}\, \pi_b(a \mid s)\, \exp\big(A^{\pi_b}(s,a)/\tau\big),$$

where $Z(s)$ makes the probabilities sum to 1. To test the guess, solve for the advantage, $A^{\pi_b} = \tau \log Z + \tau \log(\pi^+ / \pi_b)$, and put that into the objective. The behaviour policy cancels, and leaves

$$\tau \log Z + \tau \sum_a \pi \log \frac{\pi^+}{\pi_b} - \tau \sum_a \pi \log \frac{\pi}{\pi_b} = \tau \log Z - \tau\, D_{\mathrm{KL}}(\pi \,\Vert\, \pi^+).$$

A divergence is least when its two distributions are equal, so the best policy is indeed $\pi^+$. An action that the drivers never take keeps the probability 0.

We need not even know $\pi_b$, because the logged actions are draws from it: counting them supplies that factor. So clone the log, but let step $i$ count $u_i$ times:

$$u_i = \min\big(\exp(\hat A_i/\tau),\ u_{\max}\big), \qquad \hat A_i = G_i - \hat V(s_i).$$

$G_i$ is the return from that step onwards, $\hat V(s)$ is the mean of the returns from $s$, and the cap keeps one step from drowning out the others. This is **advantage-weighted regression** (AWR). A network would be trained to maximise $\sum_i u_i \log \pi_\theta(a_i \mid s_i)$. For a table, the maximum is at each action's share of its state's total weight.
"""

# %% exercise [markdown] name="advantage_weighted_policy" points=3 minutes=10 optional=true
r"""
Clone the better steps

Entry `i` of the three arrays is one logged step. Return the policy in which $\pi(a \mid s)$ is the sum of the $u_i$ of the steps that took $a$ in $s$, divided by the sum for all the steps in $s$. `cap` is $u_{\max}$. In a state that is not in the log, make all actions equally likely. You may suppose that every $\hat A_i/\tau$ lies between $-100$ and 100, so that no exponential overflows or rounds to 0.
"""


# %% solution
def advantage_weighted_policy(
    states: np.ndarray,
    actions: np.ndarray,
    advantages: np.ndarray,
    tau: float,
    cap: float,
    n_states: int,
    n_actions: int,
) -> np.ndarray:
    """states, actions, advantages: (N,). Return a policy, (n_states, n_actions)."""
    # BEGIN SOLUTION
    u = np.minimum(np.exp(advantages / tau), cap)
    totals = np.zeros((n_states, n_actions))
    np.add.at(totals, (states, actions), u)
    totals[totals.sum(axis=1) == 0] = 1
    return totals / totals.sum(axis=1, keepdims=True)
    # END SOLUTION


# %% hints [markdown]
r"""
??? Where does the behaviour policy come in?
An action that was taken three times as often has three times as many terms in its sum. So add the weights up; do not average them.
??? Some rows are nan
Those states have no weight at all. Fill their rows with equal numbers before you divide.
"""

# %% demo
if solved("logged_sweep", "pessimistic_sweep", "advantage_weighted_policy"):
    offline.show_contest(logged_sweep, pessimistic_sweep, advantage_weighted_policy)

# %% [markdown]
r"""
Each line is the median over 16 logs, in a band from quartile to quartile, and every policy is scored exactly. Plain Q iteration is still far worse than the drivers after a hundred trips, since a few untried actions are enough to mislead it. With the floor it beats them, narrowly at first, and climbs towards the optimum as the log grows. With the penalty too it gets there sooner.

The clone earns about what the drivers do, however many trips it sees. AWR does better, but levels off well short of the optimum. Its advantages are those of the *drivers*, so it makes only one cautious step of policy improvement. And since it exponentiates single returns, not their mean, it gives credit for luck as well as for skill. In exchange, it is as simple and stable as supervised learning, and never evaluates an action outside the log. Had the drivers been experts, the clone would have been hard to beat.

One difficulty is hidden by our figures. We chose $c$ and $\tau$ with the true returns in front of us. A real offline learner has no such figure. It must compare its candidates by off-policy evaluation, with all the variance that you met in the clinic.
"""

# %% question [markdown] name="trusting_the_log" points=3 minutes=10
r"""
Three reports

Each of these reports reaches your desk. Say what is wrong with its reasoning, and whether a far larger log of the same kind would put it right.

1. "We scored 500 treatment rules by ordinary importance sampling on our 100 records. The best scored 4.9, and as the estimator is unbiased, that is what we expect it to earn."
2. "Our doctors never give the drug to a patient who is well. We scored a rule that always does so, and its ordinary estimate was low, so the rule is bad."
3. "Our doctors give the drug mostly to patients who *look* frail, which the records do not mention. We counted how often they give it to the ill and to the well, and used that as $\pi_b$. The estimates show that the drug does harm."
"""

# %% answer [markdown]
r"""
(1) Each estimate is unbiased, but the largest of 500 noisy estimates is not: the winner is mostly the rule that gave huge weights to a few lucky records, as with the maximum in lesson 7. It should be scored again on records that played no part in choosing it. A far larger log would help, as the noise shrinks. (2) Coverage fails. Every record in which the doctor sees a well patient gets the weight 0, and the traces that the rule would produce from there never occur, so their share of the return is simply missing. The low estimate says nothing about the rule, and no number of such records will. (3) The ratio needs the probability with which the action was really chosen, and that depended on frailty, which also affects the outcome. Those who got the drug were frailer than those who did not, and weights that depend only on the recorded state do not undo this, so the drug is blamed for their frailty. This is a bias, and a larger log only measures it more precisely. Frailty is a confounder: it must be recorded, or the treatment chosen at random.
??? Mark scheme
- 1 point: choosing the maximum of noisy estimates biases it upwards, although each is unbiased; more data (or fresh data) helps. Accept that more data only shrinks this bias, and does not remove it.
- 1 point: the behaviour policy does not cover the rule's actions, so the estimator is not unbiased for it; more data does not help.
- 1 point: a hidden cause of both the action and the outcome makes the counted probabilities the wrong ones (the word "confounding" is not needed); more data does not help.
"""

# %% [markdown]
r"""
## Summary

A log can speak for a policy that did not make it, if each episode is weighted by the product of its importance ratios. The ordinary estimate is unbiased, but its variance can grow exponentially with the horizon. Dividing by the sum of the weights trades a passing bias for much less variance. Weighting each decision, and weighting only a model's surprises, usually reduce the variance with no bias at all. The effective sample size warns when a few episodes carry all the weight.

Choosing a policy is harder than judging one, because the choice seeks out errors. Q-learning on a fixed log prefers the actions that it knows least about, and nothing corrects it. Pessimism lowers a value by as much as it might be wrong, and advantage-weighted regression imitates the better part of the log. Both can beat the policy that made the data. Neither can find what the log never shows.

**Further reading.** Sutton and Barto, §5.5 and §5.9, for ordinary, weighted and per-decision importance sampling; the last is from Precup, Sutton and Singh, "Eligibility traces for off-policy policy evaluation" (2000). Liu, Bacon and Brunskill, "Understanding the curse of horizon in off-policy evaluation via conditional importance sampling" (2020), show that it need not lower the variance. For estimators that weight states in place of whole traces, see Liu, Li, Tang and Zhou, "Breaking the curse of horizon" (2018). The effective sample size is from Kong, "A note on importance sampling using standardized weights" (1992). Our doubly robust estimator unrolls the recursion of Jiang and Li, "Doubly robust off-policy value evaluation for reinforcement learning" (2016); Thomas and Brunskill, "Data-efficient off-policy policy evaluation for reinforcement learning" (2016), give it a weighted form.

Extrapolation error is from Fujimoto, Meger and Precup, "Off-policy deep reinforcement learning without exploration" (2019). Our pessimistic sweep is a simplified form of that in Rashidinejad and others, "Bridging offline reinforcement learning and imitation learning: a tale of pessimism" (2021). AWR is from Peng and others, "Advantage-weighted regression" (2019), whose program steadies $\hat A_i$ with lesson 10's $\lambda$. For a survey, see Levine and others, "Offline reinforcement learning" (2020).
"""
