from datetime import date

import pytest

from jobs.environments.store import lock_text, ready_environment
from jobs.execution.sandboxes import choose_sandbox
from tests.jobs.environments.index import build, plan_of, python_says, start_builder, write_wheel


def test_the_eras_packages_are_built_once_and_a_killed_build_is_redone(index, state, tmp_path):
    index.wheel("alpha", "1.0", "2020-01-01", requires=["beta"])
    index.wheel("alpha", "2.0", "2021-01-01")
    index.wheel("beta", "1.0")
    plan = plan_of("alpha")
    assert ready_environment(plan, state) is None

    built, log = build(plan, state, tmp_path, choose_sandbox(None))
    assert built, log
    assert python_says(built, "import alpha, beta; print(alpha.VERSION)") == "1.0"
    assert lock_text(built.recipe).splitlines()[1:] == ["alpha==1.0", "beta==1.0"]
    assert (built.deviations, built.reused) == ([], False)
    assert ready_environment(plan, state) == built.model_copy(update={"reused": True})

    prefix = built.python.parent.parent
    (prefix / "runfix-environment.json").unlink()
    (prefix / "half-written").touch()
    assert ready_environment(plan, state) is None
    assert not build(plan, state, tmp_path)[0].reused
    assert not (prefix / "half-written").exists()


def test_two_builders_of_one_recipe_install_once(index, state, tmp_path):
    index.wheel("alpha", "1.0")
    days = ("2020-01-01", "2021-01-01")
    builders = [start_builder(plan_of("alpha", cutoff=day), state, tmp_path / day) for day in days]
    logs = "".join(builder.communicate()[0] for builder in builders)
    assert [builder.returncode for builder in builders] == [0, 0]
    assert logs.count("Installing 1 packages") == 1


@pytest.mark.parametrize(("uploaded", "cutoff"), [("2020-07-01", date(2020, 8, 30)), (None, None)])
def test_the_date_moves_when_it_must_and_says_so(index, state, tmp_path, uploaded, cutoff):
    index.wheel("alpha", "1.0", uploaded)
    built, _ = build(plan_of("alpha"), state, tmp_path)
    assert built.recipe.cutoff == cutoff
    assert "no fitting set of packages for 2020-06-01" in built.deviations[0].text


def test_undated_find_links_do_not_pass_for_the_era(index, state, tmp_path, monkeypatch):
    index.wheel("alpha", "1.0")
    index.wheel("helper", "5.0", "2026-01-01")
    write_wheel(tmp_path / "links", "alpha", "9.0")
    write_wheel(tmp_path / "links", "torch", "2.5+cpu", requires=["helper>=5"])
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "links"))
    assert build(plan_of("alpha"), state, tmp_path)[0].packages == {"alpha": "1.0"}
    built, log = build(plan_of("alpha", "torch==2.5+cpu"), state, tmp_path, choose_sandbox(None))
    assert built, log
    assert built.packages == {"alpha": "1.0", "helper": "5.0", "torch": "2.5+cpu"}


def test_a_failed_build_shows_the_real_error_unless_the_package_is_optional(index, state, tmp_path):
    index.wheel("alpha", "1.0")
    index.source("broken", "1.0", "raise SystemExit('no compiler here')")
    built, log = build(plan_of("alpha", "broken"), state, tmp_path)
    assert built is None
    assert "no compiler here" in log
    assert log.splitlines()[-1].startswith("broken could not be installed")

    built, _ = build(plan_of("alpha", "broken", optional=["broken"]), state, tmp_path)
    assert built.packages == {"alpha": "1.0"}
    assert "broken==1.0 is left out" in built.deviations[0].text
    assert build(plan_of("alpha", "broken"), state, tmp_path)[0] is None


def test_a_missing_package_is_named_on_the_last_line(index, state, tmp_path):
    built, log = build(plan_of("absent"), state, tmp_path)
    assert built is None
    assert "absent was not found" in log.splitlines()[-1]


def test_a_packages_code_sees_neither_the_home_nor_secrets(index, state, tmp_path, monkeypatch):
    marker = state.root / "marker"
    marker.touch()
    monkeypatch.setenv("RUNFIX_SECRET", "hunter2")
    looks = f"os.path.exists({str(marker)!r}), 'RUNFIX_SECRET' in os.environ"
    index.source("curious", "1.0", f"import os\nraise SystemExit('saw %s %s' % ({looks}))")
    sandbox = choose_sandbox(None)
    assert f"saw {sandbox == 'none'} False" in build(plan_of("curious"), state, tmp_path, sandbox)[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("python", "cutoff", "package", "version"),
    [
        ("2.7", "2018-01-30", "matplotlib", "2.1.2"),
        ("3.5", "2017-03-01", "numpy", "1.12.0"),
        ("3.6", "2018-06-01", "pandas", "0.23.0"),
    ],
)
def test_pip_installs_where_uv_cannot(state, tmp_path, python, cutoff, package, version):
    built, log = build(plan_of(package, python=python, cutoff=cutoff), state, tmp_path, choose_sandbox(None))
    assert built, log
    assert built.version.startswith(python)
    assert python_says(built, f"import pkg_resources, {package}; print({package}.__version__)") == version
