from django.db import models

from studies.design.fields import column_for
from studies.design.treatment import Treatment


class RoundSettings(models.Model):
    """The columns of a `Treatment`. A study uses them all; a step or a level only those that it changes."""

    class Meta:
        abstract = True


for name, setting in Treatment.model_fields.items():
    column_for(name, setting).contribute_to_class(RoundSettings, name)
