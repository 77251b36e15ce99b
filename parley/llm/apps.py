from collections.abc import Sequence
from typing import Any

from django.apps import AppConfig

from parley.signals import worker_warming


class LLMConfig(AppConfig):
    name = "parley.llm"
    verbose_name = "Language models"

    def ready(self) -> None:
        worker_warming.connect(warm_litellm)


def warm_litellm(queues: Sequence[str], **_: Any) -> None:
    from parley.llm.core import load_litellm
    from parley.llm.models import LanguageModel

    if set(queues) != {"moves"} and LanguageModel.objects.exists():
        load_litellm()
