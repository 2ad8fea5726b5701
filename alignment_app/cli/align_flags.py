"""The flags of `kgalign align`. A setting's flag is stored under its field's name, and is None unless given."""

import argparse
from enum import StrEnum
from pathlib import Path

from alignment_app.cli.read_flags import add_read_flags
from reasoning.settings import Cardinality, Channel, Descriptions, Method, Preset
from reasoning.voting.settings import Order, Stage


def add_align_flags(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s SOURCE TARGET --out FILE [options]"
    parser.description = "Find each source entity's counterpart in the target, and write the links."
    parser.add_argument("source", type=Path, metavar="SOURCE", help="a graph or table")
    parser.add_argument("target", type=Path, metavar="TARGET", help="another; or name a DBP15K or OpenEA zip twice")
    for add_group in (_add_files, add_linking, _add_voting, add_published_methods, _add_link_formats):
        add_group(parser)
    add_read_flags(parser, sides=("source", "target"))


def _values(choices: type[StrEnum]) -> list[str]:
    return [choice.value for choice in choices]


def _add_files(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("files").add_argument
    suffixes = ".tsv, .csv, .xlsx, .nt, .ttl, .sssom.tsv, .rdf or .qs"
    add("--out", type=Path, metavar="FILE", required=True, help=f"where to write the links: {suffixes}")
    add("--seeds", type=Path, metavar="FILE", help="links that are known already, in any of those formats")
    add("--candidates", type=Path, metavar="FILE", help="also write each source's best candidates, as TSV")
    add("--votes", type=Path, metavar="FILE", help="also write every round of voting, as JSON Lines")


def add_linking(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("linking").add_argument
    add(
        "--type", dest="types", action="append", default=[], metavar="IRI", help="link only this class; may be repeated"
    )
    add("--cardinality", choices=_values(Cardinality), default=Cardinality.ONE_TO_ONE, help="default: %(default)s")
    add("--method", choices=_values(Method), help="the selector that proposes candidates")
    add("--encoder", metavar="MODEL|none", help="a model's name or folder (default: the method's own)")
    add("--candidate-count", type=int, metavar="N", help="candidates kept for each source (default: 10)")
    add("--candidates-from", type=Path, metavar="FILE", help="take another tool's candidates (the method `file`)")
    add("--random-seed", type=int, default=0, metavar="N", help="default: %(default)s")


def _add_voting(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("voting", "A server's key is read from KGALIGN_LLM_KEY.").add_argument
    add("--llm", default="", metavar="MODEL|URL|none", help="the voter (default: a small model in this process)")
    add("--llm-model", default="", metavar="NAME", help="which of the server's models")
    add("--llm-concurrency", type=int, default=8, metavar="N", help="requests at once (default: %(default)s)")
    add("--llm-budget", dest="voting_budget", type=int, metavar="N", help="the most requests to make")
    add("--voting-preset", choices=_values(Preset), default=Preset.DEFAULT, help="`paper` is LLM-Align as published")
    add("--voting-candidates", dest="voting_candidate_count", type=int, metavar="N", help="options on a ballot")
    add("--voting-rounds", type=int, metavar="N", help="rounds in each stage")
    add("--voting-threshold", type=int, metavar="N", help="votes needed to win (default: a strict majority)")
    add("--voting-attributes", type=int, metavar="N", help="attributes shown for each entity")
    add("--voting-relations", type=int, metavar="N", help="relations shown for each entity")
    add("--voting-order", choices=_values(Order), help="how the rounds arrange the candidates")
    add("--voting-stage", dest="voting_stages", action="append", choices=_values(Stage), help="may be repeated")


def add_published_methods(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the published selectors").add_argument
    add("--preset", choices=_values(Preset), help="`paper` trains as published, which wants a GPU")
    add("--epochs", type=int, metavar="N", help="of training; 0 leaves the encoder as it is")
    add("--channel", dest="channels", action="append", choices=_values(Channel), help="ScaleEA; may be repeated")
    add("--max-distance", type=float, metavar="D", help="ScaleEA: the cosine distance within which targets are kept")
    add("--descriptions", choices=_values(Descriptions), help="DERA-R: who turns triples into text")


def _add_link_formats(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("RDF, SSSOM and QuickStatements output").add_argument
    add("--source-base", metavar="IRI", help="put before the source's bare ids to make IRIs")
    add("--target-base", metavar="IRI", help="the same for the target")
    add("--exact-match", action="store_true", help="skos:exactMatch in place of owl:sameAs")
    add("--mapping-set-id", metavar="IRI", help="for SSSOM")
    add("--license", metavar="IRI", help="for SSSOM")
    add("--wikidata-property", metavar="P123", help="for QuickStatements")
