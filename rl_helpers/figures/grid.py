"""Gridworlds: the map, values in cells, action values in four triangles, and policy arrows."""

import functools
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from rl_helpers.figures.drawing.canvas import INK, RED, SIGNED, panels, show
from rl_helpers.gridworld import MOVES, Cell, Gridworld

CORNERS = np.array([(-0.5, 0.5), (0.5, 0.5), (0.5, -0.5), (-0.5, -0.5)])
TRIANGLES = np.array([[(0, 0), CORNERS[a], CORNERS[(a + 1) % 4]] for a in range(4)])
ARROW = np.array([(0.12, 0), (0, 0.085), (0, -0.085)])
LINE = "#bbbbbb"


def draw_map(ax: Axes, world: Gridworld, title: str = "", labels: bool = True) -> None:
    """The walls, exits and coordinates. With `labels`, also the exits' rewards and the start."""
    ax.set(xlim=(0.2, world.width + 0.55), ylim=(0.2, world.height + 0.55), aspect="equal")
    ax.set_title(title, loc="center")
    ax.set_axis_off()
    _polygons(ax, _squares(world.cells), facecolor="none", edgecolor="#777777", zorder=2)
    _polygons(ax, _squares(world.walls), facecolor="#777777", edgecolor="#777777", zorder=2)
    _polygons(ax, _squares([*world.exits], 0.84), facecolor="none", edgecolor="#555555", zorder=2)
    axis: list[tuple[float, float, str]] = [(x, 0.33, str(x)) for x in range(1, world.width + 1)]
    axis += [(0.33, y, str(y)) for y in range(1, world.height + 1)]
    write(ax, axis, 0.17, "#666666")
    if labels:
        rewards = np.array([*world.exits.values()])
        _polygons(ax, _squares([*world.exits]), facecolor=_shade(rewards, None))
        write(ax, [(*cell, f"{pay:+g}" if pay else "0") for cell, pay in world.exits.items()], 0.26)
        write(ax, [(world.start[0], world.start[1] - 0.33, "start")], 0.17)


def draw_values(
    ax: Axes,
    world: Gridworld,
    v: np.ndarray,
    title: str = "",
    scale: float | None = None,
    names: dict[Cell, str] | None = None,
) -> None:
    """Each cell's value, or its word in `names`. Colours are full at ±`scale`, or the largest."""
    draw_map(ax, world, title, labels=False)
    v = np.asarray(v, dtype=float)[: world.end]
    _polygons(ax, _squares(world.cells), facecolor=_shade(v, scale))
    texts = dict(zip(world.cells, map(_number, v))) | (names or {})
    size = 0.24 if max(map(len, texts.values())) < 5 else 0.195  # leaves room for arrows
    write(ax, [(*cell, text) for cell, text in texts.items()], size)


def draw_q(
    ax: Axes, world: Gridworld, q: np.ndarray, title: str = "", scale: float | None = None
) -> None:
    """Each action's value in the triangle that points its way; one number for a uniform exit."""
    draw_map(ax, world, title, labels=False)
    q = np.asarray(q, dtype=float)[: world.end]
    shapes, values, small, large = [], [], [], []
    for (x, y), row in zip(world.cells, q):
        if (x, y) in world.exits and np.ptp(row) < 0.005:
            shapes.append(CORNERS + np.array((x, y)))
            values.append(row[0])
            large.append((x, y, _number(row[0])))
        else:
            shapes.extend(TRIANGLES + np.array((x, y)))
            values.extend(row)
            small += [(x + 0.28 * i, y + 0.35 * j, _number(z)) for (i, j), z in zip(MOVES, row)]
    _polygons(ax, shapes, facecolor=_shade(np.array(values), scale), edgecolor=LINE, linewidth=0.5)
    write(ax, small, 0.135 if all(len(text) < 5 for *_, text in small) else 0.122)
    write(ax, large, 0.24)


def draw_policy(ax: Axes, world: Gridworld, policy: np.ndarray) -> None:
    """Add arrowheads for a policy: one action for each state, or an (S, A) matrix of weights."""
    policy = np.asarray(policy)
    weights = np.eye(4)[policy] if policy.ndim == 1 else policy.astype(float)
    arrows = [
        (ARROW * np.sqrt(row[a] / row.max()) + (0.35, 0)) @ [(dx, dy), (-dy, dx)] + cell
        for cell, row in zip(world.cells, weights)
        for a, (dx, dy) in enumerate(MOVES)
        if cell not in world.exits and row[a] > 0
    ]
    _polygons(ax, arrows, facecolor=INK, linewidth=0, zorder=3)


