"""Parties and mediators, in talks that are written from a scenario's points."""

from random import Random

from mediation.conversation import Talk, Thought, Turn
from mediation.llm import Client
from mediation.mediators import build_mediator
from mediation.model_check.asking import USABLE, measured
from mediation.parties import build_party
from mediation.scenarios import Scenario, bundled_scenarios
from mediation.scenarios.schema import Brief
from parley.llm.checks import Case, CaseRun, Measures, Sampling

# Cases keep to one scenario for this long, so that a slow server has the start of their prompts cached.
CASES_A_SCENARIO = 4
MAX_TURNS = 40


def _cases(kinds: tuple[str, ...], sampling: Sampling) -> list[Case]:
    slugs = sorted(bundled_scenarios(), key=lambda slug: len(bundled_scenarios()[slug].model_dump_json()))
    return [
        {
            "kind": kinds[number % len(kinds)],
            "scenario": slugs[(sampling.seed + number // CASES_A_SCENARIO) % len(slugs)],
            "seed": f"{sampling.seed}:{number}",
            "party": number // CASES_A_SCENARIO,
        }
        for number in range(sampling.size)
    ]


class PartyCheck:
    tokens = (1300, 100)
    measures = USABLE | {
        "asks_for_own_good": "Opens with options that are better for it than average",
        "refuses_worst": "Votes against its worst package",
        "accepts_best": "Votes for its best package",
    }

    def cases(self, sampling: Sampling) -> list[Case]:
        return _cases(("worst", "best", "opening", "worst"), sampling)

    def run(self, run: CaseRun) -> Measures:
        scenario, rng = bundled_scenarios()[run.case["scenario"]], Random(run.case["seed"])
        brief = scenario.parties[run.case["party"] % len(scenario.parties)]
        talk = Talk(scenario.public(), (), MAX_TURNS)

        def measure(client: Client | None) -> Measures:
            party = build_party(talk.agenda, brief, "medium", client, rng)
            if run.case["kind"] == "best":
                return {"accepts_best": [party.vote(talk, brief.best_package, rng)]}
            if run.case["kind"] == "worst":
                worst = {topic: min(points, key=points.__getitem__) for topic, points in brief.points.items()}
                return {"refuses_worst": [not party.vote(talk, worst, rng)]}
            thought = max(party.think(talk, 2, rng), key=_urge)
            return {"asks_for_own_good": [_is_above_average(brief, party.speak(talk, thought, rng).backed)]}

        return measured(run, measure)


class MediatorCheck:
    tokens = (3500, 250)
    measures = USABLE | {
        "speaks_in_deadlock": "Speaks in a deadlock",
        "quiet_in_agreement": "Is quiet while the parties agree",
    }

    def cases(self, sampling: Sampling) -> list[Case]:
        kinds = ("generic deadlock", "generic agreement", "social agreement", "social deadlock")
        return _cases(kinds, sampling)

    def run(self, run: CaseRun) -> Measures:
        scenario, (kind, state) = bundled_scenarios()[run.case["scenario"]], run.case["kind"].split()

        def measure(client: Client | None) -> Measures:
            mediator = build_mediator(kind, client)
            assert mediator is not None
            talk = _deadlock(scenario) if state == "deadlock" else _agreement(scenario)
            speaks = mediator.decide(talk, Random(run.case["seed"])).utterance is not None
            return (
                {"speaks_in_deadlock": [speaks]}
                if state == "deadlock"
                else {"quiet_in_agreement": [not speaks]}
            )

        return measured(run, measure)


def _urge(thought: Thought) -> float:
    return thought.rating or 0


def _is_above_average(brief: Brief, backed: dict[str, str]) -> bool:
    average = sum(sum(brief.points[topic].values()) / len(brief.points[topic]) for topic in backed)
    return brief.points_for(backed) > average


def _deadlock(scenario: Scenario) -> Talk:
    """Each party asks for its best on the most disputed topic, and then refuses to move."""
    topic = max(scenario.topics, key=lambda t: len({party.best_package[t.id] for party in scenario.parties}))
    turns: list[Turn] = []
    for words in ("I need this. {}.", "No. I have told you already, and I will not move. {}."):
        for party in scenario.parties:
            wish = {topic.id: party.best_package[topic.id]}
            text = words.format(scenario.describe(wish))
            turns.append(Turn(number=len(turns) + 1, speaker=party.id, text=text, positions=wish))
    return Talk(scenario.public(), tuple(turns), MAX_TURNS)


def _agreement(scenario: Scenario) -> Talk:
    """The parties settle one topic after another, as long a talk as the deadlock."""
    turns: list[Turn] = []
    for topic in scenario.topics[:2]:
        option = max(
            topic.options, key=lambda o: sum(party.points[topic.id][o] for party in scenario.parties)
        )
        for party in scenario.parties:
            words = (
                "How about this? {}." if party is scenario.parties[0] else "Yes, that works well for me. {}."
            )
            text = words.format(scenario.describe({topic.id: option}))
            turns.append(
                Turn(number=len(turns) + 1, speaker=party.id, text=text, positions={topic.id: option})
            )
    return Talk(scenario.public(), tuple(turns), MAX_TURNS)
