"""Runs the tests that use a database again, on a real PostgreSQL and Redis. Options go to pytest."""

import os
import subprocess
import sys

from tests.support.services import Postgres, Redis

if __name__ == "__main__":
    with Postgres() as postgres, Redis() as redis:
        environment = {**os.environ, "TEST_DATABASE_URL": postgres.url, "TEST_REDIS_URL": redis.url}
        status = subprocess.run([sys.executable, "-m", "pytest", *sys.argv[1:]], env=environment).returncode
    sys.exit(status)
