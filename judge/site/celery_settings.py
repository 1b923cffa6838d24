"""Celery's settings. They need no Django, which keeps the scheduler small."""

import os
from typing import Any

from judge.gateway.workers.queues import QUEUES, ROUTES
from judge.site import environment

broker_transport_options: dict[str, Any]
if broker_url := os.environ.get(environment.REDIS_URL):
    broker_transport_options = {"socket_connect_timeout": 0.5, "socket_timeout": 2, "max_retries": 0}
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
    "holdshort.batch.keep_house": 10,
    "holdshort.batch.roll_up": 10,
    "holdshort.batch.sweep_ops": 10,
    "holdshort.batch.sweep_evals": 10,
}
beat_schedule = {
    **{
        task: {"task": task, "schedule": every, "options": {"expires": 3 * every}}
        for task, every in _SECONDS_BETWEEN.items()
    },
    **{
        f"pulse {name}": {
            "task": "holdshort.pulse",
            "args": [name],
            "schedule": 5,
            "options": {"queue": queue, "expires": 15},
        }
        for name, queue in QUEUES.items()
    },
}
