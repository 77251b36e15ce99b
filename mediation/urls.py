from django.urls import path

from mediation.rooms import views
from mediation.rooms.playground import play_room

app_name = "mediation"
urlpatterns = [
    path("play/room/", play_room, name="play_room"),
    path("rooms/<uuid:room_id>/", views.room_page, name="room"),
    path("rooms/<uuid:room_id>/state/", views.room_state, name="room_state"),
    path("rooms/<uuid:room_id>/say/", views.say, name="room_say"),
    path("rooms/<uuid:room_id>/table/", views.table, name="room_table"),
    path("rooms/<uuid:room_id>/vote/", views.vote, name="room_vote"),
]
