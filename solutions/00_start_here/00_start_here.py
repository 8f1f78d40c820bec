# %% [markdown]
r"""
# 0. Start here

A small robot stands on a smooth rail, three metres from its charging dock. Ten times a second it must decide how hard to push, forwards or backwards. If it always pushes towards the dock, it will arrive at full speed and sail past. To stop there it has to begin braking while the dock is still well ahead, which for the moment only makes things worse. Nobody will tell it when. All that it gets is a score.

This course is about learning to act from such scores. In this first lesson you will build the robot, steer it by hand, and then let it find a way to dock by trial and error. On the way you will see how the exercises work, and meet the two parts of NumPy that every later lesson leans on.

*About an hour. You need some Python. Later lessons also use derivatives and products of matrices.*

<span data-page="The grey cells of code have been run for you. The editors are where you write your own.">To run a cell, click on it and press Shift+Enter. Run every cell in turn, beginning with the next one.</span>
"""

# %% given name="setup"
from typing import Any

import numpy as np

from rl_helpers import check, solved
from rl_helpers.figures import rail

# %% demo
rail.show_problem()

# %% [markdown]
r"""
## Three kinds of learning

In **supervised learning** we are given inputs together with the right outputs, such as photographs with their captions, and learn to predict the one from the other. In **unsupervised learning** we are given only inputs, and look for structure in them, such as groups of similar photographs.

In **reinforcement learning** (RL) there is no data set to begin with. There is the loop on the right of the figure. At each step $t$, an **agent** sees the **state** $s_t$ of its **environment** and chooses an **action** $a_t$. The environment answers with a number, the **reward** $r_t$, and moves to a new state. One run from start to end is an **episode**, and the agent's rule for choosing actions is its **policy**. The aim is a policy that collects as much reward as possible over the whole episode.

| Problem | State | Action | What moves the state | Reward |
|---|---|---|---|---|
| Our robot | Position and velocity | A force | Newton's laws | Minus the distance to the dock |
| A walking robot | Angles and speeds of its joints | A torque for each motor | Gravity and friction | Forward speed |
| A shop | Stock on the shelves | How much to order | Customers | The day's profit |
| A game of Go | The board | A move | The rules and the opponent | $+1$ for a win, at the very end |

Three things make this harder than prediction. A reward says how good an action was, but not which would have been better, so the agent has to *try* things. Consequences are delayed: the push that makes the robot overshoot comes seconds before the overshoot. And the agent's choices decide what data it sees next. A video site that rightly predicts that you like cats may show you nothing else, until you tire of cats and the prediction is no longer true.

The effort pays where success is easy to score and hard to demonstrate. RL has produced champion players of board games and video games, a robot hand that turns a Rubik's cube, and agents that fill in web forms. It has steered the tip of a microscope to lift single molecules, and learned in simulation to hold the plasma of a fusion reactor in shape. It is also studied as a way to choose recommendations, and to shift demand on power grids. Many of these successes took millions of trials, which is why so much of the learning is done in simulators. We shall build one now.

## A robot on a rail

Treat the robot as a point of mass $m$ at position $x$, moving with velocity $v$, with no friction. A force $F$, held for a time $\Delta t$, gives it the acceleration $F/m$, so its velocity changes at a steady rate, to $v + (F/m)\,\Delta t$. The distance covered is $\Delta t$ times the average velocity, which is halfway between the old one and the new. The next state is therefore

$$x' = x + v\,\Delta t + \frac{1}{2}\,\frac{F}{m}\,\Delta t^2, \qquad v' = v + \frac{F}{m}\,\Delta t.$$
"""

# %% exercise [markdown] name="robot_step" points=2 minutes=6 core=true
r"""
One step, and a first check

Every exercise has a task, <span data-page="an editor for your answer, a button that checks it, and folded hints">a cell for your answer, folded hints, and a cell that checks the answer</span>. The task is to return $x'$ and $v'$, but **get it wrong first**, to see what happens.

1. <span data-page="Press **Check** with the code as it is.">Run the answer cell as it is, and then the `check` cell below the hints.</span> A grey ○ says that you have not started.
2. Replace the placeholder, `raise NotImplementedError()`, with this hasty attempt, keeping the indentation, <span data-page="and check again:">and run both cells again:</span> `return x + v * dt, v + force / mass * dt`
3. Read what the check says, mend the line, and <span data-page="check until">run both cells until</span> you get a green ✓.

The function will later move whole arrays of robots at once, so avoid `+=`, which would overwrite the arrays that it is given. You need not change its first two lines: the types, and the **docstring** beneath them, only say what goes in and what comes out.
"""


