from hypothesis import given, settings
from hypothesis import strategies as st

from reasoning.review.agreement import Agreement
from reasoning.review.comparison import Fact, Partner, Property, align_facts

STATE, AREA, OTHER = Property(0), Property(1), Property(2)


def test_a_linked_neighbour_agrees_whatever_it_is_called_and_under_any_property():
    source = [Fact(STATE, "新南威尔士州", 7)]
    candidates = [[Fact(OTHER, "New South Wales", 70)], [Fact(STATE, "Victoria", 71)], []]
    (row,) = align_facts(source, candidates, {STATE: [STATE]}, {7: Partner(70, by_person=True)})
    assert [cell.agreement.name for cell in row.cells] == ["SAME", "DIFFERENT", "MISSING"]
    assert row.cells[0].values[0].partner.by_person


def test_one_more_value_of_a_many_valued_property_contradicts_nothing():
    (row,) = align_facts([Fact(AREA, "1"), Fact(AREA, "2")], [[Fact(AREA, "3")]], {AREA: [AREA]}, {})
    assert row.cells[0].agreement == Agreement.UNKNOWN


def test_the_row_that_tells_candidates_apart_comes_first():
    source = [Fact(OTHER, "only here"), Fact(STATE, "NSW"), Fact(AREA, "77")]
    candidates = [[Fact(STATE, "NSW"), Fact(AREA, area)] for area in ("76.8", "3.2")]
    rows = align_facts(source, candidates, {STATE: [STATE], AREA: [AREA]}, {})
    assert [row.property for row in rows] == [AREA, STATE, OTHER]


def test_descriptions_share_a_row_unmapped_but_never_contradict():
    (row,) = align_facts([Fact(STATE, "Grand cercle rouge")], [[Fact(OTHER, "A crimson disc")]], {}, {})
    assert row.cells[0].agreement == Agreement.UNKNOWN


FACTS = st.lists(st.builds(Fact, st.sampled_from([STATE, AREA, OTHER]), st.sampled_from(["1", "2", "word", "text"])))


@settings(derandomize=True, deadline=None, max_examples=50)
@given(FACTS, FACTS)
def test_no_value_is_left_off_the_table(source, candidate):
    rows = align_facts(source, [candidate], {STATE: [AREA, OTHER]}, {})
    assert {fact for row in rows for fact in row.facts} == set(source)
    assert {shown.fact.text for row in rows for shown in row.cells[0].values} == {fact.text for fact in candidate}


def test_the_same_value_in_another_notation_is_found_under_an_unmapped_property():
    candidates = [[Fact(OTHER, "+442079460123")], [Fact(OTHER, "+442079460999")]]
    (row,) = align_facts([Fact(STATE, "020 7946 0123")], candidates, {}, {})
    assert [cell.agreement.name for cell in row.cells] == ["SAME", "UNKNOWN"]
