"""Rank the lines of a wrong answer that no small edit mends, by the signs that faulty lines show.

Most of the points were fitted to wrong answers whose faulty lines were known. They only choose
which lines are quoted, and the message says that it is a guess.
"""

import ast
import re
from typing import Any

from rl_helpers.checking.loops import names
from rl_helpers.explaining.failure import Line
from rl_helpers.explaining.recording import written
from rl_helpers.explaining.trail import Step, Trail

MAX_LINES = 3
WITHIN = 3  # points of the likeliest line
# These keep some of what they are given, and drop the rest.
CHOOSING = {"max", "min", "argmax", "argmin", "maximum", "minimum", "clip", "round", "int", "where"}
CHOOSING |= {"index", "dict", "set", "unique", "sort", "sorted", "all", "any", "abs", "mean"}
FIXED_INDEX = re.compile(r"(?<!shape)\[[-:, ]*\d[-:, \d]*\]")
# A size, or something blank to fill.
SETTING_UP = re.compile(
    r"\(?(len\([\w.]+\)|[\w.]+\.shape).{0,25}|np\.(zeros|empty).*|\[]|{}|0\.?0?"
)


def suspects(trail: Trail, lead: Line | None = None) -> list[Line]:
    """The likeliest lines, likeliest first. An edit to `lead` brings the result nearer to right."""
    targets = trail.strange[:1] or [x for x in trail.steps if isinstance(x.statement, ast.Return)]
    upstream = _upstream(targets, trail.steps)
    feeders = [step for step in upstream if any(_feeds(step, target) for target in targets)]
    nearest = max(feeders, key=lambda step: step.line.number, default=None)
    scores: dict[Line, float] = {}
    for step in trail.steps:
        signs = [
            (0.25, step in trail.strange),
            (0.25, step in trail.strange[:1]),
            (1.25, step in trail.strange and not step.inherits),
            (1.0, step in trail.strange and sum(_feeds(x, step) for x in trail.strange) > 1),
            (-0.5, step.sound),
            (0.5, step in upstream),
            (0.25, step is nearest),
            (1.0, step.only_on_failures),
            (1.25, step.line == lead),
            *_in_text(step),
        ]
        score = sum(points for points, shown in signs if shown)
        scores[step.line] = max(score, scores.get(step.line, score))
    ranked = sorted(scores, key=lambda line: -scores[line])
    cleared = not any(step.line in ranked[-1:] for step in trail.strange)
    most = min(MAX_LINES, max(1, len(ranked) - cleared))
    near = sum(score > max(scores.values()) - WITHIN for score in scores.values())
    return ranked[: min(most, max(2, near))]


def _in_text(step: Step) -> list[tuple[float, bool]]:
    text, parts = ast.unparse(step.value), [*ast.walk(step.value)]
    called = {getattr(x, "attr", None) or getattr(x, "id", "") for x in map(_function, parts)}
    written_out = {x.value for x in parts if isinstance(x, ast.Constant)}
    return [
        (1.75, any(type(x) in (int, float) and x not in (0, 1, 2) for x in written_out)),
        (1.0, bool(called & CHOOSING)),
        (0.5, bool(FIXED_INDEX.search(text))),
        (0.5, isinstance(step.statement, ast.If | ast.While)),
        (-0.5, isinstance(step.statement, ast.Return)),
        (-0.5, step.passes_on),
        (-1.0, isinstance(step.statement, ast.For)),
        (-1.25, bool(SETTING_UP.fullmatch(text))),
    ]


def _function(node: ast.AST) -> Any:
    return node.func if isinstance(node, ast.Call) else None


def _feeds(step: Step, target: Step) -> bool:
    """Whether it sets what the other reads, or decides whether the other runs."""
    if step is target:
        return False
    if isinstance(step.statement, ast.If | ast.While):
        return target.statement in ast.walk(step.statement)
    read = {name.partition(".")[0] for name in names(target.value)}
    return bool(written(step.statement) & read) or bool(step.gives and step.gives in read)


def _upstream(targets: list[Step], steps: list[Step]) -> list[Step]:
    found = [*targets]
    for target in found:
        found += [step for step in steps if step not in found and _feeds(step, target)]
    return found[len(targets) :]
