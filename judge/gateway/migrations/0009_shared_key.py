from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("gateway", "0008_analysis"),
    ]

    operations = [
        migrations.CreateModel(
            name="SharedKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField()),
            ],
        ),
    ]
