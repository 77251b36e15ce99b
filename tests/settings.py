"""Parley's settings with a throwaway data folder, whatever the developer's own `.env` says.

PARLEY_TEST_DATABASE_URL and PARLEY_TEST_REDIS_URL choose the production stack for the tests.
"""

import atexit
import os
import shutil
import tempfile

os.environ.update(
    PARLEY_DATA_DIR=tempfile.mkdtemp(prefix="parley-test-"),
    PARLEY_SECRET_KEY="for-tests-only",
    PARLEY_BASE_URL="",
    PARLEY_SUPPORT_AGENT="",
    HANI_SUPPORT_AGENT="",
    DATABASE_URL=os.environ.get("PARLEY_TEST_DATABASE_URL", ""),
    REDIS_URL="",
)
atexit.register(shutil.rmtree, os.environ["PARLEY_DATA_DIR"], ignore_errors=True)

from parley.settings import *  # noqa: E402, F403
from parley.settings import DATA_DIR, DATABASES  # noqa: E402

# A file, so that threads and server processes share the database with the test.
if DATABASES["default"]["ENGINE"] == "parley.sqlite":
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
else:
    DATABASES["default"]["OPTIONS"]["pool"]["max_size"] = 64
