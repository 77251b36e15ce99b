from collections.abc import Sequence
from importlib import import_module
from typing import Any

from django.apps import AppConfig

from parley.bundled import load_after_migrate
from parley.signals import worker_warming


class NegotiationConfig(AppConfig):
    name = "negotiation"

    def ready(self) -> None:
        from negotiation.bundling import load_bundled

        load_after_migrate(self, load_bundled)
        worker_warming.connect(warm_negmas)


def warm_negmas(queues: Sequence[str], **_: Any) -> None:
    if "moves" in queues:
        import_module("negotiation.partners.negmas_player")
