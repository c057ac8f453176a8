"""From a manifest and the code's imports to the requirements that will be installed."""

import sys
from collections.abc import Collection
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from audit.errors import UserError
from jobs.environments.facts import Wanted, Wishes
from jobs.environments.knowledge import exact_version, known, name_of
from jobs.environments.resolver import Answer
from jobs.environments.usage import Usage
from jobs.environments.wishes import parse_requirement, wished_requirements
from projects.data import Evidence
from projects.scan.distributions import modules_of, providers_of
from projects.scan.facts import Declared, Manifest


@dataclass
class Selection:
    """The requirements so far, and how they depart from what the repository declares."""

    manifest: Manifest | None = None
    wanted: list[Wanted] = field(default_factory=list)
    deviations: list[Evidence] = field(default_factory=list)
    fixed: set[str] = field(default_factory=set)
    """Packages whose requirement was wished for: the others give way to them."""

    @property
    def index_lines(self) -> list[str]:
        """All but URLs, which are not opened before approval."""
        return [wanted.line for wanted in self.wanted if wanted.trust != "url"]

    def change(self, name: str, line: str | None, why: str) -> None:
        """Replace a package's requirement, or with no line leave it out."""
        for old in [wanted for wanted in self.wanted if name_of(wanted.line) == name and wanted.line != line]:
            place = self.wanted.index(old)
            self.wanted[place : place + 1] = [old.model_copy(update={"line": line})] if line else []
            outcome = f"becomes {line}" if line else "is left out"
            self.deviations.append(Evidence(text=f"{old.line} {outcome}: {why}.", at=old.evidence.at))

    def impose(self, wishes: Wishes) -> None:
        for name in map(canonicalize_name, wishes.without):
            self.change(name, None, "that was asked for")
        for wanted in wished_requirements(wishes.overrides):
            name = name_of(wanted.line)
            rivals = [each for each in self.wanted if _is_among(name, [name_of(each.line)])]
            self.wanted = [*(each for each in self.wanted if each not in rivals), wanted]
            self.fixed.add(name)
            what = f"replaces {rivals[0].line}" if rivals else "is added"
            at = rivals[0].evidence.at if rivals else None
            self.deviations.append(Evidence(text=f"{wanted.line} {what}: that was asked for.", at=at))

    def mend(self, problem: Answer) -> bool:
        """Make the smallest change that the resolver's complaint allows. False if there is none."""
        pinned = {name_of(line) for line in self.index_lines if exact_version(line)}
        pinned -= self.fixed
        if self.fixed & problem.blamed and (rivals := problem.blamed & pinned):
            self.change(min(rivals), min(rivals), "it conflicts with what was asked for")
            return True
        absent = problem.absent_releases & pinned
        for name in sorted(absent):
            self.change(name, name, "the index does not have that release")
        return bool(absent) or self.leave_out_optional(problem)

    def leave_out_optional(self, problem: Answer) -> bool:
        spare = problem.blamed & {name_of(wanted.line) for wanted in self.wanted if wanted.optional}
        for name in sorted(spare):
            self.change(name, None, "it can't be had with the rest, and the entry point does not import it")
        return bool(spare)


def select(manifest: Manifest | None, readme: Manifest | None, usage: Usage, gpu: bool) -> Selection:
    selection = Selection(manifest)
    for declared in manifest.requirements if manifest else []:
        _add_declared(selection, declared, usage, gpu)
    present = {name_of(wanted.line) for wanted in selection.wanted}
    for name, wanted in usage.imported.items():
        if not _is_among(name, present):
            selection.wanted.append(wanted)
            if manifest:
                text = f"{name} is added: the code imports it, and {manifest.path} does not list it."
                selection.deviations.append(Evidence(text=text, at=wanted.evidence.at))
    if readme and manifest and readme is not manifest and not any(map(exact_version, selection.index_lines)):
        _take_readme_versions(selection, select(readme, None, usage, gpu))
    _cap_by_markers(selection, usage)
    return selection


