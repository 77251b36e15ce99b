from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView
from django.views.i18n import JavaScriptCatalog

from parley.people.shortcut import view_on_site
from parley.views import healthz

APPS = ["negotiation", "support_agent", "mediation", "odrl", "studies"]

urlpatterns = [
    path("", RedirectView.as_view(url="/play/")),
    path("healthz", healthz),
    path("translations.js", JavaScriptCatalog.as_view(packages=["parley"]), name="translations"),
    *(path("", include(f"{app}.urls")) for app in APPS),
    path(
        "admin/r/<path:content_type_id>/<path:object_id>/",
        admin.site.admin_view(view_on_site),
        name="view_on_site",
    ),
    # Last, because it answers for everything below it, and an app may add a page there.
    path("admin/", admin.site.urls),
]
