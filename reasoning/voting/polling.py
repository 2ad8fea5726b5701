"""Holding ballots: the attribute stage, then the relation stage where the first has no winner."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass

from reasoning.candidates import PredicateMatch
from reasoning.llm.voter import Failure, Question, Reply, Voter
from reasoning.problem import Problem
from reasoning.voting.ballots import NONE_OF_THESE, Ballot, Outcome, Round, Verdict
from reasoning.voting.prompts import Sheet
from reasoning.voting.settings import Stage, VotingSettings
from reasoning.voting.tally import Tally, draw_orders, margin
from reasoning.voting.triples import TripleSelector

SHRINK = 0.6  # of a prompt that the model found too long


@dataclass(frozen=True)
class Request:
    """A round that is yet to be answered."""

    sheet: Sheet
    number: int
    question: Question


class Poll:
    """One ballot while it is being held."""

    def __init__(self, sheets: list[Sheet], voter: Voter, settings: VotingSettings, rounds: list[Round]) -> None:
        self._voter, self._settings, self._rounds = voter, settings, rounds
        self._ballot = sheets[0].ballot
        self._stages = list(zip(sheets, draw_orders(self._ballot, settings, len(sheets)), strict=False))
        self._window = voter.window
        self.verdict: Verdict | None = None

    def requests(self) -> list[Request]:
        """The rounds to ask now. When there are none, the ballot has its verdict."""
        if self.verdict:
            return []
        for sheet, orders in self._stages:
            held = [past for past in self._rounds if past.stage == sheet.stage]
            tally = Tally([past.pick for past in held], len(orders), self._settings.votes_to_win(len(orders)))
            unasked = sorted(set(range(1, len(orders) + 1)) - {past.number for past in held})
            if due := unasked[: tally.rounds_to_settle if self._settings.stop_early else None]:
                return self._phrase(sheet, {number: orders[number - 1] for number in due})
            if tally.winner is not None:
                self.verdict = self._won(tally.winner, held)
                return []
        self.verdict = Verdict(self._ballot, Outcome.UNRESOLVED)
        return []

    def answered(self, request: Request, reply: Reply) -> Round:
        sheet, question = request.sheet, request.question
        pick = sheet.read(reply.text, question.order)
        shown = question.order, sheet.triples, question.prompt
        self._rounds.append(Round(self._ballot, sheet.stage, request.number, *shown, reply, pick, self._voter.name))
        return self._rounds[-1]

    def failed(self, request: Request, failure: Failure) -> None:
        if failure.too_long and not request.sheet.barest:
            self._window = min(self._window, int(SHRINK * self._voter.measure(request.question.prompt)))
        else:
            self.verdict = Verdict(self._ballot, Outcome.FAILED, error=failure.cause)

    def _phrase(self, full: Sheet, orders: dict[int, tuple[int, ...]]) -> list[Request]:
        sheet = full.fitted(self._voter, self._window)
        return [
            Request(sheet, number, Question(sheet.prompt(order), sheet.labels, self._ballot.source, order))
            for number, order in orders.items()
        ]

    def _won(self, winner: int, held: list[Round]) -> Verdict:
        lead = margin(held, winner, self._settings)
        if winner == NONE_OF_THESE:
            return Verdict(self._ballot, Outcome.NONE, margin=lead)
        return Verdict(self._ballot, Outcome.WON, winner, lead)


class PollingStation:
    """Holds any number of ballots on one problem, with one voter."""

    def __init__(
        self, problem: Problem, predicate_map: Sequence[PredicateMatch], settings: VotingSettings, voter: Voter
    ) -> None:
        self._problem, self._settings, self._voter = problem, settings, voter
        self._selector = TripleSelector(problem, predicate_map, settings)

    def hold(
        self, ballots: Sequence[Ballot], record: Callable[[Round], None], earlier: Iterable[Round] = ()
    ) -> list[Verdict]:
        """Each ballot's verdict. `record` gets every new round as it arrives; `earlier` ones are not asked again."""
        past: dict[Ballot, list[Round]] = {}
        for held in earlier:
            past.setdefault(held.ballot, []).append(held)
        polls = [Poll(self._sheets(ballot), self._voter, self._settings, past.get(ballot, [])) for ballot in ballots]
        while wave := [(poll, request) for poll in polls for request in poll.requests()]:
            with closing(self._voter.ask([request.question for _, request in wave])) as results:
                for index, result in results:
                    poll, request = wave[index]
                    if isinstance(result, Failure):
                        poll.failed(request, result)
                    else:
                        record(poll.answered(request, result))
        return [poll.verdict for poll in polls if poll.verdict]

    def _sheets(self, ballot: Ballot) -> list[Sheet]:
        """The stages that say something of the source; else of a candidate; else the names alone."""
        sheets = [self._sheet(ballot, stage) for stage in self._settings.stages]
        telling = [sheet for sheet in sheets if sheet.selection[0] or sheet.stage == Stage.KNOWLEDGE]
        return telling or [sheet for sheet in sheets if sheet.triples] or [self._sheet(ballot, Stage.KNOWLEDGE)]

    def _sheet(self, ballot: Ballot, stage: Stage) -> Sheet:
        selection = self._selector.select(ballot, stage)
        romanise = not self._voter.reads_any_script
        return Sheet(self._problem, ballot, stage, selection, self._settings.offer_none, romanise)
