"""Bearer tokens. Only a hash is stored, so a token is shown once."""

import hashlib
import secrets

from django.db import models


def hash_of(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class TokenHolder(models.Model):
    # Empty once it is revoked.
    token_hash = models.CharField(max_length=64, blank=True, db_index=True, editable=False)

    class Meta:
        abstract = True

    def renew_token(self) -> str:
        """Saves the row. Any earlier token stops working."""
        token = f"parley_{secrets.token_urlsafe(32)}"
        self.token_hash = hash_of(token)
        self.save()
        return token

    def revoke_token(self) -> None:
        self.token_hash = ""
        self.save()
