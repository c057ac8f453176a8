import os

import pytest

from projects.home import Home
from tests.jobs.environments.index import LocalIndex


@pytest.fixture
def state(home):
    return Home(home)


@pytest.fixture
def no_settings(monkeypatch, tmp_path):
    """None of this machine's pip or uv settings."""
    for name in list(os.environ):
        if name.startswith(("PIP_", "UV_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("UV_NO_CONFIG", "1")


@pytest.fixture
def index(no_settings, monkeypatch, tmp_path):
    """The only index, on a machine with no GPU."""
    local = LocalIndex(tmp_path / "mirror")
    monkeypatch.setenv("PIP_INDEX_URL", local.url)
    monkeypatch.setattr("jobs.environments.planning.find_gpus", list)
    return local
