"""Admin bases that keep each researcher to their own rows."""

from typing import Any

from django.db.models import ForeignKey, Q, QuerySet
from django.http import HttpRequest
from unfold.admin import ModelAdmin

from parley.people.models import Owned
from parley.people.scopes import visible_to


class OwnedAdmin(ModelAdmin):
    """Lists what the user may see, and makes them the owner of what they add.

    Rows that match `offered_to_all` (bundled scenarios, a default profile) are visible to every
    researcher, but only their owner or a superuser changes them.
    """

    researchers_may: tuple[str, ...] = ("view", "add", "change", "delete")
    offered_to_all: Q | None = None
    exclude: tuple[str, ...] = ("owner", "scope")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        rows = super().get_queryset(request)
        own = visible_to(request.user, rows)
        return own if self.offered_to_all is None else own | rows.filter(self.offered_to_all)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request, obj) and self._is_own(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request, obj) and self._is_own(request, obj)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if not change:
            obj.owner_id = request.user.pk
        super().save_model(request, obj, form, change)

    def formfield_for_foreignkey(
        self, db_field: ForeignKey[Any, Any], request: HttpRequest, **kwargs: Any
    ) -> Any:
        self._narrow_choices(db_field.related_model, request, kwargs)
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        self._narrow_choices(db_field.related_model, request, kwargs)
        return super().formfield_for_manytomany(db_field, request, **kwargs)

    def _narrow_choices(self, model: Any, request: HttpRequest, options: dict[str, Any]) -> None:
        if issubclass(model, Owned) and self.admin_site.is_registered(model):
            options.setdefault("queryset", self.admin_site.get_model_admin(model).get_queryset(request))

    def _is_own(self, request: HttpRequest, obj: Any) -> bool:
        return obj is None or visible_to(request.user, self.model.objects.filter(pk=obj.pk)).exists()


class RecordAdmin(OwnedAdmin):
    """For what Parley records, which nobody edits."""

    researchers_may: tuple[str, ...] = ("view",)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ProfileAdmin(OwnedAdmin):
    """The default profile serves the whole site, so only a superuser chooses it."""

    offered_to_all = Q(owner=None) | Q(is_default=True)
    superuser_fields: tuple[str, ...] = ("is_default",)
    search_fields = ("name",)
    save_as = True

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        locked = () if request.user.is_superuser else self.superuser_fields
        return (*super().get_readonly_fields(request, obj), *locked)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request, obj) and not (obj and obj.is_default)
