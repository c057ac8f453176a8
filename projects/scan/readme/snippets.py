"""The pieces of a README that may hold commands."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.token import Token

from projects.scan.knowledge import names
from projects.scan.tree import Tree

MAX_READMES = 30

_SUFFIXES = (".md", ".markdown", ".rst", ".txt", "")
_BARE_COMMAND = re.compile(
    r"\s*(\$ |(\w+=\S+ )*(python[\d.]*|bash|sh) \S*\.(py|sh)\b|pip3? install |cd \S+$)"
)
_HTML_CODE = re.compile(r"<(pre|code)\b[^<>]*>(.{0,5000}?)</\1>", re.DOTALL)


@dataclass
class Snippet:
    text: str
    line: int
    section: str
    inline: bool = False


def find_readme(tree: Tree) -> str | None:
    """The shallowest; a translation such as README_zh.md only where there is no other."""
    found = [
        (path.count("/"), bool(match[1]), _SUFFIXES.index(match[2] or ""), path)
        for name, paths in tree.by_name.items()
        if (match := re.fullmatch(r"read_?me([_.-][a-z_-]+?)??(\.md|\.markdown|\.rst|\.txt)?", name))
        for path in paths
        if path.count("/") <= 1 and not (match[1] and not match[2])
    ]
    return min(found)[-1] if found else None


def other_readmes(tree: Tree, main: str | None) -> list[str]:
    """Those of sub-folders, the shallowest first."""
    named = (path for path in tree.sizes if re.search(r"(?i)/readme(\.(md|rst|txt))?$", path))
    return [path for path in named if path != main][:MAX_READMES]


def snippets(path: str, text: str) -> list[Snippet]:
    return list(_markdown(text) if path.lower().endswith((".md", ".markdown")) else _plain(text))


def _markdown(text: str) -> Iterator[Snippet]:
    headings: dict[str, str] = {}
    previous = None
    for token in MarkdownIt("commonmark").parse(text):
        line = token.map[0] + 1 if token.map else 1
        if previous and previous.type == "heading_open":
            # The title names the project, whose words say nothing about a command.
            title = token.content if headings or previous.tag != "h1" else ""
            headings = {tag: name for tag, name in headings.items() if tag < previous.tag}
            headings[previous.tag] = title
        yield from _in_token(token, line, " / ".join(filter(None, headings.values())))
        previous = token


def _in_token(token: Token, line: int, section: str) -> Iterator[Snippet]:
    if token.type == "fence":
        if _BARE_COMMAND.match(token.info):  # ```python train.py, with the command on the fence's line
            yield Snippet(token.info, line, section)
        language = "".join(token.info.lower().strip("{}. ").split()[:1])
        if language not in names("readme.other_languages"):
            yield Snippet(token.content, line + 1, section)
    elif token.type == "code_block":
        yield Snippet(token.content, line, section)
    elif token.type in ("html_block", "inline"):
        for match in _HTML_CODE.finditer(token.content):
            code = html.unescape(re.sub(r"<[^<>]*>", "", match[2]))
            yield Snippet(code, line + token.content.count("\n", 0, match.start()), section)
        yield from _in_paragraph(token, line, section)


def _in_paragraph(token: Token, line: int, section: str) -> Iterator[Snippet]:
    position = 0
    for child in token.children or []:
        if child.type == "code_inline":
            position = max(position, token.content.find(child.content[:30], position))
            yield Snippet(child.content, line + token.content.count("\n", 0, position), section, inline=True)
    lines = token.content.split("\n")
    for offset, text in enumerate(lines):
        if _BARE_COMMAND.match(text) and "`" not in text:
            end = next((n for n in range(offset, len(lines)) if not lines[n].endswith("\\")), offset)
            yield Snippet("\n".join(lines[offset : end + 1]), line + offset, section, inline=True)


def _plain(text: str) -> Iterator[Snippet]:
    """reStructuredText and plain text: indented or command-like lines, and text in backticks."""
    lines = [*text.split("\n"), ""]
    section, block = "", list[str]()
    for number, line in enumerate(lines, 1):
        continued = bool(block) and block[-1].endswith("\\")
        if line and (continued or line[0].isspace() or _BARE_COMMAND.match(line)) and "`" not in line:
            block.append(line)
            continue
        if block:
            yield Snippet("\n".join(block), number - len(block), section)
            block = []
        if number > 3 and re.fullmatch(r"([=~^*#-])\1{2,}\s*", line):
            section = lines[number - 2].strip()
        for code in re.findall(r"`([^`]+)`", line):
            yield Snippet(code, number, section, inline=True)
