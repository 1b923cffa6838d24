import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import judge.gateway.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("gateway", "0012_quotas_and_delegation"),
        ("reviews", "0003_review_names"),
    ]

    operations = [
        migrations.CreateModel(
            name="Proposal",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("author", models.CharField(max_length=100)),
                ("title", judge.gateway.models.fields.AnyText()),
                ("edits", judge.gateway.models.fields.AnyJson()),
                ("backtest", judge.gateway.models.fields.AnyText(blank=True)),
                ("decided_by", models.CharField(blank=True, max_length=100)),
                (
                    "version",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="gateway.policyversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ReplayUse",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("in_draft", models.BooleanField()),
                ("account", models.CharField(max_length=32)),
                ("at", models.DateTimeField()),
                ("amount", models.FloatField()),
                (
                    "replay",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="uses",
                        to="reviews.replay",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["replay", "in_draft", "account", "at"], name="replay_window")],
            },
        ),
    ]
