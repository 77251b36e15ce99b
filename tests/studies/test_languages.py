"""A study's language: its catalogue, its numbers, the coach's ears, rooms and the models' prompts."""

import re

import pytest
from django.utils import translation

from mediation.models import RoomMessage
from negotiation.points import amount
from parley.catalogues import BUNDLED
from parley.jobs.running import run_due_jobs
from parley.languages import speaking
from parley.llm.models import LLMCall
from parley.numbers import read_amount
from studies.actions.pilots import run_bot, start_pilot
from studies.actions.publishing import publish
from studies.drafts.checks import warnings_of
from support_agent.actions.chat import send_chat
from support_agent.coach.wishes import Wish, read_wish
from tests.fake_provider import Answer
from tests.studies.building import CONSENT, Person, published, rounds
from tests.studies.lobby import lobby, room
from tests.translations import marked, read

PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[sd]|\{\w+\}|</?strong>")


@pytest.mark.parametrize("path", sorted(BUNDLED.glob("*.po")), ids=lambda path: path.stem)
def test_every_text_is_translated_with_its_placeholders(path):
    catalogue, faults = read(path), []
    for wanted in marked():
        found = catalogue.get(wanted.id)
        texts = (
            zip(wanted.id, found.string, strict=True)
            if found and wanted.pluralizable
            else [(wanted.id, found and found.string)]
        )
        for english, translated in texts:
            is_whole = translated and set(PLACEHOLDER.findall(english)) == set(
                PLACEHOLDER.findall(translated)
            )
            if not is_whole or found.fuzzy or set(wanted.auto_comments) - set(found.auto_comments):
                faults.append(english)
    assert faults == [], f"Run `python -m tests.translations`, and translate these in {path.name}."


@pytest.mark.django_db
def test_a_participant_keeps_their_versions_language_and_nobody_else_gets_it():
    study = published(CONSENT, rules={"language": "es"})
    early = Person(study)
    study.language = "he"
    study.save()
    version = publish(study, None)
    assert "Acepto participar" in early.reload().html
    assert '<html lang="he" dir="rtl">' in Person(study).html
    assert "no translation" in warnings_of(version.design)[0]
    assert "I agree to take part" in Person(published(CONSENT)).html
    assert translation.get_language() == "en"


@pytest.mark.parametrize(
    ("language", "typed", "number", "shown"),
    [
        ("", "$1,250.50", 1250.5, "$1,250.50"),
        ("de", "$1.250,50", 1250.5, "1.250,50 $"),
        ("de", "29.000", 29000, "29.000 $"),
        ("de", "1,125", 1.125, "1,125 $"),
        ("de", "2.5", 2.5, "2,50 $"),
        ("es", "29 000", 29000, "29\u00a0000 $"),
    ],
)
def test_numbers_are_read_and_written_as_the_language_does(language, typed, number, shown):
    with speaking(language):
        assert (read_amount(typed, "$"), amount(number, "$")) == (number, shown)
        assert read_amount(shown, "$") == number


@pytest.mark.parametrize(
    ("language", "text", "wish"),
    [
        ("de", "Was soll ich anbieten?", Wish.DRAFT),
        ("de", "Bitte annehmen!", Wish.ACCEPT),
        ("de", "Nicht annehmen", Wish.OPINION),
        ("de", "Ein Gegenangebot will ich nicht", Wish.OPINION),
        ("de", "senden", Wish.SEND_DRAFT),
        ("es", "¿Qué debería ofrecer?", Wish.DRAFT),
        ("es", "¡Acéptala!", Wish.ACCEPT),
        ("es", "¿Debo aceptar?", Wish.OPINION),
        ("es", "enviar", Wish.SEND_DRAFT),
    ],
)
def test_the_coach_understands(language, text, wish):
    with speaking(language):
        assert read_wish(text) == wish
        buttons = [translation.gettext(text) for text in ("Draft a counter-offer", "Is their offer good?")]
        assert list(map(read_wish, buttons)) == [Wish.DRAFT, Wish.OPINION]


@pytest.mark.parametrize("language", ["de", ""])
def test_a_model_is_told_the_language(provider, language_model, language):
    provider.script(Answer("Gern."))
    helper = {"assistant": {"a": {"name": "Helper", "model": "Fake", "system_prompt": "Help."}}}
    study = published(rounds(), defaults={"assistant": "a"}, materials=helper, rules={"language": language})
    send_chat(Person(study).start_round().seats.first(), "Hallo")
    run_due_jobs()
    system = LLMCall.objects.get().sent["messages"][0]["content"]
    assert (system.startswith("Help."), "read German (Deutsch)" in system) == (True, bool(language))


@pytest.mark.django_db(transaction=True)
def test_a_rooms_parties_and_mediator_speak_it():
    study = published(lobby(1), room(setup={"mediator": "social"}), rules={"language": "de"})
    run_bot(start_pilot(study, 1, None).participants.get())
    said = " ".join(message.turn.text for message in RoomMessage.objects.exclude(speaker=""))
    english = [m.id for m in read(BUNDLED / "de.po") if isinstance(m.id, str) and m.id.count(" ") > 2]
    assert "Ich " in said
    assert [text for text in english if text[:25] in said] == []
