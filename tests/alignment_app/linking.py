"""An alignment of the demo's graphs, for the tests of imports, exports and reconciliation."""

from importlib.resources import files
from pathlib import Path

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile

from alignment_app.models.alignments import Alignment
from alignment_app.models.graphs import GraphVersion, KnowledgeGraph
from alignment_app.queries.references import current_reference
from alignment_app.services.graphs import store_graph
from reasoning.formats.graphs import read_graph
from reasoning.formats.links.reading import read_links

DEMO = Path(str(files("alignment_app") / "demo"))
REFERENCE = Path(__file__).parents[1] / "data" / "demo_reference.tsv"
PAIRS = [(link.source_id, link.target_id) for link in read_links(REFERENCE)]


def demo_alignment():
    """Returns it with its admin."""
    user, _ = User.objects.get_or_create(username="admin", defaults={"is_staff": True})
    versions = []
    for side, name in (("source", "Atlas des Brumes"), ("target", "Misty Isles gazetteer")):
        versions.append(GraphVersion.objects.create(graph=KnowledgeGraph.objects.create(name=name), uploaded_by=user))
        store_graph(versions[-1], read_graph(DEMO / f"{side}.ttl").graph)
    return Alignment.objects.create(name="Misty Isles", source=versions[0], target=versions[1]), user


def reference_pairs(alignment):
    return list(current_reference(alignment).reference_links.values_list("source_identifier", "target_identifier"))


def table(*rows, name="links.tsv"):
    lines = ["source_id\ttarget_id\tstatus", *("\t".join(row) for row in rows)]
    return SimpleUploadedFile(name, "\n".join(lines).encode())
