# %% [markdown]
r"""
# A2. Imitation learning

A circus wants a robot that can walk a tightrope. Learning by trial and error would break a great many robots, and the circus already employs a walker who never falls. So the engineers record what she does, and train the robot to do the same. Tested on the recordings, it picks her action 98 times in 100. Put on the rope, it falls off in most of its performances.

Nothing is wrong with the test, except that it was taken in the wrong place. In this appendix you will compute exactly where the robot goes, see why a small error rate can cost so much, and mend it by asking the walker better questions. Then you will meet a teacher who is not worth copying for ever, and overtake her.

*About 100 minutes. Best taken after lesson 6; it builds on lessons 3 to 6.*
"""

# %% given name="setup"
from collections.abc import Callable

import gymnasium as gym
import numpy as np

from rl_helpers import check, solved
from rl_helpers.figures import imitation
from rl_helpers.park import TOUR
from rl_helpers.tightrope import EXPERT, ROPE, unsteady

# %% [markdown]
r"""
## The rope

The walker's state is two whole numbers: her **lean**, from $-4$ (left) to $4$ (right), and her **sway**, from $-2$ to $2$, which is how fast the lean is changing. She can push left, hold or push right, which adds $-1$, $0$ or $+1$ to the sway, within its limits. Then the new sway is added to the lean. If the lean passes $\pm 4$, she falls, and the episode is over. That makes $9 \cdot 5 = 45$ states on the rope, and one terminal state on the ground.

She starts with no sway and a lean of $-1$, $0$ or $1$, each as likely as the others. Every step that ends with a lean of 0 pays 1. A performance lasts $T = 100$ steps, the **horizon**, and there is no discount. The model is in `ROPE.P`, `ROPE.R` and `ROPE.p0`, and the expert's action in state $s$ is `EXPERT[s]`. We write it $\pi_E(s)$.
"""

# %% demo
expert_policy = np.eye(3)[EXPERT]  # the same actions as an (S, A) matrix
imitation.show_policies({"The expert": expert_policy})

# %% [markdown]
r"""
She holds still at the centre. Elsewhere she pushes until she is swaying gently back towards the vertical, and brakes when she gets there. From any of the three starts, her first step ends upright and so does every later one: her return is $T$, the most that is possible.

The robot is not shown this picture. It sees **demonstrations**: the states of her episodes, each labelled with the action that she took. The function below, whose details you can skip, plays one episode and returns the states in which an action was taken. We will come to `error` shortly; the expert has none.
"""


# %% given name="rope_walk"
def rope_walk(policy: np.ndarray, error: float, rng: np.random.Generator) -> np.ndarray:
    """The states in which a policy, (S, A), acts during one episode of at most 100 steps."""
    thresholds = unsteady(policy, error).cumsum(axis=1)[:, :-1]
    successors = ROPE.P.argmax(axis=2)  # the rope itself is deterministic
    state, states = rng.choice(ROPE.n_states, p=ROPE.p0), []
    for u in rng.random(100):
        if ROPE.terminal[state]:
            break
        states.append(state)
        state = successors[state, thresholds[state].searchsorted(u)]
    return np.array(states)


# %% demo
rng = np.random.default_rng(0)
shown_states = np.concatenate([rope_walk(expert_policy, 0, rng) for _ in range(20)])
shown_actions = EXPERT[shown_states]
print(f"{len(shown_states):,} labelled states from 20 episodes")

# %% [markdown]
r"""
## Copying the expert

Inputs with labels make a supervised learning problem, and treating demonstrations as one is called **behavioural cloning**. It needs no rewards, no model and no exploration. In a table, the natural estimate is the share of the visits to $s$ in which the expert chose $a$:

$$\hat\pi(a \mid s) = \frac{N(s,a)}{N(s)}, \qquad N(s) = \sum_a N(s,a).$$

Of all policies, this one gives the recorded actions the highest probability; appendix A1 derives that. About a state with $N(s) = 0$ the data say nothing, so there the clone has to guess.
"""

