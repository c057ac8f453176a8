from jobs.repair.patches.diffs import make_diff
from tests.repos import make_repo, write_files
from tests.runfix_web.cli.papers import AS_IT_IS, RUN

NEEDY = "import os\nprint(os.environ['CORPUS_TOKEN'])\nprint('accuracy:', open('data/score.txt').read())\n"


def test_each_answer_carries_the_same_run_on(runfix, paper, tmp_path):
    make_repo(paper, {"train.py": NEEDY})
    assert runfix.json("agent", paper, *AS_IT_IS).data["reason"] == "needs_execution_permission"

    asked = runfix.json("agent", "--resume", 1, "--allow-execution")
    assert (asked.code, asked.data["next"]) == (3, "runfix agent --resume 1 --secret CORPUS_TOKEN")
    asked = runfix.json("agent", "--resume", 1, "--secret", "CORPUS_TOKEN", env={"CORPUS_TOKEN": "hunter2"})
    assert asked.data["cause"]["kind"] == "dataset_missing"
    assert "hunter2" not in asked.out + asked.err

    done = runfix.run("agent", "--resume", 1, "--data", write_files(tmp_path / "mine", {"score.txt": "0.5"}))
    assert (done.code, "accuracy: 0.5" in done.out, "Linked" in done.out) == (0, True, True)


def test_an_ordinary_bug_ends_the_run_and_a_patch_opens_it_again(runfix, paper, tmp_path):
    make_repo(paper, {"train.py": "print('accuracy:', 1 / 0)\n"})
    ended = runfix.json("agent", paper, *RUN)
    assert (ended.code, ended.data["reason"]) == (1, "needs_more_evidence")
    diff = make_diff("train.py", b"print('accuracy:', 1 / 0)\n", b"print('accuracy:', 1 / 2)\n").decode()
    write_files(tmp_path, {"mine.patch": diff})
    done = runfix.json("agent", "--resume", 1, "--patch", tmp_path / "mine.patch")
    assert (done.code, done.data["repairs"][0]["diff"]) == (0, diff)


def test_it_takes_a_source_or_a_run_but_not_both(runfix, paper):
    assert runfix.json("agent", paper, "--resume", 1).data["error"]["code"] == "usage"
