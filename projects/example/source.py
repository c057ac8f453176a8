"""The example as a git repository, since `reproduced` needs a known commit."""

import shutil
from pathlib import Path

from filelock import FileLock

from projects.home import Home
from projects.sources.files import remove_tree
from projects.sources.git import checked, git

_FILES = Path(__file__).with_name("repository")
_AUTHOR = ("-c", "user.name=RunFix", "-c", "user.email=runfix@localhost")


def example_source(home: Home) -> Path:
    repository = home.root / "examples" / "fourier-spirals"
    repository.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(repository.with_suffix(".lock")):
        if not repository.exists():
            draft = repository.with_suffix(".draft")
            remove_tree(draft)
            shutil.copytree(_FILES, draft, ignore=shutil.ignore_patterns("__pycache__"))
            for step in (
                ("init", "--template=", "-b", "main"),
                ("add", "."),
                ("commit", "-m", "Add the example"),
            ):
                checked(git(*_AUTHOR, *step, cwd=draft))
            draft.rename(repository)
    return repository
