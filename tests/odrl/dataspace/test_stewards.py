"""The admin, the desk and the commands."""

import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from playwright.sync_api import expect

from negotiation.models import Session
from odrl.dataspace.actions.partners import partner_with
from odrl.dataspace.management.commands import dataspace
from odrl.dataspace.models import Dataset, Negotiation, Partner
from parley.jobs.models import Job
from parley.jobs.running import run_due_jobs
from tests.odrl.dataspace.building import LEAST, MOST, latest, on_offer
from tests.odrl.dataspace.scripted import DATASET, NAME, uses
from tests.servers import wait_for

ADMIN = "/admin/dataspace"


def page_of(negotiation):
    return f"{ADMIN}/negotiation/{negotiation.pk}"


def form(opening, hard, **fields):
    files = {"opening_file": opening, "hard_file": hard}
    uploads = {
        name: SimpleUploadedFile("p.json", json.dumps(each).encode()) for name, each in files.items() if each
    }
    return {"uid": DATASET, "decider": "approval", "rounds": 10, "is_open": "on", **uploads, **fields}


def test_a_partners_token_is_shown_once_and_can_be_replaced(admin_client):
    def token_after(url, **fields):
        text = admin_client.post(
            url, {"url": "https://a.example", "is_active": "on", **fields}, follow=True
        ).text
        return (re.findall(r"<code[^>]*>([\w-]{43})</code>", text) or [None])[0]

    first = token_after(f"{ADMIN}/partner/add/", uid=NAME)
    url = f"{ADMIN}/partner/{partner_with(first).pk}/change/"
    assert token_after(url) is None and partner_with(first)
    assert partner_with(token_after(url, replaces_token="on")) and not partner_with(first)


def test_a_steward_requests_a_dataset_approves_it_downloads_it_and_erases_it(partner, client, researcher):
    client.force_login(researcher, "django.contrib.auth.backends.ModelBackend")
    provider = Partner.objects.get()

    def add(opening):
        return client.post(f"{ADMIN}/dataset/add/", form(opening, uses(LEAST, "gteq"), provider=provider.pk))

    assert "Select a valid choice" in add(uses(9000)).text
    provider.stewards.add(researcher)
    assert "breaks the hard policy" in add(uses(5)).text
    assert add(uses(9000)).status_code == 302
    assert "already exists" in add(uses(9000)).text
    url = f"{ADMIN}/dataset/{Dataset.objects.get().pk}"
    assert client.post(f"{url}/change/", form(uses(8000), None, provider=provider.pk)).status_code == 302
    assert f"at least {LEAST}" in client.get(f"{url}/change/").text
    client.post(f"{url}/request/")
    run_due_jobs()
    partner.send("O", uses(100))
    run_due_jobs()
    partner.send("Agr")
    page = page_of(latest())
    text = client.get(f"{page}/change/").text
    assert "needs your approval" in text and "(before: 8000)" in text
    assert client.get(f"{page}/agreement.json").status_code == 404
    client.post(f"{page}/command/", {"command": "approve"})
    run_due_jobs()
    partner.send("Fin")
    assert client.get(f"{page}/agreement.json").json()["@id"] == latest().agreement_id
    assert "Accept" in client.get(f"/admin/negotiation/session/{latest().session_id}/change/").text
    client.post(f"{page}/delete/", {"post": "yes"})
    assert not (Negotiation.objects.exists() or Session.objects.exists() or Job.objects.exists())


def test_a_second_offer_of_one_dataset_is_refused_in_the_form(admin_client):
    on_offer()
    assert "on offer already" in admin_client.post(f"{ADMIN}/dataset/add/", form(uses(1), uses(2))).text


