# %% [markdown]
r"""
# 2. The REINFORCE trick

A robot is learning shuffleboard. It slides a puck down a long table, and a referee calls out the points: 1, 2 or 3 for the three zones at the far end, and nothing if the puck stops short or falls off. The robot chooses how far to aim, but its arm is unsteady, and nobody has told it where the zones are. All it learns from a slide is where the puck stopped and what the referee said. How should it change its aim?

The referee never says "a little further". Yet from the points alone, the robot can estimate the *gradient* of its expected points, and climb it. In this lesson you will derive that estimate, hold it against the exact answer, and remove much of its noise. There are no states and no sequences of decisions yet. When they arrive, the same few lines become the policy gradient methods of lessons 9 and 10.

*About two hours. Builds on lesson 1, and on derivatives up to the chain rule.*
"""

# %% given name="setup"
from collections.abc import Callable

import numpy as np

from rl_helpers import check, solved
from rl_helpers.figures import score_function
from rl_helpers.shuffleboard import Shuffleboard

ArrayFunction = Callable[[np.ndarray], np.ndarray]

# %% [markdown]
r"""
## The objective

Suppose that the puck stops at $x \sim \mathcal{N}(\mu, \sigma^2)$, where $\mu$ is the aim and $\sigma$ the unsteadiness, and earns $f(x)$ points. For now, let the robot adjust both: it can aim further, and it can stiffen or loosen its arm. Collect whatever it can adjust in a vector of **parameters** $\theta$, here $(\mu, \sigma)$, and write $p_\theta$ for the distribution that they give. The **objective** is the expected number of points,

$$J(\theta) = \mathbb{E}_{x \sim p_\theta}\big[f(x)\big],$$

and we want the $\theta$ that makes it largest. (From here on, one small letter serves for a random variable and for its outcomes.) We, unlike the robot, may look at the table. What does $J$ look like?
"""

# %% demo
score_function.show_table(Shuffleboard())

# %% [markdown]
r"""
On the left, $f$ is a staircase: wherever it has a slope at all, the slope is zero. On the right, its expectation is smooth, because a small change of aim moves a small amount of probability across each line. Randomness has turned the staircase into a hill. The top of the hill depends on the arm: with $\sigma = 0.5$ the best aim is 5.2 m, short of the middle of the best zone, since a puck that goes too far loses everything.

## Climbing a hill

Suppose for a moment that we knew the **gradient** $\nabla_\theta J$, the vector of the partial derivatives $\partial J / \partial \theta_i$. A small change $\Delta$ in the parameters changes the objective by about $\nabla_\theta J \cdot \Delta$. Among all changes of a given length, this product is largest when $\Delta$ points along the gradient. **Gradient ascent** takes that direction again and again:

$$\theta \leftarrow \theta + \alpha\, \nabla_\theta J(\theta).$$

The arrow means that the right-hand side becomes the new $\theta$. The number $\alpha > 0$ is the **step size**, or learning rate. Near a top the ground levels out and the steps shrink by themselves, which tells us when to stop.

> **Reading the notes.** This is Algorithm 2 of Moerland's notes. They write $\eta$ for the step size, and list a threshold $\epsilon$ without saying how it is used. Here it is `tol`.
"""

# %% exercise [markdown] name="gradient_ascent" points=3 minutes=10 core=true
r"""
Gradient ascent

`gradient(theta)` returns $\nabla_\theta J(\theta)$. Climb from the given `theta`, and return the whole path, one point to a row. Stop after the first step whose Euclidean length, $\lVert \alpha\, \nabla_\theta J \rVert$, is less than `tol`, or after `max_steps` steps if that comes sooner. The path includes the start and the result of the last step.
"""


# %% solution
def gradient_ascent(
    gradient: ArrayFunction, theta: np.ndarray, alpha: float, tol: float, max_steps: int
) -> np.ndarray:
    """theta: floats, (D,). Return the path, (k + 1, D), where k steps were taken."""
    # BEGIN SOLUTION
    path = [theta]
    for _ in range(max_steps):
        step = alpha * gradient(path[-1])
        path.append(path[-1] + step)
        if np.linalg.norm(step) < tol:
            break
    return np.array(path)
    # END SOLUTION


