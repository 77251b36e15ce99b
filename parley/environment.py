"""Where settings come from: the environment, then `.env`, then the data folder."""

import os
import secrets
from pathlib import Path

import environ
from filelock import FileLock

# A model's `api_key_env` may not name these, or whoever runs its `api_base` would receive them.
OWN_SECRETS = ("DATABASE_URL", "REDIS_URL", "SECRET_KEY")
OWN_SECRET_PREFIXES = ("PARLEY_", "DJANGO_", "PROLIFIC_", "PG", "POSTGRES_")


def read_environment() -> environ.Env:
    dotenv = Path(".env")
    if dotenv.is_file():
        environ.Env.read_env(dotenv, encoding="utf-8-sig", parse_comments=True)
    return environ.Env()


def is_own_secret(variable: str) -> bool:
    return variable.upper() in OWN_SECRETS or variable.upper().startswith(OWN_SECRET_PREFIXES)


def stored_secret_key(data_dir: Path) -> str:
    """The key in the data folder, generated on first use."""
    path = data_dir / "secret_key"
    if not path.exists():
        with FileLock(data_dir / "secret_key.lock"):
            if not path.exists():
                unfinished = path.with_suffix(".new")
                unfinished.touch(mode=0o600)
                with unfinished.open("w") as file:
                    file.write(secrets.token_urlsafe(50))
                    file.flush()
                    os.fsync(file.fileno())
                unfinished.replace(path)
    return path.read_text().strip()
