"""What is said at the table. A `Talk` holds nothing private, so any party, mediator or judge may see it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from pydantic import BaseModel, ConfigDict, Field

from mediation.scenarios.schema import MEDIATOR, Agenda, Package

MAX_TURNS = 1000
MAX_TEXT_LENGTH = 20_000


class Utterance(BaseModel):
    """Words, and the move that they make.

    `positions` are the options asked for, or suggested by a mediator. A `package` is put on the table,
    or with `vote`, accepted or refused. `addressee` is a party that is invited to speak next.
    """

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    text: str = Field(pattern=r"\S", max_length=MAX_TEXT_LENGTH)
    topics: list[str] = []
    positions: Package = {}
    package: Package | None = None
    vote: bool | None = None
    addressee: str | None = None

    @property
    def backed(self) -> Package:
        """The options that the speaker stands behind."""
        return self.positions | (self.package if self.package and self.vote is not False else {})

    @property
    def mentioned(self) -> list[str]:
        return list(dict.fromkeys([*self.topics, *self.backed]))

    def check(self, agenda: Agenda) -> None:
        """Raise ValueError if the move does not fit the agenda."""
        agenda.check_topics(self.topics)
        agenda.check_positions(self.positions)
        if self.package is not None:
            agenda.check_positions(self.package, whole=True)
        elif self.vote is not None:
            raise ValueError("A vote needs the package that it is about")
        party_ids = [party.id for party in agenda.parties]
        if self.addressee not in (None, *party_ids):
            raise ValueError(f'"{self.addressee}" is not a party. Use {", ".join(party_ids)}')


class Turn(Utterance):
    number: int
    speaker: str

    @property
    def is_mediator(self) -> bool:
        return self.speaker == MEDIATOR


class Thought(BaseModel):
    """A private step towards a turn. `rating` is an urge to speak or a strategy's merit, from 1 to 5."""

    thinker: str
    text: str
    rating: float | None = None
    voiced: bool = False
    draft: Utterance | None = Field(default=None, exclude=True)


@dataclass(frozen=True)
class Proposal:
    """A package, when it was last tabled, and each party's latest vote since."""

    package: Package
    turn: int
    votes: dict[str, bool]

    @property
    def is_refused(self) -> bool:
        return not all(self.votes.values())


@dataclass(frozen=True)
class Clock:
    """A live room's time, in seconds. `silence` is 0 until nobody has spoken for the room's set time."""

    elapsed: float
    total: float
    silence: float = 0


@dataclass(frozen=True)
class Talk:
    agenda: Agenda
    turns: tuple[Turn, ...]
    max_turns: int
    clock: Clock | None = None

    def until(self, number: int) -> "Talk":
        return Talk(self.agenda, self.turns[:number], self.max_turns)

    @cached_property
    def party_turns(self) -> list[Turn]:
        return [turn for turn in self.turns if not turn.is_mediator]

    @property
    def turns_left(self) -> int:
        return max(0, self.max_turns - len(self.turns))

    @property
    def progress(self) -> float:
        """From 0 to 1: the share of the parties' speaking time that is spent."""
        if self.clock:
            return min(1.0, self.clock.elapsed / self.clock.total)
        spent = len(self.party_turns)
        return spent / (spent + self.turns_left) if spent else 0.0

    @property
    def has_fallen_silent(self) -> bool:
        return bool(self.clock and self.clock.silence)

    def silence_of(self, speaker: str) -> int:
        """How many party turns have passed since this party, or the mediator, last spoke."""
        last = next((turn.number for turn in reversed(self.turns) if turn.speaker == speaker), 0)
        return sum(not turn.is_mediator for turn in self.turns[last:])

    @cached_property
    def history(self) -> dict[str, dict[str, list[str]]]:
        """For each party and topic, the options that it has backed, in order, with repeats."""
        history: dict[str, dict[str, list[str]]] = {party.id: {} for party in self.agenda.parties}
        for turn in self.party_turns:
            for topic, option in turn.backed.items():
                history[turn.speaker].setdefault(topic, []).append(option)
        return history

    @cached_property
    def positions(self) -> dict[str, Package]:
        """Each party's latest option on each topic that it has spoken on."""
        return {
            party: {topic: options[-1] for topic, options in topics.items()}
            for party, topics in self.history.items()
        }

    def support(self, topic: str) -> Counter[str]:
        return Counter(positions[topic] for positions in self.positions.values() if topic in positions)

    @cached_property
    def most_supported(self) -> Package:
        """The most backed option on each topic that anyone has spoken on."""
        counts = {topic.id: self.support(topic.id) for topic in self.agenda.topics}
        return {topic: count.most_common(1)[0][0] for topic, count in counts.items() if count}

    @cached_property
    def proposals(self) -> list[Proposal]:
        """Every package that was tabled, the latest last. Tabling one counts as a party's vote for it."""
        proposals: dict[frozenset[tuple[str, str]], Proposal] = {}
        for turn in self.turns:
            if turn.package is None:
                continue
            key = frozenset(turn.package.items())
            if turn.vote is None or key not in proposals:
                proposals[key] = Proposal(turn.package, turn.number, {})
            if not turn.is_mediator:
                proposals[key].votes[turn.speaker] = turn.vote is not False
        return sorted(proposals.values(), key=lambda proposal: proposal.turn)

    @property
    def on_the_table(self) -> Proposal | None:
        return self.proposals[-1] if self.proposals else None

    def leading_package(self) -> Package | None:
        """What goes to the final vote: the package with the most parties behind it.

        The candidates are those tabled, and the one made of each topic's most backed option. A party is
        behind a package if its latest positions are that package, or it voted for it. Ties go to the one
        nearest to everyone's positions, then to the latest.
        """
        candidates = list(reversed(self.proposals))
        if len(self.most_supported) == len(self.agenda.topics):
            candidates.append(Proposal(self.most_supported, 0, {}))

        def standing(proposal: Proposal) -> tuple[int, int]:
            behind = sum(
                positions == proposal.package or proposal.votes.get(party, False)
                for party, positions in self.positions.items()
            )
            return behind, sum(self.support(topic)[option] for topic, option in proposal.package.items())

        return max(candidates, key=standing).package if candidates else None
