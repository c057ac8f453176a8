"""The machine on which a run happens."""

import os
import platform
import re
from functools import cache
from pathlib import Path

import psutil

from jobs.environments.facts import Gpu, Hardware
from projects import process


def describe_hardware() -> Hardware:
    return Hardware(
        platform=platform.platform(),
        cpu=_cpu_name(),
        cores=os.cpu_count() or 1,
        memory_mb=psutil.virtual_memory().total // 2**20,
        gpus=find_gpus(),
    )


def ask_nvidia_smi() -> process.Finished:
    """Each GPU's name, memory and driver, as CSV."""
    query = ["nvidia-smi", "--query-gpu=name,memory.total,driver_version", "--format=csv,noheader,nounits"]
    return process.run(query, env=os.environ, timeout=20)


def find_gpus() -> list[Gpu]:
    answer = ask_nvidia_smi()
    rows = (line.rsplit(", ", 2) for line in answer.out.splitlines() if answer.ok and line.count(", ") >= 2)
    return [
        Gpu(name=name, memory_mb=int(memory) if memory.isdigit() else None, driver=driver)
        for name, memory, driver in rows
    ]


@cache
def _cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"^model name\s*: (.+)", info.read_text(), re.MULTILINE) if info.exists() else None
    return named[1] if named else platform.processor() or platform.machine()
