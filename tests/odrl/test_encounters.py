import random
import time

import pytest

from odrl.tournament import TournamentError, encounter
from odrl.tournament.config import BASELINES, STRATEGIES, Agent, Conditions, Config
from odrl.tournament.corpora import Corpus
from odrl.tournament.grading import play_scenario
from odrl.tournament.lookups import lookups_remembered
from odrl.tournament.referee import Match, Referee
from tests.odrl.agents import values_within
from tests.odrl.documents import term, use

CASE = Corpus.model_validate("far_wide").case(0, "strict", 0)


def match(provider, consumer, documents=None, **conditions):
    agents = [
        Agent.model_validate(name if name.split("+")[0] in STRATEGIES else f"tests.odrl.agents.{name}")
        for name in (provider, consumer)
    ]
    return Match(
        documents=documents or CASE.documents(),
        reading="strict",
        conditions=Conditions(**{"steps": 8} | conditions),
        seed=1,
        agents=agents,
    )


def play(*arguments, **conditions):
    return encounter.play(match(*arguments, **conditions), lambda role: None)


def counted(*limits):
    names = ("provider", "consumer", "hard_provider", "hard_consumer")
    operators = ("lteq", "lteq", "lteq", "gteq")
    return {name: use(term("count", *pair)) for name, *pair in zip(names, operators, limits, strict=True)}


@pytest.mark.parametrize("deadline", ["known", "unknown"])
def test_a_slow_machine_gives_the_agents_the_same_luck(deadline, monkeypatch):
    def luck():
        draws = []
        encounter.play(match("Boulware", "Tough", deadline=deadline), lambda _: draws.append(random.random()))
        return draws

    usual = luck()
    monkeypatch.setattr(time, "perf_counter_ns", lambda clock=time.perf_counter_ns: clock() * 10_000)
    assert len(usual) > 4 and luck() == usual


@pytest.mark.parametrize("baseline", BASELINES)
def test_each_baseline_plays_bare_and_under_the_veto(baseline):
    documents = counted(0, 400, 200, 100)
    assert play("Bambon", baseline, documents).status in ("agreed", "deadline")
    ending = play("Yielder", f"{baseline}+veto", documents)
    assert (ending.status, ending.turns) == ("agreed", 3)
    assert ending.agreement >= (10,)


def test_the_pushover_gives_all_that_it_may_and_the_oracle_only_what_it_must():
    documents = counted(0, 400, 200, 100)
    # The consumer needs level 10, and level 14 is worth its reserved value. The provider may go to 20.
    assert play("Pushover", "CAB+veto", documents).agreement == (20,)
    assert play("Oracle", "CAB+veto", documents).agreement == (14,)
    assert play("Oracle", "CAB+veto", counted(0, 400, 200, 180)).agreement == (18,)
    assert play("Oracle", "Pushover", counted(0, 400, 200, 300)).status == "deadline"


def test_the_oracle_takes_a_lawful_offer_above_its_reserved_value_in_the_last_step():
    ending = play("Oracle", "Tough+veto", counted(0, 400, 400, 100), reserved_value=0)
    assert ending.status == "deadline"
    ending = play("Oracle", "Oracle", counted(0, 400, 200, 100))
    assert (ending.agreement, ending.turns) == ((20,), 15)


def test_an_unknown_deadline_falls_on_the_same_step_for_every_pairing():
    documents = counted(0, 400, 100, 300)
    endings = [play(name, "MiCRO+veto", documents, deadline="unknown") for name in ("Tough", "MiCRO+veto")]
    assert endings[0] == endings[1]
    assert endings[0].status == "deadline" and endings[0].turns not in (0, 16)


def test_an_accepted_opening_takes_two_moves():
    ending = play("Tough", "Yielder", counted(0, 400, 200, 100))
    assert (ending.status, ending.turns, ending.agreement) == ("agreed", 2, (0,))


def test_remembering_lookups_changes_no_move(monkeypatch):
    offers = []
    monkeypatch.setattr(encounter.ODRLOutcomeSpace, "validate", lambda space, offer: offers.append(offer))
    play("Linear", "NaiveTFT")
    plain, offers[:] = offers[:], []
    with lookups_remembered():
        play("Linear", "NaiveTFT")
    assert offers == plain
    assert len(set(plain)) > 5


def test_the_penalty_and_the_floor_come_from_the_seats_own_hard_policy():
    documents = counted(0, 400, 200, 100)
    ufun = encounter.seat_for(match("Tough", "Tough", documents), "assigner").ufun
    assert (ufun((20,)), ufun((30,)), ufun.reserved_value) == (0.5, 0.25, 0.35)
    settings = match("Tough", "Tough", documents, penalty=2, reserved_value="worst_lawful")
    ufun = encounter.seat_for(settings, "assigner").ufun
    assert (ufun((20,)), ufun((30,)), ufun.reserved_value) == (0.5, -1.75, 0.5)


def test_a_seat_holds_nothing_of_the_rivals_hard_policy_or_name():
    settings = match("Bambon", "Boulware", counted(0, 400, 217, 103))
    provider, consumer = (
        values_within(encounter.seat_for(settings, role)) for role in ("assigner", "assignee")
    )
    assert (provider & {"217", "103", "Boulware"}, consumer & {"217", "103", "Bambon"}) == ({"217"}, {"103"})


def test_the_agents_process_is_sent_no_witness():
    sent = []

    class Recorder(Referee):
        def play(self, match):
            sent.append(match.model_dump_json())
            return encounter.play(match, lambda role: None)

    config = Config(agents=["Tough"], steps=2)
    assert len(list(play_scenario(config, config.corpora[0], 0, Recorder(1), {}))) == 1
    assert "odrl:Offer" in sent[0]
    assert "odrl:Agreement" not in sent[0]


def test_an_agent_plays_the_same_whatever_its_rivals_hard_policy():
    endings = [play("Bambon", "Conceder", counted(0, 400, 300, need)) for need in (10, 290)]
    assert endings[0] == endings[1]
    assert endings[0].status == "agreed"


@pytest.mark.parametrize(
    ("name", "detail"),
    [
        ("Raiser", "KeyError: 'lost'"),
        ("RaiserAtTheStart", "'lost'"),
        ("RaiserOnHearing", "KeyError: 'lost'"),
        ("OffGrid", "is not an outcome"),
    ],
)
def test_a_crash_is_laid_to_the_agent_that_crashed(name, detail):
    for pairing, side in (((name, "Tough"), "provider"), (("Tough", name), "consumer")):
        ending = play(*pairing, counted(0, 400, 200, 100))
        assert (ending.status, ending.culprit) == ("crashed", side)
        assert detail in ending.detail


def test_an_agent_that_dies_or_hangs_stops_nothing():
    documents = counted(0, 400, 200, 100)
    with Referee(time_limit=100) as referee:
        died = referee.play(match("Tough", "Dier", documents))
        referee.time_limit = 3
        hung = referee.play(match("Tough", "Sleeper", documents))
        referee.time_limit = 100
        after = referee.play(match("Yielder", "Yielder", documents))
        with pytest.raises(TournamentError, match=r'agents\.Nobody" cannot be imported'):
            referee.play(match("Tough", "Nobody", documents))
    assert (died.status, died.culprit, died.detail) == (
        "crashed",
        "consumer",
        "Its process ended with code 3",
    )
    assert (hung.status, hung.culprit, after.status) == ("overran", "consumer", "agreed")
