from django.apps import AppConfig

from parley.bundled import load_after_migrate


class StudiesConfig(AppConfig):
    name = "studies"

    def ready(self) -> None:
        from studies.bundling import load_bundled

        load_after_migrate(self, load_bundled)
