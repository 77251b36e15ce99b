from typing import Any

from django.db import migrations, models

STATUSES = [("draft", "Draft"), ("running", "Running"), ("stopped", "Stopped"), ("finished", "Finished")]
TASK_STATUSES = [("waiting", "Waiting"), ("running", "Running"), ("done", "Done"), ("failed", "Failed")]


def add_tasks(apps: Any, _editor: Any) -> None:
    """A job that was queued finds that it has no task, and queues the waiting ones."""
    Task = apps.get_model("odrl", "PlayedScenario")
    Task.objects.update(status="done")
    for row in apps.get_model("odrl", "Tournament").objects.all():
        missing = set(range(row.scenario_count + 1)) - set(row.tasks.values_list("position", flat=True))
        status = "done" if row.status == "done" else "waiting"
        Task.objects.bulk_create(Task(tournament=row, position=position, status=status) for position in missing)
        row.status = {"reporting": "running", "failed": "stopped", "done": "finished"}.get(row.status, row.status)
        row.save()
    for job in apps.get_model("jobs", "Job").objects.filter(work__startswith="odrl.jobs.", check_at__isnull=False):
        job.arguments = {"batch": job.arguments["tournament"]}
        job.save()


class Migration(migrations.Migration):
    dependencies = [("odrl", "0001_initial"), ("jobs", "0001_initial")]
    operations = [
        migrations.RemoveField("tournament", "leg"),
        migrations.RemoveField("tournament", "played_count"),
        migrations.RenameField("tournament", "error", "stop_reason"),
        migrations.AlterField("tournament", "stop_reason", models.TextField(blank=True, editable=False)),
        migrations.AlterField("tournament", "status", models.CharField(choices=STATUSES, default="draft", editable=False, max_length=10)),
        migrations.AlterField("tournament", "stream", models.OneToOneField("events.stream", models.CASCADE, editable=False, null=True, related_name="+")),
        migrations.AlterModelOptions("playedscenario", {"ordering": ["position"]}),
        migrations.AlterField("playedscenario", "tournament", models.ForeignKey("odrl.tournament", models.CASCADE, related_name="tasks")),
        migrations.AlterField("playedscenario", "rows", models.JSONField(default=list)),
        migrations.AddField("playedscenario", "status", models.CharField(choices=TASK_STATUSES, default="waiting", max_length=10)),
        migrations.AddField("playedscenario", "job_key", models.CharField(blank=True, max_length=100)),
        migrations.AddField("playedscenario", "error", models.TextField(blank=True)),
        migrations.RunPython(add_tasks),
    ]
