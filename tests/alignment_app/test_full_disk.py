"""SQLite's limit on its own size gives the error of a full disk."""

from contextlib import contextmanager

import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.test import Client
from django.urls import reverse

from alignment_app.models.graphs import Entity, Triple
from alignment_app.outages import FULL_DISK
from alignment_app.services.graphs import add_graph
from benchmarks.faults.workload import invented_graph
from tests.alignment_app.working import drain

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL has no such limit"),
]


@contextmanager
def room_for(pages):
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        (used,) = cursor.execute("PRAGMA page_count").fetchone()
        cursor.execute(f"PRAGMA max_page_count={used + pages}")
    try:
        yield
    finally:
        connection.close()


def test_an_import_that_fills_the_disk_says_so_and_leaves_no_rows(admin):
    version = add_graph(admin, ContentFile(invented_graph(6000, "source", 0), "large.nt"))
    with room_for(400):
        drain("import_graph")
        assert Entity.objects.exists()
        drain()
    version.refresh_from_db()
    assert (version.state, version.error) == ("failed", FULL_DISK)
    assert not Entity.objects.exists()
    assert not Triple.objects.exists()


def test_a_page_that_cannot_save_says_why(admin):
    client = Client(raise_request_exception=False, headers={"Accept": "text/html"})
    client.force_login(admin, backend="django.contrib.auth.backends.ModelBackend")
    with room_for(0):
        replies = (client.post(reverse("user_list"), {"name": f"{number:0150}"}) for number in range(100))
        failure = next(reply for reply in replies if reply.status_code != 200)
    assert (failure.status_code, FULL_DISK in failure.text) == (503, True)
