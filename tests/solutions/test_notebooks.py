"""Every lesson's notebooks: fresh, in the course's form, free of leaks, and runnable."""

import ast
import builtins
import re
import symtable
from pathlib import Path

import nbformat
import pytest

import rl_helpers
from grading.audit.preview import moves, rehearse
from grading.authoring.build import stale
from grading.authoring.installed import SOLUTIONS
from rl_helpers.checking import store
from rl_helpers.checking.observe import functions_used
from rl_helpers.student.workspace import NOTEBOOKS


def path(tree, lesson):
    return tree / lesson.name / f"{lesson.name}.ipynb"


def squeezed(text):
    return re.sub(r"\s+", "", text)


@pytest.fixture(scope="module")
def helper_files():
    files = Path(rl_helpers.__file__).parent.rglob("*")
    return {f: squeezed(f.read_text("utf-8")) for f in files if f.suffix in (".py", ".json")}


def test_generated_files_are_fresh(lesson):
    assert list(stale(lesson)) == [], "run `rl-grade build`"


def test_exercise_names_are_unique_across_the_course(lesson):
    for name in lesson.of_role("exercise"):
        assert [found.parent.name for found in store.VISIBLE.glob(f"*/{name}.json")] == [
            lesson.name
        ]


def test_the_lesson_has_the_course_form(lesson):
    assert lesson.of_role("question")
    assert lesson.cells[0].source.startswith("# ")
    assert lesson.cells[-1].source.startswith("## Summary")
    hints = lesson.of_role("hints")
    for name in lesson.of_role("exercise"):
        assert 1 <= len(re.findall(r"^\?\?\? ", hints[name].source, re.MULTILINE)) <= 3


def test_students_get_no_solution_or_mark_scheme(lesson, helper_files):
    cells = nbformat.read(path(NOTEBOOKS, lesson), as_version=4).cells
    released = squeezed("\n".join(cell.source for cell in cells))
    assert not re.search(r"check_hidden|BEGINSOLUTION|MARKSCHEME|Markscheme|Modelanswer", released)
    assert not any(cell.get("outputs") for cell in cells)
    assert [file.name for file in path(NOTEBOOKS, lesson).parent.glob("[!.]*")] == [
        f"{lesson.name}.ipynb"
    ]

    secrets = [re.sub(r"#.*", "", lesson.solution(name)) for name in lesson.of_role("solution")]
    for answer in lesson.of_role("answer").values():
        secrets += [line for line in answer.source.splitlines() if len(line) > 40]
    for secret in map(squeezed, secrets):
        assert secret not in released
        assert [file.name for file, text in helper_files.items() if secret in text] == []


def test_rl_helpers_never_imports_grading(helper_files):
    pattern = re.compile(r"(from|import)grading|\"grading[.:]")
    assert [file.name for file, text in helper_files.items() if pattern.search(text)] == []


def names_in(source):
    """The global names that code reads, and those that it binds."""
    top = symtable.symtable(source, "<cell>", "exec")
    bound = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    read, tables = set(), [top]
    for table in tables:
        tables += table.get_children()
        read |= {s.get_name() for s in table.get_symbols() if s.is_referenced() and s.is_global()}
    return read, bound


def test_demos_declare_what_they_need_and_no_score_depends_on_them(lesson):
    exercises = set(lesson.of_role("exercise"))
    graded, needs = set(dir(builtins)), {}
    for cell in (cell for cell in lesson.cells if cell.role in ("given", "solution", "demo")):
        read, bound = names_in(cell.source)
        tree = ast.parse(cell.source)
        required = set().union(*(needs.get(name, set()) for name in read - bound))
        if cell.role == "demo":
            assert not bound & graded, "a demo rebinds a name that graded code may use"
            assert not any(isinstance(n, ast.Import | ast.ImportFrom) for n in ast.walk(tree))
            calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
            guards = [call for call in calls if getattr(call.func, "id", "") == "solved"]
            guarded = {argument.value for call in guards for argument in call.args}
            assert required <= guarded <= exercises, cell.source
            needs |= dict.fromkeys(bound, guarded)
        else:
            assert read - bound <= graded, "graded code uses a name from a demo"
            graded |= bound
            needs |= dict.fromkeys(bound, {cell.name} if cell.role == "solution" else required)


def test_the_blank_notebook_runs_calmly(lesson):
    cells = list(rehearse(path(NOTEBOOKS, lesson)))
    assert [(c.cell_id, c.error, c.stderr) for c in cells if c.error or c.stderr] == []
    checks = [cell.text for cell in cells if cell.cell_id.endswith("-check")]
    assert len(checks) == len(lesson.of_role("exercise"))
    assert all("not started" in text for text in checks)
    assert any("This cell: needs Exercise" in cell.text for cell in cells)


def test_the_solved_notebook_runs_and_its_widgets_respond(lesson):
    cells = list(rehearse(path(SOLUTIONS, lesson)))
    assert [(c.cell_id, c.error, c.stderr) for c in cells if c.error or c.stderr] == []
    assert [cell.text for cell in cells if re.search("[✗○] ", cell.text)] == []
    explorers = [explorer for cell in cells for explorer in cell.explorers]
    assert explorers
    for explorer in explorers:
        pictures = {explorer.picture.value}
        for name, value, _ in moves(explorer):
            assert explorer.problem.value == "", (name, value)
            pictures.add(explorer.picture.value)
        assert len(pictures) > 1


def test_right_variants_use_only_what_stands_above_them(lesson, exercise):
    known = set(dir(builtins))
    for cell in lesson.cells[: lesson.cells.index(lesson.of_role("solution")[exercise.name]) + 1]:
        known |= names_in(cell.source)[1] if cell.role in ("given", "solution") else set()
    for edit in exercise.variants:
        assert names_in(lesson.rewritten(exercise.name, edit))[0] <= known


def test_skipping_an_optional_exercise_costs_no_required_one_its_figure(lesson):
    optional = {name for name, cell in lesson.of_role("exercise").items() if cell.optional}
    latest = None
    for cell in lesson.cells:
        latest = cell.name if cell.role == "exercise" else latest
        if cell.role == "demo" and latest not in optional:
            assert not optional & names_in(cell.source)[0], cell.source


def test_the_core_takes_about_an_hour_and_needs_nothing_else(lesson):
    cells = lesson.of_role("exercise")
    core = {name for name, cell in cells.items() if cell.core}
    optional = {name for name, cell in cells.items() if cell.optional}
    assert 30 <= sum(cells[name].minutes for name in core) <= 45  # the rest of the hour is reading
    for name in cells.keys() - optional:
        used = cells.keys() & functions_used(name, lesson.namespace)
        assert used <= (core if name in core else cells.keys() - optional), name
    assert not core & optional
