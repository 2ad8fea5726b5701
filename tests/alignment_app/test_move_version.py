import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from alignment_app.models.cases import Case
from alignment_app.models.graphs import Comparison
from alignment_app.queries.decisions import standing
from alignment_app.queries.exports import awaiting_review
from alignment_app.queries.versions import moves
from alignment_app.services.alignments import create_alignment
from alignment_app.services.comparisons import compare_versions
from alignment_app.services.decisions import decide, undo
from alignment_app.services.exports import create_export, export_changes
from alignment_app.services.graphs import add_version
from alignment_app.services.runs import start_run
from alignment_app.services.versions import move_to_version
from reasoning.errors import KgalignError
from tests.alignment_app.api.program import Program
from tests.alignment_app.conftest import NO_ENCODER
from tests.alignment_app.test_export_links import statuses
from tests.alignment_app.test_upload_graph import ready
from tests.alignment_app.working import drain

SOURCE = "id,name,height\na,Alder,20\nb,Birch,25\nc,Cedar,40\nd,Dogwood,8\n"
TARGET = "id,name,height\n1,Alder,20\n2,Birch,25\n3,Cedar,40\n"
NEW_TARGET = "name;id;height\nDogwood;4;8\nBirch;2;31\nAlder;1;20\n"


@pytest.fixture
def trees(admin):
    alignment = create_alignment(admin, "Trees", ready(admin, SOURCE), ready(admin, TARGET)).alignment
    start_run(alignment, admin, NO_ENCODER)
    drain()
    for source, target in zip("abc", "123", strict=True):
        decide(alignment, admin, "confirmed", source, target)
    decide(alignment, admin, "no counterpart", "d")
    alignment.refresh_from_db()
    return alignment


def new_version(admin, old, content):
    version = add_version(admin, old.graph, ContentFile(content.encode(), name="new.csv"))
    drain()
    version.refresh_from_db()
    return version


def test_a_new_version_shows_what_changed(admin, admin_client, trees):
    graph_id = trees.target.graph_id
    response = admin_client.post(
        reverse("version_upload", args=[graph_id]), {"file": ContentFile(NEW_TARGET.encode(), "t.csv")}
    )
    drain()
    assert "1 changed, 1 added, 1 removed" in admin_client.get(response.url).text
    address = reverse("comparison_detail", args=[graph_id, Comparison.objects.get().pk])
    assert all(text in admin_client.get(address).text for text in ("Birch", ">25<", ">31<"))
    assert "Cedar" in admin_client.get(address, {"kind": "removed"}).text
    (move,) = moves(trees, "target")
    assert (move.kept, move.reopened, move.reopened_links) == (1, 3, 2)


def test_a_move_keeps_what_stands_and_queues_the_rest(admin, admin_client, trees):
    export, version = create_export(trees, admin), new_version(admin, trees.target, NEW_TARGET)
    response = admin_client.post(
        reverse("alignment_move", args=[trees.pk, "target", version.pk]), {"run": "on"}, follow=True
    )
    assert "Decisions reopened: 3" in response.text
    drain()
    trees.refresh_from_db()
    assert list(standing(trees).values_list("source_identifier", "target_identifier")) == [("a", "1")]
    assert trees.current_run.target == version
    waiting = Case.objects.filter(run=trees.current_run, state=Case.State.UNRESOLVED)
    assert sorted(waiting.values_list("source", flat=True)) == [1, 2, 3]
    export.refresh_from_db()
    assert statuses(export_changes(export, admin)) == {("c", "3"): "retracted"}


@pytest.fixture
def exported(admin, trees):
    """An export from before a move that changed Birch and removed Cedar."""
    export = create_export(trees, admin)
    move_to_version(trees, admin, "target", new_version(admin, trees.target, NEW_TARGET))
    return export


@pytest.mark.parametrize(
    ("decision", "retracted"),
    [
        (("confirmed", "b", "2"), False),
        (("rejected", "b", "2"), True),
        (("no counterpart", "b"), True),
        (("confirmed", "b", "4"), True),
        (("confirmed", "d", "2"), True),
    ],
)
def test_a_reopened_link_is_retracted_once_a_curator_decides_against_it(admin, trees, exported, decision, retracted):
    changes = export_changes(exported, admin)
    decide(trees, admin, "rejected", "b", "1")
    assert awaiting_review(trees).count() == 1
    decide(trees, admin, *decision)
    assert awaiting_review(trees).count() == 0
    assert statuses(export_changes(changes, admin)).get(("b", "2")) == ("retracted" if retracted else None)


def test_pages_and_the_api_tell_of_links_that_await_review(admin, admin_client, trees, exported):
    for address in reverse("export_list", args=[trees.pk]), reverse("export_detail", args=[trees.pk, exported.pk]):
        assert "1 link awaits review" in admin_client.get(address).text
    api = Program(admin, f"alignments/{trees.pk}/exports/{exported.pk}")
    assert api.get()["awaiting_review"] == 1
    assert api.send("/changes", 201)["counts"] == {"retracted": 1}
    assert api.send("/changes", 201, retract_reopened=True)["counts"] == {"retracted": 2}


def test_unconfirmed_links_are_not_retracted_for_want_of_a_run(admin, trees):
    export = create_export(trees, admin, scope="all")
    move_to_version(trees, admin, "target", new_version(admin, trees.target, NEW_TARGET))
    with pytest.raises(KgalignError, match="Let a run finish"):
        export_changes(export, admin)


def test_no_counterpart_holds_for_one_version_of_the_target(admin, trees):
    move_to_version(trees, admin, "source", new_version(admin, trees.source, SOURCE + "e,Elm,30\n"))
    assert standing(trees).count() == 4
    move_to_version(trees, admin, "target", new_version(admin, trees.target, TARGET + "4,Dogwood,8\n"))
    assert standing(trees).count() == 3


def there_and_back(admin, trees, content, meanwhile=lambda: None):
    old, new = trees.target, new_version(admin, trees.target, content)
    compare_versions(old, new)
    drain()
    move_to_version(trees, admin, "target", new)
    meanwhile()
    compare_versions(new, old)
    drain()
    return move_to_version(trees, admin, "target", old)


def said(alignment):
    return set(standing(alignment).values_list("kind", "source_identifier", "target_identifier", "author", "created"))


def test_moving_back_from_a_wrong_file_loses_no_decision(admin, trees):
    before = said(trees)
    assert there_and_back(admin, trees, "id,name\nx,Yew\ny,Oak\n").reinstated == 4
    assert said(trees) == before
    undo(standing(trees).get(source_identifier="a"), admin)
    assert there_and_back(admin, trees, "id,name\nx,Yew\ny,Ash\n").reinstated == 3


def test_what_was_decided_on_the_other_version_and_still_stands_prevails(admin, trees):
    def relink():
        undo(standing(trees).get(source_identifier="a"), admin)
        decide(trees, admin, "confirmed", "b", "1")

    there_and_back(admin, trees, NEW_TARGET, relink)
    assert {(source, target) for _, source, target, *_ in said(trees)} == {("b", "1"), ("c", "3"), ("d", "")}


def test_refused_moves(admin, trees):
    version = new_version(admin, trees.target, NEW_TARGET)
    with pytest.raises(KgalignError, match="Compare"):
        move_to_version(trees, admin, "source", version)
    start_run(trees, admin, NO_ENCODER)
    with pytest.raises(KgalignError, match="under way"):
        move_to_version(trees, admin, "target", version)
    assert standing(trees).count() == 4
