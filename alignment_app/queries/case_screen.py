"""All that the review screen shows of one case."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from django.contrib.auth.models import User
from django.db.models import QuerySet

from alignment_app.models.alignments import Alignment
from alignment_app.models.cases import Case, Claim
from alignment_app.models.decisions import Decision
from alignment_app.models.runs import Candidate, Run
from alignment_app.models.votes import Election, Vote
from alignment_app.queries.comparison import ALL_TRIPLES, TRIPLES, Comparison, Named, compare, named, titled
from alignment_app.queries.decisions import Position, history, numbers_of
from reasoning.review.outlook import CONTESTED, LINKED
from reasoning.review.rivals import NEGLIGIBLE_BID
from reasoning.settings import Cardinality
from reasoning.voting.ballots import NONE_OF_THESE, ShownTriple

COLUMNS = 3  # candidates that are compared at once
PLAUSIBLE = 0.2  # the probability from which a candidate may be confirmed without being picked first
STRONG_BID = 9  # the odds from which a source that lost its best fit is said to be a possible duplicate
Kind = Decision.Kind


@dataclass(frozen=True)
class Rival:
    source: Named
    probability: float
    confirmed: bool


@dataclass(frozen=True)
class Option:
    """A target that the curator may choose."""

    place: int  # from 1
    entity: Named
    probability: float | None  # None for one that the run did not propose
    verdict: str  # the kind of the decision on this pair, if there is one
    rival: Rival | None
    lost_bid: float = 0  # its odds, if it would be this source's link were it not the rival's

    @property
    def key(self) -> str:
        return str(self.place % 10) if self.place <= 10 else ""


@dataclass(frozen=True)
class Pick:
    vote: Vote
    label: str  # the place of the option, "none", or a dash for an abstention
    name: str


@dataclass(frozen=True)
class StageTally:
    stage: str
    picks: list[Pick]
    outcome: str


@dataclass(frozen=True)
class Entry:
    decision: Decision
    undone: bool
    target: str

    @property
    def undoable(self) -> bool:
        return not self.undone and self.decision.kind in (*Decision.VERDICTS, Kind.SKIPPED)


@dataclass(frozen=True)
class CaseScreen:
    case: Case
    options: list[Option]
    columns: list[Option]
    chosen: Option | None
    comparison: Comparison
    stages: list[StageTally]
    position: Position
    entries: list[Entry]  # the latest first
    reason: str
    picked: bool  # the curator named the chosen option

    @property
    def must_pick(self) -> bool:
        """Whether the chosen option is only the first of an unlikely lot, which no reflex should confirm."""
        chosen = self.chosen
        return bool(chosen and not self.picked and not chosen.verdict and (chosen.probability or 0) < PLAUSIBLE)

    @property
    def lost(self) -> Option | None:
        """A strong fit that went to another source and left nothing likely: the mark of a duplicate."""
        return (
            None
            if self.case.probability > LINKED
            else next((o for o in self.options if o.lost_bid >= STRONG_BID), None)
        )

    @property
    def seen(self) -> int:
        return self.entries[0].decision.pk if self.entries else 0

    @property
    def no_counterpart(self) -> float:
        return max(0.0, 1 - sum(option.probability or 0 for option in self.options))

    @property
    def disagreement(self) -> list[Entry]:
        answers = self.position.answering_opinions
        return [entry for entry in reversed(self.entries) if entry.decision in answers]

    @property
    def note(self) -> Decision | None:
        return next((entry.decision for entry in self.entries if entry.decision.note), None)


@dataclass(frozen=True)
class Focus:
    """What the curator has asked to see of a case."""

    chosen: int | None = None  # a target, which may have been found by search
    order: Sequence[int] = ()  # the targets as they were numbered a moment ago; numbers do not move under the fingers
    expanded: bool = False


def case_screen(alignment: Alignment, run: Run, case: Case, user: User, focus: Focus) -> CaseScreen:
    source = named(run.source_id, [case.source])[case.source]
    position, log = _log(alignment, source.identifier, user)
    options = _options(run, case, focus, position, user)
    usable = [option for option in options if option.verdict != Kind.REJECTED]
    likeliest = case.target if case.decided or case.probability >= PLAUSIBLE else None
    wanted = (o for number in (focus.chosen, likeliest) for o in usable if o.entity.number == number)
    chosen = next(wanted, usable[0] if usable else None)
    columns = usable[:COLUMNS] if chosen is None or chosen in usable[:COLUMNS] else [*usable[: COLUMNS - 1], chosen]
    votes = _votes(run, case)
    targets = [option.entity.number for option in columns]
    comparison = compare(run, case.source, targets, _seen(votes), ALL_TRIPLES if focus.expanded else TRIPLES)
    labels = {option.entity.identifier: option.entity.label for option in options}
    undone = {entry.undoes_id for entry in log}
    return CaseScreen(
        case=case,
        options=options,
        columns=columns,
        chosen=chosen,
        comparison=comparison,
        stages=_tallies(case, votes, options),
        position=position,
        entries=[Entry(e, e.pk in undone, labels.get(e.target_identifier, e.target_identifier)) for e in log],
        reason=_reason(run, case, user, options),
        picked=chosen is not None and chosen.entity.number == focus.chosen,
    )


def _log(alignment: Alignment, source_id: str, user: User) -> tuple[Position, list[Decision]]:
    """A second curator is not shown the first one's answer until both have spoken."""
    log = list(history(alignment, source_id))
    undone = {entry.undoes_id for entry in log}
    lapsed = {e.pk for e in log if e.kind == Kind.NO_COUNTERPART and e.target_version_id != alignment.target_id}
    position = Position([entry for entry in reversed(log) if entry.pk not in undone | lapsed])
    if alignment.double_review and not (position.answer or position.disagreed):
        log = [entry for entry in log if not entry.opinion or entry.author_id == user.pk]
    return position, log


