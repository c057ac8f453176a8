import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jobs.repair.patches import gates
from jobs.repair.patches.diffs import make_diff
from jobs.repair.patches.gates import check_patch, rehearse
from jobs.repair.patches.reading import LARGEST_PATCH
from jobs.repair.patches.transactions import apply_patch
from tests.repos import git, make_repo, tree_bytes, write_files

BEFORE, AFTER = b"a = 1\n\nb = 2\nc = 3\n", b"a = 1\n\nb = 5\nc = 3\n"
EDIT = make_diff("train.py", BEFORE, AFTER)
HUNK = EDIT[EDIT.index(b"@@") :]


def new(path):
    return make_diff(path, None, b"x = 1\n")


@pytest.fixture
def root(tmp_path):
    root = write_files(tmp_path / "project", {"train.py": BEFORE, "real/a.txt": "a\n"})
    (root / "linked").symlink_to("real")
    return root


def failed_gate(root, diff, python=None):
    return next(
        (gate.number for gate in check_patch(root, diff, python).gates if gate.status == "failed"), None
    )


REFUSED = [
    (1, new("/x.py")),
    (1, new("../x.py")),
    (1, new("real/../../x.py")),
    (1, new("..\\x.py")),
    (1, new("C:/x.py")),
    (1, b"--- /dev/null\n+++ /x.py\n@@ -0,0 +1 @@\n+x = 1\n"),
    (1, b'--- /dev/null\n+++ "b/\\056\\056/x.py"\n@@ -0,0 +1 @@\n+x = 1\n'),
    (1, b"diff --git a/train.py b/t.py\nrename from train.py\nrename to ../t.py\n"),
    (1, b""),
    (1, b"hello\n"),
    (1, EDIT[:-8]),
    (1, EDIT + b"+dropped = True\n"),
    (1, EDIT + b"\n" * LARGEST_PATCH),
    *((2, new(f"{name}/x.py")) for name in (".git", "sub/.GIT", "GIT~1", ".git. ", ".g\u200cit", ".RunFix")),
    (3, new("tool.exe")),
    (3, b"diff --git a/train.py b/t.so\nrename from train.py\nrename to t.so\n"),
    (4, new("linked/x.py")),
    (5, new("x.py").replace(b"100644", b"120000")),
    (5, new("x.py").replace(b"100644", b"160000")),
    (5, make_diff("x.txt", None, b"a\0b\n")),
    (5, EDIT + b"Binary files a/x.txt and b/x.txt differ\n"),
    (6, make_diff("train.py", b"other = 1\n", AFTER)),
    (6, make_diff("absent.py", BEFORE, AFTER)),
    (6, new("train.py")),
    (6, new("train.py/x.py")),
    (6, new("x.py") + new("x.py/y.py")),
    (7, make_diff("train.py", BEFORE, b"def (:\n")),
]


@pytest.mark.parametrize(("gate", "diff"), REFUSED, ids=lambda value: str(value)[-30:])
def test_the_right_gate_refuses_and_nothing_is_written(root, gate, diff):
    before = tree_bytes(root.parent)
    assert failed_gate(root, diff) == gate
    assert tree_bytes(root.parent) == before


@pytest.mark.parametrize("number", range(1, 8))
def test_no_other_gate_stands_in_for_one(root, monkeypatch, number):
    diff = next(diff for gate, diff in REFUSED if gate == number)
    title, gate = gates.GATES[number - 1]

    def blind(trial):
        gates._first_problem(gate, trial)
        return iter(())

    monkeypatch.setattr(gates, "GATES", [*gates.GATES[: number - 1], (title, blind), *gates.GATES[number:]])
    assert check_patch(root, diff).ok


