"""Every route and socket, tried as a stranger, another participant and another researcher."""

import re
from collections import namedtuple
from copy import deepcopy

import pytest
from asgiref.sync import async_to_sync
from channels.testing import WebsocketCommunicator
from django.apps import apps
from django.contrib import admin
from django.contrib.contenttypes.models import ContentType
from django.db import connection, transaction
from django.test import Client
from django.urls import get_resolver

from parley.asgi import application
from parley.events.models import Stream
from parley.events.routing import sockets
from tests.launch.access_rules import MODELS, ROUTES, SOCKETS, Rule
from tests.launch.private_rows import SECRET, PrivateRows
from tests.studies.building import Person

Route = namedtuple("Route", "name pattern model")
Visit = namedtuple("Visit", "status location text writes")
WHERE = "State who may use it in tests/launch/access_rules.py"


def all_routes(patterns=None, prefix="/", namespace=""):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        pattern = prefix + str(entry.pattern)
        if hasattr(entry, "url_patterns"):
            yield from all_routes(
                entry.url_patterns, pattern, f"{entry.namespace}:" if entry.namespace else namespace
            )
        else:
            folder = "/".join(pattern.split("/")[2:4])
            models = [m for m in admin.site._registry if m._meta.label_lower.replace(".", "/") == folder]
            yield Route(namespace + entry.name if entry.name else pattern, pattern, next(iter(models), None))


def rule_in(table, name):
    return next((rule for rule, names in table.items() if name in names.split()), None)


def rule_for(route):
    page = route.pattern.split("/", 4)[-1]
    if route.model and re.fullmatch(r"|add/|<path:object_id>/(history/|delete/|change/)?", page):
        rule = rule_in(MODELS, route.model._meta.label_lower)
        return Rule.RESEARCHERS if rule == Rule.OWNER and "object_id" not in page else rule
    return rule_in(ROUTES, route.name)


def url_of(route, rows):
    values = rows.arguments(route)
    plain = re.sub(r"\^?\(\?P(<\w+>)[^)]*\)", r"\1", route.pattern).removesuffix("$")

    def value(match):
        key = match[1] if match[1] in values else match[1].split(":")[-1]
        assert key in values, f"{route.pattern}: give <{match[1]}> a value in tests/launch/private_rows.py."
        return str(values[key])

    return re.sub(r"<([\w:]+)>", value, plain) + ("?at=0" if route.name == "study_waiting" else "")


def visit(client, method, url, data=None):
    """Whatever it writes is noted, and undone."""
    writes = []

    def note(execute, sql, *rest):
        if sql.startswith(("INSERT", "UPDATE", "DELETE")):
            writes.append(sql[:60])
        return execute(sql, *rest)

    cookies = deepcopy(client.cookies)
    with transaction.atomic(), connection.execute_wrapper(note):
        response = getattr(client, method)(url, data)
        if response.headers.get("Location", "").partition("?")[0].endswith("/change/"):
            response = client.get(response.url)
        text = response.getvalue().decode(errors="replace")
        transaction.set_rollback(True)
    client.cookies = cookies
    return Visit(response.status_code, response.headers.get("Location", ""), text, writes)


def is_refusal(seen):
    # The admin answers a row that is not there, or not yours, with its front page.
    return seen.status in (401, 403, 404, 405) or seen.location.split("?")[0] in ("/admin/", "/admin/login/")


def signed_in(user):
    client = Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


@pytest.fixture
def rows(researcher, language_model):
    return PrivateRows(researcher, language_model)


@pytest.fixture
def outsiders(rows, other_researcher):
    neighbour = Person(rows.link.study)
    neighbour.start_round()
    return {
        "a stranger": Client(),
        "another participant": neighbour.client,
        "another researcher": signed_in(other_researcher),
    }


def socket_patterns():
    return [str(route.pattern) for route in sockets.application.routes]


def test_every_route_and_socket_has_a_rule():
    routes = list(all_routes())
    unruled = [f"{route.name} ({route.pattern})" for route in routes if rule_for(route) is None]
    assert not unruled, (
        f"{WHERE}, under ROUTES, or under MODELS for a model that is new in the admin: {unruled}"
    )
    assert set(socket_patterns()) == set(SOCKETS), f"{WHERE}, under SOCKETS."
    gone = set(" ".join(ROUTES.values()).split()) - {route.name for route in routes}
    assert not gone, f"tests/launch/access_rules.py has rules for routes that do not exist: {gone}"


