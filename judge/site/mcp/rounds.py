"""A server may answer a call with a question, and the client then sends the call again. Nobody is asked twice.

The client must echo `requestState`, so a ticket for the next round travels in that, to whichever process takes it.
"""

import time
from dataclasses import asdict, dataclass
from typing import Any

from django.core import signing

_SALT = "mcp round"


@dataclass(frozen=True)
class Ticket:
    review_id: str
    attempt_id: str
    until: float
    # The server's own `requestState`.
    state: Any

    @property
    def is_in_time(self) -> bool:
        return time.time() < self.until

    def as_state(self) -> str:
        return signing.dumps(asdict(self), salt=_SALT)

    @classmethod
    def from_state(cls, state: Any) -> "Ticket | None":
        try:
            return cls(**signing.loads(state, salt=_SALT)) if isinstance(state, str) and state.isascii() else None
        except signing.BadSignature:
            return None
