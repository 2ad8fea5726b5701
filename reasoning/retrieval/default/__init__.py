"""The default engine: names, values and structure weighed together, with or without seeds. See docs/engine.md."""

from reasoning.candidates import Retrieval
from reasoning.problem import Problem
from reasoning.retrieval.default.outcome import Outcome
from reasoning.retrieval.default.rounds import Rounds
from reasoning.retrieval.selector import Workspace
from reasoning.settings import RetrievalSettings


def retrieve(problem: Problem, settings: RetrievalSettings, workspace: Workspace) -> Retrieval:
    rounds = Rounds(problem, settings, workspace)
    rounds.run()
    rounds.crew.report("Ranking candidates")
    return rounds.crew.run([lambda: Outcome(rounds, problem.cardinality).retrieval()])[0]
