"""Failures that a library's version, or a manifest, explains."""

from datetime import date

import pytest
from packaging.requirements import Requirement

from jobs.diagnosis.causes.versions.ranges import admits, overlap
from tests.jobs.diagnosis.cases import candidates_for
from tests.jobs.diagnosis.test_versions_python import traceback

VERSION_KINDS = {"dependency_too_new", "dependency_too_old", "version_constraint_unsatisfied"}


def top(folder, code, error, inside=(), files=None, **machine):
    log = traceback(code, error, inside)
    return candidates_for(folder, {"main.py": code, **(files or {})}, log, **machine)[0]


def allows(candidate, version):
    return version in Requirement(candidate.requirement).specifier


@pytest.mark.parametrize(
    ("code", "error", "kind", "package", "works", "fails"),
    [
        (
            "import numpy as np\nnp.asscalar(1)",
            "AttributeError: module 'numpy' has no attribute 'asscalar'",
            "dependency_too_new", "numpy", "1.22.4", "1.23.0",
        ),
        (
            "from skimage.measure import compare_ssim",
            "ImportError: cannot import name compare_ssim",
            "dependency_too_new", "scikit-image", "0.17.2", "0.18.0",
        ),
        (
            "from sklearn.cross_validation import KFold",
            "ModuleNotFoundError: No module named 'sklearn.cross_validation'",
            "dependency_too_new", "scikit-learn", "0.19.2", "0.20.0",
        ),
        (
            "import pandas\nrows.append(row)",
            "AttributeError: 'DataFrame' object has no attribute 'append'",
            "dependency_too_new", "pandas", "1.5.3", "2.0.0",
        ),
        (
            "import tensorflow as tf\ntf.train.AdamOptimizer()",
            "AttributeError: module 'tensorflow._api.v2.train' has no attribute 'AdamOptimizer'",
            "dependency_too_new", "tensorflow", "1.15.5", "2.0.0",
        ),
        (
            "from sklearn.cluster import KMeans\nKMeans(\n    3,\n    n_jobs=2)",
            "TypeError: __init__() got an unexpected keyword argument 'n_jobs'",
            "dependency_too_new", "scikit-learn", "0.24.2", "1.0",
        ),
        (
            "from sklearn.metrics import root_mean_squared_error",
            "ImportError: cannot import name 'root_mean_squared_error' from 'sklearn.metrics' (/x.py)",
            "dependency_too_old", "scikit-learn", "1.4.0", "1.3.2",
        ),
        (
            "import flax\nflax.thing",
            "AttributeError: flax.thing was removed in Flax v0.7.0",
            "dependency_too_new", "flax", "0.6.11", "0.7.0",
        ),
        (
            "import transformers",
            "ImportError: tokenizers>=0.11.1,!=0.11.3,<0.14 is required for a normal functioning of this "
            "module, but found tokenizers==0.15.0.",
            "dependency_too_new", "tokenizers", "0.13.3", "0.14.0",
        ),
        (
            "import pandas",
            "ImportError: Pandas requires version '3.1.0' or newer of 'openpyxl' (version '3.0.9' currently "
            "installed).",
            "dependency_too_old", "openpyxl", "3.1.2", "3.0.9",
        ),
        (
            "import numba",
            "ImportError: Numba needs NumPy 1.21 or less",
            "dependency_too_new", "numpy", "1.21.6", "1.22.0",
        ),
        (
            "import mmdet",
            "AssertionError: MMCV==2.2.0 is used but incompatible. Please install mmcv>=2.0.0rc4, <2.2.0.",
            "dependency_too_new", "mmcv", "2.1.0", "2.2.0",
        ),
        (
            "import pandas",
            "ValueError: numpy.dtype size changed, may indicate binary incompatibility. Expected 96 from C "
            "header, got 88 from PyObject",
            "binary_incompatible", "numpy", "1.26.4", "2.0.0",
        ),
        (
            "import pycocotools",
            "ValueError: numpy.ndarray size changed, may indicate binary incompatibility. Expected 88 from C "
            "header, got 80 from PyObject",
            "binary_incompatible", "numpy", "1.20.3", "1.19.5",
        ),
    ],
)  # fmt: skip
def test_the_package_and_its_range_are_named(tmp_path, code, error, kind, package, works, fails):
    found = top(tmp_path, code, error)
    assert (found.kind, found.package) == (kind, package)
    assert allows(found, works)
    assert not allows(found, fails)


