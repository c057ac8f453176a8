import json
import threading
import tomllib
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import BytesIO

import pytest
import typer
from typer.testing import CliRunner

from audit.errors import UserError
from jobs.diagnosis.knowledge.api import Library
from jobs.diagnosis.knowledge.derive.__main__ import main
from jobs.diagnosis.knowledge.derive.library import derive


class Index(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.server.pages.get(self.path)
        if body is None:
            self.send_error(404)
            return
        if span := self.headers["Range"]:
            first, last = map(int, span.removeprefix("bytes=").split("-"))
            body = body[first : last + 1]
        self.send_response(206 if span else 200)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def index():
    with HTTPServer(("127.0.0.1", 0), Index) as server:
        server.pages = {}
        server.url = f"http://127.0.0.1:{server.server_port}/simple"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def publish(index, releases, name="lib"):
    """A release is its files by path, or None for one that has no wheel."""
    listed = []
    for version, files in releases.items():
        filename = f"{name}-{version}-py3-none-any.whl" if files else f"{name}-{version}.tar.gz"
        wheel = BytesIO()
        with zipfile.ZipFile(wheel, "w") as archive:
            for path, text in (files or {}).items():
                archive.writestr(f"{name}/{path}", text)
        index.pages[f"/{filename}"] = wheel.getvalue()
        size, time = len(wheel.getvalue()), "2020-01-02T03:04:05Z"
        listed.append({"filename": filename, "url": f"/{filename}", "size": size, "upload-time": time})
    index.pages[f"/simple/{name}/"] = json.dumps({"files": listed}).encode()


def rows(index, releases):
    publish(index, releases)
    facts = tomllib.loads(derive(index.url, "lib", Library(modules=["lib"])))
    return (facts["names"] + facts["parameters"]).splitlines()


def init(text, **modules):
    return {"__init__.py": text} | {f"{name}.py": source for name, source in modules.items()}


def test_names_members_and_parameters_come_and_go(index):
    old = "import os\ndef f(a, b): ...\nclass C:\n def m(self): ...\ndef gone(): ..."
    new = "def f(a, c): ...\nclass C: ...\ndef fresh(): ..."
    assert set(rows(index, {"1.0": init(old), "2.0": init(new)})) == {
        "lib ..2.0 gone",
        "lib 2.0.. fresh",
        "lib.C ..2.0 m",
        "lib.f ..2.0 b",
        "lib.f 2.0.. c",
    }


def test_a_removed_module_stands_for_its_names(index):
    assert rows(index, {"1.0": init("", _six="x = 1"), "2.0": init("")}) == ["lib ..2.0 _six"]


def test_a_literal_all_limits_a_star_import(index):
    releases = {
        version: init("from .core import *", core=f"__all__ = {names}\na = b = 1")
        for version, names in {"1.0": ["a", "b"], "2.0": ["a"]}.items()
    }
    assert rows(index, releases) == ["lib ..2.0 b"]


@pytest.mark.parametrize(
    "new",
    [
        init("from ._core import *", _core="def f(a): ..."),
        init("from ._core import *", _core="__all__ = []\ndef f(a): ...\ndef grow(): __all__.append('f')"),
        init("from ._core import *") | {"_core.cpython-311-x86_64-linux-gnu.so": ""},
        init("from elsewhere import *"),
        init("def __getattr__(name): return 1"),
        init("def __getattr__(name):\n if name == 'f': return 1\n raise AttributeError(name)"),
        init("for key in make(): globals()[key] = 1"),
        init("print 'Python 2'"),
        init("def f(**options): ..."),
        init("@renamed('a', 'b')\ndef f(b): ..."),
        init("") | {"__init__.pyi": "def f(a): ..."},
    ],
)
def test_what_may_still_work_is_not_called_removed(index, new):
    found = rows(index, {"1.0": init("def f(a): ..."), "2.0": new})
    assert [row for row in found if " ..2.0 " in row] == []


@pytest.mark.parametrize(
    "new",
    [
        "class B:\n def m(self): ...\nclass C(B): ...",
        "class C(Unknown): ...",
        "class C:\n def __getattr__(self, name): ...",
        "class C:\n def __init__(self): self.m = 1",
        "class C: ...\nC.m = 1",
    ],
)
def test_a_member_that_may_still_work_is_not_called_removed(index, new):
    found = rows(index, {"1.0": init("class C:\n def m(self): ..."), "2.0": init(new)})
    assert [row for row in found if " ..2.0 " in row] == []


def test_a_removal_within_an_early_series_is_placed_exactly(index):
    releases = {f"0.1.{patch}": init("x = 1" if patch < 5 else "") for patch in range(9)}
    assert rows(index, releases) == ["lib ..0.1.5 x"]


def test_a_name_is_not_new_where_the_release_before_has_no_wheel(index):
    assert rows(index, {"1.0": init(""), "1.1": None, "1.2": init("x = 1")}) == []


def test_an_index_without_dates_is_refused(index):
    index.pages["/simple/lib/"] = b"<html></html>"
    with pytest.raises(UserError, match="PEP 700"):
        derive(index.url, "lib", Library(modules=["lib"]))


def test_the_command_writes_a_file_and_keeps_it_when_the_index_fails(index, tmp_path):
    app = typer.Typer()
    app.command()(main)
    arguments = ["gym", "--index-url", index.url, "--out", str(tmp_path)]
    publish(index, {"1.0": init("x = 1"), "2.0": init("")}, "gym")
    assert CliRunner().invoke(app, arguments).exit_code == 0
    index.pages.clear()
    failed = CliRunner().invoke(app, arguments)
    assert (failed.exit_code, "404" in failed.output) == (1, True)
    assert "gym ..2.0 x" in (tmp_path / "gym.toml").read_text("utf-8")


def test_a_name_that_compiled_code_supplies_is_not_new_once_it_is_listed(index):
    assert rows(index, {"1.0": init(""), "2.0": init("__all__ = ['FloatTensor']")}) == []
