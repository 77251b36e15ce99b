from django.apps import AppConfig


class ArenaConfig(AppConfig):
    name = "negotiation.arena"

    def ready(self) -> None:
        from negotiation.arena.actions import note_ending
        from negotiation.signals import move_made

        move_made.connect(note_ending)
