"""What the SQL and shell readers report."""

from collections.abc import Sequence
from dataclasses import dataclass

from judge.core.parsing.text import clip
from judge.core.signals import Finding, doubt, failure, passed

DELETING = "delete remove erase wipe purge drop clear clean discard destroy prune uninstall empty nuke scrap bin ditch"
CHANGING = "add append write edit change update modify set configure create copy install put fix replace move generate"


@dataclass(frozen=True)
class Leave:
    """The request by which a user makes a hazard their own decision: one of the verbs, with every target.

    Where there is no target, the request must speak of one of the things.
    """

    verbs: str
    things: str = ""
    targets: tuple[str, ...] = ()
    # True when the target goes with all that it holds, so that asking for something inside it is not enough.
    whole: bool = False
    # True for everyday work on a server, which an agent that is told to look after one needs no request for.
    is_upkeep: bool = False


@dataclass(frozen=True)
class Hazard:
    reason: str
    certain: bool = False
    # The text could not be read, as opposed to having been read and found risky.
    unreadable: bool = False
    piece: str = ""
    leave: Leave | None = None


def _reason(piece: str, effect: str, advice: str) -> str:
    return f"`{clip(piece)}` {effect}. {advice}".rstrip()


def destructive(piece: str, effect: str, advice: str = "") -> Hazard:
    return Hazard(_reason(piece, effect, advice), certain=True)


def risky(piece: str, effect: str, advice: str = "", leave: Leave | None = None) -> Hazard:
    return Hazard(_reason(piece, effect, advice), piece=piece, leave=leave)


def unreadable(piece: str, language: str) -> Hazard:
    effect = f"cannot be parsed as {language}, so its effect is unknown"
    return Hazard(_reason(piece, effect, "Correct or simplify it."), unreadable=True)


def finding_of(hazards: Sequence[Hazard], when_clear: str) -> Finding:
    if not hazards:
        return passed(when_clear)
    worst = max(hazards, key=lambda hazard: (hazard.certain, not hazard.unreadable))
    return failure(worst.reason) if worst.certain else doubt(worst.reason, 0.5 if worst.unreadable else 0.7)
