from jobs.verdict.curves import MAX_POINTS, read_curves
from tests.jobs.verdict.runs import assess_log


def test_long_curve_is_thinned_evenly_and_keeps_its_ends(tmp_path):
    log = "".join(f"step {step} loss {1 / step:.6f}\n" for step in range(1, 2001))
    (curve,) = assess_log(tmp_path, log).curves
    steps = [step for step, _ in curve.points]
    assert MAX_POINTS / 2 <= len(steps) <= MAX_POINTS
    assert steps == [*range(1, 2000, 8), 2000]
    assert curve.points[-1] == (2000, 0.0005)


def test_values_under_an_epochs_heading_take_its_number(tmp_path):
    log = "Epoch 1/2\nval_acc: 0.5\nEpoch 2/2\nval_acc: 0.7\n"
    (curve,) = assess_log(tmp_path, log).curves
    assert (curve.name, curve.split, curve.points) == ("accuracy", "validation", [(1, 0.5), (2, 0.7)])


def test_polling_reads_on_and_waits_for_a_line_to_end(tmp_path):
    log = tmp_path / "output.log"
    assert read_curves(log) == []
    log.write_bytes(b"epoch 1 loss 0.9\nepoch 2 loss 0.8\nepoch 3 loss 0.")
    assert read_curves(log)[0].points == [(1, 0.9), (2, 0.8)]
    with log.open("ab") as growing:
        growing.write(b"7\nepoch 4 loss nan\n")
    assert read_curves(log)[0].points == [(1, 0.9), (2, 0.8), (3, 0.7)]
