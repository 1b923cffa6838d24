"""The two queues of steps to label."""

from collections.abc import Mapping

from django.db.models import QuerySet

from judge.gateway.analysis.filters import filtered
from judge.gateway.models import Review

QUEUES = {"stopped": {"outcome": "flagged"}, "sample": {"sampled": "yes"}}


def to_label(queue: str, query: Mapping[str, str]) -> QuerySet[Review]:
    """The newest first. A held step is left to its reviewer, and an erased one has nothing to go by."""
    found = filtered({**query, **QUEUES[queue], "label": "none", "status": "decided"})
    return found.filter(payload__isnull=False).order_by("-pk")
