"""Errors that name the versions themselves."""

import re
from collections.abc import Iterator

from packaging.utils import canonicalize_name

from jobs.diagnosis.case import Case
from jobs.diagnosis.causes.versions.blame import Blame, Side
from jobs.diagnosis.causes.versions.known import error_texts
from jobs.diagnosis.causes.versions.packages import library_of, provider, variant
from jobs.diagnosis.causes.versions.ranges import admits, overlap, short
from jobs.diagnosis.causes.versions.subject import subject_of
from jobs.diagnosis.causes.versions.wordings import wordings
from jobs.diagnosis.facts import Proof
from projects.scan.distributions import modules_of

_LONGEST = 4000
_CLAUSE = re.compile(r"([<>=!~]=?) *v?(\d[\d.]*\d|\d)")


def from_demands(case: Case) -> Iterator[Blame]:
    """ "X>=1.2 is required", in its many wordings."""
    for text, words in error_texts(case):
        for pattern in wordings().demands:
            for match in pattern.finditer(text[:_LONGEST]):
                if blame := _demand(case, text, match.groupdict(), words):
                    yield blame


def _demand(case: Case, text: str, said: dict[str, str | None], words: Proof) -> Blame | None:
    package = _distribution(case, said["name"] or "")
    clauses = [f"{sign}{version}" for sign, version in _CLAUSE.findall(said.get("range") or "")]
    clauses += [f"{sign}{said[end]}" for end, sign in (("least", ">="), ("below", "<")) if said.get(end)]
    if most := said.get("most"):
        clauses.append(f"<{_after(most)}")
    specifier = ",".join(clauses)
    if not package or admits(specifier, "0") is None:
        return None
    seen = next(filter(None, (pattern.search(text[:_LONGEST]) for pattern in wordings().found)), None)
    version = case.installed(package) or (seen["version"] if seen else None)
    # The same words ask for a package that is absent, which is another cause.
    if version is None and (case.machine.packages is not None or wordings().absence.search(text)):
        return None
    if admits(specifier, version):
        return None
    newer_would_do = overlap(specifier, f">{version}") if version else "<" not in specifier
    side: Side = "too_old" if newer_would_do else "too_new"
    named = Proof(text=f"The error itself asks for {package}{specifier}.", log_line=words.log_line)
    return Blame(package, side, specifier, [words, named])


def _after(version: str) -> str:
    """ "1.21 or less" takes in all of 1.21.x."""
    *head, last = version.split(".")
    return ".".join([*head, str(int(last) + 1)])


def from_removals(case: Case) -> Iterator[Blame]:
    """ "… was removed in v0.6.0"."""
    if not case.fault:
        return
    match = wordings().removal.search(case.fault.message[:_LONGEST])
    if not match:
        return
    subject = subject_of(case)
    raisers = [library_of(case, frame) for frame in reversed(case.fault.frames)]
    if package := _distribution(case, match["name"] or "") or next(filter(None, raisers), None):
        version = short(match["version"])
        named = Proof(text=f"The error itself dates the removal to {version}.", log_line=case.fault.log_line)
        api = subject.label if subject else None
        yield Blame(package, "too_new", f"<{version}", [case.fault_proof(), named], api=api)


def _distribution(case: Case, word: str) -> str | None:
    """The package that a word of a message names, if it names one."""
    name = str(canonicalize_name(word.strip(".")))
    name = wordings().names.get(name, name)
    if name == "python":
        return None
    if case.installed(name) or case.declarations(name) or modules_of(name):
        return variant(case, name)
    return provider(case, word)
