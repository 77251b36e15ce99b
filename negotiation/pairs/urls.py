from django.urls import path

from negotiation.pairs import views

urlpatterns = [
    path("play/invite/", views.invite, name="invite"),
    path("play/invite/<uuid:invitation_id>/", views.invitation, name="invitation"),
    path("play/invite/<uuid:invitation_id>/state/", views.invitation_state, name="invitation-state"),
    path("desk/<uuid:session_id>/here/", views.here, name="desk-here"),
]
