"""A small installation with something in every corner. `python -m tests.alignment_app.stored` keeps one for good.

Django is imported inside the functions, so that `Site.call` can be given them by a process that has not started it.
"""

import hashlib
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from benchmarks.site import Site
from benchmarks.stand_in import stand_in_server

FOLDER = Path(__file__).parents[1] / "data" / "stored"
VOTER_KEY = "not-a-real-key"


def populate(server_url):
    """Takes the demo pair through every step. Returns the ids and secrets that addresses are made of."""
    from alignment_app.models.access import Role
    from alignment_app.services import accounts, members, reconciliation, tokens

    admin = accounts.first_admin()
    alignment, ids = _aligned(admin, server_url)
    for role in Role:
        ids["membership_id"] = members.set_role(alignment, accounts.add_user(f"the-{role}"), role).pk
    ids["secret"] = members.invite(alignment, admin, Role.VIEWER)
    ids["invitation_id"] = alignment.invitations.get().pk
    ids["token"] = reconciliation.open_graph(alignment.source.graph, admin, "OpenRefine")
    ids["token_id"] = alignment.source.graph.reconciliation_tokens.get().pk
    tokens.create_token(admin, "A script")
    return ids | _reviewed(alignment, accounts.user_named("the-curator"), admin)


def _aligned(admin, server_url):
    from django.core.files.base import ContentFile

    from alignment_app.models.graphs import Comparison
    from alignment_app.models.votes import Voter
    from alignment_app.queries.votes import voting_with
    from alignment_app.services import alignments, graphs, runs, voters
    from reasoning.voting.settings import VotingSettings
    from tests.alignment_app.conftest import NO_ENCODER, demo_file
    from tests.alignment_app.working import drain

    source, target = (graphs.add_graph(admin, demo_file(name)) for name in ("source.ttl", "target.ttl"))
    revised = demo_file("source.ttl").read() + b'\n<https://example.org/new> <https://example.org/name> "Nouveau" .'
    later = graphs.add_version(admin, source.graph, ContentFile(revised, "revised.ttl"))
    drain()
    source.refresh_from_db()
    target.refresh_from_db()
    alignment = alignments.create_alignment(admin, "Îles", source, target, seeds=demo_file("seeds.tsv")).alignment
    voter = voters.save_voter(Voter(name="Stand-in", url=server_url, model="stand-in"), VOTER_KEY)
    voting = voting_with(voter, VotingSettings(budget=20, exam=False, every_entity=True))
    run = runs.start_run(alignment, admin, NO_ENCODER, voting)
    drain()
    alignment.refresh_from_db()
    return alignment, {
        "alignment_id": alignment.pk,
        "graph_id": source.graph_id,
        "version_id": later.pk,
        "comparison_id": Comparison.objects.get().pk,
        "voter_id": voter.pk,
        "run_id": run.pk,
    }


def _reviewed(alignment, curator, admin):
    from alignment_app.models.votes import Vote
    from alignment_app.queries.cases import open_links
    from alignment_app.queries.references import link_imports
    from alignment_app.services import audits, batches, decisions, exports
    from reasoning.links import Link, Status

    links = [(link.source_id, link.target_id) for link in open_links(alignment.current_run)]
    confirmed = decisions.decide(alignment, curator, "confirmed", *links[0], note="Même île, 同じ島").decision
    decisions.decide(alignment, curator, "rejected", *links[1])
    decisions.decide(alignment, curator, "no counterpart", links[2][0])
    decisions.undo(decisions.decide(alignment, curator, "confirmed", *links[3]).decision, curator)
    bulk = [Link(*pair, status=Status.CONFIRMED) for pair in links[4:9]]
    batch = batches.record_batch(alignment, curator, bulk, "Five at once", bulk=True)
    audit = audits.start_audit(alignment, curator, 0.5, 1, 2)
    audits.judge(audit, curator, 1, "right")
    made = [exports.create_export(alignment, admin, *kind) for kind in ([".tsv"], [".nt"], [".csv", "all"])]
    return {
        "decision_id": confirmed.pk,
        "batch_id": batch.pk,
        "audit_id": audit.pk,
        "export_id": made[0].pk,
        "import_id": link_imports(alignment).get().pk,
        "vote_id": Vote.objects.earliest("pk").pk,
    }


def contents():
    """Every row, every stored file's digest and the secret key, as they compare between databases."""
    from django.apps import apps
    from django.conf import settings

    tables = {
        model._meta.label: [[bytes(v) if isinstance(v, memoryview) else v for v in row] for row in rows]
        for model in apps.get_models()
        for rows in [model.objects.order_by("pk").values_list()]
    }
    stored = (path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file())
    files = {str(path.relative_to(settings.MEDIA_ROOT)): hashlib.sha256(path.read_bytes()).digest() for path in stored}
    return tables | {"files": files, "key": settings.SECRET_KEY}


def exports_then_and_now():
    """The text of each stored export, and of the same export made again."""
    from alignment_app.models.exports import Export
    from alignment_app.services.exports import create_export

    earlier = list(Export.objects.order_by("pk"))
    again = [create_export(export.alignment, export.author, export.suffix, export.scope) for export in earlier]
    return [[export.file.read().decode() for export in made] for made in (earlier, again)]


def main():
    path = FOLDER / f"{version('kgalign')}.zip"
    FOLDER.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as folder,
        stand_in_server() as url,
        Site(Path(folder), KGALIGN_SECRET_KEY="for the stored test data only") as site,
    ):
        site.command("user", "add", "admin", "--admin")
        site.call(populate, url)
        written = site.command("backup", path)
    print(written.stdout or written.stderr.splitlines()[-1])
    return written.returncode


if __name__ == "__main__":
    sys.exit(main())
