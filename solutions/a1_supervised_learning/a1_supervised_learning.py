# %% [markdown]
r"""
# A1. Supervised learning

A robot has started work in a warehouse, and has three things to learn. How hard must it push to move a crate? What torque will hold its arm still? And, from the rattle of its wheels, which kind of floor is it on? For the crate it has a formula with one number missing. For the arm and the floor it has no formula at all.

What it has for all three is a list of examples: inputs $x_i$, each with the output $y_i$ that was observed. Learning a function from such pairs is **supervised learning**, and from lesson 8 onwards most of our agents have a supervised learner inside them. You will build one here by taking the robot's problems in turn, beginning with a straight line and ending with a neural network whose gradient you derive yourself.

*About two hours without the four exercises that are marked optional, and two and a half with them. There is a natural break before "Which floor is it?". Builds on lessons 1 and 2, and on matrix products. Best taken after lesson 2 and before lesson 8.*
"""

# %% given name="setup"
from itertools import combinations

import numpy as np
from autograd import grad

from rl_helpers import check, measurements, solved
from rl_helpers.figures import supervised
from rl_helpers.networks import Network, new_network

# %% [markdown]
r"""
## Weighing the crate

Force is mass times acceleration, so if the robot knew the mass there would be nothing to learn. It does not, so it pushes the crate $N$ times, and records each acceleration $x_i$ with a noisy reading $y_i$ of the force. Every push suggests a slightly different mass. To settle on one, we make three choices, the same three that define any method of this kind.

The **model** is the family of functions that we will consider. (In lessons 3 to 5 the word means an environment's $P$ and $R$.) Here it is $f_\theta(x) = \theta x$, with the mass $\theta$ as its one parameter.

The **loss** says how badly a member of the family fits. The usual one is the **mean squared error**, or MSE:

$$L(\theta) = \frac1N \sum_{i=1}^N \big(f_\theta(x_i) - y_i\big)^2.$$

The **optimiser** finds the parameters with the least loss. Here calculus will do: $L$ is a parabola in $\theta$, and its lowest point is where the derivative is zero.
"""

# %% exercise [markdown] name="fit_mass" points=1 minutes=4 core=true
r"""
Weigh the crate

Solve $dL/d\theta = 0$ for the model $f_\theta(x) = \theta x$, and return the solution.
"""


# %% solution
def fit_mass(x: np.ndarray, y: np.ndarray) -> float:
    """x: accelerations, (N,). y: forces, (N,). Return the mass with the least MSE."""
    # BEGIN SOLUTION
    return (x @ y) / (x @ x)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
By the chain rule, the derivative of one term is $2(\theta x_i - y_i)\, x_i$. Add these up and collect the terms in $\theta$.
"""

# %% demo
if solved("fit_mass"):
    x, y = measurements.crate(20, np.random.default_rng(0))
    supervised.show_crate(x, y, fit_mass(x, y))

# %% [markdown]
r"""
The crate really weighs 2.5 kg. The line misses every point, and is still a better guide than the points are, because their errors partly cancel.

Another optimiser would only reach this line by another road. Would another loss give another answer?
"""

# %% exercise [markdown] name="best_constants_by_hand" points=1 minutes=4 optional=true
r"""
Two losses, two answers

The simplest model ignores its input and always predicts $\theta$. The outputs are 1, 2, 4, 5 and 18. Which $\theta$ minimises the mean of $(\theta - y_i)^2$, and which the mean of $\lvert \theta - y_i \rvert$?
"""


# %% solution
def best_constants_by_hand() -> tuple[float, float]:
    """Return the best constant under the squared loss, and under the absolute loss."""
    # BEGIN SOLUTION
    return (1 + 2 + 4 + 5 + 18) / 5, 4  # the mean and the median
    # END SOLUTION


# %% hints [markdown]
r"""
??? I cannot differentiate the absolute value
Raise $\theta$ a little. The distance to every point below it grows by that much, and the distance to every point above it shrinks by that much. When does that stop paying?
"""

# %% [markdown]
r"""
The squared loss chooses the mean, which the one distant point drags above all the other four. The absolute loss chooses the median, which would stay where it is if the 18 were 1,800.

## An arm with no formula