def test_every_route_keeps_its_rule(rows, outsiders, researcher, settings):
    settings.OPEN_PLAYGROUND = False
    insiders = {Rule.PARTICIPANT: rows.person.client, Rule.OWNER: signed_in(researcher)}
    insiders[Rule.PARTNER] = rows.dataspace_client
    breaches = []
    for route in all_routes():
        rule, url = rule_for(route), url_of(route, rows)
        for who, client in outsiders.items():
            is_staff = who == "another researcher"
            may = rule == Rule.ANYONE or (is_staff and rule in (Rule.RESEARCHERS, Rule.PLAYGROUND))
            # An invitation shows its subject to those who hold it.
            is_invited = route.name in ("study", "study_link", "invitation")
            for method in ["get"] if may else ["get", "post"]:
                seen = visit(client, method, url)
                if SECRET in seen.text and not is_invited:
                    breaches.append(f"{method} {url} shows private data to {who}")
                if not may and (seen.writes or not is_refusal(seen)):
                    breaches.append(
                        f"{method} {url} lets in {who}: {seen.status} {seen.location} {seen.writes}"
                    )
        # Without this, a refusal might only mean that the address was wrong.
        owner = None if url.endswith(("/history/", "/delete/")) else insiders.get(rule)
        if owner and all(is_refusal(visit(owner, method, url)) for method in ("get", "post")):
            breaches.append(f"{url} refuses its owner too. Add what it needs to private_rows.py.")
    assert not breaches, "\n".join(breaches)


def test_no_action_autocomplete_search_or_shortcut_reaches_anothers_rows(rows, outsiders, rf, admin_user):
    client, request = outsiders["another researcher"], rf.get("/")
    request.user = admin_user
    visits = {"search": visit(client, "get", "/admin/search/", {"s": SECRET[:-1], "extended": 1})}
    for model, model_admin in admin.site._registry.items():
        url = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
        for action in model_admin.get_actions(request):
            form = {"action": action, "_selected_action": rows.by_model[model].pk, "post": "yes"}
            visits[f"{action} at {url}"] = visit(client, "post", url, form)
    for model in apps.get_models():
        names = {"app_label": model._meta.app_label, "model_name": model._meta.model_name}
        for field in model._meta.get_fields():
            if field.concrete and admin.site.is_registered(field.related_model):
                query = {**names, "field_name": field.name}
                visits[f"autocomplete of {field}"] = visit(client, "get", "/admin/autocomplete/", query)
    assert {name: seen.writes for name, seen in visits.items() if SECRET in seen.text or seen.writes} == {}
    for row in (rows.link, rows.invitation, rows.person.row, rows.room):
        url = f"/admin/r/{ContentType.objects.get_for_model(row).pk}/{row.pk}/"
        assert visit(client, "get", url).status == 404, row


@pytest.mark.django_db(transaction=True)
def test_every_socket_keeps_its_rule(rows, outsiders, researcher):
    @async_to_sync
    async def is_let_in(path, client):
        cookies = client.cookies.output(attrs=[], header="", sep=";").encode()
        socket = WebsocketCommunicator(
            application, path, [(b"cookie", cookies), (b"origin", b"http://localhost")]
        )
        is_connected, _ = await socket.connect(timeout=30)
        await socket.disconnect(timeout=30)
        return is_connected

    everyone = {**outsiders, Rule.PARTICIPANT: rows.person.client, Rule.OWNER: signed_in(researcher)}
    streams = Stream.objects.filter(listeners__guest=rows.person.guest)
    assert len(streams) >= 3
    for pattern in socket_patterns():
        for stream in streams:
            path = "/" + pattern.replace("<uuid:stream_id>", str(stream.pk))
            let_in = [who for who, client in everyone.items() if is_let_in(path, client)]
            assert let_in == ([SOCKETS[pattern]] if SOCKETS[pattern] else []), path
