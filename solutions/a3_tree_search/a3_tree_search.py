# %% [markdown]
r"""
# A3. Tree search

You are playing noughts and crosses, as O. Your opponent has taken two opposite corners, you have the centre, and it is your move. Some of the six free squares lose the game. Which?

The methods of lessons 5 and 6 would fill in a table for every position that the game can reach, and then read one row of it. You would not do that. You would look ahead from *this* position, "if I go there, she goes there", make your move, and forget the analysis.

In this appendix you will write that way of thinking as a program three times: exhaustively, then without the wasted effort, and then by sampling, which works even when a game is far too large to exhaust. Then you will play against it.

*About two hours. Best taken after lesson 6; it builds on lessons 5 and 6.*
"""

# %% given name="setup"
from collections.abc import Callable

import numpy as np

from rl_helpers import check, solved
from rl_helpers.figures import boards, match, search, stages
from rl_helpers.games import Game, Node, NoughtsAndCrosses, Path, State, Tree, line_features

# %% demo
noughts = NoughtsAndCrosses()
corners = "X...O...X"  # the nine squares, in reading order
boards.show_board(corners)

# %% [markdown]
r"""
Our games have two players who move in turn, with no chance and nothing hidden. The only reward comes at the end, and what one wins the other loses. The model of such a game is two functions:

- `game.successors(state)` is a tuple of the states that the legal moves lead to, and is empty when the game is over. A move is named by its index $a$ in this tuple.
- `game.result(state)` scores a finished game *for the player whose turn it would be*. In noughts and crosses that is 0 for a draw and $-1$ otherwise, since a line can only have been completed by the player who has just moved.

Write your functions with these two alone, because the checks use other games too. States of every game can be kept in sets and used as keys of dicts.

??? The other games (open this if a check shows you one)
In `TakeAway`, a state is a number of stones, a move removes some, and a player who cannot move has lost.

In `WrittenOut`, a state is the tuple of its successors or, if the game is over, a number: the result. Thus `(3, -1)` offers two moves, which both end the game. It would then be the opponent's turn, so the first move gives the mover $-3$, and the second gives the mover 1.
"""

# %% [markdown]
r"""
## Local and global solutions

A **global** solution has an answer ready for every state, as the table of Q iteration does. A **local** solution covers only the states near the present one, and is computed when it is needed. Its size depends on how far we look, and not on how large the world is. How much smaller does that make it?
"""

# %% exercise [markdown] name="states_within" points=2 minutes=8
r"""
The size of a local table

Count the different states that can be reached from `state` in at most `depth` moves, including `state` itself. A state counts once, however many ways lead to it, and those ways may differ in length.
"""


# %% solution
def states_within(game: Game, state: State, depth: int) -> int:
    """depth >= 0. Return the number of different states."""
    # BEGIN SOLUTION
    seen, frontier = {state}, {state}
    for _ in range(depth):
        frontier = {after for s in frontier for after in game.successors(s)} - seen
        seen |= frontier
    return len(seen)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Work outwards in layers, which is called breadth-first search. Keep a set of all the states seen, and a set of those that were first seen in the latest layer. The next layer is among their successors.
"""

# %% demo
if solved("states_within"):
    search.show_reach(states_within, corners)

# %% [markdown]
r"""
A global table needs 5,478 entries. From our position only 221 states are left, and a look two moves ahead involves 37. Go has about $10^{170}$ positions, so there a local table is the only kind that can be had.

The price is depth. On the figure's logarithmic scale the curves start out nearly straight: with $b$ moves to choose from, looking one move further multiplies the work by nearly $b$. The rest of this appendix is about spending that work well.

> **Reading the notes.** They call local solutions the approach of all planning methods. But Q iteration is planning too, and it is global.

## Searching everything

Let $V(s)$ be the result that the player to move in $s$ gets if both sides play perfectly. A move hands the opponent a state $s'$, from which she gets $V(s')$, so the mover gets $-V(s')$. The mover picks the best of these:

$$V(s) = \begin{cases} \text{result}(s) & \text{if the game is over,} \\ \max_{s'} \big[-V(s')\big] & \text{otherwise, over the successors } s' \text{ of } s. \end{cases}$$

This is the Bellman optimality equation, with a minus sign where the discount used to be. $V$ is called the **minimax** value, since what one player maximises the other minimises, and this way of writing it is called *negamax*.

Every game ends, so we need no sweeps: the equation is a recursive program as it stands. Its calls form the **game tree**, with the present state at the root and finished games at the leaves.
"""

# %% exercise [markdown] name="negamax" points=3 minutes=8
r"""
Perfect play

