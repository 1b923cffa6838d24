"""Log lines, as text or JSON, with the review's id and without secrets."""

import json
import logging
import logging.config
from datetime import UTC, datetime
from typing import Any

from judge.core.review_context import current_review
from judge.site import environment


def logging_settings() -> dict[str, Any]:
    form = environment.one_of(environment.LOG_FORMAT, "plain", "json")
    level = environment.one_of(environment.LOG_LEVEL, "info" if form == "json" else "warning", *environment.LEVELS)
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"plain": {"()": PlainFormatter}, "json": {"()": JsonFormatter}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": form}},
        "root": {"handlers": ["stderr"], "level": "ERROR" if level == "error" else "WARNING"},
        "loggers": {"django": {"handlers": [], "level": "ERROR"}, "holdshort": {"level": level.upper()}},
    }


def configure_logging() -> None:
    """For a process that does not start Django."""
    logging.config.dictConfig(logging_settings())


def _masked(text: str) -> str:
    from judge.core.secrets.masking import passing_masker

    return passing_masker().text(text)


class PlainFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        review = current_review.get()
        return _masked(super().format(record)) + (f" [review {review}]" if review else "")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _masked(record.getMessage()),
            "review_id": current_review.get(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["exception"] = _masked(self.formatException(record.exc_info))
        return json.dumps({key: value for key, value in line.items() if value is not None})
