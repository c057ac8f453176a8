"""An environment that starts from conda-forge, for packages that the index does not have."""

from pathlib import Path

from audit.errors import UserError
from jobs.environments.facts import Recipe
from jobs.environments.knowledge import minor_of, name_of
from jobs.environments.workshop import Workshop, find_micromamba


def create_with_conda(recipe: Recipe, prefix: Path, workshop: Workshop) -> None:
    """The declared versions if conda-forge has them, else any that suit the Python."""
    names = [name_of(spec) for spec in recipe.conda]
    if not (micromamba := find_micromamba()):
        raise UserError(
            "micromamba_missing",
            f"{', '.join(names)} can only be had from conda-forge. Install micromamba, then run again.",
        )
    (prefix / "conda-meta").mkdir(parents=True)
    argv = [str(micromamba), "install", "-y", "-q", "--no-rc", "--always-copy", "-p", str(prefix)]
    argv += ["--override-channels", "-c", "conda-forge", f"python={minor_of(recipe.python)}", "pip"]
    # conda's binaries are built against a numpy, which the index's pin is about to replace.
    numpy = [f"numpy={minor_of(pin.partition('==')[2])}" for pin in recipe.pins if pin.startswith("numpy==")]
    choices = dict.fromkeys([(*recipe.conda, *numpy), (*names, *numpy), tuple(names)])
    if not any(workshop.show([*argv, *specs], prefix) for specs in choices):
        raise UserError(
            "build_failed",
            f"conda-forge could not supply {', '.join(names)} for Python {recipe.python}; the error is "
            "above. Choose another Python in the plan, or give an environment of your own.",
        )


def installed_from_conda(specs: list[str], prefix: Path) -> list[str]:
    """The exact versions that these specs got."""
    records = (path.stem.rsplit("-", 2) for path in prefix.glob("conda-meta/*.json"))
    versions = {name: version for name, version, _ in records}
    return [f"{name}=={versions[name]}" if (name := name_of(spec)) in versions else spec for spec in specs]
