"""Which API a fault is about."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from jobs.diagnosis.case import Case
from jobs.diagnosis.facts import Fault, Frame
from projects.scan.distributions import known_prefix
from projects.text import read_text

_NAME = r"[A-Za-z_][\w.]{0,200}"
_MODULE_ATTRIBUTE = re.compile(rf"""[Mm]odule ['"]?({_NAME})['"]? has no attribute ['"]?(\w+)""")
_MEMBER = re.compile(rf"""['"]({_NAME})['"](?: object)? has no attribute ['"](\w+)""")
_IMPORTED_NAME = re.compile(rf"cannot import name '?(\w+)'?(?: from '({_NAME})')?")
_MODULE = re.compile(rf"No module named '?({_NAME})'?\s*$", re.MULTILINE)
_KEYWORD = re.compile(
    rf"\b({_NAME})\(\) got an unexpected keyword argument ['\"](\w+)"
    r"|'(\w+)' is an invalid keyword argument for (\w+)"
)
_CALL = re.compile(
    rf"\b({_NAME})\(\) (?:missing \d+ required|takes |got multiple values|received an invalid)"
)
_REMOVED = re.compile(rf"`?({_NAME})`? (?:was|has been|is) (?:removed|deprecated)")
_FROM_IMPORT = re.compile(rf"\s*from ({_NAME}) import \(?\s*(\w*)")
_STATEMENT_LINES = 12


@dataclass(frozen=True)
class Subject:
    label: str
    names: list[str] = field(default_factory=list)
    """Dotted names that it may go by, likeliest first."""
    member: tuple[str, str] | None = None
    """A class's bare name, and the attribute that it lacks."""
    callables: list[str] = field(default_factory=list)
    """For a refused call: what may have been called, dotted where that is known."""
    parameter: str | None = None


def subject_of(case: Case) -> Subject | None:
    fault = case.fault
    if fault is None:
        return None
    if fault.type in ("ImportError", "ModuleNotFoundError"):
        return _failed_import(fault)
    if fault.type.endswith("AttributeError"):
        return _missing_attribute(case, fault)
    return _refused_call(case, fault) if fault.type == "TypeError" else None


def refused_by_own_code(case: Case) -> bool:
    """The project's own function refused a keyword from the project's own call."""
    match = _KEYWORD.search(case.fault.message) if case.fault else None
    owner = match[1].partition(".")[0] if match and match[1] else "__"
    return not owner.startswith("__") and subject_of(case) is None


def _failed_import(fault: Fault) -> Subject | None:
    lines = [frame.code for frame in reversed(fault.frames) if frame.code and not frame.standard][:1]
    statement = _FROM_IMPORT.match(lines[0]) if lines else None
    if match := _IMPORTED_NAME.search(fault.message):
        module = match[2] or (statement[1] if statement else None)
        return Subject(f"{module}.{match[1]}", [f"{module}.{match[1]}"]) if module else None
    if not (match := _MODULE.search(fault.message)):
        return None
    missing = match[1]
    # Python 2 names only the tail of the module.
    if statement and statement[1].endswith(f".{missing}") and "'" not in fault.message:
        missing = statement[1]
    if "." not in missing or known_prefix(missing) == missing:
        return None
    fuller = [f"{statement[1]}.{statement[2]}"] if statement and statement[1].startswith(missing) else []
    return Subject(missing, [missing, *fuller])


def _missing_attribute(case: Case, fault: Fault) -> Subject | None:
    if match := _MODULE_ATTRIBUTE.search(fault.message):
        named = f"{match[1]}.{match[2]}"
        # The message has a module's inner name (`tensorflow._api.v2.train`); the code has its public one.
        public = re.sub(r"^keras\.(?:api\.)?_\w+\.keras\b", "tensorflow.keras", named)
        public = re.sub(r"_core\b|\._api\.v\d|\.api(?:\._v\d)?(?=\.)", "", public)
        written = [name for name in _spelt(case, match[2]) if name.split(".")[0] == public.split(".")[0]]
        written = [name for name in written if name.split(".")[-2] == public.split(".")[-2]]
        return Subject(public, list(dict.fromkeys([public, *written, named])))
    if match := _REMOVED.match(fault.message):
        names = _spelt(case, match[1].rpartition(".")[2])
        return Subject(names[0], names) if names else Subject(match[1], [match[1]])
    if not (match := _MEMBER.search(fault.message)):
        # Before 3.12 an enumeration gives only the name of the member that it lacks.
        names = _spelt(case, fault.message) if fault.message.isidentifier() else []
        return Subject(names[0], names) if names else None
    owner, attribute = match[1].rpartition(".")[2], match[2]
    if owner == "module":
        names = _spelt(case, attribute)
        return Subject(names[0], names) if names else None
    if defines(case, f"class {owner}"):
        return None
    classes = [match[1]] if "." in match[1] else _spelt(case, owner)
    return Subject(f"{owner}.{attribute}", [f"{name}.{attribute}" for name in classes], (owner, attribute))


