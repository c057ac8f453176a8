import pytest
from hypothesis import settings as hypothesis_settings

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(settings, tmp_path_factory):
    """Each test has a `RUNFIX_HOME` of its own."""
    settings.RUNFIX_HOME = tmp_path_factory.mktemp("home")
    return settings.RUNFIX_HOME