# %% hints [markdown]
r"""
??? All the rows of my path are the same
`theta += step` changes an array in place, so a list of them holds one array many times. `theta = theta + step` makes a new one.
??? I would like an outline
Begin a list with the start. Up to `max_steps` times: compute the step at the latest point, append the new point, and leave the loop if `np.linalg.norm` of the step is below `tol`.
"""

# %% demo
if solved("gradient_ascent"):
    score_function.show_ascents(gradient_ascent)

# %% [markdown]
r"""
These are the contours of $J(\theta) = -\tfrac12 (\theta_1 - 2)^2 - 2 (\theta_2 - 1)^2$, with a star on its top. Small steps cross the contours at right angles and take a long time. Larger ones overshoot the ridge but arrive much sooner. A little larger still, and each overshoot is worse than the last.

On a quadratic hill we can see exactly why. The derivative by $\theta_2$ is $-4(\theta_2 - 1)$, so a step multiplies the error $\theta_2 - 1$ by $1 - 4\alpha$, and $k$ steps multiply it by $(1 - 4\alpha)^k$. That shrinks only if $\alpha < 0.5$. The error in $\theta_1$ is multiplied by $1 - \alpha$, so it would be glad of larger steps, and cannot have them. The most sharply curved direction limits the step size, and the flattest then sets the pace. On a landscape with several hills there is a second limitation: ascent finds a top, but it need not be the highest.

## A gradient from samples

The robot does not know $\nabla_\theta J$. What it can do is estimate an expectation, by sampling and averaging. Is the gradient an expectation? Take a discrete $x$ first. The points $f(x)$ do not depend on $\theta$, so

$$\nabla_\theta J = \nabla_\theta \sum_x p_\theta(x)\, f(x) = \sum_x f(x)\, \nabla_\theta\, p_\theta(x).$$

This sum is not yet of any use. An average over samples weights each $x$ by its probability, and there is no factor $p_\theta(x)$ here to play that part. So we put one in. By the chain rule $\nabla \log p = \nabla p / p$, that is,

$$\nabla_\theta\, p_\theta(x) = p_\theta(x)\, \nabla_\theta \log p_\theta(x),$$

and substituting this gives

$$\nabla_\theta J = \sum_x p_\theta(x)\, f(x)\, \nabla_\theta \log p_\theta(x) = \mathbb{E}_{x \sim p_\theta}\big[f(x)\, \nabla_\theta \log p_\theta(x)\big].$$

This is the **REINFORCE trick**, named after the algorithm that lesson 9 builds on it. It is also called the log-derivative trick or the likelihood-ratio method. For a density, the sums become integrals. We have assumed that $p_\theta(x)$ is smooth in $\theta$, that the set of possible $x$ does not move with $\theta$, and that the gradient may pass inside the sum or integral. All three hold for a softmax, and for a normal distribution unless $f$ grows wildly.

The vector $\nabla_\theta \log p_\theta(x)$ is called the **score** of $x$. (The name comes from statistics, and has nothing to do with the referee.) It is the direction in which to change the parameters to make this particular $x$ more likely. Draw $N$ samples from $p_\theta$, and we have the **score-function estimator**

$$\hat g = \frac1N \sum_{i=1}^N f(x_i)\, \nabla_\theta \log p_\theta(x_i).$$

Like lesson 1's Monte Carlo estimate, it is unbiased: its expectation is the true gradient, even when $N = 1$. And it asks very little. We differentiate only our own distribution, which we know. Of $f$ we need only the values at the samples.
"""

# %% exercise [markdown] name="coin_estimates_by_hand" points=1 minutes=5
r"""
The smallest example

A bent coin shows heads with probability $\theta$, so $p_\theta(\text{heads}) = \theta$ and $p_\theta(\text{tails}) = 1 - \theta$. Heads pays 11 and tails pays 4. At $\theta = 0.25$, we toss it once. To three decimal places, what is $\hat g$ if it shows heads, what is $\hat g$ if it shows tails, and what is the expectation of $\hat g$? Compare the last with the derivative of $J(\theta)$, which you can write down directly.
"""


