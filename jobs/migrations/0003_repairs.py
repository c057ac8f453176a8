import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0002_diagnoses"),
    ]

    operations = [
        migrations.AddField(
            model_name="approval",
            name="on_call",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="attempt",
            name="answers",
            field=models.CharField(blank=True, db_index=True, max_length=64),
        ),
        migrations.AddField(
            model_name="attempt",
            name="diagnosis",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="jobs.diagnosis"
            ),
        ),
        migrations.AddField(
            model_name="attempt",
            name="plan_json",
            field=models.TextField(default="null"),
        ),
        migrations.AddField(
            model_name="attempt",
            name="strategy",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="attempt",
            name="undone",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="attempt",
            name="worked",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="command",
            name="attempt_number",
            field=models.PositiveIntegerField(default=1),
        ),
        migrations.AddField(
            model_name="run",
            name="need_json",
            field=models.TextField(default="null"),
        ),
        migrations.AlterField(
            model_name="attempt",
            name="provenance_json",
            field=models.TextField(default="null"),
        ),
    ]