# %% solution
def robot_step(x: Any, v: Any, force: Any, mass: float, dt: float) -> tuple[Any, Any]:
    """x, v, force: numbers, or arrays of one shape. Return the new position and velocity."""
    # BEGIN SOLUTION
    acceleration = force / mass
    return x + v * dt + acceleration * dt**2 / 2, v + acceleration * dt
    # END SOLUTION


# %% hints [markdown]
r"""
??? Click here to open it
Hints cost nothing. Most are titled by what has gone wrong, so open the one that sounds like your trouble. Here, compare the hasty line with the equation for $x'$, term by term.
??? I changed my code, but the check says the same
<span data-page="A verdict is on the code as it was when you last pressed **Check**. Press it again.">The check sees the function as it was when its cell was last *run*. Run the answer cell again, and then the check.</span>
??? I get a TypeError that mentions `^`
In Python, a square is written `dt**2`.
"""

# %% [markdown]
r"""
A check calls your function on several cases. If your results are those of a well-known mistake, it says which. It then shows the smallest case that failed, with the inputs, the expected result and yours, usually small enough to redo on paper. Only behaviour is judged: a loop is as good as a clever line of NumPy, a list passes in place of an array, and differences from rounding are ignored. You may run a check as often as you like.
"""

# %% exercise [markdown] name="robot_positions" points=3 minutes=7 core=true
r"""
A whole episode

The robot starts at `x` with velocity `v`, and applies the $T$ numbers in `forces` in turn, each for a time `dt`. Use your `robot_step` to return its $T + 1$ positions: the start, and then the position after each step. An episode always has one more state than it has actions, as a fence has one more post than it has panels.
"""


# %% solution
def robot_positions(x: float, v: float, forces: np.ndarray, mass: float, dt: float) -> np.ndarray:
    """forces: (T,), that is, an array of T numbers. Return the positions, (T + 1,)."""
    # BEGIN SOLUTION
    visited = [x]
    for force in forces:
        x, v = robot_step(x, v, force, mass, dt)
        visited.append(x)
    return np.array(visited)
    # END SOLUTION


# %% hints [markdown]
r"""
??? My robot never gathers speed
You return only the positions, but each step needs the velocity that the last one left.
??? I would like an outline
Begin a list with `x`. For each force, replace both `x` and `v` by what `robot_step` returns, and append the new `x`. `np.array` turns the list into an array.
"""

# %% [markdown]
r"""
Can we trust the simulator? Try it where the answer is known. From rest, under a constant force, mechanics gives the whole motion in closed form: after $t$ steps the robot is at $x = \frac{1}{2}(F/m)\,(t\,\Delta t)^2$. The next cell draws your function against that curve. <span data-page="On this page, every such figure was drawn in advance from a right answer.">Like every figure that runs your code, it appears only once your function is right. If you see a note in its place, solve the exercise that the note names, and run the cell again.</span>
"""

# %% demo
if solved("robot_positions"):
    rail.show_closed_form(robot_positions)

# %% [markdown]
r"""
Your steps land on the curve exactly, even though each is half a second long. The hasty attempt falls further behind with every step, yet it too draws a smooth and plausible curve. Most bugs in RL are like this one: nothing crashes, and the result is merely worse than it should be. Testing against a case with a known answer is a habit that we shall keep throughout.

Now steer. The robot weighs 2 kg and starts at rest. It applies one force for two seconds and another for one second, and then it coasts. The sliders below choose the forces, and your function draws the result.
"""

# %% demo
if solved("robot_positions"):
    rail.explore_forces(robot_positions)

# %% exercise [markdown] name="docking_forces" points=1 minutes=4 core=true
r"""
Dock by hand

Find two forces, each between $-5$ and $5$ newtons, that leave the robot at rest at the dock, 3 m away, when the three seconds are up. Within 0.1 m and 0.1 m/s is close enough. Use the sliders or algebra, and return the two numbers.
"""


