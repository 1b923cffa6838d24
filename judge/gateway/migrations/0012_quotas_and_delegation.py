import django.db.models.deletion
from django.db import migrations, models

import judge.gateway.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("gateway", "0011_withdrawals"),
    ]

    operations = [
        migrations.CreateModel(
            name="QuotaTotal",
            fields=[
                ("account", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("amount", models.FloatField()),
                ("since", models.FloatField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="QuotaUse",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("quota", judge.gateway.models.fields.AnyText()),
                ("account", models.CharField(max_length=32)),
                ("amount", models.FloatField()),
                ("at", models.FloatField()),
                ("is_open", models.BooleanField()),
            ],
        ),
        migrations.AddField(
            model_name="review",
            name="parent",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="gateway.review",
            ),
        ),
        migrations.AddField(
            model_name="review",
            name="root_run",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="gateway.run",
            ),
        ),
        migrations.AddIndex(
            model_name="review",
            index=models.Index(
                condition=models.Q(("root_run__isnull", False)), fields=["root_run"], name="action_delegated"
            ),
        ),
        migrations.AddField(
            model_name="quotause",
            name="review",
            field=models.ForeignKey(
                db_column="action_id",
                on_delete=django.db.models.deletion.CASCADE,
                related_name="quota_uses",
                to="gateway.review",
            ),
        ),
        migrations.AddIndex(
            model_name="quotause",
            index=models.Index(fields=["account", "is_open", "at", "amount"], name="quota_window"),
        ),
    ]
