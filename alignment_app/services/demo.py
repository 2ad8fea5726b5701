"""The demo: two small graphs of an invented archipelago, taken through the same steps as any upload."""

from importlib.resources import files

from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.db import transaction

from alignment_app.jobs.work import attempt
from alignment_app.models.alignments import Alignment
from alignment_app.models.graphs import GraphVersion
from alignment_app.queries.votes import default_voting
from alignment_app.services.alignments import create_alignment
from alignment_app.services.graphs import add_graph
from alignment_app.services.runs import start_run


@transaction.atomic
def load_demo(admin: User) -> Alignment:
    """Read both graphs and the seeds, and queue a run with the default settings."""
    source, target = _graph(admin, "source.ttl", "Demo, in French"), _graph(admin, "target.ttl", "Demo, in English")
    alignment = create_alignment(admin, "Demo: French to English", source, target, seeds=_file("seeds.tsv")).alignment
    start_run(alignment, admin, voting=default_voting())
    return alignment


def _file(name: str) -> ContentFile[bytes]:
    return ContentFile((files("alignment_app") / "demo" / name).read_bytes(), name=name)


def _graph(admin: User, file_name: str, name: str) -> GraphVersion:
    version = add_graph(admin, _file(file_name), name)
    attempt(version.jobs.get().pk, None)  # here and now: the files are small, and no worker has started yet
    version.refresh_from_db()
    return version
