"""Questions to the user's index that are safe before approval: builds are off, so no package's code runs."""

import os
import sys
import tempfile
import time
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from jobs.environments.indexes import download_cache, read_indexes
from jobs.environments.knowledge import exact_version, known, minor_of, name_of
from jobs.environments.resolver import Answer, compile_requirements
from projects import process
from projects.home import Home

_SECONDS_IN_ALL = 60
_SOURCE_ONLY_ROUNDS = 15


class Unreachable(Exception):
    """The index gave no answer, or not in time."""


class Catalog:
    def __init__(self, home: Home) -> None:
        self._indexes = read_indexes()
        self._cache = download_cache(home)
        self._answers: dict[tuple[bytes, str], process.Finished] = {}
        self._deadline = time.monotonic() + _SECONDS_IN_ALL

    def wheels(self, lines: Sequence[str], python: str, cutoff: date | None) -> Answer:
        """The wheels of these packages alone, without what they depend on."""
        return self._ask(lines, python, cutoff, ["--no-deps"])

    def conflict(self, lines: Sequence[str], python: str) -> Answer | None:
        """Why no date can satisfy these. None if one can, or if only a build could tell."""
        source_only: set[str] = set()
        with tempfile.TemporaryDirectory() as folder:
            for attempt in range(_SOURCE_ONLY_ROUNDS):
                excludes = Path(folder, f"excludes-{attempt}.txt")
                excludes.write_text("\n".join(source_only))
                answer = self._ask(
                    lines, python, None, ["--excludes", excludes.as_uri()] if source_only else []
                )
                if answer.ok:
                    return None
                found = answer.without_wheels - set(known().heavy) - source_only
                if not found:
                    return answer
                source_only |= found
        return None

    def published(self, pins: Sequence[str], python: str, *flags: str) -> dict[str, date]:
        """The day on which each pinned release first appeared, where the index tells."""
        for _ in range(_SOURCE_ONLY_ROUNDS):
            answer = self._ask(pins, python, None, ["--no-deps", "--format=pylock.toml", *flags])
            if answer.ok or not answer.blamed:
                break
            pins = [pin for pin in pins if name_of(pin) not in answer.blamed]
        days = {}
        for package in tomllib.loads(answer.output).get("packages", []) if answer.ok else []:
            files = [*package.get("wheels", []), package.get("sdist", {})]
            if times := [file["upload-time"] for file in files if "upload-time" in file]:
                days[f"{package['name']}=={package['version']}"] = min(times).date()
        return days

    def cpu_builds(self, lines: Sequence[str], python: str, cutoff: date) -> list[str]:
        """`+cpu` pins for all of these: the era's releases if on offer, else any that they allow."""
        releases = self.wheels(lines, python, cutoff).pins
        same = [f"{pin.partition('+')[0]}+cpu" for pin in releases]
        if same and self.wheels(same, python, None).ok:
            return same
        if self._indexes.links:
            offered = self._ask(lines, python, None, ["--no-deps", "--no-index"]).pins
            if all(pin.endswith("+cpu") for pin in offered):
                return offered
        return []

    def _ask(self, lines: Sequence[str], python: str, cutoff: date | None, flags: list[str]) -> Answer:
        if not lines:
            return Answer(True, "", "")
        release = known().pythons.get(minor_of(python))
        version = f"{python}.{release.patch}" if release and python == minor_of(python) else python
        flags = [*flags, "--no-build", "--python", sys.executable, "--python-version", version]
        indexes = self._indexes
        if cutoff and not indexes.no_index:
            # Find-links files have no upload date, so they would pass for any era.
            indexes = replace(indexes, links=[])
        answer = compile_requirements(self._run, indexes, lines, cutoff, flags)
        if answer.unreachable:
            raise Unreachable(answer.reason)
        return answer

    def _run(self, argv: list[str], variables: Mapping[str, str], stdin: bytes) -> process.Finished:
        question = (stdin, " ".join([*argv, variables.get("UV_FIND_LINKS", "")]))
        if question not in self._answers:
            self._answers[question] = self._run_uv(argv, variables, stdin)
        return self._answers[question]

    def _run_uv(self, argv: list[str], variables: Mapping[str, str], stdin: bytes) -> process.Finished:
        seconds = round(self._deadline - time.monotonic())
        if seconds <= 0:
            raise Unreachable(f"it took over {_SECONDS_IN_ALL} s")
        env = {name: value for name, value in os.environ.items() if not name.startswith(("UV_", "RUNFIX_"))}
        env |= {"UV_CACHE_DIR": str(self._cache), "UV_HTTP_RETRIES": "1", **variables}
        return process.run(argv, env=env, timeout=seconds, cwd=Path(sys.prefix), stdin=stdin)


def heavy_among(lines: Sequence[str]) -> list[str]:
    return [line for line in lines if name_of(line) in known().heavy]


def pinned_among(lines: Sequence[str]) -> list[str]:
    return [line for line in lines if exact_version(line)]
