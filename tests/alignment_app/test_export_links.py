import csv
import hashlib
import io

import pytest
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.urls import reverse

from alignment_app.cli import main
from alignment_app.forms.links import FORMAT_CHOICES
from alignment_app.models.access import Membership, Role
from alignment_app.models.alignments import Alignment
from alignment_app.models.cases import Claim
from alignment_app.models.exports import Export
from alignment_app.models.runs import Run
from alignment_app.queries import exports
from alignment_app.queries.decisions import numbers_of, standing
from alignment_app.services.batches import record_batch
from alignment_app.services.decisions import decide, undo
from alignment_app.services.exports import create_export, delete_export_files, export_changes
from alignment_app.services.link_imports import import_links
from benchmarks.prepared import user_called
from reasoning.errors import KgalignError
from reasoning.formats.links.writing import FORMATS
from reasoning.links import Link, Status
from reasoning.pipeline import write_links
from tests.alignment_app.api.program import Program
from tests.alignment_app.linking import PAIRS, demo_alignment, table
from tests.alignment_app.reviewing import say, towns

pytestmark = pytest.mark.django_db
SEED, CONFIRMED, AUDITED, REJECTED, LATER = PAIRS[:5]
LINKS = {SEED: "seed", CONFIRMED: "confirmed", AUDITED: "audited"}


@pytest.fixture
def decided():
    alignment, user = demo_alignment()
    rows = [(*pair, status) for pair, status in (LINKS | {REJECTED: "rejected"}).items()]
    import_links(alignment, user, table(*rows), "decisions")
    return alignment, user


def content(export):
    with export.file.open("rb") as file:
        return file.read()


def statuses(export, column="status"):
    rows = csv.DictReader(io.StringIO(content(export).decode()), dialect="excel-tab")
    return {(row["source_id"], row["target_id"]): row[column] for row in rows}


def test_the_page_gives_confirmed_links_and_a_receipt(client, decided):
    alignment, user = decided
    client.force_login(user)
    receipt = client.post(
        reverse("export_new", args=[alignment.pk]), {"suffix": ".tsv", "scope": "confirmed"}, follow=True
    )
    export = Export.objects.get()
    downloaded = client.get(reverse("export_download", args=[alignment.pk, export.pk])).getvalue()
    assert hashlib.sha256(downloaded).hexdigest() in receipt.text
    assert (statuses(export), export.size, export.total) == (LINKS, len(downloaded), 3)
    rows = list(csv.DictReader(io.StringIO(downloaded.decode()), dialect="excel-tab"))
    assert all(row["author"] == "admin" and row["time"] and row["source_name"] for row in rows)


def propose_later(alignment, user):
    alignment.current_run = run = Run.objects.create(
        alignment=alignment, source=alignment.source, target=alignment.target, started_by=user
    )
    source, target = numbers_of(alignment.source_id, LATER)[LATER[0]], numbers_of(alignment.target_id, LATER)[LATER[1]]
    Claim.objects.create(run=run, source=source, target=target, score=2, probability=0.9)


def test_scopes(decided):
    alignment, user = decided
    propose_later(alignment, user)
    found = {scope: statuses(create_export(alignment, user, scope=scope)) for scope in Export.Scope.values}
    assert found == {
        "confirmed": LINKS,
        "seen": {SEED: "seed", CONFIRMED: "confirmed"},
        "all": LINKS | {LATER: "unconfirmed"},
        "rejections": {REJECTED: "rejected"},
    }


def test_a_link_confirmed_during_an_export_is_not_retracted(decided, monkeypatch):
    alignment, user = decided
    propose_later(alignment, user)
    first, open_links = create_export(alignment, user, scope="all"), exports.open_links

    def confirm_first(run):
        decide(alignment, user, "confirmed", *LATER)
        return open_links(run)

    monkeypatch.setattr(exports, "open_links", confirm_first)
    assert statuses(export_changes(first, user)) == {LATER: "confirmed"}


def test_exports_say_how_each_link_was_decided(decided):
    alignment, user = decided
    decide(alignment, user, "confirmed", *LATER)
    record_batch(alignment, user, [Link(*PAIRS[5], Status.CONFIRMED)], "From the list", bulk=True)
    how = dict.fromkeys(LINKS, "by import") | {LATER: "singly", PAIRS[5]: "in bulk"}
    assert statuses(create_export(alignment, user), "decided") == how
    for suffix in ".ttl", ".rdf":
        assert b"decided in bulk" in content(create_export(alignment, user, suffix))
    lines = content(create_export(alignment, user, ".sssom.tsv")).decode().splitlines()
    rows = csv.DictReader((line for line in lines if not line.startswith("#")), dialect="excel-tab")
    reviewers = {row["comment"]: row["reviewer_id"] for row in rows}
    assert reviewers["status: confirmed; decided: in bulk"] == "curator:admin"
    assert reviewers["status: confirmed; decided: by import"] == ""


