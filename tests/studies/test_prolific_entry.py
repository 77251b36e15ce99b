import time
from dataclasses import replace

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from django.test import Client
from django.urls import reverse

from studies.actions.links import make_links
from studies.exit_statuses import ExitStatus
from studies.models import Participant, Study
from studies.prolific.actions.access import recruitment_of
from studies.prolific.codes import LINK_QUERY, codes_of
from studies.prolific.fake.api import Answer
from studies.prolific.fake.market import KEY_ID, Submission
from studies.prolific.models import Entry
from tests.studies.building import CONSENT, DEBRIEF, Person, draft, published, rounds
from tests.studies.prolific_world import code_on, outage, page_url, run_jobs

pytestmark = pytest.mark.django_db

ANN = "?PROLIFIC_PID=ann1&STUDY_ID=study1&SESSION_ID=visit1"
WITH_ASSISTANT = {
    "defaults": {"assistant": "coach", "autopilot": "pilot"},
    "materials": {
        "assistant": {"coach": {"name": "Coach"}},
        "autopilot": {"pilot": {"name": "Pilot", "allowed": True, "may_choose_driver": True}},
    },
}


def test_the_demo_takes_a_link_from_prolific():
    person = Person(Study.objects.get(slug="demo"), ANN)
    assert (person.heading, person.row.source, person.row.outside_id) == ("Taking part", "prolific", "ann1")


def test_the_cookie_or_the_submission_resumes_and_the_participant_id_alone_does_not():
    study = published()
    first = Person(study, ANN).send(consent="yes")
    session = first.start_round()
    assert first.open(f"{study.get_absolute_url()}?PROLIFIC_PID=ann1").heading == "Round"
    for query in ("?PROLIFIC_PID=ann1", "?PROLIFIC_PID=ANN1&SESSION_ID=guess", "?id=ann1"):
        assert Person(study, query).heading == "This link has already been used"
    assert Person(study, "?PROLIFIC_PID=bob&SESSION_ID=visit1").heading == "This link has already been used"

    second = Person(study, ANN)
    assert second.heading == "Round"
    assert second.client.get(session.get_absolute_url()).status_code == 200
    assert list(session.stream.listeners.values_list("guest", flat=True)) == [second.guest.pk]
    assert first.open(second.url).status == 404
    assert study.participants.count() == 1


def test_editing_the_ids_draws_no_new_condition():
    study = published()
    person = Person(study, ANN)
    person.open(f"{study.get_absolute_url()}?PROLIFIC_PID=bob&SESSION_ID=visit2")
    assert person.heading == "This link has already been used"
    assert study.participants.count() == 1


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        (LINK_QUERY, "did not fill in PROLIFIC_PID"),
        ("PROLIFIC_PID=a&SESSION_ID=%7B%7B%25SESSION_ID%25%7D%7D", "did not fill in SESSION_ID"),
        ("PROLIFIC_PID=&SESSION_ID=b", "no PROLIFIC_PID"),
        ("PROLIFIC_PID=a,500%0Ab", "PROLIFIC_PID is not an id"),
        ("PROLIFIC_PID=a&SESSION_ID=../studies", "SESSION_ID is not an id"),
    ],
)
def test_a_broken_link_names_prolific_and_the_cause(query, cause):
    person = Person(published(), f"?{query}")
    assert (person.status, person.heading) == (400, "This link from Prolific is incomplete")
    assert cause in person.html
    assert person.row is None


def test_a_personal_link_takes_prolifics_parameters_once():
    study = published(running={"slug": "lab", "needs_personal_link": True})
    (link,) = make_links(study, [""], None)
    assert Person(study, ANN).heading == "This study needs a personal link"
    assert Person().open(link.get_absolute_url() + ANN).row.outside_id == "ann1"
    assert Person().open(f"{link.get_absolute_url()}?PROLIFIC_PID=bob").row is None


def test_each_exit_status_shows_its_own_code_and_keeps_it(researcher, client_of):
    study = published(CONSENT, DEBRIEF, owner=researcher, running={"slug": "one", "capacity": 1})
    codes = codes_of(recruitment_of(study))
    assert len({code.text for code in codes.values()}) == len(ExitStatus)

    decliner = Person(study, "?PROLIFIC_PID=bob").send(consent="no")
    finisher = Person(study, ANN).send(consent="yes")
    assert codes[ExitStatus.DONE].text not in finisher.html
    finisher.send()
    assert code_on(decliner.html) == code_on(decliner.reload().html) == codes[ExitStatus.NO_CONSENT].text
    assert code_on(finisher.html) == code_on(finisher.reload().html) == codes[ExitStatus.DONE].text
    assert (
        f'href="https://app.prolific.com/submissions/complete?cc={code_on(finisher.html)}"' in finisher.html
    )
    assert code_on(Person(study, "?PROLIFIC_PID=cat").html) == codes["turned_away"].text

    admin = client_of(researcher)
    shown = admin.get(page_url(study)).text
    assert LINK_QUERY.replace("&", "&amp;") in shown
    assert all(code.text in shown for code in codes.values())
    assert admin.get(page_url(study, "review")).context["clear_ids"] == "ann1"


def test_somebody_from_elsewhere_gets_no_code():
    assert "completion-code" not in Person(published(DEBRIEF)).send().html


def panel_of(person):
    return person.start_round().seats.first().setup.panels["assistant"]


