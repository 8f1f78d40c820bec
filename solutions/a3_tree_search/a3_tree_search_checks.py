"""Appendix A3: tree search."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np

from grading.declare import RNG, Answer, Case, Function, Law, Mistake, Puzzle, Sampler
from grading.inputs.corners import cornered
from grading.inputs.numbers import values
from rl_helpers.games import (
    EMPTY,
    Game,
    Node,
    NoughtsAndCrosses,
    Path,
    State,
    TakeAway,
    Tree,
    WrittenOut,
)
from rl_helpers.judging.tree_search import (
    fixed_guess,
    root_and_size,
    trap_behaviour,
    tree_afterwards,
    value_and_effort,
)

Rng = np.random.Generator
NOUGHTS, WRITTEN = NoughtsAndCrosses(), WrittenOut()


def board(rng: Rng, marks: int, finished: bool = False) -> str:
    """A position from random play."""
    while True:
        state = EMPTY
        while (options := NOUGHTS.successors(state)) and state.count(".") > 9 - marks:
            state = options[rng.integers(len(options))]
        if bool(options) != finished:
            return state


def written_out(rng: Rng, *widths: int, low: float = -3, high: float = 3) -> State:
    """A game with this many moves at each turn. Its results differ, if the range has room."""

    def nested(rows: Any) -> State:
        return tuple(map(nested, rows)) if isinstance(rows, list) else rows

    return nested(values(rng, widths, low, high).tolist())


def uneven(rng: Rng) -> State:
    """A game that ends after one, two or three moves."""
    a, b, c, d, e, f, g = written_out(rng, 7, low=-1, high=1)
    return ((a, (b, c)), d, ((e, f), g))


def forced(rng: Rng) -> State:
    """A game in which some states have only one move."""
    a, b, c, d, e = written_out(rng, 5, low=-1, high=1)
    return (((a, b),), (c,), ((d,), e))


def reach_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    yield {"game": TakeAway((1, 2)), "state": int(rng.integers(5, 30)), "depth": 2}
    yield {"game": TakeAway((1, int(rng.integers(3, 5)))), "state": 40, "depth": 5}
    yield {"game": TakeAway((2, 3)), "state": int(rng.integers(6, 10)), "depth": 7}
    yield {"game": NOUGHTS, "state": board(rng, 4), "depth": 3}
    yield {"game": NOUGHTS, "state": board(rng, 5), "depth": 0}


def ends_of_paths(game: Game, state: State, depth: int) -> list[State]:
    options = game.successors(state) if depth else ()
    return [state, *(end for after in options for end in ends_of_paths(game, after, depth - 1))]


REACH = Function(
    "states_within",
    cases=reach_cases,
    oracle=lambda *case: len(set(ends_of_paths(*case))),
    mistakes=[
        Mistake(
            "counts-paths",
            "You count sequences of moves. Several of them can lead to the same state, which "
            "should count once.",
            """
            options = game.successors(state) if depth else ()
            return 1 + sum(states_within(game, after, depth - 1) for after in options)
            """,
        ),
        Mistake(
            "repeats-across-layers",
            "You remove repeats within each layer, but a state that can be reached in two "
            "different numbers of moves still counts twice.",
            {"{state}, {state}": "[state], {state}", " - seen": "", "|=": "+="},
        ),
        Mistake(
            "start-left-out",
            "Your count is one too low. The first state is within zero moves of itself.",
            {"len(seen)": "len(seen) - 1"},
        ),
        Mistake(
            "last-layer-only",
            "You count the states after exactly `depth` moves. Those on the way count too.",
            {" - seen": "", "len(seen)": "len(frontier)"},
        ),
        Mistake(
            "one-layer-too-many",
            "You look one move too far. At depth 0 there is only the first state.",
            {"range(depth)": "range(depth + 1)"},
        ),
        Mistake(
            "depth-first",
            "Your search goes deep first, and never returns to a state that it has seen. If it "
            "first met that state by a long way, it misses what lies beyond it by a short one.",
            """
            seen = set()
            def visit(s, left):
                if s not in seen:
                    seen.add(s)
                    for after in game.successors(s) if left else ():
                        visit(after, left - 1)
            visit(state, depth)
            return len(seen)
            """,
        ),
    ],
    variants=[
        """
        distance, queue = {state: 0}, [state]
        for s in queue:
            for after in game.successors(s):
                if after not in distance and distance[s] < depth:
                    distance[after] = distance[s] + 1
                    queue.append(after)
        return len(queue)
        """,
        """
        def near(s, d):
            return {s}.union(*(near(t, d - 1) for t in game.successors(s) if d))
        return len(near(state, depth))
        """,
    ],
)


def game_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    for state in [
        written_out(rng, 2),
        written_out(rng, 2, 3, low=-3, high=-0.1),
        written_out(rng, 3, 2, 2),
        uneven(rng),
        forced(rng),
    ]:
        yield {"game": WRITTEN, "state": state}
    yield {"game": TakeAway((1, 3, 4)), "state": int(rng.integers(5, 11))}
    yield {"game": NOUGHTS, "state": board(rng, 4)}
    yield {"game": NOUGHTS, "state": board(rng, 7, finished=True)}


def minimax(game: Game, state: State, mine: bool = True) -> float:
    """The value for one fixed player."""
    outcomes = [minimax(game, after, not mine) for after in game.successors(state)]
    if not outcomes:
        return game.result(state) if mine else -game.result(state)
    return max(outcomes) if mine else min(outcomes)


NEGAMAX = Function(
    "negamax",
    cases=cornered(
        game_cases, {"game": WRITTEN, "state": ((-5000.0, -3000.0), (-2000.0, -4000.0))}
    ),
    oracle=minimax,
    mistakes=[
        Mistake(
            "no-sign-change",
            "You take a successor's value as the mover's own. It belongs to the opponent, who is "
            "to move there.",
            {"-negamax": "negamax"},
        ),
        Mistake(
            "sign-outside",
            "Each of your players picks the move that is best for the opponent. Change the sign "
            "of each successor's value before you take the maximum.",
            {"max(-negamax": "-max(negamax"},
        ),
        Mistake(
            "result-negated",
            "You change the sign of a finished game's result. It is already for the player to "
            "move, like every other value.",
            {"game.result": "-game.result"},
        ),
        Mistake(
            "max-from-zero",
            "Your result is what one gets when the search for a maximum starts from 0. What if "
            "every move loses?",
            {"return max(": "return max(0, *(", "in options)": "in options))"},
        ),
        Mistake(
            "max-from-minus-one",
            "Your result is what one gets when the search for a maximum starts from −1. In other "
            "games a result can be lower than that.",
            {"return max(": "return max(-1, *(", "in options)": "in options))"},
        ),
        Mistake(
            "first-move-only",
            "You examine only the first move in each state. Is the `return` inside the loop?",
            {"in options)": "in options[:1])"},
        ),
    ],
    variants=[
        """
        if len(game.successors(state)) == 0:
            return game.result(state)
        return -np.min([negamax(game, s) for s in game.successors(state)])
        """,
        """
        values = [-negamax(game, after) for after in game.successors(state)]
        return sorted(values)[-1] if values else game.result(state)
        """,
    ],
)


def two_sided(game: Game, root: State) -> tuple[float, int]:
    """The textbook's α-β, with a maximising and a minimising player."""
    scored = set()

    def value(state: State, alpha: float, beta: float, mine: bool) -> float:
        if not game.successors(state):
            scored.add(state)
            return game.result(state) * (1 if mine else -1)
        seen = []
        for after in game.successors(state):
            if alpha < beta:
                seen.append(value(after, alpha, beta, not mine))
                alpha, beta = (max(alpha, *seen), beta) if mine else (alpha, min(beta, *seen))
        return max(seen) if mine else min(seen)

    return value(root, -math.inf, math.inf, True), len(scored)


