"""Skimming must not change an answer."""

import pytest

from jobs.verdict import skimming
from tests.jobs.verdict.runs import assess_log

TARGETS = ("accuracy=0.5", "test_accuracy=0.5", "top5_accuracy=0.5", "best_val_acc=0.5", "loss=0.5")


def loop(*forms, epochs=60, start=0.1):
    return "".join(
        form.format(e=epoch, v=f"{start + epoch / 200:.3f}") + "\n"
        for epoch in range(1, epochs + 1)
        for form in forms
    )


STEPS = "epoch {e} loss {v} test acc {v}"
LOGS = {
    "steps": loop(STEPS),
    "records": loop('{{"epoch": {e}, "loss": {v}, "val_acc": {v}}}'),
    "headings": loop("Epoch {e}/60", "Validating", "acc: {v}", "Testing", "acc: {v}1"),
    "batches": loop(*[f"Epoch {{e}} [{n}/4] loss: {{v}}{n}" for n in range(1, 5)], "Test acc: {v}"),
    "restarts": loop(STEPS) + loop(STEPS, start=0.4) + loop(STEPS, start=0.2),
    "folds": "".join(loop(f"fold {n} {STEPS}", start=n / 10) for n in range(3)),
    "cutoffs": loop(STEPS, "top-5 acc {v}").replace("top-5", "top-1").replace("top-1", "top-5", 30),
    "rare lines": loop(STEPS).replace("epoch 30 ", "best val acc 0.7\nERROR no space\nepoch 30 "),
    "no counter": loop("Test accuracy: {v}"),
}


@pytest.mark.parametrize("stretch", [700, 100_000])
@pytest.mark.parametrize("name", LOGS)
def test_skimmed_log_is_judged_like_the_whole(name, stretch, tmp_path, monkeypatch):
    whole = assess_log(tmp_path, LOGS[name], *TARGETS, regex="epoch 17 ")
    monkeypatch.setattr(skimming, "READ_WHOLE", 0)
    monkeypatch.setattr(skimming, "STRETCH", stretch)
    skimmed = assess_log(tmp_path, LOGS[name], *TARGETS, regex="epoch 17 ")
    assert skimmed.model_dump(exclude={"curves"}) == whole.model_dump(exclude={"curves"})


def test_most_of_a_long_loop_is_left_out(monkeypatch):
    monkeypatch.setattr(skimming, "READ_WHOLE", 0)
    lines = list(enumerate(loop(STEPS, epochs=5000).splitlines()))
    kept = list(skimming.Skimmer().skim(lines))
    assert len(kept) < 10
    assert (kept[0], kept[-1]) == (lines[0], lines[-1])
