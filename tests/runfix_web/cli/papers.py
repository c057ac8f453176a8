"""Small repositories, and the flags that run them with no install."""

import sys

from tests.server import wait_for

README = "# Parity\n\n```\npython train.py\n```\n"
PAPER = {
    "README.md": README,
    "train.py": """
        right = sum(number % 4 != 0 for number in range(100))
        print("test accuracy:", right / 100)
    """,
}
ENDLESS = {
    "README.md": README,
    "train.py": """
        import os, time
        print("under way", flush=True)
        while not os.path.exists("go"):
            time.sleep(0.05)
        print("test accuracy:", 3 / 4)
    """,
}
"""It runs until `release` is called."""

AS_IT_IS = ["--python", sys.executable]
RUN = [*AS_IT_IS, "--allow-execution"]


def read_until(stream, text):
    seen = ""
    while text not in seen:
        line = stream.readline()
        assert line, seen
        seen += line
    return seen


def release(runfix, run):
    wait_for((runfix.home / f"runs/{run}/attempts/1/tree").exists)
    (runfix.home / f"runs/{run}/attempts/1/tree/go").touch()
