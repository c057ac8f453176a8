import io
import shutil
import tarfile
import zipfile
from datetime import date

import pytest

from audit.errors import UserError
from projects.sources import archives
from projects.sources.snapshots import snapshot_tree


def make_tar(folder, *members):
    """Each member is a name, or a name with a type and a link target."""
    with tarfile.open(folder / "net.tar.gz", "w:gz") as tar:
        for member in members:
            info = tarfile.TarInfo(member if isinstance(member, str) else member[0])
            if isinstance(member, str):
                info.size = 4
            else:
                info.type, info.linkname = member[1:]
            tar.addfile(info, io.BytesIO(b"text"))
    return folder / "net.tar.gz"


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "bztar", "xztar"])
def test_the_top_folder_is_stripped_and_git_left_out(repo, snap, tmp_path, kind):
    state, dest = snap(shutil.make_archive(str(tmp_path / "net"), kind, tmp_path, "repo"))
    assert state.commit is None
    assert sorted(path.name for path in snapshot_tree(dest).iterdir()) == [".gitignore", "pkg", "train.py"]


def test_a_zip_from_windows_or_macos(snap, tmp_path):
    with zipfile.ZipFile(tmp_path / "NET.ZIP", "w") as zipped:
        for name in ("net\\src\\训练.py", "__MACOSX/net/._a.py", ".DS_Store"):
            zipped.writestr(zipfile.ZipInfo(name, (2017, 5, 4, 12, 0, 0)), "x = 1")
    state, dest = snap(tmp_path / "NET.ZIP")
    assert (snapshot_tree(dest) / "src/训练.py").read_text() == "x = 1"
    assert state.history.newest_file == date(2017, 5, 4)


def test_links_within_the_archive_work(snap, tmp_path):
    links = [("n/b", tarfile.SYMTYPE, "a"), ("n/c", tarfile.LNKTYPE, "n/a")]
    _, dest = snap(make_tar(tmp_path, "n/a", *links))
    assert [(snapshot_tree(dest) / name).read_text() for name in "abc"] == ["text"] * 3


@pytest.mark.parametrize(
    "members",
    [
        ["../escaped"],
        ["n\\..\\..\\escaped"],
        ["/escaped"],
        ["C:/escaped"],
        [("n/link", tarfile.SYMTYPE, "/escaped")],
        [("n/link", tarfile.SYMTYPE, "../escaped")],
        [("n/here", tarfile.SYMTYPE, "."), ("n/link", tarfile.SYMTYPE, "here/../escaped")],
        [("n/up", tarfile.SYMTYPE, "../.."), ("n/up/link", tarfile.SYMTYPE, "a")],
        [("n/link", tarfile.LNKTYPE, "../escaped")],
        [("n/device", tarfile.CHRTYPE, "")],
    ],
)
def test_what_leads_outside_is_refused(snap, tmp_path, members):
    with pytest.raises(UserError) as refusal:
        snap(make_tar(tmp_path, "n/a", *members))
    assert refusal.value.code == "unsafe_archive"
    assert list((tmp_path / "snapshots").iterdir()) == []


@pytest.mark.parametrize("limit", ["LARGEST_ARCHIVE", "LARGEST_UNPACKED", "MOST_MEMBERS"])
def test_limits(snap, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(archives, limit, 1)
    with pytest.raises(UserError, match="Unpack it yourself"):
        snap(make_tar(tmp_path, "a", "b"))


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_a_cut_off_download(repo, snap, tmp_path, kind):
    archive = tmp_path / shutil.make_archive(str(tmp_path / "net"), kind, repo)
    archive.write_bytes(archive.read_bytes()[:3000])
    with pytest.raises(UserError, match="Download"):
        snap(archive)
