"""A simulated curator works the real queue, through the services that the pages call."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from django.core.files import File

from alignment_app.jobs.work import attempt
from alignment_app.models.alignments import Alignment
from alignment_app.models.cases import Case
from alignment_app.models.decisions import Decision
from alignment_app.models.runs import Run
from alignment_app.queries.cases import Selection, open_links, select_cases
from alignment_app.queries.decisions import standing_links
from alignment_app.queries.graphs import load_graph
from alignment_app.services.alignments import create_alignment
from alignment_app.services.decisions import decide
from alignment_app.services.runs import start_run
from benchmarks.prepared import stored, user_called
from reasoning.links import Link, Status
from reasoning.pipeline import read_graph, read_links
from reasoning.settings import RetrievalSettings

DECISIONS = 300
Pairs = set[tuple[str, str]]


@dataclass(frozen=True)
class Gain:
    """Wrong and missing links: how many there were, and how many each order of review removes."""

    errors: int
    removed: int
    file_order: float  # expected
    least_confident: int  # by the probability of the likeliest answer, "no counterpart" among the answers
    least_probable: int  # by the probability of the best candidate
    band: list[bool]  # whether each judged link of the run was right


class Reference:
    def __init__(self, pairs: Pairs, complete: bool) -> None:
        self.pairs, self.complete = pairs, complete
        self.partner, self.targets = dict(pairs), {target for _, target in pairs}

    def covers(self, source: str) -> bool:
        return self.complete or source in self.partner

    def judged(self, links: Pairs) -> Pairs:
        return {(source, target) for source, target in links if self.covers(source) or target in self.targets}

    def errors(self, links: Pairs) -> int:
        return len(self.judged(links) ^ self.pairs)

    def removed_without_feedback(self, links: Pairs, sources: Iterable[str]) -> int:
        """Each of these sources is set right, and nothing else moves."""
        seen = set(sources)
        mended = {pair for pair in links if pair[0] not in seen} | {pair for pair in self.pairs if pair[0] in seen}
        return self.errors(links) - self.errors(mended)


def pairs_of(links: Iterable[Link]) -> Pairs:
    return {(link.source_id, link.target_id) for link in links}


def retrieved(folder: Path, encoder: str) -> Run:
    admin = user_called("admin")
    source, target = (stored(read_graph(next(folder.glob(f"{side}.*"))).graph, side) for side in ("source", "target"))
    with (folder / "seeds.tsv.gz").open("rb") as seeds:
        alignment = create_alignment(admin, folder.name, source, target, seeds=File(seeds, "seeds.tsv.gz")).alignment
    run = start_run(alignment, admin, RetrievalSettings(encoder=encoder))
    attempt(run.jobs.get().pk, None)
    run.refresh_from_db()
    if run.state != Run.State.DONE:
        raise RuntimeError(run.error)
    return run


def curate(folder: Path, complete: bool, encoder: str) -> Gain:
    run = retrieved(folder, encoder)
    alignment, ids = Alignment.objects.get(pk=run.alignment_id), load_graph(run.source).ids
    seeds = pairs_of(standing_links(alignment, [Status.SEED]))
    reference = Reference(pairs_of(read_links(folder / "reference.tsv.gz")) - seeds, complete)
    before = pairs_of(open_links(run))
    cases = [case for case in run.cases.exclude(state=Case.State.DECIDED) if reference.covers(ids[case.source])]
    by_confidence = sorted(cases, key=lambda case: (max(case.probability, case.unmatched), case.source))
    by_probability = sorted(cases, key=lambda case: (case.probability, case.source))

    def removed_by(reviewed: list[Case]) -> int:
        return reference.removed_without_feedback(before, (ids[case.source] for case in reviewed))

    for _ in range(min(DECISIONS, len(cases))):
        answer_next(alignment, run, reference, ids)
    after = pairs_of(chain(open_links(run), standing_links(alignment, [Status.CONFIRMED])))
    return Gain(
        errors=reference.errors(before),
        removed=reference.errors(before) - reference.errors(after),
        file_order=removed_by(cases) * min(DECISIONS / len(cases), 1),
        least_confident=removed_by(by_confidence[:DECISIONS]),
        least_probable=removed_by(by_probability[:DECISIONS]),
        band=[pair in reference.pairs for pair in sorted(reference.judged(before))],
    )


def answer_next(alignment: Alignment, run: Run, reference: Reference, ids: list[str]) -> None:
    queues = (
        select_cases(run, Selection(name)).values_list("source", flat=True) for name in ("unresolved", "confident")
    )
    source = next(ids[number] for queue in queues for number in queue if reference.covers(ids[number]))
    target = reference.partner.get(source, "")
    kind = Decision.Kind.CONFIRMED if target else Decision.Kind.NO_COUNTERPART
    decide(alignment, user_called("curator"), kind, source, target)
