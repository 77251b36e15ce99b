"""Whether the database, the broker and the site's own address answer."""

from collections.abc import Iterator

import httpx
import redis
from django.conf import settings
from django.contrib.auth.models import User
from django.core import checks
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from parley.health.findings import Finding
from parley.health.views import site_mark

SECONDS = 5


def check_database() -> Iterator[Finding]:
    # The pool would wait half a minute, and then hide the cause.
    probe = connection.copy()
    if probe.settings_dict["OPTIONS"].pop("pool", None):
        probe.settings_dict["OPTIONS"]["connect_timeout"] = SECONDS
    try:
        executor = MigrationExecutor(probe)
    except DatabaseError as error:
        remedy = "Start the database, or correct DATABASE_URL."
        yield Finding("Database", f"It does not answer: {str(error).splitlines()[0]}", remedy)
        return
    finally:
        probe.close()
    if plan := executor.migration_plan(executor.loader.graph.leaf_nodes()):
        yield Finding("Database", f"{len(plan)} migrations are not applied.", "Run `parley migrate`.")
    else:
        yield Finding("Database", f"{probe.display_name} answers, and is migrated.")


def check_admin_account() -> Iterator[Finding]:
    if not User.objects.filter(is_superuser=True, is_active=True).exists():
        yield Finding("Admin", "Nobody can sign in as an admin.", "Run `parley createsuperuser`.")


def check_broker() -> Iterator[Finding]:
    if settings.EMBEDDED:
        yield Finding("Broker", "It is inside `parley serve`, since REDIS_URL is not set.")
        return
    try:
        with redis.from_url(settings.REDIS_URL, socket_timeout=SECONDS) as client:
            # A Redis that is full or read-only still answers a ping.
            client.set("parley:doctor", 1, ex=1)
    except (redis.RedisError, ValueError) as error:
        yield Finding("Broker", f"Redis does not work: {error}", "Start Redis, or correct REDIS_URL.")
    else:
        yield Finding("Broker", "Redis answers.")


def check_base_url() -> Iterator[Finding]:
    url = settings.BASE_URL
    if not url:
        remedy = "Set it to the address that participants open, such as https://parley.example.org."
        if settings.IS_PUBLIC:
            yield Finding("Base URL", "Other machines may connect, but PARLEY_BASE_URL is not set.", remedy)
        else:
            yield Finding("Base URL", "PARLEY_BASE_URL is not set, so only this machine can take part.")
        return
    try:
        response = httpx.get(f"{url}/healthz", timeout=SECONDS)
    except httpx.HTTPError as error:
        remedy = "Check the name's DNS record, the firewall, the proxy and its certificate."
        yield Finding("Base URL", f"{url} does not answer from this machine: {error}", remedy)
        return
    if response.status_code != 200:
        remedy = "Check that `parley serve` is running, and that the proxy forwards to it."
        yield Finding("Base URL", f"{url}/healthz answers with the status {response.status_code}.", remedy)
    elif site_mark() not in response.text:
        remedy = "Correct PARLEY_BASE_URL, or give every process the same data folder or PARLEY_SECRET_KEY."
        yield Finding("Base URL", f"{url} is another site, or runs with another secret key.", remedy)
    elif url.startswith("https://") and not response.json()["secure"]:
        remedy = "Have the proxy send the header X-Forwarded-Proto."
        yield Finding("Base URL", "Parley cannot tell that requests came over HTTPS.", remedy)
    else:
        yield Finding("Base URL", f"{url} reaches this site.")


def check_security() -> Iterator[Finding]:
    if not settings.IS_PUBLIC:
        return
    if not settings.BASE_URL.startswith("https://"):
        remedy = "Put a TLS proxy in front, and begin PARLEY_BASE_URL with https://."
        yield Finding("Security", "Passwords and answers travel unencrypted.", remedy)
        return
    issues = [issue for issue in checks.run_checks(include_deployment_checks=True) if not issue.is_silenced()]
    for issue in issues:
        remedy = "Unset PARLEY_DEBUG and PARLEY_SECRET_KEY, or see `parley check --deploy`."
        yield Finding("Security", issue.msg, remedy)
    if not issues:
        yield Finding("Security", "`parley check --deploy` finds nothing.")
