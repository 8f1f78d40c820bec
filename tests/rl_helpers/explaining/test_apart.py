"""A diagnosis that is used for part of an answer vouches for none of the rest."""

import re

import pytest

from rl_helpers.checking import store
from rl_helpers.checking.function import FunctionKey
from rl_helpers.explaining.apart import apart


@pytest.mark.parametrize(
    ("whole", "part"),
    [
        ("G₀ is right, but your later returns are not. Why?", "Your later returns are not. Why?"),
        ("One bug is mended. You add up γ.", "You add up γ."),
        ("One bug is left: γ is missing.", "γ is missing."),
        ("The returns are right, but in reverse order.", "The returns are in reverse order."),
        ("The range has the right width, but it is centred on 0.", "The range is centred on 0."),
        ("Your formula is right, but its terms overflow.", "Your formula's terms overflow."),
        ("The first is right, but the others are 0.", "Leaving aside the first, the others are 0."),
        (
            "Your result is right until x is large, when it overflows.",
            "When x is large, it overflows.",
        ),
        ("Your result is half of it.", "One mistake alone would make your result half of it."),
        ("The factor is there twice.", "The factor is there twice."),
        (
            "You divide by N. How many are there?",
            "You divide by N. How many are there?",
        ),
    ],
)
def test_what_vouches_is_left_out(whole, part):
    assert apart(whole) == part


def test_no_declared_diagnosis_vouches_for_the_rest_or_is_lost():
    praise = re.compile(
        r"(?<!which )\b(is|are) (right|correct|fine|mended|fixed|\w+ now)\b(?!-| only)"
        r"|\bbug is left|\bthings remain|^Your result is "
    )
    keys = [store.find(name).key for name in store.lessons_by_exercise()]
    told = {x.diagnosis for key in keys if isinstance(key, FunctionKey) for x in key.mistakes}
    assert len(told) > 500
    assert [text for text in map(apart, told) if praise.search(text) or len(text) < 15] == []
