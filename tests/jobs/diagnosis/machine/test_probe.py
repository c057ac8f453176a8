import os
import sys
from pathlib import Path

import pytest

from audit.errors import UserError
from jobs.diagnosis.machine.probe import default_interpreter, probe
from jobs.environments.interpreters import obtain_interpreter
from projects.home import Home
from tests.jobs.diagnosis.machine.stand_ins import python_with_torch, script_nvidia_smi, torch_source
from tests.repos import write_files


def test_it_reports_the_packages_the_framework_and_the_gpus(tmp_path, monkeypatch):
    script_nvidia_smi(monkeypatch, tmp_path / "bin", "Tesla T4, 15360, 535.104.05")
    machine = probe(python_with_torch(tmp_path / "env", "print('noise')" + torch_source(gpus=1, cuda="11.8")))
    assert (machine.packages, machine.driver_cuda) == ({"torch": "2.1.0"}, "12.2")
    assert [(each.name, each.cuda, each.gpus_seen) for each in machine.frameworks] == [("torch", "11.8", 1)]
    assert [(each.name, each.capability) for each in machine.gpus] == [("Tesla T4", "7.5")]


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("import os; os._exit(139)", "crashed"),
        ("import time; time.sleep(600)", "in time"),
        ("import absent_helper", "absent_helper"),
    ],
)
def test_it_survives_a_broken_framework(tmp_path, source, said):
    machine = probe(python_with_torch(tmp_path, source), timeout=3)
    assert machine.packages == {"torch": "2.1.0"}
    assert said in machine.frameworks[0].import_error


def test_it_never_imports_from_the_repository(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"torch.py": "1 / 0", "json.py": "1 / 0"}))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert probe(sys.executable).frameworks == []


@pytest.mark.slow
def test_it_runs_in_python_2(tmp_path):
    assert probe(obtain_interpreter("2.7", Home(tmp_path)).python).python.startswith("2.7")


@pytest.mark.parametrize(
    ("name", "code"), [("/absent", "interpreter_missing"), ("true", "not_an_interpreter")]
)
def test_what_is_no_python_is_refused(name, code):
    with pytest.raises(UserError) as refusal:
        probe(name)
    assert refusal.value.code == code


def test_runfixs_own_python_is_the_default_only_when_activated(tmp_path, monkeypatch):
    theirs, own = python_with_torch(tmp_path, ""), Path(sys.executable).parent
    monkeypatch.setenv("PATH", f"{own}{os.pathsep}{Path(theirs).parent}")
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    assert default_interpreter() == theirs
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    assert Path(default_interpreter()).parent == own
