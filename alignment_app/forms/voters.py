"""Setting up a voter."""

from typing import Any

from django import forms

from alignment_app.models.votes import Voter


class VoterForm(forms.ModelForm):  # type: ignore[type-arg]
    url = forms.CharField(
        label="Server address",
        required=False,
        max_length=500,
        help_text="An OpenAI-compatible base such as http://127.0.0.1:8001/v1. Names and triples from your graphs are "
        "sent there. Leave it empty to run the model in the worker.",
    )
    key = forms.CharField(
        required=False,
        max_length=4000,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
        help_text="Only if the server asks for one. It is stored encrypted, and never shown again.",
    )
    remove_key = forms.BooleanField(label="Remove the stored key", required=False)
    concurrency = forms.IntegerField(label="Requests at once", min_value=1, max_value=256, help_text="By each worker.")
    timeout = forms.IntegerField(label="Seconds to wait for a reply", min_value=1, max_value=3600)

    field_order = ["name", "url", "model", "key", "remove_key"]

    class Meta:
        model = Voter
        fields = ["name", "url", "model", "concurrency", "timeout", "is_default"]
        labels = {"is_default": "Use it for new runs unless another is chosen"}
        help_texts = {"model": "The server's name for it, if it has several; or a Hugging Face name or a folder."}

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if self.instance.sealed_key:
            self.fields["key"].help_text = "A key is stored. Leave this empty to keep it."
        else:
            del self.fields["remove_key"]

    @property
    def new_key(self) -> str | None:
        """None to keep the stored key."""
        return self.cleaned_data["key"] or ("" if self.cleaned_data.get("remove_key") else None)
