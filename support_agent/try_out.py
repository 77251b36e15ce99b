"""Playing a round with a profile that is not the playground's default."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from unfold.widgets import UnfoldAdminSelectWidget

from negotiation.actions.sessions import start_session
from negotiation.bundling import PLAYGROUND_SCOPE
from negotiation.views.playground import PlaygroundForm
from parley.commands import Refused
from parley.documents import DocumentError
from parley.people.guests import ensure_guest, remember_guest
from parley.people.models import Ownership
from parley.people.owned_admin import ProfileAdmin
from support_agent.specs import PANEL_KEY


class TryOutAdmin(ProfileAdmin):
    # The field of `PanelSetup` that these profiles freeze into.
    panel_part: str

    def try_out(self, profile: Any) -> str:
        if not profile.pk:
            return "Save the profile first."
        url = reverse(f"admin:{self._url_name}", args=[profile.pk])
        return format_html('<a class="parley-button" href="{}">Play a round with it</a>', url)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.try_out_view)
        return [path("<int:pk>/try/", view, name=self._url_name), *super().get_urls()]

    def try_out_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        profile, form = get_object_or_404(self.get_queryset(request), pk=pk), PlaygroundForm(request)
        for name in ("scenario", "partner"):
            field = form.fields[name]
            field.widget = UnfoldAdminSelectWidget(choices=field.choices)  # type: ignore[attr-defined]
        if form.is_valid():
            try:
                return self._start(request, form, profile)
            except (Refused, DocumentError) as refusal:
                form.add_error(None, str(refusal))
        context = {**self.admin_site.each_context(request), "title": f"Try {profile}", "opts": self.opts}
        return TemplateResponse(request, "support_agent/try_out.html", {**context, "form": form})

    def _start(self, request: HttpRequest, form: PlaygroundForm, profile: Any) -> HttpResponse:
        setup, role, guest = form.setup(), int(form.cleaned_data["role"]), ensure_guest(request)
        setup.seats[role].panels[PANEL_KEY][self.panel_part] = profile.freeze().model_dump(mode="json")
        response = redirect(start_session(setup, {role: guest}, Ownership(request.user.pk, PLAYGROUND_SCOPE)))
        remember_guest(response, guest)
        return response

    @property
    def _url_name(self) -> str:
        return f"support_agent_{self.opts.model_name}_try"
