import pytest
from hypothesis import given
from hypothesis import strategies as st

from jobs.execution.masking import Masker


def masked(chunks, secrets=("hunter2", "er2go", "")):
    masker = Masker(secrets)
    return b"".join(map(masker.feed, chunks)) + masker.finish()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (b"a hunter2 b hunter", b"a *** b hunter"),
        (b"overlap hunter2go!", b"overlap ***!"),
        (b"get https://me:p@ss@example.org/a@b now", b"get https://***@example.org/a@b now"),
        (b"https://token@example.org", b"https://***@example.org"),
        (b"http://example.org:80 me@example.org", b"http://example.org:80 me@example.org"),
    ],
)
def test_masking_is_the_same_wherever_a_read_ends(text, expected):
    assert {masked([text[:cut], text[cut:]]) for cut in range(len(text))} == {expected}


@given(st.lists(st.sampled_from([b"hunt", b"er2", b"go", b"://", b"u", b"@", b" "]), max_size=30))
def test_byte_by_byte_equals_all_at_once(pieces):
    text = b"".join(pieces)
    assert masked(bytes([byte]) for byte in text) == masked([text])
    assert b"hunter2" not in masked(pieces)


def test_an_unfinished_line_is_not_held_back():
    assert Masker(["hunter2"]).feed(b"\rEpoch 1:") == b"\rEpoch 1:"
