from celery import Celery

_TASKS = [
    "judge.gateway.tasks",
    "judge.gateway.notices.tasks",
    "reviews.tasks.analysis",
    "reviews.tasks.ops",
    "evals.tasks",
]

app = Celery("holdshort", include=_TASKS)
app.config_from_object("django.conf:settings", namespace="CELERY")
# Without this, threads other than the first would get an unconfigured app of Celery's own.
app.set_default()
