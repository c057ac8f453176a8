import sys

from tests.repos import OLD_NUMPY, OLD_NUMPY_LOG, make_repo, write_files


def test_root_cause_and_analysis_of_another_machines_log(runfix, tmp_path):
    repo = make_repo(tmp_path / "old", OLD_NUMPY)
    write_files(tmp_path, {"error.log": OLD_NUMPY_LOG, "freeze.txt": "numpy==1.26.4\r\n".encode("utf-16")})
    log = ("--traceback-file", tmp_path / "error.log")

    answer = runfix.json("diagnose-root-cause", repo, *log, "--packages-file", tmp_path / "freeze.txt").data
    best = answer["candidates"][0]
    assert (best["kind"], best["package"], best["action"]) == (
        "dependency_too_new",
        "numpy",
        "install_constraint",
    )
    assert {"exception", "source_file", "installed_package"} <= {
        node["kind"] for node in answer["graph"]["nodes"]
    }
    assert "numpy<1.24" in runfix.run("diagnose-root-cause", repo, *log, "--no-probe").out
    assert "→     3  ZERO = np.float(0)" in runfix.run("analyze", repo, *log).out


def test_the_probe_describes_the_interpreter(runfix, paper):
    probed = runfix.json("diagnose", "--python", sys.executable).data
    assert (probed["python"], "django" in probed["packages"]) == (sys.version.split()[0], True)
    assert "Checks" in runfix.run("diagnose", paper, "--python", sys.executable).out


def test_a_log_that_is_not_there_is_bad_input(runfix, paper):
    answer = runfix.json("diagnose-root-cause", paper, "--traceback-file", "absent.log").data
    assert answer["error"]["code"] == "file_unreadable"
