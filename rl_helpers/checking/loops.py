"""What the source says of a loop. Each fact is worked out only if it is asked for."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_Simple = ast.Assign | ast.AugAssign | ast.Expr
CHANGING = {"append", "extend", "insert", "add", "pop", "popleft", "remove", "discard", "update"}


@dataclass(eq=False)
class Loop:
    node: ast.While | ast.For | Comprehension
    function: ast.FunctionDef
    items: ast.expr | None = None  # what a `for` goes through
    outermost: bool = False
    certain: bool = False  # a `for` that nothing can cut short
    within: "Loop | None" = None  # the `certain` loop whose every turn runs this one

    @property
    def line(self) -> int:
        return self.node.lineno

    @cached_property
    def tested(self) -> tuple[str, ...]:
        """The names, such as `n` and `settings.steps`, that decide its end."""
        return tuple(dict.fromkeys(name for test in self._tests for name in names(test)))

    @cached_property
    def assigned(self) -> set[str]:
        """The names that it sets, or whose collections it may change."""
        return _stored(self.node) | {name for part in self._inside for name in _changed(part)}

    @cached_property
    def bound(self) -> int:
        """The largest whole number written in its tests."""
        written = (part.value for part in self._parts if isinstance(part, ast.Constant))
        return max((x for x in written if type(x) is int), default=0)

    @property
    def has_exit(self) -> bool:
        endless = isinstance(self.node, ast.While) and isinstance(self.node.test, ast.Constant)
        return not endless or bool(self._exits)

    @cached_property
    def setters(self) -> list[tuple[str, int]]:
        """Where the function assigns to each name."""
        parts = [x for x in ast.walk(self.function) if isinstance(x, _Simple)]
        return [(name, part.lineno) for part in parts for name in _written(part)]

    def guards(self, name: str) -> list[int]:
        """The lines that decide whether it changes this collection."""
        tests = [x.test for x in self._inside if isinstance(x, ast.If) and name in _changed(x)]
        read = {other for test in tests for other in names(test)} - {name}
        sources = [n for other, n in self.setters if other in read and self.holds_line(n)]
        return sorted({*sources, *(test.lineno for test in tests)})

    def gate(self, name: str) -> int:
        """The line of an `if` that all its changes to this name stand under, or 0."""
        changes = {x for x in self._inside if isinstance(x, _Simple) and name in _written(x)}
        for part in (x for x in self._inside if isinstance(x, ast.If)):
            if changes and changes <= {x for line in part.body for x in ast.walk(line)}:
                return part.lineno
        return 0

    @property
    def undrained(self) -> str:
        """The collection that it waits to see empty, if its lines only ever add to that."""
        test = ast.unparse(self.node.test) if isinstance(self.node, ast.While) else ""
        waits = re.fullmatch(r"(\w+)|len\((\w+)\)(?: (?:>|!=) 0)?", test)
        name = (waits[1] or waits[2]) if waits else ""
        changes = [x for x in self._inside if isinstance(x, ast.stmt) and not hasattr(x, "body")]
        texts = [ast.unparse(x) for x in changes if name in _written(x)]
        adds = all(re.match(rf"{name}\.(append|extend|add)\((?!.*\.pop)", x) for x in texts)
        return name if texts and adds else ""

    @property
    def either(self) -> bool:
        """Whether it is `while a or b`."""
        return isinstance(getattr(getattr(self.node, "test", None), "op", None), ast.Or)

    @cached_property
    def sizes(self) -> set[str]:
        """The names that hold a length, and so are meant to stay as they are."""
        parts = (x for x in ast.walk(self.function) if isinstance(x, ast.Assign))
        sizes = (x for x in parts if re.match(r"len\(|[\w.]+\.s(hape|ize)", ast.unparse(x.value)))
        return {name for part in sizes for name in _stored(part)}

    @cached_property
    def restarts(self) -> dict[str, int]:
        """The counters that it both moves on and sets back to a number, with the latter's line."""
        counters = {x for p in self._inside if isinstance(p, ast.AugAssign) for x in _stored(p)}
        parts = (x for x in self._inside if isinstance(x, ast.Assign))
        fixed = (x for x in parts if isinstance(x.value, ast.Constant))
        return {name: part.lineno for part in fixed for name in _stored(part) & counters}

    def holds_line(self, number: int) -> bool:
        return self.line <= number <= (self.node.end_lineno or 0)

    @cached_property
    def unread(self) -> list[str]:
        """Assigned in the loop, and read nowhere."""
        every = [part for part in ast.walk(self.function) if isinstance(part, ast.Name)]
        read = {name.id for name in every if isinstance(name.ctx, ast.Load)}
        single = [_stored(part) for part in self._inside if isinstance(part, ast.Assign)]
        return sorted({name for x in single if len(x) == 1 for name in x} - read)

    @cached_property
    def plain(self) -> bool:
        """Whether its tests call nothing, and only its own lines can set their names."""
        calls = any(isinstance(part, ast.Call | ast.Attribute) for part in self._parts)
        return not calls and not holds(self.function, ast.Nonlocal | ast.Global)

    @cached_property
    def written_out(self) -> bool:
        """Whether its length is made of numbers, and of names that are given only numbers."""
        plain = {"range", "int"}
        settings = [part for part in ast.walk(self.function) if isinstance(part, ast.Assign)]
        fixed = {name for x in settings if {*names(x.value)} <= plain for name in _stored(x)}
        computed = {name for x in settings if not {*names(x.value)} <= plain for name in _stored(x)}
        return self.items is not None and {*names(self.items)} <= plain | (fixed - computed)

    @property
    def skips(self) -> list[int]:
        """The lines of its `continue` statements."""
        return [*_skips(self._body)]

    @property
    def _body(self) -> list[ast.stmt]:
        return getattr(self.node, "body", [])

    @cached_property
    def _inside(self) -> list[ast.AST]:
        return [part for statement in self._body for part in ast.walk(statement)]

    @cached_property
    def _exits(self) -> list[list[ast.expr]]:
        if isinstance(self.node, ast.GeneratorExp) and not self.certain:
            # Whatever takes its items may stop at any of them.
            return [[test for part in self.node.generators for test in part.ifs] or [self.node.elt]]
        return [*_exits(self._body, (ast.Break, ast.Return, ast.Raise))]

    @cached_property
    def _tests(self) -> list[ast.expr]:
        tests = [self.node.test] if isinstance(self.node, ast.While) else []
        tests += [test for tests in self._exits for test in tests]
        # A name stands also for what it is made from, and for what decides whether it is set.
        direct = {name for test in tests for name in names(test)}
        for part in self._inside:
            if isinstance(part, ast.Assign) and len(_stored(part)) == 1 and direct & _stored(part):
                tests.append(part.value)
            elif isinstance(part, ast.If | ast.While) and direct & _stored(part):
                tests.append(part.test)
        return tests

    @cached_property
    def _parts(self) -> list[ast.AST]:
        return [part for test in self._tests for part in ast.walk(test)]


