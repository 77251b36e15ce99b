"""A class: joining by code, an instructor's pairs, and rematching."""

import re
from random import Random

import pytest

from negotiation.actions.moves import make_move
from negotiation.charts import Axis, Chart, Series
from negotiation.decisions import Actor, Decision, MoveKind
from studies.actions.erasure import withdraw
from studies.actions.pilots import run_bot, start_pilot
from studies.lobby.actions.leading import assign, join_code_of, start
from studies.lobby.models import Group, Lobby, Meeting, Seating
from studies.lobby.pairing import Past, draw_pairs
from tests.studies.building import Person, published
from tests.studies.lobby import arrive, get_ready, lobby, pair, ticket_of
from tests.studies.test_erasure import tables_holding

pytestmark = pytest.mark.django_db
LED = {"led_by_instructor": True, "when_unmatched": "agents"}


def members(step):
    return [
        [ticket.known_as for ticket in group.tickets.order_by("seat")]
        for group in Group.objects.filter(lobby__step_name=step)
    ]


def test_an_instructor_assigns_draws_and_starts_an_odd_class(researcher, client_of):
    study = published(lobby(**LED), pair(), owner=researcher)
    assert "No class has that code" in Person().open("/join/?code=OOOOO").html
    code = join_code_of(study).lower()
    names = ["Ada", "Bo", "<i>Cy", "Di", "zebra-7431"]
    people = [Person().open(f"/join/?code=+{code}").send(name=name) for name in names]
    client, url = client_of(researcher), f"/admin/studies/study/{study.pk}/class/"
    assert "&lt;i&gt;Cy" in client.get(url).text
    assert "Ready so far: 5" in client.get(url + "door/").text

    def act(name, **more):
        pk = Lobby.objects.get().pk
        return client.post(
            url, {"act": f"{name}:{pk}", **{f"{k}-{pk}": v for k, v in more.items()}}, follow=True
        )

    ada, bo, cy = (ticket_of(person).pk for person in people[:3])
    assert "Nobody is paired" in act("start").text
    assert "two different people" in act("assign", first=ada, second=ada).text
    act("assign", first=ada, second=cy)
    act("assign", first=bo, second=ada)
    assert "Start 3 pairs" in act("draw").text
    assert "<th>Candidate</th>" in client.get(url).text
    assert members("lobby") == []

    act("start")
    assert ["Bo", "Ada"] in members("lobby")
    assert sorted(map(len, members("lobby"))) == [1, 2, 2]
    assert {person.reload().heading for person in people} == {"Pair"}
    assert tables_holding("zebra-7431") == {"lobby_ticket"}
    withdraw(people[-1].row)
    assert tables_holding("zebra-7431") == set()


def test_a_second_lobby_repeats_no_pair_and_swaps_every_role():
    study = published(
        lobby(**LED), pair(), lobby(name="again", **LED), pair("second"), defaults={"n_steps": 1}
    )
    pilot = start_pilot(study, 7, None)
    run_bot(pilot.participants.first())
    assert {bot.exit_status for bot in pilot.participants.all()} == {"done"}
    first, second = ({frozenset(names) for names in members(step)} for step in ("lobby", "again"))
    assert (len(first), len(second), first & second) == (4, 4, set())
    roles = {
        tuple(s.role for s in Seating.objects.filter(ticket__participant=bot))
        for bot in pilot.participants.all()
    }
    assert roles == {(0, 1), (1, 0)}


def test_without_an_instructor_old_partners_wait_for_new_ones():
    study = published(lobby(), pair(), lobby(name="again", new_partners=True), pair("second"))
    people = arrive(study, 4)
    for person in people:
        person.reload().send()
    for meeting in (group.meetings.get() for group in Group.objects.all()):
        type(meeting.session).objects.filter(pk=meeting.session_id).update(status="ended")
    for count, person in zip((0, 0, 1, 2), people, strict=True):
        person.reload().send()
        assert len(members("again")) == count
    assert not set(map(frozenset, members("lobby"))) & set(map(frozenset, members("again")))


def test_five_draws_in_a_class_of_forty_repeat_no_pair():
    pasts, rng, met = {person: Past() for person in range(1, 41)}, Random(1), set()
    for _ in range(5):
        for seats in draw_pairs(pasts, rng):
            met.add(frozenset(seats))
            for role, person in enumerate(seats):
                assert pasts[person].role != role
                pasts[person].role = role
                pasts[person].groups.add(len(met))
    assert len(met) == 100


def test_the_numbers_of_close_pairs_do_not_cover_each_other():
    axis = Axis("", [(0, "0"), (1, "1")])
    chart = Chart("", axis, axis, [Series("", "", [(0.5, 0.5), (0.5, 0.51)], tags=["11", "12"])])
    one, other = re.findall(r'<text x="([\d.]+)"[^>]*>1[12]<', chart.render())
    assert abs(float(one) - float(other)) > 10


def test_the_debrief_places_each_pair_and_names_nobody_unasked(researcher, client_of):
    study = published(lobby(**LED), pair(), owner=researcher)
    people = [Person(study).send(name=name) for name in ("Ada", "Bo", "Cy", "Di")]
    tickets = [ticket_of(person).pk for person in people]
    for first, second in (tickets[:2], tickets[2:]):
        assign(Lobby.objects.get(), first, second)
    start(Lobby.objects.get(), researcher)
    for person in people:
        get_ready(person)
    agreed, ended = (meeting.session for meeting in Meeting.objects.all())
    asked, countered = (agreed.domain.best_outcome(role) for role in (0, 1))
    moves = [Decision(MoveKind.OFFER, asked), Decision(MoveKind.OFFER, countered), Decision(MoveKind.ACCEPT)]
    for number, move in enumerate(moves):
        make_move(agreed.pk, number % 2, Actor.PERSON, number, move)
    make_move(ended.pk, 0, Actor.PERSON, 0, Decision(MoveKind.END))

    url = f"/admin/studies/study/{study.pk}/class/debrief/"
    response = client_of(researcher).get(url)
    debrief = response.context["debrief"]
    placed = {series.label: (series.points, series.tags) for series in debrief.frontier.series}
    assert placed["Deals"] == ([(0, 1)], ["1"])
    assert placed["No deal"] == ([tuple(role.reserved_value for role in ended.setup.scenario.roles)], ["2"])
    assert [series.points for series in debrief.anchoring.series] == [[(1, 0)]]
    assert debrief.payoffs[0][1][-1] == ("$80,000", ["30", "0"])
    assert "Ada" not in response.text
    assert "Ada · Bo" in client_of(researcher).get(url + "?names=on").text
    withdraw(people[0].row)
    assert "– · Bo" in client_of(researcher).get(url + "?names=on").text
