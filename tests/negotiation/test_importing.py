import io
import json
from random import Random

import pytest
from django.core.management import CommandError, call_command

from negotiation.importing import read_scenario
from negotiation.importing.folders import read_zip
from negotiation.models import Scenario
from parley.documents import DocumentError
from tests.desks import sit_down
from tests.negotiation.folders import OUTCOME, genius, geniusweb, negmas, write, zipped

pytestmark = pytest.mark.django_db

PLAYABLE = [
    *("Coffee", "DefensiveCharms", "EnglandZimbabwe", "IntegerDomain", "ItexvsCypress"),
    *("Party", "Trade", "Travel", "group2-dinner"),
]


def inspect(folder, outcome):
    out = io.StringIO()
    call_command("scenario", "inspect", str(folder), "--outcome", json.dumps(outcome), stdout=out)
    return json.loads(out.getvalue())["roles"]


@pytest.mark.parametrize("files", [genius, geniusweb, negmas])
def test_each_format_gives_the_same_utilities(files, tmp_path):
    roles = inspect(write(tmp_path / "trip", files()), OUTCOME)
    assert {stem: role["utility"] for stem, role in roles.items()} == pytest.approx(
        {"trip_Ana": 0.8, "trip_Ben": 0.35}
    )


def test_inspect_agrees_with_the_published_values(samples):
    expected = json.loads((samples / "scenarios/expected.json").read_text())
    assert len(expected) >= 5
    for folder, profiles in expected.items():
        for stem, profile in profiles.items():
            for probe in profile["probes"]:
                role = inspect(samples / "scenarios" / folder, probe["outcome"])[stem]
                assert role["utility"] == pytest.approx(probe["utility"], abs=1e-6), (folder, stem)
                assert role["reserved_value"] == pytest.approx(profile["reserved_value"], abs=1e-6)


@pytest.mark.parametrize("name", PLAYABLE)
def test_each_public_scenario_is_playable(samples, name):
    roles = ["--roles", "Dinner_util3,Dinner_util1"] if name == "group2-dinner" else []
    call_command("scenario", "import", str(samples / "scenarios" / name), *roles)
    desk = sit_down(scenario=Scenario.objects.latest("pk").freeze())
    desk.exchange(desk.seat.draft_offer)
    assert desk.moves[1] in [("partner", "offer"), ("partner", "accept")]
    assert desk.client.get(desk.url, follow=True).status_code == 200
    assert "Target Quantity" not in json.dumps(desk.session.frozen_setup)


def test_a_nonlinear_scenario_is_refused_by_name_and_reason(samples):
    with pytest.raises(CommandError, match=r"S-1NIKFRT-1: profile-1.xml: its utility is nonlinear"):
        call_command("scenario", "import", str(samples / "scenarios/S-1NIKFRT-1"))


def test_an_import_keeps_the_discount_unapplied_and_leaves_out_hints(tmp_path):
    for name, files in (("genius", genius()), ("negmas", negmas())):
        call_command("scenario", "import", str(write(tmp_path / name, files)))
    from_genius, from_negmas = (Scenario.objects.get(slug=slug).freeze() for slug in ("genius", "a-trip"))
    assert [(role.name, role.discount) for role in from_genius.roles] == [("Ana", 0.9), ("Ben", 0.9)]
    assert from_genius.discount(0) == 1
    assert from_negmas.story == "Plan it."
    assert "SECRET-HINT" not in from_negmas.model_dump_json()


def test_a_zip_made_on_a_mac_reads_like_a_clean_one():
    files = {f"My trip/{name}": text for name, text in genius().items()}
    found = read_scenario(read_zip(zipped({**files, "__MACOSX/My trip/._trip.xml": "\x00"}), "Archive.zip"))
    assert (found.title, list(found.profiles)) == ("My trip", ["trip_Ana", "trip_Ben"])


def edited(files, name, old, new):
    assert old in files[name]
    return {**files, name: files[name].replace(old, new)}


def read(files):
    return read_scenario(read_zip(zipped(files), "trip.zip"))


def everywhere(files, old, new):
    return {name: text.replace(old, new) for name, text in files.items()}


def test_xml_that_genius_accepts_keeps_every_character():
    files = everywhere(genius(), "Beach", "R&D <5 &amp; &nbsp;")
    found = read({name: f'<!-- By Ana -->\n<?xml version="1.0"?>{text}' for name, text in files.items()})
    assert (found.issues["Place"], found.notes) == (["R&D <5 & &nbsp;", "Café hills"], [])


def test_a_character_that_is_not_utf_8_is_announced():
    found = read({name: text.encode("cp1252") for name, text in genius().items()})
    assert 'characters are lost in "Caf\ufffd hills"' in found.notes[0]
    declared = '<?xml version="1.0" encoding="windows-1252"?>'
    found = read({name: (declared + text).encode("cp1252") for name, text in genius().items()})
    assert (found.issues["Place"][1], found.notes) == ("Café hills", [])


