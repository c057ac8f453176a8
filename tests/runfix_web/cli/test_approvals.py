from tests.repos import make_repo
from tests.runfix_web.cli.papers import AS_IT_IS, ENDLESS, RUN, read_until


def test_a_run_waits_without_a_terminal_and_the_next_command_carries_it_on(runfix, paper):
    waiting = runfix.json("reproduce", paper, *AS_IT_IS, "--expect", "accuracy=0.75")
    assert (waiting.code, waiting.data["verdict"], waiting.data["commands"]) == (3, "plan_ready", [])
    assert [each["status"] for each in waiting.data["comparisons"]] == ["missing"]
    assert [each["run"] for each in runfix.json("approvals").data["approvals"]] == [1]

    done = runfix.json(*waiting.data["next"].split()[1:])
    assert (done.code, done.data["verdict"]) == (0, "reproduced")


def test_an_expired_request_can_be_asked_again_and_denied(runfix, paper):
    runfix.run("reproduce", paper, *AS_IT_IS)
    runfix.sql("UPDATE jobs_approval SET expires_at = '2000-01-01 00:00:00'")
    assert runfix.json("approvals", "approve", 1).data["error"]["code"] == "approval_expired"
    assert runfix.json("runs", "resume", 1).data["next"] == "runfix approvals ask-again 1"
    assert "python train.py" in runfix.run("approvals", "ask-again", 1).out
    assert runfix.json("approvals", "deny", 2).data["state"] == "denied"
    assert runfix.sql("SELECT state FROM jobs_run") == [("cancelled",)]


def test_revoking_leaves_the_command_running_and_cancelling_ends_it(runfix, tmp_path):
    with runfix.start("reproduce", make_repo(tmp_path / "paper", ENDLESS), *RUN) as starter:
        read_until(starter.stderr, "under way")
        assert runfix.json("approvals", "revoke", 1).data["state"] == "revoked"
        assert starter.poll() is None
        cancelled = runfix.json("runs", "cancel", 1)
    assert (cancelled.code, cancelled.data["outcome"], starter.returncode) == (0, "cancelled", 1)