# The hundredths tell equal leaves apart, since each finished state is counted once.
DRAWN = ((4, 7, 5), (6.01, 3, 9), (8, 6, 7.01), (5.01, 9.01, 2))

PRUNING = Answer(
    "pruning_by_hand",
    oracle=lambda: two_sided(WRITTEN, DRAWN),
    mistakes=[
        Mistake(
            "no-pruning",
            "The value is right, but some leaves can be skipped. Once a reply shows a move to be "
            "worse than an earlier one, do its other replies matter?",
            "return 6, 12",
        ),
        Mistake(
            "bound-not-raised",
            "The value is right, but you compare every move with A. Compare it with the best move "
            "found so far.",
            "return 6, 11",
        ),
        Mistake(
            "refutation-not-counted",
            "The value is right, but the leaf that refutes a move has been looked at too.",
            "return 6, 7",
        ),
        Mistake(
            "counts-skipped",
            "The value is right, but that is the number of leaves that are skipped.",
            "return 6, 3",
        ),
    ],
    variants=["return [6.0, 9]", "return np.array([6, 12 - 3])"],
)


def pruning_cases(rng: Rng) -> Iterator[Case]:
    a, b, c, d = sorted(written_out(rng, 4))
    written = [((b, d), (a, c)), ((a, c, d), (a, b)), uneven(rng), written_out(rng, 2, 2, 2, 2, 3)]
    games: list[tuple[Game, State]] = [(WRITTEN, state) for state in written]
    games += [(WRITTEN, written_out(rng, 3, 3, low=-3, high=-1.1))]
    games += [(NOUGHTS, board(rng, marks)) for marks in (3, 4)]
    games += [(WRITTEN, forced(rng))]
    for game, state in games:
        note = "shown as (the value, the number of different finished states scored)"
        yield Case({"game": game, "state": state}, note)


