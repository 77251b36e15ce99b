import re
from importlib.resources import files

import pytest

from parley.documents import DocumentError
from studies.models import Answer
from studies.surveys.item_files import read_items
from tests.studies.building import DEBRIEF, TWO_BY_TWO, Person, item, published, survey

EVERY_KIND = survey(
    item("likert", reverse=True),
    item("single", "single"),
    item("multiple", "multiple", correct=["No", "Yes"]),
    item("number", "number", minimum=0, maximum=10),
    item("slider", "slider", minimum=-5, maximum=15, reverse=True),
    item("text", "text"),
    item("awake", "attention", correct=["Yes"]),
    item("skipped", required=False),
)
ANSWERS = {"q1": "2", "q2": "3", "q3": ["5", "1"], "q4": "0", "q5": "12", "q6": " a\r\n<b>\0 ", "q7": "4"}
EXAMPLE = (files("studies") / "static/studies/example-questions.csv").read_text()


def test_each_kind_of_answer_is_stored_and_scored(db):
    assert Person(published(EVERY_KIND, DEBRIEF)).send(**ANSWERS).heading == "Debrief"
    assert list(Answer.objects.values_list("value", "score", "is_correct")) == [
        ("Rather not", 4, None),
        ("Unsure", None, None),
        (["No", "Yes"], None, True),
        (0, 0, None),
        (12, -2, None),
        ("a\n<b>\ufffd", None, None),
        ("Rather", None, False),
        (None, None, None),
    ]


def test_nothing_is_preselected(db):
    html = Person(published(EVERY_KIND)).html
    assert "checked" not in html
    assert re.findall(r'class="typed-number"[^>]* value="([^"]*)"', html) == ["", ""]


@pytest.mark.parametrize(
    "bad", [{"q1": "6"}, {"q2": ""}, {"q4": "11"}, {"q4": "nan"}, {"q5": "1.5"}, {"q6": "x" * 5001}]
)
def test_a_bad_answer_is_marked_and_the_others_survive_a_reload(db, bad):
    person = Person(published(EVERY_KIND)).send(**ANSWERS | bad).reload()
    assert re.findall(r'class="question-error" id="(q\d)', person.html) == list(bad)
    assert 'name="q3" value="5" checked' in person.html
    assert not Answer.objects.exists()


def test_a_half_filled_page_survives_a_reload(db):
    person = Person(published(EVERY_KIND))
    person.client.post(person.url + "draft/", {"turn": person.turn, "q6": "</textarea>so far"})
    assert "&lt;/textarea&gt;so far" in person.reload().html
    assert "question-error" not in person.html


def test_a_question_or_a_whole_page_can_be_for_one_level(db):
    only = {"only_for": {"pace": ["calm"]}}
    study = published(survey(item("calm_only", **only)), DEBRIEF, factors=TWO_BY_TWO[:1])
    headings = {person.row.cell["pace"]: person.heading for person in (Person(study), Person(study))}
    assert headings == {"calm": "Survey", "hasty": "Debrief"}


def test_a_researchers_text_keeps_links_but_runs_nothing(db):
    text = "[Sheet](https://example.org/a) [x](javascript:alert(1)) <script>alert(1)</script> ![](https://example.org/i)"
    html = Person(published({**DEBRIEF, "text": text})).html
    assert 'href="https://example.org/a"' in html
    assert not re.search(r'href="javascript|<script>alert|<img', html)


def test_a_column_of_ones_own_is_left_out_and_named():
    (read,), ignored = read_items(b"name,Source,kind,text,Remarks\na,Mine,text,Hi,Try it", "items.csv")
    assert (read.text, ignored) == ("Hi", ["source", "remarks"])


def test_the_example_file_is_read():
    items = {each.name: each for each in read_items(EXAMPLE.encode(), "example.csv").items}
    assert len(items) == 8
    assert (items["fair_2"].reverse, items["fair_2"].scale, len(items["fair_2"].options)) == (
        True,
        "fairness",
        5,
    )
    assert (items["age"].minimum, items["age"].required) == (18, False)


@pytest.mark.parametrize(
    "text",
    [
        'name,kind,text,max,reverse\na,number,"Hi, you",2.5,no\n',
        "\ufeffName;Type;Question;Maximum;Reverse\r\nA;Number;Hi, you;2,5;FALSE\r\n",
        "My survey\n\nname\tkind\ttext\tmax\t\n\t\t\t\t\n a \tnumber\tHi, you\t2.50\t\n\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_same_question(text):
    (read,) = read_items(text.encode(), "items.csv").items
    assert (read.name, read.kind, read.text, read.maximum, read.reverse) == (
        "a",
        "number",
        "Hi, you",
        2.5,
        False,
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a,likert,Hi", "no row has the headings"),
        (b"name,kind,text\n", "no questions"),
        (b"name,kind,text,reversd\na,likert,Hi,yes", '"reversd" is not a heading'),
        (b"name,kind,text,Reverse coded\na,likert,Hi,yes", 'Rename it "reverse"'),
        (b"name,kind,text\na,likert,Hi\nTotal,,", "row 3: it has no kind and no text"),
        (b"name,kind,text,min,max\na,likert,Hi,1,7", "one point for each of its options"),
        (b"name,kind,text,Choices\na,likert,Hi,Low;High", r"row 2, options: .* with \| between"),
        (b"name,kind,text,options\na,text,Hi,Yes|No", "text item has no options"),
        (b"name,kind,text\na,likert,Hi, you", "row 2: a cell has no heading"),
        (b'name,kind,text\na,likert,"Hi\nb,likert,Ho', "quotes do not pair up"),
        (b"name,kind,text\na,likert,Hi\nb,grid,Ho", 'row 3, kind: "grid"'),
        (b"name,kind,text\na,likert,Hi\nA,likert,Ho", "used twice"),
        (b'name,kind,text,max\na,number,Hi,"1,000"', "can be read in two ways"),
        (b"name,kind,text,correct\na,attention,Hi,Maybe", "not one of the options"),
        ("name,kind,text\na,text,Olé".encode("cp1252"), "CSV UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(content, message):
    with pytest.raises(DocumentError, match=message):
        read_items(content, "items.csv")


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("12,50", 12.5),
        ("0.125", 0.125),
        ("−3", -3),
        ("2000-3000", "Write one number"),
        ("1,250", "Write 1250"),
    ],
)
def test_a_number_is_stored_as_it_was_meant_or_refused(db, typed, stored):
    person = Person(published(survey(item("price", "number", required=False))))
    assert 'type="number"' not in person.html
    person.send(q1=typed)
    assert stored in (person.html if isinstance(stored, str) else [Answer.objects.get().value])
    assert Answer.objects.exists() != isinstance(stored, str)


def test_a_phones_apostrophe_passes_a_check(db):
    Person(published(survey(item("word", "text", correct=["don't know"])))).send(q1="Don’t  know")
    assert Answer.objects.get().is_correct


def test_german_excels_words_and_decimals_are_read():
    content = b"name;kind;text;min;max;correct;reverse;required\nprice;number;How much?;0,5;9;2,5;WAHR;FALSCH"
    [read] = read_items(content, "fragen.csv").items
    assert (read.minimum, read.correct, read.reverse, read.required) == (0.5, ("2.5",), True, False)


def test_markdown_keeps_its_numbers_and_works_in_a_question(db):
    asked = item("a") | {"text": "1. Are you **sure**? <b>"}
    html = Person(published(survey(asked, text="1. Purpose\n\nWords\n\n2. Risks"))).html
    assert '<ol start="2">' in html
    assert "1. Are you <strong>sure</strong>? &lt;b&gt;" in html
