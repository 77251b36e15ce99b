"""Starting a tournament. `parley.batches` runs it."""

from uuid import uuid4

from django.db import transaction

from odrl.models import PlayedScenario, Tournament
from odrl.tournament.config import Config
from parley.batches import actions as batches
from parley.people.models import Ownership


@transaction.atomic
def start_tournament(name: str, config: Config, ownership: Ownership) -> Tournament:
    ownership = ownership.below(f"tournament:{uuid4().hex}")
    count = len(config.scenarios_between())
    tournament = Tournament.objects.create(
        **vars(ownership), name=name, config=config.model_dump(mode="json"), scenario_count=count
    )
    batches.start(tournament, [PlayedScenario(tournament=tournament, position=n) for n in range(count + 1)])
    return tournament