# %% solution
def coin_estimates_by_hand() -> tuple[float, float, float]:
    """Return the estimate after heads, the estimate after tails, and its expectation."""
    # BEGIN SOLUTION
    heads = 11 * (1 / 0.25)
    tails = 4 * (-1 / 0.75)
    return heads, tails, 0.25 * heads + 0.75 * tails
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
The two scores are the derivatives of $\log \theta$ and of $\log(1 - \theta)$. One of them is negative.
"""

# %% [markdown]
r"""
Neither estimate is anywhere near the truth, and the more common one has the wrong sign. Only their average is right. Keep that in mind whenever you read "unbiased".

## The score of a normal distribution

Taking the logarithm of lesson 1's normal density gives

$$\log p_\theta(x) = -\frac{(x - \mu)^2}{2\sigma^2} - \log \sigma - \tfrac12 \log 2\pi.$$

Only the first term contains $\mu$, and its derivative is

$$\frac{\partial \log p_\theta(x)}{\partial \mu} = \frac{x - \mu}{\sigma^2}.$$

To make a sample more likely, move the mean towards it.
"""

# %% exercise [markdown] name="normal_score" points=2 minutes=8 core=true
r"""
The normal score

Derive $\partial \log p_\theta(x) / \partial \sigma$ on paper. Then return both components of the score, with one row for each sample: the derivative by $\mu$ in column 0, and by $\sigma$ in column 1. The argument `std` is $\sigma$, not $\sigma^2$.
"""


# %% solution
def normal_score(x: np.ndarray, mean: float, std: float) -> np.ndarray:
    """x: (N,). Return the scores, (N, 2)."""
    # BEGIN SOLUTION
    by_mean = (x - mean) / std**2
    by_std = (x - mean) ** 2 / std**3 - 1 / std
    return np.stack([by_mean, by_std], axis=1)
    # END SOLUTION


# %% hints [markdown]
r"""
??? My second column is wrong
Two of the three terms contain $\sigma$. Write the first as $-\tfrac12 (x - \mu)^2\, \sigma^{-2}$ before you differentiate it.
??? My result has shape (2, N)
`np.stack([a, b], axis=1)` makes two vectors into columns.
"""

# %% demo
if solved("normal_score"):
    score_function.show_normal_scores(normal_score, mean=3.0, std=0.5)

# %% [markdown]
r"""
On the left, a sample pulls the mean towards itself: the further away it is, the harder it pulls. On the right, a sample within one standard deviation of the mean asks for a narrower bell, and a sample outside asks for a wider one. The estimator is a vote among these requests, in which $f(x_i)$ is the weight of sample $i$.
"""

# %% exercise [markdown] name="score_function_gradient" points=2 minutes=4 core=true
r"""
The estimator

Return $\hat g$. Entry `i` of `values` is $f(x_i)$, and row `i` of `scores` is the score of $x_i$. The function need not know which distribution they came from.
"""


# %% solution
def score_function_gradient(values: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """values: (N,). scores: (N, D). Return the estimate, (D,)."""
    # BEGIN SOLUTION
    return (values[:, None] * scores).mean(axis=0)
    # END SOLUTION


# %% hints [markdown]
r"""
??? The shapes do not fit
Each *row* of `scores` is multiplied by one value. `values[:, None]` has shape `(N, 1)`, which broadcasts along the rows.
"""

# %% [markdown]
r"""
Gradient ascent with an estimate in place of the gradient is **stochastic gradient ascent**. In the widget, each update draws $N$ fresh slides and moves $\mu$ and $\sigma$ by $0.1\,\hat g$. We keep the aim between 0.5 and 7.5 m, and $\sigma$ between 0.3 and 2.

**Predict.** A generous referee adds a bonus of 10 points to every slide, wherever it stops. What does that do to the true gradient? And to the robot's learning?

??? Answer
It adds a constant to $J$, so the true gradient is unchanged. But now every sample pushes hard, the bad ones almost as hard as the good, and the density lurches towards wherever most of them happened to fall. Try it below.
"""

# %% demo
if solved("normal_score", "score_function_gradient"):
    score_function.explore_pushes(normal_score, score_function_gradient)

# %% [markdown]
r"""
Step through the updates with no bonus. The upper panel shows a batch, and the lower one what it does to the density. Each sample pushes the density up at its own position, with a force $f(x)$. A density must integrate to 1, so it cannot rise everywhere: it moves towards the hardest pushes, and narrows once it has found the best zone. With a bonus of $-3$ no sample pushes up at all. The bad ones push *down*, and the density escapes to where it is pushed least, which is again the best zone.

