"""An interpreter with a scripted torch, and a scripted `nvidia-smi`. No real GPU is involved."""

import os
import sysconfig
import venv
from pathlib import Path

from projects.platforms import venv_python
from tests.repos import write_files

_TORCH = """
from types import SimpleNamespace

__version__ = "2.1.0"
version = SimpleNamespace(cuda={cuda!r})
cuda = SimpleNamespace(
    is_available=lambda: {gpus} > 0, device_count=lambda: {gpus}, get_arch_list=lambda: ["sm_70", "sm_80"]
)


class FloatTensor:
    def __init__(self, rows, gpu=None):
        self.rows, self.gpu = rows, gpu

    def cuda(self, gpu):
        assert gpu < {gpus}
        return FloatTensor(self.rows, gpu)

    def mm(self, other):
        error = self.gpu == {faulty}
        columns = list(zip(*other.rows))
        return FloatTensor([[sum(a * b for a, b in zip(r, c)) + error for c in columns] for r in self.rows])

    def cpu(self):
        return self

    def tolist(self):
        return self.rows
"""


def torch_source(gpus=0, cuda="12.1", faulty=-1):
    return _TORCH.format(gpus=gpus, cuda=cuda, faulty=faulty)


def python_with_torch(folder, source):
    venv.create(folder, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", vars={"base": str(folder)}))
    metadata = "Metadata-Version: 2.1\nName: torch\nVersion: 2.1.0\n"
    write_files(site, {"torch/__init__.py": source, "torch-2.1.0.dist-info/METADATA": metadata})
    return str(venv_python(folder))


def script_nvidia_smi(monkeypatch, folder, *lines):
    echoes = "".join(f"echo '{line}'\n" for line in lines)
    (write_files(folder, {"nvidia-smi": f"#!/bin/sh\n{echoes}"}) / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
