import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reasoning.review.agreement import agreement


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
        ("1930-04-15", "15 April 1930", "SAME"),
        ("1930-04-05", "05/04/1930", "SAME"),
        ("1930-04-05", "Apr. 5th, 1930", "SAME"),
        ("1930-04-05", "19300405", "SAME"),
        ("1930-04-05", "06/04/1930", "DIFFERENT"),
        ("1930-04-05", "05/04/30", "UNKNOWN"),
        ("1930-04-05T00:00:00Z", "5 Apr 1930", "CLOSE"),
        ("1850", "19th century", "UNKNOWN"),
        ("www.alder.example", "https://alder.example/", "SAME"),
        ("alder.example", "http://shop.alder.example/en", "CLOSE"),
        ("www.alder.example", "https://balder.example/", "DIFFERENT"),
        ("mailto:ash@alder.example", "Ash@alder.example", "SAME"),
        ("020 7946 0123", "+442079460123", "SAME"),
        ("+44 (0)20 7946 0123", "0044 20 7946 0123", "SAME"),
        ("(202) 555-0143", "tel:+1-202-555-0143", "SAME"),
        ("020 7946 0123", "+442079460124", "DIFFERENT"),
        ("020 7946 0123 ext. 4", "+442079460123", "UNKNOWN"),
        ("1234567", "11234567", "DIFFERENT"),
        ("£167,145,477", "167145477", "SAME"),
        ("1.200,50", "1200.5", "SAME"),
        ("4,710", "4750", "DIFFERENT"),
        ("166.0m", "165995840", "CLOSE"),
        ("0.1m", "140000", "CLOSE"),
        ("166.0m", "6124172", "DIFFERENT"),
        ("1.8m", "180", "UNKNOWN"),
        ("5 ft", "152 cm", "UNKNOWN"),
        ("12%", "0.12", "UNKNOWN"),
        ("$5", "£4", "UNKNOWN"),
        ("51.5074 -0.1278", "51.51 -0.13", "UNKNOWN"),
        ("9 Mill Rd", "9 Mill Road", "CLOSE"),
        ("9 Mill Rd", "19 Mill Road", "DIFFERENT"),
        ("Munich", "München", "UNKNOWN"),
        ("GB", "United Kingdom", "UNKNOWN"),
        ("BR 914068", "BR-914068", "CLOSE"),
        ("Room 101", "Room 102", "DIFFERENT"),
        ("!!!", "^", "UNKNOWN"),
        ("adobe", "Adobe Systems", "CLOSE"),
        ("新南威尔士州", "New South Wales", "UNKNOWN"),
    ],
)
def test_values_are_compared_as_what_they_are(left, right, expected):
    assert agreement(left, right).name == expected


@settings(derandomize=True, deadline=None)
@given(*[st.text("019-+.,'/em £²٣a宾", max_size=12)] * 2)
def test_the_order_of_the_two_values_does_not_matter(left, right):
    assert agreement(left, right) == agreement(right, left)