def _options(run: Run, case: Case, focus: Focus, position: Position, user: User) -> list[Option]:
    claims = Claim.objects.filter(run=run, source=case.source).values_list(
        "target", "score", "assumed" if case.decided else "probability", "verdict", "bid"
    )
    ranked = sorted(
        claims,
        key=lambda row: (row[3] != Claim.Verdict.CONFIRMED, row[0] != case.target, -row[2], -(row[1] or 0), row[0]),
    )
    probabilities = {
        target: None if score is None else probability
        for target, score, probability, verdict, _ in ranked
        if score is not None or verdict == Claim.Verdict.CONFIRMED
    }
    # A target that a curator found by search has no claim until the answer stands.
    answers = [e for e in position.answering_opinions if position.disagreed or e.author_id == user.pk]
    found = numbers_of(run.target_id, (entry.target_identifier for entry in answers)).values()
    entities = titled(run.target_id, (n for n in (*probabilities, *found, focus.chosen) if n is not None))
    mine = [entry for entry in position.opinions if entry.author_id == user.pk and not position.disagreed]
    verdicts = {entry.target_identifier: entry.kind for entry in (*mine, *position.rejections, *position.links)}
    rivals = _rivals(run, case, list(entities))
    outbid = _outbid([(bid, target, probability) for target, _, probability, _, bid in ranked], rivals)
    likely = [row[0] for row in ranked if row[3] == Claim.Verdict.CONFIRMED or row[2] >= PLAUSIBLE]
    leading = (n for n in (*focus.order, *(likely if outbid else ()), *outbid) if n in probabilities)
    numbers = [*leading, *probabilities, *found, focus.chosen]
    listed = [entities[number] for number in dict.fromkeys(numbers) if number in entities]
    return [
        Option(
            place,
            e,
            probabilities.get(e.number),
            verdicts.get(e.identifier, ""),
            rivals.get(e.number),
            outbid.get(e.number, 0),
        )
        for place, e in enumerate((entity for entity in listed if not entity.blank), 1)
    ]


def _outbid(claims: Sequence[tuple[float, int, float]], rivals: Mapping[int, Rival]) -> dict[int, float]:
    """The best fit with its bid, if only a rival makes it unlikely. A bid is a pair's odds were its target free."""
    bid, target, probability = max(claims, default=(0, 0, 0))
    held = target in rivals and rivals[target].probability > LINKED
    return {target: bid} if held and bid > 1 and probability < PLAUSIBLE else {}


def _rivals(run: Run, case: Case, targets: list[int]) -> dict[int, Rival]:
    """Each target's strongest other claimant, where it may have only one."""
    if run.cardinality != Cardinality.ONE_TO_ONE:
        return {}
    claims = Claim.objects.filter(run=run, target__in=targets, bid__gt=NEGLIGIBLE_BID, probability__gte=CONTESTED)
    rows = sorted(row for row in claims.values_list("probability", "source", "target", "verdict"))
    rows = [row for row in rows if row[1] != case.source]
    sources = titled(run.source_id, (row[1] for row in rows))
    return {
        target: Rival(sources[source], probability, verdict == Claim.Verdict.CONFIRMED)
        for probability, source, target, verdict in rows
    }


