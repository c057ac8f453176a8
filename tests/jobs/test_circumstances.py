"""Ways in which a careless person could be told `reproduced`, and what a true one must still say."""

import pytest

from jobs.planning.choosing import settle_typed
from jobs.planning.cuts import cut_down_of
from jobs.planning.substance import evaluated_weights, only_shows
from jobs.verdict.baselines import baseline_warnings
from jobs.verdict.facts import Comparison
from jobs.verdict.settings import cut_by_patch
from projects.data import Location
from projects.scan.facts import Claim
from projects.scan.scanner import scan_repository
from tests.jobs.driving import run_through
from tests.repos import make_repo, write_files

FILES = {
    "README.md": "# Paper\n\n```\npython train.py --config configs/full.yaml\n```\n",
    "train.py": """\
        import argparse, os

        parser = argparse.ArgumentParser()
        parser.add_argument("--config")
        parser.add_argument("--folds", type=int, default=10)
        parser.add_argument("overrides", nargs="*")
        parser.parse_args()
        steps = int(os.environ.get("STEPS", "500"))
        print("test accuracy: %.3f" % (3 / 4))
        """,
    "configs/full.yaml": "train:\n  epochs: 200\n  lr: 0.1\n",
    "configs/mine.yaml": "train:\n  epochs: 2\n  lr: 0.1\n",
    "configs/other.yaml": "train:\n  epochs: 90\n  lr: 0.5\n",
    "configs/debug.yaml": "train:\n  lr: 0.1\n",
    "short.sh": "python train.py --folds 2\n",
    "all.sh": "python train.py --folds 1\npython train.py\n",
    "show.sh": "echo Results\ncat results.txt\n",
    "show.py": "from pathlib import Path\nprint((Path(__file__).parent / 'results.txt').read_text())\n",
    "say.py": "print('test accuracy: 0.75')\n",
    "shorten.py": "open('configs/full.yaml', 'w').write('epochs: 1')\n",
    "features.py": "open('features.txt', 'w').write('1')\n",
    "results.txt": "test accuracy: 0.75\n",
    "evaluate.py": "import torch\ntorch.load('model.pt')\n",
    "finetune.py": "import torch\ntorch.load('model.pt').loss().backward()\n",
    "model.pt": b"\0",
}


@pytest.fixture(scope="module")
def planned(tmp_path_factory):
    tree = write_files(tmp_path_factory.mktemp("paper"), FILES)
    scan = scan_repository(tree, tmp_path_factory.mktemp("cache"))
    return lambda line: (settle_typed(line, scan, tree), scan, tree)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("python train.py --config configs/full.yaml train.epochs=2", "repository sets 200"),
        ("STEPS=5 python train.py", "repository sets 500"),
        ("DEBUG=1 python train.py", "turns on debug"),
        ("python train.py --config configs/mine.yaml", "epochs from 200 to 2"),
        ("python train.py --config=configs/debug.yaml", "quick test"),
        ("bash short.sh", "folds is 2"),
    ],
)
def test_a_cut_is_seen_however_it_is_made(planned, line, reason):
    assert reason in cut_down_of(*planned(line))


@pytest.mark.parametrize(
    "line",
    [
        "python train.py --config configs/full.yaml train.epochs=200",
        "python train.py --config configs/other.yaml",
        "STEPS=900 OMP_NUM_THREADS=1 python train.py",
        "bash all.sh",
    ],
)
def test_a_full_run_is_not_cut_down(planned, line):
    assert cut_down_of(*planned(line)) is None


def test_a_patch_that_lowers_an_amount_is_a_cut():
    assert "epochs from 200 to 3" in cut_by_patch(b"-EPOCHS = 200\n+EPOCHS = 3\n")
    assert "epoch from 50 to 1" in cut_by_patch(b"-for epoch in range(50):\n+for epoch in range(1):\n")
    assert cut_by_patch(b"-epochs = 200\n+epochs = 200  # as in the paper\n-lr = 2\n+lr = 1\n") is None


def test_code_that_computes_nothing_is_told_from_code_that_does(planned):
    shown = [
        only_shows(*planned(script)) for script in ("show.py", "show.sh", "say.py", "train.py", "all.sh")
    ]
    assert shown == ["file", "file", "constant", None, None]


def test_shipped_weights_count_only_where_nothing_is_trained(planned):
    assert evaluated_weights(*planned("evaluate.py"), []) == "model.pt"
    assert evaluated_weights(*planned("finetune.py"), []) is None


@pytest.mark.parametrize(
    ("name", "value", "warnings"), [("accuracy", 80.1, 1), ("accuracy", 75, 0), ("f1", 81, 0)]
)
def test_a_baseline_within_the_tolerance_is_warned_of(name, value, warnings):
    matched = Comparison(claim="acc=0.815", status="match", tolerance=0.02, explanation="")
    baseline = Claim(name=name, value=value, at=Location(path="README.md", line=4))
    assert len(baseline_warnings([matched], [baseline])) == warnings


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("choices", "reason"),
    [
        ({"command": "python show.py"}, "there before the run"),
        ({"command": "cat results.txt"}, "none of the repository's code"),
        ({"prepare": ["python shorten.py"]}, "changed configs/full.yaml"),
    ],
)
def test_a_hollow_match_is_no_reproduction(tmp_path, choices, reason):
    run = run_through(make_repo(tmp_path / "paper", FILES), targets=["accuracy=0.75"], **choices)
    assert (run.level, reason in run.verdict.why_not_higher) == ("metrics_matched", True)


@pytest.mark.django_db(transaction=True)
def test_a_step_that_only_adds_files_is_harmless_and_a_missing_sandbox_is_noted(tmp_path):
    repo = make_repo(tmp_path / "paper", FILES)
    run = run_through(repo, targets=["accuracy=0.75"], prepare=["python features.py"], sandbox="none")
    assert (run.level, "no sandbox" in run.verdict.notes[-1]) == ("reproduced", True)
