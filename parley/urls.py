from django.conf import settings
from django.contrib import admin
from django.urls import URLPattern, URLResolver, include, path
from django.views.decorators.cache import cache_control
from django.views.generic import RedirectView
from django.views.i18n import JavaScriptCatalog

from parley.api.site import api
from parley.health.metrics import metrics
from parley.health.views import healthz
from parley.live import views as live
from parley.people.shortcut import view_on_site

APPS = ["negotiation", "support_agent", "mediation", "odrl", "studies"]

# A text that an upgrade adds is in English until the browser asks again.
translations = cache_control(max_age=600)(JavaScriptCatalog.as_view(packages=["parley"]))

urlpatterns: list[URLPattern | URLResolver] = [
    path("", RedirectView.as_view(pattern_name="playground")),
    path("healthz", healthz),
    path("metrics", metrics),
    path("api/v1/", api.urls),
    path("notices/", live.notices, name="notices"),
    path("notices/read/", live.read, name="notice-read"),
    path("translations.js", translations, name="translations"),
    *(path("", include(f"{app}.urls")) for app in APPS),
    path(
        "admin/r/<path:content_type_id>/<path:object_id>/",
        admin.site.admin_view(view_on_site),
        name="view_on_site",
    ),
    # Last, because it answers for everything below it, and an app may add a page there.
    path("admin/", admin.site.urls),
]
if settings.SUB_PATH:
    # A supervisor asks each process directly, and need not know the public address.
    urlpatterns = [path(f"{settings.SUB_PATH[1:]}/", include(urlpatterns)), path("healthz", healthz)]