SAVED = {
    "plain": EDIT,
    "bom": codecs.BOM_UTF8 + EDIT,
    "crlf": EDIT.replace(b"\n", b"\r\n"),
    "powershell": EDIT.decode().replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": EDIT.decode().encode("utf-16-be"),
    "trimmed": EDIT.replace(b"\n \n", b"\n\n").rstrip(),
    "no prefix": b"--- train.py\n+++ train.py\n" + HUNK,
    "git, no prefix": EDIT.replace(b"a/", b"").replace(b"b/", b""),
    "backup": b"--- train.py.orig\t2018-01-01\n+++ ./train.py\t2018-01-02\n" + HUNK,
    "two folders": b"diff -ru old/train.py new/train.py\n--- old/train.py\n+++ new/train.py\n" + HUNK,
    "mail": b"Subject: Fix\n\n---\n train.py | 2 +-\n\n" + EDIT + b"-- \n2.39.5\n",
}


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
@pytest.mark.parametrize("form", SAVED)
def test_a_patch_reads_alike_however_it_was_saved(root, form, ending):
    (root / "train.py").write_bytes(BEFORE.replace(b"\n", ending))
    apply_patch(root, SAVED[form], root.parent / "store")
    assert (root / "train.py").read_bytes() == AFTER.replace(b"\n", ending)


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: text.encode("latin-1"),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n", 2).encode("cp1252"),
    ],
)
def test_a_files_own_bytes_survive(root, respell):
    before, after = "café\nold\nend\nlast", "café\nnéw\nend\nlast"
    (root / "a.txt").write_bytes(respell(before))
    apply_patch(root, make_diff("a.txt", before.encode(), after.encode()), root.parent / "store")
    assert (root / "a.txt").read_bytes() == respell(after)


def test_what_git_diff_writes_is_applied(tmp_path):
    files = {"old name.py": BEFORE, "gone.py": "x = 1\n", "dé.txt": "a\n", "run.sh": "ls\n"}
    edited, root = make_repo(tmp_path / "edited", files), write_files(tmp_path / "root", files)
    git(edited, "mv", "old name.py", "new name.py")
    git(edited, "rm", "gone.py")
    write_files(edited, {"dé.txt": "b\n", "pkg/__init__.py": "", 'q"uote.md': "hi\n"})
    (edited / "run.sh").chmod(0o755)
    git(edited, "add", "-A")
    apply_patch(root, git(edited, "diff", "--cached", "-M").encode(), tmp_path / "store")
    assert tree_bytes(root) == {
        path: each for path, each in tree_bytes(edited).items() if ".git" not in path.parts
    }
    assert (root / "run.sh").stat().st_mode & 0o100


def test_the_repositorys_config_is_not_consulted(tmp_path):
    root = make_repo(tmp_path / "root", {"train.py": BEFORE, ".gitattributes": "*.py eol=crlf\n"})
    (root / ".git" / "config").write_text("[not a config")
    apply_patch(root, EDIT, tmp_path / "store")
    assert (root / "train.py").read_bytes() == AFTER


@pytest.mark.parametrize(
    ("python", "before", "after", "ok"),
    [
        ("2.7", "print 1\n", "print 2\n", True),
        ("2.7", "print 1\n", "print (\n", False),
        ("2.7", "print 1\n", "x = f'{1}'\n", False),
        ("2.7", "print 1\n", "print(1, end='')\n", False),
        ("3.6", "x = 1\n", "f(async=True)\n", True),
        ("3.7", "x = 1\n", "f(async=True)\n", False),
        ("3.7", "x = 1\n", "(y := 1)\n", False),
        ("3.12", "x = 1\n", "type X = int\n", True),
        ("3.10", "x = 1\n", "print 1\n", False),
        ("3.10", "print 1\nprint 2\n", "print(1)\nprint 2\n", True),
        ("3.10", "print 1\nprint 2\n", "print(1\nprint 2\n", False),
        ("3.10", "x = 1\ny = $\n", "x = 2\ny = $\n", True),
        ("3.10", "x = 1\ny = $\n", "x = ?\ny = $\n", False),
    ],
)
def test_python_is_judged_for_the_target(root, python, before, after, ok):
    (root / "train.py").write_text(before)
    assert failed_gate(root, make_diff("train.py", before.encode(), after.encode()), python) == (
        None if ok else 7
    )


CONTENT = st.lists(st.sampled_from([b"a", b"\xe9", b"\n", b"\r\n", b"\r", b"-- ", b"++ b/", b"\\"])).map(
    b"".join
)


@given(st.none() | CONTENT, st.none() | CONTENT)
def test_a_made_diff_gives_the_bytes_back(tmp_path_factory, before, after):
    root = write_files(tmp_path_factory.mktemp("root"), {} if before is None else {"a b.txt": before})
    _, changes = rehearse(root, make_diff("a b.txt", before, after), None)
    assert [change.after and change.after.content for change in changes] == [after] * (before != after)
