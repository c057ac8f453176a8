"""Repairs to a command that its program refused, and to shell scripts written for another machine."""

import re
from collections.abc import Iterator

from jobs.diagnosis.causes.runtime.arguments import declared
from jobs.planning.entries import SHELL_SUFFIXES, commands_in, started_file
from jobs.planning.facts import Plan, PlannedCommand, Repair
from jobs.planning.mending import respelt_flag
from jobs.planning.nearest import flags_in
from jobs.planning.typed import CHOSEN
from jobs.repair.patches.diffs import make_diff
from jobs.repair.situation import Situation
from projects.scan.knowledge import names, words_of

_REFUSAL = re.compile(r"(?i)(?:unrecognized arguments|no such option|unknown command line flag):? (.*)")
_SETUP = (
    rb"(?:(?:source|\.) +\S*(?:activate|conda\.sh|\.bashrc|modules\.sh)|conda +(?:de)?activate"
    rb"|module +(?:load|purge|add|unload)|eval +\"\$\(conda[^\n]*\)\"|pip3? +install)"
)
_SCRIPT_EDITS = [
    (rb"\r\n", rb"\n", "Windows line ends"),
    # `true` keeps an `if` block or an `&&` chain whole.
    (
        rb"(?m)^([ \t]*)" + _SETUP + rb"(?:\\\n|[^\n;&|])*",
        rb"\1true ",
        "the setup of the author's environment",
    ),
    (rb"(?m)^([ \t]*)srun\b[^\n]*? (?=python|bash )", rb"\1", "srun"),
    (
        rb"(?m)^([ \t]*)(?:sh +(?=\S+\.sh\b)|(?=\./\S+\.sh\b))",
        rb"\1bash ",
        "its reliance on sh or file modes",
    ),
    (rb"(?m)^([ \t]*)(?=\./\S+\.py\b)", rb"\1python ", "its reliance on #! lines"),
]


def mend_refused_flag(situation: Situation) -> Iterator[Plan]:
    """For a parser that the scan could not read whole. A command that a person typed stays as it is."""
    step, refused = situation.step, _refused(situation)
    if not step or not refused or CHOSEN in step.evidence:
        return
    if mended := respelt_flag(step.argv, refused, list(declared(situation.case))):
        yield _with_argv(situation, step, *mended, changes_science=False)
        return
    harmless = all(names("flags.harmless").issuperset(words_of(flag)) for flag in refused)
    summary = f"Left out {', '.join(refused)}, which the script does not have."
    yield _with_argv(situation, step, _without(step.argv, refused), summary, changes_science=not harmless)


def mend_shell_scripts(situation: Situation) -> Iterator[Plan]:
    diffs, removed = {}, dict[str, None]()
    for path in _shell_scripts(situation):
        before = after = (situation.case.tree / path).read_bytes()
        for pattern, replacement, what in _SCRIPT_EDITS:
            after, changes = re.subn(pattern, replacement, after)
            removed |= {what: None} if changes else {}
        if after != before:
            diffs[path] = make_diff(path, before, after)
    if diffs:
        summary = f"Rid {', '.join(diffs)} of {' and '.join(removed)}."
        yield situation.plan.repaired(Repair(stage="source", summary=summary, diff=b"".join(diffs.values())))


def _refused(situation: Situation) -> list[str]:
    failure, step = situation.case.failure, situation.step
    refusals = (_REFUSAL.search(line.text) for line in (failure.lines if failure else []))
    named = {name for found in refusals if found for name in re.findall(r"\w[\w-]*", found[1])}
    return [flag for flag in flags_in(step.argv if step else []) if flag.lstrip("-") in named]


def _without(argv: list[str], flags: list[str]) -> list[str]:
    kept, dropping = [], False
    for word in argv:
        if re.match("--?[a-zA-Z]", word):
            dropping = word in flags
        if not dropping and word.partition("=")[0] not in flags:
            kept.append(word)
    return kept


def _with_argv(
    situation: Situation, step: PlannedCommand, argv: list[str], summary: str, changes_science: bool
) -> Plan:
    repair = Repair(stage="start", summary=summary, changes_science=changes_science)
    mended = step.model_copy(update={"argv": argv, "problems": []})
    return situation.plan.repaired(repair, **situation.with_step(mended))


def _shell_scripts(situation: Situation) -> list[str]:
    """The one that the step starts, and those that it starts in turn."""
    step, tree = situation.step, situation.case.tree
    if not step or not step.script or not step.script.endswith(SHELL_SUFFIXES):
        return []
    scripts = [step.script]
    for script in scripts:
        for argv in commands_in(tree / script):
            inner = started_file(argv, step.cwd, tree)
            if inner and inner.endswith(SHELL_SUFFIXES) and inner not in scripts:
                scripts.append(inner)
    return scripts
