"""An API that a library has only beside another package, so that no other release would help."""

from collections.abc import Iterator

from jobs.diagnosis.case import Case
from jobs.diagnosis.causes.versions.packages import variant
from jobs.diagnosis.causes.versions.subject import subject_of
from jobs.diagnosis.facts import Finding, Proof, Remedy
from jobs.environments.knowledge import companion_of


def absent_companion(case: Case) -> Iterator[Finding]:
    subject = subject_of(case)
    for api in subject.names[:1] if subject and case.machine.packages else []:
        package = companion_of(api)
        if package and not case.installed(variant(case, package)):
            yield Finding(
                kind="module_declared_missing" if case.declarations(package) else "module_missing_undeclared",
                statement=f"`{api}` exists only where {package} is installed, and it is not.",
                advice=f"Install `{package}`.",
                package=package,
                requirement=package,
                remedy=Remedy(name=api, at=case.at),
                evidence=[case.fault_proof(), Proof(text=f"{package} is not among the installed packages.")],
            )
