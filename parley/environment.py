"""Where settings come from: the environment, then `.env`, then the data folder."""

import os
import re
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
        try:
            text = dotenv.read_text("utf-8-sig")
        except UnicodeError:
            text = "\0"
        if "\0" in text:
            raise SystemExit(f"{dotenv.resolve()}: this is not UTF-8 text. Save it as UTF-8.")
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
                store_secret_key(data_dir, secrets.token_urlsafe(50))
    return path.read_text().strip()


def store_secret_key(data_dir: Path, key: str) -> None:
    unfinished = data_dir / "secret_key.new"
    unfinished.touch(mode=0o600)
    with unfinished.open("w") as file:
        file.write(key)
        file.flush()
        os.fsync(file.fileno())
    unfinished.replace(data_dir / "secret_key")


def checked_base_url(url: str) -> str:
    found = re.fullmatch(r"(?i)(https?://(?:[\w.-]+|\[[0-9a-f:]+\])(?::\d+)?)((?:/[\w~-][\w.~-]*)*)/*", url)
    if url and not found:
        raise SystemExit(
            f'PARLEY_BASE_URL is "{url}". '
            "Write it like https://parley.example.org or https://example.org/parley."
        )
    return found[1].lower() + found[2] if found else ""
