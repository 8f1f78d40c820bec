"""The edits that might undo a slip in a student's function, likeliest first."""

import ast
import copy
import dataclasses
import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from rl_helpers.checking.source import placed
from rl_helpers.explaining.changes import OPERATORS, altered, changes
from rl_helpers.explaining.clues import untraced
from rl_helpers.explaining.recording import written

CALLED = [
    {"max", "maximum", "argmax", "mean", "sum"},
    {"min", "minimum", "argmin"},
    {"std", "var"},
    {"sum", "prod", "cumsum"},
    {"floor", "round"},
    {"append", "extend"},
    {"array", "concatenate", "stack"},
    {"log", "log2", "log10"},
    {"dot", "outer", "multiply"},
    {"random", "standard_normal"},
    {"uniform", "normal"},
    {"zeros", "empty"},
]
NUMBER = ["-X", "X ** 2", "X ** 0.5", "X / 2", "X * 2", "1 - X", "1 / X", "abs(X)"]
NUMBER += ["np.exp(X)", "np.log(X)"]
WHOLE = ["X + 1", "X - 1"]
ARRAY = ["X.T", "X[::-1]", "X[:-1]", "X[1:]", "X[..., 0]", "X[..., None]", "X.copy()", "X * 1.0"]
ARRAY += ["X.sum()", "X.mean()", "X.max()", "X.sum(-1)", "X.max(-1)", "X[0]", "X[-1]"]
BACKWARDS = "[_x for _x, _ in zip(X, range(100_000))][::-1]"  # X may have no end
SQUARE = ["X * np.eye(len(X))", "np.diag(X)"]
SCALED = ["X * Y", "X / Y", "X * (1 - Y)", "X / (1 - Y)", "X - Y", "X + Y", "X ** Y"]


class Kind(IntEnum):
    CHANGE = 0
    MOVE = 1
    RENAME = 2
    INSERT = 3
    WRAP = 4
    ADD = 5


@dataclass(frozen=True)
class Edit:
    """`new` stands in for `old`, and the student would make the change on this line."""

    kind: Kind
    line: int
    old: ast.AST
    new: ast.AST | tuple[str, str]  # or a form and its Y, to be filled in if the edit is tried


def edits(tree: ast.FunctionDef, values: dict[ast.AST, Any]) -> list[Edit]:
    """`values` holds what expressions came to, so that only edits of the right type are tried."""
    nodes: list[Any] = [node for statement in tree.body for node in ast.walk(statement)]
    chatter = {part for node in nodes if _is_chatter(node) for part in ast.walk(node)}
    nodes = [node for node in nodes if node not in chatter and hasattr(node, "lineno")]
    sorts = {node: _sort(values[node]) for node in nodes if node in values}
    # What an edit may bring in: the function's own names, fields and entries.
    stock = {ast.unparse(node): sorts[node] for node in sorts if _is_stock(node)}
    for argument in tree.args.args:
        if (value := values.get(argument)) is not None:
            stock[argument.arg] = _sort(value)
            stock |= {f"{argument.arg}.{name}": _sort(x) for name, x in _fields(value)}
    for node in (x for x in sorts if isinstance(x, ast.Name) and type(values[x]) is list):
        stock |= {f"{node.id}[-1]": _sort(last) for last in values[node][-1:]}
    counters = {ast.unparse(n.target) for n in nodes if isinstance(n, ast.For)} & stock.keys()
    for name, sort in [*stock.items()]:
        if sort and len(sort[1]) == 1 and name.isidentifier():
            stock |= {f"{name}[{i}]": (sort[0], ()) for i in sorted(counters)}
            stock[f"len({name})"] = ("i", ())
    found = [Edit(Kind.MOVE, *move) for node in [tree, *nodes] for move in _moves(node)]
    for node in nodes:
        if isinstance(node, ast.For | ast.While | ast.If):
            for line in _missing(node, tree, stock):
                longer = altered(node, body=[*node.body, line])
                found.append(Edit(Kind.INSERT, node.lineno, node, longer))
        offers = [(Kind.CHANGE, new) for new in _changes(node)]
        if sort := sorts.get(node):
            offers += _additions(node, sort, stock)
            offers += ((Kind.WRAP, new) for new in _idioms(node, sorts, stock))
        if isinstance(node, ast.Assign | ast.AugAssign | ast.Return):
            offers += ((Kind.RENAME, new) for new in _exchanges(node, sorts))
        found += [Edit(kind, node.lineno, node, new) for kind, new in offers]
    return sorted(found, key=lambda edit: edit.kind)


