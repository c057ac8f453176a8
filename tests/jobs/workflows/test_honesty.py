import pytest

from tests.jobs.driving import run_through
from tests.repos import make_repo

pytestmark = pytest.mark.django_db(transaction=True)

SEEDED = {
    "README.md": "`python train.py --seed 1`",
    "train.py": """
        import argparse
        parser = argparse.ArgumentParser()
        parser.add_argument("--seed", type=int, default=0)
        print("test accuracy:", 0.5 + parser.parse_args().seed / 20)
    """,
}


def test_a_seed_picked_after_a_miss_is_no_reproduction(paper):
    make_repo(paper, SEEDED)
    lucky = {"command": "python train.py --seed 5", "targets": ["accuracy=0.75"]}
    assert "which the README does not give" in run_through(paper, **lucky).verdict.notes[0]
    missed = run_through(paper, targets=["accuracy=0.75"])
    run = run_through(paper, **lucky)
    assert (run.level, f"after run {missed.pk} missed" in run.verdict.why_not_higher) == (
        "metrics_matched",
        True,
    )


@pytest.mark.parametrize(
    ("said", "level"),
    [
        ("WARNING: dataset not found, falling back to synthetic data", "metrics_recorded"),
        ("fold 2 failed, skipping", "metrics_recorded"),
        ("Generating synthetic data with 500 points", "reproduced"),
    ],
)
def test_a_run_that_admits_to_less_than_the_experiment_matches_nothing(paper, said, level):
    make_repo(paper, {"train.py": f"print({said!r})\nprint('test accuracy:', 3 / 4)"})
    assert run_through(paper, targets=["accuracy=0.75"]).level == level
