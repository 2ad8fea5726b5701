"""Stand-ins for a language model. Whatever is measured with them is a simulated result."""

import random
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from rapidfuzz import fuzz

from reasoning.candidates import Retrieval
from reasoning.llm.voter import Question, Replies, Reply

Habit = Callable[[Question], str]


@dataclass(eq=False)
class SimulatedVoter:
    """Is treated as a model on a server, and keeps the questions that it was asked."""

    name: str
    habit: Habit
    identity: str = ""
    served: bool = True
    window: int = 3000
    reads_any_script: bool = True
    asked: list[Question] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.identity = self.identity or self.name

    def measure(self, prompt: str) -> int:
        return len(prompt) // 3

    def ask(self, questions: Sequence[Question]) -> Replies:
        for index, question in enumerate(questions):
            self.asked.append(question)
            yield index, Reply(self.habit(question), None, self.measure(question.prompt), 1)


def always_a(question: Question) -> str:
    return "A"


def always_last(question: Question) -> str:
    """Says "none of these" wherever that is offered."""
    return question.labels[-1]


def at_random(question: Question) -> str:
    return random.Random(f"{question.source} {question.prompt}").choice(question.labels)


def rambling(question: Question) -> str:
    return "A hard question. B looks likely, although I could see why one might say C"


def knowing(links: Iterable[tuple[int, int]], accuracy: float, stubborn: bool = False) -> Habit:
    """Right with this chance in each round; if `stubborn`, in each case, and then wrong the same way in every round."""
    partners: dict[int, set[int]] = {}
    for source, target in links:
        partners.setdefault(source, set()).add(target)

    def answer(question: Question) -> str:
        options = dict(zip([*question.order, -1], question.labels, strict=False))
        right = sorted(partners.get(question.source, set()) & options.keys()) or [-1]
        wrong = sorted(options.keys() - right)
        chance = random.Random(f"{question.source} {'' if stubborn else question.prompt}")
        knows = right[0] in options and (chance.random() < accuracy or not wrong)
        return options[right[0] if knows else chance.choice(wrong)]

    return answer


def echoing(retrieval: Retrieval) -> Habit:
    """Picks whichever option the selector ranked highest: right on easy cases, and no help on any."""
    favourites: dict[int, list[int]] = {}
    for lists in filter(None, (retrieval.candidates, retrieval.practice)):
        for source, target in zip(lists.source.tolist(), lists.target.tolist(), strict=True):
            favourites.setdefault(source, []).append(target)

    def answer(question: Question) -> str:
        return question.labels[question.order.index(min(question.order, key=favourites[question.source].index))]

    return answer


def by_spelling(question: Question) -> str:
    """Picks the name that is spelt most like the source's, or none if none is close: flattered by an easy exam."""
    source, *options = re.findall(r'^(?:source:|\w\.) ("[^"]*|\(no name)', question.prompt.casefold(), re.MULTILINE)
    likeness = [fuzz.token_sort_ratio(source, option) for option in options]
    return question.labels[likeness.index(max(likeness)) if max(likeness) >= 75 else -1]
