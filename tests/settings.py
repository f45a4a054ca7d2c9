"""The real settings, in a data folder, database and Redis prefix of the tests' own.

Tests run embedded unless SQLARENA_TEST_POSTGRES and SQLARENA_TEST_REDIS name those servers.
"""

import atexit
import os
import secrets
import shutil
import tempfile

from sqlarena.server import memory

memory.collect_less_often()

POSTGRES_URL = os.environ.get("SQLARENA_TEST_POSTGRES", "")
REDIS_URL = os.environ.get("SQLARENA_TEST_REDIS", "")

_folder = tempfile.mkdtemp(prefix="sqlarena-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
# pytest's own process sets this, so all the workers of one run share the folder.
RUN_FOLDER = os.environ.setdefault("SQLARENA_TEST_RUN_FOLDER", _folder)
_name = f"sqlarena_test_{secrets.token_hex(4)}"
os.environ.update(
    SQLARENA_DATA_DIR=_folder,
    DATABASE_URL=POSTGRES_URL,
    CELERY_BROKER_URL=REDIS_URL,
    SQLARENA_REDIS_PREFIX=f"{_name}:",
    SQLARENA_GRADERS="2",
    SQLARENA_ANONYMOUS_RATE="",
    SQLARENA_TOKEN_RATE="",
    SQLARENA_ROOT_ENV="",
    SQLARENA_STORAGE="null",
)

from sqlarena.settings import *  # noqa: E402, F403
from sqlarena.settings import DATABASES  # noqa: E402

# A file even for SQLite: steps are stored by other threads, on connections of their own.
DATABASES["default"]["TEST"] = {"NAME": _name if POSTGRES_URL else f"{_folder}/tests.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise each test client lists every static file when it is made.
WHITENOISE_AUTOREFRESH = True
