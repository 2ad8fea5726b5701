"""The properties and headers by which people name things."""

import re
from collections.abc import Sequence

from reasoning.text import split_iri, words

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
DC = "http://purl.org/dc/elements/1.1/"
SKOS = "http://www.w3.org/2004/02/skos/core#"
XSD = "http://www.w3.org/2001/XMLSchema#"
RDF_TYPE = RDF + "type"
RDFS_LABEL = RDFS + "label"
SKOS_ALT_LABEL = SKOS + "altLabel"
XL_PREF_LABEL = "http://www.w3.org/2008/05/skos-xl#prefLabel"
XL_LITERAL_FORM = "http://www.w3.org/2008/05/skos-xl#literalForm"
STRING_TYPES = frozenset({XSD + "string", RDF + "langString", RDF + "dirLangString"})

# Best first.
LABEL_PROPERTIES = (
    SKOS + "prefLabel",
    RDFS_LABEL,
    "https://schema.org/name",
    "http://schema.org/name",
)
# Encyclopaedias fill these from infoboxes, where a page's title is the better name.
LESSER_LABEL_PROPERTIES = (
    "http://xmlns.com/foaf/0.1/name",
    "http://www.w3.org/2006/vcard/ns#fn",
    "http://www.geonames.org/ontology#name",
    "http://purl.org/dc/terms/title",
    DC + "title",
)


def _phrases(listed: str) -> tuple[str, ...]:
    return tuple(listed.split())


# Each phrase is written as `phrase` gives it. Names are listed best first.
NAMES = _phrases(
    "preflabel preferredlabel preferredname name fullname displayname label title officialname typeobjectname "
    "nom libelle titre bezeichnung titel nombre titulo nome titolo naam namn navn nazwa nazev "
    "название наименование имя 名称 名稱 姓名 名字 名前 标题 이름 الاسم"
)
ALIASES = _phrases(
    "altlabel hiddenlabel alias aliases alternatename alternatenames alternativename alternativenames altname "
    "altnames alternativelabel alternative othername othernames alsoknownas aka synonym synonyms exactsynonym "
    "relatedsynonym nick nickname 别名 別名"
)
GIVEN_NAMES = _phrases("givenname givennames firstname forename forenames fname prenom vorname voornaam")
FAMILY_NAMES = _phrases(
    "familyname lastname surname lname nomdefamille nachname familienname apellido apellidos cognome"
)
IDS = _phrases("id identifier uri iri entityid recordid recid uuid guid uid key qid identifiant kennung 编号 編號")
TYPES = _phrases("type class rdftype entitytype")
TOTALS = _phrases("total totals grandtotal sum summe gesamt totale totaal итого 合计 合計")
SUBTOTALS = _phrases("subtotal subtotals zwischensumme soustotal subtotale subtotaal 小计 小計")
TRIPLE_HEADERS = (
    _phrases("subject s subj head h source from entity sujet subjekt"),
    _phrases("predicate p pred relation r rel relationship property attribute predicat pradikat"),
    _phrases("object o obj tail t target to value objet objekt"),
)


def known_headers(cells: Sequence[str]) -> int:
    """How many of a row's cells would head ids or names. `Name:` introduces a value beside it instead."""
    return sum(len(cell) < 40 and not cell.endswith(":") and phrase(cell) in (*IDS, *NAMES) for cell in cells[:50])


def phrase(header: str) -> str:
    """A header or property, cut down for comparison: `Full Name`, `ex:hasFullName` and `P1_has_full_name` agree."""
    local = split_iri(header)[1] if re.match(r"[\w+.-]*[:#]\S+$", header) else header
    parts = words(local)
    return "".join(parts[parts.index("has") + 1 :] if "has" in parts[:2] else parts)
