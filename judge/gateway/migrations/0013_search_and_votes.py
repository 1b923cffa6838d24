from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import judge.gateway.models.fields


def empty_rollups(apps: Any, schema_editor: Any) -> None:
    """What is counted has changed. A worker fills them again, and until then pages count live."""
    for name in ("Rollup", "RollupMark", "Straggler"):
        apps.get_model("gateway", name).objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [
        ("gateway", "0012_quotas_and_delegation"),
    ]

    operations = [
        migrations.CreateModel(
            name="Term",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Vote",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("author", models.CharField(max_length=100)),
                ("verdict", models.CharField(max_length=16)),
                ("edits", judge.gateway.models.fields.AnyJson(null=True)),
                ("note", judge.gateway.models.fields.AnyText(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddField(
            model_name="account",
            name="wants_undo",
            field=models.BooleanField(db_default=True, default=True),
        ),
        migrations.AddField(
            model_name="draw",
            name="agent",
            field=models.CharField(blank=True, db_default="", max_length=100),
        ),
        migrations.AddField(
            model_name="installation",
            name="scorer_since",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="payload",
            name="is_searchable",
            field=models.BooleanField(null=True),
        ),
        migrations.AddField(
            model_name="review",
            name="decides_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddIndex(
            model_name="payload",
            index=models.Index(condition=models.Q(("is_searchable", None)), fields=["review"], name="payload_backlog"),
        ),
        migrations.AddIndex(
            model_name="review",
            index=models.Index(
                condition=models.Q(("decides_at__isnull", False)), fields=["decides_at"], name="action_decided"
            ),
        ),
        migrations.AddField(
            model_name="term",
            name="review",
            field=models.ForeignKey(
                db_column="action_id",
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="gateway.review",
            ),
        ),
        migrations.AddField(
            model_name="vote",
            name="event",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="vote", to="gateway.auditevent"
            ),
        ),
        migrations.AddField(
            model_name="vote",
            name="review",
            field=models.ForeignKey(
                db_column="action_id",
                on_delete=django.db.models.deletion.CASCADE,
                related_name="votes",
                to="gateway.review",
            ),
        ),
        migrations.AddIndex(
            model_name="term",
            index=models.Index(fields=["digest", "review"], name="term_search"),
        ),
        migrations.AddIndex(
            model_name="review",
            index=models.Index(
                condition=models.Q(("outcome", "allowed"), _negated=True),
                fields=["run", "outcome"],
                name="action_stopped_runs",
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["created_at", "agent"], name="run_began"),
        ),
        migrations.RunPython(empty_rollups, migrations.RunPython.noop),
    ]
