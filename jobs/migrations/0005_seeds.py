from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("jobs", "0004_metric_rules")]

    operations = [
        migrations.AddField(model_name="attempt", name="repeat", field=models.BooleanField(default=False)),
        migrations.AddField(model_name="attempt", name="seed", field=models.BigIntegerField(null=True)),
    ]
