from html import unescape

from jobs.models import Run
from tests.repos import PAPER, make_repo
from tests.runfix_web.console.test_projects import add

README = """
| Dataset | Test accuracy |
|---|---|
| Cora &lt;img src=x&gt; | 75.0% ± 0.5 |
| Pubmed | 61.5% |

`python train.py --data cora`
"""


def test_a_claim_is_planned_with_its_command_or_offered_as_a_target(console, tmp_path):
    response = add(console, source=make_repo(tmp_path / "paper", PAPER | {"README.md": README}))
    assert "<img src=x>" not in response.text
    assert 'name="targets" value="test_accuracy=75%±0.5"' in unescape(response.text)
    assert 'type="hidden" name="command" value="python train.py --data cora"' in response.text
    assert "?targets=test_accuracy%3D61.5%25" in response.text

    page = response.request["PATH_INFO"]
    assert 'value="test_accuracy=61.5%"' in console.get(page, {"targets": "test_accuracy=61.5%"}).text
    console.post(page, {"targets": "test_accuracy=75%±0.5", "command": "python train.py --data cora"})
    assert Run.objects.last().request.targets == ["test_accuracy=75%±0.5"]
