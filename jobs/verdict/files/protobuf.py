"""As much of the protocol buffer wire format as trackers' scalars need."""

from jobs.verdict.files.facts import UnreadableError

_VARINT, _DELIMITED = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}


class Message:
    def __init__(self, raw: bytes) -> None:
        self._integers: dict[int, int] = {}
        self._chunks: dict[int, list[bytes]] = {}
        at = 0
        while at < len(raw):
            key, at = _varint(raw, at)
            field, kind = key >> 3, key & 7
            if kind == _VARINT:
                self._integers[field], at = _varint(raw, at)
                continue
            size, at = _varint(raw, at) if kind == _DELIMITED else (_FIXED_SIZES.get(kind, len(raw)), at)
            if at + size > len(raw):
                raise UnreadableError
            self._chunks.setdefault(field, []).append(raw[at : at + size])
            at += size

    def integer(self, field: int) -> int:
        return self._integers.get(field, 0)

    def raw(self, field: int) -> bytes:
        return b"".join(self._chunks.get(field, []))

    def texts(self, field: int) -> tuple[str, ...]:
        return tuple(chunk.decode(errors="replace") for chunk in self._chunks.get(field, []))

    def message(self, field: int) -> "Message":
        return Message(self.raw(field))

    def messages(self, field: int) -> list["Message"]:
        return [Message(chunk) for chunk in self._chunks.get(field, [])]


def _varint(raw: bytes, start: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(raw[start : start + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, start + index + 1
    raise UnreadableError
