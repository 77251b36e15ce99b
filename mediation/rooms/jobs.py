"""A room's clock, mediator, simulated parties and judge. Each works apart, so none holds up the chat."""

from datetime import datetime, timedelta
from random import Random

from django.utils import timezone

from mediation import archive
from mediation.catalogue import mediator_named
from mediation.conversation import Talk
from mediation.evaluation.judgments import Judge
from mediation.evaluation.model_based import ModelJudge
from mediation.evaluation.rule_based import RuleBasedJudge
from mediation.evaluation.tracker import track
from mediation.evaluation.trajectory import trajectory_of
from mediation.llm import CallFailed, Client
from mediation.mediators import build_mediator
from mediation.models import Room
from mediation.parties import build_party
from mediation.rooms.actions import schedule
from mediation.rooms.actions.clock import beat
from mediation.rooms.actions.lifecycle import locked
from mediation.rooms.actions.moves import take_turn, takes_turns
from mediation.rooms.floor import Speech, next_speech
from mediation.rooms.record import hurried, judgments_of, name_of, talk_of
from mediation.scenarios.schema import MEDIATOR
from parley.events.actions import NewEvent, emit
from parley.events.models import EVERYONE
from parley.jobs.models import Queue
from parley.jobs.work import Periodic, Work
from parley.live.actions import add_flag
from parley.llm.actions import FALLBACK_FLAG, SHORTENED_FLAG, LoggedCompletion
from parley.llm.core import Failure, LLMError, Reply, Request
from parley.llm.spec import ModelSpec

# A reply is overtaken by more turns than this, or by a new package.
TURNS_THAT_MAY_PASS = 2
# As a share of the pace: nobody reads a message and answers it faster.
QUICKEST_ANSWER = 0.4
JUDGE_WORKERS = 4
MAX_FAILURES_KEPT = 1000
RESEARCHERS = "researchers"


class Beat(Periodic):
    def tick(self) -> datetime | None:
        return beat(self.arguments["room"], self.claim.job.run_after)


class AgentWork(Work):
    queue = Queue.LLM
    time_limit = timedelta(minutes=10)
    role: str

    def give_up(self, error: str) -> None:
        room = self.take_room()
        self.note_failure(room, error)
        room.save()

    def take_room(self) -> Room:
        room = locked(self.arguments["room"])
        schedule.release(room, self.role)
        return room

    def note_failure(self, room: Room, reason: str) -> None:
        add_flag(room, f"{self.role}_failed")
        failure = {"turn": room.turn_count + 1, "actor": self.role, "reason": reason}
        room.failures = [*room.failures, failure][:MAX_FAILURES_KEPT]

    def client(self, room: Room, model: ModelSpec | None) -> Client | None:
        if model is None:
            return None

        def flag(name: str) -> None:
            with self.claim.writing():
                held = locked(room.pk)
                add_flag(held, name)
                held.save()

        logged = LoggedCompletion(
            model, room.ownership, f"room: {self.role}", self.claim, lambda _cause: flag(FALLBACK_FLAG)
        )

        def completion(request: Request) -> Reply:
            # People are waiting, so even a spent budget or a bad key is one failed call and no more.
            try:
                return logged(request)
            except LLMError as error:
                # The client answers this one by shortening the conversation.
                if error.failure == Failure.TOO_LONG:
                    raise
                raise CallFailed(f"{error.failure}. {error}") from error

        return Client(
            name_of(model),
            completion,
            room.setup.prompts,
            constrained=model.prompt_version > 1,
            on_shortened=lambda: flag(SHORTENED_FLAG),
        )


