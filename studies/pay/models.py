from django.db import models

from studies.models import Participant
from studies.pay.money import Currency


class Bonus(models.Model):
    """What a participant earned. It is fixed when they leave."""

    participant = models.OneToOneField(Participant, models.CASCADE, related_name="bonus")
    cents = models.PositiveIntegerField()
    # Empty for waiting pay in a study that names no currency.
    currency = models.CharField(max_length=3, choices=Currency, blank=True)
    # A `rule.Breakdown`. Erasure empties it.
    breakdown = models.JSONField(default=dict)
    paid_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name_plural = "bonuses"
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Bonus of {self.participant}"
