import pytest
from hypothesis import given
from hypothesis import strategies as st

from eupas.training.transfer.names import key, keys


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("fast_food", "Fast Food"),
        ("home-improvement", "HomeImprovement"),
        ("café", "CAFE"),
        ("age 18-24", "Age_18_24"),
        (" men's wear ", "mens_wear"),
    ],
)
def test_spellings_of_one_name(one, other):
    assert key(one) == key(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("age 1-15", "age 11-5"),
        ("income < 10k", "income > 10k"),
        ("poverty %", "poverty"),
        ("\u9910\u5385", "\u9152\u5427"),
    ],
)
def test_different_names(one, other):
    assert key(one) != key(other)


@pytest.mark.parametrize(
    ("names", "usable"),
    [
        (["0", "1", "2"], []),
        (["7", "bar", "4.0", "-1"], ["bar"]),
        (["type 1", "Type_2", "bar"], ["bar"]),
        (
            ["pm10", "no2", "census 2010", "census 2020"],
            ["pm10", "no2", "census 2010", "census 2020"],
        ),
        (["Bar", "bar", "pub"], ["pub"]),
    ],
)
def test_numbered_and_ambiguous_names_match_nothing(names, usable):
    assert [name for name, found in zip(names, keys(names), strict=True) if found] == usable


@given(st.text())
def test_a_key_has_no_space(name):
    assert " " not in key(name)
