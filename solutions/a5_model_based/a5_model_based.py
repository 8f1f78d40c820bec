# %% [markdown]
r"""
# A5. Planning with a learned model

A robot wanders through a maze for some hundreds of steps, and at last stumbles on the goal. Q-learning takes this hard-won news and changes one number. The robot has just walked the whole way there, and has seen where every move leads, yet it must find the goal again and again before the news reaches the start. If each step wears out a real motor, that is a dreadful waste.

Lesson 6 took steps without keeping a model. A **model-based** agent, like the one at the end of lesson 5, learns a model from its experience, and then practises in the model, where steps cost only arithmetic. In this appendix you will build one that plans as it walks the maze, and another that swings up lesson 11's pendulum after a few hundred real steps. On the way you will meet the price, which is that a planner believes whatever its model tells it.

*About two hours without the three exercises that are marked optional, and two and a half with them. There is a natural break before "A model of the pendulum". Builds on lessons 6, 8, 11 and 12. It is an extension beyond the lectures.*
"""

# %% given name="setup"
from collections.abc import Callable
from functools import partial

import gymnasium as gym
import numpy as np

from rl_helpers import check, solved
from rl_helpers.dynamics import HANGING, Model, random_features, swing, swing_reward, wiggle
from rl_helpers.figures import learned_models
from rl_helpers.figures.progress import progress
from rl_helpers.maze import MAZE

Transition = tuple[int, int, float, int, bool]  # s, a, reward, s_next, terminated
Memory = dict[tuple[int, int], tuple[float, int, bool, int]]

# %% demo
learned_models.show_maze()

# %% [markdown]
r"""
Nothing slips in this maze, and the door is shut for now. The only reward is the goal's $+1$, collected as usual by one more action, so the best episode takes twelve steps: eleven moves round the left of the wall, and that one. We use $\gamma = 0.95$.

## Learning from remembered steps

Lesson 6's update needs a transition $(s, a, r, s')$, and does not ask where it came from:

$$Q(s,a) \leftarrow Q(s,a) + \alpha\, \big[y - Q(s,a)\big], \qquad y = \begin{cases} r & \text{if the episode terminated,} \\ r + \gamma \max_{a'} Q(s',a') & \text{otherwise.} \end{cases}$$

Applied to a step that has just been taken, it is learning. Applied to a step that a model has supplied, it is **planning**. The same transition can teach something new the second time, because $Q(s', \cdot)$ may have changed in between.
"""

# %% exercise [markdown] name="replay_transitions" points=2 minutes=6 core=true
r"""
Many updates

Apply the update to each transition in turn, and return the resulting table, leaving `q` as it was. Each update sees the results of those before it. A transition is a tuple `(s, a, reward, s_next, terminated)`, and the list may be empty.
"""


# %% solution
def replay_transitions(
    q: np.ndarray, transitions: list[Transition], alpha: float, gamma: float
) -> np.ndarray:
    """q: floats, (S, A). Return the table after all the updates, (S, A)."""
    # BEGIN SOLUTION
    q = q.copy()
    for s, a, reward, s_next, terminated in transitions:
        target = reward if terminated else reward + gamma * q[s_next].max()
        q[s, a] += alpha * (target - q[s, a])
    return q
    # END SOLUTION


# %% hints [markdown]
r"""
??? I fail when one transition leads into another's state
Copy the table once, at the start. From then on, read from the copy as well as writing to it.
"""

# %% exercise [markdown] name="replay_order_by_hand" points=1 minutes=5 optional=true
r"""
Forwards or backwards?

An episode of four transitions passes through four different states. The last transition pays 1 and terminates, and the others pay 0. The table is all zeros, $\alpha = 0.5$ and $\gamma = 0.9$.

If we go through the four in the order in which they happened, how many passes does it take to make the first transition's entry positive? And if we make a single pass in *reverse* order instead, what is that entry then, to four decimal places?
"""


# %% solution
def replay_order_by_hand() -> tuple[int, float]:
    """Return the number of forward passes, and the first entry after one backward pass."""
    # BEGIN SOLUTION
    return 4, 0.5 * (0.5 * 0.9) ** 3
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Write the four entries in a row. An update leaves an entry at 0 unless its reward, or the entry to its right, is already positive.
"""

# %% [markdown]
r"""
A pass in the order of events carries news back by one step, and a pass in reverse carries it all the way. Q-learning makes one forward pass for each real episode, which is why it needs so many. A planner can make as many passes as it likes, in any order. **Prioritised sweeping** works backwards from the values that have just changed most; we shall simply choose at random.

