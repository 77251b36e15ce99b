import uuid
from dataclasses import dataclass

from django.conf import settings
from django.db import models

from parley.people.tokens import TokenHolder


@dataclass(frozen=True)
class Ownership:
    """Whose a row is. With no owner it is the site's, and only superusers see it.

    A scope is a path such as "study:7/participant:42". Budgets and erasure cover a scope and all below it.
    """

    owner_id: int | None = None
    scope: str = ""

    def below(self, part: str) -> "Ownership":
        return Ownership(self.owner_id, f"{self.scope}/{part}" if self.scope else part)


class Owned(models.Model):
    """Make one with `Model.objects.create(**vars(ownership), ...)`."""

    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, null=True, blank=True, on_delete=models.PROTECT, related_name="+"
    )
    scope = models.CharField(max_length=200, blank=True, db_index=True)

    class Meta:
        abstract = True

    @property
    def ownership(self) -> Ownership:
        return Ownership(self.owner_id, self.scope)


class Guest(models.Model):
    """A browser, known by a signed cookie. It holds nothing about the person."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Guest {str(self.id)[:8]}"


class Presence(models.Model):
    """An open socket. A killed server leaves its rows behind, so only recent ones count."""

    guest = models.ForeignKey(Guest, on_delete=models.CASCADE, related_name="+")
    channel = models.CharField(max_length=200, unique=True)
    seen_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.channel


class ReadToken(Owned, TokenHolder):
    """Lets a notebook read its owner's studies through the API."""

    name = models.CharField(max_length=100, help_text="Where it is used, such as a laptop.")

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name
