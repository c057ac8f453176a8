import json
import tomllib
from pathlib import Path

import pytest

from jobs.verdict.ladder import RunFacts, judge
from tests.jobs.verdict.runs import assess_log, ending

CASES = Path(__file__).parents[2] / "cases" / "verdicts"


@pytest.mark.parametrize("case", sorted(CASES.glob("*/case.json")), ids=lambda path: path.parent.name)
def test_labelled_run_gets_its_verdict_and_values(case, tmp_path):
    label = json.loads(case.read_text(encoding="utf-8"))
    log = case.with_name("output.log").read_bytes()
    assessment = assess_log(tmp_path, log, *label["expect"], exit_code=label["exit_code"])
    verdict = judge(
        RunFacts(ending=ending(exit_code=label["exit_code"]), assessment=assessment, commit="c0ffee")
    )
    assert verdict.level == label["verdict"], verdict.why_not_higher
    if label["verdict"] in ("reproduced", "metrics_recorded"):
        for comparison, value in zip(assessment.comparisons, label["observed"].values(), strict=True):
            assert value is None or comparison.observed == pytest.approx(value, rel=2e-3)


LOGS = tomllib.loads((CASES / "logs.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", LOGS)
def test_log_is_read_as_a_person_would(name, tmp_path):
    expected = LOGS[name]["expect"]
    comparisons = assess_log(tmp_path, LOGS[name]["log"], *(row["target"] for row in expected)).comparisons
    for found, row in zip(comparisons, expected, strict=True):
        assert found.status == row["status"], found.explanation
        assert found.observed == (pytest.approx(row["observed"], rel=1e-4) if "observed" in row else None)