## Dyna-Q

In a world without chance, a model can be a plain dictionary: under the key $(s,a)$, write down what happened the last time. **Dyna-Q** follows every real step with $n$ planning updates (we borrow the letter), each on a pair drawn at random from that dictionary. With $n = 0$ it is Q-learning. We shall also note *when* each pair was last tried, which will be of use when the door opens.
"""

# %% exercise [markdown] name="dyna_q" points=4 minutes=14 core=true
r"""
Act, learn, remember, plan

Reset the environment, take exactly `steps` real steps, and return the learned table, leaving `q` as it was. The model starts as an empty dict, and is kept from one episode to the next. For each $t$ from 1 to `steps`:

1. Take the action `choose(row)`, where `row` is the current state's row of your table.
2. Update the table on this real transition.
3. Set `model[s, a] = (reward, s_next, terminated, t)`, replacing whatever was there.
4. Call `recall(model, t)` once. It returns a list of transitions; update the table on them.
5. If the episode has terminated or been truncated, start another.

The check's environment, `choose` and `recall` have no randomness in them, so it can compare your table entry by entry.
"""


# %% solution
def dyna_q(
    env: gym.Env,
    q: np.ndarray,
    choose: Callable[[np.ndarray], int],
    recall: Callable[[Memory, int], list[Transition]],
    alpha: float,
    gamma: float,
    steps: int,
) -> np.ndarray:
    """q: floats, (S, A), the first table. Return the table after `steps` real steps, (S, A)."""
    # BEGIN SOLUTION
    model: Memory = {}
    s, _ = env.reset()
    for t in range(1, steps + 1):
        a = choose(q[s])
        s_next, reward, terminated, truncated, _ = env.step(a)
        real = (s, a, float(reward), s_next, terminated)
        model[s, a] = (float(reward), s_next, terminated, t)
        q = np.asarray(replay_transitions(q, [real, *recall(model, t)], alpha, gamma))
        s = env.reset()[0] if terminated or truncated else s_next
    return q
    # END SOLUTION


# %% hints [markdown]
r"""
??? I have forgotten how an environment works
`env.reset()` returns `(state, info)`, and `env.step(a)` returns `(s_next, reward, terminated, truncated, info)`.
??? My table never changes
`replay_transitions` returns a new table, which you must keep. It takes a *list*, even for a single transition.
??? I fail only after an episode has been truncated
A time limit starts a new episode, but it is no fact about the world. Only `terminated` belongs in the update and in the model.
"""


# %% given name="run_dyna"
def as_remembered(model: Memory, now: int, n: int, rng: np.random.Generator) -> list[Transition]:
    """What happened last time, for `n` of the pairs that have been tried."""
    pairs = list(model)
    return [pairs[i] + model[pairs[i]][:3] for i in rng.integers(len(pairs), size=n).tolist()]


def run_dyna(
    maze: gym.Env, n: int, steps: int, seed: int, recall: Callable[..., list] = as_remembered
) -> np.ndarray:
    """ε-greedy, with ε = 0.1. A world without chance needs no averaging, so α = 1."""
    rng = np.random.default_rng(seed)

    def choose(row: np.ndarray) -> int:
        options = np.arange(4) if rng.random() < 0.1 else np.flatnonzero(row == row.max())
        return int(options[int(rng.random() * len(options))])

    q = np.zeros((MAZE.mdp.n_states, 4))
    return dyna_q(maze, q, choose, partial(recall, n=n, rng=rng), 1.0, 0.95, steps)


# %% demo
if solved("dyna_q"):
    learned_models.explore_dyna(run_dyna)

# %% [markdown]
r"""
Each cell shows its highest value, with an arrow for the greedy action. Both agents have taken 500 real steps. On the left, Q-learning has carried the news back by one cell at most for each visit to the goal, and the rest of its table is still 0. On the right the arrows lead all the way from the start, and the only 0 is in a cell that the agent has never entered. Try fewer steps and other seeds: until the goal has been found once, planning has nothing to spread, and both tables are empty.

