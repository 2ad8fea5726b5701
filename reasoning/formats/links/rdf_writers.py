"""Links as owl:sameAs statements, and in the Alignment format of the OAEI."""

from collections.abc import Iterable
from itertools import groupby
from typing import IO
from xml.sax.saxutils import escape, quoteattr

from reasoning.formats.links.cells import one_line
from reasoning.formats.links.iris import ends_of
from reasoning.formats.links.options import LinkOptions
from reasoning.formats.links.output import as_text
from reasoning.formats.links.table_writers import probability_text, time_text
from reasoning.formats.vocabulary import DC, OWL, SKOS
from reasoning.links import Link

ALIGNMENT = "http://knowledgeweb.semanticweb.org/heterogeneity/alignment"

ALIGNMENT_START = f"""<?xml version="1.0" encoding="utf-8"?>
<rdf:RDF xmlns="{ALIGNMENT}#"
         xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
         xmlns:dc="{DC}">
<Alignment>
  <xml>yes</xml>
  <level>0</level>
  <type>??</type>
"""
CELL = """  <map>
    <Cell>
      <entity1 rdf:resource={source}/>
      <entity2 rdf:resource={target}/>
      <relation>=</relation>
      <measure rdf:datatype="http://www.w3.org/2001/XMLSchema#float">{measure}</measure>
{notes}    </Cell>
  </map>
"""


def write_ntriples(links: Iterable[Link], stream: IO[bytes], options: LinkOptions) -> None:
    _write_statements(links, stream, options, "", f"<{SKOS}exactMatch>" if options.exact_match else f"<{OWL}sameAs>")


def write_turtle(links: Iterable[Link], stream: IO[bytes], options: LinkOptions) -> None:
    if options.exact_match:
        _write_statements(links, stream, options, f"@prefix skos: <{SKOS}> .\n\n", "skos:exactMatch")
    else:
        _write_statements(links, stream, options, f"@prefix owl: <{OWL}> .\n\n", "owl:sameAs")


def write_alignment(links: Iterable[Link], stream: IO[bytes], options: LinkOptions) -> None:
    with as_text(stream) as text:
        text.write(ALIGNMENT_START)
        for link in links:
            source, target = map(quoteattr, ends_of(link, options))
            notes = {
                "type": link.status,
                "creator": one_line(link.author),
                "date": time_text(link),
                "description": _how(link),
            }
            elements = "".join(f"      <dc:{tag}>{escape(note)}</dc:{tag}>\n" for tag, note in notes.items() if note)
            text.write(CELL.format(source=source, target=target, measure=probability_text(link) or 1.0, notes=elements))
        text.write("</Alignment>\n</rdf:RDF>\n")


def _write_statements(links: Iterable[Link], stream: IO[bytes], options: LinkOptions, start: str, verb: str) -> None:
    """Who, when and how go in comments, so that loading the file adds the links and nothing else."""
    with as_text(stream) as text:
        text.write(start)
        for provenance, group in groupby(links, _provenance):
            text.write(f"# {provenance}\n")
            for link in group:
                source, target = ends_of(link, options)
                text.write(f"<{source}> {verb} <{target}> .\n")


def _how(link: Link) -> str:
    parts = link.by_search and "found by search", link.decided and f"decided {link.decided}"
    return ", ".join(part for part in parts if part)


def _provenance(link: Link) -> str:
    parts = link.status, _how(link), link.author and f"by {link.author}", time_text(link)
    return one_line(", ".join(part for part in parts if part))
