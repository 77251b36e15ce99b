"""A room step's options, and the way between them and the `RoomDesign` that a draft points to."""

from typing import Annotated, Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from pydantic import BeforeValidator, Field

from mediation.models import StoredScenario
from mediation.rooms.api import RoomDesign, RoomSetup
from mediation.scenarios import Scenario, bundled_scenarios
from parley.documents import DocumentError
from parley.llm.models import LanguageModel
from parley.people.scopes import visible_to
from studies.lobby.options import ROOM, MeetingOptions
from studies.models import Step

MODEL_FIELDS = ("mediator_model", "party_model", "judge_model")


def _with_bundled_scenario(setup: Any) -> Any:
    """A file may name a bundled scenario instead of holding it."""
    slug = setup.get("scenario") if isinstance(setup, dict) else None
    if isinstance(slug, str) and not slug.startswith("{"):
        if slug not in bundled_scenarios():
            raise ValueError(f'"{slug[:60]}" is no bundled scenario. Use: {", ".join(bundled_scenarios())}')
        return setup | {"scenario": bundled_scenarios()[slug]}
    return setup


class RoomOptions(MeetingOptions):
    design_name: str = Field(default="Room", min_length=1, max_length=100)
    room: Annotated[RoomSetup, BeforeValidator(_with_bundled_scenario)]


def designs_for(user: User | None) -> QuerySet[RoomDesign]:
    """The user's, those that came with the site, and those that a collaborator has put in their studies."""
    if user is None:
        return RoomDesign.objects.filter(owner=None)
    steps = Step.objects.filter(Q(study__owner=user) | Q(study__collaborators=user), kind=ROOM)
    in_use = [options["design"] for options in steps.values_list("options", flat=True)]
    others = RoomDesign.objects.filter(Q(owner=None) | Q(pk__in=in_use))
    return others | visible_to(user, RoomDesign.objects.all())


def freeze_room(options: dict[str, Any]) -> dict[str, Any]:
    design = RoomDesign.objects.filter(pk=options["design"]).first()
    if design is None:
        raise DocumentError("The design of one of its rooms was deleted. Choose another in that step.")
    return _shared(options) | {"design_name": design.name, "room": design.freeze()}


def thaw_room(options: dict[str, Any], user: User | None) -> dict[str, Any]:
    """A design that is the same is used again."""
    frozen = RoomOptions(**options)
    setup, named = frozen.room, designs_for(user).filter(name=frozen.design_name)
    design = next((each for each in named if each.freeze() == setup), None)
    return _shared(options) | {"design": (design or _new_design(frozen.design_name, setup, user)).pk}


def _shared(options: dict[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in MeetingOptions.model_fields}


def _new_design(name: str, setup: RoomSetup, user: User | None) -> RoomDesign:
    fields = setup.model_dump(
        exclude={"version", "scenario", "duration_seconds", "prompts", "draw", *MODEL_FIELDS}
    )
    setup.check_pool()
    for field in MODEL_FIELDS:
        model = getattr(setup, field)
        fields[field] = model and LanguageModel.objects.get(name=model.name)
    design = RoomDesign(
        owner=user,
        name=name,
        scenario=_stored(setup.scenario, user),
        minutes=int(setup.duration_seconds // 60),
        **fields,
    )
    try:
        design.full_clean()
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise DocumentError(f'the room "{name}", {field}: {messages[0]}') from None
    kept = design.freeze()
    for field in RoomSetup.model_fields.keys() - MODEL_FIELDS:
        if getattr(kept, field) != getattr(setup, field):
            raise DocumentError(
                f'the room "{name}" would not keep its "{field}". A room lasts whole minutes, counts in '
                "whole seconds and uses this Parley's prompts. Change that entry, or remove it."
            )
    design.save()
    return design


def _stored(scenario: Scenario, user: User | None) -> StoredScenario:
    fields = StoredScenario.fields_from(scenario)
    same = StoredScenario.objects.filter(**fields)
    found = (same.filter(is_bundled=True) | same.filter(owner=user)).first()
    return found or StoredScenario.objects.create(owner=user, **fields)