def _add_declared(selection: Selection, declared: Declared, usage: Usage, gpu: bool) -> None:
    written = declared.name + declared.specifier

    def depart(what: str) -> None:
        selection.deviations.append(Evidence(text=f"{written} {what}.", at=declared.at))

    if why := _why_not_installed(declared, usage):
        depart(f"is left out: {why}")
        return
    try:
        requirement = _as_requirement(declared)
    except UserError:
        depart("is left out: it is not a valid requirement")
        return
    for why in _corrections(requirement, declared, gpu):
        depart(f"becomes {requirement}: {why}")
    evidence = Evidence(text=f"{declared.at.path} lists {written}.", at=declared.at)
    optional = not _is_among(requirement.name, usage.mentioned)
    selection.wanted.append(
        Wanted(
            line=str(requirement),
            evidence=evidence,
            trust="url" if requirement.url else "known",
            optional=optional,
        )
    )


def _why_not_installed(declared: Declared, usage: Usage) -> str | None:
    name, facts = declared.name, known()
    if name in {canonicalize_name(own) for own in usage.own_modules} and name not in facts.heavy:
        return "it is the repository's own code"
    if name.replace("-", "_") in sys.stdlib_module_names and name not in facts.backports:
        return "it is part of Python"
    if any(fnmatchcase(name, pattern) for pattern in facts.system):
        return "it belongs to the system or to conda"
    if facts.platform_only.get(name, sys.platform) != sys.platform:
        return "it is for another platform"
    return None


def _as_requirement(declared: Declared) -> Requirement:
    extras = f"[{','.join(declared.extras)}]" if declared.extras else ""
    remote = declared.url and "://" in declared.url and "file:" not in declared.url
    version = f" @ {declared.url}" if remote else declared.specifier
    return parse_requirement(
        f"{declared.name}{extras}{version}" + (f" ; {declared.marker}" if declared.marker else "")
    )


def _corrections(requirement: Requirement, declared: Declared, gpu: bool) -> list[str]:
    """Corrects the requirement in place, and gives the reasons."""
    facts, reasons = known(), []
    if declared.url and not requirement.url:
        reasons.append("that path is on the author's machine")
    if declared.name in facts.meant:
        requirement.name = facts.meant[declared.name]
        if (exact_version(str(requirement)) or "").startswith("0.0"):
            requirement.specifier = SpecifierSet()
        reasons.append("that is the package's real name")
    if not gpu and declared.name in facts.cpu_build:
        requirement.name = facts.cpu_build[declared.name]
        reasons.append("this machine has no GPU")
    if "+" in (pin := exact_version(str(requirement)) or ""):
        requirement.specifier = SpecifierSet(f"=={pin.partition('+')[0]}")
        reasons.append("a tagged build comes from a special index" if gpu else "this machine has no GPU")
    if declared.name in facts.backports and not requirement.marker:
        since = facts.backports[declared.name]
        requirement.marker = Requirement(f"x; python_version < '{since}'").marker
        reasons.append(f"it is part of Python from {since} on")
    return reasons


def _take_readme_versions(selection: Selection, readme: Selection) -> None:
    versions = {name_of(wanted.line): wanted for wanted in readme.wanted if exact_version(wanted.line)}
    for line in selection.index_lines:
        if line in versions:
            selection.change(line, versions[line].line, f"{versions[line].evidence.at} names that version")


def _cap_by_markers(selection: Selection, usage: Usage) -> None:
    for marker, use in usage.markers:
        for requirement in map(Requirement, selection.index_lines):
            open_ended = all(each.operator in (">", ">=", "!=") for each in requirement.specifier)
            if open_ended and _is_among(requirement.name, [marker.package]):
                requirement.specifier &= f"<{marker.below}"
                selection.change(
                    requirement.name, str(requirement), f"{use.at} uses what that release removed"
                )


def _is_among(name: str, others: Collection[str]) -> bool:
    """Distributions that supply the same import, such as tensorflow and tensorflow-gpu, count as one."""
    rivals = {rival for module in modules_of(name) for rival in providers_of(module)}
    return not {name, *rivals}.isdisjoint(others)
