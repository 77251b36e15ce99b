"""Loading the rows that ship with Parley."""

from collections.abc import Callable
from typing import Any

from django.apps import AppConfig
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models.signals import post_migrate


def load_after_migrate(app: AppConfig, load: Callable[[], None]) -> None:
    """Call `load` after each `migrate` that leaves the schema current. It must keep people's edits."""

    def receiver(plan: list[Any] | None = None, **_: Any) -> None:
        # `flush` sends no plan, and leaves the schema as it was.
        if plan is not None:
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                return
        with transaction.atomic():
            load()

    post_migrate.connect(receiver, sender=app, weak=False)