# %% solution
def docking_forces() -> tuple[float, float]:
    """Return the force for the first two seconds, and the force for the third."""
    # BEGIN SOLUTION
    return 2.0, -4.0  # 2 m while speeding up to 2 m/s, and 1 m while braking
    # END SOLUTION


# %% hints [markdown]
r"""
??? I can reach the dock, but not stop there
Stopping comes first. The second force has half as long to undo all the speed that the first one gave, which fixes their ratio. Then scale both until the distance is right.
"""

# %% [markdown]
r"""
Look at your second force. It points *away* from the dock, at a time when the robot has not yet reached it. Judged by the next instant alone it is a bad action; judged by the whole episode it is the right one.

## The rules of the course

**Return, don't print.** A check sees only what your function returns. Print whatever helps you to debug; it costs nothing.

**Never change an argument.** In Python, `b = a` gives the same array a second name. After that, `b[0] = 1` and `b += 1` change `a` too, whereas `b = b + 1` and `b = a.copy()` make a new array. A slice such as `a[:]` copies a list, but not an array: it is another view of the same numbers. A function that writes into its argument spoils its caller's data, and the damage shows up somewhere else.

<span data-page="**Keep your code in the exercises' editors.** Helper functions and imports are welcome there, but do not rename the functions. **Scratch** opens an editor for trying things out, on which no answer may depend.">**Keep your code in the answer cells, or in new cells of your own.** Helper functions and imports are welcome there. Play with the figure cells as you please, but they are skipped in grading, so an answer must not depend on anything in them. Do not rename the functions, or copy or delete the cells that came with the notebook.</span>

<span data-page="">**When you come back, run from the top.** A saved notebook keeps your text and its last outputs, but Python has forgotten everything, down to `np` and `check`. Click on the cell at which you stopped, and choose *Run → Run All Above Selected Cell*. That also wakes the sliders.</span>

<span data-page="**Download your notebook when you finish.** Your answers are kept only in this browser. The button at the top of the page puts them in a file, which you can keep or hand in.">**Restart and run all before you finish.** A notebook remembers everything that you have run, including cells since changed or deleted. *Kernel → Restart Kernel and Run All Cells* shows what a fresh start makes of it. To do the same from a terminal, save the notebook and type `rl-course check` in your lessons' folder; it gives a table of your progress.</span>

If you take the course for credit, each exercise earns all its points or none. It is graded by the same check on other inputs, so a function that really does the job has nothing to fear. Written questions are marked by a person. An exercise that is marked optional can be skipped, together with the figures that it would draw. It still carries its points, unless its heading says that it is not graded.
"""

# %% exercise [markdown] name="limit_forces" points=2 minutes=4 core=true
r"""
Find the two bugs

A real motor has a limit. This function should give the forces with everything above `limit` lowered to `limit`, and everything below `-limit` raised to `-limit`. Its arithmetic is right, but it breaks two of the rules. <span data-page="Copy it into the editor below">Copy it into the cell below</span>, and let the check lead you to one and then the other.

```python
def limit_forces(forces, limit):
    limited = forces
    limited[limited > limit] = limit
    limited[limited < -limit] = -limit
    print(limited)
```
"""


# %% solution
def limit_forces(forces: np.ndarray, limit: float) -> np.ndarray:
    """forces: floats, (T,). limit > 0. Return the limited forces, (T,)."""
    # BEGIN SOLUTION
    limited = forces.copy()
    limited[limited > limit] = limit
    limited[limited < -limit] = -limit
    return limited
    # END SOLUTION


# %% hints [markdown]
r"""
??? What do the square brackets do?
`limited > limit` is an array of `True` and `False`. Used as an index, such a **mask** picks out the entries where it is true.
??? The check says that I changed `forces`, but I only write to `limited`
How many arrays are there after the first line? Neither a second name nor a slice makes a new one.
"""

# %% [markdown]
r"""
## Shapes and broadcasting

RL needs many trials, and NumPy is far quicker at one operation on a thousand robots than at a thousand operations on one. So we keep many episodes in one array. Its **shape** lists the lengths of its **axes**: positions of shape `(M, T)` have a row for each of $M$ robots and a column for each of $T$ steps. Every docstring in the course gives shapes in this way.

Two rules cover most of what we need. A reduction such as `sum`, `mean` or `max` *removes* the axis that you name, unless you ask with `keepdims=True` for it to stay with length 1. And arithmetic on arrays of different shapes **broadcasts**: the shapes are lined up at their *right-hand* ends, and an axis that is missing or has length 1 is repeated to fit. Indexing with `None` inserts an axis of length 1 where you want it.
"""

