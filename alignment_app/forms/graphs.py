"""Uploading graphs, and saying how they are to be read."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import forms
from django.core.files import File

from alignment_app.models.graphs import GraphVersion
from alignment_app.queries.versions import SIDES
from reasoning.formats.options import FORMATS, LAYOUTS, RDF_FORMATS, ReadOptions

ENTITY_FIELDS = {"id_column", "name_column"}
TRIPLE_FIELDS = {"label_properties", "language"}


def _choices(named: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    return [("", "Automatic"), *named]


class ReadOptionsForm(forms.Form):
    format = forms.ChoiceField(choices=_choices(FORMATS.items()), required=False)
    member = forms.CharField(label="File in the zip archive", required=False, max_length=1000)
    sheet = forms.CharField(required=False, max_length=200)
    layout = forms.ChoiceField(choices=_choices(LAYOUTS.items()), required=False)
    id_column = forms.CharField(required=False, max_length=1000)
    name_column = forms.CharField(required=False, max_length=1000)
    header_row = forms.IntegerField(required=False, min_value=0, help_text="Its line; 0 if there is no header.")
    separator = forms.CharField(required=False, max_length=5, help_text="One character, or “tab”.")
    encoding = forms.CharField(required=False, max_length=40, help_text="Such as utf-8, cp1250 or big5.")
    language = forms.CharField(label="Language of names", required=False, max_length=40, help_text="Such as fr.")
    base_iri = forms.CharField(label="Base IRI", required=False, max_length=1000, help_text="For relative IRIs.")
    label_properties = forms.CharField(
        required=False,
        max_length=10_000,
        widget=forms.Textarea({"rows": 2}),
        help_text="One a line, best first. The first that an entity has names it; the others are aliases.",
    )

    def __init__(self, data: Any = None, asked: Mapping[str, Any] | None = None, **settings: Any) -> None:
        """`asked` holds the options of an earlier reading, to start from."""
        self.asked = dict(asked or {})
        initial = self.asked | {"label_properties": "\n".join(self.asked.get("label_properties", []))}
        super().__init__(data, initial=initial, **settings)

    def clean_label_properties(self) -> list[str]:
        return [line.strip() for line in self.cleaned_data["label_properties"].splitlines() if line.strip()]

    def options(self) -> ReadOptions:
        return ReadOptions.of(self.asked | self.cleaned_data)


class ReadAgainForm(ReadOptionsForm):
    """Only the options that bear on a file that has been read, with what was found as the choices."""

    def __init__(self, version: GraphVersion, data: Any = None) -> None:
        super().__init__(data, version.options, auto_id=f"version{version.pk}_%s")
        used = ReadOptions.of(version.summary["used"])
        self.fields = {name: field for name, field in self.fields.items() if name in _relevant(used)}
        for name, found in (("sheet", "sheets"), ("id_column", "columns"), ("name_column", "columns")):
            if name in self.fields:
                choices = _choices((choice, choice) for choice in version.summary[found])
                self.fields[name] = forms.ChoiceField(choices=choices, required=False)
        for name, field in self.fields.items():
            _show_what_was_found(field, "" if version.options.get(name) else getattr(used, name))


def _relevant(used: ReadOptions) -> set[str]:
    if used.format in RDF_FORMATS:
        return {"format", "encoding", "base_iri"} | TRIPLE_FIELDS
    if not used.format:  # one graph of an archive's pair
        return {"encoding"} | TRIPLE_FIELDS
    container = {"sheet"} if used.sheet else {"format", "encoding", "separator"}
    return container | {"header_row", "layout"} | (ENTITY_FIELDS if used.layout == "entities" else TRIPLE_FIELDS)


def _show_what_was_found(field: forms.Field, found: object) -> None:
    if isinstance(field, forms.ChoiceField):
        named = dict(field.widget.choices)
        field.choices = [*(named | {"": f"Automatic: {named.get(found, found)}"} if found else named).items()]
    else:
        field.widget.attrs["placeholder"] = f"Automatic: {found}" if found else "Automatic"


class UploadForm(forms.Form):
    """The two sides of an alignment, of which one is enough."""

    source = forms.FileField(
        label="Source graph", required=False, help_text="Each of its entities is a case to decide."
    )
    source_name = forms.CharField(label="Name of the source", required=False, max_length=200)
    target = forms.FileField(label="Target graph", required=False, help_text="Where the partners are looked for.")
    target_name = forms.CharField(label="Name of the target", required=False, max_length=200)

    def clean(self) -> None:
        if not self.errors and not (self.cleaned_data["source"] or self.cleaned_data["target"]):
            raise forms.ValidationError("Choose at least one file.")

    def sides(self) -> dict[str, tuple[File[Any], str]]:
        given = self.cleaned_data
        return {side: (given[side], given[f"{side}_name"]) for side in SIDES if given[side]}


class VersionForm(forms.Form):
    file = forms.FileField()


class RenameForm(forms.Form):
    name = forms.CharField(max_length=200)
