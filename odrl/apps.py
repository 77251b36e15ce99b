from django.apps import AppConfig


class OdrlConfig(AppConfig):
    name = "odrl"
    verbose_name = "ODRL"
