import datetime

from django.db import migrations, models

import judge.gateway.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("gateway", "0014_turns"),
    ]

    operations = [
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
    ]
