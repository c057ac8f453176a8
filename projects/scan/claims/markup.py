"""Markdown, reStructuredText, HTML and LaTeX decoration, reduced to what a reader sees."""

import html
import re
import unicodedata

_BOLD = re.compile(r"\*\*|__\w|<(b|strong)>|\\(textbf|mathbf|bf)", re.IGNORECASE)
_REPLACEMENTS = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"!\[[^\[\]]*\]\([^()]*\)|~~[^~]+~~|\[\^\w+\]|<sup>[^<>±]{1,12}</sup>(?<!>2</sup>)", ""),
        (r"(?<=\d)<sup>2</sup>", ""),
        (r"\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\((?:[^()]|\([^()]*\))*\)", r"\1"),
        (r"<br ?/?>|</(p|li|div)>", " "),
        (r"</?[a-z][^<>]*>|https?://[^\s<>|]+", ""),
        (r"(?<=\d)\*(?=\d)", "×"),
        (r"~?\\cite\w*\{[^{}]*\}", " [1]"),
        (r"\\pm|\+/?[-−]", "±"),
        (r"\\uparrow", "↑"),
        (r"\\downarrow", "↓"),
        (r"\\(alpha|beta|gamma|lambda|sigma|tau|epsilon|delta)", r"\1"),
        (r"\\(?:\w*color|[vh]space|label)(\[\w+\])?\{[^{}]*\}|\\[a-z]+|\\[,;! ]|:math:", ""),
        (r"_(?=\{)|[*`${}\\†‡^]|(?<![^\W_])_+|_+(?![^\W_])", ""),
    )
]


def plain(text: str) -> str:
    """Line breaks are kept."""
    for pattern, replacement in _REPLACEMENTS:
        text = pattern.sub(replacement, text)
    text = unicodedata.normalize("NFKC", html.unescape(text)).replace("−", "-")
    return re.sub(r"[^\S\n]+", " ", text).strip(" ")


def is_bold(text: str) -> bool:
    return bool(_BOLD.search(text))
