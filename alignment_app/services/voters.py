"""The models that a site admin makes available, their keys, and the test of a connection."""

import base64
import time
from functools import lru_cache
from urllib.parse import urlsplit

from cryptography.fernet import Fernet, InvalidToken
from django.db import transaction
from django.utils.crypto import salted_hmac

from alignment_app.jobs import JobKind, Work, enqueue
from alignment_app.models.jobs import Job, Queue
from alignment_app.models.runs import Run
from alignment_app.models.votes import Voter
from reasoning import llm
from reasoning.errors import KgalignError, ModelError
from reasoning.hub import fetch_model
from reasoning.llm import voter as back_end
from reasoning.llm.address import check_key, check_url
from reasoning.progress import Progress
from reasoning.voting.trial import try_out

TEST_TIMEOUT = 20


def save_voter(voter: Voter, key: str | None = None) -> Voter:
    """With no `key` the stored one is kept, unless the address now leads to another server."""
    if not (voter.url or voter.model):
        raise KgalignError("Give a server's address, or the name of a model to run in the worker.")
    if llm.is_server(voter.model):
        raise KgalignError("That is a server's address, not a model's name.")
    voter.url = voter.url and check_url(voter.url)
    before = Voter.objects.filter(pk=voter.pk).first()
    if key is not None:
        voter.sealed_key = _vault().encrypt(check_key(key).encode()).decode() if key.strip() else ""
    elif before and before.sealed_key and urlsplit(before.url)[:2] != urlsplit(voter.url)[:2]:
        raise KgalignError("The stored key belongs to another server. Enter this server's key, or remove the key.")
    voter.test_passed, voter.test_report = None, ""
    with transaction.atomic():
        if voter.is_default:
            Voter.objects.update(is_default=False)
        voter.save()
    return voter


def delete_voter(voter: Voter) -> None:
    if Run.objects.filter(state__in=Run.ACTIVE, voting__voter=voter.pk).exists():
        raise KgalignError(f"A run is using {voter.name}. Wait for it, or cancel it first.")
    voter.delete()


def voter_for(run: Run) -> Voter:
    """The run's voter as it is set up now, so that a mended key or address counts when voting is resumed."""
    chosen = (run.voting or {}).get("voter")
    voter = Voter(model=llm.DEFAULT_MODEL) if chosen is None else Voter.objects.filter(pk=chosen).first()
    if voter is None:
        raise ModelError("This run's voter has been deleted. Start a new run with another.")
    return voter


def connect(voter: Voter, progress: Progress) -> back_end.Voter:
    """For workers. The last voter is kept, since loading a model costs more than a chunk of ballots."""
    if not voter.url:
        fetch_model(voter.model, progress)
    return _connected(voter.url, voter.model, _key_of(voter), voter.concurrency, voter.timeout)


@lru_cache(1)
def _connected(url: str, model: str, key: str, concurrency: int, timeout: int) -> back_end.Voter:
    return llm.connect(url, model, key, concurrency=concurrency, timeout=timeout)


def check_connection(voter: Voter) -> None:
    """A server is asked at once. A model of our own is loaded by a worker, which reports later."""
    if not voter.url:
        _report(voter.pk, None, "Waiting for a worker to load the model.")
        enqueue("test-voter", title=f"Test the voter {voter.name}", arguments={"voter": voter.pk})
        return
    try:
        timeout = min(voter.timeout, TEST_TIMEOUT)
        _try(voter, llm.connect(voter.url, voter.model, _key_of(voter), timeout=timeout, patient=False))
    except ModelError as error:
        _report(voter.pk, False, str(error))


def _try(voter: Voter, connected: back_end.Voter) -> None:
    started = time.monotonic()
    finding = try_out(connected)
    _report(voter.pk, True, f"{finding} It took {time.monotonic() - started:.1f} s.")


def _report(voter_id: int, passed: bool | None, report: str) -> None:
    Voter.objects.filter(pk=voter_id).update(test_passed=passed, test_report=report)


def _test_in_worker(work: Work) -> None:
    if voter := Voter.objects.filter(pk=work.job.arguments["voter"]).first():
        _try(voter, connect(voter, work.progress))


def _test_ended(job: Job) -> None:
    _report(job.arguments["voter"], False, job.error or "The test was cancelled.")


def _vault() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(salted_hmac("voter keys", "", algorithm="sha256").digest()))


def _key_of(voter: Voter) -> str:
    try:
        return _vault().decrypt(voter.sealed_key).decode() if voter.sealed_key else ""
    except InvalidToken:
        raise ModelError(f"The key of {voter.name} was stored under another secret key. Enter it again.") from None


JOBS = [JobKind("test-voter", Queue.VOTING, _test_in_worker, _test_ended)]
