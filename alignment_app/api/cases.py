"""The cases of the run under review, with their triples and votes."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.shortcuts import get_object_or_404

from alignment_app.api.decisions import DECISION
from alignment_app.api.endpoints import ALIGNMENT, Call, endpoint
from alignment_app.api.graphs import ENTITY, NAMED, TRIPLE, as_triple, described
from alignment_app.api.paging import PAGING, page_of, page_shape
from alignment_app.api.shapes import choice, flag, real, record, shape, text, texts, whole
from alignment_app.models.access import Role
from alignment_app.models.cases import Case
from alignment_app.models.graphs import Entity, GraphVersion
from alignment_app.models.runs import Run
from alignment_app.models.votes import Vote
from alignment_app.queries.case_screen import Focus, Option, case_screen, channel_evidence
from alignment_app.queries.cases import QUEUES, SORTS, Selection, cases_for
from alignment_app.queries.entities import facts
from alignment_app.queries.graphs import entities_by_number
from reasoning.voting.settings import Stage

TRIPLES = 100  # of an entity, in each direction

CASE = shape(
    "Case",
    source=NAMED(),
    state=choice(Case.State),
    target=NAMED(allow_null=True, help_text="The decided partner, or else the most probable candidate."),
    probability=real(),
    priority=real(help_text="The errors that an answer is expected to remove."),
    remarks=texts(),
)
WITH_TRIPLES = shape(
    "EntityWithTriples",
    ENTITY,
    triples=TRIPLE(many=True),
    more_triples=flag(help_text=f"It has over {TRIPLES} in one direction. The graph's own endpoint lists them all."),
)
CANDIDATE = shape(
    "Candidate",
    target=WITH_TRIPLES(),
    probability=real(allow_null=True, help_text="Null for a target that a curator found by search."),
    evidence=record(help_text="Each channel's agreement from 0 to 1; null where it has nothing to say."),
    verdict=text(help_text="The kind of the decision on this pair, if there is one."),
    rival=NAMED(allow_null=True, help_text="The target's strongest other claimant."),
)
SHOWN = shape(
    "ShownTriple",
    of_source=flag(),
    entity=text(),
    predicate=text(),
    incoming=flag(),
    text=text(),
    identifiability=real(),
)
ROUND = shape(
    "Round",
    stage=choice(Stage),
    round=whole(),
    order=texts(help_text="The targets' ids as the model saw them."),
    triples=SHOWN(many=True),
    prompt=text(),
    answer=text(),
    pick=text(allow_null=True, help_text="A target's id. Null for none of them, and for an abstention."),
    picked_none=flag(),
    model=text(),
)
FULL_CASE = shape(
    "FullCase",
    CASE,
    source=WITH_TRIPLES(),
    reason=text(help_text="Why the case is here."),
    seen=whole(help_text="Send it with a decision, to be told if somebody else has spoken since."),
    candidates=CANDIDATE(many=True),
    rounds=ROUND(many=True),
    history=DECISION(many=True),
)
SELECTION = shape(
    "Selection",
    PAGING,
    queue=choice(QUEUES, default="unresolved"),
    sort=choice(SORTS, required=False),
    text=text(required=False, max_length=200, help_text="Part of the source's or the target's name or id."),
    least=real(required=False, min_value=0, max_value=1, help_text="The lowest probability."),
    most=real(required=False, min_value=0, max_value=1),
)


@endpoint(f"GET {ALIGNMENT}/cases", Role.VIEWER, page_shape(CASE), query=SELECTION)
def list_cases(call: Call) -> Any:
    """List a queue's cases.

    Decisions change the priority and probability of other cases. To see each case once while deciding, sort by name.
    """
    if (run := call.alignment.current_run) is None:
        return {"next": None, "results": []}
    selection = Selection(**{name: value for name, value in call.query.items() if name not in PAGING().fields})
    return page_of(cases_for(call.user, run, selection), call.query, lambda cases: _summaries(run, cases))


@endpoint(f"GET {ALIGNMENT}/cases/<int:number>", Role.VIEWER, FULL_CASE)
def get_case(call: Call, number: int) -> Any:
    """Get one case, by its source's number, with its candidates, triples and every round."""
    case = get_object_or_404(Case, run__pk=call.alignment.current_run_id, source=number)
    run, screen = case.run, case_screen(call.alignment, case.run, case, call.user, Focus())
    (summary,) = _summaries(run, [case])
    return summary | {
        "source": _with_triples(run.source, summary["source"]),
        "reason": screen.reason,
        "seen": screen.seen,
        "candidates": _candidates(run, case, screen.options),
        "rounds": _rounds(run, summary["source"]),
        "history": [entry.decision for entry in screen.entries],
    }


def _summaries(run: Run, cases: Sequence[Case]) -> list[dict[str, Any]]:
    sources = entities_by_number(run.source_id, (case.source for case in cases))
    targets = entities_by_number(run.target_id, (case.target for case in cases if case.target is not None))
    return [
        {name: getattr(case, name) for name in ("state", "probability", "priority", "remarks")}
        | {"source": sources[case.source], "target": None if case.target is None else targets[case.target]}
        for case in cases
    ]


def _with_triples(version: GraphVersion, entity: Entity) -> dict[str, Any]:
    triples, more = [], False
    for incoming, end in ((False, "subject"), (True, "object")):
        rows = list(version.triples.filter(**{end: entity.number}).order_by("pk")[: TRIPLES + 1])
        triples += [as_triple(fact, incoming=incoming) for fact in facts(version, rows[:TRIPLES], incoming=incoming)]
        more |= len(rows) > TRIPLES
    return described(version, entity) | {"triples": triples, "more_triples": more}


def _candidates(run: Run, case: Case, options: Sequence[Option]) -> list[dict[str, Any]]:
    numbers = [option.entity.number for option in options]
    targets, channels = entities_by_number(run.target_id, numbers), channel_evidence(run, case.source, numbers)
    return [
        {
            "target": _with_triples(run.target, targets[option.entity.number]),
            "probability": option.probability,
            "evidence": {channel: agreements[place] for channel, agreements in channels},
            "verdict": option.verdict,
            "rival": option.rival.source if option.rival else None,
        }
        for place, option in enumerate(options)
    ]


def _rounds(run: Run, source: Entity) -> list[dict[str, Any]]:
    held = Vote.objects.filter(ballot__run=run, ballot__source=source.number, ballot__answer=None)
    votes = list(held.order_by("ballot", "stage", "number"))  # a server's rounds are stored as they arrive
    shown = entities_by_number(run.target_id, (number for vote in votes for number in vote.order))
    ids = {number: entity.identifier for number, entity in shown.items()}
    return [_round(run, vote, source, ids) for vote in votes]


def _round(run: Run, vote: Vote, source: Entity, ids: Mapping[int, str]) -> dict[str, Any]:
    triples = [
        triple._asdict()
        | {
            "entity": source.identifier if triple.of_source else ids[triple.entity],
            "predicate": (run.source if triple.of_source else run.target).predicates[triple.predicate][0],
        }
        for triple in vote.shown
    ]
    said = {name: getattr(vote, name) for name in ("stage", "prompt", "answer", "picked_none", "model")}
    pick = None if vote.pick is None else ids.get(vote.pick)
    return said | {"round": vote.number, "order": [ids[n] for n in vote.order], "pick": pick, "triples": triples}