NOT_SWAPPED = (
    "The successor's bounds are the wrong way round, so it stops after one move. They must "
    "change both sign and place: what one player has secured limits the other."
)

ALPHA_BETA = Function(
    "alpha_beta",
    cases=cornered(
        pruning_cases, {"game": WRITTEN, "state": ((-5000.0, -3000.0), (-2000.0, -4000.0))}
    ),
    probe=value_and_effort,
    oracle=two_sided,
    mistakes=[
        Mistake(
            "never-prunes",
            "The values are right, but nothing is skipped. Does each move raise `lower` before the "
            "next is searched, and does the loop stop when the bounds meet?",
            {"break": "pass"},
        ),
        Mistake(
            "strict-test",
            "The values are right, but you search on when the bounds are equal. A move that can "
            "at best tie with an earlier one is of no use either.",
            {">=": ">"},
        ),
        Mistake("bounds-not-swapped", NOT_SWAPPED, {"-upper, -lower": "-lower, -upper"}),
        Mistake(
            "not-swapped-with-own-maximum",
            NOT_SWAPPED,
            """
            if not game.successors(state):
                return game.result(state)
            best = -np.inf
            for after in game.successors(state):
                best = max(best, -alpha_beta(game, after, -lower, -upper))
                lower = max(lower, best)
                if lower >= upper:
                    break
            return best
            """,
        ),
        Mistake(
            "bounds-unchanged",
            "You pass the bounds down as they are. A successor's values are for the other player, "
            "so its bounds must be too.",
            {"-upper, -lower": "lower, upper"},
        ),
        Mistake(
            "no-sign-change",
            "You take a successor's value as the mover's own. It belongs to the opponent.",
            {"-alpha_beta": "alpha_beta"},
        ),
        Mistake(
            "shallow",
            "The values are right, but in deep games you skip too little. What a player has "
            "secured earlier in the game still counts: pass both bounds down.",
            {"-upper, -lower": "-np.inf, -lower"},
        ),
    ],
    variants=[
        """
        if not game.successors(state):
            return game.result(state)
        best = -float("inf")
        for child in game.successors(state):
            best = max(best, -alpha_beta(game, child, -upper, -max(lower, best)))
            if best >= upper:
                return best
        return best
        """,
        """
        if game.successors(state) == ():
            return upper if game.result(state) > upper else max(lower, game.result(state))
        for child in game.successors(state):
            v = -alpha_beta(game, child, -upper, -lower)
            if v >= upper:
                return upper
            if v > lower:
                lower = v
        return lower
        """,
    ],
)


