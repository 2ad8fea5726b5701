from django.apps import AppConfig
from django.db.backends.signals import connection_created

from alignment_app import turnstile


class AlignmentAppConfig(AppConfig):
    name = "alignment_app"

    def ready(self) -> None:
        connection_created.connect(turnstile.install)