Now set the bonus to 10 and try a few seeds. With 16 samples in a batch, the robot is usually still lost after 40 updates. Before we mend that, let us make sure that the estimator is right, and measure its noise.

## Holding the estimate against the truth

Noise hides bugs: a wrong estimator and a right one both return a jumble of numbers. The remedy, here and throughout the course, is a problem so small that we can list every outcome. So give the robot $K$ buttons, each with a fixed payoff, and let it press button $x$ with a probability given by lesson 1's softmax. The parameters are the $K$ logits:

$$p_\theta(x) = \frac{e^{\theta_x}}{\sum_j e^{\theta_j}}, \qquad \log p_\theta(x) = \theta_x - \log \sum_j e^{\theta_j}.$$
"""


# %% given name="softmax"
def softmax(logits: np.ndarray) -> np.ndarray:
    """Probabilities, (K,), from logits, (K,)."""
    weights = np.exp(logits - np.max(logits))
    return weights / weights.sum()


# %% exercise [markdown] name="logit_score" points=2 minutes=8
r"""
The softmax score

Derive $\partial \log p_\theta(x) / \partial \theta_k$ on paper, once for $k = x$ and once for $k \ne x$. Return the score of each sampled button as a row. Buttons are numbered from 0, and may occur in `x` more than once. Use the `softmax` above, since the logits may be large.
"""


# %% solution
def logit_score(x: np.ndarray, logits: np.ndarray) -> np.ndarray:
    """x: integers, (N,). logits: (K,). Return the scores, (N, K)."""
    # BEGIN SOLUTION
    chosen = np.eye(len(logits))[x]
    return chosen - softmax(logits)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I cannot differentiate the second term
By the chain rule it gives $e^{\theta_k} / \sum_j e^{\theta_j}$, which has a shorter name. It does so for every $k$, whichever button was pressed.
??? I have the formula, but not the array
Row `k` of `np.eye(K)` is the one-hot vector of button `k`, and an array of integers picks several rows at once.
"""

# %% demo
if solved("logit_score"):
    logits = np.log([0.4, 0.3, 0.2, 0.1])
    print(np.round(logit_score(np.arange(4), logits), 3))

# %% [markdown]
r"""
These are the scores of four buttons with probabilities 0.4, 0.3, 0.2 and 0.1. Each row is the button's one-hot vector less the probabilities. So a press raises its own logit and lowers all the others, and the rarest button has the largest score.

With every outcome listed we need no samples: the expectation $\mathbb{E}\big[f(x)\, \nabla_\theta \log p_\theta(x)\big]$ is a sum of $K$ terms. Computing it in this way is called **enumeration**.
"""

# %% exercise [markdown] name="enumerated_gradient" points=2 minutes=6
r"""
Right for equal logits

This function is meant to return the exact $\nabla_\theta J$ for a softmax, where `payoffs[x]` is $f(x)$. Its author tested it with equal logits, and it passed. Work out why, and write a version that is right for all logits.

```python
def enumerated_gradient(logits, payoffs):
    every_button = np.arange(len(logits))
    return score_function_gradient(payoffs, logit_score(every_button, logits))
```
"""


# %% solution
def enumerated_gradient(logits: np.ndarray, payoffs: np.ndarray) -> np.ndarray:
    """logits, payoffs: (K,). Return the exact gradient of the expected payoff, (K,)."""
    # BEGIN SOLUTION
    scores = logit_score(np.arange(len(logits)), logits)
    return (softmax(logits) * payoffs) @ scores
    # END SOLUTION


# %% hints [markdown]
r"""
??? It looks right to me
A plain average is right for samples, because likely outcomes turn up in it more often. How often does each button turn up in `every_button`?
"""

# %% [markdown]
r"""
For a second opinion that owes nothing to the trick, nudge one logit at a time by a small amount, first up and then down, and divide the difference in $J$ by the difference in the logit. Such **finite differences** need the exact $J$, twice for each parameter, so they are no way to learn. They are the standard way to test a gradient.
"""