def playout_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    yield {"game": TakeAway((1, 2)), "state": int(rng.choice([1, 3, 4])), "rng": RNG}
    yield {"game": TakeAway((1, 2, 3)), "state": 0, "rng": RNG}
    yield {"game": TakeAway((1, 2)), "state": 2, "rng": RNG}
    for marks in (4, 5):
        yield {"game": NOUGHTS, "state": board(rng, marks), "rng": RNG}
    # Successors of unequal shapes, of which NumPy cannot make an array.
    yield {"game": WRITTEN, "state": ((1, (1, 0)), -1), "rng": RNG}


def playout_law(
    sign: Callable[[int], int], game: Game, state: State, _rng: Rng, stop: int | None = None
) -> Law:
    """`sign(moves made)` multiplies the result. Where there is a choice, it is among `[:stop]`."""
    chances, games = np.zeros(5), [(state, 1.0, 0)]
    for s, p, moves in games:
        options = game.successors(s)[:stop] or game.successors(s)
        games += [(after, p / len(options), moves + 1) for after in options]
        if not options:
            chances[2 + round(sign(moves) * game.result(s))] += p
    # The outer ranges stay empty: a result is −1, 0 or 1, and no multiple of that.
    return Law(chances, edges=np.array([-1.1, -0.9, 0.9, 1.1]))


PLAYOUT = Sampler(
    "random_playout",
    cases=playout_cases,
    law=partial(playout_law, lambda moves: (-1) ** moves),
    calls=600,
    mistakes=[
        Mistake(
            "no-sign-change",
            "You return the result for whoever is to move at the end, so you never report a win. "
            "Is that the player who was to move at the start?",
            {"sign * ": ""},
            partial(playout_law, lambda moves: 1),
        ),
        Mistake(
            "other-player",
            "Your results are those of the other player. If the game is over already, the result "
            "needs no change of sign.",
            {"sign = 1": "sign = -1"},
            partial(playout_law, lambda moves: -((-1) ** moves)),
        ),
        Mistake(
            "last-mover",
            "You return the result for whoever made the last move, so you never report a loss. "
            "The point of view changes with every move.",
            {"sign * ": "-"},
            partial(playout_law, lambda moves: -1),
        ),
        Mistake(
            "never-the-last-move",
            "Your results are those of players who never choose the last of several moves. "
            "`rng.integers(n)` already leaves out n.",
            {"len(options)": "max(1, len(options) - 1)"},
            partial(playout_law, lambda moves: (-1) ** moves, stop=-1),
        ),
        Mistake(
            "one-sign-change",
            "You change the sign once, however many moves are made. It changes with every move.",
            {"sign = -sign": "sign = -1"},
            partial(playout_law, lambda moves: -1 if moves else 1),
        ),
        Mistake(
            "choice-of-states",
            "Your function fails when the states are tuples, as it does if `rng.choice` is given "
            "the successors and tries to make an array of them. Draw the move's index instead.",
            {"options[rng.integers(len(options))]": "rng.choice(options)"},
        ),
    ],
    variants=[
        """
        if not (options := game.successors(state)):
            return game.result(state)
        return -random_playout(game, options[rng.choice(len(options))], rng)
        """,
        """
        moves = 0
        while len(game.successors(state)) > 0:
            options = game.successors(state)
            state, moves = options[int(rng.random() * len(options))], moves + 1
        return int(game.result(state)) * (-1) ** moves
        """,
    ],
)

