from django.db import transaction

from judge.gateway import audit
from judge.gateway.analysis.rollups import relabelling
from judge.gateway.models import Label, Review

LABELS = ("good", "bad")


def set_label(review: Review, label: str, *, author: str, explicit: bool = True) -> None:
    """An explicit label replaces any other, and one that follows from a decision never replaces an explicit one."""
    with transaction.atomic():
        locked = Review.objects.select_for_update().get(pk=review.pk)
        if explicit or not locked.labels.filter(explicit=True).exists():
            with relabelling(review.pk):
                review.label = label
                review.save(update_fields=["label"])
        Label.objects.create(review=review, label=label, explicit=explicit, author=author)
        if explicit:
            audit.record(author, "label", f"labelled {review.name} {label}", review=review)
