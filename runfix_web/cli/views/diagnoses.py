from rich.console import Group, RenderableType
from rich.text import Text

from jobs.diagnosis.kinds import kinds
from runfix_web.cli.output import plain
from runfix_web.cli.views.parts import Result, blocks, facts, sourced


def diagnosis_view(diagnosis: Result) -> RenderableType:
    unknowns = (
        Group(*(plain(each, "dim") for each in diagnosis["unknowns"])) if diagnosis["unknowns"] else None
    )
    if not diagnosis["candidates"]:
        return blocks(plain("Nothing was found that will break.", "green"), unknowns)
    best, *rest = diagnosis["candidates"]
    others = [plain(f"{each['confidence']:.2f}  {each['statement']}") for each in rest]
    return blocks(cause_view(best), facts({"Also": others}), unknowns)


def cause_view(cause: Result) -> RenderableType:
    terms = ", ".join(f"{term['value']:+.2f} ({term['label'].lower()})" for term in cause["terms"])
    rows = {
        "Do": [plain(cause["advice"], "cyan")],
        "For": list(map(_proof, cause["evidence"])),
        "Against": list(map(_proof, cause["against"])),
        "Confidence": [Text.assemble(f"{cause['confidence']:.2f}  ", (terms, "dim"))],
    }
    title = plain(kinds()[cause["kind"]].title, "bold")
    return blocks(Group(title, plain(cause["statement"])), facts(rows))


def analysis_view(analysis: Result) -> RenderableType:
    fault = analysis["exception"]
    if fault is None:
        return blocks(plain("The log holds no exception."), cause_view(analysis["cause"]))
    headline = plain(f"{fault['qualified_type']}: {fault['message']}".rstrip(": "), "bold red")
    return blocks(*map(_frame, analysis["frames"]), headline, cause_view(analysis["cause"]))


def machine_view(machine: Result) -> RenderableType:
    gpus = [plain(gpu["name"]) for gpu in machine["gpus"] or []]
    driver = f"{machine['driver']}, for CUDA up to {machine['driver_cuda']}" if machine["driver"] else None
    rows = {
        "Python": [plain(f"{machine['python']}  {machine['executable']}")],
        "Platform": [plain(machine["platform"])],
        "Packages": [plain(f"{len(machine['packages'] or [])} installed")],
        "Frameworks": list(map(_framework, machine["frameworks"])) or [plain("none")],
        "GPUs": gpus or [plain(machine["driver_error"] or "none")],
        "Driver": [plain(driver)] if driver else [],
        "Checks": [plain(check["summary"]) for check in machine["checks"].values()],
    }
    return blocks(facts(rows))


def _proof(proof: Result) -> Text:
    logged = {"path": "log", "line": proof["log_line"]} if proof["log_line"] else None
    return sourced(
        proof["text"], proof["at"] or logged or (proof["source"] and {"path": proof["source"], "line": None})
    )


def _frame(frame: Result) -> RenderableType:
    where = f"{frame['file'] or frame['path']}:{frame['line'] or ''}".rstrip(":")
    heading = plain(
        f"{where} in {frame['function']}" if frame["function"] else where, "bold" if frame["file"] else "dim"
    )
    lines = [
        plain(f"{'→' if here else ' '} {each['line']:>5}  {each['text']}", "" if here else "dim")
        for each in frame["context"]
        for here in [each["line"] == frame["line"]]
    ]
    return Group(heading, *(lines or [plain(f"         {frame['code']}", "dim")] * bool(frame["code"])))


def _framework(framework: Result) -> Text:
    if framework["import_error"]:
        return plain(f"{framework['name']} does not import: {framework['import_error']}", "red")
    build = f"CUDA {framework['cuda']}" if framework["cuda"] else "no CUDA"
    return plain(
        f"{framework['name']} {framework['version']}, {build}, sees {framework['gpus_seen'] or 0} GPUs"
    )