def applied(tree: ast.FunctionDef, edit: Edit) -> ast.FunctionDef:
    """A copy of the tree with this edit, which shares what that leaves alone."""
    old, new = edit.old, edit.new
    if isinstance(new, tuple):
        new = _filled(new[0], old, new[1])
    for child in ast.iter_child_nodes(new):
        placed(child, old)
    return _replaced(tree, old, placed(new, old))


def _replaced(node: Any, old: Any, new: ast.AST) -> Any:
    if node is old:
        return new
    if not getattr(node, "lineno", 0) <= old.lineno <= getattr(node, "end_lineno", old.lineno):
        return node
    for field, value in ast.iter_fields(node):
        children = value if isinstance(value, list) else [value]
        for i, child in enumerate(children):
            if isinstance(child, ast.AST) and (made := _replaced(child, old, new)) is not child:
                several = [*children[:i], made, *children[i + 1 :]]
                return altered(node, **{field: several if isinstance(value, list) else made})
    return node


def _is_chatter(node: ast.AST) -> bool:
    match node:
        case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))) | ast.Assert():
            return True
        case ast.Expr(call):
            return _is_chatter(call)
        case ast.Call(ast.Attribute(ast.Constant()), []):  # one of our hooks
            return True
    return False


def _is_stock(node: ast.AST) -> bool:
    if isinstance(node, ast.Subscript):
        return _is_stock(node.value) and isinstance(node.slice, ast.Name | ast.Tuple)
    return isinstance(node, ast.Name | ast.Attribute)


def _fields(value: Any) -> list[tuple[str, Any]]:
    names = getattr(value, "_fields", ())
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
    return [(name, getattr(value, name)) for name in names]


def _sort(value: Any) -> Any:
    """A letter for the type and the shape; None for what no edit should touch."""
    value = untraced(value)
    if isinstance(value, bool | int | float | np.generic | np.ndarray):
        return np.asarray(value).dtype.kind, np.shape(value)
    return ("l", (len(value), 0)) if isinstance(value, list | tuple) else None


def _missing(block: Any, tree: ast.FunctionDef, stock: dict[str, Any]) -> Iterator[ast.stmt]:
    """Lines that a block may lack: they count, clear or hand on a variable that it leaves alone."""
    names = {name: sort for name, sort in stock.items() if sort and name.isidentifier()}
    ours = {name for node in ast.walk(tree) for name in written(node)}
    ours |= {argument.arg for argument in tree.args.args}
    # Nobody means to set a `for` loop's own variable.
    targets = [node.target for node in ast.walk(tree) if isinstance(node, ast.For)]
    ours -= {getattr(part, "id", "") for target in targets for part in ast.walk(target)}
    inside = {name for node in ast.walk(block) for name in written(node)}
    tested = {getattr(node, "id", "") for node in ast.walk(getattr(block, "test", block))}
    texts = ["break"] * isinstance(block, ast.If)
    for name in sorted(names.keys() & ours - inside):
        alike = [x for x in names if _like(names[x], names[name]) and x != name]
        texts += [f"{name} = {x}" for x in alike if x in inside or (x in ours and x in tested)]
        texts += [f"{name} = 0"] * (not names[name][1])
        texts += [f"{name} += 1"] * (names[name] == ("i", ()))
    match getattr(block, "test", None):  # a record that is beaten, and not replaced
        case ast.Compare(new, _, [ast.Name(best)]) | ast.Compare(ast.Name(best), _, [new]):
            texts.append(f"{best} = {ast.unparse(new)}")
    for text in texts:
        (line,) = ast.parse(text).body
        for part in ast.walk(line):
            ast.copy_location(part, block)
        yield line


def _like(one: Any, other: Any) -> bool:
    """The same sort, or but for whole numbers in place of floats."""
    return one == other or ({one[0], other[0]} <= {*"if"} and one[1] == other[1])


