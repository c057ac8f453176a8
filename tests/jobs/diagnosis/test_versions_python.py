"""Failures that another Python would not have."""

import pytest

from tests.jobs.diagnosis.cases import candidates_for


def traceback(code, error, inside=()):
    """The last line of `code` fails, below any `(library file, line of code)` frames."""
    lines = code.split("\n")
    frames = [("/home/u/proj/main.py", len(lines), lines[-1].strip())]
    frames += [(f"/env/lib/site-packages/{path}", 9, text) for path, text in inside]
    shown = "".join(f'  File "{path}", line {line}, in <module>\n    {text}\n' for path, line, text in frames)
    return f"Traceback (most recent call last):\n{shown}{error}\n"


@pytest.mark.parametrize(
    ("python", "code", "error", "needed"),
    [
        ("3.9", "import cPickle", "ModuleNotFoundError: No module named 'cPickle'", "<3"),
        (None, "xrange(3)", "NameError: name 'xrange' is not defined", "<3"),
        ("3.8", "{}.iteritems()", "AttributeError: 'dict' object has no attribute 'iteritems'", "<3"),
        ("3.8", "try: pass\nexcept OSError, e: pass", "SyntaxError: invalid syntax", "<3"),
        ("3.8", "x.cuda(async=True)", "SyntaxError: invalid syntax", "<3.7"),
        (
            "3.8",
            "import time\ntime.clock()",
            "AttributeError: module 'time' has no attribute 'clock'",
            "<3.8",
        ),
        ("3.7", "if (n := 3): pass", "SyntaxError: invalid syntax", ">=3.8"),
        ("2.7", "print(f'{1}')", "SyntaxError: invalid syntax", ">=3.6"),
        ("3.8", "x: list[int] = []", "TypeError: 'type' object is not subscriptable", ">=3.9"),
        (
            "3.8",
            "''.removeprefix('a')",
            "AttributeError: 'str' object has no attribute 'removeprefix'",
            ">=3.9",
        ),
        ("3.10", "import tomllib", "ModuleNotFoundError: No module named 'tomllib'", ">=3.11"),
    ],
)
def test_the_python_that_would_do_is_named(tmp_path, python, code, error, needed):
    found = candidates_for(tmp_path, {"main.py": code}, traceback(code, error), python=python)[0]
    assert (found.kind, found.remedy.python) == ("python_incompatible", needed)
    assert found.confidence >= 0.8


def test_a_library_may_be_the_one_that_needs_it(tmp_path):
    error = (
        "ImportError: cannot import name 'Mapping' from 'collections' (/usr/lib/python3.10/collections.py)"
    )
    log = traceback("import easydict", error, [("easydict/__init__.py", "from collections import Mapping")])
    found = candidates_for(tmp_path, {"main.py": "import easydict"}, log, python="3.10")[0]
    assert found.statement.startswith("easydict needs Python 3.9 or older")


def test_pip_refuses_the_interpreter(tmp_path):
    log = "ERROR: Package 'proj' requires a different Python: 3.7.16 not in '>=3.9'\n"
    found = candidates_for(tmp_path, {"main.py": ""}, log)[0]
    assert (found.kind, found.remedy.python) == ("python_incompatible", ">=3.9")


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("def f(:", "SyntaxError: invalid syntax"),
        ("parser.parse_args()", "NameError: name 'parser' is not defined"),
        ("import tkinter", "ModuleNotFoundError: No module named 'tkinter'"),
    ],
)
def test_a_slip_is_not_put_down_to_python(tmp_path, code, error):
    found = candidates_for(tmp_path, {"main.py": code}, traceback(code, error), python="3.11")
    assert "python_incompatible" not in {each.kind for each in found}


def test_a_module_that_was_found_is_not_one_that_python_lacks(tmp_path):
    code = "import distutils\ndistutils.version"
    log = traceback(code, "AttributeError: module 'distutils' has no attribute 'version'")
    assert "python_incompatible" not in {
        each.kind for each in candidates_for(tmp_path, {"main.py": code}, log)
    }