# %% demo
table = np.array([[1, 2, 3], [4, 5, 6]])  # (2, 3)
for_columns = np.array([10, 20, 30])  # (3,)
for_rows = np.array([100, 200])  # (2,)

print("Axis 0 summed away:", table.sum(axis=0))
print("Axis 1 summed away:", table.sum(axis=1))
print("(2, 3) + (3,):", table + for_columns, sep="\n")
print("(2, 3) + (2, 1):", table + for_rows[:, None], sep="\n")

# %% [markdown]
r"""
**Predict.** What does `table + for_rows` do? And what is the shape of `for_rows[:, None] - for_rows`?

??? Answer
The first raises an error, since lining up `(2, 3)` and `(2,)` on the right sets 3 against 2. That is the lucky outcome: with a square table it would run, and add the numbers to the columns. The second has shape `(2, 2)` and holds the difference of every pair. When a result puzzles you, print its `.shape` first, and test with axes of different lengths.
"""

# %% [markdown]
r"""
An array also has one type for all its entries. `table` holds integers, so `table[0, 0] = 0.9` would store 0 without a word. When fractions are coming, start from `np.zeros(shape)` or `table.astype(float)`. Unless a docstring promises floats, a check may pass you integers too, so do not let your result take its type from an argument.
"""

# %% exercise [markdown] name="docking_scores" points=3 minutes=6 core=true
r"""
Score many robots at once

Robot $i$ has a dock of its own at $d_i$, and is at $x_{i,t}$ after step $t$. Each step's reward is minus the distance to the dock. Return every robot's total, over all $T$ columns:

$$G_i = -\sum_{t} \lvert x_{i,t} - d_i \rvert.$$

Try to do without a loop. `np.abs` takes the absolute value of every entry.
"""


# %% solution
def docking_scores(positions: np.ndarray, docks: np.ndarray) -> np.ndarray:
    """positions: (M, T). docks: (M,). Return each robot's total reward, (M,)."""
    # BEGIN SOLUTION
    return -np.abs(positions - docks[:, None]).sum(axis=1)
    # END SOLUTION


# %% hints [markdown]
r"""
??? The operands could not be broadcast together
`docks` has one entry for each *row*, like `for_rows` above. What shape does it need?
??? My result has the wrong length
The axis that you name is the one that disappears. The robots should remain.
"""

# %% [markdown]
r"""
## Randomness that can be repeated

Environments are noisy, and agents try actions at random. But a bug that appears in one run out of ten can only be caught if that run can be had again. So all our random numbers come from a `np.random.Generator`, always called `rng`. It is made from a **seed**, and the same seed gives the same stream of numbers.
"""

# %% demo
rng = np.random.default_rng(7)
print("Between 0 and 1:    ", rng.random(3))
print("The stream moves on:", rng.random(3))
print("The same seed again:", np.random.default_rng(7).random(3))
print("From 0, 1, 2 and 3: ", rng.integers(4, size=10))
print("Between 10 and 20:", rng.uniform(10, 20, size=(2, 3)), sep="\n")

# %% [markdown]
r"""
Make one generator at the start of an experiment, and pass it to every function that needs it. A function that seeded its own would start the stream afresh on every call, and return the same "random" numbers each time. One that used `np.random.rand` or the like would draw from a generator that the caller does not control, so the checks fail it: a function that is given `rng` takes all its randomness from it.
"""

# %% exercise [markdown] name="noisy_forces" points=2 minutes=5 core=true
r"""
An imperfect motor

The motor never delivers quite what it is asked for. Add to every entry of `forces` an error of its own, drawn from `rng` **uniformly** between `-wobble` and `wobble`, so that no part of that range is more likely than another.

A random function has no single right result. This check calls yours many times, and compares how often the results fall in different ranges with how often they should. The chance that it rejects a right answer is less than one in a million.
"""


