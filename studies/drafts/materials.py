"""Finding or making the row for a frozen scenario, partner or profile."""

from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import Q

from negotiation.actions.scenarios import create_scenario
from negotiation.models import Agent, OfferGenerator, Partner, Scenario
from negotiation.specs import GeneratorSpec, PartnerSpec, ScenarioSpec, Spec
from parley.commands import Refused
from parley.documents import DocumentError
from parley.llm.models import LanguageModel
from parley.people.profiles import Profile
from parley.people.scopes import visible_to
from support_agent.models import AssistantProfile, AutopilotProfile
from support_agent.specs import AssistantSpec, AutopilotSpec

MODELS: dict[type[Spec], Any] = {
    ScenarioSpec: Scenario,
    PartnerSpec: Partner,
    GeneratorSpec: OfferGenerator,
    AssistantSpec: AssistantProfile,
    AutopilotSpec: AutopilotProfile,
}


def offered_to_all(model: Any) -> Q:
    """The rows that any researcher may put in a study."""
    return Q(owner=None) | Q(is_default=True) if issubclass(model, Profile) else Q(owner=None)


def row_for(spec: Spec, user: User | None) -> Any:
    """A row of the user's or the site's that is the same, or else a new one of the user's."""
    model = MODELS[type(spec)]
    rows = model.objects.filter(offered_to_all(model) | Q(owner=user)).order_by("pk")
    for row in rows.filter(**spec.model_dump(include={"name", "title"})):
        if _is_same(row, spec):
            return row
    if isinstance(spec, ScenarioSpec):
        return create_scenario(spec, user.pk if user else None, in_playground=False)
    row = model(owner=user, **_fields_of(spec, user))
    try:
        row.full_clean()
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise DocumentError(f'{model._meta.verbose_name} "{row}", {field}: {messages[0]}') from None
    row.save()
    return row


def _is_same(row: Any, spec: Spec) -> bool:
    try:
        return row.freeze().model_dump(exclude={"source"}) == spec.model_dump(exclude={"source"})
    except Refused:
        return False


def _fields_of(spec: Spec, user: User | None) -> dict[str, Any]:
    fields = spec.model_dump(mode="json", exclude={"source", "may_choose_driver"})
    if fields.get("model"):
        fields["model"] = LanguageModel.objects.get(name=fields["model"]["name"])
    if named := fields.get("agent"):
        fields["agent"] = visible_to(user, Agent.objects.filter(name=named["name"])).first() if user else None
        if fields["agent"] is None:
            raise DocumentError(f'the study\'s owner has no outside agent "{named["name"]}". Add it first.')
    match spec:
        case AssistantSpec() if spec.agent_class and not (user and user.is_superuser):
            raise DocumentError(
                f'the assistant "{spec.name}" names code in "agent_class", which only a superuser may do. '
                "Remove it, or ask one to bring the study in."
            )
        case AssistantSpec():
            fields["engine"] = AssistantProfile.Engine.MODEL if spec.model else AssistantProfile.Engine.COACH
        case AutopilotSpec():
            fields["allowed_drivers"] = fields["allowed_drivers"] or []
        case GeneratorSpec():
            fields["name"] = f"Offers by {spec.model.name}"
    return fields
