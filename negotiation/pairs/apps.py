from django.apps import AppConfig


class PairsConfig(AppConfig):
    name = "negotiation.pairs"

    def ready(self) -> None:
        from negotiation.pairs.actions.absence import note_ending
        from negotiation.signals import move_made

        move_made.connect(note_ending)
