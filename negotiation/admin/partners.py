from typing import Any

from django.contrib import admin
from django.db.models import Q
from django.http import HttpRequest

from negotiation.admin.script_fields import LinesField, OffersField
from negotiation.models import Agent, OfferGenerator, Partner
from parley.people.owned_admin import OwnedAdmin, ProfileAdmin
from parley.people.token_admin import TokenAdmin

SCRIPT_NOTE = (
    'With the strategy "A script", it makes these offers and then repeats the last. '
    "Any other strategy takes over after them, and never asks for more than the last."
)


@admin.register(Partner)
class PartnerAdmin(OwnedAdmin):
    menu_icon = "smart_toy"
    offered_to_all = Q(owner=None)
    list_display = ("name", "strategy", "talks", "model", "delay", "in_playground")
    search_fields = ("name",)
    save_as = True
    fieldsets = [
        (None, {"fields": ["name", "strategy", "agent", "talks", "in_playground"]}),
        ("Its pace", {"fields": ["delay", "delay_spread", "typing_speed"]}),
        (
            "A script",
            {"description": SCRIPT_NOTE, "fields": ["offers", "messages", "accepts", "accepts_from"]},
        ),
        ("For a language model", {"fields": [("model", "temperature"), "model_writes_words", "prompt"]}),
    ]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "offers":
            return OffersField(
                help_text="The issues' names, and then a line for each offer, with semicolons between."
            )
        if db_field.name == "messages":
            return LinesField(help_text="A line for each of its offers. An empty line says nothing.")
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        # It would come back at the next start. It can be taken out of the playground instead.
        return super().has_delete_permission(request, obj) and not (obj and obj.bundled_as)


@admin.register(Agent)
class AgentAdmin(TokenAdmin):
    menu_icon = "lan"
    researchers_may = ("view", "add", "change")
    list_display = ("name", "owner", "has_token", "online", "seen_at")

    @admin.display(boolean=True)
    def online(self, agent: Agent) -> bool:
        return agent.is_online

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return ("name",) if obj else ()

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(OfferGenerator)
class OfferGeneratorAdmin(ProfileAdmin):
    menu_icon = "auto_awesome"
    list_display = ("name", "model", "is_default")
    fields = ("name", "is_default", ("model", "temperature"), "prompt")
