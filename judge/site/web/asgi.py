"""What Granian loads in each worker process."""

import gc

from django.urls import get_resolver

from judge.core.dry_run import warm_up
from judge.core.light import shipped_scorer
from judge.site import environment
from judge.site.startup import start_django

start_django()

from judge.site.web.application import Application  # noqa: E402

app = Application()

# Load the views, the scorer and the parsers now, so that the first agent does not wait for them.
get_resolver().check()
warm_up(shipped_scorer())
# What is loaded stays, and the collector need not walk it again in the middle of a request.
gc.freeze()
with environment.exclusively("start"):
    pass  # `holdshort serve` holds this until the database and the policy are ready
