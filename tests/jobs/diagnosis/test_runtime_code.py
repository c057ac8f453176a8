"""Faults of the project's own code, from the logs of real runs."""

import subprocess
import sys

import pytest

from tests.jobs.diagnosis.cases import candidates_for
from tests.repos import write_files

MODELS = """
class Net:
    def __init__(self, hidden_size=1):
        self.weights = []

def load_split(name):
    return 1, 2, 3
"""
TEST = (
    "import unittest\nclass T(unittest.TestCase):\n    def test_sum(self):\n        self.assertEqual(1, 2)\n"
)


def after_running(folder, code):
    files = {"train.py": code + "\n", "nets.py": MODELS}
    tree = write_files(folder / "proj", files)
    run = subprocess.run(
        [sys.executable, "-B", "train.py"], cwd=tree, capture_output=True, text=True, check=False
    )
    return candidates_for(folder, files, run.stderr)


@pytest.mark.parametrize(
    ("code", "advised"),
    [
        ("from nets import Net\nNet(hidden_dim=2)", "`hidden_size`"),
        ("from nets import load_split\nload_split()", "nets.py:6"),
        ("from nets import load_split\nload_split(1, 2)", "nets.py:6"),
        ("from nets import load_split\na, b = load_split(1)", "nets.py:6"),
        ("from nets import Net\nNet().weight", "`weights`"),
        ("import nets\nnets.load_splits", "`load_split`"),
        ("from nets import load_splits", "`load_split`"),
        ("total = 1\nprint(totl)", "`total`"),
    ],
)
def test_a_misfit_is_proved_from_the_definition(tmp_path, code, advised):
    top = after_running(tmp_path, code)[0]
    assert (top.kind, top.confidence >= 0.8) == ("api_signature_mismatch", True)
    assert advised in top.advice


@pytest.mark.parametrize(
    "code",
    ["import json, nets\njson.loads()", "None.weights", "xrange(3)", "print 'hello'"],
)
def test_what_lies_outside_the_project_is_not_blamed_on_it(tmp_path, code):
    kinds = {each.kind for each in after_running(tmp_path, code)}
    assert kinds.isdisjoint({"api_signature_mismatch", "syntax_error"})


@pytest.mark.parametrize(
    "code", ["x = (1,\ny = 2", "if True:\n        a = 1\n\tb = 2", "return 1", "p = 'C:\\Users'"]
)
def test_a_slip_of_syntax(tmp_path, code):
    assert after_running(tmp_path, code)[0].kind == "syntax_error"


def test_a_syntax_error_is_foretold_only_in_code_that_runs(tmp_path):
    files = {
        "README.md": "```\npython train.py\n```\n",
        "old/draft.py": "def f(:\n",
        "train.py": "print(1)\n",
    }
    assert candidates_for(tmp_path / "stray", files) == []
    found = candidates_for(tmp_path / "reached", files | {"train.py": "def f(:\n"})
    assert [(each.kind, each.remedy.path) for each in found] == [("syntax_error", "train.py")]


def test_a_failed_unittest_assertion(tmp_path):
    top = after_running(tmp_path, TEST + "unittest.main()")[0]
    assert top.kind == "test_assertion_failure"


def test_a_lambda_sent_to_a_worker(tmp_path):
    code = "import multiprocessing as mp\nif __name__ == '__main__':\n    mp.Pool(1).map(lambda x: x, [1])"
    assert after_running(tmp_path, code)[0].kind == "multiprocessing_start"
