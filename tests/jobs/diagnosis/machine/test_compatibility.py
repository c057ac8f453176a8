import pytest

from jobs.diagnosis.facts import Card, Framework
from jobs.diagnosis.machine.compatibility import cuda_check, python_check, unsupported_cards
from jobs.diagnosis.machine.cuda import runs_on
from jobs.diagnosis.machine.pasted import read_machine
from projects.scan.scanner import scan_repository
from tests.repos import write_files

GPU_CODE = {"train.py": "import torch\n\ntorch.zeros(1).cuda()\n"}


@pytest.mark.parametrize(
    ("packages", "smi", "status"),
    [
        ("torch==2.2.2", "Tesla T4, 470.82", "unsupported"),
        ("torch==2.0.1+cu118", "Tesla T4, 470.82", "supported"),
        ("torch==1.5.0", "Tesla T4, 418.67", "unsupported"),
        ("torch==2.2.2", None, "unknown"),
        ("torch @ file:///work", "Tesla T4, 470.82", "unknown"),
        ("torch==2.2.2", "No devices were found", "at_risk"),
        ("torch==2.2.2+cpu", "Tesla T4, 550.54", "at_risk"),
        ("torch==1.9.0\ntensorflow==2.16.1", "Tesla T4, 470.82", "supported"),
    ],
)
def test_cuda(tmp_path, packages, smi, status):
    scan = scan_repository(write_files(tmp_path, GPU_CODE))
    assert cuda_check(read_machine(packages, smi, None), scan).status == status


def test_code_that_wants_no_gpu_is_not_at_risk(tmp_path):
    scan = scan_repository(write_files(tmp_path, {"train.py": "import torch\n"}))
    assert cuda_check(read_machine("torch==2.2.2", "No devices were found", None), scan).status == "unknown"


@pytest.mark.parametrize(
    ("torch", "card", "unsupported"),
    [
        ("1.9.0", "NVIDIA GeForce RTX 3090", True),
        ("1.9.0+cu111", "NVIDIA GeForce RTX 4090", False),
        ("2.5.1", "NVIDIA GeForce RTX 5090", True),
        ("1.4.0", "Tesla K40c", True),
        ("1.4.0", "Quadro RTX 5000", False),
    ],
)
def test_architectures(tmp_path, torch, card, unsupported):
    machine = read_machine(f"torch=={torch}", f"{card}, 570.86", None)
    assert bool(unsupported_cards(machine, scan_repository(write_files(tmp_path, GPU_CODE)))) == unsupported


def test_a_builds_own_list_of_architectures_decides():
    card = Card(name="H100", capability="9.0")
    assert runs_on(Framework(name="torch", cuda="12.1", architectures=["sm_80"]), card) is False
    assert runs_on(Framework(name="torch", cuda="11.3", architectures=["compute_80"]), card) is True


@pytest.mark.parametrize(
    ("files", "python", "compatible"),
    [
        ({"a.py": "print 'a'\n"}, "3.8", False),
        ({"a.py": "print(x := 1)\n"}, "3.7.4", False),
        ({"a.py": "print(1)\n"}, "3.8", None),
        ({"pyproject.toml": "[project]\nrequires-python = '>=3.9'\n"}, "3.8.10", False),
        ({"pyproject.toml": "[project]\nrequires-python = '>=3.8.1'\n"}, "3.8", True),
        ({"environment.yml": "dependencies:\n- python=3.7.4\n"}, "3.7.16", True),
        ({"a.py": "print 'a'\n"}, None, None),
    ],
)
def test_python(tmp_path, files, python, compatible):
    check = python_check(read_machine(None, None, python), scan_repository(write_files(tmp_path, files)))
    assert (check.compatible, bool(check.evidence)) == (compatible, compatible is not None)