How many real steps does planning save? We count how often each agent reaches the goal, over a longer life.
"""

# %% demo
if solved("dyna_q"):
    learned_models.show_planning(run_dyna)

# %% [markdown]
r"""
These are medians over seven runs, in bands from quartile to quartile. Ten planning updates for each step bring the agent near its best within about 500 steps, and even one is a great help. Q-learning needs about two thousand. None reaches the dashed line, because one action in ten is random.

Planning has bought real steps with computation. It has added no knowledge: everything in the model came from the agent's own steps, and so far this is much like lesson 8's replay buffer. A model can do more than a buffer once we let it say something about steps that were never taken.

## When the world changes

**Predict.** After 1,000 steps somebody opens the door, which halves the way to the goal. How long will Dyna-Q take to notice?

??? Answer
Usually longer than we care to wait. Its model says that the door is a wall, if it mentions the door at all, and planning only confirms that going there is pointless. To find out, it must take several random actions in a row, against its own advice.
"""

# %% [markdown]
r"""
A model that is too *hopeful* corrects itself: the agent goes to collect what was promised, and sees that it is not there. A model that is too *gloomy* keeps the agent away from the very evidence that would refute it. **Dyna-Q+** therefore distrusts old knowledge. In planning, and only there, it adds a bonus to the reward of a pair that was last tried at step $t_{\text{last}}$:

$$r^+ = r + \kappa \sqrt{t - t_{\text{last}}}.$$

Here $t$ is the present step, and $\kappa$ is a small constant. The square root is a rule of thumb. It grows without limit, so that every pair is worth another look in the end, but slowly, so that such looks are rare. Planning carries this bonus back along the route like any other reward, and the agent will make a long journey to check on something that it has neglected.

Nothing is so neglected as an action that was never tried. So Dyna-Q+ plans with *every* action of the states that it has visited, and needs a guess for those that its model lacks.
"""

# %% exercise [markdown] name="curious_transition" points=2 minutes=6 optional=true
r"""
A bonus for neglect

Return the transition `(s, a, reward, s_next, terminated)` that the model gives for this pair at step `now`, with $r^+$ as its reward. The model is the dict of @ex:dyna_q, and must not be changed.

The pair may never have been tried. In that case, suppose that it pays 0, stays in `s` and does not terminate, and that $t_{\text{last}} = 0$. It gets its bonus too.
"""


# %% solution
def curious_transition(model: Memory, s: int, a: int, now: int, kappa: float) -> Transition:
    """model[s, a] is (reward, s_next, terminated, t_last), if the pair has been tried."""
    # BEGIN SOLUTION
    reward, s_next, terminated, last = model.get((s, a), (0.0, s, False, 0))
    return s, a, reward + kappa * (now - last) ** 0.5, s_next, terminated
    # END SOLUTION


# %% hints [markdown]
r"""
??? I get a KeyError
Test `(s, a) in model` first, or give `model.get` a default.
"""


# %% given name="with_curiosity"
def with_curiosity(
    model: Memory, now: int, n: int, rng: np.random.Generator, kappa: float = 0.001
) -> list[Transition]:
    """Any action, tried or not, in `n` of the states that have been visited."""
    visited = sorted({s for s, _ in model})
    picks = rng.integers(4 * len(visited), size=n).tolist()
    return [curious_transition(model, visited[i // 4], i % 4, now, kappa) for i in picks]


# %% demo
if solved("dyna_q", "curious_transition"):
    learned_models.show_door(run_dyna, partial(run_dyna, recall=with_curiosity))

# %% [markdown]
r"""
Dyna-Q goes on taking the long way. Dyna-Q+ finds the door within some hundreds of steps, and nearly doubles its rate. The bonus has to be small beside the real rewards, however. With $\kappa = 0.01$ in place of 0.001, this agent spends its life inspecting walls and hardly ever goes to the goal.

## A model of the pendulum

A dictionary is no use for the pendulum, which is never in the same state twice. Its state is $s = (\psi, \omega)$, the angle from upright and the angular speed, and its action is a torque between $-2$ and 2. We need a function $\hat f(s,a)$ that predicts the next state, and finding one is supervised learning: every real step is a labelled example.

