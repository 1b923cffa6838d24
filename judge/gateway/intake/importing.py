"""Storing saved conversations as shadow reviews."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from judge.core.request import read_request
from judge.gateway.intake.submit import submit
from judge.gateway.models import Review


@dataclass
class Import:
    agent: str
    known: int = 0
    still_with_a_model: int = 0
    # For each action, how often enforce mode would have given each verdict.
    verdicts: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    @property
    def added(self) -> int:
        return sum(counts.total() for counts in self.verdicts.values())

    def add(self, step: dict[str, Any]) -> None:
        if Review.objects.filter(agent=self.agent, run_key=step["run_id"], call_id=step["call_id"]).exists():
            self.known += 1
            return
        review = submit(self.agent, read_request(step), shadow=True)
        self.verdicts[review.name][review.would_verdict] += 1
        self.still_with_a_model += not review.would_final
