import pytest

from tests.jobs.diagnosis.cases import candidates_for

SITE = "/env/lib/python3.8/site-packages"
SUBMODULE = '[submodule "x"]\n\tpath = third_party/fast-nms\n\turl = ../x.git\n'


def traceback(error, code, *inner, script="run.py"):
    frames = [(f"/home/u/proj/{script}", "<module>", code), *inner]
    lines = (f'  File "{path}", line 1, in {function}\n    {text}\n' for path, function, text in frames)
    return f"Traceback (most recent call last):\n{''.join(lines)}{error}\n"


def top(folder, code, error, files=None, *inner, script="run.py", **machine):
    log = traceback(error, code, *inner, script=script)
    return candidates_for(folder, {script: code + "\n", **(files or {})}, log, **machine)[0]


def no_module(name):
    return f"ModuleNotFoundError: No module named '{name}'"


@pytest.mark.parametrize(
    ("code", "error", "package"),
    [
        ("import cv2", no_module("cv2"), "opencv-python"),
        ("from google.protobuf import text_format", no_module("google"), "protobuf"),
        ("import skimage.io", "ImportError: No module named skimage.io", "scikit-image"),
        ("load()", "ImportError: Missing optional dependency 'openpyxl'.  Use pip or conda.", "openpyxl"),
        ("load()", "ImportError: \nT5Tokenizer requires the SentencePiece library but it", "sentencepiece"),
        (
            "load()",
            "ImportError: Using `device_map` requires Accelerate: `pip install accelerate`",
            "accelerate",
        ),
    ],
)
def test_an_undeclared_module_is_looked_up(tmp_path, code, error, package):
    found = top(tmp_path, code, error)
    assert (found.kind, found.requirement, found.confirmed) == ("module_missing_undeclared", package, True)


def test_the_declared_provider_is_the_one_to_install(tmp_path):
    found = top(tmp_path, "import cv2", no_module("cv2"), {"requirements.txt": "opencv-python-headless<5\n"})
    assert (found.kind, found.requirement) == ("module_declared_missing", "opencv-python-headless<5")


def test_an_unknown_name_is_never_a_requirement(tmp_path):
    found = top(tmp_path, "import labtools", no_module("labtools"))
    assert (found.kind, found.requirement, found.confirmed) == ("module_missing_undeclared", None, False)
    assert found.confidence < 0.8


def test_a_swallowed_import_is_found(tmp_path):
    source = "try:\n    import wandb\nexcept ImportError:\n    pass\nwandb.init()\n"
    found = top(tmp_path, "wandb.init()", "NameError: name 'wandb' is not defined", {"run.py": source})
    assert found.requirement == "wandb"


@pytest.mark.parametrize("module", ["sklearn.cross_validation", "cPickle"])
def test_versions_are_left_to_their_own_rules(tmp_path, module):
    found = candidates_for(
        tmp_path, {"run.py": f"import {module}"}, traceback(no_module(module), f"import {module}")
    )
    assert not [each for each in found if each.kind.startswith("module_")]


@pytest.mark.parametrize(
    ("code", "error", "files", "folder"),
    [
        ("from spectral import fit", no_module("spectral"), {"spectral/__init__.py": ""}, "."),
        ("import core.nets", no_module("core"), {"src/core/nets.py": ""}, "src"),
        (
            "from . import nets",
            "ImportError: attempted relative import with no known parent package",
            {},
            ".",
        ),
        (
            "from utils import seed",
            f"ImportError: cannot import name 'seed' from 'utils' ({SITE}/utils/__init__.py)",
            {"utils.py": "def seed(): pass\n"},
            ".",
        ),
    ],
)
def test_an_own_module_is_not_installed_but_put_on_the_path(tmp_path, code, error, files, folder):
    found = top(tmp_path, code, error, files, script="tools/run.py")
    assert (found.kind, found.remedy.folder, found.requirement) == ("local_import_path", folder, None)


def test_an_own_file_hides_a_library(tmp_path):
    error = "AttributeError: module 'random' has no attribute 'seed'"
    found = top(tmp_path, "import random; random.seed(0)", error, {"random.py": "x = 1\n"})
    assert (found.kind, found.remedy.path) == ("local_import_path", "random.py")