A step lasts a twentieth of a second, so $s'$ is close to $s$. That much need not be learned, so we predict only the *change*, from $D$ features as in lesson 8:

$$\hat f(s,a) = s + x(s,a)\, W.$$

Here $x(s,a)$ is a row, and $W$ has a column for each of the state's $K$ components. Stack the features of $N$ examples as the rows of $X$, and their changes $s' - s$ as the rows of $Y$. We want $XW$ to be close to $Y$. But we shall have very few examples, perhaps fewer than features, and then many different $W$ fit them exactly, some with huge weights that predict wildly elsewhere. So we add a penalty on large weights, and minimise

$$\lVert XW - Y \rVert^2 + \lambda\, \lVert W \rVert^2,$$

where $\lVert \cdot \rVert^2$ is the sum of the squares of all the entries. This is **ridge regression**, and $\lambda > 0$, which has nothing to do with lesson 10's, sets the penalty's size. The gradient is $2X^\top (XW - Y) + 2\lambda W$, which is zero when

$$(X^\top X + \lambda I)\, W = X^\top Y.$$
"""

# %% exercise [markdown] name="fit_changes" points=3 minutes=7 core=true
r"""
Fit the model

Return $W$. `features` is $X$, and `ridge` is $\lambda$, which is positive. Do not add a constant feature.
"""


# %% solution
def fit_changes(
    features: np.ndarray, states: np.ndarray, next_states: np.ndarray, ridge: float
) -> np.ndarray:
    """features: (N, D). states, next_states: (N, K). Return the weights, (D, K)."""
    # BEGIN SOLUTION
    gram = features.T @ features + ridge * np.eye(features.shape[1])
    return np.linalg.solve(gram, features.T @ (next_states - states))
    # END SOLUTION


# %% hints [markdown]
r"""
??? How do I solve for a whole matrix?
`np.linalg.solve(A, B)` solves $AW = B$ for all the columns of $B$ at once. $I$ is `np.eye(D)`.
"""

# %% [markdown]
r"""
Our features are a layer of 40 tanh units, whose own weights are random and never trained. They see $\cos\psi$, $\sin\psi$, the speed and the torque. So the model is a small neural network of which only the last layer is fitted, and fitting takes no time at all.
"""


# %% given name="learn_model"
def learn_model(
    states: np.ndarray, actions: np.ndarray, next_states: np.ndarray, rng: np.random.Generator
) -> Model:
    """A function from states, (N, 2), and torques, (N,), to the predicted next states."""
    x = random_features(40, rng)
    W = np.asarray(fit_changes(x(states, actions), states, next_states, 1e-3))
    return lambda s, a: s + x(s, a) @ W


# %% [markdown]
r"""
To look further ahead, feed the model its own prediction. A **plan** is a list of $H$ actions, where $H$ is the **horizon**, and its imagined path is

$$\hat s_0 = s, \qquad \hat s_{t+1} = \hat f(\hat s_t, a_t).$$
"""

# %% exercise [markdown] name="imagine_paths" points=3 minutes=8 core=true
r"""
Run the model forwards

Return the imagined path of each of $N$ plans. All start from `state`, which may hold integers, and a path includes its start. `model(states, actions)` takes arrays of shapes `(N, K)` and `(N,)`, and returns the next states themselves, not the changes. Step all the plans together: the planner will call this function thousands of times.
"""


# %% solution
def imagine_paths(model: Model, state: np.ndarray, plans: np.ndarray) -> np.ndarray:
    """state: (K,). plans: (N, H), a plan in each row. Return the states, (N, H + 1, K)."""
    # BEGIN SOLUTION
    path = [np.tile(state, (len(plans), 1))]
    for actions in plans.T:
        path.append(model(path[-1], actions))
    return np.stack(path, axis=1)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I would like an outline
Make an array of the result's shape, and put `state` at time 0 of every path. Then loop over time. The states at $t + 1$ come from the states at $t$ and column $t$ of `plans`.
??? I pass, but the later cells take minutes
A loop over the plans calls the model $N$ times as often as it need be called. Keep only the loop over time.
"""

