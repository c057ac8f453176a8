"""Applying a patch so that it can always be taken back."""

import hashlib
import shutil
import uuid
from pathlib import Path

from filelock import FileLock

from audit.errors import UserError
from jobs.repair.patches.facts import FileRecord, Transaction
from jobs.repair.patches.gates import content_of, rehearse


def apply_patch(root: Path, diff: bytes, store: Path, python: str | None = None) -> Transaction:
    """`store` holds the project's lock, and each transaction's record and backups."""
    store.mkdir(parents=True, exist_ok=True)
    with FileLock(store / "lock"):
        report, after = rehearse(root, diff, python)
        if not report.ok:
            raise UserError("patch_refused", report.refusal)
        before = {path: content_of(root / path) for path in after}
        files = [
            FileRecord(path=path, before=_digest(before[path]), after=_digest(after[path])) for path in after
        ]
        transaction = Transaction(id=uuid.uuid4().hex[:12], root=str(root), status="applying", files=files)
        folder = store / transaction.id
        for content in before.values():
            if content is not None:
                _replace(folder / hashlib.sha256(content).hexdigest(), content)
        _replace(folder / "transaction.json", transaction.model_dump_json().encode())
        for path, content in after.items():
            _replace(root / path, content)
        transaction = transaction.model_copy(update={"status": "applied"})
        _replace(folder / "transaction.json", transaction.model_dump_json().encode())
    return transaction


def _digest(content: bytes | None) -> str | None:
    return None if content is None else hashlib.sha256(content).hexdigest()


def _replace(path: Path, content: bytes | None) -> None:
    if content is None:
        path.unlink(missing_ok=True)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.runfix-draft")
    draft.write_bytes(content)
    if path.exists():
        shutil.copymode(path, draft)
    draft.replace(path)