def test_an_own_extension_must_be_built(tmp_path):
    files = {"lib/fast.pyx": "", "lib/setup.py": "cythonize('fast.pyx')\n"}
    found = top(tmp_path, "from lib.fast import nms", no_module("lib.fast"), files)
    assert (found.kind, found.remedy.maker) == ("build_failed", "lib/setup.py")


def test_a_module_of_an_absent_submodule(tmp_path):
    found = top(tmp_path, "import fast_nms", no_module("fast_nms"), {".gitmodules": SUBMODULE})
    assert (found.kind, found.remedy.path) == ("submodule_missing", "third_party/fast-nms")


def test_an_absent_submodule_does_not_explain_a_known_package(tmp_path):
    assert top(tmp_path, "import yaml", no_module("yaml"), {".gitmodules": SUBMODULE}).package == "pyyaml"


@pytest.mark.parametrize(
    ("module", "error", "meant"),
    [
        ("umap", "AttributeError: module 'umap' has no attribute 'UMAP'", "umap-learn"),
        ("gin", "AttributeError: module 'gin' has no attribute 'configurable'", "gin-config"),
        ("fitz", no_module("frontend"), "pymupdf"),
    ],
)
def test_a_namesake_is_the_wrong_package(tmp_path, module, error, meant):
    found = top(tmp_path, f"import {module}", error, packages={module: "0.1"})
    assert (found.kind, found.requirement, found.remedy.name) == ("wrong_package", meant, module)


@pytest.mark.parametrize(
    ("error", "kind", "name"),
    [
        (
            "ImportError: libGL.so.1: cannot open shared object file: No such file or directory",
            "system_library_missing",
            "libGL.so.1",
        ),
        (no_module("_bz2"), "system_library_missing", "_bz2"),
        ("ImportError: Unable to find zbar shared library", "system_library_missing", "zbar"),
        ("RuntimeError: Ninja is required to load C++ extensions", "program_missing", "Ninja"),
        ("ExecutableNotFound: failed to execute PosixPath('dot'), make sure", "program_missing", "dot"),
    ],
)
def test_what_the_system_lacks(tmp_path, error, kind, name):
    found = top(tmp_path, "go()", error)
    assert (found.kind, found.remedy.name) == (kind, name)


@pytest.mark.parametrize(
    "error",
    ["[Errno 2] No such file or directory: 'java'", "[WinError 2] The system cannot find the file specified"],
)
def test_a_file_that_a_process_lacks_is_a_program(tmp_path, error):
    spawn = ("/usr/lib/python3.8/subprocess.py", "_execute_child", "raise child_exception")
    found = top(tmp_path, "subprocess.run(['java', '-jar'])", f"FileNotFoundError: {error}", {}, spawn)
    assert (found.kind, found.remedy.name) == ("program_missing", "java")


def test_prediction_names_what_is_absent(tmp_path):
    files = {"run.py": "import yaml, numpy, tqdm\n", "requirements.txt": "numpy\ntqdm\nopenpyxl\n"}
    found = candidates_for(tmp_path, files, packages={"numpy": "1.26.0"})
    assert {(each.kind, each.package) for each in found} == {
        ("module_missing_undeclared", "pyyaml"),
        ("declared_package_not_installed", "tqdm"),
        ("declared_package_not_installed", "openpyxl"),
    }


def test_a_healthy_project_gets_no_prediction(tmp_path):
    files = {"run.py": "import cv2, os, nets\n", "nets.py": "", "requirements.txt": "opencv-python\n"}
    assert candidates_for(tmp_path, files, packages={"opencv-python-headless": "4.8.0"}) == []


def test_a_module_declared_by_its_address_is_not_taken_from_the_index(tmp_path):
    files = {"requirements.txt": "git+https://example.org/lab/CLIP.git\n"}
    found = top(tmp_path, "import clip", no_module("clip"), files)
    assert (found.kind, found.requirement, found.confirmed) == ("module_declared_missing", None, False)