For the arm, $x$ is its position and $y$ is the torque that holds it there. With no formula to connect them, the model that assumes least is a **table**. Cut the positions into numbered bins, and give each bin $j$ a parameter $\theta_j$ of its own.

Each entry is then a constant that has to fit only the examples in its own bin, and you have just solved that problem. Under the squared loss, the best entry is their mean:

$$\theta_j = \frac{1}{N_j} \sum_{i:\, x_i = j} y_i,$$

where $x_i$ now stands for the number of the bin, and $N_j$ counts the examples in bin $j$. This is worth remembering, since it holds for any model that is flexible enough: *the squared error asks for the mean of $y$ at each $x$.* The values that an agent learns in later lessons are means too, which is why this loss suits them.
"""

# %% exercise [markdown] name="tabular_estimate" points=2 minutes=6 optional=true
r"""
Fill a table

The inputs are whole numbers from 0 to `size - 1`. Return the table with the least squared error. An entry with no examples should be 0.
"""


# %% solution
def tabular_estimate(x: np.ndarray, y: np.ndarray, size: int) -> np.ndarray:
    """x: integers, (N,). y: (N,). Return the table, (size,), as floats."""
    # BEGIN SOLUTION
    counts = np.bincount(x, minlength=size)
    totals = np.bincount(x, weights=y, minlength=size)
    return totals / np.maximum(counts, 1)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Loop over the entries. `y[x == j]` holds the outputs of the examples whose input is `j`, and may be empty.
"""

# %% demo
if solved("tabular_estimate"):
    x, y = np.array([1, 2, 2, 1, 1, 3, 3]), np.array([0, 0, 1, 0, 1, 0, 0])
    print("entries 1, 2 and 3:", np.round(tabular_estimate(x, y, 4)[1:], 3))

# %% [markdown]
r"""
Input 1 was seen with the outputs 0, 0 and 1, so its entry is $1/3$. The other two are $1/2$ and 0. When the outputs are all 0 or 1, as in this example from Moerland's notes, each mean estimates the probability of a 1.

A table and a line are both **parametric**: they boil the data down to a number of parameters that was fixed in advance. The robot could instead keep every measurement, and when asked about a position, repeat the torque of the closest one. This is **nearest neighbour**, the simplest *non-parametric* method.
"""

# %% exercise [markdown] name="nearest_neighbour" points=2 minutes=6 optional=true
r"""
Nearest neighbour

For each query, return the $y_i$ whose $x_i$ is closest to it. The examples are in no particular order, and there will be no ties.
"""


