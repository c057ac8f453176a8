"""The confined place in which every step that may run a package's code happens."""

import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from uv import find_uv_bin

from jobs.environments.facts import Environment
from jobs.environments.indexes import Indexes, download_cache
from jobs.environments.resolver import OLD_METADATA
from jobs.execution import sandboxes
from jobs.execution.facts import Confinement
from jobs.execution.variables import child_environment
from projects import process
from projects.home import Home
from projects.platforms import venv_bin

_RESOLVE_SECONDS = 1800


def find_micromamba() -> Path | None:
    found = shutil.which("micromamba")
    return Path(found).resolve() if found else None


@dataclass(frozen=True)
class Workshop:
    home: Home
    sandbox: str
    indexes: Indexes
    base: Environment
    """The interpreter that the environment is made from."""
    scratch: Path

    @property
    def uv_supports_base(self) -> bool:
        return tuple(map(int, self.base.version.split(".")[:2])) >= (3, 6)

    def capture(self, argv: list[str], variables: Mapping[str, str], stdin: bytes) -> process.Finished:
        env = self._variables([], variables)
        return process.run(
            self._confined(argv, []), env=env, timeout=_RESOLVE_SECONDS, cwd=self.scratch, stdin=stdin
        )

    def show(self, argv: Sequence[str | Path], prefix: Path) -> bool:
        """Run a step that writes to the environment at `prefix`, with its output in the log."""
        env = self._variables([venv_bin(prefix)], self.indexes.variables())
        return process.run_attached(self._confined(argv, [prefix]), env=env, cwd=self.scratch) == 0

    def _variables(self, path_first: list[Path], settings: Mapping[str, str]) -> dict[str, str]:
        cache = download_cache(self.home)
        extra = {
            "UV_CACHE_DIR": str(cache),
            "UV_CONFIG_FILE": str(OLD_METADATA),
            # A hard link would let a later build change this environment through the cache.
            "UV_LINK_MODE": "copy",
            "UV_PYTHON_DOWNLOADS": "never",
            "CONDA_PKGS_DIRS": str(cache / "conda"),
            "PIP_CACHE_DIR": str(cache / "pip"),
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "PIP_NO_INPUT": "1",
            "PIP_NO_PYTHON_VERSION_WARNING": "1",
            **settings,
        }
        return child_environment(home=self.scratch, path_first=path_first, extra=extra, network=True)

    def _confined(self, argv: Sequence[str | Path], writable: list[Path]) -> list[str]:
        cache = download_cache(self.home)
        cache.mkdir(parents=True, exist_ok=True)
        tools = [Path(find_uv_bin()), OLD_METADATA, *filter(None, [find_micromamba()])]
        if not self.uv_supports_base:
            tools += [Path(sys.prefix), Path(sys.base_prefix)]
        confinement = Confinement(
            readable=[*tools, *self.base.readable, *self.indexes.local_paths()],
            writable=[self.scratch, cache, *writable],
            hidden=[self.home.root, Path.home()],
            network=True,
        )
        return sandboxes.wrap(self.sandbox, list(map(str, argv)), self.scratch, confinement)
