import pytest

from projects.scan.scanner import scan_repository
from tests.repos import write_files


@pytest.fixture
def scan(tmp_path):
    """Write the files and scan them."""
    return lambda files: scan_repository(write_files(tmp_path / "repo", files))
