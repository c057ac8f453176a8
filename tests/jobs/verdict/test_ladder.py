import pytest

from jobs.verdict.facts import Level
from jobs.verdict.ladder import RUNGS, RunFacts, judge
from tests.jobs.verdict.runs import assess_log, ending


@pytest.mark.parametrize(
    ("facts", "level", "reason"),
    [
        ({"scanned": True}, "inspected", "no plan"),
        ({"planned": True, "obstacle": "It waits for approval."}, "plan_ready", "waits for approval"),
        (
            {"started": True, "ending": ending("failed_to_start", None, detail="No python.")},
            "plan_ready",
            "No python",
        ),
        ({"started": True}, "executed", "still running"),
        ({"ending": ending("timed_out", None)}, "executed", "after 90 s"),
        ({"ending": ending(exit_code=2), "obstacle": "No data."}, "executed", "exit code 2. No data."),
    ],
)
def test_unfinished_run_says_what_holds_it(facts, level, reason):
    verdict = judge(RunFacts(**facts))
    assert verdict.level == level
    assert reason in verdict.why_not_higher


@pytest.mark.parametrize(
    ("targets", "facts", "level", "reason"),
    [
        ([], {}, "metrics_recorded", "No target"),
        (["acc=0.9"], {}, "metrics_recorded", "0.816 (line 1), 0.084 from the target of 0.9"),
        (["acc=0.81", "f1=0.8"], {}, "metrics_recorded", "no final value for f1"),
        (["acc=0.81"], {"commit": None}, "metrics_matched", "known git commit"),
        (["acc=0.81"], {"uncommitted": list("abcde")}, "metrics_matched", "a, b, c and 2 more"),
        (["acc=0.81"], {"runs_repository_code": False}, "metrics_matched", "none of the repository's code"),
        (["acc=0.81"], {"cut_down": "Fewer epochs."}, "metrics_matched", "Fewer epochs."),
        (["acc=0.81"], {"unreviewed_patches": ["port"]}, "metrics_matched", "change the science: port"),
    ],
)
def test_finished_run_says_why_it_is_not_reproduced(targets, facts, level, reason, tmp_path):
    assessment = assess_log(tmp_path, "Test accuracy: 0.816", *targets)
    verdict = judge(RunFacts(ending=ending(), assessment=assessment, **{"commit": "c0ffee", **facts}))
    assert verdict.level == level
    assert reason in verdict.why_not_higher


def test_error_after_the_result_is_noted(tmp_path):
    assessment = assess_log(tmp_path, "Test accuracy: 0.816\nERROR: no display", "acc=0.81")
    verdict = judge(RunFacts(ending=ending(), assessment=assessment, commit="c0ffee"))
    assert (verdict.level, verdict.why_not_higher) == ("reproduced", None)
    assert "no display" in verdict.notes[0]
    assert "not that the paper is right" in verdict.limitations[0]


def test_every_level_has_a_rung():
    assert [rung.level for rung in RUNGS] == list(Level)
