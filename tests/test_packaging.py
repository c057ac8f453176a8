"""RunFix as people install it, away from the checkout."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest
from uv import find_uv_bin

from projects import platforms
from tests.repos import git, make_repo, write_files
from tests.runfix_web.cli.papers import PAPER
from tests.server import server

CHECKOUT = Path(__file__).parents[1]
DECOYS = {
    f"{name}.py": "raise SystemExit('the decoy was imported')" for name in ("jobs", "projects", "audit")
}


def uv(*args):
    done = subprocess.run([find_uv_bin(), *map(str, args)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def as_wheel(repository):
    uv("build", "--python", sys.executable, "--out-dir", repository.parent / "dist", repository)
    return next((repository.parent / "dist").glob("*.whl"))


def as_git_url(repository):
    return f"runfix-console @ git+{repository.as_uri()}"


@pytest.fixture
def repository(tmp_path):
    """The checkout as it would be committed now."""
    copy = tmp_path / "source"
    for name in git(CHECKOUT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0"):
        if (CHECKOUT / name).is_file() and not name.startswith("tests/"):
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, copy / name)
    return make_repo(copy, {})


@pytest.mark.parametrize("package", [as_wheel, as_git_url])
def test_an_installed_runfix_reproduces_a_paper_and_serves_its_pages(package, repository, tmp_path):
    venv = tmp_path / "venv"
    uv("venv", "--python", sys.executable, venv)
    uv("pip", "install", "--python", platforms.venv_python(venv), package(repository))
    shutil.rmtree(repository)
    paper = make_repo(tmp_path / "paper", PAPER)
    options = {"program": platforms.venv_bin(venv) / "runfix", "cwd": write_files(tmp_path / "here", DECOYS)}

    with server(tmp_path / "home", **options) as runfix:
        run = runfix.json(
            "reproduce", paper, "--expect", "accuracy=0.75", "--allow-install", "--allow-execution"
        )
        assert run.data.get("verdict") == "reproduced", run

        browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        fetch(browser, runfix.link)
        page = fetch(browser, f"{runfix.url}/runs/{run.data['run']}/").decode()
        assert "Reproduced" in page
        assets = re.findall(r'(?:href|src)="(/static/[^"]+)"', page)
        assert any(".css" in asset for asset in assets)
        assert all(fetch(browser, runfix.url + asset) for asset in assets)


def fetch(browser, url):
    with browser.open(url, timeout=60) as response:
        return response.read()
