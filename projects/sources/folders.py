"""Copying a user's folder as it stands, and finding how it differs from its commit. It is only read."""

import os
import tempfile
from functools import cache
from pathlib import Path

from audit.errors import UserError
from projects.sources import dirt
from projects.sources.commits import EXECUTABLE_MODE, SUBMODULE_MODE, Commit
from projects.sources.files import copy_file
from projects.sources.git import Git, git, split_paths, users_setting
from projects.sources.ignored import Linker
from projects.sources.names import is_clutter
from projects.sources.repository import open_repository

LARGEST_FOLDER = 20 * 2**30
MOST_FILES = 500_000


class FolderCopy:
    """Copies `root` to `tree`. A `folder` below is `root` itself, or a repository nested in it."""

    def __init__(self, root: Path, tree: Path, scratch: Path) -> None:
        self.uncommitted: list[str] = []
        self.missing: list[str] = []
        self.linker = Linker(root, tree)
        self.diff = dirt.Diff(scratch / "diff")
        self._root, self._tree, self._scratch = root, tree, scratch
        self._is_clutter = cache(is_clutter)

    def copy_plain(self, folder: Path) -> list[Path]:
        """Copy a folder that has no commit, and return its files."""
        return self._copy_others(Git.create(self._new_directory()), folder, folder, [])

    def copy_work_tree(self, folder: Path, commit: Commit) -> None:
        commit.git.output("read-tree", commit.id)
        top = commit.repository.top or folder
        excludes = [commit.repository.common_dir / "info" / "exclude"]
        if personal := users_setting("core.excludesFile", self._scratch):
            excludes.insert(0, Path(personal))
        self._check_size([folder / name for name in commit.files])
        # Listed first, while the index still describes the whole repository.
        for path in self._copy_others(commit.git, top, folder, excludes):
            self._note_change(path, None, path)
        self._copy_tracked(folder, commit)
        for name in commit.submodules:
            self._copy_submodule(folder / name, commit.files[name].object_id)

    def _copy_tracked(self, folder: Path, commit: Commit) -> None:
        from_commit = []
        left_out = _never_checked_out(commit)
        for name, tracked in commit.files.items():
            path = folder / name
            if tracked.mode == SUBMODULE_MODE:
                continue
            if not _is_own_file(path):
                if name in left_out or tracked.object_id not in commit.present:
                    from_commit.append(name)
                else:
                    self._note_change(path, commit.content(name), None, tracked.mode)
            elif dirt.is_identical(commit, name, path):
                self._copy_tracked_file(path, tracked.mode)
            elif tracked.object_id in commit.present and dirt.differs_in_line_ends(commit, name, path):
                from_commit.append(name)
            else:
                self._copy_tracked_file(path, tracked.mode)
                if not dirt.is_lfs_content(commit, name, path):
                    self._note_change(path, commit.content(name), path)
        missing = commit.check_out(from_commit, self._dest(folder))
        self.missing += [self._name(folder / name) for name in missing]

    def _copy_tracked_file(self, path: Path, mode: str) -> None:
        copy_file(path, self._dest(path))
        if mode == EXECUTABLE_MODE and not path.is_symlink():
            self._dest(path).chmod(0o755)

    def _copy_submodule(self, folder: Path, pinned: str) -> None:
        if folder.resolve() != folder or folder.is_file():
            return
        self._dest(folder).mkdir(parents=True, exist_ok=True)
        repository = open_repository(folder, self._scratch)
        head = repository.commit("HEAD") if repository else None
        if repository and head:
            self.copy_work_tree(folder, Commit(repository, head, "", self._new_directory()))
        # Files with no repository behind them can't be shown to be the pinned commit's.
        changed = head != pinned if head else folder.is_dir() and self.copy_plain(folder)
        if changed:
            self.uncommitted.append(self._name(folder))

    def _copy_others(self, own: Git, top: Path, folder: Path, excludes: list[Path]) -> list[Path]:
        """Copy the untracked files and link the ignored ones. Returns the former."""
        listing = [f"--work-tree={top}", "ls-files", "-z", "--others", "--exclude-standard"]
        listing += [f"--exclude-from={path}" for path in excludes if path.is_file()]
        untracked = self._wanted(folder, own.output(*listing, cwd=folder))
        # A pattern such as `data/` does not match the symlink by which people attach a data set.
        attached = {path for path in untracked if path.is_symlink() and self.linker.leads_to_data(path)}
        files = [path for path in untracked if _is_own_file(path) and path not in attached]
        self._check_size(files)
        for path in files:
            copy_file(path, self._dest(path))
        for nested in untracked:
            if nested.is_dir() and not nested.is_symlink():
                files += self.copy_plain(nested)
        ignored = set(self._wanted(folder, own.output(*listing, "--ignored", "--directory", cwd=folder)))
        for path in sorted(ignored | attached):
            if ignored.isdisjoint(path.parents):
                self.linker.add(path, self._dest(path))
        return files

    def _wanted(self, folder: Path, listing: bytes) -> list[Path]:
        """The listed paths that are neither clutter nor inside any."""
        return [
            folder / path
            for path in map(Path, split_paths(listing))
            if not any(self._is_clutter(folder / part) for part in reversed((path, *path.parents[:-1])))
        ]

    def _check_size(self, paths: list[Path]) -> None:
        sizes = (path.lstat().st_size for path in paths if os.path.lexists(path))
        if len(paths) > MOST_FILES or sum(sizes) > LARGEST_FOLDER:
            raise UserError(
                "source_too_large",
                f"{self._root} holds more than {LARGEST_FOLDER / 2**30:g} GiB or {MOST_FILES:,} files to "
                "copy. List its data folders in .gitignore, so that they are linked instead.",
            )

    def _note_change(self, path: Path, old: bytes | None, new: Path | None, mode: str = "") -> None:
        self.uncommitted.append(self._name(path))
        self.diff.add(self._name(path), old, new, mode)

    def _name(self, path: Path) -> str:
        return path.relative_to(self._root).as_posix()

    def _dest(self, path: Path) -> Path:
        return self._tree / self._name(path)

    def _new_directory(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch)) / "git"


def _is_own_file(path: Path) -> bool:
    """A file or a symlink, and not one that is reached through a symlink."""
    return (path.is_symlink() or path.is_file()) and os.path.realpath(path.parent) == str(path.parent)


def _never_checked_out(commit: Commit) -> set[str]:
    """Files that are absent though nobody deleted them: the checkout is sparse, or never finished."""
    index = commit.repository.git_dir / "index"
    if not index.is_file():
        return set(commit.files)
    own = commit.git.directory
    listing = git("--git-dir=.", "ls-files", "-z", "-t", cwd=own, env={"GIT_INDEX_FILE": str(index)})
    skipped = f"S {commit.prefix}/" if commit.prefix else "S "
    return {line.removeprefix(skipped) for line in split_paths(listing.stdout) if line.startswith(skipped)}
