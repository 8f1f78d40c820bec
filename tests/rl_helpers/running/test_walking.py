"""The one listing of a folder's files."""

from rl_helpers.running.files import listed, walk


def test_litter_is_left_out_and_a_link_counts_only_if_asked_for(tmp_path):
    for name in ("z.py", "a/b.csv", "n.ipynb", ".git/x", "a/__pycache__/b.pyc", "a/Thumbs.db"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    for name, target in {"link.py": "z.py", "loop": ".", "broken": "absent"}.items():
        (tmp_path / name).symlink_to(target)
    assert [*walk(tmp_path)] == ["n.ipynb", "z.py", "a/b.csv"]
    assert [*walk(tmp_path, links=True)] == ["link.py", "n.ipynb", "z.py", "a/b.csv"]
    assert [*listed(tmp_path)] == ["z.py", "a/b.csv"]
    assert walk(tmp_path, most=1) == walk(tmp_path / "absent") == {}