Return $V(s)$, the value of `state` for the player who is to move. In games other than noughts and crosses, a result can be any number.
"""


# %% solution
def negamax(game: Game, state: State) -> float:
    """Return the value of the state for the player to move."""
    # BEGIN SOLUTION
    options = game.successors(state)
    if not options:
        return game.result(state)
    return max(-negamax(game, after) for after in options)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Write one branch for each line of the equation. The second calls `negamax` itself, once for each successor.
??? I cannot tell whose turn it is
You do not need to. Every value is for the player to move, and the minus sign changes sides.
"""

# %% demo
if solved("negamax"):
    search.show_move_values(negamax, [corners, "X........", "X.O......"])

# %% [markdown]
r"""
On the left is the answer to our question. An *edge*, the middle square of a side, threatens a line through the centre, and holds the draw. A corner makes a threat too, but X's forced reply is the last corner, which gives her two threats at once. In the middle, only one reply to a corner opening survives; on the right, O has chosen another, and X has three ways to win.

Exhaustive search is never wrong, so we will use it to mark other methods' moves. It is also expensive. From the empty board, `negamax` plays out all 255,168 possible games.

## Not searching what cannot matter

Suppose that your first move guarantees a draw, and you start on the second. The first reply that you try beats you. There is no need to look at the other replies: they might show that the move is even worse, but you have already seen enough to reject it. Try this reasoning on a game of one move each.
"""

# %% demo
boards.show_two_turns(((4, 7, 5), (6, 3, 9), (8, 6, 7), (5, 9, 2)))

# %% exercise [markdown] name="pruning_by_hand" points=1 minutes=5
r"""
Pruning by hand

In the game above you choose A, B, C or D, your opponent replies, and you receive the number at the leaf. What is the game worth to you? And how many of the twelve leaves do you look at, if you work from left to right and skip all that cannot matter?
"""


# %% solution
def pruning_by_hand() -> tuple[int, int]:
    """Return the value of the root and the number of leaves looked at, in that order."""
    # BEGIN SOLUTION
    # A secures 4. B is refuted by its 3. C secures 6. D is refuted by its 5.
    return max(4, 3, 6, 2), 3 + 2 + 3 + 1
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know when to stop looking
Keep a note of the best result that you can guarantee so far. Abandon a move as soon as you have seen one reply that gives you no more than that.
"""

# %% [markdown]
r"""
To skip moves at every depth, pass two numbers down the tree, both from the point of view of the player to move. `lower` is the most that she is already sure of, here or by an earlier choice. `upper` is the most that her opponent need allow her. Each move that she examines may raise `lower`. As soon as `lower >= upper`, the opponent has no reason to let the game come here, and the remaining moves are skipped.

Take B above. You are sure of 4 from A, so you need never allow her more than $-4$: that is her `upper`. The leaf 3 raises her `lower` to $-3$, and the search of B stops.

Notice that your `lower` became her `upper`, with its sign changed. A value lies between `lower` and `upper` exactly when its negative lies between `-upper` and `-lower`, so those are always the successor's two numbers. At the root they are $-\infty$ and $\infty$.

The two bounds are traditionally called $\alpha$ and $\beta$, and the method **α-β pruning**. It skips only what cannot affect the root's value, so that value is still exact.
"""

# %% exercise [markdown] name="alpha_beta" points=3 minutes=12
r"""
α-β pruning

Return the value of `state` for the player to move, if it lies strictly between `lower` and `upper`. Outside that range the exact value cannot matter: for a value of `lower` or less, return any number that is `lower` or less, and likewise for `upper` or more.

Examine the successors in their given order, and stop as soon as `lower >= upper`. The check calls your function with $-\infty$ and $\infty$, and compares both the value and the number of different finished states that you asked `game.result` about.
"""


# %% solution
def alpha_beta(game: Game, state: State, lower: float, upper: float) -> float:
    """lower < upper. Return the state's value, which has to be exact only between them."""
    # BEGIN SOLUTION
    options = game.successors(state)
    if not options:
        return game.result(state)
    for after in options:
        lower = max(lower, -alpha_beta(game, after, -upper, -lower))
        if lower >= upper:
            break
    return lower
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Start from `negamax`, with its maximum written as a loop. `lower` can serve as the running maximum.
??? The value is right, but nothing is pruned
Each successor must be given the bounds as they stand *now*, after the moves before it have raised `lower`.
"""

# %% demo
if solved("alpha_beta"):
    search.print_effort(alpha_beta)

# %% [markdown]
r"""
Noughts and crosses is a draw, and proving it took 7,330 games in place of 255,168. Pruning works best when good moves are tried first. With a perfect ordering, it looks at roughly $b^{d/2}$ of the $b^d$ leaves of a tree of depth $d$, and so can see twice as far for the same work.

