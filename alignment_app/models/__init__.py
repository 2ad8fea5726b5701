"""The tables. Import a model from its own module; this list only registers them with Django."""

from alignment_app.models import (
    access,
    alignments,
    audits,
    cases,
    decisions,
    exports,
    graphs,
    jobs,
    measurements,
    reconciliation,
    references,
    runs,
    tokens,
    votes,
)

__all__ = [
    "access",
    "alignments",
    "audits",
    "cases",
    "decisions",
    "exports",
    "graphs",
    "jobs",
    "measurements",
    "reconciliation",
    "references",
    "runs",
    "tokens",
    "votes",
]
