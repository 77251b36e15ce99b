"""Mediators that need no model. They read stated options, tabled packages and votes."""

from collections.abc import Iterator
from random import Random

from mediation import diagnosis
from mediation.conversation import Talk, Utterance
from mediation.mediators.base import CANDIDATES, NEED_THRESHOLD, Decision, Mediator, musing
from mediation.opponent_model import appeal
from mediation.scenarios import packages
from mediation.scenarios.schema import MEDIATOR
from parley.speech import chosen, spoken

Plan = tuple[float, str, Utterance]


def _may_speak(talk: Talk) -> bool:
    """Its turns are taken from the parties, so it leaves them two rounds at a time, and the last round."""
    a_round = len(talk.agenda.parties)
    return talk.has_fallen_silent or (
        talk.silence_of(MEDIATOR) >= 2 * a_round
        and talk.turns_left > a_round
        and not diagnosis.is_voting(talk)
    )


def _is_stuck(talk: Talk) -> bool:
    return _may_speak(talk) and (
        talk.has_fallen_silent or diagnosis.fresh_refusal(talk) or diagnosis.is_stalled(talk)
    )


def _suggestion(talk: Talk, topic: str) -> Utterance:
    suggested = {topic: talk.most_supported[topic]}
    text = spoken(
        "You are furthest apart here, and this has the most support. %s. Could the rest of you live with it?"
    )
    return Utterance(text=text % talk.agenda.describe(suggested), positions=suggested)


def _invitation(talk: Talk) -> Utterance:
    if (table := talk.on_the_table) and not table.is_refused:
        waited_for = [party for party in talk.positions if party not in table.votes]
        question = spoken("%s, can you accept the package on the table?")
    else:
        waited_for, question = [], spoken("%s, we have not heard from you for a while. Where do you stand?")
    quiet = max(waited_for or talk.positions, key=talk.silence_of)
    return Utterance(text=question % talk.agenda.name_of(quiet), addressee=quiet)


def _empty_words(talk: Talk, rng: Random) -> Utterance:
    topics = talk.party_turns[-1].mentioned[:1] if talk.party_turns else []
    name = talk.agenda.topic(topics[0]).name if topics else spoken("that point")
    phrases = (
        spoken("Thank you. I have noted what was said about {topic}."),
        spoken("I am listening. We were on {topic}; please go on."),
        spoken("So that was {topic}. Do continue."),
    )
    return Utterance(text=rng.choice(phrases).format(topic=name if chosen() else name.lower()), topics=topics)


class Placebo(Mediator):
    """Speaks when the rule-based generic mediator would, and says nothing of substance."""

    def decide(self, talk: Talk, rng: Random) -> Decision:
        return Decision(_empty_words(talk, rng) if _is_stuck(talk) else None)


class MatchedPlacebo(Mediator):
    """Speaks whenever its mediator would, and says nothing of substance in its place."""

    def __init__(self, mediator: Mediator) -> None:
        super().__init__(mediator.client)
        self.mediator = mediator

    def decide(self, talk: Talk, rng: Random) -> Decision:
        return Decision(_empty_words(talk, rng) if self.mediator.decide(talk, rng).utterance else None)


class RuleBasedGeneric(Mediator):
    """After a refusal or a stall, points to the most backed option on the most divided topic."""

    def decide(self, talk: Talk, rng: Random) -> Decision:
        topic = None if diagnosis.is_voting(talk) else diagnosis.most_divided(talk)
        if not _is_stuck(talk) or not (topic or talk.has_fallen_silent):
            return Decision()
        said = _suggestion(talk, topic) if topic else _invitation(talk)
        return Decision(said, [musing("The group is stuck.", voiced=True)])


class RuleBasedSocial(Mediator):
    """The social mediator's four stages, with rules in place of a model."""

    def decide(self, talk: Talk, rng: Random) -> Decision:
        if not _may_speak(talk):
            return Decision()
        need, diagnosis = max(self._diagnoses(talk))
        thoughts = [musing(diagnosis, round(need, 2))]
        if need <= NEED_THRESHOLD:
            return Decision(None, thoughts)
        plans = [(merit + rng.uniform(-0.3, 0.3), idea, said) for merit, idea, said in self._plans(talk, rng)]
        plans = sorted(plans, key=lambda plan: -plan[0])[:CANDIDATES]
        thoughts += [musing(plan[1], round(plan[0], 2), voiced=plan is plans[0]) for plan in plans]
        return Decision(plans[0][2], thoughts)

    def _diagnoses(self, talk: Talk) -> Iterator[tuple[float, str]]:
        apart = max(diagnosis.division(talk).values())
        yield (
            1 + 2 * apart + 2 * talk.progress * bool(apart),
            "Perception: how far apart they are, this late.",
        )
        if diagnosis.fresh_refusal(talk):
            yield 4.2, "Emotion: a package has just been refused."
        if diagnosis.is_stalled(talk):
            yield 4.0, "Cognition: nobody has moved for a round."
        if talk.has_fallen_silent:
            yield 3.9, "Communication: the room has fallen silent."
        if party := diagnosis.left_out(talk):
            yield 3.8, f"Communication: {talk.agenda.name_of(party)} has gone quiet."

    def _plans(self, talk: Talk, rng: Random) -> Iterator[Plan]:
        is_waiting = talk.has_fallen_silent and not all(talk.positions.values())
        merit = 4.0 if diagnosis.left_out(talk) or is_waiting else 2.0
        yield merit, "Facilitative: bring in the quietest party.", _invitation(talk)
        if diagnosis.is_voting(talk):
            return

        text = spoken(
            "Each of you is protecting something that matters. A refusal tells us what, so let us use it."
        )
        merit = 2.8 if diagnosis.fresh_refusal(talk) else 1.5
        yield merit, "Transformative: take the sting out of refusals.", Utterance(text=text)

        if topic := diagnosis.most_divided(talk):
            yield 3.3, "Evaluative: name the option with the most support.", _suggestion(talk, topic)

        package = packages.highest(talk.agenda, appeal(talk, talk.positions, rng))
        text = spoken("This package tries to give each of you something. %s.") % talk.agenda.describe(package)
        plan = "Problem-solving: trade across topics, so that nobody loses everywhere."
        yield 2.4 + 2.3 * talk.progress, plan, Utterance(text=text, package=package)
