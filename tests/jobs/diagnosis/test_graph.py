from dataclasses import replace
from itertools import pairwise

import pytest

from jobs.diagnosis.facts import Candidate, Machine
from jobs.diagnosis.graph import MOST_NODES, draw_graph
from jobs.diagnosis.machine.pasted import read_machine
from tests.jobs.diagnosis.cases import case_of
from tests.repos import OLD_NUMPY, OLD_NUMPY_LOG, write_files

PYTEST_LOG = """\
=================================== FAILURES ===================================
___________________________________ test_add ___________________________________
test_sums.py:4: in test_add
    add()
sums.py:2: in add
    return 1 / 0
E   ZeroDivisionError: division by zero
=========================== short test summary info ============================
FAILED test_sums.py::test_add - ZeroDivisionError: division by zero
"""


@pytest.fixture
def draw(tmp_path):
    def drawn(files, log, machine, *causes):
        log_file = write_files(tmp_path, {"log": log}) / "log" if log else None
        case = case_of(write_files(tmp_path / "proj", files), log_file, machine)
        case = replace(case, state=case.state.model_copy(update={"commit": "a" * 40}))
        same = {"statement": "", "advice": "", "action": "", "confidence": 0.5, "terms": []}
        evidence = [case.fault_proof()] if case.fault else []
        candidates = [Candidate(kind=kind, package=name, evidence=evidence, **same) for kind, name in causes]
        graph, candidates = draw_graph(case, candidates)
        joined = {frozenset((edge.source, edge.target)) for edge in graph.edges}
        assert set().union(*joined) == {node.id for node in graph.nodes}
        assert all(frozenset(step) in joined for each in candidates for step in pairwise(each.path))
        return graph, [each.path for each in candidates]

    return drawn


def test_the_path_leads_from_the_exception_through_the_code_to_the_package(draw):
    machine = Machine(packages={"numpy": "1.26.4"})
    graph, [path] = draw(OLD_NUMPY, OLD_NUMPY_LOG, machine, ("dependency_too_new", "numpy"))
    assert (path[0], path[-2:]) == ("exception", ["dependency:numpy", "installed_package:numpy"])
    places = {node.id: str(node.at) for node in graph.nodes}
    assert (places["source_file:utils.py"], places["dependency:numpy"]) == (
        "utils.py:3",
        "requirements.txt:1",
    )
    assert {"has_revision", "imports", "declares", "provides"} <= {edge.kind for edge in graph.edges}


def test_with_no_log_the_path_starts_at_the_project(draw):
    machine = read_machine("torch==2.2.2", None, None)
    _, [path] = draw({"requirements.txt": "torch"}, None, machine, ("cuda_driver_mismatch", "torch"))
    assert (path[0], path[-1]) == ("project", "framework:torch")


def test_a_failed_test_is_joined_to_what_it_tests(draw):
    files = {"sums.py": "def add():\n    return 1 / 0\n", "test_sums.py": "from sums import add\n"}
    graph, _ = draw(files, PYTEST_LOG, Machine())
    edges = {(edge.source, edge.kind, edge.target) for edge in graph.edges}
    assert ("source_file:sums.py", "tested_by", "test_file:test_sums.py") in edges


def test_many_causes_leave_it_small(draw):
    names = [f"package{number}" for number in range(20)]
    causes = [("version_constraint_unsatisfied", name) for name in names]
    graph, paths = draw({"a.py": ""}, None, Machine(packages=dict.fromkeys(names, "1")), *causes)
    assert len(graph.nodes) <= MOST_NODES
    assert paths[0] and not paths[-1]
