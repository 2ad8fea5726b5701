import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reasoning.review.agreement import Agreement, agreement


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("Zürich", "ZURICH", "SAME"),
        ("77", "77.0", "SAME"),
        ("77", "76.8", "CLOSE"),
        ("77", "3.2", "DIFFERENT"),
        ("1930", "1931", "DIFFERENT"),
        ("0033", "33", "CLOSE"),
        ("1930", "1930-04-15", "CLOSE"),
        ("1930-04-15", "1930-04-16", "DIFFERENT"),
        ("1930-04-15", "15 April 1930", "UNKNOWN"),
        ("BR 914068", "BR-914068", "CLOSE"),
        ("Room 101", "Room 102", "DIFFERENT"),
        ("!!!", "^", "DIFFERENT"),
        ("adobe", "Adobe Systems", "CLOSE"),
        ("新南威尔士州", "New South Wales", "UNKNOWN"),
    ],
)
def test_values_are_compared_as_what_they_are(left, right, expected):
    assert agreement(left, right).name == expected


def test_a_translation_is_not_called_a_contradiction():
    assert agreement("granit", "stone", same_language=False) == Agreement.UNKNOWN


@settings(derandomize=True, deadline=None)
@given(*[st.text("019-.e ²a宾", max_size=12)] * 2)
def test_the_order_of_the_two_values_does_not_matter(left, right):
    assert agreement(left, right) == agreement(right, left)
