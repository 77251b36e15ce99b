from typing import Any

from django.core.exceptions import ValidationError
from django.db import models, transaction

from parley.people.models import Owned


class Profile(Owned):
    """Named settings, of which at most one is the default that the playground uses."""

    name = models.CharField(max_length=100)
    is_default = models.BooleanField("default", default=False, help_text="The playground uses the default.")

    class Meta:
        abstract = True
        ordering = ["-is_default", "name"]
        constraints = [
            models.UniqueConstraint(
                fields=["is_default"], condition=models.Q(is_default=True), name="one_default_%(class)s"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @transaction.atomic
    def save(self, *args: Any, **kwargs: Any) -> None:
        if self.is_default:
            type(self)._default_manager.filter(is_default=True).exclude(pk=self.pk).update(is_default=False)
        super().save(*args, **kwargs)

    def clean(self) -> None:
        if not self.is_default and type(self)._default_manager.filter(pk=self.pk, is_default=True).exists():
            raise ValidationError(
                {"is_default": "The playground needs a default. Make another one the default instead."}
            )

    def validate_constraints(self, exclude: Any = None) -> None:
        # Saving a new default retires the old one, so a form may ask for it.
        super().validate_constraints({*(exclude or ()), "is_default"})
