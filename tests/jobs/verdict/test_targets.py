import pytest

from audit.errors import UserError
from jobs.verdict.targets import parse_target
from tests.jobs.verdict.runs import assess_log


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" test acc = 81.5 % ", ("test acc", "=", 81.5, True, None)),
        ("f1=0.78 +- 0.01", ("f1", "=", 0.78, False, 0.01)),
        ("f1=0,78±0,01", ("f1", "=", 0.78, False, 0.01)),
        ("acc＞＝８１．５％", ("acc", ">=", 81.5, True, None)),
        ("loss≤1e-3", ("loss", "<=", 0.001, False, None)),
        ("elbo=−86.2", ("elbo", "=", -86.2, False, None)),
    ],
)
def test_target_is_read_as_people_type_it(text, expected):
    target = parse_target(text)
    assert (target.name, target.relation, target.value, target.percent, target.tolerance) == expected


@pytest.mark.parametrize(
    "text",
    [
        "",
        "acc",
        "=1",
        "test=0.9",
        "acc>0.9",
        "acc=nan",
        "acc=1e999",
        "acc>=1±1",
        "reward=1,234",
        "a=1=2",
        "a" * 999,
    ],
)
def test_malformed_target_is_refused_with_an_example(text):
    with pytest.raises(UserError, match="Write it like test_accuracy="):
        parse_target(text)


@pytest.mark.parametrize(
    ("target", "tolerance"),
    [
        ("acc=0.815", 0.02),
        ("acc=81.5%", 2),
        ("acc=0.1", 0.01),
        ("acc=99.1", 0.45),
        ("acc=1.0", 0.002),
        ("loss=0.5", 0.01),
        ("acc=0.815±1%", 0.01),
        ("acc=81.5%±0.5", 0.5),
        ("loss=0.5±10%", 0.05),
    ],
)
def test_tolerance_is_in_the_unit_of_the_target(target, tolerance, tmp_path):
    [comparison] = assess_log(tmp_path, "acc: 0.8 loss: 0.4", target).comparisons
    assert comparison.tolerance == pytest.approx(tolerance)
    assert comparison.tolerance_by == ("user" if "±" in target else "default")
