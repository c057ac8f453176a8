#!/usr/bin/env python
"""Stands in for `jupyter` and `papermill` in a run's environment, which may be any Python from 2.7 on.

The cells run in this process, in IPython, so no kernel is looked up and all output reaches the log at once.
"""

# ruff: noqa: PTH100, PTH109, PTH120, PTH123, PTH206, UP004, UP032
import argparse
import base64
import io
import json
import os
import re
import sys
import traceback

from IPython.core.displayhook import DisplayHook
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

MYPY = False
if MYPY:
    from typing import Any  # noqa: F401 (named in the type comments)

INSTALL = re.compile(r"\b(pip[\d.]*|conda|mamba|apt|apt-get)\s+(-\S+\s+)*(install|uninstall|update)\b")
IDLE_MAGICS = ("matplotlib", "pip", "conda", "mamba", "tensorflow_version")


class Recorder(object):
    """A stream that also keeps what is written as the current cell's output."""

    def __init__(self, name, outputs):  # type: (str, list[Any]) -> None
        self._name, self._stream, self._outputs = name, getattr(sys, name), outputs

    def write(self, text):  # type: (Any) -> Any
        if not self._outputs or self._outputs[-1].get("name") != self._name:
            self._outputs.append({"output_type": "stream", "name": self._name, "text": []})
        self._outputs[-1]["text"].append(text.decode("utf-8", "replace") if isinstance(text, bytes) else text)
        return self._stream.write(text)

    def __getattr__(self, name):  # type: (str) -> Any
        return getattr(self._stream, name)


class BareValue(DisplayHook):
    def write_output_prompt(self):  # type: () -> None
        """The number in `Out[3]:` is no result."""


class Shell(InteractiveShell):
    notebook = ""
    lines_before = 0
    """Of code, in the cells above the current one."""

    def enable_gui(self, gui=None):  # type: (Any) -> None
        """Nobody is at a screen."""

    def system(self, command):  # type: (str) -> None
        if INSTALL.search(command):
            print("RunFix builds the environment, so an install line was left out.")
        else:
            self.system_piped(command)  # type: ignore[no-untyped-call]

    def remember_cells(self):  # type: () -> None
        """Note which of IPython's made-up file names is which cell."""
        self.offsets = {}  # type: dict[str, int]
        cache = self.compile.cache

        def noting(*arguments, **options):  # type: (Any, Any) -> Any
            name = cache(*arguments, **options)
            self.offsets[name] = self.lines_before
            return name

        self.compile.cache = noting  # type: ignore[method-assign]

    def showtraceback(self, *arguments, **options):  # type: (Any, Any) -> None
        """As Python prints it, with lines counted through the notebook's code cells."""
        kind, error, trace = sys.exc_info()
        frames = [
            (self.notebook, line + self.offsets[path], function, code)
            if path in self.offsets
            else (path, line, function, code)
            for path, line, function, code in traceback.extract_tb(trace)
            if "IPython" not in path.split(os.sep)
        ]
        lines = traceback.format_list(frames) + traceback.format_exception_only(kind, error)
        sys.stderr.write("Traceback (most recent call last):\n" + "".join(lines))

    showsyntaxerror = showtraceback


def start_shell(notebook):  # type: (str) -> Any
    config = Config()
    config.HistoryManager.enabled = False
    shell = Shell.instance(config=config, displayhook_class=BareValue)
    shell.notebook = notebook
    shell.remember_cells()
    for name in IDLE_MAGICS:
        shell.register_magic_function(lambda line: None, "line", name)
    return shell


def read_notebook(path):  # type: (str) -> dict[str, Any]
    """In format 4, and with no stored output: that is from another run."""
    with open(path, "rb") as file:
        stored = json.loads(file.read().decode("utf-8-sig"))
    cells = stored["cells"] if "cells" in stored else stored["worksheets"][0]["cells"]
    fresh = [
        new_cell(cell["cell_type"], "".join(cell.get("source", cell.get("input", ""))), tags_of(cell))
        for cell in cells
    ]
    metadata = {key: value for key, value in stored.get("metadata", {}).items() if key == "kernelspec"}
    return {"cells": fresh, "metadata": metadata, "nbformat": 4, "nbformat_minor": 2}


