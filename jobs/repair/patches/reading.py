"""A unified diff, however it was saved, as one section for each file."""

import codecs
import os
import re
from collections import deque
from dataclasses import dataclass, field
from io import BytesIO

from projects.text import detect_encoding

LARGEST_PATCH = 2 * 2**20
MOST_FILES = 1000

_HUNK = re.compile(rb"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
_QUOTED = rb'"(?:[^"\\]|\\.)*"'
_GIT_FIELD = re.compile(
    rb"(old mode|new mode|new file mode|deleted file mode|(?:rename|copy) (?:from|to)"
    rb"|index \S+|(?:dis)?similarity index) ?(.*)"
)
_BINARY = (b"GIT binary patch", b"Binary files ")
_NO_FILE = "/dev/null"


class Unreadable(Exception):
    """The message says why the text is not a patch."""


@dataclass
class Hunk:
    header: bytes
    start: int
    lines: list[bytes]


@dataclass
class Section:
    old: str | None
    """None for a new file."""
    new: str | None
    """None for a deleted one."""
    names: list[str]
    """Every path that its headers mention."""
    fields: dict[str, str] = field(default_factory=dict)
    """Git's extended headers, such as `new mode`."""
    binary: bool = False
    hunks: list[Hunk] = field(default_factory=list)


def read_patch(saved: bytes) -> list[Section]:
    """Text between sections, such as a mail's headers, is skipped, as git skips it."""
    if len(saved) > LARGEST_PATCH:
        raise Unreadable(f"It is larger than {LARGEST_PATCH // 2**20} MiB. Split it up.")
    lines, sections = deque(BytesIO(as_written(saved))), []
    while lines:
        if lines[0].startswith(b"diff --git ") or _at_names(lines):
            sections.append(_section(lines))
        elif (skipped := lines.popleft()).startswith(_BINARY):
            sections.append(Section(None, None, [], binary=True))
        elif _HUNK.match(skipped):
            raise Unreadable("A hunk belongs to no file. Make the patch again with `git diff`.")
    if not sections:
        raise Unreadable("It is not a unified diff. Make one with `git diff` or `diff -u`.")
    if len(sections) > MOST_FILES:
        raise Unreadable(f"It changes more than {MOST_FILES} files. Split it up.")
    return sections


def paths_in(sections: list[Section]) -> list[str]:
    return list(dict.fromkeys(path for each in sections for path in (each.old, each.new) if path))


def as_written(saved: bytes) -> bytes:
    """Undo what an editor or a shell did to the whole file. A CR on content lines alone is the source's."""
    encoding = detect_encoding(saved)
    if encoding.startswith(("utf-16", "utf-32")):
        saved = saved.decode(encoding, "replace").encode()
    saved = saved.removeprefix(codecs.BOM_UTF8)
    if re.search(rb"^(@@ -[\d, +]+@@|diff --git [^\r\n]*|\+\+\+ b/[^\r\n]*)\r$", saved, re.M) or (
        saved.count(b"\r\n") == saved.count(b"\n")
    ):
        saved = saved.replace(b"\r\n", b"\n")
    return saved if saved.endswith(b"\n") else saved + b"\n"


def _at_names(lines: deque[bytes]) -> bool:
    return len(lines) > 1 and lines[0].startswith(b"--- ") and lines[1].startswith(b"+++ ")


def _section(lines: deque[bytes]) -> Section:
    titled: list[str] = []
    fields: dict[str, str] = {}
    if lines[0].startswith(b"diff --git "):
        titled = _title_names(lines.popleft().removeprefix(b"diff --git ").rstrip(b"\r\n"))
        while lines and (found := _GIT_FIELD.match(lines[0])):
            fields[found[1].decode("latin-1")] = _name(found[2])
            lines.popleft()
    binary = bool(lines) and lines[0].startswith(_BINARY)
    marked = [_name(lines.popleft()[4:]) for _ in range(2 * _at_names(lines))]
    section = _located(titled, marked, fields)
    section.binary = binary
    while lines and (header := _HUNK.match(lines[0])):
        lines.popleft()
        section.hunks.append(_hunk(header, lines))
    if not (section.hunks or binary or fields) or (marked and not section.hunks):
        raise Unreadable(f"It names {section.new or section.old} but holds no change. It may be cut short.")
    return section


def _located(titled: list[str], marked: list[str], fields: dict[str, str]) -> Section:
    spelt = [name for name in [*titled, *marked] if name != _NO_FILE]
    if not spelt:
        raise Unreadable("A section names no file. Make the patch again with `git diff`.")
    prefixed = _has_prefixes(titled or spelt, by_git=bool(titled))
    paths = [name.partition("/")[2] if prefixed else name for name in spelt]
    # Two names without a rename, as in `diff -u train.py.orig train.py`, mean the second.
    old = fields.get("rename from") or fields.get("copy from") or paths[-1]
    new = fields.get("rename to") or fields.get("copy to") or paths[-1]
    created = "new file mode" in fields or marked[:1] == [_NO_FILE]
    deleted = "deleted file mode" in fields or marked[1:] == [_NO_FILE]
    names = [*paths, old, new, *spelt]
    return Section(None if created else _tidy(old), None if deleted else _tidy(new), names, fields)


def _has_prefixes(names: list[str], by_git: bool) -> bool:
    heads, slashes, tails = zip(*(name.partition("/") for name in names), strict=True)
    if not all(slashes) or (by_git and len(set(names)) == 1):
        return False
    return set(heads) <= {"a", "b"} or (len(set(heads)) == 2 and len(set(tails)) == 1)


def _tidy(path: str) -> str:
    return "/".join(part for part in re.split(r"[/\\]", path) if part not in ("", "."))


def _title_names(title: bytes) -> list[str]:
    """Unquoted names may hold spaces. They are then equally long, or told apart by `b/`."""
    middle = len(title) // 2
    if quoted := re.fullmatch(rb"(%s) (.+)" % _QUOTED, title) or re.fullmatch(rb'([^"]+) (".+")', title):
        return [_name(quoted[1]), _name(quoted[2])]
    if title[middle : middle + 1] != b" " or title[2:middle] != title[middle + 3 :]:
        middle = title.find(b" b/") if b" b/" in title else title.find(b" ")
    return [_name(title[:middle]), _name(title[middle + 1 :])]


def _name(text: bytes) -> str:
    if quoted := re.match(_QUOTED, text):
        return os.fsdecode(re.sub(rb"\\([0-3][0-7]{2}|.)", _unescaped, quoted[0][1:-1]))
    return os.fsdecode(text.rstrip(b"\r\n").partition(b"\t")[0])


def _unescaped(escape: re.Match[bytes]) -> bytes:
    code = escape[1]
    if len(code) == 3:
        return bytes([int(code, 8)])
    return code.translate(bytes.maketrans(b"abtnvfr", b"\a\b\t\n\v\f\r"))


def _hunk(header: re.Match[bytes], lines: deque[bytes]) -> Hunk:
    hunk = Hunk(header[0] + b"\n", int(header[1]), [])
    old, new = int(header[2] or 1), int(header[4] or 1)
    while lines and (old > 0 or new > 0 or lines[0].startswith(b"\\")) and lines[0][:1] in b" +-\\\r\n":
        line = lines.popleft()
        # Editors strip the space that marks an empty line of context.
        hunk.lines.append(b" " + line if line[:1] in b"\r\n" else line)
        old -= line[:1] not in b"+\\"
        new -= line[:1] not in b"-\\"
    # Git would drop such lines without a word. Dashes alone start a mail's signature.
    spills = lines and lines[0][:1] in b"+-" and not _at_names(lines) and lines[0].rstrip() != b"--"
    if old or new or spills:
        raise Unreadable(
            f"The hunk {header[0].decode()} is not as long as it says. Make the patch again with `git diff`."
        )
    return hunk