That is still exponential. Chess programs stop at some depth and *estimate* the value there, traditionally with a formula that counts material. For Go, nobody found a formula that was good enough.

## Guessing a value by playing at random

Here is an estimate that needs no knowledge of the game beyond its rules: let both players move at random until the end, and see who wins. One such game is called a **playout**, or rollout. A position with many ways to win and few to lose should do well on average.
"""

# %% exercise [markdown] name="random_playout" points=2 minutes=8 core=true
r"""
One random game

From `state`, move to a successor chosen uniformly at random until the game is over. Return the result for the player who was to move **in `state`**. The game may be over already. Draw the move's index, since NumPy cannot choose among states that are tuples.
"""


# %% solution
def random_playout(game: Game, state: State, rng: np.random.Generator) -> float:
    """Return the result of one random game, for the player to move in the given state."""
    # BEGIN SOLUTION
    sign = 1
    while options := game.successors(state):
        state = options[rng.integers(len(options))]
        sign = -sign
    return sign * game.result(state)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I never get a win
`game.result` speaks for the player whose turn it is at the end. That is your player only after an even number of moves.
"""

# %% [markdown]
r"""
**Predict.** In our opening position, we try each of O's six moves, follow it with 10,000 playouts, and choose the move with the best mean. Will it be an edge?

??? Answer
No, and more playouts would only make us surer of the wrong move. They estimate the value of *random* play. A corner loses to one particular reply, which a random X finds one time in five; if she misses it, O has good chances.
"""

# %% demo
if solved("random_playout"):
    search.show_playouts(random_playout, corners)

# %% [markdown]
r"""
The two losing moves have the two best means. (By symmetry the four edges are equally good, so the differences among them are only noise.) An average is the right way to treat the slips of a robot's wheels, but an opponent does not slip: she picks the reply that is worst for us.
"""

# %% exercise [markdown] name="playout_trap" points=1 minutes=4
r"""
Set a trap

Design a small game that fools playouts in the same way. You have two moves, your opponent has three replies to each, and then the game is over. Choose your six results, each from $-1$ to 1, so that one move's mean under random play is higher by at least 0.3, and yet that move is worse by at least 0.3 against a perfect opponent. Many answers are right.
"""


# %% solution
def playout_trap() -> tuple[float, float, float, float, float, float]:
    """Return your results after the three replies to the first move, then those to the second."""
    # BEGIN SOLUTION
    tempting, dull = (1, 1, -1), (0, 0, 0)
    return *tempting, *dull
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
Playouts judge a move by the mean of its three results. A perfect opponent leaves you just one of the three: which?
"""

# %% [markdown]
r"""
## Monte Carlo tree search

The remedy is to let the players in our simulated games *learn*, so that a good reply, once found, is played again. **Monte Carlo tree search** (MCTS) keeps a local table, the **tree**, whose entry for a state is called a **node**. For each move, a node holds the count $N(s,a)$ of simulated games that have made it, and the mean $\bar Q(s,a)$ of their outcomes *for the player who made it*.

The tree starts as the root alone, and each simulated game, or **simulation**, adds at most one node. Here is the fifth simulation in a game with two moves at every turn.
"""

# %% demo
stages.show_stages()

# %% [markdown]
r"""
1. **Select.** Walk down from the root, choosing by the statistics. Your move A has won two games of three and B has lost its only one, so you try A. Her reply D has done better for her than C, so she tries D. At the next node nothing has been tried, and you take the first move, E. It leads out of the tree.
2. **Expand.** Give the state that you have reached a node, unless the game is over there.
3. **Evaluate.** Estimate that state's value, here by one playout. It is her turn, and she wins: $v = +1$. The playout's own moves are not stored.
4. **Back up.** Tell every move on the path how the game ended for its player: $-1$ for your E, $+1$ for her D, and $-1$ for your A. With two wins and two losses, A's mean falls to 0.

She has found a good answer to A, and the more often she plays it, the lower A's mean will sink. That is what plain playouts could not do.

