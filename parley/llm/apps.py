from django.apps import AppConfig

from parley.signals import worker_warming


class LLMConfig(AppConfig):
    name = "parley.llm"
    verbose_name = "Language models"

    def ready(self) -> None:
        from parley.llm.jobs import warm_litellm

        worker_warming.connect(warm_litellm)
