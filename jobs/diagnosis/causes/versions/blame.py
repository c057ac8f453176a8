"""A package that must move, and how that is worded."""

from dataclasses import dataclass, field
from typing import Literal

from jobs.diagnosis.case import Case
from jobs.diagnosis.causes.versions.packages import asked_for, caller, declaration_proof, installed_proof
from jobs.diagnosis.causes.versions.ranges import admits, overlap, release_of
from jobs.diagnosis.facts import Finding, Proof, Remedy
from projects.data import Location

Side = Literal["too_new", "too_old"]


@dataclass(frozen=True)
class Blame:
    package: str
    side: Side
    specifier: str
    """The versions that would do. Empty when nothing tells."""
    evidence: list[Proof]
    against: list[Proof] = field(default_factory=list)
    api: str | None = None
    at: Location | None = None
    reason: str = ""
    """A sentence that says what changed."""
    binary: bool = False

    def fits(self, case: Case) -> bool:
        """A package that is already in the range that would do is not the cause."""
        installed = release_of(case.installed(self.package))
        return not (installed and self.specifier and admits(self.specifier, str(installed)))


def worded(case: Case, blame: Blame) -> Finding:
    package = blame.package
    requirement = f"{package}{blame.specifier}" if blame.specifier else None
    other = "an older" if blame.side == "too_new" else "a newer"
    advice = f"Install `{requirement}`." if requirement else f"Install {other} release of {package}."
    library = caller(case, case.fault, package) if case.fault else None
    evidence = [*blame.evidence, *installed_proof(case, package)]
    for declared in asked_for(case, package)[:1]:
        evidence.append(declaration_proof(declared))
        if not overlap(declared.specifier, blame.specifier):
            advice += f" Change {declared.at} to match."
    if library and blame.side == "too_new" and not asked_for(case, library):
        advice += f" A newer {library} may do instead."
    return Finding(
        kind="binary_incompatible" if blame.binary else f"dependency_{blame.side}",
        statement=f"{_statement(case, blame, library)} {blame.reason}".strip(),
        advice=advice,
        package=package,
        requirement=requirement,
        remedy=Remedy(name=blame.api, at=blame.at or case.at),
        evidence=evidence,
        against=blame.against,
    )


def _statement(case: Case, blame: Blame, library: str | None) -> str:
    version = case.installed(blame.package)
    unknown = f"The installed {blame.package}" if case.failure else f"A freshly installed {blame.package}"
    subject = f"{blame.package} {version}" if version else unknown
    user = f"{library} {case.installed(library) or ''}".strip() if library else "this code"
    if blame.binary:
        return f"{subject} does not fit the compiled code of {user if library else 'another package'}."
    at = blame.at or case.at
    where = f" at {at}" if at and not library else ""
    use = f", which uses `{blame.api}`" if blame.api else ""
    if blame.api and not (library or at):
        user, use = "the code", f" that uses `{blame.api}`"
    return f"{subject} is {blame.side.replace('_', ' ')} for {user}{use}{where}."
