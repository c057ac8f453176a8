"""The bubblewrap sandbox: an empty root into which only what is listed is mounted."""

import os
import shutil
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from jobs.execution.facts import Confinement
from projects import platforms, process

_HOST: dict[str, list[str]] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_ISOLATION = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
_PRIVATE = ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/dev/shm", "--tmpfs", "/tmp", "--dir", "/var/tmp"]
_MAX_LINKS = 40
_ROOT = Path("/")


@cache
def problem() -> str | None:
    """Really try it: containers and some distributions ship the program but forbid its namespaces."""
    if not platforms.IS_LINUX:
        return "It exists only on Linux."
    if not shutil.which("bwrap"):
        return "The program bwrap was not found: install the package bubblewrap."
    trial = process.run(wrap(["/bin/sh", "-c", ":"], _ROOT, Confinement()), env={}, timeout=30)
    if trial.ok:
        return None
    return f"A trial said: {trial.err.strip()}. Ask an administrator to allow user namespaces."


def wrap(argv: Sequence[str], cwd: Path, confinement: Confinement) -> list[str]:
    return [
        shutil.which("bwrap") or "bwrap",
        *_ISOLATION,
        *(["--share-net"] if confinement.network else []),
        *_PRIVATE,
        *(word for device in _matching(_HOST["devices"]) for word in ("--dev-bind", device, device)),
        *_mounts(confinement),
        *("--chdir", str(cwd.resolve()), "--"),
        *argv,
    ]


def _mounts(confinement: Confinement) -> Iterator[str]:
    """Parents are mounted before their children, so the most specific rule for a path wins."""
    readable = [*confinement.readable, *_base_interpreters([*confinement.readable, *confinement.writable])]
    system = _system_paths(confinement.network)
    mounts = dict.fromkeys(_real(system), "--ro-bind")
    granted = dict.fromkeys(_real(readable), "--ro-bind") | dict.fromkeys(
        _real(confinement.writable), "--bind"
    )
    for path in _real([Path.home(), *confinement.hidden]):
        if path in mounts or any(parent in mounts or parent in granted for parent in path.parents):
            mounts[path] = "hide"
    mounts |= granted
    for path, option in sorted(mounts.items()):
        if option != "hide":
            yield from (option, str(path), str(path))
        else:
            yield from ("--tmpfs", str(path)) if path.is_dir() else ("--ro-bind", os.devnull, str(path))
    links = {link for path in (*system, *readable, *confinement.writable) for link in _links(path)}
    for link in sorted(links):
        nearest_mount = next((mounts[parent] for parent in link.parents if parent in mounts), "hide")
        if nearest_mount == "hide":
            yield from ("--symlink", str(link.readlink()), str(link))


def _system_paths(network: bool) -> list[Path]:
    patterns = _HOST["system"] + (_HOST["network"] if network else [])
    variables = _HOST["system_variables"] + (_HOST["network_variables"] if network else [])
    named = [Path(os.environ[name]) for name in variables if os.environ.get(name)]
    return [*map(Path, _matching(patterns)), *(path for path in named if _is_narrow(path))]


def _base_interpreters(paths: Iterable[Path]) -> Iterator[Path]:
    """The Python installations that the venvs among `paths` were made from."""
    for prefix in paths:
        python = platforms.venv_python(prefix)
        if (prefix / "pyvenv.cfg").is_file() and python.is_symlink():
            base = python.resolve().parent.parent
            # The link may have been planted by an earlier command, to have some other folder mounted.
            if _is_narrow(base) and any(base.glob("lib*/python*/os.py")):
                yield from (base, python)


def _is_narrow(path: Path) -> bool:
    """False for a path that would expose the whole home."""
    return path.is_absolute() and not Path.home().resolve().is_relative_to(path.resolve())


def _matching(patterns: Iterable[str]) -> list[str]:
    return [str(path) for pattern in patterns for path in sorted(_ROOT.glob(pattern.lstrip("/")))]


def _real(paths: Iterable[Path]) -> list[Path]:
    return [path.resolve() for path in paths if os.access(path, os.F_OK)]


def _links(path: Path) -> Iterator[Path]:
    """Each symbolic link that is followed on the way to `path`."""
    reached, ahead, followed = _ROOT, list(path.absolute().parts), 0
    while ahead and followed < _MAX_LINKS:
        step = Path(os.path.normpath(reached / ahead.pop(0)))
        if os.path.islink(step):  # noqa: PTH114 (Path.is_symlink raises in a folder that we may not enter)
            yield step
            ahead[:0] = step.readlink().parts
            followed += 1
        else:
            reached = step
