"""Draw a quiz's questions. Every version asks about the same functions, with its own numbers."""

import ast
import copy
import hashlib
import symtable
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from grading.authoring.lesson import Lesson
from grading.core.errors import CourseError
from grading.declare import Edit, Function, Mistake, Paper
from grading.quiz.working import working
from rl_helpers.checking.answer import parts
from rl_helpers.checking.compare import Tolerance, difference
from rl_helpers.checking.isolation import quiet
from rl_helpers.checking.plain import plain

DRAWS, CANDIDATES = 300, 8
MOST_LINES, LONGEST_LINE = 9, 88  # of code to be read
VISIBLY = Tolerance(0, 0.02)  # two results that a marker could tell apart

Arguments = dict[str, Any]


@dataclass(frozen=True)
class Question:
    """With `code`, the task is to find its bug, and the arguments are an input that shows it."""

    lesson: str
    paper: Paper
    arguments: Arguments
    answer: Any
    wrong: list[tuple[Mistake, Any]]  # known mistakes, with what each gives here
    working: dict[str, list[Any]] = field(default_factory=dict)
    code: str = ""
    mended: list[str] = field(default_factory=list)  # the reference's lines that the code lacks


def versions(
    lesson: Lesson, papers: Sequence[Paper], seed: str, count: int
) -> list[list[Question]]:
    """For each version a question on each paper. One of them, if it can, has a bug to find."""
    rng = np.random.default_rng([*hashlib.sha256(f"{seed}:{lesson.name}".encode()).digest()])
    bugs = {paper.name: [*readable_bugs(lesson, paper)] for paper in papers}
    buggy = [name for name, found in bugs.items() if found]
    chosen = buggy[rng.integers(len(buggy))] if buggy and len(papers) > 1 else None
    columns = []
    for paper in papers:
        order = rng.permutation(len(bugs[paper.name]))
        column: list[Question] = []
        for i in range(count):
            bug = bugs[paper.name][order[i % len(order)]] if paper.name == chosen else None
            column.append(draw(lesson, paper, rng, bug, [x.answer for x in column]))
        columns.append(column)
    return [[column[i] for column in columns] for i in range(count)]


def readable_bugs(lesson: Lesson, paper: Paper) -> Iterator[Mistake]:
    """The known mistakes that can be read alone, and show on inputs as small as the paper's."""
    rng = np.random.default_rng(0)
    inputs = [paper.draw(rng) for _ in range(12)]
    right = [*map(_solver(lesson, paper, {}), inputs)]
    elsewhere = lesson.namespace.keys() - {"np", paper.name}
    for mistake in _mistakes(lesson, paper):
        code = _code(lesson, paper, mistake.code)
        lines = code.splitlines()
        (scope,) = symtable.symtable(code, paper.name, "exec").get_children()
        if len(lines) > MOST_LINES or max(map(len, lines)) > LONGEST_LINE:
            continue
        if elsewhere & {x.get_name() for x in scope.get_symbols() if x.is_global()}:
            continue
        if sum(map(_differs, right, map(_solver(lesson, paper, mistake.code), inputs))) >= 3:
            yield mistake


def draw(
    lesson: Lesson, paper: Paper, rng: np.random.Generator, bug: Mistake | None, taken: list[Any]
) -> Question:
    """Numbers that come out neatly and, if they can, otherwise than in the versions so far. Of a
    few such, those that tell the most known mistakes from the right answer."""
    solve = _solver(lesson, paper, {})
    known = [
        (m, _solver(lesson, paper, m.code)) for m in ([bug] if bug else _mistakes(lesson, paper))
    ]
    fresh: list[Question] = []
    stale: list[Question] = []
    for _ in range(DRAWS):
        arguments = paper.draw(rng)
        answer = solve(arguments)
        if answer is None or not (paper.calculator or _neat(answer)):
            continue
        results = [(mistake, attempt(arguments)) for mistake, attempt in known]
        wrong = _distinct([(m, result) for m, result in results if _differs(answer, result)])
        if wrong or not bug:
            new = all(difference(other, answer, VISIBLY) for other in taken)
            (fresh if new else stale).append(Question(lesson.name, paper, arguments, answer, wrong))
        if len(fresh) == CANDIDATES:
            break
    if not (fresh or stale):
        raise CourseError(f"{paper.name}: no draw of its quiz question has a neat answer.")
    best = max(fresh or stale, key=lambda question: len(question.wrong))
    best = replace(best, working=working(lesson, paper.name, best.arguments))
    if not bug:
        return best
    code, reference = _code(lesson, paper, bug.code), _code(lesson, paper, {})
    mended = [x.strip() for x in reference.splitlines() if x not in code.splitlines()]
    return replace(best, code=code, mended=mended)


def _mistakes(lesson: Lesson, paper: Paper) -> list[Mistake]:
    exercise = next((x for x in lesson.exercises if x.name == paper.name), None)
    if not isinstance(exercise, Function):
        raise CourseError(f"{lesson.name}: the quiz names {paper.name}, which is no `Function`.")
    if unknown := {*paper.unfit} - {mistake.name for mistake in exercise.mistakes}:
        raise CourseError(
            f"{paper.name}: the quiz names {min(unknown)}, which is no mistake of it."
        )
    return [mistake for mistake in exercise.mistakes if mistake.name not in paper.unfit]


def _solver(lesson: Lesson, paper: Paper, edit: Edit) -> Callable[[Arguments], Any]:
    """The exercise with this edit. It gives None where that raises."""
    function = lesson.namespace_with(paper.name, edit)[paper.name]

    def solve(arguments: Arguments) -> Any:
        try:
            with quiet():
                return plain(function(*copy.deepcopy([*arguments.values()])))
        except Exception:
            return None

    return solve


def _distinct(wrong: list[tuple[Mistake, Any]]) -> list[tuple[Mistake, Any]]:
    """Of the mistakes that give one result, the first."""
    return [
        x for i, x in enumerate(wrong) if all(difference(y, x[1], VISIBLY) for _, y in wrong[:i])
    ]


def _differs(right: Any, result: Any) -> bool:
    """Whether a result is of the right form, with other numbers."""
    gap = None if right is None or result is None else difference(right, result, VISIBLY)
    return gap is not None and not gap.fault


def _neat(answer: Any) -> bool:
    numbers = np.array(parts(answer), dtype=float)
    return bool(np.allclose(numbers, numbers.round(3), rtol=0, atol=1e-7) and numbers.any())


def _code(lesson: Lesson, paper: Paper, edit: Edit) -> str:
    """Without comments, annotations or a docstring, any of which could give the bug away."""
    function = ast.parse(lesson.rewritten(paper.name, edit)).body[-1]
    assert isinstance(function, ast.FunctionDef)
    function.returns = None
    function.body = function.body[bool(ast.get_docstring(function)) :]
    for parameter in function.args.args:
        parameter.annotation = None
    return ast.unparse(function)
