"""Only a superuser sets up an account, since it says whose token is used and by whom."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget as Checkboxes

from studies.prolific.actions.recruiting import connect_webhooks
from studies.prolific.client import ProlificError
from studies.prolific.models import Account
from studies.views.addresses import public_url

ID_HELP = {
    "workspace_id": "Open the workspace on Prolific, and copy its id from the address bar.",
    "project_id": "Likewise, for a project in that workspace. Drafts are made in it.",
}


@admin.register(Account)
class AccountAdmin(ModelAdmin):
    menu_icon = "payments"
    list_display = ("name", "token_variable", "currency", "has_webhooks")
    actions = ("test_token", "receive_webhooks")

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser

    has_add_permission = has_change_permission = has_delete_permission = has_view_permission

    def get_readonly_fields(self, request: HttpRequest, obj: Account | None = None) -> list[str]:
        return ["workspace_id", "currency"] if obj and obj.recruitments.exists() else []

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "researchers":
            staff = User.objects.filter(is_staff=True).order_by("username")
            return db_field.formfield(queryset=staff, widget=Checkboxes)
        if db_field.name in ID_HELP:
            kwargs["help_text"] = ID_HELP[db_field.name]
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    @admin.display(boolean=True, description="Webhooks")
    def has_webhooks(self, account: Account) -> bool:
        return bool(account.webhook_secret) and not account.has_lost_webhooks

    @admin.action(description="Test the token")
    def test_token(self, request: HttpRequest, accounts: QuerySet[Account]) -> None:
        for account in accounts:
            try:
                account.client().check_token()
                messages.success(request, f"{account}: Prolific accepts the token.")
            except ProlificError as error:
                messages.error(request, f"{account}: {error}")

    @admin.action(description="Receive webhooks")
    def receive_webhooks(self, request: HttpRequest, accounts: QuerySet[Account]) -> None:
        for account in accounts:
            url = public_url(request, reverse("prolific_webhook", args=[account.webhook_name]))
            try:
                connect_webhooks(account, url)
                messages.success(request, f"{account}: Prolific now reports each change of a submission.")
            except ProlificError as error:
                messages.error(request, f"{account}: {error}")
