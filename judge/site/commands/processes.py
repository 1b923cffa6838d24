"""The three kinds of process, for running them apart."""

import os
import warnings

import click

from judge.site import environment
from judge.site.address import checked_public_url, free_address
from judge.site.commands import options
from judge.site.startup import open_install, start_django
from judge.site.supervisor import follow_supervisor, is_supervised


def _start_with_celery() -> None:
    if is_supervised():
        follow_supervisor()
        start_django()
    else:
        open_install()


@click.command()
@options.host
@options.port
@options.public_url
@options.web_workers
def web(host: str, port: int, public_url: str | None, web_workers: int) -> None:
    """Run only the web server."""
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    if public_url:
        os.environ[environment.PUBLIC_URL] = checked_public_url(public_url)
    host, port = free_address(host, port)
    if is_supervised():
        follow_supervisor()
    else:
        open_install()
    Granian(
        "judge.site.web.asgi:app",
        address=host,
        port=port,
        interface=Interfaces.ASGINL,
        workers=web_workers,
        websockets=False,
        backlog=4096,
        backpressure=4096,  # waiting agents count against it
        log_level=LogLevels.error,
        workers_kill_timeout=2,
    ).serve()


@click.command()
@click.option("--threads", default=8, show_default=True, type=click.IntRange(1), metavar="N")
def worker(threads: int) -> None:
    """Run only a Celery worker, for model tiers, expiry and training."""
    _start_with_celery()
    from celery.exceptions import SecurityWarning

    from judge.site.celery import app

    # Celery objects to root because of pickle, and these workers accept only JSON.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=WARNING"]
    app.start(["--quiet", "worker", "--pool=threads", f"--concurrency={threads}", *quiet])


@click.command()
def beat() -> None:
    """Run only the scheduler. One is enough, and more do no harm."""
    _start_with_celery()
    from judge.site.celery import app

    app.start(["--quiet", "beat", "--scheduler=celery.beat:Scheduler", "--loglevel=WARNING"])
