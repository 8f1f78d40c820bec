"""Say why a loop went round too seldom or too often, from the site of the call that is counted."""

import ast
from typing import Any

import numpy as np

from rl_helpers.checking.finding import Misstep
from rl_helpers.explaining.recording import written
from rl_helpers.judging.shared.sites import Blame, Site, words


class ReturnInLoop(Misstep):
    """Your `return` is inside the loop, so the function ends the first time that it gets there."""


class OutsideLoop(Misstep):
    """A line that has to run in every round stands outside the loop, so it runs only once."""


class CounterStuck(Misstep):
    """Your `while` loop never ends, since nothing inside it changes the count that it tests."""


class CountsPasses(Misstep):
    """Your outer loop counts whole runs of the inner one, such as episodes. The budget counts
    single steps, over all of them together."""


class TestedTooSeldom(Misstep):
    """Only your outer loop tests the budget, so the inner one runs on past it. The budget may run
    out in the middle of an episode."""


def too_few(site: Site | None, done: int) -> Blame:
    """The function has returned, or has gone on to other work, after `done` of these calls."""
    if site is None or not site.calls:
        return Blame()
    code, loops = site.code, site.loops
    for end in filter(code.loops, site.ending()):
        guards = code.around(end, ast.If)
        return Blame(site.quote([end, *guards]), fault=None if guards else ReturnInLoop)
    if not loops:
        recursive = code.nodes[0].name in words(*code.statements)
        return site.blame(fault=OutsideLoop if done == 1 and not recursive else None)
    lines = [*code.exits(loops[:1]), *site.guards, loops[0], *_counters(site, loops[0])]
    return Blame(site.quote(lines))


def too_many(site: Site, budget: str) -> Blame:
    """The call is being made once more than the setting of this name allows."""
    code, loops = site.code, site.loops
    if not loops:
        return site.blame(*(x for x in code.statements if isinstance(x, ast.For | ast.While)))
    loop = next((x for x in loops if budget in words(_head(x))), loops[0])
    tests = [x for x in ast.walk(loop) if isinstance(x, ast.If) and budget in words(x.test)]
    inner = loops[loops.index(loop) + 1 :]
    tests += [x for x in inner if budget in words(_head(x))]
    if tests or budget not in words(_head(loop)):
        first = tests[0] if tests else loop
        return Blame(site.quote([first, *_counters(site, first), loop]), _values(site, first))
    if isinstance(loop, ast.For):
        open_ended = any(isinstance(x, ast.While) or _breaks(x) for x in inner)
        return Blame(site.quote([loop, *inner]), fault=CountsPasses if open_ended else None)
    counters, remark = _counters(site, loop), _values(site, loop)
    if not counters:
        names = {x.id for x in code.reads(loop.test)}
        near = [x for x in ast.walk(loop) if isinstance(x, ast.Assign) and words(x.value) & names]
        return Blame(site.quote([loop, *near]), remark, CounterStuck)
    moved = {name for x in counters if isinstance(x, ast.AugAssign) for name in written(x)}
    for line in (x for x in counters if isinstance(x, ast.Assign) and written(x) & moved):
        if isinstance(line.value, ast.Constant):
            back = f"Line {line.lineno} sets `{min(written(line) & moved)}` back, inside the loop."
            return Blame(site.quote([loop, line]), f"{remark} {back}".strip())
    for other in (x for x in inner if isinstance(x, ast.For) and words(x.target) & moved):
        shared = f"The loop on line {other.lineno} uses `{min(words(other.target) & moved)}` too."
        return Blame(site.quote([loop, other]), f"{remark} {shared}".strip())
    if inner and _is_false(site, loop.test):
        return Blame(site.quote([loop, *inner]), remark, TestedTooSeldom)
    if inner and not any(inner[-1] in code.loops(x) for x in counters):
        return Blame(site.quote([loop, *counters]), remark, CountsPasses)
    return Blame(site.quote([loop, *counters]), remark)


def never_cleared(site: Site) -> str:
    """A remark on a flag that keeps an inner loop from starting, and that only that loop sets."""
    code = site.code
    for loop in (x for x in site.loops[1:] if isinstance(x, ast.While)):
        negated = (x for x in ast.walk(loop.test) if isinstance(getattr(x, "op", 0), ast.Not))
        for flag in (name for x in negated for name in code.reads(x)):
            setters = [x for x in code.writers(flag) if code.loops(x)]
            value = site.frame.f_locals.get(flag.id)
            raised = value is True or value is np.True_
            if raised and setters and all(loop in code.loops(x) for x in setters):
                return (
                    f"`{flag.id}` is still True from the last episode, and nothing clears it "
                    f"before line {loop.lineno} tests it again."
                )
    return ""


def _head(node: Any) -> ast.expr:
    return node.iter if isinstance(node, ast.For) else node.test


def _breaks(loop: ast.For) -> bool:
    return any(isinstance(x, ast.Break) for x in ast.walk(loop))


def _counters(site: Site, node: Any) -> list[Any]:
    """The lines inside the loops that change what this statement tests."""
    names, code = words(_head(node)), site.code
    return [x for x in code.statements if written(x) & names and code.loops(x)]


def _numbers(site: Site, test: ast.expr) -> dict[str, Any]:
    """The whole numbers that the test reads, by their text."""
    found = {}
    for node in ast.walk(test):
        match node:
            case ast.Name(name):
                found[name] = site.frame.f_locals.get(name)
            case ast.Attribute(ast.Name(name), field):
                found[ast.unparse(node)] = getattr(site.frame.f_locals.get(name), field, None)
    return {text: x for text, x in found.items() if type(x) is int}


def _values(site: Site, node: Any) -> str:
    numbers = {} if isinstance(node, ast.For) else _numbers(site, node.test)
    said = " and ".join(f"`{text}` is {x}" for text, x in numbers.items())
    return said and f"By then {said}."


def _is_false(site: Site, test: ast.expr) -> bool:
    """Whether it is `a < b` or `a > b` between whole numbers, and no longer holds."""
    match test:
        case ast.Compare(left, [ast.Lt() | ast.Gt() as op], [right]):
            known = _numbers(site, test) | {"0": 0}
            a, b = (known.get(ast.unparse(x)) for x in (left, right))
            return a is not None and b is not None and (a >= b if type(op) is ast.Lt else a <= b)
    return False
