"""Why a README's command may not work as written."""

import re
from difflib import get_close_matches

from projects.scan.facts import SourceFile

_PLACEHOLDER = re.compile(
    r"<.+>|`|\$[\w{(]|^\[(?![\d.,\s-]*\]$)|^\{[\w|,/ -]+\}$|^\.\.\.$|…|(?i:path[/_-]to[/_-]|\byour[_/-]|^xxx)"
    r"|^[A-Z_]*(PATH|DIR|FILE|FOLDER|_NAME|_ID)$"
)


def placeholders(words: list[str]) -> list[str]:
    return [f"{word} is a placeholder to fill in." for word in words if is_placeholder(word)]


def is_placeholder(word: str) -> bool:
    return bool(_PLACEHOLDER.search(word))


def argument_problems(given: list[str], script: str, source: SourceFile) -> list[str]:
    """Flags that the script would refuse, and required ones that are absent."""
    if not source.all_arguments_known:
        return []
    known = [flag for argument in source.arguments for flag in argument.flags]
    flags = [word.partition("=")[0] for word in given if re.match("--?[a-zA-Z]", word)]
    problems = []
    for flag in flags:
        # argparse takes any unambiguous start of a flag.
        if flag.startswith("--") and not any(each.startswith(flag) for each in [*known, "--help"]):
            hint = "".join(f" Did it mean {close}?" for close in get_close_matches(flag, known, 1))
            problems.append(f"{script} has no flag {flag}.{hint}")
    for argument in source.arguments:
        named = argument.flags[0].startswith("-")
        present = any(each.startswith(flag) for each in argument.flags for flag in flags) if named else given
        if argument.required and not present:
            problems.append(f"{script} needs {argument.flags[-1]}.")
    return problems
