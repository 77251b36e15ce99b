"""Shuffling, images, sums, the SVO angle and the library of instruments."""

import json
import re
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from studies.actions.copying import import_study
from studies.actions.publishing import Unfit, publish
from studies.drafts.files import write_study
from studies.drafts.freezing import freeze
from studies.surveys.library import instruments
from studies.surveys.scoring import cronbach_alpha, scale_scores
from tests.studies.admin_forms import save
from tests.studies.building import AGREEMENT, Person, draft, item, published, survey
from tests.studies.test_lobby_pairs import exported

pytestmark = pytest.mark.django_db


def test_the_export_has_the_order_that_each_person_saw(tmp_path):
    items = [item(name, "single", shuffle_options=True) for name in "abcde"]
    study, seen = published(survey(*items, options={"shuffle": True})), []
    for person in (Person(study), Person(study)):
        names = re.findall(r"About (\w)\?", person.html)
        assert re.findall(r"About (\w)\?", person.reload().html) == names
        options = [list(map(int, re.findall(rf'name="q{n}" value="(\d)"', person.html))) for n in range(1, 6)]
        person.send(**{f"q{place}": "abcde".index(name) + 1 for place, name in enumerate(names, 1)})
        seen += [
            (name, place, order) for place, (name, order) in enumerate(zip(names, options, strict=True), 1)
        ]
    rows = exported(study, tmp_path, "answers")
    assert [(row["item"], int(row["place"]), json.loads(row["option_order"])) for row in rows] == seen
    assert [row["text"] for row in rows] == [AGREEMENT["abcde".index(row["item"])] for row in rows]
    assert [name for name, *_ in seen[:5]] != [name for name, *_ in seen[5:]]
    assert len({tuple(order) for *_, order in seen}) > 5


def test_a_sum_needs_every_item(tmp_path):
    items = [
        item("a", scale="s", summed=True),
        item("b", scale="s", summed=True, reverse=True, required=False),
    ]
    study = published(survey(*items))
    Person(study).send(q1="4", q2="1")
    Person(study).send(q1="4")
    assert [row["scale_s"] for row in exported(study, tmp_path, "participants")] == ["9", ""]


@pytest.mark.parametrize(
    ("places", "angle"),
    # The extremes that the paper gives, for a perfect altruist and a perfect competitor.
    [((1, 9, 1, 1, 9, 9), 61.39), ((9, 1, 9, 9, 1, 1), -16.26)],
)
def test_the_svo_angle(places, angle):
    items = instruments()["svo-slider"].questions()
    scores = {each.name: place for each, place in zip(items, places, strict=True)}
    assert scale_scores(items, scores) == {"svo": pytest.approx(angle, abs=0.01)}


def test_alpha():
    # The items' variances are 1 and 4, and that of their sum is 7.
    assert cronbach_alpha([(1, 2), (2, 6), (3, 4)]) == pytest.approx(2 * (1 - 5 / 7))
    assert cronbach_alpha([(1, 2), (2, 1)]) is cronbach_alpha([(1,), (2,)]) is None


@pytest.mark.parametrize("key", instruments())
def test_an_instrument_is_published_only_with_its_wording(key, admin_client):
    study = draft(survey())
    url = f"/admin/studies/study/{study.pk}/items/?step={study.steps.get().pk}"
    admin_client.post(url, {"instrument": key})
    assert freeze(study).steps[0].items == tuple(instruments()[key].questions())
    if key in ("svo-slider", "mini-ipip"):
        assert publish(study, None).number == 1
    else:
        with pytest.raises(Unfit, match="fill in the wording"):
            publish(study, None)


def test_an_image_needs_alt_text_and_travels_with_the_study(admin_client):
    study = draft(survey(item("a")))
    url = f"/admin/studies/step/{study.steps.get().pk}/change/"
    Image.new("RGB", (4, 4)).save(picture := BytesIO(), "PNG")

    def upload(content, alt):
        file = SimpleUploadedFile("picture.png", content)
        return save(admin_client, url, {"items-0-new_image": file, "items-0-image_alt": alt})

    assert "Describe the image" in upload(picture.getvalue(), "").text
    assert "valid image" in upload(b"<svg/>", "A square").text
    assert upload(picture.getvalue(), "A square").status_code == save(admin_client, url).status_code == 302
    copy = import_study(write_study(study).encode(), "copy.yaml", None)
    publish(copy, None)
    assert re.search(r'<img src="data:image/png;base64,[^"]+" alt="A square">', Person(copy).html)
