"""The API's addresses, in the order in which its reference lists them."""

from importlib import import_module

from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView

from alignment_app.api.endpoints import url_patterns

for area in ("graphs", "alignments", "runs", "cases", "decisions", "audits", "links"):
    import_module(f"alignment_app.api.{area}")

urlpatterns = [path("schema", SpectacularJSONAPIView.as_view(), name="api_schema"), *url_patterns()]
