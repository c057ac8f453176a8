import subprocess
import sys

import pytest

from jobs.diagnosis.logs.reader import read_failure
from tests.repos import write_files


@pytest.fixture
def read(tmp_path):
    """The failure in a log, beside a repository of `files`."""

    def read(log, files=None):
        tree = write_files(tmp_path / "proj", files or {})
        return read_failure(write_files(tmp_path, {"error.log": log}) / "error.log", tree)

    return read


@pytest.fixture
def run(tmp_path, read):
    """The failure in what this interpreter really prints for `files`."""

    def run(files, *arguments):
        done = subprocess.run(
            [sys.executable, "-u", *(arguments or ["main.py"])],
            cwd=write_files(tmp_path / "proj", files),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
        return read(done.stdout)

    return run