# %% solution
def noisy_forces(forces: np.ndarray, wobble: float, rng: np.random.Generator) -> np.ndarray:
    """forces: floats, of any shape. Return the delivered forces, in the same shape."""
    # BEGIN SOLUTION
    return forces + rng.uniform(-wobble, wobble, size=forces.shape)
    # END SOLUTION


# %% hints [markdown]
r"""
??? The operands could not be broadcast together
`forces` may be a table, and `len` counts only its rows. The errors need the same shape as the forces.

??? All my entries get the same error
Without `size`, a generator gives one number, and broadcasting then adds it everywhere. `size` may be a whole shape.
"""

# %% demo
if solved("robot_step", "limit_forces", "noisy_forces"):
    rail.show_plan_and_policy(robot_step, limit_forces, noisy_forces)

# %% [markdown]
r"""
On the left, thirty robots follow a fixed list of forces that would dock perfectly with a perfect motor. With a wobble of 1 N, each is left with a little speed, which nothing corrects, and they drift apart. On the right, the same motors follow a policy, which looks at the state before every push:

$$F = \text{pull} \cdot (d - x) - \text{damping} \cdot v.$$

The first term draws the robot to its dock $d$ like a spring, and the second resists speed. Errors are corrected as they arise, and all thirty stay at the dock. This is why we shall look for policies, and not for lists of actions.

## Learning from the score

We chose the pull and the damping for that figure. The robot can find them for itself, knowing no mechanics at all: try many pairs at random, play an episode with each, and keep the pair that scores best. The next cell does this with your four functions. Find the state, the action and the environment in its loop.
"""

# %% demo
if solved("robot_step", "limit_forces", "noisy_forces", "docking_scores"):
    rng = np.random.default_rng(0)
    docks = np.full(300, 3.0)
    pull, damping = rng.uniform(0, 20, size=(2, 300))  # one policy for each robot
    x, v = np.zeros((2, 300))
    positions = np.zeros((300, 80))
    for t in range(80):
        forces = limit_forces(pull * (docks - x) - damping * v, limit=5.0)
        forces = noisy_forces(np.array(forces), 1.0, rng)
        x, v = robot_step(x, v, np.array(forces), mass=2.0, dt=0.1)
        positions[:, t] = x
    rail.show_search(pull, damping, positions, docking_scores(positions, docks))

# %% [markdown]
r"""
Each dot on the left is a policy, and the brighter the dot, the better its score. The three ringed ones are played out on the right. With too little damping the robot swings past the dock again and again, and with too little pull it creeps. The best of the 300 gets there in under three seconds and stays. Its curve flattens as it nears the dock, so it brakes before it arrives. Nothing told it to: the score alone picked that behaviour out.

This is reinforcement learning at its crudest. It boils each episode down to one number, and it learns nothing from one try about what to try next. That will do for two parameters, but not for two thousand. The rest of the course is about getting more out of experience.
"""

# %% exercise [markdown] name="kinds_of_learning" points=1 minutes=2 core=true
r"""
Which kind of learning?

Answer `"supervised"`, `"unsupervised"` or `"reinforcement"` for each of these. The check will not show you the answers.

1. From recordings of an engineer docking the robot, learn to predict the force that she applies in each state.
2. Learn when to open a greenhouse's vents, by trying schedules and weighing the harvest.
3. From a year of the robot's sensor logs, with no notes attached, find groups of similar days.
4. From a log of states, forces and next states, learn to predict the next state.
"""


# %% solution
def kinds_of_learning() -> tuple[str, str, str, str]:
    """Return four words, in order."""
    # BEGIN SOLUTION
    return "supervised", "reinforcement", "unsupervised", "supervised"
    # END SOLUTION


# %% hints [markdown]
r"""
??? They all seem to be about robots and control
The subject does not decide it; the feedback does. Is the learner shown the right output, given a score for its own choices, or given neither?
"""

# %% question [markdown] name="the_language_tutor" points=3 minutes=7
r"""
A tutor that predicts

A language app sets each pupil one task a day, and its makers want pupils to do well in a test at the end of the year. A colleague proposes to learn from the app's logs which tasks a pupil will answer correctly, and always to set the likeliest success.

1. Describe the makers' problem as reinforcement learning: give a state, the actions and a reward.
2. Suppose that the predictions are perfect. Why may the proposal still fail?
3. The predictor is retrained every week on the newest logs. Why may a wrong prediction never be corrected?

<span data-page="Write your answer in the box below.">Double-click the cell below to write your answer.</span> A sentence or two for each part is enough.
"""

