import pytest

from reasoning.text import fold, term_name


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("  Crème\u00a0BRÛLÉE ", "creme brulee"),
        ("Łódź Straße Ærø İzmir", "lodz strasse aero izmir"),
        ("ＴＯＫＹＯ ﬁ", "tokyo fi"),
        (r"El\u017Cbieta M&#252;ller \ud83d\ude00 R&B", "elzbieta muller 😀 r&b"),
        ("서울 ガス हिंदी 北京", "서울 ガス हिंदी 北京"),
        ("a\0b", "ab"),
    ],
)
def test_folding(text, folded):
    assert fold(text) == folded


def test_names_of_terms():
    assert [term_name(f"http://e/{tail}") for tail in ("birthPlace", "o#has_ISBNCode", "P161")] == [
        "birth place",
        "has isbn code",
        "P161",
    ]
