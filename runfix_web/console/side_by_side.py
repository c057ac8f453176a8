"""Two runs, fact by fact."""

from collections.abc import Callable
from dataclasses import dataclass

from django.template.defaultfilters import filesizeformat

from jobs.models import Attempt, Run
from jobs.planning.facts import Plan
from jobs.verdict.facts import Assessment, Spot
from runfix_web.console import wording
from runfix_web.console.figures import observed, reading_name


@dataclass(frozen=True)
class Fact:
    text: str
    at: Spot | None = None
    diff: bytes | None = None


Facts = dict[str, Fact]


@dataclass(frozen=True)
class Side:
    run: Run
    attempt: Attempt | None

    @property
    def assessment(self) -> Assessment | None:
        return self.attempt.assessment if self.attempt else None

    @property
    def plan(self) -> Plan | None:
        return self.attempt.plan if self.attempt else self.run.plan


@dataclass(frozen=True)
class Row:
    label: str
    cells: list[tuple[Side, Fact | None]]

    @property
    def differs(self) -> bool:
        """Where a value was printed is no difference."""
        return len({(fact.text, fact.diff) if fact else None for _, fact in self.cells}) > 1


@dataclass(frozen=True)
class Section:
    title: str
    differing: list[Row]
    equal: list[Row]

    @property
    def literal(self) -> bool:
        return self.title in ("Packages", "Command", "Source")


def sections(sides: list[Side]) -> list[Section]:
    return [_section(title, [(side, read(side)) for side in sides]) for title, read in _TOPICS.items()]


def _section(title: str, known: list[tuple[Side, Facts]]) -> Section:
    labels = dict.fromkeys(label for _, facts in known for label in facts)
    rows = [Row(label, [(side, facts.get(label)) for side, facts in known]) for label in labels]
    return Section(title, [row for row in rows if row.differs], [row for row in rows if not row.differs])


def _stated(texts: dict[str, str | None]) -> Facts:
    return {label: Fact(text) for label, text in texts.items() if text}


def _verdict(side: Side) -> Facts:
    run, assessment = side.run, side.assessment
    study = assessment.seeds if assessment else None
    claims: Facts = {}
    for each in assessment.comparisons if assessment else []:
        said = filter(None, [wording.comparison_status(each).label, observed(each)])
        # A mean stands on no one line.
        claims[each.claim] = Fact(
            ": ".join(said), each.observation.at if each.observation and not study else None
        )
    overall = {
        "Level": run.level and wording.level_title(run.level),
        "Seeds": f"The mean of {len(study.runs)} runs is judged; the metrics are the first’s"
        if study
        else None,
        "Why not higher": run.verdict.why_not_higher if run.verdict else None,
    }
    return _stated(overall) | claims


def _metrics(side: Side) -> Facts:
    facts: Facts = {}
    for reading in side.assessment.finals if side.assessment else []:
        label = name = reading_name(reading)
        repeats = 1
        while label in facts:
            repeats += 1
            label = f"{name} ({repeats})"
        facts[label] = Fact(f"{reading.value:.12g}", reading.at)
    return facts


def _packages(side: Side) -> Facts:
    if not (side.attempt and side.attempt.provenance):
        return {}
    environment = side.attempt.provenance.environment
    return _stated({"Python": environment.version, **dict(sorted(environment.packages.items()))})


def _repairs(side: Side) -> Facts:
    facts: Facts = {}
    for repair in side.plan.repairs if side.plan else []:
        # Every patch written by hand has the same summary.
        earlier = facts.get(repair.summary, Fact("")).diff or b""
        kind = "Can change the science" if repair.changes_science else "Neutral for the science"
        facts[repair.summary] = Fact(kind, diff=earlier + (repair.diff or b""))
    return facts


def _command(side: Side) -> Facts:
    plan = side.plan
    if not (plan and plan.command):
        return {}
    return _stated(
        {
            "Command": plan.command.line,
            "Folder": plan.command.cwd,
            "Preparation": "\n".join(step.line for step in plan.prepare),
            "Import path": "\n".join(plan.import_path),
            "Linked data": "\n".join(
                f"{each.path} from {each.source}" for each in plan.arrangements if each.kind == "data"
            ),
            "Sandbox": wording.sandbox_name(plan.sandbox),
            "Network": "Allowed" if plan.network else "Not allowed",
        }
    )


def _source(side: Side) -> Facts:
    if not side.run.snapshot:
        return {}
    state = side.run.snapshot.state
    return _stated(
        {
            "Project": str(side.run.project),
            "Commit": state.commit,
            "Branch": state.branch,
            "Uncommitted files": "\n".join(state.uncommitted),
        }
    )


def _hardware(side: Side) -> Facts:
    if not (side.attempt and side.attempt.provenance):
        return {}
    hardware = side.attempt.provenance.hardware
    return _stated(
        {
            "System": hardware.platform,
            "Processor": hardware.cpu,
            "Cores": str(hardware.cores),
            "Memory": filesizeformat(hardware.memory_mb * 1024 * 1024),
            "GPU": "\n".join(f"{gpu.name} (driver {gpu.driver})" for gpu in hardware.gpus) or "None",
        }
    )


_TOPICS: dict[str, Callable[[Side], Facts]] = {
    "Verdict": _verdict,
    "Metrics": _metrics,
    "Packages": _packages,
    "Patches and repairs": _repairs,
    "Command": _command,
    "Source": _source,
    "Hardware": _hardware,
}
