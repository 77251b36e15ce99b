"""Each parameter, changed alone, against a rival that repeats one offer."""

from contextlib import suppress

import pytest

from odrl import Bambon, NegotiationInfeasible
from tests.odrl.documents import term, use, value_of


def up_to(count):
    return use(term("count", "lteq", count))


def purposes(labels):
    return use(term("purpose", "isAnyOf", list(labels)))


def answers(opening, hard, offer, **parameters):
    agent, given = Bambon("Provider", opening, hard, role="assigner", **parameters), []
    with suppress(NegotiationInfeasible):
        while not given or given[-1]["@type"] == "odrl:Offer":
            given.append(agent.observe(offer)[1])
    return given


def counts(**parameters):
    return [value_of(answer, "count") for answer in answers(up_to(0), up_to(900), up_to(1000), **parameters)]


def label_bids(own="ab", theirs="cd", **parameters):
    return [
        set(value_of(bid, "purpose")) for bid in answers(purposes(own), None, purposes(theirs), **parameters)
    ]


def test_a_faster_learner_sees_sooner_that_the_rival_stands_firm():
    assert sum(counts(lr=1)[:8]) > sum(counts(lr=0)[:8])


def test_inertia_holds_bids_back():
    assert all(slow < quick for slow, quick in zip(counts(inertia=0.9)[:8], counts(inertia=0), strict=False))


def test_tau_in_decides_how_long_our_own_label_stays():
    assert sum("a" in bid for bid in label_bids(tau_in=0.2)) > sum(
        "a" in bid for bid in label_bids(tau_in=0.9)
    )


def test_tau_out_decides_how_soon_the_rivals_label_enters():
    early, late = (["c" in bid for bid in label_bids(tau_out=tau)].index(True) for tau in (0.1, 0.9))
    assert early < late


def test_max_set_k_caps_a_proposed_set():
    sizes = {k: max(map(len, label_bids(max_set_k=k, tau_in=0.1, tau_out=0.1)[:5])) for k in (2, 3)}
    assert sizes == {2: 2, 3: 3}


def test_a_set_that_overlaps_enough_snaps_to_the_rivals():
    assert label_bids("ab", "abc", jaccard_snap_threshold=0.6)[0] == set("abc")
    assert label_bids("ab", "abc", jaccard_snap_threshold=0.9)[0] == set("ab")


@pytest.mark.parametrize("rounds", [1, 3, 7])
def test_no_agreement_until_delays_acceptance(rounds):
    assert len(answers(up_to(5), None, up_to(5), no_agreement_until=rounds)) == rounds


def test_max_rounds_ends_the_negotiation():
    assert len(counts(max_rounds=4)) == 4


@pytest.mark.parametrize(("window", "patience"), [(10, 8), (3, 8), (10, 2)])
def test_bambon_withdraws_when_the_rival_comes_no_closer(window, patience):
    assert len(counts(hopeless_window=window, hopeless_patience=patience)) == window + patience


def test_a_rival_that_keeps_coming_closer_is_not_hopeless():
    agent = Bambon("Provider", up_to(0), up_to(10), role="assigner", hopeless_window=2, hopeless_patience=1)
    assert [agent.observe(up_to(count))[0] for count in range(1000, 100, -30)] == [None] * 30


@pytest.mark.parametrize("wrong", [{"lr": -1}, {"inertia": 2}, {"max_set_k": 0}, {"max_rounds": 2.5}])
def test_a_value_out_of_range_is_refused_by_name(wrong):
    with pytest.raises(ValueError, match=f"^{next(iter(wrong))} is"):
        Bambon("Us", use(), **wrong)
