from typing import Any

from django.db import migrations


def forget_failures(apps: Any, _editor: Any) -> None:
    apps.get_model("mediation", "SavedReply").objects.exclude(failure="").delete()


class Migration(migrations.Migration):
    dependencies = [("mediation", "0005_batches")]
    operations = [migrations.RunPython(forget_failures), migrations.RemoveField("savedreply", "failure")]