# %% [markdown]
r"""
## How errors compound

Only the first imagined step starts from a true state. Let $e_t = \lVert \hat s_t - s_t \rVert$ be the distance between the imagined path and the real one, under the same actions, and let $f$ be the true dynamics. One step later the two paths are at $\hat f(\hat s_t, a_t)$ and $f(s_t, a_t)$. The distance between these is no more than that of a detour through $f(\hat s_t, a_t)$, the point to which the *world* would take the *imagined* state:

$$e_{t+1} \le \underbrace{\lVert \hat f(\hat s_t, a_t) - f(\hat s_t, a_t) \rVert}_{\text{a new error}} + \underbrace{\lVert f(\hat s_t, a_t) - f(s_t, a_t) \rVert}_{\text{the old one, carried on}} \le \eta + L\, e_t.$$

Here $\eta$ is the model's largest error in one step, in any state that the imagined path may reach. $L$ is not a loss, but the largest factor by which one true step can stretch the distance between two states. It belongs to the world, and no amount of learning will change it.
"""

# %% exercise [markdown] name="compounding_by_hand" points=1 minutes=5 core=true
r"""
Twenty steps ahead

Let $\eta = 0.01$ and $e_0 = 0$, and suppose the worst, that $e_{t+1} = \eta + L\, e_t$. What is $e_{20}$ in a world that forgets, with $L = 0.8$, and in one that amplifies, with $L = 1.2$? Give both to three decimal places.
"""


# %% solution
def compounding_by_hand() -> tuple[float, float]:
    """Return e_20 for L = 0.8 and for L = 1.2, in that order."""
    # BEGIN SOLUTION
    calm, wild = (0.01 * (L**20 - 1) / (L - 1) for L in (0.8, 1.2))
    return calm, wild
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Write out $e_1$, $e_2$ and $e_3$, and look for a geometric series. How many terms has $e_{20}$?
"""

# %% [markdown]
r"""
The same error in one step is thus harmless in one world and ruinous in another. With $L < 1$ old errors fade, and the total levels off. With $L > 1$ it grows exponentially. The pendulum is calm at the bottom and unstable at the top, so we can watch your model in both kinds of place.
"""

# %% demo
if solved("fit_changes", "imagine_paths"):
    learned_models.show_drift(learn_model, imagine_paths)

# %% [markdown]
r"""
Each of thirty models was fitted to 300 transitions from all round the circle, and then asked what an idle rod would do. After one step they are about equally good in both places. At the bottom, where a small difference only swings to and fro, the error grows to about ten times its first size and no further. At the top, a rod that leans a little more falls a little faster, and a difference grows by a factor of about 1.2 in each step. Twenty steps, one second, thus multiply the first error by nearly 40. Every later step adds an error of its own, which grows too, and the total is about a hundred times the first. The curve levels off in the end only because the rod has fallen away from the top. A good score on one-step predictions says little about a long daydream.

## Knowing what you do not know

Those models had data from everywhere. A real agent begins with a few steps near its start, and its model will answer just as confidently about places that it has never been. We cannot measure the error there. But we can fit an **ensemble** of $E$ models to the same data, each with its own random features. Where there are data, all must fit them, and so they agree. Elsewhere nothing holds them together. Their **disagreement** is the root of their mean squared distance from their own mean:

$$d(s,a) = \sqrt{\frac{1}{E} \sum_{j=1}^{E} \big\lVert \hat f_j(s,a) - \bar f(s,a) \big\rVert^2}, \qquad \bar f = \frac{1}{E} \sum_{j=1}^{E} \hat f_j.$$
"""

# %% exercise [markdown] name="ensemble_disagreement" points=2 minutes=6 optional=true
r"""
How far apart are they?

