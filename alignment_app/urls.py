"""Every address. Each module of views lists its own."""

from importlib import import_module
from pkgutil import iter_modules

from alignment_app import views

urlpatterns = [
    pattern
    for module in iter_modules(views.__path__, f"{views.__name__}.")
    for pattern in getattr(import_module(module.name), "urlpatterns", [])
]

handler500 = "alignment_app.views.guards.server_error"
