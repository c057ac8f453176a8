import sys


def test_the_exit_code_follows_the_levels(runfix, paper):
    asked = ("validate", paper, "--python", sys.executable)
    assert runfix.json(*asked).code == 3
    done = runfix.json(*asked, "--allow-execution")
    assert done.code == 0
    assert [level["level"] for level in done.data["levels"] if level["status"] == "passed"] == [
        "C0",
        "C1",
        "C5",
    ]
    failed = runfix.run(*asked, "--allow-execution", "--command", "python -c 1/0")
    assert (failed.code, "✗ Failed" in failed.out) == (1, True)
