import pytest

from audit.errors import UserError
from jobs.planning.facts import Request
from jobs.planning.validation import check_request


def test_the_readmes_command_comes_with_its_line(plan_for):
    command = plan_for({"README.md": "# X\n\n    SEED=1 python train.py --lr 0.1\n", "train.py": ""}).command
    assert (command.line, command.script) == ("SEED=1 python train.py --lr 0.1", "train.py")
    assert str(command.evidence[0].at) == "README.md:3"


def test_without_a_readme_the_best_entry_point_runs(plan_for):
    plan = plan_for({"utils.py": "", "main.py": "if __name__ == '__main__':\n    print(1)\n"})
    assert plan.command.argv == ["python", "main.py"]


DATA_BESIDE_SRC = {"src/fit.py": "open('../data/x.csv').read()", "data/x.csv": "1", "conf/a.json": "{}"}


def test_the_folder_is_the_one_from_which_the_data_exists(plan_for):
    command = plan_for(DATA_BESIDE_SRC, command="python src/fit.py --config=conf/a.json --name data").command
    assert command.cwd == "src"
    assert command.argv == ["python", "fit.py", "--config=../conf/a.json", "--name", "data"]
    assert str(command.cwd_evidence[0].at) == "src/fit.py:1"


@pytest.mark.parametrize(
    "choices", [{"command": "python src/fit.py", "cwd": "./"}, {"command": "cd . && python src/fit.py"}]
)
def test_a_chosen_folder_stays(plan_for, choices):
    assert plan_for(DATA_BESIDE_SRC, **choices).command.cwd == "."


def test_a_script_is_found_by_its_name(plan_for):
    command = plan_for({"model/train.py": ""}, command="train.py").command
    assert (command.argv, command.cwd) == (["python", "train.py"], "model")


def test_the_own_package_puts_the_root_on_the_import_path(plan_for):
    files = {
        "pkg/__init__.py": "",
        "pkg/util.py": "",
        "exp/near.py": "",
        "exp/run.py": "import near, pkg.util",
    }
    assert plan_for(files, command="python exp/run.py").import_path == ["."]
    assert plan_for({**files, "go.sh": "python exp/run.py\n"}, command="./go.sh").import_path == ["."]


def test_a_missing_script_is_a_warning(plan_for):
    plan = plan_for({"main.py": ""}, command="python mian.py")
    assert "mian.py is not in the repository's root." in [warning.text for warning in plan.warnings]


def test_fewer_epochs_than_the_readme_is_cut_down(plan_for):
    files = {"README.md": "`python train.py --epochs 200`", "train.py": ""}
    assert plan_for(files).cut_down is None
    assert "200" in plan_for(files, command="python train.py --epochs 2").cut_down


@pytest.mark.parametrize("choices", [{"cwd": "../.."}, {"cwd": "absent"}, {"import_path": ["/etc"]}])
def test_folders_must_be_in_the_repository(plan_for, choices):
    with pytest.raises(UserError, match="relative to its root"):
        plan_for({"main.py": ""}, command="python main.py", **choices)


@pytest.mark.parametrize(
    ("choices", "code"),
    [
        ({"command": "python a.py | tee log"}, "bad_command"),
        ({"prepare": ["echo 'open"]}, "bad_command"),
        ({"timeout": float("nan")}, "bad_timeout"),
        ({"completion_regex": "("}, "malformed_completion_regex"),
        ({"completion_regex": ".*"}, "malformed_completion_regex"),
        ({"command": "python \udc80.py"}, "bad_text"),
        ({"sandbox": "moat"}, "sandbox_unknown"),
        ({"targets": ["acc=1"] * 51}, "too_many_targets"),
    ],
)
def test_a_malformed_request_is_refused_at_once(choices, code):
    with pytest.raises(UserError) as refusal:
        check_request(Request(**choices))
    assert refusal.value.code == code


def test_a_step_that_makes_stand_in_data_is_not_planned(plan_for):
    steps = "```\npython make_fake_data.py\npython preprocess.py\npython train.py\n```"
    plan = plan_for({"README.md": steps, "make_fake_data.py": "", "preprocess.py": "", "train.py": ""})
    assert [step.script for step in plan.prepare] == ["preprocess.py"]