# %% exercise [markdown] name="clone_policy" points=3 minutes=10 core=true
r"""
Behavioural cloning

In demonstrated step `i`, the expert took `actions[i]` in `states[i]`. Return $\hat\pi$. In a state that was never visited, give all actions the same probability. Other experts are less consistent than ours, so one state may carry several different labels.
"""


# %% solution
def clone_policy(
    states: np.ndarray, actions: np.ndarray, n_states: int, n_actions: int
) -> np.ndarray:
    """states, actions: integers, (N,). Return a policy, (n_states, n_actions)."""
    # BEGIN SOLUTION
    counts = np.zeros((n_states, n_actions))
    np.add.at(counts, (states, actions), 1)
    counts[counts.sum(axis=1) == 0] = 1  # no data: all actions alike
    return counts / counts.sum(axis=1, keepdims=True)
    # END SOLUTION


# %% hints [markdown]
r"""
??? None of my counts is above 1
With arrays as indices, `counts[states, actions] += 1` adds only once to an entry that is named several times. Use a loop, or `np.add.at`.
??? I get nan
That is $0/0$, in the row of an unvisited state. Deal with such rows before you divide.
"""

# %% [markdown]
r"""
**Predict.** There are 45 states on the rope, and we have 2,000 labels. In how many states will the clone know what to do?

??? Answer
Five: the three starts, and the two states in which the expert brakes on arriving at the vertical. She is at rest in the centre after two steps at most, and stays there. Two million labels would cover the same five states. The better an expert is, the less she shows of how to get out of trouble.
"""

# %% demo
if solved("clone_policy"):
    clone = clone_policy(shown_states, shown_actions, ROPE.n_states, ROPE.n_actions)
    imitation.show_policies({"The expert": expert_policy, "Her clone": clone})

# %% [markdown]
r"""
A question mark is a state with no label. The clone is right wherever the expert goes, so in this tidy world it would never leave those five states. Real learners are not so exact. A camera misreads the lean, a motor sticks, a fitted function is slightly off. We model all of that with one number, the **error rate** $e$: `unsteady(policy, error)` is the policy that, with probability $e$, takes one of the two actions that it did not intend. Our robot has $e = 0.02$, which accounts for its 98 in 100.

## Where a policy goes

To see what those errors do, we need to know where they lead. The **occupancy** $d^\pi_t(s)$ is the probability of being in state $s$ after $t$ steps of following $\pi$. It is lesson 3's $p_t$, under the name that it has in imitation learning, and marked with its policy because we shall compare several. It starts as $d^\pi_0 = p_0$, and adding up all the ways of arriving in $s'$ gives

$$d^\pi_{t+1}(s') = \sum_s d^\pi_t(s) \sum_a \pi(a \mid s)\, P(s' \mid s,a).$$

A Bellman equation carries value *backwards* through the model, and this one carries probability *forwards*. With the model in hand we can compute it exactly, and no conclusion will rest on a lucky sample.
"""

# %% exercise [markdown] name="wobble_by_hand" points=1 minutes=5 core=true
r"""
A rope with two states

A simpler walker is either *steady* or *wobbling*, and is steady at $t = 0$. In each step, a steady walker starts to wobble with probability 0.05, and a wobbling one becomes steady with probability 0.35. Find $d_3(\text{wobbling})$, and the limit of $d_t(\text{wobbling})$ as $t$ grows, each to three decimal places.
"""


# %% solution
def wobble_by_hand() -> tuple[float, float]:
    """Return the probability of wobbling at t = 3, and in the long run, in that order."""
    # BEGIN SOLUTION
    second = 0.05 * 0.65 + 0.95 * 0.05
    third = second * 0.65 + (1 - second) * 0.05
    return third, 0.05 / (0.05 + 0.35)  # in the limit, (1 - d) * 0.05 = d * 0.35
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
There are two ways to be wobbling at $t + 1$: to have been steady and slipped, or to have been wobbling and *not* recovered.
??? I cannot find the limit
In the limit, a step leaves $d$ as it is. Put the same unknown on both sides of your recursion.
"""

# %% exercise [markdown] name="state_occupancies" points=3 minutes=10
r"""
Exact occupancies

