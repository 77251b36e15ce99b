"""The admin's side menu: every model that the user may see, grouped by app."""

from typing import Any

from django.apps import apps
from django.contrib import admin
from django.http import HttpRequest

FIRST_APPS = ["studies", "prolific", "negotiation", "support_agent", "mediation", "odrl", "llm"]


def navigation(request: HttpRequest) -> list[dict[str, Any]]:
    """A ModelAdmin may set `menu_icon` to the name of a Material symbol."""
    position = {label: index for index, label in enumerate(FIRST_APPS)}
    listed = sorted(admin.site.get_app_list(request), key=lambda app: position.get(app["app_label"], 99))
    return [
        {"title": app["name"], "items": [_item(app["app_label"], model) for model in app["models"]]}
        for app in listed
    ]


def _item(app_label: str, model: dict[str, Any]) -> dict[str, Any]:
    model_admin = admin.site.get_model_admin(apps.get_model(app_label, model["object_name"]))
    icon = getattr(model_admin, "menu_icon", "table_rows")
    return {"title": model["name"], "link": model["admin_url"], "icon": icon}
