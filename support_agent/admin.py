from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Field
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget, UnfoldAdminSelectWidget

from parley.llm.admin import test_link
from support_agent.autopilot import installed_drivers
from support_agent.capabilities import Capability
from support_agent.models import AssistantProfile, AutopilotProfile, SiteMode
from support_agent.runtime import load_agent_class
from support_agent.try_out import TryOutAdmin

CAPABILITY_LABELS = {
    Capability.CHAT: "Chat",
    Capability.TOAST: "Show toasts",
    Capability.TOOL_ENABLE: "Enable and disable tools",
    Capability.TOOL_VISIBILITY: "Show and hide tools",
    Capability.TOOL_ORDER: "Reorder tools",
    Capability.FILL_OFFER: "Fill in the offer",
    Capability.FILL_TEXT: "Fill in the message",
    Capability.SUBMIT_COUNTER: "Send counter-offers",
    Capability.ACCEPT: "Accept",
    Capability.END: "End the negotiation",
}


def checkboxes(choices: list[tuple[str, str]], **options: Any) -> forms.MultipleChoiceField:
    widget = UnfoldAdminCheckboxSelectMultipleWidget
    return forms.MultipleChoiceField(choices=choices, required=False, widget=widget, **options)


@admin.register(AssistantProfile)
class AssistantProfileAdmin(TryOutAdmin):
    menu_icon = "support_agent"
    panel_part = "assistant"
    superuser_fields = ("is_default", "agent_class")
    list_display = ("name", "answered_by", "autonomy_level", "is_default", "warning")
    readonly_fields = ("test", "try_out")
    fieldsets = [
        (None, {"fields": ["name", "is_default", "engine", "model", "test", "try_out"]}),
        (
            "The grant",
            {
                "description": "A participant can narrow this, and never widen it. What you take away "
                "is taken at once from running sessions and published studies, which are flagged. "
                "Every other edit reaches only new playground sessions and new study versions.",
                "fields": ["autonomy", "capabilities", "guard_reserved_value"],
            },
        ),
        ("Unprompted", {"fields": ["on_negotiation_started", "on_action_requested", "warn_below_reserved"]}),
        (
            "For a language model",
            {"fields": ["system_prompt", "temperature", "max_tokens", "max_tool_iterations", "agent_class"]},
        ),
    ]

    def formfield_for_dbfield(self, db_field: Field[Any, Any], request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "capabilities":
            choices = [(str(capability), label) for capability, label in CAPABILITY_LABELS.items()]
            return checkboxes(choices, initial=db_field.get_default())
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def answered_by(self, profile: AssistantProfile) -> str:
        return str(profile.model or "The rule-based coach")

    @admin.display(description="autonomy")
    def autonomy_level(self, profile: AssistantProfile) -> str:
        return profile.autonomy

    def warning(self, profile: AssistantProfile) -> str:
        return format_html('<span class="parley-error">{}</span>', " ".join(problems_of(profile)))

    def test(self, profile: AssistantProfile) -> str:
        return test_link(profile.model) if profile.model else "Choose a model and save, to test it."

    def render_change_form(
        self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        for problem in problems_of(kwargs["obj"]) if kwargs.get("obj") else []:
            messages.warning(request, problem)
        return super().render_change_form(request, context, *args, **kwargs)


def problems_of(profile: AssistantProfile) -> list[str]:
    problems = []
    if problem := load_agent_class(profile.agent_class)[1]:
        problems.append(f"{problem} The built-in agent stands in, and each such session is flagged.")
    if profile.model and profile.model.key_is_missing:
        problems.append(f"{profile.model.api_key_env} is not set. Put the key in .env, and restart.")
    return problems


@admin.register(AutopilotProfile)
class AutopilotProfileAdmin(TryOutAdmin):
    menu_icon = "flight"
    list_display = ("name", "allowed", "driver", "step_delay", "is_default")
    fields = (
        "name",
        "is_default",
        "allowed",
        "driver",
        "agent",
        "allowed_drivers",
        "step_delay",
        "end_in_practice",
        "try_out",
    )
    readonly_fields = ("try_out",)
    panel_part = "autopilot"

    def formfield_for_dbfield(self, db_field: Field[Any, Any], request: HttpRequest, **kwargs: Any) -> Any:
        drivers = [(name, name) for name in installed_drivers()]
        if db_field.name == "driver":
            return forms.ChoiceField(
                choices=drivers, widget=UnfoldAdminSelectWidget, help_text="Fixed in a study."
            )
        if db_field.name == "allowed_drivers":
            return checkboxes(
                drivers, help_text="What the playground offers. With none ticked, it offers all."
            )
        return super().formfield_for_dbfield(db_field, request, **kwargs)


@admin.register(SiteMode)
class SiteModeAdmin(ModelAdmin):
    menu_icon = "toggle_on"
    fields = ("setting", "in_force")
    readonly_fields = ("in_force",)
    radio_fields = {"setting": admin.VERTICAL}

    def in_force(self, mode: SiteMode) -> str:
        if not mode.override:
            return f"{mode.setting}, as set here."
        return f"{mode.override}, from --support-agent or PARLEY_SUPPORT_AGENT, which beat this setting."

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:support_agent_sitemode_change", 1)