TRAP = Puzzle(
    "playout_trap",
    behaviour=trap_behaviour,
    wanted="random playouts clearly prefer the worse move",
    mistakes=[
        Mistake(
            "not-fooled",
            "The move with the higher mean also has the better worst case. Give it one reply that "
            "spoils it.",
            "return 1, 1, 0, 0, 0, -1",
        ),
        Mistake(
            "same-worst-case",
            "A perfect opponent picks your lowest result, and that is the same for both moves.",
            "return 1, 1, -1, 0, 0, -1",
        ),
        Mistake(
            "same-mean",
            "The two means are equal. The worse move should look strictly better.",
            "return 1, 0, -1, 0, 0, 0",
        ),
        Mistake(
            "narrow",
            "That is the idea. Now widen it: make the tempting move's good replies better, or its "
            "one bad reply worse.",
            "return 0.5, 0.5, -0.1, 0, 0, 0",
        ),
    ],
    variants=["return [0.1, 0.1, 0.1, 0.7, -0.2, 0.7]", "return np.array([1, -0.5, 1, 0, 0, 0.5])"],
)


def uct_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    def some(n: int) -> list[int]:
        return rng.choice(np.arange(2, 30), n, replace=False).tolist()

    for listed, c in [
        (some(2), rng.choice([0.5, 1.5, 2])),
        (some(4), 0.7),
        ([*some(2), 0], 1.4),
        ([*some(2), 1], 0.8),
        ([1, 0, 0], 1),
        ([0, 0, 0], 1),
        ([*some(2), 0], 0),
    ]:
        counts = rng.permutation(listed)
        q = np.where(counts > 0, values(rng, len(counts), -1, 1), 0)
        yield {"q": q, "counts": counts, "c": float(c)}


def upper_bounds(q: Any, counts: Any, c: float) -> list[float]:
    return [
        x + (c * c * math.log(sum(counts)) / n) ** 0.5 if n else math.inf for x, n in zip(q, counts)
    ]


UCT = Function(
    "uct_scores",
    cases=cornered(
        uct_cases, {"q": np.array([0.0, 2.5, -3.0]), "counts": np.array([4, 2, 7]), "c": 1.5}
    ),
    oracle=upper_bounds,
    mistakes=[
        Mistake(
            "bare-formula",
            "Some untried moves score nan, which is what 0/0 and 0 × ∞ give. Set their scores "
            "explicitly.",
            "return q + c * np.sqrt(np.log(counts.sum()) / counts)",
        ),
        Mistake(
            "untried-is-finite",
            "You treat an untried move as if it had been tried once. It should score infinity.",
            {"np.where(counts > 0, q + bonus, np.inf)": "q + bonus"},
        ),
        Mistake("no-root", "The bonus lacks its square root.", {"np.sqrt": ""}),
        Mistake(
            "c-inside-root",
            "Your c is under the square root. It multiplies the root.",
            {"c * np.sqrt(": "np.sqrt(c * "},
        ),
        Mistake(
            "log-of-own-count",
            "You take the logarithm of the move's own count. N(s) is the total over all the "
            "node's moves, so that a neglected move's bonus grows.",
            {"max(counts.sum(), 1)": "np.maximum(counts, 1)"},
        ),
        Mistake(
            "log-of-ratio",
            "You take the logarithm of the whole fraction. Take it of N(s) alone, and then divide.",
            {"1)) / np.maximum(counts, 1))": "1) / np.maximum(counts, 1)))"},
        ),
        Mistake(
            "total-plus-one",
            "You add 1 to N(s). Some programs do, but here it is just the sum of the counts.",
            {"max(counts.sum(), 1)": "counts.sum() + 1"},
        ),
    ],
    variants=[
        """
        import math
        return [
            q[a] + c * math.sqrt(math.log(sum(counts)) / counts[a]) if counts[a] else math.inf
            for a in range(len(q))
        ]
        """,
        """
        scores = q + c * (np.log(counts.sum()) / counts) ** 0.5
        scores[counts == 0] = np.inf
        return scores
        """,
    ],
)


