"""The admin's side menu and home page: every model that the user may see, grouped by app."""

from typing import Any

from django.apps import apps
from django.contrib import admin
from django.http import HttpRequest

# In the order of the menu. Other apps follow.
SUMMARIES = {
    "studies": "Design a study, pilot it with bots, publish it, watch it and export the results.",
    "prolific": "Connect an account, to recruit, approve and pay from a study's Prolific tab.",
    "negotiation": "What two sides negotiate, the agents that people face, and every round played.",
    "arena": "Play agents against each other, and rank them.",
    "support_agent": "Who advises a participant, and how much it may do for them.",
    "mediation": "Compare mediators in simulation, and in live rooms with people.",
    "odrl": "Play strategies against each other on data-sharing policies.",
    "dataspace": "Offer and request datasets, and negotiate their contracts with other connectors.",
    "llm": "The models on offer, what they may spend, and every call made.",
    "people": "Tokens with which a notebook reads your studies.",
    "auth": "A researcher is a user with staff status, in the group Researchers.",
    "jobs": "Background work that is waiting, running or has failed.",
}


def navigation(request: HttpRequest) -> list[dict[str, Any]]:
    """A ModelAdmin may set `menu_icon` to the name of a Material symbol."""
    position = {label: index for index, label in enumerate(SUMMARIES)}
    listed = sorted(admin.site.get_app_list(request), key=lambda app: position.get(app["app_label"], 99))
    return [
        {
            "title": app["name"],
            "summary": SUMMARIES.get(app["app_label"], ""),
            "items": [_item(app["app_label"], model) for model in app["models"]],
        }
        for app in listed
    ]


def home(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    return {**context, "title": "Home", "sections": navigation(request)}


def _item(app_label: str, model: dict[str, Any]) -> dict[str, Any]:
    model_admin = admin.site.get_model_admin(apps.get_model(app_label, model["object_name"]))
    icon = getattr(model_admin, "menu_icon", "table_rows")
    return {"title": model["name"], "link": model["admin_url"], "icon": icon}
