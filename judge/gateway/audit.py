from judge.gateway.models import Action, AuditEvent

# The actor when no person or command asked for the change.
SERVER = "holdshort"


def record(actor: str, kind: str, summary: str, *, action: Action | None = None) -> None:
    """Call it in the transaction of the change. `summary` follows the actor's name: "approved create_refund"."""
    AuditEvent.objects.create(actor=actor, kind=kind, summary=summary, action=action)
