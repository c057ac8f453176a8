"""What the source, the manifests and the machine show before anything has run."""

import pytest

from jobs.diagnosis.causes.versions.bounds import implied_bounds
from projects.scan.scanner import scan_repository
from tests.jobs.diagnosis.cases import candidates_for
from tests.repos import write_files

NUMPY = {"packages": {"numpy": "1.26.4"}, "python": "3.11.7"}
CONDA = "dependencies:\n  - numpy=1.26\n"


@pytest.mark.parametrize(
    ("files", "kind"),
    [
        ({"a.py": "import numpy as np\nnp.asscalar(1)"}, "dependency_too_new"),
        ({"a.py": "import numpy as np\nnp.unstack(1)"}, "dependency_too_old"),
        ({"requirements.txt": "numpy<1.20"}, "version_constraint_unsatisfied"),
        ({"requirements.txt": "numpy<1.20", "environment.yml": CONDA}, "manifest_disagreement"),
        ({"a.py": "print 'hello'"}, "python_incompatible"),
        ({"a.py": "from collections import Iterable"}, "python_incompatible"),
        ({"pyproject.toml": "[project]\nname='a'\nrequires-python='>=3.12'"}, "python_incompatible"),
    ],
)
def test_what_will_break_is_listed(tmp_path, files, kind):
    assert [each.kind for each in candidates_for(tmp_path, files, **NUMPY)] == [kind]


@pytest.mark.parametrize(
    "files",
    [
        {
            "a.py": "import numpy as np\nnp.zeros(3)",
            "requirements.txt": "numpy>=1.20",
            "environment.yml": CONDA,
        },
        {"a.py": "import numpy as np\ntry:\n    np.asscalar\nexcept AttributeError:\n    pass"},
        {"a.py": "import numpy as np\nif np.__version__ > '1.22':\n    pass\nelse:\n    np.asscalar(1)"},
        {"a.py": "import numpy as np\nnp.float = float\nnp.float(1)"},
        {"a.py": "try:\n    from collections import Iterable\nexcept ImportError:\n    pass"},
        {"requirements.txt": "numpy<1.20; python_version < '3.7'"},
    ],
)
def test_healthy_code_gets_nothing(tmp_path, files):
    assert candidates_for(tmp_path, files, **NUMPY) == []


def test_uses_imply_the_tightest_bound_on_each_side(tmp_path):
    code = "import numpy as np\nnp.Inf\nnp.asscalar(1)\nnp.random.default_rng()"
    tree = write_files(tmp_path, {"a.py": code})
    bounds = implied_bounds(tree, scan_repository(tree).files)
    assert [(each.specifier, each.at.line) for each in bounds] == [("<1.23", 3), (">=1.17", 4)]
