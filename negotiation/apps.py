from collections.abc import Sequence
from importlib import import_module
from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_save

from parley.bundled import load_after_migrate
from parley.signals import worker_warming


class NegotiationConfig(AppConfig):
    name = "negotiation"

    def ready(self) -> None:
        from negotiation.actions.clock import queue_clock_checks
        from negotiation.actions.outside import wake
        from negotiation.bundling import load_bundled
        from parley.health.outages import outage_ended

        post_save.connect(wake, self.get_model("Agent"))
        outage_ended.connect(queue_clock_checks)
        load_after_migrate(self, load_bundled)
        worker_warming.connect(warm_negmas)


def warm_negmas(queues: Sequence[str], **_: Any) -> None:
    if "moves" in queues:
        import_module("negotiation.partners.negmas_player")