@pytest.mark.parametrize(
    ("choice", "from_prolific", "from_elsewhere"),
    [("usual", False, True), ("on", True, True), ("off", False, False)],
)
def test_publishing_asks_how_the_switch_starts(researcher, client_of, choice, from_prolific, from_elsewhere):
    study, admin = draft(rounds(), owner=researcher, **WITH_ASSISTANT), client_of(researcher)
    url = reverse("admin:study_publish", args=[study.pk])
    assert "How does the assistant's switch start?" in admin.get(url).text
    assert "would find the assistant switched off" in admin.post(url, follow=True).text
    assert Person(study, ANN).row is None

    admin.post(url, {"assistant_starts": choice})
    panel = panel_of(Person(study, ANN))
    assert (panel["starts_enabled"], panel["assistant"]["name"]) == (from_prolific, "Coach")
    assert panel["autopilot"]["may_choose_driver"] is False
    assert panel_of(Person(study))["starts_enabled"] is from_elsewhere


def test_an_unsigned_link_is_checked_by_reading_its_submission(world):
    world.open()
    real, returned = world.take_place(), world.take_place()
    world.market.set_status(returned, "RETURNED")
    world.market.studies["other"] = {
        **world.remote,
        "id": "other",
        "external_study_url": "http://127.0.0.1/x",
    }
    elsewhere = replace(world.market.take_place("other"), study_id=real.study_id)
    for wrong in (replace(real, participant="thief"), Submission(real.study_id), elsewhere):
        assert world.arrive(wrong).heading == "Prolific did not confirm this link"
    assert world.arrive(returned).heading == "Your submission is over"
    assert world.arrive(real).row.prolific_entry.verification == "read"
    assert world.study.participants.count() == 1


def test_a_child_of_a_quota_study_is_admitted_followed_and_paid(world):
    world.open()
    world.market.studies["child"] = {**world.remote, "id": "child"}
    person = world.finish(world.market.take_place("child"))
    world.prepare(), world.confirm(), run_jobs("Pay")
    assert world.recruitment.submissions.get().status == "AWAITING REVIEW"
    assert person.submission.bonus_payments == [30]


@pytest.mark.parametrize(
    "fault", [outage, lambda *_: None, lambda *_: Answer(404, {}), lambda *_: Answer(429, {})]
)
def test_while_prolific_is_down_people_are_let_in_and_verified_later(world, fault):
    world.open()
    real, victim = world.take_place(), world.take_place()
    breakdown, world.fake.interfere = world.fake.interfere, fault
    honest, thief = world.arrive(real), world.arrive(replace(victim, id="madeup"))
    assert honest.heading == thief.heading == "Consent"
    assert "prolific_unverified" in honest.row.flags

    world.fake.interfere = breakdown
    run_jobs("Poll")
    assert (honest.row.prolific_entry.verification, honest.row.exit_status) == ("read", "")
    assert (thief.row.prolific_entry.verification, thief.row.exit_status) == ("failed", "removed")
    assert world.arrive(victim).heading == "Consent"


def test_a_made_up_entry_that_finished_during_an_outage_loses_its_place(world):
    world.open()
    made_up = replace(world.take_place(), id="madeup")
    breakdown, world.fake.interfere = world.fake.interfere, outage
    thief = world.arrive(made_up).send(consent="yes").send()
    assert thief.row.exit_status == "done"
    world.fake.interfere = breakdown
    run_jobs("Poll")
    assert (thief.row.exit_status, thief.row.prolific_entry.verification) == ("removed", "failed")


def test_a_signed_link_is_verified_once_and_then_dropped_from_the_address(world):
    world.open(signs_links=True)
    submission, browser = world.take_place(), Client()
    response = browser.get(world.link(submission), follow=True)
    assert response.redirect_chain[-1][0] == world.study.participants.get().get_absolute_url()
    assert Entry.objects.get().verification == "signed"
    assert not any(request.path.startswith("submissions/") for request in world.fake.requests)
    assert browser.get(world.link(submission, exp=1), follow=True).status_code == 200
    without_query = world.link(world.take_place(), aud=world.recruitment.url.partition("?")[0])
    assert Person().open(without_query).heading == "Consent"


def test_an_expired_foreign_or_unsigned_token_is_refused(world):
    world.open(signs_links=True)
    submission = world.take_place()
    bare, _, token = world.link(submission).partition("&prolific_token=")
    claims = jwt.decode(token, options={"verify_signature": False})
    stranger = rsa.generate_private_key(65537, 2048)
    wrong_on_their_face = [
        bare,
        f"{bare}&prolific_token=x.y.z",
        f"{bare}&prolific_token={jwt.encode(claims, None, 'none')}",
        f"{bare}&prolific_token={jwt.encode(claims, 'k' * 32, 'HS256', {'kid': KEY_ID})}",
        world.link(submission, exp=int(time.time()) - 60),
        world.link(submission, iss="someone"),
        world.link(submission, aud="http://127.0.0.1/study/other/"),
        world.link(submission, sub="another"),
        world.link(submission, prolific={**claims["prolific"], "workspace_id": "theirs"}),
        world.link(submission, prolific={**claims["prolific"], "PROLIFIC_PID": "another"}),
    ]
    forged = [
        f"{bare}&prolific_token={jwt.encode(claims, stranger, 'RS256', {'kid': k})}" for k in (KEY_ID, "b")
    ]
    breakdown, world.fake.interfere = world.fake.interfere, outage
    assert [Person().open(link).status for link in wrong_on_their_face] == [403] * 10
    world.fake.interfere = breakdown
    assert [Person().open(link).status for link in wrong_on_their_face + forged] == [403] * 12
    assert not Participant.objects.exists()


def test_a_signed_link_lets_people_in_while_the_keys_cannot_be_had(world):
    world.open(signs_links=True)
    world.fake.interfere = outage
    assert world.arrive().row.prolific_entry.verification == "pending"
