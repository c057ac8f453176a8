import pytest

from tests.jobs.driving import run_through
from tests.jobs.repair.test_start import zipped
from tests.repos import make_repo

pytestmark = pytest.mark.django_db(transaction=True)


def test_an_archives_results_are_not_the_runs_own(tmp_path):
    files = {
        "main.py": "open('data/train.csv')\nopen(f'out/k{3}/done.txt', 'w').write('done')",
        "data.zip": zipped({"data/train.csv": "a", "data/results.json": '{"test_accuracy": 0.9}'}),
    }
    run = run_through(
        make_repo(tmp_path / "proj", files), command="python main.py", targets=["test_accuracy=0.9"]
    )
    attempt = run.attempts.last()
    assert attempt.worked and (attempt.tree / "data/results.json").exists()
    assert [change.path for change in attempt.changes] == ["out/k3/done.txt"]
    assert [each.observed for each in attempt.assessment.comparisons] == [None]
