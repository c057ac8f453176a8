"""A repository that RunFix did not make. Only names are looked up in it, which runs nothing of its own."""

from dataclasses import dataclass
from pathlib import Path

from audit.errors import UserError
from projects.sources.git import checked, complaint, git, git_online


@dataclass(frozen=True)
class Repository:
    git_dir: Path
    common_dir: Path
    """Holds the objects. It differs from `git_dir` in a linked work tree."""
    top: Path | None
    """The work tree. None for a bare repository."""

    def commit(self, revision: str) -> str | None:
        return self._rev_parse("--verify", f"{revision}^{{commit}}") or None

    def branch(self, revision: str) -> str | None:
        name = self._rev_parse("--symbolic-full-name", revision)
        return name.removeprefix("refs/heads/") if name.startswith("refs/heads/") else None

    def kind(self, commit: str, path: str) -> str:
        """What the commit has at `path`: "tree", "blob", or "" for nothing."""
        return self._ask("cat-file", "-t", f"{commit}:{path}")

    def _rev_parse(self, *args: str) -> str:
        return self._ask("rev-parse", "--quiet", *args)

    def _ask(self, *args: str) -> str:
        done = git(f"--git-dir={self.git_dir}", *args, cwd=self.git_dir)
        return done.out.strip() if done.ok else ""


def open_repository(folder: Path) -> Repository | None:
    """The repository whose work tree or bare directory is exactly `folder`."""
    marker = folder / ".git"
    if marker.is_file():
        named = marker.read_text(encoding="utf-8", errors="replace").removeprefix("gitdir:").strip()
        git_dir = folder / named
    else:
        git_dir = marker if marker.is_dir() else folder
    shared = git_dir / "commondir"
    common_dir = git_dir / shared.read_text(encoding="utf-8").strip() if shared.is_file() else git_dir
    if not ((git_dir / "HEAD").is_file() and (common_dir / "objects").is_dir()):
        return None
    return Repository(git_dir.resolve(), common_dir.resolve(), None if git_dir == folder else folder)


def enclosing_repository(folder: Path) -> Repository | None:
    return next(filter(None, map(open_repository, (folder, *folder.parents))), None)


def download(url: str, revision: str | None, scratch: Path) -> Repository:
    directory = scratch / "download.git"
    done = git_online("clone", "--quiet", "--bare", "--template=", "--", url, directory, cwd=scratch)
    if not done.ok:
        raise UserError(
            "clone_failed",
            f"{url} could not be cloned: {complaint(done)} Check the URL and the network. A private "
            "repository needs a git credential helper or an ssh key: RunFix keeps no password from a URL.",
        )
    repository = Repository(directory, directory, None)
    if revision and not repository.commit(revision):
        # A clone leaves out pull requests, and commits that are on no branch.
        fetched = git_online("--git-dir=.", "fetch", "--quiet", "--", url, revision, cwd=directory)
        if fetched.ok:
            checked(git("--git-dir=.", "update-ref", f"refs/tags/{revision}", "FETCH_HEAD", cwd=directory))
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
