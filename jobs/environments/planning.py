"""Plans an environment. This runs before approval: it installs nothing, and no package's code runs."""

from dataclasses import dataclass
from datetime import date, timedelta

from jobs.environments.catalog import Catalog, Unreachable, pinned_among
from jobs.environments.era import Era, allows, day_for_python, estimate_era, python_candidates, weigh_pins
from jobs.environments.facts import EnvironmentPlan, Wanted, Wishes
from jobs.environments.fitting import Fit, fit_to_era, satisfy, spare_cuda
from jobs.environments.hardware import find_gpus
from jobs.environments.indexes import without_credentials
from jobs.environments.interpreters import inspect_interpreter
from jobs.environments.knowledge import minor_of, name_of
from jobs.environments.requirements import Selection, select
from jobs.environments.usage import Usage, read_usage
from jobs.environments.wishes import IMPORTS, check_wishes, wished_requirements
from projects.data import Evidence, Location
from projects.home import Home
from projects.scan.facts import Declared, Manifest, Scan
from projects.sources.facts import History

_BY_HAND = Evidence(text="Chosen by hand.")


def plan_environment(
    scan: Scan, history: History, entry_files: list[str], wishes: Wishes, home: Home
) -> EnvironmentPlan:
    check_wishes(wishes, scan)
    if wishes.interpreter:
        found = inspect_interpreter(wishes.interpreter)
        evidence = Evidence(text=f"{found.python} is used as it is; nothing is installed.")
        return EnvironmentPlan(
            interpreter=str(found.python), python=found.version, python_evidence=[evidence]
        )
    usage = read_usage(scan, entry_files)
    era = Era(wishes.cutoff, [_BY_HAND]) if wishes.cutoff else estimate_era(history, usage)
    return _Planner(scan, usage, era, wishes, home, gpu=bool(find_gpus())).plan(Catalog(home))