Return $d^\pi_0, \ldots, d^\pi_{T-1}$ as the rows of an array, where $T \ge 1$ is `horizon`. These are the distributions of the $T$ states in which an action is chosen, so the first row is `p0`. A terminal state leads to itself and needs no special care.
"""


# %% solution
def state_occupancies(
    P: np.ndarray, p0: np.ndarray, policy: np.ndarray, horizon: int
) -> np.ndarray:
    """P: (S, A, S). p0: (S,). policy: (S, A). Return the occupancies, (horizon, S)."""
    # BEGIN SOLUTION
    flow = (policy[:, :, None] * P).sum(axis=1)
    d = [p0]
    for _ in range(horizon - 1):
        d.append(d[-1] @ flow)
    return np.array(d)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
The inner sum does not depend on $t$. Compute it once, as a matrix whose entry $(s, s')$ is the probability of moving from $s$ to $s'$ under the policy.
??? My rows do not sum to 1
The outer sum runs over $s$, the state that is *left*. Which axis of your matrix is that, and which axis does your product sum over?
"""

# %% demo
if solved("clone_policy", "state_occupancies"):
    robot = unsteady(clone, error=0.02)
    imitation.show_occupancies(state_occupancies, {"Expert": expert_policy, "Clone": robot})

# %% [markdown]
r"""
Each column shows the probability of each lean at one step, in colours that exaggerate small probabilities. The expert's probability gathers at a lean of 0 and stays there. The clone's leaks away. One wrong push puts the robot in a state with a question mark, where it guesses; a wrong guess takes it further out, and the sway carries it off the rope. Little probability is in those states at any one time, but it keeps flowing through them into the bottom strip, the ground, from which nothing returns.

The robot was trained on states drawn from $d^{\pi_E}$ and has to act in states drawn from $d^{\hat\pi}$. This is **distribution shift**. It can happen in supervised learning too, when the world changes. Here it needs no outside cause, because the learner's own outputs choose its next inputs.

How much does the shift matter to the test? In state $s$, the policy disagrees with the expert with probability $1 - \pi(\pi_E(s) \mid s)$. Given any occupancies $d$, the expected number of disagreements divided by the expected number of decisions is

$$\text{rate} = \frac{\sum_t \sum_s d_t(s)\,\big[1 - \pi(\pi_E(s) \mid s)\big]}{\sum_t \sum_s d_t(s)},$$

where both sums leave out terminal states, since a robot on the ground decides nothing.
"""

# %% exercise [markdown] name="disagreement_rate" points=2 minutes=8 core=true
r"""
The same test in two places

Return the rate above. The occupancies `d` may be those of any policy, not necessarily the one that is being tested.
"""


# %% solution
def disagreement_rate(
    d: np.ndarray, policy: np.ndarray, expert: np.ndarray, terminal: np.ndarray
) -> float:
    """d: (T, S). policy: (S, A). expert: integers, (S,). terminal: bool, (S,). Return a number."""
    # BEGIN SOLUTION
    visits = d.sum(axis=0) * ~terminal
    wrong = 1 - policy[np.arange(len(expert)), expert]
    return visits @ wrong / visits.sum()
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Only $d$ depends on $t$, so sum over time first. That gives the expected number of visits to each state, and the rate is an average with those weights.
??? I cannot pick out the expert's action in each row
Index with two arrays: `policy[rows, columns]` takes one entry for each pair.
"""

# %% demo
if solved("clone_policy", "state_occupancies", "disagreement_rate"):
    for name, driver in [("expert", expert_policy), ("robot", robot)]:
        d = state_occupancies(ROPE.P, ROPE.p0, driver, 100)
        rate = disagreement_rate(d, robot, EXPERT, ROPE.terminal)
        print(f"In the states that the {name} visits, the robot errs at a rate of {rate:.1%}.")

# %% [markdown]
r"""
One policy has two error rates, and the one that matters is nearly three times the one that the engineers measured. Holding back some demonstrations as a test set would not have warned them, because those come from the expert's distribution too.

## Errors compound