`predictions[j, i]` is the next state that model $j$ predicts for input $i$. Return $d$ for each input. The distance is Euclidean, so the squares of the $K$ components are added up.
"""


# %% solution
def ensemble_disagreement(predictions: np.ndarray) -> np.ndarray:
    """predictions: (E, N, K). Return the disagreements, (N,)."""
    # BEGIN SOLUTION
    gaps = predictions - predictions.mean(axis=0)
    return np.sqrt((gaps**2).sum(axis=2).mean(axis=0))
    # END SOLUTION


# %% hints [markdown]
r"""
??? Which axis is which?
Average over the models to get $\bar f$. Square the differences from it, *sum* over the components, *average* over the models, and take the root last.
"""

# %% demo
if solved("fit_changes", "ensemble_disagreement"):
    generator = np.random.default_rng(0)
    first_steps = wiggle(50, generator)
    ensemble = [learn_model(*first_steps, generator) for _ in range(5)]
    learned_models.show_doubts(ensemble, ensemble_disagreement, first_steps[0])

# %% [markdown]
r"""
The dots are the data: fifty steps of random torque, which barely move the rod. The left map was made without knowing the truth, and the right one needed it. They differ in detail, since a guess can be right by luck, but they agree on what matters: both are pale around the data, and tens of times larger far from them. Disagreement is a warning and no guarantee, since models of one kind can share a mistake. But an agent can use it either way: seek it out in order to explore, or avoid it in order to be safe.

## Planning by search

With a model we can do without values, and even without a policy. To decide what to do, try out many plans in imagination. We suppose that the reward function $r(s,a)$ is known, as it usually is to whoever set the task; here it is lesson 11's $-(\psi^2 + 0.1\,\omega^2 + 0.001\,a^2)$, with $\psi$ taken between $-\pi$ and $\pi$. Each member $j$ of the ensemble imagines its own path $\hat s^j$, and a plan's score is the mean of their returns:

$$\hat J(a_0, \ldots, a_{H-1}) = \frac{1}{E} \sum_{j=1}^{E} \sum_{t=0}^{H-1} r(\hat s^j_t, a_t).$$
"""

# %% exercise [markdown] name="score_plans" points=3 minutes=8
r"""
Score the plans

Return $\hat J$ for each plan, with no discount. A reward belongs to an action and the state in which it is *taken*, so a path's last state earns nothing. `reward(states, actions)` takes arrays of shapes `(N, K)` and `(N,)`, or `(N, H, K)` and `(N, H)`, and returns one reward for each action.
"""


# %% solution
def score_plans(
    models: list[Model], reward: Callable[..., np.ndarray], state: np.ndarray, plans: np.ndarray
) -> np.ndarray:
    """models: a list of E models. state: (K,). plans: (N, H). Return the scores, (N,)."""
    # BEGIN SOLUTION
    paths = [np.asarray(imagine_paths(model, state, plans)) for model in models]
    return np.mean([reward(path[:, :-1], plans).sum(axis=1) for path in paths], axis=0)
    # END SOLUTION


# %% hints [markdown]
r"""
??? The shapes do not fit
A path has $H + 1$ states, and a plan has $H$ actions. Leave out the state that has no action.
??? Can I average the paths first?
No. If one model has the rod fall to the left and another to the right, their average stays upright.
"""

# %% [markdown]
r"""
Finding a high score is a job for lesson 12's cross-entropy method. There a candidate was a policy's parameters, and trying it cost real episodes. Here a candidate is a plan, and trying it costs none. Each iteration draws plans at random around the present one, keeps the few best, the *elites*, and takes their mean and spread for the next draw.
"""


# %% given name="search_plans"
def search_plans(
    models: list[Model],
    rng: np.random.Generator,
    state: np.ndarray,
    plan: np.ndarray,
    iterations: int = 2,
) -> np.ndarray:
    """Improve a plan, (H,), by the cross-entropy method, with 40 candidates and 5 elites."""
    spread = np.ones(len(plan))
    for _ in range(iterations):
        plans = rng.normal(plan, spread, (40, len(plan))).clip(-2, 2)
        best = plans[np.argsort(score_plans(models, swing_reward, state, plans))[-5:]]
        plan, spread = best.mean(axis=0), best.std(axis=0)
    return plan


# %% [markdown]
r"""
Start the rod at rest, 0.2 radians from the top, and search for thirty torques that will hold it up. The models are the good ones, with 300 transitions each. As the search goes on, we also try its plan on the real pendulum, without telling the planner the result.
"""

# %% demo
if solved("fit_changes", "score_plans"):
    learned_models.show_promises(learn_model, score_plans, search_plans)

# %% [markdown]
r"""
The curves are medians over fifteen runs. They show the cost, which is minus the return, so lower is better. Before the search, the model is about right: the rod will fall. After it, the single model promises almost perfect balance, and the real cost is many times as high. The search has fitted the plan to that model's particular errors, just as lesson 7's maximum picked out the lucky estimates. This is called **model exploitation**, and searching for longer does not cure it.

