"""Find the lines of a student's loop that lie behind something that a witness has seen.

Only a fault that has been observed is looked for here, so reading the code fails nobody.
"""

import ast
import functools
import itertools
import linecache
import sys
from collections.abc import Iterable, Iterator
from types import CodeType, FrameType
from typing import Any, NamedTuple

from rl_helpers.checking import source
from rl_helpers.checking.finding import Misstep
from rl_helpers.checking.task import Solution
from rl_helpers.explaining.recording import written

MAX_LINES = 3
SIZES = {"shape", "size", "len", "zeros_like", "ones_like"}  # these read no values
# What these return is not the student's doing.
GIVEN = {"step", "collect", "run_episodes", "descend", "sample"}
SCOPES = ast.FunctionDef, ast.Lambda


class Blame(NamedTuple):
    """Quoted lines, what they show, and the fault if they settle it."""

    where: str = ""
    remark: str = ""
    fault: type[Misstep] | None = None

    def on(self, fault: type[Misstep], text: str, scene: str = "") -> Misstep:
        said = "\n".join(filter(None, [text, self.remark]))
        misstep = (self.fault or fault)(f"{said}\n\n{scene}".rstrip())
        misstep.where = self.where
        return misstep


def words(*nodes: ast.AST) -> set[str]:
    """The names and attributes in these nodes."""
    parts = (part for node in nodes for part in ast.walk(node))
    return {getattr(x, "id", None) or getattr(x, "attr", "") for x in parts} - {""}


class Code:
    """The syntax tree of a student's function. It is empty if the source is not to be had."""

    def __init__(self, cell: str, name: str) -> None:
        try:
            found = [x for x in ast.parse(cell).body if getattr(x, "name", "") == name]
        except (SyntaxError, ValueError):
            found = []
        self.nodes: list[Any] = [*ast.walk(found[-1])] if found else []
        self._parents = {x: node for node in self.nodes for x in ast.iter_child_nodes(node)}
        self.statements: list[Any] = [x for x in self.nodes[1:] if isinstance(x, ast.stmt)]
        self.statements.sort(key=lambda x: x.lineno)
        self.looped = {name for x in self.statements if self.loops(x) for name in written(x)}

    def around(self, node: Any, *kinds: type) -> list[Any]:
        """The nodes of these kinds that hold this one, outermost first."""
        if (parent := self._parents.get(node)) is None:
            return []
        return self.around(parent, *kinds) + [parent] * isinstance(parent, kinds)

    def loops(self, node: Any) -> list[Any]:
        return self.around(node, ast.For, ast.While)

    def writers(self, name: ast.Name) -> list[Any]:
        """The statements that give this variable its values."""
        for scope in reversed(self.around(name, *SCOPES)):
            own = [
                x
                for x in self.statements
                if (name.id in written(x) or name.id == getattr(x, "name", ""))
                and self.around(x, *SCOPES)[-1] is scope
            ]
            if own or name.id in [x.arg for x in scope.args.args]:
                return own
        return []

    def reads(self, node: Any, indices: bool = True) -> list[ast.Name]:
        """Of a statement, only those in its value."""
        part = getattr(node, "iter" if isinstance(node, ast.For) else "value", None)
        root = part if isinstance(node, ast.stmt) and part else node
        parts = [*ast.walk(root)]
        slices = [x.slice for x in parts if isinstance(x, ast.Subscript) and not indices]
        skipped = {x for index in slices for x in ast.walk(index)}
        return [x for x in parts if isinstance(x, ast.Name) and x not in skipped]

    def feeding(self, *roots: Any, indices: bool = True) -> list[Any]:
        """The statements that the values of these nodes come from, nearest first.

        Those that only set a variable up, before a loop changes it, come last.
        """
        found = [*roots]
        for node in found:
            for writer in (x for name in self.reads(node, indices) for x in self.writers(name)):
                steps = [writer]
                if isinstance(writer, ast.FunctionDef):
                    steps = [x for x in ast.walk(writer) if isinstance(x, ast.Return)]
                found += [x for x in steps if x not in found and not self.is_given(x)]
        made = (x for x in found[len(roots) :] if not _hands_on(x))
        return sorted(made, key=self.sets_up)

    def sets_up(self, statement: Any) -> bool:
        return not self.loops(statement) and bool(written(statement) & self.looped)

    def is_given(self, statement: Any) -> bool:
        value = getattr(statement, "iter", None) or getattr(statement, "value", None)
        return isinstance(value, ast.Call) and bool(words(value.func) & GIVEN)

    def exits(self, loops: list[Any]) -> list[Any]:
        """The tests under which one of these loops is cut short, and the lines that do it."""
        cuts = (x for x in self.statements if isinstance(x, ast.Break | ast.Continue))
        ours = [x for x in cuts if self.loops(x)[-1] in loops]
        return [line for x in ours for line in (*self.around(x, ast.If)[-1:], x)]

    def changes(self, name: ast.Name) -> bool:
        return any(map(self.loops, self.writers(name)))


