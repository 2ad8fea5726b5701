"""Forms about users, members and tokens."""

from django import forms

from alignment_app.models.access import Role


class NewUserForm(forms.Form):
    name = forms.CharField(label="User name", max_length=150)
    site_admin = forms.BooleanField(
        required=False, help_text="Sees every alignment, uploads graphs, and names models and LLM servers."
    )


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices, initial=Role.CURATOR)


class NewMemberForm(RoleForm):
    name = forms.CharField(label="User name", max_length=150)
    field_order = ["name", "role"]


class InvitationForm(RoleForm):
    note = forms.CharField(label="For whom (optional)", max_length=200, required=False)
    field_order = ["note", "role"]


class TokenForm(forms.Form):
    label = forms.CharField(label="Who or what it is for", max_length=100)
