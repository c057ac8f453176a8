import pytest

from projects.scan.vocabulary import read_name


@pytest.mark.parametrize(
    ("text", "metric", "split", "variants"),
    [
        ("testAcc", "accuracy", "test", set()),
        ("Top-1", "accuracy", None, set()),
        ("Prec@5", "accuracy", None, {"@5"}),
        ("P@5", "precision", None, {"@5"}),
        ("mAP@0.5", "ap", None, {"@50"}),
        ("mAP@[.5:.05:.95]", "ap", None, set()),
        ("dev F1-score", "f1", "validation", set()),
        ("balanced_accuracy", "accuracy", None, {"balanced"}),
        ("验证集准确率", "accuracy", "validation", set()),
    ],
)
def test_spellings_of_a_metric(text, metric, split, variants):
    name = read_name(text)
    assert (name.metric.name, name.split, name.variants) == (metric, split, variants)
