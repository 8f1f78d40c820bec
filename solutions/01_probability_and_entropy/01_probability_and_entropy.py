# %% [markdown]
r"""
# 1. Probability and entropy

A driverless taxi waits at the station. One passenger in five wants the airport and pays £22. Three in ten want the suburbs and pay £13. The rest want the town centre and pay £7.40. What is the next passenger worth? How uncertain is the destination? And if the taxi has the odds wrong, how wrong is it?

Each of these questions has a number for an answer: an expectation, an entropy and a divergence. An agent needs all three. It maximises an *expected* reward, it can keep exploring by holding its policy's *entropy* up, and it can steady its learning by limiting how far each new policy *diverges* from the last.

We shall follow the taxi through its working day and take the questions in turn. Each answer is a line or two of code, and you will also learn where those lines go wrong on a computer.

*About two hours. Builds on lesson 0, and uses sums, logarithms and the idea of an integral.*
"""

# %% given name="setup"
import numpy as np

from rl_helpers import check, solved
from rl_helpers.figures import distributions, information

# %% given name="taxi"
TRIPS = ("airport", "suburbs", "centre")
CHANCES = np.array([0.2, 0.3, 0.5])
FARES = np.array([22.0, 13.0, 7.4])

# %% [markdown]
r"""
## Where will the next passenger go?

The taxi cannot know, but it can know the odds:

| Destination $x$ | Airport (0) | Suburbs (1) | Centre (2) |
|---|---|---|---|
| Probability $p(x)$ | 0.2 | 0.3 | 0.5 |
| Fare $f(x)$ | £22 | £13 | £7.40 |

The next destination is a **random variable** $X$, and each value $x$ that it can take is an **outcome**. The row of probabilities is its **distribution**, also called its probability mass function. No probability is negative, and together they sum to 1. The sum ties them together: given 0.2 and 0.3, the last can only be 0.5. So a distribution over $K$ outcomes has $K - 1$ **free parameters**.

A real taxi is not handed this table. It has a log of trips, such as 2, 0, 2, 2, and must work out the odds from that. Averaging the codes would mean nothing, since the suburbs are not halfway between the airport and the centre. Instead, write each trip as a **one-hot** vector, with a 1 in the outcome's place and 0 elsewhere. These *can* be averaged:

$$\tfrac14 \big[(0,0,1) + (1,0,0) + (0,0,1) + (0,0,1)\big] = \big(\tfrac14,\ 0,\ \tfrac34\big).$$

The result is the share of the log that each outcome takes, and is called the **empirical distribution**.
"""

# %% exercise [markdown] name="empirical_distribution" points=2 minutes=6 core=true
r"""
A distribution from a log

Return the share of `outcomes` that equals each of $0, 1, \dots, K - 1$, where $K$ is `n_outcomes`. An outcome that never occurs gets 0. You may average one-hot vectors, or count.
"""


# %% solution
def empirical_distribution(outcomes: np.ndarray, n_outcomes: int) -> np.ndarray:
    """outcomes: integers from 0 to K - 1, (N,). Return probabilities, (K,)."""
    # BEGIN SOLUTION
    one_hot = np.eye(n_outcomes)[outcomes]
    return one_hot.mean(axis=0)
    # END SOLUTION


# %% hints [markdown]
r"""
??? How do I make one-hot vectors?
They are the rows of the identity matrix, `np.eye(K)`. Indexing a matrix with an array of integers picks those rows, repeats and all.
??? None of my counts is above 1
With an array as the index, `counts[outcomes] += 1` adds only once to an entry that is named several times. Use a loop, or `np.bincount` with its `minlength`.
"""

# %% [markdown]
r"""
How long a log does the taxi need? To find out, we send out 150 taxis. Each of their trips is a **sample** from $p$, written $x \sim p$, and the samples are **independent**: none tells us anything about another.
"""

# %% demo
if solved("empirical_distribution"):
    rng = np.random.default_rng(0)
    logs = rng.choice(3, size=(150, 1000), p=CHANCES)  # 150 taxis, 1,000 trips each
    estimates = {n: [empirical_distribution(log[:n], 3) for log in logs] for n in (10, 100, 1000)}
    distributions.show_simplex(estimates, CHANCES, TRIPS)