def random_node(rng: Rng, moves: int, untried: int = 0) -> Node:
    counts = rng.permutation([0] * untried + [*rng.integers(1, 12, moves - untried)])
    return Node(np.where(counts > 0, values(rng, moves, -1, 1), 0), counts)


def descent_cases(rng: Rng) -> Iterator[dict[str, Any]]:
    tree: Tree
    for takes, top, lowest, c in [((1, 2), 5, 4, 1), ((1, 2, 3), 11, 4, 3), ((1, 2), 7, 1, 0.4)]:
        game = TakeAway(takes)
        tree = {s: random_node(rng, len(game.successors(s))) for s in range(top, lowest - 1, -1)}
        yield {"game": game, "tree": tree, "state": top, "c": float(c)}
    root = board(rng, 5)
    tree = {
        after: random_node(rng, 3, 2)
        for after in NOUGHTS.successors(root)
        if NOUGHTS.successors(after)
    }
    yield {"game": NOUGHTS, "tree": {root: random_node(rng, 4)} | tree, "state": root, "c": 2.0}
    yield {"game": NOUGHTS, "tree": {root: random_node(rng, 4, 2)}, "state": root, "c": 1.0}
    # Exploration decides at the first node and the mean at the second, whatever the seed.
    tree = {
        9: Node(np.array([0.5, 0.4]), np.array([int(rng.integers(20, 40)), 2])),
        7: Node(np.array([0.1, 0.6]), np.array([4, 9])),
    }
    yield {"game": TakeAway((1, 2)), "tree": tree, "state": 9, "c": 0.5}
    # Every score is negative at the first node. At the second, the best is exactly 0.
    tree = {
        9: Node(np.array([-0.7, -0.2]), np.array([3, 5])),
        7: Node(np.array([0, -0.4]), np.array([2, 2])),
    }
    yield {"game": TakeAway((1, 2)), "tree": tree, "state": 9, "c": 0.0}


def follow_scores(game: Game, tree: Tree, state: State, c: float) -> tuple[Path, State]:
    if state not in tree:
        return [], state
    scores = upper_bounds(*tree[state], c)
    a = scores.index(max(scores))
    rest, leaf = follow_scores(game, tree, game.successors(state)[a], c)
    return [(state, a), *rest], leaf


SCORES = "uct_scores(tree[state].q, tree[state].counts, c)"

DESCEND = Function(
    "descend",
    cases=descent_cases,
    oracle=follow_scores,
    mistakes=[
        Mistake(
            "one-move",
            "You stop after one move. Go on for as long as the state that you reach has a node.",
            {"while": "if"},
        ),
        Mistake(
            "greedy",
            "You follow the highest mean, with no bonus for moves that have seldom been tried.",
            {SCORES: "tree[state].q"},
        ),
        Mistake(
            "opponent-minimises",
            "You take the lowest score on the opponent's turns. Each node's means are for the "
            "player who moves there, so both players take the highest.",
            {SCORES: f"(-1) ** len(path) * {SCORES}"},
        ),
        Mistake(
            "records-successor",
            "Your path pairs each move with the state that it leads to. Its statistics are in the "
            "node of the state in which it was made.",
            {"append((state, a))": "append((game.successors(state)[a], a))"},
        ),
        Mistake(
            "last-node",
            "The path is right, but you return the last state that is in the tree. The search "
            "needs the one after it.",
            {"return path, state": "return path, path[-1][0]"},
        ),
        Mistake(
            "leaf-first",
            "Your path is in reverse. It should run from the root down.",
            {"return path": "return path[::-1]"},
        ),
    ],
    variants=[
        """
        if state not in tree:
            return [], state
        a = uct_scores(*tree[state], c).argmax()
        path, leaf = descend(game, tree, game.successors(state)[a], c)
        return [[state, a]] + path, leaf
        """,
        """
        states, moves = [state], []
        while (node := tree.get(states[-1])) is not None:
            scores = list(uct_scores(node.q, node.counts, c))
            moves.append(scores.index(max(scores)))
            states.append(game.successors(states[-1])[moves[-1]])
        return [tuple(zip(states, moves)), states[-1]]
        """,
    ],
)


