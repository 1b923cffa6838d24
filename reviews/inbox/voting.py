from typing import Any

from judge.core.vocabulary import Verdict
from judge.gateway.inbox.decisions import decide
from judge.gateway.inbox.undoing import decide_soon
from judge.gateway.models import Review
from reviews.access.permissions import SignedIn


def cast(request: SignedIn, review: Review, verdict: Verdict, note: str, edits: dict[str, Any] | None = None) -> bool:
    """With time to undo, unless the person has turned that off. Returns whether a second person must still agree."""
    if request.user.wants_undo:
        return decide_soon(review, verdict, author=request.user.name, note=note, edits=edits)
    return decide(review, verdict, author=request.user.name, note=note, edits=edits).pending