We now build the stages one at a time. In code, a tree is a dict from states to `Node`s, and a node has two arrays, `q` and `counts`. If two orders of moves lead to the same state, they share its node.
"""


# %% given name="new_node"
def new_node(game: Game, state: State) -> Node:
    """A node in which no move has been tried yet."""
    n_moves = len(game.successors(state))
    return Node(q=np.zeros(n_moves), counts=np.zeros(n_moves, dtype=int))


# %% [markdown]
r"""
### Choosing a move to try

In the picture, you chose A because it had done better. But B may only have been unlucky, and must get another chance some time. Each node faces the bandit problem of lesson 6, and we give it that lesson's answer, an upper confidence bound. In a tree this is called the **UCT** rule: pick the move with the highest

$$U(s,a) = \bar Q(s,a) + c\, \sqrt{\frac{\log N(s)}{N(s,a)}}, \qquad N(s) = \sum_a N(s,a).$$

The second term allows for how much better the move might be than it has looked. It shrinks as the move is tried, and creeps up while the move is neglected, so no move is given up for good. The constant $c$ sets the balance, and $c = 1$ suits results between $-1$ and $1$. At the picture's root, A then scores $0.33 + 0.68 = 1.01$ and B scores $-1 + 1.18 = 0.18$.

> **Reading the notes.** Their Eq. 18 divides by zero for a move that has not been tried. We give such a move an infinite score, so that every move is tried once before any is repeated.
"""

# %% exercise [markdown] name="uct_scores" points=2 minutes=7 core=true
r"""
The UCT rule

Return $U(s,a)$ for all the moves of one node. An untried move scores `np.inf`, even when $c = 0$, and even when no move has been tried yet.
"""


# %% solution
def uct_scores(q: np.ndarray, counts: np.ndarray, c: float) -> np.ndarray:
    """q: floats, (A,). counts: integers, (A,). c >= 0. Return the scores, (A,)."""
    # BEGIN SOLUTION
    bonus = c * np.sqrt(np.log(max(counts.sum(), 1)) / np.maximum(counts, 1))
    return np.where(counts > 0, q + bonus, np.inf)
    # END SOLUTION


# %% hints [markdown]
r"""
??? I get nan, or warnings
Dividing by a zero count gives infinity only sometimes: $0/0$ and $0 \cdot \infty$ are nan. Start from an array of infinities, and apply the formula only to the moves that have been tried.
"""

# %% demo
if solved("uct_scores"):
    for c in (0.0, 0.3, 1.0):
        scores = uct_scores(np.array([0.5, 0.3, -0.6]), np.array([40, 8, 2]), c)
        print(f"c = {c}: the scores are {np.round(scores, 2)}, so try move {np.argmax(scores)}.")

# %% [markdown]
r"""
The three moves have means 0.5, 0.3 and $-0.6$, from 40, 8 and 2 visits. With a small $c$ the leader is tried again. With $c = 1$ the runner-up gets its turn, and even the third move, which has only been seen twice, is nearly level with the leader.
"""

# %% exercise [markdown] name="descend" points=2 minutes=8 core=true
r"""
Select

Starting at `state`, follow the move with the highest of your `uct_scores` for as long as the current state is in the tree. Of tied moves take the first, as `np.argmax` does. Return the **path**, a list of the pairs `(state, a)` in which a move was made, from the root down, and the state at which you left the tree. Finished states are never in the tree.
"""


# %% solution
def descend(game: Game, tree: Tree, state: State, c: float) -> tuple[Path, State]:
    """tree[s] has arrays .q and .counts. Return the path, and the first state not in the tree."""
    # BEGIN SOLUTION
    path = []
    while state in tree:
        a = int(np.argmax(uct_scores(tree[state].q, tree[state].counts, c)))
        path.append((state, a))
        state = game.successors(state)[a]
    return path, state
    # END SOLUTION


# %% hints [markdown]
r"""
??? Should the opponent take the lowest score?
No. Each node's means are for the player who moves there, so both players maximise.
??? I would like an outline
While the state is in the tree: score its node's moves, note the state and the best move, and step to that successor.
"""

# %% [markdown]
r"""
### Passing the news back

The evaluation $v$ is for the player to move where we left the tree. As in the fourth panel, the last move of the path has the outcome $-v$, the one before it $v$, and so on up to the root. Each move takes its outcome $G$ into its mean, by the running average of lesson 6:

$$N(s,a) \leftarrow N(s,a) + 1, \qquad \bar Q(s,a) \leftarrow \bar Q(s,a) + \frac{G - \bar Q(s,a)}{N(s,a)}.$$

