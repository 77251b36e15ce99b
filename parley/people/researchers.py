"""The group that holds a researcher's permissions."""

from typing import Any

from django.apps import AppConfig
from django.contrib import admin
from django.contrib.auth.models import Group, Permission, User
from django.core.management import CommandError

GROUP_NAME = "Researchers"


def grant_app_to_researchers(sender: AppConfig, **_: Any) -> None:
    """Give the group what each of the app's ModelAdmins lists in `researchers_may`."""
    for model in sender.get_models():
        if not admin.site.is_registered(model):
            continue
        verbs = getattr(admin.site.get_model_admin(model), "researchers_may", ())
        codenames = [f"{verb}_{model._meta.model_name}" for verb in verbs]
        if codenames:
            group, _created = Group.objects.get_or_create(name=GROUP_NAME)
            group.permissions.add(
                *Permission.objects.filter(content_type__app_label=sender.label, codename__in=codenames)
            )


def researcher_named(username: str) -> User:
    """For a command's --owner."""
    if (user := User.objects.filter(username=username, is_staff=True, is_active=True).first()) is None:
        raise CommandError(
            f'There is no researcher "{username}". A researcher is an active user with staff status.'
        )
    return user