def backup_cases(rng: Rng) -> Iterator[Case]:
    for length, spare, untried in [(1, 0, 0), (2, 0, 1), (3, 1, 0), (4, 0, 1)]:
        tree = {9 - i: random_node(rng, 2, untried) for i in range(length + spare)}
        path = [(9 - i, int(rng.integers(2))) for i in range(length)]
        arguments = {"tree": tree, "path": path, "value": float(values(rng, 1, -1, 1)[0])}
        yield Case(arguments, "each node is shown as (q, counts); compared is the tree afterwards")


def from_totals(tree: Tree, path: Path, value: float) -> dict[State, Any]:
    after = {}
    for state, (q, counts) in tree.items():
        totals, visits = q * counts, counts.copy()
        for i, (s, a) in enumerate(path):
            if s == state:
                totals[a] += value * (-1) ** (len(path) - i)
                visits[a] += 1
        after[state] = totals / np.maximum(visits, 1), visits
    return after


FROM_THE_ROOT = {"reversed(path)": "path"}
NODE_TOTAL = {"/ node.counts[a]": "/ node.counts.sum()"}

BACK_UP = Function(
    "back_up",
    cases=cornered(backup_cases, {"value": 0.0}, {"value": 0.6}, {"value": -2.5}),
    probe=tree_afterwards,
    oracle=from_totals,
    mistakes=[
        Mistake(
            "both-bugs",
            "Both bugs are still there. Follow the signs along a path of two moves, and then "
            "compare the step size with the equation's.",
            FROM_THE_ROOT | NODE_TOTAL,
        ),
        Mistake(
            "signs-from-the-root",
            "The averaging is right now, but the signs are wrong when the path has an even number "
            "of moves. At which end of the path do you know whose value it is?",
            FROM_THE_ROOT,
        ),
        Mistake(
            "node-total",
            "The signs are right now, but the means move too little. How many outcomes go into "
            "the mean of one move?",
            NODE_TOTAL,
        ),
        Mistake(
            "wrong-player",
            "Every move is credited with the other player's outcome. The value is for the player "
            "to move after the last move, and that move was not hers.",
            {"for state": "value = -value\nfor state"},
        ),
        Mistake(
            "no-sign-change",
            "Every move is credited with the same outcome. The players take turns, and one's gain "
            "is the other's loss.",
            {"value = -value": "pass"},
        ),
        Mistake(
            "tree-unchanged",
            "The tree is as it was. This function has to write into the nodes' own arrays.",
            "return None",
        ),
    ],
    variants=[
        """
        for i, (s, a) in enumerate(path):
            q, n = tree[s]
            q[a] = (q[a] * n[a] + value * (-1) ** (len(path) - i)) / (n[a] + 1)
            n[a] += 1
        return tree
        """,
        """
        while path != []:
            (s, a), path, value = path[-1], path[:-1], -value
            counts = tree[s].counts + (np.arange(len(tree[s].q)) == a)
            q = tree[s].q.copy()
            q[a] += (value - q[a]) / counts[a]
            tree[s] = Node(q, counts)
        """,
    ],
)


def search_cases(rng: Rng) -> Iterator[Case]:
    for state, simulations, c in [
        (written_out(rng, 2, 2, low=-1, high=1), 2, 1.0),
        (written_out(rng, 2, 3, low=-1, high=1), 6, 0.5),
        (uneven(rng), 25, 2.0),
        (written_out(rng, 3, 2, 3, low=-1, high=1), 40, 0.7),
        (forced(rng), 12, 1.5),
    ]:
        settings = {"simulations": simulations, "c": c, "evaluate": fixed_guess}
        note = "shown as (the root's q, the root's counts, the number of nodes)"
        yield Case({"game": WRITTEN, "state": state} | settings, note)


