"""Each repository here is really run, diagnosed and repaired, in a clone and without the database."""

import gzip
import io
import os
import subprocess
import sys
import zipfile
from dataclasses import replace

import pytest

from jobs.diagnosis.diagnose import diagnose
from jobs.diagnosis.facts import Card, Machine
from jobs.environments.facts import EnvironmentPlan
from jobs.planning.choosing import choose_command, choose_preparation
from jobs.planning.entries import entry_files
from jobs.planning.facts import Plan, Request
from jobs.repair.situation import Situation
from jobs.repair.start.arranging import arrange
from jobs.repair.start.strategies import FORESIGHTS, STRATEGIES
from projects.sources.files import copy_file, remove_tree, walk
from tests.jobs.diagnosis.cases import case_of
from tests.repos import write_files


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def reads(*paths):
    return "".join(f"print(open({path!r}).read())\n" for path in paths)


def planned(folder, files, command="python main.py", gpus=(), **request):
    tree = write_files(folder / "proj", files)
    case, asked = case_of(tree, machine=Machine(gpus=list(gpus))), Request(command=command, **request)
    step, _ = choose_command(case.scan, tree, asked)
    prepare = choose_preparation(case.scan, tree, asked, step)
    environment = EnvironmentPlan(python="3.11", interpreter=sys.executable)
    plan = Plan(environment=environment, installs=False, command=step, prepare=prepare, sandbox="none")
    case = replace(case, argv=step.argv, cwd=step.cwd, entry_files=entry_files(step, case.scan, tree))
    return Situation(plan, case, home=None, step=step, clone=folder / "clone")


def attempt(situation, plan):
    """The step that failed, if one did, and the last step's output."""
    clone = situation.clone
    remove_tree(clone)
    for name, _ in walk(situation.case.tree):
        copy_file(situation.case.tree / name, clone / name)
    for arrangement in plan.arrangements:
        arrange(clone, arrangement)
    path = os.pathsep.join(str(clone / folder) for folder in plan.import_path)
    for step in [*plan.prepare, plan.command]:
        argv = [sys.executable if word == "python" else word for word in step.argv]
        env = {"PATH": os.environ["PATH"], "PYTHONPATH": path, "PYTHONUNBUFFERED": "1", **step.env}
        done = subprocess.run(argv, cwd=clone / step.cwd, env=env, capture_output=True, text=True)
        if done.returncode:
            return step, done.stdout + done.stderr
    return None, done.stdout


def essence(plan):
    return plan.command.line, plan.command.cwd, plan.prepare, plan.arrangements, plan.import_path


def repaired(situation):
    """The last plan, and its output; None if it still fails."""
    plan, tried = situation.plan, []
    for _ in range(5):
        tried.append(essence(plan))
        step, output = attempt(situation, plan)
        if step is None:
            return plan, output
        log = write_files(situation.clone.parent, {"error.log": output}) / "error.log"
        case = case_of(situation.case.tree, log, situation.case.machine)
        entries = entry_files(step, case.scan, case.tree)
        case = replace(case, argv=step.argv, cwd=step.cwd, entry_files=entries)
        now = replace(situation, plan=plan, case=case, step=step, cause=diagnose(case).candidates[0])
        offers = [offer for strategy in STRATEGIES for offer in strategy(now) if essence(offer) not in tried]
        if not offers:
            break
        plan = offers[0]
    return plan, None


def foreseen(situation):
    for strategy in FORESIGHTS:
        situation = replace(situation, plan=next(iter(strategy(situation)), situation.plan))
    return situation.plan


TRAIN = reads("data/train.csv")
ROOTED = "import os\nprint(open(os.path.join(os.environ['DATA_ROOT'], 'train.csv')).read())"
DERIVES = "open('data/train.csv', 'w').write(open('data/raw.txt').read())"
INVENTS = "import random\nrandom.seed(0)\nopen('data/train.csv', 'w').write('real')"
TWO_STEPS = "```\npython {}\npython main.py\n```"