def test_a_person_sees_and_is_held_to_the_exact_terms_of_an_offer_off_the_issues(partner, admin_client):
    on_offer(decider="person")
    partner.send("R", uses(5000))
    desk = admin_client.post(f"{page_of(latest())}/command/", {"command": "desk"}).url

    def move(kind, seen, offer=None):
        body = {"kind": kind, "seen": seen, "offer": offer}
        return admin_client.post(f"{desk}move/", body, content_type="application/json").json()

    [issue] = latest().session.domain.issues
    assert move("offer", 1, {issue.name: 1234})["ok"]
    run_due_jobs()
    assert partner.take("O")["offer"]["permission"] == uses(1234)["permission"]
    partner.send("R", uses(MOST + 1))
    shown = admin_client.get(f"{desk}state/").json()["state"]["moves"][-1]
    assert f"at most {MOST + 1}" in shown["terms"][-1][1] and shown["breaches"]
    assert [move("accept", 3)["code"], move("offer", 3, shown["offer"])["code"]] == ["breach"] * 2
    assert move("end", 3)["ok"]
    run_due_jobs()
    partner.take("T")


def test_a_person_can_accept_a_request_for_the_catalogues_very_offer(partner, admin_client):
    on_offer(decider="person")
    partner.send("R", uses(10))
    desk = admin_client.post(f"{page_of(latest())}/command/", {"command": "desk"}).url
    assert "at most 10" in admin_client.get(desk).text
    for tab in latest().session.seats.get(role=0).layout:
        assert admin_client.get(f"{desk}tools/{tab['name']}/").status_code in (200, 404)
    admin_client.post(f"{desk}move/", {"kind": "accept", "seen": 1}, content_type="application/json")
    assert admin_client.get(f"{desk}result/").status_code == 200
    run_due_jobs()
    partner.take("Agr")


@pytest.mark.browser
def test_a_person_negotiates_at_the_desk_and_the_page_follows(
    page, idle_server, scripted, sign_in, admin_user
):
    on_offer(decider="person")
    server = idle_server.start(PARLEY_DATASPACE_ID="urn:example:parley")
    scripted.parley = f"{server.url}/dsp/2025-1"
    scripted.send("R", uses(9000))
    sign_in(page, server, admin_user)
    page.goto(f"{server.url}{page_of(latest())}/change/")
    page.get_by_role("button", name="Open the desk").click()
    page.get_by_role("textbox", name="Number of uses").fill("4321")
    page.get_by_role("button", name="Send offer").click()
    wait_for(lambda: scripted.inbox)
    assert scripted.take("O")["offer"]["permission"] == uses(4321)["permission"]
    scripted.send("Acc")
    page.get_by_role("link", name="Continue").click()
    expect(page.get_by_role("heading", name="Agreed")).to_be_visible()
    scripted.send("V")
    expect(page.get_by_role("link", name="Download the agreement")).to_be_visible()


def test_the_commands_register_offer_request_and_print(partner, tmp_path, capsys, settings, monkeypatch):
    def run(*arguments):
        call_command("dataspace", *map(str, arguments))
        return capsys.readouterr()

    def files(opening, hard):
        for name, document in (("policy", opening), ("hard", hard)):
            (tmp_path / name).write_text(json.dumps(document))
            yield from (f"--{name}", tmp_path / name)

    def provider_plays(_):
        run_due_jobs()
        partner.send("Agr" if partner.inbox.pop()[1].get("offer") else "Fin")

    assert (
        partner_with(run("partner", "add", "b", "--url", "https://b.example").out.removesuffix("\n")).uid
        == "b"
    )
    (tmp_path / "did").write_text(
        '{"type": "CatalogService", "serviceEndpoint": "https://b.example/catalog"}'
    )
    assert (
        "below https://b.example." in run("partner", "add", "b", "--replace", "--did", tmp_path / "did").err
    )
    for arguments, cause in (
        (["partner", "add", "c"], "either --url or --did"),
        (["partner", "add", "b", "--url", "https://b.example"], "registered already"),
        (["partner", "add", "c", "--url", "http://c.example"], "this machine only"),
        (["request", "nobody", DATASET, *files(uses(1), uses(1))], "no partner"),
    ):
        with pytest.raises(CommandError, match=cause):
            run(*arguments)
    assert f"on offer to b, {NAME}" in run("offer", "ours", *files(uses(10), uses(MOST))).err
    settings.BASE_URL = partner.site
    monkeypatch.setattr(dataspace.time, "sleep", provider_plays)
    printed = run("request", NAME, DATASET, *files(uses(9000), uses(LEAST, "gteq")))
    assert "Our verification" in printed.err
    assert run("agreement", json.loads(printed.out)["@id"]).out == printed.out
