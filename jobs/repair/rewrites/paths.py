"""Paths that held only on the author's machine: absolute, with backslashes, or in another letter case."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from jobs.diagnosis.causes.files.places import Sought, is_absolute, posix
from jobs.planning.facts import Arrangement, Plan
from jobs.repair.rewrites.patching import Pass, error_of, rewritten, running_code, settings_files
from jobs.repair.rewrites.source import Source
from jobs.repair.situation import Situation
from projects.scan.tree import Tree, join, stem_of

_RELOCATED = "relocated/"
_STARTS = r"(?<![\w./\\~}$-])"
_TAIL = r"""((?:[\\/]+[^\s"'\\/,;)]*)*)(?![\w.-])"""
_ABSOLUTE = _STARTS + r"(?:~?/|[A-Za-z]:[\\/]+)[\w.-]+" + _TAIL
_WITH_BACKSLASH = (
    r"""(?m)(?:(?<=["'=])|(?<=[:=] ))(?:[A-Za-z]:)?[\w.{}%/*-]*(?:\\+[\w.{}%/*-]*)+(?=["']|\r?$)"""
)
_JOINING_BACKSLASH = r"""(\+ *["'])\\\\(?=["'])"""
# Many data sets have a file of such a name, and a sample often has the name of the real thing.
_COMMON_NAME = re.compile(r"(?i)(train|test|val|valid|dev|data|labels?|model|best|checkpoint|weights)")
_SAMPLES = re.compile(r"(?i)(^|/)(samples?|examples?|demos?|toy|tests?|fixtures)[/_]")


def make_paths_relative(situation: Situation) -> Iterator[Plan]:
    sought = _sought(situation)
    if not sought:
        return
    outside = is_absolute(sought.path) and not sought.place
    if situation.caused_by("output_directory_missing", "permission_denied"):
        yield from _move_outputs(situation, sought) if outside else ()
    # A folder that was moved for the outputs' sake may hold inputs too.
    elif (outside or sought.path.startswith(_RELOCATED)) and (
        actual := sought.same_ending() or _namesake(sought)
    ):
        theirs, ours, shared = _roots(sought.path, actual)
        doubtful = bool(
            _SAMPLES.search(f"{ours}/") or (shared == 1 and _COMMON_NAME.fullmatch(stem_of(actual)))
        )
        yield from _everywhere(
            situation,
            f"Replaced the author's folder {theirs} with the repository's own",
            partial(
                _reroot, theirs=theirs, ours=posixpath.relpath(f"/{ours}", f"/{situation.case.cwd or '.'}")
            ),
            changes_science=doubtful,
        )


def use_forward_slashes(situation: Situation) -> Iterator[Plan]:
    sought = _sought(situation)
    # In "data\train.csv" the backslash has become a tab.
    if (sought and re.search(r"[\\\x07-\x0d]", sought.spelt)) or "unicodeescape" in error_of(situation):
        tree = Tree(situation.case.tree)
        names = {*tree.by_name, *(posixpath.basename(folder).lower() for folder in tree.folders)}
        names |= (
            {posixpath.basename(sought.path).lower(), sought.path.split("/")[0].lower()} if sought else set()
        )
        yield from _everywhere(situation, "Wrote paths with forward slashes", partial(_slashes, names=names))


def match_letter_case(situation: Situation) -> Iterator[Plan]:
    sought = _sought(situation)
    actual = sought.same_ending() if sought else None
    if sought and sought.place and actual and actual.lower() == sought.place.lower():
        pairs = zip(sought.place.split("/"), actual.split("/"), strict=True)
        spellings = {wrong: right for wrong, right in pairs if wrong != right}
        yield from _everywhere(
            situation, f"Matched the letter case of {actual}", partial(_respell, spellings=spellings)
        )


def _sought(situation: Situation) -> Sought | None:
    path = situation.cause.remedy.path if situation.cause else None
    return Sought(situation.case, path) if path else None


def _everywhere(
    situation: Situation, summary: str, apply: Pass, changes_science: bool = False
) -> Iterator[Plan]:
    paths = [*running_code(situation.case), *settings_files(situation.case)]
    return rewritten(situation, summary, apply, paths=paths, changes_science=changes_science)


def _namesake(sought: Sought) -> str | None:
    files = sought.tree.by_name.get(posixpath.basename(sought.path).lower(), [])
    return files[0] if len(files) == 1 else None


def _roots(path: str, actual: str) -> tuple[str, str, int]:
    """What is left of each without their shared ending, and how many parts that has."""
    theirs, ours, shared = path.split("/"), actual.split("/"), 0
    while ours and len(theirs) > 2 and theirs[-1].lower() == ours[-1].lower():
        theirs, ours, shared = theirs[:-1], ours[:-1], shared + 1
    return "/".join(theirs), "/".join(ours) or ".", shared


def _reroot(source: Source, theirs: str, ours: str) -> None:
    def relative(match: re.Match[str]) -> str:
        tail = re.sub(r"\\+", "/", match[1]) if theirs[1:2] == ":" else match[1]
        return tail[1:] if ours == "." and tail[1:] else ours + tail

    parts = [re.escape(part) for part in theirs.split("/")]
    # The log has `~` and `$HOME` expanded, to a folder of any depth.
    at_home = [[r"(?:~|\$HOME|\$\{HOME\})", *parts[depth:]] for depth in range(2, len(parts))]
    spellings = "|".join(r"[\\/]+".join(each) for each in [parts, *at_home])
    source.substitute(f"{_STARTS}(?:{spellings}){_TAIL}", relative)


def _move_outputs(situation: Situation, sought: Sought) -> Iterator[Plan]:
    """Whole paths are kept, so that no two meet and none lands on a file of the repository."""

    def relocated(match: re.Match[str]) -> str:
        path = posix(match[0])
        related = sought.path.startswith(f"{path}/") or f"{path}/".startswith(f"{sought.path}/")
        return _inside(path) + "/" * match[0].endswith(("/", "\\")) if related else match[0]

    summary = f"Moved the output from {sought.path} to {_inside(sought.path)}"
    folder = Arrangement(kind="folder", path=join(situation.case.cwd or ".", _inside(sought.path)))
    # After a refusal the code was making the folder itself, and may insist that it is new.
    needed = [] if situation.caused_by("permission_denied") else [folder]
    for plan in _everywhere(situation, summary, lambda source: source.substitute(_ABSOLUTE, relocated)):
        yield plan.model_copy(update={"arrangements": [*plan.arrangements, *needed]})


def _inside(path: str) -> str:
    return _RELOCATED + path.partition("/")[2]


def _slashes(source: Source, names: set[str]) -> None:
    """Only where a part names something known, since most backslashes are escapes."""

    def forward(match: re.Match[str]) -> str:
        parts = re.split(r"[\\/]+", match[0].lower())
        known = parts[0].endswith(":") or names.intersection(parts) - {"", "."}
        escapes = parts[-1] in ("n", "t", "r") or re.search(r"(?<!\\)\\$", match[0])
        return re.sub(r"\\+", "/", match[0]) if known and not escapes else match[0]

    source.substitute(_WITH_BACKSLASH, forward)
    source.substitute(_JOINING_BACKSLASH, lambda match: f"{match[1]}/")


def _respell(source: Source, spellings: dict[str, str]) -> None:
    for wrong, right in spellings.items():
        name = re.escape(wrong)
        whole = rf"""|(?<=["' ]){name}(?=["'\r\n])""" if "." in wrong else ""
        pattern = rf"""(?<=/){name}(?![\w.-])|(?<=["' =]){name}(?=/){whole}"""
        for match in re.finditer(pattern, source.text):
            source.splice(*match.span(), right)