# %% demo
if solved("logit_score", "score_function_gradient", "enumerated_gradient"):
    logits, payoffs, nudge = np.log([0.4, 0.3, 0.2, 0.1]), np.array([2.0, 4.0, 7.0, 6.0]), 1e-5
    exact = enumerated_gradient(logits, payoffs)
    changes = [(softmax(logits + d) - softmax(logits - d)) @ payoffs for d in nudge * np.eye(4)]
    print("enumeration:       ", np.round(exact, 6) + 0)
    print("finite differences:", np.round(np.array(changes) / (2 * nudge), 6) + 0)

    x = np.random.default_rng(0).choice(4, size=30_000, p=softmax(logits))
    scores = np.asarray(logit_score(x, logits))
    score_function.show_convergence(payoffs[x], scores, score_function_gradient, exact)

# %% [markdown]
r"""
The two exact methods agree, and the sampled estimate settles on their answer. The buttons pay 2, 4, 7 and 6, so $J = 4$. Every payoff is positive, and every press pushes its own logit up; yet logit 0 has a negative derivative and logit 1 has none. Carrying out the sum shows why. Logit $k$ is raised by the presses of its own button, and lowered by every press:

$$\frac{\partial J}{\partial \theta_k} = p_\theta(k)\, f(k) - \sum_x p_\theta(x)\, f(x)\, p_\theta(k) = p_\theta(k)\,\big(f(k) - J\big).$$

A logit rises only if its button pays *more than the average*.

## How noisy is it?

The curves took more than a thousand samples to settle, and that was with only four buttons. Write $g(x) = f(x)\, \nabla_\theta \log p_\theta(x)$ for the estimate from one sample, whose mean is $\nabla_\theta J$. Then $\hat g$ is the average of $N$ independent draws of $g(x)$, and lesson 1 showed that such an average has $1/N$ of the variance of one draw. This holds for each component of the vector. Adding up the components' variances gives the **total variance**, the expected squared length of the error:

$$\mathbb{E}\,\lVert \hat g - \nabla_\theta J \rVert^2 = \frac1N \sum_x p_\theta(x)\, \big\lVert g(x) - \nabla_\theta J \big\rVert^2.$$

The typical error is the root of this, and falls as $1/\sqrt N$. To halve it takes four times the samples.
"""

# %% exercise [markdown] name="estimator_variance" points=2 minutes=8
r"""
The variance, exactly

Return the total variance of $\hat g$ for a batch of $N$ = `n_samples` samples. The arrays list every *outcome* once: outcome `x` has probability `probs[x]`, value `values[x]` and score `scores[x]`.
"""


# %% solution
def estimator_variance(
    probs: np.ndarray, values: np.ndarray, scores: np.ndarray, n_samples: int
) -> float:
    """probs, values: (K,). scores: (K, D). Return a number."""
    # BEGIN SOLUTION
    g = values[:, None] * scores
    errors = g - probs @ g
    return probs @ (errors**2).sum(axis=1) / n_samples
    # END SOLUTION


# %% hints [markdown]
r"""
??? Can I use `np.var`?
It gives every row the same weight, and these outcomes are not equally likely.
??? I would like an outline
Make the `(K, D)` array whose rows are the $g(x)$. Their mean under `probs` is the gradient. Subtract it, take each row's squared length, and take the mean under `probs` again.
"""

# %% demo
if solved("logit_score", "estimator_variance"):
    probs, payoffs = np.array([0.4, 0.3, 0.2, 0.1]), np.array([2.0, 4.0, 7.0, 6.0])
    scores = np.asarray(logit_score(np.arange(4), np.log(probs)))
    for bonus in (0, 10, 100):
        variance = estimator_variance(probs, payoffs + bonus, scores, 1)
        print(f"bonus {bonus:3}: total variance {variance:7.1f}")

