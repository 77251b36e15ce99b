from django.apps import AppConfig


class ProlificConfig(AppConfig):
    name = "studies.prolific"
    label = "prolific"

    def ready(self) -> None:
        from studies.prolific.actions.earnings import record_bonus
        from studies.prolific.actions.entering import forget_ids
        from studies.signals import participant_erasing, participant_left

        participant_left.connect(record_bonus)
        participant_erasing.connect(forget_ids)
