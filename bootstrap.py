#!/usr/bin/env python3
"""Set RunFix up in .venv beside this file, then run it or its tests.

python3 bootstrap.py web              start the console; any other runfix command works too
python3 bootstrap.py test [ARGS]      run the tests; ARGS go to pytest
"""

# Standard library only, and no syntax past Python 3.6, so that an old Python gets to say that it is too old.
import hashlib
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
WINDOWS = sys.platform == "win32"
PROGRAMS = VENV / ("Scripts" if WINDOWS else "bin")
PYTHON = PROGRAMS / ("python.exe" if WINDOWS else "python")
STAMP = VENV / "bootstrap.stamp"
OLDEST_PYTHON = (3, 11)


def main(arguments):
    if not arguments:
        sys.exit(__doc__)
    check_machine()
    if arguments[0] == "test":
        install(".[dev]")
        provide_browser()
        os.chdir(ROOT)
        become(PROGRAMS / "pytest", arguments[1:])
    else:
        install(".")
        become(PROGRAMS / "runfix", arguments)


def check_machine():
    if sys.version_info[:2] < OLDEST_PYTHON:
        sys.exit(
            f"RunFix needs Python 3.11 or newer, and this is {sys.version.split()[0]}. "
            "Run it with a newer one, as in: python3.12 bootstrap.py web"
        )
    if not shutil.which("git"):
        sys.exit("RunFix needs git, which is not on the PATH. Install it, then run this again.")


def install(target):
    """Skipped when this folder and its pyproject.toml are as they were at the last install."""
    state = hashlib.sha256(os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if PYTHON.exists() and STAMP.exists() and STAMP.read_text() in (f"{state} {target}", f"{state} .[dev]"):
        return
    say(f"Setting RunFix up in {VENV}. The first time takes a minute or two.")
    if not PYTHON.exists() or not succeeds(PYTHON, "-m", "pip", "--version", output=subprocess.DEVNULL):
        create_venv()
    options = ["-qq", "--no-user", "--disable-pip-version-check"]
    if not succeeds(PYTHON, "-m", "pip", "install", *options, "--editable", target):
        sys.exit(
            "pip could not install RunFix's dependencies; its reason is above. Check the network and "
            "pip's index, proxy and certificate settings, then run this again."
        )
    STAMP.write_text(f"{state} {target}")


def create_venv():
    if not (find_spec("venv") and find_spec("ensurepip")):
        package = f"python3.{sys.version_info.minor}-venv"
        sys.exit(
            "This Python can't make virtual environments: its venv or ensurepip module is missing. "
            f"On Debian or Ubuntu, run `sudo apt install {package}`, then run this again."
        )
    # One whose Python has gone has to be made anew.
    clear = ["--clear"] if (VENV / "pyvenv.cfg").exists() and not PYTHON.exists() else []
    if not succeeds(sys.executable, "-m", "venv", *clear, VENV):
        sys.exit(f"{VENV} could not be made; the reason is above. Check that you can write to {ROOT}.")


def provide_browser():
    if shutil.which("chromium"):
        return
    if not succeeds(PYTHON, "-m", "playwright", "install", "chromium"):
        say("Chromium could not be fetched, so the browser tests will fail. Put `chromium` on the PATH.")


def succeeds(*argv, output=None):
    # Stdout belongs to the command that follows, which may print JSON.
    return (
        subprocess.call([str(word) for word in argv], cwd=ROOT, stdout=output or sys.stderr, stderr=output)
        == 0
    )


def become(program, arguments):
    argv = [str(program), *arguments]
    if not WINDOWS:
        os.execv(program, argv)
    child = subprocess.Popen(argv)
    while True:
        try:
            sys.exit(child.wait())
        except KeyboardInterrupt:
            continue  # The child got the Ctrl-C too, and is winding up.


def say(text):
    print(text, file=sys.stderr, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
