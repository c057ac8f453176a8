"""From a log file to the failure that it shows."""

from collections import defaultdict
from pathlib import Path

from jobs.diagnosis.facts import Failure, Fault, LogLine
from jobs.diagnosis.logs.choosing import first_real_fault
from jobs.diagnosis.logs.circumstances import argv_of, ending_of, python_of, signal_of
from jobs.diagnosis.logs.dialects import (
    from_debugger,
    from_faulthandler,
    from_groups,
    from_ipython,
    from_rich,
    unwrapped,
)
from jobs.diagnosis.logs.lines import Line, read_lines
from jobs.diagnosis.logs.mapping import Mapper
from jobs.diagnosis.logs.patterns import says
from jobs.diagnosis.logs.runners import from_pytest, from_unittest
from jobs.diagnosis.logs.tracebacks import Chain, read_chains

HEAD_LINES, TAIL_LINES, TROUBLED_LINES, NEAR_FAULT_LINES = 200, 600, 400, 100
MOST_WARNINGS, MOST_RELATED = 100, 20

_DIALECTS = (
    from_groups,
    from_debugger,
    unwrapped,
    from_rich,
    from_pytest,
    from_unittest,
    from_ipython,
    from_faulthandler,
)


def read_failure(log: Path, tree: Path) -> Failure:
    """What `log` shows, with its frames mapped onto the repository at `tree`."""
    lines = read_lines(log)
    chains = _chains(lines)
    _place_frames(chains, tree)
    work = _work(lines)
    ending = ending_of(lines)
    fault, related = first_real_fault(chains, work, ending)
    return Failure(
        fault=fault,
        related=related[:MOST_RELATED],
        lines=[LogLine(number=line.number, text=line.text) for line in _telling(lines, fault)],
        warnings=_warnings(lines),
        python=python_of(lines, fault),
        signal=signal_of(lines),
        argv=argv_of(lines, fault.log_line if fault else ending),
    )


def _chains(lines: list[Line]) -> list[Chain]:
    by_process = defaultdict(list)
    for line in lines:
        by_process[line.process].append(line)
    chains = []
    for process, written in by_process.items():
        for reworded in _DIALECTS:
            written = list(reworded(written))
        chains += read_chains(written, process)
    return chains


def _place_frames(chains: list[Chain], tree: Path) -> None:
    groups = [group for chain in chains for group in (chain.hosts, chain.faults)]
    if frames := [frame for group in groups for fault in group for frame in fault.frames]:
        mapper = Mapper(tree, frames)
        for group in groups:
            group[:] = [
                each.model_copy(update={"frames": list(map(mapper.placed, each.frames))}) for each in group
            ]


def _work(lines: list[Line]) -> list[int]:
    """The lines that show the program at work. A progress bar doesn't: it is redrawn as the program dies."""
    return [
        line.number
        for line in lines
        if says(line.text, "line.cut_short")
        or (
            not line.text.startswith((" ", "wandb:", "│"))
            and says(line.text[:200], "line.work")
            and not says(line.text, "line.progress")
        )
    ]


def _telling(lines: list[Line], fault: Fault | None) -> list[Line]:
    if len(lines) <= HEAD_LINES + TROUBLED_LINES + TAIL_LINES:
        return lines
    middle = lines[HEAD_LINES:-TAIL_LINES]
    troubled = list(
        {line.text: line for line in reversed(middle) if says(line.text, "line.trouble")}.values()
    )
    near = [line for line in middle if fault and abs(line.number - fault.log_line) <= NEAR_FAULT_LINES]
    half = TROUBLED_LINES // 2
    kept = {*troubled[:half], *troubled[-half:], *near[: 2 * NEAR_FAULT_LINES + 1]}
    return [
        *lines[:HEAD_LINES],
        *dict.fromkeys(line for line in middle if line in kept),
        *lines[-TAIL_LINES:],
    ]


def _warnings(lines: list[Line]) -> list[LogLine]:
    first_seen: dict[str, int] = {}
    for line in lines:
        if len(first_seen) < MOST_WARNINGS and says(line.text, "line.warning"):
            first_seen.setdefault(line.text, line.number)
    return [LogLine(number=number, text=text) for text, number in first_seen.items()]
