"""Ways to watch a tree search at work, and whether random playouts mislead in a game."""

import copy
import math
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np

from rl_helpers.checking.finding import Misstep
from rl_helpers.games import Game, Path, State, Tree
from rl_helpers.judging.shared.counting import too_few
from rl_helpers.judging.shared.loop_faults import RoundsMiscounted
from rl_helpers.judging.shared.sites import Blame
from rl_helpers.judging.shared.witness import Want, Witness, setting

CLEARLY = 0.3  # one game in five that is made up at random is a trap by some smaller margin


class Watched:
    """A game that keeps a list of the finished states whose result is asked for."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self.scored: list[State] = []

    def successors(self, state: State) -> tuple[State, ...]:
        return self._game.successors(state)

    def result(self, state: State) -> float:
        self.scored.append(state)
        return self._game.result(state)


def value_and_effort(search: Callable[..., Any], game: Game, state: State) -> tuple[Any, int]:
    """Search with an open window. Asking twice about one finished state costs nothing extra."""
    watched = Watched(game)
    return search(watched, state, -math.inf, math.inf), len(set(watched.scored))


def tree_afterwards(update: Callable[..., Any], tree: Tree, path: Path, value: float) -> Tree:
    """The tree as an update in place leaves it."""
    tree = copy.deepcopy(tree)
    update(tree, path, value)
    return tree


class OtherSimulation(Misstep):
    """One of your simulations is not the task's. Each descends from the first state, gives a node
    to the one state that it reaches, unless the game is over there, and backs up that state's
    evaluation, as it is."""


def _watched_search(search: Callable[..., Any], game: Game, root: State, *settings: Any) -> Any:
    """Run `tree_search`, and note the first simulation that goes astray."""
    simulations, c, evaluate = settings
    nodes = {root}
    path: Any = None
    leaf: Any = None

    def doubt(text: str, ahead: int = 0, blame: Blame | None = None) -> None:
        witness.suspect("search", witness.says(OtherSimulation, text, ahead, blame))

    def confirm_nodes(tree: Any) -> None:
        if isinstance(tree, dict) and witness.round and tree.keys() != nodes:
            over = "" if game.successors(leaf) else ", a finished game"
            doubt(
                f"the descent reaches {leaf!r:.60}{over}. Your tree then has {len(tree)} node(s), "
                f"and should have {len(nodes)}"
                + (", but not the same ones." if len(tree) == len(nodes) else "."),
                blame=witness.sites["descend"].changes(1),
            )

    def for_descent(_game: Any, tree: Any, state: Any, *_: Any) -> list[Want | None]:
        confirm_nodes(tree)
        if path is not None:
            doubt("you do not call `back_up`.", blame=witness.here().unreached("back_up"))
        if state != root:
            text = f"you descend from {state!r:.60}, not from the first state."
            doubt(text, 1, witness.here().changes(2))
        return [None, None, None, setting("c", c)]

    def descended(result: Any) -> None:
        nonlocal path, leaf
        witness.round += 1
        path, leaf = result
        nodes.update([leaf] if game.successors(leaf) else [])

    def for_back_up(_tree: Any, given: Any, *_: Any) -> list[Want | None]:
        nonlocal path
        if path is None:
            return []
        if given != path:
            doubt("you back up along another path than `descend` returned.")
        path, meaning = None, f"the evaluation of the state that the descent reached, {leaf!r:.60}"
        return [None, None, Want(evaluate(leaf), meaning, OtherSimulation)]

    with Witness(search, "In simulation", simulations) as witness:
        witness.audit("descend", for_descent, ahead=1, then=descended)
        witness.audit("back_up", for_back_up)
        tree = search(game, root, *settings)
        confirm_nodes(tree)
        if witness.round not in (0, simulations):
            text = f"You descend {witness.round} time(s), but `simulations` is {simulations}."
            blame = too_few(witness.sites["descend"], witness.round)
            witness.suspect("count", blame.on(RoundsMiscounted, text))
    return tree


def root_and_size(search: Callable[..., Any], game: Game, state: State, *settings: Any) -> Any:
    """The root's means and counts, and the number of nodes."""
    tree = _watched_search(search, game, state, *settings)
    if not isinstance(tree, dict) or state not in tree:
        raise TypeError("The result should be the tree: a dict with a node for the first state.")
    return (*tree[state], len(tree))


def fixed_guess(state: State) -> float:
    """An evaluation for written-out games that is arbitrary, but the same on every call."""
    return zlib.crc32(repr(state).encode()) / 2**31 - 1 if isinstance(state, tuple) else state


def trap_behaviour(*results: float) -> str:
    """`results` are the first player's, after each of three replies to each of two moves."""
    if not all(-1 <= result <= 1 for result in results):
        raise ValueError("Keep all six results between -1 and 1.")
    first, second = np.reshape(results, (2, 3))
    real, apparent = first.min() - second.min(), first.mean() - second.mean()
    if abs(real) < 1e-9:
        return "the two moves are equally good against a perfect opponent"
    if abs(apparent) < 1e-9:
        return "random playouts rate the two moves equally"
    if real * apparent > 0:
        return "random playouts prefer the better move"
    if min(abs(real), abs(apparent)) < CLEARLY - 1e-9:
        return f"random playouts are fooled, but one of the two gaps is below {CLEARLY}"
    return "random playouts clearly prefer the worse move"
