from django.apps import AppConfig


class LobbyConfig(AppConfig):
    name = "studies.lobby"

    def ready(self) -> None:
        from mediation.rooms.api import researcher_acted
        from parley.live.actions import seat_vacated
        from studies.lobby.actions import departures, room_acts
        from studies.signals import participant_erasing, participant_left, participant_moving

        participant_left.connect(departures.leave_groups)
        participant_erasing.connect(departures.erase_from_groups)
        participant_moving.connect(departures.lock_for_moving)
        seat_vacated.connect(departures.follow_vacated_seat)
        researcher_acted.connect(room_acts.log_room_act)
