"""The band and the sample of an audit."""

from django import forms

from alignment_app.services.audits import LARGEST_SAMPLE


class AuditForm(forms.Form):
    lowest = forms.FloatField(label="From probability (%)", min_value=50, max_value=100, initial=99)
    highest = forms.FloatField(label="To probability (%)", min_value=50, max_value=100, initial=100)
    size = forms.IntegerField(
        label="Links to judge",
        min_value=1,
        max_value=LARGEST_SAMPLE,
        initial=300,
        help_text="With no error among them, 60 prove at most 5% wrong, 150 at most 2%, and 300 at most 1%.",
    )


class VerdictForm(forms.Form):
    place = forms.IntegerField(min_value=1, max_value=LARGEST_SAMPLE)
    verdict = forms.CharField()
