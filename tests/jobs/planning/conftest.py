import sys

import pytest

from jobs.environments.facts import Wishes
from jobs.planning.facts import Request
from jobs.planning.planner import make_plan
from projects.home import Home
from projects.scan.scanner import scan_repository
from projects.sources.facts import History
from tests.repos import write_files


@pytest.fixture
def plan_for(tmp_path, home):
    def plan(files, **choices):
        tree = write_files(tmp_path / "repo", files)
        request = Request(environment=Wishes(interpreter=sys.executable), **choices)
        return make_plan(scan_repository(tree), tree, History(), request, Home(home))

    return plan
