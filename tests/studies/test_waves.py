"""A pause between two parts of a study, and the ways back."""

import html
import re
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from django.db.models import F

from studies.actions.erasure import withdraw
from studies.actions.publishing import Unfit, publish
from studies.exports.methods import methods_of
from studies.exports.selection import Selection
from studies.models import Participant, Visit
from studies.prolific.review import cases_of
from tests.studies.admin_forms import save
from tests.studies.building import CONSENT, TWO_BY_TWO, Person, item, page, published, rounds, survey
from tests.studies.lobby import run_timers
from tests.studies.prolific_world import code_on

pytestmark = pytest.mark.django_db
OPTIONS = {
    "opens_after_hours": 24,
    "open_for_hours": 48,
    "redirect": "https://panel.test/?c={{id}}&l={{return_link}}",
}
WAVE = {
    "name": "pause",
    "kind": "wave",
    "title": "Pause",
    "text": "[Back]({{return_link}})",
    "options": OPTIONS,
}


def let_pass(hours):
    earlier = timedelta(hours=hours)
    Visit.objects.update(started_at=F("started_at") - earlier)
    Participant.objects.update(active_at=F("active_at") - earlier, kept_until=F("kept_until") - earlier)
    run_timers("IdleCheck")


def test_a_wave_opens_later_on_another_device_in_the_same_condition(admin_client):
    steps = [survey(item("aim", "text")), WAVE, page("again", text="You said {{answer.aim}}."), rounds()]
    study = published(*steps, factors=TWO_BY_TWO)
    person = Person(study, "?id=a%26b")
    assert Person().post(person.row.return_path).status == 404
    cell, old_page = person.send(q1="more").row.cell, person.url
    onward = parse_qs(urlsplit(html.unescape(re.search(r'id="onward" href="([^"]+)', person.html)[1])).query)
    [link] = onward["l"]
    assert onward["c"] == ["a&b"]
    assert f'href="{link}"' in person.html
    assert link in admin_client.get(f"/admin/studies/study/{study.pk}/invite/?waiting").text

    let_pass(23)
    assert person.send().heading == "Pause"
    let_pass(2)
    phone = Person()
    assert phone.post(link[:-2] + "x/").status == 404
    assert (phone.open(link).heading, phone.row) == ("Welcome back", None)
    assert "https://panel.test/?c=a%26b" in phone.post(link).html
    assert "You said more." in phone.send().html
    assert (phone.row.cell, person.open(old_page).status) == (cell, 404)

    let_pass(2)
    assert phone.row.exit_status == "timed_out"
    withdraw(phone.row)
    assert Person().post(link).status == 404


def test_somebody_who_does_not_come_back_times_out_when_the_wave_closes():
    person = Person(published(WAVE, page("again")))
    let_pass(71)
    assert person.row.exit_status == ""
    let_pass(2)
    assert person.row.exit_status == "timed_out"


def test_the_methods_do_not_count_the_pause_as_time_taken():
    person = Person(study := published(WAVE, page("again")))
    let_pass(25)
    person.reload().send().send()
    end = person.row.visits.first().finished_at
    Participant.objects.update(
        enrolled_at=person.row.visits.first().started_at, left_at=end + timedelta(minutes=7)
    )
    assert "a median of 7.0 minutes, without" in methods_of(Selection(study), study.current_version)


def test_a_follow_up_study_on_prolific_has_its_own_link_and_code(world, client_of):
    person = world.open(CONSENT, WAVE, page("again")).arrive().send(consent="yes")
    first_code = code_on(person.html)
    world.market.complete(person.submission, first_code)
    world.poll()
    assert [case.is_clear for case in cases_of(world.recruitment)] == [True]

    invite = client_of(world.researcher).get(f"/admin/studies/study/{world.study.pk}/invite/").text
    link = re.search(r"/study/[\w-]+/again/\w+/", invite)[0]
    let_pass(25)
    pid, others = person.submission.participant, world.take_place()
    second = world.market.take_place(world.recruitment.remote_id, pid)
    for url in (
        f"{link}?PROLIFIC_PID={pid}&SESSION_ID={others.id}",
        f"{link}?PROLIFIC_PID={others.participant}&SESSION_ID={others.id}",
        f"{link[:-2]}/?PROLIFIC_PID={pid}&SESSION_ID={second.id}",
    ):
        assert Person().open(url).status in (403, 404)
    last_code = code_on(Person().open(f"{link}?PROLIFIC_PID={pid}&SESSION_ID={second.id}").send().send().html)
    assert last_code != first_code
    assert f"<dd>{last_code}</dd>" in invite


def test_a_wave_needs_no_link_and_refuses_one_that_is_none(admin_client):
    study = published(WAVE, page("again"))
    url = f"/admin/studies/step/{study.steps.first().pk}/change/"
    save(admin_client, url, {"redirect": "javascript:alert(1)"})
    with pytest.raises(Unfit, match="no web address"):
        publish(study, None)
    assert save(admin_client, url, {"redirect": ""}).status_code == 302
    assert publish(study, None).design.steps[0].options["redirect"] == ""
