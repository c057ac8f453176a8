import pytest

from audit.errors import UserError
from projects.scan.manifests.reading import read_manifest
from tests.repos import write_files


def pins(manifest):
    return [each.name + each.specifier for each in manifest.requirements]


@pytest.mark.parametrize(
    ("name", "content", "expected", "python"),
    [
        ("requirements.txt", "NumPy==1.2  # old\nscipy>=1 \\\n --hash=sha256:0", "numpy==1.2 scipy>=1", None),
        ("requirements.txt", "numpy==1.2\r\n".encode("utf-16"), "numpy==1.2", None),
        ("pip.txt", "Package Version\n------- -------\nnumpy   1.2\nsix (1.9)", "numpy==1.2 six==1.9", None),
        ("c.txt", "pytorch=1.2.0=py3_0\nlibgcc=9=h0\npython=3.7.4=h1", "torch==1.2.0", "==3.7.4"),
        ("c.txt", "# Name Version Build\nnumpy  1.2  py37_0  conda-forge", "numpy==1.2", None),
        (
            "environment.yml",
            "dependencies:\n- python=3.7\n- pytorch::pytorch=1.4\n- cudatoolkit=10.1\n- _openmp_mutex\n"
            "- numpy >=1.2\n- pip:\n  - gym==0.9",
            "torch==1.4.* numpy>=1.2 gym==0.9",
            "==3.7.*",
        ),
        ("pyproject.toml", '[project]\nrequires-python=">=3.9"\ndependencies=["a<2"]', "a<2", ">=3.9"),
        (
            "pyproject.toml",
            '[tool.poetry.dependencies]\npython="^3.8"\na="^0.2.1"\nb={version="~1.2"}\nc="*"',
            "a<0.3,>=0.2.1 b<1.3,>=1.2 c",
            "<4,>=3.8",
        ),
        ("setup.py", "print 'x'\nR = ['a>1']\nsetup(install_requires=R + ['b'])", "a>1 b", None),
        ("setup.cfg", "[options]\npython_requires = >=3.6\ninstall_requires =\n  a\n  b<2", "a b<2", ">=3.6"),
        ("Pipfile", '[packages]\na="*"\nb="==1"\n[requires]\npython_version="3.6"', "a b==1", "==3.6.*"),
        ("Pipfile.lock", '{"default": {"a": {"version": "==1.0"}}}', "a==1.0", None),
        ("poetry.lock", '[[package]]\nname = "a"\nversion = "1.0"', "a==1.0", None),
    ],
)
def test_formats(tmp_path, name, content, expected, python):
    manifest = read_manifest(write_files(tmp_path, {name: content}), name)
    assert pins(manifest) == expected.split()
    assert (manifest.python and manifest.python.specifier) == python
    assert manifest.unread == []


def test_includes_urls_and_what_is_not_understood(tmp_path):
    files = {
        "requirements.txt": """\
            -r more/base.txt
            -c limits.txt
            -e git+https://example.org/a.git#egg=a
            b @ file:///build/b
            torch==1.7+cu110 -f https://example.org/wheels
            some words here
            -r ../outside.txt
            """,
        "more/base.txt": "numpy\n-r ../requirements.txt",
        "limits.txt": "scipy<1",
    }
    manifest = read_manifest(write_files(tmp_path, files), "requirements.txt")
    assert pins(manifest) == ["numpy", "a", "b", "torch==1.7+cu110"]
    assert str(manifest.requirements[0].at) == "more/base.txt:1"
    assert manifest.requirements[2].url == "file:///build/b"
    assert [each.name for each in manifest.constraints] == ["scipy"]
    assert [each.text for each in manifest.indexes] == ["https://example.org/wheels"]
    assert [each.at.line for each in manifest.unread] == [6, 7]


def test_a_malformed_or_absent_file_says_so(tmp_path):
    write_files(tmp_path, {"pyproject.toml": "project = 3"})
    assert "could not be read" in read_manifest(tmp_path, "pyproject.toml").unread[0].text
    with pytest.raises(UserError, match="no file"):
        read_manifest(tmp_path, "requirements.txt")


def test_priority_and_variant_names(scan):
    found = scan(
        {
            "setup.py": "setup(install_requires=['a'])",
            "Requirements.TXT": "a",
            "environment.yml": "dependencies: [a, cudatoolkit=11.3]",
            "requirements/dev.txt": "a",
            "code/requirement.txt": "a",
        }
    )
    order = "environment.yml Requirements.TXT setup.py code/requirement.txt requirements/dev.txt"
    assert [each.path for each in found.manifests] == order.split()
    assert [each.text for each in found.cuda_tags] == ["cu113"]


def test_versions_in_a_readme(scan):
    readme = """\
        Run `pip install h5py` on Python 3.6 and [PyTorch](https://example.org) 1.1 or later.
        We evaluate 0.5 of the data.

        ## Requirements
        - sklearn (0.20.1)
        - tqdm
        - a fast machine

        ## Use
        `pip install -r requirements.txt gym==0.9 numpy>=1.2`
        """
    [manifest] = scan({"README.md": readme}).manifests
    assert manifest.python.specifier == "==3.6.*"
    assert set(pins(manifest)) == {
        "h5py",
        "torch>=1.1",
        "scikit-learn==0.20.1",
        "tqdm",
        "gym==0.9",
        "numpy>=1.2",
    }
