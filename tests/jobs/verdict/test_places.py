import re

import pytest

from audit.errors import UserError
from jobs.verdict.targets import parse_target
from tests.jobs.verdict.runs import assess_log

BLOCKS = """\
== Plain ranker ==
Accuracy: 0.85
Parity reached: 48%

== Ranker with a parity penalty ==
Accuracy: 0.71
Parity reached: 97%

== Ranker with a parity penalty (strict) ==
Accuracy: 0.60
"""
TABLE = "| model | accuracy |\n| base | 0.80 |\n| large | 0.90 |\n"
DATA_SETS = "Dataset: cora\ntest acc 0.81\nDataset: citeseer\ntest acc 0.70\n"


@pytest.mark.parametrize(
    ("log", "target", "status", "observed"),
    [
        (BLOCKS, "accuracy[plain]=0.85", "match", 0.85),
        (BLOCKS, "accuracy [Strict] = 0.85", "mismatch", 0.60),
        (BLOCKS, "accuracy[ranker with a parity penalty]=0.71", "match", 0.71),
        (BLOCKS, "accuracy[parity penalty]=0.71", "ambiguous", None),
        (BLOCKS, "accuracy[forest]=0.71", "missing", None),
        (BLOCKS, "parity[penalty]=97%", "match", 97),
        (TABLE, "accuracy[large]=0.9", "match", 0.9),
        (DATA_SETS, "test_acc[cora]=0.7", "mismatch", 0.81),
        ("test acc 0.9\nfold 1 f1 0.7\nfold 2 f1 0.8\n", "f1[fold 1]=0.7", "match", 0.7),
        ("== Model B ==\naccuracy: 0.9\n", "accuracy[model A]=0.9", "missing", None),
        ("mAP@[0.5:0.95]: 0.37\n", "mAP@[0.5:0.95]=0.37", "match", 0.37),
    ],
)
def test_brackets_name_a_block_row_or_data_set(tmp_path, log, target, status, observed):
    (found,) = assess_log(tmp_path, log, target).comparisons
    assert (found.status, found.observed) == (status, observed), found.explanation


def test_ambiguity_shows_the_titles_and_a_working_target_for_each(tmp_path):
    (found,) = assess_log(tmp_path, BLOCKS, "accuracy=0.71").comparisons
    assert "under “Plain ranker”" in found.explanation
    offered = re.findall(r"accuracy\[.*?\]=0.71", found.explanation)
    assert [one.observed for one in assess_log(tmp_path, BLOCKS, *offered).comparisons] == [0.85, 0.71, 0.6]


def test_a_place_alone_is_no_target():
    with pytest.raises(UserError, match="names no metric"):
        parse_target("[cora]=0.8")
