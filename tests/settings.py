"""The product's settings on a data folder that lasts for one test session. DATABASE_URL chooses PostgreSQL."""

import atexit
import os
import shutil
import tempfile

_folder = tempfile.mkdtemp(prefix="kgalign-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ["KGALIGN_DATA"] = f"{_folder}/data"
os.environ["KGALIGN_CACHE"] = f"{_folder}/cache"

from alignment_app.settings import *  # noqa: E402, F403
from alignment_app.settings import DATABASE_URL, DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise every test's client lists all static files again.
WHITENOISE_AUTOREFRESH = True

if not DATABASE_URL:
    # A file, not memory, so that threads meet the product's real locks.
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
