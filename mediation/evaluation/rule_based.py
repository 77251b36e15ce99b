"""A judge that reads stated options, tabled packages and votes. It sees no brief and understands no words."""

from collections.abc import Mapping

from mediation import diagnosis
from mediation.conversation import Talk
from mediation.evaluation.judgments import Agreement, Appraisal, Judge, Pair, Stances
from mediation.llm import RULE_BASED
from mediation.scenarios.schema import Agenda, Brief

UNSTATED = "No option stated yet."
# The most that two parties can score while they back different options.
CREDIT_FOR_COMMON_GROUND = 0.5


class RuleBasedJudge(Judge):
    name = RULE_BASED
    prompts_digest: str | None = None
    workers = 1

    def opening(self, agenda: Agenda, brief: Brief | None) -> Stances:
        return {topic.id: UNSTATED for topic in agenda.topics}

    def stances(self, talk: Talk) -> Stances:
        return {
            topic: talk.agenda.topic(topic).options[option] for topic, option in talk.turns[-1].backed.items()
        }

    def agreement(self, talk: Talk, pair: Pair, stances: Mapping[str, Pair]) -> dict[str, Agreement]:
        return {topic: Agreement(overall=self._score(talk, pair, topic)) for topic in stances}

    def _score(self, talk: Talk, pair: Pair, topic: str) -> float:
        first, second = (talk.history[party].get(topic) for party in pair)
        if not first or not second:
            # The chance that two parties who have said nothing want the same option.
            return 1 / len(talk.agenda.topic(topic).options)
        if first[-1] == second[-1]:
            return 1.0
        return CREDIT_FOR_COMMON_GROUND * len({*first} & {*second}) / len({*first, *second})

    def appraise(self, talk: Talk) -> Appraisal:
        """A checklist: 5 if the turn makes the move that a sign of trouble calls for, and otherwise 1."""
        turn, before = talk.turns[-1], talk.until(len(talk.turns) - 1)
        divided, quiet = diagnosis.most_divided(before), diagnosis.left_out(before)
        is_stuck = diagnosis.is_stalled(before) or diagnosis.fresh_refusal(before)
        return Appraisal(
            targets=turn.mentioned,
            perception=_mark(divided in turn.backed) if divided else None,
            emotion=None,
            cognition=_mark(bool(turn.backed)) if is_stuck else None,
            communication=_mark(turn.addressee == quiet) if quiet else None,
        )


def _mark(is_met: bool) -> float:
    return 5 if is_met else 1
