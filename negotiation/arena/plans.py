"""An arena's config as a researcher writes it, and the frozen plan that is played."""

import hashlib
from collections.abc import Iterator
from decimal import Decimal
from importlib.resources import files
from itertools import product
from typing import Annotated, Any, Literal, NamedTuple

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from pydantic import BeforeValidator, Field

from negotiation.models import Agent, Scenario
from negotiation.prompts import partner_prompt
from negotiation.setups import partner_problems
from negotiation.specs import MAX_STEPS, PartnerSpec, ScenarioSpec, SeatSetup, SessionSetup, Spec
from negotiation.strategies import OUTSIDE
from parley.commands import Refused
from parley.documents import DocumentError, parse, read_yaml
from parley.llm.budgets import usage_of
from parley.llm.models import LanguageModel
from parley.llm.spec import ModelSpec
from parley.people.scopes import visible_to

MAX_ENCOUNTERS = 20_000
# A call's usual size, in and out. The prompt grows with the round.
TOKENS_A_CALL = (1500, 150)


class Entrant(Spec):
    """A strategy, a prompt on a model, or an outside agent."""

    name: str = Field(default="", max_length=100)
    strategy: str = ""
    talks: bool = False
    model: str = ""
    prompt: str = ""
    temperature: float | None = Field(default=None, ge=0, le=2)
    agent: str = ""


class Rules(Spec):
    format_version: Literal[1] = 1
    repeats: int = Field(default=1, ge=1, le=1000)
    seed: int = Field(default=1, ge=0, lt=2**31)
    n_steps: int = Field(default=10, ge=1, le=MAX_STEPS)
    self_play: bool = True
    max_cost: Decimal = Field(default=Decimal(5), ge=0, max_digits=10, decimal_places=2)
    max_tokens: int = Field(default=5_000_000, ge=0, lt=2**63)


class Config(Rules):
    agents: list[
        Annotated[Entrant, BeforeValidator(lambda one: {"strategy": one} if isinstance(one, str) else one)]
    ] = Field(min_length=1, max_length=200)
    scenarios: list[str] = Field(min_length=1, max_length=500)
    # The model that rates for a side which has none of its own.
    rater: str = ""


class Pairing(NamedTuple):
    scenario: str
    repeat: int
    first: str
    second: str


class Plan(Rules):
    agents: dict[str, PartnerSpec]
    scenarios: dict[str, ScenarioSpec]
    rater: ModelSpec | None = None

    def pairings(self) -> Iterator[Pairing]:
        for pairing in map(
            Pairing._make, product(self.scenarios, range(1, self.repeats + 1), self.agents, self.agents)
        ):
            if self.self_play or pairing.first != pairing.second:
                yield pairing

    def setup_of(self, pairing: Pairing) -> SessionSetup:
        """With no clock, so that a slow machine changes nothing. The roles open in turn, by repeat."""
        key = f"{self.seed}:{pairing.scenario}:{pairing.repeat}"
        return SessionSetup(
            scenario=self.scenarios[pairing.scenario],
            seats=(
                SeatSetup(partner=self.agents[pairing.first]),
                SeatSetup(partner=self.agents[pairing.second]),
            ),
            first_mover=0 if pairing.repeat % 2 else 1,
            n_steps=self.n_steps,
            time_limit=None,
            seed=int.from_bytes(hashlib.sha256(key.encode()).digest()[:4]) // 2,
        )

    def rater_for(self, name: str) -> ModelSpec | None:
        return self.agents[name].model or self.rater

    def estimate(self) -> str:
        calls: list[tuple[ModelSpec | None, int]] = []
        pairings = list(self.pairings())
        for name in (name for pairing in pairings for name in (pairing.first, pairing.second)):
            calls += [(self.agents[name].model, self.n_steps), (self.rater_for(name), 1)]
        usages = [
            usage_of(model, *(count * tokens for tokens in TOKENS_A_CALL)) for model, count in calls if model
        ]
        if not usages:
            return f"{len(pairings):,} encounters, with no model calls."
        tokens = sum(usage.tokens for usage in usages)
        is_priced = all(usage.cost is not None for usage in usages)
        cost = (
            f"or ${sum(usage.cost or 0 for usage in usages):.2f}"
            if is_priced
            else "at a price that is not known"
        )
        return (
            f"{len(pairings):,} encounters: about {tokens:,} tokens, {cost}, if each runs to its last step. "
            f"It stops at ${self.max_cost} or {self.max_tokens:,} tokens."
        )


