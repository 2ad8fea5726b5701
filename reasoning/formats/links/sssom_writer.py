"""Links as an SSSOM 1.0 mapping set."""

import csv
import json
import re
import uuid
from collections.abc import Iterable
from tempfile import TemporaryFile
from typing import IO
from urllib.parse import quote

from reasoning.errors import KgalignError
from reasoning.formats.links.cells import guarded, one_line
from reasoning.formats.links.iris import as_iri, as_uri
from reasoning.formats.links.options import LinkOptions
from reasoning.formats.links.output import as_text
from reasoning.formats.links.table_writers import probability_text
from reasoning.formats.vocabulary import OWL, RDF, RDFS, SKOS
from reasoning.links import Decided, Link, Status

BUILT_IN_PREFIXES = {
    "owl": OWL,
    "rdf": RDF,
    "rdfs": RDFS,
    "semapv": "https://w3id.org/semapv/vocab/",
    "skos": SKOS,
    "sssom": "https://w3id.org/sssom/",
}
CURATORS = "urn:kgalign:curator:"
COLUMNS = (
    "subject_id",
    "subject_label",
    "predicate_id",
    "predicate_modifier",
    "object_id",
    "object_label",
    "mapping_justification",
    "author_id",
    "reviewer_id",
    "creator_id",
    "mapping_date",
    "confidence",
    "comment",
)
# A namespace is a site and its first plain folders, so that the prefixes stay few: `AC/DC` is a name, not a folder.
# It ends before a letter or a digit, since sssom-py takes nothing else for a CURIE.
NAMESPACE = re.compile(r"[^:]+:/*(?:[^/#:]*[/#:](?:[a-z][a-z.]*[/#]){0,3})?(?=\w)", re.ASCII)
SITE = re.compile(r"[^:]+:/*(?:[^/#:]*[/#:])?(?=\w)", re.ASCII)
MANY_PREFIXES = 100


class Prefixes:
    """Makes CURIEs, and keeps the prefixes that they need."""

    def __init__(self) -> None:
        self.by_namespace = {namespace: prefix for prefix, namespace in BUILT_IN_PREFIXES.items()}
        self.by_namespace[CURATORS] = "curator"
        self.made = {"source": 0, "target": 0}

    def curie(self, id_: str, base: str, side: str) -> str:
        uri = as_uri(as_iri(id_, base, side))
        namespace = _start(uri, NAMESPACE)
        if namespace not in self.by_namespace and len(self.by_namespace) >= MANY_PREFIXES:
            namespace = _start(uri, SITE)
        if namespace not in self.by_namespace:
            self.made[side] += 1
            self.by_namespace[namespace] = side if self.made[side] == 1 else f"{side}{self.made[side]}"
        return f"{self.by_namespace[namespace]}:{uri[len(namespace) :]}"


def _start(uri: str, namespace: re.Pattern[str]) -> str:
    found = namespace.match(uri)
    return found[0] if found else uri[: uri.index(":") + 1]


def write_sssom(links: Iterable[Link], stream: IO[bytes], options: LinkOptions) -> None:
    """The header declares the rows' prefixes, so the rows wait in a temporary file."""
    prefixes, statuses = Prefixes(), set[Status]()
    with as_text(stream) as text, TemporaryFile("w+", encoding="utf-8", newline="") as rows:
        table = csv.DictWriter(rows, COLUMNS, delimiter="\t", lineterminator="\n")
        table.writeheader()
        for link in links:
            statuses.add(link.status)
            table.writerow(_pair(link, prefixes, options) | _provenance(link))
        if len({status.positive for status in statuses}) > 1:
            raise KgalignError(
                "Converters read SSSOM's negative rows as links, so rejections need a file of their own."
            )
        text.writelines(f"#{line}\n" for line in _metadata(prefixes, statuses, options))
        rows.seek(0)
        text.writelines(rows)


def _pair(link: Link, prefixes: Prefixes, options: LinkOptions) -> dict[str, str]:
    unmatched = link.status == Status.NO_COUNTERPART
    return {
        "subject_id": prefixes.curie(link.source_id, options.source_base, "source"),
        "subject_label": guarded(one_line(link.source_name)),
        "predicate_id": "skos:exactMatch",
        "predicate_modifier": "Not" if link.status == Status.REJECTED else "",
        "object_id": "sssom:NoTermFound"
        if unmatched
        else prefixes.curie(link.target_id, options.target_base, "target"),
        "object_label": guarded(one_line(link.target_name)),
    }


def _provenance(link: Link) -> dict[str, str]:
    justification, role = _justification(link)
    return {
        "mapping_justification": f"semapv:{justification}",
        role: f"curator:{quote(link.author, safe='')}" if link.author else "",
        "mapping_date": link.time.date().isoformat() if link.time else "",
        "confidence": probability_text(link) if link.status.positive else "",
        "comment": f"status: {link.status}" + (f"; decided: {link.decided}" if link.decided else ""),
    }


def _justification(link: Link) -> tuple[str, str]:
    """With the slot for the person. Whoever imports a file or accepts a band has not reviewed each of its links."""
    if link.status == Status.SEED or link.decided == Decided.BY_IMPORT:
        return "UnspecifiedMatching", "creator_id"
    if link.by_search or not link.status.positive:
        return "ManualMappingCuration", "author_id"
    return "CompositeMatching", "reviewer_id" if link.status == Status.CONFIRMED else "creator_id"


def _metadata(prefixes: Prefixes, statuses: set[Status], options: LinkOptions) -> list[str]:
    """Lines of YAML, whose quoted strings are JSON's."""
    declared = sorted((prefix, namespace) for namespace, prefix in prefixes.by_namespace.items())
    slots = {
        "mapping_set_id": as_uri(options.mapping_set_id) or uuid.uuid4().urn,
        "license": as_uri(options.license),
        "mapping_tool": "kgalign",
    }
    if Status.UNCONFIRMED in statuses:
        slots["comment"] = "This set holds unconfirmed links, which no person has checked. Each row gives its status."
    return [
        "curie_map:",
        *(f"  {prefix}: {json.dumps(namespace)}" for prefix, namespace in declared),
        *(f"{slot}: {json.dumps(value)}" for slot, value in slots.items()),
    ]
