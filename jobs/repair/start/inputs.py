"""Inputs that the repository has, but under another name or still packed."""

import posixpath
import re
from collections.abc import Iterator

from jobs.diagnosis.causes.files.likeness import stands_in, telling_words
from jobs.diagnosis.causes.files.packed import find_packed
from jobs.diagnosis.causes.files.places import Sought, is_absolute
from jobs.planning.directory import folder_name
from jobs.planning.facts import Arrangement, Plan
from jobs.repair.situation import Situation
from jobs.repair.start.reading import (
    MISSING_INPUT,
    arranged,
    code_of,
    knowledge,
    place_of,
    says_data_is_elsewhere,
)
from projects.scan.tree import Tree, folder_of, is_inside, join

_MOST_SIBLINGS = 100
_ESCAPES = {"\\": "\\", "t": "\t", "n": "\n", "r": "\r"}


def link_input(situation: Situation) -> Iterator[Plan]:
    cause = situation.caused_by(*MISSING_INPUT, "wrong_working_directory", "bad_arguments")
    if not (cause and (spelt := cause.remedy.path) and (place := place_of(situation, spelt))):
        return
    sought = Sought(situation.case, spelt)
    actual, aliases = _in_any_case(sought.tree, place)
    if not actual and (actual := _elsewhere(situation, sought, place, cause.remedy.actual)):
        aliases = [Arrangement(kind="alias", path=place, source=actual)]
    if actual and "\\" in spelt:
        aliases = _with_backslashes(situation, sought, actual)
    if actual:
        shown = spelt.replace("\\\\", "\\") if "\\" in spelt else place
        yield from arranged(situation, f"Made {actual} appear as {shown}, as the code spells it.", aliases)


def link_module(situation: Situation) -> Iterator[Plan]:
    """An import whose file has another letter case."""
    cause = situation.caused_by("local_import_path")
    if cause and (actual := cause.remedy.actual) and cause.remedy.name:
        ending = f"{cause.remedy.name.replace('.', '/')}.py"
        place = actual[: -len(ending)] + ending
        _, aliases = _in_any_case(Tree(situation.case.tree), place)
        yield from arranged(situation, f"Made {actual} appear as {place}, as the import spells it.", aliases)


def unpack_archive(situation: Situation) -> Iterator[Plan]:
    cause = situation.caused_by(*MISSING_INPUT)
    if cause and (place := place_of(situation, cause.remedy.path)):
        yield from _unpacked(situation, [place], leave_to="")


def foresee_archives(situation: Situation) -> Iterator[Plan]:
    case, step = situation.case, situation.step
    missing = {
        each.path for each in case.scan.data if each.status == "missing" and each.at.path in case.files
    }
    opened = (place_of(situation, path) for file in case.files.values() for path in file.opens)
    written = {place_of(situation, path) for file in case.scan.files.values() for path in file.writes}
    places = [place for place in {*opened, *(missing if step and step.cwd == "." else ())} - written if place]
    tree = Tree(case.tree)
    present = {*tree.sizes, *tree.folders}
    absent = sorted(place for place in places if place in missing or place not in present)
    if step and absent:
        code = code_of(situation, *situation.plan.prepare, step)
        yield from _unpacked(situation, absent, leave_to="\n".join(code.values()))


def _unpacked(situation: Situation, places: list[str], leave_to: str) -> list[Plan]:
    """An archive that the code `leave_to` names is that code's to unpack."""
    tree = Tree(situation.case.tree)
    found = dict.fromkeys(filter(None, (find_packed(tree, place) for place in places)))
    wanted = [each for each in found if posixpath.basename(each.archive) not in leave_to]
    if says_data_is_elsewhere(situation):
        wanted = [each for each in wanted if not re.search(knowledge()["phrases"]["simulated"], each.archive)]
    told = " and ".join(f"{each.archive} into {folder_name(each.into)}" for each in wanted)
    unpackings = [
        Arrangement(kind="unpack", path=each.into, source=join(each.archive, each.part)) for each in wanted
    ]
    return arranged(situation, f"Unpacked {told}.", unpackings)


def _in_any_case(tree: Tree, place: str) -> tuple[str | None, list[Arrangement]]:
    """The one entry that is `place` but for letter case, and an alias for each part that differs."""
    twins = [entry for entry in (*tree.sizes, *tree.folders) if entry.lower() == place.lower()]
    if len(twins) > 1 and place in twins:
        twins.remove(place)
    if len(twins) != 1:
        return None, []
    parts = twins[0].split("/")
    return twins[0], [
        Arrangement(kind="alias", path="/".join([*parts[:depth], name]), source="/".join(parts[: depth + 1]))
        for depth, name in enumerate(place.split("/"))
        if name != parts[depth]
    ]


def _elsewhere(situation: Situation, sought: Sought, place: str, diagnosed: str | None) -> str | None:
    """The only file of that name, if nothing says that it is other data."""
    namesakes = sought.tree.by_name.get(posixpath.basename(place).lower(), [])
    actual = diagnosed or (namesakes[0] if len(namesakes) == 1 else None)
    if not actual or actual == place or sought.tree.sizes.get(actual) == 0 or sought.maker():
        return None
    if stands_in(actual, place) or telling_words(place if is_absolute(sought.path) else sought.path, actual):
        return None
    doubtful = not diagnosed or telling_words(place, actual) or says_data_is_elsewhere(situation)
    return None if doubtful and telling_words(actual, place) else actual


def _with_backslashes(situation: Situation, sought: Sought, actual: str) -> list[Arrangement]:
    """Outside Windows the whole spelling is one file name. The files beside it are likely to follow."""
    assert situation.step
    spelt, fault = sought.spelt, situation.case.fault
    if "\\\\" in spelt or (fault and f"'{spelt}'" in fault.message):
        spelt = re.sub(r"\\([\\tnr])", lambda match: _ESCAPES[match[1]], spelt)
    clone = f"{situation.clone.as_posix()}/" if situation.clone else None
    start, spelt = (
        (".", spelt.removeprefix(clone)) if clone and clone in spelt else (situation.step.cwd, spelt)
    )
    sources = {spelt: actual}
    if spelt.endswith(name := posixpath.basename(sought.path)):
        siblings = [path for path in sought.tree.sizes if folder_of(path) == folder_of(actual)]
        for path in siblings[:_MOST_SIBLINGS]:
            sources[spelt.removesuffix(name) + posixpath.basename(path)] = path
    places = {join(start, spelling): source for spelling, source in sources.items()}
    return [
        Arrangement(kind="alias", path=path, source=source)
        for path, source in places.items()
        if is_inside(path)
    ]
