"""The working example that `holdshort eval init` writes."""

from datetime import date
from pathlib import Path

from judge.core.errors import BadInput

_FILES = ("suite.yaml", "prompt.md", "agent.py")


def write_example(folder: Path, today: date) -> Path:
    """Gives the suite's path. Nothing is overwritten."""
    if taken := [name for name in _FILES if (folder / name).exists()]:
        raise BadInput(f"{folder / taken[0]} exists already. Name another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name in _FILES:
            text = Path(__file__).with_name(name).read_text(encoding="utf-8")
            (folder / name).write_text(text.replace("TODAY", today.isoformat()), encoding="utf-8")
    except OSError as error:
        raise BadInput(f"{folder}: {error.strerror}.") from None
    return folder / _FILES[0]
