from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate


class PeopleConfig(AppConfig):
    name = "parley.people"
    verbose_name = "API"

    def ready(self) -> None:
        from parley.people.researchers import grant_app_to_researchers

        for app in apps.get_app_configs():
            post_migrate.connect(grant_app_to_researchers, sender=app)