In supervised learning, $T$ predictions with error rate $e$ make $e T$ mistakes, and each is paid for once. What is the worst that can happen on a rope? Until its first mistake, the robot does just what the expert would, and earns what she earns. Suppose that after it, the robot earns nothing ever again. The $t$-th action is then paid only if it and all those before it are right, which has probability $(1-e)^t$. The expected number of such **safe steps** is

$$\sum_{t=1}^{T} (1-e)^t.$$

The chance of a mistake among the first $t$ actions is at most the sum of their separate chances, $e t$. So the reward lost, compared with the expert's $T$, is

$$\sum_{t=1}^{T} \big[1 - (1-e)^t\big] \le \sum_{t=1}^{T} e t = e\, \frac{T(T+1)}{2},$$

and the two sides are close while $e T$ is small. The horizon enters *twice*: a longer performance has more chances to go wrong, and more to lose when it does.
"""

# %% exercise [markdown] name="safe_steps" points=2 minutes=5
r"""
If the first mistake is the last

Return the expected number of safe steps. The step on which the first mistake is made is not safe. Your function should work for every error rate from 0 to 1, both included.
"""


# %% solution
def safe_steps(error: float, horizon: int) -> float:
    """0 <= error <= 1, horizon >= 1. Return a number between 0 and horizon."""
    # BEGIN SOLUTION
    t = np.arange(1, horizon + 1)
    return np.sum((1 - error) ** t)
    # END SOLUTION


# %% hints [markdown]
r"""
??? My result is slightly off
With a horizon of 1 there is a single term, $1 - e$. Does your function give that?
??? It fails when the error rate is 0
The formula for a geometric series divides by $e$. Treat that case apart, or add up the terms.
"""

# %% demo
if solved("clone_policy", "state_occupancies", "safe_steps"):
    imitation.show_losses(state_occupancies, safe_steps, clone, error=0.002)

# %% [markdown]
r"""
We have made the robot ten times steadier here, to leave room for the curves to grow. Both axes are logarithmic, so a loss proportional to $T$ has slope 1 and a loss proportional to $T^2$ has slope 2. The clone runs alongside the worst case, a little below it because a lucky guess sometimes saves it. Ten times the horizon, from 10 steps to 100, costs it about seventy times as much. The curve bends in the end only because no more than $T$ can be lost.

The blue learner is *exactly as unsteady*, but knows the expert's action in all 45 states. For it a wrong push is a wobble: it leans for two steps, loses their reward, and is back. Its loss is about $2e T$, and ten times the horizon costs about ten times as much.

The same reckoning works for any learner. Say that the *cost* of a mistake is the reward that it loses if the expert takes over straight afterwards, and suppose that no mistake costs more than $u$.

Now imagine a relay, in which the learner takes the first $t$ steps and the expert the rest. With $t = 0$ it earns the expert's return, and with $t = T$ the learner's. Handing over one step later changes a single decision, made in a state to which the *learner* has led. The change loses at most $u$ times the probability that the learner errs there. There are $T$ such changes between expert and learner, and if those probabilities average $e$, then

$$\text{reward lost} \le u\, e\, T.$$

Here $e$ is the error rate in the learner's own states. Where mistakes can be put right, $u$ is small: near the centre of the rope, which the blue learner hardly leaves, a mistake costs about 2. What remains is to keep $e$ small in the learner's own states, and for that we need labels there.

## Asking in the right places

There is a circle in this. The states that need labels depend on the policy, and the policy depends on the labels. **DAgger**, short for *dataset aggregation*, goes round the circle repeatedly. Starting from the demonstrations, each round does three things:

1. Clone all the data gathered so far.
2. Let the *clone* perform an episode.
3. Ask the *expert* what she would have done in each state of that episode, and add those labels to the data.

The expert never takes the controls. She watches the robot teeter and says "push left", and her advice is recorded whatever the robot actually did. Old data are kept, because a learner that has stopped visiting a state still has to know what to do when it next slips into it.

> **Reading the slides.** "What makes RL hard?" describes this loop, in which improving the policy shifts the distribution, and credits Ross and Bagnell. The name DAgger, the algorithm's details and the bounds above go beyond the lectures. The original algorithm may also let the expert take some of the actions in the early rounds.
"""

# %% exercise [markdown] name="dagger" points=4 minutes=15 core=true
r"""
DAgger

