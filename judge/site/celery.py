from celery import Celery

app = Celery("holdshort", include=["judge.gateway.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
# Without this, threads other than the first would get an unconfigured app of Celery's own.
app.set_default()
