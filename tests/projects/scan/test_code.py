import json

import pytest

from projects.scan.code.reader import read_source


@pytest.mark.parametrize(
    "code",
    [
        "print 'a', 1",
        "if x: print 'a'",
        "print >>sys.stderr, 'a'",
        "exec 'x = 1' in scope",
        "try:\n  pass\nexcept (A, B), e:\n  pass",
        "raise ValueError, 'no'",
        "x = `1`",
        "x = 1 <> 2",
        "x = 0755",
        "x = 10L",
        "x = ur'a'",
        "def f(a, (b, c), d=(1, 2)): pass",
        "f = lambda (a, b): g(a)",
        "if x:\n\ta = 1\n        b = 2",
        "for i in xrange(3): pass",
        "for k in d.iteritems(): pass",
    ],
)
def test_python_2_is_recognised_and_still_read(code):
    source = read_source("a.py", f"{code}\nimport numpy as np\nnp.float\n")
    assert source.python2
    assert not source.syntax_error
    assert source.uses == {"numpy.float": code.count("\n") + 3}


@pytest.mark.parametrize(
    "code",
    [
        "from six.moves import xrange\nxrange(3)",
        "try:\n  xrange\nexcept NameError:\n  xrange = range\nxrange(3)",
        "import six\nsix.iteritems(d)",
        "if sys.version_info[0] < 3:\n  unicode(x)",
        "print(f'{x}')\nseries.iteritems()",
    ],
)
def test_compatible_code_is_not_python_2(code):
    assert read_source("a.py", code).python2 is None


@pytest.mark.parametrize(
    ("code", "version"),
    [
        ("x = 1", None),
        ("x = a @ b", "3.5"),
        ("x = f'{a}'", "3.6"),
        ("from __future__ import annotations", "3.7"),
        ("if (n := 1): f'{n}'", "3.8"),
        ("match x:\n  case 1: pass", "3.10"),
        ("type X = int", "3.12"),
    ],
)
def test_minimum_python(code, version):
    source = read_source("a.py", code)
    assert (source.min_python, source.syntax_error) == (version, None)


def test_async_as_a_name_caps_the_version():
    source = read_source("a.py", "x = y.cuda(async=True)\n")
    assert (source.max_python, source.python2, source.syntax_error) == ("3.6", None, None)


def test_broken_source_keeps_its_imports():
    source = read_source("a.py", "import numpy\ndef f(:\n    pass\nimport scipy\n")
    assert source.syntax_error.at.line == 2
    assert [(each.module, each.line) for each in source.imports] == [("numpy", 1), ("scipy", 4)]


@pytest.mark.parametrize("code", ["x = 1\0", "x = " + "(" * 5000, "x = " + "-" * 20000 + "1"], ids=range(3))
def test_what_defeats_the_parser_is_a_syntax_error(code):
    assert read_source("a.py", code).syntax_error


def test_guarded_and_unguarded_gpu_code():
    code = """import torch
if args.cuda:
    model.cuda()
x = x.cuda()
name = "cuda:" + str(0)
torch.device(name)
torch.device("cuda" if torch.cuda.is_available() else "cpu")
"""
    source = read_source("a.py", code)
    assert [each.at.line for each in source.gpu] == [3, 4, 6, 7]
    assert [each.at.line for each in source.unguarded_gpu] == [4, 6]


def test_paths_read_and_written():
    code = """import os
folder = "data"
open(os.path.join(folder, "a.csv"))
open("sets/ind.{}".format(name), "rb")
open("out/log.txt", "w")
open(os.path.join(os.path.dirname(__file__), "anchored.txt"))
"""
    source = read_source("a.py", code)
    assert (source.opens, source.writes) == ({"data/a.csv": 3, "sets": 4}, {"out/log.txt": 5})


def test_imports_say_when_they_run():
    code = "import a\ntry:\n  import b\nexcept ImportError:\n  pass\ndef f():\n  import c\nimport d"
    found = [(each.optional, each.lazy) for each in read_source("a.py", code).imports]
    assert found == [(False, False), (True, False), (False, True), (False, False)]


def test_notebook_without_its_magics():
    cells = ["%matplotlib inline\n!pip install x \\\n y\nimport numpy", "%%bash\nimport no", "import scipy"]
    text = json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})
    source = read_source("a.ipynb", text)
    assert [each.module for each in source.imports] == ["numpy", "scipy", "IPython"]
    assert not source.syntax_error


def test_downloads():
    source = read_source("a.py", "from torchvision import datasets\ndatasets.MNIST('.', download=True)")
    assert [each.at.line for each in source.downloads] == [2]
