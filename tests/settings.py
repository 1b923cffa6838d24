"""The real settings, on a data directory that is thrown away."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("HOLDSHORT_")]:
    del os.environ[name]
os.environ["HOLDSHORT_DATA"] = tempfile.mkdtemp(prefix="holdshort-tests-")
atexit.register(shutil.rmtree, os.environ["HOLDSHORT_DATA"], ignore_errors=True)

# Set by `python -m tests.on_postgres`.
for name in ("DATABASE_URL", "REDIS_URL"):
    if url := os.environ.get(f"TEST_{name}"):
        os.environ[f"HOLDSHORT_{name}"] = url

from judge.site.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # otherwise every test client scans the static files anew
