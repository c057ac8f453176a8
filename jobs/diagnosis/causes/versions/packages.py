"""Which distribution is meant, and what the manifests ask of it."""

from packaging.markers import Marker

from jobs.diagnosis.case import Case
from jobs.diagnosis.facts import Fault, Frame, Proof
from projects.scan.distributions import modules_of, providers_of
from projects.scan.facts import Declared


def provider(case: Case, dotted: str) -> str | None:
    """The distribution behind a dotted name, unless it is the project's own."""
    top = dotted.partition(".")[0]
    imports = (each for file in case.files.values() for each in file.imports)
    if any(each.origin == "own" and each.module.partition(".")[0] == top for each in imports):
        return None
    same_name = top.lower().replace("_", "-")
    return _in_use(case, providers_of(dotted)) or (same_name if case.installed(same_name) else None)


def variant(case: Case, package: str) -> str:
    """`tensorflow-gpu` for `tensorflow`, where that is the one in use."""
    others = [name for module in modules_of(package) for name in providers_of(module)]
    return _in_use(case, [package, *others]) or package


def _in_use(case: Case, names: list[str]) -> str | None:
    return next(iter([*filter(case.installed, names), *filter(case.declarations, names), *names]), None)


def library_of(case: Case, frame: Frame) -> str | None:
    return provider(case, frame.module) if frame.module and not (frame.standard or frame.file) else None


def caller(case: Case, fault: Fault, package: str) -> str | None:
    """The other library whose code reached into `package`. None if the project's own did."""
    for frame in reversed(fault.frames):
        if frame.file:
            return None
        if (library := library_of(case, frame)) and library != package:
            return library
    return None


def asked_for(case: Case, package: str) -> list[Declared]:
    """The manifests' versioned lines that apply here. A README's prose binds nobody."""
    return [
        each
        for manifest in case.scan.manifests
        if manifest.kind != "readme"
        for each in (*manifest.requirements, *manifest.constraints)
        if each.name == package and each.specifier and _applies(case, each)
    ]


def _applies(case: Case, declared: Declared) -> bool:
    """Of the machine's markers only Python's is known for sure, so a line that needs others is left out."""
    if not declared.marker:
        return True
    if not case.python or any(word in declared.marker for word in ("platform", "os_name", "extra")):
        return False
    python = {"python_version": case.python, "python_full_version": case.machine.python or case.python}
    try:
        return Marker(declared.marker).evaluate(python)
    except (ValueError, KeyError):
        return False


def declaration_proof(declared: Declared) -> Proof:
    return Proof(text=f"{declared.at} asks for {declared.name}{declared.specifier}.", at=declared.at)


def installed_proof(case: Case, package: str) -> list[Proof]:
    version = case.installed(package)
    return [Proof(text=f"{package} {version} is installed.")] if version else []
