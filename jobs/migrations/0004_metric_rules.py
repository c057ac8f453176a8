import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0003_repairs"),
        ("projects", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="attempt",
            name="assessed_for",
            field=models.CharField(blank=True, max_length=16),
        ),
        migrations.CreateModel(
            name="MetricRule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("pointing_json", models.TextField()),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="projects.project"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "constraints": [
                    models.UniqueConstraint(fields=("project", "name"), name="one_rule_of_a_name")
                ],
            },
        ),
    ]
