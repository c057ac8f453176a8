"""A package that is missing, or is not the one that can work here."""

import re
from collections.abc import Iterator

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from jobs.environments.knowledge import name_of
from jobs.repair.environment.changes import Change, swapping
from jobs.repair.situation import Situation

_MISSING = ("module_declared_missing", "module_missing_undeclared", "declared_package_not_installed")
# Later releases have no `pkg_resources`, which is what running code wants of it.
_SETUPTOOLS = "setuptools<81"
_DESKTOP_LIBRARY = re.compile(r"lib(?:GL|EGL|glib|gthread|SM|ICE|X|xcb|Qt)")
_OPENCV_FOR_DESKTOPS = ("opencv-python", "opencv-contrib-python")


def install_missing_package(situation: Situation) -> Iterator[Change]:
    cause = situation.caused_by(*_MISSING)
    if not (cause and cause.confirmed and cause.requirement):
        return
    name = name_of(cause.requirement)
    lines = [_SETUPTOOLS if cause.requirement == "setuptools" else cause.requirement]
    if Requirement(cause.requirement).specifier:
        lines.append(name)
    for line in lines:
        yield Change(f"Installed {line}, which was missing.", swapping(situation, [line]))


def replace_wrong_package(situation: Situation) -> Iterator[Change]:
    cause = situation.caused_by("wrong_package")
    if cause and cause.confirmed and cause.requirement and cause.remedy.name:
        wrong = canonicalize_name(cause.remedy.name)
        summary = f"Installed {cause.requirement} in place of {wrong}."
        yield Change(summary, swapping(situation, [cause.requirement], [wrong]))


def use_headless_opencv(situation: Situation) -> Iterator[Change]:
    cause = situation.caused_by("system_library_missing")
    if not (cause and _DESKTOP_LIBRARY.match(cause.remedy.name or "")):
        return
    desktop = {name: version for name in _OPENCV_FOR_DESKTOPS if (version := situation.case.installed(name))}
    same_release = [f"{name}-headless=={version}" for name, version in desktop.items()]
    any_release = [f"{name}-headless" for name in desktop]
    for lines in (same_release, any_release) if desktop else ():
        summary = f"Installed {' and '.join(lines)}, since the desktop's libraries are not here."
        yield Change(summary, swapping(situation, lines, desktop))


def follow_other_manifest(situation: Situation) -> Iterator[Change]:
    """With any evidence against the other manifest, the choice is a person's."""
    cause = situation.caused_by("manifest_disagreement")
    if cause and cause.remedy.path and not cause.against:
        summary = f"Followed {cause.remedy.path}, whose {cause.requirement} fits the code."
        yield Change(summary, {"manifest": cause.remedy.path})
