from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("gateway", "0013_search_and_votes"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="review",
            index=models.Index(
                condition=models.Q(("waiting_on__in", ("", "human")), _negated=True),
                fields=["mode", "waiting_on", "agent", "deadline"],
                name="action_turns",
            ),
        ),
    ]
