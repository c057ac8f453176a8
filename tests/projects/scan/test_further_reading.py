import pytest

TRAINING = "for epoch in range(9):\n    loss.backward()\n"


@pytest.mark.parametrize(
    ("code", "late"),
    [
        (TRAINING + "total.cuda()\n", True),
        ("model.cuda()\n" + TRAINING + "total.cuda()\n", False),
        (TRAINING + "def move(x):\n    x.cuda()\n", False),
        ("name = 'cuda:' + str(n)\ntorch.device(name)\n", False),
    ],
)
def test_an_unguarded_gpu_call_is_warned_of(scan, code, late):
    (warning,) = (each for each in scan({"train.py": code}).warnings if "GPU" in each.text)
    assert ("only late" in warning.text) == late


def test_a_guarded_gpu_call_is_not(scan):
    found = scan({"train.py": "import torch\nif torch.cuda.is_available():\n    x.cuda()\n"})
    assert not [each for each in found.warnings if "GPU" in each.text]


def test_scripts_and_other_readmes_offer_commands_after_the_readmes_own(scan):
    files = {
        "README.md": "    sh all.sh\n",
        "all.sh": "python train.py --data a\npython train.py --data $1\n",
        "train.py": "",
        "extra/README.md": "    python main.py\n",
        "extra/main.py": "",
    }
    assert [(" ".join(each.argv), each.cwd, each.at.path) for each in scan(files).commands] == [
        ("sh all.sh", ".", "README.md"),
        ("python train.py --data a", ".", "all.sh"),
        ("python main.py", "extra", "extra/README.md"),
    ]


def test_the_readmes_interpreter_is_a_declaration(scan):
    (manifest,) = scan({"README.md": "    python2 train.py\n", "train.py": ""}).manifests
    assert manifest.python.specifier == "==2.*"
