import pytest

from jobs.environments.facts import Wishes
from jobs.models import Command
from tests.jobs.driving import run_through
from tests.jobs.environments.conftest import index, no_settings  # noqa: F401
from tests.jobs.environments.index import THIS_PYTHON
from tests.repos import make_repo

pytestmark = pytest.mark.django_db(transaction=True)

TRAIN = """\
import importlib

table = importlib.import_module("tabu" + "late")
print("test accuracy: %.2f" % (float(table.VERSION) * 3 / 4))
"""


def test_a_second_run_of_a_repaired_repository_needs_no_repair_and_builds_nothing(tmp_path, index):  # noqa: F811
    index.wheel("tabulate", "1.0")
    index.wheel("setuptools", "50.0")
    repo = make_repo(tmp_path / "paper", {"train.py": TRAIN})
    choices = {
        "command": "python train.py",
        "environment": Wishes(python=THIS_PYTHON),
        "targets": ["test_accuracy=0.75"],
    }

    first = run_through(repo, allow=["execution", "install"], **choices)
    assert [attempt.worked for attempt in first.attempts.all()] == [False, True]
    assert [repair.summary for repair in first.plan.repairs] == ["Installed tabulate, which was missing."]
    assert first.commands.exclude(kind=Command.Kind.EXPERIMENT).exists()

    second = run_through(repo, allow=["execution"], **choices)
    assert [attempt.worked for attempt in second.attempts.all()] == [True]
    assert [command.kind for command in second.commands.all()] == [Command.Kind.EXPERIMENT]
    assert first.verdict.level == second.verdict.level == "reproduced"
