import os
from pathlib import Path
from typing import Any

import dj_database_url
from django.utils.functional import SimpleLazyObject

from judge.core.parsing.strict_json import MAX_BYTES
from judge.site import environment, secret_key
from judge.site.logs import logging_settings

DATA_DIR = environment.data_directory()
SECRET_KEY = SimpleLazyObject(secret_key.shared_key) if secret_key.is_in_database() else environment.secret_key()
PUBLIC_URL = os.environ.get(environment.PUBLIC_URL, "").rstrip("/")
DEMO = bool(os.environ.get(environment.DEMO))

# The wheel carries templates and static files beside this module. A checkout keeps them at its root.
_HERE = Path(__file__).resolve().parent
_ASSETS = _HERE if (_HERE / "templates").is_dir() else _HERE.parent.parent

DEBUG = False
# Agents reach the gate under any name. The Host header only shapes links in the reply to whoever sent it.
ALLOWED_HOSTS = ["*"]
ROOT_URLCONF = "judge.site.urls"
APPEND_SLASH = False
USE_I18N = False
TIME_ZONE = "UTC"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATA_UPLOAD_MAX_MEMORY_SIZE = MAX_BYTES

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "judge.gateway",
    "reviews",
    "evals",
]
MIDDLEWARE = [
    "judge.site.headers.security_headers",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
                "reviews.pages.context.console",
            ],
            "builtins": ["django.templatetags.static", "reviews.templatetags.console"],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

DATABASES: dict[str, Any]
if _database_url := os.environ.get(environment.DATABASE_URL):
    DATABASES = {"default": dj_database_url.parse(_database_url, conn_max_age=None, conn_health_checks=True)}
    DATABASES["default"]["DISABLE_SERVER_SIDE_CURSORS"] = True  # they fail behind PgBouncer
    _patience = {"connect_timeout": 2, "tcp_user_timeout": 5000, "keepalives_idle": 10, "keepalives_interval": 2}
    DATABASES["default"]["OPTIONS"] = _patience | DATABASES["default"].get("OPTIONS", {})
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "holdshort.sqlite3",
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 20,
                "init_command": (
                    "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=FAST;"
                    # The sweep copies the log into the database each second, so a request seldom has to.
                    "PRAGMA wal_autocheckpoint=10000; PRAGMA journal_size_limit=50000000"
                ),
            },
        }
    }

AUTH_USER_MODEL = "gateway.Account"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
# Browsers share cookies between ports, so the demo would otherwise sign people out of a real install.
SESSION_COOKIE_NAME = "holdshort_demo" if DEMO else "holdshort"
CSRF_COOKIE_NAME = "holdshort_csrf"
CSRF_FAILURE_VIEW = "reviews.pages.errors.stale_form"
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
if environment.one_of(environment.TLS_PROXY, "0", "1") == "1":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    # Agents and probes on the inner network reach these without the proxy.
    SECURE_REDIRECT_EXEMPT = [r"^v1/", r"^beta/", r"^healthz$", r"^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 86400
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": [],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["judge.api.rendering.CompactJson"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "judge.api.rendering.AlwaysJson",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "judge.api.errors.handle_exception",
    "UNAUTHENTICATED_USER": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "holdshort",
    "DESCRIPTION": "An agent asks before it acts. Rules, models and people answer.",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "POSTPROCESSING_HOOKS": [],
    "SORT_OPERATIONS": False,
}

CACHES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"},
    "verdicts": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "LOCATION": "verdicts",
        "OPTIONS": {"MAX_ENTRIES": 10_000},
    },
}
if _redis_url := os.environ.get(environment.REDIS_URL):
    CACHES["verdicts"] = {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": _redis_url,
        "KEY_PREFIX": "holdshort:verdict",
        "OPTIONS": {
            "serializer": "judge.gateway.workers.judge_guards.TextSerializer",
            "socket_connect_timeout": 0.5,
            "socket_timeout": 0.5,
        },
    }

LOGGING = logging_settings()