CURABLE = {
    "case of a file": {"main.py": TRAIN, "data/Train.CSV": "real"},
    "case of a folder": {
        "main.py": reads("data/a.csv", "data/b.csv"),
        "Data/a.csv": "",
        "Data/B.csv": "real",
    },
    "case of a module": {"main.py": "import mytools", "MyTools.py": "print('real')"},
    "backslashes": {
        "main.py": reads("D\\a.csv", "D\\b.csv", ".\\d\\b.csv"),
        "D/a.csv": "a",
        "D/b.csv": "real",
    },
    "a backslash that became a tab": {"main.py": reads("data\train.csv"), "data/train.csv": "real"},
    "moved up": {"main.py": TRAIN, "train.csv": "real"},
    "moved down": {"main.py": reads("train.csv"), "data/train.csv": "real"},
    "renamed folder": {"main.py": TRAIN, "dataset/train.csv": "real"},
    "zip with the folder": {"main.py": TRAIN, "data.zip": zipped({"data/train.csv": "real"})},
    "flat zip": {"main.py": TRAIN, "all.zip": zipped({"train.csv": "real"})},
    "zip with a top folder": {"main.py": TRAIN, "data/v1.zip": zipped({"v1/train.csv": "real"})},
    "zip of a listed folder": {
        "main.py": "import os\nprint(os.listdir('pictures'))",
        "pictures.zip": zipped({"real.png": ""}),
    },
    "gzip": {"main.py": TRAIN, "data/train.csv.gz": gzip.compress(b"real")},
    "output folder": {"main.py": "open(f'out/k{3}/a.txt', 'w')\nprint('real')"},
    "undocumented maker": {"main.py": TRAIN, "tidy.py": DERIVES, "data/raw.txt": "real"},
    "earlier step": {
        "main.py": "name = 'model'\nprint(open(f'weights/{name}.pt').read())",
        "train.py": "import sys\nopen('weights/%s.pt' % 'model', 'w').write(sys.argv[1])",
        "README.md": TWO_STEPS.format("train.py real"),
    },
    "simulated data": {
        "main.py": TRAIN,
        "simulate.py": INVENTS,
        "README.md": "The study is a simulation: `simulate.py` writes its data.",
    },
    "settings to copy": {
        "main.py": reads("config.yaml"),
        "config.example.yaml": "real",
        "README.md": "```\ncp config.example.yaml config.yaml\npython main.py\n```",
    },
    "shipped output": {
        "main.py": TRAIN,
        "preprocess.py": "raw = open('raw.txt').read()\nopen('data/train.csv', 'w').write(raw)",
        "data/train.csv": "real",
        "README.md": TWO_STEPS.format("preprocess.py"),
    },
    "data root": {"main.py": ROOTED, "corpus/train.csv": "real"},
    "the README's setting": {
        "main.py": "import os\nprint(os.environ['MODE'])",
        "README.md": "First `export MODE=real`.",
    },
    "one process": {"main.py": "import os\nassert os.environ['WORLD_SIZE'] == '1'\nprint('real')"},
    "W&B": {
        "main.py": "import os\nif 'WANDB_MODE' not in os.environ:\n"
        "    raise RuntimeError('api_key not configured (no-tty)')\nprint('real')"
    },
    "CPU flag": {
        "main.py": "import argparse\np = argparse.ArgumentParser()\n"
        "p.add_argument('--no-cuda', action='store_true')\n"
        "assert p.parse_args().no_cuda, 'Torch not compiled with CUDA enabled'\nprint('real')"
    },
}

INCURABLE = {
    "sample": {"main.py": TRAIN, "sample/data/train.csv": "x"},
    "test fixture": {"main.py": TRAIN, "tests/data/train.csv": "x"},
    "another data set": {"main.py": reads("data/cora/train.csv"), "data/citeseer/train.csv": "x"},
    "unprocessed": {"main.py": reads("processed/train.csv"), "train.csv": "x"},
    "packed sample": {"main.py": TRAIN, "sample.zip": zipped({"data/train.csv": "x"})},
    "another packed set": {"main.py": reads("data/cora/a.csv"), "data/pubmed.zip": zipped({"a.csv": "x"})},
    "unsafe archive": {"main.py": TRAIN, "data.zip": zipped({"data/train.csv": "x", "../up": "x"})},
    "synthetic twin": {"main.py": TRAIN, "synthetic/data/train.csv": "x", "README.md": "Data on request."},
    "packed synthetic twin": {
        "main.py": TRAIN,
        "synthetic.zip": zipped({"train.csv": "x"}),
        "README.md": "Data on request.",
    },
    "input folder": {"main.py": "import os\nos.listdir('data/images')"},
    "dummy maker": {"main.py": TRAIN, "dummy_data.py": INVENTS},
    "stand-in for restricted data": {
        "main.py": TRAIN,
        "synthesize.py": INVENTS,
        "README.md": "The cohort needs a data-use agreement. `synthesize.py` writes a synthetic one.",
    },
    "downloader": {
        "main.py": TRAIN,
        "get.py": f"import urllib.request\nif False: urllib.request.urlretrieve(url, 'raw')\n{DERIVES}",
    },
    "secret": {"main.py": "import os\nos.environ['API_KEY']", "README.md": "`export API_KEY=abc123`"},
    "root of samples": {"main.py": ROOTED, "examples/train.csv": "x"},
    "step with no shipped output": {
        "main.py": TRAIN,
        "preprocess.py": "raw = open('raw.txt').read()\nopen('data/train.csv', 'w').write(raw)",
        "README.md": TWO_STEPS.format("preprocess.py"),
    },
}


