from projects.sources.facts import Source
from projects.sources.snapshots import take_snapshot
from tests.repos import git, make_repo


def test_a_subfolders_numbers_are_traced_past_a_change_of_spacing(tmp_path):
    repo = make_repo(tmp_path / "all", {"paper/README.md": "Title\nF1: 0.78\n", "paper/a.py": "x = 1\n"})
    written = git(repo, "rev-parse", "HEAD")
    make_repo(repo, {"paper/README.md": "Title\n\nF1:   0.78\r\nAUC: 0.91\n", "paper/b.py": "y = 2\n"})

    [origin] = take_snapshot(Source(kind="folder", location=str(repo / "paper")), tmp_path / "copy").origins
    assert (origin.commit, origin.lines, origin.earlier_paths) == (written, {3: "F1:   0.78"}, {"b.py": None})
