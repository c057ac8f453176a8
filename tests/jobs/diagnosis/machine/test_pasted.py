from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.errors import UserError
from jobs.diagnosis.machine.pasted import read_machine

LISTS = {
    "freeze": "(exp) me@gpu:~$ pip freeze\nnumpy==1.19.5\nTorch==1.8.0\n",
    "windows": "\ufeffnumpy==1.19.5\r\ntorch==1.8.0\r\n",
    "columns": "Package Version\n------- -------\nnumpy   1.19.5\ntorch   1.8.0   /my code/torch\n\n"
    "[notice] A new release of pip is available: 23.0 -> 24.0\n",
    "uv": "Using Python 3.8.2 environment at: .venv\nPackage Version\n------- ---\nnumpy 1.19.5\ntorch 1.8.0",
    "legacy": "numpy (1.19.5)\ntorch (1.8.0, /src/torch)\n",
    "json": '$ pip\n[{"name": "numpy", "version": "1.19.5"}, {"name": "torch", "version": "1.8.0"}]\nbye',
    "conda": "# Name Version Build Channel\nnumpy  1.19.5  pypi_0  pypi\npytorch  1.8.0  py3.8_0  pytorch\n",
    "export": "# platform: linux-64\nnumpy=1.19.5=pypi_0\npytorch=1.8.0=py3.8_0\n",
    "yaml": "channels:\n  - pytorch\ndependencies:\n  - pytorch=1.8.0\n  - pip:\n    - numpy==1.19.5",
    "wheels": "numpy @ file:///tmp/numpy-1.19.5-cp38-cp38-linux_x86_64.whl\n"
    "# Editable install with no version control (torch==1.8.0)\n-e /src/torch\n",
}
TABLE = """\
| NVIDIA-SMI 550.54   Driver Version: 550.54.15   CUDA Version: 12.4     |
|   0  NVIDIA A100-SXM4-80GB          On  |   00000000:07:00.0 Off |   0 |
| N/A   31C    P0       61W /  400W |       0MiB /  81920MiB |      0%   Default |
|    0   N/A  N/A      4242      C   python          300MiB |
"""


@pytest.mark.parametrize("form", LISTS)
def test_every_form_of_list_reads_alike(form):
    assert read_machine(LISTS[form], None, None).packages == {"numpy": "1.19.5", "torch": "1.8.0"}


def test_a_package_with_no_version_is_still_installed():
    text = (
        "numpy @ file:///croot/numpy_1682520569166/work\n-e git+https://example.org/a.git@ab12#egg=my_net\n"
    )
    assert read_machine(text, None, None).packages == {"numpy": "", "my-net": ""}


def test_conda_tells_the_python_unless_the_user_does():
    text = "python  3.7.16  h7a1cb2a_0\nsix  1.16.0  pyhd3_1\n"
    assert read_machine(text, None, None).python == "3.7.16"
    assert read_machine(text, None, "Python 3.10.4\n").python == "3.10.4"


@pytest.mark.parametrize(
    ("text", "cuda", "cpu_only"),
    [
        ("torch==1.12.1+cu113", "11.3", False),
        ("torch==1.4.0+cu92", "9.2", False),
        ("torch==2.1.0+cpu", None, True),
        ("torch==1.9.0", "10.2", False),
        ("torch==1.9.0\npywin32==300", None, False),
        ("torch==2.1.0\nnvidia-cuda-runtime-cu11==11.8.89", "11.8", False),
        ("pytorch  1.12.1  py3.9_cuda11.3_cudnn8.3.2_0  pytorch", "11.3", False),
        ("pytorch  2.0.0  cuda112py39h_200  conda-forge", "11.2", False),
        ("tensorflow-gpu  1.14.0  h0d30ee6_0\ncudatoolkit  10.1.243  h6bb_0", "10.1", False),
        ("tensorflow==1.12.0", None, True),
        ("tensorflow-gpu==1.12.0", "9.0", False),
        ("jaxlib==0.4.7+cuda11.cudnn86", "11.0", False),
        ("jaxlib==0.4.30\njax-cuda12-plugin==0.4.30", "12.0", False),
    ],
)
def test_a_frameworks_cuda(text, cuda, cpu_only):
    [framework] = read_machine(text, None, None).frameworks
    assert (framework.cuda, framework.cpu_only) == (cuda, cpu_only)


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        TABLE.replace("\n", "\r\n"),
        "name, driver_version, memory.total [MiB]\nNVIDIA A100-SXM4-80GB, 550.54.15, 81920 MiB\n",
        "0, NVIDIA A100-SXM4-80GB, 81920, 550.54.15\n",
    ],
)
def test_every_form_of_nvidia_smi_reads_alike(text):
    machine = read_machine(None, text, None)
    assert (machine.driver, machine.driver_cuda) == ("550.54.15", "12.4")
    assert [(each.memory_mb, each.capability) for each in machine.gpus] == [(81920, "8.0")]


def test_a_broken_driver_differs_from_none():
    broken = read_machine(None, "Failed to initialize NVML: Driver/library version mismatch", None)
    absent = read_machine(None, "bash: nvidia-smi: command not found", None)
    assert (broken.gpus, absent.gpus, absent.driver_error) == ([], [], None)
    assert "mismatch" in broken.driver_error


@pytest.mark.parametrize(
    ("texts", "code"),
    [
        (("", None, None), "packages_unreadable"),
        (("bash: pip: command not found\nexit 127", None, None), "packages_unreadable"),
        (("Python 3.8.10", None, None), "packages_unreadable"),
        (("six==1.0\n" * 200_000, None, None), "text_too_long"),
        ((None, "Dec 25, 2026", None), "nvidia_smi_unreadable"),
        ((None, None, "38"), "bad_python_version"),
    ],
    ids=range(6),
)
def test_text_of_the_wrong_kind_is_refused(texts, code):
    with pytest.raises(UserError) as refusal:
        read_machine(*texts)
    assert refusal.value.code == code


_PIECES = " ".join([*LISTS.values(), TABLE]).split(" ")
_TEXTS = st.lists(st.text() | st.sampled_from(_PIECES)).map(" ".join)


@given(_TEXTS)
def test_any_text_is_read_or_refused(text):
    with suppress(UserError):
        assert read_machine(text, None, None).packages
    with suppress(UserError):
        machine = read_machine(None, text, None)
        assert machine.gpus is not None or machine.driver or machine.driver_cuda
