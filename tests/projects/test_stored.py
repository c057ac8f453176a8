import math

from projects import stored
from projects.data import Evidence


def test_values_that_postgresql_refuses_come_back_whole():
    text = stored.dump(tuple[float, Evidence], (math.nan, Evidence(text="a\0b é")))
    assert text.isascii()
    assert "\0" not in text
    number, evidence = stored.load(tuple[float, Evidence], text)
    assert math.isnan(number)
    assert evidence.text == "a\0b é"
