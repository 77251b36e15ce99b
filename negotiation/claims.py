"""Whether a message agrees with the offer that it goes with, and keeps the reserved value to itself.

It reads options and amounts, not meaning. A mention is excused by a word of refusal or comparison
in its clause (English, and a few German and Spanish ones),
or when its sentence also names what is really offered.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from negotiation.domains.base import Domain, Issue, Outcome
from negotiation.points import POINTS_PER_UTILITY
from parley.languages import with_english_separators

WORDS_FLAG = "words_dropped"

SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
CLAUSE_END = re.compile(r"[;:—]|,\s|\s(?:but|so|however|while)\s", re.IGNORECASE)
DISTANCING = re.compile(
    r"\b(not|cannot|never|unable|too|than|instead|from|below|above|under|over|beyond|previous\w*|earlier"
    r"|initial\w*|understand|appreciate|thanks?"
    r"|you(?:'ve| have)? (?:ask|want|propos|offer|suggest|request)ed)\b"
    r"|n['’]t\b"
    r"|\b(nicht|kein\w*|statt|anstatt|zu (?:hoch|viel|wenig|niedrig)|danke)\b"
    r"|\b(no puedo|demasiado|en vez de|gracias)\b",
    re.IGNORECASE,
)
AMOUNT = re.compile(
    r"(?<![\w.,])(?P<sign>[$€£¥]\s?)?(?P<number>\d+(?:,\d{3})*(?:\.\d+)?)(?P<thousands>k\b)?"
    r"(?:[ -]?(?P<unit>[%€]|[^\W\d]{3,}))?",
    re.IGNORECASE,
)
SPELLED = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
# A number this large, with no unit, is taken for the option of that size.
UNMISTAKABLE = 100
LIMIT_WORDS = (
    r"reserv|walk|minimum|lowest|bottom line|no deal|batna|at least|below|threshold|points|utility"
    r"|mindestens|punkte|mínimo|al menos|puntos"
)


class Amount(NamedTuple):
    number: Decimal
    unit: str


class Fault(NamedTuple):
    sentence: str
    reason: str


def contradictions(domain: Domain, offer: Outcome, message: str) -> list[Fault]:
    """Each sentence that names an option or an amount which the offer does not hold."""
    offered = {amount for _name, words in domain.describe(offer) for amount in _amounts(words)}
    faults = []
    for sentence in SENTENCE_END.split(message):
        clauses = [clause for clause in CLAUSE_END.split(sentence) if not DISTANCING.search(clause)]
        for issue in domain.issues:
            own = domain.describe_value(issue, offer[issue.name])
            is_on_topic = _has_phrase(sentence, issue.name)
            named = (
                words
                for clause in clauses
                for words in _rivals(domain, issue, own, offered, clause, is_on_topic)
            )
            if (rival := next(named, None)) and not _names(sentence, own):
                reason = f'The message says "{rival}", but the offer has {issue.name}: {own}.'
                faults.append(Fault(sentence, reason))
                break
    return faults


def disclosures(reserved_value: float, message: str) -> list[Fault]:
    """Each sentence that gives the reserved value, as points or as a utility."""
    figures = {round(Decimal(reserved_value), 3), round(Decimal(reserved_value * POINTS_PER_UTILITY), 1)} - {
        0
    }
    return [
        Fault(sentence, "The message gives away the reserved value.")
        for sentence in SENTENCE_END.split(message)
        if re.search(LIMIT_WORDS, sentence, re.IGNORECASE)
        and any(
            Decimal(number) in figures
            for number in re.findall(r"(?<![\d$€£.,])\d+(?:\.\d+)?(?!,?\d)", sentence)
        )
    ]


def without(faults: list[Fault], message: str) -> str:
    dropped = {fault.sentence for fault in faults}
    return " ".join(sentence for sentence in SENTENCE_END.split(message) if sentence not in dropped).strip()


def _rivals(
    domain: Domain, issue: Issue, own: str, offered: set[Amount], clause: str, is_on_topic: bool
) -> Iterator[str]:
    span = issue.span
    options = [domain.describe_value(issue, value) for value in ([span.high] if span else issue.values)]
    amounts = {amount for option in options for amount in _amounts(option)}
    numbers, units = {amount.number for amount in amounts}, {amount.unit for amount in amounts}
    for said in _amounts(clause):
        is_a_value = span.holds(float(said.number)) if span else said.number in numbers
        is_an_option = is_a_value and (is_on_topic or said.number >= UNMISTAKABLE)
        has_its_unit = bool(said.unit) and said.unit in units
        # "4 days" may be the offered "4 a week", but "3 days" is not the offered "3 months".
        is_offered = any(
            amount.number == said.number and (amount.unit in ("", said.unit) or not has_its_unit)
            for amount in offered
        )
        if not is_offered and (is_an_option or has_its_unit):
            yield f"{said.number:,} {said.unit}".strip()
    for option in options:
        # One everyday word, such as "None" or "Full", is an option only beside its issue's name.
        is_distinct = is_on_topic or " " in option or re.search(rf"\w\s{re.escape(option)}\b", clause)
        is_rival = is_distinct and not _amounts(option) and not _has_phrase(own, option)
        if is_rival and _has_phrase(clause, option):
            yield option


def _names(sentence: str, option: str) -> bool:
    said = {amount.number for amount in _amounts(sentence)}
    return _has_phrase(sentence, option) or any(amount.number in said for amount in _amounts(option))


def _has_phrase(text: str, phrase: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text, re.IGNORECASE))


def _amounts(text: str) -> list[Amount]:
    for number, word in enumerate(SPELLED, 1):
        text = re.sub(rf"\b{word}(?=[ -](?:day|week|month|year)s?\b)", str(number), text, flags=re.IGNORECASE)
    return [
        Amount(
            Decimal(found["number"].replace(",", "")) * (1000 if found["thousands"] else 1),
            (found["sign"] or found["unit"] or "").strip().casefold().removesuffix("s"),
        )
        for found in AMOUNT.finditer(with_english_separators(text))
    ]