Run `rounds` rounds, starting from the data `states` and `actions`, and return the enlarged data. `walk(policy)` performs one episode with an `(S, A)` policy and returns the array of states that it visited; call it once in each round, with the policy from your `clone_policy`. Append every visited state, in order and with any repeats, and its label. `expert[s]` stands in for a person, so consult it only about states that were visited. Its length is the number of states.
"""


# %% solution
def dagger(
    walk: Callable[[np.ndarray], np.ndarray],
    expert: np.ndarray,
    states: np.ndarray,
    actions: np.ndarray,
    rounds: int,
    n_actions: int,
) -> tuple[np.ndarray, np.ndarray]:
    """expert: integers, (S,). states, actions: integers, (N,). Return both, extended."""
    # BEGIN SOLUTION
    for _ in range(rounds):
        policy = clone_policy(states, actions, len(expert), n_actions)
        visited = walk(policy)
        states = np.concatenate([states, visited])
        actions = np.concatenate([actions, expert[visited]])
    return states, actions
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Each of the three numbered steps is one or two lines, inside a loop over rounds. `expert[visited]` looks up a whole array of states at once.
??? The shapes do not fit
`+` adds arrays entry by entry. To join them end to end, use `np.concatenate`.
"""

# %% demo
if solved("clone_policy", "state_occupancies", "dagger"):
    demonstrations = shown_states, shown_actions
    imitation.explore_dagger(clone_policy, state_occupancies, dagger, rope_walk, demonstrations)

# %% [markdown]
r"""
Add one round at a time. Question marks disappear where the robot has been in trouble, and the bottom strip fades. Most of the question marks remain after twenty rounds, but they matter little, since a robot that has settled in the centre must make two mistakes close together to reach one. Then set the error rate to 0: a learner that never strays asks nothing new, and needs nothing new. With a rate of 0.1 it needs labels in far more states, and it would sometimes fall even if it had them all, because a run of mistakes can defeat the best advice.

DAgger was given extra labels, so a fair comparison must give cloning as many. Below, both start from a single demonstration. Cloning is given further demonstrations, and DAgger has its own episodes labelled. Each policy is scored exactly, with $e = 0.02$.
"""

# %% demo
if solved("clone_policy", "state_occupancies", "dagger"):
    imitation.show_race(clone_policy, state_occupancies, dagger, rope_walk, error=0.02)

# %% [markdown]
r"""
Cloning improves until it has seen all five of the expert's states, and then stops for good, at a return of 57. DAgger passes it within a few episodes, and comes within a few points of a learner that knows everything the expert does. That learner's gap to 100 is the price of unsteadiness, which no label can remove.

DAgger has its own costs. The expert must be on call throughout training, and must say what she would do in states that she would never have got into. And the learner must be allowed to make its mistakes, so there had better be a net under the rope.

## Passing the teacher

Cloning and DAgger never look at a reward. They aim at what the expert does, whether or not it is any good. In the park below, nothing slips and $\gamma = 0.9$. A guide has shown us her way to the $+10$ exit once, and she keeps to the fence. `TOUR` holds her states and actions.
"""

# %% demo
if solved("clone_policy"):
    guide = clone_policy(*TOUR, n_states=26, n_actions=4)
    imitation.show_guide(guide, gamma=0.9)

# %% [markdown]
r"""
Off her route, the clone gives all four actions the same probability, but it never gets there. It walks her twelve moves and earns $10 \cdot 0.9^{12} = 2.82$. Eight moves would do, and would earn $10 \cdot 0.9^8 = 4.30$, but more labels from this guide would only confirm the detour. To do better, the learner has to try something else and judge it by its reward.

That is reinforcement learning, and it has the opposite trouble. With no guide it must begin by acting at random, and in this park it soon stumbles into the $+1$ beside the start, and has little reason to look further. The guide knows the one thing that is hard to discover, which is that the $+10$ exists.

So use both. Q-learning, from lesson 6, learns about the greedy policy whichever policy gathers its data, so we are free to let the guide do the early driving. In each step, the learner explores with probability $\varepsilon$, as in lesson 6. Otherwise it follows the guide with a probability $w$ that we call its **trust**, and is greedy with probability $1 - w$. With $A$ actions, this behaviour policy is

$$\pi_b(a \mid s) = \frac{\varepsilon}{A} + (1 - \varepsilon)\,\big[\,w\, \hat\pi(a \mid s) + (1 - w)\, g(a \mid s)\,\big],$$

where $\hat\pi$ is the guide's clone, and the greedy policy $g$ shares its probability evenly among the actions with the highest $Q(s,a)$.
"""