_code = functools.lru_cache(4)(Code)


class Site:
    """Where the student's function stood when it made a call. Noting one costs next to nothing."""

    def __init__(self, solution: Solution) -> None:
        notebook = getattr(solution, "__globals__", None)
        self._own: CodeType = getattr(solution, "__code__", Site.__init__.__code__)
        self._running: list[tuple[FrameType, int]] = []  # innermost first, with the instruction
        frame: FrameType | None = sys._getframe(1)
        while frame:
            if frame.f_globals is notebook:
                self._running.append((frame, frame.f_lasti))
                if frame.f_code is self._own:
                    break
            frame = frame.f_back

    @functools.cached_property
    def code(self) -> Code:
        return _code("".join(linecache.getlines(self._own.co_filename)), self._own.co_name)

    @functools.cached_property
    def calls(self) -> list[ast.Call]:
        """Those that were under way in the student's function, innermost first."""
        calls = (x for x in self.code.nodes if isinstance(x, ast.Call))
        by_end = {(x.end_lineno, x.end_col_offset): x for x in calls}
        own = (x for x in self._running if x[0].f_code.co_filename == self._own.co_filename)
        return [by_end[end] for x in own if (end := _position(*x)[1::2]) in by_end]

    @property
    def frame(self) -> Any:
        """That of the student's function, which lasts after it has returned."""
        return self._running[-1][0] if self._running else None

    @property
    def variables(self) -> dict[str, Any]:
        """Those of the function that made the call, which may be a helper."""
        return self._running[0][0].f_locals if self._running else {}

    @property
    def loops(self) -> list[Any]:
        """Those that were running, outermost first."""
        return [*dict.fromkeys(x for call in self.calls[::-1] for x in self.code.loops(call))]

    @property
    def guards(self) -> list[ast.If]:
        return [x for call in self.calls for x in self.code.around(call, ast.If)[::-1]]

    def ending(self) -> list[ast.Return]:
        """Once the function has returned, the statement by which it did."""
        returns = [x for x in self.code.statements if isinstance(x, ast.Return)]
        if not self.frame:
            return returns[-1:]
        return [x for x in returns if x.lineno <= self.frame.f_lineno <= (x.end_lineno or 0)]

    def result(self, part: int | None = None) -> Blame:
        """The lines that made what was returned, or this part of it, those in loops first."""
        ends = self.ending()
        values: list[Any] = [x.value for x in ends if x.value]
        if part is not None:
            values = [y for x in values for y in getattr(x, "elts", [x] * (part + 1))[part:][:1]]
        names = words(*values)
        # A line such as `np.append(states, new)` looks as if it changed the variable.
        idle = [x for x in self.code.statements if isinstance(x, ast.Expr) and names & words(x)]
        made = self.code.feeding(*values, indices=False)
        inside = [x for x in made if self.code.loops(x)] or [x for x in idle if self.code.loops(x)]
        guards = [x for line in inside[:2] for x in self.code.around(line, ast.If)]
        return Blame(self.quote([*inside[:2], *guards, *ends, *made]))

    def quote(self, nodes: Iterable[Any]) -> str:
        lines = [*dict.fromkeys(node.lineno for node in nodes)][:MAX_LINES]
        return "\n".join(source.quote(self._own, number) for number in sorted(lines))

    def blame(self, *others: Any, remark: str = "", fault: type[Misstep] | None = None) -> Blame:
        """The call's line, with those of these nodes."""
        if self.calls or not self._running:
            return Blame(self.quote([*self.calls[:1], *others]), remark, fault)
        frame, instruction = self._running[0]
        where = source.quote(frame.f_code, _position(frame, instruction)[0] or 0)
        return Blame(where, remark, fault)

    def argument(self, index: int, name: str = "") -> list[ast.expr]:
        """The expression for this argument, or all that might be."""
        for call in self.calls[:1]:
            if named := [x.value for x in call.keywords if x.arg == name]:
                return named
            plain = not any(isinstance(x, ast.Starred) for x in call.args[: index + 1])
            return call.args[index : index + 1] if plain else call.args
        return []

    def writers(self, index: int) -> list[Any]:
        """The statements that assign to the variables in this argument."""
        names = (name for node in self.argument(index) for name in self.code.reads(node))
        return [x for name in names for x in self.code.writers(name)]

    def sources(self, index: int, name: str = "") -> Blame:
        """The call, and the lines that make this argument."""
        return self.blame(*self.code.feeding(*self.argument(index, name)))

    def maker(self) -> Blame:
        """The call of a method, and the line that makes its object."""
        names = [x for call in self.calls[:1] for x in self.code.reads(call.func)]
        writers = [x for name in names for x in self.code.writers(name)]
        return self.blame(*(x for x in writers if isinstance(x, ast.Assign)))

    def unreached(self, name: str) -> Blame:
        """The lines that decide whether the function of this name is called."""
        code = self.code
        calls = [x for x in code.nodes if isinstance(x, ast.Call) and name in words(x.func)]
        guards = [x for call in calls for x in code.around(call, ast.If)[::-1]]
        return Blame(self.quote([*guards, *self._counting(guards), *calls]))

    def changes(self, index: int) -> Blame:
        """The lines that change this argument in the loop, and those that decide when."""
        code = self.code
        writers = [*filter(code.loops, self.writers(index))]
        guards = [x for writer in writers for x in code.around(writer, ast.If)[::-1]]
        if not writers:
            return self.sources(index)
        return Blame(self.quote([*guards, *writers, *self._counting(guards), *self.calls[:1]]))

    def conditions(self) -> Blame:
        """The lines that decide when the call is made."""
        tests = [*self.guards, *self.code.exits(self.loops)]
        return self.blame(*tests, *self._counting(self.guards), *self.loops[:0:-1])

    def _counting(self, guards: list[ast.If]) -> list[Any]:
        names = (x for guard in guards for x in self.code.reads(guard.test))
        return [x for name in names for x in self.code.writers(name) if self.code.loops(x)]

    def stale(self, index: int, name: str = "") -> Blame | None:
        """The line by which this argument is cut off from what the loop changes."""
        return next(self._cuts(self.argument(index, name)), None)

    def _cuts(self, roots: list[ast.expr]) -> Iterator[Blame]:
        code = self.code
        early = [
            x
            for x in code.statements
            if isinstance(x, ast.Assign)
            and len(code.around(x, ast.For, ast.While, *SCOPES)) == 1
            and not words(x) & SIZES
        ]
        for node in [*roots, *code.feeding(*roots)]:
            for name in (x for x in code.reads(node) if not code.changes(x)):
                for start in early:
                    moving = [x.id for x in code.reads(start) if code.changes(x)]
                    heirs = sorted(written(start) & code.looped)
                    if moving and start in code.writers(name):
                        remark = (
                            f"Line {start.lineno} makes `{name.id}` from `{moving[0]}` just once, "
                            f"before the loop, so it does not follow `{moving[0]}`."
                        )
                        yield self.blame(start, node, remark=remark)
                    elif heirs and _is_copy(start.value, name.id) and node is not start:
                        remark = (
                            f"Line {name.lineno} reads `{name.id}`, which keeps its first value. "
                            f"It is `{heirs[0]}` that the loop changes."
                        )
                        yield self.blame(name, remark=remark)

    def untraced(self) -> Blame | None:
        """For a step of Adam, a line of the loss that reads the parameters from outside it."""
        code, made = self.code, self.argument(1)
        calls = [x for node in [*made, *code.feeding(*made)] for x in ast.walk(node)]
        given = [
            x.args[0]
            for x in calls
            if isinstance(x, ast.Call) and x.args and words(x.func) == {"grad"}
        ]
        writers = [x for name in given if isinstance(name, ast.Name) for x in code.writers(name)]
        losses = [getattr(x, "value", x) for x in given + writers]
        params = {name.id for node in self.argument(0) for name in code.reads(node)}
        for x in code.statements:
            if isinstance(x, ast.Assign) and any(_is_copy(x.value, name) for name in params):
                params |= written(x)
        for loss in (x for x in losses if isinstance(x, SCOPES) and x.args.args):
            own = {x.arg for x in loss.args.args}.union(*map(written, ast.walk(loss)))
            names = [x for x in ast.walk(loss) if isinstance(x, ast.Name)]
            first = loss.args.args[0].arg
            for name in (x for x in names if x.id in params - own):
                remark = (
                    f"Line {name.lineno} reads `{name.id}` from outside the function that is "
                    f"differentiated. `grad` follows only its argument, `{first}`."
                )
                return Blame(self.quote([name]), remark)
            if first not in words(*names):
                remark = f"The function that is differentiated never reads its argument `{first}`."
                return Blame(self.quote([*names[-1:], *code.feeding(*names)]), remark)
        return None


def _position(frame: FrameType, instruction: int) -> tuple[Any, ...]:
    return next(itertools.islice(frame.f_code.co_positions(), instruction // 2, None))


def _hands_on(statement: ast.stmt) -> bool:
    """Whether it only unpacks what another line has made."""
    match statement:
        case ast.For() | ast.Assign(_, ast.Call(ast.Name("end_to_end"), [ast.Name() | ast.Call()])):
            return True
    return False


def _is_copy(value: ast.expr, name: str) -> bool:
    """Whether the expression is the variable, a part of it, or a copy."""
    copying = {"np", "copy", "deepcopy", "array", "asarray", "astype", "float", "list", "tuple"}
    return words(value) - copying == {name}
