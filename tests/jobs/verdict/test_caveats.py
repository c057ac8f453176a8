import pytest

from jobs.verdict.caveats import cut_down_reason
from projects.data import Location
from projects.scan.facts import Argument

ARGUMENTS = [Argument(flags=["-e", "--epochs"], default="200", at=Location(path="train.py"))]
README = [
    "python train.py --data cora --epochs 100",
    "python train.py --data pubmed --epochs 500",
    "python train.py --debug --epochs 1",
]


@pytest.mark.parametrize(
    ("options", "readme", "reason"),
    [
        ("-e 5", [], "epochs is 5, where the script's default is 200"),
        ("--epoch=5", [], "epochs is 5"),
        ("--data pubmed --epochs 100", README, "the README's command has 500"),
        ("--epochs 1", README, "the README's command has 100"),
        ("--debug", README, "turns on debug"),
        ("--max_train_samples 50", [], "limits the data to 50"),
        ("--data cora --epochs 100", README, None),
        ("--epochs 300 --debug false --log_steps 1", [], None),
    ],
)
def test_cut_down_run_is_named(options, readme, reason):
    found = cut_down_reason(
        f"python train.py {options}".split(), [line.split() for line in readme], ARGUMENTS
    )
    assert reason in found if reason else found is None