ASSCALAR = (
    "import numpy as np\nnp.asscalar(1)",
    "AttributeError: module 'numpy' has no attribute 'asscalar'",
)


def test_a_record_that_the_installed_version_contradicts_is_not_believed(tmp_path):
    assert top(tmp_path, *ASSCALAR, packages={"numpy": "1.19.5"}).confidence < 0.8


def test_a_manifest_that_was_not_followed_is_the_cause(tmp_path):
    found = top(
        tmp_path, *ASSCALAR, files={"requirements.txt": "numpy==1.19.5"}, packages={"numpy": "1.26.4"}
    )
    assert (found.kind, found.requirement) == ("version_constraint_unsatisfied", "numpy==1.19.5")


def test_a_manifest_whose_pin_would_fail_too_is_not_followed(tmp_path):
    found = top(
        tmp_path, *ASSCALAR, files={"requirements.txt": "numpy==1.24.0"}, packages={"numpy": "1.26.4"}
    )
    assert found.kind == "dependency_too_new"
    assert "requirements.txt:1" in found.advice


def test_other_uses_narrow_the_range(tmp_path):
    code = "import numpy as np\ndef later(x):\n    return np.asscalar(x)\nnp.Inf"
    found = top(tmp_path, code, "AttributeError: `np.Inf` was removed in the NumPy 2.0 release.")
    assert found.requirement == "numpy<1.23"


def test_with_no_record_the_era_decides_and_doubt_is_shown(tmp_path):
    found = top(
        tmp_path,
        "import numpy\nnumpy.unheard_of()",
        "AttributeError: module 'numpy' has no attribute 'unheard_of'",
        packages={"numpy": "1.26.4"},
        written=date(2018, 6, 1),
    )
    assert (found.kind, found.requirement) == ("dependency_too_new", "numpy<1.15")
    assert found.against
    assert found.confidence < 0.8


def test_torchvision_follows_torch(tmp_path):
    found = top(
        tmp_path,
        "import torchvision",
        "RuntimeError: operator torchvision::nms does not exist",
        packages={"torch": "2.3.1+cu121", "torchvision": "0.20.0"},
    )
    assert (found.kind, found.requirement) == ("binary_incompatible", "torchvision==0.18.*")


@pytest.mark.parametrize(
    ("code", "error"),
    [
        (
            "import sklearn.cluster\nclass KMeans: pass\nKMeans(n_jobs=1)",
            "TypeError: KMeans.__init__() got an unexpected keyword argument 'n_jobs'",
        ),
        ("import pandas\ntable.lable", "AttributeError: 'DataFrame' object has no attribute 'lable'"),
        ("import numpy\nx.shape", "AttributeError: 'NoneType' object has no attribute 'shape'"),
        ("import google.protobuf", "ModuleNotFoundError: No module named 'google.protobuf'"),
    ],
)
def test_other_faults_are_not_put_down_to_versions(tmp_path, code, error):
    found = candidates_for(tmp_path, {"main.py": code}, traceback(code, error))
    assert not VERSION_KINDS & {each.kind for each in found}


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("==1.2", ">=1.3", False),
        (">1.2", "<1.3", True),
        ("==1.2.*", "~=1.2.5", True),
        ("==1.7+cu1", "<2", True),
    ],
)
def test_overlap(one, other, expected):
    assert overlap(one, other) is expected


def test_an_unreadable_version_is_unknown():
    assert admits(">=1", "nightly") is None


@pytest.mark.parametrize(("manifest", "package"), [("scipy", "scipy"), ("scipy==1.4.1", "scikit-learn")])
def test_a_pin_decides_which_of_two_libraries_moves(tmp_path, manifest, package):
    found = top(
        tmp_path,
        "import sklearn",
        "ImportError: cannot import name 'csr_array' from 'scipy.sparse' (/x.py)",
        [("sklearn/utils/fixes.py", "from scipy.sparse import csr_array")],
        {"requirements.txt": f"{manifest}\nscikit-learn"},
        packages={"scipy": "1.4.1", "scikit-learn": "1.6.1"},
    )
    assert found.package == package
