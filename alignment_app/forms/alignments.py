"""An alignment's graphs and settings."""

from typing import Any

from django import forms

from alignment_app.models.alignments import Alignment
from alignment_app.queries.graphs import ready_versions
from reasoning.settings import Cardinality

PARTNERS = [
    (Cardinality.ONE_TO_ONE.value, "One-to-one: neither graph lists a thing twice"),
    (Cardinality.MANY_TO_ONE.value, "Many-to-one: the source may list a thing twice"),
    (Cardinality.MANY_TO_MANY.value, "Many-to-many: either graph may"),
]


class NewAlignmentForm(forms.Form):
    source = forms.ModelChoiceField(ready_versions(), help_text="Curators go through this graph's entities.")
    target = forms.ModelChoiceField(ready_versions(), help_text="Their counterparts are sought in this one.")
    name = forms.CharField(max_length=200, required=False, help_text="Leave empty to name it after the graphs.")
    seeds = forms.FileField(
        required=False,
        label="Seed links (optional)",
        help_text="Links known already: a table of source and target ids, owl:sameAs, SSSOM or Alignment format.",
    )
    cardinality = forms.ChoiceField(
        label="Partners", choices=PARTNERS, initial=Cardinality.ONE_TO_ONE.value, widget=forms.RadioSelect
    )


class AlignmentSettingsForm(forms.Form):
    name = forms.CharField(max_length=200)
    cardinality = forms.ChoiceField(
        label="Partners", choices=PARTNERS, widget=forms.RadioSelect, help_text="Candidates follow from the next run."
    )
    types = forms.MultipleChoiceField(
        required=False,
        label="Link only these types",
        help_text="From the next run. With none chosen, every entity is linked. The others still serve as evidence.",
    )
    double_review = forms.BooleanField(
        required=False,
        help_text="A decision counts once a second curator makes the same one. Disagreements get a queue of their own.",
    )

    def __init__(self, alignment: Alignment, data: Any = None) -> None:
        super().__init__(data, initial={name: getattr(alignment, name) for name in self.base_fields})
        classes = dict([*alignment.source.classes, *alignment.target.classes])
        types = self.fields["types"]
        if classes and isinstance(types, forms.MultipleChoiceField):
            types.choices = sorted(((id_, f"{name} ({id_})") for id_, name in classes.items()), key=lambda c: c[1])
            types.widget.attrs["size"] = min(len(classes), 10)
        else:
            del self.fields["types"]


class DeletionForm(forms.Form):
    """Deleting decisions takes more than a click."""

    name = forms.CharField(label="Type the alignment's name to delete it", required=False)

    def __init__(self, alignment: Alignment, data: Any = None) -> None:
        super().__init__(data)
        self.alignment = alignment

    def clean_name(self) -> str:
        if self.cleaned_data["name"].split() != self.alignment.name.split():
            held = self.alignment.decisions.count()
            raise forms.ValidationError(f"Give this alignment's name to delete it and its decisions ({held:,}).")
        return self.alignment.name
