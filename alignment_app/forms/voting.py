"""Choosing how a run is voted on."""

from typing import Any

from django import forms

from alignment_app.models.votes import Voter
from alignment_app.queries.votes import BUILT_IN, default_voter, expected_requests, voting_with
from reasoning.errors import KgalignError
from reasoning.settings import Preset
from reasoning.voting.settings import LIMITS, LOCAL_BUDGET, SERVER_BUDGET, Order, VotingSettings

BUILT_IN_CHOICE, NO_VOTER = "built-in", "none"
AS_PRESET = ("", "As in the preset")
PRESETS = [
    (Preset.DEFAULT.value, "Uncertain cases only; votes weigh what the model earns in an exam"),
    (Preset.PAPER.value, "LLM-Align as published: every entity, and winners taken on trust"),
]
STAGES = [
    ("attribute relation", "Attributes, then relations"),
    ("attribute", "Attributes only"),
    ("relation", "Relations only"),
    ("knowledge", "Names only"),
]
ORDERS = [
    (Order.ROTATED.value, "Rotations of a random order"),
    (Order.RANDOM.value, "Random"),
    (Order.SIMILARITY.value, "Most similar first, then random"),
    (Order.REVERSED.value, "Least similar first, then random"),
]


def _number(setting: str, label: str, help_text: str = "") -> forms.IntegerField:
    least, most = LIMITS[setting]
    return forms.IntegerField(label=label, help_text=help_text, required=False, min_value=least, max_value=most)


class VotingForm(forms.Form):
    """Shown by `voting/fields.html`. A field that is left empty keeps the preset's value."""

    prefix = "voting"

    voter = forms.ChoiceField(required=False)
    preset = forms.ChoiceField(label="What is voted on", choices=PRESETS, required=False)
    budget = _number(
        "budget", "Budget of requests", f"By default {LOCAL_BUDGET:,} in the worker and {SERVER_BUDGET:,} on a server."
    )
    stages = forms.ChoiceField(choices=[AS_PRESET, *STAGES], required=False)
    order = forms.ChoiceField(label="Order of candidates", choices=[AS_PRESET, *ORDERS], required=False)
    candidate_count = _number("candidate_count", "Candidates shown")
    rounds = _number("rounds", "Rounds a stage")
    threshold = _number("threshold", "Votes to win")
    attributes = _number("attributes", "Attributes an entity")
    relations = _number("relations", "Relations an entity")

    def __init__(self, *args: Any, sources: int = 0, **options: Any) -> None:
        super().__init__(*args, **options)
        self._sources = sources
        self._voters = {str(voter.pk): voter for voter in Voter.objects.order_by("name")}
        default = default_voter()
        named = [(key, voter.name) for key, voter in self._voters.items()]
        self.fields["voter"] = forms.ChoiceField(
            choices=[*named, (BUILT_IN_CHOICE, BUILT_IN), (NO_VOTER, "No voting")],
            initial=str(default.pk) if default else BUILT_IN_CHOICE,
            required=False,
        )

    @property
    def main_fields(self) -> list[forms.BoundField]:
        return list(self)[:3]

    @property
    def further_fields(self) -> list[forms.BoundField]:
        return list(self)[3:]

    def clean(self) -> None:
        try:
            self.settings()
        except KgalignError as error:
            raise forms.ValidationError(str(error)) from None

    def settings(self) -> dict[str, Any] | None:
        """What the run stores as its `voting`; None for no voting."""
        given = {name: value for name, value in getattr(self, "cleaned_data", {}).items() if value}
        choice = given.get("voter", self.fields["voter"].initial)
        if choice == NO_VOTER:
            return None
        if "stages" in given:
            given["stages"] = given["stages"].split()
        chosen = VotingSettings.preset(given.get("preset", Preset.DEFAULT)).changed(given)
        return voting_with(self._voters.get(choice), chosen)

    @property
    def estimate(self) -> str:
        if self.is_bound and not self.is_valid():
            return str(next(iter(self.errors.values()))[0])
        return expected_requests(self.settings(), self._sources)


class MoreVotesForm(forms.Form):
    requests = forms.IntegerField(label="Further requests", min_value=1, max_value=LIMITS["budget"][1])
