"""The whole diagnosis, on model-labelled failures and on projects with nothing wrong."""

import pytest

from tests.jobs.diagnosis.cases import LABELLED, candidates_for, judge_labelled

HEALTHY = {
    "standard library only": {"main.py": "import json\nprint(json.dumps({}))\n"},
    "declared and installed": {
        "requirements.txt": "numpy>=1.20\n",
        "train.py": "import numpy as np\nfrom tools.scale import double\nprint(double(np.ones(2)))\n",
        "tools/__init__.py": "",
        "tools/scale.py": "def double(x):\n    return 2 * x\n",
    },
    "a GPU only if there is one": {
        "requirements.txt": "torch\n",
        "train.py": "import torch\nx = torch.ones(1)\nif torch.cuda.is_available():\n    x = x.cuda()\n",
    },
    "an optional import and its own data": {
        "run.py": "try:\n    import wandb\nexcept ImportError:\n    pass\nopen('data/rows.csv')\n",
        "data/rows.csv": "1,2\n",
    },
}


@pytest.mark.parametrize("name", sorted(label.parent.name for label in LABELLED.glob("*/case.json")))
def test_a_labelled_failure_gets_its_cause(name):
    top, right = judge_labelled(LABELLED / name)
    assert right, top


@pytest.mark.parametrize("name", HEALTHY)
def test_a_healthy_project_gets_no_candidate(tmp_path, name):
    packages = {"numpy": "1.26.4", "torch": "2.2.2"}
    assert candidates_for(tmp_path, HEALTHY[name], python="3.11.9", packages=packages, gpus=[]) == []
