import json
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from unfold.admin import ModelAdmin

from parley.llm.check_admin import ModelCheckAdmin
from parley.llm.check_report import last_check
from parley.llm.jobs import TESTING, request_test
from parley.llm.models import Budget, LanguageModel, LLMCall, ModelCheck
from parley.people.owned_admin import OwnedAdmin, RecordAdmin


def test_link(model: LanguageModel) -> str:
    url = reverse("admin:llm_languagemodel_test", args=[model.pk])
    result = model.last_test or "Not tested yet."
    return format_html('{} <a class="parley-button" href="{}">Test the model</a>', result, url)


def check_link(model: LanguageModel) -> str:
    url = reverse("admin:llm_modelcheck_add", query={"language_model": model.pk})
    result = last_check(model.freeze()) or "Not checked yet."
    return format_html('{} <a class="parley-button" href="{}">Check the model</a>', result, url)


@admin.register(LanguageModel)
class LanguageModelAdmin(ModelAdmin):
    menu_icon = "neurology"
    researchers_may = ("view",)
    list_display = ("name", "provider", "model", "key", "price_used", "last_test")
    readonly_fields = ("price_used", "test", "last_check")
    search_fields = ("name",)
    fieldsets = [
        (None, {"fields": ["name", ("provider", "model"), "api_key_env", "api_base", "test", "last_check"]}),
        ("Patience", {"fields": [("timeout", "retries"), "fallback"]}),
        (
            "Limits",
            {
                "description": "For all workers, and for running studies too. Further calls wait.",
                "fields": [("max_in_flight", "max_per_minute")],
            },
        ),
        (
            "Price",
            {
                "description": "US dollars for a million tokens. Leave both empty for litellm's list price, "
                "and enter 0 for a model that you run yourself.",
                "fields": [("input_price", "output_price"), "price_used"],
            },
        ),
        (
            "How it answers",
            {
                "fields": [
                    ("reasoning_effort", "reasoning_tokens"),
                    ("context_tokens", "prompt_version"),
                    ("calls_tools", "streams"),
                ]
            },
        ),
        ("For Azure", {"fields": [("api_version", "base_model")]}),
    ]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        """A new model starts with the settings that suit most, and the test then says what to change."""
        return [fieldset for fieldset in self.fieldsets if obj or fieldset[0] != "How it answers"]

    # A model says where a key is sent, so no permission short of a superuser's is enough.
    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser

    def key(self, model: LanguageModel) -> str:
        if not model.api_key_env:
            return "None named"
        return f"{model.api_key_env} is {'not set' if model.key_is_missing else 'set'}"

    def price_used(self, model: LanguageModel) -> str:
        price = model.price
        return f"${float(price.input):g} in, ${float(price.output):g} out" if price else "Unknown"

    def test(self, model: LanguageModel) -> str:
        return test_link(model) if model.pk else "Save the model first."

    def last_check(self, model: LanguageModel) -> str:
        return check_link(model) if model.pk else "Save the model first."

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """What uses a model protects it, whoever may delete what."""
        deleted, counts, _lacking, protected = super().get_deleted_objects(objs, request)
        return deleted, counts, set(), protected

    def save_model(self, request: HttpRequest, obj: LanguageModel, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if obj.price is None:
            messages.warning(
                request, f'"{obj}" has no known price. Until you enter one, it runs only under a token cap.'
            )
        if obj.key_is_missing:
            messages.warning(request, f"{obj.api_key_env} is not set here. Put it in .env, and restart.")

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.test_view)
        return [path("<int:pk>/test/", view, name="llm_languagemodel_test"), *super().get_urls()]

    def test_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        model = get_object_or_404(LanguageModel, pk=pk)
        if request.method == "POST":
            request_test(model, request.user.pk)
            return redirect(request.path)
        context = {**self.admin_site.each_context(request), "title": f"Test {model}", "language_model": model}
        response = TemplateResponse(request, "llm/test_model.html", {**context, "opts": self.opts})
        if model.last_test == TESTING:
            response["Refresh"] = "1"
        return response


admin.site.register(ModelCheck, ModelCheckAdmin)


@admin.register(Budget)
class BudgetAdmin(OwnedAdmin):
    menu_icon = "savings"
    # A scope is free text, so a researcher who could add a budget could cap someone else's study.
    researchers_may = ("view",)
    list_display = ("__str__", "used_cost", "max_cost", "used_tokens", "max_tokens")
    fields = ("scope", ("max_cost", "max_tokens"), ("used_cost", "used_tokens"))
    exclude = ()
    search_fields = ("scope",)

    def get_readonly_fields(self, request: HttpRequest, obj: Budget | None = None) -> tuple[str, ...]:
        return ("used_cost", "used_tokens", *(("scope",) if obj else ()))

    def save_model(self, request: HttpRequest, obj: Budget, form: Any, change: bool) -> None:
        # Saving the whole row would undo what calls have used since it was read.
        obj.save(update_fields=["max_cost", "max_tokens"] if change else None)


@admin.register(LLMCall)
class LLMCallAdmin(RecordAdmin):
    menu_icon = "receipt_long"
    list_display = ("created_at", "purpose", "model_name", "status", "tokens", "cost", "latency_ms", "scope")
    list_filter = ("status", "purpose")
    search_fields = ("scope",)
    fields = (
        ("created_at", "purpose", "scope"),
        ("model_name", "litellm_model", "status"),
        ("tokens", "cost", "latency_ms"),
        ("first_word_ms", "is_fallback", "dropped"),
        "error",
        "what_was_sent",
        "what_came_back",
    )

    def tokens(self, call: LLMCall) -> str:
        return f"{call.prompt_tokens:,} + {call.completion_tokens:,}"

    def what_was_sent(self, call: LLMCall) -> str:
        return _as_block(call.sent)

    def what_came_back(self, call: LLMCall) -> str:
        return _as_block(call.reply)


def _as_block(document: Any) -> str:
    return format_html(
        '<pre class="parley-block">{}</pre>', json.dumps(document, indent=2, ensure_ascii=False)
    )
