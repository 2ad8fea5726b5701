import pytest
from django.urls import reverse

from alignment_app.models.decisions import Batch
from alignment_app.models.references import LinkImport
from alignment_app.queries.decisions import standing
from alignment_app.services.link_imports import import_links, undo_import
from reasoning.errors import InputError
from tests.alignment_app.linking import PAIRS, demo_alignment, reference_pairs, table

pytestmark = pytest.mark.django_db
A, B, C, D, E = PAIRS[:5]
MIXED = [(*A, "yes"), (*B, "unconfirmed"), (*C, "rejected"), (D[0], "", "no counterpart"), (*E, "retracted")]


def kinds(alignment):
    return dict(standing(alignment).values_list("source_identifier", "kind"))


@pytest.mark.parametrize(
    ("use", "links", "warned"),
    [
        ("seeds", {A[0]: "seed", B[0]: "seed"}, ["count as true", "'retracted'"]),
        ("decisions", {A[0]: "confirmed"}, ["'unconfirmed'", "'retracted'"]),
    ],
)
def test_each_row_becomes_what_it_says(use, links, warned):
    alignment, user = demo_alignment()
    record = import_links(alignment, user, table(*MIXED), use)
    assert kinds(alignment) == links | {C[0]: "rejected", D[0]: "no counterpart"}
    assert all(word in warning for word, warning in zip(warned, record.warnings, strict=True))


def test_a_reference_decides_nothing_and_the_newest_applies():
    alignment, user = demo_alignment()
    import_links(alignment, user, table(A, (*C, "rejected")), "reference")
    newer = import_links(alignment, user, table(B), "reference")
    assert (reference_pairs(alignment), kinds(alignment)) == ([B], {})
    undo_import(newer, user)
    assert reference_pairs(alignment) == [A]


def test_an_import_overwrites_nothing():
    alignment, user = demo_alignment()
    import_links(alignment, user, table(A), "decisions")
    record = import_links(alignment, user, table((*A, "rejected"), B), "seeds")
    assert (record.count, len(record.warnings), kinds(alignment)) == (1, 1, {A[0]: "confirmed", B[0]: "seed"})
    with pytest.raises(InputError, match="adds nothing"):
        import_links(alignment, user, table(B), "seeds")
    assert Batch.objects.count() == LinkImport.objects.count() == 2


def test_the_page_refuses_reports_and_undoes(client):
    alignment, user = demo_alignment()
    client.force_login(user)
    address = reverse("link_import", args=[alignment.pk])
    refused = client.post(address, {"use": "seeds", "file": table(A[::-1])})
    assert (refused.status_code, "swapped" in refused.text, LinkImport.objects.count()) == (400, True, 0)
    page = client.post(address, {"use": "seeds", "file": table(A, ("<b>", B[1]))}, follow=True).text
    assert "1 unknown id in the source graph (&#x27;&lt;b&gt;&#x27;)" in page
    assert kinds(alignment) == {A[0]: "seed"}
    client.post(reverse("link_import_undo", args=[alignment.pk, LinkImport.objects.get().pk]))
    assert (kinds(alignment), LinkImport.objects.get().undone) == ({}, True)
