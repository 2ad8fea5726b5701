"""Schemathesis sends what the schema allows and what it does not, inside this process. No worker takes the jobs."""

import os
from io import StringIO

import pytest
import schemathesis
from django.contrib.auth.models import User
from django.core.management import call_command
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from alignment_app.models.jobs import Job
from alignment_app.services.tokens import create_token
from benchmarks.stand_in import stand_in_server
from tests.alignment_app.stored import populate

EXAMPLES = int(os.environ.get("KGALIGN_FUZZ_EXAMPLES") or 4)
CHECKS = [not_a_server_error, response_schema_conformance, content_type_conformance]


def test_the_schema_is_valid_openapi():
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=StringIO())


@pytest.fixture
def kept_connection(db):
    """A real request would close the connection that holds the test's transaction."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.fixture
def ids(kept_connection):
    """The stand-in stays up, as the one server that is ever asked: made-up voters are rolled back untested."""
    with stand_in_server() as url:
        ids = populate(url)
        yield ids | {"number": 0, "user_id": User.objects.latest("pk").pk, "job_id": Job.objects.latest("pk").pk}


def test_no_request_causes_a_server_error_or_an_undeclared_reply(ids):
    headers = {"Authorization": f"Bearer {create_token(User.objects.get(username='admin'), 'fuzzing')}"}
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema", get_wsgi_application(), headers=headers)
    operations, succeeded = [result.ok() for result in schema.get_all_operations()], set()
    for operation in operations:
        for mode in schemathesis.GenerationMode:
            if mode.is_positive or operation.body or operation.query:
                succeeded |= {operation.label for status in fuzz(operation, mode, ids, headers) if status < 300}
    assert len(succeeded) > len(operations) / 2  # so the requests did get past the door


def fuzz(operation, mode, ids, headers):
    """With real ids in the address, since made-up ones only ever get 404."""
    statuses = []

    @settings(
        max_examples=EXAMPLES,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(operation.as_strategy(mode, path_parameters={p.name: ids[p.name] for p in operation.path_parameters}))
    def send(case):
        with transaction.atomic():
            reply = case.call(headers=headers)
            transaction.set_rollback(True)
        case.validate_response(reply, checks=CHECKS)
        statuses.append(reply.status_code)

    send()
    return statuses
