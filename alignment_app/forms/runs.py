"""How a run finds its candidates."""

from typing import Any

from django import forms
from django.contrib.auth.models import User

from reasoning.settings import LIMITS, Channel, Descriptions, Method, Preset, RetrievalSettings

METHODS = {
    Method.DEFAULT.value: "Default engine",
    Method.SCALEEA.value: "ScaleEA",
    Method.GCN_ALIGN.value: "GCN-Align",
    Method.DERA_R.value: "DERA-R",
    Method.FILE.value: "Candidates from a file",
}


def _limited(name: str, **options: Any) -> forms.IntegerField:
    least, most = LIMITS[name]
    initial = getattr(RetrievalSettings, name)
    return forms.IntegerField(min_value=least, max_value=most, initial=initial, required=False, **options)


class RetrievalForm(forms.Form):
    """A field that is left empty takes its default."""

    method = forms.ChoiceField(
        choices=METHODS,
        help_text="The default engine needs no seeds and no GPU. The three published methods train on seeds.",
    )
    use_encoder = forms.BooleanField(
        required=False,
        initial=True,
        label="Compare the meaning of names",
        help_text="Finds translations and other scripts. The model (1.9 GB) is downloaded on first use.",
    )
    encoder = forms.CharField(
        required=False,
        max_length=500,
        help_text="A Hugging Face model, or a folder on the workers (see kgalign train). Empty for the usual one.",
    )
    candidate_count = _limited("candidate_count", label="Candidates for each source")
    candidate_file = forms.FileField(
        required=False,
        label="File of candidates",
        help_text="For that method: a table of source_id, target_id, and rank, score or probability.",
    )
    preset = forms.ChoiceField(
        required=False,
        label="Training",
        choices={Preset.DEFAULT.value: "Stop early, to suit a CPU", Preset.PAPER.value: "As published (wants a GPU)"},
    )
    epochs = _limited("epochs", help_text="Empty for the preset's own.")
    channels = forms.MultipleChoiceField(
        required=False,
        label="ScaleEA's channels",
        choices=[(channel.value, channel.value.capitalize()) for channel in Channel],
        widget=forms.CheckboxSelectMultiple,
        help_text="With none chosen, all are used.",
    )
    max_distance = forms.FloatField(
        required=False, min_value=0, max_value=2, initial=RetrievalSettings.max_distance, label="ScaleEA's distance"
    )
    descriptions = forms.ChoiceField(
        required=False,
        label="DERA-R's descriptions",
        choices={Descriptions.TEMPLATE.value: "From a template", Descriptions.LLM.value: "Written by the voter"},
    )
    random_seed = _limited("random_seed")

    MAIN = ("method", "use_encoder")

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not user.is_staff:
            del self.fields["encoder"]

    def advanced(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in self.MAIN]

    def settings(self) -> RetrievalSettings:
        given = {name: value for name, value in self.cleaned_data.items() if value not in (None, "")}
        return RetrievalSettings.from_json(given if given["use_encoder"] else given | {"encoder": "none"})
