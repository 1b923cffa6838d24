import threading

import pytest

from tests.console.conftest import signed_in  # noqa: F401


@pytest.fixture
def past(gate):
    """The demo's two weeks of traffic, with its labels and its sample, which are the same every time."""
    from judge.site.demo import DEMO_POLICY
    from judge.site.demo.history import send_history

    gate.import_policy(DEMO_POLICY)
    send_history(threading.Event(), runs=60)
