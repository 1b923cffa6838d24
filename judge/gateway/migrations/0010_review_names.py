from typing import Any

from django.db import migrations, models

import judge.gateway.models.fields


def renamed(model: str, field: Any) -> list[Any]:
    return [migrations.RenameField(model, "action", "review"), migrations.AlterField(model, "review", field)]


def to_review(kind: Any = models.ForeignKey, on_delete: Any = models.CASCADE, **options: Any) -> Any:
    return kind("gateway.review", on_delete, db_column="action_id", **options)


class Migration(migrations.Migration):
    """Names in the code only. No table or column changes."""

    dependencies = [("gateway", "0009_shared_key"), ("reviews", "0002_replays"), ("evals", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameModel("Action", "Review"),
                migrations.AlterModelTable("review", "gateway_action"),
                migrations.AlterField(
                    "review", "run", models.ForeignKey("gateway.run", models.PROTECT, null=True, related_name="reviews")
                ),
                migrations.RemoveConstraint("notice", "one_notice_per_event"),
                migrations.RemoveConstraint("tierverdict", "one_verdict_per_tier"),
                *renamed("approval", to_review(related_name="approvals")),
                *renamed(
                    "auditevent", to_review(on_delete=models.PROTECT, null=True, related_name="+", db_index=False)
                ),
                *renamed("claim", to_review(models.OneToOneField, primary_key=True, serialize=False, related_name="+")),
                *renamed("label", to_review(related_name="labels")),
                *renamed("notice", to_review(null=True, related_name="+", db_index=False)),
                *renamed(
                    "payload",
                    to_review(models.OneToOneField, primary_key=True, serialize=False, related_name="payload"),
                ),
                *renamed(
                    "sample", to_review(models.OneToOneField, primary_key=True, serialize=False, related_name="sample")
                ),
                *renamed("signal", to_review(related_name="signals")),
                *renamed("tag", to_review(related_name="tags")),
                *renamed("tierverdict", to_review(related_name="verdicts", db_index=False)),
                migrations.AddConstraint(
                    "notice", models.UniqueConstraint(fields=("review", "event"), name="one_notice_per_event")
                ),
                migrations.AddConstraint(
                    "tierverdict", models.UniqueConstraint(fields=("review", "tier"), name="one_verdict_per_tier")
                ),
                migrations.RenameField("delivery", "action_ids", "review_ids"),
                migrations.AlterField(
                    "delivery", "review_ids", judge.gateway.models.fields.AnyJson(default=list, db_column="action_ids")
                ),
            ]
        )
    ]
