"""What reconciliation clients send."""

import json
import math
from typing import Any

from alignment_app.queries.reconciliation import ANYTHING
from reasoning.errors import KgalignError
from reasoning.retrieval.lookup import Constraint, Query

MAX_QUERIES = 100
MAX_RESULTS = 100
MAX_VALUES = 100
MAX_TEXT = 2000
MAX_EXTENDED_IDS = 500
FIELDS = {"query", "type", "type_strict", "limit", "properties"}


def parse_queries(text: str) -> dict[str, Query]:
    batch = _json_object(text, "queries")
    if len(batch) > MAX_QUERIES:
        raise KgalignError(f"A batch may hold {MAX_QUERIES} queries, and this one has {len(batch)}.")
    queries = {}
    for key, sent in batch.items():
        try:
            queries[key] = _query(sent)
        except KgalignError as error:
            raise KgalignError(f"Query {key[:80]!r}: {error}") from None
    return queries


def parse_extension(text: str) -> tuple[list[str], list[str]]:
    """The ids of the entities, and of the properties wanted for them."""
    match _json_object(text, "extend"):
        case {"ids": list(ids), "properties": list(properties)} if all(isinstance(one, dict) for one in properties):
            if len(ids) > MAX_EXTENDED_IDS or len(properties) > MAX_VALUES:
                raise KgalignError(f"One request may ask {MAX_VALUES} properties of {MAX_EXTENDED_IDS} entities.")
            return [_text(id_, "an id") for id_ in ids], [_text(one.get("id"), "a property's id") for one in properties]
    raise KgalignError('"extend" needs a list "ids" and a list "properties" of objects.')


def _json_object(text: str, field: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise KgalignError(f'"{field}" is not JSON: {error}') from None
    if not isinstance(value, dict):
        raise KgalignError(f'"{field}" must be a JSON object.')
    return value


def _query(sent: Any) -> Query:
    if not isinstance(sent, dict):
        raise KgalignError("it must be an object.")
    if unknown := sent.keys() - FIELDS:
        raise KgalignError(f"there is no field {min(unknown)[:80]!r}; the fields are {', '.join(sorted(FIELDS))}.")
    given = {field: value for field, value in sent.items() if value is not None}
    if "query" not in given and not given.get("properties"):
        raise KgalignError('it needs "query" or "properties".')
    if (strictness := given.get("type_strict", "any")) not in ("any", "all", "should"):
        raise KgalignError('"type_strict" is any, all or should.')
    types = (_text(one, "a type") for one in _listed(given.get("type", [])))
    constraints = map(_constraint, _listed(given.get("properties", [])))
    return Query(
        _text(given.get("query", ""), '"query"'),
        tuple(one for one in types if one not in ("", ANYTHING.id)),
        strictness,
        tuple(constraint for constraint in constraints if constraint.values),
        _limit(given.get("limit", Query.limit)),
    )


def _constraint(sent: Any) -> Constraint:
    """An empty cell says nothing. pandas sends it as NaN."""
    if not isinstance(sent, dict) or "v" not in sent:
        raise KgalignError('each property needs "pid" and "v".')
    values = (_value(one) for one in _listed(sent["v"]) if one is not None and one == one)
    return Constraint(_text(sent.get("pid"), '"pid"'), tuple(value for value in values if value.strip()))


def _value(sent: Any) -> str:
    if isinstance(sent, bool | int | float):
        return json.dumps(sent)
    return _text(sent.get("id") if isinstance(sent, dict) else sent, "a property's value")


def _limit(sent: Any) -> int:
    if not isinstance(sent, int | float) or not 0 <= sent < math.inf:
        raise KgalignError('"limit" must be a number, 0 or more.')
    return min(int(sent), MAX_RESULTS) or Query.limit  # OpenRefine says 0 for "no preference"


def _listed(sent: Any) -> list[Any]:
    if isinstance(sent, list) and len(sent) > MAX_VALUES:
        raise KgalignError(f"a list may hold {MAX_VALUES} items.")
    return sent if isinstance(sent, list) else [sent]


def _text(sent: Any, what: str) -> str:
    """A long cell is cut and not refused, or it would fail its whole batch."""
    if not isinstance(sent, str):
        raise KgalignError(f"{what} must be a string.")
    return sent[:MAX_TEXT]