def bundled_config(name: str) -> bytes | None:
    configs = {file.name: file for file in (files("negotiation.arena") / "configs").iterdir()}
    return configs[f"{name}.yaml"].read_bytes() if f"{name}.yaml" in configs else None


def read_plan(content: bytes | str, name: str, user: User | None) -> Plan:
    """With no user, as on the command line, it may name anything on the site."""
    config = parse(Config, read_yaml(content, name), name)
    size = len(config.agents) ** 2 * len(config.scenarios) * config.repeats
    if size > MAX_ENCOUNTERS:
        raise DocumentError(f"{name}: that is {size:,} encounters, and the limit is {MAX_ENCOUNTERS:,}.")
    try:
        agents = [_partner(entrant, user) for entrant in config.agents]
        offered = _seen_by(user, Scenario.objects.all()) | Scenario.objects.filter(
            Q(owner=None) | Q(in_playground=True)
        )
        scenarios = {slug: _named(offered, "slug", slug).freeze() for slug in config.scenarios}
        for scenario, partner in product(scenarios.values(), agents):
            if problem := next(partner_problems(scenario, partner), None):
                raise DocumentError(f'In "{scenario.title}": {problem}')
        rater = _named(LanguageModel.objects.all(), "name", config.rater).freeze() if config.rater else None
    except (DocumentError, Refused) as error:
        raise DocumentError(f"{name}: {error}") from None
    if len({partner.name for partner in agents}) < len(agents):
        raise DocumentError(f"{name}: two agents have the same name. Give each its own.")
    if len(agents) == 1 and not config.self_play:
        raise DocumentError(f"{name}: one agent without self-play meets nobody. Add another.")
    rules = config.model_dump(include=set(Rules.model_fields))
    return Plan(
        **rules, agents={partner.name: partner for partner in agents}, scenarios=scenarios, rater=rater
    )


def _partner(entrant: Entrant, user: User | None) -> PartnerSpec:
    kinds = [kind for kind in (entrant.strategy, entrant.model, entrant.agent) if kind]
    if len(kinds) != 1:
        raise DocumentError('Give each agent one of "strategy", "model" and "agent".')
    name = entrant.name or kinds[0]
    if entrant.agent:
        agent = _named(_seen_by(user, Agent.objects.all()), "name", entrant.agent)
        return PartnerSpec(name=name, strategy=OUTSIDE, agent=agent.freeze())
    if entrant.model:
        model, prompt = (
            _named(LanguageModel.objects.all(), "name", entrant.model).freeze(),
            entrant.prompt or partner_prompt(),
        )
        return PartnerSpec(
            name=name, strategy="LLM", model=model, prompt=prompt, temperature=entrant.temperature
        )
    if entrant.strategy == "LLM":
        raise DocumentError('For a language model, write "model:" and its name.')
    return PartnerSpec(name=name, strategy=entrant.strategy, talks=entrant.talks)


def _seen_by(user: User | None, rows: QuerySet[Any]) -> QuerySet[Any]:
    return visible_to(user, rows) if user else rows


def _named(rows: QuerySet[Any], field: str, name: str) -> Any:
    if (row := rows.filter(**{field: name}).first()) is None:
        known = ", ".join(rows.values_list(field, flat=True)[:20]) or "none"
        raise DocumentError(
            f'There is no {rows.model._meta.verbose_name} "{name[:80]}". Some that you can use: {known}.'
        )
    return row
