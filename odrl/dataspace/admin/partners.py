from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest
from django.utils.html import format_html
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldBooleanWidget

from odrl.dataspace.actions.partners import give_new_token
from odrl.dataspace.models import Partner


class PartnerForm(forms.ModelForm[Partner]):
    replaces_token = forms.BooleanField(
        label="Make a new token",
        required=False,
        widget=UnfoldBooleanWidget,
        help_text="Its present one stops working.",
    )


@admin.register(Partner)
class PartnerAdmin(ModelAdmin):
    """For superusers: a partner's address gets whatever the named variable holds."""

    menu_icon = "hub"
    form = PartnerForm
    list_display = ("uid", "url", "is_active")
    search_fields = ("uid", "url")
    autocomplete_fields = ("stewards",)

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ["uid", "url", "token_variable", "stewards", "is_active", *(["replaces_token"] if obj else [])]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        """Agreements name a partner by its id."""
        return ("uid",) if obj else ()

    def save_model(self, request: HttpRequest, obj: Partner, form: Any, change: bool) -> None:
        if change and not form.cleaned_data["replaces_token"]:
            obj.save()
            return
        text = 'Give {} this token. It is shown only now: <code class="parley-words">{}</code>'
        messages.warning(request, format_html(text, obj, give_new_token(obj)))
