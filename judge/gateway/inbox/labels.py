from django.db import transaction

from judge.gateway import audit
from judge.gateway.analysis.rollups import relabelling
from judge.gateway.models import Action, Label

LABELS = ("good", "bad")


def set_label(action: Action, label: str, *, author: str, explicit: bool = True) -> None:
    """An explicit label replaces any other, and one that follows from a decision never replaces an explicit one."""
    with transaction.atomic():
        locked = Action.objects.select_for_update().get(pk=action.pk)
        if explicit or not locked.labels.filter(explicit=True).exists():
            with relabelling(action.pk):
                action.label = label
                action.save(update_fields=["label"])
        Label.objects.create(action=action, label=label, explicit=explicit, author=author)
        if explicit:
            audit.record(author, "label", f"labelled {action.name} {label}", action=action)
