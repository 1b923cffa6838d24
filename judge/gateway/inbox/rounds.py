"""An allowed call that its tool answered with a question. Each answer lets it be sent once more, and only once."""

import secrets
from typing import Any

from judge.core.request import read_arguments
from judge.gateway.inbox.call_hash import call_mac
from judge.gateway.models import Review


def allow_next_round(review_id: str) -> str:
    attempt_id = secrets.token_hex(12)
    Review.objects.filter(uid=review_id).update(attempt_id=attempt_id)
    return attempt_id


def begin_round(agent: str, review_id: str, attempt_id: str, step: dict[str, Any]) -> bool:
    """False if this is another call than the one that was allowed, or if the round has been used."""
    same_call = call_mac(step["action"], read_arguments(step))
    unused = Review.objects.filter(uid=review_id, agent=agent, call_mac=same_call, attempt_id=attempt_id)
    return bool(unused.update(attempt_id=""))
