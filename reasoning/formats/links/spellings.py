"""Finding a graph's entities by their ids, however a file spells them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from urllib.parse import unquote

from reasoning.formats.links.iris import EVIDENT_IRI, as_uri

Entity = tuple[str, int]  # id and number
# Gives a graph's linkable entities, afresh at each call. Only those that the file names are kept in memory.
Entities = Callable[[], Iterable[Entity]]
Found = dict[str, Entity]  # by the id as the file spells it

DELIMITER = re.compile("[/#:=]")
OBO = "http://purl.obolibrary.org/obo/"  # tables of terms hold HP:0001 where SSSOM and RDF mean .../HP_0001
OBO_CURIE = re.compile(r"[A-Za-z]+:[A-Za-z0-9]+")


def find_exactly(wanted: set[str], entities: Entities) -> Found:
    return {id_: (id_, number) for id_, number in entities() if id_ in wanted}


def find_respelled(wanted: set[str], entities: Entities, rivals: set[str]) -> Found:
    """Ids that a format made us, or another tool, spell differently.

    A spelling that fits two entities fits none, and nor do two of the `rivals`, one column's ids, that fit one entity.
    """
    by_key = defaultdict(list)
    for id_ in wanted:
        for key in _keys(id_.strip().removeprefix("<").removesuffix(">"), in_file=True):
            by_key[key].append(id_)
    fits = defaultdict(set)
    for entity in entities():
        for key in _keys(entity[0], in_file=False):
            ids = by_key.get(key, ())
            if key[0] != "file's IRI" or len(rivals.intersection(ids)) < 2:
                for id_ in ids:
                    fits[id_].add(entity)
    return {id_: found.pop() for id_, found in fits.items() if len(found) == 1}


def _keys(id_: str, *, in_file: bool) -> tuple[tuple[str, str], ...]:
    """Two IRIs agree if they encode to one URI, and a bare id agrees with an IRI that ends in it."""
    # An accent may be one character with its letter or apart from it, and the two encode differently.
    uris = [] if unicodedata.is_normalized("NFC", id_) else [("URI", as_uri(id_))]
    id_ = unicodedata.normalize("NFC", id_)
    if not EVIDENT_IRI.match(id_):
        way = "graph's IRI" if in_file else "file's IRI"
        expanded = [("URI", OBO + id_.replace(":", "_"))] if OBO_CURIE.fullmatch(id_) else []
        return ("bare", id_), (way, id_), *expanded
    last_part = unicodedata.normalize("NFC", unquote(DELIMITER.split(id_)[-1]))
    return *uris, ("URI", as_uri(id_)), ("file's IRI" if in_file else "graph's IRI", last_part)