# %% [markdown]
r"""
With two free parameters, a distribution over three outcomes can be drawn as a point in a triangle. The nearer it lies to a corner, the likelier it makes that destination. The set of all distributions, here the triangle, is called the **probability simplex**.

Each dot is one taxi's estimate. After ten trips the estimates are far apart, and about one taxi in nine sits on the right-hand edge, believing that nobody ever goes to the airport. The cloud closes in on the truth, but slowly: ten times the data makes it only about three times narrower. We shall see why in a moment.

## What is a passenger worth?

Over many trips, about a fifth of the fares will be £22, three tenths £13 and half £7.40. So the average fare approaches

$$\mathbb{E}_{X \sim p}[f(X)] = \sum_x p(x)\, f(x) = 0.2 \cdot 22 + 0.3 \cdot 13 + 0.5 \cdot 7.4 = 12.0.$$

This is the **expectation**, or mean, of the fare, and the answer to our first question. No passenger pays £12, so an expectation need not be a value that we could ever see. We drop the subscript when the distribution is clear.

Now double every fare and add a tip of £1. There is no need to redo the sum: the mean becomes $2 \cdot 12 + 1 = 25$. Likewise, two passengers are worth $12 + 12$, whether or not they are independent. Constants come out of an expectation and sums split up, which is what we mean by calling it **linear**.

A probability is an expectation too. If a trip to the airport counts 1 and any other counts 0, the mean is $0.2 \cdot 1 + 0.8 \cdot 0 = 0.2$. That is why averaging one-hot vectors worked.

The mean, $\mu$ for short, does not say how far single fares stray from it. For that we average their squared distances from it, and get the **variance**:

$$\sigma^2 = \operatorname{Var}[f(X)] = \sum_x p(x)\, \big(f(x) - \mu\big)^2.$$

The variance is in square pounds. Its root $\sigma$, the **standard deviation**, is in pounds again.

> **Reading the notes.** Eqs. 1 and 2 have $\mathbb{E}[f(X)]$ on the left where $\mathbb{E}[X]$ is meant.
"""

# %% exercise [markdown] name="mean_and_std" points=2 minutes=5 core=true
r"""
Centre and spread

Return the mean $\mu$ and the standard deviation $\sigma$ of $f(X)$, where `p[x]` is the probability of outcome `x` and `f[x]` is its value. For two vectors, NumPy writes the sum of the products, or *dot product*, as `p @ f`; for matrices, `@` is the matrix product.
"""


# %% solution
def mean_and_std(p: np.ndarray, f: np.ndarray) -> tuple[float, float]:
    """p: probabilities, (K,). f: values, (K,). Return the mean and the standard deviation."""
    # BEGIN SOLUTION
    mean = p @ f
    variance = p @ (f - mean) ** 2
    return mean, np.sqrt(variance)
    # END SOLUTION


# %% hints [markdown]
r"""
??? Why do `f.mean()` and `f.std()` not work?
They count every entry equally. Here each has a weight, its probability.
"""

# %% [markdown]
r"""
A taxi that does not know $p$ cannot do these sums. It can still average the $N$ fares in its log, which is called a **Monte Carlo estimate**:

$$\hat\mu = \frac{1}{N} \sum_{i=1}^{N} f(x_i), \qquad x_i \sim p.$$

Each fare has expectation $\mu$, so by linearity $\hat\mu$ does too. An estimate that is right on average is **unbiased**.

How far off is it likely to be? Lucky and unlucky trips partly cancel, and the rule is that *the variances of independent terms add*. The sum of $N$ fares therefore has variance $N\sigma^2$, and standard deviation $\sqrt{N}\,\sigma$. Dividing by $N$ gives the standard deviation of the estimate, its **standard error**:

$$\frac{\sigma}{\sqrt{N}}, \qquad \text{or equivalently} \qquad \operatorname{Var}[\hat\mu] = \frac{\sigma^2}{N}.$$

??? Why the variances add
Write $e_i = f(x_i) - \mu$ for the deviation of one fare. The sum of the fares deviates from its mean by $\sum_i e_i$. Square that and multiply it out:

$$\mathbb{E}\Big[\Big(\sum_i e_i\Big)^2\Big] = \sum_i \mathbb{E}[e_i^2] + \sum_{i \ne j} \mathbb{E}[e_i\, e_j].$$

Each of the $N$ squares has expectation $\sigma^2$. Each product has expectation 0, because the draws are independent: whatever one deviation is, the other still averages 0.
"""

