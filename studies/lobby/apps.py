from django.apps import AppConfig


class LobbyConfig(AppConfig):
    name = "studies.lobby"

    def ready(self) -> None:
        from mediation.rooms.api import researcher_acted, seat_lost
        from negotiation.pairs.absence import seat_given_up
        from studies.lobby import departures, room_acts
        from studies.signals import participant_erasing, participant_left

        participant_left.connect(departures.leave_groups)
        participant_erasing.connect(departures.erase_from_groups)
        seat_given_up.connect(departures.follow_lost_desk_seat)
        seat_lost.connect(departures.follow_lost_room_seat)
        researcher_acted.connect(room_acts.log_room_act)
