#!/usr/bin/env python
"""Django's own commands, such as `makemigrations` and `shell`, on the data folder in KGALIGN_DATA."""

import os

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "alignment_app.settings")
    execute_from_command_line()
