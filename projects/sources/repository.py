"""A repository that RunFix did not make. Git never runs in it.

Even `git rev-parse` can write to a partial clone's config, so git is given a view: a directory of our own
that borrows the repository's objects and holds a copy of its refs.
"""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from audit.errors import UserError
from projects.sources.files import copy_file, walk
from projects.sources.git import Git, complaint, git, git_online

_STORAGE_SETTINGS = r"^extensions\.(objectformat|refstorage)$"


@dataclass(frozen=True)
class Repository:
    git_dir: Path
    common_dir: Path
    """Holds the objects. It differs from `git_dir` in a linked work tree."""
    top: Path | None
    """The work tree. None for a bare repository."""
    view: Git

    def commit(self, revision: str) -> str | None:
        return self._ask("rev-parse", "--verify", f"{revision}^{{commit}}") or None

    def branch(self, revision: str) -> str | None:
        name = self._ask("rev-parse", "--symbolic-full-name", revision)
        return name.removeprefix("refs/heads/") if name.startswith("refs/heads/") else None

    def kind(self, commit: str, path: str) -> str:
        """What the commit has at `path`: "tree", "blob", or "" for nothing."""
        return self._ask("cat-file", "-t", f"{commit}:{path}")

    def _ask(self, *args: str) -> str:
        done = self.view.attempt(*args)
        return done.out.strip() if done.ok else ""


def open_repository(folder: Path, scratch: Path) -> Repository | None:
    """The repository whose work tree or bare directory is exactly `folder`."""
    marker = folder / ".git"
    git_dir = _named_in(marker) or (marker if marker.is_dir() else folder)
    common_dir = _named_in(git_dir / "commondir") or git_dir
    if not ((git_dir / "HEAD").is_file() and (common_dir / "objects").is_dir()):
        return None
    view = _view(git_dir, common_dir.resolve(), scratch)
    return Repository(git_dir.resolve(), common_dir.resolve(), None if git_dir == folder else folder, view)


def enclosing_repository(folder: Path, scratch: Path) -> Repository | None:
    found = (open_repository(candidate, scratch) for candidate in (folder, *folder.parents))
    return next(filter(None, found), None)


def borrow_objects(own: Git, common_dir: Path) -> Path:
    """Let `own` read another repository's objects. Returns the file whose removal ends the loan."""
    alternates = own.directory / "objects" / "info" / "alternates"
    alternates.write_bytes(os.fsencode(common_dir / "objects") + b"\n")
    if (common_dir / "shallow").is_file():
        copy_file((common_dir / "shallow").resolve(), own.directory / "shallow")
    return alternates


def download(url: str, revision: str | None, scratch: Path) -> Repository:
    directory = scratch / "download.git"
    done = git_online("clone", "--quiet", "--bare", "--template=", "--", url, directory, cwd=scratch)
    if not done.ok:
        raise UserError(
            "clone_failed",
            f"{url} could not be cloned: {complaint(done)} Check the URL and the network. A private "
            "repository needs a git credential helper or an ssh key: RunFix keeps no password from a URL.",
        )
    repository = Repository(directory, directory, None, Git(directory))
    # A clone leaves out pull requests, and commits that are on no branch.
    if revision and not repository.commit(revision):
        git_online("--git-dir=.", "fetch", "--", url, f"{revision}:refs/tags/{revision}", cwd=directory)
    return repository


def resolve(repository: Repository, revision: str) -> tuple[str, str | None, str]:
    """The commit, branch and sub-folder of a revision. From a page's URL it reads `branch/sub/folder`."""
    parts = revision.split("/")
    for length in range(len(parts), 0, -1):
        name, path = "/".join(parts[:length]), "/".join(parts[length:])
        commit = repository.commit(name) or repository.commit(f"origin/{name}")
        if commit and (kind := repository.kind(commit, path)):
            return commit, repository.branch(name), path if kind == "tree" else ""
    if revision == "HEAD":
        raise UserError(
            "empty_source",
            "The repository has no commit on its default branch. Name a branch as the revision, or push one.",
        )
    raise UserError(
        "unknown_revision",
        f"The repository has no revision {revision!r}. "
        "Check the branch, tag or commit hash, or leave it out to take the latest.",
    )


def _named_in(pointer: Path) -> Path | None:
    """The folder that a `.git` or `commondir` file points to."""
    if not pointer.is_file():
        return None
    return pointer.parent / os.fsdecode(pointer.read_bytes()).removeprefix("gitdir:").strip()


def _view(git_dir: Path, common_dir: Path, scratch: Path) -> Git:
    view = Git.create(Path(tempfile.mkdtemp(dir=scratch)) / "git")
    borrow_objects(view, common_dir)
    refs = [f"{store}/{name}" for store in ("refs", "reftable") for name, _ in walk(common_dir / store)]
    originals = {name: common_dir / name for name in (*refs, "packed-refs")} | {"HEAD": git_dir / "HEAD"}
    for name, original in originals.items():
        if original.is_file():
            copy_file(original.resolve(), view.directory / name)
    storage = git("config", "--file", common_dir / "config", "--get-regexp", _STORAGE_SETTINGS, cwd=scratch)
    for setting in ["core.repositoryformatversion 1", *storage.out.splitlines()]:
        git("config", "--file", view.directory / "config", "--", *setting.split(maxsplit=1), cwd=scratch)
    return view
