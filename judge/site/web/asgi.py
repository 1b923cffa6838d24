"""What Granian loads in each worker process."""

import gc
from typing import TYPE_CHECKING

from judge.site import environment
from judge.site.startup import start_django
from judge.site.supervisor import follow_parent

if TYPE_CHECKING:
    from judge.site.web.application import Application


def _load() -> "Application":
    """With the views, the scorer and the parsers, so that the first agent does not wait for them."""
    start_django()
    from django.urls import get_resolver

    from judge.core.cascade.dry_run import warm_up
    from judge.core.light import shipped_scorer
    from judge.site.web.application import Application

    get_resolver().check()
    warm_up(shipped_scorer())
    return Application()


follow_parent()
# What is loaded stays, so the collector need not walk it, now or in the middle of a request.
gc.disable()
app = _load()
gc.freeze()
gc.set_threshold(20_000)
gc.enable()
with environment.exclusively("start"):
    pass  # `holdshort serve` holds this until the database and the policy are ready
