"""The whole job without a database: two graphs in, links out. This is the Python API.

source, target = read_graph("a.ttl").graph, read_graph("b.csv").graph
write_links(align(source, target).links(), "links.tsv")
"""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from reasoning.candidates import Candidates, Retrieval
from reasoning.errors import KgalignError
from reasoning.formats.graphs import read_graph
from reasoning.formats.links.options import LinkOptions
from reasoning.formats.links.reading import read_links
from reasoning.formats.links.resolving import resolve_links
from reasoning.formats.links.writing import write_links
from reasoning.formats.options import ReadOptions
from reasoning.graph import Graph, Term
from reasoning.links import Link, Status
from reasoning.llm import connect, describe
from reasoning.llm.voter import Voter
from reasoning.problem import Known, Problem
from reasoning.progress import Progress, silent
from reasoning.proposals import Proposals
from reasoning.retrieval.methods import selector
from reasoning.retrieval.selector import Workspace
from reasoning.settings import Cardinality, Method, RetrievalSettings
from reasoning.voting.election import Election, vote
from reasoning.voting.settings import VotingSettings

__all__ = [
    "Aligned",
    "KgalignError",
    "Link",
    "LinkOptions",
    "ReadOptions",
    "RetrievalSettings",
    "VotingSettings",
    "align",
    "connect",
    "read_graph",
    "read_links",
    "retrieve",
    "solve",
    "write_links",
]

RETRIEVAL, VOTING = RetrievalSettings(), VotingSettings()


@dataclass(frozen=True, eq=False)
class Aligned:
    """What a selector proposed, and what a vote, if there was one, made of it."""

    problem: Problem
    retrieval: Retrieval
    election: Election | None = None

    @property
    def candidates(self) -> Candidates:
        return self.election.candidates if self.election else self.retrieval.candidates

    @property
    def notes(self) -> list[str]:
        return [*self.retrieval.notes, *(self.election.notes if self.election else [])]

    def links(self) -> Iterator[Link]:
        """The links that the engine stands behind. Seeds are left out."""
        source, target = self.problem.source, self.problem.target
        found = self.candidates.take(self.candidates.linked)
        for s, t, probability in zip(
            found.source.tolist(), found.target.tolist(), found.probability.tolist(), strict=True
        ):
            yield Link(source.ids[s], target.ids[t], Status.UNCONFIRMED, probability, source.names[s], target.names[t])


def align(
    source: Graph,
    target: Graph,
    *,
    seeds: Iterable[Link | tuple[str, str]] = (),
    cardinality: Cardinality | str = Cardinality.ONE_TO_ONE,
    types: Iterable[str] = (),
    settings: RetrievalSettings = RETRIEVAL,
    voter: Voter | None = None,
    voting: VotingSettings = VOTING,
    cache: Path | str | None = None,
    progress: Progress = silent,
) -> Aligned:
    """Align two graphs. With a `voter` from `connect`, the uncertain cases are put to a vote."""
    known = Known()
    if given := [seed if isinstance(seed, Link) else Link(*seed) for seed in seeds]:
        resolved = resolve_links(given, source, target, "seeds")
        known = resolved.known
        for warning in resolved.warnings:
            warnings.warn(warning, stacklevel=2)
    problem = Problem(source, target, known, Cardinality(cardinality), class_ids(types, source, target))
    return solve(problem, settings, Workspace(progress, Path(cache) if cache else None), voter, voting)


def solve(
    problem: Problem,
    settings: RetrievalSettings,
    workspace: Workspace,
    voter: Voter | None = None,
    voting: VotingSettings = VOTING,
    proposals: Proposals | None = None,
) -> Aligned:
    """Retrieve, then vote."""
    if voter is None:
        return Aligned(problem, retrieve(problem, settings, workspace, proposals))
    retrieval = retrieve(problem, enough_for(voting, settings), describing(workspace, voter), proposals)
    return Aligned(problem, retrieval, vote(problem, retrieval, voting, voter, workspace.cache, workspace.progress))


def retrieve(
    problem: Problem, settings: RetrievalSettings, workspace: Workspace, proposals: Proposals | None = None
) -> Retrieval:
    """Each source's candidates, by the chosen method. `proposals` are another tool's, for the method `file`."""
    if settings.method == Method.FILE:
        if proposals is None:
            raise KgalignError("The method `file` needs a file of candidates.")
        from reasoning.retrieval import from_file

        return from_file.retrieve(problem, proposals, settings, workspace)
    return selector(settings.method)(problem, settings, workspace)


def enough_for(voting: VotingSettings, settings: RetrievalSettings) -> RetrievalSettings:
    """A ballot cannot list more candidates than were retrieved."""
    return replace(settings, candidate_count=max(settings.candidate_count, voting.candidate_count or 0))


def describing(workspace: Workspace, voter: Voter) -> Workspace:
    """The same workspace, with this model to write the descriptions that a selector may ask for."""
    return replace(workspace, describe=partial(describe, voter, cache=workspace.cache, progress=workspace.progress))


def class_ids(wanted: Iterable[str], source: Graph, target: Graph) -> tuple[str, ...]:
    """The classes that these ids, or else these names, stand for."""
    classes = [*source.classes, *target.classes]
    return tuple(dict.fromkeys(id_ for text in wanted for id_ in _classes_called(text, classes)))


def _classes_called(text: str, classes: Sequence[Term]) -> list[str]:
    found = [term.id for term in classes if term.id == text.strip("<>")]
    found = found or [term.id for term in classes if term.name.casefold() == text.casefold()]
    if not found:
        ids = sorted({term.id for term in classes})
        listed = ", ".join(ids[:10]) + (f" and {len(ids) - 10:,} more" if len(ids) > 10 else "")
        raise KgalignError(
            f"Neither graph has the type {text!r}. " + (f"They have {listed}." if ids else "They have no types.")
        )
    return found
