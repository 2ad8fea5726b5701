"""Showing why a service refused. The view carries on after the `with` block, and renders or redirects."""

from collections.abc import Iterator
from contextlib import contextmanager

from django import forms
from django.contrib import messages
from django.http import HttpRequest

from reasoning.errors import KgalignError
from reasoning.formats.links.options import OptionNeeded


@contextmanager
def refusals_on(form: forms.BaseForm, field: str | None = None) -> Iterator[None]:
    try:
        yield
    except OptionNeeded as error:
        form.add_error(field, error.worded(lambda name, value: f"“{form[name].label}”: {value}"))
    except KgalignError as error:
        form.add_error(field, str(error))


@contextmanager
def refusals_as_messages(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except KgalignError as error:
        messages.error(request, str(error))
