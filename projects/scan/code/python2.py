"""Python 2 respelt, line for line, so that `ast` can read it. The result is never run."""

import re
from dataclasses import dataclass

from parso.python.tokenize import tokenize
from parso.utils import parse_version_string

_OPENERS, _CLOSERS = ("(", "[", "{"), (")", "]", "}")
_ENDS_A_NAME = {"(", "=", ".", ",", ")", ";", ":", "\n", ""}


@dataclass
class Modernised:
    text: str = ""
    reason: tuple[str, int] | None = None
    async_name: int | None = None


class _Respeller:
    def __init__(self) -> None:
        self.depth = 0
        self.statement = ""
        """The first token of the current statement."""
        self.in_backticks = False
        self.parameters_at: int | None = None
        """The depth of the parameter list that is being read."""
        self.in_default = False

    def respell(self, before: str, token: str, after: str) -> tuple[str, str] | None:
        """The token's new spelling, and the Python 2 construct that it belongs to."""
        starts = self.depth == 0 and before in ("", "\n", ";", ":")
        if starts:
            self.statement = token
        if starts and token in ("print", "exec") and after not in _ENDS_A_NAME:
            return f"{token},", f"a{'n' * (token == 'exec')} {token} statement"
        if token == "," and self.depth == 0 and self.statement in ("except", "raise"):
            return " as " if self.statement == "except" else " or ", f"`{self.statement} Error, value`"
        if token == "`":
            self.in_backticks = not self.in_backticks
            return "(" if self.in_backticks else ")", "backticks"
        if self._unpacks(before, token):
            return " ", "a tuple as a parameter"
        return _respell_literal(before, token, after)

    def _unpacks(self, before: str, token: str) -> bool:
        """Track brackets, and say whether this one groups parameters."""
        self.depth -= token in _CLOSERS
        inside = self.parameters_at is not None and self.depth >= self.parameters_at
        if self.depth == self.parameters_at:
            self.in_default = token == "=" or (self.in_default and token != ",")
            if token == ":":
                self.parameters_at = None
        elif not inside:
            self.parameters_at = None
        self.depth += token in _OPENERS
        if token == "lambda" or (token == "(" and self.statement == "def" and self.depth == 1):
            self.parameters_at, self.in_default = self.depth, False
            return False
        return inside and not self.in_default and token in ("(", ")")


def _respell_literal(before: str, token: str, after: str) -> tuple[str, str] | None:
    if (token, after) == ("<", ">"):
        return "", "the <> operator"
    if (before, token) == ("<", ">"):
        return "!=", "the <> operator"
    if token in ("L", "l") and before[:1].isdigit():
        return "", "a long integer"
    if re.fullmatch("0+", token) and after.isdigit():
        return "", "an octal number without 0o"
    if token.lower() == "ur" and after[:1] in ("'", '"'):
        return "r", "a ur'' string"
    return None


def modernise(text: str) -> Modernised:
    tokens = [t for t in tokenize(text, version_info=parse_version_string("3.8")) if t.string or t.prefix]
    spelt = ["", *(token.string for token in tokens), ""]
    result, respeller, pieces = Modernised(), _Respeller(), []
    for token, before, after in zip(tokens, spelt, spelt[2:], strict=False):
        word, line = token.string, token.start_pos[0]
        if change := respeller.respell(before, word, after):
            word = change[0]
            result.reason = result.reason or (f"It uses {change[1]}", line)
        elif word == "async" and after not in ("def", "for", "with"):
            word = "async_"
            result.async_name = result.async_name or line
        pieces.append(token.prefix + word)
    result.text = "".join(pieces)
    return result
