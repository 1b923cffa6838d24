"""Settings, URLs, the Celery app and the `holdshort` command."""
