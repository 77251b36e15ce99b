from django.urls import path

from studies.views import entry, joining, leaderboard, returning, taking_part, waiting
from studies.views.prolific import webhook

urlpatterns = [
    path("study/<slug:slug>/", entry.by_public_link, name="study"),
    path("study/<slug:slug>/link/<str:token>/", entry.by_personal_link, name="study_link"),
    path("study/<slug:slug>/again/<str:key>/", returning.by_follow_up, name="study_follow_up"),
    path("study/<slug:slug>/leaderboard/", leaderboard.leaderboard, name="study_leaderboard"),
    path("join/", joining.by_code, name="study_join"),
    path("prolific/events/<uuid:name>/", webhook, name="prolific_webhook"),
    path("take/<uuid:token>/", taking_part.page, name="study_page"),
    path("take/<uuid:token>/return/<str:key>/", returning.by_return_link, name="study_return"),
    path("take/<uuid:token>/waiting/", waiting.waiting_state, name="study_waiting"),
    path("take/<uuid:token>/draft/", taking_part.draft, name="study_draft"),
    path("take/<uuid:token>/pulse/", taking_part.pulse, name="study_pulse"),
    path("take/<uuid:token>/withdraw/", taking_part.withdrawal, name="study_withdraw"),
]
