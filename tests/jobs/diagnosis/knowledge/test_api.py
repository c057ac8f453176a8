from datetime import date

import pytest

from jobs.diagnosis.knowledge import api


@pytest.mark.parametrize(
    ("dotted", "name", "removed"),
    [
        ("scipy.misc.imread", "scipy.misc.imread", "1.3.0"),
        ("sklearn.cross_validation.train_test_split", "sklearn.cross_validation", "0.20.0"),
        ("sklearn.utils.linear_assignment_", "sklearn.utils.linear_assignment_", "0.23.0"),
        ("pandas.DataFrame.append", "pandas.DataFrame.append", "2.0.0"),
        ("torch._six.string_classes", "torch._six", "2.0.0"),
        ("torchvision.transforms.functional_tensor", "torchvision.transforms.functional_tensor", "0.17.0"),
        ("tensorflow.contrib.slim", "tensorflow.contrib", "2.0.0"),
        ("tensorflow.placeholder", "tensorflow.placeholder", "2.0.0"),
    ],
)
def test_well_known_removals(dotted, name, removed):
    found = api.lifetime(dotted)
    assert (found.name, found.removed) == (name, removed)
    assert removed in found.source


@pytest.mark.parametrize(
    "dotted",
    [
        "numpy.float64",
        "numpy.array",
        "torch.cat",
        "torch.nn.Linear",
        "pandas.DataFrame.sum",
        "os.path",
        "numpy",
        "",
    ],
)
def test_lasting_and_unknown_names_have_no_lifetime(dotted):
    assert api.lifetime(dotted) is None


def test_members_are_found_by_bare_or_dotted_class():
    assert api.member_lifetimes("DataFrame", "append")[0] == api.lifetime("pandas.DataFrame.append")
    assert api.member_lifetimes("pandas.DataFrame", "append")[0].removed == "2.0.0"
    assert api.member_lifetimes("Frame", "append") == []


@pytest.mark.parametrize("name", ["KMeans", "KMeans.__init__", "sklearn.cluster.KMeans"])
def test_parameters_are_found_however_the_constructor_is_named(name):
    found = api.parameter_lifetimes(name, "n_jobs")[0]
    assert (found.name, found.removed) == ("sklearn.cluster.KMeans(n_jobs)", "1.0")


def test_release_dates():
    assert api.released("NumPy", "1.17") == date(2019, 7, 26)
    assert api.released("torch", "1.4.0+cpu") == api.released("torch", "1.4.0") is not None
    assert api.released("numpy", "latest") is None
    assert api.version_at("numpy", date(2019, 7, 26)) == "1.17.0"
    assert api.version_at("numpy", date(1999, 1, 1)) is None
    assert api.version_at("no-such-library", date(2020, 1, 1)) is None


def test_every_file_of_facts_belongs_to_a_library():
    assert {file.stem for file in api.FOLDER.iterdir()} <= set(api.libraries())
