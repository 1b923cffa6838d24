"""Celery's queues, by the names that `holdshort worker --queues` takes."""

# live: the model tiers. notices: expiry and notifications. batch: replays, evals, training and housekeeping.
QUEUES = {"live": "celery", "notices": "notices", "batch": "batch"}
ROUTES = {
    "holdshort.judge": {"queue": QUEUES["live"]},
    "holdshort.sweep": {"queue": QUEUES["notices"]},
    "holdshort.notify.*": {"queue": QUEUES["notices"]},
    "holdshort.*": {"queue": QUEUES["batch"]},
}