# %% exercise [markdown] name="guided_behaviour" points=2 minutes=8
r"""
Mixing in the advice

This function is meant to return $\pi_b(\cdot \mid s)$ for one state. Its results always sum to 1, but it has two separate bugs. Copy it into the cell below and mend both.

```python
def guided_behaviour(q, advice, trust, epsilon):
    greedy = np.zeros(len(q))
    greedy[q.argmax()] = 1
    own = epsilon / len(q) + (1 - epsilon) * greedy
    return trust * advice + (1 - trust) * own
```
"""


# %% solution
def guided_behaviour(q: np.ndarray, advice: np.ndarray, trust: float, epsilon: float) -> np.ndarray:
    """q, advice: (A,), one state's action values and the guide's probabilities. Return (A,)."""
    # BEGIN SOLUTION
    best = q == q.max()
    intended = trust * advice + (1 - trust) * best / best.sum()
    return epsilon / len(q) + (1 - epsilon) * intended
    # END SOLUTION


# %% hints [markdown]
r"""
??? I cannot find either
What does it return at the start of learning, when `q` is all zeros, if `trust` is 0?
??? I have found one
If `trust` is 1, how often does it try an action that the guide never takes?
"""

# %% exercise [markdown] name="learn_with_guide" points=4 minutes=15
r"""
Overtake the guide

Run Q-learning from an all-zero table for `episodes` episodes, and return the table. In episode $k = 0, 1, \ldots$, draw actions from your `guided_behaviour` with trust $w = 1 - k/\texttt{episodes}$, so that the guide gradually lets go. After every step, make lesson 6's update,

$$Q(s,a) \leftarrow Q(s,a) + \alpha\,\big[r + \gamma \max_{a'} Q(s',a') - Q(s,a)\big],$$

leaving out the $\gamma \max$ term if the step `terminated`. An episode also ends when it is `truncated`.

The check uses a few tiny worlds, each of which tests one part of the loop. Then we let your learner into the park.
"""


