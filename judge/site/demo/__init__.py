"""A scripted support agent for `holdshort serve --demo`. Its moves are scripted; the verdicts are the judge's own."""

import threading
from importlib.resources import files

import click

from judge.core.vocabulary import Mode
from judge.gateway.access.keys import create_key, revoke_keys
from judge.gateway.access.roles import Role
from judge.gateway.config.configure import set_mode
from judge.gateway.models import Run
from judge.site.demo.agent import Gate, Stopped
from judge.site.demo.history import send_history
from judge.site.demo.script import SHADOWED_ACTIONS, large_refund, shadow_traffic, where_is_my_order

AGENT = "demo-support"
_HISTORY_AFTER = 0.5
DEMO_POLICY = files(__name__).joinpath("policy.yaml").read_text()


def start_demo(url: str, stopping: threading.Event) -> None:
    if not Run.objects.filter(agent=AGENT).exists():
        for action in SHADOWED_ACTIONS:
            set_mode(Mode.SHADOW, action=action, author="demo")
    revoke_keys(AGENT)
    gate = Gate(url, create_key(AGENT, Role.AGENT), stopping)
    threading.Thread(target=_play, args=(gate, _next_visit(), stopping), name="demo", daemon=True).start()


def _next_visit() -> int:
    """A refund that is still held from the last start is taken up again, and not asked for twice."""
    visits = Run.objects.filter(agent=AGENT, key__startswith="refund-")
    latest = visits.order_by("pk").last()
    return visits.count() + (0 if latest and latest.reviews.filter(verdict="review").exists() else 1)


def _play(gate: Gate, visit: int, stopping: threading.Event) -> None:
    try:
        shadow_traffic(gate)
        where_is_my_order(gate, visit)
        # The past is filled in while the refund waits for a person.
        history = threading.Timer(_HISTORY_AFTER, _fill_pages, [stopping])
        history.daemon = True
        history.start()
        large_refund(gate, visit)
        click.echo("\nThat was the demo. Next, label the shadow cases, then look at Misfires and Tuning.")
    except Stopped as reason:
        if str(reason):
            click.echo(f"\nThe demo agent stopped: {reason}", err=True)


def _fill_pages(stopping: threading.Event) -> None:
    from evals import demo

    send_history(stopping)
    if not stopping.is_set():
        demo.fill()
