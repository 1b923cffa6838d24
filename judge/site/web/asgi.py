"""What Granian loads in each worker process."""

from django.db import connection
from django.urls import get_resolver

from judge.core.dry_run import warm_up
from judge.site.startup import start_django

start_django()

from judge.gateway.setup import current_setup  # noqa: E402
from judge.site.web.application import Application  # noqa: E402

app = Application()

# Load the views, the policy, the scorer and the parsers now, so that the first agent does not wait for them.
get_resolver().check()
warm_up(current_setup().scorer)
connection.close()