# %% demo
if solved("mean_and_std"):
    mean, std = mean_and_std(CHANCES, FARES)
    print(f"The fare has mean £{mean:.2f} and standard deviation £{std:.2f}.")
    takings = np.random.default_rng(0).choice(FARES, size=(20, 10_000), p=CHANCES)
    distributions.show_running_means(takings, mean, std)

# %% [markdown]
r"""
Each line is one taxi's average fare so far, and each labelled step along the axis is ten times as many trips. The funnel is your mean plus or minus two standard errors, and after the first few trips it holds about 19 lines in 20.

That $\sqrt{N}$ is the reason for the slow clouds above, and for much of the expense of reinforcement learning: one more digit of accuracy costs a hundred times the data. The only other remedy is a smaller $\sigma$, and lesson 2 begins the search for one.

## When the taxi knows more

People travel differently in the rain, so let the taxi log the weather $w$ along with the destination. Two kinds of weather and three destinations make $2 \cdot 3 = 6$ possible pairs. The set of all such pairs is the **Cartesian product** of the two sets. Its **dimension** is the number of coordinates, here 2, and its **cardinality** is the number of members, here 6.

Each further fact adds one to the dimension, but *multiplies* the cardinality. Four switches have $2^4 = 16$ settings, and forty have more than a million million. A state that is short to write down can be one of very many, which will trouble us in lesson 8.

??? The notation for sets and functions
We write $x \in \mathcal{X}$ to say that $x$ is a member of the set $\mathcal{X}$, and $\lvert \mathcal{X} \rvert$ for the cardinality. A set is *discrete* if its members can be counted off one by one, like the destinations, and *continuous* if it is like the interval $[0, 30]$ or the real line $\mathbb{R}$. The Cartesian product is written $\mathcal{X} \times \mathcal{Y}$, so that

$$\{20, 30\} \times \{0, 1\} = \{(20, 0),\ (20, 1),\ (30, 0),\ (30, 1)\},$$

and the four switches are $\{0,1\}^4$. The set of a random variable's outcomes is its *sample space*.

A function $f : \mathcal{X} \to \mathcal{Y}$ gives each member of its *domain* $\mathcal{X}$ exactly one member of its *codomain* $\mathcal{Y}$. The fare is a function from the destinations to $\mathbb{R}$, and the three values that it really takes are its *range*. The destination is not a function of the weather, since one kind of weather can lead to several destinations.

> **Reading the notes.** They use "range" for the codomain. They also call the simplex for $K$ outcomes a $K$-simplex, where most books name it by its dimension, $K - 1$.
"""

# %% exercise [markdown] name="count_taxi_states" points=1 minutes=3
r"""
Counting states

The taxi's state says at which of 6 taxi ranks it stands, which of 4 levels its battery shows, and, for each of 5 bridges, whether that bridge is open or closed. With one coordinate for each of these facts, what are the dimension and the cardinality of the set of states? How many free parameters has a distribution over that set?
"""


# %% solution
def count_taxi_states() -> tuple[int, int, int]:
    """Return the dimension, the cardinality and the number of free parameters, in that order."""
    # BEGIN SOLUTION
    states = 6 * 4 * 2**5
    return 1 + 1 + 5, states, states - 1
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Write out one state in full, such as (rank 2, level 3, open, ...). How long is it? In how many ways can each place be filled?
"""

# %% [markdown]
r"""
Back to the rain. A **joint distribution** $p(w, x)$ gives a probability to each of the six pairs:

| | Airport | Suburbs | Centre | Row sum |
|---|---|---|---|---|
| Dry | 0.075 | 0.225 | 0.45 | 0.75 |
| Wet | 0.125 | 0.075 | 0.05 | 0.25 |

The row sums say that it rains a quarter of the time, and the column sums are our old $p(x)$. Summing one variable away like this leaves the **marginal** distribution of the other.

Now the taxi looks out and sees rain. Only the second row is still possible. Its entries keep their proportions, but must be scaled up to sum to 1, so the airport now has probability $0.125 / 0.25 = 0.5$. The scaled row is the **conditional distribution** of the destination, given the weather:

$$p(x \mid w) = \frac{p(w, x)}{p(w)}.$$

If the scaled rows were all alike, the weather would say nothing about the destination, and the two would be independent.
"""

# %% exercise [markdown] name="condition_on_rows" points=2 minutes=5
r"""
From joint to conditional

