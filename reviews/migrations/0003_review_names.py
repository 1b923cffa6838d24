from django.db import migrations, models


class Migration(migrations.Migration):
    """Names in the code only. No table or column changes."""

    dependencies = [("reviews", "0002_replays"), ("gateway", "0010_review_names")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RemoveConstraint("replaychange", "one_change_per_step"),
                migrations.RenameField("replaychange", "action", "review"),
                migrations.AlterField(
                    "replaychange",
                    "review",
                    models.ForeignKey(
                        "gateway.review", models.CASCADE, related_name="+", db_index=False, db_column="action_id"
                    ),
                ),
                migrations.AddConstraint(
                    "replaychange",
                    models.UniqueConstraint(fields=("replay", "kind", "review"), name="one_change_per_step"),
                ),
            ]
        )
    ]
