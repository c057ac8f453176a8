"""The installation's signing key. It lives outside the database."""

import hashlib
import os
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

KEY_FILE = "signing.key"


class SigningKey:
    def __init__(self, secret: bytes) -> None:
        self._private = Ed25519PrivateKey.from_private_bytes(secret)
        self._sealer = hashlib.blake2s(key=secret, person=b"seal")
        self.public = self._private.public_key().public_bytes_raw().hex()

    def sign(self, message: bytes) -> str:
        return self._private.sign(message).hex()

    def seal(self, entry_hash: str) -> str:
        """Unlike a signature, a seal is cheap enough to check on every entry."""
        sealer = self._sealer.copy()
        sealer.update(entry_hash.encode())
        return sealer.hexdigest()


def create_key(folder: Path) -> SigningKey:
    secret = Ed25519PrivateKey.generate().private_bytes_raw()
    write_durably(folder / KEY_FILE, secret.hex())
    return SigningKey(secret)


def load_key(folder: Path) -> SigningKey | None:
    """None if the key is missing or damaged."""
    try:
        return SigningKey(bytes.fromhex((folder / KEY_FILE).read_text(encoding="ascii")))
    except (FileNotFoundError, ValueError):
        return None


def write_durably(path: Path, text: str) -> None:
    """Replace a private file in one step, so that a crash leaves the old text or the new."""
    draft = path.with_suffix(".draft")
    draft.touch(mode=0o600)
    with draft.open("w", encoding="ascii") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
