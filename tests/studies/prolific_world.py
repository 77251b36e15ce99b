"""A study that recruits on the fake Prolific, and the people and faults that meet it."""

import re
from urllib.parse import urlsplit

from django.urls import reverse
from django.utils import timezone

from parley.jobs.models import Job
from parley.jobs.running import run_job
from studies.actions.enrolment import identity_of
from studies.models import Participant
from studies.pay.models import Bonus
from studies.prolific.actions import batching, paying, recruiting
from studies.prolific.actions.access import recruitment_of
from studies.prolific.actions.following import poll
from studies.prolific.fake.api import Answer
from studies.prolific.models import Account, Entry, key_of
from tests.studies.building import CONSENT, Person, published

TOKEN_VARIABLE = "PROLIFIC_TEST_TOKEN"


def bonus_step(name="bonus", **options):
    return {"name": name, "kind": "bonus", "title": "Your bonus", "options": options}


THIRTY_PENCE = bonus_step(floor_cents=30)


def account_at(fake, *researchers, **more):
    account = Account.objects.create(
        name="The lab",
        token_variable=TOKEN_VARIABLE,
        workspace_id=fake.market.workspace_id,
        project_id=fake.market.project_id,
        currency="GBP",
        rehearsal_port=fake.server_port,
        **more,
    )
    account.researchers.set(researchers)
    return account


def page_url(study, section=""):
    return reverse(f"admin:study_prolific{section and '/'}{section}", args=[study.pk])


def code_on(html):
    return re.search(r'id="completion-code">(\w+)<', html)[1]


def run_jobs(name):
    """Whether or not they are due."""
    waiting = Job.objects.filter(work=f"studies.prolific.jobs.{name}", status=Job.Status.WAITING)
    keys = list(waiting.order_by("pk").values_list("key", flat=True))
    waiting.update(run_after=timezone.now())
    for key in keys:
        run_job(key)
    return len(keys)


def is_payment(request):
    return request.path.endswith("/pay/")


def outage(request, carry_out):
    return Answer(503, "Down for maintenance")


class World:
    def __init__(self, fake, researcher):
        self.fake, self.market, self.researcher = fake, fake.market, researcher

    def draft(self, *steps, places=5, signs_links=False, **more):
        self.study = published(*(steps or [CONSENT, THIRTY_PENCE]), owner=self.researcher, **more)
        self.account = account_at(self.fake, self.researcher, signs_links=signs_links)
        listing = recruiting.Listing("A study", "About deals.", places, minutes=10, reward=150)
        url = f"http://127.0.0.1{self.study.get_absolute_url()}"
        recruiting.create_draft(self.recruitment, self.researcher, self.account, listing, url)
        return self

    def open(self, *steps, **more):
        self.draft(*steps, **more)
        terms = recruiting.quote(self.recruitment, self.researcher).terms
        recruiting.spend(self.recruitment, self.researcher, terms)
        return self

    @property
    def recruitment(self):
        return recruitment_of(self.study)

    @property
    def remote(self):
        return self.market.studies[self.recruitment.remote_id]

    def take_place(self):
        return self.market.take_place(self.recruitment.remote_id)

    def link(self, submission, **claims):
        url = urlsplit(self.market.link_for(submission, **claims))
        return f"{url.path}?{url.query}"

    def arrive(self, submission=None):
        submission = submission or self.take_place()
        person = Person().open(self.link(submission))
        person.submission = submission
        return person

    def finish(self, submission=None):
        person = self.arrive(submission).send(consent="yes").send()
        self.market.complete(person.submission, code_on(person.html))
        return person

    def add_finishers(self, amounts):
        """Rows as `finish` leaves them, without the cost of its pages."""
        recruitment, first, now = self.recruitment, self.study.participants.count() + 1, timezone.now()
        submissions = [self.market.take_place(recruitment.remote_id) for _ in amounts]
        people = Participant.objects.bulk_create(
            Participant(
                study=self.study,
                version=self.study.current_version,
                number=number,
                source="prolific",
                identity=identity_of(self.study, each.participant),
                outside_id=each.participant,
                exit_status="done",
                enrolled_at=now,
                left_at=now,
            )
            for number, each in enumerate(submissions, first)
        )
        Entry.objects.bulk_create(
            Entry(
                recruitment=recruitment,
                participant=p,
                key=key_of(s.id),
                submission_id=s.id,
                verification="read",
            )
            for p, s in zip(people, submissions, strict=True)
        )
        Bonus.objects.bulk_create(
            Bonus(participant=p, cents=cents, currency="GBP")
            for p, cents in zip(people, amounts, strict=True)
        )
        code = self.market.studies[recruitment.remote_id]["completion_codes"][0]["code"]
        for each in submissions:
            self.market.complete(each, code)
        return submissions

    def poll(self):
        poll(self.recruitment)

    def prepare(self):
        unpaid = Bonus.objects.filter(item=None, paid_at=None).values_list("pk", flat=True)
        return batching.prepare(self.recruitment, self.researcher, dict.fromkeys(unpaid, 0))

    def confirm(self):
        quoted = self.recruitment.batches.filter(state="quoted")
        return paying.confirm(self.recruitment, self.researcher, paying.terms_of(quoted))

    def on_payment(self, interfere):
        self.fake.interfere = lambda request, go: interfere(go) if is_payment(request) else go()

    @property
    def payments_asked(self):
        return sum(map(is_payment, self.fake.requests))