def _votes(run: Run, case: Case) -> list[Vote]:
    votes = Vote.objects.filter(ballot__run=run, ballot__source=case.source, ballot__answer=None)
    return in_order(votes)


def in_order(votes: QuerySet[Vote]) -> list[Vote]:
    """Stages as they were held, and rounds by number: a server's answers are stored as they arrive."""
    stored = sorted(votes.only("stage", "number", "pick", "ballot"), key=lambda vote: vote.pk)
    stages = list(dict.fromkeys(vote.stage for vote in stored))
    return sorted(stored, key=lambda vote: (stages.index(vote.stage), vote.number))


def _seen(votes: Sequence[Vote]) -> list[ShownTriple]:
    """The rounds of a stage differ only in their order, so one of each is read."""
    one_a_stage = {vote.stage: vote.pk for vote in votes}
    shown = Vote.objects.filter(pk__in=one_a_stage.values()).values_list("triples", flat=True)
    return [ShownTriple(*triple) for triples in shown for triple in triples]


def _tallies(case: Case, votes: Sequence[Vote], options: Sequence[Option]) -> list[StageTally]:
    labels: dict[int | None, tuple[str, str]] = {o.entity.number: (str(o.place), o.entity.label) for o in options}
    labels |= {NONE_OF_THESE: ("none", "none of these"), None: ("–", "no valid answer")}
    tallies = []
    for stage, rounds in groupby(votes, lambda vote: vote.stage):
        picks = [Pick(vote, *labels.get(vote.pick, ("?", "another target"))) for vote in rounds]
        tallies.append(StageTally(stage, picks, _outcome(case, picks, last=stage == votes[-1].stage)))
    return tallies


def _outcome(case: Case, picks: Sequence[Pick], *, last: bool) -> str:
    winner = NONE_OF_THESE if case.vote_target is None else case.vote_target
    won = [pick for pick in picks if pick.vote.pick == winner]
    if last and case.vote == Case.Vote.WON and won:
        return f"{won[0].name} wins, {len(won)} of {len(picks)}"
    if last and case.vote != Case.Vote.SPLIT:
        return "the model failed" if case.vote == Case.Vote.FAILED else "not finished"
    valid = sum(pick.vote.pick is not None for pick in picks)
    return "no majority" if valid == len(picks) else f"no majority, {valid} of {len(picks)} valid"


def _reason(run: Run, case: Case, user: User, options: Sequence[Option]) -> str:
    """One sentence on why the case is here: the first of these that holds."""
    best = next((option for option in options if option.entity.number == case.target), None)
    taken = case.probability <= LINKED and any(option.lost_bid for option in options)
    reasons = [
        (case.state == Case.State.DISAGREED, "Two curators gave different answers. Yours settles it."),
        (case.answered_by_id == user.pk, "You have answered, and a second curator is to follow."),
        (case.answered_by_id, "Another curator has answered. Yours is the second, independent answer."),
        (case.flag == Case.Flag.CHANGED, "It was decided before, but an entity changed in a new version of its graph."),
        (case.flag == Case.Flag.LEANED, "Its proposal leaned on a decision that has been undone."),
        (best is None, "No candidate is left. Search for the partner, or say that there is none."),
        (case.vote == Case.Vote.FAILED, "The model failed to answer."),
        (case.vote == Case.Vote.SPLIT, "The votes split."),
        (case.disputed, "The model and the engine disagree."),
        (case.contested, "Another source claims the same target."),
        (taken, "Its best candidate went to another source."),
        (case.state == Case.State.CONFIDENT and case.probability > LINKED, "The engine is sure of this link."),
        (case.state == Case.State.CONFIDENT, "The engine is sure that no candidate fits."),
        (
            run.state == Run.State.VOTING and not case.vote,
            "The evidence is weak, and the model has not been asked yet.",
        ),
        (case.probability <= LINKED, "The evidence is too weak for any one candidate."),
    ]
    return next((sentence for holds, sentence in reasons if holds), "The evidence leaves some doubt.")


def failed_exam(run: Run) -> bool:
    return Election.objects.filter(run=run, exam__passed=False).exists()


def channel_evidence(run: Run, source: int, targets: Sequence[int]) -> list[tuple[str, list[float | None]]]:
    """Each channel's agreement with each target."""
    candidates = Candidate.objects.filter(run=run, source=source, practice=False)
    evidence = {candidate.target: candidate.evidence for candidate in candidates}
    return [
        (channel, [evidence[target][column] if target in evidence else None for target in targets])
        for column, channel in enumerate(run.channels)
    ]
