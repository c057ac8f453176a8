"""conda's way of naming a package and its version, put into the index's terms."""

import re
from fnmatch import fnmatchcase

from packaging.utils import canonicalize_name

from projects.data import Location
from projects.scan.knowledge import table
from projects.scan.manifests.collector import Collector

_SPEC = re.compile(r"(?:\S+::)?([\w.-]+)\s*(==?(?=[\d\s*]))?\s*(.*)")


def add_conda(spec: str, at: Location, into: Collector, raw: str | None = None) -> None:
    match = _SPEC.fullmatch(spec.strip())
    if not match:
        into.skip(raw or spec, at)
        return
    name, operator = canonicalize_name(match[1]), match[2]
    version, *build = re.split(r"(?<=[\w*])[= ]", re.sub(r"(?<=[<>=,]) ", "", match[3]), maxsplit=1)
    from_index = build in (["pypi_0"], ["<pip>"])
    if not from_index and _is_conda_only(name):
        return
    if version[:1].isdigit():
        # `=1.2` is a prefix to conda; with a build string, or all three parts, it names one release.
        exact = operator == "==" or build or version.count(".") >= 2
        version = f"=={version}" if exact and "*" not in version else f"=={version.rstrip('.*')}.*"
    index_name = name if from_index else table("distributions")["conda"].get(name, name)
    into.add(index_name + version.removeprefix("*"), at, raw or spec)


def _is_conda_only(name: str) -> bool:
    known = table("distributions")["conda_only"]
    if name in known["exceptions"].split():
        return False
    return name.startswith("-") or any(fnmatchcase(name, pattern) for pattern in known["patterns"].split())
