"""One researcher's rows of every kind, with a participant. Each bears a word that nobody else may see."""

from django.contrib import admin
from django.contrib.contenttypes.models import ContentType
from django.utils import timezone

from mediation import SimulationConfig, load_scenario, simulate
from mediation.archive import store_runs
from mediation.models import Experiment, RoomDesign, StoredScenario
from mediation.rooms.api import Occupant, RoomSetup, open_room
from negotiation.actions.scenarios import create_scenario
from negotiation.actions.sessions import start_session
from negotiation.arena import actions as arenas
from negotiation.arena.models import Arena
from negotiation.arena.plans import read_plan
from negotiation.models import Agent, OfferGenerator, Partner, Scenario, Session
from negotiation.pairs.actions.invitations import invite
from negotiation.specs import SeatSetup, SessionSetup
from odrl.models import Tournament
from parley.events.models import Stream
from parley.llm.budgets import set_budget
from parley.llm.models import LLMCall, ModelCheck
from parley.people.models import Guest, Ownership, ReadToken
from studies.prolific.models import Account
from support_agent.models import AssistantProfile, AutopilotProfile
from tests.odrl.dataspace.building import private_dataspace
from tests.studies.building import TWO_BY_TWO, Person, item, published, rounds, survey
from tests.studies.lobby import lobby, pair

SECRET = "Confidential"


class PrivateRows:
    def __init__(self, owner, language_model):
        ownership = Ownership(owner.pk, SECRET)
        named = {**vars(ownership), "name": SECRET}
        study = published(rounds(), survey(item("a")), title=SECRET, factors=TWO_BY_TWO, owner=owner)
        self.person = Person(study, f"?id={SECRET}")
        self.session = self.person.start_round()
        guest = self.person.guest
        spec = Scenario.objects.get(slug="job-offer").freeze().model_copy(update={"title": SECRET})
        policies = Scenario.objects.filter(domain="odrl")[0].freeze().model_copy(update={"title": SECRET})
        self.odrl_scenario = create_scenario(policies, owner.pk, in_playground=False)
        setup = SessionSetup(scenario=policies, seats=(SeatSetup(), SeatSetup()), seed=1)
        self.agreed = start_session(setup, {0: guest, 1: Guest.objects.create()}, ownership)
        self.agreed.status, self.agreed.offer = Session.Status.AGREED, self.agreed.domain.best_outcome(0)
        self.agreed.ended_at = timezone.now()
        self.agreed.save()
        mediated = load_scenario("insurer_drug_contract").model_copy(update={"title": SECRET})
        stored = StoredScenario.objects.create(**vars(ownership), **StoredScenario.fields_from(mediated))
        tournament = Tournament.objects.create(
            **named,
            config={},
            scenario_count=0,
            status="finished",
            stream=Stream.objects.create(**vars(ownership)),
        )
        tournament.figures.create(name="figure", content=SECRET.encode())
        self.room = open_room(RoomSetup(scenario=mediated), ownership, [Occupant("finance", guest.pk, "/")])
        self.account = Account.objects.create(name=SECRET, webhook_secret=SECRET, rehearsal_port=1)
        self.link = study.links.create()
        self.invitation = invite(self.session.setup, guest, 0, ownership)
        self.dataspace_client, *dataspace_rows = private_dataspace(owner, SECRET)
        self.negotiation = dataspace_rows[-1]
        rows = [
            *dataspace_rows,
            *(owner, study, study.steps.last(), study.factors.first(), self.person.row, self.session),
            *(stored, tournament, self.room, self.account, language_model),
            create_scenario(spec, owner.pk, in_playground=False),
            Partner.objects.create(**named, strategy="Boulware", in_playground=False),
            OfferGenerator.objects.create(**named, model=language_model),
            AssistantProfile.objects.create(**named),
            AutopilotProfile.objects.create(**named),
            RoomDesign.objects.create(**named, scenario=stored),
            Experiment.objects.create(**named),
            *store_runs([simulate(SimulationConfig(scenario=mediated, max_turns=2))], ownership),
            LLMCall.objects.create(**vars(ownership), purpose=SECRET, sent={}),
            ModelCheck.objects.create(
                **vars(ownership),
                frozen_model=language_model.freeze().model_dump(mode="json"),
                plan=[],
                stream=Stream.objects.create(**vars(ownership)),
            ),
            Agent.objects.create(**named),
            ReadToken.objects.create(**named),
            self.arena_of(owner),
            set_budget(ownership, max_cost=1, max_tokens=None),
        ]
        self.participant = self.person.row
        group_study = published(lobby(), pair(), title=SECRET, owner=owner)
        self.waiting = self.person.open(group_study.get_absolute_url()).send().row
        self.by_model = {model: model.objects.last() for model in admin.site._registry}
        self.by_model |= {type(row): row for row in rows}

    @staticmethod
    def arena_of(owner):
        arena = arenas.add_arena(
            Arena(owner=owner, name=SECRET),
            read_plan("{agents: [Linear], scenarios: [job-offer]}", "", owner),
        )
        arenas.start(arena.pk)
        return arena

    def arguments(self, route):
        """A value for each name in the route's pattern."""
        model = route.model
        row = self.odrl_scenario if route.name == "odrl-scenario" else self.by_model.get(model, self.session)
        return {
            **dict.fromkeys(["pk", "id", "object_id"], row.pk),
            "content_type_id": ContentType.objects.get_for_model(row).pk,
            "session_id": (self.agreed if route.name == "desk-agreement" else self.session).pk,
            "room_id": self.room.pk,
            "invitation_id": self.invitation.pk,
            "uuid:token": (self.waiting if route.name == "study_waiting" else self.participant).token,
            "str:token": self.link.token,
            "str:key": "wrong",
            "slug": self.link.study.slug,
            "uuid:name": self.account.webhook_name,
            "str:name": "figure" if model else self.session.seats.first().layout[0]["name"],
            "slug:name": "runs",
            "pid": self.negotiation.pk.urn,
            **dict.fromkeys(["dataset_id", "agreement_id"], SECRET),
            "name": "sessions",
            "file_type": "csv",
            "app_label": "studies",
            "url": "nothing",
        }
