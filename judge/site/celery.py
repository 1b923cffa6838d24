from celery import Celery
from celery.signals import task_prerun

_TASKS = [
    "judge.gateway.tasks",
    "judge.gateway.notices.tasks",
    "reviews.tasks.analysis",
    "reviews.tasks.ops",
    "evals.tasks",
]

app = Celery("holdshort", include=_TASKS, config_source="judge.site.celery_settings")
# Without this, threads other than the first would get an unconfigured app of Celery's own.
app.set_default()


@task_prerun.connect
def _drop_broken_connections(**details: object) -> None:
    from django.db import close_old_connections

    close_old_connections()
