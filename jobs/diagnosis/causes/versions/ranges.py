"""Versions and specifiers as found in the wild, where either may be unreadable."""

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version


def release_of(version: str | None) -> Version | None:
    """`2.0.0rc1+cu118` has the API of 2.0.0."""
    try:
        return Version(Version(version or "").base_version)
    except InvalidVersion:
        return None


def admits(specifier: str, version: str | None) -> bool | None:
    """None when it can't be told. Build tags such as `+cu118` are left out of it."""
    wanted = _specifiers(specifier)
    if wanted is None or version is None or release_of(version) is None:
        return None
    return wanted.contains(Version(version).public, prereleases=True)


def overlap(*specifiers: str) -> bool:
    """Whether some version meets them all. Every range starts at, or just after, a version that is named."""
    wanted = _specifiers(",".join(specifiers))
    if wanted is None:
        return True
    named = [each.version.removesuffix(".*") for each in wanted]
    after = [f"{release}.0.0.1" for release in map(release_of, named) if release]
    return any(admits(str(wanted), version) for version in ["0", *named, *after])


def pins_exactly(specifier: str) -> bool:
    return any(each.operator in ("==", "===", "~=") for each in _specifiers(specifier) or ())


def short(version: str) -> str:
    """`1.24.0` as people write it in a bound: `1.24`."""
    return version.removesuffix(".0") if version.count(".") == 2 else version


def _specifiers(text: str) -> SpecifierSet | None:
    try:
        return SpecifierSet(",".join(part.partition("+")[0] for part in text.split(",")))
    except InvalidSpecifier:
        return None
