import gzip

import pytest

from audit.errors import UserError
from jobs.planning.facts import Arrangement
from jobs.repair.start import arranging
from jobs.repair.start.arranging import arrange, data_digest
from projects.sources.clones import changes_since, list_files
from tests.jobs.repair.test_start import zipped
from tests.repos import tree_bytes, write_files


@pytest.fixture
def clone(tmp_path):
    return write_files(tmp_path / "clone", {"data/loader.py": "code", "data/cora/a.csv": "pointer"})


@pytest.fixture
def given(tmp_path):
    return write_files(tmp_path / "given", {"cora/a.csv": "real", "more/b.csv": "b"})


def link(clone, path, source):
    arrange(clone, Arrangement(kind="data", path=path, source=str(source)))


def test_linked_data_joins_the_repositorys_files_and_leaves_room(clone, given):
    before = tree_bytes(given)
    link(clone, "data", given)
    (clone / "data/more/cache.pkl").write_text("made")
    assert (clone / "data/loader.py").read_text() == "code"
    assert (clone / "data/cora/a.csv").read_text() == "real"
    assert tree_bytes(given) == before


def test_a_file_given_for_a_folder_goes_into_it(clone, given):
    link(clone, "data", given / "more/b.csv")
    assert (clone / "data/b.csv").read_text() == "b"


def test_a_huge_folder_is_linked_whole(clone, given, monkeypatch):
    monkeypatch.setattr(arranging, "MOST_LINKS", 2)
    link(clone, "fresh", given)
    assert (clone / "fresh/more").is_symlink() and not (clone / "fresh").is_symlink()


def test_the_authors_dangling_link_gives_way(clone, given, tmp_path):
    (clone / "sets").symlink_to(tmp_path / "gone")
    link(clone, "sets/x", given)
    assert (clone / "sets/x/more/b.csv").read_text() == "b"
    assert not (tmp_path / "gone").exists()


@pytest.mark.parametrize(("kind", "source"), [("folder", ""), ("alias", "data/cora"), ("unpack", "a.zip")])
def test_nothing_is_written_outside_the_clone(clone, given, kind, source):
    write_files(clone, {"a.zip": zipped({"cora/new.csv": "x"})})
    (clone / "out").symlink_to(given)
    before = sorted(given.rglob("*"))
    arrange(clone, Arrangement(kind=kind, path="out/more/new", source=source))
    assert (clone / "out/more/new").is_dir() and (clone / "out/more/b.csv").read_text() == "b"
    with pytest.raises(UserError, match="outside"):
        arrange(clone, Arrangement(kind=kind, path="../given/new", source=source))
    assert sorted(given.rglob("*")) == before


def test_unpacking_replaces_nothing_and_is_no_result(clone):
    write_files(clone, {"a.zip": zipped({"top/loader.py": "other", "top/results.json": "{}"})})
    arrange(clone, Arrangement(kind="unpack", path="data", source="a.zip/top"))
    before = list_files(clone)
    assert (clone / "data/loader.py").read_text() == "code"
    assert "data/results.json" in before and changes_since(clone, before) == []


def test_a_damaged_or_huge_compressed_file_is_refused(clone, monkeypatch):
    write_files(clone, {"cut.gz": gzip.compress(b"x" * 99)[:-9], "big.gz": gzip.compress(b"x" * 200)})
    monkeypatch.setattr(arranging, "LARGEST_UNPACKED", 100)
    for name, complaint in [("cut.gz", "can't be unpacked"), ("big.gz", "more than")]:
        with pytest.raises(UserError, match=complaint):
            arrange(clone, Arrangement(kind="unpack", path=".", source=name))


@pytest.mark.parametrize("limit", ["MOST_HASHED_BYTES", "MOST_HASHED_FILES"])
def test_a_digest_follows_the_content_and_says_when_it_is_partial(given, monkeypatch, limit):
    first = data_digest(given)
    (given / "more/b.csv").write_text("c")
    assert data_digest(given) != first and not first.startswith("partial:")
    monkeypatch.setattr(arranging, limit, 1)
    assert data_digest(given).startswith("partial:")