# %% answer [markdown]
r"""
(1) The state is what the app knows of the pupil, such as the tasks set so far and the answers given, together with the days left. An action is the choice of today's task. The reward is the mark in the final test, and 0 on all other days. (2) A task changes what the pupil knows. The likeliest success is a task already mastered, which teaches nothing, while a harder one may fail today and pay off months later. The proposal maximises today's success and ignores the effect on later states. (3) The logs hold only the tasks that the app chose to set. A task wrongly predicted to be too hard is never set, so no evidence against the prediction is ever gathered.
??? Mark scheme
- 1 point: a state that describes the pupil, the choice of task as the action, and a reward tied to the test or to learning. No point if the reward is only today's correct answer.
- 1 point: actions change later states, so what is best for today need not be best for the year.
- 1 point: the app's own choices decide its data, so it learns nothing about tasks that it does not try.
"""

# %% [markdown]
r"""
## The road ahead

| Lessons | The question | What you will build |
|---|---|---|
| 1 and 2 | How do we reason about chance, and improve an average? | Entropy, softmax, the REINFORCE trick |
| 3 and 4 | What exactly is the problem, and what is a state worth? | Markov decision processes, the Bellman equations |
| 5 | What is best, if we know how the world works? | Q iteration |
| 6 and 7 | And if we only have experience? | Q-learning, exploration, Monte Carlo, SARSA |
| 8 | What if there are too many states for a table? | Neural networks, deep Q-learning |
| 9 to 11 | Can we improve the policy directly? | Policy gradients, actor-critic, continuous control |
| 12 | How far can the search that you just ran be taken? | The cross-entropy method, and a comparison of all the methods |
| Appendices A1 to A4 | Optional side roads | Supervised learning, imitation, tree search, PPO and debugging |
| Appendices A5 to A8 | Optional roads onwards | Planning with a learned model, learning from a log, soft actor-critic, tuning a language model |

The numbered lessons are meant to be read in order, and take one to two hours each. Every notebook runs by itself, so an exercise left unsolved in one will not hold you up in the next.

## Where this course comes from

The course follows two lectures, and owes them its choice of topics and many of its worked examples. It leans on one textbook. The lessons call them by these short names.

**The Penn slides** are "Lecture 21: Reinforcement Learning" from CIS 4190/5190 at the University of Pennsylvania, Fall 2023. They lead from the three kinds of learning, through a small gridworld, to Q iteration and Q-learning. This lesson's tour of applications and its viewer who tires of cats come from them.

**Moerland's notes** are *Continuous Markov Decision Process and Policy Search*, lecture notes by Thomas Moerland for the reinforcement learning course at Leiden University. They lead from probability to policy gradients, actor-critic methods and gradient-free search, with an appendix on supervised learning.

**Sutton and Barto** is Richard S. Sutton and Andrew G. Barto, *Reinforcement Learning: An Introduction*, 2nd edition, MIT Press, 2018: the standard textbook, and the place to go for more.

You need none of them at hand. If you do read the lectures alongside, open the folds headed **Reading the slides** or **Reading the notes**, which mark where we differ from them and why. The text, code and exercises here are the course's own, and so are any errors in them.
"""

# %% [markdown]
r"""
## Summary

In reinforcement learning, an agent acts, is rewarded, and looks for the policy that earns most over a whole episode. It is given scores in place of right answers, its actions have delayed effects, and its own choices produce its data. Even our robot had to give up a little now to gain later, and it needed a policy, because a fixed list of actions cannot answer noise.

In the exercises, return your result, leave the arguments alone, mind the shapes, and take randomness from `rng`. <span data-page="">Before you move on, restart the kernel and run all the cells.</span>

We scored each policy by one noisy episode, so the winner may partly have been lucky. What we really want is the policy that is best *on average*. Lesson 1 makes that precise.

**Further reading.** The Penn slides, from "Three Kinds of Learning" to "Reinforcement Learning Successes". Sutton and Barto, chapter 1. For arrays, the page "Broadcasting" in NumPy's user guide.
"""
