"""The three kinds of process, for running them apart."""

import os
import resource
import warnings

import click

from judge.core.parsing.fields import choice
from judge.gateway.workers.queues import QUEUES
from judge.site import environment
from judge.site.address import checked_public_url, free_address
from judge.site.commands import options
from judge.site.logs import configure_logging
from judge.site.startup import open_install, start_django
from judge.site.supervisor import follow_supervisor, is_supervised

_NICENESS = 5
_MOST_FILES = 10_240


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
    _allow_many_connections()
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
        respawn_failed_workers=not is_supervised(),
    ).serve()


def _allow_many_connections() -> None:
    """Each waiting agent holds one, and the usual soft limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MOST_FILES if hard == resource.RLIM_INFINITY else min(hard, _MOST_FILES)
    if 0 <= soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


@click.command()
@click.option("--queues", default=",".join(QUEUES), show_default=True, metavar="NAME,...", help="The work to take.")
@click.option("--threads", default=8, show_default=True, type=click.IntRange(1), metavar="N")
def worker(queues: str, threads: int) -> None:
    """Run only a Celery worker.

    live is the model tiers, notices is expiry and notifications, and batch is replays, evals, training and
    housekeeping. Give live a worker of its own, and nothing else can delay a judgement.
    """
    chosen = [QUEUES[choice(name.strip(), "--queues", QUEUES)] for name in queues.split(",")]
    if QUEUES["live"] not in chosen:
        os.nice(_NICENESS)
    if is_supervised():
        follow_supervisor()
        start_django()
    else:
        open_install()
    from celery.exceptions import SecurityWarning

    from judge.site.celery import app

    # Celery objects to root because of pickle, and these workers accept only JSON.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    # Django's checks would load every view.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=WARNING"]
    app.start(
        ["--quiet", "worker", "--pool=threads", f"--concurrency={threads}", f"--queues={','.join(chosen)}", *quiet]
    )


@click.command()
def beat() -> None:
    """Run only the scheduler. One is enough, and more do no harm."""
    if is_supervised():
        follow_supervisor()
    # It only sends messages by name, so it does without Django and the tasks.
    os.environ.pop("DJANGO_SETTINGS_MODULE", None)
    environment.data_directory()
    from celery import Celery

    configure_logging()
    app = Celery("holdshort", config_source="judge.site.celery_settings")
    app.Beat(scheduler="celery.beat:Scheduler", loglevel="WARNING", quiet=True).run()
