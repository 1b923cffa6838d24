from typing import Any

from django.db import migrations


def tag_earlier_steps(apps: Any, editor: Any) -> None:
    """Steps stored before there were tags could otherwise be neither found nor erased by their metadata."""
    payload, tag = apps.get_model("gateway", "Payload"), apps.get_model("gateway", "Tag")
    untagged = payload.objects.filter(action__tags=None).order_by("pk").values_list("pk", "body")
    reached = 0
    while batch := list(untagged.filter(pk__gt=reached)[:200]):
        pairs = ((pk, *pair) for pk, body in batch for pair in (body.get("metadata") or {}).items())
        tag.objects.bulk_create(tag(action_id=pk, key=key[:200], value=value[:200]) for pk, key, value in pairs)
        reached = batch[-1][0]


class Migration(migrations.Migration):
    dependencies = [("gateway", "0006_shared_storage")]

    operations = [migrations.RunPython(tag_earlier_steps, migrations.RunPython.noop)]
