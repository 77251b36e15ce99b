"""Small ODRL scenarios, and sessions on them."""

from negotiation.actions.sessions import start_session
from negotiation.domains import domain_for
from negotiation.specs import PartnerSpec, SeatSetup, SessionSetup
from odrl import Scenario, bundled_scenarios, load_scenario, read_policy
from odrl.desk.scenarios import scenario_spec
from parley.jobs.running import run_due_jobs
from parley.people.models import Ownership
from tests.studies.building import Person

BAMBON = PartnerSpec(name="Bambon", strategy="Bambon", talks=True)
# On "hospital-records", lawful for both sides.
FAIR = {
    "Purpose": ["drug safety", "product development"],
    "Duration": 365,
    "Number of uses": 2000,
    "Payment": 55555,
}


def term(operand, operator, value, **more):
    return {"leftOperand": operand, "operator": operator, "rightOperand": value, **more}


def use(*terms, **more):
    return {"@type": "Offer", "permission": [{"action": "use", "constraint": list(terms)}], **more}


def spec_of(provider, consumer, hard_provider=None, hard_consumer=None):
    policies = map(read_policy, (provider, consumer, hard_provider, hard_consumer))
    return scenario_spec(Scenario(*policies, {"title": "A test"}))


def domain_of(*documents):
    return domain_for(spec_of(*documents))


def bundled(slug="hospital-records"):
    return scenario_spec(load_scenario(bundled_scenarios()[slug]))


class Sitter(Person):
    """A person at a desk."""

    def command(self, name, **body):
        reply = self.client.post(f"{self.desk}{name}/", body, content_type="application/json")
        run_due_jobs()
        return reply

    def move(self, kind, offer=None):
        return self.command("move", kind=kind, offer=offer, seen=self.state["round"]["moves_made"])

    def read(self, name=""):
        response = self.client.get(self.desk + name)
        assert response.status_code == 200
        return response.content.decode()

    @property
    def state(self):
        return self.client.get(self.desk + "state/").json()["state"]


def seated(first, second, scenario=None, **more):
    """A session, then a `Sitter` for each seat that has no partner."""
    setup = SessionSetup(scenario=scenario or bundled(), seats=(first, second), seed=1, **more)
    people = {role: Sitter() for role, seat in enumerate(setup.seats) if seat.partner is None}
    session = start_session(setup, {role: one.guest for role, one in people.items()}, Ownership(None, "test"))
    for person in people.values():
        person.desk = session.get_absolute_url()
    run_due_jobs()
    return session, *people.values()


def against_bambon(seat=None, **more):
    """The person is the hospital."""
    return seated(seat or SeatSetup(), SeatSetup(partner=BAMBON), **more)
