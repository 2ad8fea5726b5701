"""Importing and exporting links."""

from dataclasses import fields
from typing import Any

from django import forms

from alignment_app.models.exports import Export
from alignment_app.models.references import LinkImport
from reasoning.formats.links.options import LinkOptions

FORMAT_CHOICES = [
    (".tsv", "TSV: a table for programs"),
    (".csv", "CSV: a table for spreadsheets"),
    (".xlsx", "Excel workbook"),
    (".nt", "owl:sameAs in N-Triples"),
    (".ttl", "owl:sameAs in Turtle"),
    (".sssom.tsv", "SSSOM mapping set"),
    (".rdf", "Alignment format (OAEI)"),
    (".qs", "Wikidata QuickStatements"),
]
OPTION_NAMES = [field.name for field in fields(LinkOptions)]


class LinkImportForm(forms.Form):
    file = forms.FileField(
        help_text="A table with source_id and target_id (TSV, CSV, xlsx), owl:sameAs in any RDF syntax, SSSOM, "
        "the Alignment format or QuickStatements. It may be gzipped or zipped."
    )
    use = forms.ChoiceField(
        label="Use the links as", choices=LinkImport.Use, initial=LinkImport.Use.SEEDS, widget=forms.RadioSelect
    )
    encoding = forms.CharField(required=False, max_length=40, help_text="Only if ids are misread, such as cp1250.")


class FormatForm(forms.Form):
    suffix = forms.ChoiceField(label="Format", choices=FORMAT_CHOICES, initial=".tsv")
    source_base = forms.CharField(
        label="Source base IRI",
        required=False,
        max_length=500,
        help_text="RDF and SSSOM hold IRIs. This goes before ids that are not, as in https://example.org/id/0033.",
    )
    target_base = forms.CharField(label="Target base IRI", required=False, max_length=500)
    exact_match = forms.BooleanField(label="Write skos:exactMatch in place of owl:sameAs", required=False)
    wikidata_property = forms.CharField(
        label="Wikidata property",
        required=False,
        max_length=20,
        help_text="For QuickStatements, such as P214. Without one, IRIs are stated as P2888 (exact match).",
    )
    mapping_set_id = forms.CharField(
        label="Mapping set IRI", required=False, max_length=500, help_text="For SSSOM. Without one, a UUID is made."
    )
    license = forms.CharField(
        label="Licence IRI", required=False, max_length=500, help_text="For SSSOM. Without one, it is unspecified."
    )

    def options(self) -> LinkOptions:
        return LinkOptions(**{name: self.cleaned_data[name] for name in OPTION_NAMES if self.cleaned_data[name]})

    def option_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in OPTION_NAMES]

    @staticmethod
    def initial_from(export: Export | None) -> dict[str, Any]:
        """An earlier export's options, so that nobody types a base IRI twice. A mapping set's id names one set."""
        defaults = LinkOptions()
        earlier = export.options if export else {}
        chosen = {name: value for name, value in earlier.items() if value != getattr(defaults, name)}
        return chosen | {"mapping_set_id": ""}


class ExportForm(FormatForm):
    scope = forms.ChoiceField(
        label="What to export", choices=Export.Scope, initial=Export.Scope.CONFIRMED, widget=forms.RadioSelect
    )


class ChangesForm(FormatForm):
    additions_only = forms.BooleanField(
        required=False, help_text="Retractions need a table or QuickStatements. Additions alone go in any format."
    )
    retract_reopened = forms.BooleanField(
        label="Retract the links that await review too",
        required=False,
        help_text="Otherwise a link that a move reopened is retracted only once a curator decides against it.",
    )

    def extent(self) -> dict[str, bool]:
        return {name: self.cleaned_data[name] for name in ("additions_only", "retract_reopened")}
