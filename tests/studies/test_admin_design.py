import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from negotiation.models import Session
from studies.actions.copying import clone_study
from studies.actions.publishing import publish, set_status
from studies.design.document import MAX_ITEMS
from studies.drafts.freezing import freeze
from studies.models import Participant, Study
from tests.studies.admin_forms import save
from tests.studies.building import (
    TWO_BY_TWO,
    Person,
    draft,
    item,
    published,
    rounds,
    survey,
)


@pytest.fixture
def client(client_of, researcher):
    return client_of(researcher)


def change_url(row):
    return reverse(f"admin:studies_{row._meta.model_name}_change", args=[row.pk])


def page_url(study, name):
    return reverse(f"admin:study_{name}", args=[study.pk])


def test_a_new_study_can_be_published_as_it_starts(client, researcher):
    response = save(client, reverse("admin:studies_study_add"), {"title": "Mine", "slug": "mine"})
    study = Study.objects.get(slug="mine", owner=researcher)
    assert "passes every check" in client.get(response.url).text
    client.post(page_url(study, "publish"))
    assert Person(study).heading == "Taking part"


def test_saving_every_form_unchanged_changes_nothing(client, researcher):
    study = clone_study(Study.objects.get(slug="demo"), researcher)
    Study.objects.filter(pk=study.pk).update(capabilities=[], guard=False, proactive=["on_action_requested"])
    study.refresh_from_db()
    before = freeze(study)
    for row in [
        study,
        study.factors.first(),
        *study.steps.filter(name__in=["consent", "practice", "closing"]),
    ]:
        assert save(client, change_url(row)).status_code == 302
    study.refresh_from_db()
    assert freeze(study) == before


def test_a_step_is_added_and_can_be_moved(client, researcher):
    study = draft(owner=researcher)
    url = f"{reverse('admin:studies_step_add')}?study={study.pk}&kind=comprehension"
    question = {
        "items-0-name": "sum",
        "items-0-kind": "number",
        "items-0-text": "1 + 1?",
        "items-0-correct": "two",
    }
    assert "is not a number" in save(client, url, question).text
    assert "already has a step" in save(client, url, {"name": "consent"}).text
    save(client, url, question | {"items-0-correct": "2", "tries": "3"})
    added = freeze(study).steps[1]
    assert (added.options, added.items[0].correct, added.items[0].options) == ({"tries": 3}, ("2",), ())
    client.post(page_url(study, "design"), {"down": study.steps.get(name=added.name).pk})
    assert [step.name for step in study.steps.all()] == ["consent", "rounds", "comprehension", "debrief"]
    save(client, change_url(study.steps.get(name="rounds")), {"after": ""})
    assert [step.name for step in study.steps.all()] == ["rounds", "consent", "comprehension", "debrief"]


def test_a_new_step_goes_where_its_kind_belongs_and_is_summed_up(client, researcher):
    study = draft(owner=researcher)
    for kind in ("pair", "lobby", "bonus"):
        save(client, f"{reverse('admin:studies_step_add')}?study={study.pk}&kind={kind}")
    assert [step.name for step in study.steps.all()] == [
        "consent",
        "bonus",
        "rounds",
        "lobby",
        "pair",
        "debrief",
    ]
    shown = client.get(page_url(study, "design")).text
    assert "£1.00 for 100 points above no deal · all rounds · from £0.00 to £2.00" in shown
    assert "groups of 2 · people are let go after 5 minutes" in shown

    save(client, change_url(study.steps.get(name="bonus")), {"floor_cents": "300"})
    assert "floor is above its cap" in client.get(page_url(study, "design")).text


def test_the_longest_survey_can_be_edited(client, researcher):
    study = draft(survey(*(item(f"q{number}") for number in range(MAX_ITEMS))), owner=researcher)
    save(client, change_url(study.steps.get()), {f"items-{MAX_ITEMS - 1}-text": "Edited"})
    assert freeze(study).steps[0].items[-1].text == "Edited"


def test_a_level_cannot_be_deleted_while_something_is_limited_to_it(client, researcher):
    study = draft(
        rounds(), survey(item("a", only_for={"pace": ["hasty"]})), factors=TWO_BY_TWO, owner=researcher
    )
    pace, rival = study.factors.all()
    assert "Before deleting that level" in save(client, change_url(pace), {"levels-0-DELETE": "on"}).text
    for factor in (pace, rival):
        client.post(reverse("admin:studies_factor_delete", args=[factor.pk]), {"post": "yes"})
    assert [(factor.name, factor.levels.count()) for factor in study.factors.all()] == [("pace", 2)]


def test_questions_are_imported_whole_or_not_at_all(client, researcher):
    study = draft(survey(item("a")), factors=TWO_BY_TWO, owner=researcher)
    url = f"{page_url(study, 'items')}?step={study.steps.get().pk}"

    def upload(rows):
        file = SimpleUploadedFile("q.csv", b"name,kind,text,only_for\n" + rows)
        return client.post(url, {"file": file}, follow=True).text

    assert "no level of this study" in upload(b"b,text,Hi,\nc,text,Ho,pace=slow")
    assert "already has a question" in upload(b"b,text,Hi,\na,text,Ho,")
    upload(b"b,text,Hi,pace=calm")
    assert [(each.name, each.only_for) for each in freeze(study).steps[0].items] == [
        ("a", {}),
        ("b", {"pace": ("calm",)}),
    ]


def test_a_preview_shows_the_chosen_cell_of_the_draft_and_takes_no_place(client, researcher):
    study = published(factors=TWO_BY_TWO, owner=researcher, running={"capacity": 4})
    study.steps.update(text="Not published yet")
    assert "Not published yet" in client.post(page_url(study, "design"), {"preview": 3}, follow=True).text
    preview = Participant.objects.get()
    assert (preview.is_test, preview.cell) == (True, {"pace": "calm", "rival": "toughie"})
    assert all("May we?" in Person(study).html for _ in range(4))


def test_the_publish_page_lists_what_changed(client, researcher):
    study = published(owner=researcher)
    assert "nothing new to publish" in client.get(page_url(study, "publish")).text
    save(client, change_url(study), {"n_steps": "8", "capacity": "5", "slug": "moved"})
    assert "n_steps: from 3 to 8" in client.get(page_url(study, "publish")).text
    assert study.acts.get(kind="changed_limits").value == {"capacity": "5"}
    assert Study.objects.get(pk=study.pk).slug == study.slug


def test_links_are_built_from_the_base_url(client, researcher, settings):
    settings.BASE_URL = "https://lab.example.org"
    study = published(owner=researcher)
    client.post(page_url(study, "invite"), {"labels": "=ann\r\n\r\nbob\r\n"})
    assert "https://lab.example.org/study/study/" in client.get(page_url(study, "invite")).text
    rows = client.get(page_url(study, "invite") + "?download").content.decode("utf-8-sig").splitlines()
    assert rows[1] == f"'=ann,https://lab.example.org/study/study/link/{study.links.first().token}/,0"
    assert len(rows) == 3


def test_only_a_closed_study_is_deleted_and_its_sessions_go_with_it(client, researcher):
    study = draft(rounds(), owner=researcher)
    publish(study, researcher)
    Person(study).walk_away_from_round()
    url = reverse("admin:studies_study_delete", args=[study.pk])
    assert "not closed" in client.post(url, {"post": "yes"}).text
    set_status(study, Study.Status.CLOSED, researcher)
    client.post(url, {"post": "yes"})
    assert not (Study.objects.filter(pk=study.pk).exists() or Session.objects.exists())
