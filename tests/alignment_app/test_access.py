"""Every address, as every kind of user."""

import json
import re
from dataclasses import dataclass
from urllib.parse import quote

import pytest
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse
from django.utils.regex_helper import normalize

from alignment_app.api.endpoints import ENDPOINTS, EndpointView
from alignment_app.jobs import enqueue
from alignment_app.models.access import Membership, Role
from alignment_app.models.graphs import Entity, GraphVersion
from alignment_app.services import accounts, members
from alignment_app.services.alignments import create_alignment
from alignment_app.services.graphs import add_graph
from alignment_app.services.tokens import create_token
from benchmarks.stand_in import stand_in_server
from tests.alignment_app import access_rules as rules
from tests.alignment_app.stored import populate
from tests.alignment_app.working import drain

pytestmark = pytest.mark.django_db

USERS = [None, "stranger", "the-viewer", "the-curator", "the-admin", "admin"]  # in the order of the rules' levels
TO_REACH = rules.by_name(rules.TO_REACH) | rules.by_name(rules.TO_CALL, "API ")
TO_CHANGE = rules.by_name(rules.TO_CHANGE)
QUERY = "?case=0&choose=0&source={version_id}&id={entity_id}"
# For endpoints that check their body before they look for their subject.
BODIES = {"/voting/more": {"requests": 20}, "/verdicts": {"place": 2, "verdict": "right"}}


@dataclass(frozen=True)
class Address:
    name: str
    template: str
    parameters: list
    methods: tuple = ("GET", "POST")

    @property
    def in_api(self):
        return self.name.startswith("API ")

    def least(self, method):
        return max(TO_REACH[self.name], 0 if method == "GET" else TO_CHANGE.get(self.name, 0))

    def path(self, ids):
        if self.name == "password_set" and ids["token"] != "wrong":
            ids = ids | {"token": ids["password_token"]}
        return "/" + self.template % ids + ("" if self.in_api else QUERY.format(**ids))


def addresses(resolver=None, prefix=""):
    for pattern in (resolver or get_resolver()).url_patterns:
        expression = prefix + pattern.pattern.regex.pattern.removeprefix("^")
        if isinstance(pattern, URLResolver):
            yield from addresses(pattern, expression)
        elif issubclass(getattr(pattern.callback, "cls", object), EndpointView):
            for endpoint in (one for one in ENDPOINTS if one.route == str(pattern.pattern)):
                yield Address(f"API {endpoint.handler.__name__}", *normalize(expression)[0], (endpoint.method,))
        else:
            yield Address(pattern.name or pattern.callback.__name__, *normalize(expression)[0])


def client_of(name, **options):
    client = Client(raise_request_exception=False, **options)
    if name:
        client.force_login(User.objects.get(username=name), backend="django.contrib.auth.backends.ModelBackend")
    return client


def bearer_of(name):
    token = create_token(User.objects.get(username=name), "Test") if name else "wrong"
    return client_of(None, headers={"Authorization": f"Bearer {token}"})


def attempt(client, method, path):
    """Whatever the request changes is taken back."""
    cookies = {name: cookie.value for name, cookie in client.cookies.items()}
    body = next((json.dumps(body) for end, body in BODIES.items() if path.endswith(end)), "")
    with transaction.atomic():
        reply = client.generic(method, path, body, "application/json")
        transaction.set_rollback(True)
    client.cookies.load(cookies)
    return reply


def refused(reply):
    return reply.status_code in (401, 403, 404, 405) or reply.get("Location", "").startswith(reverse("login"))


def strangers_alignment():
    """The stranger is no newcomer, but the admin of something else."""
    admin = accounts.first_admin()
    versions = [add_graph(admin, ContentFile(b"id,name\n1,One\n", name)) for name in ("a.csv", "b.csv")]
    drain()
    other = create_alignment(admin, "Other", *(GraphVersion.objects.get(pk=one.pk) for one in versions)).alignment
    members.set_role(other, accounts.add_user("stranger"), Role.ADMIN)
    return other