There is no maximum in this update. It is selection that does the maximising: as a node's visits concentrate on its best move, the outcomes that it passes up are more and more those of best play. Given enough simulations, and a large enough $c$, the mean of the root's most visited move approaches the minimax value.
"""

# %% exercise [markdown] name="back_up" points=2 minutes=8 core=true
r"""
Back up, with two bugs

This function is meant to make the update above for every move of a path. Unlike the course's other functions, it **changes the tree in place** and returns nothing, since copying the tree in every simulation would be slow. It has two separate bugs. Copy it into the cell below and mend both.

```python
def back_up(tree, path, value):
    for state, a in path:
        value = -value
        node = tree[state]
        node.counts[a] += 1
        node.q[a] += (value - node.q[a]) / node.counts.sum()
```
"""


# %% solution
def back_up(tree: Tree, path: Path, value: float) -> None:
    """path runs from the root down. value is for the player to move after its last move."""
    # BEGIN SOLUTION
    for state, a in reversed(path):
        value = -value
        node = tree[state]
        node.counts[a] += 1
        node.q[a] += (value - node.q[a]) / node.counts[a]
    # END SOLUTION


# %% hints [markdown]
r"""
??? I cannot find either
Try it on a path of two moves with `value = 1`. Which of the two moves was the winner's?
??? I have found one
After a move's first visit, its mean should equal that one outcome, however often the other moves have been tried.
"""

# %% exercise [markdown] name="tree_search" points=4 minutes=12 core=true
r"""
The whole search

Start a tree with a `new_node` for `state`, which is not a finished game. Run `simulations` simulations with your `descend` and `back_up`, and return the tree. The evaluation is passed in: `evaluate(s)` returns a value for the player to move in `s`, and works on finished games too. The check compares the root's means and counts, and the number of nodes.
"""


# %% solution
def tree_search(
    game: Game, state: State, simulations: int, c: float, evaluate: Callable[[State], float]
) -> Tree:
    """Return the tree. The counts of its root, tree[state], add up to `simulations`."""
    # BEGIN SOLUTION
    tree = {state: new_node(game, state)}
    for _ in range(simulations):
        path, leaf = descend(game, tree, state, c)
        if game.successors(leaf):
            tree[leaf] = new_node(game, leaf)
        back_up(tree, path, evaluate(leaf))
    return tree
    # END SOLUTION


# %% hints [markdown]
r"""
??? I do not know where to begin
The body of the loop is the four stages, in order. You have written two of them, and `new_node` and `evaluate` are the others.
??? I get an error about an empty sequence
A finished game has been given a node, and `descend` is trying to choose among its moves.
"""

# %% demo
if solved("tree_search", "random_playout"):
    search.explore_search(tree_search, random_playout)

# %% [markdown]
r"""
On the left are the visits to each first move. On the right, each bar is a move, labelled with its square and placed under the move that led to it. Its width is its share of the visits, and blue is good for the player at the root.

Raise the number of simulations. After six, each move has had one playout. By 1,000 the two free corners, squares 3 and 7, have turned orange, because X has found her reply to them, and more than nine visits in ten have gone to the edges. These are the same playouts that misled us before; the tree has corrected them.

Stay at 1,000 simulations, and vary $c$. At 10, the search spreads its visits almost evenly, and is back to averaging over bad play. For the opposite fault, choose the corner opening, where only the centre saves O, and set $c = 0$. On most seeds the search gives up on the centre after an unlucky playout or two, and never goes back. With $c = 1$ it finds it.

## Play against it

When its simulations are done, the agent plays the root's most visited move, `node.favourite()`. A high mean can rest on a few lucky playouts, but a move gathers visits only by continuing to look good. After your reply, it starts a new tree.

The agent below is your own code. Click a square to move.
"""

# %% demo
if solved("tree_search", "random_playout"):
    rng = np.random.default_rng()

    def think(board: str, simulations: int) -> Node:
        tree = tree_search(
            noughts, board, simulations, 1.0, lambda s: random_playout(noughts, s, rng)
        )
        return tree[board]

    match.play(think)

# %% [markdown]
r"""
At 1,000 simulations you will seldom beat it. Turn it down to 30, open in a corner, and try to set the trap from the start of this appendix. Watch the mean value that it reports, too: a weak agent can be cheerful one move before it loses.

## Search and learning together

Your agent is no wiser after a thousand games. A global solution would remember, but in a large game it can only be approximate. The two fit together: let the search use a global estimate in place of playouts, and fit that estimate to the games that the search plays.

