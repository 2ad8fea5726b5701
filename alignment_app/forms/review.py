"""What the review pages read from an address or a request."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.core import signing
from django.db.models import Exists, OuterRef

from alignment_app.models.decisions import Decision
from alignment_app.models.runs import Run
from alignment_app.queries.case_screen import Focus
from alignment_app.queries.cases import QUEUES, SORT_BY_TIME, SORTS, Selection
from alignment_app.queries.comparison import vocabulary
from alignment_app.services.bulk_actions import ACTIONS
from alignment_app.services.decisions import LONGEST_NOTE, SINGLE_KINDS

LARGEST_NUMBER = 2**31 - 1


def number_field(*, required: bool = False) -> forms.IntegerField:
    return forms.IntegerField(required=required, min_value=0, max_value=LARGEST_NUMBER)


class SelectionForm(forms.Form):
    queue = forms.ChoiceField(required=False, choices=[(name, name) for name in QUEUES])
    q = forms.CharField(label="Name or id", required=False, max_length=200, widget=forms.SearchInput)
    type = forms.IntegerField(required=False, min_value=0, widget=forms.Select)
    least = forms.FloatField(label="From %", required=False, min_value=0, max_value=100)
    most = forms.FloatField(label="To %", required=False, min_value=0, max_value=100)
    curator = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_NUMBER, widget=forms.Select)
    sort = forms.ChoiceField(required=False, choices=SORTS)

    def selection(self) -> Selection:
        """Whatever is not valid selects nothing out; the list of cases shows the error."""
        self.is_valid()
        data = self.cleaned_data
        least, most = (None if data.get(bound) is None else data[bound] / 100 for bound in ("least", "most"))
        queue, sort = data.get("queue") or "unresolved", data.get("sort", "")
        return Selection(queue, sort, data.get("q", ""), data.get("type"), least, most, data.get("curator"))

    def offer_choices(self, run: Run) -> None:
        classes = sorted(enumerate(vocabulary(run).classes[0]), key=lambda entry: entry[1].casefold())
        authors = User.objects.filter(
            Exists(Decision.objects.filter(alignment=run.alignment_id, author=OuterRef("pk")))
        )
        timed = self.selection().queue in SORT_BY_TIME
        self.fields["type"].widget.choices = [("", "Any"), *classes]
        self.fields["curator"].widget.choices = [("", "Anyone"), *authors.values_list("pk", "username")]
        sorts = [(sort, label) for sort, label in SORTS.items() if timed or "decision" not in sort]
        self.fields["sort"].widget.choices = [("", "Queue’s own order"), *sorts]


class PlaceForm(forms.Form):
    """Which case: the one named, else the queue's next after another."""

    case = number_field()
    after = number_field()
    at = forms.CharField(required=False, strip=False, max_length=100)  # where `after` stood in the order
    browse = forms.BooleanField(required=False)
    choose = number_field()
    order = forms.RegexField(r"^[0-9]{1,9}(\.[0-9]{1,9}){0,200}\Z", required=False)
    expand = forms.BooleanField(required=False)

    def focus(self) -> Focus:
        data = self.cleaned_data
        return Focus(data["choose"], [int(number) for number in data["order"].split(".") if number], data["expand"])

    def place_in(self, selection: Selection) -> str | float | None:
        at: str = self.cleaned_data["at"]
        if selection.order.endswith("name"):
            return at
        try:
            return float(at) if abs(float(at)) < 2**53 else None
        except ValueError:
            return None


class ScreenField(forms.CharField):
    """What a page showed, signed when it was drawn, so that the evidence kept with a decision is the real one."""

    SALT = "review screen"

    @classmethod
    def sign(cls, shown: dict[str, Any]) -> str:
        return signing.dumps(shown, salt=cls.SALT)

    def clean(self, value: Any) -> Any:
        try:
            return signing.loads(super().clean(value), salt=self.SALT)
        except signing.BadSignature as error:
            raise forms.ValidationError("This page is out of date. Reload it.") from error


class DecisionForm(forms.Form):
    screen = ScreenField()
    kind = forms.ChoiceField(choices=[(kind.value, kind.value) for kind in SINGLE_KINDS])
    target = number_field()
    note = forms.CharField(required=False, max_length=LONGEST_NOTE)
    take_from = forms.IntegerField(required=False)


class BulkForm(forms.Form):
    key = forms.CharField(max_length=100)
    run = forms.IntegerField()
    action = forms.ChoiceField(choices=[(action, action) for action in ACTIONS])
    case = forms.Field(widget=forms.MultipleHiddenInput, error_messages={"required": "Select some cases first."})

    def clean_case(self) -> list[tuple[int, int | None]]:
        """Each value is a source and the target that its row showed."""
        parts = [value.partition(":") for value in self.cleaned_data["case"]]
        number = number_field(required=True).clean
        return [(number(source), number(target) if target else None) for source, _, target in parts]
