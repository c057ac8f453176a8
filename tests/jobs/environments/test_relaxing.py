"""How a plan gives way: to wishes, to the index, to the code's APIs and to the machine."""

from datetime import date

import pytest

from jobs.environments.facts import Gpu, Limit
from jobs.execution.sandboxes import choose_sandbox
from tests.jobs.environments.index import THIS_PYTHON, build, plan_for, python_says, write_wheel
from tests.jobs.environments.test_planning import lines, said


@pytest.fixture
def plan(index, state, tmp_path):
    def planned(code, requirements, **options):
        return plan_for(
            tmp_path / "repo", {"train.py": code, "requirements.txt": requirements}, state, **options
        )

    return planned


@pytest.fixture
def numpy(index):
    for version, day in {
        "1.1": "2018-01-01",
        "1.2": "2019-01-01",
        "1.3": "2020-01-01",
        "2": "2024-01-01",
    }.items():
        index.wheel("numpy", version, day)


@pytest.fixture
def cpu_torch(index, tmp_path, monkeypatch):
    index.wheel("torch", "1.4", "2020-01-01")
    write_wheel(tmp_path / "links", "torch", "2.5+cpu", tag="cp311-none-any")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "links"))


@pytest.mark.parametrize(("pinned", "nearest"), [("1.2.7", "1.2"), ("1.0", "1.1"), ("1.9", "1.3")])
def test_a_pin_that_never_existed_takes_the_nearest_release(plan, numpy, pinned, nearest):
    planned = plan("import numpy", f"numpy=={pinned}")
    assert lines(planned) == [f"numpy=={nearest}"]
    assert [each.at.line for each in planned.deviations] == [1]


def test_a_pin_with_no_wheel_moves_to_the_nearest_with_one(plan, index, numpy):
    index.source("numpy", "1.0", "")
    assert lines(plan("import numpy", "numpy==1.0")) == ["numpy==1.1"]


def test_of_conflicting_pins_the_older_moves_as_little_as_it_can(plan, index, numpy):
    index.wheel("scipy", "1.0", "2017-01-01")
    index.wheel("scipy", "1.5", "2019-06-01", requires=["numpy>=1.2"])
    assert lines(plan("import numpy, scipy", "numpy==1.1\nscipy==1.5")) == ["numpy==1.2", "scipy==1.5"]
    assert lines(plan("import numpy", "numpy==1.1\nscipy==1.5")) == ["numpy==1.1", "scipy==1.0"]


def test_other_pins_give_way_to_an_override(plan, index, numpy):
    index.wheel("scipy", "1.5", "2017-01-01", requires=["numpy>=1.2"])
    planned = plan("import numpy, scipy", "numpy==1.1\nscipy==1.0", overrides=["scipy==1.5"])
    assert lines(planned) == ["numpy==1.2", "scipy==1.5"]
    assert "scipy==1.5 replaces scipy==1.0" in said(planned.deviations)


@pytest.mark.parametrize(
    ("override", "cutoff"),
    [("numpy<1.2", "2018-07-03"), ("numpy>=2", "2024-01-01"), ("numpy<2", "2021-06-01")],
)
def test_an_override_moves_the_date_of_the_whole_set(plan, numpy, override, cutoff):
    assert str(plan("import numpy", "numpy", day="2021-06-01", overrides=[override]).cutoff) == cutoff


def test_omissions_and_urls_can_be_wished_for(plan, numpy):
    planned = plan(
        "import numpy", "numpy", without=["NumPy"], overrides=["tool @ https://wheels.invalid/t.zip"]
    )
    assert [wanted.trust for wanted in planned.requirements] == ["url"]
    assert "numpy is left out" in said(planned.deviations)


def test_a_pin_older_than_the_codes_api_is_raised(plan, index):
    for version, day in {"0.20.3": "2019-03-01", "0.22": "2019-12-03", "0.23": "2020-05-12"}.items():
        index.wheel("scikit-learn", version, day)
    planned = plan("from sklearn.ensemble import StackingClassifier", "scikit-learn==0.20.3")
    assert lines(planned) == ["scikit-learn~=0.22.0"]
    assert planned.cutoff >= date(2019, 12, 3)


