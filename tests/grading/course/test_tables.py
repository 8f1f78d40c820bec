"""The gradebook and the configuration, wherever the course folder lies."""

import contextlib
import shutil
import sqlite3
import subprocess
import sys
import sysconfig

import pytest
from classroom import FULL, LESSON, Classroom, solved
from nbgrader import api

from grading.course import release, tables


def test_our_view_of_the_tables_is_nbgraders():
    for name, ours in tables.SCHEMA.tables.items():
        theirs = api.Base.metadata.tables[name]
        for column in ours.columns:
            assert isinstance(theirs.c[column.name].type, type(column.type)), column
            if column.default is not None and column.default.is_scalar:
                assert theirs.c[column.name].default.arg == column.default.arg
    for ours in (tables.STUDENTS, tables.SUBMISSIONS, tables.NOTEBOOKS, tables.GRADES):
        theirs = api.Base.metadata.tables[ours.name].columns
        assert {c.name for c in theirs if c.default or not c.nullable} <= {*ours.c.keys()}


def test_a_new_gradebook_has_the_version_that_nbgrader_would_give_it(room, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"))
    with contextlib.closing(sqlite3.connect(room.course.gradebook)) as db:
        (version,) = db.execute("SELECT version_num FROM alembic_version")
    assert version == (api.get_alembic_version(),)


def test_everyday_commands_do_not_import_nbgrader(room):
    room.hand_in("ada", solved())
    program = """if True:
        import sys
        from grading.cli.main import main
        for command in ["autograde", "feedback", "report"]:
            main([command, "5"], standalone_mode=False)
        assert not {"nbgrader", "nbformat"} & {*sys.modules}"""
    subprocess.run([sys.executable, "-c", program], cwd=room.root, check=True)


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_a_path_with_signs_in_it_works_by_every_way_in(room, tmp_path):
    odd = Classroom(shutil.copytree(room.root, tmp_path / "why? 100%25 #1 *é"))
    odd.hand_in("ada", solved())
    odd.run("points", "5", "5.2", "12")
    odd.shell("nbgrader", "autograde", LESSON)
    odd.hand_in("bo", solved())
    assert "Ran 1" in odd.run("autograde", "5")
    assert [s.score for s in odd.standings().values()] == [FULL + 9] * 2
    assert [*tmp_path.iterdir()] == [odd.root]


def test_a_path_that_nbgrader_takes_for_a_pattern_is_refused(room, tmp_path):
    (tmp_path / "term1").mkdir()
    for name in ("rl [2027]/course", "term?"):
        assert "wildcard" in Classroom(tmp_path).run("init", name, "5", fails=True)
    assert [*tmp_path.iterdir()] == [tmp_path / "term1"]

    moved = Classroom(shutil.copytree(room.root, tmp_path / "rl [2027]"))
    moved.hand_in("ada", solved())
    moved.run("autograde", "5")
    assert moved.standings()["ada"].score == FULL
    before = contents(moved.root)
    for command in (["update"], ["points", "5", "5.2", "1"], ["mark"]):
        assert "wildcard" in moved.run(*command, fails=True)
    assert contents(moved.root) == before


def test_a_gradebook_that_cannot_be_used_gives_a_clear_error(room):
    room.hand_in("ada", solved())
    path = room.course.gradebook
    whole = path.read_bytes()
    # SQLite only reads a file whose "write version" is later than its own, even for root.
    path.write_bytes(whole[:18] + b"\3" + whole[19:])
    before = contents(room.root)
    for command in (["update"], ["points", "5", "5.2", "1"]):
        assert "gradebook.db is read-only" in room.run(*command, fails=True)
    assert contents(room.root) == before
    assert "gradebook.db is read-only" in room.run("autograde", "5", fails=True)
    room.run("report", "5")

    path.write_bytes(b"nonsense" * 100)
    assert "is damaged" in room.run("report", "5", fails=True)
    path.unlink()
    assert "backups/" in room.run("report", "5", fails=True)
    assert not path.exists()


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_an_edited_configuration_is_upgraded_and_keeps_its_edits(room, tmp_path, ending):
    root = tmp_path / "why?"
    root.mkdir()
    shipped = (room.root / release.CONFIG).read_text()
    edits = 'c.Execute.timeout = 7\ndel c["Autograde"]\nc.GenerateFeedback.exporter_class = "mine"'
    edited = (shipped.partition("# BEGIN")[0] + edits).replace("\n", ending).encode()
    (root / release.CONFIG).write_bytes(edited)
    release.write_config(root)
    upgraded = (root / release.CONFIG).read_bytes()
    assert upgraded.startswith(edited)
    config = release.read_config(root)
    assert (config.Execute.timeout, config.GenerateFeedback.exporter_class) == (7, "mine")
    assert "Autograde" not in config
    assert config.CourseDirectory.db_url == "sqlite:///gradebook.db"
    release.write_config(root)
    assert (root / release.CONFIG).read_bytes() == upgraded