@pytest.mark.parametrize("name", CURABLE)
def test_it_is_repaired(tmp_path, name):
    plan, output = repaired(planned(tmp_path, CURABLE[name]))
    assert output and "real" in output, plan.repairs
    assert plan.repairs and not any(repair.changes_science for repair in plan.repairs)


@pytest.mark.parametrize("name", INCURABLE)
def test_nothing_stands_in_for_what_is_missing(tmp_path, name):
    plan, output = repaired(planned(tmp_path, INCURABLE[name]))
    assert (plan.repairs, output) == ([], None)


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"src/a.py": reads("../data/a.csv"), "data/a.csv": "real"}, "python src/a.py"),
        (
            {"src/a.py": reads("a.csv", "data/b.csv"), "src/a.csv": "a", "data/b.csv": "real"},
            "python src/a.py",
        ),
        ({"run/a.py": "import mine", "mine/__init__.py": "print('real')"}, "python run/a.py"),
        ({"p/q/a.py": "from .. import b", "p/b.py": "print('real')", "p/__init__.py": ""}, "python p/q/a.py"),
        ({"run.sh": "set -eo pipefail\necho real | tee logs/a.log"}, "bash run.sh"),
    ],
)
def test_it_is_started_otherwise(tmp_path, files, command):
    plan, output = repaired(planned(tmp_path, files, command, cwd="."))
    assert plan.repairs and "real" in (output or "")


def test_one_process_in_place_of_several_can_change_the_science(tmp_path):
    files = {**CURABLE["one process"], "README.md": "We ran it with `--nproc_per_node=8`."}
    plan, _ = repaired(planned(tmp_path, files))
    assert plan.repairs[-1].changes_science


@pytest.mark.parametrize(
    ("code", "folders"),
    [
        ("open('out/a.txt', 'w')", ["out"]),
        ("open(f'checkpoints/{n}.npy', 'w')", ["checkpoints"]),
        ("open(os.path.join('runs', name), 'w')", ["runs"]),
        ("p.add_argument('--save-dir', default='saved')\nsave(args.save_dir)", ["saved"]),
        ("os.mkdir('plots')\nopen('out/a.txt', 'w')", ["out"]),
        ("open('log', 'w')", []),
        ("open('data/a.txt')", []),
        ("open('../out/a.txt', 'w')", []),
        ("os.mkdir('out')\nopen('out/a.txt', 'w')", []),
        ("os.makedirs(folder)\nopen('out/a.txt', 'w')", []),
        ("assert not os.path.exists('out')\nopen('out/a.txt', 'w')", []),
    ],
)
def test_output_folders_are_foreseen(tmp_path, code, folders):
    plan = foreseen(planned(tmp_path, {"main.py": f"import os\n{code}"}))
    assert [each.path for each in plan.arrangements] == folders


def test_a_shell_scripts_log_folder_is_foreseen(tmp_path):
    script = "echo a 2>/dev/null | tee logs/a${SEED}.log"
    plan = foreseen(planned(tmp_path, {"run.sh": script}, "bash run.sh"))
    assert [each.path for each in plan.arrangements] == ["logs"]


def test_packed_data_is_foreseen_unless_the_code_unpacks_it(tmp_path):
    files = CURABLE["zip with a top folder"]
    situation = planned(tmp_path / "a", files)
    assert attempt(situation, foreseen(situation)) == (None, "real\n")
    assert not foreseen(
        planned(tmp_path / "b", {**files, "main.py": f"extract('data/v1.zip')\n{TRAIN}"})
    ).repairs


@pytest.mark.parametrize(
    ("declared", "use", "given", "expected"),
    [
        ("'--device', default='cuda:0'", "", "", ["--device", "cpu"]),
        ("'--device', default='cpu'", "", "--device=cuda --lr 1", ["--lr", "1", "--device", "cpu"]),
        ("'--gpu', type=int, default=0", "if args.gpu >= 0: pass", "", ["--gpu", "-1"]),
        ("'--gpu', type=int, default=0", "", "", []),
        ("'--cuda', type=bool, default=True", "", "", ["--cuda", ""]),
        ("'--cuda', type=str2bool, default=True", "", "", ["--cuda", "False"]),
        ("'--cuda', action='store_true'", "", "--cuda", []),
        ("'--no_cuda', action='store_true'", "", "", ["--no_cuda"]),
        ("'--no_cuda', action='store_true'", "torch.cuda.is_available()", "", []),
    ],
)
def test_the_cpu_flag_is_foreseen(tmp_path, declared, use, given, expected):
    files, command = {"main.py": f"p.add_argument({declared})\n{use}\nm.cuda()"}, f"python main.py {given}"
    assert foreseen(planned(tmp_path, files, command)).command.argv[2:] == expected
    assert not foreseen(planned(tmp_path, files, command, gpus=[Card(name="A100")])).repairs
