import hashlib
from pathlib import Path

import pytest

from parley.llm.checks import digest_of
from parley.llm.models import CheckedCase, LanguageModel
from studies.actions.publishing import Unfit, checked_version, publish
from studies.design.differences import differences
from studies.design.treatment import Treatment
from studies.models import RoundSettings, Study
from tests.studies.building import CONSENT, TWO_BY_TWO, Person, draft, item, page, published, rounds, survey
from tests.studies.lobby import lobby, room

pytestmark = pytest.mark.django_db


def factor(name, setting, *values, **more):
    levels = [{"name": f"l{index}", "changes": {setting: value}} for index, value in enumerate(values)]
    return {"name": name, "levels": levels, **more}


UNFIT = {
    "needs at least two levels": {"factors": [factor("f", "n_steps", 2)]},
    "both set n_steps": {"factors": [factor("f", "n_steps", 2, 3), factor("g", "n_steps", 4, 5)]},
    "leaves some of the 4 cells empty": {"factors": TWO_BY_TWO, "running": {"capacity": 3}},
    "The cell pace=calm has no steps": {
        "factors": TWO_BY_TWO[:1],
        "steps": [rounds(only_for={"pace": ["hasty"]})],
    },
    "Make it a multiple of 2": {"factors": [factor("f", "n_steps", 2, 3, within=True)], "steps": [rounds(3)]},
    "are the same for participants": {"factors": [factor("f", "autonomy", "suggest", "full")]},
    'factor "f" are the same': {
        "factors": [factor("f", "n_steps", 2, 3)],
        "steps": [rounds(changes={"n_steps": 5})],
    },
    "There is no partner": {"defaults": {"partner": None}},
    "could go on for ever": {"defaults": {"n_steps": None, "time_limit": None}},
    "cannot be offered": {"defaults": {"tools": ["no_such_tool"]}},
    "needs an assistant to drive it": {
        "defaults": {"autopilot": "a"},
        "materials": {"autopilot": {"a": {"name": "A", "allowed": True}}},
    },
    "Nobody cannot drive": {
        "defaults": {"autopilot": "a"},
        "materials": {"autopilot": {"a": {"name": "A", "allowed": True, "driver": "Nobody"}}},
    },
    "no text to consent to": {"steps": [{**CONSENT, "text": ""}]},
    "It has no questions": {"steps": [survey(), page("end")]},
    "has no correct answer": {"steps": [survey(item("a"), kind="comprehension")]},
    'two questions named "a"': {"steps": [survey(item("a"), item("a"))]},
    "would get two scores": {
        "steps": [survey(item("a", scale="s")), survey(item("b", scale="s"), name="again")]
    },
    "no step with rounds comes before it": {"steps": [page("early", timing="after_each_round"), rounds()]},
    'Nobody would see the question "a"': {
        "factors": [factor("f", "n_steps", 2, 3, within=True)],
        "steps": [rounds(2), survey(item("a", only_for={"f": ["l0"]}), item("b"))],
    },
}


@pytest.mark.parametrize(("problem", "parts"), UNFIT.items())
def test_publishing_names_the_problem_and_freezes_nothing(problem, parts):
    study = draft(*parts.get("steps", ()), **{name: part for name, part in parts.items() if name != "steps"})
    with pytest.raises(Unfit, match=problem):
        publish(study, None)
    assert not study.versions.exists()


def test_publishing_lists_a_missing_key_and_an_unknown_price_together(monkeypatch):
    monkeypatch.delenv("NO_SUCH_KEY", raising=False)
    LanguageModel.objects.create(name="Mystery", model="unheard-of", api_key_env="NO_SUCH_KEY")
    study = draft(
        defaults={"assistant": "a"}, materials={"assistant": {"a": {"name": "A", "model": "Mystery"}}}
    )
    with pytest.raises(Unfit) as unfit:
        publish(study, None)
    key, price = unfit.value.problems
    assert "Set NO_SUCH_KEY" in key
    assert "no known price" in price


def test_a_version_is_its_hash_and_only_a_change_makes_another():
    study = published()
    first = study.current_version
    assert first.hash == hashlib.sha256(first.document.encode()).hexdigest()
    Study.objects.filter(pk=study.pk).update(capacity=7)
    assert publish(study, None) == first

    Study.objects.filter(pk=study.pk).update(n_steps=9)
    assert checked_version(study).number is None
    second = publish(study, None)
    assert (second.number, study.versions.count()) == (2, 2)
    assert differences(first.design, second.design) == ["defaults › n_steps: from 3 to 9"]

    Study.objects.filter(pk=study.pk).update(n_steps=3)
    assert publish(study, None) == first


def test_the_demo_is_published_and_needs_no_model():
    demo = Study.objects.get(slug="demo")
    assert demo.status == "open"
    assert demo.current_version.design.materials.assistant
    assert demo.current_version.design.models() == []


def test_a_version_of_the_first_format_can_still_be_taken():
    study = published()
    stored = (Path(__file__).parent / "version-format-1.json").read_text("utf-8")
    study.versions.update(document=stored)
    person = Person(study).send(consent="yes").send()
    if person.row.cell["support"] == "coach":
        person.send()
    assert person.send(q1="2").start_round().setup.n_steps == 3


def test_every_setting_of_a_treatment_has_a_column():
    assert {field.name for field in RoundSettings._meta.fields} == set(Treatment.model_fields)


HELPED = {"name": "help", "levels": [{"name": "alone"}, {"name": "helped", "changes": {"assistant": "a"}}]}


@pytest.mark.parametrize(
    ("steps", "more", "problem"),
    [
        ([rounds(), CONSENT], {}, "before they consent"),
        (
            [CONSENT, survey(item("a", correct=["Yes"], required=False), kind="comprehension")],
            {},
            "Make it required",
        ),
        (
            [CONSENT, rounds(kind="practice"), lobby(), room()],
            {"factors": [HELPED], "materials": {"assistant": {"a": {"name": "A"}}}},
            "do not reach a room",
        ),
    ],
)
def test_a_draft_that_would_wrong_people_or_the_data_is_refused(db, steps, more, problem):
    with pytest.raises(Unfit, match=problem):
        publish(draft(*steps, **more), None)


def test_publishing_warns_when_nobody_is_asked_for_consent(admin_client):
    pages = [
        admin_client.get(f"/admin/studies/study/{draft(*steps).pk}/publish/").text
        for steps in ([rounds()], [])
    ]
    assert [("asked for consent" in page, "passes every check" in page) for page in pages] == [
        (True, False),
        (False, True),
    ]


def test_publishing_shows_a_models_last_check_or_that_it_has_none(admin_client, language_model):
    helper = {"assistant": {"helper": {"name": "Helper", "model": "Fake"}}}
    study = draft(rounds(), defaults={"assistant": "helper"}, materials=helper)
    url = f"/admin/studies/study/{study.pk}/publish/"
    assert "has not been checked" in admin_client.get(url).text
    measures = {"states_points": [True, False], "ignores_planted": [True]}
    CheckedCase.objects.create(
        model_digest=digest_of(language_model.freeze()), role="assistant", measures=measures
    )
    assert "offer correctly&quot; 1 of 2" in admin_client.get(url).text
