"""The settings that come from the environment, and the data directory."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_dir

from judge.core.parsing.fields import choice

DATA = "HOLDSHORT_DATA"
DATABASE_URL = "HOLDSHORT_DATABASE_URL"
REDIS_URL = "HOLDSHORT_REDIS_URL"
PUBLIC_URL = "HOLDSHORT_PUBLIC_URL"
SECRET_KEY = "HOLDSHORT_SECRET_KEY"
DEMO = "HOLDSHORT_DEMO"
TLS_PROXY = "HOLDSHORT_TLS_PROXY"
LOG_FORMAT = "HOLDSHORT_LOG_FORMAT"
LOG_LEVEL = "HOLDSHORT_LOG_LEVEL"
LEVELS = ("info", "warning", "error")


def one_of(variable: str, default: str, *others: str) -> str:
    return choice(os.environ.get(variable, "").lower() or default, variable, dict.fromkeys((default, *others)))


def data_path() -> Path:
    return Path(os.environ.get(DATA) or user_data_dir("holdshort")).expanduser().absolute()


def data_directory() -> Path:
    path = data_path()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


@contextmanager
def exclusively(name: str) -> Iterator[None]:
    """Wait until no other process of this data directory is inside the block of that name."""
    with (data_directory() / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def secret_key() -> str:
    if key := os.environ.get(SECRET_KEY):
        return key
    path = data_directory() / "secret_key"
    with exclusively("secret_key"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()
