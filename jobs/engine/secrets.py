"""Secrets that a person gave a run. They never enter the database, and are deleted when the run ends."""

import shutil
from pathlib import Path

from jobs.models import Run


def keep(run: Run, name: str, value: str) -> None:
    _folder(run).mkdir(parents=True, exist_ok=True, mode=0o700)
    (_folder(run) / name).write_text(value, encoding="utf-8")


def values(run: Run, names: list[str]) -> dict[str, str]:
    files = {name: _folder(run) / name for name in names}
    return {name: file.read_text(encoding="utf-8") for name, file in files.items() if file.exists()}


def forget(run: Run) -> None:
    shutil.rmtree(_folder(run), ignore_errors=True)


def _folder(run: Run) -> Path:
    return run.folder / "secrets"
