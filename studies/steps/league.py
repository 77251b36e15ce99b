from collections import Counter
from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db.models import Count, Q
from pydantic import Field

from negotiation.actions.record import flag_session
from negotiation.models import Agent, Partner
from negotiation.specs import PartnerSpec
from parley.documents import DocumentError
from parley.live.actions import add_flag
from parley.people.scopes import visible_to
from studies.design.document import Design, StepSpec
from studies.design.fields import declare
from studies.design.plan import PlannedStep
from studies.drafts.materials import row_for
from studies.models import Participant, Step, Version, Visit
from studies.models.record import HOLDS_A_PLACE
from studies.setups import setup_problems
from studies.step_kind import CurrentStep, Transition, Verdict
from studies.steps.rounds import Rounds, RoundsOptions

LEAGUE = "league"
PASSED_OVER = "agents_passed_over"


class LeagueOptions(RoundsOptions):
    partners: tuple[PartnerSpec, ...] = Field(default=(), max_length=200)
    is_public: bool = declare(
        False,
        "make the leaderboard public",
        "Anybody with its link then sees the partners' names and figures.",
    )


class League(Rounds):
    name = LEAGUE
    label = "League"
    description = (
        "Counted rounds, each against another of several partners, balanced over partners, roles and order."
    )
    Options = LeagueOptions

    def option_fields(self, user: User) -> dict[str, forms.Field]:
        steps = Step.objects.filter(Q(study__owner=user) | Q(study__collaborators=user), kind=LEAGUE)
        in_use = [pk for options in steps.values_list("options", flat=True) for pk in options["partners"]]
        rows = visible_to(user, Partner.objects.all()) | Partner.objects.filter(
            Q(owner=None) | Q(pk__in=in_use)
        )
        partners = forms.TypedMultipleChoiceField(
            coerce=int, choices=[(row.pk, row.name) for row in rows], widget=forms.CheckboxSelectMultiple
        )
        return {"partners": partners} | super().option_fields(user)

    def summary(self, options: dict[str, Any]) -> list[str]:
        return [f"each person meets {options.get('rounds', 1)} of {len(options['partners'])} partners"]

    def freeze_options(self, options: dict[str, Any]) -> dict[str, Any]:
        rows = Partner.objects.in_bulk(options["partners"])
        if len(rows) < len(set(options["partners"])):
            raise DocumentError("One of its league's partners was deleted. Open that step, and save it.")
        return options | {"partners": [rows[pk].freeze() for pk in options["partners"]]}

    def thaw_options(self, options: dict[str, Any], user: User | None) -> dict[str, Any]:
        return options | {"partners": [row_for(spec, user).pk for spec in LeagueOptions(**options).partners]}

    def rounds(self, step: StepSpec) -> int:
        return int(step.options["rounds"])

    def opponents(self, step: StepSpec) -> tuple[PartnerSpec, ...]:
        return LeagueOptions(**step.options).partners

    def problems(self, design: Design, planned: PlannedStep) -> Iterator[str]:
        options, treatment = (
            LeagueOptions(**planned.step.options),
            design.treatment(planned.levels, planned.step),
        )
        if len({partner.name for partner in options.partners}) < max(options.rounds, len(options.partners)):
            yield "It needs at least as many partners as rounds, each with a name of its own."
        if treatment.partner_lines is not None:
            yield "A league's partners speak for themselves. Leave the partner's messages empty."
        for partner in options.partners:
            yield from setup_problems(design, treatment, partner)

    def role_of(self, current: CurrentStep) -> int:
        """It is known before the agent is, since the brief comes first. Roles alternate, from either."""
        return (current.participant.number + (current.planned.round_number or 0)) % 2

    def start(self, current: CurrentStep, opponent: PartnerSpec | None = None) -> Verdict:
        """Takes the version's lock, so that people who start at once are spread too."""
        participant, visit = current.participant, current.visit
        Version.objects.select_for_update(no_key=True).filter(pk=participant.version_id).values("pk").get()
        ranked = self._least_played(current)
        agents = Agent.objects.filter(name__in=[partner.agent.name for partner in ranked if partner.agent])
        online = {agent.name for agent in agents if agent.is_online}
        able = [partner for partner in ranked if not partner.agent or partner.agent.name in online]
        if not able:
            add_flag(
                participant, "league_round_skipped", f"In round {visit.round_number}, no agent was online."
            )
            return Transition.NEXT
        visit.opponent = able[0].name
        verdict = super().start(current, able[0])
        if (passed := ranked[: ranked.index(able[0])]) and visit.session_id:
            flag_session(
                visit.session_id, PASSED_OVER, "\n".join(["Offline:", *(partner.name for partner in passed)])
            )
        return verdict

    def _least_played(self, current: CurrentStep) -> list[PartnerSpec]:
        """Those that the person has not met. The least played in this round and role come first."""
        participant, visit = current.participant, current.visit
        peers = Participant.objects.filter(
            HOLDS_A_PLACE,
            version=participant.version_id,
            is_test=participant.is_test,
            pilot=participant.pilot_id,
        )
        played = Visit.objects.filter(participant__in=peers, step=visit.step).exclude(opponent="").order_by()
        here, anywhere = Counter[str](), Counter[str]()
        for name, number, role, count in played.values_list("opponent", "round_number", "role").annotate(
            Count("pk")
        ):
            anywhere[name] += count
            here[name] += count if (number, role) == (visit.round_number, self.role_of(current)) else 0
        met = set(participant.visits.filter(step=visit.step).values_list("opponent", flat=True))
        partners = [each for each in LeagueOptions(**current.step.options).partners if each.name not in met]
        current.random("league").shuffle(partners)
        return sorted(partners, key=lambda partner: (here[partner.name], anywhere[partner.name]))
