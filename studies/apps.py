from django.apps import AppConfig

from parley.bundled import load_after_migrate


class StudiesConfig(AppConfig):
    name = "studies"

    def ready(self) -> None:
        from negotiation.signals import move_made
        from parley.backups.journal import restored
        from studies.actions.erasure import withdraw_again
        from studies.bundling import load_bundled
        from studies.lost_time import flag_lost_time

        load_after_migrate(self, load_bundled)
        move_made.connect(flag_lost_time)
        restored.connect(withdraw_again)
