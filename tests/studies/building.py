"""Small studies for tests, and a person who takes them over HTTP."""

import re

import yaml
from django.test import Client

from negotiation.actions.moves import make_move
from negotiation.decisions import Actor, Decision, MoveKind
from parley.people.guests import COOKIE, cookie_value
from parley.people.models import Guest
from studies.actions.copying import import_study
from studies.actions.publishing import publish
from studies.models import Participant

AGREEMENT = ["No", "Rather not", "Unsure", "Rather", "Yes"]
CONSENT = {"name": "consent", "kind": "consent", "title": "Consent", "text": "May we?"}
DEBRIEF = {"name": "debrief", "kind": "debrief", "title": "Debrief"}
TWO_BY_TWO = [
    {
        "name": "pace",
        "levels": [{"name": "hasty", "changes": {"n_steps": 2}}, {"name": "calm", "changes": {"n_steps": 4}}],
    },
    {
        "name": "rival",
        "levels": [
            {"name": "softie", "changes": {"partner": "soft"}},
            {"name": "toughie", "changes": {"partner": "hard"}},
        ],
    },
]


def page(name, **more):
    return {"name": name, "kind": "instructions", "title": name.title(), **more}


def rounds(count=1, name="rounds", **more):
    return {"name": name, "kind": "rounds", "title": "Round", "options": {"rounds": count}, **more}


def survey(*items, name="survey", **more):
    return {"name": name, "kind": "survey", "title": "Survey", "items": list(items), **more}


def item(name, kind="likert", **more):
    options = {"options": AGREEMENT} if kind in ("likert", "single", "multiple", "attention") else {}
    return {"name": name, "kind": kind, "text": f"About {name}?", **options, **more}


def document(*steps, defaults=None, materials=None, **more):
    partners = {
        "soft": {"name": "Conceder", "strategy": "Conceder"},
        "hard": {"name": "Boulware", "strategy": "Boulware"},
    }
    return {
        "format_version": 1,
        "title": "A test study",
        "defaults": {"scenario": "job-offer", "partner": "soft", "n_steps": 3, **(defaults or {})},
        "steps": list(steps) or [CONSENT, rounds(), DEBRIEF],
        "materials": {"partner": partners, **(materials or {})},
        **more,
    }


def draft(*steps, owner=None, **more):
    return import_study(yaml.safe_dump(document(*steps, **more)).encode(), "test.yaml", owner)


def published(*steps, **more):
    study = draft(*steps, **more)
    publish(study, None)
    study.refresh_from_db()
    return study


class Person:
    """A browser with a guest's cookie. `html` is the page that it shows."""

    def __init__(self, study=None, query=""):
        self.guest = Guest.objects.create()
        self.client = Client()
        self.client.cookies[COOKIE] = cookie_value(self.guest)
        if study:
            self.open(study.get_absolute_url() + query)
            if self.status == 200 and self.heading == "Welcome":
                self.post(self.url)

    def open(self, url):
        return self._show(self.client.get(url, follow=True), url)

    def post(self, url, **data):
        return self._show(self.client.post(url, data, follow=True), url)

    def reload(self):
        return self.open(self.row.get_absolute_url())

    def send(self, **data):
        return self.post(self.url, **{"turn": self.turn, **data})

    def start_round(self):
        """Press the button, without loading the desk."""
        response = self.client.post(self.url, {"turn": self.turn})
        session = self.row.visits.last().session
        assert response.url == session.get_absolute_url()
        return session

    def walk_away_from_round(self, message=""):
        visit = self.start_round() and self.row.visits.last()
        make_move(visit.session_id, visit.role, Actor.PERSON, 0, Decision(MoveKind.END, message=message))
        self.reload()
        visit.session.refresh_from_db()
        return visit.session

    @property
    def row(self):
        return Participant.objects.filter(guest=self.guest).last()

    @property
    def turn(self):
        return re.search(r'name="turn" value="([^"]+)"', self.html)[1]

    @property
    def heading(self):
        return re.search(r"<h1>(.*?)</h1>", self.html)[1]

    def _show(self, response, url):
        self.url = response.redirect_chain[-1][0] if response.redirect_chain else url
        self.status, self.html = response.status_code, response.content.decode()
        return self
