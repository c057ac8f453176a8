"""No log crashes the reader, and none makes it large."""

import tracemalloc

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from jobs.diagnosis.facts import Failure
from jobs.diagnosis.logs.reader import read_failure
from tests.jobs.diagnosis.logs.test_forms import DIALECTS, FILES, PLAIN, PREFIXES

PIECES = [
    *sorted({line.strip() for log in DIALECTS.values() for line in log.splitlines()}),
    "___ test_a ___",
    "E   assert 1",
    "a.py:1: in f",
    "FAIL: test_a (a.T)",
    "Fatal Python error: Bus error",
    "Current thread 0x1",
    "  + Exception Group Traceback (most recent call last):",
]
LINE = st.tuples(st.sampled_from(["", "", "", *PREFIXES]), st.sampled_from(PIECES) | st.text(max_size=20))
LOGS = st.lists(LINE.map("".join), max_size=30).map(lambda lines: "\n".join(lines).encode())


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(LOGS | st.binary())
def test_any_bytes_give_a_failure_that_can_be_stored(read, log):
    failure = read(log, FILES)
    assert Failure.model_validate_json(failure.model_dump_json()) == failure
    assert not any("\0" in line.text for line in failure.lines)


def test_a_traceback_deep_in_a_long_log_keeps_its_line_number(read):
    filler = ("ValError 0.5 " + "x" * 200 + "\n") * 10_000
    failure = read((filler + PLAIN + filler).encode(), FILES)
    assert failure.fault.log_line == 10_006
    assert len(failure.lines) < 1500
    assert 10_006 in [line.number for line in failure.lines]


@pytest.mark.parametrize(
    "unit", ["no line ends ", "Traceback Error " + "x" * 4000 + "\n"], ids=["one", "many"]
)
def test_memory_does_not_grow_with_the_log(tmp_path, unit):
    def peak(megabytes):
        log = tmp_path / "long.log"
        log.write_text(unit * (megabytes * 1_000_000 // len(unit)) + PLAIN)
        tracemalloc.start()
        try:
            assert read_failure(log, tmp_path).fault.type == "ValueError"
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(4) * 1.3 > peak(32)
