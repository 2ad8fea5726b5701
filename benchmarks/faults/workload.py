"""The imports, runs and votes that go on while processes are killed, and the check of what they stored."""

import random
from collections.abc import Iterator

from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.db.models import Count

from alignment_app.models.graphs import GraphVersion
from alignment_app.models.jobs import Job
from alignment_app.models.runs import Run
from alignment_app.models.votes import Ballot, Vote, Voter
from alignment_app.queries.votes import voting_with
from alignment_app.services.alignments import create_alignment
from alignment_app.services.graphs import add_graph
from alignment_app.services.runs import start_run
from reasoning.settings import RetrievalSettings
from reasoning.voting.settings import Stage, VotingSettings

ROUNDS = 3
TRIPLES_AN_ENTITY = 4
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"

Pair = tuple[GraphVersion, GraphVersion]


def invented_graph(size: int, side: str, random_seed: int) -> bytes:
    """N-Triples. Two sides of one seed state the same facts, but a fifth of the values are each side's own."""
    shared, own = random.Random(random_seed), random.Random(f"{random_seed} {side}")
    ids = [f"<https://{side}.example/{number}>" for number in own.sample(range(size), size)]
    lines = []
    for entity in ids:
        name, year = "".join(shared.choices(SYLLABLES, k=3)).title(), shared.randrange(1000, 2000)
        lines += [
            f'{entity} {LABEL} "{name}" .',
            f'{entity} <https://{side}.example/year> "{own.randrange(1000, 2000) if own.random() < 0.2 else year}" .',
            f"{entity} <https://{side}.example/near> {shared.choice(ids)} .",
            f"{entity} <https://{side}.example/within> {shared.choice(ids)} .",
        ]
    return "\n".join(lines).encode()


class Workload:
    def __init__(self, admin: User, server_url: str) -> None:
        self._admin, self._server_url = admin, server_url
        self._sizes: dict[int, int] = {}
        self._seen_votes: set[int] = set()

    def upload(self, size: int) -> Pair:
        seed = len(self._sizes)
        source, target = (
            add_graph(self._admin, ContentFile(invented_graph(size, side, seed), f"{side}-{seed}.nt"))
            for side in ("source", "target")
        )
        self._sizes |= {source.pk: size, target.pk: size}
        return source, target

    def start(self, pair: Pair, cases: int) -> Run:
        """A run that votes on this many cases. Its model has a new name, so that no answer comes from the cache."""
        name = f"stand-in {Voter.objects.count()}"
        voter = Voter.objects.create(name=name, url=self._server_url, model=name)
        voting = VotingSettings(
            (Stage.ATTRIBUTE,), rounds=ROUNDS, stop_early=False, every_entity=True, exam=False, budget=cases * ROUNDS
        )
        source, target = (GraphVersion.objects.get(pk=version.pk) for version in pair)
        alignment = create_alignment(self._admin, name, source, target).alignment
        return start_run(alignment, self._admin, RetrievalSettings(encoder="none"), voting_with(voter, voting))

    def steps(self, size: int, cases: int) -> Iterator[None]:
        """Each step uploads a pair or starts its run, unless an import or a retrieval is still under way."""
        while True:
            pair = self.upload(size)
            yield from _until_quiet()
            self.start(pair, cases)
            yield from _until_quiet()

    def note_rounds(self) -> None:
        self._seen_votes |= set(Vote.objects.values_list("pk", flat=True))

    def discrepancies(self) -> Iterator[int]:
        """For each thing whose number is known: how many too many there are, or with a minus how many too few."""
        yield -len(self._seen_votes - set(Vote.objects.values_list("pk", flat=True)))
        for version in GraphVersion.objects.all():
            yield version.entities.count() - self._sizes[version.pk]
            yield version.triples.count() - self._sizes[version.pk] * TRIPLES_AN_ENTITY
        for ballot in Ballot.objects.annotate(rounds=Count("votes")).filter(state=Ballot.State.HELD):
            # Two candidates have only two orders, and one has one.
            yield ballot.rounds - min(ROUNDS, len(ballot.candidates))
        for run in Run.objects.all():
            proposed = run.candidates.filter(practice=False)
            yield proposed.count() - proposed.values("source", "target").distinct().count()
            yield proposed.values("source").distinct().count() - self._sizes[run.source_id]
            yield run.cases.count() - self._sizes[run.source_id]
            yield run.ballots.count() - run.ballots.values("source").distinct().count()


def _until_quiet() -> Iterator[None]:
    yield
    while Job.objects.filter(state__in=Job.ACTIVE).exclude(queue="voting").exists():
        yield
