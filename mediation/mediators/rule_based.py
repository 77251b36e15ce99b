"""Mediators that need no model. They read stated options, tabled packages and votes."""

from collections.abc import Iterator
from random import Random

from mediation import trouble
from mediation.conversation import Talk, Utterance
from mediation.guesswork import appeal
from mediation.mediators.base import CANDIDATES, NEED_THRESHOLD, Decision, Mediator, musing
from mediation.scenarios import packages
from mediation.scenarios.schema import MEDIATOR

EMPTY_PHRASES = (
    "Thank you. I have noted what was said about {topic}.",
    "I am listening. We were on {topic}; please go on.",
    "So that was {topic}. Do continue.",
)

Plan = tuple[float, str, Utterance]


def _may_speak(talk: Talk) -> bool:
    """Its turns are taken from the parties, so it leaves them two rounds at a time, and the last round."""
    a_round = len(talk.agenda.parties)
    return talk.has_fallen_silent or (
        talk.silence_of(MEDIATOR) >= 2 * a_round and talk.turns_left > a_round and not trouble.is_voting(talk)
    )


def _is_stuck(talk: Talk) -> bool:
    return _may_speak(talk) and (
        talk.has_fallen_silent or trouble.fresh_refusal(talk) or trouble.is_stalled(talk)
    )


def _suggestion(talk: Talk, topic: str) -> Utterance:
    suggested = {topic: talk.most_supported[topic]}
    text = f"You are furthest apart here, and this has the most support. {talk.agenda.describe(suggested)}."
    return Utterance(text=f"{text} Could the rest of you live with it?", positions=suggested)


def _invitation(talk: Talk) -> Utterance:
    if (table := talk.on_the_table) and not table.is_refused:
        waited_for = [party for party in talk.positions if party not in table.votes]
        question = "can you accept the package on the table?"
    else:
        waited_for, question = [], "we have not heard from you for a while. Where do you stand?"
    quiet = max(waited_for or talk.positions, key=talk.silence_of)
    return Utterance(text=f"{talk.agenda.name_of(quiet)}, {question}", addressee=quiet)


class Placebo(Mediator):
    """Speaks when the rule-based generic mediator would, and says nothing of substance."""

    def decide(self, talk: Talk, rng: Random) -> Decision:
        if not _is_stuck(talk):
            return Decision()
        topics = talk.party_turns[-1].mentioned[:1] if talk.party_turns else []
        name = talk.agenda.topic(topics[0]).name.lower() if topics else "that point"
        return Decision(Utterance(text=rng.choice(EMPTY_PHRASES).format(topic=name), topics=topics))


class RuleBasedGeneric(Mediator):
    """After a refusal or a stall, points to the most backed option on the most divided topic."""

    def decide(self, talk: Talk, rng: Random) -> Decision:
        topic = None if trouble.is_voting(talk) else trouble.most_divided(talk)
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
        apart = max(trouble.division(talk).values())
        yield (
            1 + 2 * apart + 2 * talk.progress * bool(apart),
            "Perception: how far apart they are, this late.",
        )
        if trouble.fresh_refusal(talk):
            yield 4.2, "Emotion: a package has just been refused."
        if trouble.is_stalled(talk):
            yield 4.0, "Cognition: nobody has moved for a round."
        if talk.has_fallen_silent:
            yield 3.9, "Communication: the room has fallen silent."
        if party := trouble.left_out(talk):
            yield 3.8, f"Communication: {talk.agenda.name_of(party)} has gone quiet."

    def _plans(self, talk: Talk, rng: Random) -> Iterator[Plan]:
        is_waiting = talk.has_fallen_silent and not all(talk.positions.values())
        merit = 4.0 if trouble.left_out(talk) or is_waiting else 2.0
        yield merit, "Facilitative: bring in the quietest party.", _invitation(talk)
        if trouble.is_voting(talk):
            return

        text = "Each of you is protecting something that matters. A refusal tells us what, so let us use it."
        merit = 2.8 if trouble.fresh_refusal(talk) else 1.5
        yield merit, "Transformative: take the sting out of refusals.", Utterance(text=text)

        if topic := trouble.most_divided(talk):
            yield 3.3, "Evaluative: name the option with the most support.", _suggestion(talk, topic)

        package = packages.highest(talk.agenda, appeal(talk, talk.positions, rng))
        text = f"This package tries to give each of you something. {talk.agenda.describe(package)}."
        plan = "Problem-solving: trade across topics, so that nobody loses everywhere."
        yield 2.4 + 2.3 * talk.progress, plan, Utterance(text=text, package=package)
