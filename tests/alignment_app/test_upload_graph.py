import re

import pytest
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.urls import reverse

from alignment_app.jobs import cancel
from alignment_app.models.access import Role
from alignment_app.models.graphs import Entity, GraphVersion, KnowledgeGraph, Triple
from alignment_app.models.jobs import Job
from alignment_app.queries.decisions import standing
from alignment_app.queries.graphs import load_graph, search_entities
from alignment_app.services import graph_rows
from alignment_app.services.alignments import create_alignment
from alignment_app.services.graphs import add_graph, read_again
from alignment_app.services.members import set_role
from reasoning.errors import KgalignError
from reasoning.formats.graphs import read_graph
from reasoning.formats.options import ReadOptions
from tests.alignment_app.linking import reference_pairs
from tests.alignment_app.working import drain
from tests.reasoning.formats.graphs.contents import whole, zipped
from tests.reasoning.formats.graphs.test_rdf import CODED, PREFIXES

TABLE = "id,name,latin\n1,Alder,Alnus\n2,Birch,Betula\n"


@pytest.fixture(autouse=True)
def own_storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"


def file(content, name="trees.csv"):
    return ContentFile(content.encode() if isinstance(content, str) else content, name=name)


def ready(admin, content, name="trees.csv"):
    version = add_graph(admin, file(content, name))
    drain()
    version.refresh_from_db()
    return version


def stored_files(settings):
    return [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


def test_two_files_lead_to_their_preview_and_on_to_an_alignment(admin_client):
    response = admin_client.post(
        reverse("graph_upload"), {"source": file(TABLE), "target": file("name\n<b>Elm\n", "b.csv")}
    )
    assert "Waiting for a worker" in admin_client.get(response.url).text
    drain()
    page = admin_client.get(response.url).text
    source, target = GraphVersion.objects.order_by("pk")
    assert "Betula" in page and "&lt;b&gt;Elm" in page and "<b>Elm" not in page
    assert f"{reverse('alignment_new')}?source={source.pk}&amp;target={target.pk}" in page


def test_a_stored_graph_is_the_one_that_was_read(admin, tmp_path):
    content = PREFIXES + r':a a :Tree ; rdfs:label "Al\u0000der"@en ; :at [ :n 033 ] ; :near :b .'
    (tmp_path / "g.ttl").write_text(content)
    version = ready(admin, content, "g.ttl")
    assert whole(load_graph(version)) == whole(read_graph(tmp_path / "g.ttl").graph)
    assert (version.entities.count(), version.triples.count()) == (3, 4)
    assert version.triples.filter(value="033").exists()


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [('id,name\n1,Alder\n2,"Birch\n', "t.csv", "t.csv, line 3: a quotation mark"), ("# nothing", "g.ttl", "empty")],
)
def test_a_bad_file_leaves_only_its_message(admin_client, settings, content, name, message):
    response = admin_client.post(reverse("graph_upload"), {"source": file(content, name)})
    drain()
    assert message in admin_client.get(response.url).text
    assert "No graphs yet" in admin_client.get(reverse("graph_list")).text
    assert not stored_files(settings) and not Entity.objects.exists()
    version = GraphVersion.objects.get()
    admin_client.post(reverse("version_delete", args=[version.graph_id, version.pk]))
    drain()
    assert not KnowledgeGraph.objects.exists()


def test_a_file_past_the_limit_is_refused_at_once(admin_client, settings):
    settings.MAX_UPLOAD_BYTES = len(TABLE)
    response = admin_client.post(reverse("graph_upload"), {"source": file(TABLE), "target": file(TABLE + "3,Elm,\n")})
    assert response.status_code == 400 and "past the limit" in response.text
    drain()
    assert not GraphVersion.objects.exists() and not stored_files(settings)


def interrupted_import(admin, monkeypatch):
    """An import whose worker died after two batches of one row."""
    monkeypatch.setattr(graph_rows, "ROWS_A_BATCH", 1)
    version, insert_rows, batches = add_graph(admin, file(TABLE)), graph_rows.insert_rows, iter([1, 1])

    def dying(*arguments):
        if not next(batches, None):
            raise SystemExit
        insert_rows(*arguments)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(graph_rows, "insert_rows", dying)
        drain()
    assert Entity.objects.count() == 2
    return version


def test_an_import_resumes_without_repeating_rows(admin, monkeypatch, settings):
    version = interrupted_import(admin, monkeypatch)
    Job.objects.update(due_at=version.created)
    drain()
    version.refresh_from_db()
    assert (version.state, Entity.objects.count(), Triple.objects.count()) == ("ready", 2, 4)
    assert len(stored_files(settings)) == 2


def test_a_cancelled_import_is_cleared_away(admin, monkeypatch, settings):
    cancel(interrupted_import(admin, monkeypatch).jobs.all())
    drain()
    assert "cancelled" in GraphVersion.objects.get().error
    assert not Entity.objects.exists() and not stored_files(settings)


