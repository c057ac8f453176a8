import pytest

from audit.errors import UserError
from projects import uploads
from projects.home import Home


def test_an_upload_stays_in_its_folder_whatever_its_name(home):
    kept = uploads.store_upload(Home(home), "..\\../<b>code.tar.gz", [b"ab", b"c"])
    assert (kept.parent.parent, kept.name, kept.read_bytes()) == (home / "uploads", "-b-code.tar.gz", b"abc")


def test_an_upload_past_the_limit_is_refused_and_leaves_nothing(home, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_UPLOAD_BYTES", 10)
    with pytest.raises(UserError, match="add the folder"):
        uploads.store_upload(Home(home), "big.zip", iter(lambda: b"12345", None))
    assert not list((home / "uploads").iterdir())
