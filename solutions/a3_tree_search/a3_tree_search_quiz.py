"""Questions for a quiz on paper."""

from typing import Any

from grading.declare import Paper
from grading.inputs.paper import integers, one_of


class Brackets:
    def successors(self, state: Any) -> list[Any]:
        return [*state] if isinstance(state, tuple) else []

    def result(self, state: Any) -> float:
        return float(state)


PAPERS = [
    Paper(
        "negamax",
        "Two players take turns. `state` is a game tree in brackets: a move picks one of the "
        "items in the outermost brackets, and a number ends the game. That number is the result "
        "for the player who would move *next*, and the other gets its negative. Give the tree's "
        "value for the player who is to move. In code, `game.successors` lists a bracket's "
        "items, and `game.result` reads a number.",
        lambda rng: dict(
            game=Brackets(),
            state=((*(x := integers(rng, 7, -9, 9))[:2],), (x[2], (*x[3:5],)), (*x[5:],)),
        ),
        method="A bracket's value is the largest of the negatives of its items' values. The last "
        "line gives the brackets' values in the order in which they close.",
    ),
    Paper(
        "uct_scores",
        "At a node of a search tree, `q` holds each move's mean value and `counts` its visits. "
        r"Give each move's UCT score, $Q + c\sqrt{(\log N) / n}$, where $n$ is the move's "
        "visits, $N$ is the sum of them all and $c$ is `c`. An untried move scores ∞.",
        lambda rng: dict(
            q=integers(rng, 3, -8, 8) / 10,
            counts=rng.permutation([0.0, *integers(rng, 2, 1, 9)]),
            c=one_of(rng, 0.5, 2.0),
        ),
        calculator=True,
        method="Add up the counts for $N$, and apply the formula to each move that has been tried.",
    ),
]