@pytest.fixture
def ids():
    with stand_in_server() as url:
        ids = populate(url)
        GraphVersion.objects.filter(pk=ids["version_id"]).update(uploaded_by=accounts.user_named("the-admin"))
        newcomer = accounts.add_user("newcomer")
        ids["uidb64"], ids["password_token"] = accounts.password_path(newcomer).split("/")[2:4]
        ids["entity_id"] = quote(Entity.objects.filter(version=ids["version_id"]).earliest("number").identifier)
        ids["job_id"] = enqueue("clear_version", title="A job that can be retried", arguments={"version": 0}).pk
        yield ids | {"user_id": newcomer.pk, "number": 0, "side": "source", "kind": "entity"}


def test_every_address_has_a_rule_and_every_rule_an_address():
    assert {address.name for address in addresses()} == set(TO_REACH) >= set(TO_CHANGE)


def test_every_address_keeps_its_rule(ids):
    other = strangers_alignment()
    clients, forger = [client_of(name) for name in USERS], client_of("admin", enforce_csrf_checks=True)
    bearers, faults = [bearer_of(name) for name in USERS], []
    for address in addresses():
        for callers in [clients, bearers] if address.in_api else [clients]:
            faults += let_in_wrongly(address, ids, callers)
            faults += kept_out_wrongly(address, ids, callers)
        faults += reached_through_another(address, ids, other, clients[rules.SIGNED_IN])
        if address.name in rules.BY_SECRET.split():
            if not refused(attempt(clients[0], "GET", address.path(ids | {"token": "wrong", "secret": "wrong"}))):
                faults.append(f"{address.name} takes a wrong secret")
        elif (method := address.methods[-1]) != "GET" and not refused(attempt(forger, method, address.path(ids))):
            faults.append(f"{address.name} takes a {method} without a CSRF token")
    assert faults == []


def let_in_wrongly(address, ids, clients):
    for method in address.methods:
        for level in range(address.least(method)):
            if not refused(reply := attempt(clients[level], method, address.path(ids))):
                yield f"{method} {address.name} answers {USERS[level]} with {reply.status_code}"


def kept_out_wrongly(address, ids, clients):
    """This also shows that the refusals were not for want of a real id."""
    replies = [attempt(clients[address.least(method)], method, address.path(ids)) for method in address.methods]
    if all(map(refused, replies)) and address.name != "logout":
        yield f"{address.name} refuses those who may reach it"
    for reply in replies:
        if reply.status_code >= 500:
            yield f"{address.name} fails: {reply.exc_info}"
        if "unsafe" in reply.get("Content-Security-Policy", "unsafe"):
            yield f"{address.name} has no strict content security policy"
        if "html" in reply.get("Content-Type", "") and not reply.streaming and INLINE.search(reply.text):
            yield f"{address.name} has an inline script or style, which browsers will refuse"


INLINE = re.compile(r"<script>|<style|<[^<>]* (style|on[a-z]+)=\"")


def reached_through_another(address, ids, other, stranger):
    """One's own alignment or graph in the address, with the id of something in somebody else's."""
    own = {"alignment_id": other.pk, "graph_id": other.source.graph_id}
    if own.keys() & set(address.parameters) and any(p.endswith("_id") for p in set(address.parameters) - own.keys()):
        for method in address.methods:
            if not refused(attempt(stranger, method, address.path(ids | own))):
                yield f"{method} {address.name} reaches into another alignment"


def test_a_removed_member_loses_access_at_once(alignment):
    membership = members.set_role(alignment, accounts.add_user("ada"), Role.ADMIN)
    ada, visitor = client_of("ada"), client_of(None)
    invitation = reverse("invitation", args=[members.invite(alignment, membership.user, Role.ADMIN)])
    pages = [reverse("overview", args=[alignment.pk]), reverse("graph_detail", args=[alignment.source.graph_id])]
    assert [ada.get(page).status_code for page in [*pages, invitation]] == [200] * 3

    client_of("admin").post(reverse("member_change", args=[alignment.pk, membership.pk]), {"remove": ""})
    assert not Membership.objects.filter(user=membership.user).exists()
    assert [ada.get(page).status_code for page in pages] == [404] * 2
    assert visitor.get(invitation).status_code == 404
