import pytest

from jobs.planning.nearest import nearest_flag


def parser(*declarations):
    lines = "".join(f"p.add_argument({each})\n" for each in declarations)
    return f"import argparse\np = argparse.ArgumentParser()\n{lines}p.parse_args()\n"


def readme(*lines):
    return {"README.md": "```\n" + "\n".join(lines) + "\n```\n"}


CONFIGURED = {"fit.py": parser("'--config', required=True"), "configs/a.yaml": "lr: 1"}


@pytest.mark.parametrize(
    ("written", "files", "mended"),
    [
        ("python net_v1.py --dataset=`a`", {"net.py": parser("'--data_set'")}, "python net.py --data_set=a"),
        ("python trian.py --n 2", {"train.py": "", "test.py": ""}, "python train.py --n 2"),
        ("python fit.py", CONFIGURED, "python fit.py --config configs/a.yaml"),
        ("python fit.py --config <file>", CONFIGURED, "python fit.py --config configs/a.yaml"),
        ("python fit.py /path/to/x.csv", {"fit.py": "", "x.csv": "1"}, "python fit.py x.csv"),
        ("srun -p gpu python fit.py", {"fit.py": ""}, "python fit.py"),
    ],
)
def test_what_the_repository_settles_is_mended_and_recorded(plan_for, written, files, mended):
    plan = plan_for(readme(written) | files)
    assert (plan.command.line, plan.command.problems) == (mended, [])
    assert plan.repairs and not any(repair.changes_science for repair in plan.repairs)


def test_two_configs_settle_nothing(plan_for):
    plan = plan_for(readme("python fit.py") | CONFIGURED | {"configs/b.yaml": "lr: 2"})
    assert (plan.command.line, plan.repairs) == ("python fit.py", [])


def test_a_typed_command_stays(plan_for):
    assert plan_for({"train.py": ""}, command="python trian.py").command.line == "python trian.py"


@pytest.mark.parametrize(
    ("given", "real", "same"),
    [
        ("--epochs", "--num_epochs", True),
        ("--lr", "--learning-rate", True),
        ("--hiden_size", "--hidden_size", True),
        ("--augmentation", "--no_augmentation", False),
        ("--lambda1", "--lambda2", False),
        ("--dropout", "--attn_dropout", False),
        ("--min_length", "--max_length", False),
        ("--encoder_layers", "--decoder_layers", False),
    ],
)
def test_only_a_flag_of_the_same_meaning_is_near(given, real, same):
    assert (nearest_flag(given, [real]) == real) == same


STEPS = readme("make", "make clean", "python train.py", "python evaluate.py") | {
    "Makefile": "all:\n\ttrue\n",
    "train.py": "open('model.txt', 'w')\nprint('loss')",
    "evaluate.py": "open('model.txt')\nprint('accuracy')",
}


@pytest.mark.parametrize(
    ("target", "lines"),
    [
        ("accuracy=1", ["make", "python train.py", "python evaluate.py"]),
        ("loss=1", ["make", "python train.py"]),
    ],
)
def test_steps_run_up_to_the_one_that_gives_the_claim(plan_for, target, lines):
    plan = plan_for(STEPS, targets=[target])
    assert [step.line for step in [*plan.prepare, plan.command]] == lines