# %% solution
def nearest_neighbour(x: np.ndarray, y: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """x, y: (N,). queries: (M,). Return the predictions, (M,)."""
    # BEGIN SOLUTION
    distances = np.abs(queries[:, None] - x)
    return y[distances.argmin(axis=1)]
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Solve it for one query, with `np.argmin`, and then loop. Or make all the differences at once: `queries[:, None] - x` has shape `(M, N)`.
"""

# %% demo
if solved("tabular_estimate", "nearest_neighbour"):
    supervised.show_three_models(tabular_estimate, nearest_neighbour)

# %% [markdown]
r"""
Here are your two models and a least-squares line, all fitted to the same measurements. The dotted curve is the arm's true torque. Look between 0.2 and 0.6, where nothing was measured. Predicting at such inputs, from examples taken elsewhere, is called **generalisation**.

The table cannot do it. No entry learns anything from its neighbours, so in the gap it still holds its zeros. With more inputs, nearly everything is a gap: ten bins on each of ten sensors make $10^{10}$ entries.

Nearest neighbour bridges the gap, but it copies the noise of every example, and must store them all.

The line stores only a slope and an intercept, and every example informs every prediction. Models like this, which compute their output from a few shared parameters, are called **function approximators**. They generalise and they are small, but they can no longer be exactly right everywhere. This one has plainly the wrong shape.

## Too stiff and too supple

We can let the line bend by giving it more to work with. In place of $x$ alone, hand it the **features** $1, x, x^2, \dots, x^d$, and let it learn a weight for each. The result is a polynomial of degree $d$. It is still called a **linear model**, because it is linear in its weights, and calculus still finds the best ones.

Which degree is best? The loss on the examples that we fit, the **training set**, cannot say. A higher degree can do all that a lower one can, so that loss never rises with $d$. What we care about is the loss on *new* examples. To estimate it, we set some aside as a **validation set**, and never fit to them.
"""

# %% exercise [markdown] name="polynomial_errors" points=2 minutes=6 core=true
r"""
Training and validation error

Fit a polynomial of the given degree, and return its MSE on the training set and on the validation set. `np.polyfit(x, y, degree)` returns the coefficients with the least squared error, and `np.polyval(coefficients, x)` makes predictions from them.
"""


# %% solution
def polynomial_errors(
    x_train: np.ndarray, y_train: np.ndarray, x_val: np.ndarray, y_val: np.ndarray, degree: int
) -> tuple[float, float]:
    """Four vectors. Return the training error and the validation error, in that order."""
    # BEGIN SOLUTION
    fit = np.polyfit(x_train, y_train, degree)
    training = np.mean((np.polyval(fit, x_train) - y_train) ** 2)
    validation = np.mean((np.polyval(fit, x_val) - y_val) ** 2)
    return training, validation
    # END SOLUTION


# %% hints [markdown]
r"""
??? My validation error is too small
How many times do you call `np.polyfit`, and on which examples?
"""

# %% [markdown]
r"""
**Predict.** The measurements have noise with standard deviation 0.2, so even the true curve has an expected squared error of 0.04. Can a fit have a training error below that? Would that be good news?

??? Answer
It can: with 15 examples, degree 14 passes through them all. But a fit that beats the truth on the training set can only have done so by following the noise, and new examples have different noise.
"""

# %% demo
if solved("polynomial_errors"):
    supervised.explore_degrees(polynomial_errors)

# %% [markdown]
r"""
On the left is your fit to the training set, beside the dotted truth, and on the right are both errors at every degree. At degree 1 both are large. The model cannot express the curve, which is **underfitting**. From degree 3 to about 6 the validation error is close to the noise. Beyond that the training error goes on falling while the validation error climbs, in the end off the top of the chart, and the curve swings wildly where no example holds it. This is **overfitting**.

Now keep degree 12 and raise $N$ to 300: the same model behaves well. More data cures overfitting, and does nothing for underfitting.

## Where losses come from

So far our models have answered with one number. But the same input does not always give the same output, and a robot should know how far to trust its prediction. So let the model answer with a whole distribution, $p_\theta(y \mid x)$.

Such a model comes with a natural loss: its average surprise, in lesson 1's sense, at what really happened. This is the **negative log-likelihood**,

$$\text{NLL}(\theta) = -\frac1N \sum_{i=1}^N \log p_\theta(y_i \mid x_i).$$

The name comes from the *likelihood* $\prod_i p_\theta(y_i \mid x_i)$, the probability that the model gives to all the outputs together, if they are independent. The less the NLL, the greater this product, so minimising the NLL is called **maximum likelihood** estimation.

Predicting a real number, such as a torque, is called **regression**. For that, let the model give the mean $\mu_i$ and the standard deviation $\sigma_i$ of a normal distribution for each $x_i$. Lesson 2 took the logarithm of that density:

$$-\log p_\theta(y_i \mid x_i) = \frac{(y_i - \mu_i)^2}{2\sigma_i^2} + \log \sigma_i + \tfrac12 \log 2\pi.$$

The first term punishes a confident miss, and the second punishes vagueness. In practice the model outputs $\log \sigma_i$, which may be any real number, and the exponential makes $\sigma_i$ positive.
"""

# %% exercise [markdown] name="regression_nll" points=2 minutes=5
r"""
The loss of a normal model

Return the NLL, with the constant term included. `log_std[i]` is $\log \sigma_i$.
"""


# %% solution
def regression_nll(y: np.ndarray, mean: np.ndarray, log_std: np.ndarray) -> float:
    """y, mean, log_std: (N,). Return a number."""
    # BEGIN SOLUTION
    z = (y - mean) / np.exp(log_std)
    return np.mean(z**2 / 2 + log_std + np.log(2 * np.pi) / 2)
    # END SOLUTION


# %% hints [markdown]
r"""
??? My loss is sometimes negative
That is allowed. A density can exceed 1, and then its logarithm is positive.
"""

# %% demo
if solved("regression_nll"):
    supervised.show_spreads(regression_nll)

# %% [markdown]
r"""
These are readings of a position sensor that is noisier far from home, with bands two standard deviations to each side. The three models have the same mean, so the MSE cannot tell them apart. The NLL punishes the first for its false confidence, and prefers the third, which knows where it is unsure.

If we fix one $\sigma$ for all examples, the formula becomes

$$\text{NLL} = \frac{\text{MSE}}{2\sigma^2} + \log\big(\sigma \sqrt{2\pi}\big).$$

A positive factor and an offset do not move a minimum. So least squares was maximum likelihood all along, for normal noise of constant size.

> **Reading the notes.** Their Eq. 39 sets the NLL equal to the MSE. The two have the same minimiser, but different values and gradients. Their §15.1.1 also halves the squared error, as lesson 8 will; no loss in this appendix is halved.

## Which floor is it?

The robot's third question has one of $K = 3$ answers, and choosing among a few classes is called **classification**. The same loss serves. The model gives $K$ logits $z_{i1}, \dots, z_{iK}$ for each example, the softmax turns them into probabilities, and the true class, or **label**, $y_i$ says which probability counts:

$$-\log p_\theta(y_i \mid x_i) = \log \sum_k e^{z_{ik}} - z_{i,y_i}.$$

Suppose that the probabilities are $(0.7, 0.2, 0.1)$. If the first floor is the true one, the loss is $-\log 0.7 = 0.36$. If the third is, it is $-\log 0.1 = 2.30$. The mean over the examples is called the **cross-entropy loss**.

??? Why it has that name
Suppose that the examples share one input, and a fraction $\hat p(k)$ of them have label $k$. Gathering equal terms turns the NLL into $-\sum_k \hat p(k) \log p_\theta(k)$, which is lesson 1's cross-entropy. That is least when $p_\theta = \hat p$. So the observed shares, such as the table's $1/3$, $1/2$ and 0, are maximum likelihood estimates.
"""

# %% exercise [markdown] name="classification_nll" points=2 minutes=8 core=true
r"""
The cross-entropy loss

Return the mean NLL of the labels, which are numbered from 0. The result must be right even if logits are in the thousands, and even if a label's probability is too small for a float. As in lesson 1, subtracting a constant from a row of logits changes none of its probabilities.
"""


# %% solution
def classification_nll(logits: np.ndarray, labels: np.ndarray) -> float:
    """logits: (N, K). labels: integers, (N,). Return a number."""
    # BEGIN SOLUTION
    z = logits - logits.max(axis=1, keepdims=True)
    log_sums = np.log(np.exp(z).sum(axis=1))
    return np.mean(log_sums - z[np.arange(len(z)), labels])
    # END SOLUTION


# %% hints [markdown]
r"""
??? I get inf or nan
Subtract each row's own maximum, and then use the formula above as it stands. If you compute the probability first, it may round to 0 before you take its logarithm.
??? How do I pick one entry from each row?
`z[np.arange(len(z)), labels]` pairs row 0 with the first label, row 1 with the second, and so on.
"""

# %% [markdown]
r"""
We have a loss, and still need a model and an optimiser. The simplest model makes each logit a linear function of the input, and despite being a classifier it is called **logistic regression**. Stack the $N$ examples, of $D$ numbers each, as the rows of a matrix $X$. Then all the logits are

$$Z = XW + b,$$

with weights $W$ of shape $(D, K)$, and a vector $b$ of length $K$ that is added to every row. It is called the *bias*, though it has nothing to do with the bias of an estimate.

No formula gives the best $W$ and $b$, so we walk downhill. **Gradient descent** is lesson 2's ascent with the sign changed, $\theta \leftarrow \theta - \alpha \nabla_\theta L$. We find the gradient in two stages.

First, how does the loss depend on the logits? Lesson 2 found the gradient of a log-softmax: the one-hot vector, less the probabilities. Our loss has the opposite sign. With the probabilities $(0.7, 0.2, 0.1)$ and the third floor as the label, its gradient is $(0.7, 0.2, -0.9)$, so a step downhill raises the true floor's logit and lowers the other two. For all the examples at once, put the probabilities in the rows of $P$ and the one-hot labels in the rows of $Y$. The derivatives of the mean loss, one for each entry of $Z$, are then

$$\Delta = \frac{\partial L}{\partial Z} = \frac{P - Y}{N}.$$

Second, how do the logits depend on the parameters? In every example $i$, the weight $W_{dk}$ enters the logit $Z_{ik}$ with the factor $X_{id}$. The chain rule adds up these effects, so $\partial L / \partial W_{dk} = \sum_i X_{id}\, \Delta_{ik}$, which is an entry of a matrix product. The bias enters with the factor 1. So

$$\frac{\partial L}{\partial W} = X^\top \Delta, \qquad \frac{\partial L}{\partial b_k} = \sum_i \Delta_{ik}.$$

This rule holds for any linear map, and we shall use it again.

> **Reading the notes.** In the example of §14.3, the denominator of the softmax should be $\sum_k e^{b_k + c_k x_i}$. The class index belongs on the parameters, not on $x$.
"""


# %% given name="softmax_rows"
def softmax_rows(logits: np.ndarray) -> np.ndarray:
    """The softmax of each row: (N, K) to (N, K)."""
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


# %% exercise [markdown] name="logistic_gradient" points=2 minutes=7 core=true
r"""
The gradient of logistic regression

Return the gradients of the cross-entropy loss with respect to `W` and `b`.
"""


# %% solution
def logistic_gradient(
    W: np.ndarray, b: np.ndarray, X: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """W: (D, K). b: (K,). X: (N, D). labels: integers, (N,). Return (D, K) and (K,)."""
    # BEGIN SOLUTION
    Y = np.eye(len(b))[labels]
    delta = (softmax_rows(X @ W + b) - Y) / len(X)
    return X.T @ delta, delta.sum(axis=0)
    # END SOLUTION


# %% hints [markdown]
r"""
??? How do I make the one-hot rows?
Index `np.eye(K)` with the labels. Take $K$ from the parameters, since a class may be missing from the data.
"""

# %% demo
if solved("classification_nll", "logistic_gradient"):
    X, labels = measurements.floors(150, np.random.default_rng(0))
    W, b = np.zeros((1, 3)), np.zeros(3)
    for step in range(301):
        if step in (0, 10, 300):
            print(f"after {step:3} steps the loss is {classification_nll(X @ W + b, labels):.3f}")
        dW, db = logistic_gradient(W, b, X, labels)
        W, b = W - np.asarray(dW), b - np.asarray(db)  # α = 1
    supervised.show_floors(X, labels, W, b)

# %% [markdown]
r"""
Your gradient has taught the robot to tell three floors apart by the vibration of its wheels. The loss starts at $\log 3 = 1.099$, the price of an even guess, which is a useful first test of any classifier. It cannot fall to zero, because the floors' vibrations overlap, as the ticks under the curves show.

The left panel has the probabilities that it learned. The other two divide the logits by lesson 1's temperature $\tau$. A low one approaches the deterministic rule "take the largest logit", and a high one approaches the even guess.

## How large a step?

That run used $\alpha = 1$ without asking whether it was safe. On lesson 2's hill, a step multiplied the error by $1 - \alpha$ in one direction and by $1 - 4\alpha$ in the other. The 1 and the 4 say how fast the slope changes in each direction, and are called its **curvatures** $\lambda$, so the factor is always $1 - \alpha\lambda$. For a linear model with the MSE, we can compute the curvatures from the data.

Let row $i$ of $X$ hold the features of example $i$, so that the predictions are $X\theta$. By the rule for a linear map,

$$\nabla_\theta L = \frac2N X^\top (X\theta - y).$$

At the best fit $\theta^*$ this is zero, so $X^\top y = X^\top X \theta^*$. Substituting for $X^\top y$ gives the gradient in terms of the error, $\theta - \theta^*$:

$$\nabla_\theta L = C\,(\theta - \theta^*), \qquad C = \frac2N X^\top X.$$

A symmetric matrix such as $C$ has a set of perpendicular directions, its **eigenvectors**, along each of which it simply multiplies by a number, the **eigenvalue**. These numbers are the curvatures $\lambda$. Split the error into its parts along these directions, and a step multiplies each part by its own $1 - \alpha\lambda$, just as on the hill.
"""

# %% exercise [markdown] name="step_size_limit" points=2 minutes=5 optional=true
r"""
The edge of stability

Return the step size below which the error shrinks in every direction, and above which it grows in at least one. `np.linalg.eigvalsh` returns the eigenvalues of a symmetric matrix. Here they are all positive.
"""


# %% solution
def step_size_limit(X: np.ndarray) -> float:
    """X: features, (N, D). Return the limit on alpha, for the MSE of a linear model."""
    # BEGIN SOLUTION
    curvatures = np.linalg.eigvalsh(2 / len(X) * X.T @ X)
    return 2 / curvatures.max()
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
The error may change sign and still shrink. For which $\alpha$ is $1 - \alpha\lambda = -1$, and which $\lambda$ gets there first?
"""

# %% demo
if solved("step_size_limit"):
    supervised.show_step_sizes(step_size_limit)

# %% [markdown]
r"""
Both panels fit a line to the same examples, and in both a step 2% over your limit diverges. On the left, the inputs lie between 2 and 6. One eigenvalue is then hundreds of times the other, and a step that is safe in the steep direction makes hardly any progress in the flat one.

On the right, we have **standardised** the inputs, by subtracting their mean and dividing by their standard deviation. The eigenvalues are now equal, and a moderate step arrives almost at once.

## Learning the features

Return to the arm. Polynomials worked because we could guess good features, and for a camera image we could not. A **neural network** learns its own. It computes one linear map, bends the results with a fixed curve such as $\tanh$, and uses these **hidden units** as the features of a second linear map:

$$H = \tanh(X W_1 + b_1), \qquad \hat Y = H W_2 + b_2.$$

Without the $\tanh$, the two maps would collapse into one. With it, each hidden unit is a smooth step, and enough steps can follow any continuous curve over a bounded range.

Let $Y$ now hold the true outputs, with a row for each example. The loss is the squared error, summed over a row and averaged over the examples:

$$L = \frac1N \sum_{i,k} \big(\hat Y_{ik} - Y_{ik}\big)^2.$$

For its gradient, we walk backwards from the loss, one layer at a time.

**At the outputs.** Differentiating the square gives

$$\Delta_2 = \frac{\partial L}{\partial \hat Y} = \frac2N\, (\hat Y - Y).$$

The second layer is a linear map with the input $H$, so our rule applies. The gradient of $W_2$ is $H^\top \Delta_2$, and that of $b_2$ is $\Delta_2$ summed over the examples.

**At the hidden units.** $H_{ij}$ enters each output $\hat Y_{ik}$ with the factor $(W_2)_{jk}$. Adding up these effects gives $\partial L / \partial H = \Delta_2 W_2^\top$.

**Before the bend.** The slope of $\tanh$ is $1 - \tanh^2$, which is $1 - H^2$. So the derivative with respect to the first map's result is

$$\Delta_1 = \big(\Delta_2 W_2^\top\big) \odot \big(1 - H^2\big),$$

where $\odot$ and the square act entry by entry. The first layer is a linear map with the input $X$, so the same rule turns $\Delta_1$ into the gradients of $W_1$ and $b_1$.

This is **backpropagation**. One pass backwards, costing about as much as a pass or two forwards, yields the derivative for every parameter.
"""

# %% exercise [markdown] name="two_layer_gradient" points=3 minutes=12
r"""
Backpropagation by hand

The network is the list `[(W1, b1), (W2, b2)]`. Return the gradient of $L$ in the same form, each array having the shape of its parameter. Use the equations above, not `autograd`. Note that $L$ sums over the $K$ outputs and averages over the $N$ examples.
"""


# %% solution
def two_layer_gradient(network: Network, X: np.ndarray, Y: np.ndarray) -> Network:
    """X: (N, D). Y: (N, K). W1: (D, U), b1: (U,), W2: (U, K), b2: (K,), for U units."""
    # BEGIN SOLUTION
    (W1, b1), (W2, b2) = network
    H = np.tanh(X @ W1 + b1)
    delta2 = 2 * (H @ W2 + b2 - Y) / len(X)
    delta1 = (delta2 @ W2.T) * (1 - H**2)
    return [(X.T @ delta1, delta1.sum(axis=0)), (H.T @ delta2, delta2.sum(axis=0))]
    # END SOLUTION


# %% hints [markdown]
r"""
??? The shapes do not fit
Each $\Delta$ has the shape of its layer's output: $\Delta_2$ is `(N, K)` and $\Delta_1$ is `(N, U)`.
??? I would like an outline
Unpack with `(W1, b1), (W2, b2) = network`. Go forwards, keeping $H$. Compute $\Delta_2$, and then $\Delta_1$. For each layer, the weights' gradient is the layer's input, transposed, times its $\Delta$, and the bias's is its $\Delta$ summed over the examples.
"""

# %% [markdown]
r"""
Nothing in that derivation took any imagination, so a program can do it. The `autograd` library runs a function, records each operation, and then applies the chain rule to the record, backwards. `grad(loss)` is a new function, which takes the same arguments as `loss` and returns the gradient with respect to the first. You write only the way forwards.
"""

# %% exercise [markdown] name="two_layer_loss" points=2 minutes=5 core=true
r"""
Backpropagation by machine

Return $L$ for the same network. The check compares both your loss and the gradient that `autograd` finds for it, so **`autograd` must be able to trace your function**. Use operators such as `@` and `**`, and apply NumPy functions such as `np.tanh` and `np.sum` to arrays, not to lists. Avoid `X.dot`, `float(...)`, the `math` module, and assignment into an array.
"""


# %% solution
def two_layer_loss(network: Network, X: np.ndarray, Y: np.ndarray) -> float:
    """Arguments as for two_layer_gradient. Return a number."""
    # BEGIN SOLUTION
    (W1, b1), (W2, b2) = network
    predictions = np.tanh(X @ W1 + b1) @ W2 + b2
    return np.sum((predictions - Y) ** 2) / len(X)
    # END SOLUTION


# %% hints [markdown]
r"""
??? It is right only when there is one output
`np.mean` of an `(N, K)` array divides by $NK$.
"""

# %% demo
if solved("two_layer_gradient", "two_layer_loss"):
    rng = np.random.default_rng(0)
    network = new_network([3, 5, 2], rng)  # 3 inputs, 5 hidden units, 2 outputs
    X, Y = rng.normal(size=(8, 3)), rng.normal(size=(8, 2))
    by_hand = two_layer_gradient(network, X, Y)
    by_machine = grad(two_layer_loss)(network, X, Y)
    print("gradient of b1, by hand:    ", np.round(by_hand[0][1], 8))
    print("gradient of b1, by autograd:", np.round(by_machine[0][1], 8))

# %% [markdown]
r"""
They agree, because they are the same calculation. From lesson 8 onwards we leave it to `autograd`.

## Many rough steps

Each step so far has read every example, which is slow when there are millions. But the loss is a mean over examples, so its gradient is the mean of their gradients, and a mean can be estimated from a sample. **Stochastic gradient descent** draws a random **minibatch** $B$ of $M$ examples for each step. With $\ell_i$ for the loss on example $i$,

$$\nabla_\theta L = \frac1N \sum_{i=1}^N \nabla_\theta\, \ell_i \;\approx\; \frac1M \sum_{i \in B} \nabla_\theta\, \ell_i.$$

Every example is equally likely to be drawn, so the estimate is unbiased.
"""

# %% exercise [markdown] name="minibatch_gradient" points=2 minutes=6 core=true
r"""
Fine on small data

This function is meant to estimate the gradient of a linear model's MSE, from the examples whose indices are in `batch`. Training with it diverges on large data sets, though it works on small ones. It has two separate bugs. Copy it into the cell below and mend both.

```python
def minibatch_gradient(theta, X, y, batch):
    errors = X[batch] @ theta - y[batch]
    return len(X) / len(batch) * X[batch].T @ errors
```
"""


# %% solution
def minibatch_gradient(
    theta: np.ndarray, X: np.ndarray, y: np.ndarray, batch: np.ndarray
) -> np.ndarray:
    """theta: (D,). X: (N, D). y: (N,). batch: integers, (M,). Return the estimate, (D,)."""
    # BEGIN SOLUTION
    errors = X[batch] @ theta - y[batch]
    return 2 * X[batch].T @ errors / len(batch)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I cannot find either
Suppose that the batch is the whole data set. Compare the result with $\nabla_\theta L$ in "How large a step?".
"""

# %% demo
if solved("minibatch_gradient"):
    rng = np.random.default_rng(0)
    theta, X, y = rng.normal(size=2), rng.normal(size=(6, 2)), rng.normal(size=6)
    batches = [np.array(pair) for pair in combinations(range(6), 2)]
    estimates = np.array([minibatch_gradient(theta, X, y, batch) for batch in batches])
    print("three of the 15 minibatches of two:", *np.round(estimates[::5], 3))
    print("the mean of all 15:", np.round(estimates.mean(axis=0), 6))
    print("the full gradient: ", np.round(minibatch_gradient(theta, X, y, np.arange(6)), 6))

# %% [markdown]
r"""
Single minibatches disagree, and their mean over every possible draw is exactly the full gradient.

> **Reading the notes.** After Eq. 48 they scale the minibatch's sum by $N/M$. That would suit a loss that *sums* over the examples. For their mean loss it is $N$ times too large.

Is a noisy gradient worth having? Here your `two_layer_gradient` trains 16 hidden units on 256 measurements of the arm, with standardised inputs and $\alpha = 0.05$. The first weights are small and random. Each pass through the data uses every example once: either all together in a single step, or shuffled into 16 minibatches with a step for each.
"""

# %% demo
if solved("two_layer_gradient"):
    supervised.show_network_training(two_layer_gradient)

# %% [markdown]
r"""
For the same number of examples read, many rough steps get much further than a few exact ones. The validation error comes close to the noise, and the network has found the shape of the curve with no features from us.
"""

# %% question [markdown] name="three_supervised_puzzles" points=3 minutes=10
r"""
What went wrong?

1. A large network learns to steer from a driver's examples, under the MSE. Facing a pillar, the driver went left ($y = -1$) half of the time and right ($y = +1$) otherwise. What will the network do, and what would you change?
2. A colleague trains 500 models, picks the one with the least validation error, and reports that error as what to expect on new data. What is wrong, and what is the remedy?
3. Another starts the two-layer network with every weight and bias at zero. Use the backpropagation equations to say what it can learn.
"""

# %% answer [markdown]
r"""
(1) The squared error asks for the mean, 0, so it steers into the pillar. More data or a larger network will not help. Predict a distribution that can have two peaks, for instance a softmax over left, straight and right trained by cross-entropy, and take a sample or the most probable class. A single normal has the same fault. (2) Choosing is a kind of fitting: the winner is partly the model that was luckiest on those examples, so its validation error is too low on average. Keep a third set, a test set, and use it once, after the choice. (3) $H = \tanh 0 = 0$, so the gradient $H^\top \Delta_2$ of $W_2$ is zero; and $W_2 = 0$ gives $\Delta_1 = 0$, so the first layer does not move either. This stays true at every step. Only $b_2$ learns, and the network ends up predicting the mean of $Y$ for every input.
??? Mark scheme
- 1 point: it predicts the mean and hits the pillar, with a remedy that can represent both choices or commit to one.
- 1 point: selection makes the error optimistic; report it on examples that played no part in the choice.
- 1 point: all gradients but that of $b_2$ are zero and stay so, hence a constant prediction.
"""

# %% [markdown]
r"""
## Summary

A supervised learner is a model, a loss and an optimiser. Tables are exact but do not generalise; function approximators generalise, and may underfit or overfit, which only examples held out from training can reveal. Maximum likelihood supplies both common losses: the squared error for normal noise, and the cross-entropy for classes. Gradient descent minimises them, with a step that the sharpest curvature limits, a gradient that backpropagation computes, and a minibatch in place of the whole data set.

All of this rested on two comforts: someone gave us the right outputs, and the examples stayed the same while we learned. In lesson 8 the agent makes its own targets from its own predictions, and collects its own inputs. Appendix A2 shows how even a good supervised learner can fail once its own actions decide which inputs it meets.

**Further reading.** Moerland's notes, §12 to §15. Their running updates of a table are in our lesson 6, the curse of dimensionality in lesson 8, gradient-free optimisers in lesson 12, and local tables in appendix A3. Sutton and Barto, §9.3 to §9.7, for gradient descent, features and networks as an agent uses them.
"""
