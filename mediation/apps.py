from django.apps import AppConfig
from django.db.models.signals import pre_delete

from parley.bundled import load_after_migrate


class MediationConfig(AppConfig):
    name = "mediation"

    def ready(self) -> None:
        from mediation import archive
        from mediation.models import StoredRun

        load_after_migrate(self, archive.load_bundled_scenarios)
        pre_delete.connect(archive.forget_calls_about, sender=StoredRun)
