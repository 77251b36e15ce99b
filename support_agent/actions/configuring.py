"""The default profiles and the site-wide mode: their first values, and moving them in and out as JSON."""

import os
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import CommandError
from django.db import transaction

from negotiation.bundling import PLAYGROUND_BUDGET, PLAYGROUND_SCOPE
from parley.documents import DocumentError, parse
from parley.llm.models import Budget, LanguageModel
from support_agent.autopilot import installed_drivers
from support_agent.capabilities import Capability
from support_agent.models import AssistantProfile, AutopilotProfile, SiteMode
from support_agent.settings import AssistantSettings, AutopilotSettings, Document, settings_of

MODE_VARIABLES = ("PARLEY_SUPPORT_AGENT", "HANI_SUPPORT_AGENT")
ENDPOINT_FIELDS = ("provider", "model", "api_key_env", "api_base")
PLAIN_FIELDS = {"temperature", "max_tokens", "max_tool_iterations", "autonomy", "system_prompt"}


def load_defaults() -> None:
    SiteMode.objects.get_or_create(pk=1)
    for model, name in ((AssistantProfile, "Rule-based coach"), (AutopilotProfile, "Autopilot")):
        if not model.objects.exists():
            model.objects.create(name=name, is_default=True)


def note_mode_override(**_: Any) -> None:
    """Store what this web process was started with, so that workers see it too."""
    variable = next((name for name in MODE_VARIABLES if os.environ.get(name, "").strip()), "")
    mode = os.environ.get(variable, "").strip().lower()
    if variable and mode not in SiteMode.Mode.values:
        raise CommandError(f'{variable} is "{mode}". Set it to on, off or auto.')
    SiteMode.objects.update_or_create(pk=1, defaults={"override": mode})


@transaction.atomic
def give_to_playground(model: LanguageModel, **_: Any) -> str:
    """A profile of its own becomes the default, so that studies which use the present one do not change."""
    profile = AssistantProfile.objects.filter(is_default=True).first() or AssistantProfile()
    profile.pk, profile.name, profile.is_default = None, model.name, True
    profile.engine, profile.model = AssistantProfile.Engine.MODEL, model
    profile.save()
    budget = Budget.objects.get_or_create(scope=PLAYGROUND_SCOPE)[0]
    if budget.max_tokens is None:
        budget.max_tokens = budget.used_tokens + PLAYGROUND_BUDGET["max_tokens"]
        budget.save(update_fields=["max_tokens"])
    return f"The playground's assistant now uses it, under a cap of {budget.max_tokens:,} tokens."


def export_assistant() -> dict[str, Any]:
    profile = AssistantProfile.objects.filter(is_default=True).first() or AssistantProfile(pk=0)
    mode = SiteMode.objects.get_or_create(pk=1)[0].setting
    return {"format_version": 1, "mode": mode, **settings_of(profile.freeze())}


def export_autopilot() -> dict[str, Any]:
    profile = AutopilotProfile.objects.filter(is_default=True).first() or AutopilotProfile(allowed=False)
    settings = profile.freeze().model_dump(mode="json", include=set(AutopilotSettings.model_fields))
    return {"format_version": 1, **settings}


@transaction.atomic
def import_settings(document: Any, name: str) -> AssistantProfile | AutopilotProfile:
    """Read either file into its default profile, whole or not at all. Raises `DocumentError`."""
    if not isinstance(document, dict) or not document.keys() - Document.model_fields.keys():
        raise DocumentError(f"{name}: it holds no settings. It should be one JSON object.")
    is_autopilot = document.keys() & (AutopilotSettings.model_fields.keys() - Document.model_fields.keys())
    try:
        if is_autopilot:
            return _import_autopilot(parse(AutopilotSettings, document, name))
        return _import_assistant(parse(AssistantSettings, document, name))
    except ValidationError as error:
        problems = (f"{field}: {' '.join(messages)}" for field, messages in error.message_dict.items())
        raise DocumentError(f"{name}: {' '.join(problems)}") from None


def _import_assistant(settings: AssistantSettings) -> AssistantProfile:
    profile = AssistantProfile.objects.get_or_create(is_default=True, defaults={"name": "Imported"})[0]
    given = settings.model_dump(mode="json", exclude_unset=True)
    for field, value in (
        {key: given[key] for key in PLAIN_FIELDS & given.keys()} | settings.proactive
    ).items():
        setattr(profile, field, value)
    if "agent_class" in given:
        profile.agent_class = settings.agent_class or ""
    profile.capabilities = [
        str(c) for c in Capability if settings.capabilities.get(c, c in profile.capabilities)
    ]
    if given.keys() & set(ENDPOINT_FIELDS):
        profile.model = _language_model(profile.model, given)
        was_coach = profile.engine == AssistantProfile.Engine.COACH
        profile.engine = AssistantProfile.Engine.MODEL if profile.model else AssistantProfile.Engine.COACH
        if was_coach and profile.model:
            profile.name = "Imported"
    profile.full_clean()
    profile.save()
    if settings.mode or settings.enabled is not None:
        mode = settings.mode or ("on" if settings.enabled else "off")
        SiteMode.objects.update_or_create(pk=1, defaults={"setting": mode})
    return profile


def _language_model(present: LanguageModel | None, given: dict[str, Any]) -> LanguageModel | None:
    """Other profiles may use the present model, so a changed one is another row."""
    fields = {key: given.get(key, getattr(present, key, "")) or "" for key in ENDPOINT_FIELDS}
    if not fields["model"] and ("model" in given or not any(fields.values())):
        return None
    fields["provider"] = fields["provider"].lower() or "openai"
    if same := LanguageModel.objects.filter(**fields).first():
        return same
    name = f"{fields['provider']}/{fields['model']}"[:90]
    namesakes = LanguageModel.objects.filter(name__startswith=name).count()
    model = LanguageModel(name=f"{name} ({namesakes + 1})" if namesakes else name, **fields)
    model.full_clean()
    model.save()
    return model


def _import_autopilot(settings: AutopilotSettings) -> AutopilotProfile:
    profile = AutopilotProfile.objects.get_or_create(is_default=True, defaults={"name": "Imported"})[0]
    given = settings.model_dump(exclude_unset=True, exclude={"format_version"})
    if "driver" in given:
        given["driver"] = _driver(settings.driver, "driver")
    if "allowed_drivers" in given:
        given["allowed_drivers"] = [
            _driver(name, "allowed_drivers") for name in settings.allowed_drivers or []
        ]
    for field, value in given.items():
        setattr(profile, field, value)
    profile.full_clean()
    profile.save()
    return profile


def _driver(name: str, field: str) -> str:
    """HANI names a driver by its NegMAS class, such as BoulwareTBNegotiator."""
    wanted = name.rpartition(".")[2].casefold().removesuffix("negotiator").removesuffix("tb")
    for driver in installed_drivers():
        if driver.casefold() == wanted:
            return driver
    raise ValidationError({field: f'"{name}" is not a driver. Use one of: {", ".join(installed_drivers())}.'})