# %% [markdown]
r"""
Here is the generous referee's damage in numbers. A bonus of 100 changes nothing about which button is best, and the robot needs about 500 times as many samples for the same accuracy.

## A baseline

If adding a constant can do so much harm, subtracting one may do good. The licence to do so is that **the score has mean zero**. Run the trick backwards:

$$\mathbb{E}_{x \sim p_\theta}\big[\nabla_\theta \log p_\theta(x)\big] = \sum_x \nabla_\theta\, p_\theta(x) = \nabla_\theta \sum_x p_\theta(x) = \nabla_\theta 1 = 0.$$

So for any number $b$ that does not depend on the sample $x$,

$$\nabla_\theta J = \mathbb{E}_{x \sim p_\theta}\big[\big(f(x) - b\big)\, \nabla_\theta \log p_\theta(x)\big].$$

We call $b$ a **baseline**. Every choice gives the same mean, so we are free to choose by the variance.
"""

# %% demo
if solved("logit_score", "estimator_variance"):
    probs, payoffs = np.array([0.4, 0.3, 0.2, 0.1]), np.array([2.0, 4.0, 7.0, 6.0])
    scores = np.asarray(logit_score(np.arange(4), np.log(probs)))
    score_function.show_baselines(probs, payoffs, scores, estimator_variance)

# %% [markdown]
r"""
The variance is a parabola in $b$, and the average payoff $b = J$ is close to its lowest point. With that baseline, a sample pushes up if it did better than usual and down if it did worse, and any bonus cancels. Close to the lowest point is not quite on it, as the coin will show.
"""

# %% exercise [markdown] name="coin_baseline_by_hand" points=1 minutes=5
r"""
A baseline that removes all the noise

Return to the coin of @ex:coin_estimates_by_hand, at $\theta = 0.25$. With only two outcomes, there is a baseline for which heads and tails give the *same* estimate, so that the variance is zero. Find it.
"""


# %% solution
def coin_baseline_by_hand() -> float:
    """Return the baseline b."""
    # BEGIN SOLUTION
    return 0.75 * 11 + 0.25 * 4  # solves (11 - b) / 0.25 = -(4 - b) / 0.75
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Write both estimates with $f(x) - b$ in place of $f(x)$, and set them equal. The scores are as before.
"""

# %% [markdown]
r"""
In general, setting the parabola's slope to zero shows that the best baseline is an average of the payoffs too, but one that weights each outcome by its probability times the squared length of its score. Here it leans towards heads because that rare outcome has the large score, and makes most of the noise.

In practice one settles for $J$, which is simple to estimate from the batch itself. There is one trap. The batch's mean contains $f(x_i)$, so it does depend on the sample that it is subtracted from, and our proof does not apply. The cure, which goes beyond the lectures, is to compare each sample with the mean of the *others*:

$$b_i = \frac{1}{N-1} \sum_{j \ne i} f(x_j), \qquad \hat g = \frac1N \sum_{i=1}^N \big(f(x_i) - b_i\big)\, \nabla_\theta \log p_\theta(x_i).$$

The other samples are independent of $x_i$, so this **leave-one-out** estimator is unbiased.
"""

# %% exercise [markdown] name="leave_one_out_gradient" points=2 minutes=7 core=true
r"""
A baseline from the batch

Return the leave-one-out estimate. The arguments are those of `score_function_gradient`, and $N \ge 2$.
"""


# %% solution
def leave_one_out_gradient(values: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """values: (N,). scores: (N, D). Return the estimate, (D,)."""
    # BEGIN SOLUTION
    baselines = (values.sum() - values) / (len(values) - 1)
    return score_function_gradient(values - baselines, scores)
    # END SOLUTION


# %% hints [markdown]
r"""
??? Do I need a loop?
One is fine. But the sum of the others is the sum of all, less one's own.
"""

# %% [markdown]
r"""
How bad would the trap have been? If $\bar f$ is the batch's mean, a line of algebra gives $f(x_i) - \bar f = \frac{N-1}{N} \big(f(x_i) - b_i\big)$. So the plain mean only shrinks the estimate, by a factor that hardly matters in a large batch, and many programs use it. With one sample, it leaves nothing at all.

The robot now has everything that it needs.
"""

# %% exercise [markdown] name="learn_to_aim" points=3 minutes=10 core=true
r"""
Learn shuffleboard

