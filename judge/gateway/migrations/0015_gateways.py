import datetime

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import judge.gateway.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("gateway", "0014_turns"),
    ]

    operations = [
        migrations.CreateModel(
            name="Hold",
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
                ("wanted_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Prompt",
            fields=[
                ("digest", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("stored_at", models.DateTimeField(db_index=True)),
                ("nonce", models.CharField(blank=True, max_length=32)),
                ("metadata", models.TextField()),
                ("body", judge.gateway.models.fields.AnyJson()),
            ],
        ),
        migrations.CreateModel(
            name="SpanSender",
            fields=[
                ("agent", models.CharField(max_length=100, primary_key=True, serialize=False)),
                (
                    "leased_until",
                    models.DateTimeField(default=datetime.datetime(2000, 1, 1, 0, 0, tzinfo=datetime.UTC)),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("without_content", models.BigIntegerField(default=0)),
                ("last_without_content", models.DateTimeField(null=True)),
                ("failed", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.AddField(
            model_name="account",
            name="email",
            field=models.CharField(blank=True, db_default="", default="", max_length=254),
        ),
        migrations.CreateModel(
            name="ReceivedSpan",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("agent", models.CharField(max_length=100)),
                ("trace_id", models.CharField(max_length=32)),
                ("span_id", models.CharField(max_length=16)),
                ("parent_id", models.CharField(max_length=16)),
                ("started", models.BigIntegerField()),
                ("session", judge.gateway.models.fields.AnyText()),
                ("metadata", judge.gateway.models.fields.AnyJson()),
                ("arrived_at", models.DateTimeField()),
                ("due_at", models.DateTimeField(null=True)),
                ("kind", models.CharField(max_length=8)),
                ("size", models.IntegerField()),
                ("sealed", models.TextField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("due_at__isnull", False)),
                        fields=["agent", "started", "due_at", "size"],
                        name="span_queue",
                    ),
                    models.Index(fields=["arrived_at"], name="span_times"),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("agent", "trace_id", "span_id"), name="one_row_per_span")
                ],
            },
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
            name="StoppedResult",
            fields=[
                ("digest", models.CharField(max_length=32, primary_key=True, serialize=False)),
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
            name="TracedStep",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("agent", models.CharField(max_length=100)),
                ("trace_id", models.CharField(max_length=32)),
                ("run_key", judge.gateway.models.fields.AnyText()),
                ("call_id", judge.gateway.models.fields.AnyText()),
                ("name", models.CharField(max_length=16)),
                ("given_id", models.CharField(max_length=16)),
                ("arguments", models.TextField()),
                ("fingerprint", models.CharField(max_length=16)),
                ("seen", judge.gateway.models.fields.AnyJson()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["agent", "trace_id"], name="traced_in_trace"),
                    models.Index(fields=["agent", "run_key"], name="traced_in_run"),
                    models.Index(fields=["given_id", "id"], name="traced_by_id"),
                    models.Index(fields=["fingerprint", "id"], name="traced_by_fingerprint"),
                ],
            },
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