@pytest.mark.parametrize("files", [genius, geniusweb, negmas])
def test_spare_files_are_named_and_left_out(files):
    domain, ana = [name for name in files() if name[0] != "_"][:2]
    spare = {f"old_{name}": files()[name].replace("Beach", "Sea") for name in (domain, ana)}
    found = read({**files(), **spare, f"copy_{domain}": files()[domain]})
    assert list(found.profiles) == ["trip_Ana", "trip_Ben"]
    assert list(found.issues) == ["Place", "Nights"]
    assert any(note.startswith(f"Left out old_{ana}.") for note in found.notes)


def test_two_whole_scenarios_in_one_folder_are_a_choice():
    found = read(genius() | {f"b_{name}": text.replace("Place", "Spot") for name, text in genius().items()})
    assert found.spec(["b_trip_Ana", "b_trip_Ben"]).terms["issues"][0]["name"] == "Spot"
    assert found.spec(["trip_Ana", "trip_Ben"]).terms["issues"][0]["name"] == "Place"
    with pytest.raises(DocumentError, match="for different domains"):
        found.spec(["trip_Ana", "b_trip_Ben"])


def test_an_integer_issue_may_have_its_range_in_a_child(tmp_path):
    files = everywhere(genius(), ' lowerbound="1" upperbound="3">', '><range lowerbound="1" upperbound="3"/>')
    files = edited(files, "trip_Ana.xml", 'offset="0" slope="0.5"', 'parameter0="-0.5" parameter1="0.5"')
    roles = inspect(write(tmp_path / "trip", files), OUTCOME)
    assert [role["utility"] for role in roles.values()] == pytest.approx([0.8, 0.35])


def test_a_genius_utility_is_capped_at_one():
    found = read(edited(genius(), "trip_Ana.xml", 'value="0.6"', 'value="0.9"'))
    desk = sit_down(scenario=found.spec(["trip_Ben", "trip_Ana"]))
    domain = desk.session.domain
    worth = [domain.utility(1, {"Place": "Beach", "Nights": nights}) for nights in "123"]
    assert worth == pytest.approx([0.9, 1, 1])
    assert max(point.utilities[1] for point in domain.frontier()) == domain.utility_range(1)[1] == 1
    assert {"Place": "Beach", "Nights": "3"} not in [point.outcome for point in domain.frontier()]
    assert len(domain.sample(1, 0.99, 1, 2, Random(1))) == 2
    desk.exchange(desk.seat.draft_offer)
    assert desk.moves[1] == ("partner", "offer")


def test_affine_and_linear_functions_are_worth_what_negmas_says(tmp_path):
    from negmas import AffineUtilityFunction, LinearUtilityFunction, Scenario, make_issue, make_os

    space = make_os([make_issue((1, 5), "Price"), make_issue([2, 4, 8], "Days")], name="deal")
    functions = [
        AffineUtilityFunction([0.1, -0.05], bias=0.4, outcome_space=space, name="seller"),
        LinearUtilityFunction([0, 0.125], outcome_space=space, name="buyer"),
    ]
    Scenario(space, tuple(functions)).to_yaml(tmp_path / "deal")
    roles = inspect(tmp_path / "deal", {"Price": 3, "Days": 4})
    assert sorted(role["utility"] for role in roles.values()) == pytest.approx([0.5, 0.5])
    roles = inspect(tmp_path / "deal", {"Price": 5, "Days": 2})
    assert sorted(role["utility"] for role in roles.values()) == pytest.approx(
        sorted(function((5, 2)) for function in functions)
    )


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (
            edited(negmas(), "trip_Ana.yml", "TableFun", "os.system"),
            "trip_Ana.yml: .*Input should be 'TableFun'",
        ),
        (edited(negmas(), "trip_Ana.yml", "0.2\n", "!!python/name:os.system ''\n"), "not plain YAML"),
        (edited(negmas(), "trip.yml", "[1, 3]", "[1, 100000000000]"), "from 1 to 1,001 options"),
        (edited(negmas(), "trip_Ana.yml", "Beach", "Sea"), 'the option "Beach" has no value'),
        (edited(genius(), "trip_Ana.xml", 'value="0.6"', 'value="0,6"'), '"0,6" is not a number'),
        (edited(genius(), "trip.xml", 'type="integer"', 'type="real"'), 'its type is "real"'),
        (edited(genius(), "trip.xml", "<neg", '<!DOCTYPE a [<!ENTITY b "c">]><neg'), "declares entities"),
        (edited(geniusweb(), "trip_Ben.json", "LinearAdditive", "SumOfGroups"), "Only a LinearAdditive"),
        ({**genius(), "trip_Ben.xml": ""}, "trip_Ben.xml: this is not XML"),
        (edited(genius(), "trip_Ben.xml", "</utility_space>", ""), "trip_Ben.xml: this is not XML"),
        ({name: text for name, text in genius().items() if "Ben" not in name}, "needs two"),
        ({"notes.txt": "Hello"}, "holds no Genius XML"),
        ({"a/trip.xml": "", "b/trip.xml": ""}, "several folders"),
        ({"big.xml": " " * 21_000_000}, "limit of 20,000,000 bytes"),
        ({f"{number}.xml": "" for number in range(201)}, "limit of 200 files"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_upload_names_its_cause(files, words):
    with pytest.raises(DocumentError, match=words):
        read_scenario(read_zip(zipped(files), "trip.zip"))
