"""What the code's APIs and the machine's GPU say about the releases that it can run on."""

from pathlib import Path

from jobs.diagnosis.causes.versions.bounds import Bound, implied_bounds
from jobs.diagnosis.causes.versions.ranges import short
from jobs.diagnosis.knowledge.api import released
from jobs.diagnosis.machine.cuda import capability_of, first_release_for
from jobs.environments.facts import Gpu, Limit
from jobs.environments.hardware import find_gpus
from jobs.environments.usage import files_run
from jobs.repair.rewrites.apis import has_exact_replacement
from projects.scan.facts import Scan


def find_limits(scan: Scan, tree: Path, entry_files: list[str]) -> list[Limit]:
    files = files_run(scan, entry_files)
    bounds = implied_bounds(tree, files)
    if any(map(_is_rewritable, bounds)):
        # Once those are lifted, the next tightest hold.
        firm = implied_bounds(tree, files, lambda bound: not _is_rewritable(bound))
        bounds += [bound for bound in firm if bound not in bounds]
    limits = [_api_limit(bound) for bound in bounds]
    uses_torch = any(
        each.module.partition(".")[0] == "torch" for file in files.values() for each in file.imports
    )
    if uses_torch and any(file.gpu for file in files.values()):
        limits += [limit for gpu in find_gpus()[:1] if (limit := _torch_for(gpu))]
    return limits


def _torch_for(gpu: Gpu) -> Limit | None:
    """Other frameworks ship code that a newer card's driver can translate; torch does not."""
    capability = capability_of(gpu.name)
    if not (capability and (version := first_release_for("torch", capability))):
        return None
    reason = f"the {gpu.name} needs torch {version} or later"
    return Limit(
        package="torch", version=version, is_ceiling=False, day=released("torch", version), reason=reason
    )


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
        rewritable=_is_rewritable(bound),
    )


def _is_rewritable(bound: Bound) -> bool:
    return bound.side == "too_new" and has_exact_replacement(bound.api)
