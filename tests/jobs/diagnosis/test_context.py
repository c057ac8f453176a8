from jobs.diagnosis.diagnose import diagnose
from tests.jobs.diagnosis.cases import candidates_for, case_of
from tests.repos import OLD_NUMPY, OLD_NUMPY_LOG, write_files


def test_advice_names_an_older_python_only_where_the_release_has_no_wheels(tmp_path):
    def advice(python):
        return candidates_for(
            tmp_path, OLD_NUMPY, OLD_NUMPY_LOG, python=python, packages={"numpy": "1.26.4"}
        )[0].advice

    assert "Python 3.10 too" in advice("3.12")
    assert "too" not in advice("3.11")


def test_the_right_python_is_predicted_before_any_package(tmp_path):
    files = {"requirements.txt": "numpy==1.11.2\n", "main.py": "import numpy\nprint 'old'\n"}
    best = candidates_for(tmp_path, files, python="3.11", packages={"numpy": "1.26.4"})[0]
    assert best.kind == "python_incompatible"


def test_another_projects_log_and_an_unreadable_manifest_are_pointed_out(tmp_path):
    tree = write_files(tmp_path / "other", {"main.py": "", "environment.yml": "dependencies: [numpy"})
    log = write_files(tmp_path, {"error.log": OLD_NUMPY_LOG}) / "error.log"
    unknowns = " ".join(diagnose(case_of(tree, log)).unknowns)
    assert "belong together" in unknowns
    assert "environment.yml" in unknowns
    assert "unicode string" not in unknowns
