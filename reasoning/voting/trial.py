"""One easy round, to see whether a voter can be used at all."""

from reasoning.errors import ModelError
from reasoning.llm.voter import Failure, Question, Voter
from reasoning.voting.prompts import compose, read_label
from reasoning.voting.settings import Stage

SOURCE, OPTIONS, PARTNER = '"Lake Geneva"', ['"Mount Fuji"', '"Geneva, Lake"', '"River Nile"'], "B"


def try_out(voter: Voter) -> str:
    """What the voter made of it, in a sentence or two."""
    [(_, reply)] = voter.ask([Question(compose(Stage.KNOWLEDGE, SOURCE, OPTIONS), "ABC")])
    if isinstance(reply, Failure):
        raise ModelError(f"{voter.name} did not answer: {reply.cause}")
    label = read_label(reply.text, dict(zip("ABC", OPTIONS, strict=True)))
    if label is None:
        return f"{voter.name} replied {reply.text[:80]!r} to an easy question, which would count as an abstention."
    manner = "rightly" if label == PARTNER else "wrongly"
    confidence = "without" if reply.confidence is None else "with"
    return f"{voter.name} answered an easy question {manner}, {confidence} log-probabilities."
