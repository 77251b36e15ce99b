"""How many calls and tokens a run is likely to take, for each role."""

import math
from typing import NamedTuple

from mediation.evaluation.model_based import CONTEXT_TURNS, SCORES_A_CALL
from mediation.mediators.base import CANDIDATES
from mediation.prompts import RECENT_TURNS, agenda_text, brief_text
from mediation.scenarios.schema import Agenda, Scenario

# Assumptions, where a run's own course decides.
SHARE_OF_INTERVENTIONS = 0.15
CHARACTERS_IN_A_TOKEN = 4
TOKENS_IN_A_TURN = 90
TOKENS_OF_INSTRUCTIONS = 350
TOKENS_IN_A_REPLY = 100


class Usage(NamedTuple):
    calls: int
    prompt_tokens: int
    completion_tokens: int


def expected_usage(
    scenario: Scenario | Agenda, mediator: str, turns: int, *, few_calls: bool = False
) -> dict[str, Usage]:
    """For the parties, the mediator and the judge, if a model plays them. Repairs and retries are extra."""
    parties = len(scenario.parties)
    interventions = 0 if mediator == "none" else round(SHARE_OF_INTERVENTIONS * turns)
    party_turns = turns - interventions
    agenda = len(agenda_text(scenario.public())) / CHARACTERS_IN_A_TOKEN
    briefs = [brief_text(party) for party in scenario.parties] if isinstance(scenario, Scenario) else []
    brief = len("".join(briefs)) / parties / CHARACTERS_IN_A_TOKEN

    def usage(calls: int, context_turns: int, extra: float = 0) -> Usage:
        shown = sum(min(turn, context_turns) for turn in range(turns)) / max(1, turns)
        prompt = TOKENS_OF_INSTRUCTIONS + agenda + extra + shown * TOKENS_IN_A_TURN
        return Usage(calls, round(calls * prompt), calls * TOKENS_IN_A_REPLY)

    calls_to_speak = 2 + CANDIDATES if mediator in ("social", "social-placebo") else 1
    mediator_calls = 0 if mediator in ("none", "placebo") else party_turns + interventions * calls_to_speak
    party_calls = party_turns * (2 * parties - 1) + 2 * interventions + parties
    pair_calls = math.comb(parties, 2) + party_turns * (parties - 1)
    if few_calls:
        party_calls = turns * parties + parties
        pair_calls = math.ceil(math.comb(parties, 2) * len(scenario.topics) / SCORES_A_CALL) + party_turns
    return {
        "parties": usage(party_calls, RECENT_TURNS, brief),
        "mediator": usage(mediator_calls, RECENT_TURNS),
        "judge": usage(len(briefs) + turns + pair_calls, CONTEXT_TURNS),
    }
