import pytest

from jobs.execution.progress import TAIL_BYTES, planned_epochs, read_progress
from projects.data import Location
from projects.scan.facts import Argument


def bar(count, total, clocks, label=""):
    return f"\r{label}{100 * count // total}%|##  | {count}/{total} [{clocks}, 2.0it/s]"


def progress(tmp_path, text, epochs=None):
    (tmp_path / "log").write_bytes(text.encode())
    found = read_progress(tmp_path / "log", 100, epochs)
    return found and (found.unit, found.count, found.total, round(found.seconds_left))


@pytest.mark.parametrize(
    ("text", "epochs", "expected"),
    [
        ("Epoch 4/50\nEpoch 5/50 loss 0.3\nbest epoch 2\n", None, ("Epoch", 5, 50, 900)),
        ("Epoch [5/10], Step [50/100]\n", None, ("Epoch", 5, 10, 122)),
        ("Epoch 3/10\n 50/100 [====>....] - ETA: 9s", None, ("Epoch", 3, 10, 300)),
        ("Epoch 3/10\n\x1b[1m 50/100\x1b[0m \x1b[32m━━━━\x1b[0m 9s", None, ("Epoch", 3, 10, 300)),
        (" 50/100 [====>....] - ETA: 9s", None, ("Step", 50, 100, 100)),
        ("Epoch: 0009 loss\nEpoch: 0010 loss\n", 200, ("Epoch", 10, 200, 1900)),
        ("epoch 0\nepoch 1\n", 4, ("Epoch", 2, 4, 100)),
        ("iter 100/1000\niter 200/1000\n", None, ("Step", 200, 1000, 400)),
        (bar(2, 10, "01:30<06:00", "Epoch: ") + bar(5, 80, "00:02<00:30"), None, ("Step", 2, 10, 360)),
        ("epoch 12\n", None, None),
        ("epoch: 200\n", 200, None),
        (bar(9, 80, "00:50<00:30", "Epoch 1: "), None, None),
        (bar(5, 80, "00:02<00:30"), None, None),
        (bar(80, 80, "01:30<00:00"), None, None),
        ("step 90/100\nstep 10/100\n", None, None),
        ("Epoch 0/0\nsaved 3/4 files\n", None, None),
        pytest.param("Epoch 1/5\n" + "." * TAIL_BYTES, None, None, id="before the tail"),
    ],
)
def test_the_outer_loop_is_read_or_nothing(tmp_path, text, epochs, expected):
    assert progress(tmp_path, text, epochs) == expected


def test_a_log_that_is_not_there_yet_tells_nothing(tmp_path):
    assert read_progress(tmp_path / "absent", 1) is None


@pytest.mark.parametrize(
    ("words", "expected"),
    [("", 200), ("-e 5", 5), ("--n_epochs=7", 7), ("trainer.max_epochs=9", 9), ("--warmup_epochs 2", 200)],
)
def test_the_command_wins_over_the_scripts_default(words, expected):
    declared = Argument(flags=["-e", "--n_epochs"], default="200", at=Location(path="train.py"))
    assert planned_epochs(["python", "train.py", *words.split()], [declared]) == expected
