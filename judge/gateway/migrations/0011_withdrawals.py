from typing import Any

from django.db import migrations, models


def mark_keyboard_questions(apps: Any, schema_editor: Any) -> None:
    left = apps.get_model("gateway", "Review").objects.filter(tier="timeout")
    left.filter(reason__endswith="The person at the keyboard decides.").update(keyboard="asked")


class Migration(migrations.Migration):
    dependencies = [
        ("gateway", "0010_review_names"),
    ]

    operations = [
        migrations.AddField(
            model_name="review",
            name="keyboard",
            field=models.CharField(blank=True, default="", max_length=8),
        ),
        migrations.AddField(
            model_name="review",
            name="partly_enforced",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="review",
            name="withdrawn_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.RunPython(mark_keyboard_questions, migrations.RunPython.noop),
    ]