`joint[w, x]` holds $p(w, x)$. Return the table whose entry `[w, x]` is $p(x \mid w)$. You may assume that every $p(w)$ is positive.
"""


# %% solution
def condition_on_rows(joint: np.ndarray) -> np.ndarray:
    """joint: (W, K), summing to 1 in all. Return the conditional distributions, (W, K)."""
    # BEGIN SOLUTION
    return joint / joint.sum(axis=1, keepdims=True)
    # END SOLUTION


# %% hints [markdown]
r"""
??? The operands could not be broadcast together
The marginal has one number for each *row*, so it must have the shape `(W, 1)`. Lesson 0 showed two ways to get that.
"""

# %% demo
if solved("condition_on_rows"):
    joint = np.array([[0.075, 0.225, 0.45], [0.125, 0.075, 0.05]])
    dry, wet = condition_on_rows(joint)
    distributions.show_forecasts({"Dry": dry, "Wet": wet, "Unknown": CHANCES}, FARES, TRIPS)

# %% [markdown]
r"""
In the rain the airport is five times as likely as on a dry day, and a passenger is worth £16.38 against £10.54. These are **conditional expectations**, written $\mathbb{E}[f(X) \mid w]$. Weight them by the weather and the overall mean returns: $0.75 \cdot 10.54 + 0.25 \cdot 16.38 = 12.0$. That is no accident. Since $p(w, x) = p(w)\, p(x \mid w)$,

$$\mathbb{E}[f(X)] = \sum_w p(w) \sum_x p(x \mid w)\, f(x) = \sum_w p(w)\, \mathbb{E}[f(X) \mid w].$$

We may average in stages. This is the **law of total expectation**, and the Bellman equations of lesson 4 are little more than this law applied to an agent's next step.

## How long will the trip take?

Destinations are **discrete**: we can list them. A time is **continuous**, and that changes things. The probability of exactly 20 minutes, to infinitely many decimal places, is 0, and so is that of any other exact time. Only intervals have probability. We describe them with a **density** $p(x) \ge 0$, whose *area* over an interval is that interval's probability. Sums become integrals, and all else carries over:

$$\Pr(a < X \le b) = \int_a^b p(x)\, dx, \qquad \int_{-\infty}^{\infty} p(x)\, dx = 1, \qquad \mathbb{E}[f(X)] = \int_{-\infty}^{\infty} p(x)\, f(x)\, dx.$$

No table can hold a value for every $x$, so we choose a curve with a few parameters. A trip's time is the sum of many small independent delays, at one traffic light after another, and such sums come out close to the **normal**, or Gaussian, distribution $\mathcal{N}(\mu, \sigma^2)$. Its density is

$$p(x) = \frac{1}{\sigma \sqrt{2\pi}}\, \exp\!\Big(-\frac{z^2}{2}\Big), \qquad z = \frac{x - \mu}{\sigma}.$$

Here $z$ counts how many standard deviations $x$ lies from the mean. The exponential makes the bell, and the factor in front makes its area 1: a bell twice as wide must be half as high.
"""

# %% exercise [markdown] name="normal_density" points=2 minutes=5
r"""
The bell curve

Return the density of $\mathcal{N}(\mu, \sigma^2)$ at each entry of `x`. Throughout the course, the argument `std` is $\sigma$, although the notation $\mathcal{N}(\mu, \sigma^2)$ shows its square.
"""


# %% solution
def normal_density(x: np.ndarray, mean: float, std: float) -> np.ndarray:
    """x: (N,). std > 0. Return the density at each point, (N,)."""
    # BEGIN SOLUTION
    z = (x - mean) / std
    return np.exp(-(z**2) / 2) / (std * np.sqrt(2 * np.pi))
    # END SOLUTION


# %% hints [markdown]
r"""
??? It is right only when `std` is 1
$\sigma$ appears twice, and divides both times. Remember that Python reads `a / b * c` as `(a / b) * c`.
"""

# %% demo
if solved("normal_density"):
    distributions.explore_normal(normal_density)

# %% [markdown]
r"""
The shaded area is found by adding up thin strips under your curve. At first it reaches one standard deviation to each side of the mean, and holds 68% of the probability; two standard deviations hold 95%.

Now bring $\sigma$ down to 0.1. The peak rises to nearly 4, and nothing is wrong. A density is probability *per unit of $x$*, and may be as high as it likes over a short enough stretch. It is the area that never passes 1.

Once the passenger has named an address, the taxi knows the distance $d$, and should predict the time $t$ *given* $d$. Suppose that each kilometre takes a time with mean $m$ and variance $v$, independently of the others. Means add, and so do the variances of independent terms, so a fair model is

