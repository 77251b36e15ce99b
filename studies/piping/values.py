"""What a participant's variables stand for at one stop of their plan, and how each place spells them."""

import re
from dataclasses import replace
from functools import cached_property
from typing import Any
from urllib.parse import quote

from negotiation.briefing import quoted
from negotiation.models import Seat, Session
from parley.languages import with_local_separators
from studies.design.items import WITH_OPTIONS, ItemKind, ItemSpec
from studies.design.variables import Lookup, Value, fill, variables_in
from studies.models import Answer, Participant, Visit
from studies.step_kind import CurrentStep, kind_of, stop_at
from studies.surveys.scoring import scale_scores

RESULTS = ("points", "agreed", "deal", "total_points")


def _of_number(number: float, text: str = "") -> Value:
    digits = f"{round(number, 6):.15g}"
    return Value(text or with_local_separators(digits), number, digits=digits)


def of_text(text: str) -> Value:
    return Value(text, float(text) if re.fullmatch(r"-?\d{1,15}(\.\d+)?", text) else None, is_typed=True)


def of_answer(item: ItemSpec, given: Any, on_its_page: Lookup) -> Value:
    if given is None:
        return Value()
    if item.kind not in WITH_OPTIONS:
        return of_text(given) if item.kind == ItemKind.TEXT else _of_number(given)
    place = None if item.kind == ItemKind.MULTIPLE else item.options.index(given) + 1
    chosen = (given,) if place else tuple(given)
    written = ", ".join(chosen)
    return Value(fill(written, on_its_page), place, chosen, is_typed=bool(variables_in(written)))


class Variables:
    """A `Lookup`. It reads the database only for what is asked."""

    do_not_call_in_templates = True

    def __init__(
        self,
        participant: Participant,
        current: CurrentStep | None = None,
        *,
        with_own_answers: bool = False,
        site: str = "",
    ) -> None:
        """With no stop, as they stand at the end. `site` is the address at which people reach Parley."""
        self.participant, self.current, self.site = participant, current, site
        self.before = current.visit.position + with_own_answers if current else len(participant.plan)

    def __call__(self, name: str) -> Value | None:
        person, current = self.participant, self.current
        match name.split(".", 1):
            case ["id"]:
                return of_text(person.outside_id)
            case ["code"]:
                return Value(person.code)
            case ["return_link"]:
                return Value(self.return_link, is_link=True)
            case ["url", key]:
                return of_text(person.parameters.get(key.lower(), ""))
            case ["factor", key]:
                return Value((current.planned.levels if current else person.cell).get(key, ""))
            case ["answer", key]:
                return self._answer(key)
            case ["scale", key]:
                return self._scale(key)
            case ["round"]:
                number = current and current.planned.round_number
                return _of_number(number) if number else Value()
            case ["role" | "partner_role"]:
                return self._role_name(is_own=name == "role")
            case ["result", key] if key in RESULTS:
                return self._result(key)
        return None

    @property
    def return_link(self) -> str:
        return self.site + self.participant.return_path

    @cached_property
    def _visits(self) -> list[Visit]:
        """The latest first."""
        return list(self.participant.visits.filter(position__lt=self.before).reverse())

    def _last_asked(self, field: str, name: str) -> tuple[list[ItemSpec], dict[str, Answer]]:
        """From the last page that could have asked, so that no answer outlives its round."""
        for visit in self._visits:
            items = [i for i in self.participant.plan[visit.position].items if getattr(i, field) == name]
            if items:
                return items, {answer.item: answer for answer in visit.answers.all()}
        return [], {}

    def _answer(self, name: str) -> Value:
        items, answers = self._last_asked("name", name)
        if name not in answers:
            return Value()
        person, visit = self.participant, answers[name].visit
        return of_answer(
            items[0], answers[name].value, Variables(person, stop_at(person, visit.position, visit))
        )

    def _scale(self, name: str) -> Value:
        items, answers = self._last_asked("scale", name)
        score = scale_scores(items, {item: answer.score for item, answer in answers.items()}).get(name)
        return Value() if score is None else replace(_of_number(round(score, 2)), number=score)

    def _role_name(self, *, is_own: bool) -> Value:
        if (its_round := self.current and self.current.round) is None:
            return Value()
        kind: Any = kind_of(its_round.step)
        return Value(kind.scenario_of(its_round).roles[role_at(its_round) ^ (not is_own)].name)

    def _result(self, key: str) -> Value:
        """Empty after a round that was called off, where an earlier one's would mislead."""
        played = [each for each in self._visits if each.finished_at and each.position == each.round_position]
        if key == "total_points":
            return _points(list(filter(None, (visit.seat for visit in played if visit.round_number))))
        if (seat := played[0].seat if played else None) is None:
            return Value()
        deal = seat.session.offer if seat.session.status == Session.Status.AGREED else None
        if key == "agreed":
            return _of_number(int(deal is not None))
        if key == "deal":
            terms = seat.session.domain.terms_for(seat.role, deal) if deal else []
            return Value(", ".join(f"{issue}: {value}" for issue, value in terms))
        return _points([seat])


def _points(seats: list[Seat]) -> Value:
    if not seats:
        return _of_number(0)
    total, scale = sum(seat.discounted_utility or 0 for seat in seats), seats[0].session.domain.scale
    return _of_number(scale.number(total), scale.figure(total))


def role_at(its_round: CurrentStep) -> int:
    played = its_round.visit.role
    return kind_of(its_round.step).role_of(its_round) if played is None else played


def in_link(value: Value) -> str:
    return quote(value.digits or value.text, safe="")


def filled_link(link: str, look_up: Lookup) -> str:
    return fill(link, look_up, in_link)


def filled_prompt(prompt: str, look_up: Lookup) -> str:
    return fill(prompt, look_up, lambda value: quoted(value.text) if value.is_typed else value.text)