def _refused_call(case: Case, fault: Fault) -> Subject | None:
    if match := _KEYWORD.search(fault.message):
        called, parameter = match[1] or match[4], match[2] or match[3]
    elif match := _CALL.search(fault.message):
        called, parameter = match[1], None
    else:
        return None
    callables = _callables(case, fault, re.sub(r"\.(__init__|__new__)$", "", called), parameter)
    if not callables:
        return None
    label = f"{callables[0]}({parameter}=…)" if parameter else f"{callables[0]}()"
    return Subject(label, callables=callables, parameter=parameter)


def _callables(case: Case, fault: Fault, called: str, parameter: str | None) -> list[str]:
    frames = [frame for frame in fault.frames if not frame.standard]
    own, in_library = case.own_frame, bool(frames and frames[-1].module and not frames[-1].file)
    if called in ("__init__", "__new__"):
        texts = [call_line(case, frame) for frame in (*frames[-1:], own) if frame]
        texts = texts or _lines_passing(case, parameter)
        names = [name for text in texts for name in re.findall(r"\b([A-Z]\w*)\(", text)]
        if own and "super(" in texts[-1]:
            names += _bases(case, own)
    else:
        names = [called]
    found: list[str] = []
    for name in dict.fromkeys(names):
        head, dot, method = name.partition(".")
        spelt = [f"{each}{dot}{method}" for each in _spelt(case, head) if each.endswith(f".{head}")]
        ours = defines(case, f"(?:class|def) {head}")
        if not ours or in_library or any(_is_called(case, each) for each in spelt):
            found += spelt if ours and not in_library else [*spelt, name]
    return found


def _lines_passing(case: Case, parameter: str | None) -> list[str]:
    """With no traceback, the lines of the code that pass the keyword stand in for it."""
    lines = (line for path in case.files for line in source_of(case.tree, path).split("\n"))
    return [line for line in lines if parameter and re.search(rf"[(,] *{parameter} *=", line)]


def _is_called(case: Case, dotted: str) -> bool:
    """The failing line reaches it through its module, so a function of ours by that name is not meant."""
    frame = case.own_frame
    source = case.scan.files.get(frame.file or "") if frame else None
    if not (frame and source and dotted in source.uses):
        return False
    module, _, name = dotted.rpartition(".")
    imported = any(each.module == module and name in each.names for each in source.imports)
    return imported or bool(re.search(rf"(?<!self)\.{name}\(", frame.code))


def _spelt(case: Case, part: str) -> list[str]:
    """Other packages' names in the code that end at `part`, those of the failing line first."""
    frame = case.own_frame
    here = (frame.file, frame.line) if frame else (None, None)
    found = [
        (path != here[0], line != here[1], f"{name}.".partition(f".{part}.")[0] + f".{part}")
        for path, source in case.files.items()
        for name, line in source.uses.items()
        if f".{part}." in f"{name}."
    ]
    return list(dict.fromkeys(name for *_, name in sorted(found)))


def call_line(case: Case, frame: Frame) -> str:
    """Before 3.8 a frame shows the last line of a call, not the one with its name."""
    if not (frame.file and frame.line) or re.match(r"\s*(?!\w+=)[^(]*\(", frame.code):
        return frame.code
    lines = source_of(case.tree, frame.file).split("\n")[: frame.line][-_STATEMENT_LINES:]
    return next((line for line in reversed(lines) if line.count("(") > line.count(")")), "".join(lines[-1:]))


def _bases(case: Case, frame: Frame) -> list[str]:
    above = "\n".join(source_of(case.tree, frame.file or "").split("\n")[: frame.line])
    headers = re.findall(r"^[ \t]*class \w+\((.*)\)", above, re.MULTILINE)
    return re.findall(r"(\w+)\s*(?:,|$)", headers[-1]) if headers else []


def defines(case: Case, header: str) -> bool:
    pattern = re.compile(rf"^[ \t]*{header}\b", re.MULTILINE)
    return any(pattern.search(source_of(case.tree, path)) for path in case.files)


def source_of(tree: Path, path: str) -> str:
    try:
        return read_text(tree / path)
    except OSError:
        return ""
