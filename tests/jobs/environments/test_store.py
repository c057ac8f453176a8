import sys
from pathlib import Path

import pytest

from jobs.environments.facts import EnvironmentPlan
from jobs.environments.store import ready_environment


def test_an_interpreter_is_taken_as_it_is(state):
    found = ready_environment(EnvironmentPlan(interpreter=sys.executable, python="3"), state)
    assert (found.python, found.recipe) == (Path(sys.executable), None)
    assert found.packages["pytest"] == pytest.__version__
    for needed in (sys.base_prefix, pytest.__file__):
        assert any(Path(needed).is_relative_to(path) for path in found.readable)
    assert Path.home() not in found.readable
