"""For migrations, since a stored job names its class by dotted path."""

from typing import Any

from django.db import migrations


def move_jobs(new_paths: dict[str, str]) -> migrations.RunPython:
    """The migration must depend on ("jobs", "0001_initial")."""

    def move(apps: Any, _editor: Any) -> None:
        for old, new in new_paths.items():
            apps.get_model("jobs", "Job").objects.filter(work=old).update(work=new)

    return migrations.RunPython(move, migrations.RunPython.noop)
