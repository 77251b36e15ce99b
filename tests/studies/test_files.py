import pytest
import yaml
from django.core.management import call_command

from negotiation.domains import domain_for
from negotiation.models import Partner, Scenario
from parley.documents import DocumentError
from studies.actions.copying import clone_study, import_study
from studies.drafts.files import write_study
from studies.drafts.freezing import freeze
from studies.models import Study
from support_agent.models import AssistantProfile
from tests.studies.building import TWO_BY_TWO, document, draft, item, page, rounds, survey

pytestmark = pytest.mark.django_db

UNKNOWN_MODEL = {"name": "Fake", "provider": "openai", "model": "x", "api_key_env": "OPENAI_API_KEY"}


def with_assistant(**fields):
    return {"defaults": {"assistant": "a"}, "materials": {"assistant": {"a": {"name": "Helper", **fields}}}}


def test_a_file_carries_the_study_to_another_researcher(researcher, other_researcher, language_model):
    question = item("q", text="No: 1\n  two  \n\x85é", options=["no", "1", "~"], only_for={"pace": ["calm"]})
    steps = [rounds(changes={"tools": [], "time_limit": None}), survey(question, timing="after_each_round")]
    study = draft(
        *steps, factors=TWO_BY_TWO, owner=researcher, **with_assistant(model="Fake", system_prompt="Hi")
    )
    Scenario.objects.filter(pk=study.scenario_id).update(owner=researcher, is_bundled=False, story="Mine")
    study.refresh_from_db()
    text = write_study(study)
    assert "model: Fake" in text
    assert language_model.api_base not in text

    copy = import_study(text.encode(), "study.yaml", other_researcher)
    assert write_study(copy) == text.replace("slug: study", "slug: study-2")
    assert freeze(copy).steps == freeze(study).steps
    assert (copy.scenario.owner, copy.scenario.story, copy.scenario.in_playground) == (
        other_researcher,
        "Mine",
        False,
    )
    assert (copy.assistant.owner, copy.assistant.model) == (other_researcher, language_model)


def test_a_clone_has_the_design_but_rows_of_its_own(researcher):
    demo, counts = Study.objects.get(slug="demo"), (Scenario.objects.count(), Partner.objects.count())
    clone = clone_study(demo, researcher)
    assert (clone.slug, clone.status, clone.owner) == ("demo-2", "draft", researcher)
    assert freeze(clone).model_dump(exclude={"title", "rules"}) == freeze(demo).model_dump(
        exclude={"title", "rules"}
    )
    assert counts == (Scenario.objects.count(), Partner.objects.count())
    clone.factors.all().delete()
    assert freeze(demo) == demo.current_version.design


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (with_assistant(model=UNKNOWN_MODEL), "cannot define a model"),
        ({"steps": [page("p", options={"judge": UNKNOWN_MODEL})]}, "cannot define a model"),
        (with_assistant(model="Absent"), 'no model named "Absent"'),
        (with_assistant(agent_class="my.agents:Mine"), "only a superuser"),
        ({"format_version": 2}, "format_version: 1"),
        ({"defaults": {"partner": "nobody"}}, 'partner "nobody" is not under'),
        ({"materials": {"partner": {"soft": {"name": "P", "strategy": "os.system"}}}}, "not a valid choice"),
        ({"steps": [page("p", kind="dance")]}, "no kind of step"),
        ({"steps": [page("Intro")]}, '"Intro" cannot be a name. Use lower-case'),
        ({"steps": [page("p"), page("p")]}, "already exists"),
        ({"steps": [page("p", items=[item("a")])]}, 'takes no "items"'),
        ({"steps": [page("p", only_for={"f": ["x"]})]}, "no level of this study"),
        ({"steps": [rounds(0)]}, "rounds: Input should be greater"),
        ({"steps": [rounds(changes={"n_step": 1})]}, "n_step: Extra inputs"),
        ({"steps": "none"}, "steps: Input should be"),
    ],
)
def test_a_bad_file_names_the_cause_and_stores_nothing(researcher, parts, message):
    content = document(**{name: part for name, part in parts.items() if name != "steps"})
    content["steps"] = parts.get("steps", content["steps"])
    before = (Study.objects.count(), AssistantProfile.objects.count())
    with pytest.raises(DocumentError, match=f"^bad.yaml: .*{message}"):
        import_study(yaml.safe_dump(content).encode(), "bad.yaml", researcher)
    assert before == (Study.objects.count(), AssistantProfile.objects.count())


def test_a_file_typed_by_hand_keeps_its_labels(researcher):
    typed = b"""
    format_version: "1"
    title: Typed
    factors: [{name: hints, within: no, levels: [{name: on}, {name: off}]}]
    steps:
      - name: ask
        kind: survey
        title: Ask
        only_for: {hints: [on]}
        items: [{name: a, kind: single, text: Pick, options: [Yes, No, 007, 1:30, 12], required: no}]
    """
    design = freeze(import_study(typed, "typed.yaml", researcher))
    [factor], [asked] = design.factors, design.steps[0].items
    assert ([level.name for level in factor.levels], factor.within) == (["on", "off"], False)
    assert (asked.options, asked.required) == (("Yes", "No", "007", "1:30", "12"), False)


def test_a_superuser_may_import_a_custom_agent(admin_user):
    study = draft(owner=admin_user, **with_assistant(agent_class="support_agent.runtime:SupportAgent"))
    assert study.assistant.agent_class == "support_agent.runtime:SupportAgent"


def test_the_commands_dump_load_and_publish_to_the_same_hash(tmp_path, capsys):
    call_command("study", "dump", "demo")
    (tmp_path / "demo.yaml").write_text(capsys.readouterr().out)
    call_command("study", "load", str(tmp_path / "demo.yaml"))
    call_command("study", "publish", "demo-2", "--assistant-starts", "usual")
    assert Study.objects.get(slug="demo").current_version.hash in capsys.readouterr().out


def test_a_label_is_text_wherever_it_stands(researcher):
    labels = ("7:30", "010", "1.50", "True", "2026-01-02", "1_000", "12")
    options = ", ".join(f"{{label: {label}, scores: [0.50, 1]}}" for label in labels)
    offers = ", ".join(f"{{True: {label}}}" for label in labels)
    typed = f"""
    format_version: 1
    title: 2026
    defaults: {{scenario: 2027, partner: 1.0}}
    steps:
      - name: ask
        kind: survey
        title: 1.50
        items: [{{name: a, kind: single, text: 7:30, options: [{", ".join(labels)}]}}]
    materials:
      partner:
        1.0: {{name: P, strategy: Script, offers: [{offers}]}}
      scenario:
        2027:
          title: 010
          roles: [{{name: 1}}, {{name: 2}}]
          terms: {{issues: [{{name: True, weights: [1, 1], options: [{options}]}}]}}
    """
    design = freeze(import_study(typed.encode(), "typed.yaml", researcher))
    [step], [scenario] = design.steps, design.materials.scenario.values()
    [issue] = scenario.terms["issues"]
    assert (design.title, step.title, step.items[0].text, issue["name"]) == ("2026", "1.50", "7:30", "True")
    assert step.items[0].options == tuple(option["label"] for option in issue["options"]) == labels
    assert issue["options"][0]["scores"] == [0.5, 1]
    [partner] = design.materials.partner.values()
    assert tuple(domain_for(scenario).validate(offer)["True"] for offer in partner.offers) == labels