def _changes(node: Any) -> Iterator[ast.AST]:
    yield from changes(node)
    if hasattr(node, "op"):
        others = OPERATORS.get(type(node.op), ())
        others += {ast.Mult: (ast.MatMult, ast.Pow), ast.BitXor: (ast.Pow,)}.get(type(node.op), ())
        yield from (altered(node, op=other()) for other in others)
    match node:
        case ast.Compare(_, [op]):
            every = {*OPERATORS.get(type(op), ()), ast.Eq, ast.Lt, ast.Gt, ast.LtE, ast.GtE}
            yield from (altered(node, ops=[other()]) for other in sorted(every, key=repr))
        case ast.BinOp(left, op, right):
            if isinstance(left, ast.Call) and len(left.args) == 1:  # f(a) + b becomes f(a + b)
                yield altered(left, args=[placed(ast.BinOp(left.args[0], op, right), node)])
            if isinstance(left, ast.BinOp):
                yield ast.BinOp(left.left, left.op, placed(ast.BinOp(left.right, op, right), node))
            if isinstance(right, ast.BinOp):
                inner = placed(ast.BinOp(left, op, right.left), node)
                yield ast.BinOp(inner, right.op, right.right)
                inner = placed(ast.BinOp(left, op, right.right), node)
                yield ast.BinOp(right.left, right.op, inner)  # a * (b + c) becomes b + a * c
        case ast.Assign([ast.Name() | ast.Subscript() as target], value):
            yield from (ast.AugAssign(target, op(), value) for op in (ast.Add, ast.Mult))
        case ast.AugAssign(ast.Name(name) as target, op, value):
            anew = placed(ast.BinOp(ast.Name(name, ast.Load()), op, value), node)
            yield ast.Assign([target], anew)
        case ast.Subscript(value, _, ast.Load()):
            yield value
        case ast.Constant(int() | float() as x):
            yield from map(ast.Constant, {0, 1, -1, -np.inf, np.inf} - {x})
        case ast.Break():
            yield ast.Continue()
        case ast.Continue():
            yield ast.Break()
        case ast.For(_, items):
            yield altered(node, iter=_filled(BACKWARDS, items))
        case ast.Expr(value):
            yield ast.Return(value)
        case ast.Call(function, given, named):
            yield from (x for x in given[:1] if not isinstance(x, ast.Starred))
            match given:
                case [ast.BinOp(left, op, right)]:  # f(a + b) becomes f(a) + b
                    yield ast.BinOp(altered(node, args=[left]), op, right)
                case [ast.Call(_, [_]) as inner]:  # f(g(a)) becomes g(f(a))
                    yield altered(inner, args=[altered(node, args=inner.args)])
            field = "attr" if isinstance(function, ast.Attribute) else "id"
            name = getattr(function, field, "")
            if isinstance(function, ast.Attribute):
                yield function.value
            for other in sorted({x for group in CALLED if name in group for x in group} - {name}):
                yield altered(node, func=altered(function, **{field: other}))
            options = ["dtype=float"] * bool({"zeros_like", "array", "full"} & {name})
            if name in ("sum", "mean", "max", "min", "argmax", "std", "var", "norm", "cumsum"):
                options = ["axis=0", "axis=1", "axis=-1", "keepdims=True"]
            for option in options:
                keyword: Any = _filled(f"f({option})", node).keywords[0]
                rest = [other for other in named if other.arg != keyword.arg]
                yield altered(node, keywords=[*rest, keyword])


def _additions(node: Any, sort: Any, stock: dict[str, Any]) -> Iterator[tuple[Kind, Any]]:
    letter, shape = sort
    text = ast.unparse(node)
    if isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.Constant | ast.Call):
        for name, other in stock.items():
            alike = other and _like(other, sort)
            plain = name.isidentifier() or not isinstance(node, ast.Name | ast.Constant)
            if alike and name != text and (other == sort or letter == "f" or plain):
                kind = Kind.RENAME if other == sort and plain else Kind.ADD
                yield kind, ("Y", name)
    if isinstance(node, ast.Constant):
        return
    forms = {"f": NUMBER, "i": WHOLE, "b": ["np.logical_not(X)"], "l": ARRAY[1:4]}.get(letter, [])
    forms = forms + ARRAY * (bool(shape) and letter != "l")
    if letter == "f" and shape:
        forms = [*forms, "X / X.sum(-1, keepdims=True)", *SQUARE * (shape == (shape[0],) * 2)]
    yield from ((Kind.WRAP, (form, "")) for form in forms)
    for name, other in stock.items():
        if not other or name == text or other[1] not in ((), shape):
            continue
        if other[0] == "b":
            forms = {"b": ["X | Y", "X & (Y == 0)"], "f": ["X * (1 - Y)"]}.get(letter, [])
        elif letter == "f":
            forms = {"f": SCALED, "i": SCALED[:2]}.get(other[0], [])
        else:
            forms = []
        for i, form in enumerate(forms):
            likely = i == 0 and name.isidentifier()
            yield Kind.WRAP if likely else Kind.ADD, (form, name)


