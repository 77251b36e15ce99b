"""What a scenario holds. An `Agenda` is the part that everyone at the table may know."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

MEDIATOR = "mediator"
MAX_PARTIES = 12
MAX_TOPICS = 12
MAX_OPTIONS = 20
MAX_PACKAGES = 1_000_000


def _not_a_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("YAML reads yes, no, on and off as true or false. Put the word in quotes")
    return value


def _one_word(value: str) -> str:
    if not re.fullmatch(r"[\w-]{1,60}", value):
        raise ValueError(f'"{value[:60]}" is not an id. Use up to 60 letters, digits, "_" and "-"')
    return value


Id = Annotated[str, BeforeValidator(_not_a_boolean), AfterValidator(_one_word)]
Name = Annotated[str, StringConstraints(min_length=1, max_length=200), BeforeValidator(_not_a_boolean)]
Prose = Annotated[str, StringConstraints(max_length=20_000)]
Points = Annotated[float, Field(ge=-1e9, le=1e9)]
Mode = Literal["accommodating", "avoiding", "neutral", "competing"]

# Topic id to option id. A package has every topic; positions may have only some.
Package = dict[str, str]


class Part(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True
    )


class Topic(Part):
    id: Id
    name: Name
    description: Prose = ""
    options: dict[Id, Name] = Field(default={}, max_length=MAX_OPTIONS)


class Seat(Part):
    id: Id
    name: Name
    role: Prose = ""


class Brief(Seat):
    """A seat with what only its holder knows."""

    brief: Prose
    points: dict[Id, dict[Id, Points]]
    walk_away: Points
    mode: Mode | None = None

    def points_for(self, package: Package) -> float:
        return sum(self.points[topic][option] for topic, option in package.items())

    @property
    def best_package(self) -> Package:
        return {topic: max(points, key=points.__getitem__) for topic, points in self.points.items()}

    @property
    def best_points(self) -> float:
        return self.points_for(self.best_package)


class Setting(Part):
    version: Annotated[Literal[1], BeforeValidator(lambda value: 1 if value == "1" else value)] = 1
    slug: Id
    title: Name
    provenance: Prose = ""
    background: Prose = ""
    topics: list[Topic] = Field(min_length=1, max_length=MAX_TOPICS)

    def topic(self, topic_id: str) -> Topic:
        return next(topic for topic in self.topics if topic.id == topic_id)

    def describe(self, positions: Package) -> str:
        return "; ".join(
            f"{topic.name}: {topic.options[positions[topic.id]]}"
            for topic in self.topics
            if topic.id in positions
        )

    def check_positions(self, positions: Package, *, whole: bool = False) -> None:
        """Raise ValueError unless these are options of this scenario, and with `whole`, of every topic."""
        options = {topic.id: topic.options for topic in self.topics}
        self.check_topics(positions)
        for topic, option in positions.items():
            if option not in options[topic]:
                raise ValueError(f'"{option}" is not an option of {topic}. Use {", ".join(options[topic])}')
        if whole and (missing := [topic for topic in options if topic not in positions]):
            raise ValueError(f"A package needs an option for every topic. Add {', '.join(missing)}")

    def check_topics(self, topic_ids: Iterable[str]) -> None:
        known = [topic.id for topic in self.topics]
        for topic in topic_ids:
            if topic not in known:
                raise ValueError(f'"{topic}" is not a topic. Use {", ".join(known)}')

    def _check_ids(self, party_ids: list[str]) -> None:
        for kind, ids in ("topics", [topic.id for topic in self.topics]), ("parties", party_ids):
            repeated, count = Counter(ids).most_common(1)[0]
            if count > 1:
                raise ValueError(f'Two {kind} have the id "{repeated}". Give each its own')
        if MEDIATOR in party_ids:
            raise ValueError(f'The id "{MEDIATOR}" is the mediator\'s. Give the party another')


class Agenda(Setting):
    parties: list[Seat] = Field(min_length=2, max_length=MAX_PARTIES)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        self._check_ids([party.id for party in self.parties])
        return self

    def public(self) -> "Agenda":
        return self

    def name_of(self, speaker: str) -> str:
        return next((party.name for party in self.parties if party.id == speaker), "Mediator")


class Scenario(Setting):
    parties: list[Brief] = Field(min_length=2, max_length=MAX_PARTIES)

    @model_validator(mode="after")
    def _is_playable(self) -> Self:
        self._check_ids([party.id for party in self.parties])
        for topic in self.topics:
            if len(topic.options) < 2:
                raise ValueError(f'Topic "{topic.id}" leaves nothing to choose. Give it two options or more')
        if self.package_count > MAX_PACKAGES:
            raise ValueError(
                f"The options combine into {self.package_count:,} packages. "
                f"Remove some to get under {MAX_PACKAGES:,}"
            )
        for party in self.parties:
            self._check_points(party)
        return self

    def _check_points(self, party: Brief) -> None:
        wanted = {f"{topic.id}/{option}" for topic in self.topics for option in topic.options}
        given = {f"{topic}/{option}" for topic, points in party.points.items() for option in points}
        given |= {topic for topic, points in party.points.items() if not points}
        if missing := sorted(wanted - given):
            raise ValueError(f'Party "{party.id}" has no points for {", ".join(missing)}. Add them')
        if unknown := sorted(given - wanted):
            raise ValueError(
                f'Party "{party.id}" has points for {", ".join(unknown)}, which the topics lack. Remove them'
            )
        if party.walk_away >= party.best_points:
            raise ValueError(
                f'Party "{party.id}" walks away with {party.walk_away:g} points, and no package gives it '
                f"more than {party.best_points:g}. Lower its walk_away"
            )

    @property
    def package_count(self) -> int:
        return math.prod(len(topic.options) for topic in self.topics)

    def public(self) -> Agenda:
        seats = [Seat(id=party.id, name=party.name, role=party.role) for party in self.parties]
        return Agenda(**{name: getattr(self, name) for name in Setting.model_fields}, parties=seats)
