"""Partners' tokens. Only a digest is stored, so a token can be shown just once."""

import hashlib
import secrets

from odrl.dataspace.models import Partner


def give_new_token(partner: Partner) -> str:
    """Saves the partner. Its earlier token stops working."""
    token = secrets.token_urlsafe(32)
    partner.token_digest = _digest(token)
    partner.save()
    return token


def partner_with(token: str) -> Partner | None:
    return Partner.objects.filter(token_digest=_digest(token), is_active=True).first()


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