def _idioms(node: Any, sorts: dict[Any, Any], stock: dict[str, Any]) -> Iterator[ast.expr]:
    """What is often meant by a simpler expression: a floor, a diagonal, a choice, many draws."""
    letter, shape = sorts[node]
    plain = {name: sort for name, sort in stock.items() if sort and "[" not in name}
    match node:
        case ast.BinOp(left, ast.Add(), right) if letter == "f":
            yield _filled("np.maximum(X, Y)", left, ast.unparse(right))
            if len(shape) == 2 and shape[0] == shape[1] and sorts.get(right) == ("f", ()):
                yield _filled("X + Y * np.eye(len(X))", left, ast.unparse(right))
        case ast.Call(ast.Attribute(ast.Name("rng")), _, named) if not shape:
            for name in (x for x in plain if plain[x][0] == "f"):
                size = _filled("f(size=np.shape(Y))", node, name).keywords
                yield altered(node, keywords=[*named, *size])
        case ast.Call(ast.Name(name) | ast.Attribute(_, name) as function, given):
            operands = [*given[:1], getattr(function, "value", None)]
            array = next((x for x in operands if sorts.get(x) and sorts[x][1]), None)
            if array and name == "argmax" and not shape:
                yield _filled("rng.choice(np.flatnonzero(X == np.max(X)))", array)
            if array and name in ("max", "mean", "sum") and len(sorts[array][1]) == 2:
                for other in (x for x in plain if plain[x] == ("i", shape)):
                    yield _filled("X[np.arange(len(X)), Y]", array, other)
            if name in ("max", "min") and (letter, shape) == ("f", ()):
                rows = [x for x in plain if plain[x][0] == "f" and len(plain[x][1]) == 1]
                for one, other in itertools.permutations(rows[:4], 2):
                    yield _filled("Y", node, f"{one}[np.argmax({other})]")


def _exchanges(statement: Any, sorts: dict[Any, Any]) -> Iterator[ast.AST]:
    """The statement, with two names of one sort in each other's places."""
    read = {x.id: sorts[x] for x in ast.walk(statement) if isinstance(x, ast.Name) and sorts.get(x)}
    for one, other in itertools.combinations(read, 2):
        if read[one] == read[other]:
            changed = copy.deepcopy(statement)
            for part in (x for x in ast.walk(changed.value) if isinstance(x, ast.Name)):
                part.id = {one: other, other: one}.get(part.id, part.id)
            yield changed


@functools.cache
def _form(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def _filled(form: str, node: Any, other: str = "") -> Any:
    """The form's tree, with the node for its X and another expression for its Y."""

    def fill(part: Any, holes: bool) -> Any:
        if isinstance(part, list):
            return [fill(item, holes) for item in part]
        if not isinstance(part, ast.AST) or not part._fields:
            return part
        if holes and isinstance(part, ast.Name) and part.id in ("X", "Y"):
            return node if part.id == "X" else fill(_form(other), False)
        fields = {name: fill(value, holes) for name, value in ast.iter_fields(part)}
        return ast.copy_location(type(part)(**fields), node)

    return fill(_form(form), True)


def _moves(node: Any) -> Iterator[tuple[int, ast.AST, ast.AST]]:
    """A statement goes elsewhere in its block, or into or out of a block beside it."""
    for field in ("body", "orelse"):
        block: Any = getattr(node, field, None)
        for i, moved in enumerate(block if isinstance(block, list) else []):
            if _is_chatter(moved):
                continue
            rest = block[:i] + block[i + 1 :]
            places = [j for j, other in enumerate(block) if j != i and not _is_chatter(other)]
            blocks = [(moved, [*rest[:j], moved, *rest[j:]]) for j in places]
            for j, other in enumerate(rest):
                if isinstance(other, ast.For | ast.While | ast.If):
                    inner = [moved, *other.body] if j >= i else [*other.body, moved]
                    blocks.append((moved, [*rest[:j], altered(other, body=inner), *rest[j + 1 :]]))
                if isinstance(other, ast.If) and j == i - 1:
                    choice = altered(other, orelse=[*other.orelse, moved])
                    blocks.append((moved, [*rest[:j], choice, *rest[j + 1 :]]))
            if isinstance(moved, ast.For | ast.While | ast.If) and len(moved.body) > 1:
                for k, line in enumerate(moved.body):
                    if _is_chatter(line):
                        continue
                    left = altered(moved, body=moved.body[:k] + moved.body[k + 1 :])
                    pairs = [[line, left], [left, line]]
                    if isinstance(moved, ast.For):  # or into a second pass of its own
                        pairs.append([left, altered(moved, body=[line])])
                    for pair in pairs:
                        blocks.append((line, [*block[:i], *pair, *block[i + 1 :]]))
            yield from ((line.lineno, node, altered(node, **{field: new})) for line, new in blocks)
