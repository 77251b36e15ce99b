"""A party that plays from its own points. It reacts to moves and ignores words, a mediator's included."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

import numpy as np

from mediation.conversation import Proposal, Talk, Thought, Utterance
from mediation.opponent_model import appeal
from mediation.scenarios import packages
from mediation.scenarios.schema import Agenda, Brief, Mode, Package
from parley.speech import spoken
from parley.welfare import TOLERANCE

TOPICS_IN_A_TURN = 2
TABLING_STARTS_AT = 0.25

# How strongly a party is drawn to things other than the appeal of a package to the others.
PULL_OF_A_SUGGESTION = 0.5
PULL_OF_OWN_POSITION = 0.15
PULL_OF_OWN_POINTS = 8


@dataclass(frozen=True)
class Style:
    """A party reaches its walk-away value when `deadline` of the talks is spent, along a curve with the
    exponent `patience`. `reciprocity` and `grudge` are shares of its room to concede.
    """

    patience: float
    deadline: float
    reciprocity: float
    grudge: float
    talkativeness: float


STYLES: dict[Mode, Style] = {
    "accommodating": Style(patience=0.7, deadline=0.7, reciprocity=0.4, grudge=0.0, talkativeness=0.0),
    "avoiding": Style(patience=1.1, deadline=0.8, reciprocity=0.2, grudge=0.05, talkativeness=-0.5),
    "neutral": Style(patience=1.6, deadline=0.8, reciprocity=0.25, grudge=0.1, talkativeness=0.0),
    "competing": Style(patience=3.5, deadline=0.92, reciprocity=0.1, grudge=0.25, talkativeness=0.3),
}

Idea = tuple[float, str, Utterance]


class RuleBasedParty:
    def __init__(self, agenda: Agenda, brief: Brief, mode: Mode, rng: Random) -> None:
        self.agenda = agenda
        self.brief = brief
        self.mode = mode
        self.style = STYLES[mode]
        self.patience = self.style.patience * rng.uniform(0.75, 1.3)
        self.points = packages.totals(agenda, brief.points)
        self.best = brief.best_points

    def think(self, talk: Talk, count: int, rng: Random) -> list[Thought]:
        is_invited = bool(talk.turns) and talk.turns[-1].addressee == self.brief.id
        lift = self.style.talkativeness + (1.5 if is_invited else 0) + rng.uniform(-0.5, 0.5)
        ideas = sorted(self._ideas(talk, rng), key=lambda idea: -idea[0])[:count]
        return [
            Thought(thinker=self.brief.id, text=text, rating=round(min(5, max(1, urge + lift)), 2), draft=say)
            for urge, text, say in ideas
        ]

    def speak(self, talk: Talk, thought: Thought, rng: Random) -> Utterance:
        assert thought.draft, "A rule-based party can voice only its own thoughts."
        return thought.draft

    def answer(self, talk: Talk, table: Proposal, rng: Random) -> Utterance:
        aspiration = self.aspiration(talk)
        is_enough = self.brief.points_for(table.package) >= aspiration
        return self._answer(table, is_enough, self._target(talk, aspiration, rng), aspiration)[2]

    def vote(self, talk: Talk, package: Package, rng: Random) -> bool:
        return self.brief.points_for(package) >= self.brief.walk_away - TOLERANCE

    def aspiration(self, talk: Talk) -> float:
        """The fewest points that it would take now. Time and others' concessions lower it; snubs raise it."""
        conceded = min(1.0, talk.progress / self.style.deadline) ** self.patience
        conceded += self.style.reciprocity * self._concessions_received(talk)
        if (table := talk.on_the_table) and table.votes.get(self.brief.id) and table.is_refused:
            conceded -= self.style.grudge
        return self.best - min(1.0, max(0.0, conceded)) * (self.best - self.brief.walk_away) - TOLERANCE

    def _concessions_received(self, talk: Talk) -> float:
        """How far the others have moved its way since they first spoke, as a share of its room to concede."""
        gain = sum(
            self.brief.points[topic][options[-1]] - self.brief.points[topic][options[0]]
            for party, topics in talk.history.items()
            if party != self.brief.id
            for topic, options in topics.items()
        )
        return gain / (len(talk.history) - 1) / (self.best - self.brief.walk_away)

    def _ideas(self, talk: Talk, rng: Random) -> Iterator[Idea]:
        aspiration = self.aspiration(talk)
        table = talk.on_the_table
        is_live = table is not None and not table.is_refused
        if table and is_live and table.votes.get(self.brief.id):
            text = rng.choice(
                (spoken("I stand by the package on the table."), spoken("That package still has my vote."))
            )
            said = Utterance(text=text, package=table.package, vote=True)
            yield 1.5, "I have accepted this package, and can only wait.", said
            return
        target = self._target(talk, aspiration, rng)
        if table and not table.votes.get(self.brief.id):
            is_enough = self.brief.points_for(table.package) >= aspiration
            if is_enough or self.brief.id not in table.votes:
                yield self._answer(table, is_enough, target, aspiration)
        if not is_live and talk.progress >= TABLING_STARTS_AT:
            opener = rng.choice(
                (spoken("Here is a package that I could sign."), spoken("Let me put it all together."))
            )
            said = Utterance(text=f"{opener} {self.agenda.describe(target)}.", package=target)
            worth = self.brief.points_for(target)
            yield 2.2 + 1.5 * talk.progress, f"I could table a package worth {worth:g} to me.", said
        yield self._statement(talk, target, rng)

    def _target(self, talk: Talk, aspiration: float, rng: Random) -> Package:
        """Of the packages that meet its aspiration, the one that the others seem likeliest to take."""
        pull = {topic.id: dict.fromkeys(topic.options, 0.0) for topic in self.agenda.topics}
        for topic, option in talk.positions[self.brief.id].items():
            pull[topic][option] += PULL_OF_OWN_POSITION
        for turn in talk.turns[-len(self.agenda.parties) :]:
            for topic, option in turn.backed.items() if turn.is_mediator else ():
                pull[topic][option] += PULL_OF_A_SUGGESTION
        others = [party for party in talk.positions if party != self.brief.id]
        greed = PULL_OF_OWN_POINTS * (1 - talk.progress) ** 2 / (self.best - self.points.min() or 1)
        scores = appeal(talk, others, rng) + packages.totals(self.agenda, pull) + greed * self.points
        return packages.highest(self.agenda, np.where(self.points >= aspiration, scores, -np.inf))

    def _answer(self, table: Proposal, is_enough: bool, target: Package, aspiration: float) -> Idea:
        worth = self.brief.points_for(table.package)
        thought = f"The package gives me {worth:g}, and I am holding out for {aspiration:.0f}."
        if is_enough:
            said = Utterance(
                text=spoken("I can accept the package on the table."), package=table.package, vote=True
            )
            return 3.0 if table.is_refused else 4.2, thought, said
        points = self.brief.points
        sore = max(
            target, key=lambda topic: points[topic][target[topic]] - points[topic][table.package[topic]]
        )
        need = {sore: target[sore]}
        refusal = spoken("I cannot accept that package. This would have to change.")
        text = f"{refusal} {self.agenda.describe(need)}."
        said = Utterance(text=text, positions=need, package=table.package, vote=False)
        return 2.8 if table.is_refused else 4.2, thought, said

    def _statement(self, talk: Talk, target: Package, rng: Random) -> Idea:
        stated, points = talk.positions[self.brief.id], self.brief.points
        by_weight = sorted(target, key=lambda t: min(points[t].values()) - max(points[t].values()))
        if topics := [topic for topic in by_weight if topic not in stated]:
            urge, thought = 3.8, "They have not heard what I want."
            openers = (spoken("This is what I need."), spoken("Let me say where I stand."))
        elif topics := [t for t in by_weight if points[t][target[t]] < points[t][stated[t]]]:
            urge, thought = 3.3, "I can afford to move towards the others."
            openers = (spoken("I am prepared to move."), spoken("To get this done, I could live with this."))
        elif topics := [topic for topic in by_weight if target[topic] != stated[topic]]:
            urge, thought = 3.0, "I have given more than I need to."
            openers = (spoken("I have to go back on what I said."), spoken("On reflection, I need more."))
        else:
            topics = [rng.choice(by_weight)]
            urge, thought = 2.0, "I see no reason to move yet."
            openers = (spoken("My position has not changed."), spoken("I am staying where I am."))
        positions = {topic: target[topic] for topic in topics[:TOPICS_IN_A_TURN]}
        text = f"{rng.choice(openers)} {self.agenda.describe(positions)}."
        return urge, thought, Utterance(text=text, positions=positions)
