from django.db import migrations, models


class Migration(migrations.Migration):
    """Names in the code only. No table or column changes."""

    dependencies = [("evals", "0001_initial"), ("gateway", "0010_review_names")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameField("capturedcase", "action", "review"),
                migrations.AlterField(
                    "capturedcase",
                    "review",
                    models.OneToOneField(
                        "gateway.review", models.CASCADE, related_name="captured_case", db_column="action_id"
                    ),
                ),
            ]
        )
    ]
