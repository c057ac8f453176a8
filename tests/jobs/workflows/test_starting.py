"""Notebooks, extensions, shell scripts and packages, from the README to the verdict."""

import json

import pytest

from tests.jobs.driving import log_of, run_through
from tests.repos import make_repo

pytestmark = pytest.mark.django_db(transaction=True)

CLAIM = {"targets": ["accuracy=0.75"], "allow": ["execution", "write"]}
RESULT = "print('accuracy: 0.75')\n"


def notebook(*sources):
    stored = [{"output_type": "stream", "name": "stdout", "text": "accuracy: 0.75\n"}]
    cells = [{"cell_type": "code", "source": source, "outputs": stored} for source in sources]
    return json.dumps({"cells": cells, "metadata": {"kernelspec": {"name": "gone", "language": "python"}}})


def test_a_notebook_runs_afresh_in_its_folder(tmp_path):
    cells = notebook("%matplotlib inline\n!pip install x", "%%time\nprint('accuracy:', open('x.txt').read())")
    run = run_through(make_repo(tmp_path / "repo", {"nb/study.ipynb": cells, "nb/x.txt": "0.5"}), **CLAIM)
    assert run.verdict.level == "metrics_recorded"
    copy = (run.attempts.last().tree / "nb/study.executed.ipynb").read_text()
    assert "0.5" in copy and "0.75" not in copy + log_of(run)


def test_papermill_passes_its_parameters(tmp_path):
    files = {
        "README.md": "`papermill a.ipynb b.ipynb -p x 0.75`",
        "a.ipynb": notebook("print('accuracy:', x)"),
    }
    assert run_through(make_repo(tmp_path / "repo", files), **CLAIM).verdict.level == "reproduced"


def test_a_cells_error_is_traced_to_its_line(tmp_path):
    run = run_through(
        make_repo(tmp_path / "repo", {"a.ipynb": notebook("a = 1\nb = 0", "\na / b", RESULT)}), **CLAIM
    )
    frame = run.attempts.last().diagnosis.failure.fault.frames[-1]
    assert (frame.file, frame.line) == ("a.ipynb", 4)
    assert "0.75" not in log_of(run)


EXTENSION = {
    "setup.py": "from setuptools import Extension, setup\n"
    "setup(name='x', ext_modules=[Extension('fast', ['f.c'])])",
    "f.c": '#include <Python.h>\nstatic PyModuleDef m = {PyModuleDef_HEAD_INIT, "fast"};\n'
    "PyMODINIT_FUNC PyInit_fast(void) { return PyModule_Create(&m); }\n",
    "train.py": "import fast\n" + RESULT,
}
LIBRARY = {
    "Makefile": "libf.so: f.c\n\tcc -shared -o libf.so f.c\n",
    "f.c": "int f(void) { return 1; }\n",
    "train.py": "import ctypes\nctypes.CDLL('./libf.so')\n" + RESULT,
}
CLUSTER_SCRIPT = {
    "README.md": "`sh run.sh`",
    "run.sh": b"set -e\r\nmodule load cuda\r\nsource activate x\r\nsrun -n 1 python train.py\r\n",
    "train.py": RESULT,
}
PACKAGE = {
    "pyproject.toml": '[project.scripts]\nfit-it = "pkg.cli:main"\n',
    "src/pkg/__init__.py": "",
    "src/pkg/cli.py": f"def main():\n    open('pyproject.toml')\n    {RESULT}"
    "if __name__ == '__main__':\n    main()",
}


@pytest.mark.parametrize(
    "files",
    [
        pytest.param(EXTENSION, id="extension"),
        pytest.param(LIBRARY, id="library"),
        pytest.param(CLUSTER_SCRIPT, id="cluster script"),
        pytest.param(PACKAGE | {"README.md": "`fit-it --all`"}, id="console script"),
        pytest.param(PACKAGE | {"README.md": "`python -m pkg.cli`"}, id="src layout"),
    ],
)
def test_it_is_started_with_no_help(tmp_path, files):
    run = run_through(make_repo(tmp_path / "repo", files), **CLAIM)
    assert run.verdict.level == "reproduced", log_of(run)


def test_leaving_out_a_flag_is_not_neutral(tmp_path):
    script = "import argparse\nargparse.ArgumentParser().parse_args()\n" + RESULT
    files = {"README.md": "`python train.py --mixup 0.2`", "train.py": script}
    run = run_through(make_repo(tmp_path / "repo", files), **CLAIM)
    assert run.plan.command.argv == ["python", "train.py"]
    assert run.plan.repairs[-1].changes_science and run.verdict.level != "reproduced"
