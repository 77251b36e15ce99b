"""A person at the desk, as a test needs one: a session, their seat, and their browser's cookie."""

from django.test import Client

from negotiation.actions.moves import make_move
from negotiation.actions.sessions import start_session
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.models import Scenario, Seat
from negotiation.specs import PartnerSpec, SeatSetup, SessionSetup
from parley.jobs.running import run_due_jobs
from parley.people.guests import COOKIE, cookie_value
from parley.people.models import Guest, Ownership

# In the bundled job offer, to the candidate: 1, 0.6 and 0. Both roles walk away with 0.35.
BEST = {"Salary": "$80,000", "Days at home": "4 a week", "Holiday": "30 days", "Start": "In 3 months"}
MIDDLE = {"Salary": "$70,000", "Days at home": "2 a week", "Holiday": "25 days", "Start": "In 1 month"}
WORST = {"Salary": "$60,000", "Days at home": "None", "Holiday": "20 days", "Start": "In 2 weeks"}
# With cookies blocked, it also refuses storage.
SAFARI_15 = """delete AbortSignal.timeout;
Object.defineProperty(window, "sessionStorage", { get() { throw new Error("Refused"); } });"""


class Desk:
    def __init__(self, session, role, guest):
        self.session_id, self.role, self.guest = session.pk, role, guest
        self.url = session.get_absolute_url()
        self.client = Client()
        self.client.cookies[COOKIE] = cookie_value(guest)

    @property
    def seat(self):
        return Seat.objects.select_related("session").get(session_id=self.session_id, role=self.role)

    @property
    def session(self):
        return self.seat.session

    @property
    def moves(self):
        return list(self.session.moves.values_list("actor", "kind"))

    def page(self):
        return self.client.get(f"{self.url}state/").json()

    def post(self, command, **body):
        return self.client.post(f"{self.url}{command}/", body, content_type="application/json").json()

    def move(self, kind, offer=None, message=""):
        return self.post("move", seen=self.session.move_count, kind=kind, offer=offer, message=message)

    def exchange(self, offer=BEST):
        assert self.move("offer", offer)["ok"]
        run_due_jobs()

    def other_side(self, kind="offer", offer=MIDDLE, message=""):
        """Move for the other seat, whoever holds it."""
        decision = Decision(MoveKind(kind), offer, message)
        return make_move(self.session_id, 1 - self.role, Actor.PARTNER, self.session.move_count, decision)

    def open_in(self, page, server):
        page.context.add_cookies([{"name": COOKIE, "value": cookie_value(self.guest), "url": server.url}])
        page.goto(server.url + self.url)


def sit_down(partner="Boulware", *, seat=None, scenario=None, ownership=None, guest=None, **settings):
    """The person plays the first role. With no partner, so does a second person, whom the test moves for."""
    if isinstance(partner, str):
        partner = PartnerSpec(name=partner, strategy=partner)
    setup = SessionSetup(
        scenario=scenario or Scenario.objects.get(slug="job-offer").freeze(),
        seats=(seat or SeatSetup(), SeatSetup(partner=partner)),
        **{"seed": 7, **settings},
    )
    guests = {0: guest or Guest.objects.create(), **({} if partner else {1: Guest.objects.create()})}
    session = start_session(setup, guests, ownership or Ownership(None, "playground"))
    return Desk(session, 0, guests[0])


def apply_events(page, events, audience="seat:0"):
    """What the browser's LiveState makes of a page and the events after it."""
    state = page["state"]
    for event in events:
        if event.number > page["cursor"] and event.audience in (audience, "*"):
            state.update(event.data.get("set", {}))
            for name, item in event.data.get("add", {}).items():
                state[name].append(item)
    return state
