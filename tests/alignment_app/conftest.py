"""The demo pair in the database, taken there by the real services."""

from importlib.resources import files

import pytest
from django.contrib.auth.models import User
from django.core.files.base import ContentFile

from alignment_app.services.alignments import create_alignment
from alignment_app.services.graphs import add_graph
from alignment_app.services.runs import start_run
from reasoning.settings import RetrievalSettings
from tests.alignment_app.working import drain

NO_ENCODER = RetrievalSettings(encoder="none")


def demo_file(name):
    return ContentFile((files("alignment_app") / "demo" / name).read_bytes(), name=name)


@pytest.fixture
def admin(db):
    return User.objects.create(username="admin", is_staff=True)


@pytest.fixture
def admin_client(client, admin):
    client.force_login(admin, backend="django.contrib.auth.backends.ModelBackend")
    return client


@pytest.fixture
def alignment(admin):
    """With its seeds, and no run."""
    source, target = add_graph(admin, demo_file("source.ttl")), add_graph(admin, demo_file("target.ttl"))
    drain()
    source.refresh_from_db()
    target.refresh_from_db()
    return create_alignment(admin, "Islands", source, target, seeds=demo_file("seeds.tsv")).alignment


@pytest.fixture
def run(alignment, admin):
    """A finished run without any model, which is under review."""
    started = start_run(alignment, admin, NO_ENCODER)
    drain()
    alignment.refresh_from_db()
    started.refresh_from_db()
    return started