@pytest.mark.parametrize("suffix", [".tsv", ".sssom.tsv", ".rdf"])
def test_an_export_keeps_its_statuses_when_it_is_imported_as_decisions(decided, suffix):
    alignment, user = decided
    export = create_export(alignment, user, suffix)
    other = Alignment.objects.create(name="other", source=alignment.source, target=alignment.target)
    import_links(other, user, ContentFile(content(export), export.file_name), "decisions")
    assert statuses(create_export(other, user)) == LINKS


@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".xlsx", ".nt", ".ttl", ".sssom.tsv", ".rdf"])
def test_an_export_can_seed_another_alignment(decided, suffix):
    alignment, user = decided
    export = create_export(alignment, user, suffix)
    other = Alignment.objects.create(name="other", source=alignment.source, target=alignment.target)
    assert import_links(other, user, ContentFile(content(export), export.file_name), "seeds").warnings == []
    assert set(standing(other).values_list("source_identifier", "target_identifier")) == set(LINKS)


def test_changes_give_additions_and_retractions(decided):
    alignment, user = decided
    first = create_export(alignment, user, ".ttl")
    undo(standing(alignment).get(kind="confirmed"), user)
    decide(alignment, user, "confirmed", *LATER)
    changes = export_changes(first, user)
    assert statuses(changes) == {LATER: "confirmed", CONFIRMED: "retracted"}
    assert statuses(export_changes(changes, user)) == {}
    additions = export_changes(first, user, ".nt", additions_only=True)
    assert additions.counts == {"confirmed": 1}
    assert statuses(export_changes(additions, user)) == {CONFIRMED: "retracted"}


def test_denials_never_go_out_as_links(decided):
    alignment, user = decided
    with pytest.raises(KgalignError, match="rejections would be read as links"):
        create_export(alignment, user, ".ttl", "rejections")
    with pytest.raises(KgalignError, match="retractions would be read as links"):
        export_changes(create_export(alignment, user), user, ".sssom.tsv")


def test_a_refused_export_leaves_no_receipt(client, decided):
    alignment, user = decided
    client.force_login(user)
    page = client.post(reverse("export_new", args=[alignment.pk]), {"suffix": ".qs", "scope": "confirmed"})
    assert (page.status_code, "Wikidata item" in page.text, Export.objects.count()) == (400, True, 0)


def test_only_admins_import_export_and_download(client, decided):
    alignment, user = decided
    export, record = create_export(alignment, user), alignment.link_imports.get()
    curator = User.objects.create(username="cy")
    other = Alignment.objects.create(name="other", source=alignment.source, target=alignment.target)
    Membership.objects.create(alignment=alignment, user=curator, role=Role.CURATOR)
    Membership.objects.create(alignment=other, user=curator, role=Role.ADMIN)
    client.force_login(curator)
    changes = [("export_new",), ("export_since", export.pk), ("link_import",), ("link_import_undo", record.pk)]
    assert {client.post(reverse(name, args=[alignment.pk, *keys])).status_code for name, *keys in changes} == {403}
    assert client.get(reverse("export_download", args=[alignment.pk, export.pk])).status_code == 403
    assert client.get(reverse("export_download", args=[other.pk, export.pk])).status_code == 404
    assert client.get(reverse("export_detail", args=[alignment.pk, export.pk])).status_code == 200


def test_files_can_be_deleted_with_their_alignment(decided, django_capture_on_commit_callbacks):
    export = create_export(*decided)
    with django_capture_on_commit_callbacks(execute=True):
        delete_export_files(decided[0])
    assert not any(file.storage.exists(file.name) for file in (export.file, export.holdings))


def test_the_page_offers_every_format():
    assert [suffix for suffix, _ in FORMAT_CHOICES] == [format_.suffix for format_ in FORMATS]


def test_each_interface_names_its_own_option_for_a_missing_base(db, client, tmp_path, capsys):
    alignment, admin = towns(), user_called("admin")
    say(alignment, "ada", "confirmed", "bank", "City")
    client.force_login(admin)
    page = client.post(reverse("export_new", args=[alignment.pk]), {"suffix": ".ttl", "scope": "confirmed"})
    assert "“Source base IRI”: https://" in page.text
    refusal = Program(admin).send(f"alignments/{alignment.pk}/exports", 400, suffix=".ttl")
    assert '"source_base": "https://' in refusal["detail"]
    with pytest.raises(KgalignError, match=r'LinkOptions\(source_base="https://'):
        write_links([Link("a", "1")], tmp_path / "links.ttl")
    table = tmp_path / "trees.csv"
    table.write_text("id,name\na,Alder\n")
    assert main(["align", str(table), str(table), "--out", str(tmp_path / "links.ttl")]) == 1
    assert "--source-base https://" in capsys.readouterr().err
