"""Keeping a leaked secret out of the reports that tell of the leak."""

from typing import Any

from judge.core.checks.privacy.detect import find_secrets


def without_secrets(value: Any) -> Any:
    """A text or any JSON, with each secret replaced by what kind it is."""
    if isinstance(value, dict):
        return {key: without_secrets(child) for key, child in value.items()}
    if isinstance(value, list):
        return list(map(without_secrets, value))
    for span in reversed(list(find_secrets(value))) if isinstance(value, str) else ():
        value = f"{value[: span.start]}[{span.name}]{value[span.end :]}"
    return value