def new_cell(kind, source, tags):  # type: (str, str, list[str]) -> dict[str, Any]
    cell = {"cell_type": "markdown", "source": source, "metadata": {"tags": tags}}  # type: dict[str, Any]
    if kind == "code":
        cell.update(cell_type="code", outputs=[], execution_count=None)
    return cell


def tags_of(cell):  # type: (dict[str, Any]) -> list[str]
    return list(cell.get("metadata", {}).get("tags", []))


def inject(cells, options):  # type: (list[Any], argparse.Namespace) -> None
    """Papermill's parameters go after the cell that is tagged for them."""
    values = [(name, typed(text)) for name, text in options.parameters] + options.parameters_raw
    if values:
        place = next((number for number, cell in enumerate(cells, 1) if "parameters" in tags_of(cell)), 0)
        source = "\n".join("{} = {!r}".format(name, value) for name, value in values)
        cells.insert(place, new_cell("code", source, ["injected-parameters"]))


def typed(text):  # type: (str) -> Any
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return {"True": True, "False": False, "None": None}.get(text, text)


def take_figures():  # type: () -> list[Any]
    """Open figures as outputs. They are closed after each cell, as Jupyter does."""
    pyplot, outputs = sys.modules.get("matplotlib.pyplot"), []
    if pyplot:
        for number in pyplot.get_fignums():
            image = io.BytesIO()
            pyplot.figure(number).savefig(image, format="png")
            data = {"image/png": base64.b64encode(image.getvalue()).decode("ascii")}
            outputs.append({"output_type": "display_data", "data": data, "metadata": {}})
        pyplot.close("all")
    return outputs


def run_cells(path, cells, allow_errors):  # type: (str, list[Any], bool) -> bool
    # A logging handler keeps the stream that it first saw, so one pair serves all the cells.
    outputs = []  # type: list[Any]
    sys.stdout, sys.stderr = Recorder("stdout", outputs), Recorder("stderr", outputs)
    shell = start_shell(path)
    for count, cell in enumerate((cell for cell in cells if cell["cell_type"] == "code"), 1):
        source = cell["source"].rstrip("\n")
        code = source.lstrip("\n")
        shell.lines_before += len(source) - len(code)
        succeeded = shell.run_cell(code, store_history=True).success
        shell.lines_before += code.count("\n") + 1
        cell.update(execution_count=count, outputs=outputs + take_figures())
        del outputs[:]
        if not (succeeded or allow_errors or "raises-exception" in tags_of(cell)):
            return False
    return True


def read_options():  # type: () -> tuple[argparse.Namespace, list[str]]
    """The options that bear on the result, and the notebooks named."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--to")
    parser.add_argument("--output")
    parser.add_argument("--allow-errors", action="store_true")
    parser.add_argument("-p", "--parameters", nargs=2, action="append", default=[])
    parser.add_argument("-r", "--parameters_raw", nargs=2, action="append", default=[])
    parser.add_argument("-f", "-y", "-b", "--parameters_file", "--parameters_yaml", dest="yaml")
    options, rest = parser.parse_known_args()
    if options.yaml:
        parser.error("RunFix takes a notebook's parameters only as -p NAME VALUE.")
    return options, [os.path.abspath(word) for word in rest if word.endswith(".ipynb")]


def main():  # type: () -> None
    options, paths = read_options()
    if options.to in ("script", "python") and "--execute" not in sys.argv:
        words = sys.argv[sys.argv.index("nbconvert") + 1 :] if "nbconvert" in sys.argv else sys.argv[1:]
        os.execv(sys.executable, [sys.executable, "-m", "nbconvert"] + words)  # noqa: RUF005
    has_copy = "papermill" in map(os.path.basename, sys.argv[:4])
    if not paths or (len(paths) > 1 and not has_copy):
        sys.exit("RunFix runs one notebook for each command. Name exactly one.")
    path = paths[0]
    copy = paths[1] if len(paths) > 1 else path[: -len("ipynb")] + "executed.ipynb"
    notebook = read_notebook(path)
    inject(notebook["cells"], options)
    os.chdir(os.path.dirname(path))
    sys.path[0], sys.argv = os.getcwd(), [path]
    succeeded = run_cells(path, notebook["cells"], options.allow_errors)
    with open(copy, "w") as file:
        json.dump(notebook, file, indent=1)
    sys.exit(0 if succeeded else 1)


if __name__ == "__main__":
    main()
