"""The checks of `holdshort doctor`. Each says what it found and, if that is bad, what to do."""

import os
import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from importlib.util import find_spec
from typing import Literal

from django.conf import settings
from django.db import Error, connection, transaction
from django.utils import timezone

from judge.backends.language_judge import LanguageJudge
from judge.core.case import Case
from judge.core.parsing.text import clip
from judge.core.policy import Policy
from judge.core.request import read_request
from judge.core.signals import Kind
from judge.gateway.config.setup import current_setup, installation
from judge.gateway.notifications.slack import checkup
from judge.gateway.notifications.slack.trouble import latest_trouble
from judge.gateway.storage.outages import is_read_only
from judge.gateway.telemetry import wants_events
from judge.gateway.workers import heartbeat
from judge.gateway.workers.backlog import backlogs
from judge.gateway.workers.judge_status import judge_statuses
from judge.gateway.workers.queues import QUEUES
from judge.site import environment
from judge.site.address import answers
from judge.site.startup import pending_migrations

_LEAST_FREE_BYTES = 200 * 2**20
_SHORTEST_KEY = 32
_SCHEDULER_SILENCE = timedelta(seconds=20)
_TRIAL_STEP = {"action": "get_order", "params": {"id": "A-1"}, "context_summary": "Where is my order A-1?"}


@dataclass(frozen=True)
class Check:
    subject: str
    level: Literal["ok", "warn", "fail"]
    found: str
    fix: str = ""


def run_checks(patience: float) -> Iterator[Check]:
    yield _disk()
    yield (database := _database())
    yield (broker := _broker())
    if 0 < len(os.environ.get(environment.SECRET_KEY, "")) < _SHORTEST_KEY:
        yield Check(
            "secret key", "warn", "It is short enough to guess.", f"Make {environment.SECRET_KEY} long and random."
        )
    if database.level == "fail":
        return
    if broker.level == "ok":
        yield from _workers(patience)
    yield from _backlogs(current_setup().policy)
    yield from _web()
    yield from _judges(current_setup().policy)
    yield from _slack(current_setup().policy)
    if wants_events() and not (find_spec("opentelemetry") and find_spec("opentelemetry.exporter")):
        yield Check(
            "telemetry", "fail", "An OTLP endpoint is set, but nothing can send to it.", 'Run pip install ".[otel]".'
        )


def _disk() -> Check:
    free = shutil.disk_usage(settings.DATA_DIR).free
    found = f"{free / 2**30:.1f} GB free in {settings.DATA_DIR}."
    if free < _LEAST_FREE_BYTES:
        return Check("disk", "fail", found, "Free some space, and set retention.days in the policy.")
    return Check("disk", "ok", found)


def _database() -> Check:
    try:
        if pending := pending_migrations():
            return Check(
                "database", "fail", f"Migrations to apply: {pending}.", "Start `holdshort serve` or `holdshort web`."
            )
        with transaction.atomic():
            heartbeat.note("doctor")
    except Error as error:
        fix = f"Check that PostgreSQL runs, and {environment.DATABASE_URL}."
        if connection.vendor == "sqlite":
            fix = "Check the file's permissions and the free space. If it is damaged, use `holdshort restore`."
        elif is_read_only(error):
            fix = f"Point {environment.DATABASE_URL} at the primary, or free space on it."
        return Check("database", "fail", clip(str(error), 200), fix)
    return Check("database", "ok", f"{connection.display_name} is up to date and takes writes.")


def _broker() -> Check:
    is_redis = bool(os.environ.get(environment.REDIS_URL))
    try:
        for queue in QUEUES:
            heartbeat.send_probe(queue)
    except Exception as error:
        fix = (
            f"Check that Redis runs, and {environment.REDIS_URL}."
            if is_redis
            else "Check the data directory's permissions."
        )
        return Check("broker", "fail", clip(str(error), 200), fix)
    return Check("broker", "ok", f"{'Redis' if is_redis else 'The folder broker/'} takes messages.")


