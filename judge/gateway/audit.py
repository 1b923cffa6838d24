from judge.gateway.models import Action, AuditEvent


def record(actor: str, kind: str, summary: str, *, action: Action | None = None) -> None:
    """Call it in the transaction of the change. `summary` follows the actor's name: "approved create_refund"."""
    AuditEvent.objects.create(actor=actor, kind=kind, summary=summary, action=action)
