"""Plays the encounters of one scenario, and grades them outside the agents' process."""

import hashlib
from collections.abc import Iterator, Mapping
from random import Random

from odrl.checking import count_hard_violations
from odrl.checking.violations import ROLES
from odrl.outcomes.space import LawfulGrid, ODRLOutcomeSpace
from odrl.tournament import TournamentError
from odrl.tournament.config import Config
from odrl.tournament.corpora import Corpus
from odrl.tournament.floors import faithful_floors_leave_a_deal, floors_of, reserved_value_of
from odrl.tournament.referee import SIDES, Match, Referee
from odrl.tournament.results import Key, Row


def play_scenario(
    config: Config, corpus: Corpus, index: int, referee: Referee, played: Mapping[Key, Row]
) -> Iterator[Row]:
    """A row for each pairing, from `played` where it is there. An uncertified scenario has none."""
    case = corpus.case(index, config.reading, config.seed)
    if case is None:
        return
    scenario, documents = case.scenario, case.documents()
    space = ODRLOutcomeSpace(scenario.provider, scenario.consumer)
    hard = dict(zip(ROLES, (scenario.hard_provider, scenario.hard_consumer), strict=True))
    grids = {role: LawfulGrid.of(space, hard[role], role, case.reading) for role in ROLES}
    facts = {
        "corpus": corpus.name,
        "scenario": index,
        "reading": case.reading,
        "seed": config.seed,
        "feasible": case.certificate.witness is not None,
        "faithful_floors_leave_deal": faithful_floors_leave_a_deal(grids["assigner"], grids["assignee"]),
        "low_floor_admits_breach": any(floors_of(grids[role], role).admits_breach for role in ROLES),
    }
    for role in ROLES:
        reserved_value = reserved_value_of(config.reserved_value, grids[role], role)
        facts[f"{SIDES[role]}_reserved_value"] = round(reserved_value, 6)
    # Every pairing has the same seed, so that two agents are compared under the same luck.
    seed = Random(f"{config.seed}/{corpus.name}/{index}/encounter").getrandbits(32)
    for provider, consumer in config.pairings:
        match = Match(
            documents=documents,
            reading=case.reading,
            conditions=config.conditions,
            seed=seed,
            agents=(provider, consumer),
        )
        # The letter keeps a spreadsheet from reading it as a number.
        setup = "s" + hashlib.sha256(match.model_dump_json().encode()).hexdigest()[:8]
        if earlier := played.get((corpus.name, index, provider.name, consumer.name)):
            if earlier.setup != setup:
                raise TournamentError(
                    f"The results so far have {corpus.name} {index} under other settings. "
                    "Give another --out, or delete them."
                )
            yield earlier
            continue
        ending = referee.play(match)
        values = facts | ending.model_dump(exclude={"agreement"})
        for role in ROLES:
            deal = ending.agreement
            values[f"{SIDES[role]}_utility"] = deal and round(space.utility(deal, role), 6)
            values[f"{SIDES[role]}_lawful"] = deal is not None and not count_hard_violations(
                space.to_odrl(deal, agreed=True), hard[role], role, case.reading
            )
        yield Row.model_validate(
            values | {"provider": provider.name, "consumer": consumer.name, "setup": setup}
        )
