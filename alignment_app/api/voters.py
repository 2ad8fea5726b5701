"""Setting up the models that vote."""

from typing import Any

from django.forms import model_to_dict
from django.shortcuts import get_object_or_404

from alignment_app.api.endpoints import SITE_ADMIN, Call, endpoint
from alignment_app.api.paging import PAGING, page_of, page_shape
from alignment_app.api.shapes import checked, fields_of, flag, shape, text, whole
from alignment_app.forms.voters import VoterForm
from alignment_app.models.votes import Voter
from alignment_app.services import voters

VOTER_AT = "voters/<int:voter_id>"

VOTER = shape(
    "VoterSetUp",
    id=whole(),
    name=text(),
    url=text(help_text="Empty for a model that runs in the worker."),
    model=text(),
    has_key=flag("sealed_key"),
    concurrency=whole(),
    timeout=whole(),
    is_default=flag(),
    test_passed=flag(allow_null=True, help_text="Null before a test, and during one."),
    test_report=text(),
)
CHANGES = shape("VoterChanges", **fields_of(VoterForm, optional=True))
NEW_VOTER = shape("NewVoter", CHANGES, name=fields_of(VoterForm)["name"])


def _saved(voter: Voter, changes: dict[str, Any]) -> Voter:
    form = checked(VoterForm(model_to_dict(voter) | changes, instance=voter))
    return voters.save_voter(form.save(commit=False), form.new_key)


@endpoint("GET voters", SITE_ADMIN, page_shape(VOTER), query=PAGING)
def list_site_voters(call: Call) -> Any:
    """List the voters with their settings, but not their keys."""
    return page_of(Voter.objects.order_by("pk"), call.query)


@endpoint("POST voters", SITE_ADMIN, VOTER, body=NEW_VOTER, status=201)
def add_voter(call: Call) -> Any:
    """Add a voter, without testing it."""
    return _saved(Voter(), call.body)


@endpoint(f"GET {VOTER_AT}", SITE_ADMIN, VOTER)
def get_voter(call: Call, voter_id: int) -> Any:
    """Get a voter, with the result of its last test."""
    return get_object_or_404(Voter, pk=voter_id)


@endpoint(f"PATCH {VOTER_AT}", SITE_ADMIN, VOTER, body=CHANGES)
def change_voter(call: Call, voter_id: int) -> Any:
    """Change a voter.

    A stored key never goes to another server: with a new address, send `key` or `remove_key`.
    """
    return _saved(get_voter(call, voter_id), call.body)


@endpoint(f"DELETE {VOTER_AT}", SITE_ADMIN, status=204)
def delete_voter(call: Call, voter_id: int) -> None:
    """Delete a voter that no run is using."""
    voters.delete_voter(get_voter(call, voter_id))


@endpoint(f"POST {VOTER_AT}/test", SITE_ADMIN, VOTER)
def try_voter(call: Call, voter_id: int) -> Any:
    """Ask a voter one easy question.

    A server is asked at once. For a model in the worker, get the voter until `test_passed` is no longer null.
    """
    voters.check_connection(get_voter(call, voter_id))
    return get_voter(call, voter_id)
