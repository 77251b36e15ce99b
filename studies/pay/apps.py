from django.apps import AppConfig


class PayConfig(AppConfig):
    name = "studies.pay"

    def ready(self) -> None:
        from studies.pay.actions import forget_breakdown, record_bonus
        from studies.signals import participant_erasing, participant_left

        participant_left.connect(record_bonus)
        participant_erasing.connect(forget_breakdown)