class SpeakerWork(AgentWork):
    def compose(self, room: Room, talk: Talk, rng: Random) -> Speech | None:
        raise NotImplementedError

    def run(self) -> None:
        before = Room.objects.defer("judgments").get(pk=self.arguments["room"])
        seen = talk_of(before)
        speech, failure = None, ""
        try:
            if takes_turns(before):
                speech = self.compose(before, seen, Random(f"{before.seed} {self.role} {len(seen.turns)}"))
        except CallFailed as error:
            failure = str(error)
        with self.claim.finishing():
            room = self.take_room()
            if not takes_turns(room):
                room.save()
                return
            talk = talk_of(room)
            if speech and room.erasures == before.erasures and not _is_overtaken(seen, talk):
                take_turn(room, talk, speech.speaker, speech.said, speech.thoughts)
                return
            if failure:
                self.note_failure(room, failure)
            room.dropped_replies += bool(speech)
            if len(talk.turns) > len(seen.turns):
                schedule.wake(room, self.role)
            room.save()


class MediatorTurn(SpeakerWork):
    role = MEDIATOR

    def compose(self, room: Room, talk: Talk, rng: Random) -> Speech | None:
        mediator = build_mediator(
            mediator_named(room.setup.mediator), self.client(room, room.setup.mediator_model)
        )
        if mediator is None or (talk.turns and talk.turns[-1].is_mediator):
            return None
        decision = mediator.decide(talk, rng)
        if decision.utterance is None:
            return None
        decision.utterance.check(talk.agenda)
        return Speech(MEDIATOR, decision.utterance, decision.thoughts)


class PartyTurn(SpeakerWork):
    role = schedule.PARTIES

    def run(self) -> None:
        room = Room.objects.defer("judgments").get(pk=self.arguments["room"])
        reading = timedelta(seconds=QUICKEST_ANSWER * room.setup.pace_seconds)
        # It waits only once, or people who never pause would shut it out.
        if self.arguments.get("has_waited") or timezone.now() >= room.last_turn_at + reading:
            super().run()
            return
        with self.claim.finishing():
            room = self.take_room()
            schedule.wake(room, self.role, has_waited=True)
            room.save()

    def compose(self, room: Room, talk: Talk, rng: Random) -> Speech | None:
        client = self.client(room, room.setup.party_model)
        parties = {
            seat.party: build_party(
                talk.agenda, seat.brief, room.setup.difficulty, client, Random(f"{room.seed} {seat.party}")
            )
            for seat in room.seats.filter(is_simulated=True)
        }
        if "has_bots" in room.flags or len(parties) == len(talk.agenda.parties):
            talk = hurried(room, talk)
        return next_speech(parties, talk, rng, workers=len(parties) if client else 1)


class Tracking(AgentWork):
    role = schedule.JUDGE

    def run(self) -> None:
        before = Room.objects.get(pk=self.arguments["room"])
        talk, client = talk_of(before), self.client(before, before.setup.judge_model)
        judge: Judge = ModelJudge(client, JUDGE_WORKERS) if client else RuleBasedJudge()
        # Asking again after each message would multiply the calls during an outage.
        judgments = track(
            talk, before.setup.scenario.parties, judge, judgments_of(before), retry=not before.is_open
        )
        overall = trajectory_of(talk, judgments).overall
        with self.claim.finishing():
            room = self.take_room()
            is_untainted = room.erasures == before.erasures
            if is_untainted:
                room.judgments, room.consensus = judgments.model_dump_json(), overall[-1] if overall else None
                audience = EVERYONE if room.setup.show_consensus else RESEARCHERS
                emit(
                    room.stream_id, [NewEvent(audience, "consensus", {"set": {"consensus": room.consensus}})]
                )
            if not is_untainted or (room.turn_count, room.is_open) != (len(talk.turns), before.is_open):
                schedule.wake(room, self.role)
            elif room.run_id:
                archive.add_judgments(room.run_id, judgments)
            room.save()


def _is_overtaken(seen: Talk, now: Talk) -> bool:
    tabled_at = [talk.on_the_table and talk.on_the_table.turn for talk in (seen, now)]
    return len(now.turns) - len(seen.turns) > TURNS_THAT_MAY_PASS or tabled_at[0] != tabled_at[1]
