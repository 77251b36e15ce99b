from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from negotiation.models import Partner, Scenario, Session
from parley.jobs.models import Job
from parley.jobs.running import run_due_jobs
from studies.actions.publishing import publish, set_status
from studies.models import Answer, Participant, Study
from tests.studies.building import (
    CONSENT,
    DEBRIEF,
    TWO_BY_TWO,
    Person,
    draft,
    item,
    page,
    published,
    rounds,
    survey,
)

pytestmark = pytest.mark.django_db

CHECK = {
    "name": "check",
    "kind": "comprehension",
    "title": "Check",
    "options": {"tries": 2},
    "items": [item("sure", "single", correct=["Yes"])],
}


def let_time_pass(minutes):
    earlier = timezone.now() - timedelta(minutes=minutes)
    Participant.objects.update(active_at=earlier)
    Job.objects.filter(work="studies.jobs.IdleCheck").update(run_after=earlier)
    run_due_jobs()


def test_a_person_goes_through_every_step_in_order():
    after = survey(item("glad"), timing="after_each_round")
    study = published(
        CONSENT, page("rules"), CHECK, rounds(2), after, DEBRIEF, rules={"completion_text": "**Bye**"}
    )
    person = Person(study)
    assert person.send(consent="yes").heading == "Rules"
    assert person.send().heading == "Check"
    person.send(q1="5")
    for number in (1, 2):
        assert f"Round {number} of 2" in person.html
        person.walk_away_from_round()
        person.send(q1="2")
    assert person.heading == "Debrief"
    assert "<strong>Bye</strong>" in person.send().html
    assert person.row.exit_status == "done"
    assert person.open(study.get_absolute_url()).heading == "Thank you"


def test_an_old_or_invented_turn_neither_skips_nor_repeats_a_step():
    person = Person(published(survey(item("glad")), page("second"), page("third")))
    first_turn = person.turn
    assert person.send(turn="2.0").heading == "Survey"
    assert person.send(q1="1").heading == "Second"
    assert person.send(turn=first_turn, q1="5").heading == "Second"
    assert list(Answer.objects.values_list("value", flat=True)) == ["No"]


def test_starting_a_round_twice_makes_one_session():
    person = Person(published(rounds()))
    assert person.start_round() == person.start_round() == Session.objects.get()
    assert "Return to the negotiation" in person.reload().html


def test_changing_the_link_draws_no_new_condition_unnoticed():
    study = published(factors=TWO_BY_TWO)
    person = Person(study, "?id=first")
    assert person.url == person.open(study.get_absolute_url()).url
    assert "another link" in person.open(study.get_absolute_url() + "?id=second").html
    assert study.participants.count() == 1
    assert person.post(person.url).row.flags == {"shared_browser": "P0001 had used it."}


def test_an_outside_id_or_a_page_address_opens_nothing_in_another_browser():
    study = published()
    person = Person(study, "?id=abc")
    assert Person(study, "?id=ABC").heading == "This link has already been used"
    stranger = Person().post(person.url, turn="0.0", consent="no")
    assert (stranger.status, person.row.exit_status) == (404, "")


def test_a_client_without_cookies_takes_no_place():
    study = published()
    first = Client().get(study.get_absolute_url())
    assert "Cookies are blocked" in Client().get(first.url).text
    assert not study.participants.exists()
    assert "May we?" in Client().get(study.get_absolute_url(), follow=True).text


def test_no_page_names_the_condition_or_the_partner():
    person = Person(published(CONSENT, rounds(), survey(item("glad")), DEBRIEF, factors=TWO_BY_TWO))
    seen = [person.html, person.send(consent="yes").html]
    desk = person.start_round().get_absolute_url()
    seen.append(person.client.get(desk + "state/").text)
    person.walk_away_from_round()
    seen += [person.html, person.send(q1="1").html, person.send().html]
    for secret in ("hasty", "calm", "softie", "toughie", "Conceder", "Boulware", "rival"):
        assert secret not in "".join(seen)