Here is one round of this in miniature. The agent plays 100 quick games against itself. We describe each board by five numbers $x(s)$: a constant, and for each player the number of unblocked lines with one mark and with two. NumPy then finds the weights $\phi$ for which $\phi \cdot x(s)$ predicts the results with the least squared error, a kind of fit that lesson 8 explains.
"""

# %% demo
if solved("tree_search", "random_playout"):
    seen, results = search.self_play(tree_search, random_playout, 100, np.random.default_rng(0))
    phi = np.linalg.lstsq([line_features(board) for board in seen], results)[0]

    def learned_value(board: str) -> float:
        if not noughts.successors(board):
            return noughts.result(board)
        return min(1, max(-1, phi @ line_features(board)))

    search.show_error_rates(tree_search, random_playout, learned_value)

# %% [markdown]
r"""
The figure shows how often the search chooses a worse move than exhaustive search would, in positions with up to three marks. Follow either curve to the right: more search makes fewer errors. Then compare the curves: five learned numbers do better than playouts on the same budget. Learning improves the search, and the search makes up for what was learned badly.

**AlphaZero** runs this loop many times over, for Go, chess and shogi. Its global solution is a neural network with two outputs. One is a value, which replaces playouts and is trained on the results of self-play. The other is a probability for each move, which scales that move's exploration bonus and is trained on the root's shares of the visits. (To keep the search wide, the root mixes a little noise into these probabilities, as lesson 10 shows.) Training on the visits is imitation learning, as in appendix A2, with the search as the expert, and this expert improves whenever its pupil does.
"""

# %% question [markdown] name="local_or_global" points=3 minutes=10
r"""
Local or global?

1. A warehouse robot has 10,000 states and an exact model, and must choose each action within a millisecond. A board game has $10^{40}$ states and known rules, and allows a minute for each move. Which of Q iteration and MCTS would you use for each, and why?
2. MCTS and the plain average of playouts both get all their values from random games. Why can only one of them find the right move in our opening position?
3. A colleague changes the results of noughts and crosses from $\pm 1$ to $\pm 100$, and leaves everything else as it is. What happens to the moves chosen by α-β pruning and by MCTS? How would you repair the damage?
"""

# %% answer [markdown]
r"""
(1) Q iteration for the robot: the table fits in memory and can be computed in advance, and acting is then a look-up. MCTS for the game: no table of that size can be stored or swept, but there is time to build a local one for each move. (2) The plain average keeps both players random for ever, so it converges to the value of random play. In MCTS the moves inside the tree are chosen by UCT, for the opponent too, so her refutation takes most of the visits once it is found, and the mean tends to the value under best play. Random play is pushed ever further from the root. (3) α-β only compares values, so its moves are unchanged. In MCTS the means grow a hundredfold and the bonus does not, which is the same as dividing $c$ by 100. The search becomes nearly greedy, and can abandon the best move after one unlucky playout. Multiply $c$ by 100, or scale the results back.
??? Mark scheme
- 1 point: Q iteration for the robot and MCTS for the game, with reasons that mention both the size of the state space and the time for a decision.
- 1 point: selection improves the play of *both* sides inside the tree, so the means tend to minimax values; the plain average estimates the value of random play. No point for "MCTS explores more".
- 1 point: α-β is unaffected; MCTS explores too little, because $c$ is relative to the scale of the results; rescale either.
"""

# %% [markdown]
r"""
## Summary

A local solution spends its effort on the states that can follow the present one, and so needs a model and time to think, but no table of the whole world. Negamax solves a game exactly by recursion, and α-β pruning gets the same value while skipping moves that are already refuted. Monte Carlo tree search samples: it treats each node as a bandit, selects by UCT, evaluates one new state, and averages the outcome into the moves that led there, with a change of sign at each turn. Its tree grows towards the lines that good players would choose. A learned global value makes the search stronger, and the search supplies the games to learn it from.

**Further reading.** Moerland's notes, §5.1 and §13.1.1 on local and global solutions, and §5.2.1 for UCT. They name α-β pruning and MCTS; the details of both algorithms go beyond the lectures. Sutton and Barto, §8.8 to §8.11 on planning at decision time, and §16.6 on AlphaGo and AlphaGo Zero. What pruning can save is worked out by Knuth and Moore, "An analysis of alpha-beta pruning" (1975). UCT is from Kocsis and Szepesvári, "Bandit based Monte-Carlo planning" (2006), and AlphaZero from Silver and others, "A general reinforcement learning algorithm that masters chess, shogi, and Go through self-play" (2018).
"""