$$p(t \mid d) = \mathcal{N}(m\, d,\ v\, d).$$

This is a conditional distribution whose parameters are functions of what we know. A robot's policy in lesson 9 will have the same form: a normal distribution whose mean depends on the state.

> **Reading the notes.** Their example in §2.3, $\mathcal{N}(2x, x^2)$, has the standard deviation in second place, so its variance is $x^4$. Both habits are common. NumPy, like the notes, takes the standard deviation.
"""

# %% exercise [markdown] name="sample_trip_times" points=2 minutes=6
r"""
Sampling a conditional normal

Draw one time from $p(t \mid d)$ for each entry of `distances`, independently of the others. `rng.normal(loc, scale)` draws from a normal distribution with mean `loc` and standard deviation `scale`, and both may be arrays. The model can give a negative time for a very short trip; leave it as it is.
"""


# %% solution
def sample_trip_times(
    distances: np.ndarray, mean_per_km: float, variance_per_km: float, rng: np.random.Generator
) -> np.ndarray:
    """distances: (N,). The next two arguments are m and v. Return the times, (N,)."""
    # BEGIN SOLUTION
    return rng.normal(mean_per_km * distances, np.sqrt(variance_per_km * distances))
    # END SOLUTION


# %% hints [markdown]
r"""
??? My times are spread too widely, or too narrowly
Work out the variance of the whole trip first. What does `rng.normal` want in its place?
"""

# %% demo
if solved("sample_trip_times"):
    rng = np.random.default_rng(0)
    distances = rng.uniform(1, 16, size=400)
    times = sample_trip_times(distances, 2.0, 0.6, rng)
    distributions.show_trip_times(distances, times, mean_per_km=2.0, variance_per_km=0.6)

# %% [markdown]
r"""
Every vertical slice through the cloud is a normal distribution of its own. The band of two standard deviations holds about 95% of your trips at every distance, and a trip four times as long is only twice as spread out.

## How uncertain is the destination?

The standard deviation cannot answer our second question, since destinations are not numbers. We need a measure that uses only the probabilities.

Begin with the surprise of a single trip. A certain outcome should carry none, and a rarer one more. Two independent passengers who both want the airport should be twice as surprising as one, although their probabilities *multiply*, to $0.2 \cdot 0.2$. The function that turns products into sums is the logarithm. So we define the surprise, or **information**, of an outcome as

$$I(x) = -\log p(x).$$

The airport's surprise is 1.609, the suburbs' 1.204 and the centre's 0.693. The **entropy** of a distribution is the surprise that we expect from one draw:

$$H(p) = -\sum_x p(x) \log p(x) = 0.2 \cdot 1.609 + 0.3 \cdot 1.204 + 0.5 \cdot 0.693 = 1.03.$$

We always use the natural logarithm, `np.log`, and the unit is then the **nat**. Base 2 would give **bits**: a fair coin has one bit, or 0.693 nats, and the taxi has 1.49 bits.

An impossible outcome would be infinitely surprising, but it never happens. Since $p \log p$ tends to 0 as $p$ does, we define $0 \log 0 = 0$. A computer has to be told. To NumPy this is $0 \cdot (-\infty)$, which is `nan`, "not a number", and one `nan` spoils the whole sum.
"""

# %% exercise [markdown] name="entropy" points=3 minutes=7 core=true
r"""
Entropy

Return $H(p)$ in nats. Some of the probabilities may be 0.
"""


# %% solution
def entropy(p: np.ndarray) -> float:
    """p: probabilities, (K,). Return a number."""
    # BEGIN SOLUTION
    possible = p[p > 0]
    return -np.sum(possible * np.log(possible))
    # END SOLUTION


# %% hints [markdown]
r"""
??? I get nan
Leave the impossible outcomes out before you take the logarithm. A mask does it, as in lesson 0, and so does an `if` in a loop.
"""

# %% [markdown]
r"""
**Predict.** A distribution over the numbers 0 to 11 has a single peak. We shuffle its twelve probabilities, so that the tall bars end up far apart. What happens to its standard deviation, and to its entropy?

