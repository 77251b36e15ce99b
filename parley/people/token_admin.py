"""The admin of a row that holds a token."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from parley.people.owned_admin import OwnedAdmin
from parley.people.tokens import TokenHolder


class TokenAdmin(OwnedAdmin):
    actions = ["renew", "revoke"]
    search_fields = ("name",)

    @admin.display(boolean=True, description="has a token")
    def has_token(self, holder: TokenHolder) -> bool:
        return bool(holder.token_hash)

    def response_add(
        self, request: HttpRequest, obj: Any, post_url_continue: str | None = None
    ) -> HttpResponse:
        return self.renew(request, self.model.objects.filter(pk=obj.pk))

    @admin.action(description="Give each a new token", permissions=["change"])
    def renew(self, request: HttpRequest, holders: QuerySet[Any]) -> HttpResponse:
        """On a page of their own, since a message would be kept in a cookie."""
        tokens = [(holder, holder.renew_token()) for holder in holders]
        context = {**self.admin_site.each_context(request), "title": "Copy the token now", "opts": self.opts}
        return TemplateResponse(request, "parley/admin/tokens.html", context | {"tokens": tokens})

    @admin.action(description="Revoke the tokens", permissions=["change"])
    def revoke(self, request: HttpRequest, holders: QuerySet[Any]) -> None:
        for holder in holders:
            holder.revoke_token()