def recursive_search(
    game: Game, root: State, simulations: int, c: float, evaluate: Callable[[State], float]
) -> tuple[list[float], list[int], int]:
    """Keeps every outcome, and finds the means afresh."""
    outcomes: dict[tuple[State, int], list[float]] = defaultdict(list)
    known = {root}

    def statistics(state: State) -> tuple[list[float], list[int]]:
        lists = [outcomes[state, a] for a in range(len(game.successors(state)))]
        return [fmean(x or [0]) for x in lists], [*map(len, lists)]

    def simulate(state: State) -> float:
        if state not in known:
            known.update([state] if game.successors(state) else [])
            return evaluate(state)
        a = int(np.argmax(upper_bounds(*statistics(state), c)))
        outcomes[state, a].append(-simulate(game.successors(state)[a]))
        return outcomes[state, a][-1]

    for _ in range(simulations):
        simulate(root)
    return *statistics(root), len(known)


SEARCH = Function(
    "tree_search",
    cases=cornered(
        search_cases, {"state": ((-2.5, 3.0), (1.5, 2.0, -4.0)), "simulations": 9, "c": 0.0}
    ),
    probe=root_and_size,
    oracle=recursive_search,
    mistakes=[
        Mistake(
            "never-expands",
            "Your tree never grows beyond its root, so it only averages evaluations of the first "
            "moves. Each simulation should add the state that it reaches.",
            {"tree[leaf] = new_node(game, leaf)": "pass"},
        ),
        Mistake(
            "expands-finished-games",
            "You give a node to a finished game. It has no moves, so the next descent that gets "
            "there has nothing to choose from.",
            {"if game.successors(leaf)": "if True"},
        ),
        Mistake(
            "skips-finished-games",
            "A simulation that ends in a finished game is not backed up. Such a state gets no "
            "node, but its value is the surest news that the search can have.",
            {"back_up(": "    back_up("},
        ),
        Mistake(
            "one-simulation-short",
            "The root's counts add up to one too few. Give the root its node before the first "
            "simulation.",
            {"{state: new_node(game, state)}": "{}"},
        ),
        Mistake(
            "sign-changed-twice",
            "You change the sign of the evaluation, and `back_up` changes it again, so each "
            "player looks for the worst move.",
            {"evaluate(leaf)": "-evaluate(leaf)"},
        ),
        Mistake(
            "root-overwritten",
            "Each simulation starts where the last one ended, so the root is visited only once. "
            "Give the state that `descend` returns a name of its own.",
            {"back_up(tree, path, evaluate(leaf))": "back_up(tree, path, evaluate(state := leaf))"},
        ),
        Mistake(
            "evaluates-the-root",
            "You evaluate the first state in every simulation. The news comes from the state at "
            "which the descent left the tree.",
            {"evaluate(leaf)": "evaluate(state)"},
        ),
    ],
    variants=[
        """
        nodes = dict()
        nodes[state] = new_node(game, state)
        while nodes[state].counts.sum() < simulations:
            path, end = descend(game, nodes, state, c)
            over = len(game.successors(end)) == 0
            back_up(nodes, path, game.result(end) if over else evaluate(end))
            if not over:
                nodes.setdefault(end, new_node(game, end))
        return nodes
        """,
        """
        def simulate(s):
            if s not in tree:
                if game.successors(s):
                    tree[s] = new_node(game, s)
                return evaluate(s)
            q, n = tree[s]
            a = np.argmax(uct_scores(q, n, c))
            outcome = -simulate(game.successors(s)[a])
            q[a] = (n[a] * q[a] + outcome) / (n[a] + 1)
            n[a] += 1
            return outcome
        tree = {}
        for _ in range(simulations + 1):
            simulate(state)
        return tree
        """,
    ],
)
