from django.apps import AppConfig

from parley.bundled import load_after_migrate


class OdrlConfig(AppConfig):
    name = "odrl"
    verbose_name = "ODRL"

    def ready(self) -> None:
        from odrl.bundling import load_bundled

        load_after_migrate(self, load_bundled)