??? Answer
The standard deviation grows, and the entropy does not change at all. Its formula never looks at the outcomes, only at their probabilities, and a sum does not care about order.
"""

# %% demo
if solved("entropy", "mean_and_std"):
    information.explore_entropy(entropy, mean_and_std)

# %% [markdown]
r"""
Make the peak as narrow as you can: one outcome is certain, and the entropy is 0. Widen it, and the entropy climbs towards a ceiling of $\log K$, which belongs to the **uniform** distribution over the $K$ outcomes. So $e^H$ can be read as the number of outcomes that are really in play.

Now choose *two peaks*, and make them narrow. The standard deviation is large, but $e^H = 2$: this is only a coin toss. In lesson 10 we shall reward a policy for its entropy, to keep several actions in play.

A density has an expected surprise too, called its **differential entropy**. For a normal distribution it is $\tfrac12 \log(2\pi e\, \sigma^2)$, which grows with the width and ignores the mean. Unlike the entropy of a discrete distribution, it depends on the unit of $x$, and it can be negative: here, when $\sigma$ is below about 0.24.

??? Where the normal's entropy comes from
The surprise is $-\log p(x) = \log(\sigma\sqrt{2\pi}) + z^2/2$. The first term is a constant. In the second, $z^2 = (x - \mu)^2 / \sigma^2$ has expectation $\sigma^2 / \sigma^2 = 1$, so

$$H = \log\big(\sigma\sqrt{2\pi}\big) + \tfrac12 = \tfrac12 \log\big(2\pi e\, \sigma^2\big).$$
"""

# %% [markdown]
r"""
## How wrong are the taxi's odds?

Suppose that passengers follow $p$, while the taxi believes in a **model** $q$. Say that it has the airport and the centre the wrong way round, $q = (0.5, 0.3, 0.2)$. Its surprise at an outcome is now $-\log q(x)$, but outcomes still arrive as often as $p$ says. Its expected surprise is the **cross-entropy**,

$$H(p, q) = -\sum_x p(x) \log q(x) = 0.2 \cdot 0.693 + 0.3 \cdot 1.204 + 0.5 \cdot 1.609 = 1.30,$$

against 1.03 for a taxi that knows the truth. The order matters: the truth gives the weights, and the model goes inside the logarithm. The taxi can estimate this number without knowing $p$, by averaging its surprise over the trips in its log.
"""

# %% exercise [markdown] name="cross_entropy" points=2 minutes=5 core=true
r"""
The surprise of a wrong model

Return $H(p, q)$ in nats. An outcome with $p(x) = 0$ adds nothing, whatever $q(x)$ is. You may assume that $q(x) > 0$ wherever $p(x) > 0$.
"""


# %% solution
def cross_entropy(p: np.ndarray, q: np.ndarray) -> float:
    """p: the truth, (K,). q: the model, (K,). Return a number."""
    # BEGIN SOLUTION
    possible = p > 0
    return -np.sum(p[possible] * np.log(q[possible]))
    # END SOLUTION


# %% hints [markdown]
r"""
??? I get nan, or arrays of different lengths
Make one mask, from `p`, and apply it to both arrays.
"""

# %% [markdown]
r"""
Which model is least surprised? If a coin lands heads 80% of the time, it is tempting to put everything on heads. With two outcomes, a distribution is a single number, so we can try every model.
"""

# %% demo
if solved("entropy", "cross_entropy"):
    information.show_coins(entropy, cross_entropy)

# %% [markdown]
r"""
The dashed arch is the entropy of a coin, which is greatest when the coin is fair. Each coloured curve fixes the truth and varies the model. Its lowest point is where the model *equals* the truth, and there it meets the arch, since $H(p, p) = H(p)$.

Putting everything on heads is ruinous, because one tail is then infinitely surprising. The honest forecast scores best, and that is why classifiers are trained by minimising cross-entropy (appendix A1).

The height of a curve above its lowest point is the surprise that a better model could have avoided. This is the **Kullback–Leibler (KL) divergence**, and it answers our third question:

$$D_{\mathrm{KL}}(p \,\Vert\, q) = H(p, q) - H(p) = \sum_x p(x) \log \frac{p(x)}{q(x)}.$$

The muddled taxi is wrong by $1.30 - 1.03 = 0.27$ nats. As the figure suggests, the divergence is never negative, and is 0 only if $q = p$.

??? The proof, and why no entropy exceeds log K
The logarithm lies below its tangent at $u = 1$, that is, $\log u \le u - 1$. Summing over the outcomes with $p(x) > 0$,

