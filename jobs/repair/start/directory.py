"""Where the command starts, and where it finds the repository's own modules."""

import posixpath
from collections.abc import Iterator
from pathlib import PurePosixPath

from jobs.planning.directory import folder_name, moved
from jobs.planning.facts import Plan, Repair
from jobs.repair.situation import Situation
from jobs.repair.start.reading import restarted
from projects.data import Evidence
from projects.scan.readme.kinds import is_python, module_of, script_of
from projects.scan.tree import folder_of


def change_directory(situation: Situation) -> Iterator[Plan]:
    cause, step = situation.caused_by("wrong_working_directory"), situation.step
    if not (cause and step and (folder := cause.remedy.folder)) or folder == step.cwd:
        return
    elsewhere = moved(step, folder, situation.case.tree, Evidence(text=cause.statement, at=cause.remedy.at))
    # `python -m` found its module in the folder that it now leaves.
    import_path = dict.fromkeys([*situation.plan.import_path, *([step.cwd] if module_of(step.argv) else [])])
    summary = f"Started {step.script or 'the command'} in {folder_name(folder)}."
    yield restarted(situation, summary, elsewhere, import_path=list(import_path))


def extend_import_path(situation: Situation) -> Iterator[Plan]:
    cause, plan = situation.caused_by("local_import_path"), situation.plan
    if (
        not (cause and (folder := cause.remedy.folder))
        or cause.remedy.path
        or plan.import_path[:1] == [folder]
    ):
        return
    yield plan.repaired(
        Repair(stage="start", summary=f"Put {folder_name(folder)} first on the import path."),
        import_path=list(dict.fromkeys([folder, *plan.import_path])),
        import_path_evidence=[*plan.import_path_evidence, Evidence(text=cause.statement, at=cause.remedy.at)],
    )


def start_as_module(situation: Situation) -> Iterator[Plan]:
    """A relative import needs its file loaded as part of a package. The highest one allows most dots."""
    cause, step = situation.caused_by("local_import_path"), situation.step
    if not (cause and step and step.script and cause.remedy.path == step.script and is_python(step.argv[0])):
        return
    if module_of(step.argv) or not (spelt := script_of(step.argv)):
        return
    place = step.argv.index(spelt)
    for root in reversed(list(map(str, PurePosixPath(step.script).parents))[1:]):
        parts = posixpath.relpath(f"/{step.script}", f"/{root}").removesuffix(".py").split("/")
        if any("." in part for part in parts):
            continue
        module = ".".join(parts)
        as_module = step.model_copy(
            update={"argv": [*step.argv[:place], "-m", module, *step.argv[place + 1 :]]}
        )
        import_path = dict.fromkeys([root, *situation.plan.import_path, folder_of(step.script)])
        summary = f"Started {step.script} as the module {module}."
        yield restarted(situation, summary, as_module, import_path=list(import_path))
        return
