"""Celery's settings. They need no Django, which keeps the scheduler small."""

import os
import ssl
from typing import Any

from judge.gateway.workers.queues import QUEUES, ROUTES
from judge.site import environment

broker_transport_options: dict[str, Any]
if broker_url := os.environ.get(environment.REDIS_URL):
    broker_transport_options = {"socket_connect_timeout": 0.5, "socket_timeout": 2, "max_retries": 0}
    if broker_url.startswith("rediss://"):  # kombu checks no certificate unless it is told to
        broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
else:
    broker_url = "filesystem://localhost"
    broker_transport = "judge.site.broker:Transport"
    _folder = str(environment.data_path() / "broker")
    broker_transport_options = dict.fromkeys(("data_folder_in", "data_folder_out", "control_folder"), _folder)
broker_connection_max_retries = None
task_ignore_result = True
task_routes = ROUTES
worker_prefetch_multiplier = 2
worker_enable_remote_control = False
worker_hijack_root_logger = False
# Celery would otherwise reconnect to the database for every task.
CELERY_DB_REUSE_MAX = 10**9

_SECONDS_BETWEEN = {
    "holdshort.sweep": 1,
    "holdshort.notify.sweep": 1,
    "holdshort.batch.judge_spans": 1,
    "holdshort.batch.forget_spans": 10,
    "holdshort.batch.keep_house": 10,
    "holdshort.batch.roll_up": 10,
    "holdshort.batch.sweep_ops": 10,
    "holdshort.batch.sweep_evals": 10,
}
_SECONDS_BETWEEN_PULSES = 5

# `every` lets a worker skip a pile of these. Celery's `expires` would need the hosts' clocks to agree.
beat_schedule: dict[str, dict[str, Any]] = {}
for _task, _every in _SECONDS_BETWEEN.items():
    beat_schedule[_task] = {"task": _task, "schedule": _every, "options": {"headers": {"every": _every}}}
for _name, _queue in QUEUES.items():
    beat_schedule[f"pulse {_name}"] = {
        "task": "holdshort.pulse",
        "args": [_name],
        "schedule": _SECONDS_BETWEEN_PULSES,
        "options": {"queue": _queue, "headers": {"every": _SECONDS_BETWEEN_PULSES}},
    }