def test_declining_consent_frees_the_place():
    study = published(running={"capacity": 1})
    person = Person(study)
    assert Person(study).heading == "This study is full"
    assert person.send().heading == "Consent"
    assert person.send(consent="no").heading == "You chose not to take part"
    assert Person(study).heading == "Consent"


def test_a_comprehension_check_allows_its_tries_and_a_double_click_costs_one():
    study = published(page("rules", text="Say yes."), CHECK, DEBRIEF)
    person, other = Person(study).send(), Person(study).send()
    assert "Say yes." in person.html
    turn = person.turn
    person.send(q1="1").send(turn=turn, q1="1").send()
    assert "1 more try" in person.html
    assert person.send(q1="5").heading == "Debrief"
    assert other.send(q1="1").send(q1="2").heading == "The study ends here"
    assert other.row.exit_status == "failed_check"


@pytest.mark.parametrize(("allowed", "exit_status"), [(None, "done"), (1, "done"), (0, "failed_attention")])
def test_failed_attention_checks_end_the_study_only_past_the_allowance(allowed, exit_status):
    step = survey(item("awake", "attention", correct=["Yes"]))
    person = Person(published(step, rules={"attention_failures_allowed": allowed}))
    assert person.send(q1="1").row.exit_status == exit_status


@pytest.mark.parametrize(
    ("status", "heading"), [("paused", "This study is paused"), ("closed", "This study is closed")]
)
def test_pausing_or_closing_stops_newcomers_only(status, heading):
    study = published(CONSENT, DEBRIEF)
    inside = Person(study)
    set_status(study, Study.Status(status), None)
    assert Person(study).heading == heading
    assert inside.send(consent="yes").send().heading == "Thank you"


def test_a_draft_or_an_unknown_link_admits_nobody():
    assert Person(draft()).heading == "This study is closed"
    assert Person().open("/study/nothing/").status == 404


def test_an_idle_person_times_out_unless_only_the_debrief_is_left():
    study = published(CONSENT, DEBRIEF, rules={"idle_minutes": 10})
    early, late = Person(study), Person(study).send(consent="yes")
    let_time_pass(9)
    assert early.reload().heading == "Consent"
    let_time_pass(11)
    assert early.reload().heading == "Your time ran out"
    assert late.row.exit_status == "done"


def test_nobody_times_out_while_the_clock_of_their_round_runs():
    person = Person(published(rounds(), rules={"idle_minutes": 1}))
    person.start_round()
    let_time_pass(5)
    assert person.row.exit_status == ""


def test_timing_out_stops_a_round_without_a_clock():
    person = Person(published(rounds(), defaults={"time_limit": None}))
    session = person.start_round()
    Session.objects.update(turn_started_at=timezone.now() - timedelta(hours=2))
    let_time_pass(120)
    session.refresh_from_db()
    assert (session.status, session.flags) == ("stopped", {"participant_left": "timed_out"})


def test_edits_after_publishing_reach_only_the_next_version():
    coach = {"assistant": {"coach": {"name": "Mine", "system_prompt": "Be brief."}}}
    study = published(CONSENT, rounds(), defaults={"assistant": "coach"}, materials=coach)
    early = Person(study)
    Scenario.objects.update(first_brief="A new brief", first_reserved_value=0.9)
    Partner.objects.update(delay=99)
    type(study.assistant).objects.update(system_prompt="Ramble.")
    study.steps.update(title="Renamed")
    before_publishing = Person(study)
    assert publish(study, None).number == 2
    late = Person(study)

    def setup_of(person):
        setup = person.send(consent="yes").start_round().setup
        prompt = setup.seats[0].panels["assistant"]["assistant"]["system_prompt"]
        return person.heading, setup.scenario.roles[0].reserved_value, setup.seats[1].partner.delay, prompt

    assert setup_of(early) == setup_of(before_publishing) == ("Round", 0.35, 0, "Be brief.")
    assert setup_of(late) == ("Renamed", 0.9, 99, "Ramble.")
