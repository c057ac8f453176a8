import io
import zipfile

import pytest

from tests.jobs.diagnosis.cases import candidates_for
from tests.jobs.diagnosis.test_imports import SITE, top

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 123456\n"
UNPICKLING = (f"{SITE}/torch/serialization.py", "_load", "result = unpickler.load()")


def not_found(path):
    return f"FileNotFoundError: [Errno 2] No such file or directory: {path!r}"


def zipped(name):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(name, "1,2\n")
    return content.getvalue()


@pytest.mark.parametrize(
    "error",
    [
        not_found("data/x.csv"),
        "IOError: [Errno 2] No such file or directory: u'data/x.csv'",
        "OSError: data/x.csv not found.",
        "FileNotFoundError: File b'data/x.csv' does not exist",
        "FileNotFoundError: [Errno 2] File data/x.csv does not exist: 'data/x.csv'",
        "OSError: Unable to open file (name = 'data/x.csv', errno = 2, error message = 'No')",
        "tensorflow.python.framework.errors_impl.NotFoundError: data/x.csv; No such file or directory",
        "FileNotFoundError: [WinError 3] The system cannot find the path specified: 'data/x.csv'",
        "AssertionError: data/x.csv is not a valid directory",
        "FileNotFoundError: Unable to find 'data/x.csv'",
        "RuntimeError: Cannot find the annotations at data/x.csv",
    ],
)
def test_each_wording_of_missing_data_gives_its_path(tmp_path, error):
    found = top(tmp_path, "read(path)", error)
    assert (found.kind, found.remedy.path) == ("dataset_missing", "data/x.csv")


@pytest.mark.parametrize(
    "error",
    [
        "ValueError: No objects to concatenate",
        "RuntimeError: Dataset not found or corrupted. You can use download=True to download it",
        "RuntimeError: Found 0 files in subfolders of: images",
        "cv2.error: (-215:Assertion failed) !_src.empty() in function 'cvtColor'",
    ],
)
def test_empty_data_is_missing_data(tmp_path, error):
    assert top(tmp_path, "read(path)", error).kind == "dataset_missing"


@pytest.mark.parametrize("path", ["data/weave.png", "data\\Weave.PNG", "/home/author/exp/data/Weave.PNG"])
def test_the_real_file_is_named(tmp_path, path):
    found = top(tmp_path, f"open({path!r})", not_found(path), {"data/Weave.PNG": "x"})
    assert (found.kind, found.remedy.actual) == ("dataset_missing", "data/Weave.PNG")


def test_another_file_is_no_substitute(tmp_path):
    found = top(tmp_path, "open(path)", not_found("data/cora/train.txt"), {"data/toy/train.txt": "x"})
    assert (found.kind, found.remedy.actual) == ("dataset_missing", None)


def test_data_inside_an_archive(tmp_path):
    files = {"broken.zip": b"no", "data/all.zip": zipped("x.csv")}
    assert top(tmp_path, "open(path)", not_found("data/x.csv"), files).remedy.archive == "data/all.zip"


def test_data_that_a_script_makes(tmp_path):
    files = {"prepare.py": "import numpy as np\nnp.save('build/x.npy', 1)\n"}
    assert top(tmp_path, "load(path)", not_found("build/x.npy"), files).remedy.maker == "prepare.py"


@pytest.mark.parametrize(
    ("literal", "path", "folder"),
    [
        ("../data/x.csv", "../data/x.csv", "src"),
        ("data/x.csv", "data/x.csv", "."),
        ("data/x.csv", "/home/u/proj/src/data/x.csv", "."),
    ],
)
def test_the_folder_to_start_in(tmp_path, literal, path, folder):
    found = top(tmp_path, f"open({literal!r})", not_found(path), {"data/x.csv": "1"}, script="src/run.py")
    assert (found.kind, found.remedy.folder) == ("wrong_working_directory", folder)


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("open(path, 'wb')", not_found("out/k/model.pkl")),
        ("plt.savefig(path)", not_found("/home/u/proj/out/k/loss.png")),
        ("torch.save(net, path)", "RuntimeError: Parent directory out/k does not exist."),
        ("table.to_csv(path)", "OSError: Cannot save file into a non-existent directory: 'out/k'"),
        ("os.mkdir(path)", not_found("out/k/run1")),
    ],
)
def test_writing_needs_a_folder(tmp_path, code, error):
    found = top(tmp_path, code, error)
    assert (found.kind, found.remedy.folder) == ("output_directory_missing", "out/k")


@pytest.mark.parametrize("line", ["tee: logs/a.log", "run.sh: line 3: logs/a.log"])
def test_a_shell_writes_too(tmp_path, line):
    found = candidates_for(tmp_path, {"run.sh": "true"}, f"{line}: No such file or directory\nacc 0.9\n")[0]
    assert (found.kind, found.remedy.folder) == ("output_directory_missing", "logs")


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        (not_found("runs/best.pth.tar"), "checkpoint_missing"),
        (not_found("data/processed/train.pt"), "dataset_missing"),
        ("OSError: SavedModel file does not exist at: saved/model.h5/{saved_model.pb}", "checkpoint_missing"),
        ("OSError: Error no file named pytorch_model.bin found in directory out.", "checkpoint_missing"),
        (
            "RuntimeError: Error(s) in loading state_dict for Net:\n\tsize mismatch for fc",
            "checkpoint_incompatible",
        ),
        ("RuntimeError: PytorchStreamReader failed reading zip archive", "checkpoint_incompatible"),
        ("ModuleNotFoundError: No module named 'models'", "checkpoint_incompatible"),
        ("_pickle.UnpicklingError: invalid load key, 'v'.", "lfs_pointer"),
    ],
)
def test_what_goes_wrong_with_weights(tmp_path, error, kind):
    assert top(tmp_path, "torch.load(path)", error, {}, UNPICKLING).kind == kind


@pytest.mark.parametrize(
    "error", ["OSError: Unable to open file (file signature not found)", "KeyError: 'label'"]
)
def test_an_unreadable_file_is_a_pointer(tmp_path, error):
    found = top(tmp_path, "read('data/x.h5')", error, {"data/x.h5": POINTER})
    assert (found.kind, found.remedy.path) == ("lfs_pointer", "data/x.h5")


def test_prediction_names_missing_data_and_pointers(tmp_path):
    files = {
        "run.py": "open('data/a.csv')\nopen('data/b.csv')\nopen('c.csv')\n",
        "data/a.csv": POINTER,
        "c.csv": "1",
    }
    assert [(each.kind, each.remedy.path) for each in candidates_for(tmp_path, files)] == [
        ("lfs_pointer", "data/a.csv"),
        ("dataset_missing", "data/b.csv"),
    ]


def test_a_placeholder_folder_is_not_the_data(tmp_path):
    found = top(tmp_path, "read(path)", "RuntimeError: No images found in data/x", {"data/x/.gitkeep": ""})
    assert (found.kind, found.remedy.path) == ("dataset_missing", "data/x")
