import pytest

from audit.actors import WORKER
from audit.chain import record


@pytest.fixture
def chain(transactional_db):
    """Five committed entries."""
    return [record(WORKER, "run", f"Step {n}", project_id=1, run_id=n, details={"n": n}) for n in range(1, 6)]
