"""The turn loop: the mediator is asked first, and otherwise the party with the strongest urge speaks."""

from collections.abc import Callable
from dataclasses import replace
from random import Random
from typing import Any, TypeVar

from mediation.concurrency import at_once
from mediation.conversation import Talk, Thought, Utterance
from mediation.llm import CallFailed, Client, name_of
from mediation.mediators import Decision, build_mediator
from mediation.parties import build_party
from mediation.prompts import digest
from mediation.runs.record import Configuration, Failure, RecordedTurn, Run
from mediation.scenarios.outcome import outcome_of
from mediation.scenarios.schema import MEDIATOR
from mediation.simulation.config import SimulationConfig

SILENCE_BOOST = 1.01
ATTEMPTS_AT_A_TURN = 3

Result = TypeVar("Result")


class Simulation:
    """Plays `run` on from wherever it stands. A step that is interrupted leaves the run as it was."""

    def __init__(self, config: SimulationConfig, run: Run | None = None) -> None:
        self.config = config
        self.agenda = config.scenario.public()
        fork = run.configuration.fork if run else None
        casting_seed = fork.original_seed if fork else config.seed
        self.parties = {
            brief.id: build_party(
                self.agenda,
                brief,
                config.difficulty,
                self._watched(config.human_client),
                self._seeded(casting_seed, brief.id, "temperament"),
            )
            for brief in config.scenario.parties
        }
        self.mediator = build_mediator(config.mediator_kind, self._watched(config.mediator_client))
        self.workers = len(self.parties) if config.human_client else 1
        self.run = run or Run(configuration=self._configuration(), scenario=config.scenario)
        self._turns = self.run.talk.turns
        self._failures: list[Failure] = []
        self._has_shortened = False

    @property
    def is_over(self) -> bool:
        return self.run.status != "unfinished"

    def step(self) -> None:
        """Add one turn, or hold the final vote when the turns are spent."""
        talk = Talk(self.agenda, self._turns, self.run.configuration.max_turns)
        self._failures, self._has_shortened = [], False
        if not talk.turns_left:
            self._hold_vote(talk)
        elif turn := self._next_turn(talk):
            self.run.conversation.append(turn)
            self._turns += (turn.public(),)
        else:
            self.run.status = "failed"
        self.run.failures += sorted(self._failures, key=lambda failure: failure.actor)
        if self._has_shortened:
            self.run.shortened_turns.append(len(talk.turns) + 1)

    def _watched(self, client: Client | None) -> Client | None:
        def note() -> None:
            self._has_shortened = True

        return client and replace(client, on_shortened=note)

    def _next_turn(self, talk: Talk) -> RecordedTurn | None:
        client, first_thoughts = self.config.human_client, None
        if client and client.makes_few_calls:
            steps: list[Callable[[Talk], Any]] = [self._ask_mediator, self._think]
            decision, first_thoughts = at_once(lambda step: step(talk), steps, len(steps))
        else:
            decision = self._ask_mediator(talk)
        if decision.utterance:
            # What the parties thought meanwhile is of no use now, and so is no loss.
            self._failures = []
            return _recorded(talk, MEDIATOR, decision.utterance, decision.thoughts)
        for attempt in range(ATTEMPTS_AT_A_TURN):
            thoughts, rngs = first_thoughts if first_thoughts and not attempt else self._think(talk, attempt)
            if turn := self._party_turn(talk, thoughts, rngs, decision.thoughts):
                return turn
        return None

    def _ask_mediator(self, talk: Talk) -> Decision:
        mediator = self.mediator
        # A fork measures one intervention, so neither branch gets another.
        if not mediator or self.run.configuration.fork or (talk.turns and talk.turns[-1].is_mediator):
            return Decision()
        rng = self._rng(MEDIATOR, len(talk.party_turns))
        decision = self._attempt(talk, MEDIATOR, lambda: mediator.decide(talk, rng)) or Decision()
        if decision.utterance:
            decision.utterance.check(self.agenda)
        return decision

    def _think(self, talk: Talk, attempt: int = 0) -> tuple[list[Thought], dict[str, Random]]:
        last_speaker = talk.turns[-1].speaker if talk.turns else None
        # Chance is keyed by party turns, so that runs with and without a mediator draw the same numbers.
        rngs = {p: self._rng(p, len(talk.party_turns), attempt) for p in self.parties if p != last_speaker}

        def think(party: str) -> list[Thought]:
            count = self.config.num_thoughts
            return (
                self._attempt(talk, party, lambda: self.parties[party].think(talk, count, rngs[party])) or []
            )

        return [thought for own in at_once(think, rngs, self.workers) for thought in own], rngs

    def _party_turn(
        self, talk: Talk, thoughts: list[Thought], rngs: dict[str, Random], musings: list[Thought]
    ) -> RecordedTurn | None:
        if not thoughts:
            return None
        boost = {party: SILENCE_BOOST ** talk.silence_of(party) for party in rngs}
        tie_break = {party: rng.random() for party, rng in rngs.items()}
        best = max(thoughts, key=lambda t: ((t.rating or 0) * boost[t.thinker], tie_break[t.thinker]))
        speaker = best.thinker
        said = self._attempt(talk, speaker, lambda: self.parties[speaker].speak(talk, best, rngs[speaker]))
        if said is None:
            return None
        kept = [thought.model_copy(update={"voiced": thought is best, "draft": None}) for thought in thoughts]
        return _recorded(talk, speaker, said, musings + kept)

    def _hold_vote(self, talk: Talk) -> None:
        votes: dict[str, bool | None] = {}
        if package := talk.leading_package():

            def vote(party: str) -> bool | None:
                rng = self._rng(party, "vote")
                return self._attempt(talk, party, lambda: self.parties[party].vote(talk, package, rng))

            votes = dict(zip(self.parties, at_once(vote, self.parties, self.workers), strict=True))
        self.run.outcome = outcome_of(self.config.scenario, package, votes)
        self.run.status = "complete"

    def _attempt(self, talk: Talk, actor: str, action: Callable[[], Result]) -> Result | None:
        try:
            return action()
        except CallFailed as error:
            self._failures.append(Failure(turn=len(talk.turns) + 1, actor=actor, reason=str(error)))
            return None

    def _rng(self, *purpose: object) -> Random:
        return self._seeded(self.config.seed, *purpose)

    def _seeded(self, seed: int, *purpose: object) -> Random:
        return Random(repr((seed, self.agenda.slug, self.config.difficulty, *purpose)))

    def _configuration(self) -> Configuration:
        config, kind = self.config, self.config.mediator_kind
        client = config.human_client or (self.mediator.client if self.mediator else None)
        return Configuration(
            scenario=self.agenda.slug,
            max_turns=config.turns,
            difficulty=config.difficulty,
            mediator=kind if isinstance(kind, str) else kind.__name__,
            seed=config.seed,
            num_thoughts=config.num_thoughts,
            modes={party_id: party.mode for party_id, party in self.parties.items()},
            human_model=name_of(config.human_client),
            mediator_model=name_of(self.mediator.client) if self.mediator else None,
            prompts_digest=digest(client.prompts) if client else None,
        )


def _recorded(talk: Talk, speaker: str, said: Utterance, thoughts: list[Thought]) -> RecordedTurn:
    return RecordedTurn(**said.model_dump(), number=len(talk.turns) + 1, speaker=speaker, thoughts=thoughts)
