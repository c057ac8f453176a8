import io
import zipfile

import pytest

from audit.errors import UserError
from audit.keys import SigningKey
from jobs.capsules import container
from jobs.capsules.container import open_container, write_capsule

KEY = SigningKey(bytes(32))


def signed(contents):
    file = io.BytesIO()
    write_capsule(file, contents, KEY, "tester")
    return file.getvalue()


def repacked(changes):
    original, file = zipfile.ZipFile(io.BytesIO(signed({"a.txt": b"one"}))), io.BytesIO()
    with zipfile.ZipFile(file, "w") as zipped:
        zipped.comment = original.comment
        for name, content in ({name: original.read(name) for name in original.namelist()} | changes).items():
            if content is not None:
                zipped.writestr(name, content)
    return file.getvalue()


def refusal_of(content):
    with pytest.raises(UserError) as caught:
        open_container(io.BytesIO(content))
    assert caught.value.code == "capsule_refused"
    return caught.value.message


def test_any_changed_added_or_removed_byte_is_refused():
    whole = signed({"a.txt": b"one"})
    assert open_container(io.BytesIO(whole)).zipped.read("a.txt") == b"one"
    for place, byte in enumerate(whole):
        for instead in ([byte ^ 1], [byte ^ 0x20], [byte ^ 0xFF], [], [0, byte]):
            refusal_of(whole[:place] + bytes(instead) + whole[place + 1 :])
    refusal_of(whole + b"\n")
    refusal_of(b"")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"a.txt": b"two"}, "'a.txt' was changed"),
        ({"a.txt": None}, "'a.txt' was removed"),
        ({"b.txt": b""}, "'b.txt' was added"),
        ({"manifest.sig": None}, "no manifest.sig"),
        ({"manifest.json": b'{"version": 2}'}, "format 2"),
        ({}, "packed again"),
    ],
)
def test_the_refusal_names_the_change(changes, cause):
    assert cause in refusal_of(repacked(changes))


@pytest.mark.parametrize("name", ["../a", "/a", "a/../../b", "C:a"])
def test_a_path_that_leads_out_is_refused_though_signed(name):
    assert "not a plain path" in refusal_of(signed({name: b""}))


def test_too_much_is_refused_before_it_is_read(monkeypatch):
    bomb = signed({"zeros": bytes(10**6)})
    monkeypatch.setattr(container, "LARGEST_CAPSULE", 10_000)
    monkeypatch.setattr(container, "LARGEST_JSON", 10_000)
    assert "unpacks to more" in refusal_of(bomb)
