import os
import sys
from pathlib import Path

import pytest

from jobs.execution.variables import child_environment
from projects import platforms


def environment(**changes):
    return child_environment(**{"home": Path("scratch"), "path_first": [], "extra": {}} | changes)


@pytest.mark.parametrize(
    "name", ["DJANGO_SETTINGS_MODULE", "PYTHONPATH", "RUNFIX_HOME", "VIRTUAL_ENV", "NVIDIA_API_KEY", "OTHER"]
)
def test_our_settings_and_secrets_stay_behind(monkeypatch, name):
    monkeypatch.setenv(name, "value")
    assert name not in environment(network=True)


@pytest.mark.parametrize("name", ["LANG", "CUDA_VISIBLE_DEVICES", "OMP_NUM_THREADS", "LD_LIBRARY_PATH", "CC"])
def test_settings_of_the_machine_are_inherited(monkeypatch, name):
    monkeypatch.setenv(name, "value")
    assert environment()[name] == "value"


def test_a_proxy_comes_only_with_the_network(monkeypatch):
    monkeypatch.setenv("https_proxy", "value")
    assert ["https_proxy" in environment(network=each) for each in (False, True)] == [False, True]


def test_path_starts_with_the_given_folders_and_lacks_our_venv(monkeypatch, tmp_path):
    ours = platforms.venv_bin(Path(sys.prefix))
    monkeypatch.setenv("PATH", os.pathsep.join([str(ours), ".", "", str(tmp_path)]))
    path = environment(path_first=[tmp_path / "env"])["PATH"]
    assert path.split(os.pathsep) == [str(tmp_path / "env"), str(tmp_path)]


def test_home_is_the_scratch_folder_and_extra_has_the_last_word():
    found = environment(extra={"PYTHONIOENCODING": "ascii"})
    assert (found["HOME"], found["PYTHONIOENCODING"]) == ("scratch", "ascii")
