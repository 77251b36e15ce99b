"""What Prolific signs: study links and webhooks."""

import base64
import hmac
import json
from contextlib import suppress
from typing import Any

import jwt
from django.core.cache import cache

from studies.prolific.client import ProlificError
from studies.prolific.models import Recruitment

ISSUER = "https://www.prolific.com"
CLOCK_SKEW_SECONDS = 10
KEEP_KEYS_SECONDS = 3600
MAX_TOKEN_LENGTH = 8000


def signed_parameters(recruitment: Recruitment, token: str, pid: str, submission_id: str) -> dict[str, Any]:
    """The link's parameters as Prolific signed them.

    Raises `jwt.PyJWTError` for a bad token, and `ProlificError` if only the missing keys leave it open.
    """
    assert recruitment.account is not None
    if len(token) > MAX_TOKEN_LENGTH:
        raise jwt.InvalidTokenError("It is too long.")
    header = jwt.get_unverified_header(token)
    if header.get("alg") != "RS256" or not token.rpartition(".")[2]:
        raise jwt.InvalidAlgorithmError("It is not signed.")
    claims = jwt.decode(
        token,
        issuer=ISSUER,
        subject=submission_id,
        leeway=CLOCK_SKEW_SECONDS,
        options={
            "verify_signature": False,
            "verify_exp": True,
            "verify_iss": True,
            "verify_sub": True,
            "require": ["exp", "iss", "aud", "sub", "prolific"],
        },
    )
    audiences = claims["aud"] if isinstance(claims["aud"], list) else [claims["aud"]]
    if _without_query(recruitment.url) not in [_without_query(str(audience)) for audience in audiences]:
        raise jwt.InvalidAudienceError("It is for another study.")
    parameters = claims["prolific"] if isinstance(claims["prolific"], dict) else {}
    # Anyone with a Prolific workspace can have a link to this study signed.
    if parameters.get("workspace_id", claims.get("workspace_id")) != recruitment.account.workspace_id:
        raise jwt.InvalidTokenError("It is from another workspace.")
    if parameters.get("PROLIFIC_PID") != pid:
        raise jwt.InvalidTokenError("It is for another person.")
    jwt.PyJWS().decode(token, _key(recruitment, header.get("kid")), algorithms=["RS256"])
    return parameters


def is_signed_event(secret: str, timestamp: str, body: bytes, signature: str) -> bool:
    """Prolific signs either the bytes that it sends or a compact spelling of their JSON."""
    spellings = [body]
    with suppress(ValueError, RecursionError):
        spellings.append(json.dumps(json.loads(body), separators=(",", ":")).encode())
    expected = (hmac.digest(secret.encode(), timestamp.encode() + each, "sha256") for each in spellings)
    return bool(secret) and any(
        hmac.compare_digest(base64.b64encode(digest), signature.encode()) for digest in expected
    )


def _without_query(url: str) -> str:
    return url.partition("?")[0].rstrip("/")


def _key(recruitment: Recruitment, key_id: str | None) -> jwt.PyJWK:
    client = recruitment.client(is_hurried=True)
    keys = cache.get(f"prolific-keys:{client.origin}", {})
    if key_id not in keys:
        keys = {str(key.get("kid")): key for key in client.signing_keys()}
        cache.set(f"prolific-keys:{client.origin}", keys, KEEP_KEYS_SECONDS)
    if key_id not in keys:
        raise jwt.InvalidSignatureError("Its key is not Prolific's.")
    try:
        return jwt.PyJWK(keys[key_id], "RS256")
    except jwt.PyJWTError:
        raise ProlificError("Prolific's signing key could not be read.") from None
