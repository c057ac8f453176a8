"""Checking a capsule, with no network and no database."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from audit.canonical import link_hash
from audit.errors import UserError
from audit.evidence import EvidenceFile
from jobs.capsules.container import LARGEST_CAPSULE, Container, fingerprint, open_container, refusal
from jobs.capsules.facts import EXCERPT, LOGS, RECORD, Excerpt, Link, Record
from projects.data import Data

PROVES = "Every byte is as the key's holder signed it, and the logs are those that their audit record names."
DOES_NOT_PROVE = (
    "That the run really gave this result, or that its code is safe: anyone can make a key, and its holder "
    "can sign anything. Get the fingerprint from the sender by another way, and run the capsule again."
)


class _Statement(Data):
    sequence: int
    run_id: int | None
    evidence: list[EvidenceFile]


@dataclass(frozen=True)
class Capsule:
    container: Container
    record: Record
    signer: str
    """The key's fingerprint."""
    entries: int


@contextmanager
def verified(path: Path, key: str | None = None) -> Iterator[Capsule]:
    """`key` is the fingerprint that the signer must have."""
    expected = None if key is None else _typed_fingerprint(key)
    try:
        if not path.is_file():
            raise UserError("capsule_not_found", f"There is no file {path}. Check the path.")
        if path.stat().st_size > LARGEST_CAPSULE:
            raise refusal("it is larger than 1 GiB")
        file = path.open("rb")
    except OSError as error:
        raise UserError("capsule_not_found", f"{path} can't be read ({error.strerror}). Check it.") from error
    with file:
        container = open_container(file)
        signer = fingerprint(container.manifest.public_key)
        if expected not in (None, signer):
            raise refusal(f"it was signed by the key {signer}, not by {expected}")
        record, entries = container.load(RECORD, Record), container.load(EXCERPT, Excerpt).entries
        _check_logs(container, record, _evidence_in(entries, record.run))
        yield Capsule(container, record, signer, len(entries))


def _typed_fingerprint(typed: str) -> str:
    digits = re.sub(r"[\s:-]", "", typed).lower()
    if not re.fullmatch("[0-9a-f]{32}", digits):
        raise UserError("bad_key", "A fingerprint has 32 hexadecimal digits. Copy the one that export shows.")
    return digits


def _evidence_in(entries: list[Link], run: int) -> dict[str, str]:
    """Digests by path. Other runs' entries are left out, so only neighbours can be seen to link."""
    digests: dict[str, str] = {}
    last_sequence, last_hash = -1, ""
    for entry in entries:
        try:
            stated = _Statement.model_validate_json(entry.canonical)
        except ValueError:
            raise refusal("an entry of its audit excerpt can't be read") from None
        linked = stated.sequence > last_sequence + 1 or entry.previous_hash == last_hash
        hashed = link_hash(entry.previous_hash, entry.canonical) == entry.hash
        if not (hashed and linked and stated.sequence > last_sequence and stated.run_id == run):
            raise refusal(f"its audit excerpt is broken at entry {stated.sequence}")
        digests |= {file.path: file.sha256 for file in stated.evidence}
        last_sequence, last_hash = stated.sequence, entry.hash
    if not entries:
        raise refusal("its audit excerpt is empty")
    return digests


def _check_logs(container: Container, record: Record, audited: dict[str, str]) -> None:
    logs = {name: each.sha256 for name, each in container.manifest.files.items() if name.startswith(LOGS)}
    for name in sorted(logs.keys() | record.logs.keys()):
        if name not in logs or logs[name] != audited.get(record.logs.get(name, "")):
            raise refusal(f"{name[:200]!r} is not the log that the audit record names")
    for path in sorted(audited.keys() - record.logs.values()):
        if path.startswith(f"runs/{record.run}/commands/"):
            raise refusal(f"it lacks the log {path[:200]!r}, which the audit record names")
