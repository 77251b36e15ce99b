from django.db import models


class Heartbeat(models.Model):
    """When a background process last showed that it is alive."""

    # "sweeper", "web", or a worker's host and process id.
    name = models.CharField(max_length=300, primary_key=True)
    seen_at = models.DateTimeField()
    queues = models.JSONField(default=list)
    # Workers call the models, so theirs is the environment in which a key must be set.
    missing_keys = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.name


class Uptime(models.Model):
    """A stretch in which pages were served and moves were made. The gaps between them are the outages."""

    began = models.DateTimeField()
    ended = models.DateTimeField()

    def __str__(self) -> str:
        return f"Up from {self.began} to {self.ended}"
