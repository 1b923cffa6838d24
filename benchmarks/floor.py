"""The least that a server on this stack can do: a DRF view that stores the request and four child rows."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.install import free_port, wait_until_ready

urlpatterns: list[Any] = []


@contextmanager
def running_floor() -> Iterator[int]:
    """Its port. It runs on Granian's WSGI, with two processes."""
    port = free_port()
    options = ["--interface", "wsgi", "--factory", "--workers", "2", "--blocking-threads", "4", "--log-level", "error"]
    command = [sys.executable, "-m", "granian", *options, "--port", str(port), "benchmarks.floor:application"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "benchmarks").symlink_to(Path(__file__).resolve().parent)
        with subprocess.Popen(command, cwd=folder) as server:
            try:
                wait_until_ready(server, port)
                yield port
            finally:
                server.terminate()


def application() -> Any:
    from django.conf import settings
    from django.core.wsgi import get_wsgi_application

    pragmas = "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL"
    options = {"transaction_mode": "IMMEDIATE", "timeout": 20, "init_command": pragmas}
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": "floor.db", "CONN_MAX_AGE": None, "OPTIONS": options}
    plain = {
        "DEFAULT_AUTHENTICATION_CLASSES": [],
        "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    }
    settings.configure(
        ALLOWED_HOSTS=["*"],
        DATABASES={"default": database},
        REST_FRAMEWORK={**plain, "UNAUTHENTICATED_USER": None},
        ROOT_URLCONF=__name__,
        SECRET_KEY="unused",
    )
    handler = get_wsgi_application()
    _add_routes()
    return handler


def _add_routes() -> None:
    from django.db import connection, models, transaction
    from django.http import JsonResponse
    from django.urls import path
    from rest_framework.request import Request
    from rest_framework.response import Response
    from rest_framework.views import APIView

    def table(name: str, **fields: Any) -> Any:
        meta = type("Meta", (), {"app_label": "floor"})
        return type(name, (models.Model,), {"__module__": __name__, "Meta": meta, **fields})

    step = table("Step", body=models.JSONField(), at=models.DateTimeField(auto_now_add=True, db_index=True))
    child = table("Child", step=models.ForeignKey(step, models.CASCADE))
    with connection.schema_editor() as editor:
        for model in () if connection.introspection.table_names() else (step, child):
            editor.create_model(model)

    class Store(APIView):
        def post(self, request: Request) -> Response:
            with transaction.atomic():
                row = step.objects.create(body=request.data)
                child.objects.bulk_create(child(step=row) for _ in range(4))
            return Response({"id": row.pk})

    urlpatterns.extend([path("v1/review", Store.as_view()), path("healthz", lambda request: JsonResponse({}))])