$$-D_{\mathrm{KL}}(p \,\Vert\, q) = \sum_x p(x) \log \frac{q(x)}{p(x)} \le \sum_x p(x) \Big(\frac{q(x)}{p(x)} - 1\Big) = \sum_x q(x) - 1 \le 0.$$

The last step holds because the $q(x)$ of these outcomes add up to at most 1. The logarithm touches its tangent only at $u = 1$, so the divergence is 0 only if $q = p$.

So $H(p) \le H(p, q)$ for every model $q$. The uniform model has the same surprise, $\log K$, at every outcome, which proves the ceiling that we saw earlier: $H(p) \le \log K$.
"""

# %% exercise [markdown] name="kl_divergence" points=2 minutes=6 core=true
r"""
A divergence with two bugs

This function should return $D_{\mathrm{KL}}(p \,\Vert\, q)$ in nats. Its author tested it with $q = p$, got 0, and was content. It has two separate bugs. Copy it into the cell below and mend both. As before, you may assume that $q(x) > 0$ wherever $p(x) > 0$.

```python
def kl_divergence(p, q):
    keep = q > 0
    return np.sum(p[keep] * np.log(q[keep] / p[keep]))
```
"""


# %% solution
def kl_divergence(p: np.ndarray, q: np.ndarray) -> float:
    """p: the truth, (K,). q: the model, (K,). Return a number."""
    # BEGIN SOLUTION
    keep = p > 0
    return np.sum(p[keep] * np.log(p[keep] / q[keep]))
    # END SOLUTION


# %% hints [markdown]
r"""
??? I cannot find either
Try it on two different coins. Can a divergence have that sign?
??? I have found one
What happens if the model allows for an outcome that never occurs?
"""

# %% [markdown]
r"""
It is natural to think of the divergence as a distance. But is it as far from $p$ to $q$ as from $q$ to $p$? The widget computes both for two coins.
"""

# %% demo
if solved("kl_divergence"):
    information.explore_divergence(kl_divergence)

# %% exercise [markdown] name="lopsided_coins" points=1 minutes=4
r"""
Not a distance

Find two different coins for which $D_{\mathrm{KL}}(p \,\Vert\, q)$ is at least **twice** $D_{\mathrm{KL}}(q \,\Vert\, p)$. Give each as its probability of heads, from 0.01 to 0.99. Many answers are right. Reason first, then use the widget.
"""


# %% solution
def lopsided_coins() -> tuple[float, float]:
    """Return the probability of heads under p, and under q."""
    # BEGIN SOLUTION
    return 0.5, 0.01  # q all but rules out something that p does half the time
    # END SOLUTION


# %% hints [markdown]
r"""
??? The two divergences are always about equal
They are, for similar coins. Which is worse: to be all but sure of something that often fails, or to be unsure of something that is all but certain?
"""

# %% [markdown]
r"""
The divergence is harshest on a model that all but rules out something that happens. If $q(x) = 0$ where $p(x) > 0$, it is infinite. We would do well, then, to build our models so that they cannot reach 0.

## From any numbers to a distribution

A taxi that learns will nudge its model up and down. If it nudged the probabilities themselves, they would soon turn negative or stop summing to 1. So it keeps $K$ unconstrained numbers $z$, called **logits**, makes them positive with the exponential, and divides by the sum. This is the **softmax**:

$$\operatorname{softmax}(z)_i = \frac{e^{z_i}}{\sum_j e^{z_j}}.$$

The logits $(0, 1)$, for example, become $(1, 2.72)$ and then $(0.27, 0.73)$. So do the logits $(1000, 1001)$, in the end: adding a constant $c$ to them all multiplies the top and the bottom by $e^c$, and changes nothing. Only the *differences* between logits matter.

A computer disagrees. Floating-point numbers end at about $e^{709}$, so `np.exp(1000)` **overflows** to `inf`, and the formula gives `inf / inf`. With $(-1001, -1000)$, both exponentials **underflow** to 0, and it gives `0 / 0`.

The cure is to choose $c$ so that the largest logit becomes 0. Then no exponential exceeds 1, and their sum is at least 1. Any that still underflow were too small to matter.
"""

# %% exercise [markdown] name="softmax" points=3 minutes=10 core=true
r"""
A softmax that does not overflow

