import re

import pytest

from audit.errors import UserError
from jobs.reports.report import write_report
from tests.jobs.driving import run_through, start
from tests.repos import PAPER, make_repo

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_miss_is_reported_with_its_evidence_and_repairs(tmp_path):
    code = "from collections import Mapping\nprint('<b>run</b> test accuracy: %.3f' % (3 / 4))\n"
    repo = make_repo(tmp_path / "paper", PAPER | {"train.py": code})
    run = run_through(repo, targets=["accuracy=0.9"], allow=["execution", "write"])

    text, page = write_report(run, "md"), write_report(run, "html")

    assert text.startswith("# paper: Metrics recorded\n")
    assert "| 6 | Metrics matched | No |" in text
    assert "### Why not higher" in text
    assert re.search(r"Gap:\*\* -0.15\n.*Tolerance:.*\n.*set by:\*\* RunFix's default", text)
    assert "```text\n<b>run</b> test accuracy: 0.750\n```" in text
    assert re.search(r"Do not change the science\n.*```diff.*\+from collections.abc", text, re.DOTALL)
    assert run.snapshot.state.commit in text
    assert "&lt;b&gt;run&lt;/b&gt;" in page
    assert not re.search(r"<script|<link|src=|href=|url\(", page)


def test_each_seed_is_listed(tmp_path):
    code = """
        import argparse
        parser = argparse.ArgumentParser()
        parser.add_argument("--seed", type=int, default=0)
        print("test accuracy:", 0.75 + parser.parse_args().seed / 1000)
    """
    run = run_through(
        make_repo(tmp_path / "paper", PAPER | {"train.py": code}), targets=["accuracy=0.75"], seeds=2
    )
    seeds = write_report(run, "md").partition("## Seeds")[2].partition("\n## ")[0]
    assert seeds.count("in attempt") == 2
    assert "95% interval" in seeds


def test_a_run_that_has_not_stopped_has_no_report(paper):
    with pytest.raises(UserError, match="no verdict to report"):
        write_report(start(paper), "md")
