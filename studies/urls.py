from django.urls import include, path

from studies.prolific.views import webhook
from studies.views import entry, taking_part

urlpatterns = [
    path("study/<slug:slug>/", entry.by_public_link, name="study"),
    path("study/<slug:slug>/link/<str:token>/", entry.by_personal_link, name="study_link"),
    path("", include("studies.lobby.urls")),
    path("prolific/events/<uuid:name>/", webhook, name="prolific_webhook"),
    path("take/<uuid:token>/", taking_part.page, name="study_page"),
    path("take/<uuid:token>/draft/", taking_part.draft, name="study_draft"),
    path("take/<uuid:token>/pulse/", taking_part.pulse, name="study_pulse"),
    path("take/<uuid:token>/withdraw/", taking_part.withdrawal, name="study_withdraw"),
]
