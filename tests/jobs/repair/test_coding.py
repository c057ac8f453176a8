from dataclasses import replace

import pytest

from jobs.diagnosis.diagnose import diagnose
from jobs.diagnosis.facts import Machine
from jobs.repair.patches.gates import rehearse
from jobs.repair.rewrites.coding import declare_source_encoding
from jobs.repair.situation import Situation
from projects.home import Home
from tests.jobs.diagnosis.cases import case_of
from tests.jobs.repair.test_rewrites import PLAN

ERRORS = {"3.11": "Non-UTF-8 code starting with", "2.7": "Non-ASCII character"}


@pytest.mark.parametrize(
    ("code", "encoding", "python", "changes_science"),
    [
        ('"""Modèle."""\r\nprint("durée: {}".format(1))  # été\r\n', "cp1252", "3.11", False),
        ("#!/usr/bin/python\nx = 1  # 训练模型\n", "gbk", "3.11", False),
        ('x = "a"\nprint(x == "été")\n', "cp1252", "3.11", True),
        ('x = "été"\nprint x\n', "utf-8", "2.7", False),
        ('print "durée", 1\n', "cp1252", "2.7", False),
    ],
)
def test_a_coding_line_is_added(tmp_path, code, encoding, python, changes_science):
    tree, log = tmp_path / "proj", tmp_path / "log"
    tree.mkdir()
    (tree / "run.py").write_bytes(code.encode(encoding))
    error = f"SyntaxError: {ERRORS[python]} '\\xe9' in file run.py on line 1, but no encoding declared"
    log.write_text(f'  File "{tree}/run.py", line 1\n{error}\n')
    case = replace(case_of(tree, log, Machine(python=python)), entry_files=["run.py"])
    cause = diagnose(case).candidates[0]
    assert cause.kind == "encoding_error"
    [plan] = declare_source_encoding(Situation(PLAN, case, Home(tmp_path), cause))
    report, [change] = rehearse(tree, plan.repairs[-1].diff, python)
    assert report.ok
    lines = change.after.content.decode(encoding).splitlines(keepends=True)
    assert f"coding: {encoding}" in lines.pop(int(code.startswith("#!")))
    assert ("".join(lines), plan.repairs[-1].changes_science) == (code, changes_science)
