import django.db.models.deletion
from django.db import migrations, models

import judge.gateway.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("gateway", "0015_slack"),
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
    ]
