"""One researcher's study, as its owner, a collaborator and a stranger meet it."""

import pytest
from asgiref.sync import async_to_sync
from channels.testing import WebsocketCommunicator
from django.contrib import admin
from django.test import Client
from django.urls import reverse

from negotiation.actions.scenarios import create_scenario
from negotiation.models import Scenario, Session
from parley.asgi import application
from parley.llm.models import LLMCall
from parley.people.scopes import visible_to
from studies.actions.publishing import publish
from studies.admin.pages import PAGES
from studies.models import Study
from tests.studies.admin_forms import save
from tests.studies.building import TWO_BY_TWO, Person, draft, item, rounds, survey

SECRET = "Confidential"


@pytest.fixture
def study(researcher, client_of):
    spec = Scenario.objects.get(slug="job-offer").freeze().model_copy(update={"title": f"{SECRET} deal"})
    scenario = create_scenario(spec, researcher.pk, in_playground=False)
    study = draft(rounds(), survey(item("a")), title=f"{SECRET} study", factors=TWO_BY_TWO, owner=researcher)
    save(client_of(researcher), settings_url(study), {"scenario": scenario.pk})
    publish(study, researcher)
    study.refresh_from_db()
    session = Person(study, f"?id={SECRET}").start_round()
    LLMCall.objects.create(**vars(session.ownership), purpose=SECRET, model_name=SECRET, sent={})
    return study


def settings_url(study):
    return reverse("admin:studies_study_change", args=[study.pk])


def urls_of(study):
    step = study.steps.get(kind="survey")
    rows = [study, step, study.factors.first(), study.participants.get(), study.scenario]
    rows += [Session.objects.get(), LLMCall.objects.get()]
    return [
        *(f"{reverse(f'admin:study_{page}', args=[study.pk])}?step={step.pk}" for page in PAGES),
        *(
            reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_change", args=[row.pk])
            for row in rows
        ),
        *(
            f"{reverse(f'admin:studies_{part}_add')}?study={study.pk}&kind=rounds"
            for part in ("step", "factor")
        ),
    ]


def test_a_stranger_opens_and_changes_nothing(study, other_researcher, client_of):
    stranger = client_of(other_researcher)
    before = (study.acts.count(), study.steps.count(), Study.objects.count())
    extra = [
        reverse(f"admin:studies_{row._meta.model_name}_{verb}", args=[row.pk])
        for row in (study, study.steps.first(), study.factors.first(), study.participants.get())
        for verb in ("delete", "history")
    ]
    form = {"status": "closed", "act": "remove", "post": "yes", "participants": 1, "clone": "", "count": 1}
    for url in [*urls_of(study), *extra]:
        for response in (stranger.get(url), stranger.post(url, form)):
            assert response.status_code in (403, 404) or response.url == "/admin/", url
        assert Client().get(url).url.startswith("/admin/login/")
    assert (study.acts.count(), study.steps.count(), Study.objects.count()) == before


def test_no_list_filter_choice_or_autocomplete_shows_a_strangers_study(study, other_researcher, client_of):
    stranger = client_of(other_researcher)
    own = draft(owner=other_researcher)
    urls = [settings_url(own), f"{reverse('admin:studies_factor_add')}?study={own.pk}", "/admin/"]
    urls += [
        reverse(f"admin:{m._meta.app_label}_{m._meta.model_name}_changelist") for m in admin.site._registry
    ]
    urls += [
        f"/admin/autocomplete/?app_label=studies&model_name={model}&field_name={field}"
        for model, field in [
            ("step", "study"),
            ("study", "scenario"),
            ("act", "participant"),
            ("visit", "session"),
        ]
    ]
    for url in urls:
        assert SECRET not in stranger.get(url).text, url
    assert "Select a valid choice" in save(stranger, settings_url(own), {"scenario": study.scenario_id}).text


def test_a_collaborator_gets_the_study_with_what_belongs_to_it(
    study, researcher, other_researcher, client_of
):
    unused = create_scenario(study.scenario.freeze(), researcher.pk, in_playground=False)
    save(client_of(researcher), settings_url(study), {"collaborators": other_researcher.pk})
    collaborator = client_of(other_researcher)
    for url in urls_of(study):
        assert collaborator.get(url).status_code == 200, url
    assert unused not in visible_to(other_researcher, Scenario.objects.all())
    assert collaborator.get(reverse("admin:studies_study_delete", args=[study.pk])).status_code == 403
    save(collaborator, settings_url(study), {"collaborators": researcher.pk})
    assert list(study.collaborators.all()) == [other_researcher]

    collaborator.post(reverse("admin:study_design", args=[study.pk]), {"clone": ""})
    study.collaborators.clear()
    assert study.scenario not in visible_to(other_researcher, Scenario.objects.all())
    assert Study.objects.get(owner=other_researcher).scenario.owner == other_researcher


@pytest.mark.services
@pytest.mark.django_db(transaction=True)
def test_only_a_studys_researchers_can_watch_its_socket(study, other_researcher, client_of):
    cookie = f"sessionid={client_of(other_researcher).cookies['sessionid'].value}"
    path = f"/ws/watch/{Session.objects.get().stream_id}/"

    @async_to_sync
    async def is_let_in():
        socket = WebsocketCommunicator(
            application, path, [(b"cookie", cookie.encode()), (b"origin", b"http://localhost")]
        )
        is_connected, _ = await socket.connect(timeout=30)
        await socket.disconnect(timeout=30)
        return is_connected

    assert not is_let_in()
    study.collaborators.add(other_researcher)
    assert is_let_in()
