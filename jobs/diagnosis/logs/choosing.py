"""Which of a log's exceptions is the first real fault."""

from bisect import bisect_right
from dataclasses import dataclass

from jobs.diagnosis.facts import Fault, Frame
from jobs.diagnosis.logs.patterns import says
from jobs.diagnosis.logs.tracebacks import Chain, summary

_OUTERMOST = (None, "<module>", "_run_module_as_main", "_bootstrap", "_bootstrap_inner")
"""An exception that nothing caught has one of these as its first frame."""


@dataclass(frozen=True)
class _Reading:
    chain: Chain
    root: Fault
    """The chain's real fault, with the frames that led to it."""
    went_on: bool
    """The program did more work after it."""

    @property
    def faults(self) -> list[Fault]:
        return [*self.chain.hosts, *self.chain.faults]

    @property
    def harmless(self) -> bool:
        return _is(self.root, "harmless") or self.introduced_as("harmless")

    @property
    def secondary(self) -> bool:
        return _is(self.root, "wrapper") or _is(self.root, "aftermath")

    @property
    def caught(self) -> bool:
        frames = (self.chain.hosts or self.chain.faults)[-1].frames
        fatal = self.root.test or self.introduced_as("fatal")
        return not fatal and (not frames or frames[0].function not in _OUTERMOST)

    @property
    def survived(self) -> bool:
        # An optional import is tried at a module's top level, where its stack looks like a fatal one.
        optional = self.root.type in ("ImportError", "ModuleNotFoundError")
        return ((self.caught or optional) and self.went_on) or (self.caught and self.introduced_as("handled"))

    @property
    def parallel(self) -> bool:
        return bool(self.root.test or self.chain.hosts) or self.introduced_as("parallel")

    def introduced_as(self, kind: str) -> bool:
        return any(says(text, f"intro.{kind}") for text in self.chain.intro[-1:])


def first_real_fault(
    chains: list[Chain], work: list[int], ending: int | None
) -> tuple[Fault | None, list[Fault]]:
    """The fault and those related to it.

    `work` has the lines that show the program working, and `ending` the last that reports a death with no
    exception.
    """
    readings = [
        _Reading(chain, _root(chain), len(work) > bisect_right(work, chain.faults[-1].log_line))
        for chain in sorted(chains, key=lambda chain: chain.faults[0].log_line)
    ]
    readings = [each for each in readings if not each.harmless and not _outlived(each, ending)]
    secondary = [each for each in readings if each.secondary]
    real = [each for each in readings if not each.secondary]
    if not real and not secondary:
        return None, []
    chosen = (
        _among_real(real, secondary)
        if real
        else min(secondary, key=lambda each: not _is(each.root, "wrapper"))
    )
    others = (fault for each in [chosen, *secondary] for fault in each.faults)
    related = {summary(each): each for each in others if each.log_line != chosen.root.log_line}
    return chosen.root, sorted(related.values(), key=lambda fault: fault.log_line)


def _outlived(reading: _Reading, ending: int | None) -> bool:
    """The program got past it, and then died of something else."""
    later = ending is not None and ending > reading.chain.faults[-1].log_line
    return later and not reading.secondary and reading.survived


def _among_real(real: list[_Reading], secondary: list[_Reading]) -> _Reading:
    real = [each for each in real if each.root.test] or real
    real = [each for each in real if not each.survived] or real
    real = [each for each in real if each.root.frames] or real
    real = [each for each in real if not each.went_on] or real
    real = [each for each in real if not each.caught or each.parallel] or real
    launched = any(_is(each.root, "launcher") for each in secondary)
    first = real[0]
    if launched or first.parallel or len({each.chain.process for each in real}) > 1:
        return first
    # One process dies only once, so it got past all but the last.
    return next(each for each in real if _headline(each.root) == _headline(real[-1].root))


def _headline(fault: Fault) -> str:
    return summary(fault).partition("\n")[0]


def _root(chain: Chain) -> Fault:
    *earlier, fault = chain.faults
    frames = fault.frames
    while earlier and _led_to(earlier[-1], fault):
        fault = earlier.pop()
        frames = _spliced(frames, fault.frames)
    for host in reversed(chain.hosts):
        if _is(host, "host"):
            frames = [*host.frames, *frames]
    return fault.model_copy(update={"frames": frames})


def _spliced(outer: list[Frame], inner: list[Frame]) -> list[Frame]:
    """A caught exception's stack starts where it was caught. The later one shows how that was reached."""
    for index in reversed(range(len(outer))):
        if inner and (outer[index].path, outer[index].function) == (inner[0].path, inner[0].function):
            return [*outer[:index], *inner]
    return [*outer, *inner]


def _led_to(earlier: Fault, later: Fault) -> bool:
    """Whether `earlier` is the cause of `later`, and not an attempt that the code was ready to see fail."""
    if _is(earlier, "wrapper") or _is(earlier, "aftermath"):
        return _is(later, "wrapper") and not _is(earlier, "aftermath")
    if _is(later, "wrapper") or _is(later, "aftermath"):
        return True
    if _headline(earlier) == _headline(later):
        # A pool raises a worker's exception again, but only the worker's stack shows where it arose.
        return _in_own_code(earlier) and not (later.frames and later.frames[-1].file)
    if _is(earlier, "lookup"):
        return False
    last = later.frames[-1] if later.frames else None
    if last and last.code.startswith(("raise", "six.raise_from")):
        # A library's rewording of its own internals says more than they do.
        return bool(last.file) or _in_own_code(earlier) or _is(earlier, "telling")
    return not _is(earlier, "probe") or (_is(later, "handler_slip") and earlier.type != later.type)


def _in_own_code(fault: Fault) -> bool:
    return any(frame.file for frame in fault.frames)


def _is(fault: Fault, kind: str) -> bool:
    return says(summary(fault), f"fault.{kind}")
