"""From CUDA to the CPU, by a flag that the script already has."""

import re
from collections.abc import Iterator
from itertools import islice

from jobs.planning.facts import Plan
from jobs.repair.situation import Situation
from jobs.repair.start.reading import code_of, knowledge, restarted
from projects.scan.facts import Argument

_MOST_TRIED = 2
_ASKS_FOR_A_GPU = re.compile(r"is_available\(|device_count\(|is_gpu_available|list_physical_devices")


def choose_cpu_by_flag(situation: Situation) -> Iterator[Plan]:
    # Where there is a GPU, the cure is a build that can use it.
    if situation.caused_by("cuda_unavailable") and not situation.case.machine.gpus:
        yield from islice(_on_cpu(situation), _MOST_TRIED)


def foresee_cpu_flag(situation: Situation) -> Iterator[Plan]:
    case, step = situation.case, situation.step
    if not step or case.machine.gpus != []:
        return
    code = "\n".join(code_of(situation, step).values())
    if "cuda" in code.lower() and not _ASKS_FOR_A_GPU.search(code):
        yield from _on_cpu(situation)


def _on_cpu(situation: Situation) -> Iterator[Plan]:
    step, files = situation.step, situation.case.scan.files
    if not step or step.script not in files:
        return
    code = code_of(situation, step)
    for argument in (each for path in code if path in files for each in files[path].arguments):
        rest, value = _taken_out(step.argv, argument)
        words = _cpu_words(argument, value, code)
        if words is not None and (argv := [*rest, *words]) != step.argv:
            changed = step.model_copy(update={"argv": argv})
            yield restarted(situation, f"Ran it on the CPU, as `{changed.line}`.", changed)


def _taken_out(argv: list[str], argument: Argument) -> tuple[list[str], str | None]:
    """The command without the option, and the value that it gave: empty for a switch, None if absent."""
    for place, word in enumerate(argv):
        flag, equals, value = word.partition("=")
        if flag in argument.flags:
            follows = argument.takes_value and not equals
            value = "".join(argv[place + 1 : place + 2]) if follows else value
            return [*argv[:place], *argv[place + 1 + follows :]], value
    return argv, None


def _cpu_words(argument: Argument, given: str | None, code: dict[str, str]) -> list[str] | None:
    """How to spell the option for the CPU. None if it does not choose a device, or has chosen the CPU."""
    flag = max(argument.flags, key=len)
    name, flags = re.sub("[-_]", "", flag).lower(), knowledge()["device_flags"]
    to_cpu, to_gpu, device = (name in flags[key].split() for key in ("to_cpu", "to_gpu", "device"))
    if not flag.startswith("-"):
        return None
    line = (argument.at.line or 1) - 1
    declared = " ".join(code[argument.at.path].split("\n")[line : line + 3]).partition(")")[0]
    if not argument.takes_value:
        turns_off = to_cpu or (to_gpu and "store_false" in declared)
        if turns_off and given is None:
            return [flag]
        return [] if to_gpu and not turns_off and given is not None else None
    value = (argument.default or "" if given is None else given).lower()
    if to_cpu and value == "false":
        return [flag, "True"]
    if to_gpu and value == "true":
        # bool("False") is true, so only an empty word turns such an option off.
        return [flag, "" if re.search(r"type\s*=\s*bool\b", declared) else "False"]
    if device and value.startswith(("cuda", "gpu")) and "cpu" in (argument.choices or ["cpu"]):
        return [flag, "cpu"]
    if re.fullmatch(r"[\d,]+", value):
        return _by_number(flag, "\n".join(code.values()), device, to_gpu)
    return None


def _by_number(flag: str, code: str, is_device: bool, is_switch: bool) -> list[str] | None:
    """A number is a card's index or a truth value, and the code's use of it tells which."""
    name = re.escape(flag.lstrip("-").replace("-", "_"))
    if is_device and re.search(rf"\b{name}\b[\"'\])]*\s*(?:>=\s*0|<\s*0|[>=!]=?\s*[\"']?-1)", code):
        return [flag, "-1"]
    return [flag, "0"] if is_switch and re.search(rf"\bif \w+\.{name}(?::| else)", code) else None
