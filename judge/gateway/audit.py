from judge.gateway.models import AuditEvent, Review

# The actor when no person or command asked for the change.
SERVER = "holdshort"


def record(actor: str, kind: str, summary: str, *, review: Review | None = None) -> AuditEvent:
    """Call it in the transaction of the change. `summary` follows the actor's name: "approved create_refund"."""
    return AuditEvent.objects.create(actor=actor, kind=kind, summary=summary, review=review)
