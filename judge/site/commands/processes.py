"""The three kinds of process, for running them apart."""

import os
import resource
import warnings
from contextlib import nullcontext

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
_THREADS = 8


@click.command()
@options.host
@options.port
@options.public_url
@options.web_workers
def web(host: str, port: int, public_url: str | None, web_workers: int) -> None:
    """Run only the web server."""
    from judge.site.web_server import serve_web

    if public_url:
        os.environ[environment.PUBLIC_URL] = checked_public_url(public_url)
    host, port = free_address(host, port)
    if is_supervised():
        follow_supervisor()
    else:
        open_install()
    _allow_many_connections()
    serve_web(host, port, web_workers)


def _allow_many_connections() -> None:
    """Each waiting agent holds one, as does each call to a model, and the usual soft limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MOST_FILES if hard == resource.RLIM_INFINITY else min(hard, _MOST_FILES)
    if 0 <= soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


@click.command()
@click.option("--queues", default=",".join(QUEUES), show_default=True, metavar="NAME,...", help="The work to take.")
@click.option(
    "--threads",
    type=click.IntRange(1),
    metavar="N",
    help=f"The most steps to judge at once, and the most other tasks.  [default: as the policy says; {_THREADS}]",
)
@click.option("--beat", "with_beat", is_flag=True, help="Run the scheduler too, which saves a process.")
def worker(queues: str, threads: int | None, with_beat: bool) -> None:
    """Run only a Celery worker.

    live is the model tiers, notices is expiry and notifications, and batch is replays, evals, training and
    housekeeping. Give live a worker of its own, and nothing else can delay a judgement.
    """
    chosen = [QUEUES[choice(name.strip(), "--queues", QUEUES)] for name in queues.split(",")]
    is_live = QUEUES["live"] in chosen
    if not is_live:
        os.nice(_NICENESS)
    if is_supervised():
        follow_supervisor()
        start_django()
    else:
        open_install()
    _allow_many_connections()
    from celery.exceptions import SecurityWarning

    from judge.gateway.workers.dispatcher import dispatching
    from judge.site import scheduler
    from judge.site.celery import app

    # Celery objects to root because of pickle, and these workers accept only JSON.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    # Django's checks would load every view.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    # Not through Celery's command line, whose imports take 10 MB.
    celery_worker = app.Worker(
        pool_cls="threads",
        # The live queue holds only doorbells and pulses. The dispatcher has threads of its own.
        concurrency=2 if chosen == [QUEUES["live"]] else threads or _THREADS,
        queues=chosen,
        loglevel="WARNING",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    if with_beat:
        scheduler.run_in_background(app)
    with dispatching(threads) if is_live else nullcontext():
        celery_worker.start()
    raise SystemExit(celery_worker.exitcode)


@click.command()
def beat() -> None:
    """Run only the scheduler. One is enough, and more do no harm."""
    # It only sends messages by name, so it does without Django and the tasks.
    os.environ.pop("DJANGO_SETTINGS_MODULE", None)
    environment.data_directory()
    from celery import Celery

    configure_logging()
    app = Celery("holdshort", config_source="judge.site.celery_settings")
    app.set_default()
    app.Beat(scheduler="judge.site.scheduler:Scheduler", loglevel="WARNING", quiet=True).run()
