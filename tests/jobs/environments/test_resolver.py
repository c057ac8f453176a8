from jobs.environments.catalog import Catalog
from projects.home import Home


def test_a_package_with_only_wide_unicode_linux_wheels_resolves_for_python_2(index, home):
    for tag in ("cp27-cp27mu-manylinux1_x86_64", "cp27-cp27m-macosx_10_11_x86_64"):
        index.wheel("framework", "1.9", tag=tag)
    index.wheel("framework", "2.0", tag="cp37-cp37m-manylinux1_x86_64")
    assert Catalog(Home(home)).wheels(["framework"], "2.7", None).pins == ["framework==1.9"]
