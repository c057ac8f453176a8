"""Reports as people paste them: cut short, folded, or copied from an editor."""

import pytest

from tests.jobs.diagnosis.cases import candidates_for, case_of
from tests.jobs.diagnosis.test_versions import allows, top
from tests.jobs.diagnosis.test_versions_python import traceback
from tests.repos import write_files

NO_FILE = "OSError: [Errno 2] No such file or directory: 'o/a.txt'"
NO_WINGS = "TypeError: __init__() got an unexpected keyword argument 'wings'"
NEEDS_ACCELERATE = (
    "ImportError: Using the `Trainer` with `PyTorch` requires `accelerate>=0.21.0`: "
    "Please run `pip install transformers[torch]` or `pip install accelerate -U`"
)


def fault_in(folder, log):
    tree = write_files(folder, {"main.py": "", "error.log": log})
    return case_of(tree, tree / "error.log").fault


def test_a_message_that_rich_folded_is_one_line(tmp_path):
    box = f"╭── Traceback (most recent call last) ──╮\n│ /p/main.py:1 in <module> │\n╰{'─' * 39}╯\n"
    fault = fault_in(tmp_path, f"{box}AttributeError: module 'numpy' has no \nattribute 'int'\n")
    assert fault.message == "module 'numpy' has no attribute 'int'"


def test_a_debugger_lists_the_innermost_frame_first(tmp_path):
    frames = (
        '  File "/p/main.py", line 2, in f\n    1 / 0\n  File "/p/main.py", line 3, in <module>\n    f()\n'
    )
    fault = fault_in(tmp_path, f"Exception has occurred: ZeroDivisionError\ndivision by zero\n{frames}")
    assert (fault.type, fault.message) == ("ZeroDivisionError", "division by zero")
    assert [frame.code for frame in fault.frames] == ["f()", "1 / 0"]


@pytest.mark.parametrize(
    ("code", "log", "kind"),
    [
        ("", "DetrModel requires the timm library but it was not found.", "module_missing_undeclared"),
        ("", "WARNING: for faster attention, pip install xformers", "unclassified_error"),
        ("open(out + '/a.txt', 'w')", NO_FILE, "output_directory_missing"),
        ("open(out + '/a.txt')", NO_FILE, "dataset_missing"),
        ("", "AttributeError: Can't pickle local object 'main.<locals>.seed'", "multiprocessing_start"),
        ("", "ImportError: numpy.core.multiarray failed to import", "binary_incompatible"),
        ("", "ImportError: Numba needs NumPy 1.24 or less", "dependency_too_new"),
    ],
)  # fmt: skip
def test_a_last_line_alone_is_diagnosed(tmp_path, code, log, kind):
    assert candidates_for(tmp_path, {"main.py": code}, log)[0].kind == kind


def test_a_refused_write_suggests_a_full_disk_without_being_sure(tmp_path):
    found = top(tmp_path, "f.flush()", "OSError: Can't write data (file write failed: errno = 5)")
    assert found.kind == "disk_full" and found.against


@pytest.mark.parametrize("packages", [None, {"transformers": "4.40.0"}, {"accelerate": "0.19.0"}])
def test_the_package_that_is_required_is_blamed_and_not_the_one_that_says_so(tmp_path, packages):
    found = top(tmp_path, "import transformers", NEEDS_ACCELERATE, packages=packages)
    assert found.package == "accelerate" and allows(found, "0.21.0")


@pytest.mark.parametrize(
    ("module", "package"), [("torch_sparse", "torch-sparse"), ("torchvision", "torchvision")]
)
def test_an_undefined_symbol_blames_the_owner_of_the_binary(tmp_path, module, package):
    log = f"OSError: /env/site-packages/{module}/_C.so: undefined symbol: _ZN3c104cuda9SetDeviceEi"
    found = candidates_for(tmp_path, {"main.py": ""}, log, packages={"torch": "2.1.0", package: "0.6.0"})[0]
    assert (found.kind, found.package) == ("binary_incompatible", package)


@pytest.mark.parametrize(
    ("version", "kind"), [("0.1.4", "dependency_too_old"), ("3.2.0", "dependency_too_new")]
)
def test_a_guess_names_a_direction_but_no_bound(tmp_path, version, kind):
    error = "ImportError: cannot import name 'fold' from 'origami' (/env/origami.py)"
    found = top(tmp_path, "from origami import fold", error, packages={"origami": version})
    assert (found.kind, found.requirement) == (kind, None)


def test_words_that_a_changelog_knows_count_once_and_are_not_repeated(tmp_path):
    found = top(tmp_path, "import onnx", "TypeError: Descriptors cannot not be created directly.")
    assert found.package == "protobuf"
    assert [term.value for term in found.terms if "own words" in term.label] == [0.06]
    assert all(proof.text not in found.statement for proof in found.evidence)


def test_a_pinned_release_that_lacks_a_name_is_too_old(tmp_path):
    error = "ImportError: cannot import name 'fold' from 'origami'"
    files = {"requirements.txt": "origami==3.2.0"}
    found = top(tmp_path, "from origami import fold", error, files=files, packages={"origami": "3.2.0"})
    assert found.kind == "dependency_too_old"


@pytest.mark.parametrize(
    ("code", "log", "api"),
    [
        ("Crane(1, wings=2)", NO_WINGS, "Crane(wings=…)"),
        ("Crane.RED", "AttributeError: RED", "Crane.RED"),
    ],
)  # fmt: skip
def test_the_source_names_the_api_where_the_error_does_not(tmp_path, code, log, api):
    files = {"main.py": f"from origami import Crane\n{code}"}
    found = candidates_for(tmp_path, files, log, packages={"origami": "3.2.0"})[0]
    assert (found.package, found.remedy.name) == ("origami", f"origami.{api}")


def test_a_shell_script_shows_where_to_start(tmp_path):
    files = {"runs/a/go.sh": "python ../../main.py", "runs/a/options.yaml": ""}
    error = "FileNotFoundError: [Errno 2] No such file or directory: 'options.yaml'"
    found = top(tmp_path, "open('options.yaml')", error, files=files)
    assert (found.kind, found.remedy.folder) == ("wrong_working_directory", "runs/a")


def test_a_mistyped_path_in_the_command_is_a_bad_argument(tmp_path):
    error = traceback("open(path)", "FileNotFoundError: [Errno 2] No such file or directory: 'a.yaml'")
    files = {"main.py": "open(path)", "configs/a.yaml": ""}
    found = candidates_for(tmp_path, files, f"~/proj$ python main.py --config a.yaml\n{error}")[0]
    assert (found.kind, found.remedy.actual) == ("bad_arguments", "configs/a.yaml")
