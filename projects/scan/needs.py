"""The third-party packages that the code imports, and the CUDA builds that the project names."""

import re

from packaging.utils import canonicalize_name

from projects.data import Evidence, Location
from projects.scan.distributions import known_prefix, providers_of
from projects.scan.facts import Manifest, Package, SourceFile
from projects.scan.tree import Tree, evidence

_CUDA_TAG = re.compile(
    r"(?<![a-z])cu(\d{2,3})\b|(?:cudatoolkit|pytorch-cuda|cuda-version)[= ]{1,9}(\d+)\.(\d)", re.IGNORECASE
)


def imported_packages(files: dict[str, SourceFile], manifests: list[Manifest]) -> list[Package]:
    declared = {each.name for manifest in manifests for each in manifest.requirements}
    found: dict[str, Package] = {}
    for path, source in files.items():
        for each in source.imports:
            if each.origin != "third_party":
                continue
            # `from google import protobuf` names its distribution only with the imported name.
            module = known_prefix(".".join([each.module, *each.names[:1]])) or each.module.partition(".")[0]
            if module not in found:
                at = Location(path=path, line=each.line)
                found[module] = Package(module=module, distribution=_provider(module, declared), at=at)
    return sorted(found.values(), key=lambda package: package.module.lower())


def _provider(module: str, declared: set[str]) -> str | None:
    if known := providers_of(module):
        return known[0]
    name = canonicalize_name(module)
    return name if name in declared else None


def cuda_tags(tree: Tree, paths: list[str]) -> list[Evidence]:
    """Each tag once for each file. The text is the tag, such as `cu118`."""
    found: dict[tuple[str, str], Evidence] = {}
    for path in paths:
        for number, line in enumerate(tree.text(path).split("\n"), 1):
            for parts in _CUDA_TAG.findall(line):
                tag = "cu" + "".join(parts)
                found.setdefault((path, tag), evidence(tag, path, number))
    return list(found.values())
