import re

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from jobs.diagnosis.kinds import kinds
from jobs.diagnosis.knowledge.changes import changes, changes_matching, changes_touching


def conditions(change):
    return change.needs_frames, change.needs_code


def unconditional(text):
    return [change for change in changes_matching(text) if conditions(change) == ([], None)]


def first_rival(change):
    return next(
        (each for each in changes_matching(change.example) if conditions(each) == conditions(change)), None
    )


def test_each_example_finds_its_own_entry_first():
    assert [change.example for change in changes() if first_rival(change) is not change] == []


def test_each_requirement_puts_its_version_on_the_right_side():
    for change in changes():
        admitted = Requirement(change.requirement).specifier.contains(change.version)
        assert admitted == (change.side == "too_old"), change.requirement


def test_each_entry_is_well_formed():
    for change in changes():
        assert change.kind in kinds()
        assert change.summary.endswith(".") and change.source
        assert all(re.fullmatch(r"\w+(\.\w+)*", name) for name in change.names), change.names
        assert not re.search(change.needs_code or "x", ""), change.needs_code


@pytest.mark.parametrize(
    ("text", "package", "good", "bad"),
    [
        ("AttributeError: module 'numpy' has no attribute 'int'.", "numpy", "1.23.5", "1.24.0"),
        ("TypeError: Descriptors cannot be created directly.", "protobuf", "3.20.3", "4.21.0"),
        (
            "ImportError: cannot import name 'soft_unicode' from 'markupsafe' (/a/b.py)",
            "markupsafe",
            "2.0.1",
            "2.1.0",
        ),
        (
            "AttributeError: module 'tensorflow._api.v2.train' has no attribute 'Saver'",
            "tensorflow",
            "1.15.5",
            "2.0.0",
        ),
        ("ModuleNotFoundError: No module named 'torchtext.legacy'", "torchtext", "0.11.2", "0.8.1"),
        (
            "TypeError: OneHotEncoder.__init__() got an unexpected keyword argument 'sparse_output'",
            "scikit-learn",
            "1.2.0",
            "1.1.3",
        ),
        ("AttributeError: module 'collections' has no attribute 'Iterable'", "python", "3.9", "3.10"),
    ],
)
def test_an_error_names_what_must_move_and_how_far(text, package, good, bad):
    change = unconditional(text)[0]
    assert change.package == package
    assert list(SpecifierSet(change.specifier).filter([good, bad])) == [good]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "AttributeError: module 'numpy' has no attribute 'float128'",
        "AttributeError: 'NoneType' object has no attribute 'split'",
        "AttributeError: 'str' object has no attribute 'decode'",
        "ModuleNotFoundError: No module named 'torch'",
        "ModuleNotFoundError: No module named 'impute'",
        "SyntaxError: invalid syntax",
        "TypeError: __init__() got an unexpected keyword argument 'size'",
        "ValueError: mutable default <class 'list'> for field layers is not allowed",
        "ValueError: too many values to unpack (expected 4)",
    ],
)
def test_an_everyday_error_alone_blames_no_release(text):
    assert unconditional(text) == []


def test_a_change_with_a_condition_comes_before_a_general_one():
    found = changes_matching("ImportError: cannot import name 'gcd' from 'fractions'")
    assert [change.package for change in found] == ["networkx", "python"]


def test_a_clash_of_compiled_code_has_its_own_kind():
    assert changes_matching("AttributeError: _ARRAY_API not found")[0].kind == "binary_incompatible"


def test_a_name_is_touched_by_changes_to_what_holds_it():
    assert [change.requirement for change in changes_touching("tensorflow.contrib.slim.conv2d")] == [
        "tensorflow<2.0"
    ]
    assert [change.requirement for change in changes_touching("torch._six.int_classes")] == [
        "torch<1.9",
        "torch<2.0",
    ]


@pytest.mark.parametrize("name", ["numpy", "numpy.float32", "tensorflow.compat.v1.placeholder", ""])
def test_a_lasting_name_is_untouched(name):
    assert changes_touching(name) == []
