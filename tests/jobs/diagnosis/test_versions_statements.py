from tests.jobs.diagnosis.cases import candidates_for

LOG = 'Traceback (most recent call last):\n  File "/home/u/proj/run.py", line 1, in <module>\n    {}\n{}\n'


def top(folder, code, error, requirements="", **packages):
    files = {"run.py": code, "requirements.txt": requirements}
    return candidates_for(folder, files, LOG.format(code, error), packages=packages)[0]


def test_an_api_that_needs_another_package(tmp_path):
    failure = "from scipy.misc import imread", "ImportError: cannot import name 'imread'"
    assert top(tmp_path, *failure, "scipy==1.1.0", scipy="1.1.0").requirement == "pillow"
    assert top(tmp_path, *failure, scipy="1.5.0").kind == "dependency_too_new"


def test_a_broken_pin_is_called_the_cause_only_with_a_reason(tmp_path):
    refused = "TypeError: binary_cross_entropy_with_logits(): argument 'pos_weight' must be Tensor, not float"
    known = top(tmp_path, "import torch", refused, "torch==0.4.1", torch="2.5.0")
    assert known.statement == "torch 2.5.0 is installed, but requirements.txt:1 asks for torch==0.4.1."
    assert any("`pos_weight` must be a tensor" in proof.text for proof in known.evidence)
    unknown = top(tmp_path, "import torch", "TypeError: odd", "torch==0.4.1", torch="2.5.0")
    assert "is not known" in unknown.statement