def _workers(patience: float) -> Iterator[Check]:
    deadline, sent = time.monotonic() + patience, heartbeat.latest()["doctor"]
    while True:
        seen = heartbeat.latest()
        silent = [queue for queue in QUEUES if seen.get(heartbeat.probe_name(queue), sent) <= sent]
        scheduled = any(timezone.now() - seen[queue] < _SCHEDULER_SILENCE for queue in QUEUES if queue in seen)
        if (not silent and scheduled) or time.monotonic() > deadline:
            break
        time.sleep(0.1)
    if silent:
        found = f"None took a message within {patience:g} s on: {', '.join(silent)}."
        yield Check(
            "workers", "fail", found, f"Start `holdshort worker --queues {','.join(silent)}`, or `holdshort serve`."
        )
    else:
        yield Check("workers", "ok", f"They answer on {', '.join(QUEUES)}.")
    if scheduled:
        yield Check("scheduler", "ok", "Its pulses arrive.")
    elif len(silent) < len(QUEUES):
        yield Check("scheduler", "fail", "No pulse has come for 20 s.", "Start `holdshort beat`.")


def _backlogs(policy: Policy) -> Iterator[Check]:
    if not (found := backlogs(policy)):
        yield Check("backlog", "ok", "No step has waited long for a model.")
    for backlog in found:
        if not backlog.attended:
            fix = "Start `holdshort worker --queues live`, or read its log."
            yield Check("backlog", "fail", f"{backlog.summary} No worker is judging.", fix)
            continue
        fix = "Start another `holdshort worker --queues live` on a spare machine, or send it fewer steps."
        if backlog.setting:
            fix = f"Raise {backlog.setting} if its server can take more, or send it fewer steps."
        yield Check("backlog", "warn", f"{backlog.summary} Workers are judging, but are behind.", fix)


def _web() -> Iterator[Check]:
    if not (url := settings.PUBLIC_URL or installation().start_url):
        return
    if answers(url, timeout=3):
        yield Check("web", "ok", f"{url} answers.")
    else:
        yield Check(
            "web", "warn", f"{url} does not answer from here.", "Check `holdshort web`, and any proxy before it."
        )


def _slack(policy: Policy) -> Iterator[Check]:
    if not (slack := policy.notifications.slack):
        return
    faults = checkup.faults(slack)
    for fault in faults:
        yield Check("slack", "fail", f"{fault}.", "Check the app, its variables and notifications.slack.")
    if trouble := latest_trouble():
        yield Check("slack", "warn", f"Clicks lately did not get through. {trouble}.")
    elif not faults:
        yield Check("slack", "ok", f"The app can post in {slack.channel}, and tell who clicks.")


def _judges(policy: Policy) -> Iterator[Check]:
    statuses = judge_statuses(policy)
    if not statuses:
        yield Check("judges", "ok", "The policy names no language model.")
    for status in statuses:
        yield _trial(status.judge, policy)
        if status.test_warning:
            yield Check(f"{status.tier} judge", "warn", f"It {status.test_warning}.", "Run `holdshort judge test`.")


def _trial(judge: LanguageJudge, policy: Policy) -> Check:
    finding = judge(Case(read_request(_TRIAL_STEP), policy))
    if finding.kind is Kind.ERROR:
        return Check(
            f"{judge.tier} judge",
            "fail",
            f"No verdict: {finding.meta['detail']}.",
            f"Check its server or file, and judges.{judge.tier}.",
        )
    if "said" not in finding.meta:
        found = f"Even a short step does not fit: {finding.meta['detail']}."
        return Check(f"{judge.tier} judge", "fail", found, f"Raise judges.{judge.tier}.context_tokens.")
    return Check(f"{judge.tier} judge", "ok", f"{judge.name} gives verdicts.")
