"""The one way to run git: no hook, filter or prompt, and no network unless it is asked for."""

import os
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from audit.errors import UserError
from projects.process import Finished, run

LOCAL_TIMEOUT = 600
NETWORK_TIMEOUT = 1800
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.longpaths=true",
    "gc.auto=0",
    "maintenance.auto=false",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=60",
)
# Any other GIT_ variable could point git at another repository.
_USERS_VARIABLES = ("GIT_SSH", "GIT_SSL_", "GIT_PROXY_", "GIT_HTTP_", "GIT_CONFIG_", "GIT_EXEC_PATH")


def git(*args: str | Path, cwd: Path, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> Finished:
    """Run git offline and without the user's configuration. It looks for no repository above `cwd`."""
    offline = {
        name: value for name, value in _environment().items() if not name.startswith("GIT_CONFIG_")
    } | {
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_ALLOW_PROTOCOL": "none",
    }
    return _run(args, cwd, offline | dict(env or {}), stdin, LOCAL_TIMEOUT)


def git_online(*args: str | Path, cwd: Path) -> Finished:
    """Run git with the user's credentials, proxy and certificates, on a repository that RunFix made."""
    env = _environment() | {"GIT_ALLOW_PROTOCOL": "https:http:ssh:git"}
    ssh = env.get("GIT_SSH_COMMAND") or users_setting("core.sshCommand", cwd) or "ssh"
    if "GIT_SSH" not in env and Path(ssh.partition(" ")[0]).stem == "ssh":
        env["GIT_SSH_COMMAND"] = f"{ssh} -o BatchMode=yes -o ConnectTimeout=30"
    return _run(args, cwd, env, b"", NETWORK_TIMEOUT)


def users_setting(name: str, cwd: Path) -> str:
    """A value from the user's own configuration. `cwd` must not be a foreign repository."""
    return _run(("config", "--path", "--get", name), cwd, _environment(), b"", LOCAL_TIMEOUT).out.strip()


@dataclass(frozen=True)
class Git:
    """A git directory that RunFix made, so that its config can be trusted."""

    directory: Path

    @classmethod
    def create(cls, directory: Path, object_format: str = "sha1") -> "Git":
        directory.mkdir(parents=True)
        checked(git("init", "--bare", "--template=", f"--object-format={object_format}", cwd=directory))
        return cls(directory)

    def attempt(self, *args: str | Path, stdin: bytes = b"", cwd: Path | None = None) -> Finished:
        return git(f"--git-dir={self.directory}", *args, cwd=cwd or self.directory, stdin=stdin)

    def output(self, *args: str | Path, stdin: bytes = b"", cwd: Path | None = None) -> bytes:
        return checked(self.attempt(*args, stdin=stdin, cwd=cwd))


def checked(done: Finished) -> bytes:
    if not done.ok:
        raise UserError(
            "git_failed",
            f"Git could not read the repository: {complaint(done)} "
            "Check it with `git fsck`, or add a fresh clone of it.",
        )
    return done.stdout


def complaint(done: Finished) -> str:
    """Git's own words for a failure, as one sentence."""
    lines = [line.removeprefix("fatal: ").strip() for line in done.err.splitlines() if line.strip()]
    return " ".join(lines[:3])[:400].rstrip(".") + "."


def split_paths(output: bytes) -> list[str]:
    return [os.fsdecode(path) for path in output.split(b"\0") if path]


def join_paths(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def _environment() -> dict[str, str]:
    kept = {
        name: value
        for name, value in os.environ.items()
        if name.startswith(_USERS_VARIABLES) or not name.startswith(("GIT_", "RUNFIX_"))
    }
    return kept | {
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_ASKPASS": "",
        "SSH_ASKPASS_REQUIRE": "never",
        "GCM_INTERACTIVE": "never",
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_NO_REPLACE_OBJECTS": "1",
        "LC_ALL": "C",
    }


def _run(
    args: Iterable[str | Path], cwd: Path, env: dict[str, str], stdin: bytes, timeout: float
) -> Finished:
    program = shutil.which("git")
    if program is None:
        raise UserError("git_missing", "Git is not installed, or not on PATH. Install it and try again.")
    settings = [part for setting in _SETTINGS for part in ("-c", setting)]
    env = env | {"GIT_CEILING_DIRECTORIES": str(cwd.resolve().parent)}
    return run([program, *settings, *args], env=env, cwd=cwd, stdin=stdin, timeout=timeout)
