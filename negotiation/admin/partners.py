from typing import Any

from django.contrib import admin
from django.db.models import Q
from django.http import HttpRequest

from negotiation.models import OfferGenerator, Partner
from parley.people.owned_admin import OwnedAdmin, ProfileAdmin


@admin.register(Partner)
class PartnerAdmin(OwnedAdmin):
    menu_icon = "smart_toy"
    offered_to_all = Q(owner=None)
    list_display = ("name", "strategy", "talks", "model", "delay", "in_playground")
    search_fields = ("name",)
    save_as = True
    fieldsets = [
        (None, {"fields": ["name", "strategy", "talks", "delay", "in_playground"]}),
        ("For a language model", {"fields": [("model", "temperature"), "prompt"]}),
    ]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        # It would come back at the next start. It can be taken out of the playground instead.
        return super().has_delete_permission(request, obj) and not (obj and obj.bundled_as)


@admin.register(OfferGenerator)
class OfferGeneratorAdmin(ProfileAdmin):
    menu_icon = "auto_awesome"
    list_display = ("name", "model", "is_default")
    fields = ("name", "is_default", ("model", "temperature"), "prompt")
