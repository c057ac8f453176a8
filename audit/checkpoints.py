"""Signed statements, kept outside the database, of how far the chain has got."""

import json
import tempfile
from pathlib import Path

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from django.conf import settings
from django.utils import timezone
from filelock import FileLock
from pydantic import BaseModel

from audit.canonical import FORMAT_VERSION, GENESIS_HASH
from audit.errors import UserError
from audit.keys import SigningKey, create_key, load_key, write_durably

CHECKPOINT_FILE = "checkpoint.json"
_LARGEST_EXPORT = 64 * 1024


class Checkpoint(BaseModel):
    version: int = FORMAT_VERSION
    sequence: int
    hash: str
    at: str
    public_key: str
    signature: str = ""

    def message(self) -> bytes:
        return f"runfix-checkpoint\n{self.version}\n{self.sequence}\n{self.hash}\n{self.at}\n".encode()

    def is_signed(self) -> bool:
        try:
            key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(self.public_key))
            key.verify(bytes.fromhex(self.signature), self.message())
        except (InvalidSignature, ValueError):
            return False
        return True


def audit_folder() -> Path:
    return Path(settings.RUNFIX_HOME) / "audit"


def begin_chain() -> None:
    """Make the key and the checkpoint of an empty chain, both or neither. Nothing lost is ever remade."""
    folder = audit_folder()
    if folder.exists():
        return
    draft = Path(tempfile.mkdtemp(prefix=".audit-", dir=folder.parent))
    _write(draft, create_key(draft), 0, GENESIS_HASH)
    draft.rename(folder)


def latest_checkpoint(key: SigningKey) -> Checkpoint | None:
    """None if the checkpoint is missing, damaged or not signed by `key`."""
    with _lock():
        return _read(key)


def advance(key: SigningKey, sequence: int, entry_hash: str) -> None:
    """Sign a committed entry. A missing checkpoint stays missing: a new one would hide a cut-off tail."""
    with _lock():
        latest = _read(key)
        if latest and latest.sequence < sequence:
            _write(audit_folder(), key, sequence, entry_hash)


def export_checkpoint() -> str:
    """The latest checkpoint, as JSON to keep on another machine."""
    key = load_key(audit_folder())
    latest = latest_checkpoint(key) if key else None
    if latest is None:
        raise UserError(
            "no_checkpoint",
            "There is no valid checkpoint to export. Either nothing has been recorded yet, "
            "or it was damaged: `runfix audit --verify` tells which.",
        )
    return latest.model_dump_json(indent=2) + "\n"


def read_exported(path: Path) -> Checkpoint:
    try:
        with path.open("rb") as file:
            # Given bytes, `json` sees through the BOM or UTF-16 that a shell's redirection may add.
            return Checkpoint.model_validate(json.loads(file.read(_LARGEST_EXPORT)))
    except OSError as error:
        message = f"The checkpoint {path} can't be read ({error.strerror}). Check the path."
    except (ValueError, RecursionError):
        message = f"{path} is not a RunFix checkpoint. Give a file just as it was exported."
    raise UserError("bad_checkpoint", message)


def _lock() -> FileLock:
    # Readers take it too, since Windows can't replace a file that is open.
    return FileLock(audit_folder() / "lock")


def _read(key: SigningKey) -> Checkpoint | None:
    try:
        checkpoint = Checkpoint.model_validate_json((audit_folder() / CHECKPOINT_FILE).read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    return checkpoint if checkpoint.public_key == key.public and checkpoint.is_signed() else None


def _write(folder: Path, key: SigningKey, sequence: int, entry_hash: str) -> None:
    at = timezone.now().isoformat()
    checkpoint = Checkpoint(sequence=sequence, hash=entry_hash, at=at, public_key=key.public)
    checkpoint.signature = key.sign(checkpoint.message())
    write_durably(folder / CHECKPOINT_FILE, checkpoint.model_dump_json())
