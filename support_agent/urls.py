from django.urls import path

from support_agent import views

urlpatterns = [
    path("desk/<uuid:session_id>/assistant/chat/", views.chat, name="assistant-chat"),
    path("desk/<uuid:session_id>/assistant/stop/", views.stop, name="assistant-stop"),
    path("desk/<uuid:session_id>/assistant/undo/", views.undo, name="assistant-undo"),
    path("desk/<uuid:session_id>/assistant/preferences/", views.preferences, name="assistant-preferences"),
    path("desk/<uuid:session_id>/assistant/confirmation/", views.confirmation, name="assistant-confirmation"),
    path("desk/<uuid:session_id>/autopilot/", views.autopilot, name="autopilot"),
]
