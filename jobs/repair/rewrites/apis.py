"""Removed and changed APIs, mended by the rules in `apis.toml`."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from jobs.planning.facts import Plan
from jobs.repair.rewrites.keywords import add_keyword, calls_of, drop_keyword, rename_keyword
from jobs.repair.rewrites.names import move_names
from jobs.repair.rewrites.patching import error_of, rewritten, running_code
from jobs.repair.rewrites.shapes import fill, reshape
from jobs.repair.rewrites.source import Source
from jobs.repair.situation import Situation
from projects.data import Data

_NOT_FOUND = re.compile(r"(?:Import|ModuleNotFound|Attribute)Error: (?!'\w+' object)(.*)")
_QUOTED = re.compile(r"""(?:['"`]|named? )([\w.]+)""")


class Rewrite(Data):
    """One entry of a table. The head of `apis.toml` explains the fields."""

    summary: str
    error: str | None = None
    changes_science: bool = False
    failing_file_only: bool = False
    names: dict[str, str] = {}
    shapes: dict[str, str] = {}
    calls: list[str] = []
    add: dict[str, str] = {}
    rename: dict[str, str] = {}
    drop: list[str] = []
    wrap: dict[str, str] = {}

    def answers(self, error: str) -> bool:
        if self.error:
            return bool(re.search(self.error, error))
        missing = _NOT_FOUND.match(error)
        words = {name.rpartition(".")[2] for name in _QUOTED.findall(missing[1])} if missing else set()
        return any(words & _lost_parts(old, new) for old, new in self.names.items())

    def apply(self, source: Source) -> None:
        move_names(source, self.names)
        reshape(source, self.shapes)
        for call in calls_of(source, self.calls) if self.calls else []:
            for keyword in call.keywords:
                if keyword.arg in self.rename:
                    rename_keyword(source, keyword, self.rename[keyword.arg])
                elif keyword.arg in self.drop:
                    drop_keyword(source, keyword)
                elif keyword.arg in self.wrap:
                    wrapped = fill(source, self.wrap[keyword.arg], {"x": source.operand(keyword.value)})
                    source.replace(keyword.value, wrapped)
            for name, value in self.add.items():
                add_keyword(source, call, name, fill(source, value, {}))


def _lost_parts(old: str, new: str) -> set[str]:
    """The parts of a dotted name that an error could complain of."""
    return {old.rpartition(".")[2], *(set(old.split(".")) - set(new.split(".")))}


@cache
def rewrites_in(table: str) -> list[Rewrite]:
    entries = tomllib.loads(Path(__file__).with_name(f"{table}.toml").read_text(encoding="utf-8"))
    return [Rewrite(**entry) for entry in entries["rewrite"]]


def has_exact_replacement(api: str) -> bool:
    moved = (old for rule in rewrites_in("apis") if not rule.changes_science for old in rule.names)
    return any(f"{api}.".startswith(f"{old}.") for old in moved)


def replace_removed_api(situation: Situation) -> Iterator[Plan]:
    if (situation.case.python or "").startswith("2"):
        return
    error, at, paths = error_of(situation), situation.case.at, running_code(situation.case)
    for rule in rewrites_in("apis"):
        if rule.answers(error):
            chosen = [path for path in paths if not (rule.failing_file_only and at) or path == at.path]
            yield from rewritten(
                situation, rule.summary, rule.apply, paths=chosen, changes_science=rule.changes_science
            )
