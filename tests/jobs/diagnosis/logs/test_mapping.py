import pytest

from jobs.diagnosis.facts import Frame
from jobs.diagnosis.logs.context import source_context
from tests.repos import write_files

FILES = dict.fromkeys(
    ["train.py", "utils.py", "lib/utils.py", "setup.py", "random.py", "kit/core.py"], "go()\n"
)


def log_of(*paths, code="other()"):
    return "".join(f'  File "{path}", line 1, in f\n    {code}\n' for path in paths) + "KeyError: 1\n"


@pytest.mark.parametrize(
    ("path", "file", "module", "standard"),
    [
        ("/w/p/lib/utils.py", "lib/utils.py", None, False),
        ("/w/p/lib/../utils.py", "utils.py", None, False),
        ("D:\\P\\Lib\\Utils.py", "lib/utils.py", None, False),
        ("./core.py", "kit/core.py", None, False),
        ("/opt/tool/utils.py", None, None, False),
        ("/w/p/vendor/utils.py", None, None, False),
        ("/tmp/pip-install-x/gym_1/setup.py", None, None, False),
        ("/w/p/.venv/lib/python3.8/site-packages/kit/core.py", None, "kit.core", False),
        ("/usr/lib/python3/dist-packages/yaml/__init__.py", None, "yaml", False),
        ("/usr/lib/python2.7/random.py", None, "random", True),
        ("C:\\Anaconda3\\envs\\e\\lib\\random.py", None, "random", True),
        ("<frozen importlib._bootstrap>", None, "importlib._bootstrap", True),
        ("pandas/_libs/index.pyx", None, "pandas._libs.index", False),
    ],
)
def test_where_a_frame_lies(read, path, file, module, standard):
    frame = read(log_of("/w/p/train.py", "/w/p/kit/core.py", path), FILES).fault.frames[-1]
    assert (frame.file, frame.module, frame.standard) == (file, module, standard)


def test_the_projects_own_installed_package(read):
    frame = read(log_of("/v/site-packages/kit/core.py", code="go()"), FILES).fault.frames[0]
    assert (frame.file, frame.module) == ("kit/core.py", "kit.core")


@pytest.mark.parametrize(
    ("path", "python"),
    [("/usr/lib/python2.7/os.py", "2.7"), ("C:\\Python310\\lib\\os.py", "3.10"), ("/a/python3/b.py", None)],
)
def test_the_python_that_paths_show(read, path, python):
    assert read(log_of(path)).python == python


def test_source_context(tmp_path):
    tree = write_files(tmp_path / "proj", {"a.py": "a\r\nb\r\nc\r\nd\r\n".encode("utf-16")})
    write_files(tmp_path, {"outside.py": "secret\n"})

    def context(file, line):
        return source_context(tree, Frame(path=file, file=file, line=line, log_line=1), around=1)

    assert context("a.py", 1) == [(1, "a"), (2, "b")]
    assert context("a.py", 4) == [(3, "c"), (4, "d")]
    assert context("a.py", 5) == context("gone.py", 1) == context("../outside.py", 1) == []
