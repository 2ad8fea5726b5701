"""A run's voting through the real jobs, against a scripted server."""

import io
import json
import re
from dataclasses import asdict

import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from alignment_app import jobs
from alignment_app.models.access import Role
from alignment_app.models.cases import Case
from alignment_app.models.decisions import Decision
from alignment_app.models.jobs import Job
from alignment_app.models.runs import Run
from alignment_app.models.votes import Ballot, Vote, Voter
from alignment_app.queries.runs import load_problem, load_retrieval
from alignment_app.queries.votes import voted_candidates, votes_of, voting_report, voting_with
from alignment_app.services import ballots
from alignment_app.services.decisions import decide
from alignment_app.services.members import set_role
from alignment_app.services.runs import cancel_run, start_run
from alignment_app.services.voters import save_voter
from alignment_app.services.voting import add_voting, ask_for_more, resume_voting
from benchmarks.simulated import SimulatedVoter, knowing
from reasoning import llm
from reasoning.errors import KgalignError
from reasoning.llm import server as back_end
from reasoning.voting.election import vote
from reasoning.voting.record import write_votes
from reasoning.voting.settings import VotingSettings
from tests.alignment_app.conftest import NO_ENCODER
from tests.alignment_app.working import drain
from tests.reasoning.llm.scripted import HANG_UP, prompt_of, refuses, says, scripted

SMALL = VotingSettings(budget=60)


@pytest.fixture
def server(monkeypatch, settings, tmp_path):
    monkeypatch.setattr(back_end, "PAUSES", (0.001,))
    settings.CACHE_DIR = tmp_path
    with scripted(lambda body: says("A", usage={"prompt_tokens": 10, "completion_tokens": 1})) as server:
        yield server


@pytest.fixture
def voter(db, server):
    return save_voter(Voter(name="Scripted", url=server.url, concurrency=2))


def put_to_vote(run, voter, settings=SMALL):
    add_voting(run, voting_with(voter, settings))
    return finished(run)


def finished(run):
    drain()
    run.refresh_from_db()
    return voting_report(run)


def url_of(name, run):
    return reverse(name, args=[run.alignment_id, run.pk])


def test_a_run_is_voted_on_after_retrieval_within_its_budget(alignment, admin, voter, server, admin_client):
    run = start_run(alignment, admin, NO_ENCODER, voting_with(voter, SMALL))
    report = finished(run)
    assert run.state == Run.State.DONE
    assert 52 < report.rounds <= 60
    assert (report.requests, report.tokens) == (len(server.requests), 11 * len(server.requests))
    assert run.cases.filter(vote=Case.Vote.SPLIT).count() == report.unresolved > 0
    assert not run.claims.exclude(from_votes=0).exists()
    assert any(stored.shown for stored in votes_of(run))
    assert "move no link" in admin_client.get(url_of("run_voting", run)).text


def test_workers_and_the_command_line_reach_the_same_votes_and_scores(run, voter, server, admin_client):
    problem, retrieval, voting = load_problem(run), load_retrieval(run), VotingSettings(budget=450, rounds=3)
    answers = {}
    plain = vote(problem, retrieval, voting, knowing_voter(problem, retrieval, answers))
    server.script = lambda body: says(answers[prompt_of(body)])
    report = put_to_vote(run, voter, voting)
    assert asdict(report.exam) == asdict(plain.exam)
    assert report.exam.passed
    after = plain.candidates
    assert voted_candidates(run, retrieval.candidates).score.tolist() == pytest.approx(after.score.tolist())
    claims = {(claim.source, claim.target): claim for claim in run.claims.all()}
    live = [claims[pair] for pair in zip(after.source.tolist(), after.target.tolist(), strict=True)]
    assert [claim.score + claim.from_votes for claim in live] == pytest.approx(after.score.tolist(), abs=1e-4)
    assert any(claim.from_votes for claim in live)
    file = io.StringIO()
    write_votes(file, problem, plain.rounds)
    downloaded = b"".join(admin_client.get(url_of("votes_download", run))).decode()
    assert sorted(downloaded.splitlines()) == sorted(file.getvalue().splitlines())
    assert json.loads(downloaded.splitlines()[0])["model"] == "scripted"


def knowing_voter(problem, retrieval, answers):
    """Holds the seeds and the selector's links to be true, and notes each prompt's answer."""
    linked = retrieval.candidates.take(retrieval.candidates.linked)
    links = [
        *map(tuple, problem.known.confirmed.tolist()),
        *zip(linked.source.tolist(), linked.target.tolist(), strict=True),
    ]
    habit = knowing(links, 1.0)
    voter = SimulatedVoter("scripted", lambda question: answers.setdefault(question.prompt, habit(question)))
    voter.measure = lambda prompt: len(prompt.encode()) // 3
    return voter


