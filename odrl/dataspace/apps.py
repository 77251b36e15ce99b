from django.apps import AppConfig


class DataspaceConfig(AppConfig):
    name = "odrl.dataspace"

    def ready(self) -> None:
        from negotiation.signals import move_made
        from odrl.dataspace.actions.sending import note_move

        move_made.connect(note_move)
