import itertools

import pytest

from projects.sources.locate import parse_source
from projects.sources.snapshots import take_snapshot
from tests.repos import make_repo


@pytest.fixture
def repo(tmp_path):
    files = {
        "train.py": "print(1)\n",
        "pkg/model.py": "size = 1\n",
        ".gitignore": "data/\nout/\n.env\nenv3/\n",
    }
    return make_repo(tmp_path / "repo", files, date="2018-03-01")


@pytest.fixture
def snap(tmp_path):
    """Takes a new snapshot each time, and returns its state and folder."""
    numbers = itertools.count()

    def take(source, revision=None):
        dest = tmp_path / "snapshots" / str(next(numbers))
        return take_snapshot(parse_source(str(source), revision), dest), dest

    return take
