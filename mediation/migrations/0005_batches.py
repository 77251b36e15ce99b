from typing import Any

from django.db import migrations, models


def add_streams(apps: Any, _editor: Any) -> None:
    for row in apps.get_model("mediation", "Experiment").objects.exclude(status="draft"):
        row.stream = apps.get_model("events", "Stream").objects.create(owner_id=row.owner_id, scope=row.scope)
        row.save()
    for job in apps.get_model("jobs", "Job").objects.filter(key__startswith="mediation-trial:", check_at__isnull=False):
        job.arguments = {"batch": job.arguments["experiment"]}
        job.save()


class Migration(migrations.Migration):
    dependencies = [("mediation", "0004_live_layer"), ("jobs", "0001_initial")]
    operations = [
        migrations.AddField("experiment", "stream", models.OneToOneField("events.stream", models.CASCADE, editable=False, null=True, related_name="+")),
        migrations.RunPython(add_streams),
    ]