# %% solution
def learn_with_guide(
    env: gym.Env,
    guide: np.ndarray,
    episodes: int,
    gamma: float,
    alpha: float,
    epsilon: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """guide: a policy, (S, A). Return the learned action values, (S, A)."""
    # BEGIN SOLUTION
    q = np.zeros(guide.shape)
    for k in range(episodes):
        s, _ = env.reset()
        terminated = truncated = False
        while not (terminated or truncated):
            b = guided_behaviour(q[s], guide[s], 1 - k / episodes, epsilon)
            a = rng.choice(len(b), p=b)
            s_next, r, terminated, truncated, _ = env.step(a)
            target = float(r) + (0 if terminated else gamma * q[s_next].max())
            q[s, a] += alpha * (target - q[s, a])
            s = s_next
    return q
    # END SOLUTION


# %% hints [markdown]
r"""
??? I have forgotten Gymnasium's interface
`s, _ = env.reset()` starts an episode, and `s_next, r, terminated, truncated, _ = env.step(a)` takes a step. `rng.choice(len(b), p=b)` draws an action from the probabilities `b`.
??? Only a case with many episodes fails
There are two. In the one with two choices in a row, every action must be tried, so see that $\varepsilon$ reaches `guided_behaviour`. In the other, only the guide's action costs anything and $\alpha$ is tiny, so its value records how often it was taken: in about half the episodes, if the trust falls evenly from 1 to nearly 0.
??? I would like an outline
Loop over episodes, and within each over steps until it is terminated or truncated. In a step, form $\pi_b$ from the current state's rows of `q` and `guide`, draw an action, take it, update one entry, and move on to the next state.
"""

# %% demo
if solved("clone_policy", "learn_with_guide"):
    imitation.show_passing(learn_with_guide, guide)

# %% [markdown]
r"""
The runs use $\varepsilon = 0.3$, and $\alpha = 1$, since the park has no noise to average away. The trust depends on the length of the run, so each length has runs of its own, and the greedy policy at the end of each is scored exactly. With a guide who chooses at random, the typical learner is still settling for the $+1$ after 200 episodes. The guided learner needs about 40 episodes to match its teacher, since the value of the $+10$ has to travel back along the route. Given more, its exploratory steps cut one corner after another, until it takes the shortest route, most of which she never showed it.

> **Reading the slides.** They say that imitation is limited by the human's performance, and point out that AlphaGo Zero, which used no human games, beat AlphaGo, which began by imitating them. The limit is real for a faithful copy, but that match does not demonstrate it: AlphaGo also went on to reinforcement learning and search, and so passed its teachers, as your learner has. Appendix A3 explains the search.
"""

# %% question [markdown] name="the_driving_school" points=3 minutes=10
r"""
The driving school

A company clones the steering of a careful driver from 1,000 hours of video. On 100 further hours that were held back, the clone matches her 99.9% of the time. On the road it drifts out of its lane within minutes.

1. Explain how both can be true, and why another 1,000 hours of the same kind may not help.
2. The clone may not drive during training, which rules out DAgger. Propose a way to gather more useful data while she stays at the wheel, and say which actions you would record as labels.
3. A second task is a mountain track on which any steering error at all sends the car over the edge. With the same error rate in the driver's states, would DAgger reduce the loss? Use $u$ in your answer.
"""

# %% answer [markdown]
r"""
(1) The held-back hours come from the driver's distribution of states. The clone's rare errors take it to states, such as the edge of the lane, that she hardly ever visits; there it has no data and errs more, which takes it further out. More of her driving adds labels where there are plenty already. (2) Disturb the car while she drives, for example by adding small random turns to the wheel on a closed road, or start her in bad positions. She then visits the states that the clone's errors would lead to. Record the action that she *intended*, not the disturbed one, or the clone will learn the disturbance too. (3) No. After a mistake there is no recovery to teach, so the clone is only ever on the track in states that the driver visits too. One mistake costs all the remaining reward, so $u$ is about $T$, and $u e T$ is quadratic in $T$, like the bound for cloning. Only a lower error rate helps.
??? Mark scheme
- 1 point: the test uses the expert's state distribution, while the clone's own errors lead to states that her data, however plentiful, barely cover. No point for "overfitting" alone.
- 1 point: any way to put the expert in off-course states (injected noise, bad starts, cameras offset to the side), with her corrective action as the label.
- 1 point: no, because mistakes cannot be recovered from, so $u$ grows with $T$ and the loss is still of order $e T^2$.
"""

# %% [markdown]
r"""
## Summary

Behavioural cloning treats an expert's actions as labels. It is tested on the expert's states but has to act in its own, and its mistakes lead it to states about which it knows nothing. An error rate $e$ can then cost about $e T^2/2$ over a horizon $T$. DAgger gathers labels in the states that the learner visits, and where mistakes can be recovered from, that brings the cost down to a multiple of $e T$. Neither method sees a reward, so neither aims higher than the expert. Reinforcement learning can, and an expert spares it the hardest part of exploration.

The shift does not go away when the expert does. Every agent in this course learns from states that its own policy chose, and changes that distribution each time it improves. That is much of what makes reinforcement learning harder than supervised learning.

**Further reading.** The Penn slides, "What makes RL hard?". Sutton and Barto, §16.6, on AlphaGo and AlphaGo Zero. The quadratic cost of cloning is from Ross and Bagnell, "Efficient reductions for imitation learning" (2010). For DAgger and the bound $u e T$, see Ross, Gordon and Bagnell, "A reduction of imitation learning and structured prediction to no-regret online learning" (2011).
"""
