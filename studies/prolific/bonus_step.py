"""The bonus rule is a step, so that it is frozen with the version and a factor can vary it."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from django import forms
from django.contrib.auth.models import User

from studies.design.conditions import applies
from studies.design.document import Design
from studies.prolific.bonus_rule import MAX_CENTS, BonusRule
from studies.prolific.money import Currency, as_money
from studies.steps.base import AFTER_PREPARING, Place, StepKind

if TYPE_CHECKING:
    from studies.design.plan import Stop


class BonusStep(StepKind):
    name = "bonus"
    label = "Bonus"
    description = (
        "Sets the bonus for counted rounds and rooms, and tells people the rule. Put it before them."
    )
    default_title = "Your bonus"
    template = "studies/prolific/bonus_step.html"
    Options = BonusRule
    asks_nothing = True
    goes_before = ("comprehension", *AFTER_PREPARING)

    def option_fields(self, user: User) -> dict[str, forms.Field]:
        def cents(label: str) -> forms.Field:
            help_text = "In pence or cents: 150 is £1.50."
            return forms.IntegerField(label=label, min_value=0, max_value=MAX_CENTS, help_text=help_text)

        return {
            "currency": forms.ChoiceField(choices=Currency.choices, help_text="Your Prolific workspace's."),
            "measure": forms.ChoiceField(
                label="A round is paid for",
                choices=[
                    ("gain", "Its points above the reserved value"),
                    ("points", "All of its points"),
                    ("agreement", "Reaching an agreement, which counts as 100 points"),
                ],
            ),
            "cents_per_100_points": cents("Pay for 100 points"),
            "paid_rounds": forms.ChoiceField(
                choices=[("all", "All counted rounds, summed"), ("one_at_random", "One, drawn at random")]
            ),
            "floor_cents": cents("Floor"),
            "cap_cents": cents("Cap"),
            "broken_round_cents": forms.IntegerField(
                label="Pay for a broken round",
                min_value=0,
                max_value=MAX_CENTS,
                required=False,
                help_text="A round that our side broke pays as the person's best. With no sound round, it "
                "pays these pence or cents, or if this is empty, its share of the cap.",
            ),
        }

    def summary(self, options: dict[str, Any]) -> list[str]:
        rule = BonusRule(**options)
        amounts = (rule.cents_per_100_points, rule.floor_cents, rule.cap_cents)
        rate, floor, cap = (as_money(cents, rule.currency) for cents in amounts)
        unit = {"gain": "100 points above no deal", "points": "100 points", "agreement": "an agreement"}
        paid = "all rounds" if rule.paid_rounds == "all" else "one round at random"
        return [f"{rate} for {unit[rule.measure]}", paid, f"from {floor} to {cap}"]

    def problems(self, design: Design, stop: "Stop") -> Iterable[str]:
        steps = [step for step in design.steps if step.kind == self.name]
        if sum(applies(step.only_for, stop.levels) for step in steps) > 1:
            yield "A participant would meet two bonus steps. Delete one, or give each to other conditions."
        if len(currencies_of(design)) > 1:
            yield "The bonus steps differ in their currency. Choose one for all."

    def context(self, place: Place) -> dict[str, Any]:
        return {"rule": BonusRule(**place.step.options)}


def currencies_of(design: Design) -> set[str]:
    return {BonusRule(**step.options).currency for step in design.steps if step.kind == BonusStep.name}