@dataclass(frozen=True)
class _Planner:
    scan: Scan
    usage: Usage
    era: Era
    wishes: Wishes
    home: Home
    gpu: bool

    def plan(self, catalog: Catalog) -> EnvironmentPlan:
        """The first selection that can be satisfied; if none can, the first, with a warning."""
        passed_over: list[Evidence] = []
        reasons = []
        for selection in self._selections():
            python = None
            try:
                pythons = self._pythons(selection, self.era.day)
                outcome = satisfy(selection, pythons, catalog, mend=self.wishes.requirements is None)
                if isinstance(outcome, str):
                    python = outcome
                    return self._describe(selection, self._fit(selection, python, catalog), passed_over)
            except Unreachable as error:
                warning = f"The package index did not answer, so this plan is unchecked: {error}"
                return self._unchecked(selection, python, passed_over, warning)
            reasons.append(outcome.reason)
            if selection.manifest:
                path = selection.manifest.path
                text = f"{path} is passed over, since it can't be satisfied. {outcome.reason}"
                passed_over.append(Evidence(text=text, at=Location(path=path)))
        warning = f"These requirements may not install; edit them if need be. {reasons[0]}"
        return self._unchecked(self._selections()[0], None, [], warning)

    def _unchecked(
        self, selection: Selection, python: str | None, passed_over: list[Evidence], warning: str
    ) -> EnvironmentPlan:
        fit = Fit(python or self._pythons(selection, self.era.day)[0], self.era, [])
        plan = self._describe(selection, fit, passed_over)
        return plan.model_copy(update={"warnings": [Evidence(text=warning), *plan.warnings]})

    def _selections(self) -> list[Selection]:
        selections = self._declared_selections()
        for selection in selections:
            selection.impose(self.wishes)
        return selections

    def _declared_selections(self) -> list[Selection]:
        manifests: list[Manifest | None] = [each for each in self.scan.manifests if each.requirements]
        if self.wishes.manifest:
            manifests = [
                next((each for each in self.scan.manifests if each.path == self.wishes.manifest), None)
            ]
        else:
            manifests.append(None)
        if self.wishes.requirements is not None:
            return [Selection(wanted=wished_requirements(self.wishes.requirements))]
        readme = next((each for each in self.scan.manifests if each.kind == "readme"), None)
        return [select(manifest, readme, self.usage, self.gpu) for manifest in manifests]

    def _declared_python(self, selection: Selection) -> Declared | None:
        manifests = [selection.manifest, *self.scan.manifests]
        return next((manifest.python for manifest in manifests if manifest and manifest.python), None)

    def _pythons(self, selection: Selection, day: date) -> list[str]:
        if self.wishes.python:
            return [self.wishes.python]
        return python_candidates(day, self.usage, self._declared_python(selection), self.home)

    def _fit(self, selection: Selection, workable: str, catalog: Catalog) -> Fit:
        published = catalog.published(pinned_among(selection.index_lines), workable)
        era = self.era if self.wishes.cutoff else weigh_pins(self.era, published)
        wished = [line for line in selection.index_lines if name_of(line) in selection.fixed]
        for line in wished:
            for pin, day in catalog.published([line], workable).items():
                if "<" in line and day + timedelta(183) < era.day:
                    era = era.moved(day + timedelta(183), Evidence(text=f"{pin} is from {day}."))
        for pin, day in catalog.published(wished, workable, "--resolution=lowest-direct").items():
            if day > era.day:
                era = era.moved(day, Evidence(text=f"{pin} did not appear until {day}."))
        # The pins may have moved the era, and with it the best Python.
        ranked = self._pythons(selection, day_for_python(era, published))
        best = satisfy(selection, ranked, catalog, mend=False)
        pythons = ranked[ranked.index(best if isinstance(best, str) else workable) :]
        pythons = [each for each in pythons if each != "2.7" or each == pythons[0]]
        fit = fit_to_era(selection, pythons, era, catalog)
        if self.wishes.cutoff:
            fit = Fit(fit.python, era, fit.evidence)
        return fit if self.gpu else spare_cuda(selection, fit, pythons, catalog)

    def _describe(self, selection: Selection, fit: Fit, passed_over: list[Evidence]) -> EnvironmentPlan:
        manifest, declared = selection.manifest, self._declared_python(selection)
        deviations = [*passed_over, *selection.deviations]
        if declared and not allows(declared, minor_of(fit.python)):
            text = f"Python {fit.python} is used, though {declared.at.path} asks for {declared.specifier}."
            deviations.append(Evidence(text=text, at=declared.at))
        unconfirmed = _not_listed(self.usage.unconfirmed, selection)
        return EnvironmentPlan(
            python=fit.python,
            python_evidence=[*self._python_evidence(fit, declared), *fit.evidence],
            cutoff=fit.era.day,
            cutoff_evidence=fit.era.evidence,
            manifest=manifest.path if manifest else self.wishes.manifest,
            manifest_evidence=[self._manifest_evidence(manifest)],
            requirements=selection.wanted,
            unconfirmed=unconfirmed,
            deviations=deviations,
            warnings=_manifest_warnings(manifest) if manifest else [],
        )

    def _python_evidence(self, fit: Fit, declared: Declared | None) -> list[Evidence]:
        if self.wishes.python:
            return [_BY_HAND]
        if self.usage.python2:
            return [self.usage.python2]
        evidence = [self.usage.min_python[1]] if self.usage.min_python else []
        if declared:
            evidence.append(
                Evidence(text=f"{declared.at.path} asks for Python {declared.specifier}.", at=declared.at)
            )
        text = f"Python {fit.python} is the best fit for code of {fit.era.day:%B %Y} on this machine."
        return [*evidence, Evidence(text=text)]

    def _manifest_evidence(self, manifest: Manifest | None) -> Evidence:
        if self.wishes.requirements is not None or self.wishes.manifest == IMPORTS:
            return _BY_HAND
        if not manifest:
            return Evidence(text="No usable manifest lists packages, so they come from the code's imports.")
        why = "was chosen by hand" if self.wishes.manifest else "is the usable manifest of highest priority"
        return Evidence(text=f"{manifest.path} {why}.", at=Location(path=manifest.path))


def _not_listed(unconfirmed: list[Wanted], selection: Selection) -> list[Wanted]:
    listed = {name_of(wanted.line) for wanted in selection.wanted}
    return [wanted for wanted in unconfirmed if wanted.line.lower().replace("_", "-") not in listed]


def _manifest_warnings(manifest: Manifest) -> list[Evidence]:
    advice = "It is not used; if you trust it, add it to your pip or uv settings."
    indexes = [
        Evidence(
            text=f"{manifest.path} asks for the index {without_credentials(index.text)}. {advice}",
            at=index.at,
        )
        for index in manifest.indexes
    ]
    return [*indexes, *manifest.unread]