def test_reading_again_replaces_an_unused_version(admin, admin_client, settings):
    first = ready(admin, TABLE)
    address = reverse("version_read_again", args=[first.graph_id, first.pk], query={"target": first.pk})
    response = admin_client.post(address, {"name_column": "latin"})
    drain()
    version = GraphVersion.objects.get()
    assert (version.number, load_graph(version).names) == (1, ["Alnus", "Betula"])
    assert response.url == reverse("graph_preview", query={"target": version.pk})
    assert default_storage.exists(version.file.name) and len(stored_files(settings)) == 2


def test_a_failed_reading_or_a_version_in_use_is_not_replaced(admin):
    version = ready(admin, TABLE)
    read_again(admin, version, ReadOptions(id_column="absent"))
    drain()
    create_alignment(admin, "Trees", version, ready(admin, TABLE))
    read_again(admin, version, ReadOptions(name_column="latin"))
    drain()
    states = version.graph.versions.order_by("pk").values_list("state", "number")
    assert list(states) == [("ready", 1), ("failed", 2), ("ready", 2)]


def test_reading_somebody_elses_version_again_does_not_delete_it(admin):
    version = ready(admin, TABLE)
    read_again(User.objects.create(username="other"), version, ReadOptions(name_column="latin"))
    drain()
    assert list(version.graph.versions.order_by("pk").values_list("state", "number")) == [("ready", 1), ("ready", 2)]


def test_an_archive_brings_both_graphs_and_its_links(admin, admin_client):
    admin_client.post(reverse("graph_upload"), {"source": file(zipped(CODED), "pair.zip")})
    drain()
    source, target = GraphVersion.objects.order_by("pk")
    alignment = create_alignment(admin, "Cities", source, target).alignment
    assert list(standing(alignment).values_list("kind", "source_identifier")) == [("seed", "http://a/Rom")]
    assert reference_pairs(alignment) == [("http://a/Italien", "http://b/Italy")]


def test_an_alignments_admin_cannot_read_the_rest_of_somebody_elses_archive(admin):
    archive = zipped({"open.csv": TABLE, "private.csv": "id,name\n1,Secret\n"})
    version = add_graph(admin, file(archive, "all.zip"), options=ReadOptions(member="open.csv"))
    drain()
    other = User.objects.create(username="other")
    with pytest.raises(KgalignError, match="another of its files"):
        read_again(other, version, ReadOptions(member="private.csv"))
    assert read_again(other, version, ReadOptions(member="open.csv", name_column="latin")).number == 2


def test_only_unused_graphs_can_be_deleted(admin, admin_client, alignment, settings):
    spare = ready(admin, TABLE)
    for version in (spare, alignment.source):
        response = admin_client.post(reverse("graph_delete", args=[version.graph_id]), follow=True)
    drain()
    assert "cannot be deleted" in response.text
    assert {*GraphVersion.objects.all()} == {alignment.source, alignment.target}
    assert not Entity.objects.filter(version=spare.pk).exists() and len(stored_files(settings)) == 4


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("ZURICH", ["1", "2", "3"]),
        ("lake zür", ["3"]),
        ("turicum", ["1"]),
        ("京大", ["4"]),
        ("k-5", ["K-5"]),
        ("100%", ["K-5"]),
        ("%", ["K-5"]),
        ("\0", []),
    ],
)
def test_search(admin, query, found):
    rows = "id,name,aliases\n3,Lake Zürich,\n2,Zürich Airport,\n1,Zürich,Turicum\n4,北京大学,\nK-5,100% Pure,\n"
    assert [entity.identifier for entity in search_entities(ready(admin, rows), query)] == found


def test_members_browse_their_graphs_and_nobody_else_does(client, alignment, django_assert_max_num_queries):
    viewer, version = User.objects.create(username="vi"), alignment.source
    client.force_login(viewer, backend="django.contrib.auth.backends.ModelBackend")
    within = [version.graph_id, version.pk]
    entity = search_entities(version, "a")[0]
    pages = [
        reverse("graph_detail", args=within[:1]),
        *(reverse(name, args=within) for name in ("version_detail", "entity_list")),
    ]
    pages += [reverse("entity_detail", args=[*within, entity.number]) + query for query in ("", "?incoming")]
    assert {client.get(page).status_code for page in pages} == {404}
    set_role(alignment, viewer, Role.VIEWER)
    for page in pages:
        with django_assert_max_num_queries(12):
            assert not re.search("Read again|Upload a new|Delete", client.get(page).text)
    changes = [reverse(name, args=within) for name in ("version_delete", "version_read_again")]
    changes += [reverse(name, args=within[:1]) for name in ("version_upload", "graph_delete", "graph_rename")]
    assert {client.post(page).status_code for page in [*changes, reverse("graph_upload")]} == {403, 404}