def holds(node: ast.AST, kinds: Any) -> bool:
    return any(isinstance(part, kinds) for part in ast.walk(node))


def _exits(body: Iterable[ast.AST], kinds: Any) -> Iterator[list[ast.expr]]:
    """For each way out of a loop, the tests that lead to it."""
    for node in body:
        if isinstance(node, kinds):
            yield []
        elif not isinstance(node, ast.FunctionDef | ast.expr):
            within = (ast.Return, ast.Raise) if isinstance(node, ast.While | ast.For) else kinds
            for tests in _exits(ast.iter_child_nodes(node), within):
                yield [node.test, *tests] if isinstance(node, ast.If) else tests


def _skips(body: Iterable[ast.AST]) -> Iterator[int]:
    for node in body:
        if isinstance(node, ast.Continue):
            yield node.lineno
        elif not isinstance(node, ast.While | ast.For):
            yield from _skips(ast.iter_child_nodes(node))


def _stored(node: ast.AST) -> set[str]:
    found = (part for part in ast.walk(node) if isinstance(part, ast.Name))
    return {name.id for name in found if isinstance(name.ctx, ast.Store)}


def _written(node: ast.AST) -> set[str]:
    return _stored(node) | _changed(node)


def _changed(node: ast.AST) -> set[str]:
    """The collections that it writes into."""
    found = set()
    for part in ast.walk(node):
        match part:
            case ast.Subscript(ast.Name(name), _, ast.Store() | ast.Del()):
                found.add(name)
            case ast.Call(ast.Attribute(ast.Name(name), method)) if method in CHANGING:
                found.add(name)
    return found


def names(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Name(name):
            yield name
        case ast.Attribute(ast.Name(name), field):
            yield f"{name}.{field}"
        case _:
            for child in ast.iter_child_nodes(node):
                yield from names(child)