def draw_route(ax: Axes, cells: list[Cell], color: str = "#f0e442") -> None:
    """Add a broad, pale line through these cells."""
    style: dict[str, Any] = {"solid_capstyle": "round", "solid_joinstyle": "round"}
    ax.plot(*np.transpose(cells), color=color, alpha=0.75, linewidth=13, zorder=2.5, **style)


def grid_panels(world: Gridworld, n: int = 1, cell: float = 0.8) -> tuple[Figure, Any]:
    """A figure with room for `n` maps whose cells are `cell` inches wide."""
    return panels(n, n * cell * (world.width + 0.5), cell * (world.height + 0.4) + 0.35)


def show_map(world: Gridworld, cell: float = 0.7) -> None:
    figure, ax = grid_panels(world, cell=cell)
    draw_map(ax, world)
    show(figure, f"A gridworld of {world.width} by {world.height} cells")


def show_values(
    world: Gridworld, tables: dict[str, np.ndarray], policy: np.ndarray | None = None
) -> None:
    """Tables side by side under their titles: (S,) values, with `policy`'s arrows, or (S, A)."""
    widest = 0.95 if any(np.ndim(table) == 2 for table in tables.values()) else 0.7
    cell = min(widest, 8.4 / len(tables) / (world.width + 0.5))
    figure, _ = grid_panels(world, len(tables), cell)
    scale = max(np.abs(table).max() for table in tables.values())
    for ax, (title, table) in zip(figure.axes, tables.items()):
        (draw_q if np.ndim(table) == 2 else draw_values)(ax, world, table, title, scale)
        if policy is not None and np.ndim(table) == 1:
            draw_policy(ax, world, policy)
    show(figure, "Values on the gridworld: " + "; ".join(tables))


def compare_tables(world: Gridworld, expected: Any, got: Any) -> Figure:
    """A failed check's picture, for (S,) or (S, A) values: the cells that differ are outlined."""
    expected, got = np.asarray(expected, dtype=float), np.asarray(got, dtype=float)
    figure, axes = grid_panels(world, 2, min(0.9, 4 / (world.width + 0.5)))
    for ax, table, title in zip(axes, (expected, got), ("expected", "yours")):
        (draw_q if table.ndim == 2 else draw_values)(ax, world, table, title, abs(expected).max())
    differs = ~np.isclose(expected, got, atol=1e-5).reshape(len(got), -1).all(axis=1)
    cells = [cell for cell, wrong in zip(world.cells, differs) if wrong]
    _polygons(axes[1], _squares(cells), facecolor="none", edgecolor=RED, linewidth=2, zorder=4)
    return figure


def write(ax: Axes, labels: list[tuple[Any, Any, str]], size: float, color: str = INK) -> None:
    """Centred text, `size` cells high. One collection draws far faster than many `Text`s."""
    scaled = Affine2D().scale(size)
    paths = [
        _outline(text).transformed(scaled + Affine2D().translate(x, y))
        for x, y, text in labels
        if text.strip()
    ]
    written = PathCollection(paths, facecolor=color, linewidth=0, zorder=5)
    written.set_gid(" ".join(text for *_, text in labels))  # so that the site can tell what it says
    ax.add_collection(written, autolim=False)


@functools.lru_cache(maxsize=4096)
def _outline(text: str) -> Path:
    """A word or number in a font of size 1, centred on the origin."""
    path = TextPath((0, -0.365), text.replace("-", "−"), size=1)
    x = np.asarray(path.vertices)[path.codes != Path.CLOSEPOLY, 0]
    return path.transformed(Affine2D().translate(-(x.min() + x.max()) / 2, 0))


def _number(value: float) -> str:
    if abs(value) < 1e-12:
        return "0"
    if abs(value) < 0.005:
        return "0.00"
    return (
        f"{value:.2f}"
        if abs(value) < 9.995
        else f"{value:.1f}"
        if abs(value) < 99.95
        else f"{value:.3g}"
    )


def _shade(values: np.ndarray, scale: float | None) -> np.ndarray:
    return SIGNED(0.5 + 0.5 * values / (scale or abs(values).max(initial=0) or 1))


def _squares(cells: list[Cell], side: float = 1) -> list[np.ndarray]:
    return [side * CORNERS + cell for cell in cells]


def _polygons(ax: Axes, shapes: list[np.ndarray], linewidth: float = 0.8, **style: Any) -> None:
    ax.add_collection(PolyCollection(shapes, linewidth=linewidth, **style), autolim=False)