def test_a_dead_server_fails_its_cases_and_a_retry_pays_only_for_what_is_missing(
    run, voter, server, admin_client, settings
):
    server.script = lambda body: says("A") if len(server.requests) <= 7 else HANG_UP
    report = put_to_vote(run, voter)
    assert run.state == Run.State.FAILED
    assert run.cases.filter(vote=Case.Vote.FAILED).count() == report.failed > 0
    page = admin_client.get(url_of("run_voting", run)).text
    assert "could not be reached" in page
    assert "Retry failed cases" in page
    paid = set(votes_of(run).values_list("prompt", flat=True))
    assert paid
    settings.CACHE_DIR /= "emptied"
    ballots._station.cache_clear()
    server.requests.clear()
    server.script = lambda body: says("A")
    admin_client.post(url_of("voting_resume", run))
    report = finished(run)
    assert (run.state, run.error, report.failed) == (Run.State.DONE, "", 0)
    assert not paid & set(map(prompt_of, server.requests))
    assert not run.cases.filter(vote=Case.Vote.FAILED).exists()


def test_a_failing_case_stops_no_other_and_the_budget_keeps_room_for_its_retry(run, voter, server):
    def script(body):
        source = re.search('Source: ("[^"]*)', prompt_of(body))[1]
        return refuses(500) if source == cursed.setdefault("name", source) else says("A")

    cursed, server.script = {}, script
    report = put_to_vote(run, voter)
    assert run.state == Run.State.DONE
    assert report.failed
    server.script = lambda body: says("A")
    resume_voting(run)
    retried = finished(run)
    assert retried.voted >= report.voted + report.failed > report.failed
    assert retried.rounds <= SMALL.budget


def test_a_wrong_key_can_be_mended_and_the_job_retried(run, voter, server):
    server.script = lambda body: says("A") if "Bearer right" in server.keys else refuses(401)
    assert put_to_vote(run, voter).rounds == 0
    assert "refused the key" in run.error
    save_voter(voter, "right")
    jobs.retry(run.jobs.get(kind="vote"))
    report = finished(run)
    assert (run.state, report.failed, report.rounds > 0) == (Run.State.DONE, 0, True)


def test_a_cancelled_vote_keeps_its_rounds_and_can_be_resumed(run, voter, monkeypatch):
    progress = jobs.Work.progress

    def cancel_midway(work, *report):
        if Vote.objects.count() == 4:
            cancel_run(run)
        progress(work, *report)

    with monkeypatch.context() as patch:
        patch.setattr(jobs.Work, "progress", cancel_midway)
        assert put_to_vote(run, voter).rounds == 4
    assert run.state == Run.State.CANCELLED
    assert not run.ballots.filter(state=Ballot.State.TAKEN).exists()
    assert not run.jobs.filter(state__in=Job.ACTIVE).exists()
    resume_voting(run)
    assert finished(run).voted
    assert run.state == Run.State.DONE


def test_more_votes_go_to_further_cases_and_pass_over_decided_ones(run, voter, admin, admin_client):
    before = put_to_vote(run, voter)
    upcoming = run.ballots.filter(state=Ballot.State.PLANNED).order_by("position").first()
    decide(run.alignment, admin, Decision.Kind.NO_COUNTERPART, load_problem(run).source.ids[upcoming.source])
    for _ in range(2):
        admin_client.post(url_of("voting_more", run), {"requests": 40})
    after = finished(run)
    assert before.rounds + 32 < after.rounds <= before.rounds + 40
    assert after.voted > before.voted
    assert not upcoming.votes.exists()


def test_another_model_may_not_vote_under_the_first_one_s_exam(run, voter):
    before = put_to_vote(run, voter)
    voter.model = "another"
    save_voter(voter)
    ask_for_more(run, 20)
    assert finished(run).rounds == before.rounds
    assert "start a new run" in run.error


def test_only_the_run_under_review_is_voted_on(run, voter, admin):
    start_run(run.alignment, admin, NO_ENCODER)
    drain()
    with pytest.raises(KgalignError, match="under review"):
        add_voting(run, voting_with(voter, SMALL))


def test_the_form_tells_what_to_expect_and_starts_voting(run, voter, admin_client):
    def estimate(**fields):
        given = {f"voting-{name}": value for name, value in fields.items()}
        return admin_client.get(reverse("voting_estimate", args=[run.alignment_id]), given).text

    assert "At most 600 requests" in estimate()
    assert "At most 6,000 requests" in estimate(voter=voter.pk)
    assert f"About {7 * run.source.entity_count} requests" in estimate(preset="paper")
    assert "Nobody can get 4 votes in 3 rounds" in estimate(rounds=3, threshold=4)
    assert llm.DEFAULT_MODEL in admin_client.get(url_of("run_voting", run)).text
    fields = {"voting-voter": voter.pk, "voting-budget": 20, "voting-stages": "knowledge"}
    admin_client.post(url_of("voting_start", run), fields)
    assert finished(run).voter_name == "Scripted"
    assert set(votes_of(run).values_list("stage", flat=True)) == {"knowledge"}


def test_a_curator_may_look_but_not_spend(run, client):
    curator = User.objects.create(username="ada")
    set_role(run.alignment, curator, Role.CURATOR)
    client.force_login(curator, backend="django.contrib.auth.backends.ModelBackend")
    assert client.get(url_of("run_voting", run)).status_code == 200
    for name in ("voting_start", "voting_resume", "voting_more", "votes_download"):
        assert client.post(url_of(name, run)).status_code == 403
    assert client.get(reverse("voter_list")).status_code == 403