Learn the aim $\mu$ by stochastic gradient ascent, starting from `mean`. This robot cannot steady its arm, so `std` stays fixed. In each of `updates` rounds, draw `n_samples` slides at the current aim with `rng`, ask the referee for their points with `f(x)`, and take a step of size `alpha` along the estimated derivative by $\mu$. Return the last aim.

The check uses several tables, with their zones in different places, and some referees add a large bonus. On each table your aim must earn at least 95% of the best aim's expected points, not counting the bonus.
"""


# %% solution
def learn_to_aim(
    f: ArrayFunction,
    mean: float,
    std: float,
    alpha: float,
    n_samples: int,
    updates: int,
    rng: np.random.Generator,
) -> float:
    """f maps positions, (N,), to points, (N,). Return the learned mean."""
    # BEGIN SOLUTION
    for _ in range(updates):
        x = rng.normal(mean, std, n_samples)
        gradient = leave_one_out_gradient(f(x), np.asarray(normal_score(x, mean, std)))
        mean = mean + alpha * gradient[0]
    return mean
    # END SOLUTION


# %% hints [markdown]
r"""
??? It learns on some tables and wanders off on others
Those others have a bonus. Which of your two estimators ignores one?
??? I would like an outline
In a loop: sample with `rng.normal`, which takes the standard deviation; compute the samples' scores; estimate the gradient; and add `alpha` times its first component to the mean.
"""

# %% demo
if solved("normal_score", "score_function_gradient", "learn_to_aim"):
    score_function.show_training(learn_to_aim, normal_score, score_function_gradient)

# %% [markdown]
r"""
The figure compares your learner with one that uses no baseline. Runs differ by chance, so each line is the median of 30 runs, and its band holds the middle half of them. With no bonus, both find the best aim within about 30 updates, without ever being told where the zones are. A bonus of 30 makes no difference to yours. Without a baseline, the estimate is as unbiased as ever, but its noise is far larger than the gradient. Most runs are thrown off the hill altogether, onto flat ground where nothing guides them back.

## When we can see inside $f$

So far $f$ has been a closed box. If it is a smooth function whose derivative $f'$ we know, there is another way. A normal sample is a standard one, stretched and shifted:

$$x = \mu + \sigma z, \quad z \sim \mathcal{N}(0, 1), \qquad \text{so} \qquad J(\theta) = \mathbb{E}_z\big[f(\mu + \sigma z)\big].$$

The parameters have moved out of the distribution and into the function. The weights in this expectation no longer depend on $\theta$, so the gradient passes straight inside, and the chain rule gives

$$\frac{\partial J}{\partial \mu} = \mathbb{E}_z\big[f'(x)\big], \qquad \frac{\partial J}{\partial \sigma} = \mathbb{E}_z\big[f'(x)\, z\big].$$

This is **reparameterisation**. We now have one method for parameters in the distribution, and one for parameters in the function. Sometimes they are in both, as they would be if the referee charged the robot for stiffening its arm. The product rule, applied to $p_\theta(x)\, f_\theta(x)$, then gives one term of each kind:

$$\nabla_\theta\, \mathbb{E}_{x \sim p_\theta}\big[f_\theta(x)\big] = \mathbb{E}_{x \sim p_\theta}\big[f_\theta(x)\, \nabla_\theta \log p_\theta(x) + \nabla_\theta f_\theta(x)\big].$$
"""

# %% exercise [markdown] name="reparameterised_gradient" points=2 minutes=6
r"""
Differentiate through the sample

Estimate $(\partial J / \partial \mu,\ \partial J / \partial \sigma)$ by averaging over the given standard normal draws `z`. The function `slope` is $f'$, and accepts an array.
"""


# %% solution
def reparameterised_gradient(
    slope: ArrayFunction, z: np.ndarray, mean: float, std: float
) -> np.ndarray:
    """z: (N,). Return the estimate, (2,)."""
    # BEGIN SOLUTION
    slopes = slope(mean + std * z)
    return np.array([slopes.mean(), (slopes * z).mean()])
    # END SOLUTION


# %% hints [markdown]
r"""
??? Both components are wrong
The slope is needed at the samples $x$, which you must first make from `z`.
"""

# %% [markdown]
r"""
To compare the methods, take $f(x) = x^2$. Then $J = \mu^2 + \sigma^2$, and the gradient is $(2\mu, 2\sigma)$. Each dot below is an estimate from ten samples at $\mu = 1.5$ and $\sigma = 0.5$, and the cross is the truth, $(3, 1)$.
"""

# %% demo
if solved(
    "normal_score", "score_function_gradient", "leave_one_out_gradient", "reparameterised_gradient"
):
    score_function.show_three_estimators(
        normal_score, score_function_gradient, leave_one_out_gradient, reparameterised_gradient
    )

# %% [markdown]
r"""
All three clouds have their mean at the cross. The baseline roughly halves the total variance, and reparameterisation cuts it much further: each sample now reports which way is uphill, where before that had to be inferred by comparing heights.

