from rich.console import RenderableType

from runfix_web.cli.views.parts import Result, blocks, table


def seeds_view(study: Result) -> RenderableType | None:
    return blocks(*(_spread(spread, study) for spread in study["spreads"])) if study["spreads"] else None


def _spread(spread: Result, study: Result) -> RenderableType:
    sign = "%" if spread["percent"] else ""
    values = {each["run"]["label"]: each for each in spread["values"]}
    rows = []
    for run in study["runs"]:
        if found := values.get(run["label"]):
            line = f"{found['at']['file'] or 'log'}:{found['at']['line'] or ''}".rstrip(":")
            rows.append((run["label"], f"{found['value']:g}{sign}", f"attempt {run['attempt']}, {line}"))
        else:
            rows.append((run["label"], "no value", run["state"]))
    if spread["mean"] is not None:
        interval = f"95% interval {spread['low']:.4g}{sign} to {spread['high']:.4g}{sign}"
        noise = f"; the claim is {spread['noise']} the seed noise" if spread["noise"] else ""
        rows.append(
            ("mean", f"{spread['mean']:g}{sign}", "identical" if spread["identical"] else interval + noise)
        )
    return table(["Seeds", spread["name"], ""], rows, "")
