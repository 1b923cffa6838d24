import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import judge.gateway.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("gateway", "0014_turns"),
    ]

    operations = [
        migrations.AddField(
            model_name="account",
            name="email",
            field=models.CharField(blank=True, db_default="", default="", max_length=254),
        ),
        migrations.CreateModel(
            name="SlackClick",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("verdict", models.CharField(max_length=16)),
                ("user", judge.gateway.models.fields.AnyText()),
                ("team", judge.gateway.models.fields.AnyText()),
                ("refusal", judge.gateway.models.fields.AnyText(null=True)),
                (
                    "review",
                    models.ForeignKey(
                        db_column="action_id",
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="gateway.review",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SlackMessage",
            fields=[
                (
                    "review",
                    models.OneToOneField(
                        db_column="action_id",
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="gateway.review",
                    ),
                ),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("is_grouped", models.BooleanField(default=False)),
                ("channel", models.CharField(blank=True, max_length=200)),
                ("ts", models.CharField(blank=True, max_length=32)),
                ("is_whole", models.BooleanField(null=True)),
                ("told", models.CharField(blank=True, max_length=64)),
                ("is_followed", models.BooleanField(default=True)),
                (
                    "delivery",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="gateway.delivery"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(condition=models.Q(("is_followed", True)), fields=["review"], name="slack_followed")
                ],
            },
        ),
    ]
