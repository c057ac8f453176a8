"""Where a path that a program could not find lies, or would lie, in the repository."""

import posixpath
import re
import tarfile
import zipfile
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath

from jobs.diagnosis.case import Case
from projects.scan.tree import Tree, folder_of, is_inside, join

_ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_MOST_ARCHIVES, _MOST_MEMBERS = 20, 20_000
# A tar file has no index, so listing it means reading it.
_LARGEST_TAR = 100_000_000


def posix(path: str) -> str:
    return posixpath.normpath(re.sub(r"\\+", "/", path))


def is_absolute(path: str) -> bool:
    return path.startswith(("/", "~")) or path[1:2] == ":"


@dataclass(frozen=True)
class Sought:
    """A path that was not found."""

    case: Case
    spelt: str

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.case.tree)

    @cached_property
    def path(self) -> str:
        return posix(self.spelt)

    @cached_property
    def frame_files(self) -> list[str]:
        frames = self.case.fault.frames if self.case.fault else []
        return [frame.file for frame in frames if frame.file]

    @cached_property
    def root(self) -> str | None:
        """The repository's folder on the machine that ran it."""
        for frame in self.case.fault.frames if self.case.fault else []:
            path = posix(frame.path)
            if frame.file and is_absolute(path) and path.endswith(f"/{frame.file}"):
                return path.removesuffix(f"/{frame.file}")
        return None

    @cached_property
    def place(self) -> str | None:
        """The path from the repository's root, if it lies in the repository."""
        if not is_absolute(self.path):
            place = join(self.case.cwd or ".", self.path)
            return place if is_inside(place) else None
        inside = self.root and self.path.startswith(f"{self.root}/")
        return self.path.removeprefix(f"{self.root}/") if inside else None

    def exists(self, place: str) -> bool:
        return place in self.tree or place in self.tree.folders

    def starting_folders(self) -> list[str]:
        """Where someone might sensibly start the code, likeliest first."""
        scripts = [*self.case.entry_files, *self.frame_files]
        readme = [command.cwd for command in self.case.scan.commands if command.script in scripts]
        above = [str(parent) for script in scripts for parent in PurePosixPath(script).parents]
        folders = dict.fromkeys([*readme, *above, ".", *self._launcher_folders])
        return [folder for folder in folders if folder != self.case.cwd]

    @cached_property
    def _launcher_folders(self) -> list[str]:
        """The folders whose shell scripts start the failing script by a path relative to themselves."""
        return [
            folder_of(path)
            for path in self.tree.sizes
            if path.endswith(".sh")
            for word in self.tree.text(path).split()
            if word.endswith(".py") and join(folder_of(path), word) in self.frame_files[:1]
        ]

    def found_from(self, path: str) -> str | None:
        """A folder from which the relative path leads somewhere."""
        # With no frame to go by, or for a path that climbs, any folder with code in it may be the one.
        with_code = (
            [folder_of(file) for file in self.case.scan.files]
            if path.startswith("../") or not self.frame_files
            else []
        )
        folders = [*self.starting_folders(), *(each for each in with_code if each != self.case.cwd)]
        return next((folder for folder in folders if self.exists(join(folder, path))), None)

    def same_ending(self) -> str | None:
        """The one file or folder that shares the longest ending with the path, whatever the letter case."""
        parts = [part for part in self.path.lower().split("/") if part not in ("", ".", "..")]
        entries = [*self.tree.sizes, *sorted(self.filled_folders)]
        for start in range(len(parts)):
            ending = "/" + "/".join(parts[start:])
            matches = [entry for entry in entries if f"/{entry}".lower().endswith(ending)]
            # A bare name elsewhere, such as another dataset's train.txt, is not the same file.
            whole = [entry for entry in matches if f"/{entry}".lower() == ending]
            if whole or (len(matches) == 1 and (start == 0 or start < len(parts) - 1)):
                return (whole or matches)[0]
        return None

    @cached_property
    def filled_folders(self) -> set[str]:
        """The folders that hold more than code and placeholders."""
        data = (path for path in self.tree.sizes if not re.search(r"(?i)(^|/)(\.|readme)|\.(py|sh)$", path))
        return {
            str(parent)
            for folder in set(map(folder_of, data))
            for parent in PurePosixPath(folder, "_").parents
        }

    def archive(self) -> str | None:
        """An archive of the repository that holds it."""
        name = posixpath.basename(self.path)
        packed = self.tree.by_name.get(f"{name}.gz".lower(), [])
        archives = [path for path in self.tree.sizes if path.lower().endswith(_ARCHIVES)][:_MOST_ARCHIVES]
        for path in archives:
            if any(name in member.split("/") for member in _members(self.tree.root / path)):
                return path
        return next(iter(packed), None)

    def maker(self) -> str | None:
        """Another script that writes it."""
        name = posixpath.basename(self.path)
        for path, file in self.case.scan.files.items():
            if path not in self.frame_files and any(posixpath.basename(each) == name for each in file.writes):
                return path
        return None


def _members(archive: Path) -> list[str]:
    try:
        if archive.suffix.lower() == ".zip":
            with zipfile.ZipFile(archive) as zipped:
                return zipped.namelist()[:_MOST_MEMBERS]
        if archive.stat().st_size > _LARGEST_TAR:
            return []
        with tarfile.open(archive) as packed:
            return [member.name for member in islice(packed, _MOST_MEMBERS)]
    except (OSError, EOFError, ValueError, zipfile.BadZipFile, tarfile.TarError):
        return []
