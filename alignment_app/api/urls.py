"""The API's addresses, in the order in which its reference lists them."""

from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView

from alignment_app.api import (
    alignments,
    audits,
    cases,
    decisions,
    evaluation,
    graphs,
    jobs,
    links,
    members,
    reconciliation,
    runs,
    users,
    voters,
)
from alignment_app.api.endpoints import url_patterns

AREAS = (
    graphs,
    alignments,
    runs,
    cases,
    decisions,
    audits,
    evaluation,
    links,
    members,
    reconciliation,
    voters,
    users,
    jobs,
)

urlpatterns = [path("schema", SpectacularJSONAPIView.as_view(), name="api_schema"), *url_patterns(AREAS)]