It is much harder to please five models that err in different ways. Their score even turns out too gloomy, since each member adds its own drift, but the plans that they agree on do better in the real world.

## Plan far, act once

However small the model's error, no list of torques fixed in advance will balance a rod for long. The remedy is not to follow the list. Make a plan, take only its *first* action, see where the world really goes, and plan again from there. This is **model-predictive control** (MPC). The far end of each plan is still unreliable, but it serves only to tell which first action is promising, and every search starts afresh from a true state.

A search at every step is dear, so we do not begin it from nothing. The rest of the last plan, moved up by one place, is a good first guess. This is called a **warm start**, and it is why two iterations of the search are enough.
"""

# %% exercise [markdown] name="predictive_control" points=3 minutes=10
r"""
Model-predictive control

Start in `state`, with `plan` as the first guess, and take `steps` real steps. In each:

1. Get a better plan from `improve(state, plan)`.
2. Take its first action. `world(state, action)` returns the real next state.
3. Drop that action from the better plan, and put a 0 at its end. This is the next guess.

Return the states, including the first, and the actions taken. `state` and `plan` may hold integers.
"""


# %% solution
def predictive_control(
    world: Model,
    improve: Callable[[np.ndarray, np.ndarray], np.ndarray],
    state: np.ndarray,
    plan: np.ndarray,
    steps: int,
) -> tuple[np.ndarray, np.ndarray]:
    """state: (K,). plan: (H,). Return the states, (steps + 1, K), and the actions, (steps,)."""
    # BEGIN SOLUTION
    states, actions = [state], []
    for _ in range(steps):
        plan = improve(states[-1], plan)
        actions.append(plan[0])
        states.append(world(states[-1], plan[0]))
        plan = np.append(plan[1:], 0)
    return np.array(states), np.array(actions)
    # END SOLUTION


# %% hints [markdown]
r"""
??? My plan gets shorter and shorter
For an array, `plan[1:] + [0]` adds 0 to each entry. `np.append` or `np.concatenate` makes it longer.
??? Only my first step is right
The next search starts from the new state, and from the *improved* plan, shifted.
"""

# %% [markdown]
r"""
First give the planner the true dynamics as its model, so that any failure is its own.

**Predict.** The motor is too weak to lift the rod directly. What will a perfect model achieve with a horizon of 8 steps?

??? Answer
Very little. Swinging back to gather speed loses reward at first, and the gain lies beyond the horizon. The planner just pushes one way with all its strength.
"""

# %% demo
if solved("score_plans", "predictive_control"):
    learned_models.explore_horizon(predictive_control, search_plans)

# %% [markdown]
r"""
The motor strains, and the rod rocks a little way above the bottom. Move the horizon to 15, and the planner discovers swinging for itself, and then balances. With a perfect model, looking further still costs only arithmetic. But a learned model drifts, as you have seen, so its horizon is squeezed from both sides: it must be long enough to see the reward, and short enough for the model to be believed. Many methods ease the squeeze by ending each imagined path with a learned value, as lesson 7's $n$-step targets do.

Now take the true dynamics away. The agent pushes at random for twenty steps. From then on it fits three models to all that it has seen, controls the rod for an episode of 100 steps with a horizon of 15, and adds that episode to its data.
"""


# %% given name="learn_to_swing"
def learn_to_swing(seed: int, episodes: int = 3) -> list[tuple[np.ndarray, np.ndarray]]:
    """The states and the actions of each episode. Only `wiggle` and `swing` touch the world."""
    rng = np.random.default_rng(seed)
    data, traces = [wiggle(20, rng)], []
    for _ in range(episodes):
        seen, pushes, results = map(np.concatenate, zip(*data))
        models = [learn_model(seen, pushes, results, rng) for _ in range(3)]
        improve = partial(search_plans, models, rng)
        states, actions = predictive_control(swing, improve, HANGING, np.zeros(15), 100)
        data.append((states[:-1], actions, states[1:]))
        traces.append((states, actions))
    return traces


# %% demo
if solved("fit_changes", "score_plans", "predictive_control"):
    runs = [learn_to_swing(seed) for seed in progress(range(3), "learning")]
    informed = learned_models.with_true_model(predictive_control, search_plans, horizon=15)
    learned_models.show_learning(runs, informed)

# %% [markdown]
r"""
Twenty steps at the bottom teach the model enough to start swinging, but usually not enough to finish. The failure supplies just the data that it lacked, from the very places where the planner wants to go. The second episode already comes close to the dashed line, the return of the planner that was given the true dynamics, and the third confirms it. By then the agent has had 220 real steps, or eleven seconds of experience. These returns are low because every episode starts at the bottom. Tested as lesson 11's agent was, from starts all round the circle, this one too averages better than $-200$.

