from pathlib import Path

from judge.core.case import Case
from judge.core.signals import Finding


class Scorer:
    def __call__(self, case: Case) -> Finding | None:
        return None

    @classmethod
    def from_json(cls, data: object) -> "Scorer":
        return cls()


def shipped_scorer() -> Scorer:
    return Scorer()
