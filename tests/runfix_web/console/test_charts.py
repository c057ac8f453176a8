import pytest
from hypothesis import given
from hypothesis import strategies as st

from jobs.verdict.facts import Curve
from runfix_web.console.charts import charts
from tests.jobs.driving import settle, start, until_running
from tests.repos import make_repo
from tests.server import wait_for

TRAINING = """
import os, time
for epoch in (1, 2, 3):
    print(f"Epoch {epoch} train_loss={1 / epoch:.2f} val_accuracy={epoch / 4}", flush=True)
while not os.path.exists("go"):
    time.sleep(0.05)
print("Test accuracy: 0.75")
"""


def curve(values, name="accuracy"):
    return Curve(name=name, label=name, points=list(enumerate(values)))


@pytest.mark.parametrize("values", [[0.2, 0.8], [20, 80]])
@pytest.mark.parametrize("target", ["accuracy=80%", "test_acc=0.8"])
def test_the_band_lies_on_the_scale_of_the_curve(values, target):
    accuracy, loss = charts([curve([2, 1], "loss"), curve(values)], [target])
    (band,) = accuracy.bands
    assert accuracy.lines[0].points.endswith(f"100.0,{band.claimed}")
    assert band.top < band.claimed < band.top + band.height < 20
    assert not loss.bands


def test_a_bound_is_open_on_one_side():
    (band,) = charts([curve([2, 1], "loss")], ["loss<=1.5"])[0].bands
    assert (band.top, band.height) == (50, 50)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=5))
def test_any_values_stay_inside_the_plot(values):
    (chart,) = charts([curve(values)], ["accuracy=80%"])
    assert all(0 <= float(place) <= 100 for place in chart.lines[0].points.replace(",", " ").split())
    assert 1 <= len(chart.values) <= 7


def test_curves_are_drawn_while_it_runs_and_afterwards(console, paper):
    run = start(make_repo(paper, {"train.py": TRAINING}), targets=["test_accuracy=75%"], allow=["execution"])
    attempt = until_running(run).judged_attempt
    try:
        wait_for(lambda: attempt.command.log.is_file() and "Epoch 3" in attempt.command.log.read_text())
        live = console.get(f"/runs/{run.pk}/").text
    finally:
        (attempt.tree / "go").touch()
    for page in (live, console.get(f"/runs/{settle(run).pk}/").text):
        assert page.count("<polyline") == 2
        assert "from 0.25 to <strong>0.75</strong> at 3" in page
        assert "What matches <code>test_accuracy=75%</code>" in page
