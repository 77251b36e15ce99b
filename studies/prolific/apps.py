from django.apps import AppConfig


class ProlificConfig(AppConfig):
    name = "studies.prolific"
    label = "prolific"

    def ready(self) -> None:
        from parley.backups.journal import restored
        from studies.prolific.actions.entering import forget_ids, name_currency
        from studies.prolific.actions.restoring import mark_paid_again
        from studies.signals import participant_erasing, participant_left

        participant_left.connect(name_currency)
        participant_erasing.connect(forget_ids)
        restored.connect(mark_paid_again)
