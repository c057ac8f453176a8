"""Small repositories for tests."""

import os
import subprocess
import textwrap

PAPER = {
    "README.md": "# Paper\n\n```\npython train.py\n```\n",
    "train.py": "open('model.txt', 'w').write('weights')\nprint('test accuracy: %.3f' % (3 / 4))\n",
}
OLD_NUMPY = {"requirements.txt": "numpy\n", "utils.py": "import numpy as np\n\nZERO = np.float(0)\n"}
OLD_NUMPY_LOG = """\
Traceback (most recent call last):
  File "/home/user/proj/utils.py", line 3, in <module>
    ZERO = np.float(0)
AttributeError: module 'numpy' has no attribute 'float'. <img src=x>
"""


def write_files(root, files):
    """Write `{path: text or bytes}`; text is dedented."""
    root.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
    return root


def git(root, *args, date="2026-01-15"):
    stamp = f"{date}T12:00:00Z"
    env = {**os.environ, "GIT_AUTHOR_DATE": stamp, "GIT_COMMITTER_DATE": stamp}
    who = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    done = subprocess.run(["git", *who, *args], cwd=root, env=env, check=True, capture_output=True, text=True)
    return done.stdout.strip()


def make_repo(root, files, date="2026-01-15"):
    """Write the files and commit them. Called again on the same root, it adds a commit."""
    write_files(root, files)
    git(root, "init", "-q", "-b", "main")
    git(root, "add", "-A")
    git(root, "commit", "-q", "--allow-empty", "-m", "Commit", date=date)
    return root


def tree_bytes(root):
    """Every path below `root` with its content, to show that nothing changed."""
    return {path.relative_to(root): path.is_file() and path.read_bytes() for path in root.rglob("*")}
