from django.db import models


class Submission(models.Model):
    """A form that has just been sent. `key` is a keyed hash of all that it held."""

    key = models.CharField(max_length=64, primary_key=True)
    # Where its answer led. Empty while it is being carried out.
    location = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.key
