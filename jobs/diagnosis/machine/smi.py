"""What `nvidia-smi` prints: its table, its CSV, its list, or why it failed."""

import csv
import re

from jobs.diagnosis.facts import Card, Machine
from jobs.diagnosis.machine.cuda import capability_of, cuda_of_driver

_DRIVER = re.compile(r"Driver Version\s*:\s*(\d+\.[\d.]+)")
_CUDA = re.compile(r"CUDA Version\s*:\s*(\d+\.\d+)")
_ROW = re.compile(
    r"\|\s+\d+\s+(\S.{0,60}?)\s+(?:On|Off|WDDM|TCC|MCDM|N/A)\s*\|.*\n.*?/ *(?:(\d{1,9})MiB|N/A)"
)
_LISTED = re.compile(r"^(?:GPU \d+: |\s+Product Name\s+: )(.+?)(?: \(UUID.*)?$", re.MULTILINE)
_ABSENT = re.compile(r"not found|not recognized|No such file|No devices (were )?found", re.IGNORECASE)
_BROKEN = re.compile(r"NVIDIA-SMI (has failed|couldn't)|Failed to initialize NVML|Unable to determine", re.I)
_CELLS = {
    "name": re.compile(r".*[A-Za-z]{2}.*"),
    "memory.total": re.compile(r"(\d{3,9})( MiB)?"),
    "driver_version": re.compile(r"\d{3}\.[\d.]+"),
    "compute_cap": re.compile(r"\d{1,2}\.\d"),
}
_LONGEST_LINE = 300


def card(name: str, memory_mb: int | None, capability: str | None = None) -> Card:
    return Card(name=name, memory_mb=memory_mb, capability=capability or capability_of(name))


def read_smi(text: str) -> Machine | None:
    """A machine of which only the GPUs and the driver are known. None if this is not `nvidia-smi`'s."""
    lines = [line[:_LONGEST_LINE].rstrip() for line in text.lstrip("\ufeff").splitlines() if line.strip()]
    if machine := _from_report("\n".join(lines)) or _from_csv(lines):
        return machine
    if broken := next(filter(_BROKEN.search, lines), None):
        return Machine(gpus=[], driver_error=broken.strip())
    return Machine(gpus=[]) if any(map(_ABSENT.search, lines)) else None


def _from_report(text: str) -> Machine | None:
    cards = [card(name, int(memory) if memory else None) for name, memory in _ROW.findall(text)]
    cards = cards or [card(name, None) for name in _LISTED.findall(text)]
    driver, cuda = _DRIVER.search(text), _CUDA.search(text)
    if not (cards or driver or cuda):
        return None
    return _machine(cards, driver[1] if driver else None, cuda[1] if cuda else None)


def _from_csv(lines: list[str]) -> Machine | None:
    """The columns may come in any order and with no heading, so each cell is known by its look."""
    rows = [_cells(row) for row in csv.reader(lines, quoting=csv.QUOTE_NONE, skipinitialspace=True)]
    rows = [row for row in rows if _is_card(row)]
    cards = [card(row["name"], _megabytes(row), row.get("compute_cap")) for row in rows]
    return _machine(cards, rows[0].get("driver_version"), None) if rows else None


def _cells(row: list[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for cell in row:
        if field := next((field for field in reversed(_CELLS) if _CELLS[field].fullmatch(cell)), None):
            found.setdefault(field, cell)
    return found


def _is_card(row: dict[str, str]) -> bool:
    name = row.get("name")
    return bool(name and ("driver_version" in row or name.startswith("NVIDIA ") or capability_of(name)))


def _megabytes(row: dict[str, str]) -> int | None:
    return int(row["memory.total"].split()[0]) if "memory.total" in row else None


def _machine(cards: list[Card], driver: str | None, cuda: str | None) -> Machine:
    return Machine(gpus=cards or None, driver=driver, driver_cuda=cuda or cuda_of_driver(driver or ""))
