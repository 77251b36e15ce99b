"""Signs of trouble that can be read from public moves alone, without understanding any words."""

from mediation.conversation import Talk


def division(talk: Talk) -> dict[str, float]:
    """For each topic, the share of stated positions that differ from the most backed one."""
    counts = {topic.id: talk.support(topic.id) for topic in talk.agenda.topics}
    return {topic: 1 - max(c.values()) / c.total() if c else 0.0 for topic, c in counts.items()}


def most_divided(talk: Talk) -> str | None:
    shares = division(talk)
    return max(shares, key=shares.__getitem__) if any(shares.values()) else None


def fresh_refusal(talk: Talk) -> bool:
    return any(turn.vote is False for turn in talk.party_turns[-2:])


def is_stalled(talk: Talk) -> bool:
    """Parties differ, and none has changed its position for a round."""
    a_round = len(talk.agenda.parties)
    if len(talk.party_turns) <= a_round or not most_divided(talk):
        return False
    return talk.until(talk.party_turns[-a_round].number - 1).positions == talk.positions


def left_out(talk: Talk) -> str | None:
    """The party that has been silent longest, if that is two rounds or more."""
    quietest = max(talk.positions, key=talk.silence_of)
    return quietest if talk.silence_of(quietest) >= 2 * len(talk.agenda.parties) else None


def is_voting(talk: Talk) -> bool:
    """A package is on the table, and nobody has refused it."""
    return talk.on_the_table is not None and not talk.on_the_table.is_refused
