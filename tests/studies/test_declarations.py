"""What follows from declaring a setting or a kind of step, and the worked examples of CONTRIBUTING.md."""

import json
import runpy
from importlib.resources import files

import jsonschema
import pytest
import yaml

from studies.design.treatment import Treatment
from studies.drafts.schema import study_schema
from tests.documentation import install_examples
from tests.promises.upgrading import FIXTURES
from tests.servers import ROOT
from tests.studies.admin_forms import FormReader, save
from tests.studies.building import DEBRIEF, Person, document, published, rounds
from tests.studies.test_lobby_pairs import exported


def test_each_setting_has_a_form_field_and_an_export_column(admin_client, tmp_path):
    study = published(rounds(), defaults={"view": "full", "tools": [], "guard": False})
    page = admin_client.get(f"/admin/studies/study/{study.pk}/change/").text
    assert [name for name in Treatment.model_fields if f'name="{name}"' not in page] == []
    Person(study).start_round()
    [row] = exported(study, tmp_path, "sessions")
    assert row.keys() >= Treatment.model_fields.keys()
    assert [row[name] for name in ("view", "tools", "guard", "proactive")] == ["full", "[]", "0", ""]


def test_the_example_kind_of_step_has_a_form_a_file_and_a_page(admin_client, settings, monkeypatch):
    install_examples(monkeypatch, "../CONTRIBUTING.md")
    settings.PARLEY_STEP_KINDS = [*settings.PARLEY_STEP_KINDS, "examples.Pause"]
    study = published(
        {"name": "rest", "kind": "pause", "title": "Rest", "options": {"seconds": 600}}, DEBRIEF
    )
    person = Person(study)
    assert "after 600 seconds" in person.html
    assert person.send().heading == "Rest"
    url = f"/admin/studies/step/{study.steps.first().pk}/change/"
    assert FormReader(admin_client.get(url).text).values["seconds"] == ["600"]
    assert [save(admin_client, url, {"seconds": value}).status_code for value in (601, 0)] == [200, 302]
    assert study.steps.first().options == {"seconds": 0}


def test_the_schema_takes_real_files_and_refuses_slips():
    validator = jsonschema.Draft202012Validator(json.loads(json.dumps(study_schema())))
    for file in [*(files("studies") / "bundled").glob("*.yaml"), FIXTURES / "study.yaml"]:
        validator.validate(yaml.safe_load(file.read_bytes()))
    for slip in [rounds(0), rounds(kind="round"), rounds(changes={"steps": 3})]:
        with pytest.raises(jsonschema.ValidationError):
            validator.validate(document(slip))


def test_the_manuals_schema_and_its_page_are_current():
    for path, text in runpy.run_path(str(ROOT / "docs/generate.py"))["generated"]().items():
        assert path.read_text("utf-8") == text, "Run: python docs/generate.py"
