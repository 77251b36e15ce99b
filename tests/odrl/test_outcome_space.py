from random import Random

import pytest
from negmas.sao import ConcederTBNegotiator, SAOMechanism, ToughNegotiator

from odrl import HardPolicyVeto, LawfulGrid, ODRLOutcomeSpace, count_hard_violations
from odrl.outcomes.negotiators import BambonNegotiator, negmas_space, negmas_utility, with_veto
from tests.odrl.documents import scenario, term, use, value_of


def up_to(count):
    return use(term("count", "lteq", count))


def run(space, provider, consumer, steps=20):
    mechanism = SAOMechanism(outcome_space=negmas_space(space), n_steps=steps)
    mechanism.add(provider)
    mechanism.add(consumer)
    mechanism.run()
    return mechanism


def test_the_grid_has_41_levels_and_the_subsets_of_both_openings_labels():
    space = ODRLOutcomeSpace(
        use(term("count", "lteq", 0), term("purpose", "isAnyOf", ["a", "b"])),
        use(term("count", "gteq", 400), term("purpose", "isAnyOf", ["b", "c"])),
    )
    assert space.cardinality == 41 * 7
    assert space.to_odrl(space.opening("assignee"))["permission"][0]["constraint"] == [
        term("count", "lteq", 400),
        term("purpose", "isAnyOf", ["b", "c"]),
    ]
    middle = space.to_outcome(use(term("count", "lteq", 103), term("purpose", "eq", "b")))
    assert space.utility(middle, "assigner") == pytest.approx((0.75 + 0.5) / 2)
    assert negmas_utility(space, "assignee")(middle) == pytest.approx((0.25 + 0.5) / 2)


def test_an_outcome_survives_being_written_as_odrl():
    for seed in range(10):
        space = ODRLOutcomeSpace(*scenario(seed)[:2])
        outcome = space.sample(Random(seed))
        assert space.to_outcome(space.to_odrl(outcome)) == outcome


def test_two_bambons_agree_in_a_space_too_large_to_list():
    provider, consumer, hard_provider, hard_consumer = scenario(4, issues=16, on_grid=True)
    space = ODRLOutcomeSpace(provider, consumer)
    assert space.cardinality > 10**16
    sides = (
        BambonNegotiator(space, hard_provider, "assigner"),
        BambonNegotiator(space, hard_consumer, "assignee"),
    )
    agreement = space.to_odrl(run(space, *sides).agreement)
    assert count_hard_violations(agreement, hard_provider, "assigner") == 0
    assert count_hard_violations(agreement, hard_consumer, "assignee") == 0


@pytest.mark.parametrize("steps", [6, 80])
def test_bambon_concedes_by_the_real_deadline_and_never_snaps_over_its_bound(steps):
    space = ODRLOutcomeSpace(up_to(0), up_to(400))
    assert value_of(space.to_odrl(space.to_outcome(up_to(108))), "count") == 110
    bambon = BambonNegotiator(space, up_to(108), "assigner")
    mechanism = run(space, bambon, ToughNegotiator(ufun=negmas_utility(space, "assignee")), steps)
    offered = [value_of(space.to_odrl(offer), "count") for offer in mechanism.negotiator_offers(bambon.id)]
    assert (len(offered), max(offered), offered[-1]) == (steps, 100, 100)
    assert offered[steps // 3] < 100


def test_the_veto_keeps_a_negmas_strategy_from_signing_a_breach():
    space = ODRLOutcomeSpace(up_to(0), up_to(400))

    def agreement(strategy, *arguments):
        provider = strategy(*arguments, ufun=negmas_utility(space, "assigner"))
        return run(space, provider, BambonNegotiator(space, need, "assignee")).agreement

    need = use(term("count", "gteq", 200))
    assert agreement(ConcederTBNegotiator) >= (20,)
    assert agreement(with_veto(ConcederTBNegotiator), LawfulGrid.of(space, up_to(100), "assigner")) is None


def test_the_veto_turns_an_unlawful_acceptance_into_the_nearest_lawful_offer():
    class Pushover:
        def observe(self, offer):
            return {}, offer | {"@type": "odrl:Agreement"}

    shim = HardPolicyVeto(Pushover(), up_to(100), "assigner")
    signals, answer = shim.observe(up_to(500))
    assert (signals, answer["@type"], value_of(answer, "count"), shim.vetoes) == (None, "odrl:Offer", 100, 1)
    assert shim.observe(up_to(90)) == ({}, up_to(90) | {"@type": "odrl:Agreement"})
