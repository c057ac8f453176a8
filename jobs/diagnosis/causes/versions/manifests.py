"""Installed versions against the manifests, and the manifests against each other."""

from collections.abc import Iterator
from itertools import combinations
from posixpath import dirname

from jobs.diagnosis.case import Case
from jobs.diagnosis.causes.versions.blame import Blame
from jobs.diagnosis.causes.versions.packages import (
    asked_for,
    declaration_proof,
    installed_proof,
    library_of,
    provider,
)
from jobs.diagnosis.causes.versions.ranges import admits, overlap
from jobs.diagnosis.causes.versions.wordings import wordings
from jobs.diagnosis.facts import Finding, Proof, Remedy
from projects.scan.facts import Declared


def foreseen_by_manifest(case: Case, blame: Blame) -> Finding | None:
    """If a manifest's line would have avoided the error, the cause is that it was not followed."""
    guessed = bool(blame.against)
    lines = asked_for(case, blame.package)
    right = [each for each in lines if guessed or overlap(each.specifier, blame.specifier)]
    for declared in right:
        rival = _rival(declared, lines)
        broken = _is_broken(case, declared)
        if rival and (broken or (rival not in right and not case.installed(blame.package))):
            return _disagreement(case, declared, rival, blame.evidence)
        if broken and not blame.binary:
            keeps = guessed or not blame.specifier or _within(declared.specifier, blame)
            specifier = declared.specifier if keeps else f"{declared.specifier},{blame.specifier}"
            return _unsatisfied(case, declared, specifier, blame.evidence)
    return None


def _within(specifier: str, blame: Blame) -> bool:
    opposites = {"<": ">=", "<=": ">", ">=": "<", ">": "<="}
    clauses = [(clause.rstrip("0123456789.*"), clause.lstrip("<>=")) for clause in blame.specifier.split(",")]
    return not any(overlap(specifier, opposites[sign] + end) for sign, end in clauses if sign in opposites)


def near_the_fault(case: Case) -> Iterator[Finding]:
    """A release that the project did not ask for, where an error of no other known kind came up."""
    fault = case.fault
    if not fault or fault.type not in wordings().version_faults or "No module named" in fault.message:
        return
    explained = any(sign.decisive and sign.signature.kinds for sign in case.signs)
    raisers = [library_of(case, frame) for frame in reversed(fault.frames)]
    source = case.scan.files.get(case.at.path) if case.at else None
    imported = [provider(case, each.module) for each in source.imports] if source else []
    for package in dict.fromkeys(filter(None, [*raisers, *imported])):
        doubts = [] if package in raisers else [f"The traceback does not pass through {package}."]
        if explained:
            doubts.append("The error's words suggest another cause.")
        evidence = [case.fault_proof()]
        for finding in _of_package(case, package, evidence):
            statement = f"{finding.statement} Whether that caused the {fault.type} is not known."
            against = [Proof(text=doubt) for doubt in doubts]
            yield finding.model_copy(update={"statement": statement, "against": against})


def at_odds(case: Case) -> Iterator[Finding]:
    declared = (each.name for manifest in case.scan.manifests for each in manifest.requirements)
    for package in dict.fromkeys(declared):
        lines = asked_for(case, package)
        pair = next((pair for pair in combinations(lines, 2) if _conflict(*pair)), None)
        yield from [_disagreement(case, *pair, [])] if pair else _of_package(case, package, [])


def _of_package(case: Case, package: str, evidence: list[Proof]) -> Iterator[Finding]:
    lines = asked_for(case, package)
    folders = {dirname(each.at.path) for each in lines if not _is_broken(case, each)}
    for declared in lines:
        # A manifest in another folder than one that is met describes another environment.
        if _is_broken(case, declared) and (not folders or dirname(declared.at.path) in folders):
            rival = _rival(declared, lines)
            if rival:
                yield _disagreement(case, declared, rival, evidence)
            else:
                yield _unsatisfied(case, declared, declared.specifier, evidence)
            return


def _is_broken(case: Case, declared: Declared) -> bool:
    return admits(declared.specifier, case.installed(declared.name)) is False


def _rival(declared: Declared, lines: list[Declared]) -> Declared | None:
    return next((each for each in lines if _conflict(declared, each)), None)


def _conflict(one: Declared, other: Declared) -> bool:
    alongside = one.at.path != other.at.path and dirname(one.at.path) == dirname(other.at.path)
    return alongside and not overlap(one.specifier, other.specifier)


def _unsatisfied(case: Case, declared: Declared, specifier: str, evidence: list[Proof]) -> Finding:
    package = declared.name
    return Finding(
        kind="version_constraint_unsatisfied",
        statement=f"{package} {case.installed(package)} is installed, "
        f"but {declared.at} asks for {package}{declared.specifier}.",
        advice=f"Install `{package}{specifier}`.",
        package=package,
        requirement=f"{package}{specifier}",
        remedy=Remedy(path=declared.at.path, at=case.at or declared.at),
        evidence=[*evidence, declaration_proof(declared), *installed_proof(case, package)],
    )


def _disagreement(case: Case, chosen: Declared, other: Declared, evidence: list[Proof]) -> Finding:
    package = chosen.name
    return Finding(
        kind="manifest_disagreement",
        statement=f"{chosen.at} asks for {package}{chosen.specifier} and {other.at} for "
        f"{package}{other.specifier}. No release meets both.",
        advice=f"Install `{package}{chosen.specifier}`, and change {other.at} to match {chosen.at.path}.",
        package=package,
        requirement=f"{package}{chosen.specifier}",
        remedy=Remedy(path=chosen.at.path, at=other.at),
        evidence=[
            *evidence,
            declaration_proof(chosen),
            declaration_proof(other),
            *installed_proof(case, package),
        ],
    )
