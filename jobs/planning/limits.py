"""What the code's APIs say about the releases that it can run on."""

from pathlib import Path

from jobs.diagnosis.causes.versions.bounds import Bound, implied_bounds
from jobs.diagnosis.causes.versions.ranges import short
from jobs.diagnosis.knowledge.api import released
from jobs.environments.facts import Limit
from jobs.environments.usage import files_run
from projects.scan.facts import Scan


def find_limits(scan: Scan, tree: Path, entry_files: list[str]) -> list[Limit]:
    return [_api_limit(bound) for bound in implied_bounds(tree, files_run(scan, entry_files))]


def _api_limit(bound: Bound) -> Limit:
    version, is_ceiling = short(bound.version), bound.side == "too_new"
    verb = "removed" if is_ceiling else "added"
    return Limit(
        package=bound.package,
        version=version,
        is_ceiling=is_ceiling,
        day=released(bound.package, bound.version),
        reason=f"the code uses {bound.api}, which {bound.package} {version} {verb}",
        at=bound.at,
    )
