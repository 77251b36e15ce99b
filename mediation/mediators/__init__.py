"""Mediators. Each is given the public talk and nothing else."""

from mediation.errors import InputError
from mediation.llm import Client
from mediation.mediators.base import Decision, Mediator
from mediation.mediators.model_based import GenericMediator, SocialMediator
from mediation.mediators.rule_based import MatchedPlacebo, Placebo, RuleBasedGeneric, RuleBasedSocial

__all__ = ["KINDS", "Decision", "Mediator", "build_mediator"]

KINDS = ("none", "placebo", "generic", "social", "generic-placebo", "social-placebo")


def build_mediator(kind: str | type[Mediator], client: Client | None = None) -> Mediator | None:
    """Without a client, `generic` and `social` are rule-based. `placebo` never uses a model."""
    match kind:
        case type():
            return kind(client)
        case "none":
            return None
        case "placebo":
            return Placebo()
        case "generic":
            return GenericMediator(client) if client else RuleBasedGeneric()
        case "social":
            return SocialMediator(client) if client else RuleBasedSocial()
        case "generic-placebo":
            return MatchedPlacebo(GenericMediator(client) if client else RuleBasedGeneric())
        case "social-placebo":
            return MatchedPlacebo(SocialMediator(client) if client else RuleBasedSocial())
    raise InputError(f'"{kind}" is not a mediator. Use one of {", ".join(KINDS)}.')
