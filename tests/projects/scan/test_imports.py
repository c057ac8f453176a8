import pytest

from projects.scan.distributions import distribution_for, modules_of
from projects.scan.imports import reachable


@pytest.mark.parametrize(
    ("importer", "code", "others", "expected"),
    [
        ("a/run.py", "import util", ["a/util.py"], ("own", "a/util.py", "a")),
        ("a/run.py", "import pkg.x", ["src/pkg/__init__.py", "src/pkg/x.py"], ("own", "src/pkg/x.py", "src")),
        ("gcn/train.py", "import gcn.x", ["gcn/__init__.py", "gcn/x.py"], ("own", "gcn/x.py", ".")),
        ("p/a.py", "from .b import c", ["p/__init__.py", "p/b.py"], ("own", "p/b.py", ".")),
        ("p/a.py", "import b", ["p/__init__.py", "p/b.py"], ("own", "p/b.py", "p")),
        (
            "a/r.py",
            "import sys; sys.path.append('../z'); import u",
            ["b/u.py", "z/u.py"],
            ("own", "z/u.py", "z"),
        ),
        ("run.py", "from datasets import cora", ["datasets/cora.py"], ("own", None, ".")),
        ("run.py", "from datasets import load_dataset", ["datasets/cora.py"], ("third_party", None, None)),
        ("p/a.py", "import logging", ["p/__init__.py", "p/logging.py"], ("stdlib", None, None)),
        ("run.py", "import torch", ["backends/torch.py"], ("third_party", None, None)),
        ("run.py", "import imp", [], ("stdlib", None, None)),
    ],
)
def test_where_an_import_leads(scan, importer, code, others, expected):
    last = scan({importer: code, **dict.fromkeys(others, "")}).files[importer].imports[-1]
    assert (last.origin, last.file, last.root) == expected


def test_a_python_2_module_counts_unless_guarded(scan):
    files = scan({"a.py": "import cPickle", "b.py": "try:\n import cPickle\nexcept:\n import pickle"}).files
    assert files["a.py"].python2
    assert not files["b.py"].python2


def test_reachable_follows_packages_and_survives_cycles(scan):
    files = {"run.py": "from p import a", "p/__init__.py": "", "p/a.py": "from . import b", "other.py": ""}
    found = scan({**files, "p/b.py": "import p.a"})
    assert reachable(found, ["run.py"]) == ["run.py", "p/__init__.py", "p/a.py", "p/b.py"]


def test_distributions_are_looked_up_or_declared_but_never_guessed(scan):
    code = "import cv2, declared_one, mystery\nfrom google import protobuf"
    found = scan({"a.py": code, "requirements.txt": "Declared-One"})
    assert {each.module: each.distribution for each in found.packages} == {
        "cv2": "opencv-python",
        "declared_one": "declared-one",
        "google.protobuf": "protobuf",
        "mystery": None,
    }


def test_the_map_reads_both_ways():
    assert distribution_for("sklearn.svm") == "scikit-learn"
    assert distribution_for("google") is None
    assert modules_of("opencv_python_headless") == ["cv2"]
