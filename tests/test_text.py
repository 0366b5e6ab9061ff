"""Numbers as they are written in messages and figures."""

import pytest

from eatlab.data.text import number


@pytest.mark.parametrize(
    ("value", "digits", "text"),
    [
        (1457.0, 3, "1457"),
        (-145.7, 2, "-146"),
        (14.57, 3, "14.6"),
        (99.96, 3, "100"),
        (14570.4, 3, "14,570"),
        (0.0014567, 2, "0.0015"),
        (1457.25, 6, "1457.25"),
    ],
)
def test_no_whole_digit_is_rounded_away(value, digits, text):
    assert number(value, digits) == text
