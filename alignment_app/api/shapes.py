"""Short ways to declare what is sent and what is answered."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import forms
from rest_framework import serializers
from rest_framework.exceptions import ValidationError

Field = serializers.Field[Any, Any, Any, Any]
LARGEST_ID = 2**31 - 1


class Shape(serializers.Serializer[Any]):
    def to_internal_value(self, data: Any) -> Any:
        """A misspelt field is refused, or the request would quietly do something else."""
        if isinstance(data, Mapping) and (unknown := {key.partition(".")[0] for key in data} - set(self.fields)):
            raise ValidationError({name[:80]: ["There is no such field."] for name in sorted(unknown)[:10]})
        return super().to_internal_value(data)


def shape(title: str, /, *bases: type[Shape], **fields: Field) -> type[Shape]:
    return type(title, bases or (Shape,), fields)


def text(source: str | None = None, **options: Any) -> Field:
    return serializers.CharField(**_from(source), **options)


def whole(source: str | None = None, **options: Any) -> Field:
    return serializers.IntegerField(**_from(source), **options)


def identity(**options: Any) -> Field:
    """An id or a number that the caller sends."""
    return serializers.IntegerField(min_value=0, max_value=LARGEST_ID, **options)


def real(source: str | None = None, **options: Any) -> Field:
    return serializers.FloatField(**_from(source), **options)


def flag(source: str | None = None, **options: Any) -> Field:
    return serializers.BooleanField(**_from(source), **options)


def moment(source: str | None = None, **options: Any) -> Field:
    return serializers.DateTimeField(**_from(source), **options)


def choice(values: Iterable[str], source: str | None = None, **options: Any) -> Field:
    return serializers.ChoiceField([str(value) for value in values], **_from(source), **options)


def texts(source: str | None = None, **options: Any) -> Field:
    return serializers.ListField(child=serializers.CharField(), **_from(source), **options)


def counts(**options: Any) -> Field:
    return serializers.DictField(child=serializers.IntegerField(), **options)


def record(source: str | None = None, **options: Any) -> Field:
    return serializers.DictField(**_from(source), **options)


def upload(**options: Any) -> Field:
    return serializers.FileField(max_length=255, **options)


def fields_of(form: type[forms.Form | forms.ModelForm[Any]], *, optional: bool = False) -> dict[str, Field]:
    """A page's fields as the API's, so that both have the same limits and help. One left out is as the page starts.

    With `optional`, for a change, none is needed and none has a default.
    """
    return {name: _like(field, optional) for name, field in form.base_fields.items()}


def checked[Form: forms.BaseForm](form: Form) -> Form:
    if not form.is_valid():
        raise ValidationError({name: list(map(str, errors)) for name, errors in form.errors.items()})
    return form


def _like(field: forms.Field, optional: bool) -> Field:
    options: dict[str, Any] = {"help_text": field.help_text or field.label}
    if optional or field.initial is None:
        options["required"] = field.required and not optional
    else:
        options["default"] = field.initial
    if isinstance(field, forms.ChoiceField):
        values = [str(value) for value, _ in field.widget.choices if value]
        several = isinstance(field, forms.MultipleChoiceField)
        return serializers.ListField(child=choice(values), **options) if several else choice(values, **options)
    if isinstance(field, forms.IntegerField):
        kind = real if isinstance(field, forms.FloatField) else whole
        return kind(min_value=field.min_value, max_value=field.max_value or LARGEST_ID, **options)
    if isinstance(field, forms.CharField):
        return text(max_length=field.max_length, allow_blank=not field.required, **options)
    return upload(**options) if isinstance(field, forms.FileField) else flag(**options)


def _from(source: str | None) -> dict[str, Any]:
    return {"source": source} if source else {}


LINK = shape("Link", address=text(help_text="It holds a secret, and is not shown again."))
ERROR = shape(
    "Error",
    detail=text(help_text="What went wrong, in words."),
    fields=serializers.DictField(child=text(), required=False, help_text="The same, by the request's field."),
    claim=whole(required=False, help_text="The decision that holds the target. Send it as take_from to move the link."),
)
