"""Starting a process that answers agents."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from judge.gateway import allocator
from judge.site.startup import start_django


@contextmanager
def loading() -> Iterator[None]:
    """With the views, the scorer and the parsers, so that the first agent does not wait for them."""
    # What is loaded stays, so the collector need not walk it, now or in the middle of a request.
    gc.disable()
    start_django()
    from django.urls import get_resolver

    from judge.core.cascade.dry_run import warm_up
    from judge.core.light import shipped_scorer

    get_resolver().check()
    warm_up(shipped_scorer())
    yield
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
    sys.setswitchinterval(0.001)  # a request beside a busy thread waits this long after each of its queries
    allocator.keep_no_blocks_over(2**20)
