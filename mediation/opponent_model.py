"""Which packages a party is likely to accept, guessed from its public moves alone."""

from collections import Counter
from collections.abc import Iterable
from random import Random

import numpy as np

from mediation.conversation import Talk
from mediation.scenarios import packages

WORTH_OF_FIRST_CHOICE = 1.0
WORTH_OF_LATER_CHOICE = 0.75
# Options are often listed in order, so one that was never backed is worth more near one that was.
WORTH_OF_A_NEIGHBOUR = 0.55
WORTH_OF_THE_UNKNOWN = 0.6
NOISE = 0.08
# The guessed worth, from 0 to 1, at which a party is as likely to accept as not, and how fast that changes.
TIPPING_POINT = 0.6
STEEPNESS = 8
COST_OF_A_REFUSAL = 2.0


def appeal(talk: Talk, parties: Iterable[str], rng: Random) -> np.ndarray:
    """For each package, roughly the logarithm of the chance that all these parties accept it."""
    scores = np.zeros([len(topic.options) for topic in talk.agenda.topics])
    for party in parties:
        worth = packages.totals(talk.agenda, _guess(talk, party, rng))
        scores -= np.logaddexp(0, STEEPNESS * (TIPPING_POINT - worth))
        for proposal in talk.proposals:
            if proposal.votes.get(party) is False:
                scores[packages.index_of(talk.agenda, proposal.package)] -= COST_OF_A_REFUSAL
    return scores


def _guess(talk: Talk, party: str, rng: Random) -> dict[str, dict[str, float]]:
    """A topic weighs more, and an option less, each time that the party has refused a package over it."""
    objections = Counter(
        (topic, turn.package[topic])
        for turn in talk.party_turns
        if turn.speaker == party and turn.package and turn.vote is False
        for topic in turn.positions
    )
    guess = {}
    total_weight = len(talk.agenda.topics) + objections.total()
    for topic in talk.agenda.topics:
        worth = _worths(list(topic.options), talk.history[party].get(topic.id, []))
        weight = (1 + sum(objections[topic.id, option] for option in worth)) / total_weight
        guess[topic.id] = {
            option: weight * (value / (1 + 2 * objections[topic.id, option]) + rng.uniform(-NOISE, NOISE))
            for option, value in worth.items()
        }
    return guess


def _worths(options: list[str], backed: list[str]) -> dict[str, float]:
    if not backed:
        return dict.fromkeys(options, WORTH_OF_THE_UNKNOWN)
    places = [options.index(option) for option in set(backed)]
    worth = {
        option: WORTH_OF_A_NEIGHBOUR / max(1, min(abs(index - place) for place in places))
        for index, option in enumerate(options)
    }
    return worth | dict.fromkeys(backed, WORTH_OF_LATER_CHOICE) | {backed[0]: WORTH_OF_FIRST_CHOICE}