**Predict.** What does the reparameterised estimator return on the shuffleboard table?

??? Answer
Zero, every time, although the true gradient is not zero. The staircase is flat wherever a puck stops. All of its rise is in the jumps, which have no derivative, so moving the gradient inside the expectation was not allowed. The method needs a continuous $f$ whose slope we know, and a sample that moves smoothly with $\theta$, which rules out the buttons too. In reinforcement learning $f$ is the world, and we cannot differentiate that. Lesson 11 finds a way round, by learning a smooth stand-in for it, and appendix A7 applies this very estimator to the stand-in.
"""

# %% question [markdown] name="limits_of_the_trick" points=3 minutes=10
r"""
Three ways to break it

1. Slides are slow, so a colleague draws one large batch at the first aim. At every update they reuse its positions and points, and recompute the scores at the current aim. Which step of the derivation no longer holds?
2. Another colleague fits a very steady arm, $\sigma = 0.01$, and starts at $\mu = 3.5$, in the middle of the first zone. What will `learn_to_aim` do, and is the estimator to blame?
3. Let $x$ be uniform between 0 and $\theta$, with density $1/\theta$, and let $f(x) = x$. Compute $dJ/d\theta$ directly, and then by the trick. Why do they differ?
"""

# %% answer [markdown]
r"""
(1) The step from the expectation to the average over samples. An average over samples estimates the sum weighted by $p_\theta$ only if the samples come from the *current* $p_\theta$. After the first update they come from another distribution, so the estimate is biased. (2) Nothing: the nearest line is 50 standard deviations away, so every slide earns 1, each value equals its baseline, and the estimate is 0. The estimator is right, since $J$ itself is all but flat there. The robot can only learn about outcomes that it sometimes produces, so the noise is also its means of exploring. (3) $J = \theta/2$, so the derivative is $+1/2$. The score is $-1/\theta$, and the trick gives $-\mathbb{E}[x]/\theta = -1/2$. The range of $x$ moves with $\theta$: the trick sees the density thinning, but misses the new outcomes gained at the upper end.
??? Mark scheme
- 1 point: the samples must come from the current distribution for their average to estimate the expectation.
- 1 point: the aim stays where it is because all slides earn the same, and the true gradient is (almost) zero too.
- 1 point: $+1/2$ against $-1/2$, put down to the set of possible $x$ depending on $\theta$.
"""

# %% [markdown]
r"""
## Summary

Gradient ascent improves parameters by small steps along the gradient of an objective. When the objective is an expectation and the parameters are in the distribution, the identity $\nabla p = p\, \nabla \log p$ turns the gradient into an expectation too: the mean of $f(x)$ times the score of $x$. Samples estimate it without bias, and without any knowledge of $f$ beyond its values. The price is variance. Since the score has mean zero, we may subtract a baseline, and the average value is a good one. Where $f$ can be differentiated, reparameterisation is usually less noisy still.

Our robot made one decision and was paid at once. Lesson 3 turns to problems in which each decision changes the situation for the next. In lesson 9, $x$ will be a whole sequence of such decisions, and the trick will work as it stands. In appendix A8 it will be a language model's reply, with the same leave-one-out baseline. If you have not met supervised learning, appendix A1 can be taken at any time between now and lesson 8.

**Further reading.** Moerland's notes, §3 for the trick, §8 for gradient ascent, and §10.1.2 for baselines. Sutton and Barto, §2.8, which treats the buttons under the name of gradient bandits, and chapter 13.
"""
