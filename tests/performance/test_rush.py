"""What keeps a rush of arrivals from stalling those who play."""

import asyncio
from pathlib import Path

import httpx
import pytest
from asgiref.sync import async_to_sync
from channels.testing import HttpCommunicator
from django.contrib.staticfiles.finders import find
from django.http import HttpResponse
from django.templatetags.static import static

from parley import door
from parley.asgi import application, pages
from parley.people.guests import COOKIE, cookie_value
from parley.people.models import Guest
from studies.models import Participant
from tests.studies.building import published


def request_of(guest):
    cookie = f"{COOKIE}={cookie_value(guest)}".encode()
    return {"method": "GET", "path": "/study/demo/", "headers": [(b"cookie", cookie)]}


async def stay():
    await asyncio.Event().wait()


async def knock(entrance, guest, *, leaving=stay, is_admitted=False):
    scope = request_of(guest)

    async def view():
        scope[door.IS_ADMITTED] = is_admitted
        return HttpResponse(status=503 if scope[door.IS_CROWDED] else 200)

    return await entrance.answer(scope, view, leaving)


def test_a_browser_is_not_sent_a_script_that_it_has(client):
    gzip = {"Accept-Encoding": "gzip"}
    tag = client.get("/static/parley/live.js", headers=gzip)["ETag"]
    assert client.get("/static/parley/live.js", headers=gzip | {"If-None-Match": tag}).status_code == 304


@pytest.mark.django_db(transaction=True)
def test_a_newcomer_waits_while_the_server_is_busy_and_takes_no_place(monkeypatch):
    link = f"/study/{published().slug}/"
    headers = [(b"host", b"localhost"), *request_of(Guest())["headers"]]

    @async_to_sync
    async def get(path):
        return await HttpCommunicator(application, "GET", path, headers=headers).get_response(60)

    monkeypatch.setattr(door, "FIRST_WAIT_SECONDS", 0.1)
    monkeypatch.setattr(pages, "under_way", 5)
    waiting = get(link)
    assert (waiting["status"], dict(waiting["headers"])[b"Refresh"]) == (503, b"1")
    assert b"no clock is running" in waiting["body"]
    assert (Participant.objects.count(), get("/healthz")["status"]) == (0, 200)
    pages.under_way = 0
    monkeypatch.setattr(pages.door, "shut_until", 0)
    assert (get(link)["status"], Participant.objects.count()) == (302, 1)
    assert pages.door.shut_until > 0


def test_newcomers_go_in_as_they_first_came_unless_they_have_left(monkeypatch):
    monkeypatch.setattr(door, "FIRST_WAIT_SECONDS", 0.01)
    busy, entered, guests = [True], [], [Guest() for _ in range(5)]
    entrance = door.Door(lambda: bool(busy))

    async def arrive(number, leaving=stay):
        response = await knock(entrance, guests[number], leaving=leaving)
        if response is not None and response.status_code == 200:
            entered.append(number)

    @async_to_sync
    async def rush():
        for number in range(5):
            await arrive(number)
        reloads = asyncio.gather(*map(arrive, [4, 3, 1, 0]))
        await arrive(2, lambda: asyncio.sleep(0.1))
        assert entered == []
        busy.clear()
        await reloads

    rush()
    assert entered == [0, 1, 3, 4]


def test_a_reload_in_the_queue_gets_the_same_page_from_no_view(monkeypatch):
    monkeypatch.setattr(door, "FIRST_WAIT_SECONDS", 0.01)
    monkeypatch.setattr(door, "LATER_WAIT_SECONDS", 0.01)
    entrance, guest = door.Door(lambda: True), Guest()
    first, again, anothers = (async_to_sync(knock)(entrance, each) for each in (guest, guest, Guest()))
    assert (first.status_code, again is first, anothers is first) == (503, True, False)


@pytest.mark.parametrize("is_admitted", [True, False])
def test_only_admissions_shut_the_door(is_admitted):
    entrance = door.Door(lambda: False)
    async_to_sync(knock)(entrance, Guest(), is_admitted=is_admitted)
    assert (entrance.shut_until > 0) == is_admitted


def test_a_quiet_door_has_saved_up_time_for_a_few(monkeypatch):
    monkeypatch.setattr(door, "FIRST_WAIT_SECONDS", 0.1)
    entrance = door.Door(lambda: False)

    def status_after(arrivals):
        for _ in range(arrivals):
            entrance.rest_after(0.02)
        return async_to_sync(knock)(entrance, Guest()).status_code

    assert (status_after(20), status_after(1000)) == (200, 503)


def test_a_browser_keeps_only_the_files_of_the_present_edition(server):
    def get(path, **headers):
        return httpx.get(f"{server.url}{path}", headers=headers, trust_env=False)

    address = static("parley/live.js")
    plain = {"Accept-Encoding": "identity"}
    kept = [get(address), get(address), get(address, **plain), get(address, **plain)]
    assert [each.headers.get("Content-Encoding") for each in kept] == ["gzip", "gzip", None, None]
    assert all("immutable" in each.headers["Cache-Control"] for each in kept)
    others = [get("/static/v-earlier/parley/live.js"), get("/static/parley/live.js")]
    assert all("max-age=0" in each.headers["Cache-Control"] for each in others)
    assert {each.text for each in kept + others} == {Path(find("parley/live.js")).read_text()}
    assert get(static("parley/none.js")).status_code == 404
