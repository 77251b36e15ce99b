"""What keeps a rush of arrivals from stalling those who play."""

import asyncio
from pathlib import Path

import httpx
import pytest
from asgiref.sync import async_to_sync
from channels.testing import HttpCommunicator
from django.contrib.staticfiles.finders import find
from django.templatetags.static import static

from parley import door
from parley.asgi import application, pages
from parley.people.guests import COOKIE, cookie_value
from parley.people.models import Guest
from studies.models import Participant
from tests.studies.building import published


def request_of(guest):
    return {"path": "/study/demo/", "headers": [(b"cookie", f"{COOKIE}={cookie_value(guest)}".encode())]}


async def stay():
    await asyncio.Event().wait()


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
        scope = request_of(guests[number])
        if await entrance.wait(scope, leaving) and door.IS_CROWDED not in scope:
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


@pytest.mark.parametrize(("is_admitted", "is_crowded"), [(True, True), (False, False)])
def test_only_admissions_use_up_what_a_quiet_door_has_saved(monkeypatch, is_admitted, is_crowded):
    monkeypatch.setattr(door, "FIRST_WAIT_SECONDS", 0.1)
    entrance = door.Door(lambda: False)

    def must_wait_after(arrivals):
        for _ in range(arrivals):
            entrance.note({door.IS_ADMITTED: is_admitted}, 0.02)
        async_to_sync(entrance.wait)(scope := request_of(Guest()), stay)
        return door.IS_CROWDED in scope

    assert (must_wait_after(20), must_wait_after(1000)) == (False, is_crowded)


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