Lesson 11 trained for 38,400 steps, over a hundred times as many. The comparison flatters us in three ways. Our agent was told the reward function. The pendulum's dynamics are smooth, free of noise and far simpler than its values. And lesson 11's actor chooses an action with one pass through a small network, whereas this agent imagines 3,600 steps for each real one: two iterations of 40 plans, each of 15 steps, in three models. A model pays when real steps are dear and arithmetic is cheap.
"""

# %% question [markdown] name="believing_the_model" points=3 minutes=10
r"""
An excellent model

A colleague has fitted a model of a walking robot to a log of random movements. On held-out transitions from that log, its one-step error is tiny. They search hard for the best plan of 200 actions, which in the model crosses the room. The real robot, following it, falls over.

1. Give two different reasons why the tiny error did not protect them.
2. For each reason, name a remedy from this appendix, and say why it helps.
3. After the remedies, the robot walks, but never tries running, which the model wrongly says would make it fall. Why does more planning not correct this, and what would?
"""

# %% answer [markdown]
r"""
(1) Errors compound: each imagined step starts from the last one's mistake, and a body that can topple amplifies differences, so a tiny error in one step can be huge after 200. Also, the error was measured on the states of random movement. The plan goes elsewhere, where the model was never tested, and a hard search favours precisely those plans for which the model errs on the hopeful side. (2) Against compounding, plan again from the real state after every action, with a shorter horizon, so that no action relies on a long chain of predictions from a stale state. Against the second, add the planner's own episodes to the data and refit, so that the model is corrected where the planner goes; or score plans with an ensemble, whose members are unlikely to share one hopeful error. (3) Planning only works out what the model already implies. Since the model says that running is bad, the robot never runs, and never gets the data that would refute it. It needs a reason to try: a bonus for what has not been tried lately, as in Dyna-Q+, or for the ensemble's disagreement.
??? Mark scheme
- 1 point: any two of these three: errors compound over many steps; the plan leaves the data on which the error was measured; the search exploits the model's errors.
- 1 point: a fitting remedy for each reason given, with why it helps: such as replanning, a shorter horizon, refitting on the planner's own data, or an ensemble.
- 1 point: a gloomy error keeps the agent from the data that would correct it, so it needs deliberate exploration of some kind, such as a bonus.
"""

# %% [markdown]
r"""
## Summary

A model turns real steps into imagined ones, which are cheap. Dyna-Q feeds remembered transitions to the ordinary Q-learning update, and so spreads each discovery without walking the route again. Model-predictive control keeps no values at all: it searches for a good plan from the present state, takes one action, and searches again.

Both are only as good as the model. Its errors compound along an imagined path, exponentially where the world is unstable, and a search seeks out the hopeful ones. Replanning limits the first fault. An ensemble, and refitting on the agent's own experience, limit the second. Gloomy errors hide, and have to be looked for on purpose.

**Further reading.** Sutton and Barto, §8.2 to §8.4, for Dyna-Q, Dyna-Q+ and prioritised sweeping; our maze is a smaller form of their shortcut maze. Dyna is from Sutton, "Integrated architectures for learning, planning, and reacting based on approximating dynamic programming" (1990). Our pendulum agent is a much simplified PETS, from Chua and others, "Deep reinforcement learning in a handful of trials using probabilistic dynamics models" (2018), whose networks are fully trained, each on its own resampling of the data, and also predict the world's noise. For how far to trust an imagined path, see Janner and others, "When to trust your model" (2019). Appendix A3 plans by search where actions are discrete.
"""