def test_an_unused_extension_is_left_out(plan, numpy):
    assert lines(plan("import numpy", "numpy\ntorch-scatter==2.0.9")) == ["numpy"]


def test_the_rest_follows_a_cpu_torch_to_its_python(plan, numpy, cpu_torch):
    planned = plan("import torch, numpy", "torch==1.4\nnumpy==1.1")
    assert (planned.python, lines(planned)) == ("3.11", ["torch==2.5+cpu", "numpy"])
    assert planned.cutoff > date(2022, 10, 24)
    assert "numpy==1.1 loses its pin" in said(planned.deviations)


def test_an_api_or_an_override_keeps_the_older_torch(plan, cpu_torch):
    assert lines(plan("import torch", "torch", overrides=["torch<2"])) == ["torch<2"]
    assert lines(plan("import torch._six", "torch==1.4")) == ["torch==1.4"]


def test_a_newer_gpu_raises_torch(plan, index, monkeypatch):
    index.wheel("torch", "1.4", "2020-01-01")
    index.wheel("torch", "2.1.0", "2023-10-04")
    for module in ("jobs.planning.limits", "jobs.environments.planning"):
        monkeypatch.setattr(f"{module}.find_gpus", lambda: [Gpu(name="NVIDIA H100", driver="550")])
    planned = plan("import torch\ntorch.ones(1).cuda()", "torch==1.4")
    assert lines(planned) == ["torch~=2.1.0"]
    assert "H100" in said(planned.deviations)


def test_a_second_plan_asks_the_index_nothing(plan, numpy, monkeypatch):
    first = plan("import numpy", "numpy==1.2.7")
    monkeypatch.delattr("jobs.environments.catalog.compile_requirements")
    assert plan("import numpy", "numpy==1.2.7") == first


def test_conda_supplies_only_what_is_needed_and_not_on_the_index(numpy, state, tmp_path):
    manifest = "dependencies:\n  - numpy=1.2\n  - graph-tool=2.45\n  - unheard-of=1"
    planned = plan_for(
        tmp_path / "repo", {"train.py": "import graph_tool", "environment.yml": manifest}, state
    )
    assert [(each.line, each.conda) for each in planned.requirements] == [
        ("numpy==1.2.*", False),
        ("graph-tool==2.45.*", True),
    ]


@pytest.mark.slow
def test_a_conda_package_is_built_into_the_environment(index, state, tmp_path):
    index.wheel("tqdm", "1.0")
    manifest = f"dependencies:\n  - python={THIS_PYTHON}\n  - six\n  - tqdm"
    planned = plan_for(
        tmp_path / "repo", {"train.py": "import six, tqdm", "environment.yml": manifest}, state
    )
    built, log = build(planned, state, tmp_path, choose_sandbox(None))
    assert built, log
    assert built.recipe.conda == [f"six=={python_says(built, 'import six, tqdm; print(six.__version__)')}"]
    assert built.recipe.pins == ["tqdm==1.0"]


def test_a_limit_that_a_rewrite_lifts_does_not_cost_the_cpu_torch(plan, index, cpu_torch, monkeypatch):
    limit = Limit(package="torch", version="2.0", is_ceiling=True, reason="an API is gone", rewritable=True)
    monkeypatch.setattr("tests.jobs.environments.index.find_limits", lambda *_: [limit])
    planned = plan("import torch", "torch==1.4")
    assert lines(planned) == ["torch==2.5+cpu"]
    assert "torch is not held to <2.0" in said(planned.deviations)


def test_what_an_api_needs_is_planned(plan, index):
    index.wheel("scipy", "1.1.0", "2018-05-05")
    index.wheel("pillow", "5.0", "2018-01-01")
    assert lines(plan("from scipy.misc import imread", "scipy==1.1.0")) == ["scipy==1.1.0", "pillow"]


def test_two_lines_that_become_the_same_are_listed_once(plan, numpy):
    assert lines(plan("import numpy", "numpy==1.2.7\nnumpy==1.2.8")) == ["numpy"]
