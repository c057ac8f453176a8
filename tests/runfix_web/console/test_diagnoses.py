import html
import re

from django.core.files.uploadedfile import SimpleUploadedFile

from jobs.models import Run
from jobs.operations.projects import scan
from tests.jobs.driving import actor, settle
from tests.repos import OLD_NUMPY, OLD_NUMPY_LOG, make_repo


def ask(console, repo, **fields):
    project = settle(scan(actor(), str(repo))).project
    return console.post(f"/projects/{project.pk}/diagnose/", fields)


def answer(console, response):
    settle(Run.objects.latest("pk"))
    return console.get(response.url).text


def test_a_pasted_log_shows_the_cause_and_every_link_opens(console, tmp_path):
    repo = make_repo(tmp_path / "old", OLD_NUMPY)
    page = answer(console, ask(console, repo, log=OLD_NUMPY_LOG, packages="numpy==1.26.4"))
    assert "<code>numpy&lt;1.24</code>" in page
    assert "Base for this kind of cause" in page
    assert 'class="edge marked"' in page
    links = set(re.findall(r'class="(?:node|ref)[^"]*" href="(/[^"#]+)', page))
    assert any("/log/" in link for link in links)
    assert any("utils.py" in link for link in links)
    for opened in (console.get(html.unescape(link)) for link in links):
        assert opened.status_code == 200
        assert "<img src=x>" not in opened.text + page


def test_a_log_file_from_powershell_reads_like_any_other(console, tmp_path):
    upload = SimpleUploadedFile("error.txt", OLD_NUMPY_LOG.replace("\n", "\r\n").encode("utf-16"))
    repo = make_repo(tmp_path / "old", OLD_NUMPY)
    assert "A library is too new" in answer(console, ask(console, repo, log_file=upload))


def test_a_healthy_project_is_not_said_to_work(console, paper):
    assert "Only a run can show that it works" in answer(console, ask(console, paper))


def test_a_refusal_keeps_what_was_pasted(console, paper):
    refusal = ask(console, paper, log="my long log", python="newest")
    assert refusal.status_code == 400
    assert "my long log" in refusal.text
