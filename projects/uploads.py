"""Archives and logs that people hand in."""

import hashlib
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

from audit.errors import UserError
from projects.home import Home

MAX_UPLOAD_BYTES = 500 * 2**20


def too_large() -> UserError:
    return UserError(
        "upload_too_large",
        f"The archive is over {MAX_UPLOAD_BYTES // 2**20} MiB. Unpack it on this machine and add the folder.",
    )


def store_upload(home: Home, name: str, chunks: Iterable[bytes]) -> Path:
    return keep(home, name, chunks, MAX_UPLOAD_BYTES, too_large())


def keep(home: Home, name: str, chunks: Iterable[bytes], limit: int, refusal: UserError) -> Path:
    """Store a file under the digest of its content, so that the same archive is the same project."""
    home.uploads.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=home.uploads) as scratch:
        received, digest = Path(scratch) / "upload", hashlib.sha256()
        with received.open("wb") as file:
            for chunk in chunks:
                digest.update(chunk)
                file.write(chunk)
                if file.tell() > limit:
                    raise refusal
        kept = home.uploads / digest.hexdigest()[:16] / _plain_name(name)
        kept.parent.mkdir(exist_ok=True)
        return received.replace(kept)


def _plain_name(name: str) -> str:
    last_part = re.split(r"[\\/]", name)[-1]
    return re.sub(r"[^\w.+-]+", "-", last_part)[-60:].lstrip(".") or "upload"
