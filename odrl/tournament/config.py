"""What a tournament plays: corpora, agents, and the conditions of each encounter."""

from collections import Counter
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, model_validator

from odrl.bargaining.parameters import Parameters
from odrl.checking import Reading
from odrl.tournament import TournamentError
from odrl.tournament.corpora import MAX_SCENARIOS, STANDARD, Corpus
from parley.documents import MAX_YAML_BYTES, DocumentError, parse, read_yaml

MAX_AGENTS = 100
OURS = "Bambon"
BASELINES = {
    "Boulware": "negmas.sao.BoulwareTBNegotiator",
    "Conceder": "negmas.sao.ConcederTBNegotiator",
    "Linear": "negmas.sao.LinearTBNegotiator",
    "NaiveTFT": "negmas.sao.NaiveTitForTatNegotiator",
    "CAB": "negmas.sao.CABNegotiator",
    "WAB": "negmas.sao.WABNegotiator",
    "MiCRO": "negmas.sao.MiCRONegotiator",
    "Tough": "negmas.sao.ToughNegotiator",
}
ORACLE = "Oracle"
REFERENCES = {name: f"odrl.tournament.references.{name}" for name in ("Pushover", ORACLE)}
STRATEGIES = {OURS: "odrl.tournament.seats.SeatedBambon", **BASELINES, **REFERENCES}
USUAL_RESERVED_VALUE = 0.35

_BUNDLED = Path(__file__).parent / "configs"
_VETO = "+veto"


class Agent(BaseModel):
    """Written in full, or as a strategy's name with an optional "+veto"."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = Field(pattern=r"^[A-Za-z][\w .+=(),-]{0,59}$")
    strategy: str
    """One of `STRATEGIES`, or the dotted path of a NegMAS negotiator class."""
    veto: bool = False
    parameters: dict[str, JsonValue] = {}

    @model_validator(mode="before")
    @classmethod
    def _spelled_out(cls, written: Any) -> Any:
        if not isinstance(written, str):
            return written
        name = written.rpartition(".")[2]
        return {"name": name, "strategy": written.removesuffix(_VETO), "veto": written.endswith(_VETO)}

    @model_validator(mode="after")
    def _is_known(self) -> Self:
        if self.strategy not in STRATEGIES and "." not in self.strategy:
            raise ValueError(
                f'"{self.strategy}" is not an agent. Give a class by dotted path, '
                f"or one of: {', '.join(STRATEGIES)}"
            )
        if self.strategy == OURS:
            given: dict[str, Any] = self.parameters
            if unknown := given.keys() - vars(Parameters()):
                raise ValueError(
                    f'Bambon has no "{min(unknown)}". Give one of: {", ".join(vars(Parameters()))}'
                )
            Parameters(**given)
        return self


class Conditions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    seed: int = Field(0, ge=0, lt=2**32)
    steps: int = Field(50, ge=2, le=1000)
    deadline: Literal["known", "unknown"] = "known"
    """With an unknown one, each step is the last with a chance of 1 in `steps`."""
    reserved_value: Annotated[float, Field(ge=0, le=1)] | Literal["worst_lawful", "faithful"] = (
        USUAL_RESERVED_VALUE
    )
    penalty: float = Field(0, ge=0, le=100)


class Config(Conditions):
    version: Literal[1] = 1
    reading: Reading = "strict"
    corpora: list[Corpus] = Field(list(map(Corpus.model_validate, STANDARD)), min_length=1, max_length=50)
    scenarios: int | None = Field(None, ge=1, le=MAX_SCENARIOS)
    """How many scenarios to play of each corpus, in place of its own number."""
    agents: list[Agent] = Field(list(map(Agent.model_validate, (OURS, *BASELINES))), min_length=1)
    rivals: list[Agent] = []
    """With none, the agents play each other. With some, each agent plays these and itself."""
    sweep: dict[str, list[int | float]] = {}
    time_limit: float = Field(120, gt=0, le=3600)
    """The seconds that one encounter may take."""

    @model_validator(mode="after")
    def _is_playable(self) -> Self:
        if self.sweep and not self.rivals:
            raise ValueError('a sweep needs "rivals" for each setting to play')
        if len(self.agents) + len(self.rivals) + sum(map(len, self.sweep.values())) > MAX_AGENTS:
            raise ValueError(f"it has more than {MAX_AGENTS} agents and settings. Split it up")
        only_rivals = [rival for rival in self.rivals if rival not in self.entrants]
        for named in (self.corpora, self.entrants + only_rivals):
            [(name, count)] = Counter(each.name for each in named).most_common(1)
            if count > 1:
                raise ValueError(f'"{name}" is listed twice. Remove one, or give it another name')
        return self

    @property
    def conditions(self) -> Conditions:
        return Conditions(**{name: getattr(self, name) for name in Conditions.model_fields})

    @property
    def entrants(self) -> list[Agent]:
        return self.agents + [
            Agent(name=f"{OURS}({name}={value:g})", strategy=OURS, parameters={name: value})
            for name, values in self.sweep.items()
            for value in values
        ]

    @cached_property
    def pairings(self) -> list[tuple[Agent, Agent]]:
        """Each encounter of one scenario, as (provider, consumer)."""
        if not self.rivals:
            return list(product(self.agents, self.agents))
        pairs = {
            (provider.name, consumer.name): (provider, consumer)
            for agent in self.entrants
            for provider, consumer in [
                (agent, agent),
                *product([agent], self.rivals),
                *product(self.rivals, [agent]),
            ]
        }
        return list(pairs.values())

    def scenarios_between(self, lo: int = 0, hi: int | None = None) -> list[tuple[Corpus, int]]:
        return [
            (corpus, index) for corpus in self.corpora for index in range(corpus.size(self.scenarios))[lo:hi]
        ]

    def with_corpora(self, names: list[str]) -> "Config":
        """Only these corpora. Each is one of the config's own, a standard one, or a folder."""
        known = {corpus.name: corpus for corpus in (*map(Corpus.model_validate, STANDARD), *self.corpora)}
        for name in names:
            if name not in known and not Path(name).is_dir():
                raise TournamentError(
                    f'"{name}" is not a corpus. Give a folder, or one of: {", ".join(known)}.'
                )
        chosen = [known.get(name) or Corpus.in_folder(Path(name)) for name in dict.fromkeys(names)]
        return parse_config(self.model_dump() | {"corpora": chosen}, "--corpus") if chosen else self


def bundled_configs() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_BUNDLED.glob("*.yaml"))}


def load_config(name: str) -> Config:
    """A YAML file, or a bundled config."""
    path = Path(name) if Path(name).is_file() else bundled_configs().get(name)
    if path is None:
        raise TournamentError(
            f"{name}: no such file. Give a YAML file, or one of: {', '.join(bundled_configs())}."
        )
    with path.open("rb") as file:
        return parse_config(read_settings(file.read(MAX_YAML_BYTES + 1), name), name)


def read_settings(content: bytes | str, name: str) -> dict[str, Any]:
    try:
        document = read_yaml(content, name)
    except DocumentError as error:
        raise TournamentError(str(error)) from None
    if not isinstance(document, dict):
        raise TournamentError(f'{name}: it holds no settings. Write lines such as "scenarios: 5".')
    return document


def parse_config(document: dict[str, Any], name: str) -> Config:
    try:
        return parse(Config, document, name)
    except DocumentError as error:
        raise TournamentError(str(error)) from None