Return the softmax of `logits` along the **last** axis. A vector gives one distribution, and a table gives one for each row. Your function must work for logits in the thousands, of either sign, even if the rows are far apart.
"""


# %% solution
def softmax(logits: np.ndarray) -> np.ndarray:
    """logits: (K,) or (N, K). Return probabilities in the same shape."""
    # BEGIN SOLUTION
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)
    # END SOLUTION


# %% hints [markdown]
r"""
??? It works for vectors or for tables, but not both
`axis=-1` names the last axis, however many there are. With `keepdims=True`, the result broadcasts against the input.
??? One row of my result is nan
Each row needs a shift of its own.
??? I would like an outline
Subtract from each row its maximum, and take exponentials. Then divide each row by its sum, as in `condition_on_rows`.
"""

# %% [markdown]
r"""
Dividing the logits by a **temperature** $\tau > 0$ stretches or shrinks their differences. Suppose that the taxi could choose its next trip, and took $\operatorname{softmax}(\text{fares} / \tau)$ as its policy.
"""

# %% demo
if solved("softmax", "entropy"):
    information.explore_temperature(softmax, entropy, FARES, TRIPS)

# %% [markdown]
r"""
At a low temperature, nearly all the probability goes to the largest logit, which is what the name "soft maximum" refers to. At $\tau = 0.01$ that logit is 2,200, and the plain formula would have failed. At a high temperature, the choice is nearly uniform.

The curve on the right shows the price of variety: every gain in entropy costs some expected fare. A taxi that knows the fares should keep $\tau$ low. One that has only guessed them must sometimes try the other trips to find out, and lesson 6 uses this very dial to make it do so.
"""

# %% question [markdown] name="judging_a_forecast" points=3 minutes=10
r"""
Three worries

A colleague is modelling the taxi's trips, whose true distribution is $p = (0.2, 0.3, 0.5)$. Answer each worry in two or three sentences.

1. "My model's cross-entropy has stuck at 1.04 nats. I shall keep training until it is near 0." How much is there left to gain, and why?
2. "So I tried the empirical distribution of ten trips, $q = (0, 0.4, 0.6)$. It is close to $p$, but its average surprise on next month's trips was infinite." Why? Suggest a remedy.
3. "My normal model of trip times, in hours, gives some trips a *negative* surprise, $-\log q(t) < 0$. That must be a bug." Is it?
"""

# %% answer [markdown]
r"""
(1) About 0.01 nats. The cross-entropy is $H(p) + D_{\mathrm{KL}}(p \,\Vert\, q)$, and the divergence is never negative, so no model of these trips can go below the entropy of 1.03 nats. The rest is the passengers' own randomness. (2) The model calls the airport impossible, so the first such trip has surprise $-\log 0 = \infty$, and one trip in five goes there. Keep every probability positive, for instance by adding one made-up visit to each count, or by using a softmax of finite logits. (3) It need not be. Here $q(t)$ is a density, which exceeds 1 near the mean if $\sigma$ is below about 0.4 hours, and then its logarithm is positive. Only areas under it are probabilities. Measured in minutes, the same model would have densities 60 times smaller.
??? Mark scheme
- 1 point: the floor is the entropy, 1.03 nats, so only about 0.01 (the KL divergence) can be gained.
- 1 point: an outcome with $p > 0$ and $q = 0$ makes the cross-entropy infinite, together with any remedy that keeps $q$ positive. More data counts only if the answer says that it makes a zero count unlikely.
- 1 point: no, because a density may exceed 1.
"""

# %% [markdown]
r"""
## Summary

A discrete distribution is a point on the simplex, and softmax reaches its interior from unconstrained logits. A continuous distribution is a density, whose areas are probabilities. Conditioning picks a row and rescales it. An expectation is a weighted sum, which may be taken in stages, or estimated from $N$ samples with a standard error of $\sigma / \sqrt{N}$.

Entropy is expected surprise, from 0 for certainty to $\log K$ for a uniform distribution. Cross-entropy is the expected surprise of a model, and exceeds the entropy by the KL divergence. In code, leave out the terms with $p(x) = 0$, subtract the maximum before taking exponentials, and ask of every normal distribution whether you hold $\sigma$ or $\sigma^2$.

We can now say what a distribution is worth. Lesson 2 asks how to change its parameters so that it is worth more, when all that we can do is sample from it.

**Further reading.** Moerland's notes, §1 and §2, from which the numbers 12.0 and 1.03 come, and §14 for cross-entropy as a loss. Sutton and Barto, §2.8, for softmax as a way of choosing actions. The KL divergence goes beyond the lectures; appendices A4 and A8 use it to measure how far a policy has moved.
"""
