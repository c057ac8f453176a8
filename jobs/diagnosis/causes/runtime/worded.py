"""Causes that a log's words settle, weighed against what the repository and the machine show."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from jobs.diagnosis.case import Case
from jobs.diagnosis.causes.runtime.arguments import declared, misspelt
from jobs.diagnosis.causes.runtime.credentials import demanded_variable
from jobs.diagnosis.causes.runtime.signs import FAMILY, fatal, raised_through, seen, stopped_run, went_on
from jobs.diagnosis.causes.runtime.source import proof_of
from jobs.diagnosis.facts import Finding, Proof, Remedy
from jobs.diagnosis.signatures import Sign

_ADVISED_VARIABLE = re.compile(r"(?i:set|setting) `([A-Z][A-Z0-9_]+)`")
_LOADS_WEIGHTS = r"load_state_dict|load_weights|set_weights|load_checkpoint|saver\.restore|_load_pretrained"
_STARTS_WORKERS = r"multiprocessing|concurrent[/\\]futures|joblib|dataloader\.py"

Weigher = Callable[[Case, Sign, Finding], Finding | None]


def worded_causes(case: Case) -> Iterator[Finding]:
    """One finding for each kind, from its most specific sign."""
    told = set()
    for sign in case.signs:
        if not (sign.signature.id.startswith(FAMILY) and sign.signature.statement):
            continue
        kind = sign.signature.kinds[0]
        if kind in told or (doubts := _doubts(case, sign)) is None:
            continue
        finding = _finding(case, sign, kind, doubts)
        weighed = _WEIGHERS[kind](case, sign, finding) if kind in _WEIGHERS else finding
        if weighed:
            told.add(kind)
            yield weighed


def _doubts(case: Case, sign: Sign) -> list[Proof] | None:
    """None when the sign is noise."""
    assert case.failure
    if stopped_run(case, sign):
        return went_on(case, sign)
    if sign.signature.kinds[0] in ("network_required", "credentials_required") and _failed_fetch(case):
        return []
    if sign.signature.id == FAMILY + "job_memory":
        return []
    # Only what came later can have been fatal: an earlier error of the chain was caught.
    if case.fault and sign.log_line > case.fault.log_line:
        if any(each.log_line == sign.log_line for each in case.failure.related):
            return [Proof(text=f"{case.fault.type} came first.", log_line=case.fault.log_line)]
    return None


def _failed_fetch(case: Case) -> Sign | None:
    sign = seen(case, "fetch_failed")
    return sign if sign and sign.decisive else None


def _finding(case: Case, sign: Sign, kind: str, doubts: list[Proof]) -> Finding:
    groups = sign.match.groupdict()
    variable = _ADVISED_VARIABLE.search(sign.signature.advice)
    alike = {each.log_line: each.proof for each in case.signs if kind in each.signature.kinds}
    evidence = [sign.proof, *(proof for line, proof in alike.items() if line != sign.log_line)]
    if case.at and case.own_frame and sign.decisive:
        evidence.append(Proof(text=f"It stopped at {case.at}.", at=case.at, log_line=case.own_frame.log_line))
    return Finding(
        kind=kind,
        statement=sign.signature.statement.format(**groups),
        advice=sign.signature.advice.format(**groups),
        remedy=Remedy(
            name=variable[1] if variable else groups.get("name"), path=groups.get("path"), at=case.at
        ),
        evidence=evidence,
        against=doubts,
    )


def _amended(finding: Finding, *support: Proof, doubt: str | None = None, **changes: Any) -> Finding:
    against = [*finding.against, Proof(text=doubt)] if doubt else finding.against
    return finding.model_copy(
        update={"evidence": [*finding.evidence, *support], "against": against, **changes}
    )


def _memory(case: Case, sign: Sign, finding: Finding) -> Finding | None:
    if sign.signature.id == FAMILY + "killed" and seen(case, "killed_otherwise"):
        return None
    if sign.signature.id == FAMILY + "gpu_memory":
        cards = [card for card in case.machine.gpus or [] if card.memory_mb][:1]
        return _amended(
            finding, *(Proof(text=f"The {card.name} has {card.memory_mb} MiB.") for card in cards)
        )
    return finding


def _disk(case: Case, sign: Sign, finding: Finding) -> Finding | None:
    return None if fatal(case, "shared_memory") else finding


def _permission(case: Case, sign: Sign, finding: Finding) -> Finding | None:
    if fatal(case, "wandb_key", "aws_key", "gated_model"):
        return None
    if "used by another process" in sign.match.string:
        return _amended(finding, doubt="Another process holds the file open, so permissions may be in order.")
    return finding


def _network(case: Case, sign: Sign, finding: Finding) -> Finding | None:
    if fatal(case, "gated_model", "unauthorised", "wrong_world"):
        return None
    if re.search(r"localhost|127\.0\.0\.1", sign.match.string):
        return _amended(
            finding, doubt="The address is on this machine, so a local server may not be running."
        )
    if sign.signature.id == FAMILY + "dead_link":
        return _amended(finding, doubt="The server answered, so the network itself works.")
    downloads = [proof_of(each) for file in case.files.values() for each in file.downloads][:1]
    failed = _failed_fetch(case)
    return _amended(
        finding, *downloads, *([failed.proof] if failed and failed.log_line != sign.log_line else [])
    )


def _credentials(case: Case, sign: Sign, finding: Finding) -> Finding | None:
    if sign.signature.id == FAMILY + "unauthorised" and any(demanded_variable(case)):
        return None
    if "Repository Not Found" in sign.match.string:
        return _amended(finding, doubt="The hub gives the same answer for a name that does not exist.")
    return finding


def _arguments(case: Case, sign: Sign, finding: Finding) -> Finding | None:
    if fatal(case, "local_rank_flag"):
        return None
    name = finding.remedy.name or ""
    if sign.signature.id == FAMILY + "unknown_flag":
        return _amended(finding, *found[1], advice=found[0]) if (found := misspelt(case, name)) else finding
    if not (argument := declared(case).get(name)):
        return finding
    advice = f"Give `{name}` one of: {', '.join(argument.choices)}." if argument.choices else finding.advice
    return _amended(
        finding, Proof(text=f"`{name}` is declared at {argument.at}.", at=argument.at), advice=advice
    )


def _encoding(case: Case, sign: Sign, finding: Finding) -> Finding | None:
    if "'ascii' codec can't decode" in sign.match.string and raised_through(
        case, r"(?i)pickle|\b(?:pkl|torch|np)\.load"
    ):
        return _amended(
            finding,
            statement="A pickle written by Python 2 holds bytes that Python 3 reads as ASCII.",
            advice="Pass `encoding='latin1'` to the call that loads it.",
            remedy=Remedy(at=case.at),
        )
    if re.search(r"byte 0x(?:80|89|8b|93) in position [01]:", sign.match.string):
        return _amended(finding, doubt="The file starts like a binary one, so it may be the wrong file.")
    return finding


def _shapes(case: Case, sign: Sign, finding: Finding) -> Finding | None:
    if raised_through(case, _LOADS_WEIGHTS) or "checkpoint" in sign.match.string:
        return None
    if re.search(r"of size 0\b|\(0,\)|array=\[\]", sign.match.string):
        return _amended(finding, doubt="The array is empty, so its data may not have been found.")
    where = f"At {case.at}, an" if case.at else "An"
    return _amended(finding, statement=finding.statement.replace("An", where, 1))


def _workers(case: Case, sign: Sign, finding: Finding) -> Finding | None:
    if sign.signature.id == FAMILY + "unpicklable" and not raised_through(case, _STARTS_WORKERS):
        return None
    script = next((frame.file for frame in (case.fault.frames if case.fault else []) if frame.file), None)
    if sign.signature.id == FAMILY + "no_main_guard" and script in case.scan.files:
        if case.scan.files[script].main_guard is None:
            return _amended(finding, Proof(text=f"{script} has no check of `__name__`.", at=case.at))
    return finding


_WEIGHERS: dict[str, Weigher] = {
    "out_of_memory": _memory,
    "disk_full": _disk,
    "permission_denied": _permission,
    "network_required": _network,
    "credentials_required": _credentials,
    "bad_arguments": _arguments,
    "encoding_error": _encoding,
    "shape_mismatch": _shapes,
    "multiprocessing_start": _workers,
}


def silent_kill(case: Case) -> Iterator[Finding]:
    """A process that RunFix ran has no shell to print "Killed" for it."""
    if (
        case.failure
        and case.failure.signal == 9
        and not case.fault
        and not seen(case, "killed", "killed_otherwise")
    ):
        yield Finding(
            kind="out_of_memory",
            statement="The process was ended by signal 9, as happens when memory runs out.",
            advice="Run it with more memory or fewer workers.",
            evidence=[Proof(text="It ended by signal 9, with no exception.")],
            against=[Proof(text="Nothing says who sent the signal.")],
        )
